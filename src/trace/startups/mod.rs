//! Each launch of the app, found and timed as Perfetto's `android.startup` modules do it.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::frames::{self, Drawn};
use super::model::{Interval, LATEST, ProcessIx, SchedState, Slice, StateChange, Thread, Trace};
use super::nesting::{self, Clipped};
use super::scope::Scope;
use super::slice_names::{family, is_wait};
use crate::code::names::package_of_process;

const NUMBERED: &str = "launchingActivity#";
const INTENT_STARTED: &str = "MetricsLogger:launchObserverNotifyIntentStarted";
const LAUNCH_FINISHED: &str = "MetricsLogger:launchObserverNotifyActivityLaunchFinished";
const MOST_SLICES: usize = 5;

/// The start of a slice's name, Perfetto's name for that use of time, and ours. The first that fits decides.
#[rustfmt::skip]
const REASONS: &[(&str, Reason)] = &[
    ("mm_vmscan_direct_reclaim", Reason("kernel_memory_reclaim", "the kernel reclaiming memory")),
    ("GC: Wait For", Reason("userspace_memory_reclaim", "waiting for the collector")),
    ("monitor contention", MONITORS),
    ("Lock contention on a monitor lock", MONITORS),
    ("Lock contention", Reason("art_lock_contention", "waiting for ART's locks")),
    ("binder transaction", BINDER),
    ("binder reply", BINDER),
    ("Contending for pthread mutex", Reason("mutex_contention", "waiting for native locks")),
    ("dlopen", Reason("dlopen", "loading native libraries")),
    ("VerifyClass", Reason("verify_class", "verifying classes")),
    ("Choreographer#doFrame", Reason("choreographer_do_frame", "drawing")),
    ("OpenDexFilesFromOat", Reason("open_dex_files_from_oat", "opening dex files")),
];
/// These are whole names.
#[rustfmt::skip]
const EXACT_REASONS: &[(&str, Reason)] = &[
    ("inflate", Reason("inflate", "inflating layouts")),
    ("ResourcesManager#getResources", Reason("resources_manager_get_resources", "loading resources")),
    ("bindApplication", Reason("bind_application", "providers and Application.onCreate")),
    ("activityStart", Reason("activity_start", "the Activity's onCreate and onStart")),
    ("activityResume", Reason("activity_resume", "the Activity's onResume")),
    ("activityRestart", Reason("activity_restart", "the Activity's onRestart")),
    ("clientTransactionExecuted", Reason("client_transaction_executed", "other lifecycle calls")),
];
const MONITORS: Reason = Reason("monitor_contention", "waiting for locks");
const BINDER: Reason = Reason("binder", "binder calls");

/// Perfetto's name for it, and ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reason(pub &'static str, pub &'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Temperature {
    Cold,
    Warm,
    Hot,
}

#[derive(Clone, Debug)]
pub struct Startup {
    pub during: Interval,
    /// `None` where the app's own slices were not recorded.
    pub temperature: Option<Temperature>,
    /// These two are from its start.
    pub first_frame: Option<i64>,
    pub fully_drawn: Option<i64>,
    /// Main's time, the longest first.
    pub breakdown: Vec<(Reason, i64)>,
    /// Those of main with the most self time.
    pub slices: Vec<(String, i64)>,
}

struct Launch<'a> {
    during: Interval,
    package: &'a str,
    stated: Option<Temperature>,
}

/// Those of the app in the window, whichever of its lives they were in.
pub fn all(scope: &Scope) -> Vec<Startup> {
    let trace = scope.trace;
    let own = trace.process(scope.process).name.as_deref().map(package_of_process);
    let mut launches: Vec<_> = launches(trace).into_iter().map(|launch| (process_of(trace, &launch), launch)).collect();
    launches.retain(|(process, launch)| Some(launch.package) == own || *process == Some(scope.process));
    let mut frames = HashMap::new();
    let mut startups = Vec::new();
    for (at, (process, launch)) in launches.iter().enumerate() {
        let process = process.unwrap_or(scope.process);
        let until = launches.get(at + 1).map_or(LATEST, |(_, next)| next.during.start);
        if launch.during.within(scope.window).is_some() {
            let frames = frames.entry(process).or_insert_with(|| timed_frames(trace, process));
            startups.push(launch.read(trace, process, frames, until));
        }
    }
    startups
}

pub fn launched_processes(trace: &Trace) -> impl Iterator<Item = ProcessIx> {
    launches(trace).into_iter().filter_map(|launch| process_of(trace, &launch))
}

