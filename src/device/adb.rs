//! Finding the user's `adb`, and asking it which phones are attached.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::Serialize;

use super::POLL;
use super::child::{Finished, Running};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::text::listing;

/// For a call that should answer at once.
pub const DEADLINE: Duration = Duration::from_secs(30);
const HOW_TO_GET_IT: &str =
    "Install Android's platform-tools, and put adb on the PATH, or set ANDROID_HOME or DEFROST_ADB.";
pub const HOW_TO_ATTACH: &str = "Plug one in with USB debugging on, or start an emulator.";
/// Where Android Studio puts the SDK, under the home folder.
const SDK_FOLDERS: [&str; 3] = ["Library/Android/sdk", "AppData/Local/Android/Sdk", "Android/Sdk"];

#[derive(Clone, Debug)]
pub struct Adb {
    pub path: PathBuf,
}

/// A line of `adb devices`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Attached {
    pub serial: String,
    /// As adb words it: `device`, `unauthorized`, `offline` and so on.
    pub state: String,
    pub model: Option<String>,
}

impl Adb {
    /// The SDK's goes before the PATH's, since an adb of another version would end Android Studio's server.
    pub fn find(configured: Option<&Path>) -> Result<Self> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        if let Some(named) = variable("DEFROST_ADB").or(configured.map(Path::to_owned)) {
            let missing =
                |_| Error::new("adb is not there", "Correct DEFROST_ADB or toolchain.adb.").in_file(named.display());
            return Ok(Self { path: which::which(&named).map_err(missing)? });
        }
        let in_sdk = |sdk: PathBuf| sdk.join("platform-tools/adb");
        let named = ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().filter_map(variable).map(in_sdk);
        let usual = SDK_FOLDERS.iter().filter_map(|folder| Some(in_sdk(std::env::home_dir()?.join(folder))));
        let found = named.chain([PathBuf::from("adb")]).chain(usual).find_map(|path| which::which(path).ok());
        found.map(|path| Self { path }).ok_or_else(|| Error::new("adb was not found", HOW_TO_GET_IT))
    }

    pub(super) fn start(&self, args: &[&std::ffi::OsStr], input: Option<String>) -> Result<Running> {
        let mut command = Command::new(&self.path);
        command.args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Ctrl-C must reach only us, so that the calls which tidy the phone up can finish.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        }
        Running::start(&mut command, input).map_err(|error| {
            Error::new(format!("adb does not start: {error}"), HOW_TO_GET_IT).in_file(self.path.display())
        })
    }

    fn run(&self, args: &[&str], progress: &Progress) -> Result<Finished> {
        let fail = |why: &str| {
            Error::new(format!("`adb {}` failed ({why})", args.join(" ")), "Check that it works in a terminal.")
        };
        let words: Vec<_> = args.iter().map(AsRef::as_ref).collect();
        match self.start(&words, None)?.wait(DEADLINE, progress)? {
            Some(finished) if finished.status.success() => Ok(finished),
            Some(finished) => Err(fail(&finished.complaint())),
            None => Err(fail(&format!("no answer in {} s", DEADLINE.as_secs()))),
        }
    }

    /// It starts no server.
    pub fn version(&self) -> Result<String> {
        let text = self.run(&["version"], &Progress::silent())?.out;
        let release = text.lines().find_map(|line| line.strip_prefix("Version "));
        Ok(release.or(text.lines().next()).unwrap_or_default().to_owned())
    }

    pub fn attached(&self, progress: &Progress) -> Result<Vec<Attached>> {
        Ok(parse(&self.run(&["devices", "-l"], progress)?.out))
    }

    /// Tells the list now and after each change, until it is cancelled or adb fails. In between, nothing is run.
    pub fn watch(&self, progress: &Progress, tell: impl Fn(Vec<Attached>)) -> Result<()> {
        const BETWEEN_LOOKS: Duration = Duration::from_millis(250);
        const BETWEEN_TRACKERS: Duration = Duration::from_secs(2);
        loop {
            tell(self.attached(progress)?);
            // It prints at every change, and ends with its server.
            let mut tracker = self.start(&["track-devices".as_ref()], None)?;
            let mut heard = 0;
            while tracker.wait(Duration::ZERO, progress)?.is_none() {
                let printed = tracker.output_so_far().len();
                if printed > heard {
                    heard = printed;
                    tell(self.attached(progress)?);
                }
                std::thread::sleep(BETWEEN_LOOKS);
            }
            progress.pause(BETWEEN_TRACKERS)?;
        }
    }

    /// The one with that serial, or else the only one. It is ready for use.
    pub(super) fn choose(&self, serial: Option<&str>, progress: &Progress) -> Result<Attached> {
        const TRIES: usize = 6;
        let mut chosen = among(self.attached(progress)?, serial)?;
        for _ in 0..TRIES {
            if !["connecting", "authorizing"].contains(&chosen.state.as_str()) {
                break;
            }
            progress.pause(POLL)?;
            chosen = among(self.attached(progress)?, serial)?;
        }
        chosen.obstacle().map_or(Ok(chosen), Err)
    }
}

