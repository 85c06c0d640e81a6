//! The commands that describe defrost itself: `config`, `completions`, `man` and `licenses`.

use clap::CommandFactory;

use super::{Cli, Context, Outcome, output};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::{device, tui};

/// Print where settings are read from, and the default theme and keymap
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  defrost config\n  defrost config --keymap default > my-keys.yml")]
pub struct Config {
    /// Print only this built-in theme
    #[arg(long, value_name = "NAME", conflicts_with = "keymap")]
    theme: Option<String>,
    /// Print only this built-in keymap
    #[arg(long, value_name = "NAME")]
    keymap: Option<String>,
    /// Print only the Perfetto config that traces are recorded with
    #[arg(long, conflicts_with_all = ["theme", "keymap"])]
    perfetto: bool,
}

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost completions zsh > ~/.zfunc/_defrost\n  defrost completions bash >> ~/.bashrc"
)]
pub struct Completions {
    shell: clap_complete::Shell,
}

pub fn config(args: &Config, context: &Context) -> Result<Outcome> {
    let text = match (&args.theme, &args.keymap) {
        _ if args.perfetto => device::TRACE_CONFIG.to_owned(),
        (Some(name), _) => tui::THEMES.text(name)?,
        (_, Some(name)) => tui::KEYMAPS.text(name)?,
        _ => {
            let folders = [
                ("your settings", files::config_folder().map(|folder| folder.join("config.yml"))),
                ("notes", files::data_folder()),
            ];
            let folders =
                folders.into_iter().filter_map(|(what, path)| Some(format!("# {what}: {}\n", path?.display())));
            let read = context.request.config.files.iter().map(|file| format!("# read now: {}\n", file.display()));
            let defaults =
                [tui::KEYMAPS.text("default")?, tui::THEMES.text("terminal")?].map(|text| format!("---\n{text}"));
            folders.chain(read).chain(defaults).collect()
        }
    };
    done(text.as_bytes())
}

pub fn completions(args: &Completions) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "defrost", &mut script);
    done(&script)
}

pub fn man() -> Result<Outcome> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page).map_err(|error| Error::writing("the man page", &error))?;
    done(&page)
}

pub fn licenses() -> Result<Outcome> {
    done(format!("{}\n{}", include_str!("../../LICENSE"), two_face::acknowledgement::listing().to_md()).as_bytes())
}

fn done(text: &[u8]) -> Result<Outcome> {
    output::print(&String::from_utf8_lossy(text))?;
    Ok(Outcome::Done)
}
