//! The search from the roots: breadth first, one round after another.

use std::collections::{BTreeMap, VecDeque};

use super::read::{Edges, GRIPPED, Linked, NO_EDGE};
use super::referrers::Referrers;
use super::{BATCH, Bits, CLASS_SLOT, Column, Graph, Grip, Link, ObjectIx, TOP, UNREACHED};
use crate::base::error::Result;

impl Graph {
    pub fn search(linked: Linked) -> Result<Self> {
        let Linked { objects, mut roots, edges, starts } = linked;
        let count = objects.tags.len();
        roots.sort_by_key(|root| (root.round, root.kind));
        let graph = Self {
            objects,
            order: Column::with_room(count)?,
            leaves: Bits::new(count),
            parent: starts,
            slot: Column::zeroed(count)?,
            shared: Column::with_room(edges.count() + count)?,
            loose: Column::with_room(edges.count())?,
            has_referent: Bits::new(count),
            roots: Vec::new(),
            referrers: Referrers::default(),
        };
        let mut search =
            Search { graph, edges, seen: Bits::new(count), waiting: VecDeque::new(), round: 0, late: BTreeMap::new() };
        let mut reserved: Vec<_> = roots.iter().filter(|root| root.is_reserved).collect();
        reserved.retain(|root| search.seen.add(root.object));
        for round in 0..=u8::MAX {
            search.round = round;
            for root in reserved.iter().filter(|root| root.round == round) {
                search.enter(Link { source: TOP, target: root.object, slot: 0 });
            }
            let start = roots.partition_point(|root| root.round < round);
            for root in roots[start..].iter().take_while(|root| root.round == round) {
                if search.seen.add(root.object) {
                    search.enter(Link { source: TOP, target: root.object, slot: 0 });
                }
            }
            for link in search.late.remove(&round).unwrap_or_default() {
                search.follow(link);
            }
            search.spread();
        }
        search.keep_classes();
        search.note_garbage();
        roots.sort_by_key(|root| (root.object, !root.is_reserved));
        Ok(Self { roots, ..search.graph })
    }
}

struct Search {
    /// Until an object is entered, the place of its parent has its first edge.
    graph: Graph,
    edges: Edges,
    seen: Bits,
    /// The first edges of the last objects of the order, whose references have not been followed.
    waiting: VecDeque<u32>,
    round: u8,
    /// References that wait for their round.
    late: BTreeMap<u8, Vec<Link>>,
}

impl Search {
    #[inline(always)]
    fn follow(&mut self, link: Link) {
        if self.seen.add(link.target) { self.enter(link) } else { self.graph.shared.push(link) }
    }

    #[inline(always)]
    fn enter(&mut self, Link { source, target, slot }: Link) {
        let start = std::mem::replace(&mut self.graph.parent[target], source).0;
        self.graph.slot[target] = slot;
        if start == NO_EDGE {
            self.graph.leaves.add(target);
        } else {
            self.graph.order.push(target);
            self.waiting.push_back(start);
        }
    }

    fn spread(&mut self) {
        let mut links = Vec::new();
        while !self.waiting.is_empty() {
            let sources = &self.graph.order[self.graph.order.len() - self.waiting.len()..];
            let starts = self.waiting.drain(..sources.len().min(BATCH));
            self.edges.list(sources.iter().copied().zip(starts), &mut links);
            // With no branch on what it loads, this loop has all the loads under way at once.
            let parents = &*self.graph.parent;
            std::hint::black_box(links.iter().fold(0, |any, link| any | parents[link.target].0));
            for link in links.drain(..) {
                if link.slot & GRIPPED == 0 { self.follow(link) } else { self.follow_gripped(link) }
            }
        }
    }

    #[cold]
    fn follow_gripped(&mut self, link: Link) {
        let link = Link { slot: link.slot & !GRIPPED, ..link };
        let tag = self.graph.objects.tags[link.source];
        match self.edges.grips.get(&(tag.class(), tag.is_class_object(), link.slot)) {
            Some(Grip::Weak) => {
                self.graph.has_referent.add(link.source);
                self.graph.loose.push(link);
            }
            Some(&Grip::Late(round)) if round > self.round => self.late.entry(round).or_default().push(link),
            _ => self.follow(link),
        }
    }

    /// An instance keeps its class alive. That is a reference only where nothing else does, so that the classes of an
    /// ordinary app do not double the graph.
    fn keep_classes(&mut self) {
        let objects = &self.graph.objects;
        let unreached = |id| objects.with_id(id).filter(|&class| !self.seen.has(class));
        let kept: Vec<Option<ObjectIx>> = objects.classes.indexed().map(|(_, class)| unreached(class.id)).collect();
        let link =
            |source: ObjectIx| Some(Link { source, target: kept[objects.tags[source].class()]?, slot: CLASS_SLOT });
        let mut waiting: Vec<_> =
            objects.instances(|class| kept[class].is_some()).into_iter().filter_map(link).collect();
        // A class's statics can reach instances of further classes.
        loop {
            let due: Vec<_> = waiting.extract_if(.., |link| self.seen.has(link.source)).collect();
            if due.is_empty() {
                return;
            }
            // An instance with no fields was taken for a leaf, and must now come before its class.
            for link in &due {
                if self.graph.leaves.remove(link.source) {
                    self.graph.order.push(link.source);
                }
            }
            for link in due {
                self.follow(link);
            }
            self.spread();
        }
    }

    fn note_garbage(&mut self) {
        let mut links = Vec::new();
        for source in self.graph.objects.all().filter(|&object| !self.seen.has(object)) {
            let start = std::mem::replace(&mut self.graph.parent[source], UNREACHED).0;
            if start != NO_EDGE {
                self.edges.list([(source, start)].into_iter(), &mut links);
            }
            for link in links.drain(..) {
                self.graph.loose.push(Link { slot: link.slot & !GRIPPED, ..link });
            }
        }
    }
}
