//! Thresholds proposed from healthy runs. Its fields are the JSON of `defrost calibrate`.

use serde::Serialize;

use super::{Symptom, TraceReport};
use crate::base::text::{Prose, counted, prose};
use crate::report::SCHEMA;
use crate::trace::calibrate::Proposal;
use crate::trace::detectors::Overrides;

/// Fewer say little about how runs differ.
const ENOUGH_RUNS: usize = 3;

#[derive(Serialize)]
pub struct CalibrationReport {
    schema: u32,
    traces: Vec<String>,
    process: String,
    /// As the config has them.
    detectors: Overrides,
    pub config: String,
    pub warnings: Vec<Prose>,
}

impl CalibrationReport {
    pub fn new(proposals: &[Proposal], read: &TraceReport) -> Self {
        let runs = counted(read.traces.len(), "run");
        let mut detectors = Overrides::new();
        let mut config = format!("# Thresholds from {runs}, for defrost.yml.\ndetectors:\n");
        for of_one in proposals.chunk_by(|one, other| one.detector == other.detector) {
            config += &format!("  {}:\n", of_one[0].detector);
            for Proposal { detector, threshold, default, seen, value } in of_one {
                let seen = seen.ceil();
                config += &format!("    {threshold}: {value}   # the most seen was {seen}; the default is {default}\n");
                detectors.entry(detector.to_string()).or_default().insert(threshold.to_string(), *value);
            }
        }
        let mut warnings = Vec::new();
        if read.verdict.kind == Symptom::Anr || read.rows("anr_risk").next().is_some() {
            warnings.push(prose!(
                "These runs are not healthy, so the thresholds would hide this. {}.",
                read.verdict.summary
            ));
        }
        if read.traces.len() < ENOUGH_RUNS {
            warnings.push(prose!(
                "With {runs}, the next may well exceed these thresholds. `defrost collect` records five."
            ));
        }
        Self { schema: SCHEMA, traces: read.traces.clone(), process: read.process.clone(), detectors, config, warnings }
    }
}
