//! What nearly every pane is: rows to select, filter and sort.

use std::cmp::Ordering;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

use super::styled::{Styled, Weight};
use crate::report::finding::Target;

#[derive(Default)]
pub struct Table {
    /// With no titles there is no header, and no sorting.
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// Follows the pane's name in its title.
    pub subtitle: Styled,
    /// Why there are no rows.
    pub empty: String,
    /// What is left out, and the key that shows it.
    pub footer: String,
    /// A filter hides rows. A search leaves them, because their order is the content.
    pub is_searched: bool,
    pub always_wraps: bool,
    /// Then a row's further lines are indented by this.
    pub hang: usize,
    /// Its rows are cut at the edge, and never shortened inside.
    pub is_code: bool,
}

#[derive(Clone, Default)]
pub struct Column {
    pub title: String,
    /// The widest that it gets. The one column with none takes the room that is left.
    pub most: Option<usize>,
    pub is_number: bool,
}

impl Column {
    pub fn text(title: &str, most: usize) -> Self {
        Self { title: title.to_owned(), most: Some(most), is_number: false }
    }

    pub fn number(title: &str) -> Self {
        Self { is_number: true, ..Self::text(title, 14) }
    }

    pub fn wide(title: &str) -> Self {
        Self { most: None, ..Self::text(title, 0) }
    }
}

#[derive(Default)]
pub struct Row {
    pub cells: Vec<Cell>,
    pub target: Target,
    /// The selection skips a row that only explains its neighbours.
    pub is_caption: bool,
    /// It keeps its index, which cursors count by.
    pub is_hidden: bool,
    /// It is listed after the others, and keeps its index too.
    pub is_last: bool,
    /// In a table that wraps, it has one line until it is selected.
    pub is_brief: bool,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: Styled,
    /// What it sorts by, where that is not its text.
    pub value: Option<i64>,
}

impl From<Styled> for Cell {
    fn from(text: Styled) -> Self {
        Self { text, value: None }
    }
}

impl Styled {
    pub fn valued(self, value: impl TryInto<i64>) -> Cell {
        Cell { text: self, value: Some(value.try_into().unwrap_or(i64::MAX)) }
    }
}

impl Row {
    pub fn new(target: Target, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self { cells: cells.into_iter().map(Into::into).collect(), target, ..Self::default() }
    }

    pub fn caption(text: Styled) -> Self {
        Self { is_caption: true, ..Self::new(Target::Nothing, [text]) }
    }
}

impl Table {
    /// One untitled column.
    pub fn of_lines(rows: Vec<Row>) -> Self {
        Self { columns: vec![Column::wide("")], rows, ..Self::default() }
    }

    pub fn because(reason: impl Into<String>) -> Self {
        Self { empty: reason.into(), ..Self::default() }
    }

    pub fn without_empty_columns(mut self) -> Self {
        for at in (0..self.columns.len()).rev() {
            if self.columns[at].most.is_some() && self.rows.iter().all(|row| row.cells[at].text.width() == 0) {
                self.columns.remove(at);
                for row in &mut self.rows {
                    row.cells.remove(at);
                }
            }
        }
        self
    }

    /// The widest cell of each column, of the rows that are not hidden.
    fn widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.columns.len()];
        for row in self.rows.iter().filter(|row| !row.is_caption && !row.is_hidden) {
            for ((width, column), cell) in widths.iter_mut().zip(&self.columns).zip(&row.cells) {
                if let Some(most) = column.most {
                    *width = cell.text.width().min(most).max(*width);
                }
            }
        }
        for (width, column) in widths.iter_mut().zip(&self.columns).filter(|(_, column)| !column.title.is_empty()) {
            // There is room for the sort arrow.
            *width = (*width).max(column.title.len() + 1);
        }
        widths
    }

    pub fn listed_rows(&self) -> usize {
        self.rows.iter().filter(|row| !row.is_hidden).count()
    }

    pub fn has_header(&self) -> bool {
        self.columns.iter().any(|column| !column.title.is_empty())
    }
}

/// The user's place in one pane. History restores all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    /// An index into the rows, so the selection stays on its item whatever the order.
    pub row: usize,
    /// The first position shown.
    pub scroll: usize,
    pub shift: usize,
    pub filter: String,
    /// A column, and whether it descends.
    pub sort: Option<(usize, bool)>,
}

/// A table with the order in which its rows show.
#[derive(Default)]
pub struct Listing {
    pub table: Table,
    /// Row indexes, by position.
    pub order: Vec<usize>,
    /// The widest cell of each column.
    pub widths: Vec<usize>,
    /// A hash of what the table was built from.
    pub built_from: u64,
    arranged_for: Option<(String, Option<(usize, bool)>)>,
}

