//! What the detectors found in one trace or in several runs of a scenario. Its fields are the JSON of `defrost analyze`.

mod advice;
mod answer;
pub mod calibrate;
mod chain;
mod code;
pub mod compare;
mod document;
mod moments;
pub mod names;
pub mod probe;
pub mod query;
mod verdict;

pub use code::place_of_slice;
use code::{CodeView, Placer};
pub use moments::{FrameView, StartupView};
use serde::Serialize;
pub use verdict::{FeltView, Symptom};

use super::SCHEMA;
use crate::base::error::Result;
use crate::base::text::Prose;
use crate::base::units::{median, milliseconds};
use crate::code::mapping::Mappings;
use crate::source::{Place, Revision, Sources};
use crate::trace::detectors::{self, Detector, Thresholds};
use crate::trace::model::{Interval, ThreadIx};
use crate::trace::runs::{self, Merged, Occurrence, Run, RunSettings};
use crate::trace::toolchain::Toolchain;

/// Of each detector. The JSON has all its rows.
const MOST_SHOWN: usize = 20;

#[derive(Debug, Serialize)]
pub struct TraceReport {
    pub schema: u32,
    pub toolchain: Toolchain,
    pub traces: Vec<String>,
    pub process: String,
    /// Of the first trace.
    pub pid: u32,
    pub verdict: FeltView,
    /// What the user felt, the worst first. The verdict is the first.
    pub findings: Vec<FeltView>,
    pub startups: Vec<StartupView>,
    /// The late ones, the worst first.
    pub frames: Vec<FrameView>,
    pub window: Window,
    /// The one that rows are placed in. `None` for the working tree.
    pub revision: Option<Revision>,
    pub detectors: Vec<DetectorView>,
    /// Always true. A saved report without it has only the twenty longest rows of each run.
    pub has_all_rows: bool,
    /// Guesses, and what was not read or was lost.
    pub notes: Vec<Prose>,
}

#[derive(Debug, Serialize)]
pub struct Window {
    /// These two are of the first trace.
    pub start_ns: i64,
    pub end_ns: i64,
    /// The median.
    pub duration_ms: f64,
    pub start_anchor: Option<String>,
    pub end_anchor: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct DetectorView {
    pub id: &'static str,
    pub title: &'static str,
    /// False when no trace holds the data, which is not the same as finding nothing.
    pub recorded: bool,
    /// What would have had to be recorded.
    pub missing: Option<String>,
    pub thresholds: Thresholds,
    pub rows: Vec<RowView>,
    #[serde(skip)]
    pub detector: &'static Detector,
}

/// Figures are medians over the runs that have the row.
#[derive(Clone, Debug, Serialize)]
pub struct RowView {
    pub location: String,
    pub count: f64,
    pub total_ms: f64,
    pub max_ms: f64,
    /// How many runs have it.
    pub runs: usize,
    /// The least and the most `total_ms`.
    pub spread_ms: [f64; 2],
    pub detail: Prose,
    pub code: Vec<CodeView>,
    pub error_id: Option<String>,
    /// Each run that has it, and its longest occurrence there.
    #[serde(skip)]
    pub occurrences: Vec<Occurrence>,
}

impl TraceReport {
    /// `runs` is not empty.
    pub fn new(runs: &[Run], settings: &RunSettings, mappings: &Mappings, sources: &Sources) -> Result<Self> {
        let first = &runs[0];
        let mut notes: Vec<Prose> = Vec::new();
        for note in runs.iter().flat_map(|run| &run.notes) {
            if !notes.contains(note) {
                notes.push(note.clone());
            }
        }
        if runs.iter().any(|run| run.process.label() != first.process.label()) {
            notes.push("The traces are not all of one process. `--process` names it.".into());
        }
        let placer = Placer { mappings, sources, process: first.process.name.as_deref() };
        let mut views = Vec::new();
        for (at, detector) in detectors::ALL.iter().enumerate() {
            let mut merged = runs::merge(runs, at);
            merged.sort_by_cached_key(|row| -row.median(|tally| tally.total) as i64);
            let row = |(place, merged)| RowView::new(merged, place < MOST_SHOWN, &placer);
            let rows = merged.into_iter().enumerate().map(row).collect::<Result<_>>()?;
            let missing = runs::missing(runs, at);
            views.push(DetectorView {
                id: detector.id,
                title: detector.title,
                recorded: missing.is_none(),
                missing: missing.map(|needs| needs.to_string()),
                thresholds: detector.thresholds(&settings.overrides),
                rows,
                detector,
            });
        }
        let startups = moments::startups(runs, &placer);
        let frames = moments::frames(runs, &placer)?;
        let findings = verdict::findings(runs, &startups, &placer)?;
        Ok(Self {
            verdict: findings[0].clone(),
            findings,
            startups,
            frames,
            schema: SCHEMA,
            toolchain: first.toolchain.clone(),
            traces: runs.iter().map(|run| run.name.clone()).collect(),
            process: first.process.label(),
            pid: first.process.pid,
            window: Window {
                start_ns: first.window.start,
                end_ns: first.window.end,
                duration_ms: milliseconds(median(runs.iter().map(|run| run.window.length() as f64))),
                start_anchor: settings.anchors.start.clone(),
                end_anchor: settings.anchors.end.clone(),
            },
            revision: sources.revision.clone(),
            detectors: views,
            has_all_rows: true,
            notes,
        })
    }

    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let rows = self.detectors.iter_mut().flat_map(|detector| detector.rows.iter_mut().take(MOST_SHOWN));
        let steps = self.findings.iter_mut().chain([&mut self.verdict]).flat_map(|felt| &mut felt.chain);
        rows.flat_map(|row| &mut row.code)
            .chain(steps.flat_map(|step| &mut step.code))
            .filter_map(|code| code.place.as_mut())
    }

