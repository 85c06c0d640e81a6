//! Moving about the timeline, and the SQL console.

use std::sync::Arc;

use super::{Effect, lists, navigate, source};
use crate::report::finding::Target;
use crate::report::trace::RowView;
use crate::source::Place;
use crate::trace::model::Interval;
use crate::tui::action::Action;
use crate::tui::jobs::Job;
use crate::tui::panes::{Pane, View};
use crate::tui::state::State;

/// Brings the timeline to a row's longest occurrence, in the run that is shown if that has it.
pub fn show(state: &mut State, target: &Target) {
    let Some(traces) = state.investigation.traces.clone() else { return };
    if let Target::OnTimeline(thread) = *target {
        return show_thread(state, thread);
    }
    let viewport = &mut state.here.subject.viewport;
    let row = if let Target::TraceRow(index) = target { traces.report.row(*index) } else { None };
    let seen =
        row.and_then(|row| row.occurrences.iter().find(|seen| seen.run == viewport.run).or(row.occurrences.first()));
    viewport.run = seen.map_or(viewport.run, |seen| seen.run);
    // An instant, such as an ANR, is seen with what led to it.
    let window = traces.runs[viewport.run].window;
    let around = |at: Interval| {
        if at.length() > 0 { at } else { Interval { start: window.start.min(at.start), end: window.end.max(at.end) } }
    };
    viewport.frame(seen.map_or(window, |seen| around(seen.tally.at)));
    viewport.lane = state.lanes[viewport.run]
        .iter()
        .position(|lane| Some(lane.thread) == seen.and_then(|seen| seen.tally.thread))
        .unwrap_or(0);
    source::show(state, row.and_then(place_of));
    lists::refresh(state);
    lists::select(state, Pane::Detectors, |other| other == target);
}

fn place_of(row: &RowView) -> Option<Arc<Place>> {
    row.code.iter().find_map(|code| code.place.clone()).map(Arc::new)
}

/// After the rows have been placed anew. The timeline stays where it is.
pub fn show_code_again(state: &mut State) {
    lists::refresh(state);
    let Some(Target::TraceRow(index)) = state.selected(Pane::Detectors).map(|row| &row.target) else { return };
    let place = state.investigation.traces.as_ref().and_then(|traces| place_of(traces.report.row(*index)?));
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
    let lane = state.lanes[join.run].iter().position(|lane| Some(&lane.thread) == join.threads.get(&thread));
    let viewport = &mut state.here.subject.viewport;
    viewport.run = join.run;
    viewport.lane = lane.unwrap_or(0);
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
    true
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
