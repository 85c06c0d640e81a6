//! One object: its values, who refers to it, and its path from a root.

use std::sync::Arc;

use super::value::{ObjectLine, primitive};
use super::{Picture, bitmaps};
use crate::base::error::Result;
use crate::heap::graph::{CLASS_SLOT, Link, ObjectIx};
use crate::heap::holdings::Holdings;
use crate::heap::hprof::{Root, Type};
use crate::heap::leaks::gather::field_of;
use crate::heap::leaks::reference::Reference;
use crate::heap::leaks::route::Route;

/// Of the strong ones, and as many of the others.
const MOST_REFERRERS: usize = 200;

pub struct ObjectView {
    pub own: ObjectLine,
    /// Its fields or first elements, by name.
    pub values: Vec<(Arc<str>, FieldValue)>,
    /// An array's whole length.
    pub length: Option<u32>,
    /// Each with its thread's name, if it has one.
    pub roots: Vec<(Root, Option<String>)>,
    pub referrers: Vec<Referrer>,
    /// With those that are left out.
    pub referrer_count: usize,
    pub route: Option<Route>,
    pub picture: Option<Picture>,
}

pub enum FieldValue {
    Object(ObjectLine),
    /// A number, a boolean or a null.
    Primitive(String),
}

pub struct Referrer {
    pub line: ObjectLine,
    pub reference: Reference,
    /// It keeps the object alive: it is neither a weak reference nor garbage.
    pub is_strong: bool,
}

impl ObjectView {
    pub fn of(holdings: &Holdings, object: ObjectIx) -> Result<Self> {
        let heap = &holdings.last;
        let graph = &heap.graph;
        let record = graph.objects.record(object);
        let value = |(name, kind, bits)| match graph.objects.with_id(bits) {
            Some(target) if kind == Type::Object => (name, FieldValue::Object(ObjectLine::of(heap, target))),
            _ => (name, FieldValue::Primitive(primitive(kind, bits))),
        };
        let referrer = |link: Link, is_strong| {
            let reference = match field_of(graph, link) {
                _ if link.slot == CLASS_SLOT => Reference::ClassOf,
                Some(field) if graph.objects.tags[link.source].is_class_object() => Reference::Static(field),
                Some(field) => Reference::Field(field),
                None => Reference::Element(graph.objects.class_name(link.source)),
            };
            Referrer { line: ObjectLine::of(heap, link.source), reference, is_strong }
        };
        let (strong, loose) = (graph.holders_of(object), graph.loose_links_to(object));
        let referrer_count = strong.size_hint().0 + loose.len();
        let strong = strong.take(MOST_REFERRERS).map(|link| referrer(link, true));
        let thread_of = |root| heap.facts.threads.of_root(root).map(|thread| thread.name.clone());
        let mut roots: Vec<_> = graph.roots_of(object).iter().map(|root| (root.kind, thread_of(root))).collect();
        roots.dedup();
        let view = Self {
            own: ObjectLine::of(heap, object),
            values: record.iter().flat_map(|record| record.values()).map(value).collect(),
            length: record.as_ref().and_then(|record| record.length),
            roots,
            referrers: strong.chain(loose.take(MOST_REFERRERS).map(|link| referrer(link, false))).collect(),
            referrer_count,
            route: Route::to(holdings, object),
            picture: bitmaps::picture(heap, object).map(|picture| picture.thumbnail()),
        };
        graph.objects.check()?;
        Ok(view)
    }
}
