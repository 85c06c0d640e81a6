//! A dump's bitmaps: their sizes, holders, copies and pixels.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::Picture;
use crate::heap::graph::{ObjectIx, Objects, Record};
use crate::heap::holdings::Holdings;
use crate::heap::hprof::number;
use crate::heap::inspected::InspectedHeap;
use crate::heap::leaks::reference::Holder;
use crate::heap::leaks::route::Route;

pub const BITMAP: &str = "android.graphics.Bitmap";

pub struct Bitmap {
    pub object: ObjectIx,
    pub id: u64,
    pub width: u32,
    pub height: u32,
    /// Of its pixels, in the heap or outside it.
    pub bytes: u64,
    pub is_recycled: bool,
    pub is_held: bool,
    pub has_pixels: bool,
    pub holder: Option<Holder>,
    /// The id of the first with the same size and the same pixels.
    pub duplicate_of: Option<u64>,
}

enum Pixels {
    /// `mBuffer`, from Android 3 to 7.
    Raw(Vec<u8>),
    /// What `am dumpheap -b` adds, from Android 15.
    Compressed(Vec<u8>),
}

/// The arrays of `Bitmap.dumpData`, by the native address of their bitmap.
fn dumped_pictures(objects: &Objects) -> Option<FxHashMap<u64, ObjectIx>> {
    let data = objects.in_static(BITMAP, "dumpData")?;
    let addresses = data.follow("natives")?.array_bytes(0..data.number("count")?.try_into().ok()?)?;
    let pairs = addresses.chunks_exact(8).map(number).zip(objects.elements(data.target("buffers")?));
    Some(pairs.filter_map(|(address, buffer)| Some((address, buffer?))).collect())
}

fn pixels(objects: &Objects, bitmap: &Record, dumped: &FxHashMap<u64, ObjectIx>) -> Option<Pixels> {
    let whole = |array: Record| array.array_bytes(0..u64::MAX).filter(|bytes| !bytes.is_empty());
    match bitmap.follow("mBuffer") {
        Some(buffer) => whole(buffer).map(Pixels::Raw),
        None => whole(objects.record(*dumped.get(&(bitmap.number("mNativePtr")? as u64))?)?).map(Pixels::Compressed),
    }
}

fn dimensions(bitmap: &Record) -> (u32, u32) {
    let side = |name| bitmap.number(name).and_then(|side| side.try_into().ok()).unwrap_or(0);
    (side("mWidth"), side("mHeight"))
}

/// Those that are held come first, and of them the largest.
pub fn all(holdings: &Holdings) -> Vec<Bitmap> {
    let heap = &holdings.last;
    let objects = &heap.graph.objects;
    let dumped = dumped_pictures(objects).unwrap_or_default();
    let mut found = Vec::new();
    for record in objects.instances_of(&[BITMAP]).into_iter().filter_map(|object| objects.record(object)) {
        let (width, height) = dimensions(&record);
        let digest =
            pixels(objects, &record, &dumped).map(|(Pixels::Raw(it) | Pixels::Compressed(it))| Sha256::digest(it));
        let in_heap = record.follow("mBuffer").and_then(|buffer| buffer.length).map(u64::from);
        let bitmap = Bitmap {
            object: record.object,
            id: record.id,
            width,
            height,
            bytes: in_heap.or(heap.native.get(&record.object).copied()).unwrap_or(0),
            is_recycled: record.flag("mRecycled") == Some(true),
            is_held: heap.graph.is_reached(record.object),
            has_pixels: digest.is_some(),
            holder: Route::to(holdings, record.object).and_then(|route| route.holder),
            duplicate_of: None,
        };
        found.push((bitmap, digest));
    }
    found.sort_by_key(|(bitmap, _)| (!bitmap.is_held, Reverse(bitmap.bytes), bitmap.object));
    let mut firsts = FxHashMap::default();
    for (bitmap, digest) in &mut found {
        if let Some(digest) = digest {
            let first = *firsts.entry((bitmap.width, bitmap.height, digest.to_vec())).or_insert(bitmap.id);
            bitmap.duplicate_of = Some(first).filter(|&first| first != bitmap.id);
        }
    }
    found.into_iter().map(|(bitmap, _)| bitmap).collect()
}

/// `None` for any other object, and where the dump has no pixels or they cannot be decoded.
pub fn picture(heap: &InspectedHeap, object: ObjectIx) -> Option<Picture> {
    let objects = &heap.graph.objects;
    let bitmap = objects.record(object)?.seen_as(BITMAP)?;
    let (width, height) = dimensions(&bitmap);
    match pixels(objects, &bitmap, &dumped_pictures(objects).unwrap_or_default())? {
        Pixels::Raw(bytes) => Picture::of_buffer(width, height, &bytes),
        Pixels::Compressed(bytes) => Picture::decode(&bytes),
    }
}
