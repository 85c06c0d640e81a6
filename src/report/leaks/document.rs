//! The leak report as a document and as findings.

use super::steps::{self, Quotes};
use super::{HeldBy, LeakReport, SuspectView, sentence};
use crate::base::text::{Prose, counted, lit, prose};
use crate::base::units::{bytes, grouped, signed, sparkline};
use crate::code::names;
use crate::heap::histogram::Amount;
use crate::heap::leaks::reference::Holder;
use crate::heap::leaks::suspects::Nature;
use crate::heap::series::change;
use crate::report::answer;
use crate::report::document::{Document, Section, code, left, more, right};
use crate::report::finding::{Finding, FindingKey, Rank, Target};
use crate::source::{Place, Revision};

/// Leaks that get their whole path in the markdown.
const MOST_EXPLAINED: usize = 5;
const MOST_LEAK_FINDINGS: usize = 10;
/// Suspects that are no leak are findings only among this many first ones.
const FEWEST_FINDINGS: usize = 3;

impl LeakReport {
    pub fn document(&self) -> Document {
        Document::new(
            self.summary.clone(),
            [self.section(usize::MAX, Quotes::Shown), Section::new("The dumps").bullets(self.facts())],
        )
    }

    fn facts(&self) -> Vec<Prose> {
        let amount = |it: Amount| format!("{} ({})", counted(it.count as usize, "object"), bytes(it.bytes));
        let mut facts = vec![prose!(
            "Strongly held in the last dump: {}. Garbage or only weakly held, and so no leak: {}.",
            amount(self.reachable),
            amount(self.not_held)
        )];
        if self.native_bytes > 0 {
            facts.push(prose!("Registered native memory, which retained sizes include: {}.", bytes(self.native_bytes)));
        }
        if self.dumps.len() < 3 {
            facts.push("Telling steady growth from a one-time jump takes three dumps or more.".into());
        }
        facts.extend(self.revision.as_ref().map(Revision::fact));
        facts.extend(self.warnings.clone());
        facts
    }

    pub fn table_section(&self, top: usize) -> Section {
        let row = |it: &SuspectView| {
            let place = it
                .held
                .place
                .as_ref()
                .map(|place| format!(" at {}{}", lit(place.spot()), place.remarks()))
                .unwrap_or_default();
            vec![
                it.label().into(),
                trend(&it.counts).into(),
                bytes(it.retained_bytes).into(),
                code(names::short_class(&it.class_name)),
                prose!("{}{place}", lit(it.held.short())),
            ]
        };
        let head = [left("Verdict"), right("Count"), right("Retained"), left("Class"), left("Held by")];
        Section::new("Leak suspects").table(head, self.suspects.iter().take(top).map(row)).paragraphs(more(
            self.suspects.len(),
            top,
            "suspect",
        ))
    }

    /// The table, then the first leaks with their paths.
    pub fn section(&self, top: usize, quotes: Quotes) -> Section {
        let mut section = self.table_section(top);
        let explained = self.suspects.iter().enumerate().take(top.min(MOST_EXPLAINED));
        for (_, suspect) in explained.filter(|(at, suspect)| suspect.leak || *at == 0) {
            section = suspect.explain(section, quotes);
        }
        if self.suspects.iter().any(|suspect| suspect.leak) {
            section = section.paragraph(where_the_fault_is());
        }
        section
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        if self.leak_count == 0 {
            let target = if self.suspects.is_empty() { Target::Class(0) } else { Target::Suspect(0) };
            let verdict = Finding::new(FindingKey::NoLeak, Rank::Lead, "no leak", self.summary.clone(), target);
            let first = self.suspects.iter().find(|suspect| suspect.nature == Nature::Undecided);
            let advice = first.map(|undecided| undecided.advice.clone()).unwrap_or_default();
            let bare = if first.is_some() { "No leak is proven" } else { "No leak shows in the heap" };
            let short_title = answer::title([self.summary.clone(), bare.into()]);
            findings.push(verdict.answering(short_title, None, advice).with("The dumps", self.facts()));
        }
        let count = self.leak_count.clamp(FEWEST_FINDINGS, MOST_LEAK_FINDINGS);
        for (index, suspect) in self.suspects.iter().enumerate().take(count) {
            findings.push(suspect.finding(index).with("The dumps", self.facts()));
        }
        findings
    }
}

