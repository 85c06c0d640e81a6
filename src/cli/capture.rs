//! `defrost capture` and `defrost collect`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::workbench::{self, Look};
use super::{Context, Outcome, output};
use crate::base::error::{Error, Result};
use crate::base::interrupts::CancelOnSignal;
use crate::base::progress::Progress;
use crate::base::text::counted;
use crate::device::{Capture, Folder, Phone, ProcessName, Saved, Series};
use crate::input::Kind;
use crate::tui;

/// Fetch evidence from an attached phone, and open it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost capture anr --wait --trace\n  defrost capture heap -n 3 --package com.example.app"
)]
pub struct Args {
    #[command(subcommand)]
    evidence: Evidence,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Evidence {
    /// The app's past ANRs, or its next one
    Anr {
        /// Wait for the next one
        #[arg(long)]
        wait: bool,
        /// Also record the seconds before it
        #[arg(long, requires = "wait")]
        trace: bool,
    },
    /// The threads of a debuggable app, as they are now
    Threads,
    /// A series of heap dumps of a debuggable app, each with its meminfo
    Heap(Heap),
    /// A Perfetto trace
    Trace {
        /// How long to record [default: runner.duration_ms, or 12]
        #[arg(long, value_name = "N", value_parser = seconds)]
        seconds: Option<Duration>,
    },
    /// A bugreport, which holds every app's logs
    Bugreport,
}

#[derive(clap::Args)]
struct Heap {
    /// How many dumps
    #[arg(short = 'n', long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Wait this long between dumps, instead of for Enter
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    interval: Option<Duration>,
    /// Run this between dumps, instead of waiting for Enter
    #[arg(long, value_name = "COMMAND")]
    between: Option<String>,
    /// Include the pixels of bitmaps, from Android 15
    #[arg(long)]
    bitmaps: bool,
}

/// Record several traces of the config's scenario
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost collect -n 5\n  defrost analyze $(defrost collect) --json-out before.json"
)]
pub struct Collect {
    /// How many traces [default: runner.iterations, or 5]
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Target {
    /// The app, or one of its processes [default: the config's]
    #[arg(long, global = true, value_name = "NAME")]
    package: Option<String>,
    /// The phone, as `defrost devices` lists it [default: the only one]
    #[arg(short, long, global = true, value_name = "SERIAL")]
    serial: Option<String>,
    /// Where the files go [default: a new folder in .defrost/captures]
    #[arg(short, long = "out", global = true, value_name = "DIR")]
    output: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..=86_400.0).contains(number));
    number.map(Duration::from_secs_f64).ok_or("it is not a number of seconds, up to a day")
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let runner = context.request.config.runner()?;
    let wanted = context.request.apps(args.target.package.as_deref())?;
    session(&args.target, context, |capture, progress| {
        let installed = || capture.phone.installed(&wanted, progress);
        match &args.evidence {
            Evidence::Anr { wait: true, trace } => capture.next_anr(&installed()?, *trace, progress).map(|()| None),
            Evidence::Anr { .. } => {
                let app = installed()?;
                capture.past_anrs(&app, progress)?;
                if capture.folder.saved().is_empty() {
                    progress.announce(&format!(
                        "The phone has no ANR of {app}. It keeps them for three days; --wait catches the next."
                    ));
                }
                Ok(None)
            }
            Evidence::Threads => capture.threads(&installed()?, progress).map(|_| None),
            Evidence::Heap(heap) => {
                let app = installed()?;
                heap.take(capture, &app, context, progress).map(|()| Some(app))
            }
            Evidence::Trace { seconds } => {
                let app = if wanted.is_empty() { None } else { Some(installed()?) };
                let length = seconds.unwrap_or(runner.duration());
                capture.trace(app.as_ref(), length, &AtomicBool::new(false), progress).map(|_| app)
            }
            Evidence::Bugreport => {
                progress.announce("A bugreport holds the logs and the stacks of every app on the phone.");
                capture.bugreport(progress).map(|_| None)
            }
        }
    })
}

pub fn collect(args: &Collect, context: &Context) -> Result<Outcome> {
    let runner = context.request.config.runner()?;
    let wanted = context.request.apps(args.target.package.as_deref())?;
    session(&args.target, context, |capture, progress| {
        if !runner.needs_the_app() {
            if args.count.is_some() {
                progress.announce("In gradle mode the benchmark decides how many traces there are.");
            }
            return capture.collect_benchmark(&runner, progress).map(|()| wanted.last().cloned());
        }
        let app = capture.phone.installed(&wanted, progress)?;
        capture.collect(&app, &runner, args.count.unwrap_or(runner.iterations), progress).map(|()| Some(app))
    })
}

