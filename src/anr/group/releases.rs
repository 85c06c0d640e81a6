//! What one release changed against an earlier one: each group's share of the ANRs of either.

use std::collections::BTreeSet;

use serde::Serialize;

use super::counts::{self, ONE_IN_20, ONE_IN_40, Share};
use super::{Group, Groups, Member};
use crate::anr::console::Issue;
use crate::base::error::{Error, Result};
use crate::base::text::listing;
use crate::code::version::{Version, VersionNames};

/// With a console's counts nearly any difference is beyond chance. One share must also be this many times the other.
const LEAST_RATIO: f64 = 1.25;

/// The versions to compare, as the user typed them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Compared {
    pub baseline: Option<String>,
    /// In place of the newest.
    pub release: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    New,
    Worse,
    Better,
    Gone,
    Same,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub baseline: Release,
    pub release: Release,
}

#[derive(Clone, Debug, Serialize)]
pub struct Release {
    pub version: String,
    pub events: u64,
}

/// One group in the two releases. Shares are percent of each release's ANRs.
#[derive(Clone, Debug, Serialize)]
pub struct Shift {
    pub baseline_events: u64,
    pub baseline_share: f64,
    pub release_events: u64,
    pub release_share: f64,
    /// The shares differ, but no more than chance would make them.
    pub too_few_to_tell: bool,
}

/// For the baseline, then for the release.
type Pair = [f64; 2];

/// A group's events in the two releases.
#[derive(Default)]
struct Estimate {
    events: Pair,
    /// How many observations that split rests on: events that a console counted, or else reports.
    observations: f64,
    /// A console has seen it as early as the baseline, whatever its samples show.
    was_there_before: bool,
}

struct Releases<'a> {
    names: &'a VersionNames,
    pair: [Version; 2],
}

impl Groups {
    /// Those of the reports and those that a console has counted, the newest first.
    pub fn versions(&self) -> Vec<Version> {
        let stated = self.groups.iter().flat_map(|group| &group.spread.versions).filter_map(|it| it.version.as_ref());
        let counted = self.issues.all().flat_map(|issue| &issue.by_version).filter(|(_, events)| **events > 0);
        let texts: BTreeSet<_> = stated.chain(counted.map(|(version, _)| version)).collect();
        let mut versions: Vec<_> = texts.into_iter().map(|text| self.names.complete(text)).collect();
        versions.sort_by_cached_key(|version| std::cmp::Reverse(version.sort_key()));
        versions.dedup();
        versions
    }

    /// Gives each group its change. `None` without a baseline.
    pub fn compare(&mut self, wanted: &Compared) -> Result<Option<Comparison>> {
        let Some(baseline) = &wanted.baseline else { return Ok(None) };
        let releases = Releases { names: &self.names, pair: self.choose(baseline, wanted.release.as_deref())? };
        let estimates = releases.estimates(self);
        let totals: Pair = [0, 1].map(|side| estimates.iter().map(|estimate| estimate.events[side]).sum());
        let [baseline, release] = [0, 1]
            .map(|side| Release { version: releases.pair[side].to_string(), events: totals[side].round() as u64 });
        for (group, estimate) in self.groups.iter_mut().zip(estimates) {
            let (change, shift) = estimate.against(totals);
            group.change = Some(change);
            group.shift = Some(shift);
        }
        Ok(Some(Comparison { baseline, release }))
    }

    fn choose(&self, baseline: &str, release: Option<&str>) -> Result<[Version; 2]> {
        let known = self.versions();
        let refusal = |cause: String| match known.len() {
            0 => Error::new(cause, "No report states its version. `defrost pull` fetches reports that do."),
            _ => Error::new(cause, format!("The reports are of {}.", listing(&known, 12))),
        };
        let named = |text: &str| {
            let wanted = self.names.complete(text);
            let is_known = known.iter().any(|version| version.is(&wanted));
            if is_known { Ok(wanted) } else { Err(refusal(format!("no report is of version {text}"))) }
        };
        let baseline = named(baseline)?;
        let release = match release {
            Some(text) => named(text)?,
            None => known.iter().fold(&baseline, |newest, it| if it.is_at_least(newest) { it } else { newest }).clone(),
        };
        if release.is(&baseline) {
            return Err(refusal(format!("there is no newer release to compare {baseline} with")));
        }
        // One release may have a code for each ABI.
        let has_other_codes =
            |version: &Version| known.iter().any(|it| it.name == version.name && it.code != version.code);
        let are_named_apart = baseline.name.is_some() && release.name.is_some() && baseline.name != release.name;
        let whole = |version: Version| {
            if are_named_apart && has_other_codes(&version) { Version { code: None, ..version } } else { version }
        };
        Ok([baseline, release].map(whole))
    }
}

