//! Taking evidence in: at the start, as each part is read, and when more is added. The user keeps their place.

use std::sync::Arc;

use super::navigate::{select_class_and_path, show, show_the_answer};
use super::{Effect, device};
use crate::base::error::Error;
use crate::heap::explore::list::Selection;
use crate::heap::holdings::Holdings;
use crate::investigation::{Request, Traces, Update};
use crate::report::finding::{Origin, Target};
use crate::report::group::GroupReport;
use crate::report::heap::HeapReport;
use crate::tui::highlight::SourceText;
use crate::tui::jobs::Job;
use crate::tui::panes::{Pane, View};
use crate::tui::state::{Position, State};
use crate::tui::timeline::{self, Viewport};

/// Starts afresh on this evidence, or with none on the list of offers. Settings and unsaved notes are kept.
pub fn begin(state: &mut State, request: Request) -> Effect {
    let is_empty = request.evidence.is_empty();
    let settings = std::mem::take(&mut state.settings);
    let was_started_empty = state.was_started_empty || is_empty;
    *state = State {
        request,
        settings,
        was_started_empty,
        screen: state.screen,
        drafts: std::mem::take(&mut state.drafts),
        loading: (!is_empty).then(|| "Reading".to_owned()),
        ..State::default()
    };
    if is_empty {
        state.here.view = View::Start;
        state.here.focus = Pane::Offers;
    }
    Effect::Run(if is_empty { Job::FindOffers } else { Job::Load })
}

/// Loads what has been added. All that is on screen stays there until its part is replaced.
pub fn extend(state: &mut State, request: Request) -> Effect {
    if state.investigation.is_empty() && state.device.is_none() {
        return begin(state, request);
    }
    state.investigation.prepare_for(&request, &state.request);
    let unopened = state.request.added.take().filter(|_| state.awaits_report && state.device.is_some());
    state.request = Request { added: request.added.clone().or(unopened), ..request };
    state.loading = Some("Reading".to_owned());
    // Loading silences every job that is running, so what they were asked for must be asked again.
    state.texts.retain(|_, text| !matches!(text, SourceText::Requested | SourceText::Plain(_)));
    state.objects.retain(|_, view| view.is_some());
    state.object_lists.retain(|_, list| list.is_some());
    state.previewed = None;
    state.sections.retain(|_, place| place.is_some());
    state.holders.retain(|_, place| place.is_some());
    state.blames.retain(|_, blame| blame.is_some());
    // The load that was to open a captured report is about to be given up for this one.
    state.awaits_report &= state.device.is_some();
    if state.console.is_running() {
        state.console.result = Some(Err(Error::new("the query was stopped to read more evidence", "Run it again.")));
    }
    refresh_findings(state);
    Effect::Run(Job::Load)
}

/// Adds a part that has been read, or replaces the one that it outdates.
pub fn take_in(state: &mut State, update: Update) {
    let mut is_other_freeze = false;
    let mut is_other_heap = false;
    match &update {
        Update::Freeze(freeze) => {
            state.report_generation += 1;
            let open = state.investigation.freeze.as_ref();
            let is_added = open.is_some_and(|open| open.path != freeze.path);
            is_other_freeze = std::mem::take(&mut state.awaits_report) || is_added;
        }
        Update::Groups(groups) => keep_group(state, groups),
        Update::Traces(traces) => keep_viewport(state, traces),
        Update::Heap(heap) => {
            keep_class(state, heap);
            is_other_heap = true;
        }
        Update::Leaks(leaks) => {
            keep_path(state, &leaks.holdings);
            is_other_heap = true;
        }
        _ => {}
    }
    let commit = |state: &State| state.investigation.sources.as_ref().map(|sources| sources.revision.clone());
    let commit_before = commit(state);
    let answer = device::answer_in(state, &update);
    let is_other_trace = matches!(update, Update::Traces(_));
    let is_first_trace = is_other_trace && state.investigation.traces.is_none();
    state.investigation.apply(update);
    if commit(state) != commit_before {
        state.holders.clear();
        state.sections.clear();
        state.shows_now = false;
    }
    refresh_findings(state);
    if is_first_trace
        && state.overlay.is_none()
        && state.investigation.traces.as_ref().is_some_and(|it| it.is_undecided)
    {
        state.overlay = super::trace::process_menu(state);
    }
    if let Some(answer) = answer {
        device::land_on(state, &answer);
    }
    if is_other_freeze {
        return show_other_freeze(state);
    }
    if !state.has_moved {
        state.here.view = View::available(state).first().copied().unwrap_or_default();
        return show_the_answer(state, None);
    }
    if state.here.view == View::Heap && is_other_heap {
        select_class_and_path(state);
    }
    if state.here.view == View::Trace && is_other_trace {
        super::trace::show_code_again(state);
    }
    // The same frame may have gained its place, or have another in another commit.
    let place = state.frame().and_then(|view| view.place.clone());
    if state.here.view == View::Freeze && state.here.subject.source != place {
        show(state, &Target::Thread { thread: state.here.subject.thread, frame: state.here.subject.frame });
    }
}

