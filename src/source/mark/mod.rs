//! Trace markers around the functions on a frozen stack: planning them, adding them and taking them out.

mod body;
mod edit;
mod hazards;
mod marker;
mod module;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use body::Source;
pub use edit::{Removal, apply, remove};
use globset::{Glob, GlobSet, GlobSetBuilder};
pub use marker::without_markers;
use serde::Serialize;

use super::files::Files;
use super::{Place, Workspace};
use crate::base::error::{Error, Result};
use crate::base::text::{Prose, lit, prose};
use crate::code::frame::JavaFrame;

/// What would be done for one frame.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Proposal {
    pub frame: String,
    pub thread: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub applicable: bool,
    /// Why not.
    pub reason: Option<Prose>,
    pub section: Option<String>,
    #[serde(skip)]
    pub insertions: Vec<Insertion>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Insertion {
    /// The line that it goes before, from 0.
    pub row: usize,
    /// With its indentation and its line end.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Plan {
    pub proposals: Vec<Proposal>,
    /// Each file as it was planned for, so that one edited since is not marked in the wrong place.
    #[serde(skip)]
    pub files: HashMap<String, Vec<u8>>,
}

pub struct Planner<'a> {
    files: &'a Files,
    /// `instrumentation.allowed`; absent when everything is.
    allowed: Option<GlobSet>,
    sources: HashMap<String, Source>,
    plan: Plan,
}

impl<'a> Planner<'a> {
    pub fn new(workspace: &'a Workspace, allowed: &[String]) -> Result<Self> {
        let fail = |error: globset::Error| {
            Error::new(format!("instrumentation.allowed: {error}"), "List folders or globs under the root.")
        };
        let mut globs = GlobSetBuilder::new();
        for pattern in allowed.iter().map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/')) {
            let below = if pattern == "." || pattern.is_empty() { "**".to_owned() } else { format!("{pattern}/**") };
            globs.add(Glob::new(pattern).map_err(fail)?).add(Glob::new(&below).map_err(fail)?);
        }
        let allowed = Some(globs.build().map_err(fail)?).filter(|_| !allowed.is_empty());
        Ok(Self { files: &workspace.today, allowed, sources: HashMap::new(), plan: Plan::default() })
    }

    pub fn propose(&mut self, thread: &str, frame: &JavaFrame, place: Option<&Place>) {
        let shown = format!("{}({})", frame.symbol, frame.location());
        if self.plan.proposals.iter().any(|known| known.frame == shown) {
            return;
        }
        let outcome = self.bracket(frame, place);
        let (section, insertions) =
            outcome.clone().map_or((None, Vec::new()), |(section, lines)| (Some(section), lines));
        let now = place.and_then(|place| place.now.as_ref());
        let path = now.map(|now| &now.path).or(place.map(|place| &place.path)).cloned();
        let reason = outcome.err();
        self.plan.proposals.push(Proposal {
            frame: shown,
            thread: thread.to_owned(),
            path,
            line: now.map(|now| now.line).or(frame.line),
            applicable: reason.is_none(),
            reason,
            section,
            insertions,
        });
    }

    pub fn finish(mut self) -> Plan {
        self.plan.files = self.sources.into_iter().map(|(path, source)| (path, source.bytes)).collect();
        self.plan
    }

    /// The section's name and its two lines, or the reason for refusing.
    fn bracket(&mut self, frame: &JavaFrame, place: Option<&Place>) -> Result<(String, Vec<Insertion>), Prose> {
        let place = place.ok_or(if frame.source_file().is_some() {
            "its file is not in the checkout"
        } else {
            "the frame names no source file"
        })?;
        if !place.rivals.is_empty() {
            return Err(prose!("it is not placed for certain: {} would fit too", place.rivals_in_words(3)));
        }
        if frame.retraced.as_ref().is_some_and(|retraced| !retraced.alternatives.is_empty()) {
            return Err("it is not placed for certain: the mapping gives it several originals".into());
        }
        let place = place.now.as_ref().ok_or("its function is not in the working tree's file")?;
        if self.allowed.as_ref().is_some_and(|allowed| !allowed.is_match(&place.path)) {
            return Err("it is outside instrumentation.allowed".into());
        }
        if !self.sources.contains_key(&place.path) {
            let bytes = edit::read_for_writing(self.files, &place.path)
                .map_err(|error| prose!("{}", lit(error.explanation())))?;
            self.sources.insert(place.path.clone(), Source::parse(&place.path, bytes).ok_or("its file did not parse")?);
        }
        let source = &self.sources[&place.path];
        module::check_has_android(&self.files.root, &place.path, &source.bytes)?;
        let (section, insertions) = source.bracket(frame, place.line)?;
        let is_twin = |known: &Proposal| {
            known.path.as_ref() == Some(&place.path)
                && known.insertions.first().map(|it| it.row) == Some(insertions[0].row)
        };
        if self.plan.proposals.iter().any(is_twin) {
            return Err("an earlier row marks the same function".into());
        }
        Ok((section, insertions))
    }
}

impl Plan {
    /// Each file that changes, with its new lines in order.
    pub fn changes(&self) -> Vec<(&str, Vec<&Insertion>)> {
        let mut by_file: std::collections::BTreeMap<&str, Vec<&Insertion>> = Default::default();
        for proposal in self.proposals.iter().filter(|proposal| proposal.applicable) {
            by_file.entry(proposal.path.as_deref().unwrap_or_default()).or_default().extend(&proposal.insertions);
        }
        for insertions in by_file.values_mut() {
            insertions.sort();
        }
        by_file.into_iter().collect()
    }

    /// The changes, with a line of context on each side.
    pub fn diff(&self) -> Vec<DiffLine> {
        let mut diff = Vec::new();
        let expanded = |line: &str| line.replace('\t', "    ");
        for (path, insertions) in self.changes() {
            let text = String::from_utf8_lossy(&self.files[path]);
            let lines: Vec<_> = text.lines().collect();
            let context = |row: usize| DiffLine::Context(expanded(lines.get(row).unwrap_or(&"")));
            diff.push(DiffLine::File(path.to_owned()));
            for &Insertion { row, ref text } in insertions {
                diff.extend([
                    DiffLine::Hunk(row),
                    context(row - 1),
                    DiffLine::Added(expanded(text.trim_end())),
                    context(row),
                ]);
            }
        }
        diff
    }
}

#[derive(strum::Display)]
pub enum DiffLine {
    #[strum(to_string = "--- {0}")]
    File(String),
    #[strum(to_string = "@@ line {0} @@")]
    Hunk(usize),
    #[strum(to_string = " {0}")]
    Context(String),
    #[strum(to_string = "+{0}")]
    Added(String),
}
