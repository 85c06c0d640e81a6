//! A bugreport. `adb bugreport` would show no progress in a pipe, and would leave the zip on the phone.

use std::time::Duration;

use super::leftovers::Leftover;
use super::phone::Stall;
use super::{Capture, POLL, Saved};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::input::{Kind, Seekable, Zip};

const LONGEST_SILENCE: Duration = Duration::from_secs(600);
const STEP: &str = "Taking a bugreport, which takes a few minutes";

impl Capture {
    pub fn bugreport(&self, progress: &Progress) -> Result<Saved> {
        let phone = &self.phone;
        phone.require_room(progress)?;
        progress.step(STEP)?;
        let mut running = phone.start_shell("bugreportz -p", None)?;
        let mut begun = None;
        let mut stall = Stall::new();
        let finished = loop {
            let finished = running.wait(POLL / 5, progress);
            let printed = running.output_so_far();
            if let Some(path) = path_after("BEGIN:", &printed).filter(|_| begun.is_none()) {
                // The system goes on with it, whatever becomes of us.
                begun.insert(Leftover::of_file(phone, path.to_owned())).may_come_back = true;
            }
            if let Some(finished) = finished? {
                break finished;
            }
            let (done, total) = share_done(&printed).unwrap_or((0, 1));
            progress.advance(STEP, done, total)?;
            if stall.at(printed.len() as u64) > LONGEST_SILENCE {
                return Err(phone.error("the bugreport has stood still for ten minutes", "Restart the phone."));
            }
        };
        let reply = phone.reply(finished)?;
        if let Some(begun) = &mut begun {
            begun.may_come_back = false;
        }
        let Some(path) = path_after("OK:", &reply.out) else {
            let remedy = "Check that the phone has room, and that it is taking no other bugreport.";
            return Err(phone.error(format!("the bugreport failed ({})", reply.complaint), remedy));
        };
        let remote = Leftover::of_file(phone, path.to_owned());
        let local = self.folder.aside()?;
        phone.pull(remote.path(), &local, progress)?;
        if Seekable::open(&local, progress).and_then(Zip::read).is_err() {
            progress.check()?;
            return Err(phone.not_whole("bugreport", progress));
        }
        self.folder.keep(local, &format!("bugreport-{}", phone.stamp), "zip", Kind::Zip)
    }
}

fn path_after<'a>(word: &str, printed: &'a str) -> Option<&'a str> {
    printed
        .lines()
        .find_map(|line| line.strip_prefix(word))
        .filter(|path| path.starts_with('/') && path.ends_with(".zip"))
}

fn share_done(printed: &str) -> Option<(u64, u64)> {
    let (done, total) = printed.lines().rev().find_map(|line| line.strip_prefix("PROGRESS:"))?.split_once('/')?;
    done.parse().ok().zip(total.parse().ok())
}
