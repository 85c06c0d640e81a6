//! Who called the code that a group has in common. A fingerprint stops at a shared helper, and this goes on from there.

use crate::anr::model::Thread;
use crate::anr::scene::Scene;
use crate::code::frame::Frame;
use crate::code::ownership::Owner;
use crate::code::{names, written};

const MOST_CLASSES: usize = 12;

/// The app's classes on a stack, from the top, each by its topmost function.
type Route = Vec<Box<str>>;

#[derive(Clone, Default)]
pub struct Routes {
    main: Route,
    /// Empty where that is main.
    culprit: Route,
}

impl Routes {
    pub fn of(scene: &Scene, culprit: Option<&Thread>) -> Self {
        let main = scene.main_thread();
        let other = culprit.filter(|&culprit| !main.is_some_and(|main| std::ptr::eq(main, culprit)));
        let route = |thread: Option<&Thread>| thread.map(|thread| route(scene, thread)).unwrap_or_default();
        Self { main: route(main), culprit: route(other) }
    }
}

fn route(scene: &Scene, thread: &Thread) -> Route {
    let is_written = |frame: &Frame| {
        frame.java_symbol().is_some_and(|it| !written::is_bridge(it) && !written::is_generated(names::parent(it)))
    };
    let owned = thread.frames.iter().zip(scene.ownership.of_each(&thread.frames));
    let apps = owned.filter(|(frame, owner)| *owner == Owner::App && is_written(frame));
    let mut route: Route = apps.map(|(frame, _)| frame.as_written().into()).collect();
    route.dedup_by(|below, above| class(below) == class(above));
    route.truncate(MOST_CLASSES);
    route
}

fn class(function: &str) -> &str {
    function.split(['.', '$']).next().unwrap_or_default()
}

/// The caller in each ANR: main's, unless only the culprit's tell them apart.
pub fn of_each(all: &[Routes]) -> Vec<Option<&str>> {
    let differ = |callers: &[Option<&str>]| callers.iter().flatten().min() != callers.iter().flatten().max();
    let mains = where_they_part(&all.iter().map(|routes| &routes.main).collect::<Vec<_>>());
    let culprits = where_they_part(&all.iter().map(|routes| &routes.culprit).collect::<Vec<_>>());
    if differ(&culprits) && !differ(&mains) { culprits } else { mains }
}

/// The first class that the routes do not share, or else the last, which is where the app's code was entered.
fn where_they_part<'a>(routes: &[&'a Route]) -> Vec<Option<&'a str>> {
    let is_shared = |&depth: &usize| {
        let classes = || routes.iter().filter_map(|route| route.get(depth)).map(|function| class(function));
        classes().min() == classes().max()
    };
    let depth = (0..MOST_CLASSES).take_while(is_shared).count();
    routes.iter().map(|route| route.get(depth).or(route.last()).map(AsRef::as_ref)).collect()
}
