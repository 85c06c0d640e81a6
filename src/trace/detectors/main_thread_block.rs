//! Where the main thread's time went. Children are subtracted, so nothing counts twice.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds, family};
use crate::trace::scope::Scope;
use crate::trace::stalls;

pub const DETECTOR: Detector = Detector {
    id: "main_thread_block",
    title: "Where main spent its time",
    needs: &[Needs::Slices],
    thresholds: &[("min_slice_ms", 16.0)],
    rule,
    calibrated: &[("min_slice_ms", Figure::Total)],
    sees: |slice| slice.is_on_main,
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let Some((index, main)) = scope.main_thread() else { return Vec::new() };
    let mut by_name: BTreeMap<_, Tally> = BTreeMap::new();
    let slices = scope.slices(main);
    // A recursive call is a part of its outermost one.
    let mut own_times = vec![0; slices.len()];
    for (at, slice) in slices.iter().enumerate() {
        own_times[slice.recurses_in.unwrap_or(at)] += slice.own_time;
    }
    for (slice, own_time) in slices.iter().zip(own_times) {
        if slice.recurses_in.is_none() && !stalls::only_wraps(scope, main, slice) {
            by_name.entry(family(slice.name)).or_default().add(index, slice.part, own_time);
        }
    }
    by_name.retain(|_, tally| tally.total >= thresholds.time("min_slice_ms"));
    by_name.into_iter().map(|(name, tally)| Observation::of_slice(name, tally, "self time")).collect()
}
