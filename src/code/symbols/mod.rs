//! Symbolicating native frames: which library is a frame's, and the frames that its symbols give.

mod elf;
mod find;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use find::Candidate;

use super::frame::{NativeFrame, Symbolicated};
use crate::base::error::Result;
use crate::base::text::{Prose, listing, lit, prose};

/// How an installed app's path names each ABI, and how a build's folders do.
const ABIS: [(&str, &str); 5] = [
    ("arm64", "arm64-v8a"),
    ("armeabi", "armeabi-v7a"),
    ("/arm/", "armeabi-v7a"),
    ("x86_64", "x86_64"),
    ("x86", "x86"),
];

/// The libraries on offer, the largest first: a stripped copy has its original's build id. Each is read when first used.
#[derive(Default)]
pub struct Symbols(Vec<Candidate>);

pub enum Match<'a> {
    Library(Symbolicator<'a>),
    /// With the reason, if a library of that name was offered.
    Nothing(Option<Prose>),
}

pub struct Symbolicator<'a> {
    candidate: &'a Candidate,
    is_guess: bool,
}

impl Symbols {
    /// `built_under` is a checkout whose build folders are searched too.
    pub fn find(named: &[PathBuf], built_under: Option<&Path>) -> Result<Self> {
        let mut candidates = Vec::new();
        for path in named {
            candidates.extend(find::named(path)?);
        }
        candidates.extend(built_under.map(find::built_under).unwrap_or_default());
        candidates.sort_by_key(|candidate| Reverse(candidate.size));
        Ok(Self(candidates))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `frames` are of one library, and have addresses.
    pub fn choose(&self, frames: &[&NativeFrame]) -> Result<Match<'_>> {
        let name = frames[0].library();
        let namesakes: Vec<_> = self.0.iter().filter(|candidate| candidate.name == name).collect();
        let found = match &frames[0].build_id {
            Some(id) => self.with_id(id, &namesakes)?,
            None => by_name(frames, namesakes)?,
        };
        if let Match::Library(symbolicator) = &found {
            for frame in frames {
                if !symbolicator.frames(frame)?.is_empty() {
                    return Ok(found);
                }
            }
            let why = prose!("The {} on offer has no symbols at these addresses. Pass the unstripped one.", lit(name));
            return Ok(Match::Nothing(Some(why)));
        }
        Ok(found)
    }

    fn with_id<'a>(&'a self, id: &str, namesakes: &[&'a Candidate]) -> Result<Match<'a>> {
        let is_wanted = |its: &Option<String>| its.as_ref().is_some_and(|its| its.eq_ignore_ascii_case(id));
        let certain = |candidate| Match::Library(Symbolicator { candidate, is_guess: false });
        if let Some(candidate) = self.0.iter().find(|candidate| is_wanted(&candidate.build_id)) {
            return Ok(certain(candidate));
        }
        // A tool that rewrites a library can move its id out of the head.
        for candidate in namesakes.iter().filter(|candidate| candidate.build_id.is_none()) {
            if is_wanted(&candidate.library()?.lock().unwrap_or_else(PoisonError::into_inner).build_id) {
                return Ok(certain(candidate));
            }
        }
        let why = |first: &&Candidate| {
            let name = lit(&first.name);
            prose!("The {name} on offer is another build's ({}), so it was not used.", ids_of(namesakes))
        };
        Ok(Match::Nothing(namesakes.first().map(why)))
    }
}

fn by_name<'a>(frames: &[&NativeFrame], mut namesakes: Vec<&'a Candidate>) -> Result<Match<'a>> {
    let name = lit(frames[0].library());
    if let Some((_, abi)) = ABIS.iter().find(|(word, _)| frames[0].path.contains(word)) {
        let is_anothers = |path: &Path| ABIS.iter().any(|(_, it)| it != abi && path.iter().any(|part| part == *it));
        namesakes.retain(|candidate| !is_anothers(&candidate.path));
    }
    let Some(&candidate) = namesakes.first() else { return Ok(Match::Nothing(None)) };
    if namesakes.iter().any(|other| other.build_id != candidate.build_id) {
        return Ok(Match::Nothing(Some(prose!(
            "The report gives no build id for {name}, and several builds are on offer ({}). Pass only the right one.",
            ids_of(&namesakes)
        ))));
    }
    let symbolicator = Symbolicator { candidate, is_guess: true };
    for frame in frames.iter().filter(|frame| frame.function.is_some()) {
        if symbolicator.frames(frame)?.last().is_some_and(|ours| ours.name() != frame.name()) {
            return Ok(Match::Nothing(Some(prose!(
                "The {name} on offer has other functions than the report at its addresses, so it is another build's."
            ))));
        }
    }
    Ok(Match::Library(symbolicator))
}

fn ids_of(candidates: &[&Candidate]) -> String {
    let mut ids: Vec<_> = candidates.iter().map(|candidate| candidate.build_id.as_deref()).collect();
    ids.sort_unstable();
    ids.dedup();
    listing(ids.iter().map(|id| id.map_or_else(|| "no build id".to_owned(), lit)), 4)
}

impl Symbolicator<'_> {
    /// The frame with the ones that were inlined into it on top. Empty if the library knows nothing of its address.
    pub fn frames(&self, frame: &NativeFrame) -> Result<Vec<NativeFrame>> {
        let Some(address) = frame.address else { return Ok(Vec::new()) };
        let library = self.candidate.library()?.lock().unwrap_or_else(PoisonError::into_inner);
        let functions = library.functions_at(address).map_err(|error| error.in_file(self.candidate.path.display()))?;
        let count = functions.len();
        let named = |(function, number): (elf::Function, usize)| {
            let elf::Function { name, file, line } = function;
            let symbolicated = Symbolicated { file, line, is_inlined: number < count, is_guess: self.is_guess };
            NativeFrame {
                function: name.or_else(|| frame.function.clone()),
                symbolicated: Some(Box::new(symbolicated)),
                ..frame.clone()
            }
        };
        Ok(functions.into_iter().zip(1..).map(named).collect())
    }
}
