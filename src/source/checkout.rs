//! An index of the source files under a root, in the working tree or at a commit. Building it lists every folder and
//! reads one Java or Kotlin file in each.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};

use ignore::{WalkBuilder, WalkState};
use rustc_hash::FxHashMap;

use super::committed::{Committed, Origin};
use super::files::Files;
use super::namesakes::Namesakes;
use super::sections::Sections;
use super::{Language, is_jvm_source};
use crate::base::error::Result;
use crate::base::files::{last_part, with_slashes};
use crate::input;

/// The walk stops here, so that running from a home folder does not read the whole disk.
pub const MOST_ENTRIES: usize = 1_000_000;
/// A file's package is declared within this many bytes.
const HEAD: u64 = 8192;

#[derive(Debug, Default)]
pub struct Checkout {
    pub(super) files: Arc<Files>,
    /// A file's name, to its paths from the root in order.
    pub(super) by_name: FxHashMap<String, Namesakes>,
    /// That of one file in each folder.
    pub(super) packages: BTreeSet<String>,
    /// By path, for the files that frames have led to.
    known_packages: Mutex<HashMap<String, Option<String>>>,
    /// Every file is read for these, when they are first asked for.
    pub(super) sections: OnceLock<Sections>,
    pub has_java_or_kotlin: bool,
    /// The walk met [`MOST_ENTRIES`].
    pub is_partial: bool,
}

impl Checkout {
    pub(super) fn scan(files: Arc<Files>, most_entries: usize) -> Self {
        if files.root.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Self { files, ..Self::default() };
        }
        let (paths, is_partial) = sources_under(&files.root, most_entries);
        // Only git's answers can fail.
        Self { is_partial, ..Self::index(files, paths).unwrap_or_default() }
    }

    pub(super) fn at_commit(root: &Path, origin: Origin) -> Result<Self> {
        let committed = Committed::list(origin)?;
        let paths = committed.paths();
        Self::index(Arc::new(Files::new(root, Some(committed))), paths)
    }

    fn index(files: Arc<Files>, mut paths: Vec<String>) -> Result<Self> {
        paths.sort_unstable();
        let mut one_a_folder: FxHashMap<&str, &str> = FxHashMap::default();
        for path in paths.iter().filter(|path| is_jvm_source(path)) {
            one_a_folder.entry(path.rsplit_once('/').map_or("", |(folder, _)| folder)).or_insert(path);
        }
        let samples: Vec<_> = one_a_folder.into_values().collect();
        let packages = files.each(&samples, HEAD, package_in)?.into_iter().flatten().flatten().collect();
        let mut checkout = Self { files, packages, has_java_or_kotlin: !samples.is_empty(), ..Self::default() };
        checkout.by_name.reserve(paths.len());
        for path in paths {
            checkout.by_name.entry(last_part(&path).to_owned()).or_default().paths.push(path);
        }
        Ok(checkout)
    }

    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    /// `None` for the working tree.
    pub fn commit(&self) -> Option<&str> {
        self.files.committed.as_ref().map(Committed::commit)
    }

    /// In order.
    pub(super) fn java_and_kotlin(&self) -> Vec<&str> {
        let named = self.by_name.iter().filter(|(name, _)| is_jvm_source(name));
        let mut paths: Vec<_> = named.flat_map(|(_, named)| &named.paths).map(String::as_str).collect();
        paths.sort_unstable();
        paths
    }

    pub(super) fn files_named(&self, name: &str) -> &[String] {
        self.by_name.get(name).map_or(&[], |named| &named.paths)
    }

    pub(super) fn package_of(&self, path: &str) -> Option<String> {
        self.packages_of([path]).pop().flatten()
    }

    /// Reads the first lines of those that are not known yet, all at once.
    pub(super) fn packages_of<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> Vec<Option<String>> {
        let known = || self.known_packages.lock().unwrap_or_else(PoisonError::into_inner);
        let paths: Vec<_> = paths.into_iter().collect();
        let new: Vec<_> = paths.iter().copied().filter(|path| !known().contains_key(*path)).collect();
        for (path, package) in new.iter().zip(self.files.each(&new, HEAD, package_in).unwrap_or_default()) {
            known().insert(path.to_string(), package.flatten());
        }
        paths.iter().map(|path| known().get(*path)?.clone()).collect()
    }
}

fn package_in(head: &[u8]) -> Option<String> {
    declared_package(&input::decode(head))
}

fn sources_under(root: &Path, most_entries: usize) -> (Vec<String>, bool) {
    let (sender, found) = mpsc::channel();
    let seen = AtomicUsize::new(0);
    WalkBuilder::new(root).require_git(false).git_global(false).build_parallel().run(|| {
        Box::new(|entry| {
            if let Ok(entry) = entry
                && Language::of(&entry.file_name().to_string_lossy()).is_some()
                && entry.file_type().is_some_and(|kind| kind.is_file() || entry.path().is_file())
                && let Ok(path) = entry.path().strip_prefix(root)
            {
                let _ = sender.send(with_slashes(path));
            }
            if seen.fetch_add(1, Ordering::Relaxed) < most_entries { WalkState::Continue } else { WalkState::Quit }
        })
    });
    drop(sender);
    (found.into_iter().collect(), seen.into_inner() > most_entries)
}

fn declared_package(source: &str) -> Option<String> {
    let mut rest = source;
    loop {
        rest = rest.trim_start();
        if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/")?.1;
        } else if let Some(name) = rest.strip_prefix("package").filter(|name| name.starts_with(char::is_whitespace)) {
            let name = name.trim_start().split(|c: char| c.is_whitespace() || matches!(c, ';' | '/')).next()?;
            return Some(name.replace('`', ""));
        } else if rest.starts_with("import ") {
            return None;
        } else {
            rest = rest.split_once('\n')?.1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::declared_package;

    #[test]
    fn the_package_is_found_under_comments_and_annotations() {
        let source =
            "/*\npackage not.this\n*/\n// package nor.this\n@file:JvmName(\"X\")\npackage com.`in`.app // ours\n";
        assert_eq!(declared_package(source).as_deref(), Some("com.in.app"));
        assert_eq!(declared_package("import a.B\nclass C"), None);
    }
}
