//! Fetching the top ANR issues of a period from a console, with a few samples of each. Every call only reads.

mod address;
mod client;
mod crashlytics;
mod folder;
mod google;
mod play;
mod sentry;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use client::{Call, Client};
pub use crashlytics::Crashlytics;
pub use folder::Folder;
use jiff::Timestamp;
pub use play::Play;
pub use sentry::Sentry;
use serde_json::Value;

use crate::anr::console::saved::SavedSample;
use crate::anr::console::{Console, Issue, Period};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::counted;
use crate::code::version::Version;

/// Each takes a listing of its own.
const MOST_VERSIONS: usize = 8;
const MOST_ISSUES_OF_A_VERSION: usize = 1000;

pub struct Wanted {
    pub until: Timestamp,
    pub days: u32,
    pub issues: usize,
    pub samples: usize,
    /// For each call.
    pub deadline: Duration,
}

/// What differs from one console to the next.
pub trait Service {
    fn console(&self) -> Console;

    /// Reads the address and the credentials from the environment.
    fn connect(&self, deadline: Duration, progress: &Progress) -> Result<Client>;

    /// The largest first, of one version or of all.
    fn issues(&self, wanted: &Wanted, version: Option<&str>, most: usize) -> Call;

    fn issue(&self, json: &Value) -> Option<Issue>;

    fn samples(&self, wanted: &Wanted, issue: &Issue) -> Call;

    /// Only the fields that we read. The rest may be about a person.
    fn sample(&self, issue: &Issue, report: &Value) -> SavedSample;

    /// The versions that an issue or its sample names, as [`Self::issues`] takes them.
    fn versions(&self, issue: &Issue, sample: &SavedSample) -> Vec<String>;
}

impl Wanted {
    fn from(&self) -> Timestamp {
        self.until - jiff::SignedDuration::from_hours(24 * i64::from(self.days))
    }
}

struct Pull<'a> {
    service: &'a dyn Service,
    client: Client,
    wanted: &'a Wanted,
    progress: &'a Progress,
}

/// Each sample is saved as it arrives, so the next pull goes on from where this one ended. Returns the issues.
pub fn pull(service: &dyn Service, wanted: &Wanted, folder: &mut Folder, progress: &Progress) -> Result<Vec<Issue>> {
    let pull = Pull { service, client: service.connect(wanted.deadline, progress)?, wanted, progress };
    progress.step(&format!("Asking {} for its top ANRs", service.console().name()))?;
    let mut issues = pull.issues(None, wanted.issues)?;
    // A quota that ends every pull early must not always go on the same issues.
    issues.sort_by_key(|issue| folder.samples_of(issue).next().is_some());
    for (issue, number) in issues.iter().zip(1..) {
        progress.step(&format!("Fetching samples of issue {number} of {}", issues.len()))?;
        if !folder.is_up_to_date(issue, wanted.samples) {
            pull.samples(issue, folder)?;
        }
    }
    if let Err(error) = pull.count_by_version(&mut issues, folder) {
        progress.announce(&format!("{error} Releases will be compared by their samples alone."));
    }
    folder.save_counts(&issues)?;
    Ok(issues)
}

impl Pull<'_> {
    fn issues(&self, version: Option<&str>, most: usize) -> Result<Vec<Issue>> {
        let counted = Some(Period { pulled_at: format!("{:.3}", self.wanted.until), days: self.wanted.days });
        let mut issues: Vec<Issue> = Vec::new();
        self.client.for_each(&self.service.issues(self.wanted, version, most), self.progress, |json| {
            // An issue that moves down the ranking while we page comes twice.
            let issue = self.service.issue(json).filter(|issue| issues.iter().all(|known| known.id != issue.id));
            issues.extend(issue.map(|issue| Issue { counted: counted.clone(), ..issue }));
            Ok(issues.len() < most)
        })?;
        Ok(issues)
    }

    fn samples(&self, issue: &Issue, folder: &mut Folder) -> Result<()> {
        let mut seen = BTreeSet::new();
        self.client.for_each(&self.service.samples(self.wanted, issue), self.progress, |report| {
            let sample = self.service.sample(issue, report);
            if sample.entry(issue).is_ok() {
                seen.insert(sample.id.clone());
                folder.save_sample(issue, sample)?;
            }
            Ok(seen.len() < self.wanted.samples)
        })
    }

    /// A few samples say little about which release an issue is in. The console knows.
    fn count_by_version(&self, issues: &mut [Issue], folder: &Folder) -> Result<()> {
        let named = |issue| folder.samples_of(issue).flat_map(move |sample| self.service.versions(issue, sample));
        let mut versions = Vec::from_iter(issues.iter().flat_map(named).collect::<BTreeSet<_>>());
        if versions.len() < 2 {
            return Ok(());
        }
        versions.sort_by_cached_key(|version| Reverse(Version::parse(version).sort_key()));
        versions.truncate(MOST_VERSIONS);
        self.progress.step(&format!("Asking for the counts of {}", counted(versions.len(), "version")))?;
        let mut with_counts = issues.to_vec();
        for version in versions {
            let listed = self.issues(Some(&version), MOST_ISSUES_OF_A_VERSION)?;
            let events: HashMap<_, _> = listed.into_iter().filter_map(|it| Some((it.id, it.events?))).collect();
            for issue in &mut with_counts {
                issue.by_version.insert(version.clone(), events.get(&issue.id).copied().unwrap_or(0));
            }
        }
        if add_up(&with_counts) {
            issues.clone_from_slice(&with_counts);
        }
        Ok(())
    }
}

/// A server that does not know the filter answers with every event each time, or with none. More arrive while we ask.
fn add_up(issues: &[Issue]) -> bool {
    let whole: f64 = issues.iter().filter_map(|issue| issue.events).map(|events| events as f64).sum();
    let parts: f64 = issues.iter().flat_map(|issue| issue.by_version.values()).map(|&events| events as f64).sum();
    parts > 0.0 && parts <= 1.25 * whole
}

/// For a report that the console gave no id.
fn id_of(id: Option<String>, report: &Value) -> String {
    id.unwrap_or_else(|| folder::digest(&report.to_string()))
}
