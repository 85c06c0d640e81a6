//! The synthetic evidence, read once for all the claims.

use std::fmt::Debug;

use super::planted;
use crate::error::Result;
use crate::progress::Progress;
use crate::report::trace::{RowView, Run, Settings, TraceReport};
use crate::trace::detectors::Detector;
use crate::trace::engine::Engine;
use crate::trace::scope::Anchors;

pub type Outcome = std::result::Result<(), String>;

pub struct Bench {
    pub trace: TraceReport,
}

impl Bench {
    pub fn new(engine: &Engine, detectors: &[Detector], progress: &Progress) -> Result<Self> {
        let name = "the planted trace";
        let (trace, toolchain) = engine.read(&planted::trace(true).into(), name, progress)?;
        let anchor = Some(planted::ANCHOR.to_owned());
        let settings = Settings {
            anchors: Anchors { start: anchor.clone(), end: anchor },
            process: Some(planted::APP.to_owned()),
            ..Settings::default()
        };
        Ok(Self {
            trace: TraceReport::new(&[Run::of(name.to_owned(), (&trace, toolchain), detectors, &settings)?], &settings),
        })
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

pub fn same<T: Debug + PartialEq>(found: T, expected: T) -> Outcome {
    if found == expected { Ok(()) } else { Err(format!("found {found:?}, expected {expected:?}")) }
}

pub fn says(text: &str, words: &str) -> Outcome {
    if text.contains(words) { Ok(()) } else { Err(format!("{text:?} does not say {words:?}")) }
}