impl Releases<'_> {
    fn side(&self, version: Option<&str>) -> Option<usize> {
        let version = self.names.complete(version?);
        self.pair.iter().position(|release| release.is(&version))
    }

    fn sum<'m>(&self, members: impl IntoIterator<Item = &'m Member>, worth: fn(&Member) -> f64) -> Pair {
        let mut sums = [0.0; 2];
        for member in members {
            if let Some(side) = self.side(member.version.as_deref()) {
                sums[side] += worth(member);
            }
        }
        sums
    }

    fn estimates(&self, all: &Groups) -> Vec<Estimate> {
        let samples = counts::by_issue(all.groups.iter().flat_map(|group| &group.members));
        let estimate = |group: &Group| {
            let mut estimate = Estimate::default();
            self.add_reports(
                &mut estimate,
                &group.members.iter().filter(|it| it.issue().is_none()).collect::<Vec<_>>(),
            );
            for (key, own) in counts::by_issue(group.members.iter()) {
                match all.issues.get(key) {
                    Some(issue) => self.add_issue(&mut estimate, issue, &own, &samples[&key]),
                    None => self.add_reports(&mut estimate, &own),
                }
            }
            estimate
        };
        all.groups.iter().map(estimate).collect()
    }

    fn add_reports(&self, estimate: &mut Estimate, reports: &[&Member]) {
        let observed = self.sum(reports.iter().copied(), |_| 1.0);
        estimate.add(self.sum(reports.iter().copied(), |member| member.weight), observed[0] + observed[1]);
    }

    /// `own` are the group's among `all` the samples of the issue.
    fn add_issue(&self, estimate: &mut Estimate, issue: &Issue, own: &[&Member], all: &[&Member]) {
        let is_all_ours = own.len() == all.len();
        let Some(counted) = self.counted(issue, all) else {
            let first = issue.first_version.as_deref().map(|first| self.names.complete(first));
            estimate.was_there_before |= is_all_ours && first.is_some_and(|first| self.pair[0].is_at_least(&first));
            return self.add_reports(estimate, own);
        };
        let own_in = self.sum(own.iter().copied(), |_| 1.0);
        let all_in = self.sum(all.iter().copied(), |_| 1.0);
        let overall = own.len() as f64 / all.len() as f64;
        let ours = |side: usize| if all_in[side] > 0.0 { own_in[side] / all_in[side] } else { overall };
        let events = [0, 1].map(|side| counted[side] * ours(side));
        // How an issue divides among several groups is known only from its samples.
        let observed = if is_all_ours || counted.contains(&0.0) { events } else { own_in };
        estimate.add(events, observed[0] + observed[1]);
    }

    /// The issue's events in each release, where the console has said.
    fn counted(&self, issue: &Issue, samples: &[&Member]) -> Option<Pair> {
        let sampled = self.sum(samples.iter().copied(), |_| 1.0);
        let count = |side: usize| {
            let of_release = issue.by_version.iter().filter(|(version, _)| self.side(Some(version)) == Some(side));
            let events = of_release.map(|(_, events)| *events as f64).reduce(|sum, events| sum + events)?;
            // A sample of an earlier pull may be of a release that the latest period no longer has.
            Some(events.max(sampled[side]))
        };
        if let (Some(before), Some(after)) = (count(0), count(1)) {
            return Some([before, after]);
        }
        let is_only_in = |side, edge: &Option<String>| {
            let mut versions = samples.iter().map(|sample| &sample.version).chain([edge]);
            versions.all(|version| self.side(version.as_deref()) == Some(side))
        };
        let events = issue.events? as f64;
        if is_only_in(1, &issue.first_version) {
            return Some([0.0, events]);
        }
        is_only_in(0, &issue.last_version).then_some([events, 0.0])
    }
}

impl Estimate {
    fn add(&mut self, events: Pair, observations: f64) {
        self.events = [0, 1].map(|side| self.events[side] + events[side]);
        self.observations += observations;
    }

    fn against(&self, totals: Pair) -> (Change, Shift) {
        let [before, after] = [0, 1].map(|side| Share { part: self.events[side], whole: totals[side] });
        let scale = self.observations / (before.part + after.part).max(1.0);
        let (seeming, needed) = if before.part == 0.0 && after.part > 0.0 && !self.was_there_before {
            (Change::New, ONE_IN_20)
        } else if before.part > 0.0 && after.part == 0.0 {
            (Change::Gone, ONE_IN_20)
        } else if after.fraction() > LEAST_RATIO * before.fraction() {
            (Change::Worse, ONE_IN_40)
        } else if before.fraction() > LEAST_RATIO * after.fraction() {
            (Change::Better, ONE_IN_40)
        } else {
            (Change::Same, 0.0)
        };
        let is_supported = before.scaled(scale).distance(after.scaled(scale)) >= needed;
        let shift = Shift {
            baseline_events: before.part.round() as u64,
            baseline_share: before.percent(),
            release_events: after.part.round() as u64,
            release_share: after.percent(),
            too_few_to_tell: !is_supported,
        };
        (if is_supported { seeming } else { Change::Same }, shift)
    }
}
