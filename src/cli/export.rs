//! `defrost export`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use strum::VariantNames;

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
use crate::ticket::{self, Format, Scope, Ticket};

/// Write the ticket for a finding, with your saved notes
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost export evidence/ -o ticket.md\n  defrost export evidence/ --finding leak --format jira | pbcopy\n  defrost export anrs/ --group 9f28dfc3cea3f675"
)]
pub struct Args {
    /// Any mix of evidence, and folders of it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    ticket: TicketArgs,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    releases: ReleaseArgs,
}

#[derive(clap::Args, Default)]
pub struct TicketArgs {
    /// Write the ticket here instead of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The tracker's markup
    #[arg(long, value_name = "FORMAT", default_value = "markdown")]
    #[arg(value_parser = PossibleValuesParser::new(Format::VARIANTS).try_map(|name| name.parse::<Format>()))]
    format: Format,
    /// What it is about, in place of the marked or the top finding: anr, trace, heap, a label such as leak, or a number
    #[arg(long, value_name = "WHICH", conflicts_with_all = ["group", "all"])]
    finding: Option<String>,
    /// The ticket of this one group of the reports
    #[arg(long, value_name = "FINGERPRINT", conflicts_with = "all")]
    group: Option<Fingerprint>,
    /// Add the detail of all the other evidence
    #[arg(long)]
    all: bool,
}

/// One that `--finding` can name.
#[derive(Serialize)]
struct Choice<'a> {
    number: usize,
    label: &'a str,
    summary: &'a Prose,
}

#[derive(Serialize)]
struct Export<'a> {
    schema: u32,
    title: &'a Prose,
    markdown: String,
    format: &'static str,
    text: &'a str,
    findings: Vec<Choice<'a>>,
    anr: Option<&'a AnrReport>,
    group: Option<&'a GroupReport>,
    analyze: Option<&'a TraceReport>,
    heap: Option<&'a HeapReport>,
    leaks: Option<&'a LeakReport>,
    unread: Vec<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    if let Some(file) = args.ticket.output.as_ref().filter(|_| args.ticket.output == context.options.json_out) {
        return Err(
            Error::new("it is named for both the ticket and the JSON", "Name two files.").in_file(file.display())
        );
    }
    let mut request = context.request_for(args.choice.choice());
    request.compared = args.releases.compared();
    request.add(&args.paths, Keeping::ForThisRun)?;
    ticket(&request, &args.ticket, context)
}

pub fn ticket(request: &Request, args: &TicketArgs, context: &Context) -> Result<Outcome> {
    let file = args.output.as_deref();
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
    if let Some(Fingerprint(fingerprint)) = &args.group {
        task.turn_to_group(fingerprint)?;
    }
    let found = task.known;
    for problem in &found.problems {
        output::warn(problem);
    }
    let findings = found.findings();
    let scope = match (&args.group, &args.finding) {
        (Some(Fingerprint(fingerprint)), _) => Scope::Group(fingerprint.clone()),
        (_, Some(wanted)) => Scope::Finding(ticket::pick(&findings, wanted)?),
        _ if args.all => Scope::Everything,
        _ => Scope::Unstated,
    };
    let ticket = Ticket::of(&found, request, &scope);
    let text = ticket.render(args.format);
    if let Some(file) = file {
        files::write_whole(file, text.as_bytes())?;
    }
    let choices = ticket::answers(&findings).zip(1..);
    let export = Export {
        schema: SCHEMA,
        title: &ticket.title,
        markdown: ticket.render(Format::Markdown),
        format: args.format.name(),
        text: &text,
        findings: choices.map(|(it, number)| Choice { number, label: &it.label, summary: &it.title }).collect(),
        anr: found.anr(),
        group: found.groups.as_deref(),
        analyze: found.traces.as_ref().map(|traces| &traces.report),
        heap: found.heap.as_deref(),
        leaks: found.leaks.as_ref().map(|leaks| &leaks.report),
        unread: found.problems.iter().map(ToString::to_string).collect(),
    };
    context.emit_text(&export, || if file.is_some() { String::new() } else { text.clone() })?;
    Ok(Outcome::Done)
}
