//! Opening traces, for the detectors or for SQL, and the reports that were saved of them.

use std::path::Path;
use std::sync::Arc;

use super::Loader;
use crate::base::error::Result;
use crate::base::text::{lit, prose};
use crate::input::{self, Kind};
use crate::investigation::Traces;
use crate::report::trace::TraceReport;
use crate::report::trace::compare::ComparisonReport;
use crate::report::trace::names::NamesReport;
use crate::report::trace::probe::ProbeReport;
use crate::report::trace::query::QueryReport;
use crate::source::Build;
use crate::trace::census::census;
use crate::trace::compare::{Comparison, Saved};
use crate::trace::detectors::{self, Detector};
use crate::trace::model::Trace;
use crate::trace::processor::{Purpose, Session};
use crate::trace::runs::{Run, RunSettings};
use crate::trace::scope;
use crate::trace::toolchain::Toolchain;

#[derive(Clone, Copy)]
pub struct TraceOptions<'a> {
    /// The timeline and the join with a report need the models. Without them, one trace is held at a time.
    pub keeps_models: bool,
    /// The app that a report is about. It is taken if the first trace has it and no process was asked for.
    pub likely_process: Option<&'a str>,
    /// With no obvious process, the likeliest is taken, for a user who can then pick another.
    pub may_pick_any: bool,
    /// That report's.
    pub build: Build<'a>,
    pub detectors: &'a [Detector],
}

impl Default for TraceOptions<'_> {
    fn default() -> Self {
        Self {
            keeps_models: false,
            likely_process: None,
            may_pick_any: false,
            build: Build::default(),
            detectors: &detectors::ALL,
        }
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
        let mut is_undecided = false;
        for path in self.request.paths_of(&[Kind::Trace]) {
            let Some((model, run, was_guessed)) = self.unless_set_aside(self.run(&path, &settings, options))? else {
                continue;
            };
            is_undecided |= was_guessed;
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
        Ok(Traces { paths, models, runs, report, is_undecided })
    }

    /// Lists every process unless the flag names one: the config's does not narrow a list of what is there.
    pub fn probe(&self, path: &Path) -> Result<ProbeReport> {
        let (model, toolchain) = self.model(path)?;
        let only = self.request.choice.process.as_deref();
        ProbeReport::new(&model, toolchain, only).map_err(|error| error.in_file(input::name_of(path)))
    }

    /// With no process named or obvious, it is of them all.
    pub fn names(&self, path: &Path, pattern: Option<&str>) -> Result<NamesReport> {
        let (model, toolchain) = self.model(path)?;
        let named = |wanted| scope::named_process(&model, wanted).map_err(|error| error.in_file(input::name_of(path)));
        let debug_build = self.request.debug_build().and_then(|build| named(build).ok());
        let process = match (debug_build, self.request.process()) {
            (None, Some(wanted)) => Some(named(wanted)?),
            _ => debug_build.or_else(|| scope::obvious_process(&model).ok().map(|(process, _)| process)),
        };
        let label = process.map(|process| model.process(process).label());
        Ok(NamesReport::new(census(&model, process, pattern), label, toolchain))
    }

    /// A trace_processor with this trace loaded, whichever engine the detectors use.
    pub fn sql_session(&self, path: &Path) -> Result<Session> {
        let file = Self::open_binary(path, self.progress)?;
        self.request.engine.binary.start_on(&file, &input::name_of(path), Purpose::UsersSql, self.progress)
    }

    pub fn query(&self, session: &mut Session, sql: &str, most_rows: usize) -> Result<QueryReport> {
        let result = session.rows(sql, most_rows, self.progress)?;
        Ok(QueryReport::new(self.request.engine.binary.toolchain(session), result))
    }

    pub fn comparison(&self, before: &Path, after: &Path) -> Result<ComparisonReport> {
        let open = |path| Saved::parse(&input::read_text(path)?).map_err(|error| error.in_file(input::name_of(path)));
        Ok(ComparisonReport::new(Comparison::new(&open(before)?, &open(after)?)))
    }

    /// Also whether its process was only the likeliest.
    fn run(&self, path: &Path, settings: &RunSettings, options: TraceOptions) -> Result<(Arc<Trace>, Run, bool)> {
        let (model, toolchain) = self.model(path)?;
        let mut settings = settings.clone();
        let is_traced = |app: &&str| scope::named_process(&model, app).is_ok();
        if let Some(debug_build) = self.request.debug_build().filter(is_traced) {
            settings.process = Some(debug_build.to_owned());
        } else if settings.process.is_none() {
            settings.process = options.likely_process.filter(is_traced).map(str::to_owned);
        }
        let is_guessed = options.may_pick_any && settings.process.is_none() && scope::obvious_process(&model).is_err();
        if is_guessed {
            settings.process =
                scope::candidates(&model).first().map(|(first, _)| model.process(*first).pid.to_string());
        }
        let mut run = Run::of(input::name_of(path), &model, toolchain, options.detectors, &settings)?;
        if is_guessed {
            run.notes
                .push(prose!("No process is obviously the one to look at. {} is a guess.", lit(run.process.label())));
        }
        Ok((model, run, is_guessed))
    }

    fn model(&self, path: &Path) -> Result<(Arc<Trace>, Toolchain)> {
        self.shelved(&self.cache.traces, path, || {
            let file = Self::open_binary(path, self.progress)?;
            let (model, toolchain) = self.request.engine.read(&file, &input::name_of(path), self.progress)?;
            Ok((Arc::new(model), toolchain))
        })
    }
}
