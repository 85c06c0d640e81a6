//! What moved between two saved reports. Its fields are the JSON of `defrost compare`.

use serde::Serialize;

use crate::base::text::{Prose, counted, lit, prose};
use crate::base::units::duration_of_ms;
use crate::report::SCHEMA;
use crate::report::document::{Document, Section, code, left, right};
use crate::trace::compare::{Caveat, Change, Comparison};

#[derive(Serialize)]
pub struct ComparisonReport {
    pub schema: u32,
    /// The largest first.
    pub changes: Vec<Change>,
    pub regressions: usize,
    pub unchanged: usize,
    pub warnings: Vec<Prose>,
}

impl ComparisonReport {
    pub fn new(comparison: Comparison) -> Self {
        Self {
            schema: SCHEMA,
            regressions: comparison.changes.iter().filter(|it| it.change.is_regression()).count(),
            changes: comparison.changes,
            unchanged: comparison.unchanged,
            warnings: comparison.caveats.iter().map(warning).collect(),
        }
    }

    pub fn document(&self) -> Document {
        let time = |ms: Option<f64>| ms.map_or_else(Prose::default, |ms| duration_of_ms(ms).into());
        let row = |it: &Change| {
            let delta = prose!("{}{}", if it.delta_ms > 0.0 { "+" } else { "" }, duration_of_ms(it.delta_ms));
            vec![
                code(&it.detector),
                code(&it.location),
                it.change.to_string().into(),
                time(it.before_ms),
                time(it.after_ms),
                delta,
            ]
        };
        let title = match self.changes.len() {
            0 => "Nothing moved beyond the spread between runs".into(),
            count => prose!("{} moved, {} for the worse", counted(count, "row"), self.regressions),
        };
        let table = Section::new("").table(
            [left("Detector"), left("Where"), left("Change"), right("Before"), right("After"), right("Δ")],
            self.changes.iter().map(row),
        );
        Document::new(
            title,
            [table
                .paragraph(prose!("Within the spread: {}.", counted(self.unchanged, "row")))
                .bullets(self.warnings.clone())],
        )
    }
}

fn warning(caveat: &Caveat) -> Prose {
    match caveat {
        Caveat::OtherProcess { before, after } => {
            prose!("The reports are of different processes, {} and {}.", lit(before), lit(after))
        }
        Caveat::OtherEngine => "The reports were made with different engines.".into(),
        Caveat::SingleRun => "One side has a single run, so there is no spread to tell noise by.".into(),
        Caveat::RanOnOneSide { detector } => prose!("{} ran on one side only, so it is left out.", lit(detector)),
        Caveat::CutRows { detector } => prose!(
            "One report has only the longest rows of {}, so shorter ones are not compared. Save it again to compare all.",
            lit(detector)
        ),
        Caveat::OtherThresholds { detector } => {
            prose!("{} ran with different thresholds, so rows may come and go for that alone.", lit(detector))
        }
    }
}
