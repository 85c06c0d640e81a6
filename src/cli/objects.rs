//! `defrost objects`.

use std::num::ParseIntError;
use std::path::PathBuf;

use super::{Context, Outcome, output};
use crate::base::error::Result;
use crate::heap::explore::list::Selection;
use crate::input::Kind;
use crate::investigation::loader::Loader;

const ROWS_IN_MARKDOWN: usize = 30;
const ROWS_IN_JSON: usize = 10_000;

/// List a heap dump's objects, or show one with its fields, referrers and path from a GC root
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost objects c.hprof\n  defrost objects c.hprof --class android.app.Activity\n  defrost objects c.hprof --text token\n  defrost objects c.hprof --id 0x12c80a10"
)]
pub struct Args {
    /// An hprof file
    dump: PathBuf,
    /// The instances of this class and its subclasses
    #[arg(long, value_name = "NAME", conflicts_with_all = ["id", "text"])]
    class: Option<String>,
    /// One object, by its id in decimal or as 0x…
    #[arg(long, value_parser = id, conflicts_with = "text")]
    id: Option<u64>,
    /// The strings that have this in them
    #[arg(long)]
    text: Option<String>,
    /// How many objects to list [default: 30, and 10000 in the JSON]
    #[arg(short, long, value_name = "N")]
    top: Option<usize>,
}

fn id(text: &str) -> Result<u64, ParseIntError> {
    match text.to_lowercase().strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse(),
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request.clone();
    request.add_one(Kind::Heap, &args.dump)?;
    let progress = output::progress();
    let loader = Loader::new(&request, &progress);
    let selection = match (&args.class, &args.text) {
        (Some(class), _) => Selection::Class(class.as_str().into()),
        (_, Some(text)) => Selection::Text(text.clone()),
        _ => Selection::default(),
    };
    let report = match args.id {
        Some(id) => loader.object(id)?,
        None => loader.objects(&selection, args.top.unwrap_or(ROWS_IN_JSON))?,
    };
    drop(progress);
    context.emit(&report, || report.document(args.top.unwrap_or(ROWS_IN_MARKDOWN)))?;
    Ok(Outcome::Done)
}
