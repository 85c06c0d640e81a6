//! What a run has on the phone: a file, and perhaps the recording that writes it.
//!
//! Each is noted in the data folder before it is made, in a file that stays locked while its run lives. So a later run
//! can remove what a pulled cable left, and never touches what a running one is using.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Phone;
use super::phone::line;
use crate::base::error::Result;
use crate::base::files;
use crate::base::progress::Progress;

const VERSION: u64 = 1;
/// A recording writes its whole buffer out before it ends.
const LONGEST_STOP: Duration = Duration::from_secs(60);

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Note {
    version: u64,
    phone: String,
    path: String,
    is_recorded: bool,
    recorder_pid: Option<u32>,
}

/// Dropping it removes the file from the phone, and ends its recording.
pub(super) struct Leftover<'a> {
    phone: &'a Phone,
    note: Note,
    noted_in: Option<(PathBuf, File)>,
    /// The phone may write the file after we have gone, so the next run removes it again.
    pub may_come_back: bool,
}

impl Phone {
    /// A path in that folder which no other run has.
    pub(super) fn new_path(folder: &str, ending: &str) -> String {
        let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::process::id());
        format!("{folder}/defrost-{random:016x}.{ending}")
    }

    fn notes_folder(&self) -> Option<PathBuf> {
        Some(self.data_folder.as_ref()?.join("on-phones"))
    }

    /// Removes what this run could not, when the phone was away.
    pub fn tidy_up(&self, progress: &Progress) -> Result<()> {
        if !self.is_untidy.swap(false, Ordering::Relaxed) {
            return Ok(());
        }
        let outcome = self.remove_leftovers(progress);
        self.is_untidy.fetch_or(outcome.is_err(), Ordering::Relaxed);
        outcome
    }

    pub(super) fn remove_leftovers(&self, progress: &Progress) -> Result<()> {
        let Some(entries) = self.notes_folder().and_then(|folder| folder.read_dir().ok()) else { return Ok(()) };
        for path in entries.flatten().map(|entry| entry.path()) {
            let Some(lock) = File::open(&path).ok().filter(|file| file.try_lock().is_ok()) else { continue };
            if let Some(note) = read(&lock).filter(|note| note.phone == self.identity) {
                progress.step("Removing what an earlier run left on the phone")?;
                self.remove(&note, progress)?;
                let _ = std::fs::remove_file(path);
            }
        }
        Ok(())
    }

    fn remove(&self, note: &Note, progress: &Progress) -> Result<()> {
        if note.is_recorded {
            self.stop_recorder(note, progress)?;
        }
        // A bugreport has its log beside it, under a name that starts the same.
        let beside = note.path.strip_suffix(".zip").map(|stem| format!(" {}-dumpstate_log*", line(&[stem])));
        self.shell(&(line(&["rm", "-f", &note.path]) + &beside.unwrap_or_default()), progress).map(drop)
    }

    /// After a restart of the phone the pid may be anybody's, so the command line decides.
    fn stop_recorder(&self, note: &Note, progress: &Progress) -> Result<()> {
        let table = self.ask(&["ps", "-A", "-w", "-o", "PID,ARGS"], progress)?;
        let recorder = |row: &str| {
            let (pid, command) = row.trim().split_once(' ')?;
            let pid = pid.parse().ok()?;
            let has_no_arguments = command.trim() == "perfetto" && note.recorder_pid == Some(pid);
            let writes_it = command.trim_start().starts_with("perfetto ") && command.contains(&note.path);
            (writes_it || has_no_arguments).then_some(pid)
        };
        table.lines().filter_map(recorder).try_for_each(|pid| self.end_process(pid, progress))
    }

    /// The trace is not whole until the process has gone.
    pub(super) fn end_process(&self, pid: u32, progress: &Progress) -> Result<()> {
        self.shell(&format!("kill -TERM {pid}"), progress)?;
        let started = Instant::now();
        while self.has_process(pid, progress)? {
            if started.elapsed() > LONGEST_STOP {
                return Err(self.error(format!("perfetto (pid {pid}) does not stop"), "Restart the phone."));
            }
            progress.pause(Duration::from_millis(100))?;
        }
        Ok(())
    }

    pub(super) fn has_process(&self, pid: u32, progress: &Progress) -> Result<bool> {
        Ok(self.shell(&format!("[ -d /proc/{pid} ]"), progress)?.has_succeeded)
    }
}

fn read(file: &File) -> Option<Note> {
    serde_json::from_reader::<_, Note>(std::io::BufReader::new(file)).ok().filter(|note| note.version <= VERSION)
}

impl<'a> Leftover<'a> {
    pub fn of_file(phone: &'a Phone, path: String) -> Self {
        Self::new(phone, path, false)
    }

    pub fn of_recording(phone: &'a Phone, path: String) -> Self {
        Self::new(phone, path, true)
    }

    /// A data folder that cannot be written costs only the later run's help.
    fn new(phone: &'a Phone, path: String, is_recorded: bool) -> Self {
        let note = Note { version: VERSION, phone: phone.identity.clone(), path, is_recorded, recorder_pid: None };
        let noted_in = phone.notes_folder().and_then(|folder| locked_file(&folder));
        let mut leftover = Self { phone, note, noted_in, may_come_back: false };
        leftover.write();
        leftover
    }

    pub fn path(&self) -> &str {
        &self.note.path
    }

    pub fn is_recorded_by(&mut self, pid: u32) {
        self.note.recorder_pid = Some(pid);
        self.write();
    }

    /// In place, because a rename would leave the lock behind.
    fn write(&mut self) {
        if let (Some((_, file)), Ok(json)) = (&mut self.noted_in, serde_json::to_vec(&self.note)) {
            let _ = file.rewind().and_then(|()| file.write_all(&json)).and_then(|()| file.set_len(json.len() as u64));
        }
    }
}

fn locked_file(folder: &Path) -> Option<(PathBuf, File)> {
    files::create_folder(folder).ok()?;
    let (file, path) = tempfile::Builder::new().prefix("").suffix(".json").tempfile_in(folder).ok()?.keep().ok()?;
    file.lock().ok()?;
    Some((path, file))
}

impl Drop for Leftover<'_> {
    fn drop(&mut self) {
        // Not the capture's own progress, which may have been cancelled.
        let is_gone = self.phone.remove(&self.note, &Progress::silent()).is_ok();
        let Some((path, lock)) = self.noted_in.take() else { return };
        drop(lock);
        if !is_gone {
            self.phone.is_untidy.store(true, Ordering::Relaxed);
        } else if !self.may_come_back {
            let _ = std::fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_opens_whole() {
        let stored = File::open(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/on-phones/version-1.json")).unwrap();
        let path = "/data/misc/perfetto-traces/defrost-0123456789abcdef.perfetto-trace".to_owned();
        let note = Note { version: 1, phone: "R58M".to_owned(), path, is_recorded: true, recorder_pid: Some(9007) };
        assert_eq!(read(&stored), Some(note));
    }
}
