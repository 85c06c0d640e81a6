//! Applies events in time order: thread states, slice stacks and binder calls.

use rustc_hash::FxHashMap;

use super::event::{Event, EventKind};
use super::frames::Frames;
use super::packets::{OrderedPacket, Rules};
use super::processes::Registry;
use crate::trace::anr_record;
use crate::trace::model::{
    BinderCall, LATEST, NOBODY, NameIx, ProcessIx, SchedState, Slice, StateChange, ThreadIx, Trace,
};
use crate::trace::slice_names::{BINDER_CALL, BINDER_REPLY};

const DEEPEST: usize = 512;
const LOCK_WAITING: &str = "binder lock waiting";
const LOCK_HELD: &str = "binder lock held";

pub struct Tracker {
    pub trace: Trace,
    pub rules: Rules,
    registry: Registry,
    frames: Frames,
    on_cpu: FxHashMap<u16, ThreadIx>,
    /// Each thread's open slices, outermost first.
    stacks: FxHashMap<ThreadIx, Vec<usize>>,
    open_spans: FxHashMap<(ProcessIx, NameIx, u32), usize>,
    in_flight: FxHashMap<u32, Transaction>,
    counters: Vec<(i64, String)>,
}

#[derive(Clone, Copy)]
enum Transaction {
    /// Its index among the calls.
    Call(usize),
    OneWay,
    Reply,
}

impl Default for Tracker {
    fn default() -> Self {
        Self {
            trace: Trace::new(),
            rules: Rules::default(),
            registry: Registry::default(),
            frames: Frames::default(),
            on_cpu: FxHashMap::default(),
            stacks: FxHashMap::default(),
            open_spans: FxHashMap::default(),
            in_flight: FxHashMap::default(),
            counters: Vec::new(),
        }
    }
}

impl Tracker {
    pub fn packet(&mut self, time: i64, packet: &OrderedPacket) {
        match packet {
            OrderedPacket::ProcessTree(tree) => self.registry.process_tree(&mut self.trace, tree),
            OrderedPacket::TrackDescriptor(descriptor) => self.registry.describe(&mut self.trace, descriptor),
            OrderedPacket::FrameEvent(event) => self.frames.event(time, event, &mut self.registry, &mut self.trace),
        }
    }

    pub fn finish(mut self) -> Trace {
        self.registry.finish(&mut self.trace);
        self.frames.finish(&mut self.trace);
        self.trace.anrs = anr_record::from_counters(&self.counters);
        self.trace
    }

    pub fn ftrace(&mut self, event: &Event) {
        let Event { time, cpu, tid, kind, .. } = *event;
        let registry = &mut self.registry;
        let trace = &mut self.trace;
        let is_complete = time >= self.rules.complete_from;
        match (kind, tid) {
            (EventKind::Switch { previous_state, previous_name, next, next_name }, _)
                if is_complete || tid.is_none() =>
            {
                let next = registry.named_thread(trace, next, next_name);
                let was_on_cpu = self.on_cpu.insert(cpu, next);
                let previous =
                    tid.zip(previous_name).map(|(tid, name)| registry.named_thread(trace, tid, name)).or(was_on_cpu);
                if let Some(previous) = previous.filter(|_| is_complete) {
                    self.switch(time, previous, state_of(previous_state, self.rules.kernel), next);
                }
            }
            _ if !is_complete => {}
            (EventKind::Waking { tid: woken, name }, _) => {
                if let Some(waker) = tid.map(|tid| registry.thread(trace, tid)).or(self.on_cpu.get(&cpu).copied()) {
                    let woken = registry.named_thread(trace, woken, name);
                    if trace
                        .thread(woken)
                        .states
                        .last()
                        .is_none_or(|last| !matches!(last.state, SchedState::Running | SchedState::Runnable))
                    {
                        self.enter(time, woken, SchedState::Runnable, waker);
                    }
                }
            }
            (_, Some(tid)) => self.on_thread(time, tid, kind),
            (_, None) => {}
        }
    }

    pub fn on_thread(&mut self, time: i64, tid: u32, kind: EventKind) {
        let registry = &mut self.registry;
        let trace = &mut self.trace;
        match kind {
            EventKind::Begin { pid, name } | EventKind::Instant { pid, name } => {
                let thread = registry.thread_in(trace, tid, pid);
                self.begin(time, thread, name, matches!(kind, EventKind::Instant { .. }));
            }
            EventKind::End { pid } => {
                let thread =
                    if pid == 0 { registry.find(trace, tid, None) } else { Some(registry.thread_in(trace, tid, pid)) };
                if let Some(thread) = thread {
                    self.end(time, thread);
                }
            }
            EventKind::SpanBegin { pid, name, key, cookie } => {
                let process = registry.process(trace, pid);
                self.open_spans.entry((process, key, cookie)).or_insert_with(|| {
                    trace.spans.push((process, Slice { start: time, end: LATEST, name, depth: 0 }));
                    trace.spans.len() - 1
                });
            }
            EventKind::SpanEnd { pid, key, cookie } => {
                if let Some(span) = self.open_spans.remove(&(registry.process(trace, pid), key, cookie)) {
                    trace.spans[span].1.end = time;
                }
            }
            EventKind::Counter { pid, name } => {
                registry.process(trace, pid);
                self.counters.extend(name.map(|name| (time, trace.names.get(name).to_string())));
            }
            EventKind::BlockedReason { tid, io_wait, function } => {
                // It comes at the wake-up, when the blocked row may already be followed by a runnable one.
                let states =
                    registry.find(trace, tid, None).map_or(&mut [][..], |thread| &mut trace.threads[thread].states);
                let mut recent =
                    states.iter_mut().rev().take_while(|change| change.state != SchedState::Running).take(4);
                if let Some(change) = recent.find(|change| change.state != SchedState::Runnable) {
                    change.io_wait = Some(io_wait);
                    change.function = function;
                }
            }
            EventKind::NewTask { tid: child, name, is_thread } => {
                let parent = registry.thread(trace, tid);
                let child = registry.new_task(trace, parent, child, name, is_thread);
                self.enter(time, child, SchedState::Runnable, parent);
            }
            EventKind::Rename { tid, name } => registry.task_rename(trace, tid, name),
            EventKind::Free { tid } => registry.end(trace, tid),
            _ => {
                let thread = registry.thread(trace, tid);
                self.binder(time, thread, kind);
            }
        }
    }

