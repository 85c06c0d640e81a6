//! A pane: its border, its header and its rows.

use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Block, Borders, Widget};

use super::{Canvas, timeline};
use crate::tui::action::Action;
use crate::tui::layout::{self, GUTTER, Grid};
use crate::tui::panes::card::Card;
use crate::tui::panes::{Pane, source};
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Cursor, Listing};
use crate::tui::theme::Role;
use crate::tui::topics;

impl Canvas<'_> {
    pub(super) fn pane(&mut self, pane: Pane, area: Rect) {
        let state = self.state;
        let Some(listing) = state.listings.get(&pane) else { return };
        let cursor = state.cursor(pane);
        let is_focused = state.here.focus == pane;
        let number = state.here.view.panes().iter().position(|&known| known == pane).map_or(0, |at| at + 1);
        let mut title = styled(Role::Key, number)
            .and(if is_focused { Role::Title } else { Role::Text }, format!(" {}", pane.name()));
        if !listing.table.subtitle.0.is_empty() {
            title = title.and(Role::Muted, " · ").then(listing.table.subtitle.clone());
        }
        let has_lanes = state.lanes.get(state.here.subject.viewport.run).is_some_and(|lanes| !lanes.is_empty());
        if let Some(traces) = state.investigation.traces.as_ref().filter(|_| pane == Pane::Timeline && has_lanes) {
            let search = if cursor.filter.is_empty() { String::new() } else { format!("/{}", cursor.filter) };
            self.frame(area, is_focused, title, [timeline::legend(), styled(Role::Match, search)]);
            return self.timeline(traces, layout::inside(area), is_focused);
        }
        let [header, rows, details] = layout::parts(state, pane, area);
        let grid = Grid::new(state, pane, listing, rows.width);
        let is_all_shown = grid.height(usize::from(rows.height) + 1) <= rows.height.into();
        let notes = [styled(Role::Warning, &listing.table.footer), count(listing, cursor, is_all_shown)];
        self.frame(area, is_focused, title, notes);
        if listing.order.is_empty() {
            let reason = if listing.table.rows.is_empty() {
                &listing.table.empty
            } else if cursor.filter.is_empty() {
                "Every row is hidden."
            } else {
                "Nothing matches the filter."
            };
            let inside = layout::inside(area).inner(Margin::new(1, 0));
            return self.lines(inside, &styled(Role::Text, reason).wrap(inside.width.into(), 0));
        }
        self.line(header, 0, &column_titles(&grid, listing, cursor));
        self.rows(pane, &grid, rows);
        match state.object().and_then(|view| view.picture.as_ref()) {
            Some(picture) if pane == Pane::Values => self.picture(picture, details),
            _ if pane == Pane::Source => {
                let area = details.inner(Margin::new(1, 0));
                self.lines(area, &source::notes(state, area.width));
            }
            _ if pane == Pane::Findings => self.card(details, details.x > rows.x),
            _ => {}
        }
    }

    fn rows(&mut self, pane: Pane, grid: &Grid, area: Rect) {
        let state = self.state;
        let selected = state.cursor(pane).row;
        let is_focused = state.here.focus == pane;
        let shown = state.shown_line().filter(|_| pane == Pane::Source);
        let line_of_frame = shown.as_ref().and_then(|shown| shown.line);
        let mut previous = None;
        for (y, (row, line)) in grid.visible(area.height.into()).into_iter().enumerate() {
            let is_first_line = previous.replace(row) != Some(row);
            let is_line_of_frame = line_of_frame == Some(row as u32 + 1);
            let pointer = match is_first_line {
                true if is_line_of_frame && shown.as_ref().is_some_and(|shown| !shown.is_sure) => {
                    styled(Role::Warning, '?')
                }
                true if is_line_of_frame => styled(Role::Danger, '▶'),
                true if row == selected && pane != Pane::Source => styled(Role::Key, '›'),
                _ => styled(Role::Text, ' '),
            };
            let topic = topics::of_row(state, pane, row).filter(|_| is_first_line);
            let note = topic.and_then(|topic| state.investigation.note(&topic));
            let line =
                pointer.and(Role::Warning, note.map_or(" ", |note| if note.marked { "★" } else { "✎" })).then(line);
            // A whole finding in reverse video would lose the colours that make it readable at a glance.
            if row == selected && is_focused && pane == Pane::Findings {
                self.line(area, y, &line);
                let label = Rect { width: area.width.min((GUTTER + grid.widths[0]) as u16), ..area };
                self.clear(Rect { y: label.y + y as u16, height: 1, ..label });
                self.selection(label, y, line);
            } else if row == selected && is_focused {
                self.selection(area, y, line);
            } else {
                self.line(area, y, &line);
            }
            if is_line_of_frame && !(row == selected && is_focused) {
                self.buffer.set_style(Rect { y: area.y + y as u16, height: 1, ..area }, self.style(Role::MarkedLine));
            }
        }
    }

    fn card(&mut self, area: Rect, is_beside: bool) {
        let rule = Block::new()
            .borders(if is_beside { Borders::LEFT } else { Borders::NONE })
            .border_style(self.style(Role::Border));
        let inside = rule.inner(area).inner(Margin::new(1, 0));
        rule.render(area, self.buffer);
        let card = Card::of_selected(self.state, Card::room(area.width, is_beside));
        let is_answer_cut = card.first.len() > inside.height.into();
        let has_more = card.len() > inside.height.into() && !area.is_empty();
        self.lines(inside, &card.rows(inside.height.into()));
        if has_more {
            let key = self.state.settings.keymap.label(Action::Details);
            let what = if is_answer_cut { "the rest" } else { "all the evidence" };
            // On the pane's lower border, clear of the count at its right.
            let foot = Rect { y: area.bottom(), height: 1, width: area.width.saturating_sub(12), ..area };
            if foot.y < layout::bands(self.state.screen)[1].bottom() {
                self.label(foot, 0, styled(Role::Key, key).and(Role::Muted, format!(" shows {what}")));
            }
        }
    }
}

fn column_titles(grid: &Grid, listing: &Listing, cursor: &Cursor) -> Styled {
    listing.table.columns.iter().enumerate().fold(styled(Role::Text, " ".repeat(GUTTER)), |line, (at, column)| {
        let title = match cursor.sort {
            Some((sorted, descends)) if sorted == at => {
                styled(Role::Title, format!("{}{}", column.title, if descends { '▼' } else { '▲' }))
            }
            _ => styled(Role::Header, &column.title),
        };
        grid.append(line, at, title)
    })
}

/// `/query 12/318` under a filter; else the position, when there is more than fits.
fn count(listing: &Listing, cursor: &Cursor, is_all_shown: bool) -> Styled {
    if cursor.filter.is_empty() {
        let total = listing.order.len();
        let position = listing.position(cursor).filter(|_| !is_all_shown);
        return position.map(|at| styled(Role::Muted, format!("{} of {total}", at + 1))).unwrap_or_default();
    }
    let total = listing.table.listed_rows();
    let matched = if listing.table.is_searched {
        (0..total).filter(|&row| listing.matches(row, &cursor.filter)).count()
    } else {
        listing.order.len()
    };
    styled(Role::Match, format!("/{}", cursor.filter)).and(Role::Text, format!(" {matched}/{total}"))
}
