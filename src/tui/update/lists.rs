//! Moving, searching, sorting and scrolling in any pane's rows.

use super::navigate;
use crate::report::finding::Target;
use crate::tui::action::Action;
use crate::tui::layout::{self, Grid};
use crate::tui::panes::{Pane, threads};
use crate::tui::state::State;
use crate::tui::table::{Cursor, Listing};

/// Rebuilds the view's tables whose inputs changed, and leaves each selection on a row that is there.
pub fn refresh(state: &mut State) {
    turn_to_own_findings(state);
    for &pane in state.here.view.panes() {
        let inputs = pane.inputs(state);
        if state.listings.get(&pane).is_none_or(|listing| listing.built_from != inputs) {
            let was_on = state.selected(pane).map(|row| row.target.clone()).filter(|target| *target != Target::Nothing);
            state.listings.insert(pane, Listing::new(pane.table(state), inputs));
            if let Some(was_on) = was_on {
                select(state, pane, |target| *target == was_on);
            }
        }
        if pane == Pane::Threads {
            threads::show_or_hide_idle(state);
        }
        let cursor = state.here.cursors.entry(pane).or_default();
        let Some(listing) = state.listings.get_mut(&pane) else { continue };
        listing.arrange(cursor);
        // A source file's rows arrive after its line has been chosen.
        if listing.selected(cursor).is_none_or(|row| row.is_caption) && !listing.order.is_empty() {
            let mut rows = listing.order.iter().copied().filter(|&row| !listing.table.rows[row].is_caption);
            cursor.row = if pane == Pane::Source { rows.next_back() } else { rows.next() }.unwrap_or(0);
        }
    }
}

/// Another view's finding does not stay selected above this view's panes.
fn turn_to_own_findings(state: &mut State) {
    let origin = state.here.view.origin();
    if std::mem::replace(&mut state.here.findings_of, origin) == origin {
        return;
    }
    let selected = state.findings.get(state.cursor(Pane::Findings).row);
    if selected.is_none_or(|finding| finding.key.origin() != origin) {
        let first = state.findings.iter().position(|finding| finding.key.origin() == origin);
        state.here.cursors.insert(Pane::Findings, Cursor { row: first.unwrap_or(0), ..Cursor::default() });
    }
    state.listings.remove(&Pane::Findings);
}

/// Selects a row by its target, unless the selected one will do.
pub fn select(state: &mut State, pane: Pane, is_wanted: impl Fn(&Target) -> bool) {
    let Some(rows) = state.listings.get(&pane).map(|listing| &listing.table.rows) else { return };
    if !rows.get(state.cursor(pane).row).is_some_and(|row| is_wanted(&row.target))
        && let Some(row) = rows.iter().position(|row| is_wanted(&row.target))
    {
        state.cursor_mut(pane).row = row;
    }
}

pub fn keep_selections_in_view(state: &mut State) {
    for (pane, area) in layout::panes(state) {
        let Some(listing) = state.listings.get(&pane).filter(|listing| !listing.order.is_empty()) else { continue };
        let rows = layout::parts(state, pane, area)[1];
        let cursor = state.cursor(pane);
        let grid = Grid::new(state, pane, listing, rows.width);
        let height = usize::from(rows.height);
        let first_showing = |last: usize| {
            let mut used = 0;
            let overflows = |&at: &usize| {
                used += grid.lines(listing.order[at]).len();
                used > height
            };
            (0..=last).rev().find(overflows).map_or(0, |at| (at + 1).min(last))
        };
        let at = listing.position(cursor).unwrap_or(0);
        let end = listing.order.len() - 1;
        // The frame's line is read with the code around it; other rows with the caption under them.
        let margin = if pane == Pane::Source && state.here.focus != pane {
            height.saturating_sub(1) / 2
        } else {
            (height / 4).min(2)
        };
        let earliest = first_showing((at + margin).min(end)).min(at);
        let scroll = cursor.scroll.min(at.saturating_sub(margin)).max(earliest).min(first_showing(end));
        state.cursor_mut(pane).scroll = scroll;
    }
}

