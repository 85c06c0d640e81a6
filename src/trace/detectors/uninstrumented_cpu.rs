//! Threads that used the CPU with no slice to say what for.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds};
use crate::base::text::prose;
use crate::trace::model::SchedState;
use crate::trace::scope::Scope;

pub const DETECTOR: Detector = Detector {
    id: "uninstrumented_cpu",
    title: "CPU time outside any slice",
    needs: &[Needs::Scheduling],
    thresholds: &[("min_running_ms", 50.0), ("max_covered_pct", 50.0)],
    rule,
    calibrated: &[("min_running_ms", Figure::Total)],
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let mut by_thread: BTreeMap<String, (Tally, i64)> = BTreeMap::new();
    for (index, thread) in scope.threads() {
        let (tally, covered) = by_thread.entry(scope.name_of(index)).or_default();
        for (_, change, part) in thread.states_in(scope.window) {
            if change.state == SchedState::Running {
                tally.add(index, part, part.length());
            }
        }
        let top_level = thread
            .slices
            .iter()
            .filter(|slice| slice.depth == 0)
            .filter_map(|slice| slice.interval().within(scope.window));
        *covered = top_level
            .map(|part| thread.time_in(part, |state| state == SchedState::Running))
            .fold(*covered, i64::saturating_add);
    }
    let row = |(name, (tally, covered)): (String, (Tally, i64))| {
        let percent = 100.0 * covered as f64 / tally.total as f64;
        let is_blind =
            tally.total >= thresholds.time("min_running_ms") && percent < thresholds.number("max_covered_pct");
        is_blind.then(|| Observation::new(name, tally, prose!("{percent:.0}% of it is inside slices")))
    };
    by_thread.into_iter().filter_map(row).collect()
}
