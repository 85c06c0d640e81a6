//! `defrost pull`.

use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;

use super::options::one_of;
use super::workbench::{self, Look};
use super::{Context, Outcome, output};
use crate::anr::console::Console;
use crate::base::error::Result;
use crate::base::interrupts;
use crate::base::text::{counted, printable};
use crate::investigation::{AppNames, Keeping};
use crate::pull::{self, Folder, Wanted};
use crate::tui;

const HELP: &str = "\
Examples:
  defrost pull play --package com.example.app -o anrs && defrost group anrs --baseline 411
  defrost pull sentry --days 14 --issues 50

Variables:
  DEFROST_GOOGLE_TOKEN             an access token for Play and Crashlytics
  GOOGLE_APPLICATION_CREDENTIALS   or else a service account's key, or a person's credentials
  GOOGLE_CLOUD_QUOTA_PROJECT       the Cloud project that a person's calls count against
  SENTRY_AUTH_TOKEN                a token with the scope event:read
  SENTRY_URL, DEFROST_PLAY_URL, DEFROST_CRASHLYTICS_URL   in place of the service's own address";

/// Fetch a console's top ANR issues, with a few samples of each
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Args {
    /// Where the ANRs are
    #[arg(value_parser = one_of::<Console>())]
    console: Console,
    /// How far back to count
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = value_parser!(u32).range(1..=90))]
    days: u32,
    /// How many of the largest issues
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = value_parser!(u16).range(1..=1000))]
    issues: u16,
    /// How many samples of each
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..=1000))]
    samples: u16,
    /// The app [default: the config's]
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// Its id in Firebase [default: the config's, or that in google-services.json]
    #[arg(long, value_name = "ID")]
    app: Option<String>,
    /// Its organization in Sentry [default: SENTRY_ORG, or the config's]
    #[arg(long, value_name = "SLUG")]
    org: Option<String>,
    /// Its project in Sentry [default: SENTRY_PROJECT, or the config's]
    #[arg(long, value_name = "SLUG")]
    project: Option<String>,
    /// Where the files go [default: this week's folder in .defrost/pulls]
    #[arg(short, long = "out", value_name = "DIR")]
    output: Option<PathBuf>,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value_t = 45, value_parser = value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let settings = workbench::is_interactive(context).then(|| Look::default().settings(context)).transpose()?;
    let mut request = context.request.clone();
    let service = request.service(args.console, args.names())?;
    let wanted = args.wanted();
    let path = match &args.output {
        Some(path) => path.clone(),
        None => request.pull_folder(args.console, args.flagged_app(), wanted.until)?,
    };
    let mut folder = Folder::open(path, args.console)?;
    let known = folder.sample_count();
    if settings.is_none() {
        interrupts::watch();
    }
    let outcome = pull::pull(&*service, &wanted, &mut folder, &output::progress());
    if outcome.is_ok() || !folder.written.is_empty() {
        context.emit_files(folder.written.iter().map(PathBuf::as_path))?;
    }
    let issues = outcome?;
    let console = args.console.name();
    let days = counted(args.days as usize, "day");
    if issues.is_empty() {
        output::warn(&format!("{console} has no ANR of this app in the last {days}."));
        return Ok(Outcome::Done);
    }
    let new = counted(folder.sample_count() - known, "new sample");
    let path = folder.path.display().to_string();
    output::warn(&format!(
        "{} of {console} in {days}, and {new}, in {}",
        counted(issues.len(), "issue"),
        printable(&path)
    ));
    if let Some(settings) = settings.filter(|_| folder.sample_count() > 0) {
        request.add(&[folder.path], Keeping::Recent)?;
        tui::run(request, settings)?;
    }
    Ok(Outcome::Done)
}

impl Args {
    fn names(&self) -> AppNames {
        AppNames {
            package: self.package.clone(),
            firebase_app: self.app.clone(),
            sentry_org: self.org.clone(),
            sentry_project: self.project.clone(),
        }
    }

    /// Another app than the checkout's gets a folder of its own.
    fn flagged_app(&self) -> Option<&str> {
        self.package.as_deref().or(self.app.as_deref()).or(self.project.as_deref())
    }

    fn wanted(&self) -> Wanted {
        Wanted {
            until: jiff::Timestamp::now(),
            days: self.days,
            issues: self.issues.into(),
            samples: self.samples.into(),
            deadline: Duration::from_secs(self.timeout),
        }
    }
}
