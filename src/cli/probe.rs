//! `defrost probe`.

use std::path::PathBuf;

use super::{Context, Outcome, output};
use crate::anr::scene::Choice;
use crate::base::error::Result;
use crate::input::Kind;
use crate::investigation::loader::Loader;

/// List a trace's processes, with what each one's main thread did
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost probe trace.perfetto-trace\n  defrost probe trace.perfetto-trace --process com.example.app --json"
)]
pub struct Args {
    /// A Perfetto trace
    trace: PathBuf,
    /// Only this process
    #[arg(long, value_name = "NAME|PID")]
    process: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request_for(Choice { entry: None, process: args.process.clone() });
    let trace = request.add_one(Kind::Trace, &args.trace)?;
    let report = Loader::new(&request, &output::progress()).probe(&trace)?;
    context.emit(&report, || report.document())?;
    Ok(Outcome::Done)
}
