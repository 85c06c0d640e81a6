//! What is in a trace, process by process. Its fields are the JSON of `defrost probe`.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::{Prose, counted, prose};
use crate::base::units::{duration, duration_of_ms, grouped, milliseconds};
use crate::report::SCHEMA;
use crate::report::document::{Document, Section, code, left, more, right};
use crate::trace::model::{AnrRecord, ProcessIx, SchedState, Trace};
use crate::trace::scope;
use crate::trace::toolchain::Toolchain;

const MOST_SHOWN: usize = 25;

#[derive(Serialize)]
pub struct ProbeReport {
    pub schema: u32,
    pub toolchain: Toolchain,
    pub duration_ns: i64,
    /// The busiest first.
    pub processes: Vec<ProcessView>,
    pub anrs: Vec<AnrView>,
    pub notes: Vec<Prose>,
}

#[derive(Serialize)]
pub struct AnrView {
    pub process: String,
    pub pid: Option<u32>,
    pub error_id: String,
    pub subject: Option<String>,
    /// As Perfetto's `ts`, and from the trace's start.
    pub time_ns: i64,
    pub at_ms: f64,
}

#[derive(Serialize)]
pub struct ProcessView {
    pub pid: u32,
    pub name: Option<String>,
    pub main_thread: MainThread,
    pub threads: usize,
    pub slices: usize,
}

/// Times leave unfinished states out, and are null in a trace with no scheduling.
#[derive(Serialize)]
pub struct MainThread {
    pub running_ns: Option<i64>,
    pub runnable_ns: Option<i64>,
    pub sleeping_ns: Option<i64>,
    pub slices: usize,
}

impl ProbeReport {
    pub fn new(trace: &Trace, toolchain: Toolchain, only: Option<&str>) -> Result<Self> {
        let has_scheduling = trace.threads.iter().any(|thread| !thread.states.is_empty());
        let threads_by_process = trace.threads_by_process();
        let view = |process: ProcessIx| {
            let threads = &threads_by_process[process];
            let main = trace.main_among(threads.iter().copied()).map(|main| trace.thread(main));
            let finished = || main.into_iter().flat_map(|main| main.states.windows(2));
            let time = |is_counted: fn(SchedState) -> bool| {
                has_scheduling.then(|| {
                    finished().filter(|pair| is_counted(pair[0].state)).map(|pair| pair[1].start - pair[0].start).sum()
                })
            };
            let main_thread = MainThread {
                running_ns: time(|state| state == SchedState::Running),
                runnable_ns: time(SchedState::is_runnable),
                sleeping_ns: time(|state| state == SchedState::Sleeping),
                slices: main.map_or(0, |main| main.slices.len()),
            };
            let slices = threads.iter().map(|&thread| trace.thread(thread).slices.len()).sum();
            ProcessView {
                pid: trace.process(process).pid,
                name: trace.process(process).name.clone(),
                main_thread,
                threads: threads.len(),
                slices,
            }
        };
        let chosen = match only {
            Some(wanted) => vec![scope::named_process(trace, wanted)?],
            None => scope::by_activity(trace).into_iter().map(|(process, _)| process).collect(),
        };
        let bounds = trace.bounds();
        let is_chosen = |anr: &&AnrRecord| only.is_none() || scope::is_about(anr, trace.process(chosen[0]));
        let anr = |anr: &AnrRecord| {
            let AnrRecord { time, process, pid, error_id, subject } = anr.clone();
            AnrView {
                process,
                pid,
                error_id,
                subject,
                time_ns: time,
                at_ms: milliseconds((time - bounds.start) as f64),
            }
        };
        Ok(Self {
            anrs: trace.anrs.iter().filter(is_chosen).map(anr).collect(),
            schema: SCHEMA,
            toolchain,
            duration_ns: bounds.length(),
            processes: chosen.into_iter().map(view).collect(),
            notes: trace.caveats.clone(),
        })
    }

    pub fn document(&self) -> Document {
        let row = |it: &ProcessView| {
            let main = &it.main_thread;
            let counts = [it.threads, it.slices, main.slices].map(|count| grouped(count as u64));
            let times = [main.running_ns, main.runnable_ns, main.sleeping_ns]
                .map(|time| time.map_or("not recorded".to_owned(), duration));
            [prose!("{}", it.pid), it.name.as_ref().map(code).unwrap_or_default()]
                .into_iter()
                .chain(counts.into_iter().chain(times).map(Prose::from))
                .collect()
        };
        let head = [
            right("Pid"),
            left("Process"),
            right("Threads"),
            right("Slices"),
            right("On main"),
            right("Main running"),
            right("Runnable"),
            right("Sleeping"),
        ];
        let table = Section::new("").table(head, self.processes.iter().take(MOST_SHOWN).map(row)).paragraphs(more(
            self.processes.len(),
            MOST_SHOWN,
            "process",
        ));
        let anr = |it: &AnrView| {
            vec![
                duration_of_ms(it.at_ms).into(),
                code(&it.process),
                it.subject.as_ref().map(code).unwrap_or_default(),
                code(&it.error_id),
            ]
        };
        let anrs = Section::new("ANRs")
            .table([right("At"), left("Process"), left("Subject"), left("Error id")], self.anrs.iter().map(anr));
        let notes = self.notes.iter().cloned().chain([prose!("Read with {}.", self.toolchain.describe())]);
        Document::new(
            prose!("{} in a trace of {}", counted(self.processes.len(), "process"), duration(self.duration_ns)),
            [table.bullets(notes), anrs],
        )
    }
}
