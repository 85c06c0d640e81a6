//! How a line is made to fit: shortened, cut or wrapped. Neither drops or splits a `File.kt:140`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::styled::{Span, Styled, Weight, styled};
use super::theme::Role;
use crate::base::text::pattern;

const MOST_LINES: usize = 200;

#[derive(Clone, Copy)]
struct Glyph {
    symbol: char,
    role: Role,
    weight: Weight,
}

const ELLIPSIS: Glyph = Glyph { symbol: '…', role: Role::Muted, weight: Weight::Plain };

impl Styled {
    /// Qualifiers give up as much as is needed. Then plain text is cut from the right, around what is kept.
    pub fn fit(mut self, width: usize) -> Self {
        if width == 0 || self.width() <= width {
            return self;
        }
        type Shortener = fn(&str, usize) -> String;
        let steps: [(Weight, Shortener); 3] =
            [(Weight::Qualifier, abbreviated), (Weight::Qualifier, dropped), (Weight::Repeated, dropped)];
        for (weight, shorten) in steps {
            for at in 0..self.0.len() {
                let excess = self.width().saturating_sub(width);
                let span = &mut self.0[at];
                if span.weight == weight && excess > 0 {
                    span.text = shorten(&span.text, excess);
                }
            }
        }
        if self.width() <= width {
            return self;
        }
        let mut glyphs = self.glyphs();
        // The first is always kept. Later ones must leave room for the name that they belong to.
        let mut kept = 0;
        for location in locations(&self.plain()) {
            kept += location.len();
            if kept > location.len() && kept > width * 2 / 3 {
                break;
            }
            for glyph in &mut glyphs[location] {
                glyph.weight = Weight::Kept;
            }
        }
        Self::of_glyphs(&cut_from_the_left(cut_around_what_is_kept(&glyphs, width), width))
    }

    /// With all its qualifiers dropped.
    pub fn least_width(&self) -> usize {
        let width = |span: &Span| match span.weight {
            Weight::Qualifier => dropped(&span.text, 0).width(),
            _ => span.text.width(),
        };
        self.0.iter().map(width).sum()
    }

    /// For code, which is read by its columns.
    pub fn cut(self, width: usize) -> Self {
        if width == 0 || self.width() <= width { self } else { self.split_at(width - 1).0.and(Role::Muted, "…") }
    }

    /// Breaks at spaces where it can, and indents the lines after the first by `hang`.
    pub fn wrap(self, width: usize, hang: usize) -> Vec<Self> {
        if width <= 1 || self.width() <= width {
            return vec![self];
        }
        let hang = if width > 2 * hang + 4 { hang } else { 0 };
        let glyphs = self.glyphs();
        let whole = [locations(&self.plain()), figures(&self.plain())].concat();
        let mut lines = Vec::new();
        let mut start = 0;
        while start < glyphs.len() {
            let indent = if lines.is_empty() { 0 } else { hang };
            let end = match lines.len() {
                MOST_LINES => glyphs.len(),
                _ => end_of_line(&glyphs, start, [width - indent, width - hang], &whole),
            };
            lines.push(styled(Role::Text, " ".repeat(indent)).then(Self::of_glyphs(&glyphs[start..end])));
            start = end + usize::from(glyphs.get(end).is_some_and(|next| next.symbol == ' '));
        }
        lines
    }

    fn glyphs(&self) -> Vec<Glyph> {
        let of_span = |span: &'_ Span| {
            let Span { role, weight, .. } = *span;
            span.text.chars().map(move |symbol| Glyph { symbol, role, weight }).collect::<Vec<_>>()
        };
        self.0.iter().flat_map(of_span).collect()
    }

    fn of_glyphs(glyphs: &[Glyph]) -> Self {
        let span = |run: &[Glyph]| Span {
            role: run[0].role,
            weight: run[0].weight,
            text: run.iter().map(|glyph| glyph.symbol).collect(),
        };
        Self(glyphs.chunk_by(|a, b| (a.role, a.weight) == (b.role, b.weight)).map(span).collect())
    }
}

