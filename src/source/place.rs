//! A line of the sources, with what makes it doubtful and whose it is.

use serde::Serialize;

use super::Blame;
use crate::base::text::{Prose, listing, lit, prose};

const MOST_RIVALS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Place {
    /// From the checkout's root, with `/`.
    pub path: String,
    pub line: Option<u32>,
    /// Other files that fit as well. With any, `path` is a guess.
    pub rivals: Vec<String>,
    /// How many more there are than are listed.
    #[serde(skip)]
    unlisted_rivals: usize,
    /// The file is in another package or folder than the frame says, so `path` is a guess.
    pub moved: bool,
    /// The line is not in the frame's function.
    pub stale: bool,
    /// Kotlin numbers the lines of inlined code on from the end of the file.
    #[serde(skip)]
    pub may_be_inlined: bool,
    /// Where the frame's function is in this file, if `line` is stale or missing.
    pub function_line: Option<u32>,
    /// `None` for the working tree.
    pub commit: Option<String>,
    /// `None` if the working tree no longer has it.
    pub now: Option<Present>,
    pub blame: Option<Blame>,
    pub owners: Vec<String>,
}

/// A line of the working tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Present {
    pub path: String,
    pub line: u32,
    /// It is not the same line, but the likeliest one of the same function.
    pub is_guess: bool,
}

impl Present {
    pub fn spot(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

impl Place {
    /// The first of the files, with the others as its rivals.
    pub(super) fn among(paths: &[&String]) -> Option<Self> {
        let (path, rivals) = paths.split_first()?;
        Some(Self {
            path: path.to_string(),
            rivals: rivals.iter().take(MOST_RIVALS).map(|path| path.to_string()).collect(),
            unlisted_rivals: rivals.len().saturating_sub(MOST_RIVALS),
            ..Self::default()
        })
    }

    /// The first few, and a count of the rest.
    pub fn rivals_in_words(&self, most: usize) -> String {
        let unlisted = std::iter::repeat_n(String::new(), self.unlisted_rivals);
        listing(self.rivals.iter().map(lit).chain(unlisted), most)
    }

    /// `path:line`.
    pub fn spot(&self) -> String {
        self.line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path))
    }

    /// The frame's own line, unless it is stale.
    pub fn sure_line(&self) -> Option<u32> {
        self.line.filter(|_| !self.stale)
    }

    /// The line to open the file at.
    pub fn best_line(&self) -> Option<u32> {
        self.sure_line().or(self.function_line)
    }

    /// Why the file is a guess.
    pub fn guess(&self) -> Option<Prose> {
        if !self.rivals.is_empty() {
            return Some(prose!("a guess: {} would fit too", self.rivals_in_words(3)));
        }
        self.moved.then(|| "a guess: the file has moved".into())
    }

    /// What is wrong with the line, and where to look instead.
    pub fn staleness(&self) -> Option<Prose> {
        let line = self.line.filter(|_| self.stale)?;
        let fault = if self.may_be_inlined { "is past the end, as inlined code is" } else { "is not in the function" };
        Some(match self.function_line {
            Some(instead) => prose!("stale: line {line} {fault}; see line {instead}"),
            None => prose!("stale: line {line} is not in the function, which this file does not have"),
        })
    }

    /// What has become of a commit's line. `None` if it is where it was.
    pub fn since(&self) -> Option<Prose> {
        self.commit.as_ref().and(self.best_line())?;
        let Some(now) = &self.now else { return Some("gone from the working tree".into()) };
        let at = if now.is_guess { "changed since, now near" } else { "now at" };
        if now.path != self.path {
            return Some(prose!("{at} {}", lit(now.spot())));
        }
        (now.is_guess || Some(now.line) != self.line).then(|| prose!("{at} line {}", now.line))
    }

    /// ` (stale: …; a guess: …)`, or nothing.
    pub fn remarks(&self) -> String {
        let remarks = [self.staleness(), self.guess(), self.since()];
        let remarks: Vec<_> = remarks.iter().flatten().map(Prose::to_string).collect();
        if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) }
    }

    /// `Last changed by … Owned by …`, as far as either is known.
    pub fn credit(&self) -> Option<Prose> {
        let blame = self.blame.as_ref().map(|blame| format!("Last changed {}.", blame.in_words()));
        let owners = listing(self.owners.iter().map(lit), 6);
        let owners = (!owners.is_empty()).then(|| format!("Owned by {owners}."));
        let sentences: Vec<_> = blame.into_iter().chain(owners).collect();
        (!sentences.is_empty()).then(|| sentences.join(" ").into())
    }
}
