//! Waits for Java monitors, with the thread and the line that held each.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Thresholds};
use crate::base::text::{lit, prose};
use crate::trace::locks::Contention;
use crate::trace::nesting;
use crate::trace::nesting::Clipped;
use crate::trace::scope::Scope;
use crate::trace::slice_names::is_monitor_wait;

pub const DETECTOR: Detector = Detector {
    id: "monitor_contention",
    title: "Waits for Java monitors",
    needs: &[Needs::Runtime],
    thresholds: &[("min_block_ms", 8.0), ("max_total_ms", 50.0)],
    rule,
    calibrated: &[("min_block_ms", Figure::Longest), ("max_total_ms", Figure::Total)],
    sees: |slice| is_monitor_wait(slice.name),
    sentence: |row| prose!("{} waited {} for monitors; {}", row.location, row.total, row.detail),
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let mut by_thread: BTreeMap<String, Observation> = BTreeMap::new();
    for (index, thread) in scope.threads() {
        let slices = scope.slices(thread);
        for (at, wait) in nesting::outermost(&slices, is_monitor_wait) {
            let row = by_thread.entry(scope.name_of(index)).or_default();
            if row.tally.add(index, wait.part, wait.part.length()) {
                let contention = Contention::of(scope.trace, index, &slices[at..]);
                *row = Observation { tally: row.tally, ..describe(scope, wait, contention) };
            }
        }
    }
    by_thread.retain(|_, row| {
        row.tally.longest >= thresholds.time("min_block_ms") || row.tally.total >= thresholds.time("max_total_ms")
    });
    by_thread.into_iter().map(|(location, row)| Observation { location, ..row }).collect()
}

fn describe(scope: &Scope, wait: &Clipped, contention: Contention) -> Observation {
    let owner = contention.owner_name.clone().or(contention.owner.map(|owner| scope.name_of(owner)));
    let mut detail = format!("the longest was held by {}", owner.map_or("a thread".to_owned(), lit));
    if let Some(tid) = contention.owner_tid {
        detail += &format!(" (tid {tid})");
    }
    if wait.slice.is_unfinished() {
        detail += "; it never ended, as in a deadlock, so this is only as far as the trace goes";
    }
    Observation {
        detail: detail.into(),
        code: contention.frames(),
        counterpart: contention.owner,
        ..Observation::default()
    }
}
