//! Thresholds that healthy runs stay under.

use super::detectors::{self, Figure, Overrides, Tally};
use super::model::MILLISECOND;
use super::runs::{self, Run};

/// Room for a run that is a little slower than any of these.
const MARGIN: f64 = 1.5;
/// Of the default. Far below that, a detector reports noise.
const LOWEST: f64 = 0.25;

pub struct Proposal {
    pub detector: &'static str,
    pub threshold: &'static str,
    pub default: f64,
    /// The most that any run had.
    pub seen: f64,
    pub value: f64,
}

/// The user's thresholds, with those to be proposed at zero, so that every row is seen.
pub fn wide_open(mut overrides: Overrides) -> Overrides {
    for detector in &detectors::ALL {
        let zeros = detector.calibrated.iter().map(|(name, _)| (name.to_string(), 0.0));
        overrides.entry(detector.id.to_owned()).or_default().extend(zeros);
    }
    overrides
}

/// From runs with [`wide_open`] thresholds. A detector that saw nothing at all gets none.
pub fn propose(runs: &[Run]) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for (at, detector) in detectors::ALL.iter().enumerate() {
        let rows = runs::merge(runs, at);
        let defaults = detector.thresholds(&Overrides::new());
        for &(threshold, figure) in detector.calibrated {
            let figures = rows.iter().flat_map(|row| &row.occurrences).map(|it| figure.of(&it.tally));
            let Some(seen) = figures.reduce(f64::max).filter(|&seen| seen > 0.0) else { continue };
            let default = defaults.number(threshold);
            let value = (MARGIN * seen).max(LOWEST * default).ceil();
            proposals.push(Proposal { detector: detector.id, threshold, default, seen, value });
        }
    }
    proposals
}

impl Figure {
    /// In its threshold's unit.
    fn of(self, tally: &Tally) -> f64 {
        let milliseconds = |time: i64| time as f64 / MILLISECOND as f64;
        match self {
            Self::Count => tally.count as f64,
            Self::Total => milliseconds(tally.total),
            Self::Longest => milliseconds(tally.longest),
            Self::Stretch => milliseconds(tally.at.length()),
        }
    }
}
