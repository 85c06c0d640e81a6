//! An app on an attached phone, for the workbench: its memory as it changes, its ANRs as they fire, and captures on demand.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::Request;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::device::{AnrWatch, App, Capture, Folder, Phone, ProcessName, Saved, Series};
use crate::heap::meminfo::{self, Meminfo};

const BETWEEN_READINGS: Duration = Duration::from_secs(1);

pub struct Live {
    pub capture: Capture,
    pub app: ProcessName,
    trace_length: Duration,
    trace_is_enough: AtomicBool,
    series: Mutex<Option<Series>>,
}

pub enum Attachment {
    Live(Box<Live>),
    /// The config names none of the phone's apps, so the user picks one.
    Choose(Vec<App>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Take {
    HeapDump,
    Threads,
    Trace,
}

pub struct Taken {
    pub files: Vec<Saved>,
    /// It is a heap dump that no earlier one can be compared with.
    pub starts_a_series: bool,
}

pub enum LiveNews {
    /// `None` while the app is not running.
    Memory(Option<Meminfo>),
    Lost(Error),
    Froze,
    Anr(Result<Saved>),
}

impl Live {
    pub fn attach(request: &Request, serial: &str, app: Option<&str>, progress: &Progress) -> Result<Attachment> {
        let phone = Phone::connect(&request.access(Some(serial))?, progress)?;
        let Ok(app) = phone.installed(&request.apps(app)?, progress) else {
            return phone.apps(progress).map(Attachment::Choose);
        };
        Ok(Attachment::Live(Box::new(Self::new(request, phone, app)?)))
    }

    pub fn new(request: &Request, phone: Phone, app: ProcessName) -> Result<Self> {
        let folder = Folder::under(&request.root, &phone.stamp)?;
        Ok(Self {
            capture: Capture { phone, folder },
            app,
            trace_length: request.config.runner()?.duration(),
            trace_is_enough: AtomicBool::new(false),
            series: Mutex::default(),
        })
    }

    /// Until it is cancelled. A phone that is lost is asked again, and tidied up when it is back.
    pub fn watch_memory(&self, progress: &Progress, tell: &dyn Fn(LiveNews)) {
        let phone = &self.capture.phone;
        let read = || -> Result<_> {
            phone.tidy_up(progress)?;
            let Some(pid) = phone.pid_of(&self.app, progress)? else { return Ok(None) };
            Ok(meminfo::parse(&phone.memory_at_a_glance(pid, progress)?).pop())
        };
        loop {
            tell(read().map_or_else(LiveNews::Lost, LiveNews::Memory));
            if progress.pause(BETWEEN_READINGS).is_err() {
                return;
            }
        }
    }

    /// Until it is cancelled. [`Self::watch_memory`] says when the phone is lost.
    pub fn watch_anrs(&self, progress: &Progress, tell: &dyn Fn(LiveNews)) {
        let phone = &self.capture.phone;
        let mut watch = None;
        loop {
            watch = watch.or_else(|| AnrWatch::start(phone, &self.app, progress).ok());
            if let Some(watch) = &mut watch
                && let Ok(Some(event)) = watch.next_event(phone, progress)
            {
                tell(LiveNews::Froze);
                tell(LiveNews::Anr(self.capture.anr_of(&event, watch, progress)));
            }
            if progress.pause(BETWEEN_READINGS).is_err() {
                return;
            }
        }
    }

    pub fn take(&self, take: Take, progress: &Progress) -> Result<Taken> {
        let file = match take {
            Take::HeapDump => return self.heap_dump(progress),
            Take::Threads => self.capture.threads(&self.app, progress)?,
            Take::Trace => {
                self.trace_is_enough.store(false, Ordering::Relaxed);
                self.capture.trace(Some(&self.app), self.trace_length, &self.trace_is_enough, progress)?
            }
        };
        Ok(Taken { files: vec![file], starts_a_series: false })
    }

    /// Keeps what has been recorded.
    pub fn end_trace(&self) {
        self.trace_is_enough.store(true, Ordering::Relaxed);
    }

    fn heap_dump(&self, progress: &Progress) -> Result<Taken> {
        let new = Series::start(&self.capture.phone, &self.app, false, progress)?;
        let mut kept = self.series.lock().unwrap_or_else(PoisonError::into_inner);
        let mut series = kept.clone().filter(|series| series.pid == new.pid).unwrap_or(new);
        let files = self.capture.heap_dump(&mut series, progress)?.into();
        let starts_a_series = series.taken == 1;
        *kept = Some(series);
        Ok(Taken { files, starts_a_series })
    }
}
