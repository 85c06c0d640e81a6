//! Finding strings by their text, in one pass over the file on every core.

use memchr::memmem::Finder;

use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::heap::graph::{Graph, ObjectIx};
use crate::heap::histogram::each_piece;
use crate::heap::hprof::{ClassDump, Type, Visitor};

/// The Strings that have `text` in them. Case matters.
pub fn strings_with(graph: &Graph, text: &str, progress: &Progress) -> Result<Vec<ObjectIx>> {
    let objects = &graph.objects;
    let wide =
        |unit: fn(u16) -> [u8; 2]| Finder::new(&text.encode_utf16().flat_map(unit).collect::<Vec<_>>()).into_owned();
    let narrow: Option<Vec<u8>> = text.chars().map(|c| u8::try_from(c).ok()).collect();
    let spellings = Spellings {
        in_chars: wide(u16::to_be_bytes),
        in_bytes: narrow.iter().map(|it| Finder::new(it).into_owned()).chain([wide(u16::to_le_bytes)]).collect(),
    };
    let pieces = each_piece(&objects.dump, "Searching", progress, |piece| {
        let mut sieve = Sieve { spellings: &spellings, current: 0, found: Vec::new() };
        objects.dump.walk(piece, &mut sieve)?;
        Ok(sieve.found)
    })?;
    let arrays = pieces.into_iter().flatten().filter_map(|id| objects.with_id(id));
    let mut strings: Vec<_> = arrays
        .flat_map(|array| graph.holders_of(array).chain(graph.loose_links_to(array)))
        .map(|link| link.source)
        .filter(|&owner| objects.is_a(owner, &["java.lang.String"]))
        .collect();
    // The bytes may have matched between two characters, or outside an old String's window on its array.
    strings.retain(|&string| {
        objects.record(string).and_then(|it| it.text_up_to(u32::MAX.into())).is_some_and(|whole| whole.contains(text))
    });
    Ok(strings)
}

struct Spellings {
    in_chars: Finder<'static>,
    /// Latin-1, and HotSpot's UTF-16.
    in_bytes: Vec<Finder<'static>>,
}

struct Sieve<'a> {
    spellings: &'a Spellings,
    current: u64,
    found: Vec<u64>,
}

impl Visitor for Sieve<'_> {
    const READS_VALUES: bool = true;

    fn class(&mut self, _: ClassDump) {}

    fn instance(&mut self, _: u64, _: u64, _: &[u8]) {}

    fn object_array(&mut self, _: u64, _: u64, _: u32) {}

    fn primitive_array(&mut self, id: u64, _: Type, _: u32, _: Option<u64>) {
        self.current = id;
    }

    fn values(&mut self, element: Type, bytes: &[u8]) {
        let finders = match element {
            Type::Char => std::slice::from_ref(&self.spellings.in_chars),
            Type::Byte => &self.spellings.in_bytes,
            _ => return,
        };
        if finders.iter().any(|finder| finder.find(bytes).is_some()) {
            self.found.push(self.current);
        }
    }
}
