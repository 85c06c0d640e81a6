//! What an investigation has already read, so that adding a file reads only that file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::anr::group::Sightings;
use crate::anr::model::Dump;
use crate::base::error::Result;
use crate::code::mapping::Mappings;
use crate::code::symbols::Symbols;
use crate::heap::holdings::Holdings;
use crate::heap::series::DumpCount;
use crate::source::Workspace;
use crate::trace::model::Trace;
use crate::trace::toolchain::Toolchain;

/// Its clones share their contents.
#[derive(Clone, Default)]
pub struct Cache {
    pub(super) workspace: Arc<OnceLock<Arc<Workspace>>>,
    pub(super) traces: Arc<Shelf<(Arc<Trace>, Toolchain)>>,
    pub(super) retraced: Arc<Retraced>,
}

/// The mappings and the native symbols, and all that was read through them.
#[derive(Default)]
pub(super) struct Retraced {
    pub mappings: OnceLock<Result<Mappings>>,
    pub symbols: OnceLock<Result<Symbols>>,
    /// Only the report that was opened last.
    pub dump: Shelf<Arc<Dump>>,
    /// These cannot be read again.
    pub piped: Shelf<Arc<Dump>>,
    pub sightings: Shelf<Sightings>,
    pub counts: Shelf<Arc<DumpCount>>,
    /// Only the latest series, under its last dump.
    pub holdings: Shelf<Arc<Holdings>>,
}

impl Cache {
    /// Another mapping may change any name. A loader that is still running keeps the old shelves to itself.
    pub fn forget_names(&mut self) {
        self.retraced = Arc::default();
    }

    /// For a file that is named again, and so may have changed.
    pub fn forget(&self, path: &Path) {
        self.traces.remove(path);
        self.retraced.dump.remove(path);
        self.retraced.sightings.remove(path);
        if self.retraced.counts.remove(path) {
            self.retraced.holdings.files().clear();
        }
    }
}

/// One value for each file.
pub(super) struct Shelf<T>(Mutex<HashMap<PathBuf, T>>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Shelf<T> {
    fn files(&self) -> MutexGuard<'_, HashMap<PathBuf, T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, path: &Path) -> Option<T> {
        self.files().get(path).cloned()
    }

    pub fn put(&self, path: &Path, value: T) {
        self.files().insert(path.to_owned(), value);
    }

    /// For values too large to keep more than one of.
    pub fn put_alone(&self, path: &Path, value: T) {
        *self.files() = HashMap::from([(path.to_owned(), value)]);
    }

    /// Returns whether it was there.
    fn remove(&self, path: &Path) -> bool {
        self.files().remove(path).is_some()
    }
}
