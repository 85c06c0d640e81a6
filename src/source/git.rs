//! Asking git about a checkout, which may have come with somebody else's `.git/config`.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::input;

/// Only for commands that read refs and objects: one that looks at the working tree runs filters.
pub fn output(root: &Path, args: &[&str]) -> Option<String> {
    let mut command = Command::new("git");
    command.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "--no-optional-locks", "-C"]);
    command.arg(root).args(args).stdin(Stdio::null());
    // A partial clone fetches a missing object, with whatever program its config names.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(input::decode(&output.stdout).to_string())
}
