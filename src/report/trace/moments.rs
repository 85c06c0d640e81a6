//! Launches and late frames, one by one.

use serde::Serialize;

use super::Spot;
use super::chain::{self, StepView};
use super::code::{CodeView, Placer};
use crate::base::error::Result;
use crate::base::text::{Prose, listing, lit, prose};
use crate::base::units::{duration, duration_of_ms, milliseconds};
use crate::trace::felt::{LateFrame, MOST_FRAMES};
use crate::trace::model::Interval;
use crate::trace::runs::Run;
use crate::trace::startups::{Reason, Startup, Temperature};

#[derive(Clone, Debug, Serialize)]
pub struct StartupView {
    #[serde(rename = "type")]
    pub temperature: Option<Temperature>,
    pub total_ms: f64,
    pub first_frame_ms: Option<f64>,
    pub fully_drawn_ms: Option<f64>,
    pub breakdown: Vec<Part>,
    pub slices: Vec<HeavySlice>,
    /// The index of its trace.
    pub run: usize,
    pub start_ns: i64,
    #[serde(skip)]
    pub during: Interval,
}

#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub reason: &'static str,
    pub total_ms: f64,
    #[serde(skip)]
    words: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub struct HeavySlice {
    pub name: String,
    pub self_ms: f64,
    pub code: Option<CodeView>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FrameView {
    pub token: Option<u64>,
    /// From when it should have begun.
    pub total_ms: f64,
    pub overrun_ms: f64,
    pub is_frozen: bool,
    pub jank_type: Option<String>,
    /// The chain from each thread. Empty if it did nothing.
    pub main: Vec<StepView>,
    pub render_thread: Vec<StepView>,
    pub run: usize,
    pub start_ns: i64,
    #[serde(skip)]
    pub during: Interval,
}

fn ms(time: i64) -> f64 {
    milliseconds(time as f64)
}

pub fn startups(runs: &[Run], placer: &Placer) -> Vec<StartupView> {
    let view = |run: usize, startup: &Startup| StartupView {
        temperature: startup.temperature,
        total_ms: ms(startup.during.length()),
        first_frame_ms: startup.first_frame.map(ms),
        fully_drawn_ms: startup.fully_drawn.map(ms),
        breakdown: startup
            .breakdown
            .iter()
            .map(|&(Reason(reason, words), time)| Part { reason, words, total_ms: ms(time) })
            .collect(),
        slices: startup
            .slices
            .iter()
            .map(|(name, time)| HeavySlice { name: name.clone(), self_ms: ms(*time), code: placer.slice(name) })
            .collect(),
        run,
        start_ns: startup.during.start,
        during: startup.during,
    };
    runs.iter()
        .enumerate()
        .flat_map(|(at, run)| run.felt.startups.iter().map(move |startup| view(at, startup)))
        .collect()
}

pub fn frames(runs: &[Run], placer: &Placer) -> Result<Vec<FrameView>> {
    let mut all: Vec<_> =
        runs.iter().enumerate().flat_map(|(at, run)| run.felt.worst_frames.iter().map(move |it| (at, it))).collect();
    all.sort_by_key(|(_, late)| -late.frame.span().length());
    all.into_iter().take(MOST_FRAMES).map(|(run, late)| FrameView::new(run, late, placer)).collect()
}

impl StartupView {
    /// `The warm start took 156.5 ms`.
    pub fn took(&self) -> String {
        let kind = self.temperature.map_or("launch".to_owned(), |temperature| format!("{temperature} start"));
        format!("The {kind} took {}", duration_of_ms(self.total_ms))
    }

    pub fn milestones(&self) -> Prose {
        let first = self.first_frame_ms.map_or("The trace does not have its first frame".to_owned(), |ms| {
            format!("Its first frame was drawn at {}", duration_of_ms(ms))
        });
        match self.fully_drawn_ms {
            Some(ms) => prose!("{first}, and it was fully drawn at {}.", duration_of_ms(ms)),
            None => prose!("{first}. No call of reportFullyDrawn says when it was ready."),
        }
    }

    pub fn where_it_went(&self, most: usize) -> String {
        listing(
            self.breakdown.iter().take(most).map(|part| format!("{} {}", part.words, duration_of_ms(part.total_ms))),
            most,
        )
    }

    pub fn heaviest(&self) -> Option<Prose> {
        let slice = |it: &HeavySlice| {
            let place =
                it.code.as_ref().and_then(|code| code.place.as_ref()).map(|place| format!(" ({})", lit(place.spot())));
            format!("{} {}{}", lit(&it.name), duration_of_ms(it.self_ms), place.unwrap_or_default())
        };
        (!self.slices.is_empty()).then(|| listing(self.slices.iter().map(slice), self.slices.len()).into())
    }

    /// The slice with the most self time, of those that the checkout has and that take a tenth of the launch.
    pub fn heaviest_placed(&self) -> Option<&CodeView> {
        self.slices.iter().filter(|slice| slice.self_ms >= self.total_ms / 10.0).find_map(|slice| slice.code.as_ref())
    }

    pub fn spot(&self) -> Spot<'_> {
        let place = self.heaviest_placed().and_then(|code| code.place.as_ref());
        Spot { run: self.run, during: self.during, thread: None, place }
    }
}

impl FrameView {
    pub fn new(run: usize, late: &LateFrame, placer: &Placer) -> Result<Self> {
        let frame = &late.frame;
        Ok(Self {
            token: frame.token,
            total_ms: ms(frame.span().length()),
            overrun_ms: ms(frame.overrun()),
            is_frozen: frame.is_frozen(),
            jank_type: frame.jank.as_ref().map(|jank| jank.kind.to_string()),
            main: chain::views(&late.main, placer)?,
            render_thread: chain::views(&late.render_thread, placer)?,
            run,
            start_ns: frame.span().start,
            during: frame.span(),
        })
    }

    /// That of the thread that was busy for longer.
    pub fn slower_chain(&self) -> &[StepView] {
        let length = |chain: &[StepView]| chain.first().map_or(0, |first| first.step.during.length());
        if length(&self.render_thread) > length(&self.main) { &self.render_thread } else { &self.main }
    }

    /// `main took 40 ms in X, running`. `None` if neither thread has a third of the frame.
    pub fn cause(&self) -> Option<Prose> {
        let chain = self.slower_chain();
        let first = chain.first().filter(|first| first.step.during.length() >= self.during.length() / 3)?;
        Some(prose!("{} took {}", lit(&first.thread), took(chain)))
    }

    pub fn spot(&self) -> Spot<'_> {
        let place = chain::code_to_change(self.slower_chain()).and_then(|code| code.place.as_ref());
        Spot { run: self.run, during: self.during, thread: None, place }
    }
}

/// `40 ms in X, running`, or nothing.
pub fn took(chain: &[StepView]) -> Prose {
    let words = |first: &StepView| prose!("{}{}", duration(first.step.during.length()), chain::explanation(chain));
    chain.first().map(words).unwrap_or_default()
}
