//! Whether an object is alive or gone, and why.

use serde::Serialize;

use crate::base::text::Prose;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    /// It is in use, and so is all that leads to it.
    Alive,
    /// Its life is over, and it should have been collected.
    Gone,
    #[default]
    Unknown,
}

/// What a rule took an object for. Of those that can be gone, the one that matters most comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObjectKind {
    Activity,
    Fragment,
    Service,
    ViewModel,
    OldFragmentView,
    Watched,
    Composition,
    Recomposer,
    ViewRoot,
    Window,
    View,
    Context,
    Editor,
    Toast,
    MessageQueue,
    /// It lasts as long as the process.
    Global,
    Singleton,
    Lifecycle,
    Thread,
    Dialog,
    Message,
    Binder,
    Animator,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub kind: ObjectKind,
    pub verdict: Verdict,
    pub reason: Prose,
    /// Text from one of the dump's strings that goes with the reason. The ticket leaves it out.
    pub quote: Option<String>,
}

impl ObjectKind {
    /// One that is gone, as a noun that takes a plural.
    pub fn when_gone(self) -> &'static str {
        match self {
            Self::Activity => "destroyed Activity",
            Self::Fragment => "detached Fragment",
            Self::Service => "stopped Service",
            Self::ViewModel => "cleared ViewModel",
            Self::OldFragmentView => "old fragment view",
            Self::Watched => "watched object",
            Self::Composition => "disposed Composition",
            Self::Recomposer => "shut-down Recomposer",
            Self::ViewRoot => "removed ViewRootImpl",
            Self::Window => "destroyed Window",
            Self::View | Self::Editor => "dead View",
            Self::Context => "destroyed Context",
            Self::Toast => "finished Toast",
            Self::MessageQueue => "quit MessageQueue",
            _ => "dead object",
        }
    }

    /// Whether one that is gone is a leak whoever holds it. The framework keeps the lesser kinds for its own reasons.
    pub fn is_major(self) -> bool {
        self <= Self::Watched
    }
}
