//! Time that the kernel kept threads waiting for the disk.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds};
use crate::base::text::{listing, lit, prose};
use crate::trace::model::SchedState;
use crate::trace::scope::Scope;

pub const DETECTOR: Detector = Detector {
    id: "io_wait",
    title: "Waits for the disk",
    needs: &[Needs::Scheduling, Needs::BlockedReasons],
    thresholds: &[("min_io_wait_ms", 20.0)],
    rule,
    calibrated: &[("min_io_wait_ms", Figure::Total)],
    sentence: |row| prose!("{} waited {} for the disk", row.location, row.total),
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let mut by_thread: BTreeMap<String, (Tally, BTreeMap<&str, i64>)> = BTreeMap::new();
    for (index, thread) in scope.threads() {
        for (_, change, part) in thread
            .states_in(scope.window)
            .filter(|(_, it, _)| it.state == SchedState::Uninterruptible && it.io_wait == Some(true))
        {
            let (tally, functions) = by_thread.entry(scope.name_of(index)).or_default();
            tally.add(index, part, part.length());
            *functions.entry(scope.trace.blocked_in(change)).or_default() += part.length();
        }
    }
    let row = |(name, (tally, functions)): (String, (Tally, BTreeMap<&str, i64>))| {
        let mut functions: Vec<_> = functions.into_iter().filter(|(function, _)| !function.is_empty()).collect();
        functions.sort_by_key(|(_, time)| -time);
        let detail = if functions.is_empty() {
            "the trace does not name the kernel function".into()
        } else {
            prose!("in {}", listing(functions.iter().map(|(function, _)| lit(function)), 3))
        };
        Observation::new(name, tally, detail)
    };
    by_thread.into_iter().filter(|(_, (tally, _))| tally.total >= thresholds.time("min_io_wait_ms")).map(row).collect()
}
