//! A finding: one thing that the evidence shows, and where to look.

use std::fmt;

use super::answer::{self, Line};
use super::trace::{Moment, RowIx};
use crate::base::text::Prose;
use crate::heap::graph::ObjectIx;
use crate::heap::leaks::paths::PathIx;
use crate::heap::leaks::reference::Holder;

#[derive(Clone, Debug)]
pub struct Finding {
    pub key: FindingKey,
    pub rank: Rank,
    /// One word for its kind: `lock`, `leak`.
    pub label: String,
    pub title: Prose,
    /// Only a finding that stands by itself has one, and can be what a ticket is about.
    pub answer: Option<Answer>,
    /// The user's.
    pub note: Option<String>,
    /// Headed lists of sentences.
    pub details: Vec<(&'static str, Vec<Prose>)>,
    pub target: Target,
}

#[derive(Clone, Debug)]
pub struct Answer {
    /// About a hundred characters, with no thread's name but main's.
    pub short_title: Prose,
    pub line: Option<Line>,
    pub advice: Vec<Prose>,
}

/// The kind of evidence that a finding comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Report,
    Groups,
    Traces,
    Heap,
}

/// Which finding of its evidence this is, whatever its words. Notes are stored under it, so a spelling never changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FindingKey {
    /// By the ANR's entry, and its pid or 0.
    Verdict {
        entry: usize,
        pid: u32,
    },
    Guess {
        thread: String,
    },
    Queue {
        monitor: Option<String>,
        waiters: usize,
    },
    OtherDeadlock {
        first_thread: String,
    },
    BinderEnd,
    Working {
        thread: String,
    },
    AnrMapping,
    StaleLines,
    AnrFacts,
    AnrLimits,
    Group {
        fingerprint: String,
    },
    AllGroups,
    UnreadReports,
    /// `Class.field` and the held class, without their packages.
    Leak {
        holder: Option<String>,
        class: String,
    },
    NoLeak,
    Heap,
    HeapMapping,
    DumpOutOfOrder(usize),
    DumpOfOtherBuild(usize),
    Meminfo,
    Detector(&'static str),
    /// A further stall or ANR.
    Felt {
        start_ns: i64,
    },
    Traces,
    TraceJoined,
    TraceOfOtherApp,
    HeapJoined,
    HeapOfOtherApp,
    Unread {
        file: String,
    },
    Notes,
}

impl FindingKey {
    /// `None` for one that concerns all the evidence.
    pub fn origin(&self) -> Option<Origin> {
        match self {
            Self::Verdict { .. }
            | Self::Guess { .. }
            | Self::Queue { .. }
            | Self::OtherDeadlock { .. }
            | Self::BinderEnd
            | Self::Working { .. }
            | Self::AnrMapping
            | Self::StaleLines
            | Self::AnrFacts
            | Self::AnrLimits => Some(Origin::Report),
            Self::Group { .. } | Self::AllGroups => Some(Origin::Groups),
            Self::Leak { .. }
            | Self::NoLeak
            | Self::Heap
            | Self::HeapMapping
            | Self::DumpOutOfOrder(_)
            | Self::DumpOfOtherBuild(_)
            | Self::Meminfo
            | Self::HeapJoined => Some(Origin::Heap),
            Self::Detector(_) | Self::Felt { .. } | Self::Traces | Self::TraceJoined => Some(Origin::Traces),
            Self::UnreadReports | Self::TraceOfOtherApp | Self::HeapOfOtherApp | Self::Unread { .. } | Self::Notes => {
                None
            }
        }
    }

    /// Whether it is a reason to doubt the answer.
    pub fn is_a_warning(&self) -> bool {
        matches!(
            self,
            Self::AnrMapping
                | Self::StaleLines
                | Self::HeapMapping
                | Self::DumpOutOfOrder(_)
                | Self::DumpOfOtherBuild(_)
                | Self::TraceOfOtherApp
                | Self::HeapOfOtherApp
        )
    }
}

