//! The commands that describe defrost itself: `config`, `completions`, `man`, `rules` and `licenses`.

use std::path::PathBuf;

use clap::CommandFactory;

use super::{Cli, Context, Outcome, output};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::report::rules::RulesReport;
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

/// Print the man page
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  defrost man | man -l -\n  defrost man --out ~/.local/share/man/man1")]
pub struct Man {
    /// Write it to this folder instead, with a page for each command
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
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

pub fn man(args: &Man) -> Result<Outcome> {
    let Some(folder) = &args.out else { return done(&man_page(&clap_mangen::Man::new(Cli::command()))?) };
    files::create_folder(folder)?;
    let mut root = Cli::command().disable_help_subcommand(true);
    // This gives each command its whole name.
    root.build();
    let mut waiting = vec![root];
    while let Some(command) = waiting.pop() {
        waiting.extend(command.get_subcommands().cloned());
        let page = clap_mangen::Man::new(command);
        files::write_whole(&folder.join(page.get_filename()), &man_page(&page)?)?;
    }
    Ok(Outcome::Done)
}

fn man_page(page: &clap_mangen::Man) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    page.render(&mut text).map_err(|error| Error::writing("the man page", &error))?;
    Ok(text)
}

pub fn rules(context: &Context) -> Result<Outcome> {
    let report = RulesReport::new();
    context.emit(&report, || report.document())?;
    Ok(Outcome::Done)
}

pub fn licenses() -> Result<Outcome> {
    let notices = [
        include_str!("../../LICENSE"),
        "Rust's standard library is built in, under the MIT licence. Copyright (c) The Rust Project Contributors.\n",
        include_str!("../../licenses/crates.txt"),
        &two_face::acknowledgement::listing().to_md(),
    ];
    done(notices.join("\n").as_bytes())
}

fn done(text: &[u8]) -> Result<Outcome> {
    output::print(&String::from_utf8_lossy(text))?;
    Ok(Outcome::Done)
}
