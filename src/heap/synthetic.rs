//! Writes heap dumps in Android's format, for the demo, the doctor and the tests.

use std::collections::HashMap;

use super::hprof::Type;
use super::hprof::tag::{self, heap};

/// A field's value. Its variant gives the field its type.
#[derive(Clone, Copy)]
pub enum Value {
    Ref(u32),
    Bool(bool),
    Int(u32),
    Long(u64),
}

pub const NULL: Value = Value::Ref(0);

impl Value {
    fn encode(self) -> (Type, Vec<u8>) {
        match self {
            Self::Ref(id) => (Type::Object, id.to_be_bytes().into()),
            Self::Bool(value) => (Type::Boolean, vec![value.into()]),
            Self::Int(value) => (Type::Int, value.to_be_bytes().into()),
            Self::Long(value) => (Type::Long, value.to_be_bytes().into()),
        }
    }
}

/// Classes are declared by their first use, and every one is a root. An instance is 8 bytes plus its fields.
#[derive(Default)]
pub struct HeapBuilder {
    records: Vec<u8>,
    heap: Vec<u8>,
    strings: HashMap<String, u32>,
    classes: Vec<Declared>,
    last_id: u32,
}

struct Declared {
    id: u32,
    name: String,
    superclass: u32,
    size: u32,
    fields: Vec<(u32, Type)>,
    statics: Vec<(u32, Value)>,
    can_be_unloaded: bool,
}

impl HeapBuilder {
    /// Dumps of one series should start at different addresses, as real ones do.
    pub fn at(first_id: u32) -> Self {
        Self { last_id: first_id, ..Self::default() }
    }

    fn next_id(&mut self) -> u32 {
        self.last_id += 16;
        self.last_id
    }

    fn record(&mut self, tag: u8, body: &[u8]) {
        self.records.extend([&[tag, 0, 0, 0, 0][..], &(body.len() as u32).to_be_bytes(), body].concat());
    }

    fn name(&mut self, text: &str) -> u32 {
        if !self.strings.contains_key(text) {
            let id = self.strings.len() as u32 + 1;
            self.strings.insert(text.to_owned(), id);
            self.record(tag::STRING, &[&id.to_be_bytes(), text.as_bytes()].concat());
        }
        self.strings[text]
    }

    fn class(&mut self, name: &str) -> usize {
        self.classes.iter().position(|class| class.name == name).unwrap_or_else(|| {
            let id = self.next_id();
            let name_id = self.name(name);
            self.record(tag::LOAD_CLASS, &words(&[id, id, 0, name_id]));
            self.classes.push(Declared {
                id,
                name: name.to_owned(),
                superclass: 0,
                size: 8,
                fields: Vec::new(),
                statics: Vec::new(),
                can_be_unloaded: false,
            });
            self.classes.len() - 1
        })
    }

    pub fn object(&mut self, class: &str, fields: &[(&str, Value)]) -> Value {
        self.derived(&[(class, fields)])
    }

    /// An instance's classes, from its own up, each with the fields that it declares.
    pub fn derived(&mut self, lineage: &[(&str, &[(&str, Value)])]) -> Value {
        let mut values = Vec::new();
        let mut class_id = 0;
        for (name, fields) in lineage.iter().rev() {
            let index = self.class(name);
            let declared = fields.iter().map(|(name, value)| (self.name(name), value.encode().0)).collect();
            values.splice(0..0, fields.iter().flat_map(|(_, value)| value.encode().1));
            let class = &mut self.classes[index];
            class.superclass = class_id;
            class.size = 8 + values.len() as u32;
            class.fields = declared;
            class_id = class.id;
        }
        let id = self.next_id();
        self.heap
            .extend([&[heap::INSTANCE_DUMP][..], &words(&[id, 0, class_id, values.len() as u32]), &values].concat());
        Value::Ref(id)
    }

    pub fn array(&mut self, elements: &[Value]) -> Value {
        let class = self.class("java.lang.Object[]");
        let id = self.next_id();
        self.heap.extend(
            [&[heap::OBJECT_ARRAY_DUMP][..], &words(&[id, 0, elements.len() as u32, self.classes[class].id])].concat(),
        );
        self.heap.extend(elements.iter().flat_map(|element| element.encode().1));
        Value::Ref(id)
    }

    /// A `byte[]` with its contents left out, which keeps the file small.
    pub fn bytes(&mut self, length: u32) -> Value {
        self.byte_array(heap::PRIMITIVE_ARRAY_NODATA_DUMP, length, &[])
    }

    fn byte_array(&mut self, tag: u8, length: u32, contents: &[u8]) -> Value {
        let id = self.next_id();
        self.heap.extend([&[tag][..], &words(&[id, 0, length]), &[Type::Byte as u8], contents].concat());
        Value::Ref(id)
    }

