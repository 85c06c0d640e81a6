//! Keys while an overlay is open. Each handler puts the overlay back unless it closes.

use std::path::{Path, PathBuf};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{Effect, actions, groups, lists, navigate, notes, ticket, trust};
use crate::anr::triage::Edit;
use crate::base::files;
use crate::base::text::printable;
use crate::ticket::LONGEST_TITLE;
use crate::tui::action::Action;
use crate::tui::draw;
use crate::tui::jobs::Job;
use crate::tui::keymap::Keymap;
use crate::tui::overlay::{Command, Menu, Overlay, Page, Prompt, Purpose, text_area};
use crate::tui::state::State;
use crate::tui::theme::Theme;

pub fn key(state: &mut State, overlay: Overlay, key: KeyEvent) -> Option<Effect> {
    match overlay {
        Overlay::Menu(menu) => menu_key(state, menu, key),
        Overlay::Prompt(prompt) => prompt_key(state, prompt, key),
        Overlay::Note(editor) => notes::key(state, editor, key),
        Overlay::Refusal(page) => {
            state.overlay = (key.code != KeyCode::Esc).then_some(Overlay::Refusal(page));
            None
        }
        Overlay::Question(question) => trust::key(state, *question, key),
        Overlay::Ticket(preview) => ticket::preview_key(state, preview, key),
        Overlay::Page(page) => page_action(state, page, state.settings.keymap.action(key.into())),
    }
}

pub fn paste(state: &mut State, text: &str) -> Option<Effect> {
    if let Some(Overlay::Note(mut editor)) = state.overlay.take_if(|open| matches!(open, Overlay::Note(_))) {
        editor
            .input
            .insert_str(text.replace("\r\n", "\n").split(['\n', '\r']).map(printable).collect::<Vec<_>>().join("\n"));
        return notes::keep(state, editor);
    }
    match &mut state.overlay {
        Some(Overlay::Menu(menu)) => menu.query.extend(printable(text).chars().take(200)),
        Some(Overlay::Prompt(prompt)) => {
            prompt.input.insert_str(printable(text.trim()));
            if prompt.purpose == Purpose::Filter {
                let filter = prompt.text();
                set_filter(state, filter);
            }
        }
        Some(_) => {}
        None => return Some(Effect::Run(Job::Add(text.to_owned()))),
    }
    None
}

fn menu_key(state: &mut State, mut menu: Menu, key: KeyEvent) -> Option<Effect> {
    match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Esc, _) | (KeyCode::Char('g'), true) => return None,
        (KeyCode::Enter, _) => return run(state, menu.matching().get(menu.selected)?.1.clone().into_owned()),
        (KeyCode::Down | KeyCode::Tab, _) | (KeyCode::Char('n'), true) => menu.selected += 1,
        (KeyCode::Up | KeyCode::BackTab, _) | (KeyCode::Char('p'), true) => {
            menu.selected = menu.selected.saturating_sub(1)
        }
        (KeyCode::Backspace, _) => {
            menu.query.pop();
        }
        (KeyCode::Char(typed), false) => {
            menu.query.push(typed);
            menu.selected = 0;
        }
        _ => {}
    }
    menu.selected = menu.selected.min(menu.matching().len().saturating_sub(1));
    state.overlay = Some(Overlay::Menu(menu));
    None
}

