//! The one place where evidence is opened. Every command, the ticket, the workbench and the doctor load through it.
//!
//! A command fills a [`Request`] and calls one method. Where two callers want different things, an option says so.

mod cache;
mod heaps;
mod reports;
mod traces;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

pub use cache::Cache;
pub use heaps::{HeapOptions, LeakOptions, save_picture};
pub use traces::TraceOptions;

use super::Request;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::code::mapping::Mappings;
use crate::code::symbols::Symbols;
use crate::input::{self, Kind, Seekable};
use crate::source::{Build, Place, Sources, Workspace};

pub struct Loader<'a> {
    request: &'a Request,
    progress: &'a Progress,
    cache: Cache,
    caller: Caller,
    waits_for_blame: bool,
    set_aside: Mutex<Vec<Error>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Caller {
    /// It holds one file at a time, and its answer is about all the files that were named or about none.
    Command,
    /// It keeps what it has read for when more evidence is added, and sets a bad file aside.
    Investigation,
}

impl<'a> Loader<'a> {
    /// For one command. Nothing is read until it is asked for, the mappings and the checkout included.
    pub fn new(request: &'a Request, progress: &'a Progress) -> Self {
        for error in &request.passed_over {
            progress.announce(&error.to_string());
        }
        Self { caller: Caller::Command, ..Self::for_investigation(request, progress, Cache::default()) }
    }

    pub fn for_investigation(request: &'a Request, progress: &'a Progress, cache: Cache) -> Self {
        Self {
            request,
            progress,
            cache,
            caller: Caller::Investigation,
            waits_for_blame: true,
            set_aside: Mutex::default(),
        }
    }

    /// Blame walks the history, which takes longer than all the rest.
    pub fn without_blame(self) -> Self {
        Self { waits_for_blame: false, ..self }
    }

    /// The flag and the files among the evidence come first, then the search, then the config.
    pub fn mappings(&self) -> Result<&Mappings> {
        let open = || {
            let request = self.request;
            let mut named = request.paths_of(&[Kind::Mapping]);
            if let Some(flagged) = &request.mapping {
                named.insert(0, flagged.clone());
            }
            // One that came with the evidence is one more file. The flag's was asked for.
            let unless_bad = |path: &Path, error| {
                if request.mapping.as_deref() == Some(path) {
                    return Err(error);
                }
                self.set_aside(error);
                Ok(())
            };
            match &request.config.mapping {
                _ if !named.is_empty() => Mappings::named(&named, unless_bad),
                _ if request.auto_mapping => Ok(Mappings::under(&request.root)),
                Some(configured) => Mappings::configured(configured),
                None => Ok(Mappings::default()),
            }
        };
        self.cache.retraced.mappings.get_or_init(open).as_ref().map_err(Error::clone)
    }

    pub fn symbols(&self) -> Result<&Symbols> {
        let Request { symbols, auto_mapping, root, .. } = self.request;
        let find = || Symbols::find(symbols, auto_mapping.then_some(root));
        self.cache.retraced.symbols.get_or_init(find).as_ref().map_err(Error::clone)
    }

    pub fn workspace(&self) -> &Arc<Workspace> {
        self.cache.workspace.get_or_init(|| Workspace::new(&self.request.root))
    }

    /// At the commit that the user asked for, or else at the one that the build leads to.
    pub fn sources(&self, build: Build) -> Result<Sources> {
        self.workspace().sources(&self.request.rev, build, &self.request.config.tags)
    }

    /// Refuses what the user named and cannot be had, before any evidence is read without it.
    pub fn check_flags(&self) -> Result<()> {
        self.mappings()?;
        self.symbols()?;
        self.workspace().named(&self.request.rev).map(drop)
    }

    fn add_blame<'p>(&self, places: impl Iterator<Item = &'p mut Place>) {
        if self.waits_for_blame && !self.request.no_blame {
            self.workspace().add_blame(places);
        }
    }

    /// The reasons for the files that have been set aside since this was last asked.
    pub fn take_set_aside(&self) -> Vec<Error> {
        std::mem::take(&mut self.set_aside.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// `None` for a file that failed and is set aside, so that its siblings can still be read.
    fn unless_set_aside<T>(&self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if self.caller == Caller::Command || self.progress.is_cancelled() => Err(error),
            Err(error) => {
                self.set_aside(error);
                Ok(None)
            }
        }
    }

    /// A command says so at once.
    fn set_aside(&self, error: Error) {
        if self.caller == Caller::Command {
            self.progress.announce(&error.to_string());
        }
        self.set_aside.lock().unwrap_or_else(PoisonError::into_inner).push(error);
    }

    /// A dump or a trace.
    fn open_binary(path: &Path, progress: &Progress) -> Result<Seekable> {
        let name = input::name_of(path);
        let file = Seekable::open(path, progress)?;
        let head = file.head(1 << 20).map_err(|error| Error::reading(&name, &error))?;
        input::line_ends::check_unconverted(&head).map_err(|error| error.in_file(name))?;
        Ok(file)
    }

    /// Why no file of a kind is left.
    fn nothing_left(&self) -> Error {
        let first = self.set_aside.lock().unwrap_or_else(PoisonError::into_inner).first().cloned();
        first.unwrap_or_else(|| Error::new("there is nothing to read", "Name a file."))
    }

    /// What `read` makes of a file, from the shelf if an investigation has read it before.
    fn shelved<T: Clone>(&self, shelf: &cache::Shelf<T>, path: &Path, read: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(known) = shelf.get(path) {
            return Ok(known);
        }
        let value = read()?;
        if self.caller == Caller::Investigation {
            shelf.put(path, value.clone());
        }
        Ok(value)
    }
}
