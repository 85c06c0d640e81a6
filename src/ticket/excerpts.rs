//! The lines of source that the ticket quotes.

use crate::anr::verdict::FrameRole;
use crate::base::text::{Prose, lit, prose};
use crate::investigation::{Investigation, Request};
use crate::report::anr::AnrReport;
use crate::report::document::Section;
use crate::source::{Language, Place, Workspace};

const MOST_EXCERPTS: usize = 6;
/// Lines on each side of an excerpt's own.
const CONTEXT: u32 = 3;
const LONGEST_LINE: usize = 200;

struct Excerpt {
    who: Prose,
    /// What they do there.
    verb: &'static str,
    place: Place,
}

/// The app's lines that the verdict names, those of its guesses, and the other evidence's, each with what it is.
pub fn section(
    report: Option<&AnrReport>,
    others: &[(&str, Option<&Place>)],
    investigation: &Investigation,
    request: &Request,
) -> Section {
    let mut section = Section::new("Source");
    let Some(sources) = &investigation.sources else { return section };
    let mut excerpts = chosen(report, others);
    if !request.no_blame {
        sources.workspace.add_blame(excerpts.iter_mut().map(|it| &mut it.place).filter(|place| place.blame.is_none()));
    }
    for excerpt in &excerpts {
        section = excerpt.add_to(section, &sources.workspace);
    }
    section
}

fn chosen(report: Option<&AnrReport>, others: &[(&str, Option<&Place>)]) -> Vec<Excerpt> {
    let mut excerpts: Vec<Excerpt> = Vec::new();
    let mut add = |who: Prose, verb, place: &Place| {
        if excerpts.iter().all(|known| known.place.spot() != place.spot()) {
            excerpts.push(Excerpt { who, verb, place: place.clone() });
        }
    };
    if let Some(report) = report {
        let named = report.verdict.frames.iter().map(|named| (&report.all[named.thread.0], Some(named.at), named.role));
        let guessed = report.other_ends.iter().map(|thread| (thread, thread.line_to_change(), FrameRole::Site));
        let placed = named.chain(guessed).filter_map(|(thread, at, role)| {
            let view = &thread.stack[at?];
            // The report's own list may have its blame already.
            let listed = report.places.iter().find(|placed| placed.frame == view.frame).map(|placed| &placed.place);
            Some((thread, role, listed.or(view.place.as_deref())?))
        });
        for (thread, role, place) in placed.take(MOST_EXCERPTS) {
            let verb = match role {
                FrameRole::TookLock => "holds the lock at",
                FrameRole::ProbablyTookLock => "probably holds the lock at",
                FrameRole::Caller => "calls from",
                FrameRole::Site => "stands at",
            };
            add(lit(&thread.name).into(), verb, place);
        }
    }
    for (what, place) in others {
        if let Some(place) = place {
            add((*what).into(), "is at", place);
        }
    }
    excerpts
}

impl Excerpt {
    fn add_to(&self, section: Section, workspace: &Workspace) -> Section {
        let Self { who, verb, place } = self;
        let spot = lit(place.spot());
        let remarks = place.remarks();
        if !workspace.may_quote(place) {
            return section.paragraph(prose!(
                "{who} {verb} {spot}. It is not quoted, since it links to a file that is none of the checkout's sources."
            ));
        }
        let sentence = match workspace.link(place) {
            _ if place.stale => format!("{who} has a frame in {}{remarks}", lit(&place.path)),
            Some(link) => format!("{who} {verb} [{spot}]({link}){remarks}"),
            None => format!("{who} {verb} {spot}{remarks}"),
        };
        let Some(line) = place.best_line() else {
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
