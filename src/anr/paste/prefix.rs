//! What a log, a mail or a viewer puts before every line.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{lines, split};
use crate::anr::read::scan::digits;

/// The prefix that most of a document's frames have, with its numbers and spacing folded. Logcat's many forms and
/// quote marks are known beforehand; this covers the rest.
pub struct Prefix {
    shape: Option<String>,
}

impl Prefix {
    pub fn learn(text: &str) -> Self {
        let mut shapes: HashMap<String, usize> = HashMap::new();
        let before_frame = |line| {
            let (line, _) = strip_known(line);
            split::first_frame(line).map(|at| line[..at].trim_ascii())
        };
        let sample: Vec<_> = lines(text).filter_map(before_frame).take(40).collect();
        sample.iter().for_each(|prefix| *shapes.entry(shape_of(prefix)).or_default() += 1);
        let is_common = |count: usize| count >= 2 && count * 2 > sample.len();
        // A thread that lost its line breaks has its header before its first frame.
        let is_prefix = |shape: &str| !shape.is_empty() && !shape.contains("tid=");
        Self {
            shape: shapes
                .into_iter()
                .find(|(shape, count)| is_common(*count) && is_prefix(shape))
                .map(|(shape, _)| shape),
        }
    }

    /// The line without its prefix, and a hash of its log tag.
    pub fn strip<'a>(&self, line: &'a str) -> (&'a str, u64) {
        let (line, tag) = strip_known(line);
        (self.shape.as_deref().and_then(|shape| strip_shape(line, shape)).unwrap_or(line), tag)
    }
}

fn shape_of(prefix: &str) -> String {
    let mut shape = String::new();
    for c in prefix.chars().filter(|c| !c.is_whitespace()) {
        let c = if c.is_ascii_digit() { '0' } else { c };
        shape.extend((c != '0' || !shape.ends_with('0')).then_some(c));
    }
    shape
}

fn strip_shape<'a>(line: &'a str, shape: &str) -> Option<&'a str> {
    let mut wanted = shape.chars().peekable();
    let mut rest = line;
    while let Some(c) = wanted.next() {
        rest = rest.trim_start();
        if c != '0' {
            rest = rest.strip_prefix(c)?;
            continue;
        }
        // The shape folds numbers that only spaces part, except at its end, where the line's own may follow.
        loop {
            rest = rest.get(digits(rest).len()..).filter(|after| after.len() < rest.len())?;
            if wanted.peek().is_none() || digits(rest.trim_start()).is_empty() {
                break;
            }
            rest = rest.trim_start();
        }
    }
    Some(rest)
}

fn strip_known(mut line: &str) -> (&str, u64) {
    while let Some(quoted) = line.trim_ascii_start().strip_prefix('>') {
        line = quoted.strip_prefix(' ').unwrap_or(quoted);
    }
    match logcat(line.trim_ascii_start()) {
        Some((tag, message)) => {
            let mut hasher = DefaultHasher::new();
            tag.hash(&mut hasher);
            (without_source_position(message), hasher.finish())
        }
        None => (line, 0),
    }
}

/// The tag and the message of a line in any of logcat's formats, or in Android Studio's.
fn logcat(line: &str) -> Option<(&str, &str)> {
    let is_level = |word: &str| matches!(word.as_bytes(), [b'V' | b'D' | b'I' | b'W' | b'E' | b'F' | b'A']);
    let is_tagged = |word: &str| word.as_bytes().get(1) == Some(&b'/') && is_level(&word[..1]);
    let is_timed = line.starts_with(|c: char| c.is_ascii_digit())
        && line.split_ascii_whitespace().take(2).any(|word| word.len() >= 8 && word.as_bytes()[2] == b':');
    if !is_timed && !is_tagged(line) {
        return None;
    }
    let (mut rest, mut previous) = (line, ["", ""]);
    for _ in 0..7 {
        let (word, after) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
        // Studio puts the level last, after the tag and the package.
        if is_level(word) && previous[0].starts_with(|c: char| !c.is_ascii_digit()) && line.as_bytes()[4] == b'-' {
            return Some((previous[0], after));
        }
        if is_level(word) || is_tagged(word) {
            let tagged = &rest[2.min(rest.len())..];
            let (tag, message) = tagged.split_once(": ").or_else(|| Some((tagged.strip_suffix(':')?, "")))?;
            return Some((tag.split('(').next().unwrap_or(tag).trim(), message));
        }
        (rest, previous) = (after.trim_ascii_start(), [previous[1], word]);
    }
    None
}

/// ART logs its own dumps with `art/runtime/runtime.cc:422] ` before each line.
fn without_source_position(message: &str) -> &str {
    let (word, rest) = message.split_once(' ').unwrap_or((message, ""));
    if word.ends_with(']') && word.contains(".cc:") { rest } else { message }
}
