//! What was decided about groups. Its fields are the JSON of `defrost triage`.

use serde::Serialize;

use super::SCHEMA;
use super::document::{Document, Section, code, left, link};
use crate::anr::triage::Decision;
use crate::base::text::{counted, lit, prose};

#[derive(Serialize)]
pub struct TriageReport {
    schema: u32,
    file: String,
    groups: Vec<Triaged>,
}

#[derive(Serialize)]
struct Triaged {
    fingerprint: String,
    #[serde(flatten)]
    decision: Decision,
}

impl TriageReport {
    pub fn new(file: String, decisions: Vec<(String, Decision)>) -> Self {
        let groups = decisions.into_iter().map(|(fingerprint, decision)| Triaged { fingerprint, decision });
        Self { schema: SCHEMA, file, groups: groups.collect() }
    }

    pub fn document(&self) -> Document {
        let row = |Triaged { fingerprint, decision }: &Triaged| {
            let text = |value: &Option<String>| value.as_ref().map(code).unwrap_or_default();
            vec![
                code(fingerprint),
                decision.status.map(|status| status.to_string()).unwrap_or_default().into(),
                decision.ticket.as_deref().map(|ticket| link(ticket, Some(ticket))).unwrap_or_default(),
                text(&decision.fixed_in),
                text(&decision.same_as),
                text(&decision.note),
            ]
        };
        let head = ["Fingerprint", "Status", "Ticket", "Fixed in", "Same as", "Note"].map(left);
        let recorded = self.groups.iter().filter(|group| group.decision != Decision::default()).count();
        let title = prose!("{} in {}", counted(recorded, "group"), lit(&self.file));
        Document::new(title, [Section::new("").table(head, self.groups.iter().map(row))])
    }
}
