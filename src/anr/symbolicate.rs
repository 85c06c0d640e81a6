//! Symbolicates a dump's native frames, before anything reasons about them.

use std::collections::{BTreeMap, HashMap};

use super::model::{Dump, Snapshot};
use crate::base::error::Result;
use crate::code::frame::{Frame, NativeFrame};
use crate::code::symbols::{Match, Symbols};

/// Libraries that are loaded straight from an APK all have its path, and differ in their ids.
type LibraryKey = (String, Option<Box<str>>);

pub fn apply(dump: &mut Dump, symbols: &Symbols) -> Result<()> {
    if symbols.is_empty() {
        return Ok(());
    }
    dump.snapshots_mut().try_for_each(|snapshot| symbolicate_process(snapshot, symbols))
}

fn key(frame: &NativeFrame) -> LibraryKey {
    (frame.path.clone(), frame.build_id.clone())
}

fn symbolicate_process(snapshot: &mut Snapshot, symbols: &Symbols) -> Result<()> {
    let mut by_library: BTreeMap<LibraryKey, Vec<&NativeFrame>> = BTreeMap::new();
    let frames = snapshot.threads.iter().flat_map(|thread| &thread.frames).filter_map(Frame::native);
    for frame in frames.filter(|frame| frame.address.is_some()) {
        by_library.entry(key(frame)).or_default().push(frame);
    }
    let mut matched = HashMap::new();
    for (library, frames) in by_library {
        match symbols.choose(&frames)? {
            Match::Library(symbolicator) => drop(matched.insert(library, symbolicator)),
            Match::Nothing(why) => snapshot.unused_symbols.extend(why),
        }
    }
    for thread in &mut snapshot.threads {
        let mut moved_to = Vec::new();
        for frame in std::mem::take(&mut thread.frames) {
            moved_to.push(thread.frames.len());
            let named = frame.native().and_then(|native| Some(matched.get(&key(native))?.frames(native)));
            match named.transpose()?.filter(|named| !named.is_empty()) {
                Some(named) => thread.frames.extend(named.into_iter().map(Frame::Native)),
                None => thread.frames.push(frame),
            }
        }
        thread.move_notes(&moved_to);
    }
    Ok(())
}
