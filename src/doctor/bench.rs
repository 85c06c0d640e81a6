//! The synthetic evidence, read once for all the claims. It is written to files and loaded as any evidence is.

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{planted, scenes};
use crate::anr::scene::Choice;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::progress::Progress;
use crate::code::mapping::Mappings;
use crate::demo;
use crate::heap::series::Measure;
use crate::input::Kind;
use crate::investigation::Request;
use crate::investigation::loader::{HeapOptions, LeakOptions, Loader, TraceOptions};
use crate::report::anr::AnrReport;
use crate::report::heap::HeapReport;
use crate::report::leaks::LeakReport;
use crate::report::trace::{RowView, Symptom, TraceReport};
use crate::source::{Build, Workspace};
use crate::trace::detectors::{self, Detector};
use crate::trace::engine::Engine;
use crate::trace::runs::{Run, RunSettings};
use crate::trace::scope::Anchors;
use crate::trace::startups::Temperature;

pub type Outcome = std::result::Result<(), String>;

pub struct Bench {
    pub trace: TraceReport,
    /// The report on each app of [`scenes`].
    scenes: HashMap<&'static str, TraceReport>,
    pub anr: AnrReport,
    /// The same freeze in a minified build, retraced.
    pub retraced: AnrReport,
    pub heap: HeapReport,
    pub leaks: LeakReport,
}

/// A request whose files are in a folder of their own, which goes with it.
struct Scratch {
    folder: TempDir,
    request: Request,
}

impl Scratch {
    fn new() -> Result<Self> {
        let folder = tempfile::tempdir().map_err(|error| Error::writing(std::env::temp_dir().display(), &error))?;
        let request = Request { root: folder.path().to_owned(), ..Request::default() };
        Ok(Self { folder, request })
    }

    fn add(&mut self, kind: Kind, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.folder.path().join(format!("planted-{}", self.request.evidence.len()));
        files::write_whole(&path, bytes)?;
        self.request.add_as(kind, std::slice::from_ref(&path))?;
        Ok(path)
    }
}

const WHOLE_HEAP: HeapOptions = HeapOptions { space: None, diff_by: Measure::Count };

impl Bench {
    pub fn new(engine: &Engine, detectors: &[Detector], progress: &Progress) -> Result<Self> {
        let mut scratch = Scratch::new()?;
        scratch.add(Kind::Trace, &planted::trace(true))?;
        for index in 0..3 {
            scratch.add(Kind::Heap, &demo::heap_dump(index))?;
        }
        let anchor = Some(planted::ANCHOR.to_owned());
        scratch.request.config.anchors = Anchors { start: anchor.clone(), end: anchor };
        scratch.request.choice.process = Some(planted::APP.to_owned());
        scratch.request.engine = engine.clone();
        let loader = Loader::new(&scratch.request, progress);
        let all_suspects = LeakOptions {
            class: None,
            top: usize::MAX,
            build: Build::default(),
            is_browsed: false,
            announces_doubts: false,
        };
        Ok(Self {
            trace: loader.traces(TraceOptions { detectors, ..TraceOptions::default() })?.report,
            scenes: scene_reports(engine, progress)?,
            anr: report_on(demo::text("evidence/anr.txt"), None)?,
            retraced: report_on(demo::text("evidence/anr-minified.txt"), Some(demo::text("evidence/mapping.txt")))?,
            heap: loader.heap(WHOLE_HEAP)?,
            leaks: loader.leaks(all_suspects)?.report,
        })
    }

    pub fn scene(&self, scene: &str) -> &TraceReport {
        &self.scenes[scene]
    }

    /// The app's verdict is of this kind, and has all of these words.
    pub fn judges(&self, scene: &str, kind: Symptom, words: &[&str]) -> Outcome {
        let verdict = &self.scene(scene).findings[0];
        words.iter().try_for_each(|words| says(&verdict.summary.plain(), words))?;
        same(verdict.kind, kind)
    }

