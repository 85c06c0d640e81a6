//! What the user felt, ranked and put into words.

use serde::Serialize;

use super::chain::{self, StepView};
use super::code::{CodeView, Placer};
use super::moments::{FrameView, StartupView};
use super::{Spot, advice};
use crate::base::error::Result;
use crate::base::text::{Prose, counted, lit, prose};
use crate::base::units::{duration, duration_of_ms, milliseconds};
use crate::trace::felt::{STALL, Stall};
use crate::trace::model::{AnrRecord, Interval, MILLISECOND};
use crate::trace::runs::Run;
use crate::trace::waits::Doing;

/// In a healthy trace, a stretch shorter than two frames needs no explaining.
const WORTH_EXPLAINING: i64 = 33 * MILLISECOND;

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    Anr,
    Stall,
    FrozenFrame,
    Startup,
    Jank,
    Healthy,
    /// The trace has nothing of main.
    Unknown,
}

impl Symptom {
    /// Completes "it had …".
    fn words(self) -> &'static str {
        match self {
            Self::Anr => "an ANR",
            Self::Stall => "a stall",
            Self::FrozenFrame => "a frozen frame",
            Self::Startup => "a launch with no stall",
            Self::Jank => "late frames",
            Self::Healthy => "only short stretches of work",
            Self::Unknown => "nothing of main",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct FeltView {
    pub kind: Symptom,
    pub summary: Prose,
    pub evidence: Vec<Prose>,
    pub advice: Vec<Prose>,
    pub chain: Vec<StepView>,
    pub total_ms: f64,
    /// The index of its trace.
    pub run: usize,
    pub start_ns: i64,
    #[serde(skip)]
    during: Interval,
    /// The start of the summary, without its cause.
    #[serde(skip)]
    pub(super) gist: Prose,
    /// For a launch, which has no chain.
    #[serde(skip)]
    pub(super) heaviest_placed: Option<CodeView>,
}

/// There is at least one. Of several runs, they are those of the middle one among the runs with the worst symptom.
pub fn findings(runs: &[Run], startups: &[StartupView], placer: &Placer) -> Result<Vec<FeltView>> {
    let of_run = |(index, run)| {
        let startups = startups.iter().filter(|startup| startup.run == index).collect();
        Telling { index, run, startups, placer }.all()
    };
    let mut all = runs.iter().enumerate().map(of_run).collect::<Result<Vec<_>>>()?;
    all.sort_by_key(|felt| (felt[0].kind, felt[0].during.length()));
    let alike = all.partition_point(|felt| felt[0].kind == all[0][0].kind);
    let [least, most] = [0, alike - 1].map(|at| duration(all[at][0].during.length()));
    let mut typical = all.swap_remove(alike / 2);
    if runs.len() > 1 {
        let spread = if least == most { String::new() } else { format!(", from {least} to {most}") };
        let name = lit(&runs[typical[0].run].name);
        let had = typical[0].kind.words();
        let of_runs = counted(runs.len(), "run");
        typical[0].evidence.push(prose!("{alike} of {of_runs} had {had}{spread}. This one is {name}."));
    }
    Ok(typical)
}

struct Telling<'a> {
    index: usize,
    run: &'a Run,
    startups: Vec<&'a StartupView>,
    placer: &'a Placer<'a>,
}

impl Telling<'_> {
    fn all(&self) -> Result<Vec<FeltView>> {
        let felt = &self.run.felt;
        let mut all = Vec::new();
        for (anr, stall) in &felt.anrs {
            all.push(self.anr(anr, stall.as_ref())?);
        }
        for stall in felt.stalls.iter().filter(|stall| stall.during.length() >= STALL) {
            all.push(self.stall(stall)?);
        }
        let is_in_a_stall =
            |span: Interval| all.iter().any(|it| !it.chain.is_empty() && it.during.overlap(span) > span.length() / 2);
        if let Some(frozen) =
            felt.worst_frames.iter().find(|it| it.frame.is_frozen() && !is_in_a_stall(it.frame.span()))
        {
            all.push(self.frame(Symptom::FrozenFrame, FrameView::new(self.index, frozen, self.placer)?));
        }
        let slowest = self.startups.iter().max_by_key(|startup| startup.during.length());
        all.extend(slowest.map(|startup| self.startup(startup)));
        if let Some(worst) = felt.worst_frames.first().filter(|_| felt.is_janky) {
            all.push(self.frame(Symptom::Jank, FrameView::new(self.index, worst, self.placer)?));
        }
        all.sort_by_key(|it| (it.kind, it.chain.is_empty()));
        if all.is_empty() {
            all.push(self.healthy()?);
        }
        Ok(all)
    }

