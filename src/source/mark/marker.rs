//! The lines that we add. Each ends in a tag and a checksum of its code, so that an edited one is known for that.

use sha2::{Digest, Sha256};

pub const TAG: &str = "// defrost:mark";
/// `Trace.beginSection` throws on a longer name.
const LONGEST_SECTION: usize = 127;

/// Only characters that need no escape in either language. A name too long loses its start.
pub fn section_name(class: &str, function: &str) -> String {
    const PREFIX: &str = "defrost ";
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '<' | '>');
    let name: String = format!("{class}.{function}").chars().map(|c| if is_plain(c) { c } else { '_' }).collect();
    format!("{PREFIX}{}", &name[name.len().saturating_sub(LONGEST_SECTION - PREFIX.len())..])
}

/// What ends a section.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Closing {
    LastLine,
    /// For a body that may never reach its last line.
    Finally,
    /// For a body that is an expression, as Kotlin's `try` is too.
    FinallyWithValue,
}

/// Fully qualified, so that no import is needed. The semicolon keeps Kotlin from taking a `{` below for a lambda.
pub fn pair(section: &str, closing: Closing) -> [String; 2] {
    let begin = format!("android.os.Trace.beginSection(\"{section}\");");
    let end = "android.os.Trace.endSection();";
    let finally = tagged(&format!("}} finally {{ {end} }}"));
    match closing {
        Closing::LastLine => [tagged(&begin), tagged(end)],
        Closing::Finally => [tagged(&format!("{begin} try {{")), finally],
        Closing::FinallyWithValue => [tagged(&format!("try {{ {begin}")), finally],
    }
}

fn tagged(code: &str) -> String {
    format!("{code} {TAG} {}", hex::encode(&Sha256::digest(code)[..2]))
}

pub fn has_tag(line: &[u8]) -> bool {
    memchr::memmem::find(line, TAG.as_bytes()).is_some()
}

/// Whether the line is as we wrote it, give or take its indentation.
pub fn is_untouched(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line.trim_ascii());
    line.split_once(TAG).is_some_and(|(code, _)| tagged(code.trim_end()) == line)
}

pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

pub fn without_markers(bytes: &[u8]) -> Vec<u8> {
    lines(bytes).filter(|line| !has_tag(line)).collect::<Vec<_>>().concat()
}
