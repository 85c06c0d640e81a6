//! One ANR, seen from the process that froze: what every rule reasons about.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use super::chains::{self, Chain, LockName, MonitorName};
use super::commit;
use super::crowds::{self, Crowd};
use super::idle::{self, Rest};
use super::model::{Dump, Entry, Snapshot, Thread, ThreadIx, ThreadState};
use super::trigger::TriggerKind;
use crate::base::error::{Error, Result};
use crate::base::text::{counted, listing};
use crate::code::focus::Focus;
use crate::code::frame::{Frame, JavaFrame};
use crate::code::names;
use crate::code::ownership::{self, Declared, Owner, Ownership};

/// Which entry and process the user asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    /// Counted from 1.
    pub entry: Option<usize>,
    /// A name or a pid.
    pub process: Option<String>,
}

pub struct Scene<'a> {
    pub dump: &'a Dump,
    /// Counted from 0.
    pub entry_index: usize,
    pub entry: &'a Entry,
    /// Empty when the entry has no stacks.
    pub snapshot: &'a Snapshot,
    pub application: Option<&'a str>,
    /// Whether this is the process that the ANR was about, so that the entry's reason and version apply.
    pub is_subject: bool,
    pub main: Option<ThreadIx>,
    pub chains: Vec<Chain>,
    pub ownership: Ownership,
    /// What the source calls the lock that is waited for in a frame.
    pub lock_names: HashMap<&'a JavaFrame, LockName>,
    crowds: OnceLock<Vec<Crowd>>,
}

static NO_STACKS: LazyLock<Snapshot> = LazyLock::new(Snapshot::default);

impl<'a> Scene<'a> {
    pub fn new(dump: &'a Dump, choice: &Choice) -> Result<Self> {
        let entry_index = choice.entry.map_or(dump.default_entry, |number| number.wrapping_sub(1));
        let entry = dump.entries.get(entry_index).ok_or_else(|| {
            let count = dump.entries.len();
            Error::new(
                format!("it holds {}", counted(count, "entry")),
                format!("Pass --entry with a number from 1 to {count}."),
            )
        })?;
        let frozen = frozen_process(entry);
        let snapshot = match &choice.process {
            Some(wanted) => chosen_process(dump, entry, wanted)?.or(frozen),
            None => frozen,
        };
        let is_subject =
            snapshot.zip(frozen).map_or(snapshot.is_none(), |(chosen, frozen)| is_same_process(chosen, frozen));
        let snapshot = snapshot.unwrap_or(&NO_STACKS);
        let stated = entry.facts.application.as_deref().filter(|_| is_subject);
        let application = stated.or(snapshot.name.as_deref());
        Ok(Self {
            dump,
            entry_index,
            entry,
            snapshot,
            application,
            is_subject,
            main: snapshot.main(),
            chains: chains::find(snapshot, entry.source),
            ownership: Ownership::new(application, None),
            lock_names: HashMap::new(),
            crowds: OnceLock::new(),
        })
    }

    /// Lets a checkout's packages decide which frames are the app's.
    pub fn adopt(&mut self, declared: Declared) {
        self.ownership = Ownership::new(self.application, Some(declared));
    }

    /// The app's package, which is its process's name without any `:suffix`.
    pub fn package(&self) -> Option<&'a str> {
        self.application.map(names::package_of_process)
    }

    pub fn version(&self) -> Option<&'a str> {
        self.entry.facts.version.as_deref().filter(|_| self.is_subject)
    }

    /// That of the build, if the file states just one.
    pub fn commit(&self) -> Option<&'a str> {
        let stated = self.entry.facts.commit.as_deref().or(commit::only_one(&self.dump.commits));
        stated.filter(|_| self.is_subject).or_else(|| commit::in_version(self.version()?))
    }

    /// The monitor that a blocked thread wants. A class of the app's says more than the variable that holds it.
    pub fn monitor_name(&self, waiter: &Thread) -> Option<MonitorName> {
        let mut name = chains::monitor_name(waiter)?;
        let is_a_token = ownership::listed(&name.class) == Some(Owner::Platform) && !name.class.contains('<');
        let written = waiter.frames.iter().find_map(Frame::java).and_then(|frame| self.lock_names.get(frame));
        name.in_source = written.filter(|lock| name.is_guess || (is_a_token && !lock.is_this)).cloned();
        Some(name)
    }

    pub fn thread(&self, ix: ThreadIx) -> &'a Thread {
        self.snapshot.thread(ix)
    }

    pub fn main_thread(&self) -> Option<&'a Thread> {
        self.main.map(|ix| self.thread(ix))
    }

    pub fn main_chain(&self) -> Option<&Chain> {
        self.chains.first().filter(|chain| chain.blocks_main)
    }

    pub fn crowds(&self) -> &[Crowd] {
        self.crowds.get_or_init(|| crowds::find(self.snapshot))
    }

    pub fn focus(&self, thread: &Thread) -> Focus {
        self.ownership.focus(&thread.frames)
    }

    /// The type of the ANR, where the file's reason gives it.
    pub fn stated_trigger(&self) -> Option<TriggerKind> {
        TriggerKind::from_reason(self.reason()?)
    }

    pub fn reason(&self) -> Option<&'a str> {
        self.entry.facts.reason.as_deref().filter(|_| self.is_subject)
    }

    /// How the thread rests, or `None` if it was doing something.
    pub fn rest_of(&self, ix: ThreadIx) -> Option<Rest> {
        if Some(ix) == self.main {
            idle::is_at_looper(self.thread(ix)).then_some(Rest::Looper)
        } else {
            idle::rest_of(self.thread(ix), &self.ownership)
        }
    }

    /// Threads other than main that were doing something.
    pub fn workers(&self) -> impl Iterator<Item = (ThreadIx, &'a Thread)> {
        self.snapshot.indexed().filter(|(ix, _)| Some(*ix) != self.main && self.rest_of(*ix).is_none())
    }

    /// The process's other snapshots, in the file's order. They are compared with this one and never merged into it.
    pub fn other_moments(&self) -> impl Iterator<Item = &'a Snapshot> {
        let all = self.entry.snapshots.iter().chain(&self.dump.later);
        all.filter(|other| !std::ptr::eq(*other, self.snapshot) && is_same_process(other, self.snapshot))
    }

    /// The best snapshot of each dumped process, the entry's own before a bugreport's later ones.
    pub fn processes(&self) -> Vec<&'a Snapshot> {
        processes(self.dump, self.entry)
    }

    pub fn is_later(&self, snapshot: &Snapshot) -> bool {
        self.dump.later.as_ptr_range().contains(&std::ptr::from_ref(snapshot))
    }
}