impl fmt::Display for FindingKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Verdict { entry, pid } => write!(f, "verdict/{entry}/{pid}"),
            Self::Guess { thread } => write!(f, "guess/{thread}"),
            Self::Queue { monitor, waiters } => write!(f, "queue/{}/{waiters}", monitor.as_deref().unwrap_or_default()),
            Self::OtherDeadlock { first_thread } => write!(f, "deadlock/{first_thread}"),
            Self::BinderEnd => f.write_str("binder-end"),
            Self::Working { thread } => write!(f, "working/{thread}"),
            Self::AnrMapping => f.write_str("anr/mapping"),
            Self::StaleLines => f.write_str("anr/stale"),
            Self::AnrFacts => f.write_str("anr/facts"),
            Self::AnrLimits => f.write_str("anr/limits"),
            Self::Group { fingerprint } => write!(f, "group/{fingerprint}"),
            Self::AllGroups => f.write_str("groups"),
            Self::UnreadReports => f.write_str("unread-reports"),
            Self::Leak { holder, class } => write!(f, "leak/{}/{class}", holder.as_deref().unwrap_or_default()),
            Self::NoLeak => f.write_str("no-leak"),
            Self::Heap => f.write_str("heap"),
            Self::HeapMapping => f.write_str("heap/mapping"),
            Self::DumpOutOfOrder(index) => write!(f, "heap/out-of-order/{index}"),
            Self::DumpOfOtherBuild(index) => write!(f, "heap/other-build/{index}"),
            Self::Meminfo => f.write_str("meminfo"),
            Self::Detector(id) => write!(f, "trace/{id}"),
            Self::Felt { start_ns } => write!(f, "trace/at/{start_ns}"),
            Self::Traces => f.write_str("traces"),
            Self::TraceJoined => f.write_str("join/trace"),
            Self::TraceOfOtherApp => f.write_str("join/trace-of-other-app"),
            Self::HeapJoined => f.write_str("join/heap"),
            Self::HeapOfOtherApp => f.write_str("join/heap-of-other-app"),
            Self::Unread { file } => write!(f, "unread/{file}"),
            Self::Notes => f.write_str("notes"),
        }
    }
}

/// Most important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Answer,
    Problem,
    Lead,
    Context,
}

/// Something that the workbench can show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Target {
    #[default]
    Nothing,
    /// An index into the ANR report's `all`, and one into that thread's stack.
    Thread {
        thread: usize,
        frame: Option<usize>,
    },
    /// One of the things that an empty workbench offers to open.
    Offer(usize),
    /// One of the attached phones.
    Phone(usize),
    Group(usize),
    /// A row of the heap report's classes.
    Class(usize),
    /// One of the leak report's suspects.
    Suspect(usize),
    /// One of the paths to the selected class.
    Path(PathIx),
    Holder(Holder),
    /// A row of a list of objects.
    Object(ObjectIx),
    /// An object that a field, a referrer or a path leads to.
    Reference(ObjectIx),
    TraceRow(RowIx),
    Moment(Moment),
    /// The whole of the scenario's window.
    Timeline,
    /// One of the ANR report's threads, in the trace that is joined to it.
    OnTimeline(usize),
    Member {
        group: usize,
        member: usize,
    },
}

impl Finding {
    pub fn new(key: FindingKey, rank: Rank, label: &str, title: Prose, target: Target) -> Self {
        Self { key, rank, label: label.to_owned(), title, answer: None, note: None, details: Vec::new(), target }
    }

    pub fn answering(self, short_title: Prose, line: Option<Line>, advice: Vec<Prose>) -> Self {
        Self { answer: Some(Answer { short_title, line, advice }), ..self }
    }

    /// For one whose title names no thread, and that has no line or advice of its own.
    pub fn standing_alone(self) -> Self {
        let short_title = answer::title([self.title.clone()]);
        self.answering(short_title, None, Vec::new())
    }

    pub fn with(mut self, heading: &'static str, lines: impl IntoIterator<Item = Prose>) -> Self {
        let lines: Vec<_> = lines.into_iter().collect();
        if !lines.is_empty() {
            self.details.push((heading, lines));
        }
        self
    }
}
