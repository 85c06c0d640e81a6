//! The threads that were doing something, and the selected one's stack.

use crate::anr::roles::ThreadRole;
use crate::anr::verdict::Cause;
use crate::base::text::counted;
use crate::code::frame::{Frame, Retraced};
use crate::code::names;
use crate::code::ownership::Owner;
use crate::report::anr::{AnrReport, FrameView, ThreadView};
use crate::report::finding::Target;
use crate::tui::action::Action;
use crate::tui::panes::Pane;
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Column, Row, Table};
use crate::tui::theme::Role;

/// Thousands of rows take too long to build for one key, so the idle threads' are only hidden. A finding can point at
/// an idle thread, which is then listed though its kind is not.
pub fn show_or_hide_idle(state: &mut State) {
    let (Some(report), Some(listing)) = (state.investigation.anr(), state.listings.get_mut(&Pane::Threads)) else {
        return;
    };
    let selected = state.here.subject.thread;
    let is_hidden = |row: &Row| match row.target {
        Target::Thread { thread, .. } => {
            !state.shows_idle && thread != selected && report.all[thread].role == ThreadRole::Idle
        }
        _ => false,
    };
    let hidden = listing.hide(is_hidden);
    let key = state.settings.keymap.label(Action::ShowIdle);
    listing.table.footer =
        if hidden > 0 { format!("{}, {key} shows them", counted(hidden, "idle thread")) } else { String::new() };
}

pub fn table(report: &AnrReport) -> Table {
    let mut threads: Vec<_> = report.all.iter().map(AsRef::as_ref).collect();
    threads.sort_by_cached_key(|thread: &&ThreadView| {
        (thread.role, thread.nearest_frame().map_or(Owner::Platform, |view| view.owner))
    });
    let mut columns =
        vec![Column::text("Thread", 32), Column::number("Tid"), Column::text("Is", 10), Column::wide("At")];
    if threads.iter().any(|thread| thread.cpu_ms.is_some()) {
        columns.push(Column::number("CPU"));
    }
    Table {
        rows: threads.into_iter().map(|thread| row(thread, columns.len())).collect(),
        columns,
        ..Table::because("The file holds no stacks.")
    }
}

fn row(thread: &ThreadView, columns: usize) -> Row {
    let (role, word) = match thread.role {
        ThreadRole::Root => (Role::Danger, "root"),
        ThreadRole::Deadlocked => (Role::Danger, "deadlocked"),
        ThreadRole::Remote => (Role::Library, "remote"),
        _ if thread.idle => (Role::Muted, "idle"),
        _ if thread.wants.is_some() => (Role::Warning, "blocked"),
        _ if thread.doing.is_at_work() => (Role::Good, "working"),
        _ if thread.doing.cause() == Cause::Unknown => (Role::Muted, "unclear"),
        _ => (Role::Warning, "waiting"),
    };
    let at = match (thread.line_to_change().map(|at| &thread.stack[at]), &thread.channel) {
        _ if thread.idle => styled(Role::Muted, thread.doing),
        (Some(view), _) => frame_text(view, false),
        (None, Some(channel)) => styled(Role::Text, channel),
        (None, None) => styled(Role::Text, thread.doing),
    };
    let tid = styled(Role::Muted, thread.tid.map(|tid| tid.to_string()).unwrap_or_default())
        .valued(thread.tid.unwrap_or(u32::MAX));
    let cpu = styled(Role::Muted, thread.cpu_time()).valued(thread.cpu_ms.unwrap_or(0));
    let cells =
        [Styled::default().thread(Role::Text, &thread.name).into(), tid, styled(role, word).into(), at.into(), cpu];
    Row::new(thread.target(), cells.into_iter().take(columns))
}

pub fn stack(state: &State) -> Table {
    let Some(thread) = state.thread() else { return Table::because("No thread is selected.") };
    let mut rows = Vec::new();
    for (at, view) in thread.stack.iter().enumerate() {
        let placed = styled(Role::Good, if view.place.is_some() { "≡ " } else { "  " });
        rows.push(Row::new(
            Target::Thread { thread: thread.index, frame: Some(at) },
            [placed.then(stack_text(view, state.shows_raw_names))],
        ));
        let alternatives = retraced(view).into_iter().flat_map(|retraced| &retraced.alternatives);
        rows.extend(alternatives.map(|other| Row::caption(styled(Role::Warning, format!("    or {other}")))));
        let note =
            |(lock, holder)| Row::caption(styled(Role::Warning, format!("    {lock}")).kept(Role::Warning, holder));
        rows.extend(thread.notes_under(at).map(note));
    }
    let process = thread.process.as_ref().map(|process| format!(" in {process}")).unwrap_or_default();
    Table {
        subtitle: styled(Role::Literal, &thread.name).and(Role::Text, process + &thread.state.after_a_comma()),
        empty: match &thread.channel {
            Some(channel) => format!("No stack was dumped. The kernel says that it waits in {channel}."),
            None => "The dump has no frames for this thread.".to_owned(),
        },
        is_searched: true,
        ..Table::of_lines(rows)
    }
}

fn retraced(view: &FrameView) -> Option<&Retraced> {
    view.frame.java()?.retraced.as_deref()
}

fn stack_text(view: &FrameView, is_raw: bool) -> Styled {
    let text = retraced(view)
        .filter(|_| is_raw)
        .map_or_else(|| frame_text(view, true), |retraced| styled(Role::Text, &retraced.raw));
    styled(Role::Warning, if view.is_inlined() { "inlined " } else { "" }).then(text)
}

pub fn frame_text(view: &FrameView, with_package: bool) -> Styled {
    let role = match view.owner {
        Owner::App => Role::App,
        Owner::Library => Role::Library,
        Owner::Platform => Role::Platform,
    };
    match &view.frame {
        Frame::Java(frame) if with_package => {
            // An obfuscated class is nothing without its package.
            let is_obfuscated = names::is_minified(frame.class());
            let member = if is_obfuscated { &frame.symbol } else { names::short_member(&frame.symbol) };
            let package = &frame.symbol[..frame.symbol.len() - member.len()];
            let location = format!("({})", frame.location());
            Styled::default().qualifier(package).member(role, member, &location).and(Role::Muted, location)
        }
        Frame::Native(frame) if with_package => {
            let address =
                frame.address.filter(|_| frame.function.is_none()).map(|it| format!("+{it:#x}")).unwrap_or_default();
            let location = frame.location().map(|location| format!("({location})")).unwrap_or_default();
            let guess = if view.frame.symbolicated().is_some_and(|it| it.is_guess) { " a guess" } else { "" };
            styled(role, frame.name().unwrap_or("???"))
                .kept(Role::Muted, format!("{location} [{}{address}]", frame.library()))
                .kept(Role::Warning, guess)
        }
        frame => {
            let brief = frame.brief();
            let (name, location) = brief.split_at(brief.rfind('(').unwrap_or(brief.len()));
            Styled::default().member(role, name, location).and(role, location)
        }
    }
}
