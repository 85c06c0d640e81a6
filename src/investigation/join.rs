//! What the report, the traces and the heap say about each other.

use std::collections::{BTreeSet, HashMap};

use super::{Investigation, Traces};
use crate::anr::verdict::activity::Activity;
use crate::base::text::{Prose, listing, lit, prose};
use crate::base::units::duration;
use crate::code::names;
use crate::code::ownership::Owner;
use crate::input;
use crate::report::anr::{AnrReport, ThreadView};
use crate::report::finding::{Finding, FindingKey, Rank, Target};
use crate::report::heap::HeapReport;
use crate::report::leaks::LeakReport;
use crate::trace::model::{Interval, Thread, ThreadIx, Trace};
use crate::trace::runs::Run;
use crate::trace::slice_names::is_lock_wait;

/// The kernel keeps this many characters of a thread's name.
const KERNEL_NAME: usize = 15;

#[derive(Default)]
pub struct Joins {
    pub trace: Option<TraceJoin>,
    pub findings: Vec<Finding>,
}

/// The report's threads in one trace, by their indexes in the report.
pub struct TraceJoin {
    pub run: usize,
    pub is_guess: bool,
    pub threads: HashMap<usize, ThreadIx>,
    /// The monitor wait of each thread of main's chain.
    pub waits: HashMap<usize, Interval>,
}

/// The trace that is likeliest to show the report's freeze, and what the two have in common.
struct Candidate<'a> {
    index: usize,
    run: &'a Run,
    model: &'a Trace,
    /// When it recorded this very ANR.
    anr_time: Option<i64>,
    is_same_pid: bool,
    is_same_name: bool,
}

impl Joins {
    pub fn of(investigation: &Investigation) -> Self {
        let mut joins = Self::default();
        let Some(report) = investigation.anr() else { return joins };
        if let Some(traces) = &investigation.traces {
            joins.with_traces(report, traces);
        }
        if let Some(heap) = &investigation.heap {
            joins.with_heap(report, heap, investigation.leaks.as_ref().map(|leaks| &leaks.report));
        }
        joins
    }

    fn flag(&mut self, key: FindingKey, title: Prose) {
        self.findings.push(Finding::new(key, Rank::Problem, "apps", title, Target::Nothing));
    }

    fn with_traces(&mut self, report: &AnrReport, traces: &Traces) {
        let candidate = Candidate::among(traces, report);
        if !candidate.is_of_the_app(report) {
            let app = report.application.as_ref().map_or("an unnamed app".to_owned(), lit);
            let traced = lit(candidate.run.process.label());
            let title = prose!("The report is about {app} and the traces about {traced}, so they are not joined");
            return self.flag(FindingKey::TraceOfOtherApp, title);
        }
        let mut join = TraceJoin {
            run: candidate.index,
            is_guess: candidate.anr_time.is_none(),
            threads: HashMap::new(),
            waits: HashMap::new(),
        };
        for thread in report.all.iter().filter(|thread| !thread.idle && thread.process.is_none()) {
            if let Some(traced) = candidate.thread(thread) {
                join.threads.insert(thread.index, traced);
            }
        }
        let mut durations = Vec::new();
        let chains = report.chains.iter().filter(|chain| chain.blocks_main);
        let links = chains.flat_map(|chain| chain.waiters.iter().take(1).chain(chain.present_holders()));
        for link in links.filter(|thread| thread.wants.is_some()) {
            let Some(wait) = join.threads.get(&link.index).and_then(|&traced| candidate.lock_wait(traced)) else {
                continue;
            };
            join.waits.insert(link.index, wait);
            durations.push(prose!(
                "{} waited {} for {}.",
                lit(&link.name),
                duration(wait.length()),
                link.wanted_monitor()
            ));
        }
        let label = if join.is_guess { "guess" } else { "joined" };
        let title = candidate.title(!durations.is_empty());
        let target = report.culprit().map_or(Target::Timeline, |culprit| Target::OnTimeline(culprit.index));
        let finding = Finding::new(FindingKey::TraceJoined, Rank::Problem, label, title, target);
        self.findings.push(finding.with("Durations", durations));
        self.trace = Some(join);
    }

