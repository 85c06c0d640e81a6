//! Going from a suspect to its objects, and from one object to the next.

use std::collections::hash_map::Entry;

use super::{Effect, navigate};
use crate::heap::explore::list::Selection;
use crate::heap::graph::{ObjectIx, TOP};
use crate::tui::action::Action;
use crate::tui::jobs::Job;
use crate::tui::overlay::{Prompt, Purpose};
use crate::tui::panes::{Pane, View};
use crate::tui::state::State;

/// Views are kept for going back, up to this many.
const MOST_KEPT: usize = 200;

pub fn perform(state: &mut State, action: Action) -> Option<Effect> {
    if state.investigation.leaks.is_none() {
        let is_coming = state.investigation.heap.is_some() && state.loading.is_some();
        state.complain(if is_coming { "The object graph is still being built." } else { "That needs a heap dump." });
        return None;
    }
    match action {
        Action::Find => state.overlay = Some(Prompt::open(Purpose::Find, "")),
        Action::Bitmaps => list(state, Selection::Bitmaps),
        Action::SavePicture => {
            match state.object().filter(|view| state.here.view == View::Objects && view.picture.is_some()) {
                Some(view) => return Some(Effect::Run(Job::SavePicture(view.own.object))),
                None => state.complain("Select a bitmap whose pixels are in the dump."),
            }
        }
        _ => match instances(state) {
            Some(selection) => list(state, selection),
            None => state.complain("Select a suspect, a class or an object."),
        },
    }
    None
}

fn instances(state: &State) -> Option<Selection> {
    match (state.here.view, state.here.subject.path) {
        (View::Objects, _) => Some(Selection::Class(state.object()?.own.class.clone())),
        (View::Heap, Some(path)) if state.here.focus != Pane::Classes => Some(Selection::Path(path)),
        (View::Heap, _) => Some(Selection::Class(state.class()?.class_name.clone())),
        _ => None,
    }
}

pub fn find(state: &mut State, text: &str) {
    if !text.trim().is_empty() {
        list(state, Selection::Search(text.trim().to_owned()));
    }
}

fn list(state: &mut State, selection: Selection) {
    navigate::remember(state);
    state.here.view = View::Objects;
    state.here.focus = Pane::Objects;
    start_at(state, selection, None);
}

/// Lists what the object keeps alive. From the list, the largest of those is selected; from elsewhere, the object.
pub fn enter(state: &mut State, object: ObjectIx) {
    start_at(state, Selection::DominatedBy(object), Some(object).filter(|_| state.here.focus != Pane::Objects));
}

fn start_at(state: &mut State, selection: Selection, object: Option<ObjectIx>) {
    state.here.subject.selection = selection;
    state.here.subject.object = object;
    state.here.cursors.retain(|pane, _| !Pane::OF_OBJECTS.contains(pane));
    state.listings.retain(|pane, _| !Pane::OF_OBJECTS.contains(pane));
}

/// Asks for the list and the object that are to be shown.
pub fn settle(state: &mut State) -> Vec<Job> {
    let mut jobs = Vec::new();
    if state.investigation.leaks.is_none() {
        return jobs;
    }
    let subject = &mut state.here.subject;
    match state.object_lists.entry(subject.selection.clone()) {
        Entry::Vacant(unread) => {
            unread.insert(None);
            jobs.push(Job::List(subject.selection.clone()));
        }
        Entry::Occupied(asked) => {
            if let Some(Ok(list)) = asked.get() {
                let owner = if let Selection::DominatedBy(owner) = subject.selection { owner } else { TOP };
                let first = list.lines.first().map(|line| line.object);
                subject.object = subject.object.or(first).or(Some(owner).filter(|&owner| owner != TOP));
            }
        }
    }
    if let Some(object) = subject.object.filter(|object| !state.objects.contains_key(object)) {
        if state.objects.len() >= MOST_KEPT {
            state.objects.clear();
        }
        state.objects.insert(object, None);
        jobs.push(Job::Inspect(object));
    }
    jobs
}
