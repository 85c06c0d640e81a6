//! What the lines around the threads say of their ANR.

use crate::anr::commit;
use crate::anr::line::preamble::{Key, LogKey, PreambleLine};
use crate::anr::line::scan::{after, decimal, digits, first_word, number};
use crate::anr::model::{EarlierAnr, Entry, Pressure};

/// Whether we know the reason for one of the system's.
pub fn is_system_reason(text: &str) -> bool {
    crate::anr::trigger::TriggerKind::from_reason(text).is_some()
}

pub fn keep(fact: &mut Option<String>, value: &str) {
    let value = value.trim().trim_matches('\'');
    if fact.is_none() && !value.is_empty() {
        *fact = Some(value.to_owned());
    }
}

/// `com.app v41 (2.3.0)` as Crashlytics writes it, `2.3.0 (41)`, so that the two count as one version.
fn package_version(value: &str) -> String {
    let Some(code) = after(value, " v") else { return String::new() };
    match after(code, "(").and_then(|name| name.split(')').next()) {
        Some(name) => format!("{name} ({})", digits(code)),
        None => digits(code).to_owned(),
    }
}

/// Remembers which table or block the lines are in.
#[derive(Default)]
pub struct Preamble {
    pressure_of: Option<String>,
    event_time_ms: Option<u64>,
    /// When each of the entry's earlier ANRs happened; the log's own time comes last.
    earlier_times_ms: Vec<Option<u64>>,
    in_earlier_anr: bool,
    cpu_tables: usize,
}

impl Preamble {
    /// Returns whether the line was one of the preamble's.
    pub fn read(&mut self, line: PreambleLine, entry: &mut Entry) -> bool {
        // The first table covers the freeze; a second is a short sample taken while dumping.
        let is_first_table = self.cpu_tables <= 1 && entry.load.total.is_none();
        match line {
            PreambleLine::Keyed(key, value) => store(key, value, entry),
            PreambleLine::Logged(key, value) => return self.read_logged(key, value, entry),
            PreambleLine::CpuTable(window) => {
                self.cpu_tables += 1;
                if self.cpu_tables == 1 {
                    entry.load.window = window;
                }
            }
            PreambleLine::CpuRow(row) if is_first_table => entry.load.rows.push(row),
            PreambleLine::CpuTotal(total) if is_first_table => entry.load.total = Some(total),
            PreambleLine::CpuRow(_) | PreambleLine::CpuTotal(_) => {}
            PreambleLine::PressureOf(resource) => self.pressure_of = Some(resource.to_owned()),
            PreambleLine::Stalled(stalled) => {
                if let Some(resource) = self.pressure_of.take() {
                    entry.load.pressure.push(Pressure { resource, stalled });
                }
            }
            PreambleLine::EventStart => self.in_earlier_anr = false,
            PreambleLine::EarlierAnrStart => {
                self.in_earlier_anr = true;
                self.earlier_times_ms.push(self.event_time_ms);
                entry.earlier.push(EarlierAnr::default());
            }
            PreambleLine::DumpFailed => entry.dump_failed = true,
        }
        true
    }

    fn read_logged(&mut self, key: LogKey, value: &str, entry: &mut Entry) -> bool {
        let earlier = entry.earlier.last_mut().filter(|_| self.in_earlier_anr);
        let quoted = || Some(value.trim_matches('"').replace("\\\"", "\"").replace("\\'", "'"));
        match (key, earlier) {
            (LogKey::Pid, Some(earlier)) => earlier.pid = number(value),
            (LogKey::Process, Some(earlier)) => earlier.process = quoted(),
            (LogKey::Subject, Some(earlier)) => earlier.subject = quoted(),
            (LogKey::Pid, None) => {
                let Some(name) = after(value, ">>>") else { return false };
                keep(&mut entry.facts.application, first_word(name));
                entry.facts.pid = entry.facts.pid.or(number(value));
            }
            (LogKey::Process | LogKey::Subject, None) => return false,
            (LogKey::TimestampMs, _) => self.event_time_ms = number(value),
            (LogKey::WindowMs, _) => self.date_earlier_anrs(entry),
        }
        true
    }

    fn date_earlier_anrs(&mut self, entry: &mut Entry) {
        self.in_earlier_anr = false;
        for (earlier, then) in entry.earlier.iter_mut().zip(&self.earlier_times_ms) {
            earlier.seconds_before = self.event_time_ms.zip(*then).map(|(now, then)| now.saturating_sub(then) / 1000);
        }
    }
}

/// The first value of a key wins: later ones belong to other processes.
fn store(key: Key, value: &str, entry: &mut Entry) {
    let facts = &mut entry.facts;
    match key {
        Key::Subject | Key::Reason => keep(&mut facts.reason, value),
        Key::Process | Key::Application => keep(&mut facts.application, first_word(value)),
        Key::Pid => facts.pid = facts.pid.or(number(value)),
        Key::Package => keep(&mut facts.version, &package_version(value)),
        Key::Version => keep(&mut facts.version, value),
        Key::Commit => keep(&mut facts.commit, commit::id(value).unwrap_or_default()),
        Key::Build => keep(&mut facts.build, value),
        Key::Model => keep(&mut facts.device, value),
        Key::ErrorId => keep(&mut facts.error_id, first_word(value)),
        Key::Time => keep(&mut facts.time, value),
        Key::Timeout => facts.timeout_ms = facts.timeout_ms.or(number(value)),
        Key::Foreground => facts.foreground = facts.foreground.or(Some(value.starts_with("Yes"))),
        Key::Frozen => facts.frozen |= value.starts_with("true"),
        Key::Runtime => facts.runtime_ms = facts.runtime_ms.or(number(value)),
        Key::RssKb => facts.rss_kb = facts.rss_kb.or(number(value)),
        Key::VmSwapKb => facts.swap_kb = facts.swap_kb.or(number(value)),
        Key::Load => entry.load.average = entry.load.average.or(decimal(value)),
    }
}