/// `(File.kt:140)` and `libapp.so+0x1f00`, as ranges of characters.
fn locations(text: &str) -> Vec<Range<usize>> {
    static LOCATION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\(?[A-Za-z0-9_$.-]+\.[A-Za-z]+(?::[0-9]+|\+0x[0-9a-f]+)\)?"));
    ranges_of(&LOCATION, text)
}

/// `2 → 14` and `5.6 s`.
fn figures(text: &str) -> Vec<Range<usize>> {
    static FIGURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9] (?:→ [0-9]|(?:ms|s|B|[KMG]iB)(?-u:\b))"));
    ranges_of(&FIGURE, text)
}

fn ranges_of(wanted: &Regex, text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut bytes = 0;
    let mut characters = 0;
    for found in wanted.find_iter(text) {
        let start = characters + text[bytes..found.start()].chars().count();
        characters = start + found.as_str().chars().count();
        bytes = found.end();
        ranges.push(start..characters);
    }
    ranges
}

/// A package's parts shrink to initials from the left, and a path loses its folders from the right.
fn abbreviated(qualifier: &str, excess: usize) -> String {
    let room = qualifier.width().saturating_sub(excess);
    if qualifier.ends_with('/') {
        let ends = qualifier.match_indices('/').map(|(at, _)| at + 1);
        let end = ends.rev().find(|&end| qualifier[..end].width() + 2 <= room).unwrap_or(0);
        return format!("{}…/", &qualifier[..end]);
    }
    let mut parts: Vec<String> = qualifier.split_inclusive('.').map(str::to_owned).collect();
    for at in 0..parts.len() {
        if parts.iter().map(|part| part.width()).sum::<usize>() > room && parts[at].ends_with('.') {
            parts[at] = parts[at].chars().take(1).chain(['.']).collect();
        }
    }
    parts.concat()
}

/// A path goes on showing that it has a gap.
fn dropped(qualifier: &str, _: usize) -> String {
    if qualifier.ends_with('/') { "…/".to_owned() } else { String::new() }
}

fn width_of(glyphs: &[Glyph]) -> usize {
    glyphs.iter().map(|glyph| glyph.symbol.width().unwrap_or(0)).sum()
}

/// How many of them fit.
fn count_within<'a>(glyphs: impl Iterator<Item = &'a Glyph>, room: usize) -> usize {
    let mut used = 0;
    let fits = |glyph: &&Glyph| {
        used += glyph.symbol.width().unwrap_or(0);
        used <= room
    };
    glyphs.take_while(fits).count()
}

fn cut_around_what_is_kept(glyphs: &[Glyph], width: usize) -> Vec<Glyph> {
    let is_kept = |glyph: &Glyph| glyph.weight == Weight::Kept;
    let mut runs: Vec<Vec<Glyph>> = glyphs.chunk_by(|a, b| is_kept(a) == is_kept(b)).map(<[Glyph]>::to_vec).collect();
    let mut excess = width_of(glyphs).saturating_sub(width);
    for run in runs.iter_mut().rev().filter(|run| !is_kept(&run[0])) {
        let before = width_of(run);
        if excess > 0 && before > 2 {
            run.truncate(count_within(run.iter(), before.saturating_sub(excess + 1)));
            run.push(ELLIPSIS);
            excess = excess.saturating_sub(before - width_of(run));
        }
    }
    runs.concat()
}

/// The last resort. A line number is at the end.
fn cut_from_the_left(mut glyphs: Vec<Glyph>, width: usize) -> Vec<Glyph> {
    if width_of(&glyphs) > width {
        glyphs.splice(..glyphs.len() - count_within(glyphs.iter().rev(), width - 1), [ELLIPSIS]);
    }
    glyphs
}

