//! The paths that gain objects or bytes over a series, and which of those are leaks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::blame::is_a_messenger;
use super::paths::{Held, Path, PathIx, PathStep, Paths};
use super::reference::Reference;
use super::suspects::{Nature, Suspect};
use super::trend::{Shape, Trend, add, gain};
use crate::code::names;
use crate::heap::android::containers::Bound;
use crate::heap::android::known;
use crate::heap::android::verdict::{ObjectKind, Verdict};
use crate::heap::holdings::Holdings;
use crate::heap::hprof::Root;

/// Less growth than this, over the whole series, is listed only if it is more of the app's objects at every step.
const LEAST_LISTED: u64 = 4096;
/// Growth in one step, or with nothing of the app's in it, is a leak only from this size.
const LEAST_UNEXPLAINED: u64 = 256 << 10;

/// Pools that the platform or a library bounds.
#[rustfmt::skip]
const BOUNDED_THREADS: &[&str] = &[
    "Binder", "binder:", "HwBinder", "DefaultDispatcher-worker-", "AsyncTask #", "ForkJoinPool.commonPool-", "arch_disk_io_",
    "glide-", "RxComputation", "hwuiTask", "C1 Compiler", "C2 Compiler",
];

/// The topmost paths that grow, one for each collection, and those under them that grow much faster.
pub fn suspects(holdings: &Holdings, children: &[Vec<PathIx>]) -> Vec<Suspect> {
    let paths = &holdings.paths;
    let mut growing_above: Vec<Option<(PathIx, Trend)>> = Vec::with_capacity(paths.all.len());
    let mut groups: BTreeMap<PathIx, Vec<(PathIx, Trend)>> = BTreeMap::new();
    for ((index, path), trend) in paths.indexed().zip(trends(paths)) {
        let above = path.parent.and_then(|parent| growing_above[parent]);
        let is_news = |own: &Trend| above.is_none_or(|(above, its)| *own < its || outgrows(path, paths.get(above)));
        let own = trend.filter(is_news).map(|trend| (index, trend));
        // An array is larger for what is in it.
        growing_above.push(own.filter(|_| !is_an_object_array(path)).or(above));
        if let Some(member) = own {
            let group = path.parent.filter(|_| path.is_in_a_collection()).unwrap_or(index);
            groups.entry(group).or_default().push(member);
        }
    }
    let all: Vec<_> =
        groups.into_iter().filter_map(|(group, members)| lead(holdings, children, group, members)).collect();
    let explaining: Vec<_> = all.iter().filter(|(_, it)| it.nature.is_a_leak() || it.route.is_to_a_thread()).collect();
    let is_explained = |top: PathIx, suspect: &Suspect| {
        explaining.iter().any(|(other_top, other)| {
            let has_the_bytes = other.nature.is_a_leak() && 5 * other.growth >= 4 * suspect.growth;
            let is_below = *other_top != top && !suspect.route.is_to_a_thread() && paths.is_on_the_way(top, *other_top);
            (has_the_bytes && is_below) || comes_with(paths, suspect, other)
        })
    };
    let kept = all.iter().filter(|(top, suspect)| is_worth_listing(suspect) && !is_explained(*top, suspect));
    kept.map(|(_, suspect)| suspect.clone()).collect()
}

/// Whether the inner path is multiplied twice as much as the outer, and by enough to matter.
fn outgrows(inner: &Path, outer: &Path) -> bool {
    let factor = |values: Vec<u64>| values[values.len() - 1] as f64 / values[0] as f64;
    let matters = inner.held[0].count > 0 && gain(&inner.series(|held| held.retained)) >= LEAST_LISTED;
    matters && factor(measure(inner)) >= 2.0 * factor(measure(outer))
}

fn is_an_object_array(path: &Path) -> bool {
    path.class.ends_with("[]") && path.class.contains('.')
}

/// More threads bring more local variables and thread locals with them.
fn comes_with(paths: &Paths, suspect: &Suspect, threads: &Suspect) -> bool {
    let thread_of = |suspect: &Suspect| match &paths.descent(suspect.path).next()?.step {
        PathStep::Root { thread, .. } => thread.clone(),
        _ => None,
    };
    if !threads.route.is_to_a_thread() || suspect.route.is_to_a_thread() || thread_of(suspect) != thread_of(threads) {
        return false;
    }
    let for_each = |dump: usize| suspect.retained[dump] / threads.counts[dump].max(1);
    threads.nature.is_a_leak() || 4 * for_each(paths.dumps - 1) <= 5 * for_each(0)
}

fn is_worth_listing(suspect: &Suspect) -> bool {
    suspect.growth >= LEAST_LISTED || (suspect.nature.is_a_leak() && gain(&suspect.counts) > 0)
}

/// What a path is judged by. Reference objects pile up only once they are cleared: before that, what they point at is
/// free to go, and takes them along.
pub fn measure(path: &Path) -> Vec<u64> {
    if path.is_reference {
        // A weak map drops its cleared entries by itself.
        let weight = |held: &Held| if path.step == PathStep::Inside { 0 } else { held.shallow / held.count.max(1) + 1 };
        return path.series(|held| held.fill * weight(held));
    }
    path.series(|held| held.shallow + held.count + held.fill)
}

