//! Plume, a made-up mail app, and the evidence of its freeze. All of it is in the binary.

mod field;
mod heap;
mod reports;
mod trace;

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::investigation::{Keeping, Request};

macro_rules! embedded {
    ($($path:expr),* $(,)?) => { &[$(($path, include_str!(concat!("../../fixtures/demo/", $path)))),*] };
}

const TEXTS: &[(&str, &str)] = embedded![
    "evidence/anr.txt",
    "evidence/anr-minified.txt",
    "evidence/mapping.txt",
    "evidence/meminfo.txt",
    "app/src/main/kotlin/com/example/plume/data/MailStore.kt",
    "app/src/main/kotlin/com/example/plume/data/SearchIndex.kt",
    "app/src/main/kotlin/com/example/plume/sync/SyncWorker.kt",
    "app/src/main/kotlin/com/example/plume/sync/SyncEvents.kt",
    "app/src/main/kotlin/com/example/plume/ui/InboxActivity.kt",
    "app/src/main/kotlin/com/example/plume/ui/MessageActivity.kt",
];

pub use heap::dump as heap_dump;

/// One of the demo's text files, by its path.
pub fn text(path: &str) -> &'static str {
    TEXTS.iter().find(|(known, _)| *known == path).map_or("", |(_, text)| text)
}

/// Each file's path under the demo's root, and its bytes.
fn contents(is_changed: bool) -> Vec<(String, Vec<u8>)> {
    let texts = TEXTS.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec()));
    let dumps = (0..3).map(|index| (format!("evidence/heap-{}.hprof", index + 1), heap::dump(index)));
    let traces =
        (0..5).map(|index| (format!("evidence/run-{}.perfetto-trace", index + 1), trace::run(index, is_changed)));
    let reports = reports::all(text("evidence/anr.txt"))
        .into_iter()
        .zip(1..)
        .map(|(report, number)| (format!("reports/anr-{number}.txt"), report.into()));
    texts.chain(dumps).chain(traces).chain(reports).chain(field::files(text("evidence/anr.txt"))).collect()
}

#[cfg(test)]
pub fn trace(run: usize) -> Vec<u8> {
    trace::run(run, false)
}

/// Writes into a folder of the user's. Nothing is written if that would replace a file that differs.
pub fn write(root: &Path, is_changed: bool) -> Result<Vec<PathBuf>> {
    let files = contents(is_changed);
    let other_variant = contents(!is_changed);
    let differs = |(path, bytes): &&(String, Vec<u8>)| {
        std::fs::read(root.join(path)).is_ok_and(|old| old != *bytes && !other_variant.contains(&(path.clone(), old)))
    };
    if let Some((path, _)) = files.iter().find(differs) {
        return Err(Error::new("it exists, with other contents", "Name a new or empty folder.")
            .in_file(root.join(path).display()));
    }
    store(root, files)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Story {
    /// One ANR, with heap dumps and traces.
    Freeze,
    /// A week's pull, of two releases.
    Releases,
}

/// The demo as an investigation, with the engine and the notes of `base`.
pub fn request(base: &Request, story: Story) -> Result<Request> {
    let open = |root: PathBuf| {
        let mut request = base.elsewhere(root);
        let mut paths = refresh(&request.root)?;
        if story == Story::Releases {
            paths = vec![request.root.join(field::FOLDER)];
            request.compared.baseline = Some(field::BASELINE.to_owned());
        }
        request.add(&paths, Keeping::Recent)?;
        // It is always on offer, so it is no recent investigation.
        Ok(Request { named: Vec::new(), ..request })
    };
    // Either folder outlives the run, so that an editor which was handed a file still finds it.
    files::cache_folder().and_then(|cache| open(cache.join("demo")).ok()).map_or_else(
        || open(tempfile::tempdir().map_err(|error| Error::writing(std::env::temp_dir().display(), &error))?.keep()),
        Ok,
    )
}

/// Makes a folder of our own hold the demo, and returns the evidence in it.
pub fn refresh(root: &Path) -> Result<Vec<PathBuf>> {
    Ok(store(root, contents(false))?.into_iter().filter(|path| path.starts_with(root.join("evidence"))).collect())
}

fn store(root: &Path, files: Vec<(String, Vec<u8>)>) -> Result<Vec<PathBuf>> {
    let store = |(path, bytes): (String, Vec<u8>)| {
        let path = root.join(path);
        if !std::fs::read(&path).is_ok_and(|old| old == bytes) {
            files::create_folder(path.parent().unwrap_or(root))?;
            files::write_whole(&path, &bytes)?;
        }
        Ok(path)
    };
    files.into_iter().map(store).collect()
}
