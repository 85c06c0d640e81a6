//! Traces of one scenario, played again and again.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, SystemTime};

use super::phone::line;
use super::recording::{self, Recording};
use super::runner::{Mode, Reset};
use super::{Capture, ProcessName, Runner};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::progress::Progress;
use crate::input::{self, Kind};

/// Under a module's `build`.
const BENCHMARK_FOLDERS: [&str; 2] =
    ["outputs/connected_android_test_additional_output", "outputs/managed_device_android_test_additional_output"];
const LONGEST_LAUNCH: Duration = Duration::from_secs(90);

impl Capture {
    /// For the modes in which we record.
    pub fn collect(&self, app: &ProcessName, runner: &Runner, count: u32, progress: &Progress) -> Result<()> {
        enum Scenario<'a> {
            Launch(String),
            Line(&'a str),
        }
        let scenario = if runner.mode == Mode::Launch {
            Scenario::Launch(self.launcher(app, runner, progress)?)
        } else {
            let command = runner.command.as_deref().ok_or_else(|| missing("command"))?;
            progress.announce(&format!("Each run plays runner.command: {command}"));
            Scenario::Line(command)
        };
        let user = self.phone.user.to_string();
        for number in 1..=count {
            let progress = &progress.prefixed(&format!("Run {number} of {count}"));
            // Before the trace, so that the kill is not in it.
            if runner.reset_policy == Reset::ForceStop {
                self.phone.ask(&["am", "force-stop", "--user", &user, app.package()], progress)?;
            }
            let recording = Recording::of_length(&self.phone, Some(app), runner.duration(), progress)?;
            match &scenario {
                Scenario::Launch(component) => self.launch(component, runner.reset_policy, progress)?,
                Scenario::Line(line) => runner.run_line(line, &runner.folder, &self.phone, progress)?,
            }
            if recording.has_had_its_time() {
                progress.announce(&format!("Run {number} took longer than its trace. Raise runner.duration_ms."));
            }
            recording.wait(&AtomicBool::new(false), progress)?;
            self.save_trace(recording, &format!("run-{}-{number}", self.phone.stamp), progress)?;
        }
        Ok(())
    }

    fn launcher(&self, app: &ProcessName, runner: &Runner, progress: &Progress) -> Result<String> {
        match &runner.activity {
            Some(component) if component.contains('/') => return Ok(component.clone()),
            Some(activity) => return Ok(format!("{}/{activity}", app.package())),
            None => {}
        }
        let intent = ["-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER", app.package()];
        let found =
            self.phone.ask(&[&["cmd", "package", "resolve-activity", "--brief"], &intent[..]].concat(), progress)?;
        // With several, the answer is the system's chooser.
        let component = found.lines().last().map(str::trim).filter(|it| it.split('/').next() == Some(app.package()));
        let none = || self.phone.error(format!("{app} has no launcher activity, or several"), "Set runner.activity.");
        component.map(str::to_owned).ok_or_else(none)
    }

    /// `am start` exits with 0 after most of its failures.
    fn launch(&self, component: &str, reset: Reset, progress: &Progress) -> Result<()> {
        let running = self.phone.start_shell(&line(&["am", "start", "-W", "-n", component]), None)?;
        let reply = self.phone.finish(running, LONGEST_LAUNCH, progress)?;
        let printed = reply.out + &reply.err;
        if !reply.has_succeeded || printed.lines().any(|line| line.starts_with("Error")) {
            return Err(self
                .phone
                .error(format!("{component} did not start ({})", reply.complaint), "Check runner.activity."));
        }
        // A launch that timed out is the very thing to record.
        let is_measured = printed.contains("TotalTime:") || printed.contains("Status: timeout");
        if reset == Reset::ForceStop && !is_measured {
            return Err(self.phone.error(
                "the launch drew nothing, so the phone is probably locked",
                "Unlock it, and keep its screen on.",
            ));
        }
        Ok(())
    }

    /// The macrobenchmark records, and decides how often and for how long.
    pub fn collect_benchmark(&self, runner: &Runner, progress: &Progress) -> Result<()> {
        let task = runner.gradle_task.as_deref().ok_or_else(|| missing("gradle_task"))?;
        let root = std::path::absolute(runner.project_root())
            .map_err(|error| Error::reading("runner.project_root", &error))?;
        let gradle = runner.gradle.as_deref().unwrap_or(if cfg!(windows) { "./gradlew.bat" } else { "./gradlew" });
        let program = if gradle.contains(['/', '\\']) { files::resolve(&root, gradle) } else { gradle.into() };
        let traces = || -> HashMap<PathBuf, Option<SystemTime>> {
            let outputs = input::build_outputs(&root, &BENCHMARK_FOLDERS).into_iter();
            let traces = outputs.filter(|path| path.extension().is_some_and(|ending| ending == "perfetto-trace"));
            traces.map(|path| (path.clone(), path.metadata().and_then(|about| about.modified()).ok())).collect()
        };
        let before = traces();
        let name = format!("{gradle} {task}");
        progress.announce(&format!("Running {name} {}", runner.gradle_args.join(" ")));
        let mut command = Command::new(program);
        let outcome =
            runner.run(command.arg(task).args(&runner.gradle_args).current_dir(&root), &name, &self.phone, progress);
        let mut new: Vec<_> = traces().into_iter().filter(|(path, time)| before.get(path) != Some(time)).collect();
        new.sort();
        // A benchmark that fails late has still written whole traces.
        for (path, _) in &new {
            if !recording::is_whole(path) {
                progress.announce(&format!("{} is cut short, and is left out.", path.display()));
                continue;
            }
            let copy = self.folder.aside()?;
            std::fs::copy(path, &copy).map_err(|error| Error::writing(self.folder.path.display(), &error))?;
            self.folder.keep(
                copy,
                &path.file_stem().unwrap_or_default().to_string_lossy(),
                "perfetto-trace",
                Kind::Trace,
            )?;
        }
        outcome?;
        if self.folder.saved().is_empty() {
            return Err(Error::new(format!("`{name}` wrote no trace"), "Name a macrobenchmark's connected test task."));
        }
        Ok(())
    }
}

fn missing(key: &str) -> Error {
    Error::new(format!("this runner.mode needs runner.{key}"), "Add it to defrost.yml.")
}
