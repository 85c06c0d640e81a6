//! The config's `runner`: how a scenario is played, and running the user's own commands for it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;

use super::Phone;
use super::child::Running;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Runner {
    pub(super) mode: Mode,
    pub iterations: u32,
    duration_ms: u32,
    pub(super) reset_policy: Reset,
    /// A serial.
    pub device: Option<String>,
    pub(super) activity: Option<String>,
    pub(super) command: Option<String>,
    pub(super) gradle: Option<String>,
    pub(super) gradle_task: Option<String>,
    pub(super) gradle_args: Vec<String>,
    project_root: PathBuf,
    /// For one run of a command or of Gradle.
    timeout_s: u32,
    /// That of the config.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Mode {
    Launch,
    Command,
    Gradle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Reset {
    ForceStop,
    None,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            mode: Mode::Launch,
            iterations: 5,
            duration_ms: 12_000,
            reset_policy: Reset::ForceStop,
            device: None,
            activity: None,
            command: None,
            gradle: None,
            gradle_task: None,
            gradle_args: Vec::new(),
            project_root: PathBuf::from("."),
            timeout_s: 3600,
            folder: PathBuf::from("."),
        }
    }
}

impl Runner {
    pub fn duration(&self) -> Duration {
        Duration::from_millis(self.duration_ms.into())
    }

    /// A macrobenchmark installs the app itself.
    pub fn needs_the_app(&self) -> bool {
        self.mode != Mode::Gradle
    }

    pub(super) fn project_root(&self) -> PathBuf {
        self.folder.join(&self.project_root)
    }

    /// A line of the user's, in this machine's shell.
    pub fn run_line(&self, line: &str, folder: &Path, phone: &Phone, progress: &Progress) -> Result<()> {
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
        self.run(Command::new(shell).args([flag, line]).current_dir(folder), line, phone, progress)
    }

    /// Its own calls to adb go to our phone, and its output to stderr, since stdout is for the result.
    pub(super) fn run(&self, command: &mut Command, name: &str, phone: &Phone, progress: &Progress) -> Result<()> {
        let fail = |what: String| Error::new(format!("`{name}` {what}"), "Check that it works in a terminal.");
        command.env("ANDROID_SERIAL", &phone.attached.serial).stdout(std::io::stderr());
        let mut running = Running::start(command, None).map_err(|error| fail(format!("does not start: {error}")))?;
        match running.wait(Duration::from_secs(self.timeout_s.into()), progress)? {
            Some(finished) if finished.status.success() => Ok(()),
            Some(finished) => Err(fail(format!("failed ({})", finished.status))),
            None => {
                Err(Error::new(format!("`{name}` still ran after {} s", self.timeout_s), "Raise runner.timeout_s."))
            }
        }
    }
}