    pub fn rows(&self, id: &str) -> impl Iterator<Item = (RowIx, &RowView)> {
        self.shown_rows().filter(move |((detector, _), _)| self.detectors[*detector].id == id)
    }

    pub fn shown_rows(&self) -> impl Iterator<Item = (RowIx, &RowView)> {
        self.detectors.iter().enumerate().flat_map(|(detector, view)| {
            view.rows.iter().take(MOST_SHOWN).enumerate().map(move |(at, row)| ((detector, at), row))
        })
    }

    pub fn spot(&self, moment: Moment) -> Option<Spot<'_>> {
        Some(match moment {
            Moment::Felt(at) => self.findings.get(at)?.spot(),
            Moment::Step(at, step) => self.findings.get(at)?.chain.get(step)?.spot(self.findings[at].run),
            Moment::Frame(at) => self.frames.get(at)?.spot(),
            Moment::Startup(at) => self.startups.get(at)?.spot(),
        })
    }

    pub fn row(&self, (detector, at): RowIx) -> Option<&RowView> {
        self.detectors.get(detector)?.rows.get(at)
    }
}

/// A detector, and one of its rows.
pub type RowIx = (usize, usize);

/// Something in the report that has its place on the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    Felt(usize),
    /// A step of that one's chain.
    Step(usize, usize),
    Frame(usize),
    Startup(usize),
}

/// Where a [`Moment`] is, in the traces and in the sources.
pub struct Spot<'a> {
    pub run: usize,
    pub during: Interval,
    /// `None` for main.
    pub thread: Option<ThreadIx>,
    pub place: Option<&'a Place>,
}

impl RowView {
    fn new(merged: Merged, is_shown: bool, placer: &Placer) -> Result<Self> {
        let mut code = placer.frames(&merged.typical.code)?;
        if is_shown && merged.typical.is_a_slice {
            code.extend(placer.slice(&merged.typical.location));
        }
        Ok(Self {
            location: merged.typical.location.clone(),
            count: merged.median(|tally| tally.count as i64),
            total_ms: milliseconds(merged.median(|tally| tally.total)),
            max_ms: milliseconds(merged.median(|tally| tally.longest)),
            runs: merged.occurrences.len(),
            spread_ms: merged.spread().map(|total| milliseconds(total as f64)),
            detail: merged.typical.detail.clone(),
            code,
            error_id: merged.typical.error_id.clone(),
            occurrences: merged.occurrences,
        })
    }
}
