//! `defrost anr`.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::{Context, Outcome, output};
use crate::anr::scene::Choice;
use crate::anr::{self};
use crate::base::error::{Error, Result};
use crate::input;
use crate::investigation::loader::Loader;
use crate::report::anr::AnrReport;

/// Name the cause of one ANR, with its lock chain and its lines in the checkout
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost anr report.txt\n  adb shell dumpsys dropbox --print data_app_anr | defrost anr - --entry 2"
)]
pub struct Args {
    /// A report in any form, a bugreport, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    choice: ChoiceArgs,
}

#[derive(clap::Args)]
pub struct ChoiceArgs {
    /// Which of the file's ANRs to read, from 1
    #[arg(long, value_name = "N")]
    entry: Option<usize>,
    /// Read this process instead of the one that froze
    #[arg(long, value_name = "NAME|PID")]
    process: Option<String>,
}

impl ChoiceArgs {
    pub fn choice(&self) -> Choice {
        Choice { entry: self.entry, process: self.process.clone() }
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request.clone();
    request.add_mappings_in(&args.file);
    let progress = output::progress();
    // The process is about to end, and freeing every frame takes a tenth of its time.
    let loader = ManuallyDrop::new(Loader::new(&request, &progress));
    let freeze = ManuallyDrop::new(loader.freeze(&args.file, &args.choice.choice())?);
    context.emit(&freeze.report, || freeze.report.document())?;
    require_stacks(&freeze.report, &args.file)?;
    Ok(Outcome::Done)
}

pub fn require_stacks(report: &AnrReport, file: &Path) -> Result<()> {
    let none = || {
        Error::new("it records an ANR, but holds no stacks of that process", anr::HOW_TO_GET_STACKS)
            .in_file(input::name_of(file))
    };
    if report.threads.total == 0 { Err(none()) } else { Ok(()) }
}
