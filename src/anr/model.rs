//! What an ANR file says, parsed once. Nothing here judges it.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Serialize, Serializer};

use super::console::{Issue, Sample};
use crate::base::text::Prose;
use crate::code::frame::{Frame, JavaFrame};
use crate::code::retrace::Retrace;

/// One file: its ANRs, and what a bugreport adds around them.
#[derive(Clone, Debug, Default)]
pub struct Dump {
    pub entries: Vec<Entry>,
    /// The entry to open when the user names none.
    pub default_entry: usize,
    /// A bugreport's "just now" stacks: every process, some time after the freeze.
    pub later: Vec<Snapshot>,
    pub transactions: Vec<Transaction>,
    /// Those that the file states outside any one ANR.
    pub commits: BTreeSet<String>,
    /// What a console counted. A file may hold these and no ANR.
    pub issues: Vec<Issue>,
    /// What the text is instead, where it holds no ANR and we can tell.
    pub mistake: Option<Mistake>,
}

impl Dump {
    pub fn snapshots_mut(&mut self) -> impl Iterator<Item = &mut Snapshot> {
        self.entries.iter_mut().flat_map(|entry| &mut entry.snapshots).chain(&mut self.later)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// The stack of an exception of this class.
    Crash(String),
    /// With the parser's own words.
    BrokenJson(String),
    /// A pull's file of this version, which we do not know yet.
    LaterPull(u64),
}

/// One ANR.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub source: Option<Source>,
    pub facts: Facts,
    pub snapshots: Vec<Snapshot>,
    pub load: Load,
    pub earlier: Vec<EarlierAnr>,
    /// The drop box cut the entry at its size limit.
    pub truncated: bool,
    /// The system said that it could not take the stacks.
    pub dump_failed: bool,
    /// A bugreport with no ANR in it: these stacks are of the moment it was taken.
    pub is_only_a_moment: bool,
    /// It has had its "ANR in" line.
    pub in_system_log: bool,
}

/// Who wrote the threads, told by how they are announced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Device,
    Crashlytics,
    PlayConsole,
    Sentry,
    Watchdog,
    /// Android Studio's debugger, `jstack` or a `ThreadInfo`.
    Debugger,
    BareStack,
}

impl Source {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Device => "the device's own record",
            Self::Crashlytics => "a Crashlytics export",
            Self::PlayConsole => "a Play Console export",
            Self::Sentry => "a Sentry event",
            Self::Watchdog => "an in-app watchdog's dump",
            Self::Debugger => "a debugger's thread dump",
            Self::BareStack => "a bare stack",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub application: Option<String>,
    pub pid: Option<u32>,
    pub reason: Option<String>,
    pub version: Option<String>,
    pub commit: Option<String>,
    pub build: Option<String>,
    pub device: Option<String>,
    pub vendor: Option<String>,
    /// As [`crate::code::os`] names it.
    pub os: Option<String>,
    pub sample: Option<Sample>,
    pub error_id: Option<String>,
    pub time: Option<String>,
    pub timeout_ms: Option<u64>,
    pub foreground: Option<bool>,
    pub frozen: bool,
    /// How long the process had been alive.
    pub runtime_ms: Option<u64>,
    pub rss_kb: Option<u64>,
    pub swap_kb: Option<u64>,
}

/// What the rest of the device was doing.
#[derive(Clone, Debug, Default)]
pub struct Load {
    pub rows: Vec<CpuRow>,
    pub total: Option<CpuTotal>,
    /// The time that the rows and the total average over.
    pub window: Option<CpuWindow>,
    /// The one-minute load average.
    pub average: Option<f64>,
    pub pressure: Vec<Pressure>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CpuRow {
    pub process: String,
    pub pid: u32,
    /// Percent of one core.
    pub share: f64,
    pub major_faults: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CpuWindow {
    pub length_ms: u64,
    /// It was measured once the ANR had been declared, and not up to then.
    pub is_after: bool,
}

/// Percent of the whole device.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CpuTotal {
    pub busy: f64,
    pub iowait: f64,
}

/// Percent of the last ten seconds in which some task stalled on a resource.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pressure {
    pub resource: String,
    pub stalled: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct EarlierAnr {
    pub process: Option<String>,
    pub pid: Option<u32>,
    pub subject: Option<String>,
    pub seconds_before: Option<u64>,
}

/// A binder call in flight. Threads are kernel ids; a call that nobody has picked up goes to thread 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transaction {
    pub from_pid: u32,
    pub from_thread: u32,
    pub to_pid: u32,
    pub to_thread: u32,
}

