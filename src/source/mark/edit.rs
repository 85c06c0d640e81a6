//! Changing the user's files: all of them or none, and only inside the root.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::{Plan, marker};
use crate::base::error::{Error, Result};
use crate::base::files::{self, Staged};
use crate::base::interrupts;
use crate::source::files::Files;
use crate::source::{Checkout, Workspace};

#[derive(Debug, Default, Serialize)]
pub struct Removal {
    /// Lines.
    pub removed: usize,
    pub files: Vec<String>,
    /// Lines with our tag that are no longer as we wrote them, as `path:line`. They are left.
    pub edited: Vec<String>,
    /// Links to marked files outside the root, which are not ours to change.
    pub outside: Vec<String>,
}

struct Change<'a> {
    path: &'a str,
    before: Vec<u8>,
    after: Vec<u8>,
}

pub(super) fn read_for_writing(today: &Files, path: &str) -> Result<Vec<u8>> {
    let fail = |error| Error::reading(path, &error);
    let Some(real) = today.real_path(path) else {
        today.root.join(path).metadata().map_err(fail)?;
        return Err(Error::new("it is a link to a file outside the root", "Mark it by hand.").in_file(path));
    };
    if real.metadata().map_err(fail)?.permissions().readonly() {
        return Err(Error::new("it is read-only", "Make it writable.").in_file(path));
    }
    std::fs::read(real).map_err(fail)
}

/// Returns the files that changed.
pub fn apply(workspace: &Workspace, plan: &Plan) -> Result<Vec<String>> {
    let today = &workspace.today;
    let mut changes = Vec::new();
    for (path, insertions) in plan.changes() {
        let before = read_for_writing(today, path)?;
        if before != plan.files[path] {
            return Err(
                Error::new("it has changed since the plan was made", "Nothing was written; plan again.").in_file(path)
            );
        }
        let mut lines: Vec<&[u8]> = marker::lines(&before).collect();
        for insertion in insertions.iter().rev() {
            lines.insert(insertion.row, insertion.text.as_bytes());
        }
        changes.push(Change { path, after: lines.concat(), before });
    }
    commit(today, &changes)
}

/// Looks at every source under the root, however many entries that has.
pub fn remove(root: &Path) -> Result<Removal> {
    let checkout = Checkout::scan(Arc::new(Files::new(root, None)), usize::MAX);
    let paths = checkout.java_and_kotlin();
    let today = &checkout.files;
    let mut removal = Removal::default();
    let mut changes = Vec::new();
    let read = |path: &&str| {
        std::fs::read(today.root.join(path))
            .map(|bytes| marker::has_tag(&bytes))
            .map_err(|error| Error::reading(path, &error))
    };
    let tagged: Vec<bool> = paths.par_iter().map(read).collect::<Result<_>>()?;
    let mut marked: Vec<_> =
        paths.into_iter().zip(tagged).filter_map(|(path, has_tag)| has_tag.then_some(path)).collect();
    // A file is listed under its own name rather than a link's.
    marked.sort_by_cached_key(|path| root.join(path).is_symlink());
    let mut seen = HashSet::new();
    for path in marked {
        let Some(real) = today.real_path(path) else {
            removal.outside.push(path.to_owned());
            continue;
        };
        // A link and its target are one file.
        if !seen.insert(real) {
            continue;
        }
        let before = read_for_writing(today, path)?;
        let kept: Vec<_> = marker::lines(&before).filter(|line| !marker::is_untouched(line)).collect();
        removal.edited.extend(
            kept.iter()
                .zip(1..)
                .filter(|(line, _)| marker::has_tag(line))
                .map(|(_, number)| format!("{path}:{number}")),
        );
        let removed = marker::lines(&before).count() - kept.len();
        removal.removed += removed;
        if removed > 0 {
            let after = kept.concat();
            changes.push(Change { path, before, after });
        }
    }
    removal.files = commit(today, &changes)?;
    Ok(removal)
}

/// Every new file is written aside before the first takes its name. If a rename fails, the earlier ones are undone.
fn commit(today: &Files, changes: &[Change]) -> Result<Vec<String>> {
    let _held = interrupts::hold();
    let staged: Vec<Staged> = changes
        .iter()
        .map(|change| Staged::new(&today.root.join(change.path), &change.after))
        .collect::<Result<_>>()?;
    for (done, file) in staged.into_iter().enumerate() {
        if let Err(error) = file.commit() {
            for change in &changes[..done] {
                files::write_whole(&today.root.join(change.path), &change.before)?;
            }
            return Err(error);
        }
    }
    Ok(changes.iter().map(|change| change.path.to_owned()).collect())
}
