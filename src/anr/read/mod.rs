//! Text to [`Dump`], in one pass. Any text gives a dump; whether there is anything in it is the caller's question.
//!
//! The readers here expect one thing on a line and no prefix. [`super::paste`] makes it so.

mod entries;
mod preamble;
mod threads;

use super::console::{self, sentry};
use super::model::Dump;
use super::{bugreport, commit, paste};

pub fn parse(text: &str) -> Dump {
    if let Some(dump) = console::parse(text) {
        return dump;
    }
    Dump { commits: commit::in_version_control_info(text), ..parse_any_form(text) }
}

fn parse_any_form(text: &str) -> Dump {
    if let Some(dump) = bugreport::parse(text, parse_plain) {
        return dump;
    }
    let event = sentry::parse(text);
    if !event.entries.is_empty() {
        return event;
    }
    let dump = parse_plain(text);
    Dump { mistake: event.mistake.or(dump.mistake), ..dump }
}

pub(super) fn parse_plain(text: &str) -> Dump {
    let mut reader = entries::Reader::default();
    paste::for_each_line(text, |line| reader.read(line));
    reader.finish()
}
