//! The report on one ANR. Its fields, in order, are the JSON of `defrost anr`.

mod answer;
mod build;
mod document;
mod findings;
mod limits;
mod places;
mod thread;

use std::sync::Arc;

pub use limits::Limit;
use places::UnheldLock;
use serde::Serialize;
pub use thread::{FrameView, ThreadView};

use crate::anr::chains::Taken;
use crate::anr::crowds::Crowd;
use crate::anr::model::{CpuRow, CpuTotal, CpuWindow, Depth, EarlierAnr, Pressure, Source};
use crate::anr::trigger::Trigger;
use crate::anr::verdict::{NamedFrame, Verdict};
use crate::base::text::Prose;
use crate::code::frame::Frame;
use crate::code::retrace::Retrace;
use crate::source::{Build, Place, Revision};

pub type SharedThread = Arc<ThreadView>;

#[derive(Clone, Debug, Serialize)]
pub struct AnrReport {
    pub schema: u32,
    pub application: Option<String>,
    pub reason: Option<String>,
    pub verdict: Verdict,
    pub trigger: Option<Trigger>,
    pub start_up: bool,
    pub source: Option<Source>,
    pub depth: Option<Depth>,
    pub pid: Option<u32>,
    pub version: Option<String>,
    /// The build's, as the file states it.
    pub commit: Option<String>,
    /// The one that the frames are placed in. `None` for the working tree.
    pub revision: Option<Revision>,
    pub build: Option<String>,
    pub device: Option<String>,
    pub time: Option<String>,
    pub error_id: Option<String>,
    /// Which of the file's `entries` this is, from 1.
    pub entry: usize,
    pub entries: usize,
    pub processes: Vec<Process>,
    pub threads: ThreadCounts,
    pub crowds: Vec<Crowd>,
    pub main: Option<SharedThread>,
    pub lock_notes: bool,
    pub chains: Vec<ChainView>,
    pub unheld_lock: Option<UnheldLock>,
    /// The threads that a binder call waits for, in order.
    pub binder_route: Vec<SharedThread>,
    /// The file lists no calls, so the route starts at a thread that serves a method of the same name.
    pub binder_route_is_guess: bool,
    /// The threads of the verdict's guesses, in the same order.
    pub other_ends: Vec<SharedThread>,
    pub other_deadlocks: Vec<OtherDeadlock>,
    pub working: Vec<SharedThread>,
    /// Whether any frame is the app's own.
    pub app_frames: bool,
    pub leads: Vec<Lead>,
    pub places: Vec<PlacedFrame>,
    /// Frames of the app that are in no file of the checkout.
    pub unplaced: Vec<String>,
    pub load: Vec<CpuRow>,
    pub load_total: Option<CpuTotal>,
    pub load_window: Option<CpuWindow>,
    pub pressure: Vec<Pressure>,
    pub earlier: Vec<EarlierAnr>,
    pub cut: Option<Cut>,
    pub retrace: Option<Retrace>,
    /// Frames that still read as R8 named them.
    pub minified: usize,
    pub unread_lines: usize,
    /// What this report does not say.
    pub limits: Vec<Limit>,
    /// The process's threads in the file's order, then those of other processes that the report shows.
    #[serde(skip)]
    pub all: Vec<SharedThread>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Process {
    pub pid: Option<u32>,
    pub name: Option<String>,
    pub threads: usize,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ThreadCounts {
    pub total: usize,
    pub working: usize,
    pub idle: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChainView {
    /// The class as printed.
    pub monitor: Option<String>,
    pub named: Option<String>,
    pub named_is_guess: bool,
    /// What the source calls it, where its class says nothing.
    pub lock: Option<String>,
    pub blocks_main: bool,
    pub inferred: bool,
    pub cycle: bool,
    pub waiters: Vec<SharedThread>,
    pub holders: Vec<HolderView>,
    pub root: Option<SharedThread>,
    pub deadlock: Vec<SharedThread>,
    /// Where each holder took the monitor that the thread before it waits for.
    pub taken_at: Vec<LockTaken>,
    /// The index of the earlier chain that has the rest of its holders.
    pub continues_in: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LockTaken {
    #[serde(rename = "thread")]
    pub thread_name: String,
    pub frame: Frame,
    pub is_guess: bool,
    /// The thread's index in the report's `all`.
    #[serde(skip)]
    pub thread: usize,
    /// The frame's index in its stack.
    #[serde(skip)]
    pub at: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum HolderView {
    Present(SharedThread),
    /// `name` is always null.
    Missing {
        name: (),
        tid: u32,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct OtherDeadlock {
    pub process: String,
    pub threads: Vec<SharedThread>,
}

/// A library that busy threads stand in, where none of the app's code is on their stacks.
#[derive(Clone, Debug, Serialize)]
pub struct Lead {
    pub library: String,
    pub frame: String,
    pub threads: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlacedFrame {
    pub frame: Frame,
    pub thread: String,
    #[serde(flatten)]
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cut {
    /// Threads that ART listed and the file does not hold, if it listed any.
    pub missing: Option<usize>,
}

impl AnrReport {
    pub fn limit_sentences(&self) -> Vec<Prose> {
        self.limits.iter().map(Limit::sentence).collect()
    }

    pub fn stated_build(&self) -> Build<'_> {
        Build { version: self.version.as_deref(), commit: self.commit.as_deref() }
    }

    /// That of the first frame of the verdict that has one.
    pub fn place_to_change(&self) -> Option<&Place> {
        self.verdict.frames.iter().find_map(|named| self.view_of(named).place.as_deref())
    }

    fn view_of(&self, named: &NamedFrame) -> &FrameView {
        &self.all[named.thread.0].stack[named.at]
    }

    pub fn culprit(&self) -> Option<&SharedThread> {
        self.all.get(self.verdict.culprit?.0)
    }
}

impl LockTaken {
    pub fn verb(&self) -> &'static str {
        Taken { at: self.at, is_guess: self.is_guess }.verb()
    }
}

impl ChainView {
    pub fn present_holders(&self) -> impl Iterator<Item = &SharedThread> {
        self.holders
            .iter()
            .filter_map(|holder| if let HolderView::Present(thread) = holder { Some(thread) } else { None })
    }

    pub fn taken_by(&self, holder: &ThreadView) -> Option<&LockTaken> {
        self.taken_at.iter().find(|taken| taken.thread == holder.index)
    }

    pub fn missing_holder(&self) -> Option<u32> {
        if let Some(HolderView::Missing { tid, .. }) = self.holders.last() { Some(*tid) } else { None }
    }
}
