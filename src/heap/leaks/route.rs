//! One object's way from a root, with a verdict on each object along it.

use std::sync::Arc;

use super::gather::{root_step, step_of};
use super::paths::{PathIx, PathStep};
use super::reference::{Holder, Reference};
use crate::base::text::{Prose, lit, prose};
use crate::code::names;
use crate::heap::android::verdict::{ObjectKind, Verdict};
use crate::heap::graph::{GcRoot, Link, ObjectIx};
use crate::heap::holdings::Holdings;
use crate::heap::hprof::Root;
use crate::heap::inspected::InspectedHeap;

/// A reference, and the object that it leads to.
#[derive(Clone, Debug)]
pub struct Step {
    pub reference: Reference,
    pub class: Arc<str>,
    /// Absent on a path that is empty in the last dump.
    pub object: Option<ObjectIx>,
    /// Absent for a root too.
    pub link: Option<Link>,
    /// What a rule took the object for.
    pub kind: Option<ObjectKind>,
    pub verdict: Verdict,
    pub reason: Prose,
    pub quote: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Route {
    /// From the root down. Never empty, once it is built.
    pub steps: Vec<Step>,
    pub root: Option<GcRoot>,
    /// The name of the thread whose stack or fields it starts from.
    pub thread: Option<String>,
    /// The steps from the last living object to the first gone one. The fault is in one of them.
    pub stretch: std::ops::Range<usize>,
    pub holder: Option<Holder>,
    pub holder_at: Option<usize>,
    /// What Android does, if the leak is its own.
    pub known: Option<&'static str>,
}

impl Step {
    /// Whether a rule, or a neighbour's verdict, has something to say of it.
    pub fn is_judged(&self) -> bool {
        self.kind.is_some() || self.verdict != Verdict::Unknown
    }

    fn new(reference: Reference, class: Arc<str>) -> Self {
        Self {
            reference,
            class,
            object: None,
            link: None,
            kind: None,
            verdict: Verdict::Unknown,
            reason: Prose::default(),
            quote: None,
        }
    }
}

impl Route {
    /// To the path's first object, or by its names alone if it has none now.
    pub fn of_path(holdings: &Holdings, path: PathIx) -> Self {
        if let Some(route) = holdings.paths.get(path).sample.and_then(|object| Self::to(holdings, object)) {
            return route;
        }
        let mut route = Self::default();
        for path in holdings.paths.descent(path) {
            route.steps.push(Step::new(route.reference_for(path.step.clone()), path.class.clone()));
        }
        route.judged(holdings)
    }

    /// `None` for an object that nothing holds strongly.
    pub fn to(holdings: &Holdings, object: ObjectIx) -> Option<Self> {
        Self::through(holdings, object, &[])
    }

    /// By an object's own path, and on from it by these references.
    pub fn through(holdings: &Holdings, object: ObjectIx, onwards: &[Link]) -> Option<Self> {
        let graph = &holdings.last.graph;
        let mut links: Vec<_> = graph.links_above(object).collect();
        let root = graph.roots_of(links.last().map_or(object, |link| link.source)).first()?;
        links.reverse();
        links.extend(onwards);
        let route = Self::from_root(holdings, *root, &links);
        Some(route.at_work(holdings, &links).unwrap_or(route))
    }

    pub fn from_root(holdings: &Holdings, root: GcRoot, links: &[Link]) -> Self {
        let heap = &holdings.last;
        let thread = heap.facts.threads.of_root(&root).map(|thread| thread.name.clone());
        let mut route = Self { root: Some(root), thread, ..Self::default() };
        route.add(heap, root_step(&heap.graph, &heap.facts, &root), root.object, None);
        for (at, &link) in links.iter().enumerate() {
            let step = step_of(&heap.graph, &heap.facts, link);
            if step != PathStep::Inside || at == links.len() - 1 {
                route.add(heap, step, link.target, Some(link));
            }
        }
        route.judged(holdings)
    }

    /// A task that a thread is running is held by that thread, whichever executor lists it too.
    fn at_work(&self, holdings: &Holdings, links: &[Link]) -> Option<Self> {
        let heap = &holdings.last;
        let Some(Holder::Field(field)) = self.holder.as_ref().filter(|_| self.is_to_a_gone_object()) else {
            return None;
        };
        let task = self.steps[self.holder_at?].link.filter(|_| field.is_a_capture())?.source;
        let local = heap.graph.roots_of(task).iter().find(|root| root.kind == Root::JavaFrame)?;
        let start = links.iter().position(|link| { link.source } == task)?;
        Some(Self::from_root(holdings, *local, &links[start..]))
    }

    fn reference_for(&self, step: PathStep) -> Reference {
        match step {
            PathStep::Root { kind, .. } => Reference::Root(kind),
            PathStep::Class(_) => Reference::Root(self.root.map_or(Root::LoadedClass, |root| root.kind)),
            PathStep::Static(field) => Reference::Static(field),
            PathStep::Field(field) => Reference::Field(field),
            PathStep::ThreadLocal(field) => Reference::ThreadLocal(field),
            PathStep::ClassOf => Reference::ClassOf,
            PathStep::Element | PathStep::Inside => {
                Reference::Element(self.steps.last().map(|step| step.class.clone()).unwrap_or_default())
            }
        }
    }

