//! Ctrl-C and its kin wait for a change that must be made whole, and for work that must tidy up.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::progress::Progress;

/// The signals that would end the process.
#[cfg(unix)]
pub const ENDING: &[i32] = {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    &[SIGTERM, SIGHUP, SIGINT, SIGQUIT]
};
#[cfg(not(unix))]
pub const ENDING: &[i32] = signal_hook::consts::TERM_SIGNALS;

static CHANGING: Mutex<()> = Mutex::new(());
static UNTIDY: Mutex<Vec<Progress>> = Mutex::new(Vec::new());

/// Held while files change, and by whatever ends the process on a signal.
pub fn hold() -> MutexGuard<'static, ()> {
    CHANGING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a batch command. The workbench watches for signals itself.
pub fn watch() {
    #[cfg(unix)]
    {
        let Ok(mut signals) = signal_hook::iterator::Signals::new(ENDING) else { return };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                let _held = hold();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
}

/// While it lives, Ctrl-C cancels the work instead of ending the process. A second one ends it all the same.
pub struct CancelOnSignal(Vec<signal_hook::SigId>);

impl CancelOnSignal {
    pub fn new(progress: &Progress) -> Self {
        let again = signal_hook::flag::register_conditional_shutdown(
            signal_hook::consts::SIGINT,
            130,
            progress.cancelled.clone(),
        );
        let first = ENDING.iter().map(|&signal| signal_hook::flag::register(signal, progress.cancelled.clone()));
        Self(std::iter::once(again).chain(first).flatten().collect())
    }
}

impl Drop for CancelOnSignal {
    fn drop(&mut self) {
        for handler in self.0.drain(..) {
            signal_hook::low_level::unregister(handler);
        }
    }
}

/// Held by a job that has something to undo when it is cancelled. [`wind_down`] waits for it.
pub struct Untidy(Progress);

impl Untidy {
    pub fn new(progress: &Progress) -> Self {
        untidy().push(progress.clone());
        Self(progress.clone())
    }
}

impl Drop for Untidy {
    fn drop(&mut self) {
        untidy().retain(|other| !Arc::ptr_eq(&other.cancelled, &self.0.cancelled));
    }
}

fn untidy() -> MutexGuard<'static, Vec<Progress>> {
    UNTIDY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Before the process ends.
pub fn wind_down() {
    const PATIENCE: Duration = Duration::from_secs(20);
    let started = Instant::now();
    while !untidy().is_empty() && started.elapsed() < PATIENCE {
        for progress in untidy().iter() {
            progress.cancel();
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
