//! The Findings pane: the list, and beside or under it the card of the selected one.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::{Grid, has_room_for_all};
use crate::report::finding::Target;
use crate::tui::panes::card::Card;
use crate::tui::panes::{Pane, View};
use crate::tui::state::State;
use crate::tui::table::Listing;

const SIDE_BY_SIDE: u16 = 116;
/// A card with no line to change is all detail, which gets this many rows before `d` is needed.
const ROWS_OF_DETAIL: usize = 10;

/// A group's facts have a pane of their own, and the views for digging give the room to their tools.
fn has_a_card(state: &State) -> bool {
    let is_a_group = state.finding().is_some_and(|finding| matches!(finding.target, Target::Group(_)));
    match state.here.view {
        _ if state.is_zoomed => true,
        View::Groups if is_a_group => !has_room_for_all(state.screen),
        View::Objects | View::Sql => state.here.focus == Pane::Findings,
        _ => true,
    }
}

fn side_by_side(area: Rect) -> [Rect; 2] {
    let [list, card] = Layout::horizontal([Fill(1); 2]).areas(area);
    [Rect { width: list.width - 1, ..list }, card]
}

fn selected_lines(state: &State, grid: &Grid) -> usize {
    state.finding().map_or(1, |_| grid.lines(state.cursor(Pane::Findings).row).len())
}

/// Inside the border: enough for the selected finding's sentence, line and advice.
pub fn rows_needed(state: &State, listing: &Listing, width: u16) -> usize {
    let height_of_list = |width, most| {
        let grid = Grid::new(state, Pane::Findings, listing, width);
        grid.height(most).max(selected_lines(state, &grid))
    };
    let screen = usize::from(state.screen.height);
    if !has_a_card(state) {
        return height_of_list(width, screen / 9);
    }
    let height_of_card = |width, is_beside| {
        let card = Card::of_selected(state, Card::room(width, is_beside));
        if card.is_an_answer { card.first.len() } else { card.len().min(ROWS_OF_DETAIL).max(card.first.len()) }
    };
    if width >= SIDE_BY_SIDE {
        let [list, card] = side_by_side(Rect { width, height: 1, ..Rect::ZERO });
        return height_of_list(list.width, (screen / 6).min(7)).max(height_of_card(card.width, true));
    }
    height_of_list(width, screen.saturating_sub(24) / 3) + height_of_card(width, false)
}

/// The list's area and the card's. Under the list, the answer comes before the other findings.
pub fn split(state: &State, listing: &Listing, area: Rect) -> [Rect; 2] {
    if !has_a_card(state) {
        return [area, Rect::ZERO];
    }
    if area.width >= SIDE_BY_SIDE {
        return side_by_side(area);
    }
    let height = usize::from(area.height);
    let grid = Grid::new(state, Pane::Findings, listing, area.width);
    let card = Card::of_selected(state, Card::room(area.width, false));
    let for_the_card = if card.is_an_answer { card.first.len() } else { card.len() };
    let for_the_list = grid.height(height.saturating_sub(for_the_card)).max(selected_lines(state, &grid));
    Layout::vertical([Length(for_the_list.min(height) as u16), Fill(1)]).areas(area)
}
