//! `defrost group`.

use std::path::PathBuf;

use super::{Context, Outcome, output};
use crate::anr::group::Compared;
use crate::base::error::{Error, Result};
use crate::base::text::listing;
use crate::investigation::loader::Loader;
use crate::{anr, input};

/// Group many ANRs by their cause, largest group first
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost group anrs/\n  defrost group week-*/ bugreport.zip --json\n  defrost group anrs/ --baseline 4.1.1 --fail-on-new"
)]
pub struct Args {
    /// Reports, and folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    releases: ReleaseArgs,
    /// Exit with 1 if a group is new since the baseline, and is not ignored
    #[arg(long, requires = "baseline")]
    fail_on_new: bool,
}

#[derive(clap::Args)]
pub struct ReleaseArgs {
    /// Compare the newest release's groups with this one's
    #[arg(long, value_name = "VERSION")]
    baseline: Option<String>,
    /// The release to compare [default: the newest]
    #[arg(long, value_name = "VERSION", requires = "baseline")]
    release: Option<String>,
}

impl ReleaseArgs {
    pub fn compared(&self) -> Compared {
        Compared { baseline: self.baseline.clone(), release: self.release.clone() }
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request.clone();
    request.compared = args.releases.compared();
    request.add_reports(&args.paths);
    let progress = output::progress();
    let loader = Loader::new(&request, &progress);
    let mut report = loader.groups()?;
    loader.place_groups(&mut report)?;
    context.emit(&report, || report.document())?;
    if report.total == 0 {
        let paths = listing(args.paths.iter().map(|path| input::name_of(path)), 3);
        return Err(Error::new("no ANR could be read", anr::HOW_TO_GET_STACKS).in_file(paths));
    }
    let has_failed = args.fail_on_new && report.groups.iter().any(|group| group.is_unwelcome_news());
    Ok(if has_failed { Outcome::CheckFailed } else { Outcome::Done })
}
