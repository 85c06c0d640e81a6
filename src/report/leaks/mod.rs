//! What holds the memory. Its fields are the JSON of `defrost leaks`.

mod answer;
mod document;
mod sentence;
pub mod steps;

use std::sync::Arc;

pub use document::trend;
use serde::Serialize;
use steps::StepView;

use super::SCHEMA;
use crate::base::error::Result;
use crate::base::text::{Prose, counted, prose};
use crate::code::frame::Frame;
use crate::heap::android::device::Device;
use crate::heap::histogram::Amount;
use crate::heap::holdings::{Holdings, Totals, class_family};
use crate::heap::leaks::advice;
use crate::heap::leaks::paths::PathIx;
use crate::heap::leaks::reference::{Holder, Reference};
use crate::heap::leaks::route::Route;
use crate::heap::leaks::suspects::{self, Nature, Ranking, Suspect};
use crate::heap::leaks::trend::Shape;
use crate::source::{Place, Revision, Sources};

#[derive(Debug, Serialize)]
pub struct LeakReport {
    pub schema: u32,
    pub summary: Prose,
    /// With those that `--top` leaves out.
    pub leak_count: usize,
    pub dumps: Vec<String>,
    pub device: Device,
    /// The one that holders are placed in. `None` for the working tree.
    pub revision: Option<Revision>,
    /// These three are of the last dump, and of the one class and its subclasses if one was named.
    pub reachable: Amount,
    /// Garbage, or held only through weak, soft, phantom or finalizer references.
    pub not_held: Amount,
    pub native_bytes: u64,
    pub suspects: Vec<SuspectView>,
    pub warnings: Vec<Prose>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SuspectView {
    pub leak: bool,
    pub kind: &'static str,
    pub summary: Prose,
    pub fingerprint: String,
    pub class_name: Arc<str>,
    #[serde(flatten)]
    pub held: HeldBy,
    pub counts: Vec<u64>,
    /// In the last dump.
    pub retained_bytes: u64,
    pub retained_series: Vec<u64>,
    pub shape: Shape,
    /// Such as `destroyed Activity`.
    pub state: Option<&'static str>,
    pub also_held_by: Vec<HeldBy>,
    pub advice: Vec<Prose>,
    #[serde(skip)]
    pub end: PathIx,
    #[serde(skip)]
    pub nature: Nature,
}

/// One holder, and the way from a root through it.
#[derive(Clone, Debug, Serialize)]
pub struct HeldBy {
    /// A root that holds the objects directly has none.
    pub holder: Option<Holder>,
    pub place: Option<Place>,
    pub thread: Option<String>,
    pub known: Option<&'static str>,
    /// By clearing this holder alone.
    pub frees_bytes: Option<u64>,
    pub path: Vec<Reference>,
    pub steps: Vec<StepView>,
    #[serde(skip)]
    pub route: Route,
}

impl LeakReport {
    pub fn new(holdings: &Holdings, class: Option<&str>, top: usize, sources: &Sources) -> Result<Self> {
        let classes = class.map(|name| class_family(&holdings.last.graph.objects, name)).transpose()?;
        let Ranking { suspects, ignored } = match &classes {
            Some(classes) => suspects::of_classes(holdings, classes),
            None => suspects::rank(holdings),
        };
        let Totals { reachable, not_held, native_bytes } =
            classes.as_ref().map_or_else(|| holdings.totals(), |it| holdings.totals_of(it));
        let mut warnings = Vec::new();
        if suspects.len() > top {
            warnings.push(prose!("{} left out; `--top` shows more.", counted(suspects.len() - top, "lesser path")));
        }
        if ignored > 0 {
            warnings.push(prose!("The config ignores {}.", counted(ignored, "leak")));
        }
        let mut views: Vec<_> = suspects.iter().take(top.max(1)).map(|it| SuspectView::new(it, sources)).collect();
        let summary = match views.first() {
            Some(first) if first.leak || classes.is_some() => first.summary.clone(),
            None if classes.is_some() => "Nothing holds those objects strongly".into(),
            _ => sentence::without_leak(holdings.names.len(), &suspects),
        };
        views.truncate(top);
        Ok(Self {
            schema: SCHEMA,
            summary,
            leak_count: suspects.iter().filter(|suspect| suspect.nature.is_a_leak()).count(),
            dumps: holdings.names.clone(),
            device: holdings.last.facts.device.clone(),
            revision: sources.revision.clone(),
            reachable,
            not_held,
            native_bytes,
            suspects: views,
            warnings,
        })
    }

    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let holders = self.suspects.iter_mut().flat_map(|it| std::iter::once(&mut it.held).chain(&mut it.also_held_by));
        holders.filter_map(|held| held.place.as_mut())
    }
}

impl SuspectView {
    fn new(suspect: &Suspect, sources: &Sources) -> Self {
        let others = suspect.holders.others.iter();
        let mut advice = advice::of(&suspect.route, suspect.nature);
        advice.extend(sentence::about_other_holders(suspect));
        Self {
            leak: suspect.nature.is_a_leak(),
            kind: suspect.nature.into(),
            summary: sentence::of(suspect),
            fingerprint: suspect.fingerprint.clone(),
            class_name: suspect.route.end().class.clone(),
            held: HeldBy::new(&suspect.route, suspect.holders.frees, sources),
            counts: suspect.counts.clone(),
            retained_bytes: suspect.last_retained(),
            retained_series: suspect.retained.clone(),
            shape: suspect.shape,
            state: if let Nature::Gone(kind) = suspect.nature { Some(kind.when_gone()) } else { None },
            also_held_by: others.map(|other| HeldBy::new(&other.route, Some(other.frees), sources)).collect(),
            advice,
            end: suspect.path,
            nature: suspect.nature,
        }
    }
}

impl HeldBy {
    fn new(route: &Route, frees_bytes: Option<u64>, sources: &Sources) -> Self {
        Self {
            holder: route.holder.clone(),
            place: route.holder.as_ref().and_then(|holder| place(holder, sources)),
            thread: route.thread.clone(),
            known: route.known,
            frees_bytes,
            path: route.steps.iter().map(|step| step.reference.clone()).collect(),
            steps: steps::of(route),
            route: route.clone(),
        }
    }
}

pub fn place(holder: &Holder, sources: &Sources) -> Option<Place> {
    match holder {
        Holder::Field(field) => sources.place_field(&field.class, &field.field),
        Holder::Method(frame) => {
            sources.place_in_package(&Frame::Java(frame.clone())).or_else(|| sources.place_field(frame.class(), ""))
        }
        Holder::Threads { class, .. } => sources.place_field(class.as_ref()?, ""),
    }
}
