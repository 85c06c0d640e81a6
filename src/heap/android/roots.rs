//! The order in which roots are searched, so that a path names a field of the app's wherever one holds the object.

use rustc_hash::FxHashSet;

use super::known;
use super::threads::{self, Threads};
use crate::heap::graph::{GcRoot, Objects};
use crate::heap::hprof::Root;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    Statics,
    Threads,
    /// Every local Binder has a JNI global for as long as another process knows it.
    Native,
    /// What is on a stack changes from one dump to the next.
    AppLocals,
    OtherLocals,
    KnownLeaks,
    /// The runtime roots every preloaded object, which says nothing.
    Runtime,
    Ignored,
}

/// Their classes are never unloaded.
const LASTING_LOADERS: &[&str] = &[
    "dalvik.system.PathClassLoader",
    "java.lang.BootClassLoader",
    "jdk.internal.loader.BuiltinClassLoader",
    "sun.misc.Launcher$AppClassLoader",
    "sun.misc.Launcher$ExtClassLoader",
];

/// Gives each root its round, and adds those that no record states.
pub fn arrange(roots: &mut Vec<GcRoot>, objects: &Objects, threads: &Threads) {
    let root = |kind, object| GcRoot { kind, object, thread: None, stack: None, round: 0, is_reserved: false };
    let mut loaders: FxHashSet<_> = objects.instances_of(LASTING_LOADERS).into_iter().collect();
    let loader_of = |class: &u64| objects.with_id(objects.classes.get(objects.classes.with_id(*class)).loader);
    loaders.extend(threads.running_classes.iter().filter_map(loader_of));
    for (_, class) in objects.classes.indexed() {
        if objects.with_id(class.loader).is_some_and(|loader| loaders.contains(&loader)) {
            roots.extend(objects.with_id(class.id).map(|object| root(Root::LoadedClass, object)));
        }
    }
    roots.extend(threads::finalizer_queue(objects).into_iter().map(|object| root(Root::FinalizerQueue, object)));
    // Of two static fields as near to an object, the same one is to win in every dump.
    let class_name =
        |root: &GcRoot| objects.tags[root.object].is_class_object().then(|| &objects.class_of(root.object).name);
    roots.sort_by_cached_key(class_name);
    for root in roots {
        root.round = round_of(root, objects, threads) as u8;
        // Clearing a field that points at a running thread frees nothing.
        root.is_reserved = matches!(root.kind, Root::Thread | Root::FinalizerQueue);
    }
}

fn round_of(root: &GcRoot, objects: &Objects, threads: &Threads) -> Round {
    match root.kind {
        Root::StickyClass | Root::LoadedClass => Round::Statics,
        Root::Thread => Round::Threads,
        Root::InternedString | Root::Finalizing | Root::VmInternal | Root::FinalizerQueue => Round::Runtime,
        kind if known::is_listed_root(kind, &objects.class_of(root.object).name) => Round::KnownLeaks,
        Root::JniGlobal | Root::Unknown | Root::Debugger => Round::Native,
        _ if threads.app_frame(root).is_some() => Round::AppLocals,
        Root::JavaFrame | Root::JniLocal | Root::NativeStack | Root::Monitor => Round::OtherLocals,
    }
}
