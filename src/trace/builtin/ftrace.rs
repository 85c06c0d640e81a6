//! One CPU's bundle of kernel events, ordinary and compact.

use super::event::{Event, EventKind};
use super::fields::{binder, bundle, compact_sched, event, print, sched, task};
use super::packets::{Bundle, Index};
use super::{atrace, clocks};
use crate::trace::model::{LATEST, NameIx, Trace};
use crate::trace::wire::{Fields, Value, numbered, packed, repeated};

const CLONE_THREAD: u64 = 0x10000;
const ONE_WAY: u64 = 1;
/// BR_DEAD_REPLY, BR_FAILED_REPLY and BR_FROZEN_REPLY.
const BINDER_FAILURES: [u64; 3] = [0x7205, 0x7211, 0x7212];
/// Vendors' copies of atrace's marker.
const DRIVER_EVENTS: [u32; 8] = [
    event::TRACING_MARK_WRITE,
    event::ZERO,
    event::SDE_TRACING_MARK_WRITE,
    event::DPU_TRACING_MARK_WRITE,
    event::G2D_TRACING_MARK_WRITE,
    event::MALI_TRACING_MARK_WRITE,
    event::LWIS_TRACING_MARK_WRITE,
    event::SAMSUNG_TRACING_MARK_WRITE,
];

/// What the first pass learns of a bundle.
#[derive(Default)]
pub struct BundleSummary {
    pub cpu: u64,
    pub first_time: i64,
    pub last_time: i64,
    pub clock: u64,
    /// That clock and the boot clock, read at one instant.
    pub readings: Option<(i64, i64)>,
    pub valid_from: i64,
    pub has_lost_events: bool,
    pub has_driver_slices: bool,
}

impl BundleSummary {
    /// Reads no further into each event than its time. `None` for a bundle that says nothing.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let mut summary = Self { first_time: i64::MAX, clock: clocks::BOOTTIME, ..Self::default() };
        let mut ftrace_time = None;
        let mut boot_time = None;
        for (field, value) in Fields(bytes) {
            match field {
                bundle::CPU => summary.cpu = value.number(),
                bundle::EVENT => summary.add_event(value.bytes()),
                bundle::LOST_EVENTS => summary.has_lost_events = value.number() != 0,
                bundle::COMPACT_SCHED => summary.add_compact_events(value.bytes()),
                bundle::FTRACE_CLOCK => summary.clock = clocks::of_bundle(value.number()),
                bundle::FTRACE_TIMESTAMP => ftrace_time = Some(value.number() as i64),
                bundle::BOOT_TIMESTAMP => boot_time = Some(value.number() as i64),
                bundle::LAST_READ_EVENT_TIMESTAMP | bundle::PREVIOUS_BUNDLE_END_TIMESTAMP => {
                    summary.valid_from = value.number() as i64;
                }
                _ => {}
            }
        }
        summary.readings = ftrace_time.zip(boot_time);
        let has_events = summary.first_time != i64::MAX;
        (has_events || summary.has_lost_events || summary.valid_from != 0 || summary.readings.is_some())
            .then_some(summary)
    }

    fn add_event(&mut self, bytes: &[u8]) {
        for (field, value) in Fields(bytes) {
            if field == event::TIMESTAMP {
                self.add_time(value.number());
            } else if field >= DRIVER_EVENTS[0] && DRIVER_EVENTS.contains(&field) {
                self.has_driver_slices = true;
            }
        }
    }

    fn add_compact_events(&mut self, bytes: &[u8]) {
        let columns = numbered::<8>(bytes);
        for column in [compact_sched::SWITCH_TIMESTAMP, compact_sched::WAKING_TIMESTAMP] {
            for time in running_sums(columns[column]) {
                self.add_time(time);
            }
        }
    }

    fn add_time(&mut self, time: u64) {
        self.first_time = self.first_time.min(time as i64);
        self.last_time = self.last_time.max(time as i64);
    }
}

fn running_sums(times: Value) -> impl Iterator<Item = u64> {
    packed(times.bytes()).scan(0u64, |sum, step| {
        *sum = sum.wrapping_add(step);
        Some(*sum)
    })
}

/// Compact switches, then compact wakings, then the rest: the order in which the reference engine breaks ties.
pub fn decode(bytes: &[u8], place: &Bundle, index: &Index, trace: &mut Trace, events: &mut Vec<Event>) {
    let fields = numbered::<5>(bytes);
    let cpu = fields[bundle::CPU].number() as u16;
    let mut push = |time: u64, tid, kind| {
        // Two readings of a clock can disagree, and the sort relies on no event coming before its bundle.
        let time = index.clocks.on_boot_clock(place.clock, time as i64).map_or(-1, |time| time.max(place.first_time));
        if (index.rules.started.max(0)..LATEST).contains(&time) {
            events.push(Event { time, order: place.order, cpu, tid, kind });
        }
    };
    decode_compact(fields[bundle::COMPACT_SCHED].bytes(), trace, |time, kind| push(time, None, kind));
    let symbol = |key| index.symbols.get(&(place.symbols, key)).copied();
    for event in repeated(bytes, bundle::EVENT) {
        let mut time = 0;
        let mut tid = 0;
        let mut found = None;
        for (field, value) in Fields(event.bytes()) {
            match field {
                event::TIMESTAMP => time = value.number(),
                event::PID => tid = value.number() as u32,
                _ if found.is_none() => found = meaning(field, value.bytes(), symbol, trace),
                _ => {}
            }
        }
        if let Some((kind, own_tid)) = found {
            push(time, Some(own_tid.unwrap_or(tid)), kind);
        }
    }
}