/// `rooms` are this line's and the next one's. No line ends inside one of `whole`, unless that is wider than the line.
fn end_of_line(glyphs: &[Glyph], start: usize, rooms: [usize; 2], whole: &[Range<usize>]) -> usize {
    let end = start + count_within(glyphs[start..].iter(), rooms[0]).max(1);
    let is_allowed = |at: &usize| !whole.iter().any(|range| range.start < *at && *at < range.end);
    let is_a_space = |at: &usize| glyphs[*at].symbol == ' ' && is_allowed(at);
    if end == glyphs.len() || is_a_space(&end) {
        return end;
    }
    let first_word = (start..end).find(|at| !is_a_space(at)).unwrap_or(end);
    let space = (first_word..end).rfind(is_a_space);
    let fits_the_next_line = |&space: &usize| {
        let next_end = space + 1 + count_within(glyphs[space + 1..].iter(), rooms[1]);
        next_end == glyphs.len() || (end..=next_end).any(|at| is_a_space(&at))
    };
    let is_a_seam = |at: &usize| glyphs[*at].symbol == '(' || matches!(glyphs[at - 1].symbol, '/' | '.' | ' ');
    let inside_the_word = || (first_word + 1..=end).filter(is_allowed);
    let seam = || inside_the_word().rfind(is_a_seam).filter(|seam| seam - start > rooms[0] / 2);
    space.filter(fits_the_next_line).or_else(seam).or_else(|| inside_the_word().next_back()).unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    fn wrapped(text: &str, width: usize, hang: usize) -> Vec<String> {
        styled(Role::Text, text).wrap(width, hang).iter().map(Styled::plain).collect()
    }

    #[test]
    fn the_package_gives_up_only_what_is_needed_and_the_line_number_stays() {
        let frame = || {
            Styled::default()
                .qualified(Role::App, "com.example.Store.save", "Store.save")
                .and(Role::Muted, "(Store.kt:140)")
        };
        let expected = [
            "com.example.Store.save(Store.kt:140)",
            "c.example.Store.save(Store.kt:140)",
            "c.e.Store.save(Store.kt:140)",
            "Store.save(Store.kt:140)",
            "Store…(Store.kt:140)",
            "….kt:140)",
        ];
        assert_eq!([36, 34, 30, 26, 20, 9].map(|width| frame().fit(width).plain()), expected);
    }

    #[test]
    fn a_path_keeps_its_module_and_its_file() {
        let path = || Styled::default().path(Role::Literal, "feature/inbox/src/main/kotlin/com/app/Inbox.kt:7");
        let expected =
            ["feature/inbox/src/main/kotlin/…/Inbox.kt:7", "feature/inbox/…/Inbox.kt:7", "…/inbox/…/Inbox.kt:7"];
        assert_eq!([43, 26, 20].map(|width| path().fit(width).plain()), expected);
    }

    #[test]
    fn wrapping_counts_columns_and_hangs() {
        assert_eq!(wrapped("主线程 waits for the lock", 12, 2), ["主线程 waits", "  for the", "  lock"]);
        assert_eq!(wrapped("it grew 2 → 14 in 5.6 s", 11, 0), ["it grew", "2 → 14 in", "5.6 s"]);
        assert_eq!(
            wrapped("at LongRepository.save(Repo.kt:140) now", 28, 0),
            ["at LongRepository.save", "(Repo.kt:140) now"]
        );
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn at_any_width_nothing_overflows_and_a_location_stays_whole(
            before in "[a-z./ 主]{0,60}",
            after in "[a-z ]{0,30}",
            width in 20..70usize,
        ) {
            let text = format!("{before}(File.kt:140){after}");
            let lines = wrapped(&text, width, 2);
            prop_assert!(lines.iter().all(|line| line.width() <= width));
            prop_assert!(lines.iter().any(|line| line.contains("File.kt:140")));
            prop_assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
            let fitted = styled(Role::Text, &text).fit(width);
            prop_assert!(fitted.width() <= width && fitted.plain().contains("File.kt:140"));
        }
    }
}
