//! The contents of source files, in the working tree or at a commit. Each is parsed once.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use super::committed::Committed;
use super::outline::Outline;
use super::{LARGEST_FILE, Language};
use crate::base::error::{Error, Result};
use crate::input;

#[derive(Debug, Default)]
pub struct Files {
    pub root: PathBuf,
    /// `None` for the working tree.
    pub committed: Option<Committed>,
    opened: Mutex<HashMap<String, Option<Arc<SourceFile>>>>,
}

#[derive(Debug)]
pub struct SourceFile {
    pub path: String,
    pub text: String,
    outline: OnceLock<Option<Outline>>,
}

impl SourceFile {
    /// `None` for a file that is not Java or Kotlin, or that does not parse.
    pub fn outline(&self) -> Option<&Outline> {
        self.outline.get_or_init(|| Outline::of(&self.path, &self.text)).as_ref()
    }
}

impl Files {
    pub fn new(root: &Path, committed: Option<Committed>) -> Self {
        Self { root: root.to_owned(), committed, opened: Mutex::default() }
    }

    /// What `take` makes of each file's first `most` bytes. `None` for a file that is not there.
    pub fn each<T: Send>(&self, paths: &[&str], most: u64, take: impl Fn(&[u8]) -> T + Sync) -> Result<Vec<Option<T>>> {
        if let Some(committed) = &self.committed {
            return committed.each(paths, most, take);
        }
        let read = |path: &&str| {
            let file = Some(self.root.join(path)).filter(|file| file.is_file())?;
            Some(take(&input::head(&file, most).ok()?.0))
        };
        Ok(paths.par_iter().map(read).collect())
    }

    /// As it is now, for showing.
    pub fn read(&self, path: &str) -> Result<String> {
        if self.committed.is_none() {
            return Ok(super::as_shown(&input::read(&self.root.join(path), LARGEST_FILE)?));
        }
        let text = self.each(&[path], LARGEST_FILE, super::as_shown)?.pop().flatten();
        text.ok_or_else(|| Error::new("the commit has no such file", "Pick another commit.").in_file(path))
    }

    /// As it was when it was first opened.
    pub fn open(&self, path: &str) -> Option<Arc<SourceFile>> {
        self.open_all([path]).pop()
    }

    /// Those that can be read, each once.
    pub fn open_all<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> Vec<Arc<SourceFile>> {
        let opened = || self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        let paths: HashSet<_> = paths.into_iter().collect();
        let new: Vec<_> = paths.iter().copied().filter(|path| !opened().contains_key(*path)).collect();
        for (path, text) in new.iter().zip(self.each(&new, LARGEST_FILE, super::as_shown).unwrap_or_default()) {
            let file = text.map(|text| SourceFile { path: path.to_string(), text, outline: OnceLock::new() });
            opened().insert(path.to_string(), file.map(Arc::new));
        }
        paths.iter().filter_map(|path| opened().get(*path)?.clone()).collect()
    }

    /// Opens them and makes their outlines, on every core.
    pub fn parse_all<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> Vec<Arc<SourceFile>> {
        let files = self.open_all(paths);
        files.par_iter().with_max_len(1).for_each(|file| {
            file.outline();
        });
        files
    }

    /// With links followed. `None` if they lead out of the root.
    pub fn real_path(&self, path: &str) -> Option<PathBuf> {
        let root = self.root.canonicalize().ok()?;
        root.join(path).canonicalize().ok().filter(|real| real.starts_with(root))
    }

    /// A link can lead to any file of the user's, such as the keys in `local.properties`.
    pub fn may_quote(&self, path: &str) -> bool {
        let is_source = |real: PathBuf| Language::of(&real.to_string_lossy()).is_some();
        self.committed.is_some() || self.real_path(path).is_some_and(is_source)
    }
}
