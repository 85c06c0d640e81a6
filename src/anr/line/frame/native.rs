//! Native and kernel frames.

use crate::anr::line::scan::{digits, parenthesised};
use crate::code::frame::NativeFrame;
use crate::code::names::demangled;

const BUILD_ID: &str = "BuildId: ";
/// What the tools print for a function that they cannot name.
const NO_NAME: [&str; 7] = ["", "???", "null", "<unknown>", "unknown", "<redacted>", "Missing"];

/// `00 pc 0004c35c  /lib/libc.so (offset 1000) (syscall+28) (BuildId: …)`, after the `#`.
pub fn numbered(text: &str) -> Option<NativeFrame> {
    let rest = text[digits(text).len()..].trim_ascii_start().strip_prefix("pc ")?.trim_ascii_start();
    let (pc, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    let rest = rest.trim_ascii_start();
    let path_end = if rest.starts_with('[') { rest.find(']').map(|at| at + 1) } else { rest.find(' ') };
    let (path, mut rest) = rest.split_at(path_end.unwrap_or(rest.len()));
    let mut frame = NativeFrame { path: path.to_owned(), address: address(pc), ..NativeFrame::default() };
    while let Some((inside, after)) = rest.find('(').and_then(|open| parenthesised(&rest[open..])) {
        if let Some(id) = inside.strip_prefix(BUILD_ID) {
            frame.build_id = Some(id.into());
        } else if frame.function.is_none() && !["offset ", "BuildId", "deleted"].iter().any(|it| inside.starts_with(it))
        {
            frame.function = function(inside);
        }
        rest = after;
    }
    Some(frame)
}

/// `futex_wait+0xe4/0x210`, or only an address where the kernel hides its symbols.
pub fn kernel(text: &str) -> Option<NativeFrame> {
    let function = match text.split_once("+0x") {
        Some((function, _)) => Some(function.trim().to_owned()),
        None if address(text).is_some() => None,
        None => return None,
    };
    Some(NativeFrame { path: "kernel".to_owned(), function, ..NativeFrame::default() })
}

/// `syscall(/apex/libc.so:312412)`, where the number is the address in decimal.
pub fn with_library_as_file(text: &str) -> Option<NativeFrame> {
    let (symbol, location) = text.strip_suffix(')')?.rsplit_once('(')?;
    let (library, offset) = location.rsplit_once(':').unwrap_or((location, ""));
    (library.contains('.') && is_library(library)).then(|| in_library(library, offset.parse().ok(), symbol))
}

/// A frame from its parts, as a console shows them. `symbol` may have an offset and a build id after it.
pub fn in_library(library: &str, address: Option<u64>, symbol: &str) -> NativeFrame {
    // Sentry drops the ending.
    let name = library.rsplit(['/', '!']).next().unwrap_or_default();
    let ending = if name.starts_with("lib") && !name.contains('.') { ".so" } else { "" };
    let (symbol, build_id) = match symbol.split_once(BUILD_ID).or_else(|| symbol.split_once("Missing BuildId ")) {
        Some((symbol, id)) => (symbol.trim_end_matches('('), id.split(')').next()),
        None => (symbol, None),
    };
    let symbol = symbol.trim();
    let symbol = parenthesised(symbol).filter(|(_, after)| after.is_empty()).map_or(symbol, |(inside, _)| inside);
    // Older Sentry SDKs take a library's `(offset 3c000) (` for the start of the function.
    let symbol = symbol.strip_prefix("offset ").and_then(|rest| rest.split_once(") (")).map_or(symbol, |(_, it)| it);
    let function = function(symbol).filter(|_| !symbol.starts_with("0x"));
    NativeFrame {
        path: format!("{library}{ending}"),
        function,
        address,
        build_id: build_id.map(Box::from),
        symbolicated: None,
    }
}

pub fn is_library(word: &str) -> bool {
    const ENDINGS: [&str; 8] = [".so", ".apk", ".oat", ".odex", ".vdex", ".dex", ".jar", ".art"];
    let name = word.rsplit(['/', '!']).next().unwrap_or_default();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '+');
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (name.len() > "lib".len() && name.starts_with("lib") && name.chars().all(is_plain))
        || ["app_process", "linker", "[vdso]", "jit-cache", "memfd:"].iter().any(|start| name.starts_with(start))
}

/// In hex, with or without `0x`.
pub fn address(text: &str) -> Option<u64> {
    u64::from_str_radix(text.strip_prefix("0x").unwrap_or(text), 16).ok()
}

fn function(symbol: &str) -> Option<String> {
    let name = match symbol.rsplit_once('+') {
        Some((name, offset)) if offset.trim().parse::<u64>().is_ok() => name.trim_end(),
        _ => symbol,
    };
    (!NO_NAME.contains(&name) && !name.starts_with("???")).then(|| demangled(name))
}
