//! SurfaceFlinger's frame timeline, as far as it is about apps' frames.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::fields::frame_timeline as field;
use super::processes::Registry;
use crate::trace::model::{AppFrame, Interval, LATEST, ProcessIx, Trace};
use crate::trace::wire::{Fields, numbered};

/// Each bit in the reference engine's words, and in the order in which it lists them.
const JANK_TYPES: [(u32, &str); 15] = [
    (1, "SurfaceFlinger Scheduling"),
    (2, "Prediction Error"),
    (3, "Display HAL"),
    (4, "SurfaceFlinger CPU Deadline Missed"),
    (5, "SurfaceFlinger GPU Deadline Missed"),
    (6, "App Deadline Missed"),
    (12, "App Resynced Jitter"),
    (7, "Buffer Stuffing"),
    (8, "Unknown Jank"),
    (9, "SurfaceFlinger Stuffing"),
    (10, "Dropped Frame"),
    (11, "Non Animating"),
    (13, "Display not ON"),
    (14, "ModeChange in progress"),
    (15, "PowerModeChange in progress"),
];
const NO_JANK: u64 = 1;
/// Some of those bits.
const SURFACE_FLINGERS_OWN: u64 = 0b11_1110;
const APP_DEADLINE_MISSED: u64 = 1 << 6;
const BUFFER_STUFFING: u64 = 1 << 7;
const UNKNOWN_JANK: u64 = 1 << 8;
const SURFACE_FLINGER_STUFFING: u64 = 1 << 9;
const NON_ANIMATING: u64 = 1 << 11;
const APP_RESYNCED_JITTER: u64 = 1 << 12;
const DISPLAY_NOT_ON: u64 = 1 << 13;
const POWER_MODE_CHANGE: u64 = 1 << 15;
const PRESENT_DROPPED: u64 = 4;

#[derive(Default)]
pub struct Frames {
    /// By cookie, which a frame's end repeats.
    open: FxHashMap<u64, Open>,
    expected: FxHashMap<(ProcessIx, u64), Option<Interval>>,
}

enum Open {
    /// With its token and its start.
    Expected(ProcessIx, u64, i64),
    Actual(usize),
}

impl Frames {
    pub fn event(&mut self, time: i64, event: &[u8], registry: &mut Registry, trace: &mut Trace) {
        for (kind, body) in Fields(event) {
            let frame = numbered::<10>(body.bytes());
            let cookie = frame[field::FRAME_COOKIE].number();
            let token = frame[field::FRAME_TOKEN].number();
            let display_pid = frame[field::DISPLAY_FRAME_PID].number() as u32;
            let pid = frame[field::SURFACE_FRAME_PID].number() as u32;
            match kind {
                field::EXPECTED_DISPLAY_FRAME_START | field::ACTUAL_DISPLAY_FRAME_START if display_pid != 0 => {
                    registry.process(trace, display_pid);
                }
                field::EXPECTED_SURFACE_FRAME_START if pid != 0 => {
                    let process = registry.process(trace, pid);
                    if let Entry::Vacant(first) = self.expected.entry((process, token)) {
                        first.insert(None);
                        self.open.insert(cookie, Open::Expected(process, token, time));
                    }
                }
                field::ACTUAL_SURFACE_FRAME_START if pid != 0 => {
                    let jank = frame[field::SURFACE_FRAME_JANK_TYPE].number();
                    let present_type = frame[field::SURFACE_FRAME_PRESENT_TYPE].number();
                    let actual = AppFrame {
                        process: registry.process(trace, pid),
                        actual: Interval { start: time, end: LATEST },
                        token,
                        expected: None,
                        jank_type: trace.names.intern(&jank_type(jank)),
                        jank_tag: trace.names.intern(jank_tag(jank, present_type)),
                    };
                    self.open.insert(cookie, Open::Actual(trace.frames.len()));
                    trace.frames.push(actual);
                }
                field::FRAME_END => match self.open.remove(&cookie) {
                    Some(Open::Expected(process, token, start)) => {
                        self.expected.insert((process, token), Some(Interval { start, end: time }));
                    }
                    Some(Open::Actual(frame)) => trace.frames[frame].actual.end = time,
                    None => {}
                },
                _ => {}
            }
        }
    }

    pub fn finish(self, trace: &mut Trace) {
        for frame in &mut trace.frames {
            frame.expected = self.expected.get(&(frame.process, frame.token)).copied().flatten();
        }
    }
}

fn jank_type(bits: u64) -> String {
    let names: Vec<_> = JANK_TYPES.iter().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, name)| *name).collect();
    match bits {
        NO_JANK => "None".to_owned(),
        _ if names.is_empty() => "Unspecified".to_owned(),
        _ => names.join(", "),
    }
}

fn jank_tag(bits: u64, present_type: u64) -> &'static str {
    match bits {
        0 => "Unspecified",
        _ if bits & (APP_DEADLINE_MISSED | UNKNOWN_JANK | APP_RESYNCED_JITTER) != 0 => "Self Jank",
        _ if bits & SURFACE_FLINGERS_OWN != 0 => "Other Jank",
        BUFFER_STUFFING => "Buffer Stuffing",
        SURFACE_FLINGER_STUFFING => "SurfaceFlinger Stuffing",
        _ if present_type == PRESENT_DROPPED => "Dropped Frame",
        NON_ANIMATING | DISPLAY_NOT_ON | POWER_MODE_CHANGE => "Non-perceivable Jank",
        _ => "No Jank",
    }
}
