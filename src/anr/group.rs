//! Many ANRs, grouped by their fingerprints.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::model::Dump;
use super::scene::{Choice, Scene};
use super::verdict::{self, Cause, Verdict};
use crate::base::error::{Error, Result};
use crate::base::text::Prose;
use crate::input;

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub fingerprint: String,
    pub cause: Cause,
    pub summary: Prose,
    pub count: usize,
    /// Percent of all the ANRs.
    pub share: f64,
    pub versions: Vec<VersionCount>,
    pub example: Member,
    pub files: Vec<String>,
    #[serde(skip)]
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, Serialize)]
pub struct VersionCount {
    pub version: Option<String>,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Member {
    pub file: String,
    /// From 1, as `--entry` takes it.
    pub entry: usize,
    pub application: Option<String>,
    pub version: Option<String>,
    #[serde(skip)]
    pub path: PathBuf,
}

/// All that is kept of an ANR once its file has been read.
#[derive(Clone)]
pub struct Sighting {
    fingerprint: String,
    cause: Cause,
    summary: Prose,
    member: Member,
}

/// One for each ANR of a file.
pub fn sightings(path: &Path, dump: &Dump) -> Result<Vec<Sighting>> {
    let mut found = Vec::new();
    for (entry, number) in dump.entries.iter().zip(1..) {
        if entry.is_only_a_moment {
            continue;
        }
        let scene = Scene::new(dump, &Choice { entry: Some(number), process: None })?;
        let Verdict { fingerprint, cause, summary, .. } = verdict::headline(&scene);
        let member = Member {
            file: input::name_of(path),
            entry: number,
            application: scene.application.map(str::to_owned),
            version: entry.facts.version.clone(),
            path: path.to_owned(),
        };
        found.push(Sighting { fingerprint, cause, summary, member });
    }
    if found.is_empty() {
        let remedy = "`defrost anr` reads the stacks of the moment it was taken.";
        return Err(Error::new("the bugreport records no ANR", remedy));
    }
    Ok(found)
}

/// The largest group first.
pub fn by_fingerprint(sightings: Vec<Sighting>) -> Vec<Group> {
    let total = sightings.len();
    let mut alike: HashMap<String, Vec<Sighting>> = HashMap::new();
    for sighting in sightings {
        alike.entry(sighting.fingerprint.clone()).or_default().push(sighting);
    }
    let mut groups: Vec<_> = alike.into_values().map(|sightings| Group::of(sightings, total)).collect();
    groups.sort_by_cached_key(|group| (Reverse(group.count), group.cause, group.fingerprint.clone()));
    groups
}

impl Member {
    /// What opens this one of its file's ANRs.
    pub fn choice(&self) -> Choice {
        Choice { entry: Some(self.entry), process: None }
    }
}

impl Group {
    fn of(sightings: Vec<Sighting>, total: usize) -> Self {
        let Sighting { fingerprint, cause, summary, member: example } = sightings[0].clone();
        let members: Vec<_> = sightings.into_iter().map(|sighting| sighting.member).collect();
        let mut by_version: BTreeMap<Option<String>, usize> = BTreeMap::new();
        for member in &members {
            *by_version.entry(member.version.clone()).or_default() += 1;
        }
        let mut versions: Vec<_> =
            by_version.into_iter().map(|(version, count)| VersionCount { version, count }).collect();
        versions.sort_by_key(|it| Reverse(it.count));
        let mut files: Vec<_> = members.iter().map(|member| member.file.clone()).collect();
        files.dedup();
        let count = members.len();
        let share = (1000.0 * count as f64 / total as f64).round() / 10.0;
        Self { fingerprint, cause, summary, count, share, versions, example, files, members }
    }
}
