//! What the user felt in one trace: ANRs, stalls, late frames and launches, each with what main was doing.

use super::detectors::{FRAME_JANK, Overrides};
use super::frames::{self, AppsFrame};
use super::model::{AnrRecord, Interval, MILLISECOND, SchedState, ThreadIx};
use super::nesting;
use super::scope::Scope;
use super::stalls::{self, USUAL_GAP};
use super::startups::{self, Startup};
use super::waits::{self, Step};

/// From about here on, a delay is noticed.
pub const STALL: i64 = 100 * MILLISECOND;
const MOST_ANRS: usize = 10;
const MOST_STALLS: usize = 5;
pub const MOST_FRAMES: usize = 10;

#[derive(Default)]
pub struct Felt {
    /// With the stall that led to each, if the trace has it.
    pub anrs: Vec<(AnrRecord, Option<Stall>)>,
    /// The longest of the others first. If there is none, this has the longest stretch, however short.
    pub stalls: Vec<Stall>,
    pub stall_count: usize,
    /// All of them, in order.
    pub frames: Vec<AppsFrame>,
    /// How far past its deadline a late one is, at least.
    pub least_overrun: i64,
    pub is_janky: bool,
    pub worst_frames: Vec<LateFrame>,
    pub render_thread: Option<ThreadIx>,
    pub startups: Vec<Startup>,
}

pub struct Stall {
    pub during: Interval,
    /// From main on. There is at least one.
    pub steps: Vec<Step>,
    pub is_unfinished: bool,
    /// On a CPU and waiting for one, if scheduling was recorded.
    pub cpu: Option<[i64; 2]>,
}

pub struct LateFrame {
    pub frame: AppsFrame,
    /// The chain from each thread, over its work since the frame should have begun. Empty if it did none.
    pub main: Vec<Step>,
    pub render_thread: Vec<Step>,
}

impl Felt {
    pub fn of(scope: &Scope, overrides: &Overrides) -> Self {
        let mut stretches = stalls::stretches(scope, USUAL_GAP);
        let thresholds = FRAME_JANK.thresholds(overrides);
        let mut felt = Self {
            anrs: anrs(scope),
            frames: frames::all(scope),
            least_overrun: thresholds.time("min_overrun_ms"),
            render_thread: frames::render_thread(scope.trace, scope.process),
            startups: startups::all(scope),
            ..Self::default()
        };
        let mut late: Vec<_> = felt.late_frames().collect();
        let is_janky = late.len() as f64 >= thresholds.number("min_frames").max(1.0);
        late.sort_by_key(|frame| -frame.span().length());
        let worst =
            late.into_iter().take(MOST_FRAMES).map(|frame| LateFrame::of(scope, frame, &stretches, felt.render_thread));
        felt.worst_frames = worst.collect();
        felt.is_janky = is_janky;
        let of_anrs: Vec<_> = felt.anrs.iter().filter_map(|(_, stall)| Some(stall.as_ref()?.during)).collect();
        stretches.retain(|stretch| of_anrs.iter().all(|other| other.overlap(*stretch) == 0));
        stretches.sort_by_key(|stretch| -stretch.length());
        felt.stall_count = stretches.partition_point(|stretch| stretch.length() >= STALL);
        stretches.truncate(felt.stall_count.clamp(1, MOST_STALLS));
        felt.stalls = stretches.into_iter().filter_map(|stretch| Stall::of(scope, stretch)).collect();
        felt
    }

    pub fn late_frames(&self) -> impl Iterator<Item = &AppsFrame> {
        self.frames.iter().filter(|frame| frame.is_late(self.least_overrun))
    }
}

/// An ANR counts wherever the window is.
fn anrs(scope: &Scope) -> Vec<(AnrRecord, Option<Stall>)> {
    if scope.anrs().next().is_none() {
        return Vec::new();
    }
    let whole = scope.widened();
    let stretches = stalls::stretches(&whole, USUAL_GAP);
    let stall = |anr| Stall::of(&whole, stalls::before(anr, &stretches)?);
    scope.anrs().take(MOST_ANRS).map(|anr| (anr.clone(), stall(anr))).collect()
}

impl Stall {
    fn of(scope: &Scope, during: Interval) -> Option<Self> {
        let (index, main) = scope.main_thread()?;
        let cpu =
            [main.time_in(during, |state| state == SchedState::Running), main.time_in(during, SchedState::is_runnable)];
        Some(Self {
            during,
            steps: waits::chain(scope, index, during),
            is_unfinished: during.end == scope.bounds.end && is_cut(scope, during.end),
            cpu: (!main.states.is_empty()).then_some(cpu),
        })
    }
}

/// Whether main was still at it when the trace ended, rather than the last thing in the trace.
fn is_cut(scope: &Scope, end: i64) -> bool {
    scope.main_thread().is_some_and(|(_, main)| {
        let is_in_a_slice = main.slices.iter().any(|slice| slice.is_unfinished());
        is_in_a_slice || main.states.last().is_some_and(|last| last.start < end)
    })
}

impl LateFrame {
    fn of(scope: &Scope, frame: &AppsFrame, stretches: &[Interval], render_thread: Option<ThreadIx>) -> Self {
        let span = frame.span();
        let longest =
            |parts: &[Interval]| parts.iter().filter_map(|part| part.within(span)).max_by_key(|part| part.length());
        let chain = |thread: Option<ThreadIx>, parts: &[Interval]| {
            thread.zip(longest(parts)).map(|(thread, part)| waits::chain(scope, thread, part)).unwrap_or_default()
        };
        let slices = render_thread.map(|thread| nesting::clip(scope.trace, scope.trace.thread(thread), span));
        let drawing: Vec<_> = slices.iter().flatten().map(|slice| slice.part).collect();
        Self {
            frame: frame.clone(),
            main: chain(scope.main, stretches),
            render_thread: chain(render_thread, &stalls::joined(&drawing, 0)),
        }
    }
}
