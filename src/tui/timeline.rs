//! The timeline's lanes, and what stands in each of their cells. Every cell costs one binary search, whatever the zoom.

use super::styled::{Styled, styled};
use super::theme::Role;
use crate::base::units::duration;
use crate::trace::felt::Felt;
use crate::trace::frames::AppsFrame;
use crate::trace::model::{Interval, SchedState, Slice, StateChange, Thread, ThreadIx, Trace};
use crate::trace::runs::Run;
use crate::trace::slice_names::is_lock_wait;

const DEEPEST: u32 = 12;
/// The narrowest view, in nanoseconds.
const CLOSEST: i64 = 1000;

/// One line of the timeline.
pub struct Lane {
    pub thread: ThreadIx,
    pub content: Content,
}

pub enum Content {
    /// The app's. It goes with main, and is the first.
    Frames,
    States,
    /// Indexes of those at one depth.
    Slices(Vec<u32>),
}

/// What the timeline shows. History restores it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    pub run: usize,
    pub range: Interval,
    pub lane: usize,
    /// The slice that a search is on: its start, its thread and its index there.
    pub found: Option<(i64, ThreadIx, usize)>,
}

impl Viewport {
    /// The moment that the line under the lanes describes.
    pub fn centre(&self) -> i64 {
        self.range.start + self.range.length() / 2
    }

    /// With a margin, so that its edges can be seen.
    pub fn frame(&mut self, part: Interval) {
        self.found = None;
        let margin = (part.length() / 12).max(CLOSEST);
        self.range = Interval { start: part.start - margin, end: part.end + margin };
    }

    /// Moves by a share of the width, then scales about the centre, which stays inside `bounds`.
    pub fn adjust(&mut self, shift: f64, scale: f64, bounds: Interval) {
        let width = self.range.length() as f64;
        let centre = self.centre().saturating_add((width * shift) as i64).clamp(bounds.start, bounds.end);
        let half = ((width * scale) as i64).clamp(CLOSEST, (bounds.length() / 4 * 5).max(CLOSEST)) / 2;
        self.range = Interval { start: centre - half, end: centre + half };
    }

    fn cell(&self, column: usize, columns: usize) -> Interval {
        let edge = |column: usize| {
            self.range.start + (i128::from(self.range.length()) * column as i128 / columns.max(1) as i128) as i64
        };
        Interval { start: edge(column), end: edge(column + 1) }
    }

    pub fn column_of(&self, time: i64, columns: usize) -> Option<usize> {
        (self.range.start..self.range.end)
            .contains(&time)
            .then(|| (i128::from(time - self.range.start) * columns as i128 / i128::from(self.range.length())) as usize)
    }

    /// Times from `origin`, at round steps.
    pub fn ruler(&self, origin: i64, columns: usize) -> Styled {
        let least = (self.range.length() / columns.max(1) as i64).saturating_mul(14);
        let step = (0..18)
            .flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)))
            .find(|&step| step >= least.max(CLOSEST))
            .unwrap_or(least);
        let ticks = ((self.range.start - origin).div_euclid(step)..)
            .map(|number| number.saturating_mul(step))
            .take(columns / 8 + 2);
        ticks.filter_map(|time| Some((self.column_of(origin.saturating_add(time), columns)?, time))).fold(
            Styled::default(),
            |line, (column, time)| {
                let label = if step >= 10_000_000 { duration(time) } else { format!("{} ms", time as f64 / 1e6) };
                match column.checked_sub(line.width()).filter(|_| column + label.len() < columns) {
                    Some(gap) => line.and(Role::Muted, format!("{}▏{label}", " ".repeat(gap))),
                    None => line,
                }
            },
        )
    }
}

pub fn of_run(trace: &Trace, run: &Run, threads: &[ThreadIx]) -> Vec<Lane> {
    let frames =
        run.main.filter(|_| !run.felt.frames.is_empty()).map(|thread| Lane { thread, content: Content::Frames });
    frames.into_iter().chain(lanes(trace, threads)).collect()
}

/// The worst of those that reach into the cell. Frames overlap, but only by a few.
pub fn frame_in(felt: &Felt, cell: Interval) -> Option<&AppsFrame> {
    const LOOKED_AT: usize = 64;
    let begun = &felt.frames[..felt.frames.partition_point(|frame| frame.actual.start < cell.end.max(cell.start + 1))];
    let reaching = begun.iter().rev().take(LOOKED_AT).filter(|frame| frame.actual.end > cell.start);
    reaching.max_by_key(|frame| (frame.is_late(felt.least_overrun), frame.span().length()))
}

