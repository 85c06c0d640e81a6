//! Text in roles, and how it is made to fit: shortened, cut or wrapped.

use std::fmt::Display;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::theme::Role;
use crate::base::text::{Piece, Prose, printable};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub role: Role,
    pub text: String,
    /// A package or a folder: the first thing to go when there is no room.
    pub is_qualifier: bool,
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
            Piece::Literal(literal) | Piece::Link { label: literal, .. } => line.and(Role::Literal, literal),
        })
    }
}

impl Styled {
    pub fn and(mut self, role: Role, text: impl Display) -> Self {
        let text = text.to_string();
        if !text.is_empty() {
            self.0.push(Span { role, text: printable(&text).into_owned(), is_qualifier: false });
        }
        self
    }

    /// `whole`, of which all before `short` may be dropped.
    pub fn qualified(mut self, role: Role, whole: &str, short: &str) -> Self {
        let qualifier = whole.strip_suffix(short).unwrap_or_default();
        self.0.push(Span { role: Role::Muted, text: printable(qualifier).into_owned(), is_qualifier: true });
        self.and(role, short)
    }

    pub fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|span| span.text.width()).sum()
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|span| span.text.as_str()).collect()
    }

    /// Qualifiers shrink to initials, then vanish, before anything else is cut.
    pub fn fit(mut self, width: usize) -> Self {
        let shorteners: [fn(&str) -> String; 2] = [initials, |_| String::new()];
        for shorten in shorteners {
            if self.width() > width {
                for span in self.0.iter_mut().filter(|span| span.is_qualifier) {
                    span.text = shorten(&span.text);
                }
            }
        }
        if self.width() <= width || width == 0 {
            return self;
        }
        self.split_at(width - 1).0.and(Role::Muted, "…")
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

    /// Breaks at spaces where it can, and indents the lines after the first by `hang`.
    pub fn wrap(mut self, width: usize, hang: usize) -> Vec<Self> {
        const MOST_LINES: usize = 200;
        let hang = if width > 2 * hang + 4 { hang } else { 0 };
        let mut lines = Vec::new();
        while self.width() > width && width > 1 && lines.len() < MOST_LINES {
            let fitting = self.clone().split_at(width + 1).0.plain();
            let space =
                fitting.rfind(' ').map(|at| fitting[..at].width()).filter(|&columns| columns > hang + width / 4);
            let (line, rest) = self.split_at(space.unwrap_or(width));
            lines.push(line);
            self = styled(Role::Text, " ".repeat(hang)).then(rest.split_at(usize::from(space.is_some())).1);
        }
        lines.push(self);
        lines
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
                match spans.last_mut().filter(|last| (last.role, last.is_qualifier) == (role, span.is_qualifier)) {
                    Some(last) => last.text.push(c),
                    None => spans.push(Span { role, text: c.to_string(), ..span }),
                }
                at += 1;
            }
        }
        Self(spans)
    }
}

/// `com.example.app.` as `c.e.a.`.
fn initials(qualifier: &str) -> String {
    let parts = qualifier.split_inclusive(['.', '/']);
    parts.flat_map(|part| part.chars().next().into_iter().chain(part.chars().skip(1).last())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_package_goes_before_the_class_is_cut() {
        let frame = || Styled::default().qualified(Role::App, "com.example.Store.save", "Store.save");
        assert_eq!(
            [22, 14, 10, 6].map(|width| frame().fit(width).plain()),
            ["com.example.Store.save", "c.e.Store.save", "Store.save", "Store…"]
        );
    }

    #[test]
    fn wrapping_counts_columns_and_hangs() {
        let lines = styled(Role::Text, "主线程 waits for the lock").wrap(12, 2);
        assert_eq!(lines.iter().map(Styled::plain).collect::<Vec<_>>(), ["主线程 waits", "  for the", "  lock"]);
    }
}
