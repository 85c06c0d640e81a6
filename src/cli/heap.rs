//! `defrost heap`.

use std::path::PathBuf;

use super::options::one_of;
use super::{Context, Outcome, output};
use crate::anr::scene::Choice;
use crate::base::error::{Error, Result};
use crate::base::text::counted;
use crate::heap::hprof::Space;
use crate::heap::series::Measure;
use crate::input::Kind;
use crate::investigation::loader::{HeapOptions, Loader};

/// Count a heap dump's objects by class, or show what grows over several
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost heap a.hprof\n  defrost heap a.hprof b.hprof c.hprof --diff-by bytes --native-context meminfo.txt"
)]
pub struct Args {
    /// hprof files, in the order in which they were taken
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// Insist on a series of three dumps or more
    #[arg(long)]
    diff_series: bool,
    /// What to sort by, and to test for growth
    #[arg(long, value_name = "KEY", default_value = "count", value_parser = one_of::<Measure>())]
    diff_by: Measure,
    /// Rows in each table; the JSON is always whole
    #[arg(short, long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Count only this one of Android's heaps
    #[arg(long, value_name = "NAME", value_parser = one_of::<Space>())]
    heap: Option<Space>,
    /// `dumpsys meminfo` output: one for the series, or one for each dump
    #[arg(long, value_name = "FILE")]
    native_context: Vec<PathBuf>,
    /// Which process of the meminfo to read [default: the first]
    #[arg(long, value_name = "NAME|PID")]
    process: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    if args.diff_series && args.dumps.len() < 3 {
        let cause =
            format!("--diff-series needs at least three dumps, and was given {}", counted(args.dumps.len(), "dump"));
        return Err(Error::new(cause, "Add more, or leave the flag out."));
    }
    let mut request = context.request_for(Choice { entry: None, process: args.process.clone() });
    request.add_as(Kind::Heap, &args.dumps)?;
    request.add_as(Kind::Meminfo, &args.native_context)?;
    let options = HeapOptions { space: args.heap, diff_by: args.diff_by };
    let report = Loader::new(&request, &output::progress()).heap(options)?;
    for warning in &report.warnings {
        output::warn(&warning.sentence().plain());
    }
    context.emit(&report, || report.document(args.top))?;
    Ok(Outcome::Done)
}