/// For each path.
fn trends(paths: &Paths) -> Vec<Option<Trend>> {
    // The same objects under the same field, however that field's owner was reached.
    let kind_of = |index: PathIx| {
        let path = paths.get(index);
        let owner = path.parent.filter(|_| path.is_in_a_collection()).map_or(path, |parent| paths.get(parent));
        (&owner.step, &*path.class)
    };
    let mut by_kind: FxHashMap<_, Vec<u64>> = FxHashMap::default();
    let mut is_under_gone: Vec<bool> = Vec::with_capacity(paths.all.len());
    for (index, path) in paths.indexed() {
        let totals = by_kind.entry(kind_of(index)).or_insert_with(|| vec![0; paths.dumps]);
        add(totals, &measure(path));
        is_under_gone.push(path.gone.is_some() || path.parent.is_some_and(|parent| is_under_gone[parent]));
    }
    let trend = |(index, path): (PathIx, &Path)| {
        let sizes = measure(path);
        // When two paths are equally short, objects can move from one to the other without there being more of them.
        let has_moved = 2 * gain(&by_kind[&kind_of(index)]) < gain(&sizes);
        let is_a_class = matches!(path.step, PathStep::Class(_));
        Trend::of(&sizes).filter(|_| !has_moved && !is_a_class && !is_under_gone[index])
    };
    paths.indexed().map(trend).collect()
}

/// One suspect for all that grows in a collection, named after the app's class in it, and its topmost path.
fn lead(
    holdings: &Holdings,
    children: &[Vec<PathIx>],
    group: PathIx,
    all: Vec<(PathIx, Trend)>,
) -> Option<(PathIx, Suspect)> {
    let paths = &holdings.paths;
    let is_element = |path: PathIx| paths.get(path).step != PathStep::Inside && !is_an_object_array(paths.get(path));
    // A list that grows with references that are still set, or with gone objects, is no suspect for its array.
    let is_explained =
        |&child: &PathIx| is_element(child) && (paths.get(child).is_reference || paths.get(child).gone.is_some());
    let mut members: Vec<_> = all.iter().filter(|(path, _)| is_element(*path)).copied().collect();
    if members.is_empty() && !children[group].iter().any(is_explained) {
        members = all;
    }
    let retained_of = |path: PathIx| paths.get(path).series(|held| held.retained);
    let rank = |&&(path, trend): &&(PathIx, Trend)| {
        (trend, !holdings.last.facts.is_the_apps(&paths.get(path).class), Reverse(gain(&retained_of(path))))
    };
    let &(top, trend) = members.iter().min_by_key(rank)?;
    let mut suspect = Suspect::at(holdings, payload(holdings, children, top), trend.shape);
    // A list with a head and a tail has its nodes on both paths.
    let siblings =
        paths.get(top).parent.filter(|_| paths.get(top).is_chain).map_or(&[][..], |parent| &children[parent]);
    for &sibling in siblings.iter().filter(|&&other| other != top && paths.get(other).class == paths.get(top).class) {
        if suspect.path == top && !paths.get(sibling).is_in_a_collection() {
            members.push((sibling, trend));
            add(&mut suspect.counts, &paths.get(sibling).series(|held| held.count));
        }
    }
    let mut retained = vec![0; paths.dumps];
    for (path, _) in members {
        add(&mut retained, &retained_of(path));
    }
    for (own, whole) in suspect.retained.iter_mut().zip(retained) {
        *own = whole.max(*own);
    }
    suspect.growth = gain(&suspect.retained).max(gain(&paths.get(top).series(|held| held.fill)));
    suspect.nature = nature(holdings, &suspect, top, trend);
    Some((top, suspect))
}

/// From what a collection holds down to what the app put there: through a library's wrappers, lambdas and listeners,
/// and to anything that is gone.
fn payload(holdings: &Holdings, children: &[Vec<PathIx>], top: PathIx) -> PathIx {
    const MOST_VISITED: usize = 200;
    let Holdings { paths, last, .. } = holdings;
    let start = paths.get(top);
    if let Some(parent) = start.parent.filter(|&parent| &*paths.get(parent).class == "java.lang.String") {
        return parent;
    }
    let is_a_wrapper = |path: &Path| {
        let has_outer = || {
            last.graph.objects.classes.named(&path.class).is_some_and(|class| {
                class.fields.iter().all(|(name, _)| name.starts_with("this$")) && !class.fields.is_empty()
            })
        };
        !last.facts.is_the_apps(&path.class)
            || names::is_lambda_class(&path.class)
            || is_a_messenger(&path.class)
            || has_outer()
    };
    // A thread is the thing itself, and so is what waits to be finalized.
    let is_itself = matches!(start.step, PathStep::Root { kind: Root::Thread | Root::FinalizerQueue, .. });
    let grows_along = |child: &&PathIx| {
        let counts = |path: &Path| gain(&path.series(|held| held.count));
        2 * counts(paths.get(**child)) > counts(start) && counts(start) > 0
    };
    // Breadth first, so that the first of the app's classes is the nearest.
    let mut queue = vec![top];
    let mut best = None;
    let mut next = 0;
    while let Some(&index) = queue.get(next).filter(|_| next < MOST_VISITED && !is_itself) {
        let path = paths.get(index);
        next += 1;
        if last.facts.is_the_apps(&path.class) {
            best = best.or(Some(index));
        }
        // What it does not retain has another holder too, and that is the thing to show.
        let is_shared = |child: &PathIx| paths.get(*child).last().retained > 2 * path.last().retained;
        let mut along = children[index].iter().filter(grows_along);
        let only_points = along.any(|child| is_shared(child) || paths.get(*child).gone.is_some());
        if path.gone.is_some() || !(is_a_wrapper(path) || only_points) {
            return index;
        }
        queue.extend(children[index].iter().filter(grows_along));
    }
    best.unwrap_or(top)
}

