//! The folder that a pull fills.
//!
//! A sample's file is never rewritten, because notes are kept under its hash. Counts that have changed since go into
//! one file for the console.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::anr::console::saved::{Saved, SavedSample};
use crate::anr::console::{Console, Issue};
use crate::anr::model::Mistake;
use crate::base::error::{Error, Result};
use crate::base::{files, interrupts};
use crate::input;

pub struct Folder {
    pub path: PathBuf,
    /// By this pull.
    pub written: Vec<PathBuf>,
    console: Console,
    sample_ids: HashSet<String>,
    /// These two are by the issue's id.
    samples: BTreeMap<String, Vec<SavedSample>>,
    issues: BTreeMap<String, Issue>,
}

/// Sixteen hex digits.
pub(super) fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..8])
}

impl Folder {
    /// Reads what earlier pulls have left. The folder is made with its first file.
    pub fn open(path: PathBuf, console: Console) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(Error::new("it is no folder", "Name a folder to pull into.").in_file(path.display()));
        }
        let mut earlier = input::expand(std::slice::from_ref(&path));
        earlier.retain(|file| input::file_name(file).starts_with(&format!("{console}-")) && file.is_file());
        let mut folder = Self {
            path,
            written: Vec::new(),
            console,
            sample_ids: HashSet::new(),
            samples: BTreeMap::new(),
            issues: BTreeMap::new(),
        };
        for file in earlier {
            if let Some(saved) = read(&file)? {
                folder.take_in(saved);
            }
        }
        Ok(folder)
    }

    fn take_in(&mut self, Saved { issues, sample, .. }: Saved) {
        if let Some((mut sample, issue)) = sample.zip(issues.first()) {
            // Of a report, only its version is asked for again.
            if let Some(fields) = sample.report.as_object_mut() {
                fields.retain(|key, _| !["reportText", "threads", "entries"].contains(&key.as_str()));
            }
            self.sample_ids.insert(sample.id.clone());
            self.samples.entry(issue.id.clone()).or_default().push(sample);
        }
        for issue in issues {
            if self.issues.get(&issue.id).is_none_or(|known| known.recency() <= issue.recency()) {
                self.issues.insert(issue.id.clone(), issue);
            }
        }
    }

    pub(super) fn samples_of(&self, issue: &Issue) -> impl Iterator<Item = &SavedSample> {
        self.samples.get(&issue.id).into_iter().flatten()
    }

    pub fn sample_count(&self) -> usize {
        self.sample_ids.len()
    }

    /// It has all the samples that are wanted, and the issue has had no event since.
    pub(super) fn is_up_to_date(&self, issue: &Issue, wanted: usize) -> bool {
        let is_unchanged =
            self.issues.get(&issue.id).is_some_and(|known| known.events.is_some() && known.events == issue.events);
        is_unchanged && self.samples_of(issue).count() >= wanted
    }

    pub(super) fn save_sample(&mut self, issue: &Issue, sample: SavedSample) -> Result<()> {
        if self.sample_ids.contains(&sample.id) {
            return Ok(());
        }
        let of_issue: String = issue.id.chars().filter(char::is_ascii_alphanumeric).take(12).collect();
        let name = format!("{}-{of_issue}-{}.json", self.console, digest(&sample.id));
        self.write(&name, Saved::new(vec![issue.clone()], Some(sample)))
    }

    /// Unless the samples say as much already.
    pub(super) fn save_counts(&mut self, issues: &[Issue]) -> Result<()> {
        let figures = |issue: &Issue| (issue.events, issue.users, issue.by_version.clone());
        if issues.iter().all(|issue| self.issues.get(&issue.id).map(figures) == Some(figures(issue))) {
            return Ok(());
        }
        let mut all = self.issues.clone();
        all.extend(issues.iter().map(|issue| (issue.id.clone(), issue.clone())));
        self.write(&format!("{}-counts.json", self.console), Saved::new(all.into_values().collect(), None))
    }

    fn write(&mut self, name: &str, saved: Saved) -> Result<()> {
        let path = self.path.join(name);
        if path.is_symlink() || (path.exists() && read(&path)?.is_none()) {
            let remedy = "Move it away, or pull into another folder.";
            return Err(Error::new("it is in the way, and is no whole file of a pull", remedy).in_file(path.display()));
        }
        let _held = interrupts::hold();
        files::create_folder(&self.path)?;
        files::write_json(&path, &saved)?;
        self.written.push(path);
        self.take_in(saved);
        Ok(())
    }
}

/// `None` for a file that is not ours.
fn read(path: &Path) -> Result<Option<Saved>> {
    let Ok(json) = serde_json::from_str(&input::read_text(path)?) else { return Ok(None) };
    match Saved::read(&json) {
        Err(Mistake::LaterPull(version)) => {
            let cause = format!("it has version {version}, from a later release");
            Err(Error::new(cause, "Update defrost, or pull into another folder.").in_file(path.display()))
        }
        read => Ok(read.ok()),
    }
}
