//! What a trace says. Times are nanoseconds since boot, within [`LATEST`], so that sums of them cannot overflow.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::index::index_type;
use crate::base::text::Prose;

/// 146 years: room for a clock that counts from 1970.
pub const LATEST: i64 = 1 << 62;
pub const MILLISECOND: i64 = 1_000_000;

index_type! {
    /// A process's place in its trace. The kernel reuses pids, so they cannot serve.
    ProcessIx
}
index_type! {
    /// A thread's place in its trace.
    ThreadIx
}
index_type! {
    /// A name's place among [`Names`].
    NameIx
}

#[derive(Default)]
pub struct Trace {
    pub processes: Vec<Process>,
    pub threads: Vec<Thread>,
    pub names: Names,
    /// Kernel functions that threads blocked in. Index 0 stands for none.
    pub functions: Names,
    /// Slices that belong to a process rather than a thread.
    pub spans: Vec<(ProcessIx, Slice)>,
    /// By client, then by time.
    pub calls: Vec<BinderCall>,
    pub frames: Vec<AppFrame>,
    pub anrs: Vec<AnrRecord>,
    /// The device's.
    pub api_level: Option<u32>,
    /// Slices whose end was lost, and that have been closed where their thread went on.
    pub damaged: Vec<(ThreadIx, NameIx)>,
    /// The atrace categories that its config asked for.
    pub categories: BTreeSet<String>,
    /// What was not read, or was lost in recording.
    pub caveats: Vec<Prose>,
}

#[derive(Clone, Debug, Default)]
pub struct Process {
    pub pid: u32,
    pub name: Option<String>,
}

#[derive(Default)]
pub struct Thread {
    pub tid: u32,
    pub name: Option<Arc<str>>,
    pub process: Option<ProcessIx>,
    /// In the order in which they began, so each comes after its parent.
    pub slices: Vec<Slice>,
    /// Each lasts until the next.
    pub states: Vec<StateChange>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Interval {
    pub start: i64,
    pub end: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    pub start: i64,
    /// [`LATEST`] for one that never ended.
    pub end: i64,
    pub name: NameIx,
    pub depth: u32,
}

/// Sixteen bytes: a busy trace has tens of millions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateChange {
    pub start: i64,
    /// On a runnable row, who woke the thread; [`NOBODY`] otherwise.
    pub waker: ThreadIx,
    pub function: u16,
    pub state: SchedState,
    /// Whether the kernel said that it waits for the disk, if it said anything.
    pub io_wait: Option<bool>,
}

pub const NOBODY: ThreadIx = ThreadIx(u32::MAX);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SchedState {
    Running,
    /// R.
    Runnable,
    /// R+.
    Preempted,
    /// S.
    Sleeping,
    /// D or DK.
    Uninterruptible,
    Other,
    /// Events were lost, so how this stretch ended is not known.
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BinderCall {
    pub client: ThreadIx,
    /// When the client's slice began.
    pub start: i64,
    /// The process that it was sent to.
    pub to_pid: Option<u32>,
    /// `None` if no thread picked it up.
    pub server: Option<ThreadIx>,
}

/// One of an app's frames.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AppFrame {
    pub process: ProcessIx,
    pub actual: Interval,
    /// The number in its `Choreographer#doFrame`.
    pub token: u64,
    pub expected: Option<Interval>,
    pub jank_type: NameIx,
    pub jank_tag: NameIx,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AnrRecord {
    pub time: i64,
    pub process: String,
    /// Older releases leave it out.
    pub pid: Option<u32>,
    pub error_id: String,
    pub subject: Option<String>,
}

#[derive(Default)]
pub struct Names {
    all: Vec<Arc<str>>,
    index: FxHashMap<Arc<str>, NameIx>,
}

impl Names {
    pub fn intern(&mut self, name: &str) -> NameIx {
        if let Some(&known) = self.index.get(name) {
            return known;
        }
        let index = NameIx::at(self.all.len());
        let name: Arc<str> = name.into();
        self.all.push(name.clone());
        self.index.insert(name, index);
        index
    }

    pub fn get(&self, name: NameIx) -> &Arc<str> {
        &self.all[name]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|name| &**name)
    }
}

impl Interval {
    pub fn length(self) -> i64 {
        (self.end - self.start).max(0)
    }

    /// The part inside the other. An instant inside it is kept.
    pub fn within(self, other: Self) -> Option<Self> {
        let part = Self { start: self.start.max(other.start), end: self.end.min(other.end) };
        (part.start < part.end || (part.start == part.end && self.start == self.end)).then_some(part)
    }

    pub fn contains(self, time: i64) -> bool {
        (self.start..=self.end).contains(&time)
    }

    pub fn overlap(self, other: Self) -> i64 {
        self.within(other).map_or(0, Self::length)
    }
}

impl Slice {
    pub fn interval(&self) -> Interval {
        Interval { start: self.start, end: self.end }
    }

    pub fn is_unfinished(&self) -> bool {
        self.end == LATEST
    }
}

impl SchedState {
    pub fn of_letters(letters: &str) -> Self {
        match letters {
            "Running" => Self::Running,
            "R" => Self::Runnable,
            "R+" => Self::Preempted,
            "S" => Self::Sleeping,
            "D" | "DK" => Self::Uninterruptible,
            _ => Self::Other,
        }
    }

