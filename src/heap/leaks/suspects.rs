//! Which paths to blame, and in what order.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::holders::{self, Holders};
use super::paths::{Path, PathIx};
use super::reference::Holder;
use super::route::Route;
use super::trend::{Shape, Trend, add, gain};
use super::{fingerprint, gone, growth, retainers};
use crate::heap::android::containers::Bound;
use crate::heap::android::known::Ignored;
use crate::heap::android::verdict::ObjectKind;
use crate::heap::holdings::{ClassNames, Holdings};

/// Only so many leaks are searched for further holders.
const MOST_SEARCHED: usize = 50;
/// A leak of fewer bytes ranks below one of Android's own.
const FEW_BYTES: u64 = 4096;

/// What a suspect is. The first five are leaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Nature {
    Gone(ObjectKind),
    Growth,
    Threads,
    DeadReferences,
    FinalizerQueue,
    /// The dumps are too few to tell a leak from warm-up.
    Undecided,
    Bounded(Bound),
    WarmUp,
    /// Screens on the back stack.
    InUse,
    /// Nothing of the app's is in it, and it is small.
    Platform,
    Churn,
    Retainer,
}

impl Nature {
    pub fn is_a_leak(self) -> bool {
        matches!(self, Self::Gone(_) | Self::Growth | Self::Threads | Self::DeadReferences | Self::FinalizerQueue)
    }
}

#[derive(Clone, Debug)]
pub struct Suspect {
    pub path: PathIx,
    pub shape: Shape,
    pub nature: Nature,
    pub route: Route,
    /// These two are for each dump.
    pub counts: Vec<u64>,
    pub retained: Vec<u64>,
    /// Bytes gained from the first dump to the peak.
    pub growth: u64,
    pub fingerprint: String,
    /// Searched for leaks only.
    pub holders: Holders,
}

pub struct Ranking {
    pub suspects: Vec<Suspect>,
    /// The leaks that the config rules out.
    pub ignored: usize,
}

impl Suspect {
    pub(super) fn at(holdings: &Holdings, path: PathIx, shape: Shape) -> Self {
        let end = holdings.paths.get(path);
        let route = Route::of_path(holdings, path);
        let retained = end.series(|held| held.retained);
        Self {
            path,
            shape,
            nature: Nature::Retainer,
            fingerprint: fingerprint::of(&route),
            route,
            counts: end.series(|held| held.count),
            growth: gain(&retained),
            retained,
            holders: Holders::default(),
        }
    }

    /// Any path, judged by itself.
    pub fn of_path(holdings: &Holdings, index: PathIx) -> Self {
        let path = holdings.paths.get(index);
        let trend = Trend::of(&growth::measure(path));
        let mut suspect = Self::at(holdings, index, trend.map_or(Shape::Path, |trend| trend.shape));
        if let Some(kind) = path.gone.filter(|&kind| path.sample.is_some() && gone::is_a_leak(holdings, &suspect, kind))
        {
            suspect.nature = Nature::Gone(kind);
        } else if let Some(trend) = trend {
            suspect.nature = growth::nature(holdings, &suspect, top_of_growth(holdings, index), trend);
        }
        suspect
    }

    pub fn last_retained(&self) -> u64 {
        self.retained.last().copied().unwrap_or(0)
    }

    pub(super) fn has_the_apps_holder(&self, holdings: &Holdings) -> bool {
        match &self.route.holder {
            Some(Holder::Field(field)) => holdings.last.facts.is_the_apps_field(field),
            Some(_) => true,
            None => false,
        }
    }

    /// The bytes at stake. A screen stands for more than the heap shows of it, and a thread has a stack.
    fn weight(&self) -> u64 {
        match self.nature {
            Nature::Gone(ObjectKind::Activity) => self.last_retained() + (8 << 20),
            Nature::Gone(kind) if kind.is_major() => self.last_retained() + (1 << 20),
            Nature::Threads => self.growth + gain(&self.counts) * (32 << 10),
            Nature::Gone(_) | Nature::Retainer => self.last_retained(),
            _ => self.growth,
        }
    }

    /// The app's leaks, Android's, those of a few bytes, and then what is no leak.
    fn order(&self) -> impl Ord + use<> {
        let tier = match self.route.known {
            _ if !self.nature.is_a_leak() => 3 + u8::from(self.nature == Nature::Platform),
            _ if self.weight() < FEW_BYTES => 2,
            Some(_) => 1,
            None => 0,
        };
        (tier, (tier >= 3).then_some(self.shape), Reverse(self.weight()), self.path)
    }

    /// Whether fixing this one, with all its holders, fixes the other.
    fn covers(&self, other: &Self, holdings: &Holdings) -> bool {
        // A queue whose bytes are this leak's says nothing more.
        let is_a_container = other.nature == Nature::Growth && holdings.paths.is_on_the_way(other.path, self.path);
        if is_a_container && 4 * other.growth <= 5 * self.growth {
            return true;
        }
        let is_lesser = match other.nature {
            Nature::Gone(kind) => !kind.is_major(),
            _ => other.growth <= self.last_retained(),
        };
        let is_on = |route: &Route| {
            let paths = route.steps.iter().filter_map(|step| holdings.last.placements.path_of(step.object?));
            paths.into_iter().any(|path| path == other.path)
        };
        let mut routes = std::iter::once(&self.route).chain(self.holders.others.iter().map(|it| &it.route));
        routes.any(|route| {
            let is_same_class = route.end().class == other.route.end().class;
            route.holder.is_some() && route.holder == other.route.holder && (is_lesser || is_same_class || is_on(route))
        })
    }

