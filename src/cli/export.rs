//! `defrost export`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::anr::ChoiceArgs;
use super::group::ReleaseArgs;
use super::{Context, Outcome, output};
use crate::anr::triage::Fingerprint;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::text::Prose;
use crate::investigation::{Audience, Investigation, Keeping, Request, Task, outputs};
use crate::report::SCHEMA;
use crate::report::anr::AnrReport;
use crate::report::group::GroupReport;
use crate::report::heap::HeapReport;
use crate::report::leaks::LeakReport;
use crate::report::trace::TraceReport;
use crate::ticket::Ticket;

/// Write the ticket for all the evidence, with your saved notes
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost export evidence/ -o ticket.md\n  defrost export anr.txt trace.perfetto-trace | pbcopy\n  defrost export anrs/ --group 9f28dfc3cea3f675"
)]
pub struct Args {
    /// Any mix of evidence, and folders of it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the markdown here instead of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The ticket of this one group of the reports
    #[arg(long, value_name = "FINGERPRINT")]
    group: Option<Fingerprint>,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    releases: ReleaseArgs,
}

#[derive(Serialize)]
struct Export<'a> {
    schema: u32,
    title: &'a Prose,
    markdown: &'a str,
    anr: Option<&'a AnrReport>,
    group: Option<&'a GroupReport>,
    analyze: Option<&'a TraceReport>,
    heap: Option<&'a HeapReport>,
    leaks: Option<&'a LeakReport>,
    unread: Vec<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    if let Some(file) = args.output.as_ref().filter(|_| args.output == context.options.json_out) {
        return Err(
            Error::new("it is named for both the markdown and the JSON", "Name two files.").in_file(file.display())
        );
    }
    let mut request = context.request_for(args.choice.choice());
    request.compared = args.releases.compared();
    request.add(&args.paths, Keeping::ForThisRun)?;
    ticket(&request, args.group.as_ref().map(|it| it.0.as_str()), args.output.as_deref(), context)
}

pub fn ticket(request: &Request, group: Option<&str>, file: Option<&Path>, context: &Context) -> Result<Outcome> {
    if let Some(file) = file {
        outputs::check(file, request.inputs())?;
    }
    let progress = output::progress();
    let mut task = Task::new(request, &progress, Investigation::default(), Audience::Ticket, &|_| {});
    task.load_all();
    if task.known.is_empty() {
        return Err(task.known.failure());
    }
    task.check_baseline()?;
    if let Some(fingerprint) = group {
        task.turn_to_group(fingerprint)?;
    }
    let found = task.known;
    for problem in &found.problems {
        output::warn(problem);
    }
    let ticket = Ticket::of(&found, request, group);
    let markdown = ticket.render();
    if let Some(file) = file {
        files::write_whole(file, markdown.as_bytes())?;
    }
    let export = Export {
        schema: SCHEMA,
        title: &ticket.title,
        markdown: &markdown,
        anr: found.anr(),
        group: found.groups.as_deref(),
        analyze: found.traces.as_ref().map(|traces| &traces.report),
        heap: found.heap.as_deref(),
        leaks: found.leaks.as_ref().map(|leaks| &leaks.report),
        unread: found.problems.iter().map(ToString::to_string).collect(),
    };
    context.emit_text(&export, || if file.is_some() { String::new() } else { markdown.clone() })?;
    Ok(Outcome::Done)
}
