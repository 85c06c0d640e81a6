//! The ANR report as findings, the verdict first.

use super::{AnrReport, ChainView, FrameView, OtherDeadlock, ThreadView};
use crate::base::text::{counted, listing, lit, prose};
use crate::code::ownership::Owner;
use crate::report::answer::{self, Line};
use crate::report::finding::{Finding, FindingKey, Rank, Target};

const MOST_OF_A_KIND: usize = 5;

impl AnrReport {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = vec![self.answer()];
        for guess in &self.verdict.guesses {
            let key = FindingKey::Guess { thread: guess.name.clone() };
            let waiter = self.culprit().map_or("main", |culprit| &culprit.name);
            let title = prose!("{} may be what {} waits for: it {}", lit(&guess.name), lit(waiter), guess.why);
            findings.push(Finding::new(key, Rank::Lead, "guess", title, self.all[guess.thread.0].target()));
        }
        let other_chains = self.chains.iter().filter(|chain| !chain.blocks_main);
        findings.extend(other_chains.take(MOST_OF_A_KIND).map(queue));
        findings.extend(self.other_deadlocks.iter().map(other_deadlock));
        if let Some(last) = self.binder_route.last() {
            let probably = if self.binder_route_is_guess { " probably" } else { "" };
            let title = prose!("The call{probably} ends at {}, {}{}", last.label(), last.doing, last.at());
            findings.push(Finding::new(FindingKey::BinderEnd, Rank::Lead, "binder", title, last.target()));
        }
        let leads = self.working.iter().filter(|thread| self.is_a_lead(thread));
        findings.extend(leads.take(MOST_OF_A_KIND).map(|thread| working(thread)));
        if let Some(warning) = self.mapping_warning() {
            findings.push(Finding::new(FindingKey::AnrMapping, Rank::Problem, "mapping", warning, Target::Nothing));
        }
        if let Some(warning) = self.stale_warning() {
            findings.push(Finding::new(FindingKey::StaleLines, Rank::Problem, "stale", warning, Target::Nothing));
        }
        findings.push(self.about());
        let title = prose!("{} that this report does not say", counted(self.limits.len(), "thing"));
        let limits = Finding::new(FindingKey::AnrLimits, Rank::Context, "limits", title, Target::Nothing);
        findings.push(limits.with("Not said", self.limit_sentences()));
        findings
    }

    fn answer(&self) -> Finding {
        let verdict = &self.verdict;
        let key = FindingKey::Verdict { entry: self.entry, pid: self.pid.unwrap_or(0) };
        let target = match self.frame_to_change() {
            Some(named) => Target::Thread { thread: named.thread.0, frame: Some(named.at) },
            None => self.culprit().map(|thread| thread.target()).unwrap_or_default(),
        };
        Finding::new(key, Rank::Answer, verdict.cause.name(), verdict.summary.clone(), target)
            .answering(self.short_title(), self.line(), verdict.advice.clone())
            .with("Evidence", verdict.evidence.clone())
    }

    fn is_a_lead(&self, thread: &ThreadView) -> bool {
        let is_culprit = self.culprit().is_some_and(|culprit| culprit.index == thread.index);
        let is_guessed = self.other_ends.iter().any(|other| other.index == thread.index);
        !is_culprit && !is_guessed && thread.nearest_frame().is_some_and(|view| view.owner != Owner::Platform)
    }

    fn about(&self) -> Finding {
        let busiest = self.load.iter().take(6).map(|row| prose!("{}% {}", row.share, lit(&row.process)));
        let app = self.application.as_ref().map_or_else(|| "The app".to_owned(), lit);
        let kind = self.trigger_words().map(|words| format!(": {words}")).unwrap_or_default();
        Finding::new(FindingKey::AnrFacts, Rank::Context, "report", prose!("{app}{kind}"), Target::Nothing)
            .with("The report", self.facts())
            .with("CPU", busiest)
            .with("The device", self.device_facts())
    }
}

fn queue(chain: &ChainView) -> Finding {
    let key = FindingKey::Queue { monitor: chain.named.clone(), waiters: chain.waiters.len() };
    let (rank, label) = if chain.deadlock.is_empty() { (Rank::Lead, "queue") } else { (Rank::Problem, "deadlock") };
    let thread = chain.root.as_ref().unwrap_or(&chain.waiters[0]);
    Finding::new(key, rank, label, chain.title(), thread.target())
        .answering(answer::title([chain.title()]), line_of(thread), Vec::new())
        .with("The chain", chain.sentences())
}

fn other_deadlock(other: &OtherDeadlock) -> Finding {
    let first = &other.threads[0];
    let key = FindingKey::OtherDeadlock { first_thread: first.name.clone() };
    let names = listing(other.threads.iter().map(|thread| lit(&thread.name)), 4);
    let title = prose!("In {}, {names} wait for each other", lit(&other.process));
    let short_title = answer::title([prose!("A deadlock in {}", lit(&other.process))]);
    Finding::new(key, Rank::Problem, "deadlock", title, first.target()).answering(
        short_title,
        line_of(first),
        Vec::new(),
    )
}

fn line_of(thread: &ThreadView) -> Option<Line> {
    Some(&thread.stack[thread.line_to_change()?]).filter(|view| view.owner == Owner::App).map(FrameView::line)
}

fn working(thread: &ThreadView) -> Finding {
    let key = FindingKey::Working { thread: thread.name.clone() };
    let title = prose!("{} is {}{}", lit(&thread.name), thread.doing, thread.at());
    Finding::new(key, Rank::Context, "thread", title, thread.target())
}
