//! One native library: its build id, and the functions and lines at its addresses.
//!
//! What is needed is copied into memory, since a build may rewrite the file while the workbench is open.

use std::io::{Read, Seek};
use std::sync::Arc;

use addr2line::Context;
use gimli::{EndianArcSlice, RunTimeEndian, SectionId};
use object::elf::{ELF_NOTE_GNU, FileHeader32, FileHeader64, NT_GNU_BUILD_ID};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{Architecture, Endianness, FileKind, Object, ObjectSection, ObjectSymbol, ReadCache, SymbolKind};

use crate::base::error::{Error, Result};
use crate::code::names;

/// A section's header states its size, and a damaged one can state anything.
const LARGEST_SECTION: u64 = 4 << 30;
/// These tell where variables are, and are a third of the debug data.
const UNUSED: [SectionId; 5] = [
    SectionId::DebugLoc,
    SectionId::DebugLocLists,
    SectionId::DebugMacinfo,
    SectionId::DebugMacro,
    SectionId::DebugTypes,
];

pub struct Library {
    pub build_id: Option<String>,
    dwarf: Context<EndianArcSlice<RunTimeEndian>>,
    /// By address.
    symbols: Vec<Symbol>,
}

struct Symbol {
    address: u64,
    size: u64,
    name: Box<str>,
}

/// One of the functions at an address.
#[derive(Debug, Default)]
pub struct Function {
    pub name: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

pub fn is_elf(head: &[u8]) -> bool {
    matches!(FileKind::parse(head), Ok(FileKind::Elf32 | FileKind::Elf64))
}

/// Linkers put the note in the first page, so a zip's member need not be inflated to tell whose it is.
pub fn build_id_in_head(head: &[u8]) -> Option<String> {
    noted_id::<FileHeader64<Endianness>>(head).or_else(|| noted_id::<FileHeader32<Endianness>>(head))
}

fn noted_id<Header: FileHeader>(head: &[u8]) -> Option<String> {
    let header = Header::parse(head).ok()?;
    let endian = header.endian().ok()?;
    let segments = header.program_headers(endian, head).ok()?;
    let mut notes = segments.iter().filter_map(|it| it.notes(endian, head).ok()?).flat_map(|notes| notes.flatten());
    let note = notes.find(|note| note.name() == ELF_NOTE_GNU && note.n_type(endian) == NT_GNU_BUILD_ID)?;
    Some(hex::encode(note.desc()))
}

impl Library {
    pub fn read(contents: impl Read + Seek) -> Result<Self> {
        let contents = ReadCache::new(contents);
        let file = object::File::parse(&contents).map_err(damaged)?;
        let endian = if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let section = |id: SectionId| -> Result<_> {
            let Some(section) = file.section_by_name(id.name()).filter(|_| !UNUSED.contains(&id)) else {
                return Ok(EndianArcSlice::new(Arc::from([]), endian));
            };
            let packed = section.compressed_data().map_err(damaged)?;
            if packed.uncompressed_size > LARGEST_SECTION {
                return Err(damaged(format!("{} is over the limit of 4 GiB", id.name())));
            }
            Ok(EndianArcSlice::new(Arc::from(packed.decompress().map_err(damaged)?), endian))
        };
        let dwarf = Context::from_dwarf(gimli::Dwarf::load(section)?).map_err(damaged)?;
        // The lowest bit of a 32-bit ARM function's address only says that it is Thumb code.
        let mask = if file.architecture() == Architecture::Arm { !1 } else { !0 };
        let mut symbols = Vec::new();
        for symbol in file.symbols().filter(|it| it.kind() == SymbolKind::Text && it.is_definition()) {
            let name = symbol.name().map_err(damaged)?.into();
            symbols.push(Symbol { address: symbol.address() & mask, size: symbol.size(), name });
        }
        symbols.sort_by_key(|symbol| (symbol.address, symbol.size));
        Ok(Self { build_id: file.build_id().map_err(damaged)?.map(hex::encode), dwarf, symbols })
    }

    /// The innermost first; all but the last were inlined. Empty if the library knows nothing of the address.
    pub fn functions_at(&self, address: u64) -> Result<Vec<Function>> {
        let mut functions = Vec::new();
        let mut frames = self.dwarf.find_frames(address).skip_all_loads().map_err(damaged)?;
        while let Some(frame) = frames.next().map_err(damaged)? {
            let name = frame.function.as_ref().and_then(|function| function.raw_name().ok());
            let location = frame.location.as_ref();
            functions.push(Function {
                name: name.map(|name| name.into_owned()),
                file: location.and_then(|it| it.file).map(|file| file.replace('\\', "/")),
                line: location.and_then(|it| it.line).filter(|&line| line > 0),
            });
        }
        if let Some(symbol) = self.symbol_at(address) {
            let mut outermost = functions.pop().unwrap_or_default();
            // Debug data may have a C++ function's bare name, where its symbol has the class too.
            let is_mangled = |name: &str| name.starts_with("_Z");
            if outermost.name.as_deref().is_none_or(|name| !is_mangled(name) && is_mangled(symbol)) {
                outermost.name = Some(symbol.to_owned());
            }
            functions.push(outermost);
        }
        for function in &mut functions {
            function.name = function.name.as_deref().map(names::demangled);
        }
        Ok(functions)
    }

    fn symbol_at(&self, address: u64) -> Option<&str> {
        let symbol = self.symbols[..self.symbols.partition_point(|it| it.address <= address)].last()?;
        (address - symbol.address < symbol.size).then_some(&symbol.name)
    }
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::new(format!("the library is cut short or damaged ({why})"), "Copy it again from the build.")
}

#[cfg(target_os = "linux")]
#[cfg(test)]
mod tests {
    use std::io::Cursor;
    use std::process::Command;
    use std::sync::LazyLock;

    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::base::testing::seeded;

    static LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(
            folder.path().join("a.c"),
            "int b(); static int c() { return b(); } int a() { return c() + 1; }",
        )
        .unwrap();
        let flags = "-O2 -g -shared -fPIC -nostdlib -Wl,--build-id,-z,noseparate-code,-z,norelro -o a.so a.c";
        assert!(Command::new("cc").args(flags.split(' ')).current_dir(&folder).status().unwrap().success());
        std::fs::read(folder.path().join("a.so")).unwrap()
    });

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_damaged_library_gives_an_answer_or_an_error(changes in prop::collection::vec(any::<(Index, u8)>(), 0..6)) {
            let mut bytes = LIBRARY.clone();
            for (at, byte) in &changes {
                bytes[at.index(LIBRARY.len())] = *byte;
            }
            let id = build_id_in_head(&bytes);
            let answer = Library::read(Cursor::new(bytes)).and_then(|library| {
                let found = library.symbols.iter().map(|symbol| library.functions_at(symbol.address));
                Ok((found.collect::<Result<Vec<_>>>()?, library.build_id))
            });
            match answer {
                Ok((functions, build_id)) if changes.is_empty() => {
                    prop_assert!(id.is_some() && id == build_id);
                    prop_assert_eq!(functions[0].last().and_then(|it| it.name.as_deref()), Some("a"));
                }
                Ok(_) => {}
                Err(error) => prop_assert!(!changes.is_empty() && error.to_string().contains("damaged")),
            }
        }
    }
}
