//! All the evidence that the user brought, read into reports and ranked as one list of findings.

mod captured;
pub mod config;
mod copies;
pub mod editor;
mod gather;
pub mod init;
mod join;
pub mod live;
pub mod loader;
pub mod notes;
pub mod offers;
pub mod outputs;
mod pulled;
mod request;
mod task;
mod topics;
pub mod triage;
pub mod trust;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

pub use copies::Keeping;
use join::Joins;
pub use join::TraceJoin;
use loader::Cache;
pub use pulled::AppNames;
pub use request::{EngineFlags, Flags, Request};
pub use task::{Audience, MOST_INPUTS, Task};

use crate::anr::model::Dump;
use crate::anr::scene::Choice;
use crate::base::error::Error;
use crate::base::text::{counted, lit, prose};
use crate::heap::holdings::Holdings;
use crate::input::Kind;
use crate::investigation::notes::{Keeper, Note, Notes};
use crate::report::anr::AnrReport;
use crate::report::finding::{Finding, FindingKey, Rank, Target};
use crate::report::group::GroupReport;
use crate::report::heap::HeapReport;
use crate::report::leaks::LeakReport;
use crate::report::trace::TraceReport;
use crate::source::{Build, Sources};
use crate::trace::model::{ThreadIx, Trace};
use crate::trace::runs::Run;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub path: PathBuf,
    pub kind: Kind,
}

/// It fills up as [`Update`]s arrive, so every part may be absent.
#[derive(Clone, Default)]
pub struct Investigation {
    /// Those of the report that is open, if one is.
    pub sources: Option<Arc<Sources>>,
    pub freeze: Option<Arc<Freeze>>,
    pub groups: Option<Arc<GroupReport>>,
    pub heap: Option<Arc<HeapReport>>,
    pub leaks: Option<Arc<Leaks>>,
    pub traces: Option<Arc<Traces>>,
    pub joins: Arc<Joins>,
    /// Each file's SHA-256.
    pub hashes: HashMap<PathBuf, String>,
    /// A keeper whose notes could not be read is absent.
    pub notes: BTreeMap<Keeper, Notes>,
    /// Evidence that could not be read.
    pub problems: Vec<Error>,
    pub cache: Cache,
}

/// One ANR, and the file that it is in.
pub struct Freeze {
    pub path: PathBuf,
    pub dump: Arc<Dump>,
    pub choice: Choice,
    pub report: AnrReport,
    /// `None` until its frames are placed.
    pub sources: Option<Arc<Sources>>,
}

/// Each run has its file, and its model if those are kept, at the same index.
pub struct Traces {
    pub paths: Vec<PathBuf>,
    pub models: Vec<Arc<Trace>>,
    pub runs: Vec<Run>,
    pub report: TraceReport,
    /// No process was named or obvious.
    pub is_undecided: bool,
}

pub struct Leaks {
    pub holdings: Arc<Holdings>,
    pub report: LeakReport,
}

#[derive(Clone)]
pub enum Update {
    Sources(Arc<Sources>),
    Freeze(Arc<Freeze>),
    Groups(Arc<GroupReport>),
    Heap(Arc<HeapReport>),
    Leaks(Arc<Leaks>),
    Traces(Arc<Traces>),
    /// A file, and its SHA-256.
    Hashed(PathBuf, String),
    Notes(Keeper, Notes),
    Problem(Error),
}

impl Traces {
    /// Main, then the threads that it waited for, then those that they waited for.
    pub fn threads_of(&self, run: usize) -> Vec<ThreadIx> {
        let all = self.report.shown_rows().flat_map(|(_, row)| &row.occurrences);
        let occurrences: Vec<_> = all.filter(|it| it.run == run).collect();
        let mut threads: Vec<_> = self.runs[run].main.into_iter().collect();
        let felt = &self.runs[run].felt;
        let stalls = felt.anrs.iter().filter_map(|(_, stall)| stall.as_ref()).chain(&felt.stalls);
        let of_frames = felt.worst_frames.iter().flat_map(|frame| frame.main.iter().chain(&frame.render_thread));
        for step in stalls.flat_map(|stall| &stall.steps).chain(of_frames) {
            if !threads.contains(&step.thread) {
                threads.push(step.thread);
            }
        }
        let mut next = 0;
        while let Some(&waiter) = threads.get(next) {
            let waits = occurrences.iter().filter(|it| it.tally.thread == Some(waiter));
            for waited_for in waits.filter_map(|it| it.counterpart) {
                if !threads.contains(&waited_for) {
                    threads.push(waited_for);
                }
            }
            next += 1;
        }
        // Any other thread that a row is about comes last, so that selecting the row has somewhere to go.
        for thread in occurrences.iter().filter_map(|it| it.tally.thread) {
            if !threads.contains(&thread) {
                threads.push(thread);
            }
        }
        threads
    }
}

