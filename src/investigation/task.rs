//! Loading all the evidence, quickest answer first. Each step publishes its result, so a workbench can show it at once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::loader::{HeapOptions, LeakOptions, Loader, TraceOptions};
use super::notes::{Keeper, version_1};
use super::{Freeze, Investigation, Request, Update};
use crate::anr;
use crate::anr::scene::Choice;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::text::counted;
use crate::heap::series::Measure;
use crate::input::{self, Kind};
use crate::report::group::GroupReport;
use crate::source::Build;

/// How many files are hashed at once, for the ticket to list. Any other is hashed when it is opened.
pub const MOST_INPUTS: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Ticket,
    /// It is shown a report before its frames are placed, asks for blame line by line, and browses the last dump's objects.
    Workbench,
}

/// It keeps its own copy of what it has published, for the steps that build on it.
pub struct Task<'a> {
    pub request: &'a Request,
    pub loader: Loader<'a>,
    pub known: Investigation,
    progress: &'a Progress,
    audience: Audience,
    /// The first report is shown before the checkout has been searched.
    places_later: bool,
    listener: &'a dyn Fn(Update),
}

impl<'a> Task<'a> {
    pub fn new(
        request: &'a Request,
        progress: &'a Progress,
        known: Investigation,
        audience: Audience,
        listener: &'a dyn Fn(Update),
    ) -> Self {
        let mut loader = Loader::for_investigation(request, progress, known.cache.clone());
        if audience == Audience::Workbench {
            loader = loader.without_blame();
        }
        Self { request, loader, known, progress, audience, places_later: false, listener }
    }

    pub fn load_all(&mut self) {
        if let Err(error) = self.loader.check_flags() {
            return self.fail(error);
        }
        for error in &self.request.passed_over {
            self.fail(error.clone());
        }
        self.places_later = self.audience == Audience::Workbench && self.known.sources.is_none();
        let steps: [fn(&mut Self) -> Result<()>; 7] = [
            Self::reports,
            Self::sources,
            Self::traces,
            Self::histograms,
            Self::leaks,
            Self::hashes,
            Self::group_lines,
        ];
        for step in steps {
            let outcome = self.progress.check().and_then(|()| step(self));
            for error in self.loader.take_set_aside().into_iter().chain(outcome.err()) {
                self.fail(error);
            }
        }
    }

    /// Opens another file's ANR, or another entry or process of the one that is open.
    pub fn open_report(&mut self, path: &Path, choice: &Choice) -> Result<()> {
        let freeze = if self.places_later {
            self.loader.unplaced_freeze(path, choice)?
        } else {
            self.loader.freeze(path, choice)?
        };
        self.publish(Update::Freeze(Arc::new(freeze)));
        self.hash(path)
    }

    fn fail(&mut self, error: Error) {
        if !self.progress.is_cancelled() && !self.known.problems.contains(&error) {
            self.publish(Update::Problem(error));
        }
    }

    fn publish(&mut self, update: Update) {
        self.known.apply(update.clone());
        (self.listener)(update);
    }

    fn reports(&mut self) -> Result<()> {
        match self.request.reports().as_slice() {
            [] => Ok(()),
            [only] => self.one_report(only),
            several => self.several_reports(several),
        }
    }

    fn one_report(&mut self, path: &Path) -> Result<()> {
        self.progress.step(&format!("Reading {}", input::file_name(path)))?;
        let choice = self.known.freeze.as_ref().map_or(&self.request.choice, |open| &open.choice).clone();
        self.open_report(path, &choice)?;
        if self.known.anr().is_some_and(|report| report.entries > 1) || self.request.compared.baseline.is_some() {
            self.publish_groups(self.loader.groups()?);
        }
        Ok(())
    }

    fn publish_groups(&mut self, mut groups: GroupReport) -> Arc<GroupReport> {
        if let Some(earlier) = &self.known.groups {
            groups.keep_lines_of(earlier);
        }
        let groups = Arc::new(groups);
        self.publish(Update::Groups(groups.clone()));
        self.read_notes(Keeper::Groups(self.request.root.clone()));
        for (sha256, notes) in self.request.store.all() {
            if version_1::names_a_group(&notes, &groups) {
                self.publish(Update::Notes(Keeper::Evidence(sha256), notes));
            }
        }
        groups
    }

    /// For one group's ticket: its example takes the open report's place, unless that is in the group. Nobody is told.
    pub fn turn_to_group(&mut self, fingerprint: &str) -> Result<()> {
        let groups = match self.known.groups.clone() {
            Some(groups) => groups,
            None => self.publish_groups(self.loader.groups()?),
        };
        let group = groups.group_with(fingerprint).ok_or_else(|| {
            Error::new(
                format!("no report has the fingerprint {fingerprint}"),
                "`defrost group` lists those that there are.",
            )
        })?;
        let is_in_it = |open: &&Arc<Freeze>| group.members.iter().any(|it| it.is(&open.path, open.report.entry));
        let (path, choice) = match self.known.freeze.as_ref().filter(is_in_it) {
            Some(open) => (open.path.clone(), open.choice.clone()),
            None => (group.example.path.clone(), group.example.choice()),
        };
        self.known.apply(Update::Freeze(Arc::new(self.loader.freeze(&path, &choice)?)));
        self.hash(&path)
    }

