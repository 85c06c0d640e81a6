//! Going in, going back, and keeping the panes on one subject.

use std::path::PathBuf;

use super::{Effect, device, lists, menus, source};
use crate::anr::group::Member;
use crate::anr::scene::Choice;
use crate::heap::leaks::route::Route;
use crate::report::finding::{Finding, Origin, Target};
use crate::tui::jobs::Job;
use crate::tui::layout;
use crate::tui::panes::{Pane, View, findings};
use crate::tui::state::{Position, State};

const LONGEST_HISTORY: usize = 200;

/// Puts the heap's cursors on the subject's class and path, in tables that may have been sorted anew.
pub fn select_class_and_path(state: &mut State) {
    let class = Target::Class(state.here.subject.class);
    let Some(path) = state.here.subject.path else { return show(state, &class) };
    lists::refresh(state);
    lists::select(state, Pane::Classes, |other| *other == class);
    lists::select(state, Pane::Holders, |other| *other == Target::Path(path));
}

/// Makes the other panes show what is selected in this one. Another view's finding waits for Enter.
pub fn follow(state: &mut State, pane: Pane) {
    if pane == Pane::Findings && is_on_another_views_finding(state) {
        return;
    }
    if let Some(target) = state.selected(pane).map(|row| row.target.clone()) {
        show(state, &target);
    }
}

fn is_on_another_views_finding(state: &State) -> bool {
    state.finding().is_some_and(|finding| findings::other_view(state, finding).is_some())
}

/// Selects the first finding that is an answer, of this evidence or of any, and shows what it is about.
pub fn show_the_answer(state: &mut State, origin: Option<Origin>) {
    let is_an_answer = |finding: &Finding| {
        let stands_alone = finding.answer.is_some() || matches!(finding.target, Target::Group(_));
        stands_alone && (origin.is_none() || finding.key.origin() == origin)
    };
    let row = state.findings.iter().position(is_an_answer).unwrap_or(0);
    state.cursor_mut(Pane::Findings).row = row;
    let origin = state.findings.get(row).and_then(|finding| finding.key.origin());
    // An answer such as meminfo's has no pane of its own.
    let mut alike = state.findings.iter().skip(row).filter(|finding| finding.key.origin() == origin);
    if let Some(target) = alike.find(|finding| finding.target != Target::Nothing).map(|it| it.target.clone()) {
        show(state, &target);
    }
}

pub fn show(state: &mut State, target: &Target) {
    match *target {
        Target::TraceRow(_) | Target::Moment(_) | Target::Timeline | Target::OnTimeline(_) => {
            enter_view(state, View::Trace);
            super::trace::show(state, target);
        }
        Target::Nothing | Target::Offer(_) | Target::Phone(_) | Target::Reference(_) => {}
        Target::Member { member, .. } => state.here.subject.member = member,
        Target::Class(class) => {
            enter_view(state, View::Heap);
            state.here.subject.class = class;
            state.here.subject.path = None;
            state.here.subject.holder = None;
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
            show(state, &Target::Path(suspect.end));
        }
        Target::Path(path) => {
            let holder =
                state.investigation.leaks.as_ref().and_then(|leaks| Route::of_path(&leaks.holdings, path).holder);
            state.here.subject.path = Some(path);
            state.here.subject.holder = holder.clone();
            lists::refresh(state);
            lists::select(state, Pane::Holders, |other| other == target);
            lists::select(
                state,
                Pane::Path,
                |other| matches!(other, Target::Holder(it) if Some(it) == holder.as_ref()),
            );
        }
        Target::Holder(ref holder) => state.here.subject.holder = Some(holder.clone()),
        Target::Object(object) => state.here.subject.object = Some(object),
        Target::Group(group) => {
            enter_view(state, View::Groups);
            if state.here.subject.group != group {
                state.here.subject.group = group;
                state.here.subject.member = 0;
                for pane in [Pane::Members, Pane::Example, Pane::About] {
                    state.here.cursors.remove(&pane);
                }
            }
            lists::refresh(state);
            lists::select(state, Pane::Groups, |other| other == target);
        }
        Target::Thread { thread, frame } => {
            enter_view(state, View::Freeze);
            state.here.subject.thread = thread;
            state.here.subject.frame = frame;
            source::show(state, state.frame().and_then(|view| view.place.clone()));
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
    if let Target::Phone(phone) = target {
        return device::attach(state, state.phones.get(phone)?.serial.clone(), None);
    }
    if pane == Pane::Source {
        return source::edit(state);
    }
    remember(state);
    if pane == Pane::Findings && is_on_another_views_finding(state) {
        state.cursor_mut(pane).filter.clear();
        show(state, &target);
        return None;
    }
    if let Some(member) = member_of(state, &target) {
        return Some(open_report(state, member.path.clone(), member.choice()));
    }
    if let Target::Object(object) | Target::Reference(object) = target {
        super::objects::enter(state, object);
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
    } else if state.here.view == View::Device && device::is_taking(state) {
        return device::cancel();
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
    if state.here.view == View::Heap {
        select_class_and_path(state);
    }
}

pub fn cycle_pane(state: &mut State, step: isize) {
    let panes = state.here.view.panes();
    let at = panes.iter().position(|&pane| pane == state.here.focus).unwrap_or(0);
    state.here.focus = panes[(at + panes.len()).saturating_add_signed(step) % panes.len()];
}

pub fn next_view(state: &mut State) {
    let views = View::available(state);
    let Some(&view) =
        views.iter().cycle().skip_while(|&&view| views.contains(&state.here.view) && view != state.here.view).nth(1)
    else {
        return;
    };
    remember(state);
    state.here.view = view;
    let has_an_answer = matches!(view, View::Freeze | View::Heap | View::Trace);
    // A small screen shows the answer only while the findings have the focus.
    let is_small = !layout::has_room_for_all(state.screen);
    state.here.focus = view.panes()[usize::from(!(has_an_answer && is_small))];
    if has_an_answer && !state.here.cursors.contains_key(&view.panes()[1]) {
        return show_the_answer(state, view.origin());
    }
    lists::refresh(state);
    follow(state, if view == View::Trace { Pane::Detectors } else { view.panes()[1] });
}
