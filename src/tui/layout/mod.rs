//! Where each pane goes, at any size. Scrolling and the mouse use the same answers as drawing.

mod arrange;
mod findings;
mod grid;
mod rows;

pub use arrange::{has_room_for_all, panes};
pub use grid::Grid;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::panes::{Pane, source};
use super::state::State;

/// Columns before a row's first cell: one for the selection, one for a mark.
pub const GUTTER: usize = 2;

/// The header, the panes and the hint line. A tiny screen is all panes.
pub fn bands(screen: Rect) -> [Rect; 3] {
    Layout::vertical([Length((screen.height >= 8).into()), Fill(1), Length((screen.height >= 3).into())]).areas(screen)
}

/// The inside of a pane's border, which a very small pane goes without.
pub fn inside(area: Rect) -> Rect {
    if area.height > 2 && area.width > 8 { area.inner(Margin::new(1, 1)) } else { area }
}

/// A pane's header, its rows, and the room for the selected finding, the source's notes or the selected bitmap.
pub fn parts(state: &State, pane: Pane, area: Rect) -> [Rect; 3] {
    let mut rows = inside(area);
    let mut extra = Rect::ZERO;
    let Some(listing) = state.listings.get(&pane) else { return [Rect::ZERO, rows, extra] };
    if pane == Pane::Findings {
        [rows, extra] = findings::split(state, listing, rows);
    }
    if pane == Pane::Source {
        let notes = source::notes(state, rows.width.saturating_sub(2)).len() as u16;
        [rows, extra] = Layout::vertical([Fill(1), Length(notes.min(rows.height / 3))]).areas(rows);
    }
    if pane == Pane::Values && state.object().is_some_and(|view| view.picture.is_some()) {
        [extra, rows] = Layout::vertical([Fill(3), Fill(1)]).areas(rows);
    }
    let [header, rows] =
        Layout::vertical([Length((listing.table.has_header() && rows.height > 1).into()), Fill(1)]).areas(rows);
    [header, rows, extra]
}
