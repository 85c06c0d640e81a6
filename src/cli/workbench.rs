//! `defrost PATH...`: the workbench on a terminal, and its markdown anywhere else.

use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use super::anr::ChoiceArgs;
use super::group::ReleaseArgs;
use super::{Context, Outcome, export};
use crate::base::error::{Error, Result};
use crate::investigation::{Keeping, Request};
use crate::tui::{self, Keymap, Settings, Theme};

#[derive(clap::Args)]
pub struct Args {
    /// Evidence to open in the workbench, each file recognised by its content
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    releases: ReleaseArgs,
    #[command(flatten)]
    look: Look,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Options of the workbench")]
pub struct Look {
    /// A theme's name or file
    #[arg(long, value_name = "NAME|FILE")]
    theme: Option<String>,
    /// A keymap's name or file
    #[arg(long, value_name = "NAME|FILE")]
    keymap: Option<String>,
    /// Capture the mouse, for clicks and the wheel
    #[arg(long)]
    mouse: bool,
    /// Draw with ASCII characters only
    #[arg(long)]
    ascii: bool,
}

impl Look {
    pub fn settings(&self, context: &Context) -> Result<Settings> {
        let config = &context.request.config;
        let true_colour =
            cfg!(windows) || std::env::var("COLORTERM").is_ok_and(|depth| depth == "truecolor" || depth == "24bit");
        // Loaded even when mono replaces it, so that a mistake in the file is never hidden.
        let chosen = Theme::load(config.theme(self.theme.as_deref()), true_colour)?;
        Ok(Settings {
            theme: if context.uses_colour() { chosen } else { Theme::load("mono", false)? },
            keymap: Keymap::load(config.keymap(self.keymap.as_deref()))?,
            true_colour,
            ascii: self.ascii,
            mouse: self.mouse,
            ..Default::default()
        })
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut request = context.request_for(args.choice.choice());
    request.compared = args.releases.compared();
    request.add(&args.paths, if is_interactive(context) { Keeping::Recent } else { Keeping::ForThisRun })?;
    if request.evidence.is_empty() && !args.paths.is_empty() {
        return Err(Error::new("it holds no evidence", "Name a report, a trace or a heap dump.")
            .in_file(args.paths[0].display()));
    }
    open(request, &args.look, context)
}

pub fn open(request: Request, look: &Look, context: &Context) -> Result<Outcome> {
    let settings = look.settings(context)?;
    if is_interactive(context) {
        tui::run(request, settings)?;
        return Ok(Outcome::Done);
    }
    export::ticket(&request, &export::TicketArgs::default(), context)
}

pub fn is_interactive(context: &Context) -> bool {
    stdout().is_terminal() && !context.options.json && context.options.json_out.is_none()
}
