//! The ticket's sections, in reading order.

use std::path::PathBuf;

use super::excerpts::Quoter;
use super::opening::{self, ended};
use super::scope::{self, Scope};
use super::{Part, Ticket};
use crate::base::text::{Prose, counted, lit, prose};
use crate::input::{self, Kind};
use crate::investigation::notes::Note;
use crate::investigation::{Evidence, Investigation, MOST_INPUTS, Request};
use crate::report::anr::{AnrReport, Limit};
use crate::report::answer::Line;
use crate::report::document::{Block, Section, code, left, more};
use crate::report::finding::{Finding, FindingKey, Origin, Rank, Target};
use crate::report::group::{GroupReport, GroupView, Links};
use crate::report::leaks::steps::Quotes;
use crate::report::trace::TraceReport;

const TOP: usize = 8;
const FEW: usize = 3;
const ORIGINS: [Origin; 3] = [Origin::Report, Origin::Traces, Origin::Heap];

struct Draft<'a> {
    investigation: &'a Investigation,
    request: &'a Request,
    findings: &'a [Finding],
    quoter: Quoter<'a>,
}

pub fn draft(investigation: &Investigation, request: &Request, scope: &Scope) -> Ticket {
    let findings = investigation.findings();
    let draft = Draft { investigation, request, findings: &findings, quoter: Quoter::new(investigation, request) };
    let marked = scope::marked(investigation, &findings);
    let ticket = match (scope, investigation.leading_groups()) {
        (Scope::Group(fingerprint), _) => {
            let all = investigation.groups.as_deref();
            all.and_then(|all| draft.of_group(all, all.group_with(fingerprint)?))
        }
        (Scope::Unstated | Scope::Everything, Some(groups)) => Some(draft.of_groups(groups)),
        (Scope::Everything, None) => draft.of_finding(None, &marked, true),
        (Scope::Unstated, None) => draft.of_finding(marked.first().map(|first| &first.key), &marked, false),
        (Scope::Finding(key), _) => draft.of_finding(Some(key), &marked, false),
    };
    ticket.unwrap_or_else(|| Ticket { title: "Nothing was found in the evidence".into(), parts: Vec::new() })
}

