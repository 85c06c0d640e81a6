//! A list of objects, and the selected one's values, referrers and path.

use std::sync::Arc;

use super::heap::{class_text, size, without_graph};
use super::route;
use crate::base::text::counted;
use crate::code::names;
use crate::heap::explore::list::Selection;
use crate::heap::explore::value::{ObjectLine, Value};
use crate::heap::explore::view::{FieldValue, ObjectView, Referrer};
use crate::heap::graph::TOP;
use crate::heap::holdings::Holdings;
use crate::heap::leaks::route::Route;
use crate::report::finding::Target;
use crate::tui::action::Action;
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Column, Row, Table};
use crate::tui::theme::Role;

fn describe(line: &ObjectLine) -> Styled {
    let class = class_text(&line.class);
    let described = match &line.value {
        Some(Value::Summary(name)) if &*line.class == "java.lang.Class" => {
            styled(Role::Keyword, "class ").then(class_text(name))
        }
        Some(Value::Text(text)) => class.and(Role::String, format!("  \"{text}\"")),
        Some(Value::Summary(text)) => {
            class.and(if line.is_gone { Role::Warning } else { Role::Number }, format!("  {text}"))
        }
        None => class,
    };
    if line.is_held { described } else { described.and(Role::Warning, "  not strongly held") }
}

fn and_more(hidden: usize, noun: &str) -> String {
    if hidden > 0 { format!("and {}", counted(hidden, noun)) } else { String::new() }
}

/// What the list is of, and why it may be empty.
fn about(holdings: &Holdings, selection: &Selection) -> (Styled, &'static str) {
    let words = |words: &str| styled(Role::Text, words);
    match selection {
        Selection::DominatedBy(TOP) => (words("kept alive by the GC roots"), "The dump has no roots."),
        Selection::DominatedBy(owner) => {
            let class = class_text(&holdings.last.graph.objects.class_name(*owner));
            (words("kept alive by ").then(class), "It keeps nothing alive by itself.")
        }
        Selection::Class(name) => (words("instances of ").then(class_text(name)), "The last dump has none."),
        Selection::Path(path) => {
            let route = Route::of_path(holdings, *path);
            let holder = route.holder.map_or_else(|| route.steps[0].reference.short(), |holder| holder.short());
            (words("held by ").and(Role::Literal, holder), "The last dump has none.")
        }
        Selection::Text(text) | Selection::Search(text) => {
            (words("found by ").and(Role::Literal, text), "No class's name and no string has that in it.")
        }
        Selection::Bitmaps => (words("bitmaps"), "The last dump has no bitmaps."),
    }
}

pub fn list(state: &State) -> Table {
    let Some(leaks) = &state.investigation.leaks else { return without_graph(state) };
    let (subtitle, why_empty) = about(&leaks.holdings, &state.here.subject.selection);
    let list = match state.object_lists.get(&state.here.subject.selection) {
        Some(Some(Ok(list))) => list,
        Some(Some(Err(error))) => return Table { subtitle, ..Table::because(error.to_string()) },
        _ => return Table { subtitle, ..Table::because("Reading…") },
    };
    let row = |line: &ObjectLine| {
        Row::new(Target::Object(line.object), [size(line.retained), size(line.shallow), describe(line).into()])
    };
    Table {
        columns: vec![Column::number("Retained"), Column::number("Shallow"), Column::wide("Object")],
        rows: list.lines.iter().map(row).collect(),
        subtitle,
        footer: and_more(list.count - list.lines.len(), "smaller object"),
        ..Table::because(why_empty)
    }
}

fn of_object(state: &State, table: impl FnOnce(&ObjectView) -> Table) -> Table {
    match state.object() {
        _ if state.investigation.leaks.is_none() => without_graph(state),
        Some(view) => table(view),
        None if state.here.subject.object.is_some() => Table::because("Reading…"),
        None => Table::because("No object is selected."),
    }
}

pub fn values(state: &State) -> Table {
    of_object(state, |view| {
        let row = |(name, value): &(Arc<str>, FieldValue)| match value {
            FieldValue::Object(line) => {
                Row::new(Target::Reference(line.object), [styled(Role::Literal, name), describe(line)])
            }
            FieldValue::Primitive(text) => {
                Row::new(Target::Nothing, [styled(Role::Literal, name), styled(Role::Number, text)])
            }
        };
        let mut rows = Vec::new();
        if let Some(Value::Text(text)) = &view.own.value {
            rows.push(Row::new(
                Target::Nothing,
                [styled(Role::Muted, "text"), styled(Role::String, format!("\"{text}\""))],
            ));
        }
        let always_wraps = !rows.is_empty();
        rows.extend(view.values.iter().map(row));
        let hidden = view.length.map_or(0, |length| length as usize - view.values.len());
        let footer = match view.picture {
            Some(_) => format!("{} saves the picture", state.settings.keymap.label(Action::SavePicture)),
            None if view.values.is_empty() => String::new(),
            None => and_more(hidden, "more element"),
        };
        Table {
            columns: vec![Column::text("Field", 28), Column::wide("Value")],
            subtitle: styled(Role::Text, names::short_class(&view.own.class))
                .and(Role::Muted, format!(" {:#x}", view.own.id)),
            always_wraps,
            rows,
            footer,
            ..Table::because(if hidden > 0 {
                "The dump leaves this array's contents out."
            } else {
                "It has no fields."
            })
        }
    })
}

pub fn referrers(state: &State) -> Table {
    of_object(state, |view| {
        let mut rows = Vec::new();
        for (kind, thread) in &view.roots {
            let thread = styled(Role::Literal, thread.as_deref().unwrap_or_default());
            rows.push(Row::new(Target::Nothing, [styled(Role::Warning, kind.name()), thread]));
        }
        let row = |it: &Referrer| {
            let grip = if it.is_strong || !it.line.is_held { "" } else { "weak " };
            let reference = styled(Role::Muted, grip).and(Role::Literal, it.reference.short());
            Row::new(Target::Reference(it.line.object), [reference, describe(&it.line)])
        };
        rows.extend(view.referrers.iter().map(row));
        Table {
            columns: vec![Column::text("Reference", 36), Column::wide("In")],
            rows,
            footer: and_more(view.referrer_count - view.referrers.len(), "more referrer"),
            ..Table::because("Nothing refers to it.")
        }
    })
}

pub fn path(state: &State) -> Table {
    of_object(state, |view| {
        let Some(route) = &view.route else { return Table::because("None: it is garbage, or only weakly held.") };
        let to_object = |route: &Route, at: usize| route.steps[at].object.map(Target::Reference).unwrap_or_default();
        Table { is_searched: true, ..Table::of_lines(route::rows(route, to_object)) }
    })
}
