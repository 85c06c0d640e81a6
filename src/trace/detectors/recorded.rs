//! Whether a trace holds what a detector needs. Without it, finding nothing would mean nothing.

use crate::trace::model::{NOBODY, Trace};
use crate::trace::scope::Scope;
use crate::trace::slice_names::{composable, is_collection, is_lock_wait};

/// Each is shown as what would have had to be recorded.
#[derive(Clone, Copy, Debug, strum::Display)]
pub enum Needs {
    #[strum(to_string = "sched_switch events")]
    Scheduling,
    #[strum(to_string = "sched_waking events")]
    Wakers,
    #[strum(to_string = "sched_blocked_reason events")]
    BlockedReasons,
    #[strum(to_string = "atrace slices of this app (atrace_apps)")]
    Slices,
    #[strum(to_string = "sched_switch events or atrace slices")]
    Activity,
    #[strum(to_string = "binder_driver category")]
    Binder,
    #[strum(to_string = "dalvik category")]
    Runtime,
    #[strum(to_string = "am category")]
    ActivityManager,
    #[strum(to_string = "frame timeline (android.surfaceflinger.frametimeline)")]
    Frames,
    #[strum(to_string = "composition tracing (androidx.compose.runtime:runtime-tracing)")]
    ComposeTracing,
}

impl Needs {
    pub fn is_met(self, scope: &Scope) -> bool {
        let trace = scope.trace;
        let states = || trace.threads.iter().flat_map(|thread| &thread.states);
        // A category that the config lists was recorded even if nothing happened in it.
        let asked_or_seen = |category: &str, is_its: fn(&str) -> bool| {
            trace.categories.contains(category) || trace.names.iter().any(is_its)
        };
        match self {
            Self::Scheduling => states().next().is_some(),
            Self::Wakers => states().any(|change| change.waker != NOBODY),
            Self::BlockedReasons => states().any(|change| change.io_wait.is_some()),
            Self::Slices => scope.threads().any(|(_, thread)| !thread.slices.is_empty()),
            Self::Activity => Self::Slices.is_met(scope) || Self::Scheduling.is_met(scope),
            Self::Binder => asked_or_seen("binder_driver", |name| name.starts_with("binder transaction")),
            Self::Runtime => asked_or_seen("dalvik", |name| is_lock_wait(name) || is_collection(name)),
            Self::ActivityManager => {
                !trace.anrs.is_empty()
                    || trace.categories.contains("am")
                    || (trace.categories.is_empty() && has_system_server_slices(trace))
            }
            Self::Frames => !trace.frames.is_empty(),
            Self::ComposeTracing => trace.names.iter().any(|name| composable(name).is_some()),
        }
    }
}

fn has_system_server_slices(trace: &Trace) -> bool {
    let is_system_server = |process| trace.process(process).name.as_deref() == Some("system_server");
    trace.threads.iter().any(|thread| !thread.slices.is_empty() && thread.process.is_some_and(is_system_server))
}
