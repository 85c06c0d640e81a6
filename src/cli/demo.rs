//! `defrost demo`.

use std::path::PathBuf;

use super::workbench::{self, Look};
use super::{Context, Outcome, output};
use crate::error::{Error, Result};
use crate::investigation::Request;
use crate::{demo, files};

/// Open the workbench on a built-in app that froze
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost demo\n  defrost demo --write plume && defrost plume/evidence --root plume"
)]
pub struct Args {
    /// Write the demo's files to this folder instead
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Write the variant in which the lock is held longer
    #[arg(long, requires = "write")]
    changed: bool,
    #[command(flatten)]
    look: Look,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    if let Some(folder) = &args.write {
        let written = demo::write(folder, args.changed)?;
        output::print(&written.iter().map(|path| format!("{}\n", path.display())).collect::<String>())?;
        return Ok(Outcome::Done);
    }
    // The cache outlives the run, so that an editor which was handed a file still finds it.
    let cached =
        files::cache_folder().map(|cache| cache.join("demo")).and_then(|root| Some((demo::refresh(&root).ok()?, root)));
    let scratch;
    let (evidence, root) = match cached {
        Some(cached) => cached,
        None => {
            scratch = tempfile::tempdir().map_err(|error| Error::writing(std::env::temp_dir().display(), &error))?;
            (demo::refresh(scratch.path())?, scratch.path().to_owned())
        }
    };
    let mut request = Request { root, engine: context.engine(), store: context.request().store, ..Request::default() };
    request.add(&evidence)?;
    workbench::open(request, &args.look, context)
}