/// In order. Android has changed how it records them twice.
fn launches(trace: &Trace) -> Vec<Launch<'_>> {
    let is_wanted: Vec<_> =
        trace.names.iter().map(|it| it.starts_with("launching") || it.starts_with("MetricsLogger:")).collect();
    let every_slice =
        trace.threads.iter().flat_map(|thread| &thread.slices).chain(trace.spans.iter().map(|(_, span)| span));
    let mut marks: Vec<_> =
        every_slice.filter(|slice| is_wanted[slice.name]).map(|slice| (trace.name(slice), slice)).collect();
    marks.sort_by_key(|(_, slice)| slice.start);
    let has = |is_it: fn(&str) -> bool| marks.iter().any(|(name, _)| is_it(name));
    let is_numbered = || has(|name| name.starts_with(NUMBERED) && name.contains(':'));
    if trace.api_level.map_or_else(is_numbered, |level| level >= 33) {
        return numbered(&marks);
    }
    let named = marks.iter().filter(|(_, slice)| !slice.is_unfinished()).filter_map(|(name, slice)| {
        Some(Launch { during: slice.interval(), package: name.strip_prefix("launching: ")?, stated: None })
    });
    if trace.api_level.map_or_else(|| has(|name| name.starts_with("MetricsLogger:")), |level| level >= 29) {
        return from_their_intents(named.collect(), &marks);
    }
    named.collect()
}

/// `launchingActivity#7`, and at its end `launchingActivity#7:completed-cold:com.app`.
fn numbered<'a>(marks: &[(&'a str, &Slice)]) -> Vec<Launch<'a>> {
    let completion = |(name, _): &(&'a str, &Slice)| {
        let [number, outcome, package] = name.strip_prefix(NUMBERED)?.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let kind = outcome.strip_prefix("completed").filter(|&kind| kind != "-same-process")?;
        Some((number, (package, kind.trim_start_matches('-').parse().ok())))
    };
    let completed: HashMap<_, _> = marks.iter().filter_map(completion).collect();
    let launch = |(name, slice): &(&str, &Slice)| {
        let &(package, stated) = completed.get(name.strip_prefix(NUMBERED)?)?;
        (slice.end > slice.start && !slice.is_unfinished()).then(|| Launch {
            during: slice.interval(),
            package,
            stated,
        })
    };
    marks.iter().filter_map(launch).collect()
}

/// A launch counts from its intent, if it is that intent's only one and it finished.
fn from_their_intents<'a>(launches: Vec<Launch<'a>>, marks: &[(&str, &Slice)]) -> Vec<Launch<'a>> {
    let times = |wanted: &str| -> Vec<i64> {
        marks.iter().filter(|(name, _)| *name == wanted).map(|(_, it)| it.start).collect()
    };
    let intents = times(INTENT_STARTED);
    let finishes = times(LAUNCH_FINISHED);
    let of_intent = |(at, &start): (usize, &i64)| {
        let span = Interval { start, end: intents.get(at + 1).copied().unwrap_or(LATEST) };
        let inside = &launches[launches.partition_point(|launch| launch.during.start < start)..];
        let [only] = &inside[..inside.partition_point(|launch| launch.during.start <= span.end)] else { return None };
        let has_finished = span.contains(only.during.end) && finishes.iter().any(|&time| span.contains(time));
        has_finished.then_some(Launch { during: Interval { start, ..only.during }, ..*only })
    };
    intents.iter().enumerate().filter_map(of_intent).collect()
}

fn begins_in(trace: &Trace, main: &Thread, during: Interval, name: &str) -> bool {
    let from = &main.slices[main.slices.partition_point(|slice| slice.start < during.start)..];
    from.iter().take_while(|slice| slice.start < during.end).any(|slice| trace.name(slice) == name)
}

/// The one of that package, or with no name at all, that resumed an Activity during the launch.
fn process_of(trace: &Trace, launch: &Launch) -> Option<ProcessIx> {
    let may_be_it =
        |name: &str| package_of_process(name) == launch.package || (name.len() == 15 && launch.package.ends_with(name));
    let resumed = |thread: &Thread| {
        let process = thread.process?;
        let about = trace.process(process);
        let is_main_of_it = about.pid == thread.tid && about.name.as_deref().is_none_or(may_be_it);
        (is_main_of_it && begins_in(trace, thread, launch.during, "activityResume")).then_some(process)
    };
    trace.threads.iter().find_map(resumed)
}

/// Each with its time on the timeline if there is one, in order.
fn timed_frames(trace: &Trace, process: ProcessIx) -> Vec<(Interval, Drawn)> {
    let ours = trace.frames.iter().rev().filter(|frame| frame.process == process);
    let actual: HashMap<_, _> = ours.map(|frame| (frame.token, frame.actual)).collect();
    let timed = |drawn: Drawn| {
        let by_slices = Interval { start: drawn.on_main.start, end: drawn.end };
        (drawn.token.and_then(|token| actual.get(&token).copied()).unwrap_or(by_slices), drawn)
    };
    frames::drawn(trace, process).into_iter().map(timed).collect()
}

