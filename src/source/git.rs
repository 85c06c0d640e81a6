//! Running git in a repository, which may have come with somebody else's `.git/config`.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::input;

const DEADLINE: Duration = Duration::from_secs(20);

/// Only for commands that read refs and objects: one that looks at the working tree runs filters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Repository {
    pub top: PathBuf,
}

impl Repository {
    /// The innermost one, and the folder's path in it with a `/` after each part. It starts no process.
    pub fn around(folder: &Path) -> Option<(Self, String)> {
        let folder = folder.canonicalize().ok()?;
        let ceilings = std::env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
        let is_searched = |above: &&Path| *above == folder || std::env::split_paths(&ceilings).all(|it| it != *above);
        let top = folder.ancestors().take_while(is_searched).find(|above| above.join(".git").exists())?;
        let inside = files::with_slashes(folder.strip_prefix(top).ok()?);
        Some((Self { top: top.to_owned() }, if inside.is_empty() { inside } else { inside + "/" }))
    }

    /// The full id of the commit that a name leads to, if the clone has it.
    pub fn commit(&self, name: &str) -> Option<String> {
        self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    }

    /// Without the last line end.
    pub fn text(&self, args: &[&str]) -> Result<String> {
        let bytes = self.stream(args, "", |output| {
            let mut bytes = Vec::new();
            output.read_to_end(&mut bytes).map(|_| bytes)
        })?;
        Ok(input::decode(&bytes).trim_end_matches('\n').to_owned())
    }

    /// Writes `input` to git while `read` takes all of its output.
    pub fn stream<T: Send>(
        &self,
        args: &[&str],
        input: &str,
        read: impl FnOnce(&mut dyn BufRead) -> std::io::Result<T> + Send,
    ) -> Result<T> {
        let fail = |why: String| {
            Error::new(format!("git could not read it ({why})"), "Check that `git log` works there.")
                .in_file(self.top.display())
        };
        let mut child = self.command(args).spawn().map_err(|error| fail(format!("git does not start: {error}")))?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) = pipes else { return Err(fail("no pipe".to_owned())) };
        let (sender, answer) = mpsc::channel();
        thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            scope.spawn(move || drop(sender.send(read(&mut BufReader::with_capacity(1 << 16, stdout)))));
            let complaint = scope.spawn(move || {
                let mut complaint = String::new();
                let _ = stderr.read_to_string(&mut complaint);
                complaint.lines().next().unwrap_or("it gave no reason").to_owned()
            });
            let answer = answer.recv_timeout(DEADLINE);
            if answer.is_err() {
                let _ = child.kill();
            }
            let has_succeeded = child.wait().is_ok_and(|status| status.success());
            match answer {
                Ok(Ok(value)) if has_succeeded => Ok(value),
                Ok(_) => Err(fail(complaint.join().unwrap_or_default())),
                Err(_) => Err(fail(format!("no answer in {} s", DEADLINE.as_secs()))),
            }
        })
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "--no-optional-locks", "-C"]);
        command.arg(&self.top).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A partial clone fetches a missing object, with whatever program its config names.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        // These are set inside a hook, and would lead to that repository instead.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        command
    }
}

/// As much of a commit's id as people quote.
pub fn short(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}

pub fn version() -> Result<String> {
    let missing = |_| Error::new("git does not start", "Install it, for sources at the build's commit and for blame.");
    let output = Command::new("git").arg("--version").stdin(Stdio::null()).output().map_err(missing)?;
    Ok(input::decode(&output.stdout).trim().trim_start_matches("git version ").to_owned())
}
