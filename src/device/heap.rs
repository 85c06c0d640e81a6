//! Heap dumps of one process, each with its meminfo.

use std::path::Path;
use std::time::Duration;

use super::leftovers::Leftover;
use super::phone::{Reply, Stall, line};
use super::{Capture, POLL, Phone, ProcessName, Saved};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::units;
use crate::input::{Kind, Seekable};

const START: &[u8] = b"JAVA PROFILE 1.0.";
/// The record that ends a dump.
const END: &str = "\x2c\0\0\0\0\0\0\0\0";
/// The file stays empty while the runtime measures the heap.
const LONGEST_STALL: Duration = Duration::from_secs(30);

/// Dumps can be compared only while they are of one process.
#[derive(Clone, Debug)]
pub struct Series {
    pub app: ProcessName,
    pub pid: u32,
    pub taken: usize,
    pub with_bitmaps: bool,
}

impl Series {
    pub fn start(phone: &Phone, app: &ProcessName, with_bitmaps: bool, progress: &Progress) -> Result<Self> {
        if with_bitmaps {
            phone.require_api(
                35,
                "--bitmaps needs Android 15",
                "Leave it out. Bitmaps are still listed, without pixels.",
            )?;
        }
        Ok(Self { app: app.clone(), pid: phone.running(app, progress)?, taken: 0, with_bitmaps })
    }

    /// Why its process is no more, if it is no more.
    fn end(&self, phone: &Phone, progress: &Progress) -> Result<Option<Error>> {
        let now = phone.pid_of(&self.app, progress)?;
        if now == Some(self.pid) {
            return Ok(None);
        }
        let what = if now.is_some() { "restarted" } else { "died" };
        let cause = format!("{} {what}{}", self.app, phone.why_it_ended(&self.app, self.pid, progress));
        let remedy = "A new process has a new heap, so the series ends here. Start another with the app in front.";
        Ok(Some(phone.error(cause, remedy)))
    }

    pub fn require_alive(&self, phone: &Phone, progress: &Progress) -> Result<()> {
        self.end(phone, progress)?.map_or(Ok(()), Err)
    }
}

impl Capture {
    /// Returns the dump and its meminfo.
    pub fn heap_dump(&self, series: &mut Series, progress: &Progress) -> Result<[Saved; 2]> {
        let phone = &self.phone;
        progress.step("Collecting garbage")?;
        phone.require_room(progress)?;
        // This goes first: it collects garbage even where `am` cannot, and an app may not outlive its dump.
        let meminfo = phone.dumpsys(&["meminfo", &series.pid.to_string()], progress)?;
        series.require_alive(phone, progress)?;
        let remote = Leftover::of_file(phone, Phone::new_path("/data/local/tmp", "hprof"));
        dump(phone, series, remote.path(), progress)?;
        let local = self.folder.aside()?;
        phone.pull(remote.path(), &local, progress)?;
        drop(remote);
        if !is_whole(&local) {
            return Err(series.end(phone, progress)?.unwrap_or_else(|| phone.not_whole("heap dump", progress)));
        }
        series.taken += 1;
        let stem = format!("heap-{}-{}-{}", phone.stamp, series.pid, series.taken);
        let dump = self.folder.keep(local, &stem, "hprof", Kind::Heap)?;
        Ok([dump, self.folder.write(&meminfo, &stem, "meminfo.txt", Kind::Meminfo)?])
    }
}

/// Before Android 10 `am` returns at once. From then on it waits, for ever if the app is stuck or dies.
fn dump(phone: &Phone, series: &Series, path: &str, progress: &Progress) -> Result<()> {
    let pid = series.pid.to_string();
    let collects = if phone.api >= 27 { &["-g"][..] } else { &[] };
    let pixels = if series.with_bitmaps { &["-b", "png"][..] } else { &[] };
    let mut am =
        Some(phone.start_shell(&line(&[&["am", "dumpheap"], collects, pixels, &[&pid, path]].concat()), None)?);
    let mut stall = Stall::new();
    loop {
        match &mut am {
            None => progress.pause(POLL / 2)?,
            Some(running) => {
                if let Some(finished) = running.wait(POLL / 2, progress)? {
                    check_accepted(phone, series, &phone.reply(finished)?, progress)?;
                    if phone.api >= 29 {
                        return Ok(());
                    }
                    am = None;
                }
            }
        }
        // Asked first, so that an app which dies just after its dump is not taken for one that died during it.
        let end = series.end(phone, progress)?;
        let size = phone.size_of(path, progress)?;
        let stood_still = stall.at(size);
        let has_its_end = || Ok::<_, Error>(phone.shell(&line(&["tail", "-c", "9", path]), progress)?.out == END);
        if size > 0 && (end.is_some() || stood_still >= POLL / 2) && has_its_end()? {
            return Ok(());
        }
        if let Some(end) = end {
            return Err(end);
        }
        if stood_still > LONGEST_STALL {
            return Err(if size == 0 { never_began(phone, series) } else { phone.not_whole("heap dump", progress) });
        }
        progress.step(&format!("Dumping the heap, {}. The app is paused: do not touch it", units::bytes(size)))?;
    }
}

fn check_accepted(phone: &Phone, series: &Series, reply: &Reply, progress: &Progress) -> Result<()> {
    if reply.err.contains("not debuggable") {
        let cause = format!("{} is not debuggable, so Android refuses a heap dump", series.app.package());
        return Err(phone.error(cause, "Install a debug build; a profileable one is not enough."));
    }
    if reply.has_succeeded {
        return Ok(());
    }
    series.require_alive(phone, progress)?;
    Err(phone.refusal("am dumpheap", &reply.complaint))
}

fn never_began(phone: &Phone, series: &Series) -> Error {
    let cause = format!(
        "{} began no heap dump in {} s, so its main thread is probably frozen",
        series.app,
        LONGEST_STALL.as_secs()
    );
    phone.error(
        cause,
        "`defrost capture threads` shows where. An app in the background or a full disk can cause this too.",
    )
}

fn is_whole(path: &Path) -> bool {
    let Ok(file) = Seekable::open(path, &Progress::silent()) else { return false };
    let mut end = [0; END.len()];
    let has_an_end = file.len().checked_sub(END.len() as u64).is_some_and(|at| file.read_at(&mut end, at).is_ok());
    has_an_end && end == END.as_bytes() && file.head(START.len()).is_ok_and(|head| head == START)
}