impl Launch<'_> {
    /// What happens from `until` on belongs to the next launch.
    fn read(&self, trace: &Trace, process: ProcessIx, frames: &[(Interval, Drawn)], until: i64) -> Startup {
        let no_thread = Thread::default();
        let main = trace.main_thread(process).map_or(&no_thread, |main| trace.thread(main));
        let start = self.during.start;
        let began = |name| begins_in(trace, main, self.during, name);
        let temperature = match (began("bindApplication"), began("activityStart"), began("activityResume")) {
            (true, true, true) => Some(Temperature::Cold),
            (_, true, true) => Some(Temperature::Warm),
            (_, _, true) => Some(Temperature::Hot),
            _ => None,
        };
        let later = &main.slices[main.slices.partition_point(|slice| slice.start < start)..];
        let reported =
            later.iter().take_while(|it| it.start < until).find(|it| trace.name(it).starts_with("reportFullyDrawn"));
        let drawn_at = |is_it: &dyn Fn(Interval) -> bool| {
            let (_, drawn) = frames.iter().find(|(span, _)| is_it(*span)).filter(|(span, _)| span.start < until)?;
            Some(drawn.end - start)
        };
        let slices = nesting::clip(trace, main, self.during);
        Startup {
            during: self.during,
            temperature: self.stated.or(temperature),
            first_frame: drawn_at(&|span| span.start >= start),
            fully_drawn: reported.and_then(|reported| drawn_at(&|span| span.end > reported.start)),
            breakdown: breakdown(main, &slices, self.during),
            slices: heaviest(&slices),
        }
    }
}

fn reason_of(name: &str) -> Option<Reason> {
    let by_start = REASONS.iter().find(|(start, _)| name.starts_with(start));
    by_start.or_else(|| EXACT_REASONS.iter().find(|(whole, _)| name == *whole)).map(|(_, reason)| *reason)
}

fn reason_of_state(change: &StateChange) -> Reason {
    match change.state {
        SchedState::Running => Reason("Running", "running other code"),
        SchedState::Runnable => Reason("R", "waiting for a CPU"),
        SchedState::Preempted => Reason("R+", "put off its CPU"),
        SchedState::Sleeping => Reason("S", "asleep between messages"),
        SchedState::Uninterruptible => Reason("D", "waiting in the kernel"),
        SchedState::Other | SchedState::Lost => Reason("unknown", "not recorded"),
    }
}

/// Each moment goes to the disk, or else to the innermost slice that has a reason, or else to main's state.
fn breakdown(main: &Thread, slices: &[Clipped], during: Interval) -> Vec<(Reason, i64)> {
    let mut times: BTreeMap<Reason, i64> = BTreeMap::new();
    let mut add = |reason: Option<Reason>, part: Interval| {
        let recorded_from = main.states.first().map_or(part.end, |first| first.start.clamp(part.start, part.end));
        let before = if main.states.is_empty() {
            Reason("unknown", "not recorded")
        } else {
            Reason("launch_delay", "before the process ran")
        };
        *times.entry(reason.unwrap_or(before)).or_default() += recorded_from - part.start;
        for (_, change, part) in main.states_in(part) {
            let on_disk = (change.io_wait == Some(true)).then_some(Reason("io", "waiting for the disk"));
            *times.entry(on_disk.or(reason).unwrap_or(reason_of_state(change))).or_default() += part.length();
        }
    };
    // The reasons that are open, each with its end.
    let mut open: Vec<(Option<Reason>, i64)> = vec![(None, during.end)];
    let mut now = during.start;
    let with_reasons = slices
        .iter()
        .filter(|slice| slice.part.length() > 0)
        .filter_map(|it| Some((Some(reason_of(it.name)?), it.part)));
    for (reason, part) in with_reasons.chain([(None, Interval { start: during.end, end: during.end })]) {
        while let Some(&(current, end)) = open.last() {
            let until = end.min(part.start).max(now);
            add(current, Interval { start: now, end: until });
            now = until;
            if end > part.start {
                break;
            }
            open.pop();
        }
        open.push((reason, part.end));
    }
    let mut times: Vec<_> = times.into_iter().filter(|(_, time)| *time > 0).collect();
    times.sort_by_key(|(_, time)| -time);
    times
}

fn heaviest(slices: &[Clipped]) -> Vec<(String, i64)> {
    let mut times: BTreeMap<_, i64> = BTreeMap::new();
    for slice in slices.iter().filter(|slice| !is_wait(slice.name) && !slice.spans_frames) {
        *times.entry(family(slice.name)).or_default() += slice.own_time;
    }
    let mut times: Vec<_> = times.into_iter().map(|(name, time)| (name.into_owned(), time)).collect();
    times.sort_by_key(|(_, time)| -time);
    times.truncate(MOST_SLICES);
    times
}

#[cfg(test)]
mod tests;