    fn absorb(&mut self, other: &Self) {
        add(&mut self.counts, &other.counts);
        add(&mut self.retained, &other.retained);
        self.growth += other.growth;
    }
}

/// The highest of the growing paths that lead to this one.
fn top_of_growth(holdings: &Holdings, path: PathIx) -> PathIx {
    let growing = holdings.paths.lineage(path).take_while(|(_, path)| gain(&growth::measure(path)) > 0);
    growing.last().map_or(path, |(top, _)| top)
}

pub fn rank(holdings: &Holdings) -> Ranking {
    let paths = &holdings.paths;
    let children = paths.children();
    let mut suspects = if paths.dumps > 1 { growth::suspects(holdings, &children) } else { Vec::new() };
    for suspect in gone::suspects(holdings) {
        match suspects.iter_mut().find(|growing| growing.path == suspect.path) {
            Some(growing) if growing.shape == Shape::Steady => {}
            Some(growing) => *growing = suspect,
            None => suspects.push(suspect),
        }
    }
    if paths.dumps == 1 {
        let is_apart = |&path: &PathIx| {
            suspects.iter().all(|leak| !paths.is_on_the_way(path, leak.path) && !paths.is_on_the_way(leak.path, path))
        };
        let large: Vec<_> = retainers::find(paths, &children).into_iter().filter(is_apart).collect();
        suspects.extend(large.into_iter().map(|path| Suspect::at(holdings, path, Shape::Retainer)));
    }
    suspects.retain(|suspect| !suspect.route.fields().any(|field| Ignored::is_built_in(&field)));
    suspects.sort_by_cached_key(Suspect::order);
    let mut ranking = without_ignored(holdings, joined(suspects));
    add_holders(holdings, &mut ranking.suspects);
    ranking.suspects = without_repeats(holdings, ranking.suspects);
    ranking
}

/// Every path to these classes' instances: what is gone, then what grew most, then the fullest.
pub fn paths_to(holdings: &Holdings, classes: &ClassNames) -> Vec<PathIx> {
    let is_wanted = |path: &Path| classes.contains(&path.class) && path.held.iter().any(|held| held.count > 0);
    let mut found: Vec<_> = holdings.paths.indexed().filter(|(_, path)| is_wanted(path)).collect();
    found.sort_by_cached_key(|(index, path)| {
        let last = path.last();
        let grown =
            (last.count.saturating_sub(path.held[0].count), last.retained.saturating_sub(path.held[0].retained));
        (Reverse((path.gone.is_some() && last.count > 0, grown, last.count, last.retained)), *index)
    });
    found.into_iter().map(|(index, _)| index).collect()
}

pub fn of_classes(holdings: &Holdings, classes: &ClassNames) -> Ranking {
    let suspects = paths_to(holdings, classes).into_iter().map(|path| Suspect::of_path(holdings, path)).collect();
    let mut ranking = without_ignored(holdings, suspects);
    add_holders(holdings, &mut ranking.suspects);
    ranking
}

/// One leak can be reached by several ways to its holder.
fn joined(suspects: Vec<Suspect>) -> Vec<Suspect> {
    let mut kept: Vec<Suspect> = Vec::new();
    for suspect in suspects {
        let mut leaks = kept.iter_mut().take_while(|it| it.nature.is_a_leak() && suspect.nature.is_a_leak());
        match leaks.find(|it| it.fingerprint == suspect.fingerprint) {
            Some(same) => same.absorb(&suspect),
            None => kept.push(suspect),
        }
    }
    kept.sort_by_cached_key(Suspect::order);
    kept
}

fn without_ignored(holdings: &Holdings, suspects: Vec<Suspect>) -> Ranking {
    let config = &holdings.last.facts.ignored;
    let is_ignored = |suspect: &Suspect| {
        let mut names = suspect.route.fields().chain(suspect.route.holder.iter().map(Holder::to_string));
        config.has(&suspect.fingerprint) || names.any(|name| config.has(&name))
    };
    let (ignored, suspects): (Vec<_>, Vec<_>) = suspects.into_iter().partition(is_ignored);
    Ranking {
        suspects,
        ignored: without_repeats(holdings, ignored).iter().filter(|suspect| suspect.nature.is_a_leak()).count(),
    }
}

fn add_holders(holdings: &Holdings, suspects: &mut [Suspect]) {
    // A thread ends, and a queue drains: neither has a reference to clear.
    let has_a_reference =
        |it: &&mut Suspect| matches!(it.nature, Nature::Gone(_) | Nature::Growth | Nature::DeadReferences);
    let leaks: Vec<_> = suspects.iter_mut().filter(has_a_reference).take(MOST_SEARCHED).collect();
    let objects = holdings.last.placements.objects_on(&leaks.iter().map(|leak| leak.path).collect::<Vec<_>>());
    leaks.into_par_iter().for_each(|leak| {
        leak.holders = holders::find(holdings, &leak.route, &objects[&leak.path], leak.last_retained());
    });
}

fn without_repeats(holdings: &Holdings, suspects: Vec<Suspect>) -> Vec<Suspect> {
    let mut kept: Vec<Suspect> = Vec::new();
    for suspect in suspects {
        let mut leaks = kept.iter().take_while(|leak| leak.nature.is_a_leak()).take(MOST_SEARCHED);
        if !leaks.any(|leak| leak.covers(&suspect, holdings)) {
            kept.push(suspect);
        }
    }
    kept
}
