//! One object's values, read back from the file when they are asked for.

use std::ops::Range;
use std::sync::Arc;

use super::{ObjectIx, Objects};
use crate::base::error::Result;
use crate::heap::classes::ClassIx;
use crate::heap::hprof::{ClassDump, Type, Visitor, number};

/// An array is read this far, which is more than anyone scrolls through.
const MOST_ELEMENTS: usize = 1000;
const LONGEST_TEXT: u64 = 4000;

#[derive(Clone)]
pub struct Record<'a> {
    objects: &'a Objects,
    pub object: ObjectIx,
    pub id: u64,
    /// An array's whole length.
    pub length: Option<u32>,
    /// An instance's fields, or an object array's first elements.
    bytes: Vec<u8>,
    /// Where a primitive array's values are, and their type.
    contents: Option<(u64, Type)>,
    /// Fields that subclasses of this class declare are not found by name.
    known_as: Option<&'a str>,
}

struct Finder<'a> {
    /// How many objects are still to come, the wanted one included.
    left: u32,
    most_bytes: usize,
    record: Record<'a>,
}

impl Finder<'_> {
    fn arrives(&mut self, id: u64) -> bool {
        self.left -= 1;
        self.record.id = id;
        self.left == 0
    }
}

impl Visitor for Finder<'_> {
    const READS_CONTENTS: bool = true;

    fn next_record(&mut self, _: Range<u64>) -> bool {
        self.left > 0
    }

    fn class(&mut self, class: ClassDump) {
        self.arrives(class.id);
    }

    fn instance(&mut self, id: u64, _: u64, bytes: &[u8]) {
        if self.arrives(id) {
            self.record.bytes = bytes.to_vec();
        }
    }

    fn object_array(&mut self, id: u64, _: u64, length: u32) {
        self.record.length = self.arrives(id).then_some(length);
    }

    fn elements(&mut self, ids: &[u8]) {
        if self.left == 0 {
            let room = self.most_bytes - self.record.bytes.len();
            self.record.bytes.extend(&ids[..ids.len().min(room)]);
        }
    }

    fn primitive_array(&mut self, id: u64, element: Type, length: u32, contents: Option<u64>) {
        if self.arrives(id) {
            self.record.length = Some(length);
            self.record.contents = contents.map(|offset| (offset, element));
        }
    }
}

impl Objects {
    /// `None` if the file can no longer be read, which [`Self::check`] then reports.
    pub fn record(&self, object: ObjectIx) -> Option<Record<'_>> {
        self.find(object, MOST_ELEMENTS * self.dump.id_size)
    }

    /// All of an object array, however long.
    pub fn elements(&self, array: ObjectIx) -> Vec<Option<ObjectIx>> {
        let bytes =
            self.find(array, usize::MAX).filter(|it| it.length.is_some()).map(|it| it.bytes).unwrap_or_default();
        bytes.chunks_exact(self.dump.id_size).map(|id| self.with_id(number(id))).collect()
    }

    /// What a static field points at.
    pub fn in_static(&self, class: &str, field: &str) -> Option<Record<'_>> {
        self.record(self.with_id(self.classes.named(class)?.static_value(field)?)?)
    }

    fn find(&self, object: ObjectIx, most_bytes: usize) -> Option<Record<'_>> {
        let (first, rest) = &self.landmarks[self.landmarks.partition_point(|(first, _)| *first <= object) - 1];
        let record =
            Record { objects: self, object, id: 0, length: None, bytes: Vec::new(), contents: None, known_as: None };
        let mut finder = Finder { left: object.0 - first.0 + 1, most_bytes, record };
        self.noting(self.dump.resume(rest.clone(), &mut finder))?;
        Some(finder.record)
    }

    fn noting<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.failure.get_or_init(|| error)).ok()
    }
}

impl<'a> Record<'a> {
    pub fn class(&self) -> ClassIx {
        self.objects.tags[self.object].class()
    }

    pub fn class_name(&self) -> Arc<str> {
        self.objects.class_name(self.object)
    }

    pub fn is_a(&self, class: &str) -> bool {
        self.objects.is_a(self.object, &[class])
    }

    /// The same object with only the fields of this class and its superclasses, if it is of that class. An app's
    /// subclass may reuse a name of the framework's.
    pub fn seen_as(&self, class: &'a str) -> Option<Self> {
        self.is_a(class).then(|| Self { known_as: Some(class), ..self.clone() })
    }

