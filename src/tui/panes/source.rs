//! The file that the selection is in.

use std::hash::Hash;

use crate::code::ownership::Owner;
use crate::report::finding::Target;
use crate::source::short_commit;
use crate::tui::action::Action;
use crate::tui::highlight::SourceText;
use crate::tui::panes::View;
use crate::tui::state::{FileVersion, ShownLine, State};
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Column, Row, Table};
use crate::tui::theme::Role;

fn text(state: &State) -> Option<&SourceText> {
    state.texts.get(&state.shown_line()?.file)
}

pub fn inputs(state: &State) -> impl Hash {
    (state.shown_line().map(|shown| shown.file).ok_or_else(|| why_none(state)), text(state).map(std::mem::discriminant))
}

fn lines(state: &State) -> Option<&[Styled]> {
    match text(state)? {
        SourceText::Plain(lines) | SourceText::Coloured(lines) => Some(lines),
        _ => None,
    }
}

pub fn table(state: &State) -> Table {
    let Some(ShownLine { file, .. }) = state.shown_line() else { return Table::because(why_none(state)) };
    let subtitle = version(state, &file).path(Role::Literal, &file.path);
    let Some(lines) = lines(state) else {
        let reason = if let Some(SourceText::Unreadable(error)) = text(state) {
            error.to_string()
        } else {
            "Reading…".to_owned()
        };
        return Table { subtitle, ..Table::because(reason) };
    };
    let row = |(line, number): (&Styled, usize)| Row::new(Target::Nothing, [styled(Role::Muted, number), line.clone()]);
    let columns = vec![Column::number(""), Column::wide("")];
    let rows = lines.iter().zip(1..).map(row).collect();
    Table { columns, rows, subtitle, is_searched: true, is_code: true, ..Table::because("The file is empty.") }
}

/// Nothing where the working tree is the only version there is.
fn version(state: &State, file: &FileVersion) -> Styled {
    let revision = state.investigation.sources.as_ref().and_then(|sources| sources.revision.as_ref());
    let name = match (&file.commit, revision) {
        (Some(commit), Some(revision)) if *commit == revision.commit => revision.short_name(),
        (Some(commit), _) => short_commit(commit),
        (None, Some(_)) => "working tree",
        (None, None) => return Styled::default(),
    };
    styled(Role::Good, name).kept(Role::Muted, " · ")
}

/// What stands under the code: the doubts about its line, and whose line it is.
pub fn notes(state: &State, width: u16) -> Vec<Styled> {
    let Some(place) = &state.here.subject.source else { return Vec::new() };
    let key = |action| state.settings.keymap.label(action);
    let mut notes = Vec::new();
    if let Some(staleness) = place.staleness() {
        let hint = place.commit.is_none().then(|| format!(". {} picks the build's commit", key(Action::PickCommit)));
        notes.push(styled(Role::Warning, staleness.plain()).and(Role::Muted, hint.unwrap_or_default()));
    }
    notes.extend(place.guess().map(|guess| styled(Role::Warning, guess.plain())));
    match place.line.filter(|_| state.shows_now && place.commit.is_some() && place.now.is_some()) {
        Some(line) => notes.push(styled(Role::Muted, format!("line {line} as it was built"))),
        None => notes.extend(place.since().map(|since| styled(Role::Muted, since.plain()))),
    }
    if !place.owners.is_empty() {
        notes.push(styled(Role::Muted, "owned by ").and(Role::Literal, place.owners.join(" ")));
    }
    let mut lines: Vec<_> = notes.into_iter().flat_map(|note| note.wrap(width.into(), 0)).collect();
    if let Some(Some(blame)) = state.blames.get(place) {
        let commit = styled(Role::Literal, short_commit(&blame.commit));
        let about = format!(" {}, {}: {}", blame.author, blame.date, blame.subject);
        lines.push(commit.and(Role::Muted, about).fit(width.into()));
    }
    lines
}

fn why_none(state: &State) -> &'static str {
    let Some(sources) = &state.investigation.sources else { return "Searching the checkout…" };
    if state.here.view == View::Trace {
        return "None of this is in the checkout. The app's trace sections, composables and lock waits lead to their lines.";
    }
    if state.here.view == View::Heap {
        let Some(holder) = &state.here.subject.holder else { return "No field is selected." };
        return match holder.owner() {
            Owner::Platform => "This is a class of the platform's, so it is not in the checkout.",
            Owner::Library => "This is a library's class, so it is not in the checkout.",
            Owner::App => "This class is not in the checkout. Run defrost in the app's checkout, or pass --root.",
        };
    }
    let Some(view) = state.frame() else { return "The selection has no line of source." };
    let has_placed_frames = state.thread().is_some_and(|thread| thread.stack.iter().any(|view| view.place.is_some()));
    match (view.owner, view.frame.java()) {
        (Owner::Platform, _) if has_placed_frames => {
            "This frame is the platform's. Frames marked ≡ are in the checkout."
        }
        (Owner::Library, _) if has_placed_frames => "This frame is a library's. Frames marked ≡ are in the checkout.",
        (Owner::Platform, _) => "This frame is the platform's, so it is not in the checkout.",
        (Owner::Library, _) => "This frame is a library's, so it is not in the checkout.",
        (Owner::App, None) if !view.frame.names_a_file() => {
            "This frame is native code with no source line. --symbols gives it one."
        }
        (Owner::App, Some(frame)) if frame.source_file().is_none() => {
            "This frame names no source file. If the build is obfuscated, pass --mapping."
        }
        (Owner::App, _) if sources.checkout.is_empty() => {
            "There are no Java, Kotlin or native sources here. Run defrost in the app's checkout, or pass --root."
        }
        (Owner::App, _) => {
            "This frame's file is not in the checkout. Run defrost in the app's checkout, or pass --root."
        }
    }
}
