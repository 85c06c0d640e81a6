//! Collections that were frequent or long, and allocations that had to wait for one.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds};
use crate::base::text::{lit, prose};
use crate::trace::nesting;
use crate::trace::scope::Scope;
use crate::trace::slice_names::is_collection;

pub const DETECTOR: Detector = Detector {
    id: "gc_pressure",
    title: "Garbage collections",
    needs: &[Needs::Runtime],
    thresholds: &[("max_events", 15.0), ("max_total_ms", 120.0)],
    rule,
    calibrated: &[("max_events", Figure::Count), ("max_total_ms", Figure::Total)],
    sees: |slice| is_collection(slice.name),
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let mut groups: BTreeMap<_, Tally> = BTreeMap::new();
    for (index, thread) in scope.threads() {
        let slices = scope.slices(thread);
        for (_, slice) in nesting::outermost(&slices, is_collection) {
            groups.entry((slice.name, scope.name_of(index))).or_default().add(index, slice.part, slice.part.length());
        }
    }
    groups.retain(|_, tally| {
        tally.count as f64 >= thresholds.number("max_events") || tally.total >= thresholds.time("max_total_ms")
    });
    groups
        .into_iter()
        .map(|((name, thread), tally)| Observation::new(name, tally, prose!("on {}", lit(thread))))
        .collect()
}
