//! What the consoles counted, and whether two shares differ by more than chance.

use std::collections::{BTreeMap, HashSet};

use super::{Member, Sighting};
use crate::anr::console::{Console, Issue};

pub type IssueKey<'a> = (Console, &'a str);

/// The latest counts of each issue.
pub struct Issues(BTreeMap<Console, BTreeMap<String, Issue>>);

impl Issues {
    pub fn latest(mut all: Vec<Issue>) -> Self {
        all.sort_by_cached_key(Issue::recency);
        let mut latest: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for issue in all {
            latest.entry(issue.console).or_default().insert(issue.id.clone(), issue);
        }
        Self(latest)
    }

    pub fn get(&self, (console, id): IssueKey) -> Option<&Issue> {
        self.0.get(&console)?.get(id)
    }

    pub fn all(&self) -> impl Iterator<Item = &Issue> {
        self.0.values().flat_map(BTreeMap::values)
    }

    /// Drops a sample that came twice, and shares each issue's events out among the rest.
    pub fn weigh(&self, sightings: &mut Vec<Sighting>) {
        let mut seen = HashSet::new();
        let id = |member: &Member| member.sample.as_ref().and_then(|sample| Some((sample.console, sample.id.clone()?)));
        sightings.retain(|sighting| id(&sighting.member).is_none_or(|id| seen.insert(id)));
        let samples = by_issue(sightings.iter().map(|sighting| &sighting.member));
        let weight = |sighting: &Sighting| {
            let key = sighting.member.issue()?;
            Some(self.get(key)?.events? as f64 / samples[&key].len() as f64)
        };
        let weights: Vec<_> = sightings.iter().map(weight).collect();
        for (sighting, weight) in sightings.iter_mut().zip(weights) {
            sighting.member.weight = weight.unwrap_or(1.0).max(1.0);
        }
    }
}

impl Member {
    pub fn issue(&self) -> Option<IssueKey<'_>> {
        let sample = self.sample.as_ref()?;
        Some((sample.console, sample.issue.as_deref()?))
    }
}

impl Issue {
    pub fn key(&self) -> IssueKey<'_> {
        (self.console, &self.id)
    }
}

pub fn by_issue<'a>(members: impl Iterator<Item = &'a Member>) -> BTreeMap<IssueKey<'a>, Vec<&'a Member>> {
    let mut samples: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for member in members {
        if let Some(key) = member.issue() {
            samples.entry(key).or_default().push(member);
        }
    }
    samples
}

/// So many of so many.
#[derive(Clone, Copy, Debug, Default)]
pub struct Share {
    pub part: f64,
    pub whole: f64,
}

/// Standard deviations that chance exceeds one time in 20, in 40 and in 200.
pub const ONE_IN_20: f64 = 1.645;
pub const ONE_IN_40: f64 = 1.96;
pub const ONE_IN_200: f64 = 2.576;
/// Below this, the approximation in [`Share::distance`] does not hold.
const FEWEST: f64 = 3.0;

impl Share {
    pub fn fraction(self) -> f64 {
        if self.whole > 0.0 { self.part / self.whole } else { 0.0 }
    }

    /// To one decimal.
    pub fn percent(self) -> f64 {
        (1000.0 * self.fraction()).round() / 10.0
    }

    /// The same share, as if from fewer observations.
    pub fn scaled(self, factor: f64) -> Self {
        Self { part: self.part * factor, whole: self.whole * factor }
    }

    /// In standard deviations, by the test of two proportions with Yates's correction.
    pub fn distance(self, other: Self) -> f64 {
        let pooled = Self { part: self.part + other.part, whole: self.whole + other.whole };
        if pooled.part.round() < FEWEST || pooled.part >= pooled.whole || self.whole <= 0.0 || other.whole <= 0.0 {
            return 0.0;
        }
        let spread = 1.0 / self.whole + 1.0 / other.whole;
        let gap = (self.fraction() - other.fraction()).abs() - spread / 2.0;
        gap.max(0.0) / (pooled.fraction() * (1.0 - pooled.fraction()) * spread).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distance_is_the_root_of_yatess_chi_square() {
        let distance = Share { part: 12.0, whole: 17.0 }.distance(Share { part: 5.0, whole: 19.0 });
        let chi_square = 36.0 * f64::powi(12.0 * 14.0 - 5.0 * 5.0 - 18.0, 2) / (17.0 * 19.0 * 17.0 * 19.0);
        assert!((distance * distance - chi_square).abs() < 1e-9, "{distance}");
    }
}
