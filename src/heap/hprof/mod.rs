//! The hprof format, Android's and HotSpot's. It knows records, and nothing of what the objects mean.
//!
//! Opening a dump reads its names and finds its segments. The segments are then walked in pieces, on any number of
//! threads, each through a small buffer, so memory does not depend on the size of the file.

mod stacks;
mod stream;
pub mod tag;
mod walk;

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Serialize;
use stacks::Stacks;
use stream::Stream;
use tag::{HEAP_DUMP, HEAP_DUMP_END, HEAP_DUMP_SEGMENT, LOAD_CLASS, PASSED_OVER, STACK_FRAME, STACK_TRACE, STRING};
pub use walk::{ClassDump, RootRecord, Visitor};

use crate::base::error::{Error, Result};
use crate::input::{Kind, Seekable};

const READ: [u8; 7] = [STRING, LOAD_CLASS, STACK_FRAME, STACK_TRACE, HEAP_DUMP, HEAP_DUMP_SEGMENT, HEAP_DUMP_END];
const RECORD_HEADER: usize = 9;
/// Segments are handed to threads in pieces of about this size.
const PIECE: u64 = 4 << 20;
const LONGEST_NAME: u64 = 1 << 16;
/// In bytes, which is 130,000 frames or more.
const LONGEST_TRACE: u64 = 1 << 20;

pub struct Hprof {
    pub name: String,
    pub id_size: usize,
    pub is_android: bool,
    pub time_ms: u64,
    /// Runs of whole heap records, in the file's order.
    pub pieces: Vec<Range<u64>>,
    file: Seekable,
    names: Vec<u8>,
    name_ranges: FxHashMap<u64, Range<usize>>,
    class_names: FxHashMap<u64, u64>,
    stacks: Stacks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Object = 2,
    Boolean = 4,
    Char,
    Float,
    Double,
    Byte,
    Short,
    Int,
    Long,
}

/// Android keeps three heaps, and only one of them is the app's own. HotSpot's one heap counts as the app's.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Space {
    #[default]
    App,
    Zygote,
    Image,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Root {
    StickyClass,
    /// A class that is never unloaded. No record says so.
    LoadedClass,
    JniGlobal,
    Thread,
    JavaFrame,
    JniLocal,
    NativeStack,
    Monitor,
    Unknown,
    Debugger,
    InternedString,
    Finalizing,
    VmInternal,
    /// Waits for its `finalize()`. No record says so.
    FinalizerQueue,
}

impl Type {
    pub const PRIMITIVES: [Self; 8] =
        [Self::Boolean, Self::Char, Self::Float, Self::Double, Self::Byte, Self::Short, Self::Int, Self::Long];

    #[inline]
    fn of(code: u8) -> Option<Self> {
        if code == Self::Object as u8 {
            return Some(Self::Object);
        }
        Self::PRIMITIVES.get(usize::from(code.wrapping_sub(Self::Boolean as u8))).copied()
    }

    #[inline]
    pub fn size(self, id_size: usize) -> usize {
        match self {
            Self::Object => id_size,
            Self::Boolean | Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Float | Self::Int => 4,
            Self::Double | Self::Long => 8,
        }
    }

    pub fn array_name(self) -> String {
        format!("{self:?}[]").to_lowercase()
    }
}

impl Root {
    pub fn name(self) -> &'static str {
        match self {
            Self::StickyClass => "sticky class root",
            Self::LoadedClass => "loaded class",
            Self::FinalizerQueue => "finalizer queue",
            Self::JniGlobal => "JNI global root",
            Self::Thread => "thread root",
            Self::JavaFrame => "Java frame root",
            Self::JniLocal => "JNI local root",
            Self::NativeStack => "native stack root",
            Self::Monitor => "monitor root",
            Self::Unknown => "unknown root",
            Self::Debugger => "debugger root",
            Self::InternedString => "interned string root",
            Self::Finalizing => "finalizing root",
            Self::VmInternal => "VM-internal root",
        }
    }
}

/// A big-endian number of one to eight bytes.
#[inline(always)]
pub fn number(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_be_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_be_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)),
    }
}

impl Hprof {
    pub fn read(name: String, file: Seekable) -> Result<Self> {
        let mut dump = Self {
            name,
            id_size: 0,
            is_android: false,
            time_ms: 0,
            pieces: Vec::new(),
            file: Seekable::from(Vec::new()),
            names: Vec::new(),
            name_ranges: FxHashMap::default(),
            class_names: FxHashMap::default(),
            stacks: Stacks::default(),
        };
        let mut stream = Stream::new(&file, 0..file.len(), 1 << 16);
        dump.read_header(&mut stream)
            .and_then(|()| dump.read_records(&mut stream))
            .map_err(|error| error.in_file(&dump.name))?;
        Ok(Self { file, ..dump })
    }

