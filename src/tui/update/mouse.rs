//! Clicks and the wheel, when capture is on.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{Effect, lists, navigate, overlay, trace};
use crate::tui::action::Action;
use crate::tui::layout::{self, Grid};
use crate::tui::overlay::Overlay;
use crate::tui::panes::Pane;
use crate::tui::state::State;

pub fn handle(state: &mut State, event: MouseEvent) -> Option<Effect> {
    let wheel = match event.kind {
        MouseEventKind::ScrollDown => Some(Action::Down),
        MouseEventKind::ScrollUp => Some(Action::Up),
        MouseEventKind::Down(MouseButton::Left) => None,
        _ => return None,
    };
    match state.overlay.take() {
        Some(Overlay::Page(page)) => return overlay::page_action(state, page, wheel),
        None => {}
        other => {
            state.overlay = other;
            return None;
        }
    }
    let point = Position::new(event.column, event.row);
    let (pane, area) = layout::panes(state).into_iter().find(|(_, area)| area.contains(point))?;
    let [header, rows, _] = layout::parts(state, pane, area);
    let was_focused = std::mem::replace(&mut state.here.focus, pane) == pane;
    if pane == Pane::Timeline {
        trace::steer(state, if wheel? == Action::Up { Action::ZoomIn } else { Action::ZoomOut });
        return None;
    }
    if let Some(action) = wheel {
        lists::move_by(state, pane, lists::distance(action, 0)?);
        return None;
    }
    let listing = state.listings.get(&pane)?;
    let grid = Grid::new(state, pane, listing, rows.width);
    if header.contains(point) {
        let column = grid.column_at((point.x - header.x).into())?;
        lists::sort_by(state, pane, column);
    } else if rows.contains(point) {
        let row = grid.visible(rows.height.into()).get(usize::from(point.y - rows.y))?.0;
        if was_focused && row == state.cursor(pane).row {
            return navigate::open(state);
        } else if !listing.table.rows[row].is_caption {
            lists::choose(state, pane, row);
        }
    }
    None
}
