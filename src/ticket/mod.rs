//! The ticket: one finding as a colleague should read it, with nothing of this machine in it.

mod excerpts;
mod format;
mod jira;
mod opening;
mod parts;
mod scope;
mod slack;

use std::collections::HashMap;

pub use format::Format;
pub use scope::{Scope, answers, pick};

use crate::base::text::{Piece, Prose, listing, lit, prose};
use crate::base::units::grouped;
use crate::input;
use crate::investigation::{Investigation, Request};
use crate::report::document::{Block, Document, Section};

/// For a title that the user types.
pub const LONGEST_TITLE: usize = 500;
/// Kept free for the sentence that says what was left out.
const ROOM_FOR_A_NOTICE: usize = 1_000;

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
    /// It reads source lines, and asks git about the checkout. For a group, the open report must be one of its own.
    pub fn of(investigation: &Investigation, request: &Request, scope: &Scope) -> Self {
        let custom = request.engine.binary.custom.as_ref().map(|custom| &custom.path);
        let paths = request.evidence.iter().map(|evidence| &evidence.path).chain(custom);
        let short_names: HashMap<_, _> = paths.map(|path| (input::name_of(path), input::file_name(path))).collect();
        let Self { title, mut parts } = parts::draft(investigation, request, scope);
        parts.retain(|part| !part.section.blocks.is_empty());
        for block in parts.iter_mut().flat_map(|part| &mut part.section.blocks) {
            for text in sentences_of(block) {
                *text = without_folders(text, &short_names);
            }
        }
        Self { title: without_folders(&title, &short_names), parts }
    }

    /// Parts that do not fit the tracker's limit are left out, and the ticket says which.
    pub fn render(&self, format: Format) -> String {
        let chosen: Vec<_> = self.parts.iter().filter(|part| part.is_chosen).collect();
        let write = |sections: Vec<Section>| format.document(&Document::new(self.title.clone(), sections));
        let whole = write(chosen.iter().map(|part| part.section.clone()).collect());
        if whole.chars().count() <= format.longest() {
            return whole;
        }
        let mut room = format.longest().saturating_sub(write(Vec::new()).chars().count() + ROOM_FOR_A_NOTICE);
        let mut by_importance: Vec<usize> = (0..chosen.len()).collect();
        by_importance.sort_by_key(|&at| !chosen[at].is_vital);
        let mut left_out = Vec::new();
        for at in by_importance {
            match room.checked_sub(format.section(&chosen[at].section).chars().count() + 1) {
                Some(rest) => room = rest,
                None => left_out.push(at),
            }
        }
        let names = listing(left_out.iter().map(|&at| chosen[at].name()), 20);
        let notice =
            prose!("Left out to fit {}'s {} characters: {names}.", format.noun(), grouped(format.longest() as u64));
        let kept = (0..chosen.len()).filter(|at| !left_out.contains(at)).map(|at| chosen[at].section.clone());
        write(kept.chain([Section::new("").paragraph(notice)]).collect())
    }
}

impl Part {
    /// On the first screen.
    fn open(section: Section) -> Self {
        Self { section, is_chosen: true, is_vital: true }
    }

    fn folded(section: Section) -> Self {
        Self { section: Section { is_folded: true, ..section }, is_chosen: true, is_vital: false }
    }

    fn vital(self) -> Self {
        Self { is_vital: true, ..self }
    }

    pub fn name(&self) -> &str {
        if self.section.title.is_empty() { "Summary" } else { &self.section.title }
    }
}

fn sentences_of(block: &mut Block) -> Vec<&mut Prose> {
    match block {
        Block::Heading(text) | Block::Paragraph(text) => vec![text],
        Block::Bullets(items) => items.iter_mut().collect(),
        Block::Table { rows, .. } => rows.iter_mut().flatten().collect(),
        Block::Quote(_) | Block::Code { .. } => Vec::new(),
    }
}

fn without_folders(text: &Prose, short_names: &HashMap<String, String>) -> Prose {
    let piece = |piece| match piece {
        Piece::Literal(literal) => lit(short_names.get(literal).map_or(literal, String::as_str)),
        other => other.to_string(),
    };
    text.pieces().map(piece).collect::<String>().into()
}
