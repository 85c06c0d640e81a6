//! Perfetto traces: starting one in the background, stopping it and bringing it home.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::adb::DEADLINE;
use super::leftovers::Leftover;
use super::phone::line;
use super::{Capture, POLL, Phone, ProcessName, Saved};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::input::Kind;

/// The manual's config, so that the two cannot differ.
pub const TRACE_CONFIG: &str = include_str!("../../docs/anr.pbtxt");
/// Even a ring buffer has an end, so that one whose cable was pulled does not run for ever.
const LONGEST_RING: Duration = Duration::from_secs(3600);

pub(super) struct Recording<'a> {
    phone: &'a Phone,
    file: Leftover<'a>,
    pid: u32,
    started: Instant,
    length: Duration,
}

impl<'a> Recording<'a> {
    /// Without an app, every app's own sections are recorded.
    pub fn of_length(
        phone: &'a Phone,
        app: Option<&ProcessName>,
        length: Duration,
        progress: &Progress,
    ) -> Result<Self> {
        Self::start(phone, config(app, length, false), length, progress)
    }

    /// It keeps the latest events in memory, and writes them when it is stopped.
    pub fn of_the_latest(phone: &'a Phone, app: &ProcessName, progress: &Progress) -> Result<Self> {
        Self::start(phone, config(Some(app), LONGEST_RING, true), LONGEST_RING, progress)
    }

    fn start(phone: &'a Phone, config: String, length: Duration, progress: &Progress) -> Result<Self> {
        phone.require_api(29, "recording a trace needs Android 10", "Use a newer phone or an emulator.")?;
        progress.step("Starting the trace")?;
        phone.require_room(progress)?;
        let mut file = Leftover::of_recording(phone, Phone::new_path("/data/misc/perfetto-traces", "perfetto-trace"));
        // Before Android 13 it returns without having begun, and the shell's hang-up can still end it.
        let (background, then) =
            if phone.api >= 33 { ("--background-wait", "") } else { ("--background", "; sleep 1") };
        let command = line(&["perfetto", "--txt", "-c", "-", background, "-o", file.path()]) + then;
        // Not cancelled, because without the pid it may not be possible to stop it.
        let reply = phone.finish(phone.start_shell(&command, Some(config))?, DEADLINE, &Progress::silent())?;
        let Some(pid) = reply.out.lines().find_map(|line| line.trim().parse().ok()) else {
            return Err(refusal(phone, &reply.complaint, progress));
        };
        file.is_recorded_by(pid);
        if !phone.has_process(pid, progress)? && phone.size_of(file.path(), progress)? == 0 {
            return Err(refusal(
                phone,
                if reply.err.is_empty() { "it ended at once" } else { &reply.complaint },
                progress,
            ));
        }
        Ok(Self { phone, file, pid, started: Instant::now(), length })
    }

    pub fn has_had_its_time(&self) -> bool {
        self.started.elapsed() > self.length
    }

    pub fn is_near_its_end(&self) -> bool {
        self.started.elapsed() + Duration::from_secs(60) > self.length
    }

    pub fn stop(&self, progress: &Progress) -> Result<()> {
        progress.step("Stopping the trace")?;
        self.phone.end_process(self.pid, progress)
    }

    /// Until its time is up, or the user has had enough.
    pub fn wait(&self, is_enough: &AtomicBool, progress: &Progress) -> Result<()> {
        while self.phone.has_process(self.pid, progress)? {
            if is_enough.load(Ordering::Relaxed) || self.started.elapsed() > self.length + DEADLINE {
                return self.stop(progress);
            }
            let seconds = self.started.elapsed().min(self.length).as_secs();
            progress.step(&format!("Recording, {seconds} of {} s", self.length.as_secs()))?;
            progress.pause(POLL)?;
        }
        Ok(())
    }
}

fn refusal(phone: &Phone, complaint: &str, progress: &Progress) -> Error {
    let is_off = phone.ask(&["getprop", "persist.traced.enable"], progress).is_ok_and(|value| value.trim() != "1");
    let remedy = if is_off {
        "Its tracing service is off. defrost changes no setting; `adb shell setprop persist.traced.enable 1` turns it on."
    } else {
        "Stop any other recording, such as Android Studio's profiler, and try again."
    };
    phone.error(format!("perfetto did not start ({complaint})"), remedy)
}

