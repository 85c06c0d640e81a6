//! The same work, at the same cost, reached from two or three places: probably done more often than it need be.

use std::collections::{BTreeMap, BTreeSet};

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds, has_own_detector};
use crate::base::text::{listing, lit, prose};
use crate::trace::scope::Scope;

pub const DETECTOR: Detector = Detector {
    id: "repeated_work",
    title: "The same work reached from several places",
    needs: &[Needs::Slices],
    thresholds: &[("min_total_ms", 40.0), ("max_callers", 3.0), ("max_spread", 1.5)],
    rule,
    calibrated: &[("min_total_ms", Figure::Total)],
    sees: |slice| slice.is_nested && !has_own_detector(slice.name),
    ..ORDINARY
};

/// Someone added these to ask this very question, so they get an answer even when it is "not quite".
const MARKERS: [&str; 2] = ["defrost ", "AGENTTMP_"];

#[derive(Default)]
struct Work<'a> {
    tally: Tally,
    shortest: Option<i64>,
    callers: BTreeSet<std::borrow::Cow<'a, str>>,
    is_recursive: bool,
}

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let mut rows = Vec::new();
    for (index, thread) in scope.threads() {
        let slices = scope.slices(thread);
        let mut by_name = BTreeMap::<_, Work>::new();
        for (slice, parent) in slices
            .iter()
            .filter(|slice| !has_own_detector(slice.name))
            .filter_map(|slice| Some((slice, &slices[slice.parent?])))
        {
            let work = by_name.entry(slice.name).or_default();
            let length = slice.part.length();
            work.tally.add(index, slice.part, length);
            work.shortest = Some(work.shortest.map_or(length, |shortest| shortest.min(length)));
            work.is_recursive |= slice.recurses_in.is_some();
            if work.callers.len() as f64 <= thresholds.number("max_callers") {
                work.callers.insert(super::family(parent.name));
            }
        }
        for (name, work) in by_name {
            let is_shared = !work.is_recursive
                && work.callers.len() >= 2
                && work.callers.len() as f64 <= thresholds.number("max_callers");
            let is_even =
                work.tally.longest as f64 <= thresholds.number("max_spread") * work.shortest.unwrap_or(0) as f64;
            let is_near_miss = work.callers.len() == 2 && MARKERS.iter().any(|marker| name.starts_with(marker));
            if is_shared && work.tally.total >= thresholds.time("min_total_ms") && (is_even || is_near_miss) {
                let caveat = if is_even { "" } else { "a near miss, as the costs differ: " };
                rows.push(Observation::of_slice(
                    name,
                    work.tally,
                    prose!(
                        "{caveat}from {} on {}",
                        listing(work.callers.iter().map(lit), 3),
                        lit(scope.name_of(index))
                    ),
                ));
            }
        }
    }
    rows
}
