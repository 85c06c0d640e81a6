//! Time that threads were ready to run and had no CPU.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds};
use crate::trace::model::SchedState;
use crate::trace::scope::Scope;

pub const DETECTOR: Detector = Detector {
    id: "runnable_starvation",
    title: "Ready to run, but without a CPU",
    needs: &[Needs::Scheduling],
    thresholds: &[("min_runnable_ms", 20.0)],
    rule,
    calibrated: &[("min_runnable_ms", Figure::Total)],
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let mut groups: BTreeMap<String, [Tally; 2]> = BTreeMap::new();
    for (index, thread) in scope.threads() {
        let tallies = groups.entry(scope.name_of(index)).or_default();
        for (_, change, part) in thread.states_in(scope.window).filter(|(_, change, _)| change.state.is_runnable()) {
            tallies[usize::from(change.state == SchedState::Preempted)].add(index, part, part.length());
        }
    }
    let rows = groups.into_iter().flat_map(|(name, [woken, preempted])| {
        [
            Observation::new(&name, woken, "R: woken, and waiting for a CPU"),
            Observation::new(format!("{name} (preempted)"), preempted, "R+: put off its CPU"),
        ]
    });
    rows.filter(|row| row.tally.count > 0 && row.tally.total >= thresholds.time("min_runnable_ms")).collect()
}
