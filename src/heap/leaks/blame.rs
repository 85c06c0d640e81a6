//! Which reference of a route the app can clear.

use std::ops::Range;

use super::gather::owning_field;
use super::paths::Path;
use super::reference::{FieldName, Holder, Reference};
use super::route::Route;
use crate::base::text::fold_digits;
use crate::code::frame::JavaFrame;
use crate::heap::android::known::{self, Site};
use crate::heap::android::verdict::{ObjectKind, Verdict};
use crate::heap::holdings::Holdings;
use crate::heap::hprof::Root;

/// An object that is named so stands for the one that it calls.
const MESSENGERS: &[&str] =
    &["Listener", "Callback", "Observer", "Subscriber", "Receiver", "Handler", "Task", "Runnable", "Watcher"];

pub fn is_a_messenger(class: &str) -> bool {
    MESSENGERS.iter().any(|ending| class.ends_with(ending))
}

/// Sets the route's holder, and says so if the leak is Android's.
pub fn assign(route: &mut Route, holdings: &Holdings) {
    if !route.is_to_a_gone_object() {
        route.stretch = owners(route, holdings);
    }
    let case = Case { route, holdings };
    let known = case.known();
    let found = case
        .threads_or_finalizer()
        .or_else(|| known.map(|(at, _)| (at, case.holder_at(at))))
        .or_else(|| case.app_field().map(|at| (at, case.holder_at(at))))
        .or_else(|| case.handler())
        .or_else(|| case.local_variable())
        .or_else(|| case.last_resort().map(|at| (at, case.holder_at(at))));
    route.known = known.map(|(_, what)| what);
    route.holder_at = found.as_ref().map(|(at, _)| *at);
    route.holder = found.and_then(|(_, holder)| holder);
}

/// What grows is blamed on the field that owns it, even through a living queue or view. Only what lives by itself, as
/// a class or a component does, is nobody's.
fn owners(route: &Route, holdings: &Holdings) -> Range<usize> {
    use ObjectKind::{Activity, Context, Fragment, Global, Service, Thread};
    // Screens pile up on a back stack, and so do plugins' classes and loaders. A lone class is nobody's even at the end.
    let path = route.end().object.and_then(|object| holdings.last.placements.path_of(object));
    let is_alone = path.is_none_or(|path| holdings.paths.get(path).last().count < 2);
    let count = route.steps.len() - usize::from(route.end().kind != Some(Global) || !is_alone);
    let last = route.steps[..count].iter().rposition(|step| {
        step.verdict == Verdict::Alive
            && matches!(step.kind, Some(Global | Activity | Fragment | Service | Context | Thread))
    });
    last.map_or(0, |at| at + 1)..route.steps.len()
}

struct Case<'a> {
    route: &'a Route,
    holdings: &'a Holdings,
}

/// The step, and what is blamed there. A root may have nothing to name.
type Blamed = (usize, Option<Holder>);