    pub fn is_runnable(self) -> bool {
        matches!(self, Self::Runnable | Self::Preempted)
    }
}

impl Thread {
    pub fn label(&self) -> String {
        self.name.as_deref().map_or_else(|| format!("thread {}", self.tid), str::to_owned)
    }

    /// The states that reach into `range`, each with its index. The last one is unfinished, and runs to the range's end.
    pub fn states_in(&self, range: Interval) -> impl Iterator<Item = (usize, &StateChange, Interval)> {
        let first = self.states.partition_point(|change| change.start <= range.start).saturating_sub(1);
        let changes =
            self.states.iter().enumerate().skip(first).take_while(move |(_, change)| change.start < range.end);
        changes.filter_map(move |(at, change)| {
            let whole =
                Interval { start: change.start, end: self.states.get(at + 1).map_or(LATEST, |next| next.start) };
            Some((at, change, whole.within(range)?))
        })
    }

    pub fn time_in(&self, range: Interval, is_counted: impl Fn(SchedState) -> bool) -> i64 {
        self.states_in(range).filter(|(_, change, _)| is_counted(change.state)).map(|(.., part)| part.length()).sum()
    }
}

impl Process {
    pub fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("pid {}", self.pid))
    }
}

impl Trace {
    pub fn new() -> Self {
        let mut trace = Self::default();
        trace.functions.intern("");
        trace
    }

    pub fn thread(&self, thread: ThreadIx) -> &Thread {
        &self.threads[thread]
    }

    pub fn process(&self, process: ProcessIx) -> &Process {
        &self.processes[process]
    }

    pub fn name(&self, slice: &Slice) -> &str {
        self.names.get(slice.name)
    }

    /// A trace with more kernel functions than fit loses the names of the last.
    pub fn function(&mut self, name: &str) -> u16 {
        self.functions.intern(name).0.try_into().unwrap_or(0)
    }

    /// The kernel function that a thread blocked in, or an empty name.
    pub fn blocked_in(&self, change: &StateChange) -> &str {
        self.functions.get(NameIx(change.function.into()))
    }

    pub fn call(&self, client: ThreadIx, start: i64) -> Option<&BinderCall> {
        let at = self.calls.partition_point(|call| (call.client, call.start) < (client, start));
        self.calls.get(at).filter(|call| (call.client, call.start) == (client, start))
    }

    /// The name of the process that a call went to, whether or not it was picked up.
    pub fn destination(&self, call: &BinderCall) -> Option<String> {
        let serving = call.server.and_then(|server| self.thread(server).process).map(|process| self.process(process));
        let sent_to = || self.processes.iter().rfind(|process| Some(process.pid) == call.to_pid);
        serving.or_else(sent_to).map(Process::label).or(call.to_pid.map(|pid| format!("pid {pid}")))
    }

    pub fn threads_of(&self, process: ProcessIx) -> impl Iterator<Item = (ThreadIx, &Thread)> {
        ThreadIx::up_to(self.threads.len())
            .zip(&self.threads)
            .filter(move |(_, thread)| thread.process == Some(process))
    }

    pub fn main_thread(&self, process: ProcessIx) -> Option<ThreadIx> {
        self.main_among(self.threads_of(process).map(|(thread, _)| thread))
    }

    /// Of one process's threads.
    pub fn main_among(&self, threads: impl IntoIterator<Item = ThreadIx>) -> Option<ThreadIx> {
        let is_main = |thread: &Thread| thread.process.is_some_and(|process| self.process(process).pid == thread.tid);
        let mains = threads.into_iter().filter(|&thread| is_main(self.thread(thread)));
        mains.max_by_key(|&thread| self.thread(thread).slices.len() + self.thread(thread).states.len())
    }

    /// For work on every process, where [`Self::threads_of`] would go through all threads each time.
    pub fn threads_by_process(&self) -> Vec<Vec<ThreadIx>> {
        let mut threads = vec![Vec::new(); self.processes.len()];
        for thread in ThreadIx::up_to(self.threads.len()) {
            if let Some(process) = self.thread(thread).process {
                threads[process].push(thread);
            }
        }
        threads
    }

    /// From the first thing in the model to the last.
    pub fn bounds(&self) -> Interval {
        let slices = self
            .threads
            .iter()
            .flat_map(|thread| &thread.slices)
            .chain(self.spans.iter().map(|(_, slice)| slice))
            .flat_map(|it| [it.start, it.end]);
        let states = self
            .threads
            .iter()
            .flat_map(|thread| [thread.states.first(), thread.states.last()])
            .flatten()
            .map(|change| change.start);
        let rest = self
            .frames
            .iter()
            .flat_map(|frame| [frame.actual.start, frame.actual.end])
            .chain(self.anrs.iter().map(|anr| anr.time));
        let times = slices.chain(states).chain(rest).filter(|&time| time != LATEST);
        let (start, end) = times.fold((LATEST, 0), |(start, end), time| (start.min(time), end.max(time)));
        Interval { start: start.min(end), end }
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
            && self.anrs.is_empty()
            && self.threads.iter().all(|thread| thread.slices.is_empty() && thread.states.is_empty())
    }
}
