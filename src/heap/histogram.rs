//! Objects and bytes by class, in one pass on every core.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::classes::Classes;
use super::hprof::{ClassDump, Hprof, Space, Type, Visitor};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::code::mapping::Mapping;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Amount {
    pub count: u64,
    pub bytes: u64,
}

impl std::ops::AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.bytes = self.bytes.saturating_add(other.bytes);
    }
}

pub struct Histogram {
    /// Classes of one name are merged. Garbage counts too.
    pub classes: BTreeMap<Arc<str>, Amount>,
    /// The whole dump, whichever space `classes` is narrowed to.
    pub spaces: BTreeMap<Space, Amount>,
    /// Each loaded class's name and instance size, by which two builds are told apart.
    pub shapes: FxHashSet<(Arc<str>, u32)>,
}

/// What one space of one piece holds. Sizes wait until every class is known: instances can come first.
#[derive(Default)]
struct Tally {
    instances: FxHashMap<u64, u64>,
    /// The count and the total length.
    object_arrays: FxHashMap<u64, (u64, u64)>,
    primitive_arrays: [(u64, u64); 8],
    classes: Vec<ClassDump>,
}

/// A piece's runs of objects. Its first is in whatever space the piece before it ended in.
#[derive(Default)]
struct Counter {
    done: Vec<(Option<Space>, Tally)>,
    space: Option<Space>,
    tally: Tally,
}

impl Visitor for Counter {
    fn space(&mut self, space: Space) {
        if self.space != Some(space) {
            self.done.push((self.space.replace(space), std::mem::take(&mut self.tally)));
        }
    }

    fn class(&mut self, class: ClassDump) {
        self.tally.classes.push(class);
    }

    #[inline(always)]
    fn instance(&mut self, _: u64, class: u64, _: &[u8]) {
        *self.tally.instances.entry(class).or_default() += 1;
    }

    fn object_array(&mut self, _: u64, class: u64, length: u32) {
        let (count, elements) = self.tally.object_arrays.entry(class).or_default();
        *count += 1;
        *elements += u64::from(length);
    }

    #[inline(always)]
    fn primitive_array(&mut self, _: u64, element: Type, length: u32, _: Option<u64>) {
        let (count, elements) = &mut self.tally.primitive_arrays[Classes::of_array(element).0 as usize];
        *count += 1;
        *elements += u64::from(length);
    }
}

/// Runs `work` on each piece on every core, and keeps the results in the file's order.
pub fn each_piece<T: Send>(
    dump: &Hprof,
    step: &str,
    progress: &Progress,
    work: impl Fn(&std::ops::Range<u64>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let done = AtomicU64::new(0);
    let work = |piece: &std::ops::Range<u64>| {
        progress
            .advance(step, done.fetch_add(piece.end - piece.start, Ordering::Relaxed), dump.size())
            .and_then(|()| work(piece))
    };
    // Collected twice, so that the error is the file's first whichever thread met one first.
    dump.pieces.par_iter().map(work).collect::<Vec<_>>().into_iter().collect()
}

impl Histogram {
    pub fn of(dump: &Hprof, only: Option<Space>, mapping: Option<&Mapping>, progress: &Progress) -> Result<Self> {
        let count = |piece: &_| {
            let mut counter = Counter::default();
            dump.walk(piece, &mut counter)?;
            counter.done.push((counter.space, counter.tally));
            Ok(counter.done)
        };
        let runs: Vec<_> =
            each_piece(dump, &format!("Counting {}", dump.name), progress, count)?.into_iter().flatten().collect();
        let dumped: Vec<_> = runs.iter().flat_map(|(_, tally)| tally.classes.iter().cloned()).collect();
        let classes = Classes::new(dump, &dumped, mapping);
        let mut by_class = vec![Amount::default(); classes.indexed().count()];
        let mut spaces = BTreeMap::<_, Amount>::new();
        let mut class_objects = Amount::default();
        let mut space = Space::default();
        for (named, tally) in &runs {
            space = named.unwrap_or(space);
            // Each class's count, and the bytes of its elements.
            let instances = tally.instances.iter().map(|(&id, &count)| (classes.with_id(id), count, 0));
            let object_arrays = tally
                .object_arrays
                .iter()
                .map(|(&id, &(count, length))| (classes.with_id(id), count, length * dump.id_size as u64));
            let primitive_arrays = Type::PRIMITIVES
                .iter()
                .zip(tally.primitive_arrays)
                .map(|(&it, (count, length))| (Classes::of_array(it), count, length * it.size(0) as u64));
            let objects = instances.chain(object_arrays).chain(primitive_arrays).map(|(class, count, elements)| {
                let bytes = count * u64::from(classes.get(class).instance_size) + elements;
                (Some(class), Amount { count, bytes })
            });
            let own = tally.classes.iter().map(|class| {
                (None, Amount { count: 1, bytes: classes.get(classes.with_id(class.id)).own_size.into() })
            });
            for (class, amount) in objects.chain(own).filter(|(_, amount)| amount.count > 0) {
                *spaces.entry(space).or_default() += amount;
                if only.is_none_or(|only| only == space) {
                    *class.map_or(&mut class_objects, |class| &mut by_class[class]) += amount;
                }
            }
        }
        let mut merged: BTreeMap<Arc<str>, Amount> = BTreeMap::new();
        let named = classes
            .indexed()
            .map(|(_, class)| class.name.clone())
            .zip(by_class)
            .chain([("java.lang.Class".into(), class_objects)]);
        for (name, amount) in named.filter(|(_, amount)| amount.count > 0) {
            *merged.entry(name).or_default() += amount;
        }
        Ok(Self { classes: merged, spaces, shapes: classes.shapes() })
    }
}