impl Draft<'_> {
    /// The other evidence is summed up. Its detail is there to be chosen, and is chosen where a finding of it is marked.
    fn of_finding(&self, wanted: Option<&FindingKey>, marked: &[&Finding], takes_all: bool) -> Option<Ticket> {
        let subject = scope::subject(self.findings, wanted)?;
        let answer = subject.answer.as_ref()?;
        let origin = subject.key.origin()?;
        let summary = opening::summary(&subject.title, &answer.short_title, origin, self.findings, self.investigation);
        let mut parts = opening::parts(summary, answer, &self.quoter);
        parts.push(Part::open(notes(self.investigation.all_notes())));
        parts.extend(details(subject));
        parts.extend(self.of_origin(origin, Some(subject)));
        parts.push(Part::folded(self.also_found(subject, marked)));
        let mut taken = vec![origin];
        for other in ORIGINS.into_iter().filter(|&other| other != origin) {
            let is_chosen = takes_all || marked.iter().any(|finding| finding.key.origin() == Some(other));
            parts.extend(self.summed_up(other).map(Part::folded));
            parts.extend(self.of_origin(other, None).into_iter().map(|part| Part { is_chosen, ..part }));
            if is_chosen {
                taken.push(other);
            }
        }
        parts.push(Part::folded(self.limits(&taken)).vital());
        parts.push(self.all_inputs(None));
        Some(Ticket { title: answer.short_title.clone(), parts })
    }

    /// The open report is the group's example.
    fn of_group(&self, all: &GroupReport, group: &GroupView) -> Option<Ticket> {
        let freeze = self.investigation.freeze.as_ref()?;
        let verdict = self.findings.iter().find(|finding| matches!(finding.key, FindingKey::Verdict { .. }))?;
        let answer = verdict.answer.as_ref()?;
        let headline = all.headline(group);
        let summary =
            opening::summary(&headline, &answer.short_title, Origin::Report, self.findings, self.investigation);
        let mut parts = opening::parts(summary, answer, &self.quoter);
        parts.push(Part::open(notes(self.investigation.notes_of_group(&group.fingerprint))));
        parts.push(Part::open(Section::new("The group").bullets(all.facts_of(group, Links::AsLinks))));
        parts.extend(details(verdict));
        parts.extend(self.of_report(&freeze.report, Some(verdict)));
        let limits = Section::new("What the example does not say").bullets(freeze.report.limit_sentences());
        parts.push(Part::folded(limits).vital());
        parts.push(inputs(self.investigation, &[&freeze.path], group.count));
        Some(Ticket { title: answer.short_title.clone(), parts })
    }

    fn of_groups(&self, groups: &GroupReport) -> Ticket {
        let mut parts: Vec<_> = groups.summary_sections().into_iter().map(Part::open).collect();
        parts.push(Part::open(Section::new("Other files").bullets(opening::unread(self.investigation))));
        parts.push(Part::open(notes(self.investigation.all_notes())));
        if let Some(example) = self.investigation.anr() {
            let section = Section::new("One example").paragraph(ended(&example.verdict.summary));
            let line = example.line().map(|line| prose!("Line to change: {}.", line.words()));
            parts.push(Part::folded(section.paragraphs(line).bullets(example.verdict.advice.clone())));
        }
        let others = [Origin::Traces, Origin::Heap];
        parts.extend(others.into_iter().filter_map(|origin| self.summed_up(origin)).map(Part::folded));
        parts.push(Part::folded(self.limits(&others)).vital());
        parts.push(self.all_inputs(Some(groups)));
        Ticket { title: groups.title(), parts }
    }

    /// Evidence that the ticket is not about.
    fn summed_up(&self, origin: Origin) -> Option<Section> {
        let top = in_brief(scope::answers(self.findings).find(|finding| finding.key.origin() == Some(origin))?);
        Some(match origin {
            Origin::Report | Origin::Groups => Section::new("The ANR").paragraph(top),
            Origin::Traces => Section::new("The traces")
                .paragraph(top)
                .bullets(self.investigation.traces.as_ref()?.report.longest_rows()),
            Origin::Heap => match &self.investigation.leaks {
                Some(leaks) => {
                    Section::new("Leak suspects").paragraph(top).with(leaks.report.table_section(FEW).blocks)
                }
                None => Section::new("The heap").paragraph(top),
            },
        })
    }

    /// With the ticket's subject, if it is of this evidence.
    fn of_origin(&self, origin: Origin, subject: Option<&Finding>) -> Vec<Part> {
        let parts = match origin {
            Origin::Report | Origin::Groups => self.investigation.anr().map(|report| self.of_report(report, subject)),
            Origin::Traces => self.investigation.traces.as_ref().map(|traces| of_traces(&traces.report)),
            Origin::Heap => Some(self.of_heap(subject)),
        };
        parts.unwrap_or_default()
    }

    fn of_report(&self, report: &AnrReport, subject: Option<&Finding>) -> Vec<Part> {
        let quoted = subject.and_then(|subject| subject.answer.as_ref()?.line.as_ref()?.place());
        let mut parts = vec![Part::folded(self.joins()).vital()];
        parts.extend(report.thread_sections().into_iter().map(Part::folded));
        parts.push(Part::folded(self.quoter.other_lines(report, quoted)));
        parts.push(Part::folded(report.native_section()));
        parts.push(Part::folded(report.device_section()));
        parts.push(Part::folded(Section::new("The report").bullets(report.facts())).vital());
        parts
    }

    fn of_heap(&self, subject: Option<&Finding>) -> Vec<Part> {
        let mut sections = Vec::new();
        if let Some(report) = self.investigation.leaks.as_ref().map(|leaks| &leaks.report) {
            match subject.map(|subject| &subject.target) {
                Some(&Target::Suspect(index)) => {
                    sections.extend(report.suspects.get(index).map(|suspect| suspect.path_section(Quotes::LeftOut)));
                    sections.push(report.table_section(TOP));
                }
                _ => sections
                    .push(Section { title: "Every suspect's path".to_owned(), ..report.section(TOP, Quotes::LeftOut) }),
            }
        }
        if let Some(heap) = &self.investigation.heap {
            sections.push(heap.snapshot_section());
            sections.push(if heap.snapshots.len() > 1 { heap.growth_section(TOP) } else { heap.class_section(TOP) });
            sections.extend(heap.native_context.as_ref().map(|context| context.section()));
        }
        sections.into_iter().map(Part::folded).collect()
    }

    fn also_found(&self, subject: &Finding, marked: &[&Finding]) -> Section {
        let is_marked = |finding: &Finding| marked.iter().any(|it| it.key == finding.key);
        let matters = |finding: &&Finding| {
            let is_felt = matches!(finding.target, Target::Moment(_));
            let is_alike = finding.key.origin() == subject.key.origin() && (finding.rank <= Rank::Problem || is_felt);
            finding.key != subject.key && (is_alike || is_marked(finding))
        };
        Section::new("Also found").bullets(scope::answers(self.findings).filter(matters).map(in_brief))
    }

    fn joins(&self) -> Section {
        let joined = self.findings.iter().filter(|finding| finding.key == FindingKey::TraceJoined);
        let mut lines = Vec::new();
        for finding in joined {
            lines.push(ended(&finding.title));
            lines.extend(finding.details.iter().flat_map(|(_, lines)| lines.clone()));
        }
        Section::new("What the trace adds").bullets(lines)
    }

    fn limits(&self, origins: &[Origin]) -> Section {
        let investigation = self.investigation;
        let mut lines = Vec::new();
        if let Some(report) = investigation.anr().filter(|_| origins.contains(&Origin::Report)) {
            // With a joined trace, the durations are known after all.
            let is_lifted = |limit: &Limit| *limit == Limit::NoDurations && investigation.joins.trace.is_some();
            lines.extend(report.limits.iter().filter(|limit| !is_lifted(limit)).map(Limit::sentence));
        }
        if let Some(traces) = investigation.traces.as_ref().filter(|_| origins.contains(&Origin::Traces)) {
            lines.extend(traces.report.limits());
        }
        if let Some(heap) = investigation.heap.as_ref().filter(|_| origins.contains(&Origin::Heap)) {
            lines.extend(heap.warnings.iter().map(|warning| warning.sentence()));
        }
        // Groups that lead the ticket list their unread files themselves.
        if let Some(groups) = &investigation.groups
            && investigation.leading_groups().is_none()
        {
            lines.extend(groups.unread_lines());
        }
        Section::new("What the evidence does not say").bullets(lines)
    }

    /// Grouped reports are only counted.
    fn all_inputs(&self, groups: Option<&GroupReport>) -> Part {
        let is_listed = |evidence: &&Evidence| groups.is_none() || ![Kind::Text, Kind::Zip].contains(&evidence.kind);
        let listed: Vec<_> = self.request.evidence.iter().filter(is_listed).map(|evidence| &evidence.path).collect();
        inputs(self.investigation, &listed, groups.map_or(0, |groups| groups.total))
    }
}

