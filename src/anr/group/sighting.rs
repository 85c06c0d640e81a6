//! All that is kept of an ANR once its file has been read.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::callers::Routes;
use crate::anr::console::{Issue, Sample};
use crate::anr::model::{Dump, Facts};
use crate::anr::scene::{Choice, Scene};
use crate::anr::verdict::{self, Cause, Verdict};
use crate::base::error::{Error, Result};
use crate::base::text::Prose;
use crate::code::os;
use crate::input;

/// What one file gives.
#[derive(Clone, Default)]
pub struct Sightings {
    pub anrs: Vec<Sighting>,
    pub issues: Vec<Issue>,
}

#[derive(Clone)]
pub struct Sighting {
    pub(super) fingerprint: String,
    pub(super) cause: Cause,
    pub(super) summary: Prose,
    /// The culprit's function.
    pub(super) at: Option<String>,
    pub(super) routes: Routes,
    pub(super) member: Member,
}

#[derive(Clone, Debug, Serialize)]
pub struct Member {
    pub file: String,
    /// From 1, as `--entry` takes it.
    pub entry: usize,
    pub application: Option<String>,
    pub version: Option<String>,
    pub device: Option<String>,
    pub vendor: Option<String>,
    pub os: Option<String>,
    pub day: Option<String>,
    pub link: Option<String>,
    #[serde(skip)]
    pub sample: Option<Sample>,
    /// How many ANRs it stands for.
    #[serde(skip)]
    pub weight: f64,
    #[serde(skip)]
    pub path: PathBuf,
}

impl Sightings {
    pub fn add(&mut self, other: Self) {
        self.anrs.extend(other.anrs);
        self.issues.extend(other.issues);
    }

    pub fn of(path: &Path, dump: &Dump) -> Result<Self> {
        let mut anrs = Vec::new();
        for (entry, number) in dump.entries.iter().zip(1..) {
            if !entry.is_only_a_moment {
                anrs.push(Sighting::of(path, &Scene::new(dump, &Choice { entry: Some(number), process: None })?));
            }
        }
        if anrs.is_empty() && dump.issues.is_empty() {
            let remedy = "`defrost anr` reads the stacks of the moment it was taken.";
            return Err(Error::new("the bugreport records no ANR", remedy));
        }
        Ok(Self { anrs, issues: dump.issues.clone() })
    }
}

impl Sighting {
    fn of(path: &Path, scene: &Scene) -> Self {
        let Verdict { fingerprint, cause, summary, culprit, .. } = verdict::headline(scene);
        let culprit = culprit.map(|ix| scene.thread(ix));
        let at = culprit.and_then(|thread| Some(thread.frames[scene.focus(thread).line_to_change()?].as_written()));
        Self { fingerprint, cause, summary, at, routes: Routes::of(scene, culprit), member: Member::of(path, scene) }
    }
}

impl Member {
    fn of(path: &Path, scene: &Scene) -> Self {
        let Facts { version, device, vendor, os, build, time, sample, .. } = &scene.entry.facts;
        let build = build.as_deref().and_then(BuildFingerprint::parse);
        Self {
            file: input::name_of(path),
            entry: scene.entry_index + 1,
            application: scene.application.map(str::to_owned),
            version: version.clone(),
            device: device.as_deref().or(build.map(|build| build.device)).map(str::to_owned),
            // One console says `Samsung`, and another `samsung`.
            vendor: vendor.as_deref().or(build.map(|build| build.brand)).map(str::to_lowercase),
            os: os.clone().or(build.map(|build| os::of_release(build.release))),
            day: time.as_deref().or(scene.snapshot.time.as_deref()).and_then(day),
            link: sample.as_ref().and_then(|sample| sample.link.clone()),
            sample: sample.clone(),
            weight: 1.0,
            path: path.to_owned(),
        }
    }

    pub fn is(&self, path: &Path, entry: usize) -> bool {
        self.path == path && self.entry == entry
    }

    /// What opens this one of its file's ANRs.
    pub fn choice(&self) -> Choice {
        Choice { entry: Some(self.entry), process: None }
    }
}

/// `brand/product/device:release/id/…`.
#[derive(Clone, Copy)]
struct BuildFingerprint<'a> {
    brand: &'a str,
    device: &'a str,
    release: &'a str,
}

impl<'a> BuildFingerprint<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (hardware, software) = text.split_once(':')?;
        let (brand, rest) = hardware.split_once('/')?;
        Some(Self { brand, device: rest.split_once('/')?.1, release: software.split_once('/')?.0 })
    }
}

/// From `2026-03-09…`, Crashlytics's `Mon Mar 09 2026 08:41:22 GMT+0100`, or Sentry's seconds since 1970.
fn day(time: &str) -> Option<String> {
    let iso = time.get(..10).filter(|start| start.contains('-')).and_then(|start| start.parse().ok());
    let in_words = || jiff::civil::Date::strptime("%b %d %Y", time.get(4..15)?).ok();
    let since_1970 = || {
        let moment = jiff::Timestamp::from_second(time.split('.').next()?.parse().ok()?).ok()?;
        Some(jiff::tz::Offset::UTC.to_datetime(moment).date())
    };
    iso.or_else(in_words).or_else(since_1970).map(|date| date.to_string())
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_consoles_time_gives_its_day() {
        for time in
            ["2026-03-09T08:00:00Z", "2026-03-09 08:41:22+0000", "Mon Mar 09 2026 08:41:22 GMT+0100", "1773045682.1"]
        {
            assert_eq!(super::day(time).as_deref(), Some("2026-03-09"), "{time}");
        }
        assert_eq!(super::day("03-09 08:41:22.118"), None);
    }
}
