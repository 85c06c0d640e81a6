//! The records inside a heap segment: roots, classes, instances and arrays.

use std::ops::Range;

use super::stream::{LARGEST_TAKE, Stream};
use super::tag::heap;
use super::{Hprof, RECORD_HEADER, Root, Space, Type, damaged, number, unknown_tag};
use crate::base::error::Result;

/// Small enough to stay in a core's cache between the read and the parse.
const BUFFER: usize = 256 << 10;
const ELEMENTS_AT_ONCE: u64 = 4096;

#[derive(Clone, Debug, Default)]
pub struct ClassDump {
    pub id: u64,
    pub superclass: u64,
    pub loader: u64,
    pub instance_size: u32,
    /// Each name's string id, its type and its value.
    pub statics: Vec<(u64, Type, u64)>,
    pub fields: Vec<(u64, Type)>,
}

#[derive(Clone, Copy, Debug)]
pub struct RootRecord {
    pub kind: Root,
    pub id: u64,
    /// A thread's serial number.
    pub thread: Option<u32>,
    /// For a thread, its stack's serial number. For a local variable, its frame's depth.
    pub stack: Option<u32>,
}

/// Objects are announced in the file's order.
#[allow(unused_variables, reason = "the names document the defaults")]
pub trait Visitor {
    /// Without it, fields and elements are skipped unread.
    const READS_CONTENTS: bool = false;
    /// Without it, [`Self::values`] is never called.
    const READS_VALUES: bool = false;

    /// Called before each record, with its offset and its segment's end. `false` ends the walk.
    fn next_record(&mut self, rest_of_segment: Range<u64>) -> bool {
        true
    }
    fn root(&mut self, root: RootRecord) {}
    fn space(&mut self, space: Space) {}
    fn class(&mut self, class: ClassDump);
    fn instance(&mut self, id: u64, class: u64, fields: &[u8]);
    /// The elements follow, in runs.
    fn object_array(&mut self, id: u64, class: u64, length: u32);
    fn elements(&mut self, ids: &[u8]) {}
    /// `contents` is where the values are in the file, unless they were left out.
    fn primitive_array(&mut self, id: u64, element: Type, length: u32, contents: Option<u64>);
    /// The last primitive array's values, up to 16 MiB of them.
    fn values(&mut self, element: Type, bytes: &[u8]) {}
}

impl Hprof {
    pub fn walk(&self, piece: &Range<u64>, visitor: &mut impl Visitor) -> Result<()> {
        self.walk_from(Stream::new(&self.file, piece.clone(), BUFFER), piece.start, visitor)
    }

    /// Goes on from a record that [`Visitor::next_record`] announced, to the end of its segment at most.
    pub fn resume(&self, rest_of_segment: Range<u64>, visitor: &mut impl Visitor) -> Result<()> {
        self.walk_from(Stream::new(&self.file, rest_of_segment.clone(), 5000), rest_of_segment.end, visitor)
    }

    fn walk_from(&self, mut stream: Stream, segment_end: u64, visitor: &mut impl Visitor) -> Result<()> {
        let walked = if self.id_size == 4 {
            self.records::<4, _>(&mut stream, segment_end, visitor)
        } else {
            self.records::<8, _>(&mut stream, segment_end, visitor)
        };
        walked.map_err(|error| error.in_file(&self.name))
    }

    fn records<const ID: usize, V: Visitor>(
        &self,
        stream: &mut Stream,
        mut segment_end: u64,
        visitor: &mut V,
    ) -> Result<()> {
        loop {
            let offset = stream.offset();
            if offset >= segment_end {
                if offset > segment_end {
                    return Err(damaged(format!("the record before offset {offset} runs past the end of its segment")));
                } else if stream.left() == 0 {
                    return Ok(());
                }
                segment_end = offset + RECORD_HEADER as u64 + number(&stream.take(RECORD_HEADER)?[5..]);
                continue;
            }
            if !visitor.next_record(offset..segment_end) {
                return Ok(());
            }
            match stream.take(1)?[0] {
                heap::INSTANCE_DUMP => {
                    let head = stream.take(2 * ID + 8)?;
                    let id = number(&head[..ID]);
                    let class = number(&head[ID + 4..2 * ID + 4]);
                    let length = number(&head[2 * ID + 4..]);
                    let fields = if V::READS_CONTENTS {
                        stream.take(length as usize)?
                    } else {
                        stream.skip(length)?;
                        &[]
                    };
                    visitor.instance(id, class, fields);
                }
                tag @ (heap::PRIMITIVE_ARRAY_DUMP | heap::PRIMITIVE_ARRAY_NODATA_DUMP) => {
                    let head = stream.take(ID + 9)?;
                    let id = number(&head[..ID]);
                    let length = number(&head[ID + 4..ID + 8]);
                    let code = head[ID + 8];
                    let element =
                        Type::of(code).filter(|it| *it != Type::Object).ok_or_else(|| unknown_type(code, offset))?;
                    let contents = (tag == heap::PRIMITIVE_ARRAY_DUMP).then(|| stream.offset());
                    let mut unread = contents.map_or(0, |_| length * element.size(ID) as u64);
                    visitor.primitive_array(id, element, length as u32, contents);
                    if V::READS_VALUES {
                        let run = unread.min(LARGEST_TAKE as u64);
                        visitor.values(element, stream.take(run as usize)?);
                        unread -= run;
                    }
                    stream.skip(unread)?;
                }
                heap::OBJECT_ARRAY_DUMP => {
                    let head = stream.take(2 * ID + 8)?;
                    let id = number(&head[..ID]);
                    let mut length = number(&head[ID + 4..ID + 8]);
                    let class = number(&head[ID + 8..]);
                    visitor.object_array(id, class, length as u32);
                    while V::READS_CONTENTS && length > 0 {
                        let run = length.min(ELEMENTS_AT_ONCE);
                        visitor.elements(stream.take(run as usize * ID)?);
                        length -= run;
                    }
                    stream.skip(length * ID as u64)?;
                }
                tag => self.rare_record(tag, offset, stream, visitor)?,
            }
        }
    }

