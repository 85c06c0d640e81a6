//! The ticket's sections, in reading order.

use crate::anr::verdict::FrameRole;
use crate::base::text::{Prose, lit, prose};
use crate::input;
use crate::investigation::{Investigation, MOST_INPUTS, Request};
use crate::report::anr::Limit;
use crate::report::document::{Block, Section, code, left, more};
use crate::report::heap::HeapWarning;
use crate::report::leaks::steps::Quotes;
use crate::report::trace::TraceReport;
use crate::source::{self, Place};

const TOP: usize = 8;
const MOST_EXCERPTS: usize = 6;
/// Lines on each side of an excerpt's own.
const CONTEXT: usize = 3;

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
    parts.push(optional(excerpts(investigation, request)));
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

/// The app's lines that the verdict names, those of its guesses, and that of the first leak's holder.
fn excerpts(investigation: &Investigation, request: &Request) -> Section {
    let mut stacks: Vec<(Prose, &Place)> = Vec::new();
    if let Some(report) = investigation.anr() {
        let named = report.verdict.frames.iter().map(|named| (&report.all[named.thread.0], Some(named.at), named.role));
        let guessed = report.other_ends.iter().map(|thread| (thread, thread.line_to_change(), FrameRole::Site));
        for (thread, at, role) in named.chain(guessed) {
            let Some(place) = at.and_then(|at| thread.stack[at].place.as_deref()) else { continue };
            let verb = match role {
                FrameRole::TookLock => "holds the lock at",
                FrameRole::ProbablyTookLock => "probably holds the lock at",
                FrameRole::Caller => "calls from",
                FrameRole::Site => "stands at",
            };
            stacks.push((prose!("{} {verb}", lit(&thread.name)), place));
        }
    }
    let suspect = investigation.leaks.as_ref().and_then(|leaks| leaks.report.suspects.first());
    let leak =
        suspect.and_then(|it| Some((Prose::from("The first suspect's holder is at"), it.held.place.as_deref()?)));
    let mut places: Vec<(Prose, &Place)> = Vec::new();
    for found in stacks.into_iter().take(MOST_EXCERPTS).chain(leak) {
        if places.iter().all(|(_, known)| *known != found.1) {
            places.push(found);
        }
    }
    places.into_iter().fold(Section::new("Source"), |section, (who, place)| {
        if !investigation.checkout.as_ref().is_some_and(|checkout| checkout.may_quote(&place.path)) {
            return section.paragraph(prose!(
                "{who} {}. It is not quoted, since it links to a file that is none of the checkout's sources.",
                lit(place.spot())
            ));
        }
        let spot = source::link(&request.root, place)
            .map_or_else(|| lit(place.spot()), |link| format!("[{}]({link})", lit(place.spot())));
        let text = source::read(&request.root.join(&place.path)).unwrap_or_default();
        let line = place.line.unwrap_or(1) as usize;
        let near = text.lines().zip(1usize..).filter(|(_, number)| number.abs_diff(line) <= CONTEXT);
        let lines = near.map(|(text, number)| {
            format!(
                "{} {number:>4}  {}",
                if number == line { '>' } else { ' ' },
                text.chars().take(200).collect::<String>()
            )
        });
        let caveat = if place.rivals.is_empty() { "" } else { " (a guess among several files)" };
        section
            .paragraph(prose!("{who} {spot}{caveat}:"))
            .code(if place.path.ends_with(".kt") { "kotlin" } else { "java" }, lines.collect())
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
