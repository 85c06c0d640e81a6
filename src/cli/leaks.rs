//! `defrost leaks`.

use std::path::PathBuf;

use super::{Context, Outcome, output};
use crate::base::error::Result;
use crate::input::Kind;
use crate::investigation::loader::{LeakOptions, Loader};
use crate::source::Build;

/// Find the field that holds the memory, in one dump or over a series
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost leaks a.hprof b.hprof c.hprof\n  defrost leaks c.hprof --class android.app.Activity\n  defrost leaks c.hprof --fail-on-leak"
)]
pub struct Args {
    /// hprof files, in the order in which they were taken
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// Show every path to the instances of this class and its subclasses instead
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// How many suspects to list
    #[arg(short, long, value_name = "N", default_value_t = LeakOptions::DEFAULT_TOP)]
    top: usize,
    /// Exit with 1 if there is a leak
    #[arg(long)]
    fail_on_leak: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request.clone();
    request.add_as(Kind::Heap, &args.dumps)?;
    let options = LeakOptions {
        class: args.class.as_deref(),
        top: args.top,
        build: Build::default(),
        is_browsed: false,
        announces_doubts: true,
    };
    let report = Loader::new(&request, &output::progress()).leaks(options)?.report;
    context.emit(&report, || report.document())?;
    Ok(if args.fail_on_leak && report.leak_count > 0 { Outcome::CheckFailed } else { Outcome::Done })
}