    /// Of several fields with the name, the one that is declared highest.
    fn field(&self, name: &str) -> Option<(Type, u64)> {
        let fields = self.objects.classes.fields(self.class());
        let known = fields.skip_while(|field| self.known_as.is_some_and(|class| class != &*field.declared_in.name));
        let field = known.filter(|field| &**field.name == name).last().filter(|_| self.length.is_none())?;
        Some((field.kind, self.bits(field.offset, field.kind)?))
    }

    fn bits(&self, offset: usize, kind: Type) -> Option<u64> {
        self.bytes.get(offset..offset + kind.size(self.objects.dump.id_size)).map(number)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.field(name).filter(|(kind, _)| *kind == Type::Boolean).map(|(_, bits)| bits != 0)
    }

    /// A byte, short, int or long.
    pub fn number(&self, name: &str) -> Option<i64> {
        match self.field(name)? {
            (Type::Byte, bits) => Some((bits as i8).into()),
            (Type::Short, bits) => Some((bits as i16).into()),
            (Type::Int, bits) => Some((bits as i32).into()),
            (Type::Long, bits) => Some(bits as i64),
            _ => None,
        }
    }

    /// `None` if it has no such reference.
    pub fn is_null(&self, name: &str) -> Option<bool> {
        self.field(name).filter(|(kind, _)| *kind == Type::Object).map(|(_, id)| id == 0)
    }

    pub fn target(&self, name: &str) -> Option<ObjectIx> {
        self.objects.with_id(self.field(name).filter(|(kind, _)| *kind == Type::Object)?.1)
    }

    pub fn follow(&self, name: &str) -> Option<Self> {
        self.objects.record(self.target(name)?)
    }

    /// Fields, statics or the first elements, each with its type and its bits.
    pub fn values(&self) -> Vec<(Arc<str>, Type, u64)> {
        if self.objects.tags[self.object].is_class_object() {
            return self.objects.class_of(self.object).statics.clone();
        }
        if self.length.is_none() {
            let fields = self.objects.classes.fields(self.class());
            return fields.map_while(|it| Some((it.name.clone(), it.kind, self.bits(it.offset, it.kind)?))).collect();
        }
        let kind = self.contents.map_or(Type::Object, |(_, kind)| kind);
        let bytes = self.array_bytes(0..MOST_ELEMENTS as u64).unwrap_or_else(|| self.bytes.clone());
        let elements = bytes.chunks_exact(kind.size(self.objects.dump.id_size)).enumerate();
        elements.map(|(at, value)| (format!("[{at}]").into(), kind, number(value))).collect()
    }

    /// These elements of a primitive array, as far as it has them. `None` if the dump leaves its contents out.
    pub fn array_bytes(&self, elements: Range<u64>) -> Option<Vec<u8>> {
        let (offset, kind) = self.contents?;
        let size = kind.size(0) as u64;
        let count = elements.end.min(self.length?.into()).checked_sub(elements.start)?;
        self.objects.noting(self.objects.dump.bytes(offset + elements.start * size, (count * size) as usize))
    }

    /// The start of a String's text.
    pub fn text(&self) -> Option<String> {
        self.text_up_to(LONGEST_TEXT)
    }

    /// In each of the runtimes' three layouts.
    pub fn text_up_to(&self, most: u64) -> Option<String> {
        let array = self.follow("value").filter(|_| self.is_a("java.lang.String"))?;
        let length = u64::from(array.length?);
        // Up to Android 5 a String is a window on a shared array.
        let unsigned = |name| u64::try_from(self.number(name)?).ok();
        let window = unsigned("offset").zip(unsigned("count")).filter(|(skipped, count)| skipped + count <= length);
        let (skipped, count) = window.unwrap_or((0, length));
        let bytes = array.array_bytes(skipped..skipped + count.min(most))?;
        let wide = |unit: fn([u8; 2]) -> u16| {
            String::from_utf16_lossy(&bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect::<Vec<_>>())
        };
        Some(match (array.contents?.1, self.number("coder")) {
            (Type::Char, _) => wide(u16::from_be_bytes),
            (_, Some(1)) => wide(u16::from_le_bytes),
            _ => bytes.iter().map(|&byte| char::from(byte)).collect(),
        })
    }

    /// The text of the String in a field.
    pub fn text_of(&self, name: &str) -> Option<String> {
        self.follow(name)?.text()
    }

    /// The name of the enum constant in a field.
    pub fn constant(&self, name: &str) -> Option<String> {
        self.follow(name)?.text_of("name")
    }
}