/// The threads of one process at one moment.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub depth: Depth,
    pub pid: Option<u32>,
    pub name: Option<String>,
    pub time: Option<String>,
    /// How many attached threads ART said it would print.
    pub listed: Option<usize>,
    /// Its `----- end` line was seen.
    pub is_closed: bool,
    pub heap: JavaHeap,
    pub open_receivers: Vec<OpenReceiver>,
    pub threads: Vec<Thread>,
    /// Lines among the threads that no reader understood.
    pub unread: usize,
    /// Set when a mapping was tried on it.
    pub retrace: Option<Retrace>,
    /// Why none was, though the user offered some.
    pub no_mapping: Option<Prose>,
    /// Why a native library that the user offered was not used.
    pub unused_symbols: Vec<Prose>,
}

/// A receiver between its goAsync() and its finish().
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenReceiver {
    pub name: Option<String>,
    pub age_ms: Option<u64>,
}

/// In bytes, as far as the dump gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JavaHeap {
    pub used: Option<u64>,
    /// What it has grown to.
    pub total: Option<u64>,
    /// What it may grow to.
    pub limit: Option<u64>,
}

/// How much a snapshot tells, most first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Depth {
    #[default]
    Java,
    Native,
    WaitChannels,
}

/// A thread's place in its snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadIx(pub usize);

impl Snapshot {
    pub fn thread(&self, ix: ThreadIx) -> &Thread {
        &self.threads[ix.0]
    }

    pub fn indexed(&self) -> impl Iterator<Item = (ThreadIx, &Thread)> {
        self.threads.iter().enumerate().map(|(at, thread)| (ThreadIx(at), thread))
    }

    pub fn java_frames(&self) -> impl Iterator<Item = &JavaFrame> + Clone {
        self.threads.iter().flat_map(|thread| &thread.frames).filter_map(Frame::java)
    }

    pub fn find(&self, wanted: impl Fn(&Thread) -> bool) -> Option<ThreadIx> {
        self.threads.iter().position(wanted).map(ThreadIx)
    }

    pub fn is_the_system(&self) -> bool {
        self.name.as_deref() == Some("system_server")
    }

    /// How many of the threads that ART listed are not here. Its count leaves unattached threads out.
    pub fn missing_threads(&self) -> Option<usize> {
        Some(self.listed?.saturating_sub(self.threads.iter().filter(|thread| thread.tid.is_some()).count()))
    }

    /// `com.app (4100)`, or as much of it as is known.
    pub fn label(&self) -> String {
        match (&self.name, self.pid) {
            (Some(name), Some(pid)) => format!("{name} ({pid})"),
            (Some(name), None) => name.clone(),
            (None, Some(pid)) => format!("pid {pid}"),
            (None, None) => "an unnamed process".to_owned(),
        }
    }

    /// Native dumps name no thread "main"; there it is the one whose kernel id is the pid.
    pub fn main(&self) -> Option<ThreadIx> {
        // Under Dalvik, the system's own main thread only starts the one that does its work.
        let named = self.find(|thread| thread.name == "main");
        let only_starts = named.is_some_and(|main| {
            self.thread(main).frames.first().is_some_and(|top| top.matches("com.android.server.SystemServer.init1"))
        });
        let server = self.find(|thread| only_starts && thread.name == "android.server.ServerThread");
        server
            .or(named)
            .or_else(|| self.find(|thread| thread.sys_tid.is_some() && thread.sys_tid == self.pid))
            .or_else(|| self.find(|thread| thread.tid == Some(1)))
            .or_else(|| self.find(|thread| thread.has(&["android.app.ActivityThread.main"])))
    }