fn details(finding: &Finding) -> impl Iterator<Item = Part> {
    finding.details.iter().map(|(heading, lines)| Part::folded(Section::new(heading).bullets(lines.clone())).vital())
}

/// Its sentence, its line and the first thing to try.
fn in_brief(finding: &Finding) -> Prose {
    let mut sentences = vec![ended(&finding.title)];
    if let Some(answer) = &finding.answer {
        let line = answer.line.as_ref().filter(|line| matches!(line, Line::Apps { .. }));
        sentences.extend(line.map(|line| prose!("Line to change: {}.", line.words())));
        sentences.extend(answer.advice.first().cloned());
    }
    sentences.iter().map(Prose::to_string).collect::<Vec<_>>().join(" ").into()
}

fn of_traces(report: &TraceReport) -> Vec<Part> {
    let mut rows = Section::new("Detectors");
    for detector in report.detectors.iter().filter(|detector| !detector.rows.is_empty()) {
        let table = report.section(detector, TOP);
        rows = rows.heading(table.title).with(table.blocks);
    }
    let facts = Section::new("The recording").bullets(report.facts());
    report.moment_sections().into_iter().chain([rows, facts]).map(Part::folded).collect()
}

fn notes<'a>(notes: impl IntoIterator<Item = &'a Note>) -> Section {
    notes.into_iter().fold(Section::new("Notes"), |section, note| {
        let text = (!note.text.trim().is_empty()).then(|| Block::quote(&note.text));
        section.paragraph(prose!("{} {}", if note.marked { "Marked:" } else { "On" }, lit(&note.about))).with(text)
    })
}

fn inputs(investigation: &Investigation, paths: &[&PathBuf], grouped: usize) -> Part {
    let hashed: Vec<_> = paths.iter().filter_map(|path| Some((path, investigation.hashes.get(*path)?))).collect();
    let rows = hashed.iter().take(MOST_INPUTS).map(|(path, hash)| vec![code(input::file_name(path)), code(hash)]);
    let unlisted = more(paths.len(), hashed.len().min(MOST_INPUTS), "file");
    let grouped = (grouped > 0).then(|| prose!("Counted from {}.", counted(grouped, "report")));
    let table =
        Section::new("Inputs").table([left("File"), left("SHA-256")], rows).paragraphs(unlisted).paragraphs(grouped);
    Part::folded(table.paragraph(prose!("Made with defrost {}.", env!("CARGO_PKG_VERSION")))).vital()
}