impl Investigation {
    pub fn apply(&mut self, update: Update) {
        match update {
            Update::Sources(sources) => self.sources = Some(sources),
            Update::Freeze(freeze) => {
                self.sources.clone_from(&freeze.sources);
                self.freeze = Some(freeze);
            }
            Update::Groups(groups) => self.groups = Some(groups),
            Update::Heap(heap) => self.heap = Some(heap),
            Update::Leaks(leaks) => self.leaks = Some(leaks),
            Update::Traces(traces) => self.traces = Some(traces),
            Update::Problem(error) => self.problems.push(error),
            Update::Hashed(path, sha256) => return drop(self.hashes.insert(path, sha256)),
            Update::Notes(keeper, notes) => return drop(self.notes.insert(keeper, notes)),
        }
        self.joins = Arc::new(Joins::of(self));
    }

    /// Makes ready to load `request`, which is `before` with more evidence. What is known stays until it is replaced.
    pub fn prepare_for(&mut self, request: &Request, before: &Request) {
        let mappings = request.paths_of(&[Kind::Mapping]);
        let has_new_names = mappings != before.paths_of(&[Kind::Mapping])
            || request.added.as_ref().is_some_and(|added| mappings.contains(added));
        if has_new_names {
            self.cache.forget_names();
        }
        if let Some(added) = &request.added {
            self.cache.forget(added);
            self.hashes.remove(added);
        }
        // Each is found again if it still holds, and a notes file is read again only when its evidence is hashed.
        self.problems.clear();
        self.hashes.retain(|_, sha256| self.notes.contains_key(&Keeper::Evidence(sha256.clone())));
    }

    pub fn anr(&self) -> Option<&AnrReport> {
        self.freeze.as_ref().map(|freeze| &freeze.report)
    }

    pub fn has_history(&self) -> bool {
        self.sources.as_ref().is_some_and(|sources| sources.workspace.has_history())
    }

    pub fn stated_build(&self) -> Build<'_> {
        self.anr().map(AnrReport::stated_build).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.freeze.is_none() && self.heap.is_none() && self.traces.is_none()
    }

    /// The groups, when the evidence is a pile of reports rather than one story told a few times.
    pub fn leading_groups(&self) -> Option<&GroupReport> {
        let report = self.groups.as_deref()?;
        let first = report.members().next()?;
        let is_many = report.groups.len() > 1 || report.total > 3;
        let is_of_several_files = report.members().any(|member| member.path != first.path);
        let is_from_a_console = report.total > 1 && first.issue().is_some();
        ((is_many && is_of_several_files) || is_from_a_console || report.comparison.is_some()).then_some(report)
    }

    /// The most important first.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        if let Some(groups) = &self.groups {
            findings.extend(groups.findings(self.leading_groups().is_some()));
        }
        if let Some(report) = self.anr() {
            findings.extend(report.findings());
        }
        if let Some(leaks) = &self.leaks {
            findings.extend(leaks.report.findings());
        }
        if let Some(traces) = &self.traces {
            findings.extend(traces.report.findings());
        }
        findings.extend(self.joins.findings.clone());
        if let Some(heap) = &self.heap {
            findings.extend(heap.findings());
        }
        for error in &self.problems {
            let key = FindingKey::Unread { file: error.file().unwrap_or_default().to_owned() };
            findings.push(Finding::new(key, Rank::Problem, "unread", lit(error).into(), Target::Nothing));
        }
        findings.sort_by_key(|finding| finding.rank);
        for finding in &mut findings {
            let note = self.topic_of_finding(finding).and_then(|topic| self.note(&topic));
            finding.note = note.map(|note| note.text.clone()).filter(|text| !text.is_empty());
        }
        findings.extend(self.list_of_notes());
        findings
    }

    fn list_of_notes(&self) -> Option<Finding> {
        let line =
            |note: &Note| prose!("{}: {}", lit(&note.about), if note.text.is_empty() { "marked" } else { &note.text });
        let lines: Vec<_> = self.all_notes().map(line).collect();
        if lines.is_empty() {
            return None;
        }
        let title = counted(lines.len(), "note").into();
        Some(Finding::new(FindingKey::Notes, Rank::Context, "notes", title, Target::Nothing).with("Yours", lines))
    }

    /// Why there is nothing to show.
    pub fn failure(&self) -> Error {
        let nothing =
            || Error::new("there is no report, trace or heap dump to read", "Name one, or try `defrost demo`.");
        self.problems.first().cloned().unwrap_or_else(nothing)
    }
}
