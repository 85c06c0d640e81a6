//! Collections, caches, buffers, thread locals and message queues: how full each is, and whose.

use rustc_hash::FxHashMap;

use crate::code::names;
use crate::heap::classes::{ClassIx, Classes};
use crate::heap::graph::{Graph, ObjectIx, Objects, Record};

#[rustfmt::skip]
const COLLECTION_PACKAGES: &[&str] = &[
    "java.util", "android.util", "android.support.v4.util", "androidx.collection", "androidx.arch.core.internal", "kotlin.collections",
    "kotlinx.collections", "com.google.common.collect", "androidx.compose.runtime.collection", "j$.util",
];
const COLLECTION_WORDS: &[&str] =
    &["Map", "List", "Set", "Queue", "Deque", "Vector", "Hashtable", "Array", "Collections$", "Stack", "LruCache"];
const THREAD_LOCAL_ENTRY: &str = "java.lang.ThreadLocal$ThreadLocalMap$Entry";
/// Up to Android 6.
const THREAD_LOCAL_VALUES: &str = "java.lang.ThreadLocal$Values";
/// Their array doubles now and then, while their `count` rises all the time.
const BUFFERS: &[&str] =
    &["java.lang.AbstractStringBuilder", "java.io.ByteArrayOutputStream", "java.io.CharArrayWriter"];
const LIMIT_FIELDS: &[&str] = &["maxSize", "mMaxSize", "maxEntries", "maximumSize", "maxCapacity", "capacity"];
const SIZE_FIELDS: &[&str] = &["size", "mSize", "_size", "currentSize", "elementCount", "baseCount", "count"];

pub fn is_collection(class: &str) -> bool {
    let is_in_library = COLLECTION_PACKAGES.iter().any(|package| names::is_in_package(class, package));
    let is_named_so =
        || COLLECTION_WORDS.iter().any(|word| names::simple(class).replace("Listener", "").contains(word));
    class.ends_with("[]")
        || class.starts_with("java.lang.ThreadLocal$ThreadLocalMap")
        || class == THREAD_LOCAL_VALUES
        || (is_in_library && is_named_so())
}

pub fn extends_a_collection(classes: &Classes, class: ClassIx) -> bool {
    classes.lineage(class).any(|class| is_collection(&class.name))
}

/// How many elements a collection says that it has.
pub fn size_of(collection: &Record) -> Option<u64> {
    let mut collection = collection.clone();
    // A set or a wrapper has the real collection inside.
    for _ in 0..4 {
        let boxed = || collection.follow("count")?.number("value");
        if let Some(size) = SIZE_FIELDS.iter().find_map(|field| collection.number(field)).or_else(boxed) {
            return size.try_into().ok();
        }
        if let (Some(head), Some(tail)) = (collection.number("head"), collection.number("tail")) {
            return (tail - head).checked_rem_euclid(collection.follow("elements")?.length?.into())?.try_into().ok();
        }
        let inner = ["map", "backingMap", "m", "c", "list", "al", "array", "elements", "a"];
        collection = inner.iter().find_map(|field| collection.follow(field))?;
        if let Some(length) = collection.length {
            return Some(length.into());
        }
    }
    None
}

/// A cache's or a queue's own limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// In the limit's unit, which may be bytes.
    pub size: Option<u64>,
    pub most: u64,
}

#[derive(Default)]
pub struct Containers {
    /// How much of a buffer's array is in use.
    pub fills: FxHashMap<ObjectIx, u64>,
    pub bounds: FxHashMap<ObjectIx, Bound>,
    /// For a thread's entry and its value, the ThreadLocal.
    pub thread_locals: FxHashMap<(ObjectIx, ObjectIx), ObjectIx>,
    /// For a message, its Handler.
    pub handlers: FxHashMap<ObjectIx, ObjectIx>,
}

impl Containers {
    pub fn of(graph: &Graph) -> Self {
        let objects = &graph.objects;
        let records = |found: Vec<ObjectIx>| {
            found.into_iter().filter(|&object| graph.is_reached(object)).filter_map(|object| objects.record(object))
        };
        let fill = |buffer: Record| Some((buffer.object, buffer.number("count")?.try_into().ok()?));
        let bounded = records(objects.instances(|class| may_have_a_limit(&objects.classes, class)));
        let messages = records(objects.instances_of(&["android.os.Message"]));
        let mut containers = Self {
            fills: records(objects.instances_of(BUFFERS)).filter_map(fill).collect(),
            bounds: bounded.filter_map(|cache| Some((cache.object, bound(objects, &cache)?))).collect(),
            handlers: messages.filter_map(|message| Some((message.object, message.target("target")?))).collect(),
            thread_locals: FxHashMap::default(),
        };
        for record in records(objects.instances_of(&[THREAD_LOCAL_ENTRY, THREAD_LOCAL_VALUES])) {
            containers.add_thread_locals(objects, &record);
        }
        containers
    }

    fn add_thread_locals(&mut self, objects: &Objects, entry: &Record) {
        if let Some((key, value)) = entry.target("referent").zip(entry.target("value")) {
            self.thread_locals.insert((entry.object, value), key);
        }
        let Some(table) = entry.target("table") else { return };
        for pair in objects.elements(table).chunks_exact(2) {
            let key = pair[0].and_then(|key| objects.record(key)?.target("referent"));
            if let Some((key, value)) = key.zip(pair[1]) {
                self.thread_locals.insert((table, value), key);
            }
        }
    }
}

/// Any class can have a `maxSize` for something else, so it must be a collection or be named like one.
fn may_have_a_limit(classes: &Classes, class: ClassIx) -> bool {
    let is_named_so = || {
        let name = names::simple(&classes.get(class).name);
        !classes.get(class).name.starts_with("java.")
            && ["Cache", "Lru", "LRU", "Pool", "History", "Ring", "Bounded"].iter().any(|word| name.contains(word))
    };
    let has_a_limit = classes.fields(class).any(|field| LIMIT_FIELDS.contains(&&**field.name));
    (has_a_limit && (extends_a_collection(classes, class) || is_named_so()))
        || constant_limit(classes, class).is_some()
        || classes.extends(class, &["java.util.concurrent.ArrayBlockingQueue"])
}

/// A LinkedHashMap is extended to override `removeEldestEntry`, which compares its size with a constant.
fn constant_limit(classes: &Classes, class: ClassIx) -> Option<u64> {
    let own = classes.get(class);
    let (.., limit) = own.statics.iter().find(|(name, ..)| name.starts_with("MAX"))?;
    (&*classes.get(own.superclass?).name == "java.util.LinkedHashMap").then_some(*limit)
}

fn bound(objects: &Objects, cache: &Record) -> Option<Bound> {
    let stated = LIMIT_FIELDS.iter().find_map(|field| cache.number(field)?.try_into().ok());
    let by_array = || Some(cache.follow("items")?.length?.into());
    let most = stated.or_else(|| constant_limit(&objects.classes, cache.class())).or_else(by_array)?;
    (1..i32::MAX as u64).contains(&most).then(|| Bound { size: size_of(cache), most })
}
