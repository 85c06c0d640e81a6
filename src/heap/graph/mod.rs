//! The object graph of one dump, in flat arrays: who holds each object, who dominates it, and what it retains.
//!
//! The file is read twice. Most objects have one referrer, so once they are searched the graph is kept as a tree of
//! shortest paths and a short list of the other references.

mod column;
mod dominators;
mod ids;
mod lengauer_tarjan;
mod read;
mod record;
mod referrers;
mod search;

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use column::Sizes;
pub use column::{Bits, Column};
pub use dominators::Dominators;
use ids::Ids;
pub use read::read;
pub use record::Record;
use referrers::Referrers;

use super::classes::{Class, ClassIx, Classes, MOST_FIELDS};
use super::hprof::{Hprof, Root, Space};
use crate::base::error::{Error, Result};
use crate::base::index::index_type;

index_type! {
    /// An object's place in the file.
    ObjectIx
}

/// In place of a parent or a dominator: the object is a root, or only the roots together dominate it.
pub const TOP: ObjectIx = ObjectIx(u32::MAX - 1);
pub const UNREACHED: ObjectIx = ObjectIx(u32::MAX);
/// The slot by which a class keeps its loader alive.
pub const LOADER_SLOT: u16 = MOST_FIELDS as u16;
/// The slot by which an instance keeps its class alive.
pub const CLASS_SLOT: u16 = LOADER_SLOT + 1;

/// Objects are scattered. Looking up this many at once lets the processor wait for them all together.
pub const BATCH: usize = 128;

/// What an object is, packed into four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tag(u32);

impl Tag {
    const CLASS_OBJECT: u32 = 1 << 31;
    const SHARED_SPACE: u32 = 1 << 30;

    fn new(class: ClassIx, is_class_object: bool, space: Space) -> Self {
        Self(
            class.0
                | (Self::CLASS_OBJECT * u32::from(is_class_object))
                | (Self::SHARED_SPACE * u32::from(space != Space::App)),
        )
    }

    /// An instance's class, or the class that a class object stands for.
    pub fn class(self) -> ClassIx {
        ClassIx(self.0 & (Self::SHARED_SPACE - 1))
    }

    pub fn is_class_object(self) -> bool {
        self.0 & Self::CLASS_OBJECT != 0
    }

    pub fn is_in_app_space(self) -> bool {
        self.0 & Self::SHARED_SPACE == 0
    }
}

/// The objects as they were read, before any search.
pub struct Objects {
    pub dump: Hprof,
    pub classes: Classes,
    pub tags: Column<Tag>,
    sizes: Sizes<u16>,
    ids: Ids,
    /// Every so often, an object and the rest of its segment, from which the following ones are read.
    landmarks: Vec<(ObjectIx, std::ops::Range<u64>)>,
    /// Runs of objects, each with the classes that have instances in it.
    stretches: Vec<(std::ops::Range<usize>, Vec<ClassIx>)>,
    /// The first error in reading an object back. See [`Self::check`].
    failure: OnceLock<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, packed(2))]
pub struct Link {
    pub source: ObjectIx,
    pub target: ObjectIx,
    /// The source's field, or 0 in an array.
    pub slot: u16,
}

