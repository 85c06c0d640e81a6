//! An object in one line: its class, its sizes, and the value that a person would call it by.

use std::sync::Arc;

use super::bitmaps::BITMAP;
use crate::base::text::counted;
use crate::code::names;
use crate::heap::android::containers;
use crate::heap::android::verdict::{ObjectKind, Verdict};
use crate::heap::graph::{ObjectIx, Record};
use crate::heap::hprof::Type;
use crate::heap::inspected::InspectedHeap;

#[rustfmt::skip]
const BOXES: &[&str] = &[
    "java.lang.Boolean", "java.lang.Byte", "java.lang.Character", "java.lang.Short", "java.lang.Integer", "java.lang.Long",
    "java.lang.Float", "java.lang.Double", "java.util.concurrent.atomic.AtomicInteger", "java.util.concurrent.atomic.AtomicLong",
];

#[derive(Clone, Debug)]
pub struct ObjectLine {
    pub object: ObjectIx,
    pub id: u64,
    pub class: Arc<str>,
    pub value: Option<Value>,
    pub is_gone: bool,
    /// By strong references, from a root.
    pub is_held: bool,
    pub shallow: u64,
    pub retained: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A String's own, up to 4,000 characters.
    Text(String),
    Summary(String),
}

impl Value {
    pub fn as_str(&self) -> &str {
        let (Self::Text(text) | Self::Summary(text)) = self;
        text
    }
}

impl ObjectLine {
    pub fn of(heap: &InspectedHeap, object: ObjectIx) -> Self {
        let objects = &heap.graph.objects;
        let record = objects.record(object);
        let value =
            |record: &Record| record.text().map(Value::Text).or_else(|| summary(heap, record).map(Value::Summary));
        Self {
            object,
            id: record.as_ref().map_or(0, |record| record.id),
            class: objects.class_name(object),
            value: record.as_ref().and_then(value),
            is_gone: heap.facts.gone_kind(object).is_some(),
            is_held: heap.graph.is_reached(object),
            shallow: objects.size(object),
            retained: heap.dominators.retained(object),
        }
    }
}

fn summary(heap: &InspectedHeap, record: &Record) -> Option<String> {
    let objects = &heap.graph.objects;
    let judged = heap.facts.judgements.get(&record.object);
    if objects.tags[record.object].is_class_object() {
        Some(objects.class_of(record.object).name.to_string())
    } else if let Some(length) = record.length {
        Some(counted(length as usize, "element"))
    } else if objects.is_a(record.object, &["java.lang.Enum", "java.lang.Thread"]) {
        record.text_of("name")
    } else if objects.is_a(record.object, BOXES) {
        let (_, kind, bits) = record.values().into_iter().find(|(name, ..)| &**name == "value")?;
        Some(primitive(kind, bits))
    } else if let Some(judged) = judged.filter(|it| it.kind != ObjectKind::Global && it.kind != ObjectKind::Singleton) {
        let state = if judged.verdict == Verdict::Gone { judged.kind.when_gone() } else { "" };
        let parts = [state.to_owned(), judged.reason.plain()].into_iter().filter(|part| !part.is_empty());
        Some(parts.collect::<Vec<_>>().join(": "))
    } else if let Some(bitmap) = record.seen_as(BITMAP) {
        let state = if bitmap.flag("mRecycled") == Some(true) { ", recycled" } else { "" };
        Some(format!("{}×{}{state}", bitmap.number("mWidth")?, bitmap.number("mHeight")?))
    } else if let Some(bound) = heap.facts.containers.bounds.get(&record.object) {
        Some(format!("size {} of {}", bound.size?, bound.most))
    } else if let Some(fill) = heap.facts.containers.fills.get(&record.object) {
        Some(format!("length {fill}"))
    } else if containers::extends_a_collection(&objects.classes, record.class())
        && !record.is_a("java.lang.ref.Reference")
    {
        Some(format!("size {}", containers::size_of(record)?))
    } else {
        let referent = record.seen_as("java.lang.ref.Reference")?.target("referent");
        Some(referent.map_or("cleared".to_owned(), |it| format!("to {}", names::short_class(&objects.class_name(it)))))
    }
}

/// As Java would print it.
pub fn primitive(kind: Type, bits: u64) -> String {
    match kind {
        Type::Object if bits == 0 => "null".to_owned(),
        Type::Object => "an object that is not in the dump".to_owned(),
        Type::Boolean => (bits != 0).to_string(),
        Type::Char => format!("{:?}", char::from_u32(bits as u32).unwrap_or(char::REPLACEMENT_CHARACTER)),
        Type::Float => f32::from_bits(bits as u32).to_string(),
        Type::Double => f64::from_bits(bits).to_string(),
        Type::Byte => (bits as i8).to_string(),
        Type::Short => (bits as i16).to_string(),
        Type::Int => (bits as i32).to_string(),
        Type::Long => (bits as i64).to_string(),
    }
}
