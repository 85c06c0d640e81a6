//! What the selected finding says beyond its sentence: the line to change and what to try, and then its evidence.

use super::{Pane, findings};
use crate::base::text::Prose;
use crate::report::answer::Line;
use crate::report::finding::{Finding, Target};
use crate::tui::action::Action;
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::theme::Role;

const ROWS_OF_A_NOTE: usize = 3;

#[derive(Default)]
pub struct Card {
    /// What the first screen must show.
    pub first: Vec<Styled>,
    /// The rest, in pieces that are shown whole or not at all.
    pub more: Vec<Vec<Styled>>,
    /// It has a line to change, so the rest can wait for a key.
    pub is_an_answer: bool,
}

impl Card {
    /// The columns for its text in an area of this width, which has a rule at its left if it is beside the list.
    pub fn room(width: u16, is_beside: bool) -> usize {
        usize::from(width).saturating_sub(2 + usize::from(is_beside))
    }

    pub fn of_selected(state: &State, width: usize) -> Self {
        let Some(finding) = state.finding() else { return Self::default() };
        let mut card = Self::of(state, finding, width, ROWS_OF_A_NOTE);
        if let Some(view) = findings::other_view(state, finding).filter(|_| state.here.focus == Pane::Findings) {
            let key = state.settings.keymap.label(Action::Open);
            card.first.push(styled(Role::Key, key).and(Role::Muted, format!(" opens it in the {} view", view.name())));
        }
        card
    }

    pub fn of(state: &State, finding: &Finding, width: usize, rows_of_a_note: usize) -> Self {
        let (line, advice) = match (&finding.answer, &finding.target) {
            (Some(answer), _) => (answer.line.clone(), answer.advice.clone()),
            (None, &Target::Group(group)) if group == state.here.subject.group => answer_of_the_group(state),
            _ => (None, Vec::new()),
        };
        let mut first = line.as_ref().map(|line| line_rows(line, width)).unwrap_or_default();
        first.extend(headed("What to try", &advice, width).concat());
        if let Some(note) = &finding.note {
            let lines = note.lines().flat_map(|line| styled(Role::Warning, line).wrap(width, 0));
            first.push(styled(Role::Header, "Your note"));
            first.extend(lines.take(rows_of_a_note));
        }
        let more = finding.details.iter().flat_map(|(heading, sentences)| headed(heading, sentences, width)).collect();
        Self { first, more, is_an_answer: line.is_some() && !advice.is_empty() }
    }

    pub fn len(&self) -> usize {
        self.first.len() + self.more.iter().map(Vec::len).sum::<usize>()
    }

    /// As much as fits.
    pub fn rows(self, height: usize) -> Vec<Styled> {
        let mut rows = self.first;
        for piece in self.more {
            if rows.len() + piece.len() > height && !rows.is_empty() {
                break;
            }
            rows.extend(piece);
        }
        rows.truncate(height);
        rows
    }
}

/// That of the report whose stack the Groups view shows.
pub fn answer_of_the_group(state: &State) -> (Option<Line>, Vec<Prose>) {
    let Some(Ok(report)) = state.previewed.as_ref().and_then(|previewed| previewed.report.as_ref()) else {
        return (None, Vec::new());
    };
    let place = state.group().filter(|_| state.here.subject.member == 0).and_then(|group| group.place.as_ref());
    let line = match report.line() {
        Some(Line::Apps { code, .. }) => Some(Line::of_the_app(code, place)),
        other => other,
    };
    (line, report.verdict.advice.clone())
}

/// A path is shortened to one row, and a sentence wraps.
pub fn line_rows(line: &Line, width: usize) -> Vec<Styled> {
    let heading = styled(Role::Header, "Line to change  ");
    let Some(place) = line.place().filter(|place| !place.stale) else {
        return heading.then((&line.words()).into()).wrap(width, 2);
    };
    let path = Styled::default().path(Role::Literal, &place.spot());
    let beside = width.saturating_sub(heading.width()).max(1);
    let mut rows = if path.least_width() <= beside {
        vec![heading.then(path.fit(beside))]
    } else {
        vec![heading, styled(Role::Text, "  ").then(path.fit(width.saturating_sub(2).max(1)))]
    };
    rows.extend(
        place
            .guess()
            .into_iter()
            .flat_map(|guess| styled(Role::Warning, format!("  {}", guess.plain())).wrap(width, 2)),
    );
    rows
}

/// A piece for each sentence. The heading goes with the first.
fn headed(heading: &str, sentences: &[Prose], width: usize) -> Vec<Vec<Styled>> {
    let bullet = |sentence: &Prose| styled(Role::Muted, "• ").then(sentence.into()).wrap(width, 2);
    let mut pieces: Vec<_> = sentences.iter().map(bullet).collect();
    if let Some(first) = pieces.first_mut() {
        first.insert(0, styled(Role::Header, heading));
    }
    pieces
}
