//! What the detectors look at: one process, between the scenario's anchors.

use std::cell::OnceCell;
use std::cmp::Reverse;

use globset::GlobBuilder;

use super::model::{AnrRecord, Interval, LATEST, Process, ProcessIx, Slice, Thread, ThreadIx, Trace};
use super::nesting::{self, Clipped};
use super::slice_names::is_frame;
use super::{stalls, startups};
use crate::base::error::{Error, Result};
use crate::base::text::{Prose, counted, listing, lit, prose};

/// Apps that are busy in every trace, and are hardly ever the one under test.
const SYSTEM_APPS: &[&str] = &[
    "com.android.",
    "com.google.android.",
    "android.",
    "vendor.",
    "media.",
    "com.qualcomm.",
    "com.samsung.",
    "com.sec.",
];

/// Slice names, in which `*` stands for anything.
#[derive(Clone, Debug, Default)]
pub struct Anchors {
    pub start: Option<String>,
    pub end: Option<String>,
}

pub struct Scope<'a> {
    pub trace: &'a Trace,
    pub process: ProcessIx,
    pub main: Option<ThreadIx>,
    /// The whole trace.
    pub bounds: Interval,
    pub window: Interval,
    /// The slices that the anchors matched. They frame the scenario, and are no work of their own.
    pub anchors: Vec<Slice>,
    /// Guesses that were made, and anchors that were not found.
    pub notes: Vec<Prose>,
    busy: OnceCell<Vec<Interval>>,
}

impl<'a> Scope<'a> {
    pub fn new(trace: &'a Trace, process: Option<&str>, anchors: &Anchors) -> Result<Self> {
        let (process, guess) = match process {
            Some(wanted) => (named_process(trace, wanted)?, None),
            None => obvious_process(trace).map(|(process, why)| (process, Some(why)))?,
        };
        let notes = guess
            .map(|why| {
                prose!("{} was picked because {why}. `--process` picks another.", lit(trace.process(process).label()))
            })
            .into_iter()
            .collect();
        let bounds = trace.bounds();
        let mut scope = Self {
            trace,
            process,
            main: trace.main_thread(process),
            bounds,
            window: bounds,
            anchors: Vec::new(),
            notes,
            busy: OnceCell::new(),
        };
        scope.notes.extend(scope.damage());
        if let Some(slice) = anchors.start.as_deref().and_then(|name| scope.anchor(name, "starts")) {
            scope.window.start = slice.start;
        }
        if let Some(slice) = anchors.end.as_deref().and_then(|name| scope.anchor(name, "ends")) {
            scope.window.end = slice.end.min(scope.window.end);
        }
        Ok(scope)
    }

    fn damage(&self) -> Option<Prose> {
        let mut ours =
            self.trace.damaged.iter().filter(|(thread, _)| self.trace.thread(*thread).process == Some(self.process));
        let &(thread, name) = ours.next()?;
        let others = Some(ours.count())
            .filter(|&count| count > 0)
            .map(|count| format!(" So it is with {}.", counted(count, "more slice")));
        Some(prose!(
            "The data is damaged: {} never closed on {}, though the thread went on working. An event was lost, so it is no stall.{}",
            lit(self.trace.names.get(name)),
            lit(self.name_of(thread)),
            others.unwrap_or_default()
        ))
    }

    /// The first slice of that name that does not end before the window starts.
    fn anchor(&mut self, name: &str, verb: &str) -> Option<Slice> {
        let trace = self.trace;
        let matches = matcher(name);
        let is_match: Vec<_> = trace.names.iter().map(matches).collect();
        let spans = trace.spans.iter().filter(|(process, _)| *process == self.process).map(|(_, slice)| slice);
        let all = trace.threads_of(self.process).flat_map(|(_, thread)| &thread.slices).chain(spans);
        let found = all
            .filter(|slice| is_match[slice.name] && slice.end >= self.window.start)
            .min_by_key(|slice| slice.start)
            .copied();
        if found.is_none() {
            self.notes.push(prose!(
                "The anchor {} is not in the trace, so the window {verb} where the trace does.",
                lit(name)
            ));
        }
        self.anchors.extend(found);
        found
    }