pub fn lanes(trace: &Trace, threads: &[ThreadIx]) -> Vec<Lane> {
    let of_thread = |&thread: &ThreadIx| {
        let mut by_depth: Vec<Vec<u32>> = Vec::new();
        for (index, slice) in (0..).zip(&trace.thread(thread).slices).filter(|(_, slice)| slice.depth < DEEPEST) {
            by_depth.resize_with(by_depth.len().max(slice.depth as usize + 1), Vec::new);
            by_depth[slice.depth as usize].push(index);
        }
        std::iter::once(Content::States)
            .chain(by_depth.into_iter().map(Content::Slices))
            .map(move |content| Lane { thread, content })
    };
    threads.iter().flat_map(of_thread).collect()
}

/// Each state's symbol and words, so that it can be told without colour.
pub fn look(change: &StateChange) -> (Role, char, &'static str) {
    match change.state {
        SchedState::Running => (Role::Running, '█', "running"),
        SchedState::Runnable | SchedState::Preempted => (Role::Runnable, '▓', "waiting for a CPU"),
        SchedState::Uninterruptible => (
            Role::Blocked,
            '▒',
            if change.io_wait == Some(true) { "waiting for the disk" } else { "waiting in the kernel" },
        ),
        SchedState::Sleeping => (Role::Muted, '░', "asleep"),
        SchedState::Other | SchedState::Lost => (Role::Muted, '·', "in an unknown state"),
    }
}

impl Lane {
    pub fn is_of_states(&self) -> bool {
        matches!(self.content, Content::States)
    }

    /// The last slice that begins in the cell or reaches into it.
    pub fn slice_in<'a>(&self, thread: &'a Thread, cell: Interval) -> Option<&'a Slice> {
        let Content::Slices(slices) = &self.content else { return None };
        let before =
            slices.partition_point(|&slice| thread.slices[slice as usize].start < cell.end.max(cell.start + 1));
        slices[..before]
            .last()
            .map(|&slice| &thread.slices[slice as usize])
            .filter(|slice| slice.end > cell.start || slice.start >= cell.start)
    }

    pub fn line(&self, trace: &Trace, felt: &Felt, viewport: &Viewport, columns: usize) -> Styled {
        let thread = trace.thread(self.thread);
        let cells = (0..columns).map(|column| viewport.cell(column, columns));
        if matches!(self.content, Content::Frames) {
            let look = |cell| match frame_in(felt, cell) {
                Some(frame) if frame.is_frozen() => (Role::Danger, '█'),
                Some(frame) if frame.is_late(felt.least_overrun) => (Role::Warning, '▓'),
                Some(_) => (Role::Good, '░'),
                None => (Role::Text, ' '),
            };
            return runs_of(&cells.map(look).collect::<Vec<_>>());
        }
        if self.is_of_states() {
            let middle = |cell: Interval| Interval { start: cell.start + cell.length() / 2, end: cell.end + 1 };
            let look = |cell: Interval| {
                let state = thread.states_in(middle(cell)).next().filter(|(_, change, _)| change.start < cell.end);
                state.map(|(_, change, _)| look(change)).map_or((Role::Text, ' '), |(role, symbol, _)| (role, symbol))
            };
            return runs_of(&cells.map(look).collect::<Vec<_>>());
        }
        let found: Vec<_> = cells.map(|cell| self.slice_in(thread, cell)).collect();
        found.chunk_by(|a, b| a == b).fold(Styled::default(), |line, run| {
            let Some(slice) = run[0] else { return line.and(Role::Text, " ".repeat(run.len())) };
            let name = trace.name(slice);
            let role =
                if is_lock_wait(name) { Role::SliceWait } else { [Role::Slice, Role::SliceOther][name.len() % 2] };
            let label = styled(role, format!("▏{name}"));
            // In a few cells an ellipsis would cost more than it tells.
            let label = if label.width() > run.len() && run.len() > 6 {
                label.split_at(run.len() - 1).0.and(role, "…")
            } else {
                label.split_at(run.len()).0
            };
            let padding = run.len().saturating_sub(label.width());
            line.then(label).and(role, " ".repeat(padding))
        })
    }
}

fn runs_of(cells: &[(Role, char)]) -> Styled {
    cells
        .chunk_by(|a, b| a == b)
        .fold(Styled::default(), |line, run| line.and(run[0].0, run[0].1.to_string().repeat(run.len())))
}
