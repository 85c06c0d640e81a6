//! One dump's graph, with all that the rules say of its objects. Once it is built, blaming reads no file.

use rustc_hash::FxHashMap;

use super::android::containers::Containers;
use super::android::device::Device;
use super::android::known::Ignored;
use super::android::threads::Threads;
use super::android::verdict::{Judgement, ObjectKind, Verdict};
use super::android::{self, native, roots};
use super::graph::{self, Dominators, Graph, ObjectIx};
use super::hprof::Hprof;
use super::leaks::gather::Placements;
use super::leaks::paths::Paths;
use super::leaks::reference::FieldName;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::code::mapping::Mapping;
use crate::code::ownership::{Owner, Ownership};

/// How every dump of a series is read.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub mapping: Option<&'a Mapping>,
    pub ignored: &'a Ignored,
    pub progress: &'a Progress,
}

pub struct InspectedHeap {
    pub graph: Graph,
    pub facts: Facts,
    pub dominators: Dominators,
    /// Registered native bytes, which retained sizes include.
    pub native: FxHashMap<ObjectIx, u64>,
    pub placements: Placements,
}

pub struct Facts {
    pub device: Device,
    pub threads: Threads,
    pub judgements: FxHashMap<ObjectIx, Judgement>,
    pub containers: Containers,
    pub ignored: Ignored,
    ownership: Ownership,
}

impl Facts {
    pub fn is_the_apps(&self, class: &str) -> bool {
        !class.ends_with("[]") && !class.starts_with('(') && self.ownership.of_class(class) == Owner::App
    }

    /// The runtime's own statics of a class, such as `<loader>` and `$classOverhead`, are in no source.
    pub fn is_the_apps_field(&self, name: &FieldName) -> bool {
        let is_the_runtimes = ["<", "$class", "$staticOverhead"].iter().any(|start| name.field.starts_with(start));
        self.is_the_apps(&name.class) && !is_the_runtimes
    }

    /// The app wrote the field, and so can set it to null.
    pub fn app_can_clear(&self, field: &FieldName) -> bool {
        self.is_the_apps_field(field) && !field.is_a_capture()
    }

    pub fn gone_kind(&self, object: ObjectIx) -> Option<ObjectKind> {
        self.judgements.get(&object).filter(|it| it.verdict == Verdict::Gone).map(|it| it.kind)
    }
}

impl InspectedHeap {
    /// With the paths of this one dump.
    pub fn of(dump: Hprof, reading: Reading) -> Result<(Self, Paths)> {
        let Reading { mapping, ignored, progress } = reading;
        let mut linked = graph::read(dump, mapping, |class, field| ignored.late_round(class, field), progress)?;
        let device = Device::of(&linked.objects);
        let ownership = Ownership::new(device.package.as_deref(), None);
        let threads = Threads::of(&linked.objects, &linked.roots, &ownership, mapping);
        roots::arrange(&mut linked.roots, &linked.objects, &threads);
        progress.step("Finding paths")?;
        let graph = Graph::search(linked)?;
        progress.step("Finding retained sizes")?;
        let measure = || {
            let native = native::sizes(&graph.objects);
            Dominators::of(&graph, &native).map(|dominators| (dominators, native))
        };
        let judge = || {
            let judgements = android::judge_all(&graph);
            let containers = Containers::of(&graph);
            let facts = Facts { device, threads, judgements, containers, ignored: ignored.clone(), ownership };
            Placements::of(&graph, &facts).map(|(placements, paths)| (facts, placements, paths))
        };
        let (measured, judged) = rayon::join(measure, judge);
        let (dominators, native) = measured?;
        let (facts, placements, mut paths) = judged?;
        graph.objects.check()?;
        progress.check()?;
        let heap = Self { graph, facts, dominators, native, placements };
        paths.count(&heap);
        Ok((heap, paths))
    }
}
