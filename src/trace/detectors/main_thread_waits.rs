//! The main thread's sleeps, by which of the app's own threads ended them.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Thresholds};
use crate::base::text::{fold_digits, prose};
use crate::trace::model::{Interval, NOBODY, SchedState};
use crate::trace::scope::Scope;
use crate::trace::slice_names::is_lock_wait;
use crate::trace::{nesting, stalls};

pub const DETECTOR: Detector = Detector {
    id: "main_thread_waits",
    title: "Main's waits on the app's own threads",
    needs: &[Needs::Scheduling, Needs::Wakers],
    thresholds: &[("min_total_ms", 16.0)],
    rule,
    calibrated: &[("min_total_ms", Figure::Total)],
    sentence: |row| prose!("Main slept {} until {} woke it", row.total, row.location),
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let Some((index, main)) = scope.main_thread() else { return Vec::new() };
    let slices = scope.slices(main);
    let locks: Vec<_> = nesting::outermost(&slices, is_lock_wait).map(|(_, slice)| slice.part).collect();
    let work = stalls::joined(scope.busy(), 0);
    let is_inside = |parts: &[Interval], time: i64| {
        parts[..parts.partition_point(|part| part.start <= time)].last().is_some_and(|part| part.end > time)
    };
    let mut by_waker: BTreeMap<String, Observation> = BTreeMap::new();
    for (at, change, sleep) in main.states_in(scope.window) {
        // Between messages main waits for work, and for no thread.
        let middle = sleep.start + sleep.length() / 2;
        if change.state != SchedState::Sleeping || !is_inside(&work, middle) || is_inside(&locks, middle) {
            continue;
        }
        let Some(waker) =
            main.states.get(at + 1).map(|next| next.waker).filter(|&waker| waker != NOBODY && waker != index)
        else {
            continue;
        };
        let name = scope.name_of(waker);
        // These wake main for the frame or the call that it asked for, which other detectors measure.
        if scope.trace.thread(waker).process == Some(scope.process)
            && name != "RenderThread"
            && !name.to_ascii_lowercase().starts_with("binder")
        {
            let row = by_waker.entry(fold_digits(&name)).or_default();
            row.counterpart = if row.tally.add(index, sleep, sleep.length()) { Some(waker) } else { row.counterpart };
        }
    }
    by_waker.retain(|_, row| row.tally.total >= thresholds.time("min_total_ms"));
    let row = |(location, row)| Observation { location, detail: "in the middle of its work".into(), ..row };
    by_waker.into_iter().map(row).collect()
}
