//! The names of a trace's slices, with their counts and times, and the detectors that look at each.

use std::collections::{BTreeMap, BTreeSet};

use super::detectors::{self, Seen};
use super::model::{Interval, ProcessIx, Trace};
use super::nesting;
use super::scope::matcher;
use super::slice_names::family;

#[derive(Default)]
pub struct Counted {
    /// With its ids folded.
    pub name: String,
    /// A recursive call is a part of its outermost one.
    pub count: usize,
    pub total: i64,
    pub own: i64,
    pub longest: i64,
    /// Empty for an async section, which belongs to no thread.
    pub threads: BTreeSet<String>,
    /// Indexes into [`detectors::ALL`].
    pub detectors: BTreeSet<usize>,
}

/// Of one process or of all, the most time first. A pattern without `*` or `?` is any part of a name, in either case.
pub fn census(trace: &Trace, process: Option<ProcessIx>, pattern: Option<&str>) -> Vec<Counted> {
    let bounds = trace.bounds();
    let pattern = pattern.unwrap_or_default().to_lowercase();
    let matches = matcher(&pattern);
    let is_wanted = |name: String| matches(&name) || name.contains(&pattern);
    let is_wanted: Vec<_> = trace
        .names
        .iter()
        .map(|name| is_wanted(name.to_lowercase()) || is_wanted(family(name).to_lowercase()))
        .collect();
    let mut all: BTreeMap<_, Counted> = BTreeMap::new();
    for thread in trace.threads.iter().filter(|thread| process.is_none() || thread.process == process) {
        let is_on_main = thread.process.is_some_and(|process| trace.process(process).pid == thread.tid);
        let label = if is_on_main { "main".to_owned() } else { thread.label() };
        let slices = nesting::clip(trace, thread, bounds);
        for slice in slices.iter().filter(|slice| is_wanted[slice.slice.name]) {
            let counted = all.entry(family(slice.name)).or_default();
            counted.own = counted.own.saturating_add(slice.own_time);
            if slice.recurses_in.is_none() {
                counted.add(slice.part);
            }
            if !counted.threads.contains(&label) {
                counted.threads.insert(label.clone());
            }
            let is_in_bind_application = slice.ancestors(&slices).any(|above| above.name == "bindApplication");
            let seen = Seen { name: slice.name, is_on_main, is_nested: slice.parent.is_some(), is_in_bind_application };
            counted.detectors.extend((0..detectors::ALL.len()).filter(|&at| (detectors::ALL[at].sees)(&seen)));
        }
    }
    for (_, span) in trace.spans.iter().filter(|(of, span)| process.is_none_or(|it| it == *of) && is_wanted[span.name])
    {
        all.entry(family(trace.name(span))).or_default().add(span.interval().within(bounds).unwrap_or_default());
    }
    let mut all: Vec<_> =
        all.into_iter().map(|(name, counted)| Counted { name: name.into_owned(), ..counted }).collect();
    all.sort_by_key(|counted| -counted.total);
    all
}

impl Counted {
    fn add(&mut self, part: Interval) {
        self.count += 1;
        self.total = self.total.saturating_add(part.length());
        self.longest = self.longest.max(part.length());
    }
}
