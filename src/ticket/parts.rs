//! The ticket's sections, in reading order.

use std::path::PathBuf;

use super::excerpts;
use crate::base::text::{counted, lit, prose};
use crate::input;
use crate::input::Kind;
use crate::investigation::notes::Note;
use crate::investigation::{Evidence, Investigation, MOST_INPUTS, Request};
use crate::report::anr::{AnrReport, Limit};
use crate::report::document::{Block, Section, code, left, more};
use crate::report::group::{GroupReport, GroupView, Links};
use crate::report::heap::HeapWarning;
use crate::report::leaks::steps::Quotes;
use crate::report::trace::TraceReport;

const TOP: usize = 8;

fn vital(section: Section) -> (Section, bool) {
    (section, true)
}

fn optional(section: Section) -> (Section, bool) {
    (section, false)
}

/// One group's counts and spread, then its example as any one report has it.
pub fn of_group(
    investigation: &Investigation,
    request: &Request,
    all: &GroupReport,
    group: &GroupView,
) -> Vec<(Section, bool)> {
    let Some(freeze) = &investigation.freeze else { return Vec::new() };
    let report = &freeze.report;
    let mut parts = vec![vital(Section::new("").bullets(all.facts_of(group, Links::AsMarkdown)))];
    parts.push(vital(notes(investigation.notes_of_group(&group.fingerprint))));
    let mut verdict = report.verdict_sections();
    verdict[0].title = "One example".to_owned();
    parts.extend(verdict.into_iter().map(vital));
    parts.push(optional(excerpts::section(Some(report), &[], investigation, request)));
    parts.extend(report.thread_sections().into_iter().map(optional));
    parts.push(optional(report.native_section()));
    parts.push(vital(Section::new("What the example does not say").bullets(report.limit_sentences())));
    parts.push(vital(inputs(investigation, &[&freeze.path], group.count)));
    parts
}

/// Each section, and whether it is vital. Of many reports there is only a summary.
pub fn all(investigation: &Investigation, request: &Request) -> Vec<(Section, bool)> {
    let groups = investigation.leading_groups();
    let example = investigation.anr();
    let report = example.filter(|_| groups.is_none());
    let mut parts = Vec::new();
    if let Some(groups) = groups {
        parts.extend(groups.summary_sections().into_iter().map(optional));
        parts.extend(example.map(|example| {
            let verdict = &example.verdict;
            vital(Section::new("One example").paragraph(prose!("{}.", verdict.summary)).bullets(verdict.advice.clone()))
        }));
    }
    if let Some(report) = report {
        parts.extend(report.verdict_sections().into_iter().map(vital));
    }
    parts.push(vital(joins(investigation)));
    parts.push(vital(notes(investigation.all_notes())));
    if let Some(report) = report {
        parts.extend(report.thread_sections().into_iter().map(optional));
    }
    let suspect = investigation.leaks.as_ref().and_then(|leaks| leaks.report.suspects.first());
    let holder = suspect.and_then(|suspect| suspect.held.place.as_ref());
    let traced = investigation.traces.as_ref().and_then(|traces| traces.report.verdict.spot().place);
    let others = [("The trace's line to change", traced), ("The first suspect's holder", holder)];
    parts.push(optional(excerpts::section(example, &others, investigation, request)));
    if let Some(report) = report {
        parts.push(optional(report.native_section()));
        parts.push(optional(report.device_section()));
    }
    if let Some(traces) = &investigation.traces {
        parts.push(optional(trace_tables(&traces.report)));
    }
    if let Some(leaks) = &investigation.leaks {
        parts.push(optional(leaks.report.section(TOP, Quotes::LeftOut)));
    }
    if let Some(heap) = &investigation.heap {
        parts.push(optional(heap.snapshot_section()));
        parts.push(optional(if heap.snapshots.len() > 1 { heap.growth_section(TOP) } else { heap.class_section(TOP) }));
        if let Some(context) = &heap.native_context {
            parts.push(optional(context.section()));
        }
    }
    parts.push(vital(limits(report, investigation)));
    let is_listed = |evidence: &&Evidence| groups.is_none() || ![Kind::Text, Kind::Zip].contains(&evidence.kind);
    let listed: Vec<_> = request.evidence.iter().filter(is_listed).map(|evidence| &evidence.path).collect();
    parts.push(vital(inputs(investigation, &listed, groups.map_or(0, |groups| groups.total))));
    parts
}

fn joins(investigation: &Investigation) -> Section {
    let mut lines = Vec::new();
    for finding in &investigation.joins.findings {
        lines.push(prose!("{}.", finding.title));
        lines.extend(finding.details.iter().flat_map(|(_, lines)| lines.clone()));
    }
    Section::new("The evidence together").bullets(lines)
}

fn trace_tables(report: &TraceReport) -> Section {
    let mut section = Section::new("Traces").paragraph(prose!("{}.", report.verdict.summary)).bullets(report.facts());
    for part in [report.verdict_sections(), report.moment_sections()].concat() {
        if !part.blocks.is_empty() {
            section = section.heading(part.title).with(part.blocks);
        }
    }
    for detector in report.detectors.iter().filter(|detector| !detector.rows.is_empty()) {
        let table = report.section(detector, TOP);
        section = section.heading(table.title).with(table.blocks);
    }
    section
}

fn limits(report: Option<&AnrReport>, investigation: &Investigation) -> Section {
    let mut lines = Vec::new();
    if let Some(report) = report {
        // With a joined trace, the durations are known after all.
        let is_lifted = |limit: &Limit| *limit == Limit::NoDurations && investigation.joins.trace.is_some();
        lines.extend(report.limits.iter().filter(|limit| !is_lifted(limit)).map(Limit::sentence));
    }
    if let Some(traces) = &investigation.traces {
        lines.extend(traces.report.limits());
    }
    if let Some(heap) = &investigation.heap {
        lines.extend(heap.warnings.iter().map(HeapWarning::sentence));
    }
    lines.extend(investigation.problems.iter().map(|error| prose!("Not read: {}", lit(error.without_folder()))));
    // Groups that lead the ticket list their unread files themselves.
    if let Some(groups) = &investigation.groups
        && investigation.leading_groups().is_none()
    {
        lines.extend(groups.unread_lines());
    }
    Section::new("What the evidence does not say").bullets(lines)
}

fn notes<'a>(notes: impl IntoIterator<Item = &'a Note>) -> Section {
    notes.into_iter().fold(Section::new("Notes"), |section, note| {
        let text = (!note.text.trim().is_empty()).then(|| Block::quote(&note.text));
        section.paragraph(prose!("{} {}", if note.marked { "Marked:" } else { "On" }, lit(&note.about))).with(text)
    })
}

/// Grouped reports are only counted.
fn inputs(investigation: &Investigation, paths: &[&PathBuf], grouped: usize) -> Section {
    let hashed: Vec<_> = paths.iter().filter_map(|path| Some((path, investigation.hashes.get(*path)?))).collect();
    let rows = hashed.iter().take(MOST_INPUTS).map(|(path, hash)| vec![code(input::file_name(path)), code(hash)]);
    let unlisted = more(paths.len(), hashed.len().min(MOST_INPUTS), "file");
    let grouped = (grouped > 0).then(|| prose!("Counted from {}.", counted(grouped, "report")));
    let table =
        Section::new("Inputs").table([left("File"), left("SHA-256")], rows).paragraphs(unlisted).paragraphs(grouped);
    table.paragraph(prose!("Made with defrost {}.", env!("CARGO_PKG_VERSION")))
}
