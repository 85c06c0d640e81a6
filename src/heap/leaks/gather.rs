//! Puts every reachable object of a graph on its path.

use rustc_hash::FxHashMap;

use super::paths::{PathIx, PathKey, PathStep, Paths};
use super::reference::FieldName;
use crate::base::error::Result;
use crate::base::text::fold_digits;
use crate::heap::android::containers::is_collection;
use crate::heap::graph::{BATCH, Bits, CLASS_SLOT, Column, GcRoot, Graph, Link, ObjectIx, TOP};
use crate::heap::inspected::{Facts, InspectedHeap};

/// A path stops growing here, and whatever lies deeper is counted at its end, unless it is gone.
const DEEPEST: u32 = 48;

/// Each object's path.
pub struct Placements(Column<Placement>);

/// A path and two flags, in four bytes. Zero for garbage.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Placement(u32);

impl Placement {
    /// Its path was reached before, by an object that may retain it.
    const FOLDED: u32 = 1 << 31;
    /// It lies under a loop of several steps, so its bytes are counted already.
    const NESTED: u32 = 1 << 30;

    fn new(path: PathIx, flags: u32) -> Self {
        Self((path.0 + 1) | flags)
    }

    fn path(self) -> Option<PathIx> {
        (self.0 & (Self::NESTED - 1)).checked_sub(1).map(PathIx)
    }
}

impl Placements {
    /// The paths are still empty; [`Paths::count`] fills them.
    pub fn of(graph: &Graph, facts: &Facts) -> Result<(Self, Paths)> {
        let mut placer = Placer { graph, facts, paths: Paths::of_one_dump() };
        let mut column = Column::<Placement>::zeroed(graph.parent.len())?;
        let placements = &mut *column;
        // Any other object goes where the last one with the same classes and field went.
        let mut is_special = Bits::new(placements.len());
        let gone = facts.judgements.keys().filter(|&&object| facts.gone_kind(object).is_some());
        for &object in gone.chain(facts.containers.thread_locals.keys().map(|(_, value)| value)) {
            is_special.add(object);
        }
        let (parents, slots, tags) = (&*graph.parent, &*graph.slot, &*graph.objects.tags);
        let mut moves = FxHashMap::default();
        let mut batch = Vec::with_capacity(BATCH);
        let mut objects = graph.order.iter().copied().chain(graph.leaves.members()).peekable();
        while objects.peek().is_some() {
            let link_to =
                |target: ObjectIx| (Link { source: parents[target], target, slot: slots[target] }, tags[target]);
            batch.extend(objects.by_ref().take(BATCH).map(link_to));
            // With no branch on what it loads, this loop has all the loads under way at once.
            let sources = batch.iter().map(|(link, _)| (link.source.0 as usize).min(tags.len() - 1));
            std::hint::black_box(sources.fold(0, |any, at| any | tags[at].class().0 | placements[at].0));
            for (link @ Link { source, target, slot }, tag) in batch.drain(..) {
                if source == TOP {
                    placements[target] = placer.start(target);
                    continue;
                }
                let from = placements[source];
                let path = from.path().unwrap_or_default();
                let key = (path, tags[source], slot, tag);
                let to = match moves.get(&key) {
                    _ if is_special.has(target) => placer.follow(path, link),
                    Some(&known) => known,
                    None => *moves.entry(key).or_insert(placer.follow(path, link)),
                };
                placements[target] = Placement(to.0 | (from.0 & Placement::NESTED));
            }
        }
        Ok((Self(column), placer.paths))
    }

    pub fn path_of(&self, object: ObjectIx) -> Option<PathIx> {
        self.0[object].path()
    }

    /// The objects on each of these paths, in one scan.
    pub fn objects_on(&self, paths: &[PathIx]) -> FxHashMap<PathIx, Vec<ObjectIx>> {
        let mut found: FxHashMap<_, _> = paths.iter().map(|&path| (path, Vec::new())).collect();
        let Some(last) = paths.iter().max() else { return found };
        let is_wanted: Vec<_> = PathIx::up_to(last.0 as usize + 1).map(|path| found.contains_key(&path)).collect();
        for (object, placement) in ObjectIx::up_to(self.0.len()).zip(self.0.iter()) {
            if let Some(path) = placement.path().filter(|path| path <= last && is_wanted[*path]) {
                found.entry(path).or_default().push(object);
            }
        }
        found
    }
}

struct Placer<'a> {
    graph: &'a Graph,
    facts: &'a Facts,
    paths: Paths,
}

impl Placer<'_> {
    fn place(&mut self, parent: Option<PathIx>, step: PathStep, object: ObjectIx) -> PathIx {
        let objects = &self.graph.objects;
        let key = PathKey { parent, step, class: objects.class_name(object), gone: self.facts.gone_kind(object) };
        let index = self.paths.intern(key);
        let path = &mut self.paths.all[index];
        if path.sample.is_none() {
            path.sample = Some(object);
            path.is_reference = objects.is_a(object, &["java.lang.ref.Reference"]);
        }
        index
    }

    fn start(&mut self, object: ObjectIx) -> Placement {
        let step = root_step(self.graph, self.facts, &self.graph.roots_of(object)[0]);
        Placement::new(self.place(None, step, object), 0)
    }

    #[cold]
    fn follow(&mut self, from: PathIx, link: Link) -> Placement {
        let step = step_of(self.graph, self.facts, link);
        let source = self.paths.get(from);
        let is_within = source.step == PathStep::Inside && !matches!(step, PathStep::Field(_) | PathStep::ClassOf);
        let parent = if is_within { source.parent.unwrap_or(from) } else { from };
        let class = self.graph.objects.class_name(link.target);
        let gone = self.facts.gone_kind(link.target);
        let is_a_field = matches!(step, PathStep::Field(_));
        if is_a_field && source.class == class && source.gone == gone && !source.class.ends_with(".Class") {
            self.paths.all[from].is_chain = true;
            return Placement::new(from, Placement::FOLDED);
        }
        let is_same = |path: &PathKey| is_a_field && path.step == step && path.class == class && path.gone == gone;
        if let Some((earlier, _)) = self.paths.lineage(parent).find(|(_, path)| is_same(path)) {
            return Placement::new(earlier, Placement::FOLDED | Placement::NESTED);
        }
        if self.paths.get(parent).depth >= DEEPEST && (gone.is_none() || source.gone.is_some()) {
            return Placement::new(from, Placement::FOLDED);
        }
        let to = self.place(Some(parent), step, link.target);
        Placement::new(to, if to == from { Placement::FOLDED } else { 0 })
    }
}