/// How many rows an action moves, in a pane of this height.
pub fn distance(action: Action, height: u16) -> Option<isize> {
    let page = height.max(2) as isize;
    Some(match action {
        Action::Down => 1,
        Action::Up => -1,
        Action::PageDown => page - 1,
        Action::PageUp => 1 - page,
        Action::HalfPageDown => page / 2,
        Action::HalfPageUp => -page / 2,
        Action::Bottom => isize::MAX,
        Action::Top => isize::MIN,
        _ => return None,
    })
}

pub fn travel(state: &mut State, action: Action) {
    let pane = state.here.focus;
    let area =
        layout::panes(state).into_iter().find(|(shown, _)| *shown == pane).map(|(_, area)| area).unwrap_or_default();
    move_by(state, pane, distance(action, layout::parts(state, pane, area)[1].height).unwrap_or(0));
}

pub fn move_by(state: &mut State, pane: Pane, rows: isize) {
    let Some(listing) = state.listings.get(&pane) else { return };
    let Some(from) = listing.position(state.cursor(pane)) else { return };
    let to = from.saturating_add_signed(rows).min(listing.order.len() - 1);
    let is_item = |row: &&usize| !listing.table.rows[**row].is_caption;
    let onward = listing.order[to..].iter().find(is_item);
    let backward = listing.order[..=to].iter().rfind(is_item);
    if let Some(&row) = if rows > 0 { onward.or(backward) } else { backward.or(onward) } {
        choose(state, pane, row);
    }
}

/// The user picked a row, so the other panes follow.
pub fn choose(state: &mut State, pane: Pane, row: usize) {
    state.cursor_mut(pane).row = row;
    state.has_moved = true;
    navigate::follow(state, pane);
}

/// Goes to the nearest match, `skip` rows or more from the selection, around the ends.
pub fn seek(state: &mut State, skip: usize, forward: bool) {
    let pane = state.here.focus;
    if pane == Pane::Timeline {
        return super::timeline_search::seek(state, skip == 0, forward);
    }
    let cursor = state.cursor(pane);
    let Some(listing) = state.listings.get(&pane).filter(|_| !cursor.filter.is_empty()) else { return };
    let from = listing.position(cursor).unwrap_or(0);
    let count = listing.order.len();
    let mut rows =
        (skip..count + skip).map(|step| listing.order[if forward { from + step } else { from + count - step } % count]);
    if let Some(row) = rows.find(|&row| !listing.table.rows[row].is_caption && listing.matches(row, &cursor.filter)) {
        choose(state, pane, row);
    }
}

pub fn sort(state: &mut State, action: Action) {
    let pane = state.here.focus;
    let Some(table) = state.listings.get(&pane).map(|listing| &listing.table).filter(|table| table.has_header()) else {
        return state.complain("This pane's order is its meaning, so it does not sort.");
    };
    let count = table.columns.len();
    let sorted = state.cursor(pane).sort.map(|(column, _)| column);
    let column = match action {
        Action::SortNext => sorted.map_or(0, |column| (column + 1) % count),
        Action::SortPrevious => sorted.map_or(count - 1, |column| (column + count - 1) % count),
        _ => sorted.unwrap_or(0),
    };
    sort_by(state, pane, column);
}

/// Numbers start from the largest. Choosing the same column again reverses it.
pub fn sort_by(state: &mut State, pane: Pane, column: usize) {
    let is_number = state
        .listings
        .get(&pane)
        .and_then(|listing| listing.table.columns.get(column))
        .is_some_and(|column| column.is_number);
    let sort = &mut state.cursor_mut(pane).sort;
    *sort = Some((column, sort.filter(|(sorted, _)| *sorted == column).map_or(is_number, |(_, descends)| !descends)));
}