/// How a field holds what it points at, where that is not plainly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grip {
    Weak,
    /// It is followed only in this round of the search, or a later one.
    Late(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct GcRoot {
    pub kind: Root,
    pub object: ObjectIx,
    /// As in the root's record.
    pub thread: Option<u32>,
    pub stack: Option<u32>,
    /// Roots are searched in rounds, the lowest first. An object keeps the first path that reaches it.
    pub round: u8,
    /// It is a root even if an earlier round reaches it.
    pub is_reserved: bool,
}

pub struct Graph {
    pub objects: Objects,
    /// Each reachable object that has references, after its parent.
    pub order: Column<ObjectIx>,
    /// The reachable objects that have none. They are half of a heap, and are quickest taken in the file's order.
    pub leaves: Bits,
    /// The object before it on its first strong path, and that one's slot.
    pub parent: Column<ObjectIx>,
    pub slot: Column<u16>,
    /// The strong references between reachable objects that are not in that tree.
    shared: Column<Link>,
    /// Weak references, and those of garbage.
    loose: Column<Link>,
    /// The reference objects that still have their referent.
    pub has_referent: Bits,
    /// By object, and then by round.
    roots: Vec<GcRoot>,
    referrers: Referrers,
}

impl Objects {
    pub fn all(&self) -> impl Iterator<Item = ObjectIx> + use<> {
        ObjectIx::up_to(self.tags.len())
    }

    #[inline(always)]
    pub fn size(&self, object: ObjectIx) -> u64 {
        self.sizes.get(object)
    }

    pub fn with_id(&self, id: u64) -> Option<ObjectIx> {
        self.ids.find(id)
    }

    /// An instance's class, or the class that a class object stands for.
    pub fn class_of(&self, object: ObjectIx) -> &Class {
        self.classes.get(self.tags[object].class())
    }

    pub fn class_name(&self, object: ObjectIx) -> Arc<str> {
        if self.tags[object].is_class_object() { "java.lang.Class".into() } else { self.class_of(object).name.clone() }
    }

    /// Whether it is an instance of one of these classes, or of a subclass.
    pub fn is_a(&self, object: ObjectIx, classes: &[&str]) -> bool {
        let tag = self.tags[object];
        !tag.is_class_object() && self.classes.extends(tag.class(), classes)
    }

    /// In the file's order. It scans only the parts of the file that have any.
    pub fn instances(&self, is_wanted: impl Fn(ClassIx) -> bool) -> Vec<ObjectIx> {
        let wanted: Vec<_> = self.classes.indexed().map(|(class, _)| is_wanted(class)).collect();
        let mut found = Vec::new();
        for (run, _) in self.stretches.iter().filter(|(_, classes)| classes.iter().any(|&class| wanted[class])) {
            for (at, tag) in run.clone().zip(&self.tags[run.clone()]) {
                if wanted[tag.class()] && !tag.is_class_object() {
                    found.push(ObjectIx::at(at));
                }
            }
        }
        found
    }

    /// Of all objects, garbage included.
    pub fn total_size(&self) -> u64 {
        let small: u64 = self.sizes.small.iter().map(|&size| u64::from(size)).sum();
        small + self.sizes.large.values().map(|size| size - u64::from(u16::MAX)).sum::<u64>()
    }

    /// With those of their subclasses.
    pub fn instances_of(&self, classes: &[&str]) -> Vec<ObjectIx> {
        self.instances(|class| self.classes.extends(class, classes))
    }

    /// Rules read many objects, and to them one that cannot be read is unknown. Whoever ran them asks here afterwards.
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |error| Err(error.clone()))
    }
}

impl Graph {
    pub fn is_reached(&self, object: ObjectIx) -> bool {
        self.parent[object] != UNREACHED
    }

    /// The last reference on the object's path. A root has none.
    pub fn link_to(&self, target: ObjectIx) -> Option<Link> {
        let source = self.parent[target];
        (source != TOP && source != UNREACHED).then(|| Link { source, target, slot: self.slot[target] })
    }

    /// The references on the object's path, from the object up.
    pub fn links_above(&self, object: ObjectIx) -> impl Iterator<Item = Link> {
        std::iter::successors(self.link_to(object), |link| self.link_to(link.source))
    }

    /// The first is the one by which it was reached, if it has no parent.
    pub fn roots_of(&self, object: ObjectIx) -> &[GcRoot] {
        let start = self.roots.partition_point(|root| root.object < object);
        let count = self.roots[start..].iter().take_while(|root| root.object == object).count();
        &self.roots[start..start + count]
    }
}
