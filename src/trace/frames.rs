//! An app's frames: from SurfaceFlinger's timeline, or before Android 12 from its own slices.

use std::collections::HashMap;
use std::sync::Arc;

use super::model::{Interval, LATEST, MILLISECOND, ProcessIx, Slice, ThreadIx, Trace};
use super::scope::Scope;
use super::slice_names::is_frame;

/// As Android vitals counts one.
const FROZEN: i64 = 700 * MILLISECOND;
/// What a frame is taken to have had, where no timeline says.
const AT_60_HZ: i64 = 16_666_667;
/// Listed, because newer engines have more tags that mean no jank.
const JANK_TAGS: [&str; 4] = ["Self Jank", "Other Jank", "Buffer Stuffing", "Dropped Frame"];

#[derive(Clone, Debug)]
pub struct AppsFrame {
    pub token: Option<u64>,
    pub actual: Interval,
    pub expected: Option<Interval>,
    /// `None` without a timeline.
    pub jank: Option<Jank>,
}

/// The platform's own account.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Jank {
    pub kind: Arc<str>,
    pub tag: Arc<str>,
}

/// A frame by the app's own two slices.
#[derive(Clone, Copy)]
pub struct Drawn {
    pub token: Option<u64>,
    pub on_main: Interval,
    /// When RenderThread was done.
    pub end: i64,
}

impl AppsFrame {
    /// From when it should have begun, which main may have been too busy for.
    pub fn span(&self) -> Interval {
        Interval { start: self.expected.map_or(self.actual.start, |it| it.start.min(self.actual.start)), ..self.actual }
    }

    pub fn overrun(&self) -> i64 {
        self.expected.map_or(0, |expected| self.actual.end - expected.end)
    }

    pub fn is_frozen(&self) -> bool {
        self.span().length() >= FROZEN
    }

    pub fn is_late(&self, least_overrun: i64) -> bool {
        let is_called_jank = self.jank.as_ref().is_none_or(|jank| JANK_TAGS.contains(&&*jank.tag));
        self.is_frozen() || (self.expected.is_some() && self.overrun() >= least_overrun && is_called_jank)
    }
}

/// Those in the window that ended. A frame with several layers comes once for each.
pub fn from_timeline(scope: &Scope) -> Vec<AppsFrame> {
    let names = &scope.trace.names;
    let ours = scope.trace.frames.iter().filter(|it| it.process == scope.process && it.actual.end != LATEST);
    ours.filter(|frame| frame.actual.within(scope.window).is_some())
        .map(|frame| AppsFrame {
            token: Some(frame.token),
            actual: frame.actual,
            expected: frame.expected,
            jank: Some(Jank { kind: names.get(frame.jank_type).clone(), tag: names.get(frame.jank_tag).clone() }),
        })
        .collect()
}

/// Each once, in order.
pub fn all(scope: &Scope) -> Vec<AppsFrame> {
    if scope.trace.frames.is_empty() {
        let frame = |drawn: Drawn| {
            let start = drawn.on_main.start;
            let expected = Some(Interval { start, end: start + AT_60_HZ });
            AppsFrame { token: drawn.token, actual: Interval { start, end: drawn.end }, expected, jank: None }
        };
        let frames = drawn(scope.trace, scope.process).into_iter().map(frame);
        return frames.filter(|frame| frame.actual.within(scope.window).is_some()).collect();
    }
    let mut frames = from_timeline(scope);
    frames.sort_by_key(|frame| (frame.token, -frame.actual.end));
    frames.dedup_by_key(|frame| frame.token);
    frames.sort_by_key(|frame| frame.actual.start);
    frames
}

pub fn render_thread(trace: &Trace, process: ProcessIx) -> Option<ThreadIx> {
    let draws = |slices: &[Slice]| slices.iter().take(1000).any(|slice| is_drawing(trace.name(slice)));
    trace
        .threads_of(process)
        .find(|(_, it)| it.name.as_deref() == Some("RenderThread") || draws(&it.slices))
        .map(|(it, _)| it)
}

/// `DrawFrame`, or `DrawFrames 12`.
fn is_drawing(name: &str) -> bool {
    name.starts_with("DrawFrame")
}

/// In order. The two slices are matched by their number, or without one by their order.
pub fn drawn(trace: &Trace, process: ProcessIx) -> Vec<Drawn> {
    let finished = |thread: Option<ThreadIx>, is_kind: fn(&str) -> bool| -> Vec<&Slice> {
        let slices = thread.into_iter().flat_map(|thread| &trace.thread(thread).slices);
        slices.filter(|slice| is_kind(trace.name(slice)) && !slice.is_unfinished()).collect()
    };
    let token = |slice: &Slice| trace.name(slice).split(' ').nth(1)?.parse::<u64>().ok().filter(|&token| token != 0);
    let on_main = finished(trace.main_thread(process), is_frame);
    let draws = finished(render_thread(trace, process), is_drawing);
    let by_token: HashMap<_, _> = draws.iter().rev().filter_map(|draw| Some((token(draw)?, draw))).collect();
    let frame = |(at, slice): (usize, &&Slice)| {
        let until = on_main.get(at + 1).map_or(LATEST, |next| next.start);
        let following =
            || draws.get(draws.partition_point(|draw| draw.start < slice.start)).filter(|draw| draw.start < until);
        let draw = token(slice).and_then(|token| by_token.get(&token).copied());
        let draw = draw.or_else(|| following().filter(|draw| token(draw).is_none()))?;
        Some(Drawn { token: token(slice), on_main: slice.interval(), end: draw.end })
    };
    on_main.iter().enumerate().filter_map(frame).collect()
}
