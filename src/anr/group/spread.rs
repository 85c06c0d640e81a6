//! Where a group's ANRs happen: in which versions, on which devices, on which days, and from which callers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::Member;
use super::counts::{ONE_IN_200, Share};
use crate::code::version::Version;

/// A vendor or an OS level stands out if it has this much of a group, and this many times its share elsewhere.
const LEAST_SHARE: f64 = 0.5;
const LEAST_RATIO: f64 = 1.5;

/// Each list has the most frequent first, but for the days, which are in their order.
#[derive(Clone, Debug, Serialize)]
pub struct Spread {
    pub versions: Vec<VersionCount>,
    pub devices: Vec<Tally>,
    pub vendors: Vec<Tally>,
    pub os_levels: Vec<Tally>,
    pub days: Vec<Tally>,
    pub callers: Vec<Tally>,
    pub stands_out: Vec<StandOut>,
}

#[derive(Clone, Debug, Serialize)]
pub struct VersionCount {
    pub version: Option<String>,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Tally {
    pub name: String,
    /// Of reports.
    pub count: usize,
    /// Those that they stand for.
    pub events: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct StandOut {
    pub kind: Trait,
    pub name: String,
    /// Percent of the group's reports that state one, and of all other groups'.
    pub share: f64,
    pub share_elsewhere: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trait {
    Vendor,
    Os,
}

impl Trait {
    fn of(self, member: &Member) -> Option<&str> {
        match self {
            Self::Vendor => member.vendor.as_deref(),
            Self::Os => member.os.as_deref(),
        }
    }
}

/// Every report's vendor and OS level, to hold one group's against.
pub struct Everywhere([(Trait, Vec<Tally>); 2]);

impl Everywhere {
    pub fn of<'a>(members: impl Iterator<Item = &'a Member> + Clone) -> Self {
        Self([Trait::Vendor, Trait::Os].map(|kind| (kind, tally(members.clone().map(|it| (kind.of(it), it))))))
    }
}

impl Spread {
    /// `callers` has one for each member.
    pub fn of(members: &[Member], callers: Vec<Option<&str>>, everywhere: &Everywhere) -> Self {
        let by = |name: fn(&Member) -> Option<&str>| tally(members.iter().map(|member| (name(member), member)));
        let mut days = by(|member| member.day.as_deref());
        days.sort_by(|one, other| one.name.cmp(&other.name));
        Self {
            versions: versions(members),
            devices: by(|member| member.device.as_deref()),
            vendors: by(|member| member.vendor.as_deref()),
            os_levels: by(|member| member.os.as_deref()),
            days,
            callers: tally(callers.into_iter().zip(members)),
            stands_out: everywhere.0.iter().filter_map(|(kind, all)| stand_out(*kind, members, all)).collect(),
        }
    }
}

fn tally<'a>(named: impl Iterator<Item = (Option<&'a str>, &'a Member)>) -> Vec<Tally> {
    let mut sums: BTreeMap<&str, (usize, f64)> = BTreeMap::new();
    for (name, member) in named {
        let Some(name) = name else { continue };
        let (count, events) = sums.entry(name).or_default();
        *count += 1;
        *events += member.weight;
    }
    let rounded = |(name, (count, events)): (&str, (usize, f64))| Tally {
        name: name.to_owned(),
        count,
        events: events.round() as u64,
    };
    let mut tallies: Vec<_> = sums.into_iter().map(rounded).collect();
    tallies.sort_by_key(|tally| Reverse((tally.count, tally.events)));
    tallies
}

/// Of two that are as frequent, the newer comes first.
fn versions(members: &[Member]) -> Vec<VersionCount> {
    let mut counts: BTreeMap<&Option<String>, usize> = BTreeMap::new();
    for member in members {
        *counts.entry(&member.version).or_default() += 1;
    }
    let mut versions: Vec<_> =
        counts.into_iter().map(|(version, count)| VersionCount { version: version.clone(), count }).collect();
    versions
        .sort_by_cached_key(|it| Reverse((it.count, it.version.as_deref().map(|it| Version::parse(it).sort_key()))));
    versions
}

/// By reports and not by events: an issue's count says nothing more about its devices than its samples do.
fn stand_out(kind: Trait, members: &[Member], all: &[Tally]) -> Option<StandOut> {
    let own = tally(members.iter().map(|member| (kind.of(member), member)));
    let name = &own.first()?.name;
    let share = |tallies: &[Tally]| Share {
        part: tallies.iter().filter(|it| it.name == *name).map(|it| it.count as f64).sum(),
        whole: tallies.iter().map(|it| it.count as f64).sum(),
    };
    let here = share(&own);
    let all = share(all);
    let elsewhere = Share { part: all.part - here.part, whole: all.whole - here.whole };
    let is_large = here.fraction() >= LEAST_SHARE && here.fraction() >= LEAST_RATIO * elsewhere.fraction();
    let stands_out = is_large && here.distance(elsewhere) >= ONE_IN_200;
    stands_out.then(|| StandOut {
        kind,
        name: name.clone(),
        share: here.percent(),
        share_elsewhere: elsewhere.percent(),
    })
}
