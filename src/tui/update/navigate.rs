//! Going in, going back, and keeping the panes on one subject.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Effect, lists, menus};
use crate::anr::scene::Choice;
use crate::heap::leaks::suspects;
use crate::investigation::{Request, Update};
use crate::report::finding::Target;
use crate::report::group::Member;
use crate::source::Place;
use crate::tui::jobs::Job;
use crate::tui::panes::{Pane, View};
use crate::tui::state::{Position, State};
use crate::tui::timeline::{self, Viewport};

const LONGEST_HISTORY: usize = 200;

/// Starts afresh on this evidence, or with none on the list of offers. Only the settings are kept.
pub fn begin(state: &mut State, request: Request) -> Effect {
    let is_empty = request.evidence.is_empty();
    let (settings, was_started_empty) = (std::mem::take(&mut state.settings), state.was_started_empty || is_empty);
    *state = State {
        request,
        settings,
        was_started_empty,
        screen: state.screen,
        loading: (!is_empty).then(|| "Reading".to_owned()),
        ..State::default()
    };
    if is_empty {
        (state.here.view, state.here.focus) = (View::Start, Pane::Offers);
    }
    Effect::Run(if is_empty { Job::Survey } else { Job::Load })
}

/// Adds a report to what is shown.
pub fn take_in(state: &mut State, update: Update) {
    let is_awaited = matches!(update, Update::Freeze(_)) && std::mem::take(&mut state.awaits_report);
    if let Update::Traces(traces) = &update {
        state.lanes = traces
            .models
            .iter()
            .enumerate()
            .map(|(run, trace)| timeline::lanes(trace, &traces.threads_of(run)))
            .collect();
        state.here.subject.viewport = Viewport::default();
        state.here.subject.viewport.frame(traces.runs[0].window);
    }
    state.investigation.apply(update);
    state.refresh_findings();
    if is_awaited {
        return show_other_freeze(state);
    }
    if !state.has_moved {
        state.here.view = View::available(&state.investigation).first().copied().unwrap_or_default();
        lists::refresh(state);
        state.cursor_mut(Pane::Findings).row = 0;
        return follow(state, Pane::Findings);
    }
    if state.here.view == View::Heap && state.here.subject.path.is_none() {
        show(state, &Target::Class(state.here.subject.class));
    }
    // The same frame may have gained its place in the checkout.
    if state.here.view == View::Freeze && state.here.subject.source.is_none() {
        show(state, &Target::Thread { thread: state.here.subject.thread, frame: state.here.subject.frame });
    }
}

/// Thread numbers belong to one report, so places in the last one are forgotten.
fn show_other_freeze(state: &mut State) {
    state.earlier.retain(|position| position.view != View::Freeze);
    state.later.clear();
    (state.here.view, state.here.focus, state.has_moved) = (View::Freeze, Pane::Findings, true);
    for pane in View::Freeze.panes() {
        state.here.cursors.remove(pane);
        state.listings.remove(pane);
    }
    let culprit =
        state.investigation.anr().and_then(|report| report.culprit()).map(|thread| thread.target()).unwrap_or_default();
    show(state, &culprit);
    lists::select(state, Pane::Findings, |target| *target == culprit);
}

/// Makes the other panes show what is selected in this one.
pub fn follow(state: &mut State, pane: Pane) {
    if let Some(target) = state.selected(pane).map(|row| row.target.clone()) {
        show(state, &target);
    }
}

pub fn show(state: &mut State, target: &Target) {
    match *target {
        Target::TraceRow(_) | Target::Timeline | Target::OnTimeline(_) => {
            enter_view(state, View::Trace);
            super::trace::show(state, target);
        }
        Target::Nothing | Target::Offer(_) | Target::Member { .. } | Target::Reference(_) => {}
        Target::Class(class) => {
            enter_view(state, View::Heap);
            (state.here.subject.class, state.here.subject.path, state.here.subject.field) = (class, None, None);
            lists::refresh(state);
            lists::select(state, Pane::Classes, |other| other == target);
            follow(state, Pane::Holders);
        }
        Target::Suspect(index) => {
            let Some(suspect) =
                state.investigation.leaks.as_ref().and_then(|leaks| leaks.report.suspects.get(index)).cloned()
            else {
                return;
            };
            let class = state
                .investigation
                .heap
                .as_ref()
                .and_then(|heap| heap.classes.iter().position(|class| class.class_name == suspect.class_name));
            show(state, &Target::Class(class.unwrap_or(0)));
            show(state, &Target::Holder(suspect.end));
        }
        Target::Holder(path) => {
            let holder =
                state.investigation.leaks.as_ref().and_then(|leaks| suspects::holder(&leaks.holdings.paths, path));
            (state.here.subject.path, state.here.subject.field) = (Some(path), holder.clone());
            lists::refresh(state);
            lists::select(state, Pane::Holders, |other| other == target);
            lists::select(
                state,
                Pane::Path,
                |other| matches!(other, Target::Field(field) if Some(field) == holder.as_ref()),
            );
        }
        Target::Field(ref field) => state.here.subject.field = Some(field.clone()),
        Target::Object(object) => state.here.subject.object = Some(object),
        Target::Group(group) => {
            enter_view(state, View::Groups);
            state.here.subject.group = group;
            lists::refresh(state);
            lists::select(state, Pane::Groups, |other| other == target);
        }
        Target::Thread { thread, frame } => {
            enter_view(state, View::Freeze);
            (state.here.subject.thread, state.here.subject.frame) = (thread, frame);
            show_source(state, state.frame().and_then(|view| view.place.clone()));
            lists::refresh(state);
            for pane in [Pane::Chain, Pane::Threads] {
                lists::select(
                    state,
                    pane,
                    |target| matches!(target, Target::Thread { thread: other, .. } if *other == thread),
                );
            }
            lists::select(state, Pane::Stack, |other| other == target);
        }
    }
}