pub fn nature(holdings: &Holdings, suspect: &Suspect, top: PathIx, trend: Trend) -> Nature {
    let route = &suspect.route;
    let path = holdings.paths.get(top);
    let is_threads = suspect.route.is_to_a_thread();
    if let Some(kind) = holdings.paths.get(suspect.path).gone.filter(|_| route.is_to_a_gone_object()) {
        return if super::gone::is_a_leak(holdings, suspect, kind) { Nature::Gone(kind) } else { Nature::Platform };
    }
    if trend.shape == Shape::Churn {
        return Nature::Churn;
    }
    if let Some(bound) = if is_threads { pool_bound(holdings, suspect) } else { bound(holdings, suspect, top) } {
        return Nature::Bounded(bound);
    }
    let is_pooled = |name: &String| is_threads && BOUNDED_THREADS.iter().any(|start| name.starts_with(start));
    // A lock has a node for each thread that waits.
    let is_of_a_lock = route.passes(&["java.util.concurrent.locks."]);
    if is_of_a_lock
        || route.fields().any(|field| known::grows_harmlessly(&field))
        || route.thread.as_ref().is_some_and(is_pooled)
    {
        return Nature::Platform;
    }
    let end = route.end();
    if end.verdict == Verdict::Alive && matches!(end.kind, Some(ObjectKind::Activity | ObjectKind::Fragment)) {
        return Nature::InUse;
    }
    let is_the_apps_class = holdings.last.facts.is_the_apps(&end.class);
    let is_large = suspect.growth >= LEAST_UNEXPLAINED;
    let is_the_apps = is_the_apps_class || suspect.has_the_apps_holder(holdings);
    if !is_the_apps && (!is_large || path.is_reference) {
        return Nature::Platform;
    }
    if holdings.paths.dumps == 2 {
        return Nature::Undecided;
    }
    if trend.levels_off {
        return Nature::WarmUp;
    }
    // What was empty until the last step may have been set up then.
    let is_a_late_jump = is_the_apps && is_large && path.held[0].count > 0;
    let is_a_drift =
        !is_the_apps_class && suspect.growth < LEAST_LISTED && 20 * gain(&suspect.counts) < suspect.counts[0];
    if (trend.shape == Shape::Jump && !is_a_late_jump) || (is_a_drift && !is_threads) {
        Nature::Undecided
    } else if is_threads {
        Nature::Threads
    } else if route.root_kind() == Root::FinalizerQueue {
        Nature::FinalizerQueue
    } else if path.is_reference {
        Nature::DeadReferences
    } else {
        Nature::Growth
    }
}

/// One executor that is still starting its threads.
fn pool_bound(holdings: &Holdings, suspect: &Suspect) -> Option<Bound> {
    let most = holdings.last.facts.threads.of_root(suspect.route.root.as_ref()?)?.pool_size?;
    let count = *suspect.counts.last()?;
    (count <= most).then_some(Bound { size: Some(count), most })
}

/// The limit of the cache whose entries these are.
fn bound(holdings: &Holdings, suspect: &Suspect, top: PathIx) -> Option<Bound> {
    let Holdings { paths, last, .. } = holdings;
    let steps = &suspect.route.steps;
    let is_top = |step: &super::route::Step| step.object.and_then(|it| last.placements.path_of(it)) == Some(top);
    let at = steps.iter().position(is_top).unwrap_or(steps.len() - 1);
    if !matches!(steps[at].reference, Reference::Element(_)) && !paths.get(top).is_chain {
        return None;
    }
    // It is the collection, or has the collection in a field.
    let (cache, bound) = steps[..at].iter().rev().take(2).find_map(|step| {
        Some((paths.get(last.placements.path_of(step.object?)?), *last.facts.containers.bounds.get(&step.object?)?))
    })?;
    let count = paths.get(top).last().count / cache.last().count.max(1);
    let size = bound.size.unwrap_or(count);
    // A full cache of lists can still grow without end.
    let is_filling = count <= size || gain(&cache.series(|held| held.entries)) > 0;
    (size <= bound.most && is_filling).then_some(Bound { size: Some(size), ..bound })
}
