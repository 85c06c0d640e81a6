//! Ctrl-C and its kin wait for a change that must be made whole.

use std::sync::{Mutex, MutexGuard, PoisonError};

static CHANGING: Mutex<()> = Mutex::new(());

/// Held while files change, and by whatever ends the process on a signal.
pub fn hold() -> MutexGuard<'static, ()> {
    CHANGING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a batch command. The workbench watches for signals itself.
pub fn watch() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT]) else { return };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                let _held = hold();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
}