/// `work` returns the process that its traces or dumps are of. Whatever it saved is listed, even if it fails.
fn session(
    target: &Target,
    context: &Context,
    work: impl FnOnce(&Capture, &Progress) -> Result<Option<ProcessName>>,
) -> Result<Outcome> {
    // A mistake in the theme is better found before the capture than after it.
    let settings = workbench::is_interactive(context).then(|| Look::default().settings(context)).transpose()?;
    let progress = output::progress();
    let signals = CancelOnSignal::new(&progress);
    let mut saved = Vec::new();
    let outcome = connect(target, context, &progress).and_then(|capture| {
        let outcome = work(&capture, &progress);
        saved = capture.folder.saved();
        outcome
    });
    drop(signals);
    if outcome.is_ok() || !saved.is_empty() {
        context.emit_files(saved.iter().map(|file| file.path.as_path()))?;
    }
    let process = match outcome {
        Err(_) if progress.is_cancelled() => {
            let kept = if saved.is_empty() {
                "Nothing was whole yet".to_owned()
            } else {
                format!("Kept {}", counted(saved.len(), "whole file"))
            };
            output::warn(&format!("interrupted. {kept}; run it again to finish."));
            return Ok(Outcome::Interrupted);
        }
        outcome => outcome?,
    };
    if let Some(settings) = settings.filter(|_| !saved.is_empty()) {
        let mut request = context.request.clone();
        if let Some(process) = process {
            request.config.turn_to(process.as_str());
        }
        // A bugreport's zip has members of several kinds.
        match saved.as_slice() {
            [Saved { path, kind: Kind::Zip }] => {
                request.add(std::slice::from_ref(path), crate::investigation::Keeping::Recent)?
            }
            _ => request.add_captured(&saved),
        }
        tui::run(request, settings)?;
    }
    Ok(Outcome::Done)
}

fn connect(target: &Target, context: &Context, progress: &Progress) -> Result<Capture> {
    let phone = Phone::connect(&context.request.access(target.serial.as_deref())?, progress)?;
    let folder = match &target.output {
        Some(path) => Folder::create(path.clone())?,
        None => Folder::under(&context.request.root, &phone.stamp)?,
    };
    Ok(Capture { phone, folder })
}

impl Heap {
    fn take(&self, capture: &Capture, app: &ProcessName, context: &Context, progress: &Progress) -> Result<()> {
        let mut series = Series::start(&capture.phone, app, self.bitmaps, progress)?;
        for number in 1..=self.count {
            let progress = &progress.prefixed(&format!("Dump {number} of {}", self.count));
            if number > 1 {
                series.require_alive(&capture.phone, progress)?;
                self.let_it_work(&capture.phone, context, number, progress)?;
            }
            capture.heap_dump(&mut series, progress)?;
        }
        Ok(())
    }

    fn let_it_work(&self, phone: &Phone, context: &Context, next: u32, progress: &Progress) -> Result<()> {
        if let Some(line) = &self.between {
            progress.step("Running the command")?;
            context.request.config.runner()?.run_line(line, Path::new("."), phone, progress)?;
        }
        match self.interval {
            Some(interval) => progress.step("Waiting").and_then(|()| progress.pause(interval)),
            None if self.between.is_some() => Ok(()),
            None => {
                progress.announce(&format!(
                    "Use the app, come back to the same screen, and press Enter for dump {next} of {}.",
                    self.count
                ));
                wait_for_enter(progress)
            }
        }
    }
}

/// On a thread, because a read cannot be cancelled.
fn wait_for_enter(progress: &Progress) -> Result<()> {
    let (sender, line) = mpsc::channel();
    std::thread::spawn(move || sender.send(std::io::stdin().read_line(&mut String::new()).unwrap_or(0)));
    loop {
        match line.recv_timeout(Duration::from_millis(20)) {
            Err(RecvTimeoutError::Timeout) => progress.check()?,
            Ok(1..) => return Ok(()),
            _ => {
                let cause = if std::io::stdin().is_terminal() {
                    "the input was ended"
                } else {
                    "standard input has no Enter to wait for"
                };
                return Err(Error::new(
                    format!("the series stops here, since {cause}"),
                    "Pass --interval or --between.",
                ));
            }
        }
    }
}
