//! Track events, which the Perfetto SDK writes for Compose and androidx.tracing.
//!
//! Each writer has a sequence, whose names, default track and clocks stand until it clears them.

use rustc_hash::FxHashMap;

use super::event::EventKind;
use super::fields::{clock_snapshot, interned_data, track_descriptor, track_event};
use crate::trace::model::{NameIx, Names};
use crate::trace::wire::{Value, field, numbered, repeated};

const SLICE_BEGIN: u64 = 1;
const SLICE_END: u64 = 2;
const INSTANT: u64 = 3;
const COUNTER: u64 = 4;
/// Clocks from this id on belong to one sequence.
const FIRST_OWN_CLOCK: u64 = 64;
const LAST_OWN_CLOCK: u64 = 127;

#[derive(Default)]
pub struct TrackEvents {
    sequences: FxHashMap<u64, Sequence>,
    tracks: FxHashMap<u64, Track>,
    /// Of a form or on a track that is not read.
    pub has_unread: bool,
}

#[derive(Default)]
struct Sequence {
    /// It has been cleared, so nothing that it refers to was before the trace's start.
    is_whole: bool,
    names: FxHashMap<u64, NameIx>,
    default_track: u64,
    default_clock: Option<u64>,
    /// Older SDKs name the thread for the whole sequence.
    thread: Option<Track>,
    clocks: FxHashMap<u64, OwnClock>,
}

/// What one of a sequence's clocks read beside a clock of the system's.
struct OwnClock {
    reading: i64,
    other: u64,
    other_reading: i64,
    unit: i64,
    /// The last time, if each is written as a step from that.
    last: Option<i64>,
}

#[derive(Clone, Copy)]
enum Track {
    Thread {
        pid: u32,
        tid: u32,
    },
    /// A process's own, or one that it made, with how many slices are open on it.
    Async {
        pid: u32,
        depth: u32,
    },
}

impl TrackEvents {
    pub fn clear(&mut self, sequence: u64) {
        let sequence = self.sequences.entry(sequence).or_default();
        *sequence = Sequence { is_whole: true, clocks: std::mem::take(&mut sequence.clocks), ..Sequence::default() };
    }

    pub fn is_whole(&self, sequence: u64) -> bool {
        self.sequences.get(&sequence).is_some_and(|sequence| sequence.is_whole)
    }

    pub fn add_defaults(&mut self, sequence: u64, defaults: &[u8]) {
        let sequence = self.sequences.entry(sequence).or_default();
        let of_events = field(defaults, track_event::DEFAULTS_TRACK_EVENT);
        sequence.default_track = field(of_events.bytes(), track_event::DEFAULTS_TRACK_UUID).number();
        sequence.default_clock =
            Some(field(defaults, track_event::DEFAULTS_TIMESTAMP_CLOCK_ID).number()).filter(|&id| id != 0);
    }

    pub fn add_names(&mut self, sequence: u64, interned: &[u8], names: &mut Names) {
        for name in repeated(interned, interned_data::EVENT_NAMES) {
            let key = field(name.bytes(), interned_data::STRING_IID).number();
            let name = names.intern(&field(name.bytes(), interned_data::STRING_STR).text());
            self.sequences.entry(sequence).or_default().names.insert(key, name);
        }
    }

    pub fn add_clocks(&mut self, sequence: u64, snapshot: &[u8]) {
        let clocks = || repeated(snapshot, clock_snapshot::CLOCKS).map(|clock| numbered::<5>(clock.bytes()));
        let is_own = |id: Value| (FIRST_OWN_CLOCK..=LAST_OWN_CLOCK).contains(&id.number());
        let Some(other) = clocks().find(|clock| !is_own(clock[clock_snapshot::CLOCK_ID])) else { return };
        for own in clocks().filter(|clock| is_own(clock[clock_snapshot::CLOCK_ID])) {
            let reading = own[clock_snapshot::CLOCK_TIMESTAMP].number() as i64;
            let clock = OwnClock {
                reading,
                other: other[clock_snapshot::CLOCK_ID].number(),
                other_reading: other[clock_snapshot::CLOCK_TIMESTAMP].number() as i64,
                unit: (own[clock_snapshot::CLOCK_UNIT_MULTIPLIER_NS].number() as i64).max(1),
                last: (own[clock_snapshot::CLOCK_IS_INCREMENTAL].number() != 0).then_some(reading),
            };
            self.sequences.entry(sequence).or_default().clocks.insert(own[clock_snapshot::CLOCK_ID].number(), clock);
        }
    }

