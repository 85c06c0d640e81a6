//! One phone: its shell, and its files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::adb::DEADLINE;
use super::child::{Finished, Running};
use super::{Access, Adb, Attached};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::units;

/// Ends the output of every command. Unplugged in the middle of one, adb exits with 0 and says nothing.
const MARK: &str = "defrost-exit:";
const OLDEST_API: u32 = 26;
/// With less than this free, nothing is worth starting.
const LEAST_ROOM: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub struct Phone {
    adb: Adb,
    pub attached: Attached,
    pub api: u32,
    /// The one in the foreground. A work profile runs its own copy of an app.
    pub(super) user: u32,
    /// The same over USB and over Wi-Fi.
    pub(super) identity: String,
    /// Its local time when we met it, for file names.
    pub stamp: String,
    pub(super) data_folder: Option<PathBuf>,
    /// A file of this run's could not be removed from it.
    pub(super) is_untidy: Arc<AtomicBool>,
}

/// What a command of the phone's printed.
pub(super) struct Reply {
    pub has_succeeded: bool,
    pub out: String,
    pub err: String,
    pub complaint: String,
}

/// A command line in which each word stays one word, whatever is in it.
pub(super) fn line(words: &[&str]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| shlex::try_quote(word).unwrap_or("''".into())).collect();
    quoted.join(" ")
}

impl Phone {
    /// One that is only drawn, and never asked.
    #[cfg(test)]
    pub fn for_a_picture(attached: Attached, stamp: &str) -> Self {
        Self {
            adb: Adb { path: "no-adb".into() },
            identity: attached.serial.clone(),
            attached,
            api: 35,
            user: 0,
            stamp: stamp.to_owned(),
            data_folder: None,
            is_untidy: Arc::default(),
        }
    }

    /// It also removes what an earlier run had to leave on the phone.
    pub fn connect(access: &Access, progress: &Progress) -> Result<Self> {
        let adb = Adb::find(access.adb.as_deref())?;
        let attached = adb.choose(access.serial.as_deref(), progress)?;
        let mut phone = Self {
            adb,
            attached,
            api: 0,
            user: 0,
            identity: String::new(),
            stamp: String::new(),
            data_folder: access.data_folder.clone(),
            is_untidy: Arc::default(),
        };
        let questions = "getprop ro.build.version.sdk; getprop ro.serialno; date +%Y%m%d-%H%M%S; am get-current-user";
        let facts = phone.shell(questions, progress)?.out;
        let fact = |at: usize| facts.lines().nth(at).unwrap_or_default().trim();
        phone.api = fact(0).parse().unwrap_or(0);
        phone.identity = if fact(1).is_empty() { phone.attached.serial.clone() } else { fact(1).to_owned() };
        phone.stamp = super::folder::stamp(fact(2));
        phone.user = fact(3).parse().unwrap_or(0);
        phone.require_api(OLDEST_API, "capture needs Android 8", "Use a newer phone or an emulator.")?;
        phone.remove_leftovers(progress)?;
        Ok(phone)
    }

    pub(super) fn require_api(&self, api: u32, need: &str, remedy: &str) -> Result<()> {
        if self.api >= api {
            return Ok(());
        }
        Err(self.error(format!("{need} or later, and this phone has API level {}", self.api), remedy))
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display, remedy: &str) -> Error {
        Error::new(cause, remedy).in_file(&self.attached.serial)
    }

    fn start(&self, args: &[&OsStr], input: Option<String>) -> Result<Running> {
        self.adb.start(&[&["-s".as_ref(), self.attached.serial.as_ref()], args].concat(), input)
    }

    /// For a command that takes long. [`Self::reply`] reads its end.
    pub(super) fn start_shell(&self, line: &str, input: Option<String>) -> Result<Running> {
        self.start(&["shell".as_ref(), format!("{line}; echo \"{MARK}$?\"").as_ref()], input)
    }

    pub(super) fn reply(&self, mut finished: Finished) -> Result<Reply> {
        let marked =
            finished.out.rsplit_once(MARK).and_then(|(out, code)| Some((out.len(), code.trim().parse::<u8>().ok()?)));
        let Some((length, code)) = marked else {
            finished.out.clear();
            return Err(self.lost(&finished));
        };
        finished.out.truncate(length);
        Ok(Reply { has_succeeded: code == 0, complaint: finished.complaint(), out: finished.out, err: finished.err })
    }

    fn lost(&self, finished: &Finished) -> Error {
        let is_silent = finished.out.is_empty() && finished.err.is_empty();
        let words = if is_silent { String::new() } else { format!(" ({})", finished.complaint()) };
        let remedy =
            "Check the cable, and run this again. That also removes whatever this run had to leave on the phone.";
        self.error(format!("the connection to the phone was lost{words}"), remedy)
    }

