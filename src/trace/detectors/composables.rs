//! The app's composables, by the time that they hold with the library's calls under them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds};
use crate::base::text::{listing, prose};
use crate::code::ownership;
use crate::trace::scope::Scope;
use crate::trace::slice_names::composable;

pub const DETECTOR: Detector = Detector {
    id: "composables",
    title: "The app's composables, by composition time",
    needs: &[Needs::ComposeTracing],
    thresholds: &[("min_self_ms", 8.0)],
    rule,
    calibrated: &[("min_self_ms", Figure::Total)],
    sees: |slice| slice.is_on_main && is_the_apps(slice.name),
    ..ORDINARY
};

/// The nearest of these above a composable says why it ran.
const PASSES: [(&str, &str); 4] = [
    ("Recomposer:recompose", "recomposition"),
    ("prefetch", "list prefetch"),
    ("AndroidOwner:", "composition during layout"),
    ("Compose:initializeView", "first composition"),
];

fn is_the_apps(name: &str) -> bool {
    name.ends_with(')') && composable(name).is_some_and(|frame| ownership::listed(frame.class()).is_none())
}

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let Some((index, main)) = scope.main_thread() else { return Vec::new() };
    let slices = scope.slices(main);
    // Each slice's time goes to the nearest of the app's composables at or above it.
    let mut owners = Vec::<Option<usize>>::new();
    let mut held = vec![0; slices.len()];
    for (at, slice) in slices.iter().enumerate() {
        owners.push(if is_the_apps(slice.name) { Some(at) } else { slice.parent.and_then(|parent| owners[parent]) });
        if let Some(owner) = owners[at] {
            held[owner] += slice.own_time;
        }
    }
    let mut by_name: BTreeMap<&str, (Tally, BTreeSet<&str>)> = BTreeMap::new();
    for (at, slice) in slices.iter().enumerate().filter(|(at, _)| owners[*at] == Some(*at)) {
        let pass = slice.ancestors(&slices).find_map(|above| PASSES.iter().find(|(mark, _)| above.name.contains(mark)));
        let (tally, passes) = by_name.entry(slice.name).or_default();
        tally.add(index, slice.part, held[at]);
        passes.insert(pass.map_or("composition", |(_, pass)| pass));
    }
    let row = |(name, (tally, passes))| Observation {
        code: composable(name).map(|frame| ("composable", frame)).into_iter().collect(),
        ..Observation::new(name, tally, prose!("ran in {}", listing(passes, 4)))
    };
    by_name.into_iter().filter(|(_, (tally, _))| tally.total >= thresholds.time("min_self_ms")).map(row).collect()
}
