//! The two passes over the file: ids, classes and roots; then each object's class, size and references.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ids::{Ids, Runs};
use super::{Column, GcRoot, Grip, LOADER_SLOT, Link, ObjectIx, Objects, Sizes, Tag};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::code::mapping::Mapping;
use crate::heap::classes::{ClassIx, Classes};
use crate::heap::hprof::{ClassDump, Hprof, RootRecord, Space, Type, Visitor, number};

/// An object is read back from a landmark, which is at most this many bytes before it.
const LANDMARK_EVERY: u64 = 4000;
/// Indexes are four bytes, less a flag. A dump with this many objects or references would be over 15 GB.
const MOST: usize = 2_000_000_000;
/// Set in the target of an object's last edge.
const LAST: u32 = 1 << 31;
/// In place of the first edge of an object that has none.
pub(super) const NO_EDGE: u32 = u32::MAX;
/// Set in the slot of an edge that has a [`Grip`].
pub(super) const GRIPPED: u16 = 1 << 15;

/// The objects with their references and roots, before any search.
pub struct Linked {
    pub objects: Objects,
    /// All in round 0.
    pub roots: Vec<GcRoot>,
    pub(super) edges: Edges,
    /// Each object's first edge. The search writes its parent over it, so the type is the parent's.
    pub(super) starts: Column<ObjectIx>,
}

/// Each object's references, one object after another.
pub(super) struct Edges {
    targets: Column<u32>,
    slots: Column<u16>,
    pub grips: Grips,
}

impl Edges {
    pub fn count(&self) -> usize {
        self.targets.len()
    }

    /// Appends the references of these objects, each given with its first edge.
    pub fn list(&self, objects: impl Iterator<Item = (ObjectIx, u32)>, links: &mut Vec<Link>) {
        let (targets, slots) = (&*self.targets, &*self.slots);
        for (source, start) in objects {
            for edge in start as usize.. {
                links.push(Link { source, target: ObjectIx(targets[edge] & !LAST), slot: slots[edge] });
                if targets[edge] & LAST != 0 {
                    break;
                }
            }
        }
    }
}

/// By class, whether the field is static, and slot.
type Grips = FxHashMap<(ClassIx, bool, u16), Grip>;

/// `late_round` is asked about each field, by its class's name and its own.
pub fn read(
    dump: Hprof,
    mapping: Option<&Mapping>,
    late_round: impl Fn(&str, &str) -> Option<u8>,
    progress: &Progress,
) -> Result<Linked> {
    let too_many = || {
        Error::new("it has over two billion objects or references", "Use `defrost heap`, which has no such limit.")
            .in_file(&dump.name)
    };
    let mut all = Census::default();
    let mut ids = Ids::default();
    // For each piece, the space that it starts in and how many objects it has.
    let mut pieces = Vec::new();
    let count = |piece: &Range<u64>, _| walked(&dump, piece, Census::default());
    in_waves(&dump, &format!("Indexing {}", dump.name), progress, count, |piece: Census| {
        let before = ids.count();
        ids.append(piece.ids);
        pieces.push((all.space.unwrap_or_default(), ids.count() - before));
        all.space = piece.space.or(all.space);
        all.classes.extend(piece.classes);
        all.roots.extend(piece.roots);
        Ok(())
    })?;
    let total = Some(ids.count()).filter(|&total| total < MOST).ok_or_else(too_many)?;
    let classes = Classes::new(&dump, &std::mem::take(&mut all.classes), mapping);
    let grips = grips(&classes, late_round);
    let references: Vec<_> = classes.indexed().map(|(class, _)| references(&classes, class, &grips)).collect();
    let mut tags = Column::with_room(total)?;
    let mut sizes = Sizes { small: Column::with_room(total)?, large: FxHashMap::default() };
    let mut landmarks = Vec::new();
    let mut stretches = Vec::new();
    // Each reference takes an id's room in the file.
    let most_edges = dump.size() as usize / dump.id_size;
    let mut starts = Column::with_room(total)?;
    let mut targets = Column::with_room(most_edges)?;
    let mut slots = Column::with_room(most_edges)?;
    let link = |piece: &Range<u64>, index: usize| {
        let (space, count) = pieces[index];
        let linker = Linker {
            dump: &dump,
            classes: &classes,
            ids: &ids,
            references: &references,
            grips: &grips,
            space,
            last_landmark: 0..0,
            links: Links::with_room(count, references.len()),
        };
        walked(&dump, piece, linker).map(|linker| linker.links)
    };
    in_waves(&dump, &format!("Linking {}", dump.name), progress, link, |mut piece| {
        if tags.len() + piece.tags.len() > total {
            return Err(has_changed(&dump));
        }
        if targets.len() + piece.targets.len() >= MOST {
            return Err(too_many());
        }
        let moved = |object: ObjectIx| ObjectIx::at(tags.len() + object.0 as usize);
        sizes.large.extend(piece.large.drain(..).map(|(object, size)| (moved(object), size)));
        landmarks.extend(piece.landmarks.drain(..).map(|(object, rest)| (moved(object), rest)));
        let present = classes.indexed().map(|(class, _)| class).filter(|&class| piece.has_instances[class]);
        stretches.push((tags.len()..tags.len() + piece.tags.len(), present.collect()));
        piece.finish(targets.len() as u32);
        tags.extend(&piece.tags);
        sizes.small.extend(&piece.sizes);
        starts.extend(bytemuck::cast_slice(&piece.starts));
        targets.extend(&piece.targets);
        slots.extend(&piece.slots);
        Ok(())
    })?;
    if tags.len() != total {
        return Err(has_changed(&dump));
    }
    let root = |RootRecord { kind, id, thread, stack }| {
        Some(GcRoot { kind, object: ids.find(id)?, thread, stack, round: 0, is_reserved: false })
    };
    let roots = all.roots.into_iter().filter_map(root).collect();
    let objects = Objects { dump, classes, tags, sizes, ids, landmarks, stretches, failure: OnceLock::new() };
    Ok(Linked { objects, roots, starts, edges: Edges { targets, slots, grips } })
}