    pub(super) fn shell(&self, line: &str, progress: &Progress) -> Result<Reply> {
        self.finish(self.start_shell(line, None)?, DEADLINE, progress)
    }

    pub(super) fn finish(&self, mut running: Running, deadline: Duration, progress: &Progress) -> Result<Reply> {
        self.reply(running.wait(deadline, progress)?.ok_or_else(|| self.silent_for(deadline))?)
    }

    fn silent_for(&self, length: Duration) -> Error {
        self.error(format!("the phone gave no answer in {} s", length.as_secs()), "Plug it in again, or restart it.")
    }

    /// The output of a command that must succeed.
    pub(super) fn ask(&self, words: &[&str], progress: &Progress) -> Result<String> {
        let reply = self.shell(&line(words), progress)?;
        if !reply.has_succeeded {
            return Err(self.refusal(words[0], &reply.complaint));
        }
        Ok(reply.out)
    }

    pub(super) fn refusal(&self, program: &str, complaint: &str) -> Error {
        self.error(
            format!("`{program}` failed on the phone ({complaint})"),
            "Let it finish starting up, and try again.",
        )
    }

    /// `dumpsys` exits with 0 even when it has cut its output short.
    pub(super) fn dumpsys(&self, args: &[&str], progress: &Progress) -> Result<String> {
        let running = self.start_shell(&line(&[&["dumpsys", "-t", "60"], args].concat()), None)?;
        let reply = self.finish(running, Duration::from_secs(75), progress)?;
        let is_cut = reply.out.trim_end().ends_with("EXPIRED ***");
        if is_cut || !reply.has_succeeded || reply.err.contains("Can't find service") {
            return Err(
                self.refusal(&format!("dumpsys {}", args[0]), if is_cut { "it timed out" } else { &reply.complaint })
            );
        }
        Ok(reply.out)
    }

    /// 0 for a file that is not there.
    pub(super) fn size_of(&self, remote: &str, progress: &Progress) -> Result<u64> {
        Ok(self.shell(&line(&["stat", "-c", "%s", remote]), progress)?.out.trim().parse().unwrap_or(0))
    }

    fn room(&self, progress: &Progress) -> Result<Option<u64>> {
        let table = self.shell("df -k /data", progress)?.out;
        let available = table.split_whitespace().rev().nth(2).and_then(|kib| kib.parse::<u64>().ok());
        Ok(available.map(|kib| kib.saturating_mul(1024)))
    }

    pub(super) fn require_room(&self, progress: &Progress) -> Result<()> {
        match self.room(progress)? {
            Some(room) if room < LEAST_ROOM => Err(self
                .error(format!("the phone's storage is full ({} free)", units::bytes(room)), "Free some space on it.")),
            _ => Ok(()),
        }
    }

    /// Android's tools report success after they have run out of room.
    pub(super) fn not_whole(&self, what: &str, progress: &Progress) -> Error {
        let room = self.room(progress).ok().flatten().map(|room| format!(", which has {} free", units::bytes(room)));
        let remedy =
            format!("It was not kept. The usual cause is a full disk on the phone{}.", room.unwrap_or_default());
        self.error(format!("the {what} on the phone is empty or cut short"), &remedy)
    }

    /// A pull may take any time, as long as it moves.
    pub(super) fn pull(&self, remote: &str, local: &Path, progress: &Progress) -> Result<()> {
        let size = self.size_of(remote, progress)?;
        let copied = || local.metadata().map_or(0, |about| about.len());
        let mut running = self.start(&["pull".as_ref(), remote.as_ref(), local.as_ref()], None)?;
        let mut watch = Stall::new();
        let finished = loop {
            if let Some(finished) = running.wait(Duration::from_millis(100), progress)? {
                break finished;
            }
            progress.advance("Copying from the phone", copied(), size)?;
            if watch.at(copied()) > DEADLINE {
                return Err(self.silent_for(DEADLINE));
            }
        };
        if finished.status.success() && copied() == size {
            return Ok(());
        }
        if self.shell("true", progress).is_err() {
            progress.check()?;
            return Err(self.lost(&finished));
        }
        let folder = local.parent().unwrap_or(local).display();
        let cause = format!("{} could not be copied there ({})", units::bytes(size), finished.complaint());
        Err(Error::new(cause, "Make room there, or pass --out with another folder.").in_file(folder))
    }
}

/// How long a growing figure has stood still.
pub(super) struct Stall {
    figure: u64,
    since: Instant,
}

impl Stall {
    pub fn new() -> Self {
        Self { figure: 0, since: Instant::now() }
    }

    pub fn at(&mut self, figure: u64) -> Duration {
        if figure != self.figure {
            *self = Self { figure, since: Instant::now() };
        }
        self.since.elapsed()
    }
}
