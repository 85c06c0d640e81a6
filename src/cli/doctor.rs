//! `defrost doctor`.

use serde::Serialize;

use super::{Context, Outcome, output};
use crate::base::error::Result;
use crate::base::run_log::Facts;
use crate::base::text::printable;
use crate::doctor::tools::{self, Tool};
use crate::doctor::{self, Check};
use crate::investigation::Request;
use crate::report::SCHEMA;
use crate::trace::engine::Engine;
use crate::trace::processor::pin;
use crate::trace::toolchain::{EngineName, Toolchain};

/// Check defrost's own answers on synthetic evidence
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  defrost doctor -q\n  defrost doctor --engine trace-processor\n\nExit codes: 0 passed, 1 failed or could not start, 2 could not download."
)]
pub struct Args {
    /// Three lines, and every failure
    #[arg(short, long)]
    quiet: bool,
}

#[derive(Serialize)]
pub struct Report {
    schema: u32,
    platform: String,
    tools: Vec<Tool>,
    engines: Vec<Toolchain>,
    checks: Vec<Check>,
    passed: usize,
    /// Why there is no tally.
    did_not_run: Option<String>,
}

pub fn run(args: &Args, context: &Context, facts: &mut Facts) -> Result<Outcome> {
    let report = examine(context, facts)?;
    context.emit_text(&report, || report.text(args.quiet, &context.request))?;
    Ok(report.outcome())
}

pub fn examine(context: &Context, facts: &mut Facts) -> Result<Report> {
    facts.insert("checks".to_owned(), 0.into());
    facts.insert("failed".to_owned(), vec!["the self-check did not run"].into());
    let binary = &context.request.engine.binary;
    let progress = output::progress();
    let with_reference = match context.options.engine {
        Some(asked) => asked == EngineName::TraceProcessor,
        None => binary.is_at_hand(),
    };
    let mut engines = vec![Engine::default()];
    if with_reference {
        // A failed download is an error of its own, and not a failed check.
        if binary.custom.is_none() {
            binary.locate(&progress)?;
        }
        engines.push(Engine { name: EngineName::TraceProcessor, binary: binary.clone() });
    }
    let platform = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    let mut report = Report {
        schema: SCHEMA,
        platform,
        tools: tools::all(&context.request),
        engines: Vec::new(),
        checks: Vec::new(),
        passed: 0,
        did_not_run: None,
    };
    for engine in &engines {
        match doctor::check(engine, &progress) {
            Ok((toolchain, checks)) => {
                report.engines.push(toolchain);
                report.checks.extend(checks);
            }
            Err(error) => {
                report.did_not_run = Some(error.to_string());
                report.checks.clear();
            }
        }
    }
    let failed: Vec<_> =
        report.checks.iter().filter(|check| check.failure.is_some()).map(|check| check.claim.clone()).collect();
    report.passed = report.checks.len() - failed.len();
    if report.did_not_run.is_none() {
        facts.insert("checks".to_owned(), report.checks.len().into());
        facts.insert("failed".to_owned(), failed.clone().into());
    }
    Ok(report)
}

impl Report {
    /// A missing tool fails nothing, since each serves only a part of defrost.
    pub fn outcome(&self) -> Outcome {
        if self.passed == self.checks.len() && self.did_not_run.is_none() {
            Outcome::Done
        } else {
            Outcome::CheckFailed
        }
    }

    pub fn missing_tools(&self) -> Vec<String> {
        self.tools.iter().filter(|tool| !tool.is_usable).map(Tool::line).collect()
    }

    pub fn text(&self, is_quiet: bool, request: &Request) -> String {
        let version = env!("CARGO_PKG_VERSION");
        let mut environment = vec![
            format!("defrost {version} · {} · trace_processor {} pinned", self.platform, pin::VERSION),
            format!("engines: {}", self.engines_that_ran(request)),
        ];
        let mut lines = Vec::new();
        if is_quiet {
            lines.extend(environment);
            lines.extend(self.checks.iter().filter(|check| check.failure.is_some()).map(line_of));
        } else {
            let custom = self.engines.get(1).and_then(|reference| reference.binary.clone());
            if let Some(binary) = custom.or_else(|| Some(pin::cached()?.display().to_string())) {
                environment.push(format!("binary: {binary}"));
            }
            environment.extend(self.tools.iter().map(Tool::line));
            environment.extend(request.config.files.iter().map(|file| format!("config: {}", file.display())));
            lines.extend(["## Environment", ""].map(str::to_owned));
            lines.extend(environment.iter().map(|line| format!("  {line}")));
            lines.extend(["", "## Self-check on synthetic evidence", ""].map(str::to_owned));
            lines.extend(self.checks.iter().map(line_of));
            lines.push(String::new());
        }
        lines.push(match &self.did_not_run {
            Some(why) => format!("self-check: did not run: {why}"),
            None => format!("self-check: {} of {} passed", self.passed, self.checks.len()),
        });
        lines.iter().map(|line| printable(line).into_owned() + "\n").collect()
    }

    fn engines_that_ran(&self, request: &Request) -> String {
        let Some(reference) = self.engines.get(1) else {
            return "built-in only; `--engine trace-processor` checks the other too".to_owned();
        };
        let version = reference.trace_processor.as_deref().unwrap_or_default();
        match &request.engine.binary.custom {
            Some(custom) => format!("built-in and trace_processor {version} (custom binary from {})", custom.origin()),
            None => format!("built-in and trace_processor {version} (pinned)"),
        }
    }
}

fn line_of(check: &Check) -> String {
    let engine = if check.engine == EngineName::Builtin { "" } else { " [trace_processor]" };
    match &check.failure {
        Some(why) => format!("  FAIL  {}{engine}: {why}", check.claim),
        None => format!("  ok    {}{engine}", check.claim),
    }
}
