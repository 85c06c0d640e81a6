//! A suspect's short title, and its line to change.

use super::SuspectView;
use crate::base::text::{Prose, lit, prose};
use crate::base::units::bytes;
use crate::code::names;
use crate::code::ownership::Owner;
use crate::heap::leaks::reference::Holder;
use crate::report::answer::{self, Line};

impl SuspectView {
    /// `None` for what is no leak.
    pub(super) fn line(&self) -> Option<Line> {
        if !self.leak {
            return None;
        }
        let held = &self.held;
        let Some(holder) = &held.holder else {
            let root = &held.route.steps[0].reference;
            return Some(Line::Unknown(prose!("None on the path: a {root} holds it")));
        };
        let name = lit(holder.short());
        Some(match (holder.owner(), holder) {
            _ if held.place.is_some() => Line::of_the_app(name, held.place.as_ref()),
            // With no file to name, the package says where to look.
            (Owner::App, _) => Line::of_the_app(lit(holder), None),
            (_, Holder::Threads { .. }) => Line::Unknown(prose!("Not known: the dump does not say who starts {name}")),
            (Owner::Library, _) => Line::Unknown(prose!("None on the path: the holder, {name}, is a library's")),
            (Owner::Platform, _) => Line::Unknown(prose!("None on the path: the holder, {name}, is the platform's")),
        })
    }

    pub(super) fn short_title(&self) -> Prose {
        let class = lit(names::short_class(&self.class_name));
        let verb = if self.leak { "leaks" } else { "holds" };
        let subject = match &self.held.holder {
            Some(holder @ Holder::Method(_)) => format!("A local variable of {}", lit(holder.short())),
            Some(holder) => lit(holder.short()),
            None => format!("A {}", self.held.route.steps[0].reference),
        };
        let bare = prose!("{subject} {verb} {class}");
        let names_its_thread = answer::quotes(&self.summary, |name| self.held.thread.as_deref() == Some(name));
        let full = (!names_its_thread).then(|| self.summary.clone());
        answer::title(full.into_iter().chain([prose!("{bare}, retaining {}", bytes(self.retained_bytes)), bare]))
    }
}
