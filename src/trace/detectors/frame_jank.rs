//! The app's frames that missed their deadline, by the platform's own account of why.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds};
use crate::base::text::{lit, prose};
use crate::trace::frames::{self, Jank};
use crate::trace::scope::Scope;

pub const DETECTOR: Detector = Detector {
    id: "frame_jank",
    title: "Frames that missed their deadline",
    needs: &[Needs::Frames],
    thresholds: &[("min_frames", 3.0), ("min_overrun_ms", 4.0)],
    rule,
    calibrated: &[("min_frames", Figure::Count)],
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let Some(main) = scope.main else { return Vec::new() };
    let frames = frames::from_timeline(scope);
    let mut groups: BTreeMap<_, (Tally, bool)> = BTreeMap::new();
    for frame in frames.iter().filter(|frame| frame.is_late(thresholds.time("min_overrun_ms"))) {
        let (tally, has_a_frozen_one) = groups.entry(frame.jank.clone().unwrap_or_default()).or_default();
        tally.add(main, frame.actual, frame.overrun());
        *has_a_frozen_one |= frame.is_frozen();
    }
    groups.retain(|_, (tally, has_a_frozen_one)| {
        *has_a_frozen_one || tally.count as f64 >= thresholds.number("min_frames")
    });
    groups
        .into_iter()
        .map(|(Jank { kind, tag }, (tally, _))| {
            Observation::new(
                &*kind,
                tally,
                prose!("{}: {} of {} frames; times are past the deadline", lit(tag), tally.count, frames.len()),
            )
        })
        .collect()
}