    /// Its summary is the gist and then the cause.
    fn view(&self, kind: Symptom, during: Interval, gist: Prose, cause: &str, chain: Vec<StepView>) -> FeltView {
        FeltView {
            kind,
            summary: prose!("{gist}{cause}"),
            gist,
            evidence: chain.iter().map(StepView::line).collect(),
            advice: advice::on(&chain),
            chain,
            total_ms: milliseconds(during.length() as f64),
            run: self.index,
            start_ns: during.start,
            during,
            heaviest_placed: None,
        }
    }

    fn at(&self, time: i64) -> String {
        format!("{} into the trace", duration(time - self.run.bounds.start))
    }

    /// `subject` is the words before "stalled".
    fn held_up(&self, kind: Symptom, subject: &str, stall: &Stall) -> Result<FeltView> {
        let chain = chain::views(&stall.steps, self.placer)?;
        let at_least = if stall.is_unfinished { "at least " } else { "" };
        let gist = prose!("{subject} stalled for {at_least}{}", duration(stall.during.length()));
        let mut felt = self.view(kind, stall.during, gist, &chain::explanation(&chain), chain);
        let split = stall.cpu.map(|[running, runnable]| {
            format!(
                " Main was on a CPU for {} of it, and waited for one for {}.",
                duration(running),
                duration(runnable)
            )
        });
        let end = if stall.is_unfinished { ", and had not ended when the trace did" } else { "" };
        felt.evidence.push(prose!("It began {}{end}.{}", self.at(stall.during.start), split.unwrap_or_default()));
        Ok(felt)
    }

    fn anr(&self, anr: &AnrRecord, stall: Option<&Stall>) -> Result<FeltView> {
        let subject = anr.subject.as_ref().map(|subject| format!(": {}", lit(subject))).unwrap_or_default();
        let declared = prose!("The system declared the ANR {}{subject}.", self.at(anr.time));
        let Some(stall) = stall else {
            let during = Interval { start: anr.time, end: anr.time };
            let gist = "The system declared an ANR, and the trace shows no stall of main before it".into();
            let mut felt = self.view(Symptom::Anr, during, gist, &subject, Vec::new());
            felt.evidence.push(declared);
            felt.advice.push(
                "Open its report beside this trace. If the trace began late or lacks the app's slices, record again."
                    .into(),
            );
            return Ok(felt);
        };
        let mut felt = self.held_up(Symptom::Anr, "ANR: main", stall)?;
        felt.evidence.push(declared);
        let main = &stall.steps[0];
        if main.inside.is_empty() && matches!(main.doing, Doing::Asleep | Doing::WaitingFor { .. }) {
            felt.evidence
                .push("No slice was open. The sleep is taken for the stall because the ANR fell inside it.".into());
        }
        Ok(felt)
    }

