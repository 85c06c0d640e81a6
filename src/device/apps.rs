//! The phone's apps and their processes.

use std::fmt::{self, Display};

use serde::Serialize;

use super::Phone;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::text::listing;
use crate::code::names;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct App {
    pub package: String,
    pub version_name: Option<String>,
    pub version_code: Option<u64>,
    pub debuggable: bool,
    /// Of its main process, if that runs.
    pub pid: Option<u32>,
}

/// A package, or one of its processes: `com.app:sync`. It holds nothing that a shell or a trace's config would act on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProcessName(String);

impl ProcessName {
    pub fn new(name: &str) -> Result<Self> {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | ':'));
        if !is_plain || !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            let remedy = "Write it as com.example.app, or com.example.app:sync for one of its processes.";
            return Err(Error::new(format!("`{name}` is not a package's name"), remedy));
        }
        Ok(Self(name.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn package(&self) -> &str {
        names::package_of_process(&self.0)
    }

    /// A package stands for all its processes. `com.app.beta` is another app.
    pub(super) fn covers(&self, process: &str) -> bool {
        process.strip_prefix(&self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
    }
}

impl Display for ProcessName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Phone {
    /// Those that the user installed: the debuggable ones first, then the running ones.
    pub fn apps(&self, progress: &Progress) -> Result<Vec<App>> {
        let installed = self.packages(&["-3"], progress)?;
        let described = parse_packages(&self.dumpsys(&["package", "packages"], progress)?);
        let processes = self.processes(progress)?;
        let app = |package: String| {
            let pid = processes.iter().find(|(_, name)| *name == package).map(|(pid, _)| *pid);
            let known = described.iter().find(|app| app.package == package).cloned();
            App { package, pid, ..known.unwrap_or_default() }
        };
        let mut apps: Vec<_> = installed.into_iter().map(app).collect();
        apps.sort_by_cached_key(|app| (!app.debuggable, app.pid.is_none(), app.package.clone()));
        Ok(apps)
    }

    fn packages(&self, filter: &[&str], progress: &Progress) -> Result<Vec<String>> {
        let user = self.user.to_string();
        let listed = self.ask(&[&["pm", "list", "packages", "--user", &user], filter].concat(), progress)?;
        Ok(listed.lines().filter_map(|line| Some(line.strip_prefix("package:")?.trim().to_owned())).collect())
    }

    /// The first of these that is installed.
    pub fn installed(&self, wanted: &[ProcessName], progress: &Progress) -> Result<ProcessName> {
        let all = self.packages(&[], progress)?;
        if let Some(found) = wanted.iter().find(|name| all.iter().any(|package| package == name.package())) {
            return Ok(found.clone());
        }
        let mut own = self.packages(&["-3"], progress)?;
        own.sort_by_key(|package| !wanted.iter().any(|name| package.starts_with(name.package())));
        let choices =
            if own.is_empty() { "It has no app of yours".to_owned() } else { format!("It has {}", listing(own, 6)) };
        Err(match wanted.last() {
            Some(name) => self.error(
                format!("{} is not installed", name.package()),
                &format!("Install it, or pass --package. {choices}."),
            ),
            None => self.error(
                "no app is named",
                &format!("Pass --package, or run `defrost init` in its checkout. {choices}."),
            ),
        })
    }

    pub(super) fn describe(&self, app: &ProcessName, progress: &Progress) -> Result<App> {
        Ok(parse_packages(&self.dumpsys(&["package", app.package()], progress)?).into_iter().next().unwrap_or_default())
    }

    /// Without those of other users' apps.
    fn processes(&self, progress: &Progress) -> Result<Vec<(u32, String)>> {
        let table = self.ask(&["ps", "-A", "-o", "PID,USER,NAME"], progress)?;
        let process = |line: &str| {
            let mut columns = line.split_whitespace();
            let pid = columns.next()?.parse().ok()?;
            let user = columns.next()?.strip_prefix('u').and_then(|it| it.split('_').next()?.parse::<u32>().ok());
            let name = columns.next()?.to_owned();
            user.is_none_or(|user| user == self.user).then_some((pid, name))
        };
        Ok(table.lines().filter_map(process).collect())
    }

    pub fn pid_of(&self, app: &ProcessName, progress: &Progress) -> Result<Option<u32>> {
        Ok(self.processes(progress)?.into_iter().find(|(_, name)| name == app.as_str()).map(|(pid, _)| pid))
    }

    pub fn running(&self, app: &ProcessName, progress: &Progress) -> Result<u32> {
        self.pid_of(app, progress)?.ok_or_else(|| self.error(format!("{app} is not running"), "Open it on the phone."))
    }

    /// ` (LOW_MEMORY)`, or nothing where the phone does not say.
    pub(super) fn why_it_ended(&self, app: &ProcessName, pid: u32, progress: &Progress) -> String {
        let exits = self.dumpsys(&["activity", "exit-info", app.package()], progress).unwrap_or_default();
        let own = format!("pid={pid}");
        let exit = exits.split("ApplicationExitInfo").find(|exit| exit.split_whitespace().any(|word| word == own));
        let reason = exit.and_then(|exit| exit.split_once(" reason=")?.1.split_once('(')?.1.split_once(')'));
        reason.map(|(reason, _)| format!(" ({})", reason.split('(').next().unwrap_or(reason))).unwrap_or_default()
    }

    /// With `--local` the app is not asked, and so collects no garbage for it.
    pub fn memory_at_a_glance(&self, pid: u32, progress: &Progress) -> Result<String> {
        self.dumpsys(&["meminfo", "--local", &pid.to_string()], progress)
    }
}

fn parse_packages(dumped: &str) -> Vec<App> {
    let app = |block: &str| {
        let value = |key: &str| block.split_once(key).and_then(|(_, rest)| rest.lines().next());
        Some(App {
            package: block.split_once(']')?.0.to_owned(),
            version_name: value(" versionName=").filter(|name| *name != "null").map(str::to_owned),
            version_code: value(" versionCode=").and_then(|rest| rest.split(' ').next()?.parse().ok()),
            debuggable: value(" flags=[").is_some_and(|flags| flags.contains(" DEBUGGABLE ")),
            pid: None,
        })
    };
    dumped.split("  Package [").skip(1).filter_map(app).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_a_shell_would_act_on_is_refused() {
        for name in ["a;b", "a b", "$(id)", "-n", "", "a\"", "a*"] {
            assert!(ProcessName::new(name).is_err(), "{name}");
        }
    }

    #[test]
    fn a_package_covers_its_processes_and_no_longer_name() {
        let app = ProcessName::new("com.app").unwrap();
        assert_eq!(["com.app", "com.app:sync", "com.app.beta"].map(|name| app.covers(name)), [true, true, false]);
    }
}
