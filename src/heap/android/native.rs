//! Memory that objects own outside the heap.

use rustc_hash::FxHashMap;

use crate::heap::graph::{ObjectIx, Objects, Record};

/// A registry that claims more has been overwritten.
const LARGEST: u64 = 1 << 40;

/// A Cleaner leads through its thunk to a size, and that size is its referent's.
pub fn sizes(objects: &Objects) -> FxHashMap<ObjectIx, u64> {
    let mut sizes = FxHashMap::default();
    for cleaner in objects.instances_of(&["sun.misc.Cleaner", "jdk.internal.ref.Cleaner"]) {
        if let Some((owner, size)) = objects.record(cleaner).and_then(|cleaner| registered(&cleaner)) {
            *sizes.entry(owner).or_default() += size;
        }
    }
    sizes
}

fn registered(cleaner: &Record) -> Option<(ObjectIx, u64)> {
    let owner = cleaner.target("referent")?;
    // One that has run points at itself. Its own `next` hides the one that every reference has.
    let next = cleaner.values().into_iter().find(|(name, ..)| &**name == "next");
    if next.is_some_and(|(.., id)| id == cleaner.id) {
        return None;
    }
    let thunk = cleaner.follow("thunk")?;
    let size = if thunk.is_a("java.nio.DirectByteBuffer$Deallocator") {
        thunk.number("size")?
    } else {
        thunk.follow("this$0")?.seen_as("libcore.util.NativeAllocationRegistry")?.number("size")?
    };
    Some((owner, u64::try_from(size).ok().filter(|&size| size < LARGEST)?))
}
