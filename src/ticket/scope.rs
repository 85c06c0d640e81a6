//! What a ticket is about.

use crate::base::error::{Error, Result};
use crate::base::text::listing;
use crate::investigation::Investigation;
use crate::report::finding::{Finding, FindingKey, Origin};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// The first finding that the user marked, or else the top one. Of many reports, their groups.
    #[default]
    Unstated,
    Finding(FindingKey),
    /// By its fingerprint.
    Group(String),
    /// The top finding, with the detail of all the evidence.
    Everything,
}

/// The findings that a ticket can be about, in the order of their numbers.
pub fn answers(findings: &[Finding]) -> impl Iterator<Item = &Finding> {
    findings.iter().filter(|finding| finding.answer.is_some())
}

/// By its number, its label or its kind of evidence.
pub fn pick(findings: &[Finding], wanted: &str) -> Result<FindingKey> {
    let origin = match wanted {
        "anr" => Some(Origin::Report),
        "trace" => Some(Origin::Traces),
        "heap" => Some(Origin::Heap),
        _ => None,
    };
    let by_number = wanted.parse::<usize>().ok().and_then(|number| answers(findings).nth(number.checked_sub(1)?));
    let by_origin = || answers(findings).find(|finding| origin.is_some() && finding.key.origin() == origin);
    let by_label = || answers(findings).find(|finding| finding.label == wanted);
    match by_number.or_else(by_origin).or_else(by_label) {
        Some(finding) => Ok(finding.key.clone()),
        None => {
            let choices = answers(findings).zip(1..).map(|(finding, number)| format!("{number} ({})", finding.label));
            let way_out = format!("Pass --finding with a number or a label. There are {}.", listing(choices, 20));
            Err(Error::new(format!("the evidence has no finding `{wanted}`"), way_out))
        }
    }
}

pub(super) fn marked<'a>(investigation: &Investigation, findings: &'a [Finding]) -> Vec<&'a Finding> {
    let is_marked = |finding: &&Finding| {
        let note = investigation.topic_of_finding(finding).and_then(|topic| investigation.note(&topic));
        note.is_some_and(|note| note.marked)
    };
    findings.iter().filter(is_marked).collect()
}

/// A finding that only supports another, such as a guess or the report's facts, stands for the top one of its evidence.
pub(super) fn subject<'a>(findings: &'a [Finding], wanted: Option<&FindingKey>) -> Option<&'a Finding> {
    let itself = answers(findings).find(|finding| Some(&finding.key) == wanted);
    let origin = wanted.and_then(FindingKey::origin);
    itself.or_else(|| answers(findings).find(|finding| finding.key.origin() == origin)).or(answers(findings).next())
}
