//! Fills the trace model from trace_processor's tables. The SQL names every column, and holds on v52 and on v56.1.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cell, Session};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::text::{lit, prose};
use crate::trace::model::{
    AppFrame, BinderCall, Interval, LATEST, NOBODY, NameIx, Process, ProcessIx, SchedState, Slice, StateChange, Thread,
    ThreadIx, Trace,
};
use crate::trace::{anr_record, repair};

const PROCESSES: &str = "SELECT p.upid, p.pid, p.name FROM process p ORDER BY p.upid";
const THREADS: &str = "SELECT t.utid, t.tid, t.name, t.upid FROM thread t ORDER BY t.utid";
const SLICES: &str = "SELECT t.utid, s.ts, s.dur, s.name, s.depth FROM slice s JOIN thread_track t ON s.track_id = t.id ORDER BY s.ts, s.id";
const SPANS: &str = "SELECT t.upid, s.ts, s.dur, s.name, 0 FROM slice s JOIN process_track t ON s.track_id = t.id
    WHERE t.name IS NULL OR t.name NOT IN ('Expected Timeline', 'Actual Timeline') ORDER BY s.ts, s.id";
const STATES: &str = "SELECT s.utid, s.ts, s.dur, s.state, s.waker_utid, s.io_wait, s.blocked_function FROM thread_state s ORDER BY s.ts, s.id";
const CALLS: &str = "SELECT ct.utid, c.ts, served.utid, EXTRACT_ARG(c.arg_set_id, 'destination process') FROM slice c
    JOIN thread_track ct ON ct.id = c.track_id
    LEFT JOIN (SELECT f.slice_out AS call, st.utid AS utid FROM flow f JOIN slice s ON s.id = f.slice_in
        JOIN thread_track st ON st.id = s.track_id WHERE s.name = 'binder reply') served ON served.call = c.id
    WHERE c.name = 'binder transaction' ORDER BY c.ts, c.id";
const FRAMES: &str = "SELECT a.upid, a.ts, a.dur, a.jank_type, a.jank_tag, e.finish, e.beginning, a.surface_frame_token
    FROM actual_frame_timeline_slice a
    LEFT JOIN (SELECT x.upid AS upid, x.surface_frame_token AS token, min(x.ts) AS beginning, min(x.ts + x.dur) AS finish
        FROM expected_frame_timeline_slice x
        WHERE x.dur >= 0 GROUP BY 1, 2) e ON e.upid = a.upid AND e.token = a.surface_frame_token
    WHERE a.surface_frame_token != 0 ORDER BY a.ts, a.id";
const COUNTERS: &str = "SELECT c.ts, t.name FROM counter c JOIN counter_track t ON c.track_id = t.id
    WHERE t.name GLOB 'ErrorId:*' OR t.name GLOB 'Subject(for ErrorId *' ORDER BY c.ts, c.id";
const CONFIG: &str = "SELECT m.str_value FROM metadata m WHERE m.name = 'trace_config_pbtxt'";
const API_LEVEL: &str = "SELECT m.int_value FROM metadata m WHERE m.name = 'android_sdk_version'";
const LOSSES: &str = "SELECT s.name, sum(s.value) FROM stats s WHERE s.severity IN ('error', 'data_loss') AND s.value > 0 GROUP BY 1 ORDER BY 1";

pub fn model_of(session: &mut Session, progress: &Progress) -> Result<Trace> {
    let mut builder = ModelBuilder {
        trace: Trace::new(),
        processes: FxHashMap::default(),
        threads: FxHashMap::default(),
        in_unfinished_state: FxHashSet::default(),
        counters: Vec::new(),
    };
    for (sql, add) in TABLES {
        session.query(sql, progress, |cells| {
            add(&mut builder, &SqlRow(cells));
        })?;
    }
    let mut trace = builder.trace;
    trace.anrs = anr_record::from_counters(&builder.counters);
    repair::finish(&mut trace);
    if trace.is_empty() {
        return Err(Error::new(
            "trace_processor finds no scheduling, slices or frames in it",
            "Record it again with `defrost capture trace`, or with the config that `defrost config --perfetto` prints.",
        ));
    }
    Ok(trace)
}

/// Gives `None` for a row that does not fit, which is passed over: a custom binary can answer anything.
type AddRow = fn(&mut ModelBuilder, &SqlRow) -> Option<()>;

const TABLES: [(&str, AddRow); 11] = [
    (PROCESSES, ModelBuilder::add_process),
    (THREADS, ModelBuilder::add_thread),
    (SLICES, ModelBuilder::add_slice),
    (SPANS, ModelBuilder::add_span),
    (STATES, ModelBuilder::add_state),
    (CALLS, ModelBuilder::add_call),
    (FRAMES, ModelBuilder::add_frame),
    (COUNTERS, ModelBuilder::add_counter),
    (CONFIG, ModelBuilder::add_config),
    (API_LEVEL, ModelBuilder::add_api_level),
    (LOSSES, ModelBuilder::add_loss),
];

struct ModelBuilder {
    trace: Trace,
    /// By trace_processor's own `upid` and `utid`.
    processes: FxHashMap<i64, ProcessIx>,
    threads: FxHashMap<i64, ThreadIx>,
    in_unfinished_state: FxHashSet<ThreadIx>,
    counters: Vec<(i64, String)>,
}

