//! `defrost init`.

use serde::Serialize;

use super::{Context, Outcome, doctor};
use crate::base::error::Result;
use crate::base::run_log::Facts;
use crate::base::text::{listing, printable};
use crate::investigation::init::{self, Initialised};
use crate::report::SCHEMA;

/// Write defrost.yml from what the checkout says, and check this machine
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  defrost init\n  defrost init --package com.example.app")]
pub struct Args {
    /// The application id, where the checkout has several or does not state it
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
}

#[derive(Serialize)]
struct Report {
    schema: u32,
    #[serde(flatten)]
    done: Initialised,
    doctor: doctor::Report,
}

pub fn run(args: &Args, context: &Context, facts: &mut Facts) -> Result<Outcome> {
    let done = init::init(&context.request.root, args.package.as_deref())?;
    let report = Report { schema: SCHEMA, done, doctor: doctor::examine(context, facts)? };
    context.emit_text(&report, || {
        let lines = [in_words(&report.done), report.doctor.missing_tools(), vec![String::new()]].concat();
        let text: String = lines.iter().map(|line| format!("{}\n", printable(line))).collect();
        text + &report.doctor.text(true, &context.request)
    })?;
    Ok(report.doctor.outcome())
}

fn in_words(done: &Initialised) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(kept) = &done.kept {
        lines.push(format!("{} is there already, and is left as it is.", kept.display()));
    }
    if let Some(app) = &done.app {
        lines.push("Wrote defrost.yml:".to_owned());
        let facts = [
            ("app", &app.package),
            ("debug build", &app.debug_package),
            ("mapping", &app.mapping),
            ("Firebase app", &app.firebase_app),
        ];
        lines.extend(
            facts.iter().map(|(name, value)| format!("  {name}: {}", value.as_deref().unwrap_or("none found"))),
        );
    }
    if !done.other_apps.is_empty() {
        lines.push(format!(
            "Other apps are built by {}. Change project.package for one of those.",
            listing(&done.other_apps, 6)
        ));
    }
    if done.files.iter().any(|file| file.ends_with(".gitignore")) {
        lines.push("Added local.yml to .gitignore.".to_owned());
    }
    lines
}