    fn with_heap(&mut self, report: &AnrReport, heap: &HeapReport, leaks: Option<&LeakReport>) {
        let packages = app_packages(report);
        let is_in_heap =
            |package: &&str| heap.classes.iter().any(|class| names::is_in_package(&class.class_name, package));
        if !packages.is_empty() && !packages.iter().any(is_in_heap) {
            let title = "The heap dumps hold no class of the app that the report is about, so they are not joined";
            return self.flag(FindingKey::HeapOfOtherApp, title.into());
        }
        let has_grown = match heap.snapshots.as_slice() {
            [first, .., last] => last.total_shallow_bytes > first.total_shallow_bytes,
            _ => false,
        };
        let waits_for_gc = report.main.as_ref().is_some_and(|main| main.doing == Activity::GarbageCollection);
        if let Some(leak) = leaks.and_then(|leaks| leaks.suspects.first()).filter(|first| first.leak)
            && has_grown
            && waits_for_gc
        {
            let title = prose!("Main waits for the collector, and the heap grows. The likely reason: {}", leak.summary);
            let finding = Finding::new(FindingKey::HeapJoined, Rank::Answer, "joined", title, Target::Suspect(0));
            self.findings.push(finding.with("Evidence", [heap.title()]));
        }
    }
}

fn app_packages(report: &AnrReport) -> BTreeSet<&str> {
    let frames = report.all.iter().flat_map(|thread| &thread.stack).filter(|view| view.owner == Owner::App);
    let own = report.application.as_deref().map(names::package_of_process);
    frames.filter_map(|view| Some(view.frame.java()?.package())).chain(own).collect()
}

impl<'a> Candidate<'a> {
    /// The trace with the report's error id, else the first with its pid, else the first.
    fn among(traces: &'a Traces, report: &AnrReport) -> Self {
        let anr_time = |model: &Trace| {
            let recorded = model.anrs.iter().find(|anr| Some(&anr.error_id) == report.error_id.as_ref());
            recorded.map(|anr| anr.time)
        };
        let by_id = traces.models.iter().position(|model| anr_time(model).is_some());
        let by_pid = traces.runs.iter().position(|run| Some(run.process.pid) == report.pid);
        let index = by_id.or(by_pid).unwrap_or(0);
        let run = &traces.runs[index];
        Self {
            index,
            run,
            model: &traces.models[index],
            anr_time: anr_time(&traces.models[index]),
            is_same_pid: report.pid == Some(run.process.pid),
            is_same_name: report.application.is_some() && report.application == run.process.name,
        }
    }

    fn is_of_the_app(&self, report: &AnrReport) -> bool {
        let is_unnamed = report.application.is_none() || self.run.process.name.is_none();
        self.anr_time.is_some() || self.is_same_name || (self.is_same_pid && is_unnamed)
    }

    fn thread(&self, dumped: &ThreadView) -> Option<ThreadIx> {
        if dumped.name == "main" {
            return self.run.main;
        }
        let is_own =
            |thread: &Thread| thread.process.is_some_and(|it| self.model.process(it).pid == self.run.process.pid);
        let find = |fits: &dyn Fn(&Thread) -> bool| {
            self.model.threads.iter().position(|thread| is_own(thread) && fits(thread)).map(ThreadIx::at)
        };
        let is_its_name =
            |name: &str| name == dumped.name || (name.len() == KERNEL_NAME && dumped.name.starts_with(name));
        let by_tid = find(&|thread| self.is_same_pid && Some(thread.tid) == dumped.sys_tid);
        by_tid.or_else(|| find(&|thread| thread.name.as_deref().is_some_and(is_its_name)))
    }

    /// With the ANR's time it is the wait that spans it, and otherwise the longest.
    fn lock_wait(&self, thread: ThreadIx) -> Option<Interval> {
        let slices = self.model.thread(thread).slices.iter().filter(|slice| is_lock_wait(self.model.name(slice)));
        slices
            .filter_map(|slice| slice.interval().within(self.run.bounds))
            .filter(|wait| self.anr_time.is_none_or(|time| (wait.start..=wait.end).contains(&time)))
            .max_by_key(|wait| wait.length())
    }

    fn title(&self, has_lock_wait: bool) -> Prose {
        let name = lit(input::file_name(self.run.name.as_ref()));
        if self.anr_time.is_some() {
            return prose!("{name} records this very ANR, by its error id");
        }
        let mut matches = Vec::new();
        if self.is_same_name {
            matches.push("the app");
        }
        if self.is_same_pid {
            matches.push("the pid");
        }
        if has_lock_wait {
            matches.push("a lock wait on the same thread");
        }
        prose!("A guess: {name} shows this freeze. No error id joins them; what matches is {}", listing(matches, 3))
    }
}
