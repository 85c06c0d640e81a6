//! How many rows a pane's content needs, and how a column's rows are shared out.

use ratatui::layout::Rect;

use super::{Grid, findings};
use crate::anr::roles::ThreadRole;
use crate::tui::panes::Pane;
use crate::tui::state::State;
use crate::tui::styled::styled;
use crate::tui::theme::Role;

/// More than any screen gives one pane.
const PLENTY: usize = 200;
const BORDER: usize = 2;
/// The ruler, the marks, and the line about the moment in the middle.
const AROUND_THE_LANES: usize = 3;

/// With its border.
pub fn needed(state: &State, pane: Pane, width: u16) -> u16 {
    (content(state, pane, width.saturating_sub(2)).clamp(1, PLENTY) + BORDER) as u16
}

fn content(state: &State, pane: Pane, width: u16) -> usize {
    let Some(listing) = state.listings.get(&pane) else { return 1 };
    let lanes = state.lanes.get(state.here.subject.viewport.run).map_or(0, Vec::len);
    let header = usize::from(listing.table.has_header());
    match pane {
        Pane::Timeline if lanes > 0 => lanes + AROUND_THE_LANES,
        Pane::Source if state.here.subject.source.is_some() => PLENTY,
        Pane::Values if state.object().is_some_and(|view| view.picture.is_some()) => PLENTY,
        // The threads must not change their size under the keys that move among them.
        Pane::Stack if matches!(state.here.focus, Pane::Threads | Pane::Chain) => deepest_stack(state),
        _ if listing.table.rows.is_empty() => {
            styled(Role::Text, &listing.table.empty).wrap(usize::from(width.saturating_sub(2)), 0).len()
        }
        Pane::Findings => findings::rows_needed(state, listing, width),
        _ if !state.cursor(pane).filter.is_empty() => header + listing.table.listed_rows(),
        _ => header + Grid::new(state, pane, listing, width).height(PLENTY),
    }
}

fn deepest_stack(state: &State) -> usize {
    let threads = state.investigation.anr().into_iter().flat_map(|report| &report.all);
    let listed = threads.filter(|thread| state.shows_idle || thread.role != ThreadRole::Idle);
    listed.map(|thread| thread.stack.len() + thread.notes.len()).max().unwrap_or(1)
}

/// One above the other. The last pane with something in it gets the rows that none needs.
pub fn column(state: &State, panes: &[Pane], area: Rect) -> Vec<(Pane, Rect)> {
    let needs: Vec<_> = panes.iter().map(|&pane| needed(state, pane, area.width)).collect();
    let mut heights = shared_out(&needs, area.height);
    let spare = area.height - heights.iter().sum::<u16>();
    let takes_the_rest = |pane: &Pane| *pane == Pane::Captures || (*pane != Pane::Waits && has_rows(state, *pane));
    if let Some(height) = heights.get_mut(panes.iter().rposition(takes_the_rest).unwrap_or(0)) {
        *height += spare;
    }
    panes.iter().copied().zip(stacked(&heights, area)).collect()
}

pub fn has_rows(state: &State, pane: Pane) -> bool {
    state.listings.get(&pane).is_some_and(|listing| !listing.table.rows.is_empty())
}

/// Each gets what it needs, or else an equal share.
fn shared_out(needs: &[u16], height: u16) -> Vec<u16> {
    let mut from_the_least: Vec<usize> = (0..needs.len()).collect();
    from_the_least.sort_by_key(|&at| needs[at]);
    let mut heights = vec![0; needs.len()];
    let mut left = height;
    for (served, &at) in from_the_least.iter().enumerate() {
        heights[at] = needs[at].min(left / (needs.len() - served) as u16);
        left -= heights[at];
    }
    heights
}

fn stacked(heights: &[u16], area: Rect) -> Vec<Rect> {
    let mut y = area.y;
    let mut areas = Vec::new();
    for &height in heights {
        areas.push(Rect { y, height, ..area });
        y += height;
    }
    areas
}

#[cfg(test)]
mod tests {
    use super::shared_out;

    #[test]
    fn no_pane_has_empty_rows_while_another_scrolls() {
        assert_eq!(shared_out(&[8, 7, 40], 33), [8, 7, 18]);
        assert_eq!(shared_out(&[4, 60, 40], 30), [4, 13, 13]);
        assert_eq!(shared_out(&[4, 9, 5], 30), [4, 9, 5]);
    }
}
