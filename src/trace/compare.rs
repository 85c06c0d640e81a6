//! What moved between two saved reports, by more than their runs differ among themselves.

use std::collections::{HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::detectors::{self, Measures};
use crate::base::error::{Error, Result};

/// The latest `schema` of a saved report that this release can read.
const NEWEST_SCHEMA: u64 = 1;
/// A change must pass both, because a single run has no spread to go by.
const FLOOR_MS: f64 = 5.0;
const FLOOR_SHARE: f64 = 0.1;
/// How many rows of a run a report without `has_all_rows` kept.
const ROWS_IF_CUT: usize = 20;

/// The part of `defrost analyze --json` that a comparison needs. Later releases must keep reading it.
#[derive(Deserialize)]
pub struct Saved {
    traces: Vec<String>,
    process: String,
    toolchain: serde_json::Map<String, serde_json::Value>,
    detectors: Vec<SavedDetector>,
    #[serde(default)]
    has_all_rows: bool,
}

#[derive(Deserialize)]
struct SavedDetector {
    id: String,
    recorded: bool,
    thresholds: serde_json::Value,
    rows: Vec<SavedRow>,
}

#[derive(Deserialize)]
struct SavedRow {
    location: String,
    total_ms: f64,
    runs: usize,
    spread_ms: [f64; 2],
}

#[derive(Default)]
pub struct Comparison {
    /// The largest first.
    pub changes: Vec<Change>,
    pub unchanged: usize,
    pub caveats: Vec<Caveat>,
}

#[derive(Serialize)]
pub struct Change {
    pub detector: String,
    pub location: String,
    pub change: Direction,
    pub before_ms: Option<f64>,
    pub after_ms: Option<f64>,
    pub delta_ms: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    Grew,
    Shrank,
    Appeared,
    Vanished,
}

/// Why the two reports may not be comparable.
pub enum Caveat {
    OtherProcess { before: String, after: String },
    OtherEngine,
    SingleRun,
    RanOnOneSide { detector: String },
    OtherThresholds { detector: String },
    CutRows { detector: String },
}

impl Saved {
    pub fn parse(text: &str) -> Result<Self> {
        let not_ours = |error: serde_json::Error| {
            Error::new(
                format!("this is no saved trace report ({error})"),
                "Save one with `defrost analyze TRACE... --json-out FILE`.",
            )
        };
        let json: serde_json::Value = serde_json::from_str(text).map_err(not_ours)?;
        if let Some(schema) = json["schema"].as_u64()
            && schema > NEWEST_SCHEMA
        {
            return Err(Error::new(format!("it has schema {schema}, which is a later release's"), "Update defrost."));
        }
        serde_json::from_value(json).map_err(not_ours)
    }

    /// The most time that a row which is not listed can have had.
    fn longest_unlisted(&self, detector: &SavedDetector) -> f64 {
        if self.has_all_rows {
            return 0.0;
        }
        let mut longest: Vec<_> = detector.rows.iter().map(|row| row.spread_ms[1]).collect();
        longest.sort_by(|a, b| b.total_cmp(a));
        longest.get(ROWS_IF_CUT - 1).copied().unwrap_or(0.0)
    }
}

impl Direction {
    pub fn is_regression(self) -> bool {
        matches!(self, Self::Grew | Self::Appeared)
    }
}

impl Comparison {
    pub fn new(before: &Saved, after: &Saved) -> Self {
        let mut comparison = Self::default();
        if before.process != after.process {
            comparison
                .caveats
                .push(Caveat::OtherProcess { before: before.process.clone(), after: after.process.clone() });
        }
        if ["engine", "trace_processor"].iter().any(|key| before.toolchain.get(*key) != after.toolchain.get(*key)) {
            comparison.caveats.push(Caveat::OtherEngine);
        }
        if before.traces.len().min(after.traces.len()) < 2 {
            comparison.caveats.push(Caveat::SingleRun);
        }
        for new in &after.detectors {
            match before.detectors.iter().find(|old| old.id == new.id && old.recorded == new.recorded) {
                Some(old) => comparison.add(old, new, [before, after]),
                None => comparison.caveats.push(Caveat::RanOnOneSide { detector: new.id.clone() }),
            }
        }
        comparison.changes.sort_by(|a, b| b.delta_ms.abs().total_cmp(&a.delta_ms.abs()));
        comparison
    }

    fn add(&mut self, old: &SavedDetector, new: &SavedDetector, [before, after]: [&Saved; 2]) {
        if old.thresholds != new.thresholds {
            self.caveats.push(Caveat::OtherThresholds { detector: new.id.clone() });
        }
        let measures = detectors::with_id(&new.id).map_or(Measures::Time, |detector| detector.measures);
        let unlisted_before = before.longest_unlisted(old);
        let unlisted_after = after.longest_unlisted(new);
        if unlisted_before > 0.0 || unlisted_after > 0.0 {
            self.caveats.push(Caveat::CutRows { detector: new.id.clone() });
        }
        for (was, is) in pairs(&old.rows, &new.rows, measures) {
            let before_ms = was.map(|row| row.total_ms);
            let after_ms = is.map(|row| row.total_ms);
            let delta_ms = ((after_ms.unwrap_or(0.0) - before_ms.unwrap_or(0.0)) * 1000.0).round() / 1000.0;
            let is_large = passes_floors(delta_ms, before_ms.unwrap_or(0.0));
            // A time that only some runs have comes and goes by chance; an occurrence counts even once.
            let is_regular = |row: &SavedRow, report: &Saved, unlisted: f64| {
                let stands_out = row.spread_ms[0] >= unlisted && passes_floors(row.total_ms - unlisted, unlisted);
                measures == Measures::Occurrence || (stands_out && 2 * row.runs > report.traces.len())
            };
            let change = match (was, is) {
                (Some(was), Some(is)) if is_large && is.spread_ms[0] > was.spread_ms[1] => Direction::Grew,
                (Some(was), Some(is)) if is_large && is.spread_ms[1] < was.spread_ms[0] => Direction::Shrank,
                (None, Some(is)) if is_regular(is, after, unlisted_before) => Direction::Appeared,
                (Some(was), None) if is_regular(was, before, unlisted_after) => Direction::Vanished,
                _ => {
                    self.unchanged += 1;
                    continue;
                }
            };
            let location = is.or(was).map(|row| row.location.clone()).unwrap_or_default();
            self.changes.push(Change { detector: new.id.clone(), location, change, before_ms, after_ms, delta_ms });
        }
    }
}

fn passes_floors(delta_ms: f64, before_ms: f64) -> bool {
    delta_ms.abs() >= FLOOR_MS.max(FLOOR_SHARE * before_ms)
}

/// A row before and the same row after, either of which may be absent.
type Pair<'a> = (Option<&'a SavedRow>, Option<&'a SavedRow>);

fn pairs<'a>(old: &'a [SavedRow], new: &'a [SavedRow], measures: Measures) -> Vec<Pair<'a>> {
    let key = |row: &'a SavedRow| if measures == Measures::Occurrence { "" } else { row.location.as_str() };
    let mut waiting: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for (at, row) in old.iter().enumerate() {
        waiting.entry(key(row)).or_default().push_back(at);
    }
    let mut unmatched: Vec<_> = old.iter().map(Some).collect();
    let mut pairs = Vec::new();
    for row in new {
        let same = waiting.get_mut(key(row)).and_then(VecDeque::pop_front);
        pairs.push((same.and_then(|at| unmatched[at].take()), Some(row)));
    }
    pairs.extend(unmatched.into_iter().flatten().map(|row| (Some(row), None)));
    pairs
}
