//! `defrost group`.

use std::path::PathBuf;

use super::{Context, Outcome, output};
use crate::base::error::{Error, Result};
use crate::base::text::listing;
use crate::investigation::loader::Loader;
use crate::{anr, input};

/// Group many ANRs by their cause, largest group first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  defrost group anrs/\n  defrost group week-*/ bugreport.zip --json")]
pub struct Args {
    /// Reports, and folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request.clone();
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
    Ok(Outcome::Done)
}
