//! What holds the memory over a series: the paths of every dump, and the inspected graph of the last.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{ObjectIx, Objects};
use super::histogram::Amount;
use super::hprof::Hprof;
use super::inspected::{InspectedHeap, Reading};
use super::leaks::paths::Paths;
use super::series::{Doubt, Identity};
use crate::base::error::{Error, Result};
use crate::base::text::listing;
use crate::code::names;

const CLASS_OBJECTS: &str = "java.lang.Class";

pub struct Holdings {
    /// Each dump's name.
    pub names: Vec<String>,
    pub paths: Paths,
    pub last: InspectedHeap,
    identities: Vec<Arc<Identity>>,
    class_retained: OnceLock<FxHashMap<Arc<str>, u64>>,
}

/// Of the last dump.
#[derive(Default)]
pub struct Totals {
    pub reachable: Amount,
    /// Garbage, or held only through weak, soft, phantom or finalizer references.
    pub not_held: Amount,
    pub native_bytes: u64,
}

/// The names of some classes.
pub type ClassNames = FxHashSet<Arc<str>>;

impl Holdings {
    /// Adds `dumps` to the paths of an `earlier` series, if there is one. The last is read beside the others, which
    /// take turns, so there are two graphs at most.
    pub fn of<T: Sync>(
        earlier: Option<&Self>,
        dumps: &[T],
        open: impl Fn(&T) -> Result<Hprof> + Sync,
        reading: Reading,
    ) -> Result<Self> {
        let (last, others) = dumps.split_last().ok_or_else(|| Error::new("there is no heap dump", "Name one."))?;
        let inspect = |dump: &T| InspectedHeap::of(open(dump)?, reading);
        let label = |heap: &InspectedHeap| {
            let Objects { dump, classes, .. } = &heap.graph.objects;
            (dump.name.clone(), Arc::new(Identity::new(dump, classes.shapes())))
        };
        let read_others = || -> Result<_> {
            let mut labels: (Vec<_>, Vec<_>) =
                earlier.map(|earlier| (earlier.names.clone(), earlier.identities.clone())).unwrap_or_default();
            let mut series = earlier.map(|earlier| earlier.paths.clone()).unwrap_or_default();
            for dump in others {
                let (heap, paths) = inspect(dump)?;
                labels.extend([label(&heap)]);
                series = paths.after(&series);
            }
            Ok((labels, series))
        };
        let (others, last) = std::thread::scope(|scope| {
            let others = scope.spawn(read_others);
            let last = inspect(last);
            (others.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), last)
        });
        let (mut labels, series) = others?;
        let (last, paths) = last?;
        labels.extend([label(&last)]);
        let (names, identities) = labels;
        Ok(Self { names, paths: paths.after(&series), last, identities, class_retained: OnceLock::new() })
    }

    /// Walks the whole dominator tree, so that [`Self::class_retained`] has its answer.
    pub fn measure_classes(&self) -> Result<()> {
        if self.class_retained.get().is_none() {
            let sizes = super::explore::classes::retained(&self.last)?;
            self.class_retained.get_or_init(|| sizes);
        }
        Ok(())
    }

    /// For each class of the last dump.
    pub fn class_retained(&self) -> Option<&FxHashMap<Arc<str>, u64>> {
        self.class_retained.get()
    }

    /// Why the dumps may not belong together.
    pub fn doubts(&self) -> Vec<Doubt> {
        self.identities.windows(2).zip(1..).flat_map(|(pair, index)| pair[1].doubts(&pair[0], index)).collect()
    }

    pub fn totals(&self) -> Totals {
        let objects = &self.last.graph.objects;
        let mut reachable = Amount::default();
        for path in &self.paths.all {
            reachable += Amount { count: path.last().count, bytes: path.last().shallow };
        }
        let not_held = Amount {
            count: objects.tags.len() as u64 - reachable.count,
            bytes: objects.total_size() - reachable.bytes,
        };
        Totals { reachable, not_held, native_bytes: self.last.native.values().sum() }
    }

    /// Of these classes' instances.
    pub fn totals_of(&self, classes: &ClassNames) -> Totals {
        let graph = &self.last.graph;
        let is_wanted_class: Vec<_> =
            graph.objects.classes.indexed().map(|(_, it)| classes.contains(&it.name)).collect();
        let wants_classes = classes.contains(CLASS_OBJECTS);
        let tags = &*graph.objects.tags;
        let is_counted = |object: ObjectIx| {
            if tags[object].is_class_object() { wants_classes } else { is_wanted_class[tags[object].class()] }
        };
        let mut totals = Totals::default();
        for object in graph.objects.all().filter(|&object| is_counted(object)) {
            let amount = Amount { count: 1, bytes: graph.objects.size(object) };
            if graph.is_reached(object) {
                totals.reachable += amount;
            } else {
                totals.not_held += amount;
            }
        }
        for (&object, bytes) in &self.last.native {
            if is_counted(object) {
                totals.native_bytes += bytes;
            }
        }
        totals
    }
}

/// The one class that the user's name for it can mean, and its subclasses.
pub fn class_family(objects: &Objects, name: &str) -> Result<ClassNames> {
    let all = || objects.classes.indexed().map(|(_, class)| &*class.name).chain([CLASS_OBJECTS]);
    let is_short_for = |class: &&str| names::simple(class) == name || class.rsplit('$').next() == Some(name);
    let mut found: Vec<_> = all().filter(|class| *class == name).collect();
    if found.is_empty() {
        found.extend(all().filter(is_short_for));
    }
    found.sort_unstable();
    found.dedup();
    let error = match *found.as_slice() {
        [only] => {
            let kin = objects.classes.indexed().filter(|(class, _)| objects.classes.extends(*class, &[only]));
            return Ok(kin.map(|(_, class)| class.name.clone()).chain([only.into()]).collect());
        }
        [] => Error::new(
            format!("it has no class `{name}`"),
            "`defrost heap` lists the classes; an obfuscated build needs --mapping.",
        ),
        _ => {
            Error::new(format!("several classes are called `{name}`"), format!("Pass one of {}.", listing(&found, 10)))
        }
    };
    Err(error.in_file(&objects.dump.name))
}