    fn stall(&self, stall: &Stall) -> Result<FeltView> {
        let is_around = |span: Interval| span.overlap(stall.during) > span.length().min(stall.during.length()) / 2;
        let frozen = self.run.felt.late_frames().find(|frame| frame.is_frozen() && is_around(frame.span()));
        let subject = match (self.startups.iter().find(|startup| is_around(startup.during)), frozen) {
            (Some(startup), _) => format!("{}: main", startup.took()),
            (_, Some(frame)) => format!("A frame froze for {}: main", duration(frame.span().length())),
            _ => "Main".to_owned(),
        };
        let mut felt = self.held_up(Symptom::Stall, &subject, stall)?;
        let count = self.run.felt.stall_count;
        if count > 1 && std::ptr::eq(stall, &self.run.felt.stalls[0]) {
            felt.evidence.push(prose!("It is the longest of {count} stalls of {} or more.", duration(STALL)));
        }
        Ok(felt)
    }

    fn frame(&self, kind: Symptom, frame: FrameView) -> FeltView {
        let felt = &self.run.felt;
        let length = duration_of_ms(frame.total_ms);
        let reason = frame.jank_type.as_ref().map(|kind| format!("the platform says {}", lit(kind)));
        let cause = frame
            .cause()
            .map(|cause| cause.to_string())
            .or(reason.clone())
            .map(|it| format!(": {it}"))
            .unwrap_or_default();
        let gist = match kind {
            Symptom::FrozenFrame => prose!("A frame froze for {length}"),
            _ => prose!(
                "{} of {} were late, and the worst took {length}",
                felt.late_frames().count(),
                counted(felt.frames.len(), "frame")
            ),
        };
        let chain = if frame.cause().is_some() { frame.slower_chain().to_vec() } else { Vec::new() };
        let mut view = self.view(kind, frame.during, gist, &cause, chain);
        let reason =
            reason.unwrap_or("no frame timeline was recorded, so its deadline is taken to be that of 60 Hz".to_owned());
        view.evidence.push(prose!("It was due to begin {}; {reason}.", self.at(frame.during.start)));
        view
    }

    fn startup(&self, startup: &StartupView) -> FeltView {
        let most = startup.where_it_went(2);
        let cause = if most.is_empty() { most } else { format!(": {most}") };
        let mut felt = self.view(Symptom::Startup, startup.during, startup.took().into(), &cause, Vec::new());
        felt.evidence.push(startup.milestones());
        felt.evidence
            .extend(startup.heaviest().map(|slices| prose!("Main's slices with the most self time: {slices}.")));
        felt.advice = advice::on_a_launch(startup);
        felt.heaviest_placed = startup.heaviest_placed().cloned();
        felt
    }

    fn healthy(&self) -> Result<FeltView> {
        let felt = &self.run.felt;
        let app = lit(self.run.process.label());
        let Some(longest) = felt.stalls.first() else {
            let summary = prose!("The trace shows nothing that the main thread of {app} did");
            return Ok(self.view(Symptom::Unknown, self.run.window, summary, "", Vec::new()));
        };
        let length = longest.during.length();
        let chain = if length >= WORTH_EXPLAINING { chain::views(&longest.steps, self.placer)? } else { Vec::new() };
        let gist = prose!("{app} looks healthy: main's longest stretch of work was {}", duration(length));
        let mut view = self.view(Symptom::Healthy, longest.during, gist, &chain::explanation(&chain), chain);
        view.advice.clear();
        view.evidence.push(prose!("Nothing kept main from its queue for {}.", duration(STALL)));
        if !felt.frames.is_empty() {
            view.evidence.push(prose!("Late frames: {} of {}.", felt.late_frames().count(), felt.frames.len()));
        }
        Ok(view)
    }
}

impl FeltView {
    pub(super) fn code_to_change(&self) -> Option<&CodeView> {
        chain::code_to_change(&self.chain).or(self.heaviest_placed.as_ref())
    }

    pub fn spot(&self) -> Spot<'_> {
        let place = self.code_to_change().and_then(|code| code.place.as_ref());
        Spot { run: self.run, during: self.during, thread: None, place }
    }

    pub fn drawing(&self) -> Vec<Prose> {
        chain::drawing(&self.chain)
    }
}
