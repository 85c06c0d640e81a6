//! A table's rows, set in columns.

use super::GUTTER;
use crate::tui::panes::Pane;
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Cursor, Listing};
use crate::tui::theme::Role;

const GAP: usize = 1;

/// A listing's rows, set in columns for one width.
pub struct Grid<'a> {
    listing: &'a Listing,
    cursor: &'a Cursor,
    /// A column that there is no room for has width 0.
    pub widths: Vec<usize>,
    room: usize,
    wraps: bool,
}

impl<'a> Grid<'a> {
    pub fn new(state: &'a State, pane: Pane, listing: &'a Listing, width: u16) -> Self {
        let columns = &listing.table.columns;
        let room = usize::from(width).saturating_sub(GUTTER);
        let mut widths = listing.widths.clone();
        let wide = columns.iter().position(|column| column.most.is_none());
        let used = |widths: &[usize]| {
            (0..widths.len()).filter(|&at| Some(at) != wide && widths[at] > 0).map(|at| widths[at] + GAP).sum::<usize>()
        };
        if let Some(first) = widths.first_mut().filter(|_| wide.is_some_and(|wide| wide > 0)) {
            *first = (*first).min((room / 4).max(if room > 50 { 18 } else { 13 }));
        }
        // The wide column holds the name, so the others give way to it, from the right.
        let least = wide.map_or(0, |_| (room * 2 / 5).min(32));
        for at in (1..widths.len()).rev().filter(|&at| Some(at) != wide) {
            if used(&widths) + least > room && wide.is_some() {
                widths[at] = 0;
            }
        }
        if let Some(wide) = wide {
            widths[wide] = room.saturating_sub(used(&widths));
        }
        Self { listing, cursor: state.cursor(pane), widths, room, wraps: state.wraps || listing.table.always_wraps }
    }

    /// One line, or several if the row wraps.
    pub fn lines(&self, row: usize) -> Vec<Styled> {
        let is_selected = row == self.cursor.row;
        let row = &self.listing.table.rows[row];
        let mut cells: Vec<_> = row
            .cells
            .iter()
            .map(|cell| cell.text.clone().with_matches(&self.listing.positions(&cell.text, &self.cursor.filter)))
            .collect();
        let last = cells.len().saturating_sub(1);
        let rest = cells.pop().unwrap_or_default();
        let mut start = Styled::default();
        for (at, cell) in cells.into_iter().enumerate() {
            start = self.append(start, at, cell);
        }
        if !row.is_caption && self.listing.table.columns.get(last).is_some_and(|column| column.most.is_some()) {
            return vec![self.append(start, last, rest)];
        }
        let indent = start.width();
        let room = self.room.saturating_sub(start.width());
        if !self.wraps || (row.is_brief && !is_selected) {
            let rest = rest.split_at(self.cursor.shift).1;
            return vec![start.then(if self.listing.table.is_code { rest.cut(room) } else { rest.fit(room) })];
        }
        let hang = if self.listing.table.always_wraps { self.listing.table.hang } else { 4 };
        let starts = std::iter::once(start).chain(std::iter::repeat(blank(indent)));
        starts.zip(rest.wrap(room, hang)).map(|(start, line)| start.then(line)).collect()
    }

    pub fn append(&self, line: Styled, column: usize, cell: Styled) -> Styled {
        let Some(&width) = self.widths.get(column).filter(|&&width| width > 0) else { return line };
        let cell = cell.fit(width);
        let padding = width.saturating_sub(cell.width());
        if self.listing.table.columns[column].is_number {
            line.then(blank(padding)).then(cell).then(blank(GAP))
        } else {
            line.then(cell).then(blank(padding + GAP))
        }
    }

    pub fn column_at(&self, x: usize) -> Option<usize> {
        let mut end = GUTTER;
        self.widths.iter().position(|&width| {
            end += if width > 0 { width + GAP } else { 0 };
            x < end
        })
    }

    /// The lines that its rows take, counted no further than `most`.
    pub fn height(&self, most: usize) -> usize {
        let rows = self.listing.order.iter().take(most);
        if self.wraps { rows.map(|&row| self.lines(row).len()).sum::<usize>().min(most) } else { rows.len() }
    }

    /// The rows on screen from the cursor's scroll, once for each line. Half a sentence misleads, so a row that does
    /// not fit is left out, unless it is the first or the selected one.
    pub fn visible(&self, height: usize) -> Vec<(usize, Styled)> {
        let mut visible = Vec::new();
        for &row in self.listing.order.iter().skip(self.cursor.scroll).take(height) {
            let lines = self.lines(row);
            if visible.len() + lines.len() > height && !visible.is_empty() && row != self.cursor.row {
                break;
            }
            visible.extend(lines.into_iter().map(|line| (row, line)));
        }
        visible.truncate(height);
        visible
    }
}

fn blank(width: usize) -> Styled {
    styled(Role::Text, " ".repeat(width))
}
