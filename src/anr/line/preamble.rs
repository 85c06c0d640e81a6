//! The lines around the threads: `Key: value`, the CPU table, pressure, and the log of earlier incidents.

use std::sync::LazyLock;

use regex::Regex;

use super::scan::{decimal, first_word, number_after};
use crate::anr::model::{CpuRow, CpuTotal, CpuWindow};
use crate::base::text::pattern;

pub const CPU_TABLE: &str = "CPU usage from";
pub const DUMP_FAILED: &str = "libdebuggerd_client:";
pub const STALLED: &str = "some avg10=";
/// These two follow a run of dashes.
pub const OUTPUT_FROM: &str = "Output from";
pub const EVENT_LOG: &str = "CriticalEventLog";

/// Each is spelt as its name, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
pub enum Key {
    Subject,
    Reason,
    Process,
    Application,
    #[strum(serialize = "PID")]
    Pid,
    Package,
    #[strum(serialize = "Version", serialize = "App version")]
    Version,
    #[strum(serialize = "Commit", serialize = "Revision", serialize = "revision")]
    Commit,
    #[strum(serialize = "Build", serialize = "Build fingerprint", serialize = "osVersion")]
    Build,
    Model,
    ErrorId,
    #[strum(serialize = "Date", serialize = "Crash time")]
    Time,
    Timeout,
    Foreground,
    Frozen,
    #[strum(serialize = "Process-Runtime")]
    Runtime,
    RssKb,
    VmSwapKb,
    Load,
}

/// The keys of the critical event log, which is a protobuf in text form. A tombstone has a `pid` too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum LogKey {
    Pid,
    Process,
    Subject,
    TimestampMs,
    WindowMs,
}

pub enum PreambleLine<'a> {
    Keyed(Key, &'a str),
    Logged(LogKey, &'a str),
    CpuTable(Option<CpuWindow>),
    CpuRow(CpuRow),
    CpuTotal(CpuTotal),
    /// The resource that the next figures are about.
    PressureOf(&'a str),
    Stalled(f64),
    EventStart,
    EarlierAnrStart,
    DumpFailed,
}

pub fn parse(line: &str) -> Option<PreambleLine<'_>> {
    let dashed = line.strip_prefix("----- ").and_then(|words| words.strip_prefix(OUTPUT_FROM));
    if let Some(resource) = dashed.and_then(|path| path.strip_prefix(" /proc/pressure/")) {
        return Some(PreambleLine::PressureOf(first_word(resource)));
    }
    if let Some(stalled) = line.strip_prefix(STALLED) {
        return decimal(stalled).map(PreambleLine::Stalled);
    }
    if let Some(window) = line.strip_prefix(CPU_TABLE) {
        Some(PreambleLine::CpuTable(cpu_window(window)))
    } else if line.starts_with("anr <") || line.starts_with("anr {") {
        Some(PreambleLine::EarlierAnrStart)
    } else if line.starts_with("events <") || line.starts_with("events {") {
        Some(PreambleLine::EventStart)
    } else if line.starts_with(DUMP_FAILED) {
        Some(PreambleLine::DumpFailed)
    } else {
        cpu_line(line).or_else(|| keyed(line.trim_start_matches(['#', ' '])))
    }
}

/// ` 119242ms to 0ms ago` or ` 50ms to 12339ms later`. Either time can be negative.
fn cpu_window(text: &str) -> Option<CpuWindow> {
    let (from, rest) = text.split_once("ms to ")?;
    let (to, rest) = rest.split_once("ms ")?;
    let from: i64 = from.trim().parse().ok()?;
    let is_after = rest.starts_with("later") && from > -1000;
    Some(CpuWindow { length_ms: from.abs_diff(to.parse().ok()?), is_after })
}

fn keyed(line: &str) -> Option<PreambleLine<'_>> {
    let (key, value) = line.split_once(':')?;
    match key.parse() {
        Ok(key) => Some(PreambleLine::Keyed(key, value.trim())),
        Err(_) => Some(PreambleLine::Logged(key.parse().ok()?, value.trim())),
    }
}

/// `90% 1885/com.app: 5.8% user + 84% kernel / faults: 14827 minor 70 major`, or the `TOTAL` row.
pub fn cpu_line(line: &str) -> Option<PreambleLine<'_>> {
    static ROW: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[-+]*([0-9][0-9.,]*)% (?:TOTAL|([0-9]+)/([ -~]*?): )"));
    if !line.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-') || !line.contains('%') {
        return None;
    }
    let parts = ROW.captures(line)?;
    let share = decimal(&parts[1])?;
    let Some(pid) = parts.get(2) else {
        let iowait = line.split_once("% iowait").and_then(|(before, _)| decimal(before.rsplit(' ').next()?));
        return Some(PreambleLine::CpuTotal(CpuTotal { busy: share, iowait: iowait.unwrap_or(0.0) }));
    };
    Some(PreambleLine::CpuRow(CpuRow {
        process: parts[3].to_owned(),
        pid: pid.as_str().parse().ok()?,
        share,
        major_faults: number_after(line, "minor ").unwrap_or(0),
    }))
}
