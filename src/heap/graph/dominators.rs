//! Each object's immediate dominator, and the bytes that it retains.
//!
//! Most objects have one referrer, which is then their dominator, and lead to no shared object. Only the rest, the
//! core, goes through the algorithm. Every path to a core object runs through core objects alone, so the result is
//! the same.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::lengauer_tarjan::{self, Edges};
use super::{BATCH, Bits, Column, Graph, Link, ObjectIx, Sizes, TOP};
use crate::base::error::Result;

/// How far up a reference is followed to see whether it only points back at an owner.
const BACK_REFERENCE_STEPS: usize = 6;

pub struct Dominators {
    core: Core,
    /// For each node of the core.
    of_core: Column<ObjectIx>,
    retained: Sizes<u32>,
    /// The objects that each one dominates, built when it is first asked for. The top comes last.
    children: OnceLock<Result<Edges>>,
}

/// A set of objects, numbered from 1. Node 0 is the top, above all the roots.
struct Core {
    members: Bits,
    /// How many members come before each word of the set.
    before: Vec<u32>,
}

impl Core {
    fn new(members: Bits) -> Self {
        let mut count = 0;
        let mut before = Vec::with_capacity(members.0.len());
        for word in &members.0 {
            before.push(count);
            count += word.count_ones();
        }
        Self { members, before }
    }

    #[inline(always)]
    fn node(&self, object: ObjectIx) -> u32 {
        if object == TOP {
            return 0;
        }
        let word = object.0 as usize / 64;
        1 + self.before[word] + (self.members.0[word] & ((1 << (object.0 % 64)) - 1)).count_ones()
    }
}

impl Dominators {
    /// `extra_bytes` is memory that objects own outside the heap.
    pub fn of(graph: &Graph, extra_bytes: &FxHashMap<ObjectIx, u64>) -> Result<Self> {
        let parent = &*graph.parent;
        let joins = joins(graph)?;
        let mut members = Bits::new(parent.len());
        for mut object in joins.iter().flatten().copied() {
            while object != TOP && members.add(object) {
                object = parent[object];
            }
        }
        let objects = Column::of(parent.len() + 1, std::iter::once(TOP).chain(members.members()))?;
        let core = Core::new(members);
        let tree = objects[1..].iter().map(|&object| [parent[object], object]);
        let links = tree.chain(joins.iter().copied()).map(|ends| ends.map(|end| core.node(end)));
        let links = Column::of(objects.len() + joins.len(), links)?;
        let edges = Edges::of_pairs(objects.len(), links.iter().map(|&[source, target]| (source, target)))?;
        drop((joins, links));
        let nodes = lengauer_tarjan::dominators(edges)?;
        let of_core = Column::of(objects.len(), nodes.iter().map(|&node| objects[node as usize]))?;
        drop((nodes, objects));
        let retained = Sizes { small: Column::zeroed(parent.len())?, large: FxHashMap::default() };
        let mut dominators = Self { core, of_core, retained, children: OnceLock::new() };
        dominators.add_up(graph, extra_bytes);
        Ok(dominators)
    }

    fn add_up(&mut self, graph: &Graph, extra_bytes: &FxHashMap<ObjectIx, u64>) {
        for object in graph.objects.all() {
            self.retained.set(object, graph.objects.size(object));
        }
        for (&object, bytes) in extra_bytes {
            self.retained.set(object, self.retained.get(object) + bytes);
        }
        for leaf in graph.leaves.members() {
            self.pass_up(leaf, self.of_object(graph, leaf));
        }
        let mut dominators = Vec::with_capacity(BATCH);
        for objects in graph.order.rchunks(BATCH) {
            dominators.extend(objects.iter().map(|&object| self.of_object(graph, object)));
            for (&object, dominator) in objects.iter().zip(dominators.drain(..)).rev() {
                self.pass_up(object, dominator);
            }
        }
    }

    #[inline(always)]
    fn pass_up(&mut self, object: ObjectIx, dominator: ObjectIx) {
        if dominator != TOP {
            self.retained.set(dominator, self.retained.get(dominator) + self.retained.get(object));
        }
    }

    /// `TOP` where only the roots together dominate it, and `UNREACHED` for garbage.
    #[inline(always)]
    pub fn of_object(&self, graph: &Graph, object: ObjectIx) -> ObjectIx {
        if self.core.members.has(object) { self.of_core[self.core.node(object) as usize] } else { graph.parent[object] }
    }

    /// With the extra bytes of all that it dominates.
    #[inline(always)]
    pub fn retained(&self, object: ObjectIx) -> u64 {
        self.retained.get(object)
    }

    /// What an object, or `TOP`, dominates directly.
    pub fn dominated(&self, graph: &Graph, object: ObjectIx) -> Result<&[ObjectIx]> {
        let count = graph.parent.len() as u32;
        let node = |object: ObjectIx| if object == TOP { count } else { object.0 };
        let children = self.children.get_or_init(|| {
            let reached = ObjectIx::up_to(count as usize).filter(|&object| graph.is_reached(object));
            Edges::of_pairs(count as usize + 1, reached.map(|child| (node(self.of_object(graph, child)), child.0)))
        });
        Ok(bytemuck::cast_slice(children.as_ref().map_err(Clone::clone)?.of(node(object))))
    }
}

/// The references beside the tree that can change a dominator.
fn joins(graph: &Graph) -> Result<Column<[ObjectIx; 2]>> {
    let parent = &*graph.parent;
    let mut is_root = Bits::new(parent.len());
    let mut is_shared = Bits::new(parent.len());
    for root in &graph.roots {
        is_root.add(root.object);
        is_shared.add(root.object);
    }
    for link in graph.shared.iter() {
        is_shared.add(link.target);
    }
    // An object that nothing else refers to is dominated by its parent, and a reference to a dominator changes nothing.
    let points_back = |link: &Link| {
        let mut above = link.source;
        for _ in 0..BACK_REFERENCE_STEPS {
            if is_shared.has(above) {
                break;
            }
            above = parent[above];
        }
        above == { link.target }
    };
    let matters = |link: &&Link| !is_root.has(link.target) && !points_back(link);
    let links = graph.shared.iter().filter(matters).map(|link| [link.source, link.target]);
    let roots = is_root.members().filter(|&root| parent[root] != TOP).map(|root| [TOP, root]);
    Column::of(graph.shared.len() + graph.roots.len(), links.chain(roots))
}