fn has_changed(dump: &Hprof) -> Error {
    Error::new("it changed while it was read", "Wait until it is written, and try again.").in_file(&dump.name)
}

fn walked<V: Visitor>(dump: &Hprof, piece: &Range<u64>, mut visitor: V) -> Result<V> {
    dump.walk(piece, &mut visitor)?;
    Ok(visitor)
}

/// A few pieces at a time, so that their results never add up to a second copy of the graph. One wave is taken in
/// while the next is read.
fn in_waves<T: Send>(
    dump: &Hprof,
    step: &str,
    progress: &Progress,
    work: impl Fn(&Range<u64>, usize) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let size = 2 * rayon::current_num_threads().min(4);
    let mut take_all = |results: Vec<Result<T>>| results.into_iter().try_for_each(|result| take(result?));
    let mut waiting = Vec::new();
    for (number, wave) in dump.pieces.chunks(size).enumerate() {
        progress.advance(step, wave[0].start, dump.size())?;
        let read = || wave.par_iter().enumerate().map(|(at, piece)| work(piece, number * size + at)).collect();
        let (taken, results) = rayon::join(|| take_all(waiting), read);
        taken?;
        waiting = results;
    }
    take_all(waiting)
}

fn grips(classes: &Classes, late_round: impl Fn(&str, &str) -> Option<u8>) -> Grips {
    let grip = |class: &str, field: &str| {
        // Weak, soft, phantom and finalizer references all inherit this one field.
        if field == "referent" && class == "java.lang.ref.Reference" {
            return Some(Grip::Weak);
        }
        late_round(class, field).map(Grip::Late)
    };
    let mut grips = Grips::default();
    for (index, class) in classes.indexed() {
        for (field, slot) in classes.fields(index).zip(0..).filter(|(field, _)| field.kind == Type::Object) {
            grips.extend(grip(&field.declared_in.name, field.name).map(|grip| ((index, false, slot), grip)));
        }
        for ((name, ..), slot) in class.statics.iter().zip(0..LOADER_SLOT).filter(|(it, _)| it.1 == Type::Object) {
            grips.extend(grip(&class.name, name).map(|grip| ((index, true, slot), grip)));
        }
    }
    grips
}

fn flagged(grips: &Grips, class: ClassIx, is_static: bool, slot: u16) -> u16 {
    if grips.contains_key(&(class, is_static, slot)) { slot | GRIPPED } else { slot }
}

/// The slot and offset of each of an instance's references. The one to its class is left to the search.
fn references(classes: &Classes, class: ClassIx, grips: &Grips) -> Vec<(u16, u32)> {
    let fields = classes.fields(class).zip(0..);
    fields
        .filter(|(field, _)| field.kind == Type::Object && &**field.name != "shadow$_klass_")
        .map(|(field, slot)| (flagged(grips, class, false, slot), field.offset as u32))
        .collect()
}

#[derive(Default)]
struct Census {
    ids: Runs,
    classes: Vec<ClassDump>,
    roots: Vec<RootRecord>,
    /// The last that was named.
    space: Option<Space>,
}

impl Visitor for Census {
    fn root(&mut self, root: RootRecord) {
        self.roots.push(root);
    }

    fn space(&mut self, space: Space) {
        self.space = Some(space);
    }

    fn class(&mut self, class: ClassDump) {
        self.ids.add_alone(class.id);
        self.classes.push(class);
    }

    #[inline]
    fn instance(&mut self, id: u64, _: u64, _: &[u8]) {
        self.ids.add(id);
    }

