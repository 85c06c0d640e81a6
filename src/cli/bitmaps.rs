//! `defrost bitmaps`.

use std::path::PathBuf;

use super::{Context, Outcome, output};
use crate::base::error::Result;
use crate::input::Kind;
use crate::investigation::loader::Loader;

/// List a heap dump's bitmaps with their holders and copies, and save their pictures
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  defrost bitmaps c.hprof\n  defrost bitmaps c.hprof --save pictures")]
pub struct Args {
    /// An hprof file
    dump: PathBuf,
    /// Write a PNG here for each bitmap whose pixels are in the dump
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Rows in the table; the JSON is always whole
    #[arg(short, long, value_name = "N", default_value_t = 20)]
    top: usize,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request.clone();
    request.add_one(Kind::Heap, &args.dump)?;
    let report = Loader::new(&request, &output::progress()).bitmaps(args.save.as_deref())?;
    if args.save.is_some() && report.files.is_empty() {
        output::warn(&"No picture was saved, since the dump has none.");
    }
    context.emit(&report, || report.document(args.top))?;
    Ok(Outcome::Done)
}
