//! Holding a frame's line to its function, and following a line from one version of a file to another.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use super::files::SourceFile;
use super::native;
use super::outline::Lines;
use super::sources::Call;
use crate::code::frame::Frame;
use crate::code::written;

impl SourceFile {
    /// Whether the frame's code cannot be on this line. In doubt, it can.
    pub fn rules_out(&self, frame: &Frame, line: u32) -> bool {
        if self.ends_before(line) {
            return true;
        }
        if let Some(java) = frame.java() {
            return self.outline().is_some_and(|outline| outline.rules_out(java, line));
        }
        let Some(name) = native_name(frame) else { return false };
        let definitions = native::definitions(&self.text, name);
        // A macro can define a function, so one that the file still mentions may be anywhere in it.
        if definitions.is_empty() {
            return mentions(&self.text, name).next().is_none() && !name.starts_with("Java_");
        }
        // The return type can be on the line above the name.
        !definitions.iter().any(|lines| lines.contains(&line) || lines.contains(&(line + 1)))
    }

    pub fn ends_before(&self, line: u32) -> bool {
        self.text.lines().count() < line as usize
    }

    /// In the frame's function: the first line that names what it called, or else the one that declares it.
    pub fn likeliest_line(&self, call: Call) -> Option<u32> {
        let functions = self.functions_of(call.frame);
        let lines: Vec<_> = self.text.lines().collect();
        let calls = |callee: &str, line: u32| {
            let text = lines.get(line as usize - 1).map_or("", |text| text.trim_start());
            !text.starts_with(['/', '*']) && mentions(text, callee).next().is_some()
        };
        let body = || functions.iter().flat_map(|lines| lines.clone().skip(1).chain([*lines.start()]));
        let calling = call.callees().find_map(|callee| body().find(|&line| calls(callee, line)));
        calling.or_else(|| functions.first().map(|lines| *lines.start()))
    }

    pub fn defines(&self, frame: &Frame) -> bool {
        !self.functions_of(frame).is_empty()
    }

    fn functions_of(&self, frame: &Frame) -> Vec<Lines> {
        match (frame.java(), self.outline()) {
            (Some(java), Some(outline)) => {
                outline.members_for(java).iter().map(|member| member.declared_at..=*member.lines.end()).collect()
            }
            (Some(_), None) => Vec::new(),
            (None, _) => native_name(frame).map(|name| native::definitions(&self.text, name)).unwrap_or_default(),
        }
    }
}

impl<'a> Call<'a> {
    /// The names in the frames above, the nearest first. One of them is written on the frame's line.
    fn callees(self) -> impl Iterator<Item = &'a str> {
        const MOST: usize = 3;
        let name = |frame: &'a Frame| match frame.java_symbol() {
            Some(symbol) if written::is_bridge(symbol) => None,
            Some(symbol) => {
                Some(written::of(symbol)).filter(|it| it.within == written::Within::TheFunction).map(|it| it.function)
            }
            None => native_name(frame),
        };
        self.above.iter().rev().filter_map(name).take(MOST)
    }
}

fn native_name(frame: &Frame) -> Option<&str> {
    native::written_name(frame.native()?.name()?)
}

/// Each offset at which the text has that whole word.
pub fn mentions<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_in_a_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole =
        move |&at: &usize| !text[..at].ends_with(is_in_a_word) && !text[at + word.len()..].starts_with(is_in_a_word);
    text.match_indices(word).map(|(at, _)| at).filter(is_whole)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Followed {
    Kept(u32),
    /// It was changed or deleted, and this line is where that happened.
    Near(u32),
}

/// How the lines of one text became those of another. Indentation does not count.
pub struct Changes(Vec<DiffOp>);

impl Changes {
    pub fn between(old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
        let deadline = Some(Instant::now() + Duration::from_secs(1));
        Self(similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline))
    }

    /// `None` past the end of the old text.
    pub fn follow(&self, line: u32) -> Option<Followed> {
        let row = (line as usize).checked_sub(1)?;
        let change = self.0.iter().find(|change| change.old_range().contains(&row))?;
        let offset = (row - change.old_range().start).min(change.new_range().len().saturating_sub(1));
        let line = (change.new_range().start + offset) as u32 + 1;
        Some(if matches!(change, DiffOp::Equal { .. }) { Followed::Kept(line) } else { Followed::Near(line) })
    }
}