    /// Each launch's kind, and its times in all, to the first frame and to fully drawn.
    pub fn launches(&self, scene: &str) -> Vec<(Option<Temperature>, [Option<f64>; 3])> {
        let startups = self.scene(scene).startups.iter();
        startups.map(|it| (it.temperature, [Some(it.total_ms), it.first_frame_ms, it.fully_drawn_ms])).collect()
    }

    fn row(&self, detector: &str, location: &str) -> Option<&RowView> {
        self.trace.rows(detector).map(|(_, row)| row).find(|row| row.location == location)
    }

    /// The detector has these rows, with these totals in milliseconds, and no others.
    pub fn finds_only(&self, detector: &str, expected: &[(&str, f64)]) -> Outcome {
        same(
            self.trace.rows(detector).map(|(_, row)| (row.location.as_str(), row.total_ms)).collect::<Vec<_>>(),
            expected.to_vec(),
        )
    }

    pub fn finds(&self, detector: &str, location: &str, total_ms: f64, words: &str) -> Outcome {
        let row = self.row(detector, location).ok_or_else(|| format!("there is no row for {location}"))?;
        let text = std::iter::once(row.detail.plain())
            .chain(row.code.iter().map(|code| code.describe().plain()))
            .collect::<Vec<_>>()
            .join("; ");
        same(row.total_ms, total_ms).and_then(|()| says(&text, words))
    }

    pub fn passes_over(&self, detector: &str, locations: &[&str]) -> Outcome {
        same(locations.iter().filter(|location| self.row(detector, location).is_some()).collect::<Vec<_>>(), Vec::new())
    }
}

/// The trace is read once, since Perfetto's engine is slow to start.
fn scene_reports(engine: &Engine, progress: &Progress) -> Result<HashMap<&'static str, TraceReport>> {
    let scratch = Scratch::new()?;
    let sources = Workspace::new(scratch.folder.path()).as_they_are(Vec::new());
    let (trace, toolchain) = engine.read(&scenes::trace().into(), "the planted scenes", progress)?;
    let report = |&(scene, _): &(&'static str, _)| {
        let settings = RunSettings { process: Some(scenes::app(scene)), ..RunSettings::default() };
        let run = Run::of(scene.to_owned(), &trace, toolchain.clone(), &detectors::ALL, &settings)?;
        Ok((scene, TraceReport::new(&[run], &settings, &Mappings::default(), &sources)?))
    };
    scenes::ALL.iter().map(report).collect()
}

pub fn same<T: Debug + PartialEq>(found: T, expected: T) -> Outcome {
    if found == expected { Ok(()) } else { Err(format!("found {found:?}, expected {expected:?}")) }
}

pub fn says(text: &str, words: &str) -> Outcome {
    if text.contains(words) { Ok(()) } else { Err(format!("{text:?} does not say {words:?}")) }
}

pub fn report_on(text: &str, mapping: Option<&str>) -> Result<AnrReport> {
    let mut scratch = Scratch::new()?;
    let path = scratch.add(Kind::Text, text.as_bytes())?;
    if let Some(mapping) = mapping {
        scratch.add(Kind::Mapping, mapping.as_bytes())?;
    }
    Ok(Loader::new(&scratch.request, &Progress::silent()).freeze(&path, &Choice::default())?.report)
}

pub fn count_dump(bytes: &[u8]) -> Result<HeapReport> {
    let mut scratch = Scratch::new()?;
    scratch.add(Kind::Heap, bytes)?;
    Loader::new(&scratch.request, &Progress::silent()).heap(WHOLE_HEAP)
}

/// The demo's report with one thing changed.
pub fn altered(from: &str, to: &str, check: impl Fn(AnrReport) -> Outcome) -> Outcome {
    check(report_on(&demo::text("evidence/anr.txt").replace(from, to), None).map_err(|error| error.to_string())?)
}