    pub fn threads(&self) -> impl Iterator<Item = (ThreadIx, &'a Thread)> + use<'a> {
        self.trace.threads_of(self.process)
    }

    pub fn main_thread(&self) -> Option<(ThreadIx, &'a Thread)> {
        self.main.map(|main| (main, self.trace.thread(main)))
    }

    /// `main` for the main thread, whose own name is only the end of the package's.
    pub fn name_of(&self, thread: ThreadIx) -> String {
        if Some(thread) == self.main { "main".to_owned() } else { self.trace.thread(thread).label() }
    }

    /// A thread's slices that reach into the window, parents first.
    pub fn slices(&self, thread: &'a Thread) -> Vec<Clipped<'a>> {
        nesting::clip(self.trace, thread, self.window)
    }

    /// When main was away from its queue, in order. They may touch.
    pub fn busy(&self) -> &[Interval] {
        self.busy.get_or_init(|| stalls::busy(self))
    }

    /// The same process over the whole trace.
    pub fn widened(&self) -> Self {
        Self { window: self.bounds, anchors: self.anchors.clone(), notes: Vec::new(), busy: OnceCell::new(), ..*self }
    }

    pub fn anrs(&self) -> impl Iterator<Item = &'a AnrRecord> + use<'a> {
        let process = self.trace.process(self.process);
        self.trace.anrs.iter().filter(move |anr| is_about(anr, process))
    }
}

pub fn is_about(anr: &AnrRecord, process: &Process) -> bool {
    anr.pid.map_or(process.name.as_ref() == Some(&anr.process), |pid| pid == process.pid)
}

pub(super) fn matcher(pattern: &str) -> impl Fn(&str) -> bool {
    let glob = GlobBuilder::new(pattern)
        .backslash_escape(false)
        .build()
        .ok()
        .filter(|_| pattern.contains(['*', '?']))
        .map(|glob| glob.compile_matcher());
    move |name| name == pattern || glob.as_ref().is_some_and(|glob| glob.is_match(name))
}

/// The processes with anything in the trace, the one with most slices first, each with that count.
pub fn by_activity(trace: &Trace) -> Vec<(ProcessIx, usize)> {
    let mut activity = vec![(0, 0); trace.processes.len()];
    for (process, thread) in trace.threads.iter().filter_map(|thread| Some((thread.process?, thread))) {
        activity[process] = (activity[process].0 + thread.slices.len(), activity[process].1 + thread.states.len());
    }
    for frame in trace.frames.iter() {
        activity[frame.process].1 += 1;
    }
    let mut active: Vec<_> = ProcessIx::up_to(activity.len())
        .zip(activity)
        .filter(|(process, counts)| trace.process(*process).pid != 0 && *counts != (0, 0))
        .collect();
    active.sort_by_key(|(process, counts)| (Reverse(*counts), trace.process(*process).pid));
    active.into_iter().map(|(process, (slices, _))| (process, slices)).collect()
}

/// A pid, a name or a pattern. Of several that fit, the busiest.
pub fn named_process(trace: &Trace, wanted: &str) -> Result<ProcessIx> {
    let matches = matcher(wanted);
    // The kernel keeps the last fifteen characters of an app's name.
    let is_shortened = |name: &str| name.len() == 15 && wanted.ends_with(name);
    let fits = |process: &ProcessIx, is_name: &dyn Fn(&str) -> bool| {
        trace.process(*process).pid.to_string() == wanted
            || trace.process(*process).name.as_deref().is_some_and(is_name)
    };
    let all =
        || by_activity(trace).into_iter().map(|(process, _)| process).chain(ProcessIx::up_to(trace.processes.len()));
    let found =
        all().find(|process| fits(process, &matches)).or_else(|| all().find(|process| fits(process, &is_shortened)));
    found.ok_or_else(|| choose_one(trace, format!("it has no process `{wanted}`")))
}

pub fn obvious_process(trace: &Trace) -> Result<(ProcessIx, &'static str)> {
    let active = by_activity(trace);
    let only = |found: Vec<ProcessIx>| found.first().copied().filter(|_| found.len() == 1);
    let has_no_names = trace.processes.iter().all(|process| process.name.is_none());
    let is_app = |process: ProcessIx| {
        trace.process(process).name.as_deref().map_or(has_no_names, |name| {
            name.contains('.') && !name.starts_with('/') && !SYSTEM_APPS.iter().any(|start| name.starts_with(start))
        })
    };
    let having = |has: &dyn Fn(ProcessIx) -> bool| {
        only(active.iter().map(|(process, _)| *process).filter(|&process| has(process)).collect())
    };
    let froze = |process: ProcessIx| trace.anrs.iter().any(|anr| is_about(anr, trace.process(process)));
    if let Some(frozen) =
        having(&froze).or_else(|| only(ProcessIx::up_to(trace.processes.len()).filter(|&it| froze(it)).collect()))
    {
        return Ok((frozen, "the trace records its ANR"));
    }
    let mut launched: Vec<_> = startups::launched_processes(trace).collect();
    launched.dedup_by_key(|process| &trace.process(*process).name);
    if let Some(launched) = only(launched).filter(|&process| is_app(process)) {
        return Ok((launched, "it is the one app that is launched in the trace"));
    }
    let threads = trace.threads_by_process();
    let starts = |process: ProcessIx| {
        trace.main_among(threads[process].iter().copied()).is_some_and(|main| {
            trace.thread(main).slices.iter().any(|slice| slice.end != LATEST && trace.name(slice) == "bindApplication")
        })
    };
    if let Some(started) = having(&|process| is_app(process) && starts(process)) {
        return Ok((started, "it is the one app that starts in the trace"));
    }
    let apps: Vec<_> = active.iter().filter(|(process, slices)| *slices > 0 && is_app(*process)).collect();
    match (apps.as_slice(), active.as_slice()) {
        ([(app, most), rest @ ..], _) if rest.first().is_none_or(|(_, next)| *most >= 3 * next) => {
            Ok((*app, "it is by far the busiest app outside the system"))
        }
        (_, [(only, _)]) => Ok((*only, "it is the only one with any activity")),
        _ => Err(choose_one(trace, "no process in it is obviously the one to look at".to_owned())),
    }
}

/// What a picker offers, each with its count of slices: the apps that draw frames, then the rest.
pub fn candidates(trace: &Trace) -> Vec<(ProcessIx, usize)> {
    let threads = trace.threads_by_process();
    let draws = |process: ProcessIx| {
        let main = trace.main_among(threads[process].iter().copied());
        main.is_some_and(|main| trace.thread(main).slices.iter().any(|slice| is_frame(trace.name(slice))))
    };
    let mut active = by_activity(trace);
    active.sort_by_cached_key(|(process, _)| !draws(*process));
    active
}

fn choose_one(trace: &Trace, cause: String) -> Error {
    let label = |(process, _): (ProcessIx, usize)| {
        trace.process(process).name.as_ref().map_or_else(
            || trace.process(process).pid.to_string(),
            |name| format!("{name} ({})", trace.process(process).pid),
        )
    };
    Error::new(
        cause,
        format!(
            "Pass --process with a name or a pid. The busiest are {}; `defrost probe` lists all.",
            listing(by_activity(trace).into_iter().take(10).map(label), 10)
        ),
    )
}
