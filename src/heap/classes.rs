//! A dump's classes with their real names, their fields and their sizes.
//!
//! Sizes follow ahat: an instance is its class's stated size, an array that plus its length times its element's size,
//! and a class object the size of `java.lang.Class` plus its static values. A reference counts as long as an id.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hprof::{ClassDump, Hprof, Type};
use crate::base::index::index_type;
use crate::code::mapping::Mapping;

/// Deeper than any real hierarchy. It ends the loop that a damaged file can describe.
const DEEPEST: usize = 256;
/// An object's header and a length.
const SMALLEST_ARRAY_HEADER: u32 = 12;
/// Of one instance, or statics of one class. Later ones are not followed.
pub const MOST_FIELDS: usize = 32_000;

index_type! {
    /// A class's place among a dump's [`Classes`].
    ClassIx
}

pub struct Class {
    pub name: Arc<str>,
    pub superclass: Option<ClassIx>,
    /// Its class object's id, and its loader's.
    pub id: u64,
    pub loader: u64,
    /// For an array, the size of its header. Only ART since 2024 states one.
    pub instance_size: u32,
    /// The size of the class object itself.
    pub own_size: u32,
    /// Those that it declares, in the order of an instance's values.
    pub fields: Vec<(Arc<str>, Type)>,
    pub statics: Vec<(Arc<str>, Type, u64)>,
}

impl Class {
    pub fn static_value(&self, name: &str) -> Option<u64> {
        self.statics.iter().find(|(field, ..)| &**field == name).map(|(.., value)| *value)
    }
}

/// One value of an instance.
pub struct Field<'a> {
    pub declared_in: &'a Class,
    pub name: &'a Arc<str>,
    pub kind: Type,
    pub offset: usize,
}

pub struct Classes {
    /// The eight primitive arrays, a stand-in for classes that the dump lacks, then the dumped ones.
    all: Vec<Class>,
    by_id: FxHashMap<u64, ClassIx>,
    id_size: usize,
}

impl Classes {
    pub const MISSING: ClassIx = ClassIx(8);

    pub fn new(dump: &Hprof, dumped: &[ClassDump], mapping: Option<&Mapping>) -> Self {
        let bare = |name: String| Class {
            name: name.into(),
            superclass: None,
            id: 0,
            loader: 0,
            instance_size: 0,
            own_size: 0,
            fields: Vec::new(),
            statics: Vec::new(),
        };
        let mut all: Vec<_> = Type::PRIMITIVES
            .iter()
            .map(|element| element.array_name())
            .chain(["(class not in the dump)".to_owned()])
            .map(bare)
            .collect();
        let by_id: FxHashMap<_, _> =
            dumped.iter().zip(all.len() as u32..).map(|(class, index)| (class.id, ClassIx(index))).collect();
        let names: Vec<_> = dumped.iter().map(|class| dump.class_name(class.id)).collect();
        let class_object = dumped
            .iter()
            .zip(&names)
            .find(|(_, name)| *name == "java.lang.Class")
            .map_or(0, |(class, _)| class.instance_size);
        for (class, raw) in dumped.iter().zip(names) {
            let field_name = |id: u64| -> Arc<str> {
                let name = dump.string(id).unwrap_or("?".into());
                mapping.and_then(|mapping| mapping.field_name(&raw, &name)).unwrap_or(&name).into()
            };
            let statics_size: usize = class.statics.iter().map(|(_, kind, _)| kind.size(dump.id_size)).sum();
            let is_no_header = raw.ends_with("[]") && class.instance_size < SMALLEST_ARRAY_HEADER;
            let instance_size = if is_no_header { 0 } else { class.instance_size };
            if let Some(array) = all[..Type::PRIMITIVES.len()].iter_mut().find(|array| *array.name == raw) {
                array.instance_size = instance_size;
            }
            all.push(Class {
                superclass: by_id.get(&class.superclass).copied(),
                id: class.id,
                loader: class.loader,
                instance_size,
                own_size: class_object.saturating_add(statics_size as u32),
                fields: class.fields.iter().map(|&(name, kind)| (field_name(name), kind)).collect(),
                statics: class.statics.iter().map(|&(name, kind, value)| (field_name(name), kind, value)).collect(),
                name: mapping.and_then(|mapping| mapping.class_name(&raw)).unwrap_or(raw).into(),
            });
        }
        Self { all, by_id, id_size: dump.id_size }
    }

    pub fn of_array(element: Type) -> ClassIx {
        ClassIx(element as u32 - Type::Boolean as u32)
    }

    #[inline]
    pub fn with_id(&self, id: u64) -> ClassIx {
        self.by_id.get(&id).copied().unwrap_or(Self::MISSING)
    }

    pub fn get(&self, class: ClassIx) -> &Class {
        &self.all[class]
    }

    pub fn named(&self, name: &str) -> Option<&Class> {
        self.all.iter().find(|class| &*class.name == name)
    }

    /// With `length` elements of `element_size` bytes.
    #[inline]
    pub fn array_size(&self, class: ClassIx, length: u64, element_size: usize) -> u64 {
        u64::from(self.get(class).instance_size) + length * element_size as u64
    }

    /// Each one's name and instance size, by which two builds are told apart.
    pub fn shapes(&self) -> FxHashSet<(Arc<str>, u32)> {
        self.all.iter().map(|class| (class.name.clone(), class.instance_size)).collect()
    }

    pub fn indexed(&self) -> impl Iterator<Item = (ClassIx, &Class)> {
        (0..).map(ClassIx).zip(&self.all)
    }

    /// The class, then its superclasses.
    pub fn lineage(&self, class: ClassIx) -> impl Iterator<Item = &Class> {
        std::iter::successors(Some(self.get(class)), |class| Some(self.get(class.superclass?))).take(DEEPEST)
    }

    pub fn extends(&self, class: ClassIx, names: &[&str]) -> bool {
        self.lineage(class).any(|class| names.contains(&&*class.name))
    }

    /// Every field of an instance. A field's place in this list is its slot.
    pub fn fields(&self, class: ClassIx) -> impl Iterator<Item = Field<'_>> {
        let declared = self.lineage(class).flat_map(|class| class.fields.iter().map(move |field| (class, field)));
        let mut next = 0;
        declared.take(MOST_FIELDS).map(move |(declared_in, (name, kind))| {
            let offset = next;
            next += kind.size(self.id_size);
            Field { declared_in, name, kind: *kind, offset }
        })
    }
}