fn parse(listed: &str) -> Vec<Attached> {
    let attached = |line: &str| {
        let (serial, rest) = line.split_once(char::is_whitespace)?;
        let rest = rest.trim_start();
        let state = if rest.starts_with("no permissions") { "no permissions" } else { rest.split(' ').next()? };
        let model = rest.split(' ').find_map(|word| word.strip_prefix("model:")).map(|model| model.replace('_', " "));
        Some(Attached { serial: serial.to_owned(), state: state.to_owned(), model })
    };
    let after_title = listed.lines().skip_while(|line| !line.starts_with("List of devices")).skip(1);
    after_title.filter(|line| !line.starts_with('*')).filter_map(attached).collect()
}

fn among(mut all: Vec<Attached>, serial: Option<&str>) -> Result<Attached> {
    if all.is_empty() {
        return Err(Error::new("no phone is attached", HOW_TO_ATTACH));
    }
    let serials = listing(all.iter().map(Attached::label), 8);
    if let Some(serial) = serial {
        let absent =
            || Error::new(format!("no phone `{serial}` is attached"), format!("Pass --serial with one of {serials}."));
        return all.into_iter().find(|phone| phone.serial == serial).ok_or_else(absent);
    }
    // An emulator that has been closed stays listed for a while.
    if all.iter().any(|phone| phone.state != "offline") {
        all.retain(|phone| phone.state != "offline");
    }
    if all.len() > 1 {
        return Err(Error::new("more than one phone is attached", format!("Pass --serial with one of {serials}.")));
    }
    Ok(all.remove(0))
}

impl Attached {
    pub fn label(&self) -> String {
        self.model.as_ref().map_or_else(|| self.serial.clone(), |model| format!("{} ({model})", self.serial))
    }

    /// Why it cannot be used.
    pub fn obstacle(&self) -> Option<Error> {
        let remedy = match self.state.as_str() {
            "device" => return None,
            "unauthorized" | "authorizing" => "Unlock it, and allow USB debugging in the dialog on its screen.",
            "no permissions" => "Add a udev rule for it, or join the plugdev group, and plug it in again.",
            "offline" | "connecting" => "Plug it in again, or run `adb reconnect offline`.",
            _ => "Start Android on it.",
        };
        Some(Error::new(format!("adb lists the phone as {}", self.state), remedy).in_file(&self.serial))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTED: &str = "* daemon started successfully\nList of devices attached\n\
        R58M   device usb:1-1 product:a51 model:Galaxy_A51 device:a51 transport_id:3\n\
        emulator-5554\toffline\n\
        0A1B   no permissions (user in plugdev group; are your udev rules wrong?); see [http://x] usb:1-2\n\n";

    #[test]
    fn each_state_is_read_even_the_one_with_spaces() {
        let seen: Vec<_> = parse(LISTED).iter().map(|phone| format!("{} {}", phone.label(), phone.state)).collect();
        assert_eq!(seen, ["R58M (Galaxy A51) device", "emulator-5554 offline", "0A1B no permissions"]);
    }

    #[test]
    fn only_an_offline_phone_is_passed_over_without_asking() {
        let all = parse(LISTED);
        assert_eq!(among(all[..2].to_vec(), None).unwrap().serial, "R58M");
        assert!(among(all.clone(), None).unwrap_err().to_string().contains("more than one"));
        assert!(among(all, Some("0A1B")).unwrap().obstacle().unwrap().to_string().contains("udev"));
    }
}