    /// Wall-clock milliseconds, for comparing two snapshots of one device.
    pub fn clock_ms(&self) -> Option<i64> {
        let time = self.time.as_deref()?;
        let zone = time.get(11..)?.find(['+', '-', 'Z']).map_or(time.len(), |at| at + 11);
        let civil: jiff::civil::DateTime = time[..zone].trim().parse().ok()?;
        i64::try_from(civil.duration_since(jiff::civil::DateTime::default()).as_millis()).ok()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Thread {
    pub name: String,
    /// ART's own number, which lock notes use. Unique only within a snapshot.
    pub tid: Option<u32>,
    pub sys_tid: Option<u32>,
    pub state: ThreadState,
    /// The kernel's letter: R, S, D and so on.
    pub kernel_state: Option<char>,
    pub sched: Option<Sched>,
    /// Time on a CPU over its whole life.
    pub cpu_ms: Option<u64>,
    /// The kernel function it sleeps in, from a Waiting Channels block.
    pub channel: Option<String>,
    pub frames: Vec<Frame>,
    pub notes: Vec<LockNote>,
}

impl Thread {
    /// The first frame, from the top, that matches one of the patterns of [`Frame::matches`].
    pub fn position(&self, patterns: &[&str]) -> Option<usize> {
        self.frames.iter().position(|frame| frame.matches_any(patterns))
    }

    pub fn has(&self, patterns: &[&str]) -> bool {
        self.position(patterns).is_some()
    }

    /// After frames were added or dropped. `moved_to` has the new index of each frame that there was.
    pub fn move_notes(&mut self, moved_to: &[usize]) {
        let last_frame = self.frames.len().saturating_sub(1);
        for note in &mut self.notes {
            note.frame = note.frame.map(|at| moved_to.get(at).map_or(0, |&at| at.min(last_frame)));
        }
    }

    /// By its state or by its lock note, since some consoles keep only one of them.
    pub fn is_blocked(&self) -> bool {
        self.state == ThreadState::Blocked || self.wanted().is_some()
    }

    /// The monitor that it is trying to enter. ART's own locks print as "an unknown object" and are left out.
    pub fn wanted(&self) -> Option<&LockNote> {
        self.notes.iter().find(|note| note.verb == Verb::WaitingToLock && note.monitor.is_some())
    }

    /// Monitors that it holds now: one that it is inside `wait()` or `sleep()` on has been released.
    pub fn held(&self) -> impl Iterator<Item = &LockNote> {
        let released = |held: &LockNote| {
            self.notes.iter().any(|note| note.verb != Verb::Locked && note.monitor_id() == held.monitor_id())
        };
        self.notes.iter().filter(move |note| note.verb == Verb::Locked && note.monitor.is_some() && !released(note))
    }
}

/// Time on a CPU and queued for one, over the thread's whole life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sched {
    pub running_ns: u64,
    pub queued_ns: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
pub enum ThreadState {
    Runnable,
    /// Paused by the dump or the collector, which usually means that it was running.
    Suspended,
    Native,
    Blocked,
    Waiting,
    TimedWaiting,
    Sleeping,
    /// One of ART's many `WaitingFor…` states, as printed.
    Runtime(String),
    #[default]
    Unknown,
}

impl ThreadState {
    pub fn is_running(&self) -> bool {
        matches!(self, Self::Runnable | Self::Suspended)
    }

    /// `, Blocked`, or nothing where the file does not say.
    pub fn after_a_comma(&self) -> String {
        if *self == Self::Unknown { String::new() } else { format!(", {self}") }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Runtime(name) => name,
            known => known.into(),
        }
    }
}

impl fmt::Display for ThreadState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for ThreadState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockNote {
    pub verb: Verb,
    /// Absent for "an unknown object".
    pub monitor: Option<Monitor>,
    pub owner: Option<u32>,
    /// The frame that the note was printed under, if the source says.
    pub frame: Option<usize>,
}

impl LockNote {
    pub fn monitor_id(&self) -> Option<&str> {
        self.monitor.as_ref().map(|monitor| monitor.id.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    WaitingToLock,
    WaitingOn,
    SleepingOn,
    Locked,
}

impl Verb {
    pub fn words(self) -> &'static str {
        match self {
            Self::WaitingToLock => "waiting to lock",
            Self::WaitingOn => "waiting on",
            Self::SleepingOn => "sleeping on",
            Self::Locked => "locked",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Monitor {
    /// An identity hash or an `@addr=`, as printed. The two spellings cannot be matched with each other.
    pub id: String,
    /// As printed.
    pub class: Option<String>,
    /// The class as the build's mapping names it.
    pub original: Option<String>,
}
