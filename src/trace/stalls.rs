//! When main was away from its message queue. No event says so, and sleeping there looks like any other sleep.

use super::model::{AnrRecord, Interval, MILLISECOND, SchedState, Thread};
use super::nesting::Clipped;
use super::scope::Scope;
use super::slice_names::{is_frame, is_message};

/// A loop that polls sleeps for less than this, and a wait that makes an ANR for longer than the next.
const IDLE_SLEEP: i64 = 1500 * MILLISECOND;
const FREEZE: i64 = 5000 * MILLISECOND;
/// The system declares an ANR late, and main may have recovered by then.
const BEFORE_AN_ANR: i64 = 15_000 * MILLISECOND;
/// A shorter stretch explains no ANR.
const LEAST_FOR_AN_ANR: i64 = 1000 * MILLISECOND;
pub const USUAL_GAP: i64 = 2 * MILLISECOND;

/// On a CPU, waiting for one, in the kernel, in a slice, or asleep through an ANR.
pub fn busy(scope: &Scope) -> Vec<Interval> {
    let Some((_, main)) = scope.main_thread() else { return Vec::new() };
    let is_busy =
        |state: SchedState| state.is_runnable() || matches!(state, SchedState::Running | SchedState::Uninterruptible);
    let states = main.states_in(scope.window).filter(|(_, change, _)| is_busy(change.state));
    let mut busy: Vec<_> = states.map(|(.., part)| part).collect();
    busy.extend(scope.slices(main).iter().filter(|slice| !only_wraps(scope, main, slice)).map(|slice| slice.part));
    busy.sort_unstable();
    let known = joined(&busy, USUAL_GAP);
    busy.extend(scope.anrs().filter_map(|anr| sleep_through(main, anr, &known, scope.window)));
    busy.sort_unstable();
    busy
}

/// A section of the app's can stay open over many messages, with the looper idling inside it.
pub fn only_wraps(scope: &Scope, main: &Thread, slice: &Clipped) -> bool {
    if slice.spans_frames {
        return true;
    }
    if slice.slice.depth > 0 || is_message(slice.name) {
        return false;
    }
    let sleeps = main.states_in(slice.part).filter(|(_, change, _)| change.state == SchedState::Sleeping);
    let long: Vec<_> = sleeps.map(|(.., part)| part.length()).filter(|&length| length > IDLE_SLEEP).collect();
    scope.anchors.contains(slice.slice) || (long.len() >= 2 && long.iter().all(|&length| length < FREEZE))
}

/// Unless main had been held up for longer just before, and has only been idle since.
fn sleep_through(main: &Thread, anr: &AnrRecord, known: &[Interval], window: Interval) -> Option<Interval> {
    let is_it = |state: SchedState, part: Interval| {
        state == SchedState::Sleeping && part.start <= anr.time && anr.time < part.end
    };
    let open_ended = Interval { end: window.end + 1, ..window };
    let (.., sleep) = main.states_in(open_ended).find(|(_, change, part)| is_it(change.state, *part))?;
    let slept = anr.time - sleep.start;
    let earlier = before(anr, known).map_or(0, Interval::length);
    (slept >= 2 * LEAST_FOR_AN_ANR && slept > earlier && earlier < FREEZE).then(|| sleep.within(window))?
}

/// The stretch that an ANR is about: the one with most of the seconds before it.
pub fn before(anr: &AnrRecord, stretches: &[Interval]) -> Option<Interval> {
    let seconds_before = Interval { start: anr.time - BEFORE_AN_ANR, end: anr.time };
    let long = stretches.iter().filter(|stretch| stretch.overlap(seconds_before) >= LEAST_FOR_AN_ANR);
    long.max_by_key(|stretch| (stretch.contains(anr.time), stretch.overlap(seconds_before))).copied()
}

pub fn joined(parts: &[Interval], gap: i64) -> Vec<Interval> {
    let mut stretches: Vec<Interval> = Vec::new();
    for &part in parts {
        match stretches.last_mut().filter(|last| part.start - last.end <= gap) {
            Some(last) => last.end = last.end.max(part.end),
            None => stretches.push(part),
        }
    }
    stretches
}

/// In order. Each ends with a pause or with a frame, since the user then sees something, however busy main stays.
pub fn stretches(scope: &Scope, gap: i64) -> Vec<Interval> {
    let slices = scope.main_thread().map_or(&[][..], |(_, main)| &main.slices);
    let mut frames: Vec<_> = slices.iter().filter(|it| is_frame(scope.trace.name(it))).map(|it| it.end).collect();
    frames.sort_unstable();
    let mut stretches = Vec::new();
    for mut rest in joined(scope.busy(), gap) {
        let ends = &frames[frames.partition_point(|&end| end <= rest.start)..];
        for &end in ends.iter().take_while(move |&&end| end < rest.end - gap) {
            stretches.push(Interval { start: rest.start, end });
            rest.start = end;
        }
        stretches.push(rest);
    }
    stretches
}
