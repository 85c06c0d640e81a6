//! `defrost query`.

use std::path::PathBuf;

use super::{Context, Outcome, output};
use crate::base::error::Result;
use crate::input::Kind;
use crate::investigation::loader::Loader;
use crate::trace::toolchain::EngineName;

/// Run SQL on a trace, with Perfetto's trace_processor
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost query trace.perfetto-trace 'SELECT name, dur FROM slice ORDER BY dur DESC LIMIT 10'"
)]
pub struct Args {
    /// A trace in any format that Perfetto reads
    trace: PathBuf,
    /// PerfettoSQL; of several statements, the last one's rows are shown
    #[arg(allow_hyphen_values = true)]
    sql: String,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request.clone();
    // SQL is trace_processor's, which reads a zip of traces as one.
    request.engine.name = EngineName::TraceProcessor;
    let trace = request.add_one(Kind::Trace, &args.trace)?;
    let progress = output::progress();
    let loader = Loader::new(&request, &progress);
    let mut session = loader.sql_session(&trace)?;
    let report = loader.query(&mut session, &args.sql, usize::MAX)?;
    context.emit(&report, || report.document())?;
    Ok(Outcome::Done)
}
