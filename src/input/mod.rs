//! Files, standard input, archives and encodings. Parsers get bytes or text from here and never see a path.

mod archive;
mod kind;
pub mod leak_trace;
pub mod line_ends;
mod seekable;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use archive::Zip;
pub use kind::{Kind, is_our_report, sniff};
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

/// Whether it is a file, or a member of a zip.
pub fn is_file(path: &Path) -> bool {
    path.is_file() || Zip::holding(path).is_some()
}

/// Calls `read` with a file, a zip's member or standard input, and the size to expect.
fn with_contents<T>(path: &Path, read: impl FnOnce(&mut dyn Read, u64) -> Result<T>) -> Result<T> {
    let result = match File::open(path) {
        _ if is_stdin(path) => read(&mut io::stdin().lock(), 0),
        Ok(file) => read(&mut &file, file.metadata().map_or(0, |about| about.len())),
        Err(error) => match Zip::holding(path) {
            Some((mut zip, member)) => zip.with_contents(&member, read),
            None => Err(Error::reading(name_of(path), &error)),
        },
    };
    result.map_err(|error| error.in_file(name_of(path)))
}

/// The file's bytes, inflated if it is a gzip. `-` is standard input.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    with_contents(path, |contents, size| {
        let bytes = read_at_most(contents, size, limit).map_err(|error| Error::reading(name_of(path), &error))?;
        archive::gunzip(bytes.ok_or_else(|| too_large(limit))?, limit)
    })
}

/// The first bytes as they are stored, and the whole size.
pub fn head(path: &Path, most: u64) -> Result<(Vec<u8>, u64)> {
    with_contents(path, |contents, size| {
        let mut head = Vec::with_capacity(size.min(most) as usize);
        contents.take(most).read_to_end(&mut head).map_err(|error| Error::reading(name_of(path), &error))?;
        Ok((head, size))
    })
}

pub fn sha256(path: &Path, progress: &Progress) -> Result<String> {
    with_contents(path, |contents, _| {
        let mut hasher = Sha256::new();
        let mut buffer = vec![0; 1 << 18];
        while let count @ 1.. = contents.read(&mut buffer).map_err(|error| Error::reading(name_of(path), &error))? {
            hasher.update(&buffer[..count]);
            progress.check()?;
        }
        Ok(hex::encode(hasher.finalize()))
    })
}

/// UTF-8, or whatever a byte order mark says. A stray byte costs one character.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode(&read(path, TEXT_LIMIT)?).into_owned())
}

/// Calls `each` with the file's text, or with every text in it that may hold a report if it is a zip. Returns the
/// errors of the zip's members that could not be read.
pub fn for_each_text(path: &Path, mut each: impl FnMut(&str)) -> Result<Vec<Error>> {
    let name = name_of(path);
    let unexpected = |kind: Kind| kind.unexpected("an ANR report").in_file(&name);
    let zip = match sniff(path)? {
        Kind::Zip => Zip::open(path)?,
        Kind::Text | Kind::Meminfo => {
            let bytes = read(path, TEXT_LIMIT)?;
            // A pipe was not looked at.
            match Kind::of(&bytes) {
                Kind::Zip => Zip::read(bytes.into()).map_err(|error| error.in_file(&name))?,
                Kind::Text | Kind::Meminfo => {
                    each(&decode(&bytes));
                    return Ok(Vec::new());
                }
                other => return Err(unexpected(other)),
            }
        }
        other => return Err(unexpected(other)),
    };
    let unread = zip.for_each_text(|text| each(&decode(text))).map_err(|error| error.in_file(&name))?;
    Ok(unread.into_iter().map(|(member, error)| error.in_file(path.join(member.path).display())).collect())
}

/// `None` when there is more than `limit`. The buffer grows in steps, so that reaching the limit takes no more memory
/// than that.
fn read_at_most(reader: impl Read, expected: u64, limit: u64) -> io::Result<Option<Vec<u8>>> {
    const LARGEST_STEP: u64 = 64 << 20;
    if expected > limit {
        return Ok(None);
    }
    let mut reader = reader.take(limit + 1);
    let mut bytes = Vec::new();
    let mut step = expected + 1;
    loop {
        bytes.try_reserve_exact(step as usize)?;
        if (reader.by_ref().take(step).read_to_end(&mut bytes)? as u64) < step {
            return Ok((bytes.len() as u64 <= limit).then_some(bytes));
        }
        step = (bytes.len() as u64).clamp(1 << 16, LARGEST_STEP);
    }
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

/// The folders that can be Gradle modules. Git may ignore their `build`, so this is a walk of its own.
pub fn modules(root: &Path) -> impl Iterator<Item = PathBuf> {
    /// Modules nest, but not this deep.
    const DEEPEST_MODULE: usize = 5;
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).hidden(true).max_depth(Some(DEEPEST_MODULE)).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| {
        entry.depth() == 0 || !["src", "build", "node_modules"].iter().any(|name| entry.file_name() == *name)
    });
    walk.build().flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_dir())
}

/// The files in these folders of each module's `build`.
pub fn build_outputs(root: &Path, folders: &[&str]) -> Vec<PathBuf> {
    let outputs = modules(root).flat_map(|module| folders.iter().map(move |folder| module.join("build").join(folder)));
    expand(&outputs.filter(|folder| folder.is_dir()).collect::<Vec<_>>())
}

/// Orders `dump-2` before `dump-10`, and `anr.txt` before `anr-2.txt`.
fn natural_key(name: &std::ffi::OsStr) -> (Vec<(usize, &[u8])>, &std::ffi::OsStr) {
    let stem = Path::new(name).file_stem().unwrap_or(name).as_encoded_bytes();
    let runs = stem.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    (runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run)).collect(), name)
}