fn config(app: Option<&ProcessName>, length: Duration, is_a_ring: bool) -> String {
    // To Perfetto, 0 would mean for ever.
    let mut config = format!("duration_ms: {}\n", length.as_millis().max(1));
    if is_a_ring {
        // The names of threads are written once, and would be lost with the oldest events.
        config += "incremental_state_config { clear_period_ms: 10000 }\n";
    }
    for line in TRACE_CONFIG.lines() {
        let key = line.trim_start().split(':').next().unwrap_or_default();
        match (key, app) {
            ("duration_ms", _) => {}
            // The file would grow without end.
            ("write_into_file" | "file_write_period_ms", _) if is_a_ring => {}
            ("atrace_apps", Some(app)) => {
                config += &format!("atrace_apps: \"{0}\"\natrace_apps: \"{0}:*\"\n", app.package())
            }
            ("atrace_apps", None) => config += "atrace_apps: \"*\"\n",
            _ if key.starts_with('#') => {}
            _ => config += &format!("{line}\n"),
        }
    }
    config
}

impl Capture {
    pub fn trace(
        &self,
        app: Option<&ProcessName>,
        length: Duration,
        is_enough: &AtomicBool,
        progress: &Progress,
    ) -> Result<Saved> {
        let recording = Recording::of_length(&self.phone, app, length, progress)?;
        recording.wait(is_enough, progress)?;
        self.save_trace(recording, &format!("trace-{}", self.phone.stamp), progress)
    }

    /// For one that has ended.
    pub(super) fn save_trace(&self, recording: Recording, stem: &str, progress: &Progress) -> Result<Saved> {
        let local = self.folder.aside()?;
        self.phone.pull(recording.file.path(), &local, progress)?;
        if !is_whole(&local) {
            return Err(self.phone.not_whole("trace", progress));
        }
        drop(recording);
        self.folder.keep(local, stem, "perfetto-trace", Kind::Trace)
    }
}

/// A trace is a run of packets, each after a tag and its length. The last must end with the file.
pub(super) fn is_whole(path: &Path) -> bool {
    let Ok(mut file) = File::open(path).map(BufReader::new) else { return false };
    let size = path.metadata().map_or(0, |about| about.len());
    let mut at = 0;
    while at < size {
        let mut header = Vec::new();
        let _ = file.by_ref().take(11).read_to_end(&mut header);
        let Some(mut rest) = header.strip_prefix(&[0x0a]) else { return false };
        let Ok(length) = prost::encoding::decode_varint(&mut rest) else { return false };
        let Some(skipped) = i64::try_from(length).ok().filter(|_| length <= size) else { return false };
        at += (header.len() - rest.len()) as u64 + length;
        if file.seek_relative(skipped - rest.len() as i64).is_err() {
            return false;
        }
    }
    size > 0 && at == size
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_has_an_end_and_no_growing_file() {
        let app = ProcessName::new("com.app:sync").unwrap();
        let ring = config(Some(&app), LONGEST_RING, true);
        assert!(
            ring.contains("RING_BUFFER")
                && ring.contains("atrace_apps: \"com.app\"")
                && !ring.contains("write_into_file")
        );
        assert_eq!(ring.matches("duration_ms").count(), 1);
        assert!(config(None, Duration::from_secs(2), false).starts_with("duration_ms: 2000\nwrite_into_file: true\n"));
    }

    #[test]
    fn a_trace_is_whole_only_at_the_end_of_a_packet() {
        let bytes = [&[0x0a, 2, 0x40, 1, 0x0a, 0x80, 1][..], &[7; 128]].concat();
        let file = tempfile::NamedTempFile::new().unwrap();
        let is_whole_at = |&length: &usize| std::fs::write(&file, &bytes[..length]).is_ok() && is_whole(file.path());
        assert_eq!((0..=bytes.len()).filter(is_whole_at).collect::<Vec<_>>(), [4, bytes.len()]);
    }
}
