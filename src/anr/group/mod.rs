//! Many ANRs, grouped by their fingerprints.

mod callers;
mod counts;
mod releases;
mod sighting;
mod spread;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use counts::{Issues, Share};
pub use releases::{Change, Compared, Comparison, Shift};
use serde::Serialize;
pub use sighting::{Member, Sighting, Sightings};
use spread::Everywhere;
pub use spread::{Spread, StandOut, Tally, VersionCount};

use super::console::{Console, Issue};
use super::triage::{Decision, Triage};
use super::verdict::Cause;
use crate::base::text::Prose;
use crate::code::version::VersionNames;

pub struct Groups {
    /// The one with the most events first.
    pub groups: Vec<Group>,
    pub issues: Issues,
    pub names: VersionNames,
}

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub fingerprint: String,
    pub cause: Cause,
    pub summary: Prose,
    /// The culprit's function in the example.
    pub at: Option<String>,
    /// Of reports.
    pub count: usize,
    /// The ANRs that those stand for.
    pub events: u64,
    pub is_estimate: bool,
    /// Percent of all events.
    pub share: f64,
    pub change: Option<Change>,
    pub shift: Option<Shift>,
    #[serde(flatten)]
    pub decision: Decision,
    /// Other fingerprints that were said to be the same as this one.
    pub includes: Vec<String>,
    pub regression: bool,
    /// Its versions from `fixed_in` on.
    pub returned_in: Vec<String>,
    /// No version of its reports can be compared with `fixed_in`.
    #[serde(skip)]
    pub is_fix_unchecked: bool,
    pub issues: Vec<IssueLink>,
    #[serde(flatten)]
    pub spread: Spread,
    pub example: Member,
    pub files: Vec<String>,
    /// The example first.
    #[serde(skip)]
    pub members: Vec<Member>,
}

/// A console's issue with samples in a group. The counts are of the whole issue.
#[derive(Clone, Debug, Serialize)]
pub struct IssueLink {
    pub console: Console,
    pub id: String,
    pub link: Option<String>,
    pub events: Option<u64>,
    pub users: Option<u64>,
    /// In this group.
    pub samples: usize,
}

/// What each group is held against.
struct Whole<'a> {
    events: f64,
    everywhere: Everywhere,
    issues: &'a Issues,
    names: &'a VersionNames,
    triage: &'a Triage,
}

impl Groups {
    pub fn of(Sightings { mut anrs, issues }: Sightings, triage: &Triage) -> Self {
        let issues = Issues::latest(issues);
        issues.weigh(&mut anrs);
        let members = || anrs.iter().map(|sighting| &sighting.member);
        let stated: BTreeSet<_> = members().filter_map(|member| member.version.as_deref()).collect();
        let names = VersionNames::of(stated);
        let events = members().map(|member| member.weight).sum();
        let whole = Whole { events, everywhere: Everywhere::of(members()), issues: &issues, names: &names, triage };
        let mut alike: BTreeMap<String, Vec<Sighting>> = BTreeMap::new();
        for sighting in anrs {
            alike.entry(triage.leader(&sighting.fingerprint).to_owned()).or_default().push(sighting);
        }
        let mut groups: Vec<_> =
            alike.into_iter().map(|(leader, sightings)| Group::of(leader, sightings, &whole)).collect();
        groups.sort_by_key(|group| (Reverse(group.events), group.cause));
        Self { groups, issues, names }
    }

    /// Those that were counted, and of which no sample is among the reports.
    pub fn unsampled(&self) -> Vec<&Issue> {
        let sampled = counts::by_issue(self.groups.iter().flat_map(|group| &group.members));
        self.issues.all().filter(|issue| !sampled.contains_key(&issue.key())).collect()
    }
}

impl Group {
    fn of(fingerprint: String, mut sightings: Vec<Sighting>, whole: &Whole) -> Self {
        let mut files: Vec<_> = sightings.iter().map(|sighting| sighting.member.file.clone()).collect();
        files.dedup();
        put_example_first(&mut sightings, &fingerprint, whole.names);
        let others: BTreeSet<_> = sightings.iter().map(|it| &it.fingerprint).filter(|it| **it != fingerprint).collect();
        let includes = others.into_iter().cloned().collect();
        let routes: Vec<_> = sightings.iter_mut().map(|sighting| std::mem::take(&mut sighting.routes)).collect();
        let Sighting { cause, summary, at, member: example, .. } = sightings[0].clone();
        let members: Vec<_> = sightings.into_iter().map(|sighting| sighting.member).collect();
        let events = Share { part: members.iter().map(|member| member.weight).sum(), whole: whole.events };
        let issues = issue_links(&members, whole.issues);
        let mut group = Self {
            cause,
            summary,
            at,
            count: members.len(),
            events: events.part.round() as u64,
            is_estimate: issues.iter().any(|issue| issue.events.is_some()),
            share: events.percent(),
            change: None,
            shift: None,
            decision: whole.triage.0.get(&fingerprint).cloned().unwrap_or_default(),
            includes,
            regression: false,
            returned_in: Vec::new(),
            is_fix_unchecked: false,
            issues,
            spread: Spread::of(&members, callers::of_each(&routes), &whole.everywhere),
            fingerprint,
            example,
            files,
            members,
        };
        group.check_fix(whole.names);
        group
    }

    fn check_fix(&mut self, names: &VersionNames) {
        let Some(fixed_in) = self.decision.fixed_in.as_deref().map(|text| names.complete(text)) else { return };
        let versions = || self.spread.versions.iter().filter_map(|it| it.version.as_ref());
        self.returned_in = versions().filter(|it| names.complete(it).is_at_least(&fixed_in)).cloned().collect();
        self.regression = !self.returned_in.is_empty();
        self.is_fix_unchecked = versions().all(|it| names.complete(it).compare(&fixed_in).is_none());
    }

    pub fn has(&self, fingerprint: &str) -> bool {
        self.fingerprint == fingerprint || self.includes.iter().any(|other| other == fingerprint)
    }
}

/// The first report of the newest version, whose source is nearest to today's.
fn put_example_first(sightings: &mut [Sighting], fingerprint: &str, names: &VersionNames) {
    let merit = |sighting: &Sighting| {
        let version = sighting.member.version.as_deref().map(|text| names.complete(text).sort_key());
        (sighting.fingerprint == fingerprint, version)
    };
    let best = (0..sightings.len()).min_by_key(|&at| Reverse(merit(&sightings[at])));
    sightings[..=best.unwrap_or(0)].rotate_right(1);
}

/// The largest first.
fn issue_links(members: &[Member], issues: &Issues) -> Vec<IssueLink> {
    let link = |(key @ (console, id), samples): (counts::IssueKey, Vec<&Member>)| {
        let issue = issues.get(key);
        IssueLink {
            console,
            id: id.to_owned(),
            link: issue.and_then(|issue| issue.link.clone()).or(samples[0].link.clone()),
            events: issue.and_then(|issue| issue.events),
            users: issue.and_then(|issue| issue.users),
            samples: samples.len(),
        }
    };
    let mut links: Vec<_> = counts::by_issue(members.iter()).into_iter().map(link).collect();
    links.sort_by_cached_key(|link| (Reverse(link.events), link.console, link.id.clone()));
    links
}
