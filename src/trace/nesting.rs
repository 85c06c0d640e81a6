//! A thread's slices in a stretch of time, with what each is inside.

use super::model::{Interval, Slice, Thread, Trace};
use super::slice_names::is_frame;

/// A slice, cut to the stretch. One that never ended runs to the stretch's end.
pub struct Clipped<'a> {
    pub slice: &'a Slice,
    pub name: &'a str,
    pub part: Interval,
    /// These two are indexes into the same list.
    pub parent: Option<usize>,
    /// The outermost slice of its name around it, if it is a recursive call.
    pub recurses_in: Option<usize>,
    /// Without its children's.
    pub own_time: i64,
    /// Frames were drawn inside it, so the looper ran, and it is no work of its own.
    pub spans_frames: bool,
}

impl Clipped<'_> {
    /// Its parent, then that one's, and so on.
    pub fn ancestors<'l>(&self, all: &'l [Self]) -> impl Iterator<Item = &'l Self> {
        std::iter::successors(self.parent.map(|at| &all[at]), |slice| slice.parent.map(|at| &all[at]))
    }
}

/// Parents come first.
pub fn clip<'a>(trace: &'a Trace, thread: &'a Thread, range: Interval) -> Vec<Clipped<'a>> {
    let begun = &thread.slices[..thread.slices.partition_point(|slice| slice.start <= range.end)];
    let earlier = &begun[..begun.partition_point(|slice| slice.start < range.start)];
    let first = earlier.iter().rposition(|slice| slice.depth == 0).unwrap_or(0);
    let mut all: Vec<Clipped> = Vec::new();
    let mut above: Vec<usize> = Vec::new();
    for slice in &begun[first..] {
        let Some(part) = slice.interval().within(range) else { continue };
        let name = trace.name(slice);
        above.truncate(above.partition_point(|&at| all[at].slice.depth < slice.depth));
        let parent = above.last().copied();
        if let Some(parent) = parent {
            all[parent].own_time = (all[parent].own_time - part.length()).max(0);
        }
        if is_frame(name) {
            for &at in &above {
                all[at].spans_frames = true;
            }
        }
        let recurses_in = above.iter().copied().find(|&at| all[at].slice.name == slice.name);
        above.push(all.len());
        all.push(Clipped { slice, name, part, parent, recurses_in, own_time: part.length(), spans_frames: false });
    }
    all
}

/// Those of a kind that are inside no other of that kind, each with its index.
pub fn outermost<'l, 'a>(
    all: &'l [Clipped<'a>],
    is_kind: fn(&str) -> bool,
) -> impl Iterator<Item = (usize, &'l Clipped<'a>)> {
    let is_outermost =
        move |slice: &Clipped<'a>| is_kind(slice.name) && !slice.ancestors(all).any(|it| is_kind(it.name));
    all.iter().enumerate().filter(move |(_, slice)| is_outermost(slice))
}