fn is_same_process(one: &Snapshot, other: &Snapshot) -> bool {
    match (one.pid, other.pid) {
        (Some(one), Some(other)) => one == other,
        _ => std::ptr::eq(one, other) || (one.name.is_some() && one.name == other.name),
    }
}

fn processes<'a>(dump: &'a Dump, entry: &'a Entry) -> Vec<&'a Snapshot> {
    let mut best: Vec<&Snapshot> = Vec::new();
    let mut place_of = std::collections::HashMap::new();
    for snapshot in entry.snapshots.iter().chain(&dump.later) {
        let at = *place_of.entry(snapshot.pid.ok_or(snapshot.name.as_deref().ok_or(best.len()))).or_insert(best.len());
        match best.get_mut(at) {
            Some(known) if snapshot.depth < known.depth => *known = snapshot,
            Some(_) => {}
            None => best.push(snapshot),
        }
    }
    best
}

/// The first process whose main thread is blocked, or else the first that waits for a binder call.
pub fn stuck_process(snapshots: &[Snapshot]) -> Option<&Snapshot> {
    let whose_main = |is_stuck: fn(&Thread) -> bool| {
        snapshots.iter().find(|snapshot| snapshot.main().is_some_and(|main| is_stuck(snapshot.thread(main))))
    };
    whose_main(|main| main.state == ThreadState::Blocked)
        .or_else(|| whose_main(|main| main.has(&["android.os.BinderProxy.transact"])))
}

/// A dump of every process starts with the system, and names none. If the system is at ease, another is meant.
pub fn guessed_process(entry: &Entry) -> Option<&Snapshot> {
    let first = entry.snapshots.first().filter(|first| first.is_the_system())?;
    let is_named = entry.facts.pid.is_some() || entry.facts.application.is_some() || entry.facts.reason.is_some();
    let is_at_ease = first.main().is_some_and(|main| idle::is_at_looper(first.thread(main)));
    stuck_process(&entry.snapshots).filter(|_| is_at_ease && !is_named)
}

/// The process that the entry names, or else the first: the system dumps the culprit before its suspects.
fn frozen_process(entry: &Entry) -> Option<&Snapshot> {
    let facts = &entry.facts;
    let all = || entry.snapshots.iter();
    let by_pid = all().find(|snapshot| snapshot.pid.is_some() && snapshot.pid == facts.pid);
    let by_name = || all().find(|snapshot| snapshot.name.is_some() && snapshot.name == facts.application);
    // When the named process could not be dumped, another's stacks must not stand in for it.
    let is_other =
        |first: &&Snapshot| facts.pid.zip(first.pid).is_some() && facts.application.is_some() && first.name.is_some();
    let found = by_pid
        .or_else(by_name)
        .or_else(|| guessed_process(entry))
        .or_else(|| all().next().filter(|first| !is_other(first)))?;
    all().filter(|snapshot| is_same_process(snapshot, found)).min_by_key(|snapshot| snapshot.depth)
}

/// `None` when the name is the entry's own application, whose stacks may carry no name.
fn chosen_process<'a>(dump: &'a Dump, entry: &'a Entry, wanted: &str) -> Result<Option<&'a Snapshot>> {
    let all = processes(dump, entry);
    let is_wanted = |snapshot: &&Snapshot| {
        snapshot.name.as_deref() == Some(wanted) || snapshot.pid.is_some_and(|pid| pid.to_string() == wanted)
    };
    let found = all.iter().copied().find(is_wanted);
    if found.is_some() || entry.facts.application.as_deref() == Some(wanted) {
        return Ok(found);
    }
    let remedy = if all.is_empty() {
        "Leave --process out.".to_owned()
    } else {
        format!("Pass --process with one of: {}.", listing(all.iter().map(|snapshot| snapshot.label()), 30))
    };
    Err(Error::new(format!("no process `{wanted}` was dumped"), remedy))
}
