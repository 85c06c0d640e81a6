//! Text in roles.

use std::fmt::Display;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::theme::Role;
use crate::base::text::{Piece, Prose, is_unsafe, printable};
use crate::code::names;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub role: Role,
    pub text: String,
    pub weight: Weight,
}

/// What becomes of text when there is no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// A package or a folder: the first to go.
    Qualifier,
    /// A class that the file's name repeats: the next.
    Repeated,
    Plain,
    /// A module or a holder: the last.
    Kept,
}

/// One line. Control characters are dropped on the way in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Styled(pub Vec<Span>);

pub fn styled(role: Role, text: impl Display) -> Styled {
    Styled::default().and(role, text)
}

impl From<&Prose> for Styled {
    fn from(prose: &Prose) -> Self {
        prose.with_code().pieces().fold(Self::default(), |line, piece| match piece {
            Piece::Words(words) => line.and(Role::Text, words),
            Piece::Literal(holder) if line.0.last().is_some_and(|span| span.text.ends_with("held by ")) => {
                line.kept(Role::Literal, holder)
            }
            Piece::Literal(literal) | Piece::Link { label: literal, .. } => line.and(Role::Literal, literal),
        })
    }
}

impl Styled {
    pub fn and(self, role: Role, text: impl Display) -> Self {
        self.weighed(Weight::Plain, role, text)
    }

    pub fn kept(self, role: Role, text: impl Display) -> Self {
        self.weighed(Weight::Kept, role, text)
    }

    pub fn qualifier(self, text: &str) -> Self {
        self.weighed(Weight::Qualifier, Role::Muted, text)
    }

    fn weighed(mut self, weight: Weight, role: Role, text: impl Display) -> Self {
        let text = text.to_string();
        // A table has tens of thousands of spans, and nearly all are safe as they are.
        let text = if text.contains(is_unsafe) { printable(&text).into_owned() } else { text };
        if !text.is_empty() {
            self.0.reserve_exact(1);
            self.0.push(Span { role, text, weight });
        }
        self
    }

    /// `whole`, of which all before `short` may be dropped.
    pub fn qualified(self, role: Role, whole: &str, short: &str) -> Self {
        self.qualifier(whole.strip_suffix(short).unwrap_or_default()).and(role, short)
    }

    /// A source file. Its Gradle module is the folders before `src`, or else the first.
    pub fn path(self, role: Role, path: &str) -> Self {
        let (folders, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let module = folders.find("/src/").or(folders.find('/')).map_or(0, |slash| slash + 1);
        self.kept(Role::Text, &folders[..module]).qualifier(&folders[module..]).kept(role, file)
    }

    /// `Class.method`, in front of `location`.
    pub fn member(self, role: Role, name: &str, location: &str) -> Self {
        let method = names::simple(name);
        let class = &name[..name.len() - method.len()];
        let file = location.trim_start_matches('(').split('.').next().unwrap_or_default();
        let is_repeated = !file.is_empty() && class.starts_with(file);
        self.weighed(if is_repeated { Weight::Repeated } else { Weight::Plain }, role, class).and(role, method)
    }

    /// A pool's threads differ only in their last part.
    pub fn thread(self, role: Role, name: &str) -> Self {
        let stem = name.trim_end_matches(|c: char| matches!(c, '0'..='9' | '-' | '_' | '#' | ' '));
        self.and(role, stem).kept(role, &name[stem.len()..])
    }

    pub fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|span| if span.text.is_ascii() { span.text.len() } else { span.text.width() }).sum()
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|span| span.text.as_str()).collect()
    }

    /// The first `columns` columns, and the rest.
    pub fn split_at(self, columns: usize) -> (Self, Self) {
        let mut head = Vec::new();
        let mut tail = Vec::new();
        let mut left = Some(columns);
        for mut span in self.0 {
            let overflows = |c: char| {
                left = left.and_then(|left| left.checked_sub(c.width().unwrap_or(0)));
                left.is_none()
            };
            if let Some(end) = span.text.find(overflows) {
                tail.push(Span { text: span.text.split_off(end), ..span });
            }
            head.push(span);
        }
        (Self(head), Self(tail))
    }

    /// Gives the characters at these sorted positions the role of a match.
    pub fn with_matches(self, positions: &[usize]) -> Self {
        if positions.is_empty() {
            return self;
        }
        let mut spans = Vec::<Span>::new();
        let mut at = 0;
        for span in self.0 {
            for c in span.text.chars() {
                let role = if positions.binary_search(&at).is_ok() { Role::Match } else { span.role };
                match spans.last_mut().filter(|last| (last.role, last.weight) == (role, span.weight)) {
                    Some(last) => last.text.push(c),
                    None => spans.push(Span { role, text: c.to_string(), ..span }),
                }
                at += 1;
            }
        }
        Self(spans)
    }
}