    /// The workbench goes on without a comparison that cannot be made. A command must not.
    pub fn check_baseline(&self) -> Result<()> {
        let is_compared = self.known.groups.as_ref().is_some_and(|groups| groups.comparison.is_some());
        if self.request.compared.baseline.is_none() || is_compared {
            return Ok(());
        }
        Loader::new(self.request, &Progress::silent()).groups().map(drop)
    }

    fn several_reports(&mut self, paths: &[PathBuf]) -> Result<()> {
        let groups = self.loader.groups()?;
        let Some(example) = groups.leading(1).first().map(|(_, group)| group.example.clone()) else {
            let cause = format!("none of the {} holds an ANR", counted(paths.len(), "text file"));
            return Err(Error::new(cause, anr::HOW_TO_GET_STACKS).in_file(input::name_of(&paths[0])));
        };
        let groups = self.publish_groups(groups);
        if let Some(added) = groups.members().find(|member| Some(&member.path) == self.request.added.as_ref()) {
            return self.open_report(&added.path, &added.choice());
        }
        if let Some(open) = self.known.freeze.clone() {
            return self.open_report(&open.path, &open.choice);
        }
        if self.request.choice == Choice::default() {
            return self.open_report(&example.path, &example.choice());
        }
        self.open_chosen(&example.path, &groups)
    }

    /// `--entry` and `--process` apply to the first group's example, or else to the next file that has them.
    fn open_chosen(&mut self, example: &Path, groups: &GroupReport) -> Result<()> {
        let choice = &self.request.choice;
        let Err(refusal) = self.open_report(example, choice) else { return Ok(()) };
        let has_the_entry = groups.members().filter(|member| member.entry == choice.entry.unwrap_or(1));
        for member in has_the_entry.filter(|member| member.path != example) {
            self.progress.check()?;
            if self.open_report(&member.path, choice).is_ok() {
                return Ok(());
            }
        }
        Err(refusal)
    }

    /// A report that is already on screen is made again, with its frames placed.
    fn sources(&mut self) -> Result<()> {
        self.progress.step("Searching the checkout")?;
        let update = match &self.known.freeze {
            Some(open) if open.sources.is_some() => return Ok(()),
            Some(open) => Update::Freeze(Arc::new(self.loader.freeze(&open.path, &open.choice)?)),
            None => Update::Sources(Arc::new(self.loader.sources(Build::default())?)),
        };
        self.publish(update);
        Ok(())
    }

    fn group_lines(&mut self) -> Result<()> {
        let Some(groups) = self.known.groups.as_deref().filter(|_| self.loader.workspace().knows_people()) else {
            return Ok(());
        };
        let mut groups = groups.clone();
        self.loader.place_groups(&mut groups)?;
        self.publish(Update::Groups(Arc::new(groups)));
        Ok(())
    }

    fn traces(&mut self) -> Result<()> {
        if self.request.paths_of(&[Kind::Trace]).is_empty() {
            return Ok(());
        }
        self.progress.step("Reading the traces")?;
        let likely_process = self.known.anr().and_then(|report| report.application.as_deref());
        let build = self.known.stated_build();
        let traces = self.loader.traces(TraceOptions {
            keeps_models: true,
            likely_process,
            may_pick_any: self.audience == Audience::Workbench,
            build,
            ..TraceOptions::default()
        })?;
        self.publish(Update::Traces(Arc::new(traces)));
        Ok(())
    }

    fn histograms(&mut self) -> Result<()> {
        if self.request.paths_of(&[Kind::Heap]).is_empty() {
            return match self.request.paths_of(&[Kind::Meminfo]).first() {
                Some(alone) => Err(Kind::Meminfo.unexpected("evidence by itself").in_file(alone.display())),
                None => Ok(()),
            };
        }
        self.progress.step("Counting objects")?;
        let report = Arc::new(self.loader.heap(HeapOptions { space: None, diff_by: Measure::Bytes })?);
        self.publish(Update::Heap(report.clone()));
        // The last dump keeps the notes on the heap, which are wanted before the graph is built.
        match report.snapshots.last() {
            Some(last) => self.hash(Path::new(&last.path)),
            None => Ok(()),
        }
    }

    fn leaks(&mut self) -> Result<()> {
        if self.known.heap.is_none() {
            return Ok(());
        }
        let leaks = self.loader.leaks(LeakOptions {
            class: None,
            top: LeakOptions::DEFAULT_TOP,
            build: self.known.stated_build(),
            is_browsed: self.audience == Audience::Workbench,
            announces_doubts: false,
        })?;
        self.publish(Update::Leaks(Arc::new(leaks)));
        Ok(())
    }

    fn hashes(&mut self) -> Result<()> {
        for evidence in self.request.evidence.iter().take(MOST_INPUTS) {
            if let Err(error) = self.hash(&evidence.path) {
                self.progress.check()?;
                self.fail(error);
            }
        }
        Ok(())
    }

    fn hash(&mut self, path: &Path) -> Result<()> {
        if self.known.hashes.contains_key(path) || !input::is_file(path) {
            return Ok(());
        }
        self.progress.step(&format!("Hashing {}", input::file_name(path)))?;
        let sha256 = input::sha256(path, self.progress)?;
        self.read_notes(Keeper::Evidence(sha256.clone()));
        self.publish(Update::Hashed(path.to_owned(), sha256));
        Ok(())
    }

    fn read_notes(&mut self, keeper: Keeper) {
        match self.request.store.read(&keeper) {
            Ok(notes) => self.publish(Update::Notes(keeper, notes)),
            Err(error) => self.fail(error),
        }
    }
}
