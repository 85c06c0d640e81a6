//! `defrost mark`.

use std::path::PathBuf;

use super::anr::{self, ChoiceArgs};
use super::{Context, Outcome, output};
use crate::base::error::Result;
use crate::base::interrupts;
use crate::investigation::loader::Loader;
use crate::report::SCHEMA;
use crate::report::mark::{MarkReport, RemovalReport};
use crate::source::mark;

/// Put trace sections around the functions on a frozen stack, or take them out
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost mark --from-anr report.txt\n  defrost mark --from-anr report.txt --apply\n  defrost mark --remove"
)]
pub struct Args {
    /// Plan markers for the app's frames in this report
    #[arg(long, value_name = "FILE", required_unless_present = "remove")]
    from_anr: Option<PathBuf>,
    /// Add the planned lines to the sources
    #[arg(long)]
    apply: bool,
    /// Delete every line that --apply added
    #[arg(long, conflicts_with_all = ["from_anr", "apply"])]
    remove: bool,
    #[command(flatten)]
    choice: ChoiceArgs,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    interrupts::watch();
    let Some(file) = &args.from_anr else {
        let report = RemovalReport { schema: SCHEMA, removal: mark::remove(&context.request.root)? };
        context.emit(&report, || report.document())?;
        return Ok(if report.removal.outside.is_empty() { Outcome::Done } else { Outcome::CheckFailed });
    };
    let mut request = context.request.clone();
    request.add_mappings_in(file);
    let progress = output::progress();
    let loader = Loader::new(&request, &progress).without_blame();
    let workspace = loader.workspace();
    let freeze = loader.freeze(file, &args.choice.choice())?;
    anr::require_stacks(&freeze.report, file)?;
    let mut report = MarkReport::plan(&freeze.report, workspace, &context.request.config.allowed)?;
    if args.apply {
        report.applied = Some(mark::apply(workspace, &report.plan)?);
    }
    context.emit(&report, || report.document())?;
    Ok(Outcome::Done)
}
