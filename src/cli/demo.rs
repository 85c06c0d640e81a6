//! `defrost demo`.

use std::path::PathBuf;

use super::workbench::{self, Look};
use super::{Context, Outcome, output};
use crate::base::error::Result;
use crate::demo::{self, Story};

/// Open the workbench on a built-in app that froze
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost demo\n  defrost demo --releases\n  defrost demo --write plume && defrost plume/evidence --root plume"
)]
pub struct Args {
    /// Write the demo's files to this folder instead
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Write the variant in which the lock is held longer
    #[arg(long, requires = "write")]
    changed: bool,
    /// Open a week's ANRs from the field, of two releases
    #[arg(long, conflicts_with = "write")]
    releases: bool,
    #[command(flatten)]
    look: Look,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    if let Some(folder) = &args.write {
        let written = demo::write(folder, args.changed)?;
        output::print(&written.iter().map(|path| format!("{}\n", path.display())).collect::<String>())?;
        return Ok(Outcome::Done);
    }
    let story = if args.releases { Story::Releases } else { Story::Freeze };
    workbench::open(demo::request(&context.request, story)?, &args.look, context)
}
