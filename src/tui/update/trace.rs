//! Moving about the timeline, and the SQL console.

use std::sync::Arc;

use super::{Effect, evidence, lists, navigate, source, timeline_search};
use crate::base::text::counted;
use crate::investigation::{Request, Traces};
use crate::report::finding::Target;
use crate::report::trace::{Moment, RowView};
use crate::source::Place;
use crate::trace::model::{Interval, Process, ProcessIx, ThreadIx};
use crate::trace::runs::Run;
use crate::trace::scope;
use crate::tui::action::Action;
use crate::tui::jobs::Job;
use crate::tui::overlay::{Command, Menu, Overlay};
use crate::tui::panes::{Pane, View};
use crate::tui::state::State;
use crate::tui::styled::styled;
use crate::tui::theme::Role;
use crate::tui::timeline::Lane;

/// Brings the timeline to a row's longest occurrence, in the run that is shown if that has it.
pub fn show(state: &mut State, target: &Target) {
    let Some(traces) = state.investigation.traces.clone() else { return };
    state.here.subject.slices.clear();
    if let Target::OnTimeline(thread) = *target {
        return show_thread(state, thread);
    }
    if let Target::Moment(moment) = *target {
        return show_moment(state, &traces, moment);
    }
    let viewport = &mut state.here.subject.viewport;
    let row = if let Target::TraceRow(index) = target { traces.report.row(*index) } else { None };
    let seen =
        row.and_then(|row| row.occurrences.iter().find(|seen| seen.run == viewport.run).or(row.occurrences.first()));
    viewport.run = seen.map_or(viewport.run, |seen| seen.run);
    let run = &traces.runs[viewport.run];
    viewport.frame(seen.map_or(run.window, |seen| in_context(seen.tally.at, run)));
    viewport.lane = lane_of(&state.lanes[viewport.run], seen.and_then(|seen| seen.tally.thread));
    source::show(state, row.and_then(place_of));
    lists::refresh(state);
    lists::select(state, Pane::Detectors, |other| other == target);
}

fn show_moment(state: &mut State, traces: &Traces, moment: Moment) {
    let Some(spot) = traces.report.spot(moment) else { return };
    let run = &traces.runs[spot.run];
    let subject = &mut state.here.subject;
    subject.viewport.run = spot.run;
    subject.viewport.frame(in_context(spot.during, run));
    subject.viewport.lane = lane_of(&state.lanes[spot.run], spot.thread.or(run.main));
    if let Moment::Felt(felt) = moment {
        subject.felt = felt;
        state.here.cursors.remove(&Pane::Waits);
    }
    source::show(state, spot.place.cloned().map(Arc::new));
    lists::refresh(state);
    lists::select(state, Pane::Detectors, |other| *other == Target::Moment(moment));
}

/// An instant, such as an ANR, is seen with what led to it.
fn in_context(at: Interval, run: &Run) -> Interval {
    if at.length() > 0 {
        at
    } else {
        Interval { start: run.window.start.min(at.start), end: run.window.end.max(at.end) }
    }
}

/// That of the thread's states.
fn lane_of(lanes: &[Lane], thread: Option<ThreadIx>) -> usize {
    lanes.iter().position(|lane| lane.is_of_states() && Some(lane.thread) == thread).unwrap_or(0)
}

fn place_of(row: &RowView) -> Option<Arc<Place>> {
    row.code.iter().find_map(|code| code.place.clone()).map(Arc::new)
}

/// After the rows have been placed anew. The timeline stays where it is.
pub fn show_code_again(state: &mut State) {
    lists::refresh(state);
    let Some(report) = state.investigation.traces.as_ref().map(|traces| &traces.report) else { return };
    let pane = if state.here.focus == Pane::Waits || state.here.focus == Pane::Detectors {
        state.here.focus
    } else {
        Pane::Findings
    };
    let place = match state.selected(pane).map(|row| &row.target) {
        Some(Target::TraceRow(index)) => report.row(*index).and_then(place_of),
        Some(Target::Moment(moment)) => report.spot(*moment).and_then(|spot| spot.place.cloned()).map(Arc::new),
        _ => return,
    };
    if place != state.here.subject.source {
        source::show(state, place);
    }
}

/// One of the report's threads, during main's wait.
fn show_thread(state: &mut State, thread: usize) {
    let investigation = &state.investigation;
    let (Some(join), Some(traces), Some(report)) =
        (&investigation.joins.trace, &investigation.traces, investigation.anr())
    else {
        return;
    };
    let wait = join.waits.get(&thread).or_else(|| join.waits.get(&report.main.as_ref()?.index));
    let viewport = &mut state.here.subject.viewport;
    viewport.run = join.run;
    viewport.lane = lane_of(&state.lanes[join.run], join.threads.get(&thread).copied());
    viewport.frame(wait.copied().unwrap_or(traces.runs[join.run].window));
    let place = report.all.get(thread).and_then(|thread| thread.stack[thread.line_to_change()?].place.clone());
    source::show(state, place);
}