    /// A packet's time on one of the system's clocks, and that clock if the packet or its sequence names one.
    pub fn time(&mut self, sequence: u64, time: i64, clock: Option<u64>) -> (i64, Option<u64>) {
        let Some(sequence) = self.sequences.get_mut(&sequence) else { return (time, clock) };
        let clock = clock.or(sequence.default_clock);
        let Some(own) = clock.and_then(|id| sequence.clocks.get_mut(&id)) else { return (time, clock) };
        own.last = own.last.map(|last| last.saturating_add(time));
        let since = own.last.unwrap_or(time).saturating_sub(own.reading).saturating_mul(own.unit);
        (own.other_reading.saturating_add(since), Some(own.other))
    }

    pub fn add_thread(&mut self, sequence: u64, descriptor: &[u8]) {
        self.sequences.entry(sequence).or_default().thread = Some(thread_track(descriptor));
    }

    pub fn add_track(&mut self, descriptor: &[u8]) {
        let track = numbered::<6>(descriptor);
        let of_process = |pid| Track::Async { pid, depth: 0 };
        let found = match (track[track_descriptor::THREAD], track[track_descriptor::PROCESS]) {
            (Value::Bytes(thread), _) => Some(thread_track(thread)),
            (_, Value::Bytes(process)) => {
                Some(of_process(field(process, track_descriptor::PROCESS_PID).number() as u32))
            }
            _ => {
                let parent = self.tracks.get(&track[track_descriptor::PARENT_UUID].number());
                parent.map(|(Track::Thread { pid, .. } | Track::Async { pid, .. })| of_process(*pid))
            }
        };
        if let Some(found) = found {
            self.tracks.entry(track[track_descriptor::UUID].number()).or_insert(found);
        }
    }

    /// Its thread, and what it means there.
    pub fn event(&mut self, sequence: u64, event: &[u8], names: &mut Names) -> Option<(u32, EventKind)> {
        let event = numbered::<24>(event);
        let kind = event[track_event::TYPE].number();
        let sequence = self.sequences.entry(sequence).or_default();
        let uuid =
            Some(event[track_event::TRACK_UUID].number()).filter(|&it| it != 0).unwrap_or(sequence.default_track);
        let track = if uuid == 0 { sequence.thread.as_mut() } else { self.tracks.get_mut(&uuid) };
        let (Some(track), SLICE_BEGIN | SLICE_END | INSTANT) = (track, kind) else {
            self.has_unread |= kind != COUNTER;
            return None;
        };
        let interned = sequence.names.get(&event[track_event::NAME_IID].number()).copied();
        let name = interned.unwrap_or_else(|| names.intern(&String::from_utf8_lossy(event[track_event::NAME].bytes())));
        // A span's end repeats no name, so its track and its depth stand for it.
        let cookie = |depth: u32| ((uuid ^ uuid >> 32) as u32).wrapping_mul(0x9e37_79b9).wrapping_add(depth);
        Some(match (track, kind) {
            (&mut Track::Thread { pid, tid }, SLICE_BEGIN) => (tid, EventKind::Begin { pid, name }),
            (&mut Track::Thread { pid, tid }, SLICE_END) => (tid, EventKind::End { pid }),
            (&mut Track::Thread { pid, tid }, _) => (tid, EventKind::Instant { pid, name }),
            (Track::Async { pid, depth }, SLICE_BEGIN) => {
                *depth += 1;
                (*pid, EventKind::SpanBegin { pid: *pid, name, key: names.intern(""), cookie: cookie(*depth) })
            }
            (Track::Async { pid, depth }, SLICE_END) => {
                let cookie = cookie(*depth);
                *depth = depth.checked_sub(1)?;
                (*pid, EventKind::SpanEnd { pid: *pid, key: names.intern(""), cookie })
            }
            (Track::Async { .. }, _) => return None,
        })
    }
}

fn thread_track(descriptor: &[u8]) -> Track {
    let number = |wanted| field(descriptor, wanted).number() as u32;
    Track::Thread { pid: number(track_descriptor::THREAD_PID), tid: number(track_descriptor::THREAD_TID) }
}
