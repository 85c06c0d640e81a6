//! The objects that should be gone, and are still held.

use super::paths::{PathIx, Paths};
use super::suspects::{Nature, Suspect};
use super::trend::{Shape, Trend};
use crate::heap::android::verdict::ObjectKind;
use crate::heap::holdings::Holdings;
use crate::heap::hprof::Root;

/// One for each path whose objects are the first gone ones from the root: an Activity's views and fragments are the
/// same leak as the Activity.
pub fn suspects(holdings: &Holdings) -> Vec<Suspect> {
    let paths = &holdings.paths;
    // For each path, the first gone one above it. For those, the gone one that matters most under it.
    let mut top_of: Vec<Option<PathIx>> = Vec::with_capacity(paths.all.len());
    let mut ends = std::collections::BTreeMap::new();
    for (index, path) in paths.indexed() {
        let is_gone = path.gone.is_some() && path.last().count > 0;
        let top = path.parent.and_then(|parent| top_of[parent]).or(is_gone.then_some(index));
        top_of.push(top);
        if let Some(top) = top.filter(|_| is_gone) {
            let end = ends.entry(top).or_insert(top);
            if stands_for(paths, *end, index) {
                *end = index;
            }
        }
    }
    ends.into_iter().filter_map(|(top, end)| suspect(holdings, top, end)).collect()
}

/// A view is gone because of its Activity, so the Activity is the one to name.
fn stands_for(paths: &Paths, lesser: PathIx, major: PathIx) -> bool {
    let is_major = |path| paths.get(path).gone.is_some_and(ObjectKind::is_major);
    !is_major(lesser) && paths.get(major).gone == Some(ObjectKind::Activity)
}

fn suspect(holdings: &Holdings, top: PathIx, end: PathIx) -> Option<Suspect> {
    let path = holdings.paths.get(end);
    let kind = path.gone?;
    let is_steady = Trend::of(&path.series(|held| held.count)).is_some_and(|trend| trend.shape == Shape::Steady);
    let mut suspect = Suspect::at(holdings, end, if is_steady { Shape::Steady } else { Shape::Destroyed });
    for (retained, held) in suspect.retained.iter_mut().zip(&holdings.paths.get(top).held) {
        *retained = held.retained.max(*retained);
    }
    suspect.nature = Nature::Gone(kind);
    is_a_leak(holdings, &suspect, kind).then_some(suspect)
}

pub fn is_a_leak(holdings: &Holdings, suspect: &Suspect, kind: ObjectKind) -> bool {
    let route = &suspect.route;
    // What waits for its `finalize()` is on its way out.
    if matches!(route.root_kind(), Root::FinalizerQueue | Root::Finalizing) {
        return false;
    }
    // A dismissed dialog keeps its window and its views for the next time.
    let is_a_dialogs = route.steps.iter().any(|step| step.kind == Some(ObjectKind::Dialog));
    kind.is_major() || (suspect.has_the_apps_holder(holdings) && !is_a_dialogs)
}