pub fn jump(state: &mut State) {
    let subject = &state.here.subject;
    let investigation = &state.investigation;
    let Some(join) = &investigation.joins.trace else {
        return state.complain("That needs a report and a trace of the same app.");
    };
    let (target, focus) = if state.here.view == View::Trace {
        let lane =
            state.lanes[subject.viewport.run].get(subject.viewport.lane).filter(|_| subject.viewport.run == join.run);
        let thread = join
            .threads
            .iter()
            .filter(|(_, traced)| lane.is_some_and(|lane| lane.thread == **traced))
            .map(|(thread, _)| *thread)
            .min();
        (
            investigation
                .anr()
                .and_then(|report| thread.map_or(report.culprit(), |thread| report.all.get(thread)))
                .map(|thread| thread.target()),
            Pane::Stack,
        )
    } else {
        (Some(Target::OnTimeline(subject.thread)), Pane::Timeline)
    };
    if let Some(target) = target {
        navigate::remember(state);
        navigate::show(state, &target);
        state.here.focus = focus;
    }
}

/// Returns whether the action is one of the timeline's.
pub fn steer(state: &mut State, action: Action) -> bool {
    let Some(traces) = &state.investigation.traces else { return false };
    let viewport = &mut state.here.subject.viewport;
    let run = &traces.runs[viewport.run];
    let last_lane = state.lanes[viewport.run].len().saturating_sub(1);
    match action {
        Action::Left => viewport.adjust(-0.125, 1.0, run.bounds),
        Action::Right => viewport.adjust(0.125, 1.0, run.bounds),
        Action::ZoomIn => viewport.adjust(0.0, 0.5, run.bounds),
        Action::ZoomOut => viewport.adjust(0.0, 2.0, run.bounds),
        Action::ZoomFit => viewport.frame(run.window),
        Action::NextRun => {
            viewport.run = (viewport.run + 1) % traces.runs.len();
            viewport.lane = 0;
            viewport.frame(traces.runs[viewport.run].window);
        }
        _ => match lists::distance(action, 10) {
            Some(rows) => viewport.lane = viewport.lane.saturating_add_signed(rows).min(last_lane),
            None => return false,
        },
    }
    state.has_moved = true;
    timeline_search::point(state);
    true
}

pub fn process_menu(state: &State) -> Option<Overlay> {
    let trace = state.investigation.traces.as_ref()?.models.get(state.here.subject.viewport.run)?;
    let item = |(process, slices): (ProcessIx, usize)| {
        let Process { pid, name } = trace.process(process);
        let text = styled(Role::Literal, format!("{} ", name.as_deref().unwrap_or("no name")))
            .and(Role::Muted, format!("pid {pid}, {}", counted(slices, "slice")));
        // Other runs have it under its name. In one trace a name can come twice.
        let is_of_several = state.investigation.traces.as_ref().is_some_and(|traces| traces.runs.len() > 1);
        (text, Command::UseProcess(name.clone().filter(|_| is_of_several).unwrap_or(pid.to_string())))
    };
    Some(Menu::open("Which process", scope::candidates(trace).into_iter().map(item).collect()))
}

pub fn use_process(state: &mut State, process: String) -> Effect {
    state.has_moved = false;
    state.earlier.clear();
    state.later.clear();
    evidence::extend(state, Request { traced_process: Some(process), added: None, ..state.request.clone() })
}

pub fn ask(state: &mut State, sql: String) -> Option<Effect> {
    if sql.trim().is_empty() {
        return None;
    }
    let trace = state.investigation.traces.as_ref()?.paths.get(state.here.subject.viewport.run)?.clone();
    if state.here.view != View::Sql {
        navigate::remember(state);
    }
    state.here.view = View::Sql;
    state.here.focus = Pane::Result;
    state.here.cursors.remove(&Pane::Result);
    let console = &mut state.console;
    console.history.retain(|earlier| *earlier != sql);
    console.history.push(sql.clone());
    console.asked += 1;
    console.result = None;
    Some(Effect::Run(Job::Query { trace, sql }))
}

/// An earlier query, or a later one, or at last the empty line.
pub fn recall(state: &mut State, earlier: bool) -> &str {
    let console = &mut state.console;
    console.recalled = console.recalled.saturating_add_signed(if earlier { 1 } else { -1 }).min(console.history.len());
    console.history.get(console.history.len() - console.recalled).map_or("", String::as_str)
}
