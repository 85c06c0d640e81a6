//! The ranked findings, and the selected one's evidence.

use crate::base::text::Prose;
use crate::report::answer::Line;
use crate::report::finding::{Finding, Rank};
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Column, Row, Table};
use crate::tui::theme::Role;

pub fn table(state: &State) -> Table {
    let row = |finding: &Finding| {
        let (role, symbol) = match finding.rank {
            Rank::Answer => (Role::Danger, '●'),
            Rank::Problem => (Role::Warning, '▲'),
            Rank::Lead => (Role::Good, '○'),
            Rank::Context => (Role::Muted, '·'),
        };
        Row::new(
            finding.target.clone(),
            [styled(role, format!("{symbol} {}", finding.label)), Styled::from(&finding.title)],
        )
    };
    let empty = match state.loading {
        Some(_) => "Reading the evidence…",
        None if state.request.evidence.is_empty() => "Nothing has been captured yet.",
        None => "Nothing was found in the evidence.",
    };
    Table {
        columns: vec![Column::text("", 13), Column::wide("")],
        rows: state.findings.iter().map(row).collect(),
        always_wraps: true,
        ..Table::because(empty)
    }
}

pub fn details(finding: &Finding, width: usize) -> Vec<Styled> {
    let mut lines = Vec::new();
    let note = finding.note.iter().flat_map(|note| note.lines()).map(Prose::from).collect();
    let mut all = vec![("Your note", note)];
    if let Some(answer) = &finding.answer {
        all.push(("Line to change", answer.line.iter().map(Line::sentence).collect()));
        all.push(("What to try", answer.advice.clone()));
    }
    all.retain(|(_, sentences): &(_, Vec<Prose>)| !sentences.is_empty());
    for (heading, sentences) in all.iter().chain(&finding.details) {
        lines.push(styled(Role::Header, heading));
        lines.extend(
            sentences.iter().flat_map(|sentence| styled(Role::Muted, "• ").then(sentence.into()).wrap(width, 2)),
        );
    }
    lines
}
