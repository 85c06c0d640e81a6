//! Files, standard input, archives and encodings. Parsers get bytes or text from here and never see a path.

mod archive;
mod kind;
pub mod leak_trace;
mod seekable;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use kind::{Kind, sniff};
pub use seekable::Seekable;
use sha2::{Digest, Sha256};

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::units;

/// The most text that one input may hold, after inflating. The largest bugreports are a third of it.
pub const TEXT_LIMIT: u64 = 1 << 30;

/// A path as messages and reports show it.
pub fn name_of(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().map_or_else(|| name_of(path), |name| name.to_string_lossy().into_owned())
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Standard input or a pipe, which can be read only once.
pub fn is_stream(path: &Path) -> bool {
    is_stdin(path) || path.metadata().is_ok_and(|about| !about.is_file() && !about.is_dir())
}

/// The file's bytes, inflated if it is a gzip. `-` is standard input.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let name = name_of(path);
    let fail = |error: io::Error| Error::reading(&name, &error);
    let bytes = if is_stdin(path) {
        read_at_most(io::stdin().lock(), 0, limit)
    } else {
        let file = File::open(path).map_err(fail)?;
        let size = file.metadata().map_err(fail)?.len();
        read_at_most(file, size, limit)
    };
    let bytes = bytes.map_err(fail)?.ok_or_else(|| too_large(limit).in_file(&name))?;
    archive::gunzip(bytes, limit).map_err(|error| error.in_file(&name))
}

pub fn sha256(path: &Path, progress: &Progress) -> Result<String> {
    let fail = |error| Error::reading(name_of(path), &error);
    let mut file = File::open(path).map_err(fail)?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 18];
    while let count @ 1.. = file.read(&mut buffer).map_err(fail)? {
        hasher.update(&buffer[..count]);
        progress.check()?;
    }
    Ok(hex::encode(hasher.finalize()))
}

/// UTF-8, or whatever a byte order mark says. A stray byte costs one character.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode(&read(path, TEXT_LIMIT)?).into_owned())
}

/// Calls `each` with the file's text, or with every text in it that may hold a report if it is a zip.
pub fn for_each_text(path: &Path, mut each: impl FnMut(&str)) -> Result<()> {
    let bytes = read(path, TEXT_LIMIT)?;
    let result = match Kind::of(&bytes) {
        Kind::Zip => archive::for_each_member(&bytes, |member| each(&decode(member))),
        Kind::Text | Kind::Meminfo => {
            each(&decode(&bytes));
            Ok(())
        }
        other => Err(other.unexpected("an ANR report")),
    };
    result.map_err(|error| error.in_file(name_of(path)))
}

/// `None` when there is more than `limit`.
fn read_at_most(reader: impl Read, expected: u64, limit: u64) -> io::Result<Option<Vec<u8>>> {
    if expected > limit {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

fn too_large(limit: u64) -> Error {
    Error::new(
        format!("it holds more than the limit of {}", units::bytes(limit)),
        "Cut out the part that matters and pass that.",
    )
}

/// The paths, with each folder replaced by the files under it in name order. Hidden ones are passed over.
pub fn expand(paths: &[PathBuf]) -> Vec<PathBuf> {
    let files_under = |folder: &PathBuf| -> Vec<PathBuf> {
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false).hidden(true).sort_by_file_name(|a, b| natural_key(a).cmp(&natural_key(b)));
        // What cannot be listed is kept, so that reading it gives the error that names it.
        let path_of = |entry| match entry {
            Ok(entry) => Some(ignore::DirEntry::into_path(entry)).filter(|path| path.is_file()),
            Err(ignore::Error::WithPath { path, .. }) => Some(path),
            Err(_) => None,
        };
        walk.build().filter_map(path_of).collect()
    };
    paths.iter().flat_map(|path| if path.is_dir() { files_under(path) } else { vec![path.clone()] }).collect()
}

/// Orders `dump-2` before `dump-10`, and `anr.txt` before `anr-2.txt`.
fn natural_key(name: &std::ffi::OsStr) -> (Vec<(usize, &[u8])>, &std::ffi::OsStr) {
    let stem = Path::new(name).file_stem().unwrap_or(name).as_encoded_bytes();
    let runs = stem.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    (runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run)).collect(), name)
}
