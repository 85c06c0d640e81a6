//! The command line: arguments in, exit code out.

mod about;
mod analyze;
mod anr;
mod bitmaps;
mod calibrate;
mod capture;
mod compare;
mod demo;
mod devices;
mod doctor;
mod export;
mod group;
mod heap;
mod init;
mod leaks;
mod mark;
mod names;
mod objects;
mod options;
mod output;
mod probe;
mod pull;
mod query;
mod triage;
mod workbench;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use options::{ConfigNeed, Context, Options};

use crate::base::error::Result;
use crate::base::run_log;
use crate::investigation::outputs;

const EXAMPLES: &str = "\
Examples:
  defrost demo                       try the workbench on a built-in app
  defrost anr.txt                    open a report, from the app's checkout
  defrost capture anr --wait         catch the next freeze on an attached phone
  defrost pull play                  this week's ANRs from the field, by cause
  defrost anr anr.txt --json         the same answer for a script
  defrost 1.hprof 2.hprof 3.hprof    find what holds the memory
  defrost export evidence/ -o t.md   the ticket, for GitHub, Jira or Slack

Exit codes: 0 done, 1 a check failed, 2 the input or the arguments cannot be used.";

/// Finds what froze an Android app, and what holds its memory.
#[derive(Parser)]
#[command(name = "defrost", version = version(), after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    workbench: workbench::Args,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Init(init::Args),
    /// List the attached phones, and their apps
    #[command(after_help = "Examples:\n  defrost devices\n  defrost devices --json")]
    Devices,
    Capture(capture::Args),
    Collect(capture::Collect),
    Pull(pull::Args),
    Anr(anr::Args),
    Group(group::Args),
    Triage(triage::Args),
    Mark(mark::Args),
    Heap(heap::Args),
    Leaks(leaks::Args),
    Objects(objects::Args),
    Bitmaps(bitmaps::Args),
    Probe(probe::Args),
    Analyze(analyze::Args),
    Compare(compare::Args),
    Names(names::Args),
    Calibrate(calibrate::Args),
    Query(query::Args),
    Export(export::Args),
    Doctor(doctor::Args),
    Config(about::Config),
    Completions(about::Completions),
    Man(about::Man),
    /// List the ANR patterns, the SDKs and the leak rules that defrost knows
    #[command(after_help = "Examples:\n  defrost rules\n  defrost rules --json")]
    Rules,
    /// Print the licences of defrost, and of the crates and grammars built into it
    Licenses,
}

/// How a command that ran to its end turned out.
#[derive(Clone, Copy)]
enum Outcome {
    Done = 0,
    CheckFailed = 1,
    /// As a shell reports Ctrl-C.
    Interrupted = 130,
}

fn version() -> &'static str {
    format!("{} (trace_processor {} pinned)", env!("CARGO_PKG_VERSION"), crate::trace::processor::pin::VERSION).leak()
}

pub fn run() -> ExitCode {
    let started = Instant::now();
    let mut facts = run_log::Facts::new();
    let parsed = Cli::command().try_get_matches().and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let (name, exit, error) = match parsed {
        Ok((cli, matches)) => {
            // A shell's start-up file runs these, in whatever folder the terminal opens.
            let is_recorded = cli.config_need() != ConfigNeed::Nothing;
            let outcome = dispatch(cli, &named_inputs(&matches), &mut facts);
            if let Err(error) = &outcome {
                output::warn(error);
            }
            let exit = outcome.as_ref().map_or(2, |outcome| *outcome as u8);
            if !is_recorded {
                return ExitCode::from(exit);
            }
            let name = matches.subcommand_name().unwrap_or("workbench").to_owned();
            (name, exit, outcome.err().map(|error| error.to_string()))
        }
        Err(usage) => {
            let _ = usage.print();
            if !usage.use_stderr() {
                return ExitCode::SUCCESS;
            }
            ("usage".to_owned(), 2, Some(usage.kind().to_string()))
        }
    };
    run_log::record(&name, exit, started.elapsed(), error.as_deref(), &facts);
    ExitCode::from(exit)
}

impl Cli {
    fn config_need(&self) -> ConfigNeed {
        match self.command {
            Some(Command::Completions(_) | Command::Man(_) | Command::Rules | Command::Licenses) => ConfigNeed::Nothing,
            Some(Command::Demo(_)) => ConfigNeed::UsersOwn,
            Some(Command::Probe(_) | Command::Init(_) | Command::Devices | Command::Doctor(_) | Command::Config(_)) => {
                ConfigNeed::IfItLoads
            }
            _ => ConfigNeed::Whole,
        }
    }
}

/// Every path on the command line, but for those that are written to.
fn named_inputs(matches: &ArgMatches) -> Vec<PathBuf> {
    let own = matches.subcommand().map_or(matches, |(_, own)| own);
    let inputs = own.ids().filter(|id| !["json_out", "output"].contains(&id.as_str()));
    inputs.filter_map(|id| own.try_get_many::<PathBuf>(id.as_str()).ok()?).flatten().cloned().collect()
}

fn dispatch(cli: Cli, inputs: &[PathBuf], facts: &mut run_log::Facts) -> Result<Outcome> {
    let need = cli.config_need();
    let context = Context::new(cli.options, need)?;
    if let Some(file) = &context.options.json_out {
        outputs::check(file, inputs.iter().map(PathBuf::as_path).chain(context.request.inputs()))?;
    }
    match cli.command {
        Some(Command::Anr(args)) => anr::run(&args, &context),
        Some(Command::Demo(args)) => demo::run(&args, &context),
        Some(Command::Init(args)) => init::run(&args, &context, facts),
        Some(Command::Devices) => devices::run(&context),
        Some(Command::Capture(args)) => capture::run(&args, &context),
        Some(Command::Collect(args)) => capture::collect(&args, &context),
        Some(Command::Group(args)) => group::run(&args, &context),
        Some(Command::Pull(args)) => pull::run(&args, &context),
        Some(Command::Triage(args)) => triage::run(&args, &context),
        Some(Command::Mark(args)) => mark::run(&args, &context),
        Some(Command::Heap(args)) => heap::run(&args, &context),
        Some(Command::Leaks(args)) => leaks::run(&args, &context),
        Some(Command::Objects(args)) => objects::run(&args, &context),
        Some(Command::Bitmaps(args)) => bitmaps::run(&args, &context),
        Some(Command::Probe(args)) => probe::run(&args, &context),
        Some(Command::Analyze(args)) => analyze::run(&args, &context),
        Some(Command::Compare(args)) => compare::run(&args, &context),
        Some(Command::Names(args)) => names::run(&args, &context),
        Some(Command::Calibrate(args)) => calibrate::run(&args, &context),
        Some(Command::Query(args)) => query::run(&args, &context),
        Some(Command::Export(args)) => export::run(&args, &context),
        Some(Command::Doctor(args)) => doctor::run(&args, &context, facts),
        Some(Command::Config(args)) => about::config(&args, &context),
        Some(Command::Completions(args)) => about::completions(&args),
        Some(Command::Man(args)) => about::man(&args),
        Some(Command::Rules) => about::rules(&context),
        Some(Command::Licenses) => about::licenses(),
        None => workbench::run(&cli.workbench, &context),
    }
}
