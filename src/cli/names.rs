//! `defrost names`.

use std::path::PathBuf;

use super::{Context, Outcome, output};
use crate::anr::scene::Choice;
use crate::base::error::Result;
use crate::input::Kind;
use crate::investigation::loader::Loader;

/// List the names of a trace's slices, with their times and the detectors that see them
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost names trace.perfetto-trace\n  defrost names trace.perfetto-trace 'Compose:*' --json"
)]
pub struct Args {
    /// A Perfetto trace
    trace: PathBuf,
    /// A part of a name, or a whole one in which * matches anything
    pattern: Option<String>,
    /// The process to look at [default: the config's, or the obvious one, or all]
    #[arg(long, value_name = "NAME|PID")]
    process: Option<String>,
    /// How many to list; the JSON has them all
    #[arg(long, value_name = "N", default_value_t = 50)]
    top: usize,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request_for(Choice { entry: None, process: args.process.clone() });
    let trace = request.add_one(Kind::Trace, &args.trace)?;
    let report = Loader::new(&request, &output::progress()).names(&trace, args.pattern.as_deref())?;
    context.emit(&report, || report.document(args.top))?;
    Ok(Outcome::Done)
}
