//! The detectors. Each is one file: what it needs, its thresholds, its rule and its sentence.

mod anr;
mod anr_risk;
mod app_init;
mod binder_txn;
mod composables;
mod frame_jank;
mod gc_pressure;
mod io_wait;
mod main_thread_block;
mod main_thread_outlier;
mod main_thread_waits;
mod monitor_contention;
mod recorded;
mod repeated_work;
mod runnable_starvation;
mod uninstrumented_cpu;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use frame_jank::DETECTOR as FRAME_JANK;
pub use recorded::Needs;

use super::model::{Interval, MILLISECOND, ThreadIx};
use super::scope::Scope;
use super::slice_names::{family, is_collection, is_lock_wait};
use crate::base::text::{Prose, prose};
use crate::code::frame::JavaFrame;

pub const ALL: [Detector; 15] = [
    anr::DETECTOR,
    anr_risk::DETECTOR,
    monitor_contention::DETECTOR,
    binder_txn::DETECTOR,
    io_wait::DETECTOR,
    main_thread_waits::DETECTOR,
    app_init::DETECTOR,
    main_thread_block::DETECTOR,
    main_thread_outlier::DETECTOR,
    composables::DETECTOR,
    frame_jank::DETECTOR,
    gc_pressure::DETECTOR,
    repeated_work::DETECTOR,
    runnable_starvation::DETECTOR,
    uninstrumented_cpu::DETECTOR,
];

#[derive(Clone, Copy, Debug)]
pub struct Detector {
    pub id: &'static str,
    pub title: &'static str,
    needs: &'static [Needs],
    /// Each name in the config, and its default.
    pub thresholds: &'static [(&'static str, f64)],
    pub rule: fn(&Scope, &Thresholds) -> Vec<Observation>,
    /// The thresholds that `calibrate` proposes, and what each is held against.
    pub calibrated: &'static [(&'static str, Figure)],
    /// Whether a slice can become one of its rows.
    pub sees: fn(&Seen) -> bool,
    pub measures: Measures,
    /// One of its rows, for a title.
    pub sentence: fn(&RowWords) -> Prose,
}

/// What a detector has unless its file says otherwise.
const ORDINARY: Detector = Detector {
    id: "",
    title: "",
    needs: &[],
    thresholds: &[],
    rule: |_, _| Vec::new(),
    calibrated: &[],
    sees: |_| false,
    measures: Measures::Time,
    sentence: |row| prose!("{}: {}, {}", row.title, row.location, row.total),
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Count,
    Total,
    Longest,
    /// The length of the stretch that a row is a part of.
    Stretch,
}

/// A slice, as far as it decides which detectors look at it.
pub struct Seen<'a> {
    pub name: &'a str,
    pub is_on_main: bool,
    pub is_nested: bool,
    pub is_in_bind_application: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measures {
    /// Rows of two reports are matched by location, and compared by their times.
    Time,
    /// Rows have no time, and their locations differ at each occurrence. What matters is whether there is one.
    Occurrence,
}

/// The parts of a row, ready for a sentence.
pub struct RowWords<'a> {
    pub title: &'static str,
    pub location: Prose,
    pub total: String,
    pub detail: &'a Prose,
}

pub fn with_id(id: &str) -> Option<&'static Detector> {
    ALL.iter().find(|detector| detector.id == id)
}

/// The config's `detectors` section: by detector, then by threshold.
pub type Overrides = BTreeMap<String, BTreeMap<String, f64>>;

#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Thresholds(pub BTreeMap<&'static str, f64>);

impl Thresholds {
    pub fn number(&self, name: &str) -> f64 {
        self.0[name]
    }

    /// A threshold that is given in milliseconds, in nanoseconds.
    pub fn time(&self, name: &str) -> i64 {
        (self.0[name] * MILLISECOND as f64) as i64
    }
}

/// One thing that a detector found in one trace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    /// What it is about. Rows of different runs are matched by this.
    pub location: String,
    pub tally: Tally,
    pub detail: Prose,
    /// Frames that it names, each with its part: `owner`, `waiter`.
    pub code: Vec<(&'static str, JavaFrame)>,
    /// Its location is a slice's name, which the sources may have.
    pub is_a_slice: bool,
    /// The thread at the other end of a wait.
    pub counterpart: Option<ThreadIx>,
    pub error_id: Option<String>,
}

/// Occurrences of one thing, and the longest of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub count: usize,
    pub total: i64,
    pub longest: i64,
    /// Where the longest is.
    pub thread: Option<ThreadIx>,
    pub at: Interval,
}

impl Tally {
    /// Adds `time`, which was spent during `at`. Returns whether it is the longest so far.
    fn add(&mut self, thread: ThreadIx, at: Interval, time: i64) -> bool {
        let is_longest = self.count == 0 || time > self.longest;
        self.count += 1;
        self.total = self.total.saturating_add(time);
        if is_longest {
            self.longest = time;
            self.thread = Some(thread);
            self.at = at;
        }
        is_longest
    }

    fn of(thread: ThreadIx, at: Interval) -> Self {
        Self { count: 1, total: at.length(), longest: at.length(), thread: Some(thread), at }
    }
}

impl Observation {
    fn new(location: impl Into<String>, tally: Tally, detail: impl Into<Prose>) -> Self {
        Self { location: location.into(), tally, detail: detail.into(), ..Self::default() }
    }

    fn of_slice(name: impl Into<String>, tally: Tally, detail: impl Into<Prose>) -> Self {
        Self { is_a_slice: true, ..Self::new(name, tally, detail) }
    }
}

impl Detector {
    pub fn thresholds(&self, overrides: &Overrides) -> Thresholds {
        let chosen = |&(name, default): &(&'static str, f64)| {
            (name, overrides.get(self.id).and_then(|own| own.get(name)).copied().unwrap_or(default))
        };
        Thresholds(self.thresholds.iter().map(chosen).collect())
    }

    /// Its rows, the longest first, or what the trace would have had to record.
    pub fn run(&self, scope: &Scope, overrides: &Overrides) -> Result<Vec<Observation>, Needs> {
        if let Some(&missing) = self.needs.iter().find(|needs| !needs.is_met(scope)) {
            return Err(missing);
        }
        let mut rows = (self.rule)(scope, &self.thresholds(overrides));
        rows.sort_by_key(|row| Reverse(row.tally.total));
        Ok(rows)
    }
}

/// Slices of these kinds have a detector of their own, so the general ones leave them to it.
fn has_own_detector(name: &str) -> bool {
    name.starts_with("binder ") || is_lock_wait(name) || is_collection(name)
}
