//! One ANR is often recorded several times in a bugreport: as a trace file, a drop box entry and a log message.

use std::collections::HashMap;

use super::model::{Dump, Entry, Facts, Snapshot, Source};
use super::scene;

/// Builds one dump out of several texts or sections.
#[derive(Default)]
pub struct Merger {
    dump: Dump,
    /// The entries to compare a new one with, so that it is not compared with them all.
    by_clue: HashMap<Clue, Vec<usize>>,
    /// None of this many entries is an ANR with stacks.
    searched: usize,
}

/// What two records of one ANR have in common.
#[derive(PartialEq, Eq, Hash)]
enum Clue {
    ErrorId(String),
    Dumped(Option<u32>, String),
    Pid(u32),
    Name(String),
    Logged(Option<String>, Option<u32>),
}

impl Merger {
    pub fn onto(dump: Dump) -> Self {
        let mut merger = Self { dump, ..Self::default() };
        for at in 0..merger.dump.entries.len() {
            merger.file(at);
        }
        merger
    }

    pub fn has_entries(&self) -> bool {
        !self.dump.entries.is_empty()
    }

    /// Adds another text of the same archive.
    pub fn absorb(&mut self, mut other: Dump) {
        other.commits.append(&mut self.dump.commits);
        other.issues.append(&mut self.dump.issues);
        if self.dump.entries.is_empty() && self.dump.later.is_empty() {
            *self = Self::onto(other);
            return;
        }
        for entry in other.entries {
            self.add_unless_known(entry);
        }
        let dump = &mut self.dump;
        dump.commits = other.commits;
        dump.issues = other.issues;
        dump.transactions.extend(other.transactions);
        let is_anr_with_stacks = |entry: &Entry| entry.source.is_some() && !entry.is_only_a_moment;
        if !dump.entries.get(dump.default_entry).is_some_and(is_anr_with_stacks) {
            let last = (self.searched..dump.entries.len()).rfind(|&at| is_anr_with_stacks(&dump.entries[at]));
            dump.default_entry = last.unwrap_or(dump.default_entry);
            self.searched = dump.entries.len();
        }
    }

    pub fn add_unless_known(&mut self, entry: Entry) {
        let entries = &mut self.dump.entries;
        if entry.facts.sample.is_some() {
            // A console may blank the pid and the time. Grouping counts a sample once, by its id.
            return entries.push(entry);
        }
        let first_match = |clue| self.by_clue.get(clue)?.iter().copied().find(|&at| entries[at].is_same_anr(&entry));
        let at = entry.clues_to_look_up().iter().filter_map(first_match).min().unwrap_or(entries.len());
        match entries.get_mut(at) {
            Some(known) => known.complete_from(entry),
            None => entries.push(entry),
        }
        self.file(at);
    }

    pub fn finish(self) -> Dump {
        self.dump
    }

    fn file(&mut self, at: usize) {
        for clue in self.dump.entries[at].clues_to_file_under() {
            let filed = self.by_clue.entry(clue).or_default();
            if let Err(place) = filed.binary_search(&at) {
                filed.insert(place, at);
            }
        }
    }
}

impl Entry {
    /// Stacks that were taken for a bugreport, with no ANR behind them.
    pub fn of_a_moment(snapshots: Vec<Snapshot>) -> Option<Self> {
        // With none stuck, open on the process that all others need.
        let subject =
            scene::stuck_process(&snapshots).or_else(|| snapshots.iter().find(|snapshot| snapshot.is_the_system()));
        let facts = Facts { pid: subject.and_then(|subject| subject.pid), ..Facts::default() };
        let entry = Self { facts, source: Some(Source::Device), snapshots, is_only_a_moment: true, ..Self::default() };
        (!entry.snapshots.is_empty()).then_some(entry)
    }

    fn clues_to_file_under(&self) -> Vec<Clue> {
        let mut clues = self.sure_clues();
        match self.snapshots.first() {
            Some(dumped) => {
                clues.extend(dumped.pid.map(Clue::Pid).into_iter().chain(dumped.name.clone().map(Clue::Name)))
            }
            None if self.in_system_log => clues.push(Clue::Logged(self.facts.application.clone(), self.facts.pid)),
            None => {}
        }
        clues
    }

    fn clues_to_look_up(&self) -> Vec<Clue> {
        let Facts { application, pid, .. } = &self.facts;
        let mut clues = self.sure_clues();
        if self.snapshots.is_empty() {
            clues.extend(pid.map(Clue::Pid).or_else(|| application.clone().map(Clue::Name)));
        }
        if self.snapshots.is_empty() && !self.in_system_log {
            clues.extend([*pid, None].map(|pid| Clue::Logged(application.clone(), pid)));
        }
        clues
    }

    fn sure_clues(&self) -> Vec<Clue> {
        let dumped = self.snapshots.first().and_then(|dumped| Some(Clue::Dumped(dumped.pid, dumped.time.clone()?)));
        self.facts.error_id.clone().map(Clue::ErrorId).into_iter().chain(dumped).collect()
    }

    fn is_same_anr(&self, other: &Self) -> bool {
        if let (Some(ours), Some(theirs)) = (&self.facts.error_id, &other.facts.error_id) {
            return ours == theirs;
        }
        let agree =
            |ours: &Option<String>, theirs: &Option<String>| ours.is_none() || theirs.is_none() || ours == theirs;
        let is_same_reason = agree(&self.facts.reason, &other.facts.reason);
        match (self.snapshots.first(), other.snapshots.first()) {
            (Some(ours), Some(theirs)) => ours.time.is_some() && (ours.pid, &ours.time) == (theirs.pid, &theirs.time),
            (Some(dumped), None) => {
                let is_same_process = match other.facts.pid {
                    Some(pid) => dumped.pid == Some(pid) && agree(&dumped.name, &other.facts.application),
                    None => dumped.name.is_some() && dumped.name == other.facts.application,
                };
                is_same_process && is_same_reason
            }
            // The event log repeats what the system log says.
            (None, _) => {
                let is_same_pid = self.facts.pid.is_none() || self.facts.pid == other.facts.pid;
                self.in_system_log
                    && !other.in_system_log
                    && other.snapshots.is_empty()
                    && is_same_pid
                    && is_same_reason
                    && self.facts.application == other.facts.application
            }
        }
    }

    fn complete_from(&mut self, other: Self) {
        let Facts { application, pid, reason, version, error_id, foreground, runtime_ms, frozen, .. } = other.facts;
        let facts = &mut self.facts;
        facts.application = facts.application.take().or(application);
        facts.reason = facts.reason.take().or(reason);
        facts.version = facts.version.take().or(version);
        facts.error_id = facts.error_id.take().or(error_id);
        facts.pid = facts.pid.or(pid);
        facts.foreground = facts.foreground.or(foreground);
        facts.runtime_ms = facts.runtime_ms.or(runtime_ms);
        facts.frozen |= frozen;
        if self.load.rows.is_empty() {
            self.load = other.load;
        }
    }
}
