//! Stretches in which the main thread never got back to its message queue.

use super::{Detector, Needs, ORDINARY, Observation, Tally, Thresholds, family, is_lock_wait};
use crate::base::text::{lit, prose};
use crate::base::units::duration;
use crate::trace::model::{Interval, SchedState};
use crate::trace::scope::Scope;
use crate::trace::stalls;

pub const DETECTOR: Detector = Detector {
    id: "anr_risk",
    title: "Stretches in which main never got back to its queue",
    needs: &[Needs::Activity],
    thresholds: &[("min_stall_ms", 5000.0), ("max_gap_ms", 2.0)],
    rule,
    sees: |slice| slice.is_on_main,
    sentence: |row| prose!("Main did not get back to its queue for {}", row.total),
    ..ORDINARY
};

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let Some((index, main)) = scope.main_thread() else { return Vec::new() };
    let slices = scope.slices(main);
    let least = thresholds.time("min_stall_ms");
    let stretches = stalls::stretches(scope, thresholds.time("max_gap_ms"));
    let row = |stretch: Interval| {
        // The deepest slice that covers most of it says most, short of the wait itself.
        let covering = slices.iter().rfind(|slice| {
            2 * slice.part.overlap(stretch) > stretch.length() && !is_lock_wait(slice.name) && !slice.spans_frames
        });
        let running = main.time_in(stretch, |state| state == SchedState::Running);
        let runnable = main.time_in(stretch, SchedState::is_runnable);
        let split = if main.states.is_empty() {
            "no scheduling was recorded to split it by".to_owned()
        } else {
            format!(
                "{} on a CPU, {} waiting for one, {} neither",
                duration(running),
                duration(runnable),
                duration(stretch.length() - running - runnable)
            )
        };
        let inside = covering.map(|slice| format!("; inside {}", lit(slice.name))).unwrap_or_default();
        let ending = if stretch.end == scope.window.end { "; still going at the end" } else { "" };
        Observation::of_slice(
            covering.map_or("main".into(), |slice| family(slice.name)),
            Tally::of(index, stretch),
            prose!("{split}{inside}{ending}"),
        )
    };
    stretches.into_iter().filter(|stretch| stretch.length() >= least).map(row).collect()
}
