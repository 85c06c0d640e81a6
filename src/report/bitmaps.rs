//! The bitmaps of one dump. Its fields are the JSON of `defrost bitmaps`.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::SCHEMA;
use super::document::{Document, Section, code, left, more, right};
use crate::base::text::{Prose, counted, lit, prose};
use crate::base::units::bytes;
use crate::heap::explore::bitmaps::Bitmap;
use crate::heap::leaks::reference::Holder;

#[derive(Serialize)]
pub struct BitmapsReport {
    pub schema: u32,
    pub dump: String,
    /// These two are of those that are held.
    pub total_bytes: u64,
    pub duplicate_bytes: u64,
    pub bitmaps: Vec<BitmapRow>,
    /// The PNGs that were written.
    pub files: Vec<String>,
}

#[derive(Serialize)]
pub struct BitmapRow {
    pub id: u64,
    pub width: u32,
    pub height: u32,
    pub bytes: u64,
    pub holder: Option<Holder>,
    pub duplicate_of: Option<u64>,
    /// For one without pixels, the first of its size, which is only a hint.
    pub same_size_as: Option<u64>,
    pub has_pixels: bool,
    pub recycled: bool,
    pub held: bool,
}

impl BitmapsReport {
    pub fn new(dump: String, bitmaps: &[Bitmap], files: Vec<String>) -> Self {
        let mut firsts = FxHashMap::default();
        let row = |it: &Bitmap| {
            let first = *firsts.entry((it.width, it.height, it.bytes)).or_insert(it.id);
            BitmapRow {
                id: it.id,
                width: it.width,
                height: it.height,
                bytes: it.bytes,
                holder: it.holder.clone(),
                duplicate_of: it.duplicate_of,
                same_size_as: Some(first).filter(|&first| first != it.id && !it.has_pixels),
                has_pixels: it.has_pixels,
                recycled: it.is_recycled,
                held: it.is_held,
            }
        };
        let held = || bitmaps.iter().filter(|it| it.is_held);
        Self {
            schema: SCHEMA,
            dump,
            total_bytes: held().map(|it| it.bytes).sum(),
            duplicate_bytes: held().filter(|it| it.duplicate_of.is_some()).map(|it| it.bytes).sum(),
            bitmaps: bitmaps.iter().map(row).collect(),
            files,
        }
    }

    pub fn document(&self, top: usize) -> Document {
        let held = counted(self.bitmaps.iter().filter(|it| it.held).count(), "bitmap");
        let title = match self.duplicate_bytes {
            _ if self.bitmaps.is_empty() => "The dump has no bitmaps".into(),
            0 => prose!("The heap holds {held}, of {}", bytes(self.total_bytes)),
            copies => {
                prose!("The heap holds {held}, of {}, and {} of that is copies", bytes(self.total_bytes), bytes(copies))
            }
        };
        let mut facts = Vec::new();
        if !self.bitmaps.is_empty() && !self.bitmaps.iter().any(|it| it.has_pixels) {
            facts.push(prose!(
                "The dump has no pixels, so copies cannot be told. From Android 15, {} includes them.",
                lit("am dumpheap -b png")
            ));
        }
        if let Some(folder) = self.files.first().and_then(|file| std::path::Path::new(file).parent()) {
            facts.push(prose!("Saved {} in {}.", counted(self.files.len(), "picture"), lit(folder.display())));
        }
        let head = [left("Id"), right("Size"), right("Bytes"), left("Held by"), left("Note")];
        let table = Section::new("").bullets(facts).table(head, self.bitmaps.iter().take(top).map(BitmapRow::cells));
        Document::new(title, [table.paragraphs(more(self.bitmaps.len(), top, "bitmap"))])
    }
}

impl BitmapRow {
    fn cells(&self) -> Vec<Prose> {
        let id = |id: u64| code(format!("{id:#x}"));
        let note = match (self.duplicate_of, self.same_size_as) {
            _ if !self.held => "not strongly held".into(),
            _ if self.recycled => "recycled".into(),
            (Some(first), _) => prose!("a copy of {}", id(first)),
            (_, Some(first)) => prose!("as large as {}, so perhaps a copy", id(first)),
            _ => Prose::default(),
        };
        let holder = self.holder.as_ref().map(|holder| code(holder.short())).unwrap_or_default();
        vec![id(self.id), prose!("{}×{}", self.width, self.height), bytes(self.bytes).into(), holder, note]
    }
}
