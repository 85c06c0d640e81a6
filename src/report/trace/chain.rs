//! A chain of waits, from main to the thread that waits for no other: as a sentence, and as steps.

use serde::Serialize;

use super::Spot;
use super::code::{CodeView, Placer};
use crate::base::error::Result;
use crate::base::text::{Prose, counted, lit, prose};
use crate::base::units::{duration, milliseconds};
use crate::source::Place;
use crate::trace::slice_names::family;
use crate::trace::waits::{Doing, Step};

/// A sentence has the first step, and this many at the end.
const LAST_STEPS: usize = 2;

#[derive(Clone, Debug, Serialize)]
pub struct StepView {
    pub thread: String,
    pub tid: u32,
    /// If it is not the app's.
    pub process: Option<String>,
    /// Completes "it was …".
    pub doing: Prose,
    pub total_ms: f64,
    /// The outermost first.
    pub slices: Vec<String>,
    pub code: Vec<CodeView>,
    /// The innermost code of the app's that the step names.
    #[serde(skip)]
    pub app_code: Option<String>,
    #[serde(skip)]
    pub step: Step,
}

pub fn views(steps: &[Step], placer: &Placer) -> Result<Vec<StepView>> {
    steps.iter().map(|step| StepView::new(step, placer)).collect()
}

impl StepView {
    fn new(step: &Step, placer: &Placer) -> Result<Self> {
        let mut code = placer.frames(&step.code)?;
        let mut app_code = None;
        if step.process.is_none() {
            let frame = code.iter().find(|code| placer.is_the_apps(code)).map(CodeView::brief);
            app_code = frame.or_else(|| step.inside.iter().rev().find_map(|name| placer.app_code_in(name)));
            code.extend(step.inside.iter().rev().find_map(|name| placer.slice(name)));
        }
        let held_at = code.iter().find(|code| code.role == "owner").map(CodeView::brief);
        Ok(Self {
            thread: step.name.clone(),
            tid: step.tid,
            process: step.process.clone(),
            doing: doing(step, held_at).into(),
            total_ms: milliseconds(step.time as f64),
            slices: step.inside.clone(),
            code,
            app_code,
            step: step.clone(),
        })
    }

    /// ` in X under Y`, or nothing. A slice that the checkout has goes before the outermost.
    pub fn inside(&self) -> String {
        let Some((innermost, outer)) = self.slices.split_last() else { return String::new() };
        let placed = self.code.iter().find(|code| code.role == "section").map(CodeView::brief);
        let under = outer.iter().find(|name| Some(*name) == placed.as_ref()).or(outer.first());
        let under = under.map(|name| format!(" under {}", title(name))).unwrap_or_default();
        format!(" in {}{under}", title(innermost))
    }

    /// `waiting for the disk in X`.
    pub fn at_what(&self) -> Prose {
        let inside = self.inside();
        let is_plain = matches!(self.step.doing, Doing::Running | Doing::Unknown) || inside.is_empty();
        prose!("{}{}{inside}", self.doing, if is_plain { "" } else { "," })
    }

    pub fn label(&self) -> Prose {
        let process = self.process.as_ref().map(|process| format!(" of {}", lit(process))).unwrap_or_default();
        prose!("{}{process}", lit(&self.thread))
    }

    pub fn line(&self) -> Prose {
        // The owner's frame has been named already, and only its place is news.
        let news = self.code.iter().filter(|code| code.role != "owner" || code.place.is_some());
        let code: String = news.map(|code| format!("; {}", code.describe())).collect();
        prose!("{} spent {} {}{code}.", self.label(), duration(self.step.time), self.at_what())
    }

    /// The line that the thread itself stands at.
    fn own_place(&self) -> Option<&Place> {
        self.code.iter().filter(|code| code.role != "owner").find_map(|code| code.place.as_ref())
    }

    pub fn spot(&self, run: usize) -> Spot<'_> {
        Spot { run, during: self.step.during, thread: Some(self.step.thread), place: self.own_place() }
    }
}

/// The app's line nearest the chain's end: where the lock was taken, or else the section.
pub fn code_to_change(chain: &[StepView]) -> Option<&CodeView> {
    chain.iter().rev().flat_map(|step| &step.code).find(|code| code.place.is_some())
}

