//! The ticket's sections, in reading order.

use super::excerpts;
use crate::base::text::{lit, prose};
use crate::input;
use crate::investigation::{Investigation, MOST_INPUTS, Request};
use crate::report::anr::Limit;
use crate::report::document::{Block, Section, code, left, more};
use crate::report::heap::HeapWarning;
use crate::report::leaks::steps::Quotes;
use crate::report::trace::TraceReport;

const TOP: usize = 8;

/// Each section, and whether it is vital.
pub fn all(investigation: &Investigation, request: &Request) -> Vec<(Section, bool)> {
    let vital = |section| (section, true);
    let optional = |section| (section, false);
    let report = investigation.anr();
    let mut parts = Vec::new();
    if let Some(groups) = investigation.leading_groups() {
        parts.extend(groups.document().sections.into_iter().map(optional));
        if let Some(report) = report {
            parts.push(vital(Section::new("One example").paragraph(prose!("{}.", report.verdict.summary))));
        }
    }
    if let Some(report) = report {
        parts.extend(report.verdict_sections().into_iter().map(vital));
    }
    parts.push(vital(joins(investigation)));
    parts.push(vital(notes(investigation)));
    if let Some(report) = report {
        parts.extend(report.thread_sections().into_iter().map(optional));
    }
    parts.push(optional(excerpts::section(investigation, request)));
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
    parts.push(vital(limits(investigation)));
    parts.push(vital(inputs(investigation, request)));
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
    let mut section = Section::new("Traces").bullets(report.facts());
    for detector in report.detectors.iter().filter(|detector| !detector.rows.is_empty()) {
        let table = report.section(detector, TOP);
        section = section.heading(table.title).with(table.blocks);
    }
    section
}

fn limits(investigation: &Investigation) -> Section {
    let mut lines = Vec::new();
    if let Some(report) = investigation.anr() {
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

fn notes(investigation: &Investigation) -> Section {
    investigation.all_notes().fold(Section::new("Notes"), |section, note| {
        let text = (!note.text.trim().is_empty())
            .then(|| Block::Quote(note.text.trim_end().lines().map(str::to_owned).collect()));
        section.paragraph(prose!("{} {}", if note.marked { "Marked:" } else { "On" }, lit(&note.about))).with(text)
    })
}

fn inputs(investigation: &Investigation, request: &Request) -> Section {
    let hashed: Vec<_> = request
        .evidence
        .iter()
        .filter_map(|evidence| Some((&evidence.path, investigation.hashes.get(&evidence.path)?)))
        .collect();
    let rows = hashed.iter().take(MOST_INPUTS).map(|(path, hash)| vec![code(input::file_name(path)), code(hash)]);
    let table = Section::new("Inputs").table([left("File"), left("SHA-256")], rows).paragraphs(more(
        request.evidence.len(),
        hashed.len().min(MOST_INPUTS),
        "file",
    ));
    table.paragraph(prose!("Made with defrost {}.", env!("CARGO_PKG_VERSION")))
}