    fn binder(&mut self, time: i64, thread: ThreadIx, kind: EventKind) {
        let top = self
            .stacks
            .get(&thread)
            .and_then(|stack| stack.last())
            .map(|&slice| self.trace.name(&self.trace.thread(thread).slices[slice]));
        let (ends, begins, is_instant) = match kind {
            EventKind::BinderSend { id, to_pid, is_reply, is_one_way } => {
                let (transaction, begins) = match (is_reply, is_one_way) {
                    (true, _) => (Transaction::Reply, None),
                    (_, true) => (Transaction::OneWay, Some("binder transaction async")),
                    _ => {
                        let to_pid = Some(to_pid).filter(|&pid| pid != 0);
                        self.trace.calls.push(BinderCall { client: thread, start: time, to_pid, server: None });
                        (Transaction::Call(self.trace.calls.len() - 1), Some(BINDER_CALL))
                    }
                };
                self.in_flight.insert(id, transaction);
                (is_reply, begins, is_one_way)
            }
            EventKind::BinderReceive { id } => match self.in_flight.remove(&id) {
                Some(Transaction::Call(call)) => {
                    self.trace.calls[call].server = Some(thread);
                    (false, Some(BINDER_REPLY), false)
                }
                Some(Transaction::OneWay) => (false, Some("binder async rcv"), true),
                other => (other.is_some(), None, false),
            },
            EventKind::BinderFailed => (top == Some(BINDER_CALL), None, false),
            EventKind::BinderLock => (false, Some(LOCK_WAITING), false),
            EventKind::BinderLocked if top == Some(LOCK_WAITING) => (true, Some(LOCK_HELD), false),
            EventKind::BinderUnlock => (top == Some(LOCK_HELD), None, false),
            _ => return,
        };
        if ends {
            self.end(time, thread);
        }
        if let Some(name) = begins.map(|name| self.trace.names.intern(name)) {
            self.begin(time, thread, name, is_instant);
        }
    }

    fn begin(&mut self, time: i64, thread: ThreadIx, name: NameIx, is_instant: bool) {
        let stack = self.stacks.entry(thread).or_default();
        let slices = &mut self.trace.threads[thread].slices;
        if stack.len() < DEEPEST {
            slices.push(Slice {
                start: time,
                end: if is_instant { time } else { LATEST },
                name,
                depth: stack.len() as u32,
            });
            if !is_instant {
                stack.push(slices.len() - 1);
            }
        }
    }

    /// Closes whatever is on top, whatever its name.
    fn end(&mut self, time: i64, thread: ThreadIx) {
        if let Some(slice) = self.stacks.get_mut(&thread).and_then(Vec::pop) {
            self.trace.threads[thread].slices[slice].end = time;
        }
    }

    fn switch(&mut self, time: i64, previous: ThreadIx, state: SchedState, next: ThreadIx) {
        // A thread that leaves a CPU which it was not seen to take had events lost.
        if let Some(last) =
            self.trace.threads[previous].states.last_mut().filter(|last| last.state != SchedState::Running)
        {
            last.state = SchedState::Lost;
        }
        self.enter(time, previous, state, NOBODY);
        self.enter(time, next, SchedState::Running, NOBODY);
    }

    fn enter(&mut self, start: i64, thread: ThreadIx, state: SchedState, waker: ThreadIx) {
        let thread = &mut self.trace.threads[thread];
        if thread.tid != 0 {
            thread.states.push(StateChange { start, waker, function: 0, state, io_wait: None });
        }
    }
}

/// The kernel's state bits. Their upper half was rearranged in 4.8 and in 4.14.
fn state_of(bits: u32, kernel: Option<(u32, u32)>) -> SchedState {
    const KILLABLE: u32 = 0x80;
    let kernel = kernel.unwrap_or((4, 4));
    let preempted = if kernel >= (4, 14) {
        0x100
    } else if kernel >= (4, 8) {
        0x1000
    } else {
        0x800
    };
    match bits {
        0 => SchedState::Runnable,
        1 => SchedState::Sleeping,
        2 => SchedState::Uninterruptible,
        _ if bits == 2 | KILLABLE && kernel < (4, 14) => SchedState::Uninterruptible,
        _ if bits == preempted => SchedState::Preempted,
        _ => SchedState::Other,
    }
}
