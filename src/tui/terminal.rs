//! The one owner of the terminal's modes. Whatever ends the workbench, they are undone.

use std::io::{self, Write, stdout};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Guard {
    captures_mouse: bool,
}

impl Guard {
    pub fn take() -> io::Result<Self> {
        static HANDLERS: Once = Once::new();
        HANDLERS.call_once(|| {
            restore_on_panic();
            #[cfg(unix)]
            signals::watch();
        });
        enter()?;
        Ok(Self { captures_mouse: false })
    }

    pub fn capture_mouse(&mut self, wanted: bool) -> io::Result<()> {
        match (std::mem::replace(&mut self.captures_mouse, wanted), wanted) {
            (false, true) => execute!(stdout(), EnableMouseCapture),
            (true, false) => execute!(stdout(), DisableMouseCapture),
            _ => Ok(()),
        }
    }

    /// Hands the terminal to something else for a while. The screen must be drawn whole afterwards.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        restore();
        self.captures_mouse = false;
        let result = borrower();
        enter().map(|()| result)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        restore();
    }
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    execute!(stdout(), EnterAlternateScreen, cursor::Hide)?;
    // Windows' older console has no such mode.
    let _ = execute!(stdout(), EnableBracketedPaste);
    Ok(())
}

/// Each step is tried whatever became of the last: the terminal may already be gone.
fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(stdout(), DisableMouseCapture);
        let _ = execute!(stdout(), DisableBracketedPaste);
        let _ = execute!(stdout(), LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

/// A panic on a job's thread ends the process too: the screen has been given up to show the message.
fn restore_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let _frozen = stdout().lock();
        restore();
        report(panic);
        let _ = io::stderr().flush();
        std::process::exit(101);
    }));
}

/// Stops as Ctrl-Z does in a shell, and returns once resumed.
pub fn suspend() {
    #[cfg(unix)]
    let _ = signal_hook::low_level::raise(signal_hook::consts::SIGTSTP);
}

#[cfg(unix)]
mod signals {
    use std::io::{IsTerminal, stdout};
    use std::sync::atomic::Ordering;
    use std::time::{Duration, Instant};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT};
    use signal_hook::iterator::Signals;

    use crate::base::run_log;

    /// These threads end the process themselves, because crossterm never returns from reading a terminal that has gone.
    pub fn watch() {
        let started = Instant::now();
        let exit = move |signal: i32| {
            let _held = crate::base::interrupts::hold();
            let _frozen = stdout().lock();
            super::restore();
            crate::base::interrupts::wind_down();
            run_log::record(
                "workbench",
                128 + signal as u8,
                started.elapsed(),
                Some("ended by a signal"),
                &run_log::Facts::new(),
            );
            std::process::exit(128 + signal);
        };
        if let Ok(mut signals) = Signals::new(crate::base::interrupts::ENDING) {
            // While an editor has the terminal, the keys that send these are meant for it.
            let is_ours = |signal: &i32| super::IS_TAKEN.load(Ordering::SeqCst) || ![SIGINT, SIGQUIT].contains(signal);
            std::thread::spawn(move || signals.forever().find(is_ours).map(exit));
        }
        std::thread::spawn(move || {
            while stdout().is_terminal() {
                std::thread::sleep(Duration::from_secs(2));
            }
            exit(SIGHUP)
        });
    }
}
