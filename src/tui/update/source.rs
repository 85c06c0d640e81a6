//! The source pane: which line of which version it shows, and the way from there to the editor.

use std::sync::Arc;

use super::Effect;
use crate::source::{Label, Place, Wanted};
use crate::tui::action::Action;
use crate::tui::highlight::SourceText;
use crate::tui::jobs::Job;
use crate::tui::overlay::{Command, Menu, Overlay};
use crate::tui::panes::Pane;
use crate::tui::state::State;
use crate::tui::styled::styled;
use crate::tui::theme::Role;

pub fn show(state: &mut State, place: Option<Arc<Place>>) {
    state.here.subject.source = place;
    if let Some(shown) = state.shown_line() {
        let cursor = state.cursor_mut(Pane::Source);
        cursor.row = shown.line.unwrap_or(1).saturating_sub(1) as usize;
        cursor.shift = 0;
    }
}

/// Asks for the text and the blame of what is shown.
pub fn settle(state: &mut State) -> Vec<Job> {
    let mut jobs = Vec::new();
    let Some((place, shown)) = state.here.subject.source.clone().zip(state.shown_line()) else { return jobs };
    if !state.texts.contains_key(&shown.file) {
        state.texts.insert(shown.file.clone(), SourceText::Requested);
        jobs.push(Job::Source(shown.file));
    }
    if state.investigation.has_history() && !state.request.no_blame && !state.blames.contains_key(&place) {
        state.blames.insert(place.clone(), None);
        jobs.push(Job::Blame(place));
    }
    jobs
}

pub fn switch_version(state: &mut State) {
    let Some(place) = state.here.subject.source.clone().filter(|place| place.commit.is_some()) else {
        let key = state.settings.keymap.label(Action::PickCommit);
        return state.complain(format!("No commit's source is shown. {key} picks a commit."));
    };
    if place.now.is_none() {
        return state.complain("The working tree no longer has this code.");
    }
    state.shows_now ^= true;
    show(state, Some(place));
}

/// Always in the working tree.
pub fn edit(state: &mut State) -> Option<Effect> {
    let Some((place, shown)) = state.here.subject.source.clone().zip(state.shown_line()) else {
        state.complain("The selection has no line in the checkout to open.");
        return None;
    };
    let cursor = state.cursor(Pane::Source).row as u32 + 1;
    let browsed = Some(cursor).filter(|_| state.here.focus == Pane::Source && Some(cursor) != shown.line);
    if shown.file.commit.is_none() {
        return Some(Effect::Edit(shown.file.path, browsed.or(shown.line).unwrap_or(1)));
    }
    match (&place.now, browsed) {
        (Some(now), None) => Some(Effect::Edit(now.path.clone(), now.line)),
        // Where the function is gone, its file may still be there.
        _ => Some(Effect::Run(Job::FollowToEditor { place, line: browsed.or(shown.line).unwrap_or(1) })),
    }
}

pub fn commit_menu(labels: Vec<Label>) -> Overlay {
    let choice = |name: &str, about: String, wanted| {
        (styled(Role::Literal, format!("{name:<16} ")).and(Role::Text, about), Command::UseRevision(wanted))
    };
    let mut items = vec![
        choice("as built", "The report's commit, or the tag of its version".to_owned(), Wanted::AsBuilt),
        choice("working tree", "The files as they are".to_owned(), Wanted::WorkingTree),
    ];
    for Label { name, date, subject, .. } in labels {
        items.push(choice(&name, format!("{date}  {subject}"), Wanted::Named(name.clone())));
    }
    let typed = |name: &str| Command::UseRevision(Wanted::Named(name.trim().to_owned()));
    Overlay::Menu(Menu { typed: Some(typed), ..Menu::new("Read the sources at", items) })
}
