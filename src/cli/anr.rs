//! `defrost anr`.

use std::path::PathBuf;

use super::{Context, Outcome};
use crate::anr::{self, scene::Choice};
use crate::error::{Error, Result};
use crate::input;
use crate::report::anr::AnrReport;
use crate::source::Checkout;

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
    let name = input::name_of(&args.file);
    let dump = anr::load(&args.file)?;
    let checkout = Checkout::scan(context.root());
    let report = AnrReport::new(&dump, &args.choice.choice(), Some(&checkout)).map_err(|error| error.in_file(&name))?;
    context.emit(&report, || report.document())?;
    if report.threads.total == 0 {
        return Err(
            Error::new("it records an ANR, but holds no stacks of that process", anr::HOW_TO_GET_STACKS).in_file(name)
        );
    }
    Ok(Outcome::Done)
}
