//! Files for evidence that was pasted or piped, which is read several times. Only their owner can read them.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::input::Seekable;

/// Of the workbench's copies, so that a pasted report can be opened again.
const MOST_KEPT: usize = 10;
const MOST_KEPT_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeping {
    /// The latest few stay.
    Recent,
    /// Until the command ends.
    ForThisRun,
}

/// While it lives, the file is locked against other runs that tidy up.
#[derive(Debug)]
pub struct Copy {
    pub path: PathBuf,
    lock: Option<File>,
    keeping: Keeping,
}

impl Copy {
    /// It is named after its contents, so that the same input gives the same report.
    pub fn new(data_folder: Option<&Path>, contents: &Seekable, keeping: Keeping) -> Result<Self> {
        let no_folder =
            || Error::new("there is no folder to keep pasted evidence in", "Save it as a file, or set HOME.");
        let folder =
            data_folder.ok_or_else(no_folder)?.join(if keeping == Keeping::Recent { "pasted" } else { "piped" });
        files::create_private_folder(&folder)?;
        let (path, lock) = write(&folder, contents).map_err(|error| Error::writing(folder.display(), &error))?;
        let copy = Self { path, lock: Some(lock), keeping };
        copy.tidy();
        Ok(copy)
    }

    /// Deletes the copies beyond those that are kept, unless some run has them open.
    fn tidy(&self) {
        let Some(entries) = self.path.parent().and_then(|folder| folder.read_dir().ok()) else { return };
        let ours = entries.flatten().filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"pasted-"));
        let mut copies: Vec<_> = ours.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
        copies.sort_by_key(|(about, _)| std::cmp::Reverse(about.modified().ok()));
        let mut bytes = 0;
        for (number, (about, path)) in copies.into_iter().enumerate() {
            bytes += about.len();
            let is_kept = self.keeping == Keeping::Recent && number < MOST_KEPT && bytes <= MOST_KEPT_BYTES;
            if !is_kept && File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
                let _ = std::fs::remove_file(path);
            }
        }
    }
}

impl Drop for Copy {
    fn drop(&mut self) {
        self.lock = None;
        self.tidy();
    }
}

fn write(folder: &Path, contents: &Seekable) -> io::Result<(PathBuf, File)> {
    let mut copy = tempfile::NamedTempFile::new_in(folder)?;
    let mut hasher = Sha256::new();
    contents.for_each_piece(|piece| {
        hasher.update(piece);
        copy.write_all(piece)
    })?;
    copy.as_file().lock_shared()?;
    let path = folder.join(format!("pasted-{}.txt", hex::encode(&hasher.finalize()[..6])));
    match copy.persist_noclobber(&path) {
        Ok(file) => Ok((path, file)),
        // Another run has the same one, and may be reading it.
        Err(_) => {
            let file = File::options().read(true).write(true).open(&path)?;
            file.lock_shared()?;
            file.set_modified(std::time::SystemTime::now())?;
            Ok((path, file))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_copies_stay_and_one_in_use_is_never_deleted() {
        let data = tempfile::tempdir().unwrap();
        let copy = |number: u8, keeping| Copy::new(Some(data.path()), &vec![number].into(), keeping).unwrap();
        let count = |folder| data.path().join(folder).read_dir().unwrap().count();
        let open = copy(0, Keeping::Recent);
        for number in 1..30 {
            copy(number, Keeping::Recent);
        }
        assert!(open.path.exists() && count("pasted") <= MOST_KEPT + 1);
        let twins = [copy(0, Keeping::ForThisRun), copy(0, Keeping::ForThisRun)];
        copy(1, Keeping::ForThisRun);
        assert_eq!(count("piped"), 1);
        drop(twins);
        assert_eq!(count("piped"), 0);
    }
}
