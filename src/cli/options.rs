//! The flags that every command takes, and the settings that they and the config files add up to.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice};
use strum::VariantNames;

use crate::anr::scene::Choice;
use crate::base::error::{Error, Result};
use crate::investigation::config::Config;
use crate::investigation::{EngineFlags, Flags, Request};
use crate::source::Wanted;
use crate::trace::toolchain::EngineName;

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// The app's checkout [default: the working directory]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The project's settings [default: defrost.yml under the root]
    #[arg(short, long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read the sources at this commit, tag or branch [default: the report's commit, or its version's tag]
    #[arg(long, global = true, value_name = "REV")]
    rev: Option<String>,
    /// Read the sources as they are on disk, whatever build the report names
    #[arg(long, global = true, conflicts_with = "rev")]
    working_tree: bool,
    /// Do not ask git who last changed each line, which is slow in a long history
    #[arg(long, global = true)]
    no_blame: bool,
    /// The build's R8 mapping.txt
    #[arg(long, global = true, value_name = "FILE")]
    mapping: Option<PathBuf>,
    /// Unstripped native libraries, a folder of them or native-debug-symbols.zip; may be repeated
    #[arg(long, global = true, value_name = "PATH")]
    symbols: Vec<PathBuf>,
    /// Look for the mapping and native symbols in the root's build folders
    #[arg(long, global = true)]
    auto_mapping: bool,
    /// What reads traces [default: builtin, unless a trace_processor is named]
    #[arg(long, global = true, value_name = "ENGINE", value_parser = one_of::<EngineName>())]
    pub engine: Option<EngineName>,
    /// A trace_processor_shell of your own, instead of the pinned one
    #[arg(long, global = true, value_name = "PATH")]
    tp_binary: Option<PathBuf>,
    /// Print JSON instead of markdown
    #[arg(long, global = true)]
    pub json: bool,
    /// Also write the JSON to this file
    #[arg(long, global = true, value_name = "FILE")]
    pub json_out: Option<PathBuf>,
    /// When to use colour; NO_COLOR turns `auto` off
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

pub struct Context {
    pub options: Options,
    /// These settings, with no evidence yet.
    pub request: Request,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConfigNeed {
    Nothing,
    /// Not the working directory's.
    UsersOwn,
    /// One that does not load is only warned about.
    IfItLoads,
    Whole,
}

impl Context {
    pub fn new(options: Options, need: ConfigNeed) -> Result<Self> {
        let root = options.root.as_deref().unwrap_or(Path::new("."));
        if !root.is_dir() {
            return Err(
                Error::new("no such folder", "Pass --root with your checkout's folder.").in_file(root.display())
            );
        }
        let loaded = match need {
            ConfigNeed::Nothing => Ok(Config::default()),
            ConfigNeed::UsersOwn => Config::load(None, options.config.as_deref()),
            ConfigNeed::IfItLoads | ConfigNeed::Whole => Config::load(Some(root), options.config.as_deref()),
        };
        let config = match loaded {
            Err(error) if need == ConfigNeed::IfItLoads => {
                super::output::warn(&format!("{error} Going on without the config."));
                Config::default()
            }
            loaded => loaded?,
        };
        let rev = match &options.rev {
            Some(name) => Wanted::Named(name.clone()),
            None if options.working_tree => Wanted::WorkingTree,
            None => Wanted::AsBuilt,
        };
        let flags = Flags {
            root: root.to_owned(),
            rev,
            no_blame: options.no_blame,
            mapping: options.mapping.clone(),
            symbols: options.symbols.clone(),
            auto_mapping: options.auto_mapping,
            engine: EngineFlags { name: options.engine, tp_binary: options.tp_binary.clone() },
        };
        Ok(Self { options, request: Request::new(flags, config) })
    }

    /// A request with no evidence yet, for this entry and process.
    pub fn request_for(&self, choice: Choice) -> Request {
        Request { choice, ..self.request.clone() }
    }

    pub fn uses_colour(&self) -> bool {
        match self.options.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) && std::io::stdout().is_terminal()
            }
        }
    }
}

/// Takes the names of an enum's variants, and lists them in the help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}
