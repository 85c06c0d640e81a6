//! The two parts of an answer that every kind of evidence shares: a short title, and the line to change.

use crate::base::files::last_part;
use crate::base::text::{Piece, Prose, lit, prose};
use crate::source::Place;

/// Trackers show about this much of a title in a list.
const LONGEST_TITLE: usize = 100;

#[derive(Clone, Debug)]
pub enum Line {
    /// The app's function, field or section, and where the checkout has it.
    Apps { code: Prose, place: Option<Box<Place>> },
    /// Why there is none.
    Unknown(Prose),
}

impl Line {
    pub fn of_the_app(code: impl Into<Prose>, place: Option<&Place>) -> Self {
        Self::Apps { code: code.into(), place: place.cloned().map(Box::new) }
    }

    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Apps { place, .. } => place.as_deref(),
            Self::Unknown(_) => None,
        }
    }

    /// The file's name and the line, or else the code's name.
    pub fn briefly(&self) -> Option<Prose> {
        match self {
            Self::Apps { place: Some(place), .. } if place.sure_line().is_some() => {
                Some(lit(last_part(&place.spot())).into())
            }
            Self::Apps { code, .. } => Some(code.clone()),
            Self::Unknown(_) => None,
        }
    }

    /// It has no full stop.
    pub fn words(&self) -> Prose {
        match self {
            Self::Apps { code, place: Some(place) } if place.stale => {
                prose!("{code}, in {}{}", lit(&place.path), place.remarks())
            }
            Self::Apps { place: Some(place), .. } => prose!("{}{}", lit(place.spot()), place.remarks()),
            Self::Apps { code, place: None } => code.clone(),
            Self::Unknown(why) => why.clone(),
        }
    }
}

/// The first that is short enough, of wordings that go from the fullest to the barest. If none is, the last is cut.
pub fn title(wordings: impl IntoIterator<Item = Prose>) -> Prose {
    let mut last = Prose::default();
    for wording in wordings {
        if wording.plain().chars().count() <= LONGEST_TITLE {
            return wording;
        }
        last = wording;
    }
    cut(&last)
}

/// Each wording with each way to say where, and at last the barest alone.
pub fn title_at(wordings: &[Prose], places: &[String]) -> Prose {
    let placed = wordings.iter().flat_map(|words| places.iter().map(move |place| prose!("{words}{place}")));
    title(placed.chain(wordings.iter().cloned()))
}

/// Whether a sentence quotes a name that is one of these.
pub fn quotes(sentence: &Prose, is_meant: impl Fn(&str) -> bool) -> bool {
    sentence.pieces().any(|piece| matches!(piece, Piece::Literal(name) if is_meant(name)))
}

fn cut(text: &Prose) -> Prose {
    let mut room = LONGEST_TITLE;
    let mut kept = String::new();
    for piece in text.pieces() {
        let part: String = piece.text().chars().take(room).collect();
        room -= part.chars().count();
        kept += &if matches!(piece, Piece::Words(_)) { part } else { lit(part) };
        if room == 0 {
            break;
        }
    }
    prose!("{kept}…")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_gives_up_detail_before_its_place_and_is_cut_last() {
        let long = "x".repeat(95);
        let wordings = [prose!("Blocked on {}", lit(&long)), "Blocked".into()];
        assert_eq!(title_at(&wordings, &[format!(" in {long}"), " at A.kt:1".to_owned()]).plain(), "Blocked at A.kt:1");
        assert_eq!(title([wordings[0].clone()]).plain(), format!("Blocked on {}…", &long[..89]));
    }
}
