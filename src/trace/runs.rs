//! Running the detectors on one trace, and merging what they found over several runs of a scenario.

use std::collections::HashMap;

use super::detectors::{Detector, Needs, Observation, Overrides, Tally};
use super::felt::Felt;
use super::model::{Interval, Process, ThreadIx, Trace};
use super::scope::{Anchors, Scope};
use super::toolchain::Toolchain;
use crate::base::error::Result;
use crate::base::text::Prose;
use crate::base::units::median;

#[derive(Clone, Default)]
pub struct RunSettings {
    /// A name, a pid or a pattern. Without one, the obvious process is taken.
    pub process: Option<String>,
    pub anchors: Anchors,
    pub overrides: Overrides,
}

/// What is kept of one trace once the detectors have read it.
pub struct Run {
    pub name: String,
    pub toolchain: Toolchain,
    pub process: Process,
    pub main: Option<ThreadIx>,
    pub window: Interval,
    /// The whole trace.
    pub bounds: Interval,
    /// For each detector, what it found or what was not recorded.
    observations: Vec<Result<Vec<Observation>, Needs>>,
    pub felt: Felt,
    pub notes: Vec<Prose>,
}

/// One thing that a detector found, over all the runs that have it.
pub struct Merged<'a> {
    /// That of the run in the middle, so that its detail agrees with the medians.
    pub typical: &'a Observation,
    pub occurrences: Vec<Occurrence>,
}

/// A row in one run.
#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub run: usize,
    pub tally: Tally,
    pub counterpart: Option<ThreadIx>,
}

impl Run {
    pub fn of(
        name: String,
        trace: &Trace,
        toolchain: Toolchain,
        detectors: &[Detector],
        settings: &RunSettings,
    ) -> Result<Self> {
        let scope =
            Scope::new(trace, settings.process.as_deref(), &settings.anchors).map_err(|error| error.in_file(&name))?;
        Ok(Self {
            name,
            toolchain,
            process: trace.process(scope.process).clone(),
            main: scope.main,
            window: scope.window,
            bounds: scope.bounds,
            observations: detectors.iter().map(|detector| detector.run(&scope, &settings.overrides)).collect(),
            felt: Felt::of(&scope, &settings.overrides),
            notes: scope.notes.into_iter().chain(trace.caveats.clone()).collect(),
        })
    }
}

/// What the detector at this index lacked, if it could run on no trace.
pub fn missing(runs: &[Run], detector: usize) -> Option<Needs> {
    if runs.iter().any(|run| run.observations[detector].is_ok()) {
        return None;
    }
    runs.first()?.observations[detector].as_ref().err().copied()
}

/// Joins the runs' rows by their locations. Where a run has several of one location, they pair off in order.
pub fn merge(runs: &[Run], detector: usize) -> Vec<Merged<'_>> {
    let mut groups: Vec<Vec<(usize, &Observation)>> = Vec::new();
    let mut group_of = HashMap::new();
    for (index, run) in runs.iter().enumerate() {
        let mut seen: HashMap<&str, usize> = HashMap::new();
        for found in run.observations[detector].iter().flatten() {
            let turn = seen.entry(&found.location).or_default();
            *turn += 1;
            let group = *group_of.entry((&found.location, *turn)).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Vec::new());
            }
            groups[group].push((index, found));
        }
    }
    let mut merged = Vec::new();
    for mut group in groups {
        let occurrence = |&(run, found): &(usize, &Observation)| Occurrence {
            run,
            tally: found.tally,
            counterpart: found.counterpart,
        };
        let occurrences = group.iter().map(occurrence).collect();
        group.sort_by_key(|(_, found)| found.tally.total);
        let (_, typical) = group[group.len() / 2];
        merged.push(Merged { typical, occurrences });
    }
    merged
}

impl Merged<'_> {
    pub fn median(&self, figure: fn(&Tally) -> i64) -> f64 {
        median(self.occurrences.iter().map(|occurrence| figure(&occurrence.tally) as f64))
    }

    /// The least and the most total time of a run.
    pub fn spread(&self) -> [i64; 2] {
        let totals = || self.occurrences.iter().map(|occurrence| occurrence.tally.total);
        [totals().min().unwrap_or(0), totals().max().unwrap_or(0)]
    }
}