fn doing(step: &Step, held_at: Option<String>) -> String {
    let in_kernel = |function: &str| if function.is_empty() { String::new() } else { format!(" ({})", lit(function)) };
    match &step.doing {
        Doing::BinderCall { method, to, is_picked_up } => {
            let to = to.as_ref().map(|process| format!(" to {}", lit(process))).unwrap_or_default();
            let unserved = if *is_picked_up { "" } else { " that no thread there picked up" };
            match (method.as_ref().map(lit), step.count) {
                (Some(method), 1) => format!("waiting for the binder call {method}{to}{unserved}"),
                (None, 1) => format!("waiting for a binder call{to}{unserved}"),
                (None, count) if to.is_empty() => format!("waiting for {}", counted(count, "binder call")),
                (method, count) => {
                    let method = method.map(|method| format!(" {method}")).unwrap_or_default();
                    format!("waiting for {}, the longest{method}{to}{unserved}", counted(count, "binder call"))
                }
            }
        }
        Doing::Lock { owner, is_deadlock } => {
            let at = held_at.map(|frame| format!(" at {}", lit(frame))).unwrap_or_default();
            let owner = owner.as_ref().map_or("another thread".to_owned(), lit);
            format!(
                "waiting for a lock that {owner} held{at}{}",
                if *is_deadlock { ", which is a deadlock" } else { "" }
            )
        }
        Doing::RuntimeLock(name) => format!("waiting for a lock of the runtime's ({})", lit(name)),
        Doing::WaitingFor { thread, is_guess: false } => format!("waiting for {}", lit(thread)),
        Doing::WaitingFor { thread, .. } => format!("waiting, perhaps for {} (a guess)", lit(thread)),
        Doing::Asleep if polls(step) => format!("sleeping {} times, as a loop that polls does", step.count),
        Doing::Asleep => "asleep".to_owned(),
        Doing::Disk(function) => format!("waiting for the disk{}", in_kernel(function)),
        Doing::Kernel(function) => format!("waiting in the kernel{}", in_kernel(function)),
        Doing::Running => "running".to_owned(),
        Doing::Runnable => "waiting for a CPU".to_owned(),
        Doing::Unknown if step.inside.is_empty() => "doing what the trace did not record".to_owned(),
        Doing::Unknown => "busy".to_owned(),
    }
}

/// A slice's name, without the number that only tells it from the next of its kind.
pub fn title(slice: &str) -> String {
    lit(family(slice).trim_end_matches(" #"))
}

pub fn polls(step: &Step) -> bool {
    step.count >= 4
}

/// ` in X, waiting for A; A was running in Y`: what follows "Main stalled for 2 s".
pub fn explanation(chain: &[StepView]) -> String {
    let Some((first, rest)) = chain.split_first() else { return String::new() };
    let step = &first.step;
    let is_most_of_it = step.time >= step.during.length() / 5 * 4;
    let share = if is_most_of_it { String::new() } else { format!("{} of it ", duration(step.time)) };
    let says_nothing = step.doing == Doing::Unknown && !step.inside.is_empty();
    let mut words = first.inside();
    if !says_nothing {
        words += &format!(", {share}{}", first.doing);
    }
    if rest.len() > LAST_STEPS {
        words += &format!("; through {}", counted(rest.len() - LAST_STEPS, "more thread"));
    }
    for step in &rest[rest.len().saturating_sub(LAST_STEPS)..] {
        let is_the_last = std::ptr::eq(step, &rest[rest.len() - 1]);
        words +=
            &format!("; {} was {}", lit(&step.thread), if is_the_last { step.at_what() } else { step.doing.clone() });
    }
    words
}

/// One line to a thread, each under the one that waits for it.
pub fn drawing(chain: &[StepView]) -> Vec<Prose> {
    let line = |(depth, step): (usize, &StepView)| {
        let branch = if depth == 0 { String::new() } else { format!("{}└ ", "  ".repeat(depth - 1)) };
        prose!("{branch}{}  {}  {}", step.label(), duration(step.step.time), step.at_what())
    };
    chain.iter().enumerate().map(line).collect()
}
