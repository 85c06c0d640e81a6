//! The file that the selection is in.

use std::hash::Hash;

use crate::code::ownership::Owner;
use crate::report::finding::Target;
use crate::tui::highlight::SourceText;
use crate::tui::panes::View;
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Column, Row, Table};
use crate::tui::theme::Role;

fn text(state: &State) -> Option<&SourceText> {
    state.sources.get(&state.source_path()?)
}

pub fn inputs(state: &State) -> impl Hash {
    let place = state.here.subject.source.as_ref();
    let is_past_the_end = place
        .and_then(|place| place.line)
        .filter(|&line| lines(state).is_some_and(|lines| line as usize > lines.len()));
    let file = place.map(|place| (&place.path, &place.rivals)).ok_or_else(|| why_none(state));
    (file, text(state).map(std::mem::discriminant), is_past_the_end)
}

fn lines(state: &State) -> Option<&[Styled]> {
    match text(state)? {
        SourceText::Plain(lines) | SourceText::Coloured(lines) => Some(lines),
        _ => None,
    }
}

pub fn table(state: &State) -> Table {
    let Some(place) = &state.here.subject.source else { return Table::because(why_none(state)) };
    let name = place.path.rsplit('/').next().unwrap_or_default();
    let subtitle = Styled::default().qualified(Role::Literal, &place.path, name);
    let Some(lines) = lines(state) else {
        let reason = if let Some(SourceText::Unreadable(error)) = text(state) {
            error.to_string()
        } else {
            "Reading…".to_owned()
        };
        return Table { subtitle, ..Table::because(reason) };
    };
    let footer = match place.line.filter(|&line| line as usize > lines.len()) {
        Some(line) => format!("line {line} is past the end: inlined code, or another version"),
        None if place.rivals.is_empty() => String::new(),
        None => format!("a guess: {} would fit too", place.rivals_in_words(2, str::to_owned)),
    };
    let row = |(line, number): (&Styled, usize)| Row::new(Target::Nothing, [styled(Role::Muted, number), line.clone()]);
    let columns = vec![Column::number(""), Column::wide("")];
    let rows = lines.iter().zip(1..).map(row).collect();
    Table { columns, rows, subtitle, footer, is_searched: true, ..Table::because("The file is empty.") }
}

fn why_none(state: &State) -> &'static str {
    let Some(checkout) = &state.investigation.checkout else { return "Searching the checkout…" };
    if state.here.view == View::Trace {
        return "This row names no line in the checkout. Lock waits and composables do.";
    }
    if state.here.view == View::Heap {
        return if state.here.subject.holder.is_some() {
            "The field's class is not in the checkout. Run defrost in the app's checkout, or pass --root."
        } else {
            "No field is selected."
        };
    }
    let Some(view) = state.frame() else { return "The selection has no line of source." };
    match (view.owner, view.frame.java()) {
        _ if checkout.is_empty() => {
            "There are no Java or Kotlin sources here. Run defrost in the app's checkout, or pass --root."
        }
        (Owner::Platform, _) => "This frame is the platform's, so it is not in the checkout. Frames marked ≡ are.",
        (Owner::Library, _) => "This frame is a library's, so it is not in the checkout. Frames marked ≡ are.",
        (Owner::App, None) => "This frame is native code, and the dump gives no source line for it.",
        (Owner::App, Some(frame)) if frame.source_file().is_none() => {
            "This frame names no source file. If the build is minified, pass --mapping."
        }
        (Owner::App, Some(_)) => {
            "This frame's file is not in the checkout. Run defrost in the app's checkout, or pass --root."
        }
    }
}
