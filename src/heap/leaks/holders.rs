//! Every independent holder of some objects, and what clearing each would free.
//!
//! The first holder's references are cut, and the graph is searched backwards from the objects for a way to a root that
//! avoids them. That way's holder is cut too, and so on. The search stays among the objects whose own path is cut.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::gather::{field_of, root_step};
use super::paths::{PathIx, PathStep};
use super::reference::Holder;
use super::route::Route;
use crate::heap::android::known::Ignored;
use crate::heap::android::verdict::Verdict;
use crate::heap::graph::{GcRoot, Link, ObjectIx, Tag};
use crate::heap::holdings::Holdings;
use crate::heap::hprof::Root;

/// Of more objects than this, an even sample is followed.
const MOST_FOLLOWED: usize = 5000;
/// A search that meets more objects than this is given up.
const MOST_VISITED: usize = 1_000_000;
const MOST_SEARCHES: usize = 24;

#[derive(Clone, Debug)]
pub struct Holding {
    pub route: Route,
    /// By clearing this holder alone.
    pub frees: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Holders {
    /// By clearing the first holder alone. `None` if the search was given up.
    pub frees: Option<u64>,
    pub others: Vec<Holding>,
}

/// References of one kind, which one change to the code would remove.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Cut {
    /// By their sources' path and their slot.
    Links(Option<PathIx>, u16),
    Roots(PathStep),
}

/// `retained` is what all the objects retain.
pub fn find(holdings: &Holdings, first: &Route, objects: &[ObjectIx], retained: u64) -> Holders {
    let objects: Vec<_> = objects.iter().copied().step_by(objects.len().div_ceil(MOST_FOLLOWED).max(1)).collect();
    // One stray pointer into a long list holds nothing worth naming. One that holds a gone object does.
    let least = if first.is_to_a_gone_object() { 1 } else { objects.len().div_ceil(4) };
    let mut found = vec![(first.clone(), vec![cut_of(holdings, first)])];
    let mut cuts: FxHashSet<_> = found[0].1.iter().cloned().collect();
    for _ in 0..MOST_SEARCHES {
        let Some(search) = Search::run(holdings, &cuts, &objects) else { return Holders::default() };
        let Some(route) = search.commonest_way(&objects, least) else { break };
        let cut = cut_of(holdings, &route);
        if !cuts.insert(cut.clone()) {
            break;
        }
        let is_machinery = is_machinery_of(holdings, first, &route);
        match found.iter_mut().find(|(known, _)| is_machinery || is_same_holder(known, &route)) {
            Some((_, its_cuts)) => its_cuts.push(cut),
            None => found.push((route, vec![cut])),
        }
    }
    let size = |object: &ObjectIx| u128::from(holdings.last.dominators.retained(*object));
    let whole = objects.iter().map(size).sum::<u128>().max(1);
    let holding = |(route, own): (Route, Vec<Cut>)| {
        let cuts = own.into_iter().collect();
        let search = Search::run(holdings, &cuts, &objects)?;
        let freed: u128 = objects.iter().filter(|object| !search.survivors.contains_key(object)).map(size).sum();
        Some(Holding { route, frees: (u128::from(retained) * freed / whole) as u64 })
    };
    let mut all = found.into_iter().map(holding);
    Holders { frees: all.next().flatten().map(|first| first.frees), others: all.flatten().collect() }
}

/// A timer's or an executor's thread has its next task in hand, and taking the task out frees it there too.
fn is_machinery_of(holdings: &Holdings, first: &Route, other: &Route) -> bool {
    let facts = &holdings.last.facts;
    let is_the_apps = match &other.holder {
        Some(Holder::Field(field)) => facts.app_can_clear(field),
        holder => holder.is_some(),
    };
    let is_through_a_library = first.holder_at.is_some_and(|at| !facts.is_the_apps(&first.steps[at].class));
    other.thread.is_some() && !is_the_apps && is_through_a_library && first.steps.len() > 2
}

fn is_same_holder(a: &Route, b: &Route) -> bool {
    a.holder == b.holder && (a.holder.is_some() || (a.root_kind() == b.root_kind() && a.thread == b.thread))
}

/// The fix for a collection is to take the object out, so two fields that share one collection are one holder. The cut
/// is where the app's own object comes.
fn cut_of(holdings: &Holdings, route: &Route) -> Cut {
    let heap = &holdings.last;
    // A thread has its task both in a field and on its stack, so a root is cut only if nothing comes after it.
    let mut below = route.steps[route.holder_at.unwrap_or(0).max(1)..].iter();
    let put_there = below.find(|step| heap.facts.is_the_apps(&step.class) || step.verdict == Verdict::Gone);
    match (put_there.unwrap_or(route.end()).link, &route.root) {
        (None, Some(root)) => Cut::Roots(root_step(&heap.graph, &heap.facts, root)),
        (link, _) => {
            Cut::Links(link.and_then(|link| heap.placements.path_of(link.source)), link.map_or(0, |link| link.slot))
        }
    }
}

