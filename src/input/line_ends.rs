//! Binary files that were copied as text, as `adb shell cat` and PowerShell's `>` do.

use super::{Kind, decode};
use crate::base::error::{Error, Result};

/// A dump or a trace has the byte 10 all over, and not always after a 13.
pub fn check_unconverted(head: &[u8]) -> Result<()> {
    let is_wide = encoding_rs::Encoding::for_bom(head).is_some() && Kind::of(head) == Kind::Heap;
    let is_binary = head.starts_with(b"JAVA PROFILE ") || is_a_converted_trace(head);
    let mut feeds = memchr::memchr_iter(b'\n', head).peekable();
    let is_converted = is_binary && feeds.peek().is_some() && feeds.all(|at| head[..at].ends_with(b"\r"));
    if !is_wide && !is_converted {
        return Ok(());
    }
    Err(Error::new(
        "its line ends were converted on the way from the phone, which cannot be undone",
        "Copy it again with `adb pull`, and not through `adb shell` or a redirect.",
    ))
}

/// A trace starts with the byte 10.
pub(super) fn is_a_converted_trace(head: &[u8]) -> bool {
    let restored = |ending: &[u8]| {
        let mut bytes = Vec::with_capacity(head.len());
        for line in head.split_inclusive(|&byte| byte == b'\n') {
            bytes.extend(line.strip_suffix(ending).map_or_else(|| line.to_vec(), |line| [line, b"\n"].concat()));
        }
        bytes
    };
    let is_a_trace = |ending: &&[u8]| head.starts_with(ending) && super::kind::is_protobuf_trace(&restored(ending));
    [&b"\r\n"[..], b"\r\r\n"].iter().any(is_a_trace)
}

/// PowerShell writes whatever it is given as UTF-16.
pub(super) fn is_a_widened_dump(head: &[u8]) -> bool {
    decode(&head[..head.len().min(64)]).starts_with("JAVA PROFILE ")
}
