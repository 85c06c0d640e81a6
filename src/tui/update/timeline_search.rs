//! Finding a slice on the timeline, and the source of the one under its cursor.

use super::source;
use crate::trace::model::{Interval, ThreadIx};
use crate::tui::jobs::Job;
use crate::tui::panes::Pane;
use crate::tui::state::State;
use crate::tui::timeline::{self, Content, Lane};

/// Goes to the next slice that has the search in its name, on any thread of the process and around the ends.
pub fn seek(state: &mut State, may_stay: bool, forward: bool) {
    let Some(traces) = state.investigation.traces.clone() else { return };
    let search = state.cursor(Pane::Timeline).filter.to_lowercase();
    let viewport = state.here.subject.viewport;
    let trace = &traces.models[viewport.run];
    let lanes = &mut state.lanes[viewport.run];
    if search.is_empty() {
        return;
    }
    let is_match: Vec<_> = trace.names.iter().map(|name| name.to_lowercase().contains(&search)).collect();
    let process = traces.runs[viewport.run].main.and_then(|main| trace.thread(main).process);
    let is_searched =
        |&it: &ThreadIx| trace.thread(it).process == process || lanes.iter().any(|lane| lane.thread == it);
    let mut matches = Vec::new();
    for thread in ThreadIx::up_to(trace.threads.len()).filter(is_searched) {
        let slices = trace.thread(thread).slices.iter().enumerate();
        matches.extend(slices.filter(|(_, slice)| is_match[slice.name]).map(|(at, slice)| (slice.start, thread, at)));
    }
    let from = viewport.found.unwrap_or((viewport.range.start, ThreadIx(0), 0));
    let all = || matches.iter().copied();
    let found = if forward {
        all().filter(|&it| it > from || (it == from && may_stay)).min().or_else(|| all().min())
    } else {
        all().filter(|&it| it < from).max().or_else(|| all().max())
    };
    let Some((_, thread, at)) = found else { return state.complain("No slice of this process has that in its name.") };
    if lanes.iter().all(|lane| lane.thread != thread) {
        lanes.extend(timeline::lanes(trace, &[thread]));
    }
    let slice = &trace.thread(thread).slices[at];
    let own = || {
        lanes.iter().enumerate().filter(|(_, lane)| lane.thread == thread && matches!(lane.content, Content::Slices(_)))
    };
    let viewport = &mut state.here.subject.viewport;
    viewport.lane = own().take(slice.depth as usize + 1).last().map_or(0, |(lane, _)| lane);
    viewport.frame(slice.interval().within(traces.runs[viewport.run].bounds).unwrap_or_default());
    viewport.found = found;
    state.has_moved = true;
    point(state);
}

/// Notes the slice under the cursor and those around it. On a thread's line of states, that is its innermost.
pub fn point(state: &mut State) {
    let Some(traces) = &state.investigation.traces else { return };
    let viewport = state.here.subject.viewport;
    let trace = &traces.models[viewport.run];
    let lanes = &state.lanes[viewport.run];
    let Some(chosen) = lanes.get(viewport.lane) else { return };
    let deepest = if matches!(chosen.content, Content::Slices(_)) { viewport.lane } else { lanes.len() - 1 };
    let now = Interval { start: viewport.centre(), end: viewport.centre() };
    let name = |lane: &Lane| Some(trace.names.get(lane.slice_in(trace.thread(lane.thread), now)?.name).clone());
    state.here.subject.slices =
        lanes[..=deepest].iter().rev().filter(|lane| lane.thread == chosen.thread).filter_map(name).collect();
}

/// Shows the source of those slices, or asks for it. Slices that have none leave the pane as it is.
pub fn settle(state: &mut State) -> Vec<Job> {
    let slices = state.here.subject.slices.clone();
    if slices.is_empty() || state.investigation.sources.is_none() {
        return Vec::new();
    }
    match state.sections.get(&slices).cloned() {
        Some(place) if place.is_some() && place != state.here.subject.source => source::show(state, place),
        Some(_) => {}
        None => {
            state.sections.insert(slices.clone(), None);
            return vec![Job::PlaceSlices(slices)];
        }
    }
    Vec::new()
}
