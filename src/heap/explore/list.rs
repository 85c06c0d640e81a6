//! Lists of objects, the one that retains most first.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::value::{ObjectLine, Value};
use super::{bitmaps, text};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::units::bytes;
use crate::heap::graph::{ObjectIx, TOP};
use crate::heap::holdings::{Holdings, class_family};
use crate::heap::leaks::paths::PathIx;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    /// What only this object, or `TOP`, keeps alive.
    DominatedBy(ObjectIx),
    /// With the instances of its subclasses.
    Class(Arc<str>),
    Path(PathIx),
    /// The Strings with this in them.
    Text(String),
    /// Those, and the instances of classes with it in their name.
    Search(String),
    Bitmaps,
}

impl Default for Selection {
    fn default() -> Self {
        Self::DominatedBy(TOP)
    }
}

pub struct ObjectList {
    pub lines: Vec<ObjectLine>,
    /// With those that are left out.
    pub count: usize,
}

impl ObjectList {
    pub fn of(holdings: &Holdings, selection: &Selection, most: usize, progress: &Progress) -> Result<Self> {
        let heap = &holdings.last;
        let mut found = select(holdings, selection, progress)?;
        let count = found.len();
        let order =
            |&object: &ObjectIx| (!heap.graph.is_reached(object), Reverse(heap.dominators.retained(object)), object);
        if count > most {
            found.select_nth_unstable_by_key(most, order);
            found.truncate(most);
        }
        found.sort_unstable_by_key(order);
        let mut lines: Vec<_> = found.into_iter().map(|object| ObjectLine::of(heap, object)).collect();
        if *selection == Selection::Bitmaps {
            describe_bitmaps(holdings, &mut lines);
        }
        heap.graph.objects.check()?;
        Ok(Self { lines, count })
    }
}

fn select(holdings: &Holdings, selection: &Selection, progress: &Progress) -> Result<Vec<ObjectIx>> {
    let graph = &holdings.last.graph;
    let objects = &graph.objects;
    Ok(match selection {
        Selection::DominatedBy(object) => holdings.last.dominators.dominated(graph, *object)?.to_vec(),
        Selection::Class(name) => {
            let family = class_family(objects, name)?;
            if family.contains("java.lang.Class") {
                return Ok(objects.all().filter(|&object| objects.tags[object].is_class_object()).collect());
            }
            objects.instances(|class| family.contains(&objects.classes.get(class).name))
        }
        Selection::Path(path) => holdings.last.placements.objects_on(&[*path]).into_values().flatten().collect(),
        Selection::Text(text) => text::strings_with(graph, text, progress)?,
        Selection::Search(text) => {
            let wanted = text.to_lowercase();
            let is_named_so = |class| objects.classes.lineage(class).any(|it| it.name.to_lowercase().contains(&wanted));
            let mut found = objects.instances(is_named_so);
            found.extend(text::strings_with(graph, text, progress)?);
            found.sort_unstable();
            found.dedup();
            found
        }
        Selection::Bitmaps => objects.instances_of(&[bitmaps::BITMAP]),
    })
}

fn describe_bitmaps(holdings: &Holdings, lines: &mut [ObjectLine]) {
    let all: FxHashMap<_, _> = bitmaps::all(holdings).into_iter().map(|bitmap| (bitmap.object, bitmap)).collect();
    for line in lines {
        let Some(bitmap) = all.get(&line.object) else { continue };
        let mut parts = vec![format!("{}×{}", bitmap.width, bitmap.height), bytes(bitmap.bytes)];
        parts.extend(bitmap.duplicate_of.map(|id| format!("a copy of {id:#x}")));
        parts.extend(bitmap.holder.as_ref().map(|holder| holder.short()));
        line.value = Some(Value::Summary(parts.join(", ")));
    }
}