/// The selection stays on its finding, wherever that now ranks.
fn refresh_findings(state: &mut State) {
    let before: Vec<_> = state.findings.iter().map(|finding| finding.key.clone()).collect();
    state.refresh_findings();
    let after: Vec<_> = state.findings.iter().map(|finding| finding.key.clone()).collect();
    state.listings.remove(&Pane::Findings);
    for position in positions(state) {
        renumber(position, Pane::Findings, |row| after.iter().position(|key| Some(key) == before.get(row)));
    }
}

/// Where the user is, and everywhere that history can take them.
fn positions(state: &mut State) -> impl Iterator<Item = &mut Position> {
    std::iter::once(&mut state.here).chain(&mut state.earlier).chain(&mut state.later)
}

fn renumber(position: &mut Position, pane: Pane, new_row: impl Fn(usize) -> Option<usize>) {
    if let Some(cursor) = position.cursors.get_mut(&pane) {
        cursor.row = new_row(cursor.row).unwrap_or(0);
    }
}

fn keep_group(state: &mut State, new: &GroupReport) {
    let Some(old) = state.investigation.groups.clone() else { return };
    let same = |group: usize| {
        let fingerprint = &old.groups.get(group)?.fingerprint;
        new.groups.iter().position(|group| group.has(fingerprint))
    };
    state.listings.retain(|pane, _| ![Pane::Groups, Pane::Members, Pane::Example, Pane::About].contains(pane));
    for position in positions(state) {
        position.subject.group = same(position.subject.group).unwrap_or(0);
        renumber(position, Pane::Groups, same);
    }
}

fn keep_viewport(state: &mut State, new: &Traces) {
    let lanes = |(run, model): (usize, &Arc<_>)| timeline::of_run(model, &new.runs[run], &new.threads_of(run));
    state.lanes = new.models.iter().enumerate().map(lanes).collect();
    let old = state.investigation.traces.clone();
    let same_run = |run: usize| {
        let was = old.as_ref()?.paths.get(run)?;
        new.paths.iter().position(|path| path == was)
    };
    let same_row = |row: usize| {
        let ((detector, _), was) = old.as_ref()?.report.shown_rows().nth(row)?;
        new.report.shown_rows().position(|((other, _), is)| other == detector && is.location == was.location)
    };
    let mut whole = Viewport::default();
    whole.frame(new.runs[0].window);
    let lane_counts: Vec<_> = state.lanes.iter().map(Vec::len).collect();
    state.listings.remove(&Pane::Detectors);
    for position in positions(state) {
        let viewport = &mut position.subject.viewport;
        *viewport = match same_run(viewport.run) {
            Some(run) => Viewport { run, lane: viewport.lane.min(lane_counts[run].saturating_sub(1)), ..*viewport },
            None => whole,
        };
        renumber(position, Pane::Detectors, same_row);
        position.subject.felt = 0;
    }
}

fn keep_class(state: &mut State, new: &HeapReport) {
    let Some(old) = state.investigation.heap.clone() else { return };
    let same = |class: usize| {
        let name = &old.classes.get(class)?.class_name;
        new.classes.iter().position(|class| class.class_name == *name)
    };
    state.listings.remove(&Pane::Classes);
    for position in positions(state) {
        position.subject.class = same(position.subject.class).unwrap_or(0);
    }
}

/// Paths are found again by their names. Objects belong to one dump, so browsing starts again at the roots.
fn keep_path(state: &mut State, new: &Arc<Holdings>) {
    let Some(old) = state.investigation.leaks.as_ref().map(|leaks| leaks.holdings.clone()) else { return };
    if Arc::ptr_eq(&old, new) {
        return;
    }
    state.objects.clear();
    state.object_lists.clear();
    state.listings.retain(|pane, _| *pane != Pane::Holders && !Pane::OF_OBJECTS.contains(pane));
    for position in positions(state) {
        let subject = &mut position.subject;
        subject.path = subject.path.and_then(|path| old.paths.counterpart(path, &new.paths));
        subject.selection = Selection::default();
        subject.object = None;
        position.cursors.retain(|pane, _| !Pane::OF_OBJECTS.contains(pane));
    }
}

/// Thread numbers belong to one report, so places in the last one are forgotten.
fn show_other_freeze(state: &mut State) {
    state.earlier.retain(|position| position.view != View::Freeze);
    state.later.clear();
    state.here.view = View::Freeze;
    state.here.focus = Pane::Findings;
    state.has_moved = true;
    for pane in View::Freeze.panes() {
        state.here.cursors.remove(pane);
        state.listings.remove(pane);
    }
    show_the_answer(state, Some(Origin::Report));
}