pub fn root_step(graph: &Graph, facts: &Facts, root: &GcRoot) -> PathStep {
    if graph.objects.tags[root.object].is_class_object() {
        return PathStep::Class(graph.objects.class_of(root.object).name.clone());
    }
    PathStep::Root {
        kind: root.kind,
        thread: facts.threads.of_root(root).map(|thread| fold_digits(&thread.name).into()),
        method: facts.threads.app_frame(root).map(|frame| frame.symbol.as_str().into()),
    }
}

/// The field that a reference is in. An array's element is in none.
pub fn field_of(graph: &Graph, link: Link) -> Option<FieldName> {
    let tag = graph.objects.tags[link.source];
    let class = graph.objects.classes.get(tag.class());
    if tag.is_class_object() {
        let field = class.statics.get(usize::from(link.slot)).map_or_else(|| "<loader>".into(), |it| it.0.clone());
        return Some(FieldName { class: class.name.clone(), field });
    }
    let field =
        graph.objects.classes.fields(tag.class()).nth(link.slot.into()).filter(|_| !class.name.ends_with("[]"))?;
    Some(FieldName { class: field.declared_in.name.clone(), field: field.name.clone() })
}

pub fn step_of(graph: &Graph, facts: &Facts, link: Link) -> PathStep {
    let thread_local = facts.containers.thread_locals.get(&(link.source, link.target));
    if let Some(field) = thread_local.and_then(|&key| owning_field(graph, facts, key)) {
        return PathStep::ThreadLocal(field);
    }
    let class = graph.objects.class_name(link.target);
    let is_array = class.ends_with("[]");
    match field_of(graph, link) {
        _ if link.slot == CLASS_SLOT => PathStep::ClassOf,
        Some(field) if graph.objects.tags[link.source].is_class_object() => PathStep::Static(field),
        Some(field) if !is_collection(&field.class) => PathStep::Field(field),
        // A primitive array in a collection's own field holds its hashes or keys; in its array, it is content.
        Some(name) if is_array && !["value", "val", "item", "key"].contains(&&*name.field) => PathStep::Inside,
        _ if is_array && !class.contains('.') => PathStep::Element,
        _ if is_collection(&class) => PathStep::Inside,
        _ => PathStep::Element,
    }
}

/// The app's field that an object is kept in, if need be through a library's wrapper; else the field that it is in.
pub fn owning_field(graph: &Graph, facts: &Facts, object: ObjectIx) -> Option<FieldName> {
    let fields: Vec<_> = graph.links_above(object).take(3).filter_map(|link| field_of(graph, link)).collect();
    let the_apps = fields.iter().find(|field| facts.app_can_clear(field));
    the_apps.or(fields.first().filter(|field| !is_collection(&field.class))).cloned()
}

impl Paths {
    /// Counts the objects of the one dump that these paths were made from.
    pub fn count(&mut self, heap: &InspectedHeap) {
        let graph = &heap.graph;
        let placed = graph.objects.all().zip(heap.placements.0.iter().zip(graph.objects.tags.iter()));
        for (object, (placement, tag)) in placed {
            let Some(index) = placement.path() else { continue };
            let is_counted = match placement.0 & (Placement::FOLDED | Placement::NESTED) {
                0 => true,
                Placement::FOLDED => {
                    let dominator = heap.dominators.of_object(graph, object);
                    dominator == TOP || heap.placements.path_of(dominator).is_some_and(|above| above < index)
                }
                _ => false,
            };
            let size = graph.objects.size(object);
            let path = &mut self.all[index];
            let held = &mut path.held[0];
            held.count += 1;
            held.shallow += size;
            held.fill += u64::from(path.is_reference && !graph.has_referent.has(object));
            if is_counted {
                held.retained += heap.dominators.retained(object);
            }
            if tag.is_in_app_space() {
                path.app_bytes += size;
            }
        }
        self.add_figures(heap);
        for child in PathIx::up_to(self.all.len()).rev() {
            if let Some(parent) = self.all[child].parent {
                self.all[parent].app_bytes += self.all[child].app_bytes;
            }
        }
    }

    fn add_figures(&mut self, heap: &InspectedHeap) {
        let path_of = |object: &ObjectIx| heap.placements.path_of(*object);
        for (object, bytes) in &heap.native {
            if let Some(path) = path_of(object) {
                self.all[path].app_bytes += bytes;
            }
        }
        for (object, fill) in &heap.facts.containers.fills {
            if let Some(path) = path_of(object) {
                self.all[path].held[0].fill += fill;
            }
        }
        for (object, bound) in &heap.facts.containers.bounds {
            if let Some(path) = path_of(object) {
                self.all[path].held[0].entries += bound.size.unwrap_or(0);
            }
        }
    }
}
