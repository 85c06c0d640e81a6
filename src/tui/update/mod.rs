//! `update(state, event)` changes the state and returns what must happen outside it. It does no I/O of its own.

mod actions;
mod lists;
mod menus;
mod mouse;
mod navigate;
mod overlay;

use std::path::PathBuf;

use crossterm::event::{Event as Input, KeyEventKind};
use ratatui::layout::Rect;

use super::highlight::SourceText;
use super::jobs::Job;
use super::keymap::Key;
use super::overlay::{Command, Page};
use super::state::State;
use super::styled::styled;
use super::theme::Role;
use crate::error::Error;
use crate::investigation::Update;
use crate::report::mark::MarkReport;

/// What a job reports.
pub enum Message {
    Step(String),
    Update(Update),
    /// The loader has nothing more to do.
    Loaded,
    Source(PathBuf, SourceText),
    /// A file was not written, because it exists.
    Exists(PathBuf),
    Planned(MarkReport),
    Done(String),
    Failed(Error),
}

pub enum Effect {
    Quit,
    /// Nothing could be read, so there is nothing to stay for.
    Fail(Error),
    Suspend,
    Redraw,
    Copy(String),
    Edit(PathBuf, u32),
    Run(Job),
    Cancel,
}

pub fn input(state: &mut State, input: Input) -> Vec<Effect> {
    let effect = match input {
        Input::Key(key) if key.kind == KeyEventKind::Release => None,
        Input::Key(key) if Key::from(key) == Key::EXIT => Some(Effect::Quit),
        Input::Key(key) => {
            state.notice = None;
            match state.overlay.take() {
                Some(open) => overlay::key(state, open, key),
                None => state.settings.keymap.action(key.into()).and_then(|action| actions::perform(state, action)),
            }
        }
        Input::Paste(text) => overlay::paste(state, &text),
        Input::Mouse(event) => mouse::handle(state, event),
        Input::Resize(width, height) => {
            state.screen = Rect::new(0, 0, width, height);
            None
        }
        Input::FocusGained | Input::FocusLost => None,
    };
    settle(state, effect)
}

pub fn message(state: &mut State, message: Message) -> Vec<Effect> {
    let mut effect = None;
    match message {
        Message::Step(step) => state.loading = Some(step),
        Message::Update(update) => navigate::take_in(state, update),
        Message::Loaded => {
            state.loading = None;
            effect = state
                .investigation
                .problems
                .first()
                .filter(|_| state.investigation.is_empty())
                .cloned()
                .map(Effect::Fail);
        }
        Message::Source(path, SourceText::Requested) => drop(state.sources.remove(&path)),
        Message::Source(path, text) => drop(state.sources.insert(path, text)),
        Message::Exists(path) => {
            let question = styled(Role::Literal, path.display()).and(Role::Text, " exists. Replace it?");
            state.overlay = Some(Page::open("Overwrite", vec![question], Some(("replace", Command::Overwrite(path)))));
        }
        Message::Planned(report) => state.overlay = Some(menus::markers(report)),
        Message::Done(news) => state.tell(news),
        Message::Failed(error) => state.complain(error),
    }
    settle(state, effect)
}

/// Brings the panes up to date with whatever changed, and asks for the source that they now need.
fn settle(state: &mut State, effect: Option<Effect>) -> Vec<Effect> {
    let unread = state.source_path().filter(|path| !state.sources.contains_key(path));
    state.sources.extend(unread.clone().map(|path| (path, SourceText::Requested)));
    lists::refresh(state);
    lists::keep_selections_in_view(state);
    effect.into_iter().chain(unread.map(|path| Effect::Run(Job::Source(path)))).collect()
}
