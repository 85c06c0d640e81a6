//! Undoes what happens to a report on its way through people, so that the readers see one thing on a line.
//!
//! Four steps, each a no-op on a clean file: escapes and markup, prefixes, added line breaks, lost line breaks.

mod markup;
mod prefix;
mod split;
mod wrap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// Trimmed, and never empty.
    pub text: &'a str,
    /// A hash of the log tag that the line was printed under, or 0.
    pub tag: u64,
}

pub fn for_each_line(text: &str, mut each: impl FnMut(Line)) {
    let text = markup::remove(text);
    let prefix = prefix::Prefix::learn(&text);
    let mut emit = |line: &str, tag| split::pieces(markup::trim(line), |text| each(Line { text, tag }));
    match wrap::Wrap::detect(&text) {
        Some(wrap) => wrap.rejoin(&text, &prefix, emit),
        None => lines(&text).map(|line| prefix.strip(line)).for_each(|(line, tag)| emit(line, tag)),
    }
}

/// As `str::lines`, but with a vectorised search, and without any number of carriage returns.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line.trim_end_matches('\r')
    })
}