    fn object_array(&mut self, id: u64, _: u64, _: u32) {
        self.ids.add(id);
    }

    #[inline]
    fn primitive_array(&mut self, id: u64, _: Type, _: u32, _: Option<u64>) {
        self.ids.add(id);
    }
}

/// Of one piece, whose first object is number 0.
#[derive(Default)]
struct Links {
    tags: Vec<Tag>,
    sizes: Vec<u16>,
    large: Vec<(ObjectIx, u64)>,
    starts: Vec<u32>,
    targets: Vec<u32>,
    slots: Vec<u16>,
    landmarks: Vec<(ObjectIx, Range<u64>)>,
    has_instances: Vec<bool>,
}

impl Links {
    fn with_room(objects: usize, classes: usize) -> Self {
        Self {
            tags: Vec::with_capacity(objects),
            sizes: Vec::with_capacity(objects),
            starts: Vec::with_capacity(objects),
            targets: Vec::with_capacity(2 * objects),
            slots: Vec::with_capacity(2 * objects),
            has_instances: vec![false; classes],
            ..Self::default()
        }
    }

    /// Marks each object's last edge, and numbers its first among those of the whole file.
    fn finish(&mut self, edges_before: u32) {
        let mut end = self.targets.len() as u32;
        for start in self.starts.iter_mut().rev() {
            if *start == end {
                *start = NO_EDGE;
                continue;
            }
            self.targets[end as usize - 1] |= LAST;
            end = *start;
            *start += edges_before;
        }
    }
}

struct Linker<'a> {
    dump: &'a Hprof,
    classes: &'a Classes,
    ids: &'a Ids,
    references: &'a [Vec<(u16, u32)>],
    grips: &'a Grips,
    space: Space,
    last_landmark: Range<u64>,
    links: Links,
}

impl Linker<'_> {
    #[inline(always)]
    fn object(&mut self, class: ClassIx, is_class_object: bool, size: u64) {
        let links = &mut self.links;
        if size > u16::MAX.into() {
            links.large.push((ObjectIx::at(links.tags.len()), size));
        }
        links.has_instances[class] |= !is_class_object;
        links.tags.push(Tag::new(class, is_class_object, self.space));
        links.sizes.push(size.min(u16::MAX.into()) as u16);
        links.starts.push(links.targets.len() as u32);
    }

    #[inline(always)]
    fn edge(&mut self, slot: u16, id: u64) {
        if let Some(target) = self.ids.find(id) {
            self.links.targets.push(target.0);
            self.links.slots.push(slot);
        }
    }
}

impl Visitor for Linker<'_> {
    const READS_CONTENTS: bool = true;

    #[inline]
    fn next_record(&mut self, rest_of_segment: Range<u64>) -> bool {
        let is_far = rest_of_segment.start - self.last_landmark.start >= LANDMARK_EVERY;
        if is_far || rest_of_segment.end != self.last_landmark.end {
            let next = ObjectIx::at(self.links.tags.len());
            self.last_landmark = rest_of_segment.clone();
            self.links.landmarks.pop_if(|(last, _)| *last == next);
            self.links.landmarks.push((next, rest_of_segment));
        }
        true
    }

    fn space(&mut self, space: Space) {
        self.space = space;
    }

    fn class(&mut self, class: ClassDump) {
        let index = self.classes.with_id(class.id);
        self.object(index, true, self.classes.get(index).own_size.into());
        for ((.., id), slot) in
            class.statics.iter().zip(0..LOADER_SLOT).filter(|((_, kind, _), _)| *kind == Type::Object)
        {
            self.edge(flagged(self.grips, index, true, slot), *id);
        }
        // Android writes these out as statics. On HotSpot a class keeps its loader, and so its fellows, alive.
        if !self.dump.is_android {
            self.edge(LOADER_SLOT, class.loader);
        }
    }

    #[inline]
    fn instance(&mut self, _: u64, class: u64, fields: &[u8]) {
        let class = self.classes.with_id(class);
        self.object(class, false, self.classes.get(class).instance_size.into());
        for &(slot, offset) in &self.references[class] {
            let Some(id) = fields.get(offset as usize..offset as usize + self.dump.id_size) else { break };
            self.edge(slot, number(id));
        }
    }

    fn object_array(&mut self, _: u64, class: u64, length: u32) {
        let class = self.classes.with_id(class);
        self.object(class, false, self.classes.array_size(class, length.into(), self.dump.id_size));
    }

    fn elements(&mut self, ids: &[u8]) {
        for id in ids.chunks_exact(self.dump.id_size) {
            self.edge(0, number(id));
        }
    }

    #[inline]
    fn primitive_array(&mut self, _: u64, element: Type, length: u32, _: Option<u64>) {
        let class = Classes::of_array(element);
        self.object(class, false, self.classes.array_size(class, length.into(), element.size(0)));
    }
}
