//! The names of the references on a path, and of what can be blamed.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::code::frame::JavaFrame;
use crate::code::names;
use crate::code::ownership::{Owner, Ownership};
use crate::heap::hprof::Root;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldName {
    /// The class that declares it.
    pub class: Arc<str>,
    pub field: Arc<str>,
}

/// One step of a path, as it is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    Root(Root),
    Static(FieldName),
    Field(FieldName),
    /// A thread's value for the ThreadLocal in this field.
    ThreadLocal(FieldName),
    /// Something in a collection or an array of this class.
    Element(Arc<str>),
    /// From an instance to its class.
    ClassOf,
}

/// What to change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Field(FieldName),
    /// It has a local variable, or is a `finalize()`.
    Method(JavaFrame),
    /// Running threads, by their name with its numbers folded, and the app's class that they run.
    Threads {
        name: Arc<str>,
        class: Option<String>,
    },
}

impl FieldName {
    /// `Class.field`.
    pub fn short(&self) -> String {
        format!("{}.{}", names::simple(&self.class), self.field)
    }

    /// Whether the compiler made it, for what a lambda, an inner class or a coroutine uses. No code can clear it.
    pub fn is_a_capture(&self) -> bool {
        let is_made = ["this$", "val$", "f$", "arg$", "L$", "$"].iter().any(|start| self.field.starts_with(start));
        is_made || self.class.contains("$$")
    }
}

impl Reference {
    pub fn field(&self) -> Option<&FieldName> {
        match self {
            Self::Static(field) | Self::Field(field) | Self::ThreadLocal(field) => Some(field),
            _ => None,
        }
    }

    /// Without packages: `EventBus.LISTENERS`, `ArrayList[…]`.
    pub fn short(&self) -> String {
        match self {
            Self::Root(_) | Self::ClassOf => self.to_string(),
            Self::Static(field) | Self::Field(field) | Self::ThreadLocal(field) => field.short(),
            Self::Element(collection) => format!("{}[…]", names::simple(collection.trim_end_matches("[]"))),
        }
    }
}

impl Holder {
    pub fn short(&self) -> String {
        match self {
            Self::Field(field) => field.short(),
            Self::Method(frame) => names::short_member(&frame.symbol).to_owned(),
            Self::Threads { name, class: Some(class) } => format!("{name} ({})", names::short_class(class)),
            Self::Threads { name, .. } => name.to_string(),
        }
    }

    /// By the lists of packages alone. Threads that run no class of the app's are the platform's.
    pub fn owner(&self) -> Owner {
        let class = match self {
            Self::Field(field) => &field.class,
            Self::Method(frame) => frame.class(),
            Self::Threads { class: Some(class), .. } => class,
            Self::Threads { class: None, .. } => return Owner::Platform,
        };
        Ownership::default().of_class(class)
    }
}

impl Display for FieldName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class, self.field)
    }
}

/// `static a.B.FIELD`, `java.util.ArrayList[…]`, `a.C.field`.
impl Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(root) => f.write_str(root.name()),
            Self::Static(field) => write!(f, "static {field}"),
            Self::Field(field) => field.fmt(f),
            Self::ThreadLocal(field) => write!(f, "thread local {field}"),
            Self::Element(collection) => write!(f, "{}[…]", collection.trim_end_matches("[]")),
            Self::ClassOf => f.write_str("its class"),
        }
    }
}

impl Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field) => field.fmt(f),
            Self::Method(frame) => f.write_str(&frame.symbol),
            Self::Threads { name, class: Some(class) } => write!(f, "{name} ({class})"),
            Self::Threads { name, .. } => f.write_str(name),
        }
    }
}

impl Serialize for Reference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Holder {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