/// How an object is still held.
#[derive(Clone, Copy)]
enum Way {
    /// Its own path is not cut.
    Path,
    Root(GcRoot),
    Link(Link),
}

struct Search<'a> {
    holdings: &'a Holdings,
    cuts: &'a FxHashSet<Cut>,
    is_path_cut: FxHashMap<ObjectIx, bool>,
    /// By the source's tag and slot.
    ignored: FxHashMap<(Tag, u16), bool>,
    /// Each with its way, and the object at which that way joins an uncut path.
    survivors: FxHashMap<ObjectIx, (Way, ObjectIx)>,
}

impl<'a> Search<'a> {
    fn run(holdings: &'a Holdings, cuts: &'a FxHashSet<Cut>, objects: &[ObjectIx]) -> Option<Self> {
        let graph = &holdings.last.graph;
        let mut search = Self {
            holdings,
            cuts,
            is_path_cut: FxHashMap::default(),
            ignored: FxHashMap::default(),
            survivors: FxHashMap::default(),
        };
        let mut onwards: FxHashMap<ObjectIx, Vec<Link>> = objects.iter().map(|&object| (object, Vec::new())).collect();
        let mut queue = objects.to_vec();
        let mut held = Vec::new();
        let mut next = 0;
        while let Some(&object) = queue.get(next) {
            next += 1;
            if let Some(way) = search.direct_way(object) {
                search.survivors.insert(object, (way, object));
                held.push(object);
                continue;
            }
            for link in graph.holders_of(object) {
                if search.is_cut(link) || search.is_ignored(link) {
                    continue;
                }
                let links = onwards.entry(link.source).or_insert_with(|| {
                    queue.push(link.source);
                    Vec::new()
                });
                links.push(link);
            }
            if queue.len() > MOST_VISITED {
                return None;
            }
        }
        next = 0;
        while let Some(&object) = held.get(next) {
            next += 1;
            let (_, entry) = search.survivors[&object];
            for &link in &onwards[&object] {
                if let Entry::Vacant(new) = search.survivors.entry(link.target) {
                    new.insert((Way::Link(link), entry));
                    held.push(link.target);
                }
            }
        }
        Some(search)
    }

    fn is_cut(&self, link: Link) -> bool {
        self.cuts.contains(&Cut::Links(self.holdings.last.placements.path_of(link.source), link.slot))
    }

    fn is_ignored(&mut self, link: Link) -> bool {
        let heap = &self.holdings.last;
        *self.ignored.entry((heap.graph.objects.tags[link.source], link.slot)).or_insert_with(|| {
            let field = field_of(&heap.graph, link).map(|field| field.to_string());
            field.is_some_and(|field| Ignored::is_built_in(&field) || heap.facts.ignored.has(&field))
        })
    }

    fn is_root_cut(&self, root: &GcRoot) -> bool {
        self.cuts.contains(&Cut::Roots(root_step(&self.holdings.last.graph, &self.holdings.last.facts, root)))
    }

    fn direct_way(&mut self, object: ObjectIx) -> Option<Way> {
        if !self.has_a_cut_path(object) {
            return Some(Way::Path);
        }
        let says_nothing =
            |root: &GcRoot| matches!(root.kind, Root::VmInternal | Root::InternedString | Root::Finalizing);
        let mut roots = self.holdings.last.graph.roots_of(object).iter();
        roots.find(|root| !says_nothing(root) && !self.is_root_cut(root)).copied().map(Way::Root)
    }

    fn has_a_cut_path(&mut self, object: ObjectIx) -> bool {
        let graph = &self.holdings.last.graph;
        let mut below = Vec::new();
        let mut above = object;
        let is_cut = loop {
            if let Some(&known) = self.is_path_cut.get(&above) {
                break known;
            }
            below.push(above);
            match graph.link_to(above) {
                Some(link) if self.is_cut(link) => break true,
                Some(link) => above = link.source,
                None => break graph.roots_of(above).first().is_some_and(|root| self.is_root_cut(root)),
            }
        };
        self.is_path_cut.extend(below.into_iter().map(|object| (object, is_cut)));
        is_cut
    }

    /// The route by which most of the objects survive, if `least` of them do.
    fn commonest_way(&self, objects: &[ObjectIx], least: usize) -> Option<Route> {
        let mut by_entry: BTreeMap<_, (usize, ObjectIx)> = BTreeMap::new();
        for &object in objects {
            if let Some((_, entry)) = self.survivors.get(&object) {
                by_entry.entry(self.holdings.last.placements.path_of(*entry)).or_insert((0, object)).0 += 1;
            }
        }
        let (_, mut object) =
            by_entry.into_values().rev().max_by_key(|(count, _)| *count).filter(|it| it.0 >= least)?;
        let mut links = Vec::new();
        loop {
            match self.survivors[&object].0 {
                Way::Link(link) => {
                    links.push(link);
                    object = link.source;
                }
                start => {
                    links.reverse();
                    return match start {
                        Way::Root(root) => Some(Route::from_root(self.holdings, root, &links)),
                        _ => Route::through(self.holdings, object, &links),
                    };
                }
            }
        }
    }
}
