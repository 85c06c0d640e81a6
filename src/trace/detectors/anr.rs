//! The ANRs that the system recorded for the app. The only detector that looks outside the window.

use super::{Detector, Measures, Needs, ORDINARY, Observation, Tally, Thresholds};
use crate::base::text::{lit, prose};
use crate::base::units::duration;
use crate::trace::model::{AnrRecord, Interval};
use crate::trace::scope::Scope;

pub const DETECTOR: Detector = Detector {
    id: "anr",
    title: "ANRs that the system recorded",
    needs: &[Needs::ActivityManager],
    thresholds: &[],
    rule,
    measures: Measures::Occurrence,
    sentence: |row| prose!("The system declared an ANR: {}", row.location),
    ..ORDINARY
};

fn rule(scope: &Scope, _: &Thresholds) -> Vec<Observation> {
    let row = |anr: &AnrRecord| {
        let Interval { start, end } = scope.window;
        let position = match anr.time {
            time if time < start => format!("{} before the window", duration(start - time)),
            time if time > end => format!("{} after the window", duration(time - end)),
            time => format!("{} into the window", duration(time - start)),
        };
        let tally =
            Tally { count: 1, thread: scope.main, at: Interval { start: anr.time, end: anr.time }, ..Tally::default() };
        let row = Observation::new(
            anr.subject.as_deref().unwrap_or("ANR"),
            tally,
            prose!("declared {position}; error id {}", lit(&anr.error_id)),
        );
        Observation { error_id: Some(anr.error_id.clone()), ..row }
    };
    scope.anrs().map(row).collect()
}