pub fn show_source(state: &mut State, place: Option<Arc<Place>>) {
    if let Some(place) = &place {
        let cursor = state.cursor_mut(Pane::Source);
        (cursor.row, cursor.shift) = (place.line.unwrap_or(1).saturating_sub(1) as usize, 0);
    }
    state.here.subject.source = place;
}

fn enter_view(state: &mut State, view: View) {
    state.here.view = view;
    if !view.panes().contains(&state.here.focus) {
        state.here.focus = view.panes().get(1).copied().unwrap_or_default();
    }
}

pub fn remember(state: &mut State) {
    state.has_moved = true;
    state.later.clear();
    state.earlier.push(state.here.clone());
    state.earlier.drain(..state.earlier.len().saturating_sub(LONGEST_HISTORY));
}

pub fn open(state: &mut State) -> Option<Effect> {
    let pane = state.here.focus;
    if pane == Pane::Timeline {
        remember(state);
        state.here.focus = Pane::Source;
        return None;
    }
    let target = state.selected(pane)?.target.clone();
    if pane == Pane::Findings && target == Target::Nothing {
        state.overlay = menus::details(state);
        return None;
    }
    if let Target::Offer(offer) = target {
        return Some(Effect::Run(Job::Take(state.offers.get(offer)?.opens.clone())));
    }
    if pane == Pane::Source {
        return super::actions::perform(state, crate::tui::action::Action::Edit);
    }
    remember(state);
    if let Some(member) = member_of(state, &target) {
        return Some(open_report(state, member.path, Choice { entry: Some(member.entry), process: None }));
    }
    if let Target::Object(object) | Target::Reference(object) = target {
        (state.here.subject.dominator, state.here.subject.object) =
            (Some(object), Some(object).filter(|_| pane == Pane::Values));
        state.here.cursors.retain(|pane, _| ![Pane::Dominators, Pane::Values].contains(pane));
        return None;
    }
    show(state, &target);
    state.here.focus = state.here.view.inside(pane).unwrap_or(pane);
    None
}

/// A group stands for its example.
fn member_of(state: &State, target: &Target) -> Option<Member> {
    let (group, member) = match *target {
        Target::Group(group) => (group, 0),
        Target::Member { group, member } => (group, member),
        _ => return None,
    };
    state.investigation.groups.as_ref()?.groups.get(group)?.members.get(member).cloned()
}

pub fn open_report(state: &mut State, path: PathBuf, choice: Choice) -> Effect {
    state.awaits_report = true;
    Effect::Run(Job::OpenReport(path, choice))
}

pub fn back(state: &mut State) -> Option<Effect> {
    let pane = state.here.focus;
    if state.console.is_running() {
        return Some(Effect::CancelQuery);
    } else if !state.cursor(pane).filter.is_empty() {
        state.cursor_mut(pane).filter.clear();
    } else if state.is_zoomed {
        state.is_zoomed = false;
    } else if !state.earlier.is_empty() {
        walk_history(state, false);
    } else if state.loading.is_some() {
        state.tell("Loading was cancelled. What had been read is still here.");
        return Some(Effect::Cancel);
    } else {
        state.here.focus = state.here.view.panes()[0];
    }
    None
}

pub fn walk_history(state: &mut State, forward: bool) {
    let (from, to) =
        if forward { (&mut state.later, &mut state.earlier) } else { (&mut state.earlier, &mut state.later) };
    let Some(position): Option<Position> = from.pop() else { return };
    to.push(std::mem::replace(&mut state.here, position));
    // The cursors count rows of the tables as they were then, so those are built afresh.
    let stale: Vec<_> = state
        .listings
        .iter()
        .filter(|(pane, listing)| listing.built_from != pane.inputs(state))
        .map(|(pane, _)| *pane)
        .collect();
    state.listings.retain(|pane, _| !stale.contains(pane));
}

pub fn cycle_pane(state: &mut State, step: isize) {
    let panes = state.here.view.panes();
    let at = panes.iter().position(|&pane| pane == state.here.focus).unwrap_or(0);
    state.here.focus = panes[(at + panes.len()).saturating_add_signed(step) % panes.len()];
}

pub fn next_view(state: &mut State) {
    let views = View::available(&state.investigation);
    let Some(&view) =
        views.iter().cycle().skip_while(|&&view| views.contains(&state.here.view) && view != state.here.view).nth(1)
    else {
        return;
    };
    remember(state);
    state.here.view = view;
    state.here.focus = view.panes()[1];
    lists::refresh(state);
    follow(state, if view == View::Trace { Pane::Detectors } else { state.here.focus });
}