impl SuspectView {
    /// A word or three for the table.
    fn label(&self) -> String {
        let what = self.state.map_or_else(|| self.shape.to_string(), str::to_owned);
        match self.nature {
            _ if self.held.known.is_some() => format!("Android's leak: {what}"),
            Nature::Gone(_) | Nature::Growth => format!("leak: {what}"),
            Nature::Threads | Nature::DeadReferences | Nature::FinalizerQueue => {
                format!("leak: {}", self.kind.replace('_', " "))
            }
            Nature::WarmUp => "warm-up".to_owned(),
            _ => self.kind.replace('_', " "),
        }
    }

    fn explain(&self, section: Section, quotes: Quotes) -> Section {
        let mut notes = self.advice.clone();
        notes.extend(self.held.known.map(|what| prose!("{what}.")));
        notes.extend(self.held.place.as_ref().and_then(Place::credit));
        if self.leak {
            notes.push(prose!("Fingerprint: {}", lit(&self.fingerprint)));
        }
        let section = section.heading(self.summary.clone()).code("text", self.lines(&self.held, quotes)).bullets(notes);
        self.other_paths(section, quotes)
    }

    pub fn key(&self) -> FindingKey {
        FindingKey::Leak {
            holder: self.held.holder.as_ref().map(Holder::short),
            class: names::short_class(&self.class_name),
        }
    }

    fn finding(&self, index: usize) -> Finding {
        let (rank, label) = match self.nature {
            _ if self.leak => (if index == 0 { Rank::Answer } else { Rank::Problem }, "leak"),
            Nature::Undecided => (Rank::Lead, "jump"),
            Nature::WarmUp => (Rank::Lead, "warm-up"),
            Nature::InUse => (Rank::Lead, "in use"),
            _ => (Rank::Lead, self.kind),
        };
        let mut evidence = vec![prose!("The path: {}", lit(self.held.short()))];
        if self.counts.len() > 1 {
            evidence.push(prose!("Objects: {}", trend(&self.counts)));
            let gained = signed(change(self.retained_series[0], self.retained_bytes), bytes);
            evidence.push(prose!("Retained bytes since the first dump: {gained}"));
        }
        evidence.extend(self.held.known.map(Prose::from));
        evidence.extend(self.also_held_by.iter().map(HeldBy::as_another));
        if self.leak {
            evidence.push(prose!("Fingerprint: {}", lit(&self.fingerprint)));
        }
        Finding::new(self.key(), rank, label, self.summary.clone(), Target::Suspect(index))
            .answering(self.short_title(), self.line(), self.advice.clone())
            .with("Evidence", evidence)
    }

    /// The whole of each path to it.
    pub fn path_section(&self, quotes: Quotes) -> Section {
        let section = Section::new("Path from a GC root").code("text", self.lines(&self.held, quotes));
        self.other_paths(section, quotes).paragraphs(self.leak.then(where_the_fault_is))
    }

    fn other_paths(&self, mut section: Section, quotes: Quotes) -> Section {
        for other in &self.also_held_by {
            section = section.paragraph(prose!("{}:", other.as_another())).code("text", self.lines(other, quotes));
        }
        section
    }

    /// Only a leak has a stretch to mark.
    fn lines(&self, held: &HeldBy, quotes: Quotes) -> Vec<String> {
        let lines = steps::lines(&held.route, quotes);
        if self.leak { lines } else { lines.into_iter().map(|line| line[2..].to_owned()).collect() }
    }
}

impl HeldBy {
    fn short(&self) -> String {
        self.route.short()
    }

    pub fn as_another(&self) -> Prose {
        let frees = self.frees_bytes.filter(|&frees| frees > 0).map_or("nothing".to_owned(), bytes);
        let known = if self.known.is_some() { ", a known leak of Android's" } else { "" };
        prose!("Also held by {}{known}. Clearing only that frees {frees}", sentence::holder(&self.route))
    }
}

fn where_the_fault_is() -> Prose {
    prose!("The fault is in one of the references that are marked {}.", lit("!"))
}

/// `▁▄█ 100 → 300`, or one count.
pub fn trend(counts: &[u64]) -> String {
    match counts {
        [first, .., last] => format!("{} {} → {}", sparkline(counts), grouped(*first), grouped(*last)),
        _ => counts.iter().map(|&count| grouped(count)).collect(),
    }
}
