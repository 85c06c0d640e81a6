//! Opening ANR reports: one, or many to group.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::{Caller, Loader};
use crate::anr::group::{Groups, Sightings};
use crate::anr::merge::Merger;
use crate::anr::model::{Dump, Mistake};
use crate::anr::scene::{Choice, Scene};
use crate::base::error::{Error, Result};
use crate::base::text::counted;
use crate::investigation::Freeze;
use crate::report::anr::AnrReport;
use crate::report::group::{GroupReport, MOST_GROUPS, Unread};
use crate::source::{Build, Wanted};
use crate::{anr, input};

impl Loader<'_> {
    pub fn freeze(&self, path: &Path, choice: &Choice) -> Result<Freeze> {
        self.freeze_at(path, choice, &self.request.rev)
    }

    fn freeze_at(&self, path: &Path, choice: &Choice, wanted: &Wanted) -> Result<Freeze> {
        let dump = self.open_dump(path)?;
        let scene = scene_of(path, &dump, choice)?;
        let build = Build { version: scene.version(), commit: scene.commit() };
        let mut sources = self.workspace().sources(wanted, build, &self.request.config.tags)?;
        // The root may be another project's, which has a tag for such a version too.
        let is_anothers = || {
            sources.checkout.has_java_or_kotlin
                && sources.checkout.declared_if_related(scene.snapshot.java_frames(), scene.package()).is_none()
        };
        if *wanted == Wanted::AsBuilt && sources.revision.is_some() && (sources.checkout.is_empty() || is_anothers()) {
            sources = self.workspace().as_they_are(Vec::new());
        }
        let mut report = AnrReport::new(scene, Some(&sources));
        self.add_blame(report.places.iter_mut().map(|placed| &mut placed.place));
        Ok(Freeze { path: path.to_owned(), dump, choice: choice.clone(), report, sources: Some(Arc::new(sources)) })
    }

    /// Does not wait for the checkout to be searched, and so has no frame placed in it.
    pub fn unplaced_freeze(&self, path: &Path, choice: &Choice) -> Result<Freeze> {
        let dump = self.open_dump(path)?;
        let report = AnrReport::new(scene_of(path, &dump, choice)?, None);
        Ok(Freeze { path: path.to_owned(), dump, choice: choice.clone(), report, sources: None })
    }

    /// Opens each group's example again, for its line with its blame and its owners.
    pub fn place_groups(&self, report: &mut GroupReport) -> Result<()> {
        if !self.workspace().knows_people() {
            return Ok(());
        }
        // What could not be read has been said already.
        let quiet = Loader::for_investigation(self.request, self.progress, self.cache.clone()).without_blame();
        let count = report.groups.len() as u64;
        for (at, group) in report.groups.iter_mut().enumerate() {
            self.progress.advance("Finding each group's line", at as u64, count)?;
            // Each version is a commit to list, and owners need only the file.
            let is_minor = at >= MOST_GROUPS && self.request.rev == Wanted::AsBuilt;
            let wanted = if is_minor { &Wanted::WorkingTree } else { &self.request.rev };
            let example = quiet.freeze_at(&group.example.path, &group.example.choice(), wanted)?;
            group.place = example.report.place_to_change().cloned();
            group.owners = group.place.as_ref().map(|place| place.owners.clone()).unwrap_or_default();
        }
        if !self.request.no_blame {
            self.progress.step("Asking git who changed those lines")?;
            self.workspace().add_blame(report.groups.iter_mut().filter_map(|group| group.place.as_mut()));
        }
        Ok(())
    }

    /// Reads on every core, and holds one file on each at a time. The report lists the files that cannot be read.
    pub fn groups(&self) -> Result<GroupReport> {
        self.check_flags()?;
        let triage = self.unless_set_aside(self.request.triage_file().read())?.unwrap_or_default();
        let paths = self.request.reports();
        let step = format!("Grouping {}", counted(paths.len(), "file"));
        let done = AtomicU64::new(0);
        let read = |path: &PathBuf| {
            self.progress.advance(&step, done.fetch_add(1, Ordering::Relaxed), paths.len() as u64)?;
            Ok(self.sightings(path))
        };
        let results: Vec<Result<Sightings>> = paths.par_iter().map(read).collect::<Result<_>>()?;
        let mut sightings = Sightings::default();
        let mut unread = Vec::new();
        for (path, result) in paths.iter().zip(results) {
            match result {
                Ok(found) => sightings.add(found),
                Err(error) => unread.push(Unread::new(input::name_of(path), &error)),
            }
        }
        // The workbench and the ticket list these themselves.
        if self.caller == Caller::Command {
            let mut others = self.take_set_aside();
            others.extend(self.request.passed_over.iter().cloned());
            others.sort_by(|a, b| a.file().cmp(&b.file()));
            unread.extend(others.iter().map(|error| Unread::new(error.file().unwrap_or_default().to_owned(), error)));
        }
        let mut groups = Groups::of(sightings, &triage);
        let comparison = self.unless_set_aside(groups.compare(&self.request.compared))?.flatten();
        Ok(GroupReport::new(groups, comparison, unread))
    }

    fn sightings(&self, path: &Path) -> Result<Sightings> {
        self.shelved(&self.cache.retraced.sightings, path, || match self.cache.retraced.dump.get(path) {
            Some(open) => Sightings::of(path, &open),
            None if input::is_stream(path) => Sightings::of(path, &*self.open_dump(path)?),
            None => Sightings::of(path, &self.read_dump(path)?),
        })
    }

    fn open_dump(&self, path: &Path) -> Result<Arc<Dump>> {
        let is_piped = input::is_stream(path);
        let shelf = if is_piped { &self.cache.retraced.piped } else { &self.cache.retraced.dump };
        if let Some(open) = shelf.get(path) {
            return Ok(open);
        }
        let dump = Arc::new(self.read_dump(path)?);
        if is_piped {
            shelf.put(path, dump.clone())
        } else {
            shelf.put_alone(path, dump.clone())
        }
        Ok(dump)
    }

    /// Reads a file that holds an ANR, perhaps without stacks, or a console's counts, then retraces and symbolicates it.
    fn read_dump(&self, path: &Path) -> Result<Dump> {
        let mappings = self.mappings()?;
        let mut merger = Merger::default();
        let mut is_blank = true;
        let mut leak_trace = None;
        let unread = input::for_each_text(path, |text| {
            is_blank &= text.trim_ascii().is_empty();
            merger.absorb(anr::parse(text));
            if !merger.has_entries() && leak_trace.is_none() {
                leak_trace = input::leak_trace::recognise(text);
            }
        })?;
        let mut dump = merger.finish();
        if dump.entries.is_empty() && dump.issues.is_empty() {
            if let Some(error) = unread.into_iter().next() {
                return Err(error);
            }
            return Err(leak_trace.unwrap_or_else(|| why_no_anr(&dump, is_blank)).in_file(input::name_of(path)));
        }
        for error in unread {
            self.set_aside(error);
        }
        anr::retrace::apply(&mut dump, mappings)?;
        mappings.check_whole()?;
        anr::symbolicate::apply(&mut dump, self.symbols()?)?;
        Ok(dump)
    }
}

