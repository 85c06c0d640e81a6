//! How long work says where it is, and learns that it is no longer wanted.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::base::error::{Error, Result};

const QUIET: Duration = Duration::from_millis(100);

pub enum News<'a> {
    /// Replaces the last one.
    Step(&'a str),
    /// Must be seen, even where steps are not shown.
    Announcement(&'a str),
}

type Listener = dyn Fn(News) + Send + Sync;

#[derive(Clone)]
pub struct Progress {
    listener: Arc<Listener>,
    pub(super) cancelled: Arc<AtomicBool>,
    last_told: Arc<Mutex<Instant>>,
}

impl Progress {
    pub fn new(listener: impl Fn(News) + Send + Sync + 'static) -> Self {
        Self {
            listener: Arc::new(listener),
            cancelled: Arc::default(),
            last_told: Arc::new(Mutex::new(Instant::now())),
        }
    }

    pub fn silent() -> Self {
        Self::new(|_| {})
    }

    /// For one of several like pieces of work. Cancelling either cancels both.
    pub fn prefixed(&self, prefix: &str) -> Self {
        let listener = self.listener.clone();
        let prefix = prefix.to_owned();
        let prefixed = move |news: News| match news {
            News::Step(step) => listener(News::Step(&format!("{prefix}: {step}"))),
            announcement => listener(announcement),
        };
        Self { listener: Arc::new(prefixed), ..self.clone() }
    }

    /// Names a new step.
    pub fn step(&self, name: &str) -> Result<()> {
        (self.listener)(News::Step(name));
        self.check()
    }

    pub fn announce(&self, text: &str) {
        (self.listener)(News::Announcement(text));
    }

    /// Says how far a step is, at most ten times a second.
    pub fn advance(&self, name: &str, done: u64, total: u64) -> Result<()> {
        if let Ok(mut last) = self.last_told.try_lock()
            && last.elapsed() >= QUIET
        {
            *last = Instant::now();
            (self.listener)(News::Step(&format!("{name} {}%", (done.saturating_mul(100) / total.max(1)).min(100))));
        }
        self.check()
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::new("cancelled", "Ask again to finish.")) } else { Ok(()) }
    }

    /// Sleeps, but not past a cancel.
    pub fn pause(&self, length: Duration) -> Result<()> {
        let started = Instant::now();
        while let Some(left) = length.checked_sub(started.elapsed()) {
            self.check()?;
            std::thread::sleep(left.min(Duration::from_millis(20)));
        }
        self.check()
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}
