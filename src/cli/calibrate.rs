//! `defrost calibrate`.

use std::path::PathBuf;

use super::{Context, Outcome, output};
use crate::anr::scene::Choice;
use crate::base::error::Result;
use crate::input::Kind;
use crate::investigation::loader::{Loader, TraceOptions};
use crate::report::trace::calibrate::CalibrationReport;
use crate::trace::calibrate;

/// Propose the detectors' thresholds from healthy runs, as config to paste
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  defrost calibrate run-*.perfetto-trace\n  defrost calibrate $(defrost collect)")]
pub struct Args {
    /// Perfetto traces of runs in which nothing was wrong
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// The process to look at [default: the config's, or the obvious one]
    #[arg(long, value_name = "NAME|PID")]
    process: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request_for(Choice { entry: None, process: args.process.clone() });
    request.config.overrides = calibrate::wide_open(request.config.overrides);
    request.no_blame = true;
    request.add_as(Kind::Trace, &args.traces)?;
    let traces = Loader::new(&request, &output::progress()).traces(TraceOptions::default())?;
    let report = CalibrationReport::new(&calibrate::propose(&traces.runs), &traces.report);
    for warning in &report.warnings {
        output::warn(&warning.plain());
    }
    context.emit_text(&report, || report.config.clone())?;
    Ok(Outcome::Done)
}