fn why_no_anr(dump: &Dump, is_blank: bool) -> Error {
    match &dump.mistake {
        Some(Mistake::BrokenJson(fault)) => Error::new(
            format!("it looks like a console's reply or event, but its JSON is broken ({fault})"),
            "Download it again, whole.",
        ),
        Some(Mistake::LaterPull(version)) => {
            Error::new(format!("it has version {version}, from a later release"), "Update defrost.")
        }
        Some(Mistake::Crash(class)) => Error::new(
            format!("it holds a crash ({class}), and nothing in it announces a thread or an ANR"),
            "If this is main's stack in a freeze, delete the exception's own line.",
        ),
        None if is_blank => Error::new("it holds no text", anr::HOW_TO_GET_STACKS),
        None => Error::new("nothing in it announces a thread or an ANR", anr::HOW_TO_GET_STACKS),
    }
}

fn scene_of<'a>(path: &Path, dump: &'a Dump, choice: &Choice) -> Result<Scene<'a>> {
    if dump.entries.is_empty() {
        let remedy = "Pass it to `defrost group` together with their reports.";
        return Err(
            Error::new("it holds the counts of issues, and no report of one", remedy).in_file(input::name_of(path))
        );
    }
    Scene::new(dump, choice).map_err(|error| error.in_file(input::name_of(path)))
}
