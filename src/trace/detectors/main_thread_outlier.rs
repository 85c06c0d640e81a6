//! One occurrence that took far longer than the same work usually does.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds, family};
use crate::base::text::prose;
use crate::base::units::{duration, median};
use crate::trace::model::Interval;
use crate::trace::scope::Scope;

pub const DETECTOR: Detector = Detector {
    id: "main_thread_outlier",
    title: "Occurrences far longer than usual",
    needs: &[Needs::Slices],
    thresholds: &[("factor", 4.0), ("min_abs_ms", 40.0), ("min_occurrences", 5.0)],
    rule,
    calibrated: &[("min_abs_ms", Figure::Longest)],
    sees: |slice| slice.is_on_main,
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let Some((index, main)) = scope.main_thread() else { return Vec::new() };
    let mut by_name: BTreeMap<_, Vec<Interval>> = BTreeMap::new();
    for slice in scope.slices(main).iter().filter(|slice| slice.recurses_in.is_none() && !slice.spans_frames) {
        by_name.entry(family(slice.name)).or_default().push(slice.part);
    }
    let row = |(name, parts): (_, Vec<Interval>)| {
        let usual = median(parts.iter().map(|part| part.length() as f64));
        let mut tally = Tally::default();
        let is_outlier = |part: &&Interval| {
            part.length() >= thresholds.time("min_abs_ms")
                && part.length() as f64 >= thresholds.number("factor") * usual
        };
        for part in parts.iter().filter(is_outlier) {
            tally.add(index, *part, part.length());
        }
        (tally.count > 0).then(|| {
            Observation::of_slice(name, tally, prose!("the median of {} is {}", parts.len(), duration(usual as i64)))
        })
    };
    by_name
        .into_iter()
        .filter(|(_, parts)| parts.len() as f64 >= thresholds.number("min_occurrences"))
        .filter_map(row)
        .collect()
}