/// Scheduler events are stored by column, with their times as differences.
fn decode_compact(bytes: &[u8], trace: &mut Trace, mut push: impl FnMut(u64, EventKind)) {
    let names: Vec<_> = repeated(bytes, compact_sched::INTERN_TABLE).map(|name| intern(trace, name)).collect();
    let columns = numbered::<12>(bytes);
    let numbers = |field: u32| packed(columns[field].bytes());
    let named = |field: u32| numbers(field).map_while(|at| names.get(at as usize).copied());
    let switches = running_sums(columns[compact_sched::SWITCH_TIMESTAMP])
        .zip(numbers(compact_sched::SWITCH_PREV_STATE))
        .zip(numbers(compact_sched::SWITCH_NEXT_PID))
        .zip(named(compact_sched::SWITCH_NEXT_COMM_INDEX));
    for (((time, state), next), next_name) in switches {
        push(
            time,
            EventKind::Switch { previous_state: state as u32, previous_name: None, next: next as u32, next_name },
        );
    }
    let wakings = running_sums(columns[compact_sched::WAKING_TIMESTAMP])
        .zip(numbers(compact_sched::WAKING_PID))
        .zip(named(compact_sched::WAKING_COMM_INDEX));
    for ((time, tid), name) in wakings {
        push(time, EventKind::Waking { tid: tid as u32, name });
    }
}

/// What an event means, and its thread if the event names that itself. The body of any other is not read.
fn meaning(
    field: u32,
    body: &[u8],
    symbol: impl Fn(u64) -> Option<u16>,
    trace: &mut Trace,
) -> Option<(EventKind, Option<u32>)> {
    let read = || numbered::<8>(body);
    let kind = match field {
        event::PRINT => atrace::parse(read()[print::BUF].bytes(), &mut trace.names)?,
        event::SCHED_SWITCH => {
            let switch = read();
            let kind = EventKind::Switch {
                previous_state: switch[sched::SWITCH_PREV_STATE].number() as u32,
                previous_name: Some(intern(trace, switch[sched::SWITCH_PREV_COMM])),
                next: switch[sched::SWITCH_NEXT_PID].number() as u32,
                next_name: intern(trace, switch[sched::SWITCH_NEXT_COMM]),
            };
            return Some((kind, Some(switch[sched::SWITCH_PREV_PID].number() as u32)));
        }
        event::SCHED_BLOCKED_REASON => {
            let reason = read();
            EventKind::BlockedReason {
                tid: reason[sched::BLOCKED_REASON_PID].number() as u32,
                io_wait: reason[sched::BLOCKED_REASON_IO_WAIT].number() != 0,
                function: symbol(reason[sched::BLOCKED_REASON_CALLER].number()).unwrap_or(0),
            }
        }
        event::SCHED_WAKING => {
            let waking = read();
            let name = intern(trace, waking[sched::WAKING_COMM]);
            EventKind::Waking { tid: waking[sched::WAKING_PID].number() as u32, name }
        }
        event::BINDER_TRANSACTION => {
            let transaction = read();
            EventKind::BinderSend {
                id: transaction[binder::TRANSACTION_DEBUG_ID].number() as u32,
                to_pid: transaction[binder::TRANSACTION_TO_PROC].number() as u32,
                is_reply: transaction[binder::TRANSACTION_REPLY].number() != 0,
                is_one_way: transaction[binder::TRANSACTION_FLAGS].number() & ONE_WAY != 0,
            }
        }
        event::BINDER_TRANSACTION_RECEIVED => {
            EventKind::BinderReceive { id: read()[binder::RECEIVED_DEBUG_ID].number() as u32 }
        }
        event::BINDER_LOCK => EventKind::BinderLock,
        event::BINDER_LOCKED => EventKind::BinderLocked,
        event::BINDER_UNLOCK => EventKind::BinderUnlock,
        event::BINDER_RETURN if BINDER_FAILURES.contains(&read()[binder::RETURN_CMD].number()) => {
            EventKind::BinderFailed
        }
        event::TASK_NEWTASK => {
            let new = read();
            EventKind::NewTask {
                tid: new[task::NEWTASK_PID].number() as u32,
                name: intern(trace, new[task::NEWTASK_COMM]),
                is_thread: new[task::NEWTASK_CLONE_FLAGS].number() & CLONE_THREAD != 0,
            }
        }
        event::TASK_RENAME => {
            let rename = read();
            let name = intern(trace, rename[task::RENAME_NEWCOMM]);
            EventKind::Rename { tid: rename[task::RENAME_PID].number() as u32, name }
        }
        event::SCHED_PROCESS_FREE => EventKind::Free { tid: read()[sched::PROCESS_FREE_PID].number() as u32 },
        _ => return None,
    };
    Some((kind, None))
}

fn intern(trace: &mut Trace, name: Value) -> NameIx {
    trace.names.intern(&String::from_utf8_lossy(name.bytes()))
}
