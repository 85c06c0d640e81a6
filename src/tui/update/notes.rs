//! Marks and notes. Every change is sent to the store at once, and stays in its draft until the store has it.

use crossterm::event::{KeyCode, KeyEvent};

use super::Effect;
use crate::base::error::Result;
use crate::investigation::notes::merge::{CURSOR, merged, without_cursor};
use crate::investigation::notes::{Keeper, Notes, Topic};
use crate::tui::jobs::Job;
use crate::tui::overlay::{NoteEditor, Overlay, Page};
use crate::tui::state::{Draft, State};
use crate::tui::styled::styled;
use crate::tui::theme::Role;
use crate::tui::topics;

/// Or why there is none.
fn selected_topic(state: &State) -> Result<Topic, &'static str> {
    // Evidence whose notes could not be read has none in the investigation, and must not be written to.
    match topics::of_selection(state) {
        Some(topic) if state.investigation.notes.contains_key(&topic.keeper) => Ok(topic),
        Some(_) => Err("This evidence's notes file cannot be read, so it is left as it is. The findings say why."),
        None if state.loading.is_some() => Err("The evidence is still being read; try again in a moment."),
        None => Err("Marks and notes are kept with the evidence, and there is none yet."),
    }
}

pub fn mark(state: &mut State) -> Option<Effect> {
    let topic = match selected_topic(state) {
        Ok(topic) => topic,
        Err(why) => {
            state.complain(why);
            return None;
        }
    };
    let is_marked = state.investigation.note(&topic).is_some_and(|note| note.marked);
    // Not every pane has a row on which the star would show.
    state.tell(format!("{} {}", if is_marked { "Unmarked:" } else { "Marked for the ticket:" }, topic.about));
    Some(Effect::Run(Job::Mark(topic, !is_marked)))
}

/// Sending the draft as it is brings in what another workbench has written since.
pub fn annotate(state: &mut State) -> Option<Effect> {
    let topic = match selected_topic(state) {
        Ok(topic) => topic,
        Err(why) => {
            let lines = vec![styled(Role::Danger, why)];
            state.overlay = Some(Overlay::Refusal(Page { title: "No note".to_owned(), lines, scroll: 0, offer: None }));
            return None;
        }
    };
    if !state.drafts.iter().any(|draft| draft.is_on(&topic)) {
        let base = state.investigation.note(&topic).map(|note| note.text.clone()).unwrap_or_default();
        state.drafts.push(Draft { topic: topic.clone(), text: base.clone(), base, sent: None, failure: None });
    }
    let draft = state.drafts.iter_mut().find(|draft| draft.is_on(&topic))?;
    state.overlay = Some(Overlay::Note(NoteEditor::new(topic, &draft.text)));
    send(draft)
}

pub fn key(state: &mut State, mut editor: NoteEditor, key: KeyEvent) -> Option<Effect> {
    if key.code == KeyCode::Esc {
        state.refresh_notes();
        return follow_up(state, &editor.topic);
    }
    if key.code != KeyCode::Char(CURSOR) {
        editor.input.input(key);
    }
    keep(state, editor)
}

pub fn keep(state: &mut State, editor: NoteEditor) -> Option<Effect> {
    let topic = editor.topic.clone();
    state.drafts.iter_mut().find(|draft| draft.is_on(&topic))?.text = editor.with_cursor();
    state.overlay = Some(Overlay::Note(editor));
    follow_up(state, &topic)
}

pub fn take_written(state: &mut State, topic: &Topic, written: Result<(Notes, String)>) -> Option<Effect> {
    let draft = state.drafts.iter_mut().find(|draft| draft.is_on(topic))?;
    let sent = draft.sent.take()?;
    draft.failure = written.as_ref().err().cloned();
    let (notes, stored) = match written {
        Ok(written) => written,
        Err(error) => {
            state.complain(format!("The note is not saved, and stays in its editor. {error}"));
            return None;
        }
    };
    draft.text = merged(&sent, &draft.text, &stored);
    draft.base = without_cursor(&stored);
    // Only another workbench's words replace the editor, which forgets what could be undone.
    if let Some(Overlay::Note(editor)) = &mut state.overlay
        && draft.is_on(&editor.topic)
        && stored != sent
    {
        *editor = NoteEditor::new(topic.clone(), &draft.text);
    }
    take_notes(state, &topic.keeper, notes);
    follow_up(state, topic)
}

pub fn take_notes(state: &mut State, keeper: &Keeper, notes: Notes) {
    let Some(known) = state.investigation.notes.get_mut(keeper) else { return };
    *known = notes;
    if !matches!(state.overlay, Some(Overlay::Note(_))) {
        state.refresh_notes();
    }
}

/// Sends what the store lacks, or forgets a draft that is saved and closed.
fn follow_up(state: &mut State, topic: &Topic) -> Option<Effect> {
    let at = state.drafts.iter().position(|draft| draft.is_on(topic))?;
    let draft = &mut state.drafts[at];
    if !draft.is_saved() {
        return send(draft);
    }
    let is_open = matches!(&state.overlay, Some(Overlay::Note(editor)) if draft.is_on(&editor.topic));
    if !is_open && draft.sent.is_none() {
        state.drafts.remove(at);
    }
    None
}

pub fn send(draft: &mut Draft) -> Option<Effect> {
    if draft.sent.is_some() {
        return None;
    }
    draft.sent = Some(draft.text.clone());
    Some(Effect::Run(Job::Note { topic: draft.topic.clone(), base: draft.base.clone(), text: draft.text.clone() }))
}
