//! Opening traces, for the detectors or for SQL, and the reports that were saved of them.

use std::path::Path;
use std::sync::Arc;

use super::Loader;
use crate::base::error::Result;
use crate::input::{self, Kind};
use crate::investigation::Traces;
use crate::report::trace::TraceReport;
use crate::report::trace::compare::ComparisonReport;
use crate::report::trace::probe::ProbeReport;
use crate::report::trace::query::QueryReport;
use crate::source::Build;
use crate::trace::compare::{Comparison, Saved};
use crate::trace::detectors::{self, Detector};
use crate::trace::model::Trace;
use crate::trace::processor::Session;
use crate::trace::runs::{Run, RunSettings};
use crate::trace::scope;
use crate::trace::toolchain::Toolchain;

#[derive(Clone, Copy)]
pub struct TraceOptions<'a> {
    /// The timeline and the join with a report need the models. Without them, one trace is held at a time.
    pub keeps_models: bool,
    /// The app that a report is about. It is taken if the first trace has it and no process was asked for.
    pub likely_process: Option<&'a str>,
    /// That report's.
    pub build: Build<'a>,
    pub detectors: &'a [Detector],
}

impl Default for TraceOptions<'_> {
    fn default() -> Self {
        Self { keeps_models: false, likely_process: None, build: Build::default(), detectors: &detectors::ALL }
    }
}

impl Loader<'_> {
    /// A process that is guessed in the first trace is used for the rest.
    pub fn traces(&self, options: TraceOptions) -> Result<Traces> {
        let mappings = self.mappings()?;
        let sources = self.sources(options.build)?;
        let mut settings = self.request.run_settings();
        let mut paths = Vec::new();
        let mut models = Vec::new();
        let mut runs = Vec::new();
        for path in self.request.paths_of(&[Kind::Trace]) {
            let Some((model, run)) = self.unless_set_aside(self.run(&path, &settings, options))? else { continue };
            if settings.process.is_none() {
                settings.process.clone_from(&run.process.name);
            }
            if options.keeps_models {
                models.push(model);
            }
            runs.push(run);
            paths.push(path);
        }
        if runs.is_empty() {
            return Err(self.nothing_left());
        }
        let mut report = TraceReport::new(&runs, &settings, mappings, &sources)?;
        self.add_blame(report.places_mut());
        mappings.check_whole()?;
        Ok(Traces { paths, models, runs, report })
    }

    /// Lists every process unless the flag names one: the config's does not narrow a list of what is there.
    pub fn probe(&self, path: &Path) -> Result<ProbeReport> {
        let (model, toolchain) = self.model(path)?;
        let only = self.request.choice.process.as_deref();
        ProbeReport::new(&model, toolchain, only).map_err(|error| error.in_file(input::name_of(path)))
    }

    /// A trace_processor with this trace loaded, whichever engine the detectors use.
    pub fn sql_session(&self, path: &Path) -> Result<Session> {
        let file = Self::open_binary(path, self.progress)?;
        self.request.engine.binary.start_on(&file, &input::name_of(path), self.progress)
    }

    pub fn query(&self, session: &mut Session, sql: &str, most_rows: usize) -> Result<QueryReport> {
        let result = session.rows(sql, most_rows, self.progress)?;
        Ok(QueryReport::new(self.request.engine.binary.toolchain(session), result))
    }

    pub fn comparison(&self, before: &Path, after: &Path) -> Result<ComparisonReport> {
        let open = |path| Saved::parse(&input::read_text(path)?).map_err(|error| error.in_file(input::name_of(path)));
        Ok(ComparisonReport::new(Comparison::new(&open(before)?, &open(after)?)))
    }

    fn run(&self, path: &Path, settings: &RunSettings, options: TraceOptions) -> Result<(Arc<Trace>, Run)> {
        let (model, toolchain) = self.model(path)?;
        let mut settings = settings.clone();
        let is_traced = |app: &&str| scope::named_process(&model, app).is_ok();
        if let Some(debug_build) = self.request.debug_build().filter(is_traced) {
            settings.process = Some(debug_build.to_owned());
        } else if settings.process.is_none() {
            settings.process = options.likely_process.filter(is_traced).map(str::to_owned);
        }
        let run = Run::of(input::name_of(path), &model, toolchain, options.detectors, &settings)?;
        Ok((model, run))
    }

    fn model(&self, path: &Path) -> Result<(Arc<Trace>, Toolchain)> {
        self.shelved(&self.cache.traces, path, || {
            let file = Self::open_binary(path, self.progress)?;
            let (model, toolchain) = self.request.engine.read(&file, &input::name_of(path), self.progress)?;
            Ok((Arc::new(model), toolchain))
        })
    }
}