    #[cold]
    fn rare_record(&self, tag: u8, offset: u64, stream: &mut Stream, visitor: &mut impl Visitor) -> Result<()> {
        let id = self.id_size;
        let (kind, numbers) = match tag {
            heap::CLASS_DUMP => {
                visitor.class(class_dump(stream, id)?);
                return Ok(());
            }
            heap::HEAP_DUMP_INFO => {
                let code = stream.number(4)?;
                let name = stream.number(id)?;
                visitor.space(match (code as u8, self.string(name).as_deref()) {
                    (b'Z', _) | (_, Some("zygote")) => Space::Zygote,
                    (b'I', _) | (_, Some("image")) => Space::Image,
                    _ => Space::App,
                });
                return Ok(());
            }
            // Marks an unreachable object, and is no root.
            heap::UNREACHABLE => return stream.skip(id as u64),
            heap::ROOT_JNI_GLOBAL => (Root::JniGlobal, 0),
            heap::ROOT_JNI_LOCAL => (Root::JniLocal, 2),
            heap::ROOT_JAVA_FRAME => (Root::JavaFrame, 2),
            heap::ROOT_NATIVE_STACK => (Root::NativeStack, 1),
            heap::ROOT_STICKY_CLASS => (Root::StickyClass, 0),
            heap::ROOT_THREAD_BLOCK => (Root::NativeStack, 1),
            heap::ROOT_MONITOR_USED => (Root::Monitor, 0),
            heap::ROOT_THREAD_OBJECT => (Root::Thread, 2),
            heap::ROOT_INTERNED_STRING => (Root::InternedString, 0),
            heap::ROOT_FINALIZING | heap::ROOT_REFERENCE_CLEANUP => (Root::Finalizing, 0),
            heap::ROOT_DEBUGGER => (Root::Debugger, 0),
            heap::ROOT_VM_INTERNAL => (Root::VmInternal, 0),
            heap::ROOT_JNI_MONITOR => (Root::Monitor, 2),
            heap::ROOT_UNKNOWN => (Root::Unknown, 0),
            _ => return Err(unknown_tag(tag, offset)),
        };
        let mut root = RootRecord { kind, id: stream.number(id)?, thread: None, stack: None };
        if numbers > 0 {
            root.thread = Some(stream.number(4)? as u32);
        }
        if numbers > 1 {
            root.stack = Some(stream.number(4)? as u32);
        }
        visitor.root(root);
        stream.skip(if kind == Root::JniGlobal { id as u64 } else { 0 })
    }
}

fn class_dump(stream: &mut Stream, id: usize) -> Result<ClassDump> {
    let head = stream.take(7 * id + 8)?;
    let mut class = ClassDump {
        id: number(&head[..id]),
        superclass: number(&head[id + 4..][..id]),
        loader: number(&head[2 * id + 4..][..id]),
        instance_size: number(&head[7 * id + 4..]) as u32,
        ..ClassDump::default()
    };
    let typed = |stream: &mut Stream, key_size: usize| {
        let key = stream.number(key_size)?;
        let code = stream.number(1)? as u8;
        Ok::<_, crate::base::error::Error>((
            key,
            Type::of(code).ok_or_else(|| unknown_type(code, stream.offset() - 1))?,
        ))
    };
    for _ in 0..stream.number(2)? {
        let (_, constant) = typed(stream, 2)?;
        stream.skip(constant.size(id) as u64)?;
    }
    for _ in 0..stream.number(2)? {
        let (name, kind) = typed(stream, id)?;
        class.statics.push((name, kind, stream.number(kind.size(id))?));
    }
    for _ in 0..stream.number(2)? {
        class.fields.push(typed(stream, id)?);
    }
    Ok(class)
}

#[cold]
fn unknown_type(code: u8, offset: u64) -> crate::base::error::Error {
    damaged(format!("unknown type {code} at offset {offset}"))
}
