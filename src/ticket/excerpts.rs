//! The lines of source that the ticket quotes.

use crate::anr::verdict::FrameRole;
use crate::base::text::{Prose, lit, prose};
use crate::investigation::{Investigation, Request};
use crate::report::anr::AnrReport;
use crate::report::document::{Section, link};
use crate::source::{Language, Place, Workspace};

const MOST_EXCERPTS: usize = 6;
/// Lines on each side of an excerpt's own.
const CONTEXT: u32 = 3;
const LONGEST_LINE: usize = 200;

pub struct Quoter<'a> {
    /// `None` while the checkout is still being searched, when nothing has a place either.
    workspace: Option<&'a Workspace>,
    asks_for_blame: bool,
}

impl<'a> Quoter<'a> {
    pub fn new(investigation: &'a Investigation, request: &Request) -> Self {
        Self { workspace: investigation.sources.as_ref().map(|it| &*it.workspace), asks_for_blame: !request.no_blame }
    }

    pub fn line_to_change(&self, section: Section, code: &Prose, place: &Place) -> Section {
        let [place] = self.with_blame([place.clone()]);
        let sentence =
            if place.stale { prose!("{code}, in {}{}", lit(&place.path), place.remarks()) } else { self.spot(&place) };
        self.quote(section, &sentence, &place)
    }

    /// The app's lines that the verdict names and those of its guesses, but for the one that is quoted already.
    pub fn other_lines(&self, report: &AnrReport, quoted: Option<&Place>) -> Section {
        let named = report.verdict.frames.iter().map(|named| (&report.all[named.thread.0], Some(named.at), named.role));
        let guessed = report.other_ends.iter().map(|thread| (thread, thread.line_to_change(), FrameRole::Site));
        let mut subjects = Vec::new();
        let mut places: Vec<Place> = Vec::new();
        for (thread, at, role) in named.chain(guessed) {
            let Some(place) = at.and_then(|at| thread.stack[at].place.as_deref()) else { continue };
            let is_new = places.iter().chain(quoted).all(|known| known.spot() != place.spot());
            if is_new && places.len() < MOST_EXCERPTS {
                subjects.push((lit(&thread.name), role));
                places.push(place.clone());
            }
        }
        let mut section = Section::new("More source");
        for ((who, role), place) in subjects.into_iter().zip(self.with_blame(places)) {
            let sentence = match role {
                _ if place.stale => prose!("{who} has a frame in {}{}", lit(&place.path), place.remarks()),
                FrameRole::TookLock => prose!("{who} holds the lock at {}", self.spot(&place)),
                FrameRole::ProbablyTookLock => prose!("{who} probably holds the lock at {}", self.spot(&place)),
                FrameRole::Caller => prose!("{who} calls from {}", self.spot(&place)),
                FrameRole::Site => prose!("{who} stands at {}", self.spot(&place)),
            };
            section = self.quote(section, &sentence, &place);
        }
        section
    }

    fn with_blame<Places: AsMut<[Place]>>(&self, mut places: Places) -> Places {
        if let Some(workspace) = self.workspace.filter(|_| self.asks_for_blame) {
            workspace.add_blame(places.as_mut().iter_mut().filter(|place| place.blame.is_none()));
        }
        places
    }

    /// The file and the line, as a link where the checkout has a known host.
    fn spot(&self, place: &Place) -> Prose {
        let address = self.workspace.filter(|it| it.may_quote(place)).and_then(|workspace| workspace.link(place));
        prose!("{}{}", link(place.spot(), address.as_deref()), place.remarks())
    }

    fn quote(&self, section: Section, sentence: &Prose, place: &Place) -> Section {
        if self.workspace.is_some_and(|workspace| !workspace.may_quote(place)) {
            return section.paragraph(prose!(
                "{sentence}. It is not quoted, since it links to a file that is none of the checkout's sources."
            ));
        }
        let Some((workspace, line)) = self.workspace.zip(place.best_line()) else {
            return section.paragraph(prose!("{sentence}.")).paragraphs(place.credit());
        };
        let text = workspace.read(place.commit.as_deref(), &place.path).unwrap_or_default();
        let pointer = if place.sure_line().is_some() { '>' } else { '?' };
        let numbered = |(text, number): (&str, u32)| {
            let text: String = text.chars().take(LONGEST_LINE).collect();
            format!("{} {number:>4}  {text}", if number == line { pointer } else { ' ' })
        };
        let near = text.lines().zip(1u32..).filter(|(_, number)| number.abs_diff(line) <= CONTEXT);
        section
            .paragraph(prose!("{sentence}:"))
            .code(Language::of(&place.path).map_or("text", Into::into), near.map(numbered).collect())
            .paragraphs(place.credit())
    }
}
