//! Where each pane goes, at any size. Scrolling and the mouse use the same answers as drawing.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::panes::{self, Pane, View};
use super::state::State;
use super::styled::Styled;
use super::table::{Cursor, Listing};
use crate::report::finding::Target;

/// Columns before a row's first cell: one for the selection, one for a mark.
pub const GUTTER: usize = 2;
const GAP: usize = 1;
/// Findings and their evidence stand side by side from this width.
const SIDE_BY_SIDE: u16 = 116;

/// The header, the panes and the hint line. A tiny screen is all panes.
pub fn bands(screen: Rect) -> [Rect; 3] {
    Layout::vertical([Length((screen.height >= 8).into()), Fill(1), Length((screen.height >= 3).into())]).areas(screen)
}

pub fn panes(state: &State) -> Vec<(Pane, Rect)> {
    let area = bands(state.screen)[1];
    let focus = state.here.focus;
    let Rect { width, height, .. } = state.screen;
    let Some(pair) = pair(state).filter(|_| !state.is_zoomed) else { return vec![(focus, area)] };
    if has_room_for_all(state.screen) {
        grid(state, area)
    } else if width >= 120 && height < 24 {
        pair.into_iter().zip(Layout::horizontal([Fill(1); 2]).areas::<2>(area)).collect()
    } else if width >= 60 && height >= 20 {
        column(state, &pair.map(|pane| (pane, 1)), area)
    } else {
        vec![(focus, area)]
    }
}

fn has_room_for_all(screen: Rect) -> bool {
    screen.width >= 120 && screen.height >= 30
}

/// A group's facts have a pane of their own.
fn shows_details(state: &State) -> bool {
    let is_a_group = state.finding().is_some_and(|finding| matches!(finding.target, Target::Group(_)));
    !(is_a_group && state.here.view == View::Groups && has_room_for_all(state.screen) && !state.is_zoomed)
}

/// The focused pane and the one that goes best with it, in their order.
fn pair(state: &State) -> Option<[Pane; 2]> {
    let view = state.here.view;
    let focus = state.here.focus;
    let panes = view.panes();
    let before = panes.iter().position(|&pane| pane == focus)?.checked_sub(1).map(|at| panes[at]);
    let has_source = state.here.subject.source.is_some();
    match focus {
        Pane::Findings
            if view == View::Heap && matches!(state.finding().map(|it| &it.target), Some(Target::Suspect(_))) =>
        {
            Some([focus, Pane::Path])
        }
        Pane::Findings => Some([focus, *panes.get(1)?]),
        Pane::Timeline | Pane::Detectors => Some([Pane::Timeline, Pane::Detectors]),
        Pane::Waits if has_source => Some([focus, Pane::Source]),
        Pane::Waits => Some([focus, Pane::Timeline]),
        Pane::Example | Pane::About => Some([Pane::Groups, focus]),
        Pane::Chain if has_source => Some([focus, Pane::Source]),
        _ => view.inside(focus).map(|inside| [focus, inside]).or(before.map(|before| [before, focus])),
    }
}

/// A pane, and its share of a column.
type Weighted = (Pane, u16);

fn grid(state: &State, area: Rect) -> Vec<(Pane, Rect)> {
    let [top, rest] = Layout::vertical([Length((area.height * 3 / 10).min(14)), Fill(1)]).areas(area);
    let has_any_source = state.investigation.anr().is_some_and(|report| !report.places.is_empty());
    let (left, right): (&[Weighted], &[Weighted]) = match state.here.view {
        View::Groups => {
            let [top, rest] = Layout::vertical([Length((area.height / 5).min(9)), Fill(1)]).areas(area);
            let count = state.listings.get(&Pane::Groups).map_or(0, |listing| listing.table.rows.len());
            let [groups, below] =
                Layout::vertical([Length((count.min(100) as u16 + 3).min(rest.height / 2)), Fill(1)]).areas(rest);
            let [left, about] = Layout::horizontal([Fill(1); 2]).areas(below);
            let left = column(state, &[(Pane::Example, 2), (Pane::Members, 1)], left);
            return [vec![(Pane::Findings, top), (Pane::Groups, groups), (Pane::About, about)], left].concat();
        }
        View::Device => {
            return [vec![(Pane::Findings, top)], column(state, &[(Pane::Memory, 1), (Pane::Captures, 1)], rest)]
                .concat();
        }
        View::Start => return vec![(Pane::Offers, area)],
        View::Sql => return vec![(Pane::Findings, top), (Pane::Result, rest)],
        View::Trace => {
            let above = column(state, &[(Pane::Waits, 1), (Pane::Timeline, 3), (Pane::Detectors, 2)], rest);
            let [rows, source] = Layout::horizontal([Fill(1); 2]).areas(above[2].1);
            return vec![(Pane::Findings, top), above[0], above[1], (Pane::Detectors, rows), (Pane::Source, source)];
        }
        View::Heap => (
            &[(Pane::Classes, 1)],
            &[
                (Pane::Holders, 1),
                (Pane::Path, 1),
                (Pane::Source, if state.here.subject.source.is_some() { 2 } else { 0 }),
            ],
        ),
        View::Objects => (&[(Pane::Objects, 2), (Pane::ObjectPath, 1)], &[(Pane::Values, 3), (Pane::Referrers, 1)]),
        View::Freeze if has_any_source => {
            (&[(Pane::Chain, 1), (Pane::Threads, 4), (Pane::Stack, 5)], &[(Pane::Source, 1)])
        }
        View::Freeze => (&[(Pane::Chain, 1), (Pane::Threads, 1)], &[(Pane::Stack, 1), (Pane::Source, 0)]),
    };
    let [left_area, right_area] = Layout::horizontal([Fill(1); 2]).areas(rest);
    [vec![(Pane::Findings, top)], column(state, left, left_area), column(state, right, right_area)].concat()
}

