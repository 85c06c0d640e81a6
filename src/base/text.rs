//! Sentences that mix our own words with text from the input, which must stay text wherever it is shown.

use std::borrow::Cow;
use std::fmt::{self, Display};

use regex::Regex;
use serde::{Serialize, Serializer};

/// Fences a literal inside [`Prose`]. It is a control character, so no input can carry it past [`printable`].
const FENCE: char = '\u{1}';

/// Inside a literal, it stands between a link's label and its address.
const ADDRESS: char = '\u{2}';

/// Whether a terminal would obey it, or it would reorder a line.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Drops what is unsafe; tabs and line breaks become spaces.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let keep = |c: char| if is_unsafe(c) { c.is_whitespace().then_some(' ') } else { Some(c) };
    Cow::Owned(text.chars().filter_map(keep).collect())
}

/// Marks text from the input for use inside [`prose!`]: code in markdown, an accent in the workbench.
pub fn lit(text: impl Display) -> String {
    format!("{FENCE}{}{FENCE}", printable(&text.to_string()))
}

/// A literal that leads to a web page, in the formats that have links.
pub fn linked(label: impl Display, address: impl Display) -> String {
    format!("{FENCE}{}{ADDRESS}{}{FENCE}", printable(&label.to_string()), printable(&address.to_string()))
}

/// Builds [`Prose`] as `format!` builds a string. Wrap whatever came from the input in [`lit`].
macro_rules! prose {
    ($($format:tt)*) => { $crate::base::text::Prose::from(format!($($format)*)) };
}
pub(crate) use prose;

/// A sentence or phrase. Formatting one into another keeps its literals marked.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Prose(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Words(&'a str),
    Literal(&'a str),
    Link { label: &'a str, address: &'a str },
}

impl<'a> Piece<'a> {
    pub fn text(self) -> &'a str {
        match self {
            Self::Words(text) | Self::Literal(text) | Self::Link { label: text, .. } => text,
        }
    }
}

/// With its fences, for composing.
impl Display for Piece<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Words(words) => f.write_str(words),
            Self::Literal(literal) => f.write_str(&lit(literal)),
            Self::Link { label, address } => f.write_str(&linked(label, address)),
        }
    }
}

impl Prose {
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let pieces = self.0.split(FENCE).enumerate().filter(|(_, text)| !text.is_empty());
        pieces.map(|(at, text)| match text.split_once(ADDRESS) {
            _ if at % 2 == 0 => Piece::Words(text),
            Some((label, address)) => Piece::Link { label, address },
            None => Piece::Literal(text),
        })
    }

    pub fn plain(&self) -> String {
        self.pieces().map(|piece| printable(piece.text())).collect()
    }

    /// What our own words have between backticks becomes a literal. Text from the input keeps its backticks.
    pub fn with_code(&self) -> Self {
        let mut marked = String::new();
        for piece in self.pieces() {
            match piece {
                Piece::Words(words) if words.matches('`').count() % 2 == 0 => {
                    let parts = words.split('`').enumerate();
                    marked.extend(parts.map(|(at, part)| if at % 2 == 1 { lit(part) } else { part.to_owned() }));
                }
                other => marked += &other.to_string(),
            }
        }
        Self(marked)
    }
}

impl From<String> for Prose {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for Prose {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

/// Keeps the fences, for composing. Use [`Prose::plain`] for text that leaves the process.
impl Display for Prose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Serialize for Prose {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.plain())
    }
}

/// `a`, `a and b`, `a, b and c`; past `most` items the rest are counted.
pub fn listing(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > most {
        let more = items.len() - most;
        items.truncate(most);
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// `1 thread`, `2 threads`.
pub fn counted(count: usize, noun: &str) -> String {
    let number = crate::base::units::grouped(count as u64);
    match (count, noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']))) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ies"),
        _ if noun.ends_with('s') => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

/// Replaces every run of digits with one `#`, so that numbered names compare equal.
pub fn fold_digits(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '0'..='9' if folded.ends_with('#') => {}
            '0'..='9' => folded.push('#'),
            _ => folded.push(c),
        }
    }
    folded
}

/// Compiles one of our own patterns. Keep it in a `LazyLock`, so that only input which needs it pays for it.
pub fn pattern(source: &'static str) -> Regex {
    Regex::new(source).expect("the tests compile every pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_and_direction_overrides_are_dropped() {
        assert_eq!(printable("a\u{1b}[31mb\u{202e}c\td\u{9b}"), "a[31mbc d");
    }

    #[test]
    fn a_literal_cannot_close_its_own_fence() {
        let sentence = prose!("held by {}.", lit("x\u{1}y"));
        let pieces: Vec<_> = sentence.pieces().collect();
        assert_eq!(pieces, [Piece::Words("held by "), Piece::Literal("xy"), Piece::Words(".")]);
    }

    #[test]
    fn lists_and_counts_read_as_english() {
        assert_eq!(listing(["a", "b", "c", "d"], 2), "a, b and 2 more");
        assert_eq!(
            [counted(1, "entry"), counted(2, "entry"), counted(1200, "class")],
            ["1 entry", "2 entries", "1,200 classes"]
        );
    }
}
