//! The ticket's first screen: what happened, at which line, and what to try.

use super::Part;
use super::excerpts::Quoter;
use crate::base::text::{Prose, lit, prose};
use crate::investigation::Investigation;
use crate::report::answer::Line;
use crate::report::document::Section;
use crate::report::finding::{Answer, Finding, FindingKey, Origin};

pub fn parts(summary: Section, answer: &Answer, quoter: &Quoter) -> Vec<Part> {
    let line = Section::new("Line to change");
    let line = match &answer.line {
        Some(Line::Apps { code, place: Some(place) }) => quoter.line_to_change(line, code, place),
        other => line.paragraphs(other.as_ref().map(Line::words)),
    };
    [summary, line, Section::new("What to try").bullets(answer.advice.clone())].map(Part::open).into()
}

/// The whole sentence where the title is only part of it, where it happened, and every reason to doubt it.
pub fn summary(
    sentence: &Prose,
    title: &Prose,
    origin: Origin,
    all: &[Finding],
    investigation: &Investigation,
) -> Section {
    let sentence = (sentence != title).then(|| ended(sentence));
    let joined =
        all.iter().filter(|finding| finding.key == FindingKey::HeapJoined).map(|finding| ended(&finding.title));
    let is_a_warning =
        |finding: &&Finding| finding.key.is_a_warning() && finding.key.origin().is_none_or(|its| its == origin);
    let warnings = all.iter().filter(is_a_warning).map(|finding| prose!("Warning: {}", ended(&finding.title)));
    Section::new("")
        .paragraphs(sentence)
        .paragraphs(joined)
        .paragraphs(setting(origin, investigation))
        .bullets(warnings.chain(unread(investigation)))
}

pub fn unread(investigation: &Investigation) -> impl Iterator<Item = Prose> {
    investigation.problems.iter().map(|error| prose!("Not read: {}", lit(error.without_folder())))
}

pub fn ended(sentence: &Prose) -> Prose {
    if sentence.plain().ends_with('.') { sentence.clone() } else { prose!("{sentence}.") }
}

/// The app, its version and the device, as far as the evidence states them.
fn setting(origin: Origin, investigation: &Investigation) -> Option<Prose> {
    let stated = |name: &str, value: &Option<String>| value.as_ref().map(|value| format!("{name} {}", lit(value)));
    let facts = match origin {
        Origin::Report | Origin::Groups => {
            let report = investigation.anr()?;
            let kind = report.trigger_words().map(|words| format!("Type: {words}"));
            vec![
                stated("App:", &report.application),
                stated("Version:", &report.version),
                stated("Device:", &report.device),
                kind,
            ]
        }
        Origin::Traces => vec![Some(format!("Process: {}", lit(&investigation.traces.as_ref()?.report.process)))],
        Origin::Heap => {
            let device = &investigation.leaks.as_ref()?.report.device;
            let level = device.api_level.map(|level| format!("API level: {level}"));
            // An emulator's is `Build.UNKNOWN`.
            let maker = device.manufacturer.clone().filter(|maker| maker != "unknown");
            vec![stated("App:", &device.package), stated("Device:", &maker), level]
        }
    };
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    (!facts.is_empty()).then(|| facts.join(" · ").into())
}
