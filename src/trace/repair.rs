//! What is done to the model after either engine has filled it.

use super::model::{AnrRecord, Interval, MILLISECOND, Process, ProcessIx, SchedState, Thread, ThreadIx, Trace};
use super::scope::is_about;
use super::slice_names::{is_frame, is_wait};

/// A thread that pauses this long, this often, between the slices in an open one is going about other work.
const PAUSE: i64 = 5 * MILLISECOND;
const PAUSES: usize = 3;
/// A slice that is open for less may only have been cut by the trace's end.
const LONG_OPEN: i64 = 1000 * MILLISECOND;
/// The kernel keeps this much of a thread's name.
const KERNEL_NAME: usize = 15;

pub fn finish(trace: &mut Trace) {
    trace.calls.sort_by_key(|call| (call.client, call.start));
    for anr in trace.anrs.clone() {
        adopt(trace, &anr);
    }
    for thread in ThreadIx::up_to(trace.threads.len()) {
        let open = trace.thread(thread).slices.iter().enumerate().filter(|(_, slice)| slice.is_unfinished());
        for at in open.map(|(at, _)| at).collect::<Vec<_>>() {
            if let Some(next) = next_work(trace, trace.thread(thread), at) {
                trace.damaged.push((thread, trace.thread(thread).slices[at].name));
                close(&mut trace.threads[thread], at, next);
            }
        }
    }
}

/// A trace without the list of processes still has the name of one that froze.
fn adopt(trace: &mut Trace, anr: &AnrRecord) {
    let is_its_main = |thread: &Thread| match anr.pid {
        Some(pid) => thread.tid == pid,
        None => thread
            .name
            .as_deref()
            .is_some_and(|name| name == anr.process || (name.len() == KERNEL_NAME && anr.process.ends_with(name))),
    };
    let main = trace.threads.iter().position(is_its_main);
    let known = trace.processes.iter().rposition(|process| is_about(anr, process)).map(ProcessIx::at);
    let process = known.or_else(|| trace.threads[main?].process).unwrap_or_else(|| {
        let pid = anr.pid.or(main.map(|main| trace.threads[main].tid)).unwrap_or(0);
        trace.processes.push(Process { pid, name: None });
        ProcessIx::at(trace.processes.len() - 1)
    });
    trace.processes[process].name.get_or_insert_with(|| anr.process.clone());
    if let Some(main) = main {
        trace.threads[main].process.get_or_insert(process);
    }
}

/// The first slice that only seems to be inside this open one, because an event was lost.
fn next_work(trace: &Trace, thread: &Thread, at: usize) -> Option<usize> {
    let open = &thread.slices[at];
    let later = || thread.slices.iter().enumerate().skip(at + 1);
    let children = || later().filter(|(_, slice)| slice.depth == open.depth + 1);
    let mut since = open.start;
    let mut after_pauses = Vec::new();
    for (at, child) in children() {
        let gap = Interval { start: since, end: child.start };
        let pause =
            if thread.states.is_empty() { gap.length() } else { thread.time_in(gap, |it| it == SchedState::Sleeping) };
        if pause >= PAUSE && !is_wait(trace.name(child)) {
            after_pauses.push(at);
        }
        since = child.end;
    }
    let first_frame = children().find(|(_, slice)| is_frame(trace.name(slice))).map(|(at, _)| at);
    let process = thread.process.map(|process| trace.process(process));
    let froze = trace.anrs.iter().any(|anr| anr.time > open.start && process.is_some_and(|it| is_about(anr, it)));
    let lasts = after_pauses.last().is_some_and(|&last| thread.slices[last].start - open.start >= LONG_OPEN);
    let went_on = first_frame.is_some() || (after_pauses.len() >= PAUSES && lasts && !froze);
    after_pauses.first().copied().into_iter().chain(first_frame).min().filter(|_| went_on)
}

/// Ends a slice with the last one inside it, and lifts those from `next` on out of it.
fn close(thread: &mut Thread, at: usize, next: usize) {
    let inside = thread.slices[at + 1..next].iter().map(|slice| slice.end);
    thread.slices[at].end = inside.max().unwrap_or(thread.slices[at].start);
    for slice in &mut thread.slices[next..] {
        slice.depth = slice.depth.saturating_sub(1);
    }
}