    pub fn string(&mut self, ascii: &str) -> Value {
        let value = self.byte_array(heap::PRIMITIVE_ARRAY_DUMP, ascii.len() as u32, ascii.as_bytes());
        self.object("java.lang.String", &[("count", Value::Int(ascii.len() as u32)), ("value", value)])
    }

    pub fn list(&mut self, elements: &[Value]) -> Value {
        let array = self.array(elements);
        self.object("java.util.ArrayList", &[("elementData", array), ("size", Value::Int(elements.len() as u32))])
    }

    pub fn weak(&mut self, referent: Value) -> Value {
        self.derived(&[("java.lang.ref.WeakReference", &[]), ("java.lang.ref.Reference", &[("referent", referent)])])
    }

    pub fn activity(&mut self, class: &str, fields: &[(&str, Value)], is_destroyed: bool) -> Value {
        self.derived(&[(class, fields), ("android.app.Activity", &[("mDestroyed", Value::Bool(is_destroyed))])])
    }

    /// Registers native memory for an object, as a Bitmap's pixels are.
    pub fn native(&mut self, owner: Value, bytes: u64) {
        let registry = self.object("libcore.util.NativeAllocationRegistry", &[("size", Value::Long(bytes))]);
        let thunk = self.object("libcore.util.NativeAllocationRegistry$CleanerThunk", &[("this$0", registry)]);
        self.derived(&[("sun.misc.Cleaner", &[("thunk", thunk)]), ("java.lang.ref.Reference", &[("referent", owner)])]);
    }

    /// `field` is `Class.field`.
    pub fn set_static(&mut self, field: &str, value: Value) {
        let class = self.class(crate::code::names::parent(field));
        let name = self.name(crate::code::names::simple(field));
        self.classes[class].statics.push((name, value));
    }

    /// Objects from here on are in the `app`, `zygote` or `image` heap.
    pub fn enter_space(&mut self, space: &str) {
        let name = self.name(space);
        self.heap.extend(
            [&[heap::HEAP_DUMP_INFO][..], &words(&[space.as_bytes()[0].to_ascii_uppercase().into(), name])].concat(),
        );
    }

    #[cfg(test)]
    pub fn filled(&mut self, element: Type, contents: &[u8]) -> Value {
        let id = self.next_id();
        let head = words(&[id, 0, (contents.len() / element.size(4)) as u32]);
        self.heap.extend([&[heap::PRIMITIVE_ARRAY_DUMP][..], &head, &[element as u8], contents].concat());
        Value::Ref(id)
    }

    /// `numbers` are what follows the id in a root with this tag.
    #[cfg(test)]
    pub fn root(&mut self, tag: u8, object: Value, numbers: &[u32]) {
        self.heap.extend([vec![tag], object.encode().1, words(numbers)].concat());
    }

    /// The object that is made after `skipped` others, once all its classes are declared. It closes a loop.
    #[cfg(test)]
    pub fn upcoming(&self, skipped: u32) -> Value {
        Value::Ref(self.last_id + 16 * (skipped + 1))
    }

    #[cfg(test)]
    pub fn set_header(&mut self, array_class: &str, size: u32) {
        let class = self.class(array_class);
        self.classes[class].size = size;
    }

    /// The class is then no root, as a plugin's is not.
    #[cfg(test)]
    pub fn let_unload(&mut self, class: &str) {
        let class = self.class(class);
        self.classes[class].can_be_unloaded = true;
    }

    /// The classes follow their instances, in a segment of their own, as they can on Android.
    pub fn finish(mut self, time_ms: u64) -> Vec<u8> {
        let objects = std::mem::take(&mut self.heap);
        let mut classes = Vec::new();
        for class in &self.classes {
            if !class.can_be_unloaded {
                classes.push(heap::ROOT_STICKY_CLASS);
                classes.extend(class.id.to_be_bytes());
            }
            classes.push(heap::CLASS_DUMP);
            classes.extend(words(&[class.id, 0, class.superclass, 0, 0, 0, 0, 0, class.size]));
            // An empty constant pool.
            classes.extend([0, 0]);
            classes.extend((class.statics.len() as u16).to_be_bytes());
            for (name, value) in &class.statics {
                let (kind, bytes) = value.encode();
                classes.extend(name.to_be_bytes());
                classes.push(kind as u8);
                classes.extend(bytes);
            }
            classes.extend((class.fields.len() as u16).to_be_bytes());
            for (name, kind) in &class.fields {
                classes.extend(name.to_be_bytes());
                classes.push(*kind as u8);
            }
        }
        self.record(tag::HEAP_DUMP_SEGMENT, &objects);
        self.record(tag::HEAP_DUMP_SEGMENT, &classes);
        self.record(tag::HEAP_DUMP_END, &[]);
        [&b"JAVA PROFILE 1.0.3\0\0\0\0\x04"[..], &time_ms.to_be_bytes(), &self.records].concat()
    }
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}
