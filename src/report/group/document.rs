//! The groups as a document, and as the summary in a ticket.

use super::{GroupReport, GroupView, Links, MOST_GROUPS, MOST_UNREAD};
use crate::base::files::last_part;
use crate::base::text::{Prose, listing, lit, prose};
use crate::report::document::{Block, ColumnHead, Document, Section, code, left, more, right};

const MOST_IN_A_TICKET: usize = 15;

/// A column that no group has anything for is left out.
type Column = (ColumnHead, fn(&GroupView) -> Option<Prose>);

impl GroupReport {
    pub fn document(&self) -> Document {
        let shown: Vec<_> = self.groups.iter().take(MOST_GROUPS).collect();
        let last: Vec<Column> = vec![
            (left("Versions"), |group| Some(group.version_list())),
            (left("Example"), example),
            (left("Fingerprint"), |group| Some(code(&group.fingerprint))),
        ];
        let mut each = Section::new("Each group");
        for group in &shown {
            let note = group.decision.note.as_ref().map(|note| Block::quote(note));
            each = each.heading(self.headline(group)).bullets(self.facts_of(group, Links::AsLinks)).with(note);
        }
        let opening = Section::new("").bullets(self.facts());
        Document::new(self.title(), [opening, self.table(&shown, last), each, self.unread_section()])
    }

    /// For a reader who does not have the files.
    pub fn summary_sections(&self) -> Vec<Section> {
        let shown: Vec<_> = self.leading(MOST_IN_A_TICKET).into_iter().map(|(_, group)| group).collect();
        let last: Vec<Column> = vec![
            (left("Line"), |group| Some(code(last_part(&group.place.as_ref()?.spot())))),
            (left("Owners"), |group| {
                (!group.owners.is_empty()).then(|| listing(group.owners.iter().map(lit), 3).into())
            }),
            (left("Ticket"), |group| group.ticket(Links::AsLinks)),
            (left("Fingerprint"), |group| Some(code(&group.fingerprint))),
        ];
        vec![Section::new("").bullets(self.facts()), self.table(&shown, last), self.unread_section()]
    }

    fn table(&self, shown: &[&GroupView], last: Vec<Column>) -> Section {
        let mut columns: Vec<Column> = vec![
            (right("ANRs"), |group| Some(group.amount().into())),
            (right("Share"), |group| Some(prose!("{}%", group.share))),
            (left("Change"), |group| Some(group.change?.to_string().into())),
            (left("Status"), |group| Some(group.status_word()).filter(|word| !word.is_empty()).map(Prose::from)),
            (left("Cause"), |group| Some(group.cause.name().into())),
            (left("Summary"), |group| Some(group.summary.clone())),
            (left("Callers"), |group| group.caller_list()),
        ];
        columns.extend(last);
        columns.retain(|(_, cell)| shown.iter().any(|group| cell(group).is_some()));
        let head: Vec<_> = columns.iter().map(|(head, _)| head.clone()).collect();
        let row = |group: &&GroupView| columns.iter().map(|(_, cell)| cell(group).unwrap_or_default()).collect();
        Section::new("Groups").table(head, shown.iter().map(row)).paragraphs(more(
            self.groups.len(),
            shown.len(),
            "group",
        ))
    }

    fn unread_section(&self) -> Section {
        let rest = more(self.unread.len(), MOST_UNREAD, "file");
        Section::new("Files that could not be read").bullets(self.unread_lines()).paragraphs(rest)
    }
}

fn example(group: &GroupView) -> Option<Prose> {
    let entry = if group.example.entry > 1 { format!(", entry {}", group.example.entry) } else { String::new() };
    Some(prose!("{}{entry}", lit(&group.example.file)))
}
