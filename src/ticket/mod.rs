//! The ticket: an investigation as markdown that fits a GitHub issue, with nothing of this machine in it.

mod excerpts;
mod parts;

use std::collections::HashMap;

use crate::base::text::{Piece, Prose, listing, lit, prose};
use crate::input;
use crate::investigation::{Investigation, Request};
use crate::report::document::{Block, Document, Section};
use crate::report::markdown;

/// GitHub's limit on an issue's body, in characters.
pub const LONGEST: usize = 65_536;
pub const LONGEST_TITLE: usize = 500;
/// A stack with more lines than this is folded.
const LONGEST_OPEN_STACK: usize = 14;

#[derive(Clone, Debug)]
pub struct Ticket {
    pub title: Prose,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub section: Section,
    pub is_chosen: bool,
    /// It is among the last to be left out when the ticket is too long.
    is_vital: bool,
}

impl Ticket {
    /// Of all the evidence, or of the group with this fingerprint, whose example is then the open report. It reads
    /// source lines, and asks git about the checkout.
    pub fn of(investigation: &Investigation, request: &Request, fingerprint: Option<&str>) -> Self {
        let custom = request.engine.binary.custom.as_ref().map(|custom| &custom.path);
        let paths = request.evidence.iter().map(|evidence| &evidence.path).chain(custom);
        let short_names: HashMap<_, _> = paths.map(|path| (input::name_of(path), input::file_name(path))).collect();
        let part = |(mut section, is_vital): (Section, bool)| {
            section.blocks = section.blocks.into_iter().map(|block| for_others(block, &short_names)).collect();
            Part { section, is_chosen: true, is_vital }
        };
        let groups = investigation.groups.as_deref();
        let (title, parts) = match groups.and_then(|all| Some((all, all.group_with(fingerprint?)?))) {
            Some((all, group)) => (group.summary.clone(), parts::of_group(investigation, request, all, group)),
            None => (title_of_all(investigation), parts::all(investigation, request)),
        };
        let parts = parts.into_iter().filter(|(section, _)| !section.blocks.is_empty()).map(part).collect();
        Self {
            title: if title.plain().len() > LONGEST_TITLE {
                lit(title.plain().chars().take(LONGEST_TITLE).collect::<String>()).into()
            } else {
                title
            },
            parts,
        }
    }

    /// If the chosen parts are too long, the longest go first, and the ticket says which.
    pub fn render(&self) -> String {
        let mut kept: Vec<_> = self
            .parts
            .iter()
            .filter(|part| part.is_chosen)
            .map(|part| (part, markdown::section(&part.section).len()))
            .collect();
        let mut left_out = Vec::new();
        loop {
            let notice = (!left_out.is_empty())
                .then(|| prose!("Left out to fit an issue's 65,536 characters: {}.", listing(&left_out, 40)));
            let sections =
                kept.iter().map(|(part, _)| part.section.clone()).chain([Section::new("").paragraphs(notice)]);
            let text = markdown::render(&Document::new(self.title.clone(), sections));
            let longest =
                (0..kept.len()).max_by_key(|&at| (kept[at].1 > LONGEST / 2 || !kept[at].0.is_vital, kept[at].1));
            match longest.filter(|_| text.chars().count() > LONGEST) {
                Some(at) => left_out.push(kept.remove(at).0.name().to_owned()),
                None => return text,
            }
        }
    }
}

fn title_of_all(investigation: &Investigation) -> Prose {
    match investigation.leading_groups() {
        Some(groups) => groups.title(),
        None => investigation.findings().first().map(|finding| finding.title.clone()).unwrap_or_default(),
    }
}

impl Part {
    pub fn name(&self) -> &str {
        if self.section.title.is_empty() { "Summary" } else { &self.section.title }
    }
}

/// Folds long stacks, and names the evidence's files without their folders.
fn for_others(block: Block, short_names: &HashMap<String, String>) -> Block {
    let clean = |text: Prose| -> Prose {
        let piece = |piece| match piece {
            Piece::Words(words) => words.to_owned(),
            Piece::Literal(literal) => lit(short_names.get(literal).map_or(literal, String::as_str)),
        };
        text.pieces().map(piece).collect::<String>().into()
    };
    match block {
        Block::Paragraph(text) => Block::Paragraph(clean(text)),
        Block::Bullets(items) => Block::Bullets(items.into_iter().map(clean).collect()),
        Block::Table { head, rows } => {
            Block::Table { head, rows: rows.into_iter().map(|row| row.into_iter().map(clean).collect()).collect() }
        }
        Block::Code { lines, .. } if lines.len() > LONGEST_OPEN_STACK => Block::Folded(lines),
        other => other,
    }
}
