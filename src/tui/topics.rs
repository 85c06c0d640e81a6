//! What a mark or a note is about, in any pane.

use super::panes::{Pane, View};
use super::state::State;
use crate::heap::explore::value::ObjectLine;
use crate::investigation::notes::Topic;
use crate::report::finding::Target;
use crate::report::trace::Moment;

/// `None` for a row that is only part of something.
pub fn of_row(state: &State, pane: Pane, row: usize) -> Option<Topic> {
    let investigation = &state.investigation;
    let target = &state.listings.get(&pane)?.table.rows.get(row)?.target;
    match (pane, target) {
        (Pane::Findings, _) => investigation.topic_of_finding(state.findings.get(row)?),
        (Pane::Stack, &Target::Thread { thread, frame }) => investigation.topic_of_frame(thread, frame?),
        (Pane::Source, _) => {
            investigation.topic_of_line(&state.shown_line()?.file.path, row + 1, state.here.view.origin()?)
        }
        (Pane::Objects, _) => {
            let list = state.object_lists.get(&state.here.subject.selection)?.as_ref()?.as_ref().ok()?;
            of_object(state, list.lines.get(row)?)
        }
        (Pane::Threads | Pane::Chain | Pane::Classes | Pane::Groups | Pane::Holders | Pane::Detectors, _) => {
            of_target(state, target)
        }
        _ => None,
    }
}

/// The selected row, else what its pane is about, else the selected finding.
pub fn of_selection(state: &State) -> Option<Topic> {
    let pane = state.here.focus;
    let of_the_row = state.selected(pane).and_then(|_| of_row(state, pane, state.cursor(pane).row));
    of_the_row.or_else(|| of_pane(state, pane)).or_else(|| state.investigation.topic_of_finding(state.finding()?))
}

fn of_pane(state: &State, pane: Pane) -> Option<Topic> {
    let subject = &state.here.subject;
    let target = match (state.here.view, pane) {
        (_, Pane::Findings) | (View::Device | View::Start, _) => return None,
        (View::Freeze, _) => state.thread()?.target(),
        (View::Groups, _) => Target::Group(subject.group),
        (View::Heap, _) => subject.path.map_or(Target::Class(subject.class), Target::Path),
        (View::Objects, _) => return of_object(state, &state.object()?.own),
        (View::Sql, _) => return state.investigation.topic_of_query(state.console.history.last()?),
        (View::Trace, Pane::Timeline) => return of_lane(state),
        (View::Trace, _) => Target::Moment(Moment::Felt(subject.felt)),
    };
    of_target(state, &target)
}

/// What is a finding too has one note, wherever it is written.
fn of_target(state: &State, target: &Target) -> Option<Topic> {
    let as_a_finding = match *target {
        Target::Path(path) => {
            let suspects = &state.investigation.leaks.as_ref()?.report.suspects;
            suspects.iter().position(|suspect| suspect.end == path).map(Target::Suspect)
        }
        Target::Moment(Moment::Felt(_)) => Some(target.clone()),
        _ => None,
    };
    match as_a_finding.and_then(|target| state.findings.iter().find(|finding| finding.target == target)) {
        Some(finding) => state.investigation.topic_of_finding(finding),
        None => state.investigation.topic(target),
    }
}

fn of_object(state: &State, object: &ObjectLine) -> Option<Topic> {
    state.investigation.topic_of_object(object.id, &object.class)
}

fn of_lane(state: &State) -> Option<Topic> {
    let viewport = state.here.subject.viewport;
    let traces = state.investigation.traces.as_ref()?;
    let thread = state.lanes.get(viewport.run)?.get(viewport.lane)?.thread;
    if Some(thread) == traces.runs[viewport.run].main {
        return state.investigation.topic_of_traced_thread("main");
    }
    state.investigation.topic_of_traced_thread(&traces.models[viewport.run].thread(thread).label())
}
