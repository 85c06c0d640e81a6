//! Writing files so that a failure never leaves half of one, and where the user's own folders are.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// A complete copy of a file's new contents, beside it, waiting to take its name.
pub struct Staged {
    copy: NamedTempFile,
    target: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, contents: &[u8]) -> Result<Self> {
        // Renaming onto a link would replace the link and leave its file as it was.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let copy = stage(&target, contents).map_err(|error| Error::writing(path.display(), &error))?;
        Ok(Self { copy, target })
    }

    pub fn commit(self) -> Result<()> {
        self.copy
            .persist(&self.target)
            .map(drop)
            .map_err(|failure| Error::writing(self.target.display(), &failure.error))
    }
}

fn stage(target: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut copy = tempfile::Builder::new().prefix(".defrost-").make_in(folder, create)?;
    copy.write_all(contents)?;
    if let Ok(existing) = target.metadata() {
        copy.as_file().set_permissions(existing.permissions())?;
    }
    Ok(copy)
}

/// Writes aside, then renames. A device or a pipe, such as `/dev/stdout`, is written to directly.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<()> {
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return std::fs::write(path, contents).map_err(|error| Error::writing(path.display(), &error));
    }
    Staged::new(path, contents)?.commit()
}

pub fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).map_err(|error| Error::writing(path.display(), &error))
}

pub fn config_folder() -> Option<PathBuf> {
    user_folder("XDG_CONFIG_HOME", "APPDATA", ".config")
}

pub fn cache_folder() -> Option<PathBuf> {
    user_folder("XDG_CACHE_HOME", "LOCALAPPDATA", ".cache")
}

fn user_folder(xdg: &str, on_windows: &str, under_home: &str) -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let platform = || if cfg!(windows) { variable(on_windows) } else { Some(std::env::home_dir()?.join(under_home)) };
    Some(variable(xdg).or_else(platform)?.join("defrost"))
}

/// A relative path with `/` between its parts, so that reports read the same on every platform.
pub fn with_slashes(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}
