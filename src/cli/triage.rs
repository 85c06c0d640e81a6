//! `defrost triage`.

use clap::builder::TypedValueParser;

use super::options::one_of;
use super::{Context, Outcome};
use crate::anr::triage::{Decision, Edit, Fingerprint, Status};
use crate::base::error::Result;
use crate::report::triage::TriageReport;

/// Record what was decided about a group of ANRs, or show it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  defrost triage 9f28dfc3cea3f675 --ticket https://example.com/APP-7\n  \
    defrost triage 9f28dfc3cea3f675 --fixed-in 4.2\n  defrost triage\n\nAn empty value takes that one away.")]
pub struct Args {
    /// The group's, as `defrost group` prints it [default: list them all]
    fingerprint: Option<Fingerprint>,
    /// Where it stands
    #[arg(long, requires = "fingerprint", value_parser = one_of::<Status>())]
    status: Option<Status>,
    /// Its ticket; with no status yet, it becomes open
    #[arg(long, requires = "fingerprint", value_name = "URL")]
    ticket: Option<String>,
    /// The first version without it; it becomes fixed
    #[arg(long, requires = "fingerprint", value_name = "VERSION")]
    fixed_in: Option<String>,
    /// Count it with that group from now on
    #[arg(long, requires = "fingerprint", value_name = "FINGERPRINT", value_parser = same_as())]
    same_as: Option<Edit>,
    /// A note for the team
    #[arg(long, requires = "fingerprint", value_name = "TEXT")]
    note: Option<String>,
    /// First forget all that was recorded about it
    #[arg(long, requires = "fingerprint")]
    clear: bool,
}

fn same_as() -> impl TypedValueParser<Value = Edit> {
    |text: &str| if text.is_empty() { Ok(Edit::SameAs(None)) } else { text.parse().map(Some).map(Edit::SameAs) }
}

impl Args {
    /// The status comes last, and so goes before what the others imply.
    fn edits(&self) -> Vec<Edit> {
        let edits = [
            self.clear.then_some(Edit::Clear),
            self.ticket.clone().map(Edit::Ticket),
            self.fixed_in.clone().map(Edit::FixedIn),
            self.same_as.clone(),
            self.note.clone().map(Edit::Note),
            self.status.map(|status| Edit::Status(Some(status))),
        ];
        edits.into_iter().flatten().collect()
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let file = context.request.triage_file();
    let edits = args.edits();
    let decisions: Vec<(String, Decision)> = match args.fingerprint.clone() {
        None => file.read()?.0.into_iter().collect(),
        Some(Fingerprint(one)) if edits.is_empty() => {
            vec![(one.clone(), file.read()?.0.remove(&one).unwrap_or_default())]
        }
        Some(Fingerprint(one)) => vec![(one.clone(), file.edit(&one, edits)?)],
    };
    let report = TriageReport::new(file.path().display().to_string(), decisions);
    context.emit(&report, || report.document())?;
    Ok(Outcome::Done)
}
