//! An index of the Java and Kotlin files under a root. Building it lists every folder and reads one file in each.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use ignore::{WalkBuilder, WalkState};
use rayon::prelude::*;

use super::namesakes::Namesakes;
use crate::base::files;
use crate::code::frame::JavaFrame;
use crate::code::{names, ownership};
use crate::input;

/// The walk stops here, so that running from a home folder does not read the whole disk.
pub const MOST_ENTRIES: usize = 1_000_000;

#[derive(Debug, Default)]
pub struct Checkout {
    pub root: PathBuf,
    /// A file's name, to its paths from the root in order.
    pub(super) by_name: HashMap<String, Namesakes>,
    packages: BTreeSet<String>,
    /// The walk met [`MOST_ENTRIES`].
    pub is_partial: bool,
}

impl Checkout {
    pub fn scan(root: &Path) -> Self {
        Self::scan_up_to(root, MOST_ENTRIES)
    }

    pub(super) fn scan_up_to(root: &Path, most_entries: usize) -> Self {
        let mut checkout = Self { root: root.to_owned(), ..Self::default() };
        if root.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return checkout;
        }
        let (mut paths, is_partial) = sources_under(root, most_entries);
        checkout.is_partial = is_partial;
        paths.sort_unstable();
        let mut one_a_folder: HashMap<&str, &str> = HashMap::new();
        for path in &paths {
            one_a_folder.entry(path.rsplit_once('/').map_or("", |(folder, _)| folder)).or_insert(path);
        }
        if !one_a_folder.is_empty() {
            checkout.packages = one_a_folder.par_iter().filter_map(|(_, path)| checkout.package_of(path)).collect();
        }
        for path in paths {
            checkout
                .by_name
                .entry(path.rsplit('/').next().unwrap_or_default().to_owned())
                .or_default()
                .paths
                .push(path);
        }
        checkout
    }

    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    /// Every source file, in order.
    pub fn files(&self) -> Vec<&str> {
        let mut files: Vec<_> = self.by_name.values().flat_map(|named| &named.paths).map(String::as_str).collect();
        files.sort_unstable();
        files
    }

    pub fn files_named(&self, name: &str) -> &[String] {
        self.by_name.get(name).map_or(&[], |named| &named.paths)
    }

    /// With links followed. `None` if they lead out of the root.
    pub(super) fn real_path(&self, path: &str) -> Option<PathBuf> {
        let root = self.root.canonicalize().ok()?;
        root.join(path).canonicalize().ok().filter(|real| real.starts_with(root))
    }

    /// A link can lead to any file of the user's, such as the keys in `local.properties`.
    pub fn may_quote(&self, path: &str) -> bool {
        self.real_path(path).is_some_and(|real| is_source(&real))
    }

    /// The packages that the sources declare, if they are those of the app with these frames and this package.
    ///
    /// The working directory is the default root, and it may be some other project. That must not disown the app's frames.
    pub fn packages_if_related<'a>(
        &self,
        frames: impl Iterator<Item = &'a JavaFrame> + Clone,
        package: Option<&str>,
    ) -> Option<BTreeSet<String>> {
        if self.is_empty() {
            return None;
        }
        let declared = self.declared(frames.clone().filter_map(JavaFrame::source_file));
        let is_declared =
            |frame: &JavaFrame| declared.contains(frame.package()) && ownership::listed(frame.class()).is_none();
        let is_in_app = |name: &str| package.is_some_and(|package| names::is_in_package(name, package));
        let has_a_file = |frame: &JavaFrame| is_in_app(frame.class()) && self.place_frame(frame).is_some();
        let is_related = frames.clone().any(is_declared)
            || declared.iter().any(|name| is_in_app(name))
            || frames.clone().any(has_a_file);
        is_related.then_some(declared)
    }

    /// The packages that the sources declare. Files of one folder can differ, so those in `file_names` are read too.
    fn declared<'a>(&self, file_names: impl IntoIterator<Item = &'a str>) -> BTreeSet<String> {
        let names: BTreeSet<_> = file_names.into_iter().collect();
        let named = names.into_iter().flat_map(|name| self.files_named(name)).filter_map(|path| self.package_of(path));
        self.packages.iter().cloned().chain(named).collect()
    }

    /// Reads the file's first lines.
    pub fn package_of(&self, path: &str) -> Option<String> {
        let mut head = Vec::with_capacity(8192);
        File::open(self.root.join(path)).ok()?.take(8192).read_to_end(&mut head).ok()?;
        declared_package(&input::decode(&head))
    }
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "kt" || ending == "java")
}

fn sources_under(root: &Path, most_entries: usize) -> (Vec<String>, bool) {
    let (sender, found) = mpsc::channel();
    let seen = AtomicUsize::new(0);
    WalkBuilder::new(root).require_git(false).git_global(false).build_parallel().run(|| {
        Box::new(|entry| {
            if let Ok(entry) = entry
                && is_source(entry.path())
                && entry.file_type().is_some_and(|kind| kind.is_file() || entry.path().is_file())
                && let Ok(path) = entry.path().strip_prefix(root)
            {
                let _ = sender.send(files::with_slashes(path));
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
