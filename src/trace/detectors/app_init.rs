//! What ran after the Application was made and before the first Activity: providers, then `Application.onCreate`.

use std::collections::BTreeMap;

use super::{Detector, Figure, Needs, ORDINARY, Observation, Tally, Thresholds, family, has_own_detector};
use crate::base::text::prose;
use crate::base::units::duration;
use crate::trace::model::Interval;
use crate::trace::nesting::Clipped;
use crate::trace::scope::Scope;

pub const DETECTOR: Detector = Detector {
    id: "app_init",
    title: "What ran between making the Application and the first Activity",
    needs: &[Needs::Slices],
    thresholds: &[("min_stretch_ms", 80.0)],
    rule,
    calibrated: &[("min_stretch_ms", Figure::Stretch)],
    sees: |slice| slice.is_in_bind_application && !has_own_detector(slice.name),
    ..ORDINARY
};

/// androidx.startup's wrapper around its initializers.
const STARTUP: &str = "Startup";

fn rule(scope: &Scope, thresholds: &Thresholds) -> Vec<Observation> {
    let Some((index, main)) = scope.main_thread() else { return Vec::new() };
    let slices = scope.slices(main);
    let Some(bind) = slices.iter().position(|slice| slice.name == "bindApplication") else { return Vec::new() };
    let is_in_bind = |slice: &Clipped| slice.ancestors(&slices).any(|above| std::ptr::eq(above, &slices[bind]));
    let Some(made) = slices.iter().find(|slice| slice.name == "makeApplication" && is_in_bind(slice)) else {
        return Vec::new();
    };
    let stretch = Interval { start: made.part.end, end: slices[bind].part.end };
    if stretch.length() < thresholds.time("min_stretch_ms") {
        return Vec::new();
    }
    let mut parts = BTreeMap::<_, Tally>::new();
    let mut named = 0;
    for slice in
        slices.iter().filter(|slice| slice.part.start >= stretch.start && slice.name != STARTUP && is_in_bind(slice))
    {
        let mut enclosing = slice
            .ancestors(&slices)
            .take_while(|above| above.part.start >= stretch.start && above.name != "bindApplication");
        if !enclosing.all(|above| above.name == STARTUP) {
            continue;
        }
        named += slice.part.length();
        let part = match slice.name {
            name if has_own_detector(name) => continue,
            name if is_class_loading(name) => ("class initialisation".into(), "classes loaded and initialised"),
            name if slice.parent.is_some_and(|parent| slices[parent].name == STARTUP) => {
                (family(name), "a startup initializer")
            }
            name => (family(name), "a named section"),
        };
        parts.entry(part).or_default().add(index, slice.part, slice.part.length());
    }
    parts.entry(("unnamed".into(), "providers and Application.onCreate, with no slice")).or_default().add(
        index,
        stretch,
        stretch.length() - named,
    );
    let row = |((name, kind), tally)| {
        Observation::of_slice(name, tally, prose!("{kind}, in {} after makeApplication", duration(stretch.length())))
    };
    parts.into_iter().filter(|(_, tally)| tally.total > 0).map(row).collect()
}

/// ART names such a slice by the class's descriptor.
fn is_class_loading(name: &str) -> bool {
    (name.starts_with('L') && name.ends_with(';'))
        || name.starts_with("VerifyClass")
        || name.starts_with("InitializeClass")
}
