//! The folder that a capture fills. A file is written aside and checked, and never takes a name that is in use.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempPath;

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::input::Kind;

pub struct Folder {
    pub path: PathBuf,
    /// We made it, so it goes again if it stays empty.
    is_new: bool,
    saved: Mutex<Vec<Saved>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saved {
    pub path: PathBuf,
    pub kind: Kind,
}

/// `20260309-084127`, of a time that the phone printed.
pub(super) fn stamp(time: &str) -> String {
    let digits: String = time.chars().filter(char::is_ascii_digit).take(14).collect();
    digits.split_at_checked(8).map_or_else(|| "undated".to_owned(), |(day, time)| format!("{day}-{time}"))
}

impl Folder {
    /// Fails now rather than after a long wait, if nothing can be written there.
    pub fn create(path: PathBuf) -> Result<Self> {
        let is_new = !path.exists();
        files::create_folder(&path)?;
        let folder = Self { path, is_new, saved: Mutex::default() };
        folder.aside()?;
        Ok(folder)
    }

    /// A new one for each capture, where git does not look. Evidence holds people's data.
    pub fn under(root: &Path, stamp: &str) -> Result<Self> {
        let own = files::own_folder(root)?;
        let names = (1..).map(|number| own.join("captures").join(numbered(stamp, number)));
        Self::create(names.into_iter().find(|path| !path.exists()).unwrap_or_default())
    }

    /// In the order in which they were captured.
    pub fn saved(&self) -> Vec<Saved> {
        self.saved.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// An absolute path, which adb cannot take for an option. The file goes when it is dropped.
    pub(super) fn aside(&self) -> Result<TempPath> {
        let folder = std::path::absolute(&self.path).map_err(|error| self.unwritable(&error))?;
        let made = tempfile::Builder::new().prefix(".defrost-").make_in(folder, |path| File::create_new(path));
        Ok(made.map_err(|error| self.unwritable(&error))?.into_temp_path())
    }

    fn unwritable(&self, error: &std::io::Error) -> Error {
        Error::writing(self.path.display(), error)
    }

    pub(super) fn keep(&self, mut file: TempPath, stem: &str, ending: &str, kind: Kind) -> Result<Saved> {
        for number in 1.. {
            let path = self.path.join(format!("{}.{ending}", numbered(stem, number)));
            match file.persist_noclobber(&path) {
                Ok(()) => return Ok(self.list(Saved { path, kind })),
                Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => file = failure.path,
                Err(failure) => return Err(self.unwritable(&failure.error)),
            }
        }
        Err(self.unwritable(&ErrorKind::AlreadyExists.into()))
    }

    /// The same text under the same name is the same ANR, which must not count twice.
    pub(super) fn write(&self, text: &str, stem: &str, ending: &str, kind: Kind) -> Result<Saved> {
        let earlier = (1..).map(|number| self.path.join(format!("{}.{ending}", numbered(stem, number))));
        let is_the_same =
            |path: &PathBuf| kind == Kind::Text && std::fs::read(path).is_ok_and(|old| old == text.as_bytes());
        if let Some(path) = earlier.take_while(|path| path.exists()).find(is_the_same) {
            return Ok(self.list(Saved { path, kind }));
        }
        let file = self.aside()?;
        std::fs::write(&file, text).map_err(|error| self.unwritable(&error))?;
        self.keep(file, stem, ending, kind)
    }

    fn list(&self, saved: Saved) -> Saved {
        self.saved.lock().unwrap_or_else(PoisonError::into_inner).push(saved.clone());
        saved
    }
}

fn numbered(stem: &str, number: u32) -> String {
    if number == 1 { stem.to_owned() } else { format!("{stem}-{number}") }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.is_new {
            let _ = std::fs::remove_dir(&self.path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_overwritten_and_the_same_report_is_kept_once() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::create(root.path().to_owned()).unwrap();
        let name = |text| crate::input::file_name(&folder.write(text, "anr", "txt", Kind::Text).unwrap().path);
        assert_eq!(["one", "two", "one", "two"].map(name), ["anr.txt", "anr-2.txt", "anr.txt", "anr-2.txt"]);
        assert_eq!(root.path().read_dir().unwrap().count(), 2);
    }
}
