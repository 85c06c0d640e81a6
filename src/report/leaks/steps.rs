//! A route's steps, for the JSON and as lines.

use std::sync::Arc;

use serde::Serialize;

use crate::code::names;
use crate::heap::android::verdict::Verdict;
use crate::heap::leaks::reference::Reference;
use crate::heap::leaks::route::{Route, Step};

/// The verdict is on the object that the reference leads to.
#[derive(Clone, Debug, Serialize)]
pub struct StepView {
    pub reference: Reference,
    pub class_name: Arc<str>,
    pub verdict: Verdict,
    pub reason: String,
    /// It lies between the last living object and the first gone one.
    pub suspect: bool,
    pub is_holder: bool,
}

/// Whether text from the dump's strings may be shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    Shown,
    LeftOut,
}

pub fn reason(step: &Step, quotes: Quotes) -> String {
    match step.quote.as_ref().filter(|_| quotes == Quotes::Shown) {
        Some(quote) => format!("{} (\"{}\")", step.reason.plain(), crate::base::text::printable(quote)),
        None => step.reason.plain(),
    }
}

pub fn of(route: &Route) -> Vec<StepView> {
    let view = |(at, step): (usize, &Step)| StepView {
        reference: step.reference.clone(),
        class_name: step.class.clone(),
        verdict: step.verdict,
        reason: reason(step, Quotes::Shown),
        suspect: route.stretch.contains(&at),
        is_holder: route.holder_at == Some(at),
    };
    route.steps.iter().enumerate().map(view).collect()
}

/// Two for each step: the reference, and under it the object.
pub fn lines(route: &Route, quotes: Quotes) -> Vec<String> {
    let mut lines = Vec::new();
    for (at, step) in route.steps.iter().enumerate() {
        let mark = if route.stretch.contains(&at) { '!' } else { ' ' };
        let arrow = if at == 0 { "" } else { "→ " };
        let thread = route.thread.as_ref().filter(|_| at == 0).map(|name| format!(", on {name}")).unwrap_or_default();
        let holder = if route.holder_at == Some(at) { "   <- the holder" } else { "" };
        lines.push(format!("{mark} {arrow}{}{thread}{holder}", step.reference));
        let why = if step.is_judged() { format!(": {}", reason(step, quotes)) } else { String::new() };
        lines.push(format!("      {}, {}{why}", names::short_class(&step.class), step.verdict));
    }
    lines
}
