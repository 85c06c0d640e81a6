//! The file that `pull` writes: a sample with its issue's counts, or counts alone.
//!
//! A sample stays in its console's own shape, so that a later release may read more from it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Issue, Sample};
use crate::anr::line::structure;
use crate::anr::model::{Dump, Entry, Mistake};

const FORMAT: &str = "defrost-pull";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Saved {
    format: String,
    version: u64,
    /// With a sample there is one, which is the sample's.
    pub issues: Vec<Issue>,
    pub sample: Option<SavedSample>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedSample {
    pub id: String,
    pub link: Option<String>,
    pub package: Option<String>,
    pub report: Value,
}

impl Saved {
    pub fn new(issues: Vec<Issue>, sample: Option<SavedSample>) -> Self {
        Self { format: FORMAT.to_owned(), version: VERSION, issues, sample }
    }

    pub fn read(json: &Value) -> Result<Self, Mistake> {
        match json["version"].as_u64().filter(|_| is_one(json)) {
            Some(later) if later > VERSION => Err(Mistake::LaterPull(later)),
            _ => Self::deserialize(json).map_err(|error| Mistake::BrokenJson(error.to_string())),
        }
    }
}

impl SavedSample {
    pub fn entry(&self, issue: &Issue) -> Result<Entry, Mistake> {
        let mut entry = issue.console.read(&self.report)?;
        let facts = &mut entry.facts;
        facts.application = facts.application.take().or(self.package.clone());
        // Play gives the ANR's reason as the issue's title.
        let titled = issue.title.as_deref().and_then(structure::loose_reason);
        facts.reason = facts.reason.take().or(titled.map(str::to_owned));
        facts.sample = Some(Sample {
            console: issue.console,
            id: Some(self.id.clone()),
            issue: Some(issue.id.clone()),
            link: self.link.clone(),
        });
        Ok(entry)
    }
}

pub(super) fn is_one(json: &Value) -> bool {
    json["format"] == FORMAT
}

pub(super) fn add(json: &Value, dump: &mut Dump) {
    match Saved::read(json) {
        Ok(Saved { issues, sample, .. }) => {
            if let Some((sample, issue)) = sample.zip(issues.first()) {
                dump.add(sample.entry(issue));
            }
            dump.issues.extend(issues);
        }
        Err(mistake) => dump.mistake = Some(mistake),
    }
}