impl Listing {
    pub fn new(table: Table, built_from: u64) -> Self {
        Self { widths: table.widths(), table, built_from, ..Self::default() }
    }

    /// Returns how many rows are hidden now.
    pub fn hide(&mut self, is_hidden: impl Fn(&Row) -> bool) -> usize {
        let mut has_changed = false;
        let mut count = 0;
        for row in &mut self.table.rows {
            let hides = is_hidden(row);
            has_changed |= row.is_hidden != hides;
            row.is_hidden = hides;
            count += usize::from(hides);
        }
        if has_changed {
            self.widths = self.table.widths();
            self.arranged_for = None;
        }
        count
    }

    pub fn arrange(&mut self, cursor: &Cursor) {
        if self.arranged_for.as_ref().is_some_and(|(filter, sort)| *filter == cursor.filter && *sort == cursor.sort) {
            return;
        }
        let rows = &self.table.rows;
        let keeps_all = cursor.filter.is_empty() || self.table.is_searched;
        let is_shown = |&row: &usize| !rows[row].is_hidden && (keeps_all || self.matches(row, &cursor.filter));
        self.order = (0..rows.len()).filter(is_shown).collect();
        self.order.sort_by_key(|&row| rows[row].is_last);
        if let Some((column, descends)) = cursor.sort {
            let compare = |a: &usize, b: &usize| compare(rows[*a].cells.get(column), rows[*b].cells.get(column));
            self.order.sort_by(|a, b| if descends { compare(b, a) } else { compare(a, b) });
        }
        self.arranged_for = Some((cursor.filter.clone(), cursor.sort));
    }

    pub fn position(&self, cursor: &Cursor) -> Option<usize> {
        self.order.iter().position(|&row| row == cursor.row)
    }

    pub fn selected(&self, cursor: &Cursor) -> Option<&Row> {
        self.position(cursor).map(|_| &self.table.rows[cursor.row])
    }

    pub fn matches(&self, row: usize, filter: &str) -> bool {
        let cells = self.table.rows[row].cells.iter().zip(&self.table.columns).filter(|(_, column)| !column.is_number);
        let is_match = |text: &Styled| {
            if self.is_literal(text) {
                !literal_positions(&text.plain(), filter).is_empty()
            } else {
                is_subsequence(filter, text.0.iter().flat_map(|span| span.text.chars()))
            }
        };
        cells.into_iter().any(|(cell, _)| is_match(&cell.text))
    }

    /// Names are matched loosely. A sentence would match nearly anything that way.
    fn is_literal(&self, text: &Styled) -> bool {
        self.table.is_searched
            || text.0.iter().flat_map(|span| span.text.bytes()).filter(|&byte| byte == b' ').nth(3).is_some()
    }

    /// The characters of a cell that the filter matched.
    pub fn positions(&self, text: &Styled, filter: &str) -> Vec<usize> {
        match (filter, self.is_literal(text)) {
            ("", _) => Vec::new(),
            (_, true) => literal_positions(&text.plain(), filter),
            (_, false) => fuzzy(&text.plain(), filter).map(|(_, positions)| positions).unwrap_or_default(),
        }
    }
}

fn compare(a: Option<&Cell>, b: Option<&Cell>) -> Ordering {
    fn letters(cell: Option<&Cell>) -> impl Iterator<Item = u8> {
        let spans = cell.into_iter().flat_map(|cell| &cell.text.0).filter(|span| span.weight != Weight::Qualifier);
        spans.flat_map(|span| span.text.bytes()).map(|byte| byte.to_ascii_lowercase())
    }
    let value = |cell: Option<&Cell>| cell.and_then(|cell| cell.value);
    value(a).cmp(&value(b)).then_with(|| if value(a).is_some() { Ordering::Equal } else { letters(a).cmp(letters(b)) })
}

/// A score, and the matched characters. Smart case.
pub fn fuzzy(text: &str, pattern: &str) -> Option<(i64, Vec<usize>)> {
    SkimMatcherV2::default().smart_case().fuzzy_indices(text, pattern)
}

/// Whether [`fuzzy`] would match, without the cost of scoring.
fn is_subsequence(pattern: &str, mut text: impl Iterator<Item = char>) -> bool {
    let minds_case = pattern.contains(char::is_uppercase);
    pattern.chars().all(|wanted| text.any(|c| c == wanted || (!minds_case && c.to_ascii_lowercase() == wanted)))
}

fn literal_positions(text: &str, pattern: &str) -> Vec<usize> {
    let text = if pattern.contains(char::is_uppercase) { text.to_owned() } else { text.to_ascii_lowercase() };
    let starts = text.match_indices(pattern).map(|(at, _)| text[..at].chars().count());
    starts.flat_map(|start| start..start + pattern.chars().count()).collect()
}