    /// A list's nodes, and any other loop, are folded as they are in a path.
    fn add(&mut self, heap: &InspectedHeap, step: PathStep, object: ObjectIx, link: Option<Link>) {
        let mut step = Step::new(self.reference_for(step), heap.graph.objects.class_name(object));
        step.object = Some(object);
        step.link = link;
        if let Some(own) = heap.facts.judgements.get(&object) {
            step.kind = Some(own.kind);
            step.verdict = own.verdict;
            step.reason = own.reason.clone();
            step.quote = own.quote.clone();
        } else if heap.graph.objects.tags[object].is_class_object() {
            step.kind = Some(ObjectKind::Global);
            step.verdict = Verdict::Alive;
            step.reason =
                prose!("it is the class {}", lit(names::short_class(&heap.graph.objects.class_of(object).name)));
        }
        let last = self.steps.len().saturating_sub(1);
        let repeats = |(at, earlier): (usize, &Step)| {
            let is_alike = earlier.class == step.class && earlier.verdict == step.verdict;
            is_alike
                && matches!(step.reference, Reference::Field(_))
                && (at == last || earlier.reference == step.reference)
        };
        // A path is folded within a few dozen steps, and a damaged one may be endless.
        let start = self.steps.len().saturating_sub(64);
        if let Some(at) = self.steps.iter().enumerate().skip(start).position(repeats) {
            let earlier = self.steps.drain(start + at..).next();
            if let Some(earlier) = earlier {
                step.reference = earlier.reference;
                step.link = earlier.link;
            }
        }
        self.steps.push(step);
    }

    /// What leads to a living object is alive, and what a gone one holds is gone.
    fn judged(mut self, holdings: &Holdings) -> Self {
        let name_at = |steps: &[Step], at: usize| lit(names::short_class(&steps[at].class));
        let last_alive = self.steps.iter().rposition(|step| step.verdict == Verdict::Alive);
        let start = last_alive.map_or(0, |at| at + 1);
        for at in 0..last_alive.unwrap_or(0) {
            if self.steps[at].verdict == Verdict::Unknown {
                let why = prose!("it leads to {}, which is alive", name_at(&self.steps, start - 1));
                self.infer(at, Verdict::Alive, why);
            }
        }
        let first_gone = (start..self.steps.len()).find(|&at| self.steps[at].verdict == Verdict::Gone);
        let end = first_gone.map_or(self.steps.len(), |at| at + 1);
        for at in end..self.steps.len() {
            if self.steps[at].verdict == Verdict::Unknown {
                let why = prose!("it is held by {}, which is gone", name_at(&self.steps, end - 1));
                self.infer(at, Verdict::Gone, why);
            }
        }
        for step in self.steps.iter_mut().filter(|step| step.reason == Prose::default()) {
            step.reason =
                if step.object.is_some() { "no rule knows its class" } else { "the last dump has none" }.into();
        }
        self.stretch = start..end;
        super::blame::assign(&mut self, holdings);
        self
    }

    fn infer(&mut self, at: usize, verdict: Verdict, why: Prose) {
        let step = &mut self.steps[at];
        step.verdict = verdict;
        step.reason = if step.reason == Prose::default() { why } else { prose!("{}; {why}", step.reason) };
    }

    pub fn end(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    pub fn is_to_a_gone_object(&self) -> bool {
        self.end().verdict == Verdict::Gone
    }

    /// Whether it ends at a running thread, which is its own root.
    pub fn is_to_a_thread(&self) -> bool {
        self.steps.len() == 1 && self.root_kind() == Root::Thread
    }

    pub fn root_kind(&self) -> Root {
        match self.steps[0].reference {
            Reference::Root(kind) => kind,
            _ => Root::Unknown,
        }
    }

    /// Each field on it, as `a.Class.field`.
    pub fn fields(&self) -> impl Iterator<Item = String> {
        self.steps.iter().filter_map(|step| step.reference.field()).map(ToString::to_string)
    }

    /// Whether an object of one of these classes, or a field that one declares, is on it.
    pub fn passes(&self, class_starts: &[&str]) -> bool {
        let names = self.steps.iter().flat_map(|step| [Some(&step.class), step.reference.field().map(|it| &it.class)]);
        names.flatten().any(|name| class_starts.iter().any(|start| name.starts_with(start)))
    }

    /// `EventBus.LISTENERS → ArrayList[…] → ScreenListener.screen`, from the holder on where the path is long. The root
    /// is named only where no static field is.
    pub fn short(&self) -> String {
        const LONGEST: usize = 4;
        let has_static = self.steps.get(1).is_some_and(|step| matches!(step.reference, Reference::Static(_)));
        let first = usize::from(has_static);
        let holder = self.holder_at.unwrap_or(first).max(first);
        let start = if self.steps.len() - first > LONGEST { holder } else { first };
        let mut names: Vec<_> = self.steps[start..].iter().map(|step| step.reference.short()).collect();
        if names.len() > LONGEST {
            names.splice(LONGEST - 2..names.len() - 1, ["…".to_owned()]);
        }
        if let Some(holder @ (Holder::Method(_) | Holder::Threads { .. })) = &self.holder {
            names[0] = holder.short();
        }
        if start > first {
            names.insert(0, "…".to_owned());
        }
        names.join(" → ")
    }
}