/// Panes one above the other, by weight. A chain or a path takes the rows that it needs, and weight 0 only a strip.
fn column(state: &State, panes: &[Weighted], area: Rect) -> Vec<(Pane, Rect)> {
    let constraint = |&(pane, weight): &(Pane, u16)| match (pane, state.listings.get(&pane)) {
        (Pane::Chain | Pane::Path | Pane::ObjectPath, Some(listing)) => {
            Length((listing.order.len().clamp(2, 100) as u16 + 2).min(area.height / 2))
        }
        (Pane::Waits, Some(listing)) => Length(listing.order.len().clamp(1, 5) as u16 + 2),
        (Pane::Memory, _) => Length(7),
        _ if weight == 0 => Length(4),
        _ => Fill(weight),
    };
    let areas = Layout::vertical(panes.iter().map(constraint).collect::<Vec<Constraint>>()).split(area);
    panes.iter().map(|(pane, _)| *pane).zip(areas.iter().copied()).collect()
}

/// The inside of a pane's border, which a very small pane goes without.
pub fn inside(area: Rect) -> Rect {
    if area.height > 2 && area.width > 8 { area.inner(Margin::new(1, 1)) } else { area }
}

/// A pane's header, its rows, and the room for the selected finding's evidence or the selected bitmap.
pub fn parts(state: &State, pane: Pane, area: Rect) -> [Rect; 3] {
    let mut rows = inside(area);
    let mut details = Rect::ZERO;
    let Some(listing) = state.listings.get(&pane) else { return [Rect::ZERO, rows, details] };
    let has_details = pane == Pane::Findings && shows_details(state);
    if has_details && rows.width >= SIDE_BY_SIDE {
        [rows, details] = Layout::horizontal([Fill(1); 2]).areas(rows);
    } else if has_details && rows.height >= 8 {
        let grid = Grid::new(state, pane, listing, rows.width);
        let needed: usize = listing.order.iter().take(40).map(|&row| grid.lines(row).len()).sum();
        let wanted = state.finding().map_or(0, |finding| {
            panes::findings::details(finding, usize::from(rows.width).saturating_sub(2)).len() + 1
        });
        let spare = usize::from(rows.height).saturating_sub(wanted).max(usize::from(rows.height) * 2 / 5);
        [rows, details] = Layout::vertical([Length(needed.min(spare) as u16), Fill(1)]).areas(rows);
    }
    if pane == Pane::Source {
        let notes = panes::source::notes(state, rows.width.saturating_sub(2)).len() as u16;
        [rows, details] = Layout::vertical([Fill(1), Length(notes.min(rows.height / 2))]).areas(rows);
    }
    if pane == Pane::Values && state.object().is_some_and(|view| view.picture.is_some()) {
        [details, rows] = Layout::vertical([Fill(3), Fill(1)]).areas(rows);
    }
    let [header, rows] =
        Layout::vertical([Length((listing.table.has_header() && rows.height > 1).into()), Fill(1)]).areas(rows);
    [header, rows, details]
}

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
        if !self.wraps {
            return vec![start.then(rest.split_at(self.cursor.shift).1.fit(room))];
        }
        let hang = if self.listing.table.always_wraps { 0 } else { 4 };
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

    /// The positions on screen from the cursor's scroll, one for each line.
    pub fn visible(&self, height: usize) -> impl Iterator<Item = (usize, Styled)> {
        let rows = self.listing.order.iter().skip(self.cursor.scroll);
        rows.flat_map(|&row| self.lines(row).into_iter().map(move |line| (row, line))).take(height)
    }
}

fn blank(width: usize) -> Styled {
    super::styled::styled(super::theme::Role::Text, " ".repeat(width))
}
