//! Time that threads waited for other processes to answer.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds};
use crate::base::text::{lit, prose};
use crate::trace::nesting;
use crate::trace::scope::Scope;
use crate::trace::slice_names::BINDER_CALL;

pub const DETECTOR: Detector = Detector {
    id: "binder_txn",
    title: "Synchronous binder calls",
    needs: &[Needs::Binder],
    thresholds: &[("min_txn_ms", 10.0), ("max_total_ms", 50.0)],
    rule,
    calibrated: &[("min_txn_ms", Figure::Longest), ("max_total_ms", Figure::Total)],
    sees: |slice| slice.name == BINDER_CALL,
    sentence: |row| prose!("{} waited {} for binder calls", row.location, row.total),
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let mut by_thread: BTreeMap<String, (Tally, i64)> = BTreeMap::new();
    for (index, thread) in scope.threads() {
        let slices = scope.slices(thread);
        for (_, call) in nesting::outermost(&slices, |name| name == BINDER_CALL) {
            let (tally, began) = by_thread.entry(scope.name_of(index)).or_default();
            if tally.add(index, call.part, call.part.length()) {
                *began = call.slice.start;
            }
        }
    }
    by_thread.retain(|_, (tally, _)| {
        tally.longest >= thresholds.time("min_txn_ms") || tally.total >= thresholds.time("max_total_ms")
    });
    let row = |(name, (tally, began)): (String, (Tally, i64))| {
        let call = tally.thread.and_then(|client| scope.trace.call(client, began));
        let server = call.and_then(|call| call.server);
        let detail = match call.and_then(|call| scope.trace.destination(call)).map(lit) {
            Some(process) if server.is_some() => prose!("the longest went to {process}"),
            Some(process) => prose!("the longest went to {process}, where no thread was seen to pick it up"),
            None => "the trace does not say who served the longest".into(),
        };
        Observation { counterpart: server, ..Observation::new(name, tally, detail) }
    };
    by_thread.into_iter().map(row).collect()
}
