//! The view's own findings, the most important first, and after them the top one of each other view.

use super::View;
use crate::base::text::{Prose, counted};
use crate::report::finding::{Finding, FindingKey, Origin, Rank};
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Column, Row, Table};
use crate::tui::theme::Role;

/// A longer sentence gives way to its short title. The chain's pane and `d` have the rest.
const LONGEST_SENTENCE: usize = 200;

pub fn table(state: &State) -> Table {
    let mut others = Vec::new();
    let mut row = |finding: &Finding| {
        let Some(view) = other_view(state, finding) else { return own_row(finding) };
        let is_the_top = !others.contains(&view);
        others.push(view);
        // What joins the report to other evidence is about the report too.
        let is_joined = matches!(finding.key, FindingKey::TraceJoined | FindingKey::HeapJoined);
        let is_listed = is_the_top || (is_joined && state.here.view == View::Freeze);
        let cells = [styled(Role::Muted, format!("→ {}", view.name())), Styled::from(short_title(finding))];
        Row { is_hidden: !is_listed, is_last: true, is_brief: true, ..Row::new(finding.target.clone(), cells) }
    };
    let empty = match state.loading {
        Some(_) => "Reading the evidence…",
        None if state.request.evidence.is_empty() => "Nothing has been captured yet.",
        None => "Nothing was found in the evidence.",
    };
    Table {
        columns: vec![Column::text("", 13), Column::wide("")],
        rows: state.findings.iter().map(&mut row).collect(),
        subtitle: doubts(state),
        always_wraps: true,
        ..Table::because(empty)
    }
}

/// The view that it belongs to, if that is not the one on screen.
pub fn other_view(state: &State, finding: &Finding) -> Option<View> {
    let origin = finding.key.origin().filter(|&origin| Some(origin) != state.here.view.origin())?;
    Some(match origin {
        Origin::Report => View::Freeze,
        Origin::Groups => View::Groups,
        Origin::Traces => View::Trace,
        Origin::Heap => View::Heap,
    })
}

fn own_row(finding: &Finding) -> Row {
    let (role, symbol) = match finding.rank {
        Rank::Answer => (Role::Danger, '●'),
        Rank::Problem => (Role::Warning, '▲'),
        Rank::Lead => (Role::Good, '○'),
        Rank::Context => (Role::Muted, '·'),
    };
    let is_long = finding.title.plain().chars().count() > LONGEST_SENTENCE;
    let title = if is_long { short_title(finding) } else { &finding.title };
    let cells = [styled(role, format!("{symbol} {}", finding.label)), Styled::from(title)];
    Row { is_brief: finding.rank > Rank::Problem, ..Row::new(finding.target.clone(), cells) }
}

fn short_title(finding: &Finding) -> &Prose {
    finding.answer.as_ref().map_or(&finding.title, |answer| &answer.short_title)
}

/// A small screen lists only the selected finding, and must still say that there is reason to doubt it.
fn doubts(state: &State) -> Styled {
    let is_a_doubt = |finding: &&Finding| {
        let is_unread = matches!(finding.key, FindingKey::Unread { .. } | FindingKey::UnreadReports);
        is_unread || (finding.key.is_a_warning() && other_view(state, finding).is_none())
    };
    match state.findings.iter().filter(is_a_doubt).count() {
        0 => Styled::default(),
        count => styled(Role::Warning, counted(count, "warning")),
    }
}