impl Case<'_> {
    fn field_at(&self, at: usize) -> Option<&FieldName> {
        self.route.steps[at].reference.field()
    }

    fn holder_at(&self, at: usize) -> Option<Holder> {
        self.field_at(at).cloned().map(Holder::Field)
    }

    fn last_in(&self, steps: Range<usize>, fits: impl Fn(&FieldName) -> bool) -> Option<usize> {
        steps.rev().find(|&at| self.field_at(at).is_some_and(&fits))
    }

    fn threads_or_finalizer(&self) -> Option<Blamed> {
        let threads = &self.holdings.last.facts.threads;
        let holder = match self.route.root_kind() {
            _ if self.route.is_to_a_thread() => {
                let thread = threads.of_root(self.route.root.as_ref()?)?;
                Holder::Threads { name: fold_digits(&thread.name).into(), class: thread.app_class.clone() }
            }
            Root::FinalizerQueue => Holder::Method(threads.finalizing.clone().unwrap_or_else(|| JavaFrame {
                symbol: format!("{}.finalize", self.route.steps[0].class),
                ..JavaFrame::default()
            })),
            _ => return None,
        };
        Some((0, Some(holder)))
    }

    /// These are searched last, so a route that has one has no better one.
    fn known(&self) -> Option<(usize, &'static str)> {
        let device = &self.holdings.last.facts.device;
        let stretch = self.route.stretch.clone().filter(|_| self.route.is_to_a_gone_object());
        stretch.into_iter().find_map(|at| {
            let step = &self.route.steps[at];
            let what = match &step.reference {
                Reference::Root(kind) => known::leak_at(Site::RootOf(*kind, &step.class), device),
                other => known::leak_at(Site::Field(&other.field()?.to_string()), device),
            };
            Some((at, what?))
        })
    }

    /// The app's last field that is no capture. Where its objects pile up, the fault is that of the field above them.
    fn app_field(&self) -> Option<usize> {
        let stretch = &self.route.stretch;
        let can_be_cleared = |field: &FieldName| self.holdings.last.facts.app_can_clear(field);
        let mut found = self.last_in(stretch.clone(), can_be_cleared)?;
        while self.owners_pile_up(found) {
            let Some(above) = self.last_in(stretch.start..found, can_be_cleared) else { break };
            found = above;
        }
        Some(found)
    }

    fn owners_pile_up(&self, at: usize) -> bool {
        let Holdings { paths, last, .. } = self.holdings;
        let path_at = |at: usize| Some(paths.get(last.placements.path_of(self.route.steps[at].object?)?));
        let Some(owners) = at.checked_sub(1).and_then(path_at) else { return false };
        if !matches!(self.route.steps[at].reference, Reference::Field(_)) || owners.last().count < 2 {
            return false;
        }
        let is_gone = self.route.is_to_a_gone_object();
        let gained = |path: &Path| path.last().count.saturating_sub(path.held[0].count);
        if paths.dumps > 1 {
            // What grows inside each of a few more owners is still their own field's.
            let end_gained = path_at(self.route.steps.len() - 1).map_or(0, gained);
            return gained(owners) > 0 && (is_gone || (end_gained > 0 && 2 * gained(owners) >= end_gained));
        }
        if !is_gone {
            return at == self.route.steps.len() - 1 && is_a_messenger(&owners.class) && owners.is_in_a_collection();
        }
        let gone = path_at(self.route.stretch.end - 1).map_or(0, |path| path.last().count);
        gone > 1 && 2 * gone > owners.last().count
    }

    /// Main's queue is nobody's, but the Handler that fills it is in a field.
    fn handler(&self) -> Option<Blamed> {
        let heap = &self.holdings.last;
        let mut steps = self.route.steps.iter().enumerate().filter(|_| !self.route.is_to_a_gone_object());
        let (at, handler) =
            steps.find_map(|(at, step)| Some((at, heap.facts.containers.handlers.get(&step.object?)?)))?;
        let mut holders = heap.graph.holders_of(*handler).filter_map(|link| super::gather::field_of(&heap.graph, link));
        let is_ours = |field: &FieldName| heap.facts.app_can_clear(field);
        let field =
            holders.find(is_ours).or_else(|| owning_field(&heap.graph, &heap.facts, *handler).filter(is_ours))?;
        Some((at, Some(Holder::Field(field))))
    }

    fn local_variable(&self) -> Option<Blamed> {
        let root = self.route.root.as_ref().filter(|_| self.route.stretch.start == 0)?;
        Some((0, Some(Holder::Method(self.holdings.last.facts.threads.app_frame(root)?.clone()))))
    }

    /// With no field of the app's to clear, its capture at least says which object was handed over. Else a library's
    /// field is the place, or the root itself.
    fn last_resort(&self) -> Option<usize> {
        let stretch = self.route.stretch.clone();
        let is_wiring = |field: &FieldName| field.is_a_capture() || ["mContext", "mBase"].contains(&&*field.field);
        let capture = self.last_in(stretch.clone(), |field| self.holdings.last.facts.is_the_apps_field(field));
        let first_element = stretch.clone().find(|&at| matches!(self.route.steps[at].reference, Reference::Element(_)));
        let owner = first_element.and_then(|end| self.last_in(stretch.start..end, |field| !is_wiring(field)));
        let library = owner.or_else(|| self.last_in(stretch.clone(), |field| !is_wiring(field)));
        let best = if self.route.is_to_a_gone_object() { capture.or(library) } else { library.or(capture) };
        best.or_else(|| self.last_in(stretch.clone(), |_| true)).or((stretch.start == 0).then_some(0))
    }
}