fn prompt_key(state: &mut State, mut prompt: Prompt, key: KeyEvent) -> Option<Effect> {
    match (key.code, prompt.purpose) {
        (KeyCode::Esc, Purpose::Filter) => set_filter(state, String::new()),
        (KeyCode::Esc, Purpose::Title | Purpose::SaveAs) => ticket::preview(state, 0),
        (KeyCode::Enter, Purpose::Title) => {
            state.ticket.as_mut()?.title =
                printable(&prompt.text()).chars().take(LONGEST_TITLE).collect::<String>().into();
            ticket::preview(state, 0);
        }
        (KeyCode::Esc, _) | (KeyCode::Enter, Purpose::Filter) => {}
        (KeyCode::Enter, Purpose::SaveAs) => {
            return Some(save(state, files::resolve(Path::new(""), prompt.text().trim()), false));
        }
        (KeyCode::Enter, Purpose::AddFile) => return Some(Effect::Run(Job::Add(prompt.text()))),
        (KeyCode::Enter, Purpose::TicketLink) => return groups::record(state, Edit::Ticket(prompt.text())),
        (KeyCode::Enter, Purpose::FixedIn) => return groups::record(state, Edit::FixedIn(prompt.text())),
        (KeyCode::Enter, Purpose::Find) => super::objects::find(state, &prompt.text()),
        (KeyCode::Enter, Purpose::Sql) => return super::trace::ask(state, prompt.text()),
        (code, purpose) => {
            match code {
                KeyCode::Down | KeyCode::Up if purpose == Purpose::Filter => {
                    lists::seek(state, 1, code == KeyCode::Down)
                }
                KeyCode::Down | KeyCode::Up if purpose == Purpose::Sql => {
                    prompt.input = text_area(super::trace::recall(state, key.code == KeyCode::Up))
                }
                // The editor's own Ctrl-U undoes; at a prompt everyone expects the shell's.
                KeyCode::Char('u') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                    prompt.input.delete_line_by_head();
                }
                _ => {
                    prompt.input.input(key);
                }
            }
            if purpose == Purpose::Filter && prompt.text() != state.cursor(state.here.focus).filter {
                set_filter(state, prompt.text());
            }
            state.overlay = Some(Overlay::Prompt(prompt));
        }
    }
    None
}

fn set_filter(state: &mut State, filter: String) {
    let pane = state.here.focus;
    state.cursor_mut(pane).filter = filter;
    lists::refresh(state);
    lists::seek(state, 0, true);
    navigate::follow(state, pane);
}

pub fn page_action(state: &mut State, mut page: Page, action: Option<Action>) -> Option<Effect> {
    let (_, inside, rows) = draw::page_rows(&page, state.screen);
    match action {
        Some(Action::Open) => return run(state, page.offer?.1),
        Some(Action::Back | Action::Quit | Action::Help | Action::Details) => return None,
        _ => {}
    }
    let distance = action.and_then(|action| lists::distance(action, inside.height)).unwrap_or(0);
    page.scroll = page.scroll.saturating_add_signed(distance).min(rows.len().saturating_sub(inside.height.into()));
    state.overlay = Some(Overlay::Page(page));
    None
}

fn save(state: &State, path: PathBuf, may_overwrite: bool) -> Effect {
    let text = state.ticket.as_ref().map(|ticket| ticket.render(state.settings.ticket_format)).unwrap_or_default();
    Effect::Run(Job::Save { path, text, may_overwrite })
}

pub fn run(state: &mut State, command: Command) -> Option<Effect> {
    let changed = match command {
        Command::Do(action) => return actions::perform(state, action),
        Command::Overwrite(path) => return Some(save(state, path, true)),
        Command::OpenReport(path, choice) => return Some(navigate::open_report(state, path, choice)),
        Command::Attach { serial, app } => return super::device::attach(state, serial, Some(app)),
        Command::UseProcess(process) => return Some(super::trace::use_process(state, process)),
        Command::UseRevision(wanted) => return Some(Effect::Run(Job::UseRevision(wanted))),
        Command::ApplyMarkers(plan) => return Some(Effect::Run(Job::ApplyMarkers(plan))),
        Command::Triage(edit) => return groups::record(state, edit),
        Command::SplitOff(other) => return Some(Effect::Run(Job::Triage(other, Edit::SameAs(None)))),
        Command::UseBaseline(version) => return Some(groups::use_baseline(state, version)),
        Command::Ask(purpose, text) => {
            state.overlay = Some(Prompt::open(purpose, &text));
            return None;
        }
        Command::PickSameGroup => {
            state.overlay = groups::same_as_menu(state);
            return None;
        }
        Command::Narrow(only) => {
            groups::narrow(state, only);
            return None;
        }
        Command::UseTheme(name) => {
            Theme::load(&name, state.settings.true_colour).map(|theme| state.settings.theme = theme)
        }
        Command::UseKeymap(name) => Keymap::load(&name).map(|keymap| state.settings.keymap = keymap),
    };
    // Rows name keys.
    state.generation += 1;
    changed.unwrap_or_else(|error| state.complain(error));
    None
}
