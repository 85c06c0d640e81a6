//! An event between being decoded and being applied: small, and owning nothing.

use crate::trace::model::NameIx;

/// The CPU of a track event, which the kernel had no part in.
pub const NO_CPU: u16 = u16::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub time: i64,
    /// Its packet's place in the file, which breaks ties in time.
    pub order: u32,
    pub cpu: u16,
    /// The thread that it happened on. A compact event does not say: it is whoever is on the CPU.
    pub tid: Option<u32>,
    pub kind: EventKind,
}

#[derive(Clone, Copy, Debug)]
pub enum EventKind {
    Switch {
        previous_state: u32,
        previous_name: Option<NameIx>,
        next: u32,
        next_name: NameIx,
    },
    Waking {
        tid: u32,
        name: NameIx,
    },
    BlockedReason {
        tid: u32,
        io_wait: bool,
        function: u16,
    },
    NewTask {
        tid: u32,
        name: NameIx,
        is_thread: bool,
    },
    Rename {
        tid: u32,
        name: NameIx,
    },
    Free {
        tid: u32,
    },
    Begin {
        pid: u32,
        name: NameIx,
    },
    End {
        pid: u32,
    },
    Instant {
        pid: u32,
        name: NameIx,
    },
    /// `key` is the name, or the track's, that a span's end repeats.
    SpanBegin {
        pid: u32,
        name: NameIx,
        key: NameIx,
        cookie: u32,
    },
    SpanEnd {
        pid: u32,
        key: NameIx,
        cookie: u32,
    },
    /// Only an ANR's counters keep their names.
    Counter {
        pid: u32,
        name: Option<NameIx>,
    },
    BinderSend {
        id: u32,
        to_pid: u32,
        is_reply: bool,
        is_one_way: bool,
    },
    BinderReceive {
        id: u32,
    },
    BinderFailed,
    BinderLock,
    BinderLocked,
    BinderUnlock,
    /// An index into the packets that were kept whole.
    Packet(u32),
}

impl Event {
    pub fn key(&self) -> (i64, u32) {
        (self.time, self.order)
    }
}
