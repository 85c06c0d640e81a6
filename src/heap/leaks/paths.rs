//! Every distinct path from a root, by field and class names, with what it holds in each dump.
//!
//! Ids change from dump to dump and names do not, so one tree serves a whole series. Paths are folded so that they
//! stay the same as data grows: a collection's insides are one step, and a step that repeats goes back to where it
//! first came.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::reference::FieldName;
use crate::base::index::index_type;
use crate::heap::android::verdict::ObjectKind;
use crate::heap::graph::ObjectIx;
use crate::heap::hprof::Root;

index_type! {
    /// A path's place among [`Paths`].
    PathIx
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PathStep {
    Root {
        kind: Root,
        /// Its name, with the numbers folded.
        thread: Option<Arc<str>>,
        /// The app's method that has the local variable.
        method: Option<Arc<str>>,
    },
    /// A class object that is a root.
    Class(Arc<str>),
    Static(FieldName),
    Field(FieldName),
    ThreadLocal(FieldName),
    ClassOf,
    /// What a collection or an array contains.
    Element,
    /// A collection's own nodes and arrays.
    Inside,
}

/// What tells one path from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PathKey {
    pub parent: Option<PathIx>,
    pub step: PathStep,
    /// The class of the objects at its end.
    pub class: Arc<str>,
    /// Objects that are gone have a path to themselves.
    pub gone: Option<ObjectKind>,
}

#[derive(Clone)]
pub struct Path {
    key: PathKey,
    pub depth: u32,
    /// For each dump.
    pub held: Vec<Held>,
    /// It is a weak, soft or phantom reference.
    pub is_reference: bool,
    /// Its objects link to each other, as the nodes of a list do.
    pub is_chain: bool,
    /// The rest is of the last dump. This is one of its objects.
    pub sample: Option<ObjectIx>,
    /// Bytes in the app's own heap space, on this path and those under it.
    pub app_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Held {
    pub count: u64,
    pub shallow: u64,
    pub retained: u64,
    /// Of buffers, the part in use. Of references, how many are cleared.
    pub fill: u64,
    /// Of bounded caches, the size that they state.
    pub entries: u64,
}

/// Parents come before their children.
#[derive(Clone, Default)]
pub struct Paths {
    pub all: Vec<Path>,
    pub dumps: usize,
    index: FxHashMap<PathKey, PathIx>,
}

impl std::ops::Deref for Path {
    type Target = PathKey;

    fn deref(&self) -> &PathKey {
        &self.key
    }
}

impl Path {
    pub fn last(&self) -> Held {
        self.held.last().copied().unwrap_or_default()
    }

    pub fn series(&self, value: impl Fn(&Held) -> u64) -> Vec<u64> {
        self.held.iter().map(value).collect()
    }

    pub fn is_in_a_collection(&self) -> bool {
        matches!(self.step, PathStep::Element | PathStep::Inside)
    }
}

impl Paths {
    pub fn of_one_dump() -> Self {
        Self { dumps: 1, ..Self::default() }
    }

    pub fn get(&self, path: PathIx) -> &Path {
        &self.all[path]
    }

    pub fn indexed(&self) -> impl DoubleEndedIterator<Item = (PathIx, &Path)> {
        PathIx::up_to(self.all.len()).zip(&self.all)
    }

    pub(super) fn intern(&mut self, key: PathKey) -> PathIx {
        let depth = key.parent.map_or(0, |parent| self.get(parent).depth + 1);
        *self.index.entry(key).or_insert_with_key(|key| {
            let held = vec![Held::default(); self.dumps];
            let key = key.clone();
            self.all.push(Path { key, depth, held, is_reference: false, is_chain: false, sample: None, app_bytes: 0 });
            PathIx::at(self.all.len() - 1)
        })
    }

    /// The series of the `earlier` dumps and then these. These paths keep their numbers.
    pub fn after(mut self, earlier: &Self) -> Self {
        self.dumps += earlier.dumps;
        for path in &mut self.all {
            path.held.splice(0..0, std::iter::repeat_n(Held::default(), earlier.dumps));
        }
        let mut renumbered: Vec<PathIx> = Vec::with_capacity(earlier.all.len());
        for old in &earlier.all {
            let index = self.intern(PathKey { parent: old.parent.map(|parent| renumbered[parent]), ..old.key.clone() });
            let path = &mut self.all[index];
            path.held[..earlier.dumps].copy_from_slice(&old.held);
            path.is_reference |= old.is_reference;
            path.is_chain |= old.is_chain;
            renumbered.push(index);
        }
        self
    }

    /// The path itself, then those above it.
    pub fn lineage(&self, path: PathIx) -> impl Iterator<Item = (PathIx, &Path)> {
        std::iter::successors(Some(path), |&path| self.get(path).parent).map(|path| (path, self.get(path)))
    }

    /// The paths above it from the root down, then the path itself.
    pub fn descent(&self, path: PathIx) -> impl Iterator<Item = &Path> {
        let upwards: Vec<_> = self.lineage(path).map(|(_, path)| path).collect();
        upwards.into_iter().rev()
    }

    pub fn is_on_the_way(&self, above: PathIx, below: PathIx) -> bool {
        self.lineage(below).any(|(path, _)| path == above)
    }

    /// For each path.
    pub fn children(&self) -> Vec<Vec<PathIx>> {
        let mut children = vec![Vec::new(); self.all.len()];
        for (child, path) in self.indexed() {
            if let Some(parent) = path.parent {
                children[parent].push(child);
            }
        }
        children
    }

    /// The same path in another series, which may number its paths differently.
    pub fn counterpart(&self, path: PathIx, other: &Self) -> Option<PathIx> {
        let mut parent = None;
        for path in self.descent(path) {
            parent = Some(*other.index.get(&PathKey { parent, ..path.key.clone() })?);
        }
        parent
    }
}
