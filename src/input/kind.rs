//! Which kind of evidence a file is, told from its first bytes and never from its name.

use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use infer::MatcherType::Text;
use serde::Serialize;

use super::{archive, decode, is_stream, line_ends, name_of, with_contents};
use crate::base::error::{Error, Result};

const HEAD: usize = 16 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// May hold an ANR. Only reading all of it can tell.
    Text,
    Zip,
    Trace,
    Heap,
    Meminfo,
    Mapping,
    Binary,
}

/// A pipe can be read only once, so it is taken for text unseen.
pub fn sniff(path: &Path) -> Result<Kind> {
    if is_stream(path) {
        return Ok(Kind::Text);
    }
    with_contents(path, |contents, _| of_reader(contents).map_err(|error| Error::reading(name_of(path), &error)))
}

pub(super) fn of_reader(contents: &mut dyn Read) -> io::Result<Kind> {
    let mut head = Vec::with_capacity(HEAD);
    contents.take(HEAD as u64).read_to_end(&mut head)?;
    if archive::is_gzip(&head) {
        let packed = std::mem::take(&mut head);
        // The head ends mid-stream, so an error is expected; what came before it is kept.
        let _ = MultiGzDecoder::new(packed.as_slice()).take(HEAD as u64).read_to_end(&mut head);
    }
    Ok(Kind::of(&head))
}

/// Our JSON and our markdown quote stacks, but are no evidence.
pub fn is_our_report(text: &str) -> bool {
    let is_markdown =
        text.starts_with("# ") && ["\nMade with defrost ", "\n- Cause: "].iter().any(|it| text.contains(it));
    is_markdown || text.starts_with("{\n  \"schema\": ")
}

/// Bytes that no text has, but for a stray one.
fn odd_bytes(text: &str) -> usize {
    text.bytes().filter(|&byte| byte < 0x20 && !matches!(byte, b'\t' | b'\n' | b'\r' | 0x1b)).count()
}

pub(super) fn is_protobuf_trace(head: &[u8]) -> bool {
    is_packets(head) && odd_bytes(&decode(&head[..head.len().min(2048)])) > 0
}

/// The other formats that trace_processor reads: atrace's, systrace's, Chrome's, Fuchsia's and the profilers'.
fn is_another_trace(head: &[u8], start: &str) -> bool {
    const STARTS: [&[u8]; 5] =
        [b"TRACE:\n", b"*version\n", b"SIMPLEPERF", b"PERFILE2", b"\x10\x00\x04\x46\x78\x54\x16\x00"];
    const MARKS: [&str; 5] =
        ["# tracer:", "\"traceEvents\"", "done\nTRACE:", "Android System Trace", ": tracing_mark_write: "];
    let is_an_event_array = start.trim_start().starts_with('[') && start.contains("\"ph\"") && start.contains("\"ts\"");
    STARTS.iter().any(|it| head.starts_with(it)) || MARKS.iter().any(|it| start.contains(it)) || is_an_event_array
}

impl Kind {
    pub fn of(bytes: &[u8]) -> Self {
        let head = &bytes[..bytes.len().min(HEAD)];
        if head.starts_with(b"JAVA PROFILE ") || line_ends::is_a_widened_dump(head) {
            return Self::Heap;
        }
        if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
            return Self::Zip;
        }
        let first = &head[..head.len().min(2048)];
        let start = decode(first);
        // A tenth of compressed data is odd. A picture or a PDF can start with pages of text.
        let is_media = || odd_bytes(&decode(head)) > 0 && infer::get(head).is_some_and(|it| it.matcher_type() != Text);
        if is_protobuf_trace(head) || line_ends::is_a_converted_trace(head) || is_another_trace(head, &start) {
            Self::Trace
        } else if odd_bytes(&start) * 16 > first.len() || (head.contains(&0) && is_media()) {
            Self::Binary
        } else if is_mapping(&start) {
            Self::Mapping
        } else if !start.contains("== dumpstate") && MEMINFO_MARKS.iter().any(|mark| start.contains(mark)) {
            Self::Meminfo
        } else {
            Self::Text
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Zip => "a zip",
            Self::Trace => "a trace",
            Self::Heap => "a heap dump",
            Self::Meminfo => "meminfo output",
            Self::Mapping => "an R8 mapping",
            Self::Binary => "binary data of no known kind",
        }
    }

    /// The error for a file of this kind where a command needs another.
    pub fn unexpected(self, wanted: &str) -> Error {
        let remedy = match self {
            Self::Text | Self::Zip => "Check the path; ANR reports are read by `defrost anr`.",
            Self::Trace => "Read it with `defrost analyze`.",
            Self::Heap => "Read it with `defrost heap` or `defrost leaks`.",
            Self::Meminfo => "Pass it to `defrost heap` with --native-context.",
            Self::Mapping => "Pass it with --mapping, beside the evidence.",
            Self::Binary => "Check that this is the file that you meant, and that it was copied with `adb pull`.",
        };
        Error::new(format!("this is {}, not {wanted}", self.describe()), remedy)
    }
}

const MEMINFO_MARKS: [&str; 3] = ["** MEMINFO in pid", "Applications Memory Usage", "No process found for:"];

/// A Perfetto trace is a run of length-prefixed packets, each tagged `0x0a`.
fn is_packets(mut head: &[u8]) -> bool {
    for seen in 0..8 {
        let [0x0a, rest @ ..] = head else { return head.is_empty() && seen > 0 };
        let Some(last) = rest.iter().take(5).position(|byte| byte & 0x80 == 0) else { return seen > 0 };
        let length = rest[..=last].iter().rev().fold(0, |length, byte| length << 7 | usize::from(byte & 0x7f));
        match rest.get(last + 1 + length..) {
            Some(next) => head = next,
            None => return true,
        }
    }
    true
}

fn is_mapping(start: &str) -> bool {
    let first = start.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    let is_class_line = |line: &str| line.ends_with(':') && line.split(' ').skip(1).step_by(2).eq(["->"]);
    start.starts_with("# compiler: ") || first.is_some_and(is_class_line)
}

#[cfg(test)]
mod tests {
    use super::Kind;

    #[test]
    fn each_kind_is_told_by_its_content() {
        let cases: [(&[u8], Kind); 10] = [
            (b"\r\n\x02\x40\x01\r\n\x02\x40\x02", Kind::Trace),
            (b"capturing trace... done\nTRACE:\n", Kind::Trace),
            (&[&b"%PDF-1.7\n"[..], &[b'a'; 3000], b"\0"].concat(), Kind::Binary),
            (b"JAVA PROFILE 1.0.3\0", Kind::Heap),
            (b"\x0a\x02\x40\x01\x0a\x02\x40\x02", Kind::Trace),
            (b"\n\n----- pid 1 at 2020 -----\n", Kind::Text),
            (b"# note\ncom.a.Store -> a.b:\n    int x -> a\n", Kind::Mapping),
            (b"** MEMINFO in pid 4 [a.b] **\n", Kind::Meminfo),
            (b"\x89PNG\0\0\0\0\x01\x02", Kind::Binary),
            (b"", Kind::Text),
        ];
        for (bytes, kind) in cases {
            assert_eq!(Kind::of(bytes), kind, "{bytes:?}");
        }
    }
}