    fn read_header(&mut self, stream: &mut Stream) -> Result<()> {
        let head = stream.peek(stream.left().min(4096) as usize)?;
        match Kind::of(head) {
            Kind::Heap => {}
            _ if head.is_empty() => return Err(Error::new("the file is empty", WRITTEN_LATE)),
            other => return Err(other.unexpected("a heap dump")),
        }
        let length = head.iter().position(|&byte| byte == 0).map_or(head.len(), |end| end + 1);
        self.is_android = stream.take(length)?.starts_with(b"JAVA PROFILE 1.0.3");
        self.id_size = stream.number(4)? as usize;
        self.time_ms = stream.number(8)?;
        if ![4, 8].contains(&self.id_size) {
            return Err(damaged(format!("its ids are {} bytes long, not 4 or 8", self.id_size)));
        }
        Ok(())
    }

    fn read_records(&mut self, stream: &mut Stream) -> Result<()> {
        let mut awaits_end = false;
        while stream.left() > 0 {
            let start = stream.offset();
            let header = stream.take(RECORD_HEADER)?;
            let tag = header[0];
            let length = number(&header[5..]);
            if !READ.contains(&tag) && !PASSED_OVER.contains(&tag) {
                return Err(unknown_tag(tag, start));
            }
            stream.require(length)?;
            let end = stream.offset() + length;
            let id = self.id_size;
            match tag {
                STRING if (id as u64..LONGEST_NAME).contains(&length) => {
                    let (key, text) = stream.take(length as usize)?.split_at(id);
                    self.name_ranges.insert(number(key), self.names.len()..self.names.len() + text.len());
                    self.names.extend_from_slice(text);
                }
                LOAD_CLASS if length >= 8 + 2 * id as u64 => {
                    let body = stream.take(8 + 2 * id)?;
                    self.class_names.insert(number(&body[4..4 + id]), number(&body[8 + id..]));
                    self.stacks.add_class(body, id);
                }
                STACK_FRAME if length >= 8 + 4 * id as u64 => self.stacks.add_frame(stream.take(8 + 4 * id)?, id),
                STACK_TRACE if length >= 12 => {
                    self.stacks.add_trace(stream.take(length.min(LONGEST_TRACE) as usize)?, id)
                }
                HEAP_DUMP | HEAP_DUMP_SEGMENT => {
                    awaits_end = tag == HEAP_DUMP_SEGMENT;
                    match self.pieces.last_mut().filter(|last| last.end == start && last.end - last.start < PIECE) {
                        Some(last) => last.end = end,
                        None => self.pieces.push(start..end),
                    }
                }
                HEAP_DUMP_END => awaits_end = false,
                _ => {}
            }
            stream.skip(end - stream.offset())?;
        }
        match (self.pieces.is_empty(), awaits_end) {
            (true, _) => Err(Error::new("it ends before any heap data, so it is cut short", WRITTEN_LATE)),
            // A cut at a record's boundary leaves no other trace.
            (_, true) => Err(Error::new(
                format!("it is cut short: it ends at byte {} without the record that ends a dump", stream.offset()),
                WRITTEN_LATE,
            )),
            _ => Ok(()),
        }
    }

    pub fn size(&self) -> u64 {
        self.file.len()
    }

    pub fn string(&self, id: u64) -> Option<std::borrow::Cow<'_, str>> {
        Some(String::from_utf8_lossy(&self.names[self.name_ranges.get(&id)?.clone()]))
    }

    /// In Java's own spelling, whichever the file uses: `java.lang.Object[]`.
    pub fn class_name(&self, class: u64) -> String {
        let Some(name) = self.class_names.get(&class).and_then(|&id| self.string(id)) else {
            return "(unnamed class)".to_owned();
        };
        let element = name.trim_start_matches('[');
        let dimensions = "[]".repeat(name.len() - element.len());
        let primitive = "ZCFDBSIJ".find(element).filter(|_| element.len() == 1 && !dimensions.is_empty());
        match primitive {
            Some(at) => Type::PRIMITIVES[at].array_name() + &dimensions[2..],
            None => {
                let element = element.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or(element);
                // A hidden class's name ends in its address, which differs from run to run.
                element.split("+0x").next().unwrap_or(element).replace('/', ".") + &dimensions
            }
        }
    }

    /// Up to `length` bytes from an offset that a visitor was given.
    pub fn bytes(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let length = length.min(self.size().saturating_sub(offset) as usize);
        Ok(Stream::new(&self.file, offset..offset + length as u64, length)
            .take(length)
            .map_err(|error| error.in_file(&self.name))?
            .to_vec())
    }
}

const WRITTEN_LATE: &str =
    "Take or copy the dump again. Before Android 10, `am dumpheap` returns while its file is still being written.";

fn damaged(cause: String) -> Error {
    Error::new(cause, "Take the dump again. If a tool shrank or cropped it, restore it with that tool first.")
}

fn unknown_tag(tag: u8, offset: u64) -> Error {
    damaged(format!("unknown tag 0x{tag:02x} at offset {offset}"))
}
