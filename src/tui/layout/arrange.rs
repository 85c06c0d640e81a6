//! Which panes a view shows on a screen of each size, and where.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::bands;
use super::rows::{column, has_rows, needed};
use crate::tui::panes::{Pane, View};
use crate::tui::state::State;

/// A border and four rows: less than that is not worth showing.
const LEAST_PANE: u16 = 6;
/// On a narrow screen, a pane that has this many rows leaves the rest to another.
const ENOUGH: u16 = 14;

pub fn panes(state: &State) -> Vec<(Pane, Rect)> {
    let area = bands(state.screen)[1];
    let Rect { width, height, .. } = state.screen;
    let is_a_strip = width >= 120 && height < 24;
    let wanted = by_importance(state);
    if state.is_zoomed || wanted.len() < 2 {
        vec![(state.here.focus, area)]
    } else if has_room_for_all(state.screen) {
        grid(state, area)
    } else if is_a_strip && state.here.view != View::Device {
        // A phone's chart needs the whole width.
        in_their_order(state, &wanted[..2]).into_iter().zip(halves(area)).collect()
    } else if width >= 60 && height >= 20 {
        narrow(state, &wanted, area)
    } else {
        vec![(state.here.focus, area)]
    }
}

pub fn has_room_for_all(screen: Rect) -> bool {
    screen.width >= 120 && screen.height >= 30
}

fn halves(area: Rect) -> [Rect; 2] {
    Layout::horizontal([Fill(1); 2]).areas(area)
}

/// The focused pane, the one that goes best with it, and then the view's others.
fn by_importance(state: &State) -> Vec<Pane> {
    let view = state.here.view;
    let focus = state.here.focus;
    let has_source = state.here.subject.source.is_some();
    let partner = match (view, focus) {
        (View::Freeze | View::Heap | View::Trace, Pane::Findings) | (_, Pane::Chain | Pane::Waits) if has_source => {
            Some(Pane::Source)
        }
        (View::Freeze, Pane::Findings) if state.thread().is_some_and(|it| !it.stack.is_empty()) => Some(Pane::Stack),
        (View::Heap, Pane::Findings) if state.here.subject.path.is_some() => Some(Pane::Path),
        (View::Heap, Pane::Findings) => Some(Pane::Classes),
        (_, Pane::Timeline) => Some(Pane::Detectors),
        (_, Pane::Waits) => Some(Pane::Timeline),
        (_, Pane::Example | Pane::About) => Some(Pane::Groups),
        (_, Pane::Stack | Pane::Holders | Pane::Path) if !has_source => None,
        _ => view.inside(focus),
    };
    let all = view.panes();
    let before = all.iter().position(|&pane| pane == focus).and_then(|at| Some(all[at.checked_sub(1)?]));
    let next = match view {
        View::Freeze => &[Pane::Stack, Pane::Chain][..],
        View::Heap => &[Pane::Path],
        View::Groups => &[Pane::Example, Pane::About],
        _ => &[],
    };
    let mut wanted = vec![focus];
    for pane in partner.or(before).iter().chain(next).chain(all) {
        let is_worth_showing = *pane != Pane::Source || has_source;
        if !wanted.contains(pane) && is_worth_showing {
            wanted.push(*pane);
        }
    }
    wanted
}

fn in_their_order(state: &State, panes: &[Pane]) -> Vec<Pane> {
    state.here.view.panes().iter().copied().filter(|pane| panes.contains(pane)).collect()
}

/// Two panes, and more for as long as there are rows to spare.
fn narrow(state: &State, wanted: &[Pane], area: Rect) -> Vec<(Pane, Rect)> {
    let mut count = 0;
    let mut left = area.height;
    while count < wanted.len() && (count < 2 || left >= LEAST_PANE + 2) {
        let need = needed(state, wanted[count], area.width);
        left = left.saturating_sub(if wanted[count] == Pane::Findings { need } else { need.min(ENOUGH) });
        count += 1;
    }
    match in_their_order(state, &wanted[..count]).as_slice() {
        [Pane::Findings, others @ ..] => {
            let [top, rest] = under_the_findings(state, area, LEAST_PANE - 1);
            [vec![(Pane::Findings, top)], column(state, others, rest)].concat()
        }
        shown => column(state, shown, area),
    }
}

/// The findings get what they need, as long as the rest keeps `least` rows.
fn under_the_findings(state: &State, area: Rect, least: u16) -> [Rect; 2] {
    let height = needed(state, Pane::Findings, area.width).min(area.height.saturating_sub(least));
    Layout::vertical([Length(height), Fill(1)]).areas(area)
}

fn grid(state: &State, area: Rect) -> Vec<(Pane, Rect)> {
    let [top, rest] = under_the_findings(state, area, 2 * LEAST_PANE);
    let beside = |left: &[Pane], right: &[Pane]| {
        let [left_area, right_area] = halves(rest);
        [column(state, left, left_area), column(state, right, right_area)].concat()
    };
    let has_any_source = state.investigation.anr().is_some_and(|report| !report.places.is_empty());
    let others = match state.here.view {
        View::Freeze if has_any_source => beside(&[Pane::Chain, Pane::Threads, Pane::Stack], &[Pane::Source]),
        View::Freeze => beside(&[Pane::Chain, Pane::Threads], &[Pane::Stack, Pane::Source]),
        View::Heap => beside(&[Pane::Classes], &[Pane::Holders, Pane::Path, Pane::Source]),
        View::Objects => beside(&[Pane::Objects, Pane::ObjectPath], &[Pane::Values, Pane::Referrers]),
        View::Groups => groups(state, rest),
        View::Trace => trace(state, rest),
        View::Device | View::Sql | View::Start => column(state, &state.here.view.panes()[1..], rest),
    };
    [vec![(Pane::Findings, top)], others].concat()
}

fn groups(state: &State, area: Rect) -> Vec<(Pane, Rect)> {
    let height = needed(state, Pane::Groups, area.width).min(area.height / 2);
    let [table, below] = Layout::vertical([Length(height), Fill(1)]).areas(area);
    let [left, about] = halves(below);
    [vec![(Pane::Groups, table), (Pane::About, about)], column(state, &[Pane::Members, Pane::Example], left)].concat()
}

fn trace(state: &State, area: Rect) -> Vec<(Pane, Rect)> {
    let need = |pane| needed(state, pane, area.width);
    // With few rows, a pane that only says why it is empty waits for its key.
    let is_shown = |pane| has_rows(state, pane) || state.here.focus == pane || area.height >= 2 * ENOUGH;
    if state.investigation.sources.as_ref().is_none_or(|sources| sources.checkout.is_empty()) {
        let notes = [Pane::Source, Pane::Waits].into_iter().filter(|&pane| is_shown(pane));
        return column(state, &[Pane::Timeline, Pane::Detectors].into_iter().chain(notes).collect::<Vec<_>>(), area);
    }
    let for_the_chain = if is_shown(Pane::Waits) { need(Pane::Waits).min(area.height / 4) } else { 0 };
    let for_the_timeline = need(Pane::Timeline).min((area.height - for_the_chain) * 3 / 5);
    let [timeline, below, chain] =
        Layout::vertical([Length(for_the_timeline), Fill(1), Length(for_the_chain)]).areas(area);
    let [rows, source] = halves(below);
    vec![(Pane::Timeline, timeline), (Pane::Detectors, rows), (Pane::Source, source), (Pane::Waits, chain)]
}