impl ModelBuilder {
    fn process(&self, row: &SqlRow, column: usize) -> Option<ProcessIx> {
        self.processes.get(&row.integer(column)?).copied()
    }

    fn thread(&self, row: &SqlRow, column: usize) -> Option<ThreadIx> {
        self.threads.get(&row.integer(column)?).copied()
    }

    fn name(&mut self, row: &SqlRow, column: usize) -> NameIx {
        self.trace.names.intern(row.text(column).unwrap_or_default())
    }

    fn slice(&mut self, row: &SqlRow) -> Option<Slice> {
        let Interval { start, end } = row.interval()?;
        Some(Slice { start, end, name: self.name(row, 3), depth: row.integer(4)? as u32 })
    }

    fn add_process(&mut self, row: &SqlRow) -> Option<()> {
        self.processes.insert(row.integer(0)?, ProcessIx::at(self.trace.processes.len()));
        let pid = row.integer(1).unwrap_or(0) as u32;
        self.trace.processes.push(Process { pid, name: row.text(2).map(str::to_owned) });
        Some(())
    }

    fn add_thread(&mut self, row: &SqlRow) -> Option<()> {
        self.threads.insert(row.integer(0)?, ThreadIx::at(self.trace.threads.len()));
        let tid = row.integer(1).unwrap_or(0) as u32;
        let thread =
            Thread { tid, name: row.text(2).map(Into::into), process: self.process(row, 3), ..Thread::default() };
        self.trace.threads.push(thread);
        Some(())
    }

    fn add_slice(&mut self, row: &SqlRow) -> Option<()> {
        let slice = self.slice(row)?;
        let thread = self.thread(row, 0)?;
        self.trace.threads[thread].slices.push(slice);
        Some(())
    }

    fn add_span(&mut self, row: &SqlRow) -> Option<()> {
        let span = (self.process(row, 0)?, self.slice(row)?);
        self.trace.spans.push(span);
        Some(())
    }

    fn add_state(&mut self, row: &SqlRow) -> Option<()> {
        let thread = self.thread(row, 0)?;
        let span = row.interval()?;
        let change = StateChange {
            start: span.start,
            waker: self.thread(row, 4).unwrap_or(NOBODY),
            function: self.trace.function(row.text(6).unwrap_or_default()),
            state: SchedState::of_letters(row.text(3).unwrap_or_default()),
            io_wait: row.integer(5).map(|flag| flag != 0),
        };
        let states = &mut self.trace.threads[thread].states;
        // A state that never ended and is followed by another had its end lost.
        if self.in_unfinished_state.remove(&thread) {
            states.last_mut()?.state = SchedState::Lost;
        }
        if span.end == LATEST {
            self.in_unfinished_state.insert(thread);
        }
        states.push(change);
        Some(())
    }

    fn add_call(&mut self, row: &SqlRow) -> Option<()> {
        let to_pid = row.integer(3).and_then(|pid| pid.try_into().ok()).filter(|&pid| pid != 0);
        let call =
            BinderCall { client: self.thread(row, 0)?, start: row.integer(1)?, server: self.thread(row, 2), to_pid };
        self.trace.calls.push(call);
        Some(())
    }

    fn add_frame(&mut self, row: &SqlRow) -> Option<()> {
        let frame = AppFrame {
            jank_type: self.name(row, 3),
            jank_tag: self.name(row, 4),
            process: self.process(row, 0)?,
            actual: row.interval()?,
            token: row.integer(7)? as u64,
            expected: row.time(6).zip(row.time(5)).map(|(start, end)| Interval { start, end }),
        };
        self.trace.frames.push(frame);
        Some(())
    }

    fn add_counter(&mut self, row: &SqlRow) -> Option<()> {
        self.counters.push((row.integer(0)?, row.text(1)?.to_owned()));
        Some(())
    }

    fn add_config(&mut self, row: &SqlRow) -> Option<()> {
        for line in row.text(0)?.lines() {
            if let Some(category) = line.trim().strip_prefix("atrace_categories:") {
                self.trace.categories.insert(category.trim().trim_matches('"').to_owned());
            }
        }
        Some(())
    }

    fn add_api_level(&mut self, row: &SqlRow) -> Option<()> {
        self.trace.api_level = Some(row.integer(0)?.try_into().ok()?);
        Some(())
    }

    fn add_loss(&mut self, row: &SqlRow) -> Option<()> {
        let caveat = prose!("trace_processor counted {} of {}.", row.integer(1)?, lit(row.text(0)?));
        self.trace.caveats.push(caveat);
        Some(())
    }
}

struct SqlRow<'a>(&'a [Cell]);

impl SqlRow<'_> {
    fn integer(&self, at: usize) -> Option<i64> {
        self.0.get(at)?.integer()
    }

    fn text(&self, at: usize) -> Option<&str> {
        self.0.get(at)?.text()
    }

    fn time(&self, at: usize) -> Option<i64> {
        self.integer(at).filter(|time| (0..LATEST).contains(time))
    }

    /// From the second and third columns, where a length of -1 means unfinished.
    fn interval(&self) -> Option<Interval> {
        let start = self.time(1)?;
        let length = self.integer(2)?;
        Some(Interval { start, end: if length < 0 { LATEST } else { start.saturating_add(length).min(LATEST) } })
    }
}
