//! Finds the few sections of a bugreport that bear on an ANR, without reading the rest line by line.

use memchr::memmem;

use super::line::lines;
use super::line::structure::drop_box_header;
use super::merge::Merger;
use super::model::{Dump, Entry};

const RULE: &str = "========================================";

/// `None` when the text is no bugreport. `read` parses one section.
pub fn parse(text: &str, read: fn(&str) -> Dump) -> Option<Dump> {
    let head = &text[..text.floor_char_boundary(4096)];
    if !head.contains("== dumpstate") && memmem::find(text.as_bytes(), b"------ VM TRACES ").is_none() {
        return None;
    }
    let mut dump = Dump::default();
    let mut recorded: Vec<Entry> = Vec::new();
    let mut logged = Vec::new();
    let mut events = Vec::new();
    let mut just_now = Vec::new();
    for (title, body) in sections(text) {
        if title.starts_with("VM TRACES JUST NOW") {
            just_now = read(body).entries;
        } else if title.starts_with("VM TRACES AT LAST ANR") {
            dump.entries.splice(0..0, read(body).entries);
        } else if title.starts_with("HISTORICAL ANR") || title.starts_with("VM TRACES") {
            recorded.extend(read(body).entries);
        } else if title.starts_with("BINDER TRANSACTIONS") || title.starts_with("BINDER STATE") {
            dump.transactions.extend(read(body).transactions);
        } else if title.contains("LOG") {
            logged.extend(logged_anrs(body).flat_map(|block| read(block).entries));
            events.extend(anr_events(body).flat_map(|line| read(line).entries));
        } else {
            recorded.extend(drop_box_anrs(body).flat_map(|entry| read(entry).entries));
        }
    }
    let mut merger = Merger::onto(dump);
    // Newest first: with no "last ANR" section, the latest record stands in for it.
    for entries in [recorded, logged, events] {
        for entry in entries.into_iter().rev() {
            merger.add_unless_known(entry);
        }
    }
    let mut dump = merger.finish();
    let mut later = just_now.into_iter().flat_map(|entry| entry.snapshots).collect();
    if dump.entries.iter().any(|entry| entry.source.is_some()) {
        dump.default_entry = dump.entries.iter().position(|entry| entry.source.is_some()).unwrap_or(0);
    } else if dump.entries.is_empty() {
        dump.entries.extend(Entry::of_a_moment(std::mem::take(&mut later)));
    }
    dump.later = later;
    (!dump.entries.is_empty() || head.contains("== dumpstate")).then_some(dump)
}

/// Each `------ TITLE (command) ------` and the text up to the next.
fn sections(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let at_line_start = |&at: &usize| at == 0 || text.as_bytes()[at - 1] == b'\n';
    let mut starts = memmem::find_iter(text.as_bytes(), "------ ").filter(at_line_start).peekable();
    std::iter::from_fn(move || {
        let section = &text[starts.next()? + "------ ".len()..starts.peek().copied().unwrap_or(text.len())];
        Some(section.split_once('\n').unwrap_or((section, "")))
    })
}

/// Each "ANR in" of a log, with the lines after it as far as the end of its CPU table.
fn logged_anrs(log: &str) -> impl Iterator<Item = &str> {
    const LONGEST_BLOCK: usize = 32 * 1024;
    let mut starts = memmem::find_iter(log.as_bytes(), ": ANR in ").map(|at| line_start(log, at)).peekable();
    std::iter::from_fn(move || {
        let block = &log[starts.next()?..starts.peek().copied().unwrap_or(log.len())];
        let block = &block[..block.floor_char_boundary(LONGEST_BLOCK)];
        let total = block.find("% TOTAL").and_then(|at| Some(at + block[at..].find('\n')?));
        let first_lines = || lines(block).take(8).map(|line| line.len() + 1).sum();
        Some(&block[..block.floor_char_boundary(total.unwrap_or_else(first_lines))])
    })
}

/// The event log is kept far longer than the system log, so it often has the only reason.
fn anr_events(log: &str) -> impl Iterator<Item = &str> {
    let line_at = |at: usize| lines(&log[line_start(log, at)..]).next();
    memmem::find_iter(log.as_bytes(), "am_anr").filter_map(line_at)
}

fn drop_box_anrs(body: &str) -> impl Iterator<Item = &str> {
    let mut done = 0;
    memmem::find_iter(body.as_bytes(), "_anr (").filter_map(move |at| {
        let start = line_start(body, at);
        let entry = Some(&body[start..]).filter(|_| start >= done)?;
        drop_box_header(lines(entry).next()?)?;
        let entry = &entry[..memmem::find(entry.as_bytes(), RULE.as_bytes()).unwrap_or(entry.len())];
        done = start + entry.len();
        Some(entry)
    })
}

fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}
