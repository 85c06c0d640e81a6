//! `defrost analyze`.

use std::path::PathBuf;

use super::{Context, Outcome, output};
use crate::anr::scene::Choice;
use crate::base::error::Result;
use crate::input::Kind;
use crate::investigation::loader::{Loader, TraceOptions};

/// Say why main stalled in a trace, or in several runs of one scenario
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost analyze trace.perfetto-trace\n  defrost analyze run-*.perfetto-trace --process com.example.app --json-out before.json"
)]
pub struct Args {
    /// Perfetto traces
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// The process to look at [default: the config's, or the obvious one]
    #[arg(long, value_name = "NAME|PID")]
    process: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request_for(Choice { entry: None, process: args.process.clone() });
    request.add_as(Kind::Trace, &args.traces)?;
    let report = Loader::new(&request, &output::progress()).traces(TraceOptions::default())?.report;
    context.emit(&report, || report.document())?;
    Ok(Outcome::Done)
}
