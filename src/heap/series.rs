//! A series of dumps by class: what each holds, what changes from one to the next, and what only grows.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::histogram::{Amount, Histogram};
use super::hprof::{Hprof, Space};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::code::mapping::Mapping;
use crate::code::{names, ownership};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    #[default]
    Count,
    Bytes,
}

pub struct Series {
    pub dumps: Vec<DumpTotals>,
    pub steps: Vec<Step>,
    /// What gained most, first.
    pub classes: Vec<ClassSeries>,
    pub doubts: Vec<Doubt>,
}

/// A reason to think that a dump does not follow the one before it. Each has the later dump's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    TakenEarlier(usize),
    OtherBuild(usize),
}

#[derive(Debug, Serialize)]
pub struct DumpTotals {
    pub index: usize,
    pub path: String,
    pub total_shallow_bytes: u64,
    /// Classes that have instances.
    pub class_count: usize,
    pub object_count: u64,
    pub time_ms: u64,
    pub heaps: BTreeMap<Space, Amount>,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub from_index: usize,
    pub to_index: usize,
    /// Every class that changed.
    pub deltas: Vec<Delta>,
}

#[derive(Debug, Serialize)]
pub struct Delta {
    pub class_name: Arc<str>,
    pub count_a: u64,
    pub count_b: u64,
    pub delta_count: i64,
    pub bytes_a: u64,
    pub bytes_b: u64,
    pub delta_bytes: i64,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClassSeries {
    pub class_name: Arc<str>,
    pub counts: Vec<u64>,
    pub bytes: Vec<u64>,
    pub total_delta_count: i64,
    pub total_delta_bytes: i64,
}

pub fn change(from: u64, to: u64) -> i64 {
    (i128::from(to) - i128::from(from)).clamp(-i128::from(i64::MAX), i64::MAX.into()) as i64
}

impl Measure {
    pub fn pick<T>(self, count: T, bytes: T) -> T {
        if self == Self::Count { count } else { bytes }
    }
}

impl ClassSeries {
    pub fn values(&self, measure: Measure) -> &[u64] {
        measure.pick(&self.counts, &self.bytes)
    }

    /// It never falls, and ends higher than it began.
    pub fn only_grows(&self, measure: Measure) -> bool {
        let values = self.values(measure);
        values.is_sorted() && values.first() < values.last()
    }
}

/// All that a series needs of one dump, so that the file need not stay open.
pub struct DumpCount {
    name: String,
    classes: BTreeMap<Arc<str>, Amount>,
    spaces: BTreeMap<Space, Amount>,
    identity: Arc<Identity>,
}

impl DumpCount {
    pub fn of(dump: &Hprof, only: Option<Space>, mapping: Option<&Mapping>, progress: &Progress) -> Result<Self> {
        let Histogram { classes, spaces, shapes } = Histogram::of(dump, only, mapping, progress)?;
        let identity = Arc::new(Identity::new(dump, shapes));
        Ok(Self { name: dump.name.clone(), classes, spaces, identity })
    }
}

/// Takes the dumps one at a time, in their order.
#[derive(Default)]
pub struct SeriesBuilder {
    dumps: Vec<DumpTotals>,
    by_class: BTreeMap<Arc<str>, Vec<Amount>>,
    doubts: Vec<Doubt>,
    previous: Option<Arc<Identity>>,
}

impl SeriesBuilder {
    pub fn add(&mut self, count: &DumpCount) {
        let index = self.dumps.len();
        let mut total = Amount::default();
        for (name, &amount) in &count.classes {
            let amounts = self.by_class.entry(name.clone()).or_default();
            amounts.resize(index, Amount::default());
            amounts.push(amount);
            total += amount;
        }
        if let Some(previous) = self.previous.replace(count.identity.clone()) {
            self.doubts.extend(count.identity.doubts(&previous, index));
        }
        self.dumps.push(DumpTotals {
            index,
            path: count.name.clone(),
            total_shallow_bytes: total.bytes,
            class_count: count.classes.len(),
            object_count: total.count,
            time_ms: count.identity.time_ms,
            heaps: count.spaces.clone(),
        });
    }

    /// At least one dump must have been added.
    pub fn finish(self, by: Measure) -> Series {
        let last = self.dumps.len() - 1;
        let mut classes = Vec::with_capacity(self.by_class.len());
        for (class_name, mut amounts) in self.by_class {
            amounts.resize(last + 1, Amount::default());
            classes.push(ClassSeries {
                class_name,
                counts: amounts.iter().map(|it| it.count).collect(),
                bytes: amounts.iter().map(|it| it.bytes).collect(),
                total_delta_count: change(amounts[0].count, amounts[last].count),
                total_delta_bytes: change(amounts[0].bytes, amounts[last].bytes),
            });
        }
        let steps = (0..last).map(|from| Step::of(&classes, from, by)).collect();
        classes.sort_by_key(|it| Reverse((by.pick(it.total_delta_count, it.total_delta_bytes), it.values(by)[last])));
        Series { dumps: self.dumps, steps, classes, doubts: self.doubts }
    }
}

impl Step {
    fn of(classes: &[ClassSeries], from: usize, by: Measure) -> Self {
        let delta = |class: &ClassSeries| {
            let count_a = class.counts[from];
            let count_b = class.counts[from + 1];
            let bytes_a = class.bytes[from];
            let bytes_b = class.bytes[from + 1];
            Delta {
                class_name: class.class_name.clone(),
                count_a,
                count_b,
                delta_count: change(count_a, count_b),
                bytes_a,
                bytes_b,
                delta_bytes: change(bytes_a, bytes_b),
            }
        };
        let mut deltas: Vec<_> =
            classes.iter().map(delta).filter(|it| it.delta_count != 0 || it.delta_bytes != 0).collect();
        deltas.sort_by_key(|it| Reverse(by.pick(it.delta_count, it.delta_bytes)));
        Self { from_index: from, to_index: from + 1, deltas }
    }
}

/// What tells whether two dumps belong to one series.
pub struct Identity {
    time_ms: u64,
    is_android: bool,
    /// Each one's name and instance size.
    app_classes: FxHashSet<(Arc<str>, u32)>,
}

impl Identity {
    pub fn new(dump: &Hprof, mut shapes: FxHashSet<(Arc<str>, u32)>) -> Self {
        shapes.retain(|(name, _)| {
            ownership::listed(name).is_none() && !name.ends_with("[]") && !names::is_lambda_class(name)
        });
        Self { time_ms: dump.time_ms, is_android: dump.is_android, app_classes: shapes }
    }

    /// `index` is this dump's.
    pub fn doubts(&self, previous: &Self, index: usize) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        if self.is_earlier_than(previous) {
            doubts.push(Doubt::TakenEarlier(index));
        }
        if self.is_other_build_than(previous) {
            doubts.push(Doubt::OtherBuild(index));
        }
        doubts
    }

    fn is_earlier_than(&self, other: &Self) -> bool {
        self.time_ms > 0 && self.time_ms < other.time_ms
    }

    /// Classes are loaded and hardly ever unloaded, so within a build the smaller set is inside the larger.
    fn is_other_build_than(&self, other: &Self) -> bool {
        let fewer = self.app_classes.len().min(other.app_classes.len());
        let shared = self.app_classes.intersection(&other.app_classes).count();
        5 * (fewer - shared) > fewer || self.is_android != other.is_android
    }
}
