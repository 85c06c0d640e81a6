//! Whether a trace holds what a detector needs. Without it, finding nothing would mean nothing.

use super::{gc_pressure, monitor_contention};
use crate::trace::model::NOBODY;
use crate::trace::scope::Scope;

#[derive(Clone, Copy)]
pub enum Needs {
    Scheduling,
    Wakers,
    BlockedReasons,
    Slices,
    /// Scheduling or slices.
    Activity,
    Binder,
    Runtime,
    ActivityManager,
    Frames,
    ComposeTracing,
}

impl Needs {
    pub fn check(self, scope: &Scope) -> Result<(), &'static str> {
        let trace = scope.trace;
        let states = || trace.threads.iter().flat_map(|thread| &thread.states);
        let has_slices = || scope.threads().any(|(_, thread)| !thread.slices.is_empty());
        // A category that the config lists was recorded even if nothing happened in it.
        let asked_or_seen = |category: &str, is_its: fn(&str) -> bool| {
            trace.categories.contains(category) || trace.names.iter().any(is_its)
        };
        let is_system_server = |process: u32| trace.process(process).name.as_deref() == Some("system_server");
        let (is_recorded, what) = match self {
            Self::Scheduling => (states().next().is_some(), "sched_switch events"),
            Self::Wakers => (states().any(|change| change.waker != NOBODY), "sched_waking events"),
            Self::BlockedReasons => (states().any(|change| change.io_wait.is_some()), "sched_blocked_reason events"),
            Self::Slices => (has_slices(), "atrace slices of this app (atrace_apps)"),
            Self::Activity => (has_slices() || states().next().is_some(), "sched_switch events or atrace slices"),
            Self::Binder => (
                asked_or_seen("binder_driver", |name| name.starts_with("binder transaction")),
                "binder_driver category",
            ),
            Self::Runtime => (
                asked_or_seen("dalvik", |name| {
                    monitor_contention::is_any_lock(name) || gc_pressure::is_collection(name)
                }),
                "dalvik category",
            ),
            Self::ActivityManager => {
                let has_server_slices = || {
                    trace
                        .threads
                        .iter()
                        .any(|thread| !thread.slices.is_empty() && thread.process.is_some_and(is_system_server))
                };
                (
                    !trace.anrs.is_empty()
                        || trace.categories.contains("am")
                        || (trace.categories.is_empty() && has_server_slices()),
                    "am category",
                )
            }
            Self::Frames => (!trace.frames.is_empty(), "frame timeline (android.surfaceflinger.frametimeline)"),
            Self::ComposeTracing => (
                trace.names.iter().any(|name| super::composables::frame_of(name).is_some()),
                "composition tracing (androidx.compose.runtime:runtime-tracing)",
            ),
        };
        if is_recorded { Ok(()) } else { Err(what) }
    }
}
