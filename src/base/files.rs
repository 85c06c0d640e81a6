//! Writing files so that a failure never leaves half of one, and where the user's own folders are.

use std::fs::{File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use crate::base::error::{Error, Result};

/// A complete copy of a file's new contents, beside it, waiting to take its name.
pub struct Staged {
    copy: NamedTempFile,
    target: PathBuf,
    /// Renaming would part the file from its other names or from its owner, so it is written where it is.
    is_copied_back: bool,
}

impl Staged {
    pub fn new(path: &Path, contents: &[u8]) -> Result<Self> {
        // Renaming onto a link would replace the link and leave its file as it was.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let copy = stage(&target, contents).map_err(|error| Error::writing(path.display(), &error))?;
        Ok(Self { is_copied_back: !can_stand_in(copy.as_file(), &target), copy, target })
    }

    /// Fails if anything has the name by now.
    pub fn commit_as_new(self) -> Result<()> {
        let named = self.copy.persist_noclobber(&self.target);
        named.map(drop).map_err(|failure| Error::writing(self.target.display(), &failure.error))
    }

    pub fn commit(self) -> Result<()> {
        if self.is_copied_back {
            return copy_back(self.copy, &self.target);
        }
        self.copy
            .persist(&self.target)
            .map(drop)
            .map_err(|failure| Error::writing(self.target.display(), &failure.error))
    }
}

/// Gives the copy the target's owner and group, if that is allowed.
#[cfg(unix)]
fn can_stand_in(copy: &File, target: &Path) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    let (Ok(new), Ok(old)) = (copy.metadata(), target.metadata()) else { return true };
    let has_its_owner = (new.uid(), new.gid()) == (old.uid(), old.gid());
    old.nlink() == 1 && (has_its_owner || fchown(copy, Some(old.uid()), Some(old.gid())).is_ok())
}

#[cfg(not(unix))]
fn can_stand_in(_: &File, _: &Path) -> bool {
    true
}

fn copy_back(mut copy: NamedTempFile, target: &Path) -> Result<()> {
    let fail = |error| Error::writing(target.display(), &error);
    copy.rewind().map_err(fail)?;
    let mut file = File::options().write(true).open(target).map_err(fail)?;
    let Err(error) = io::copy(&mut copy, &mut file).and_then(|length| file.set_len(length)) else { return Ok(()) };
    copy.disable_cleanup(true);
    let remedy = format!("Its whole contents are in {}.", copy.path().display());
    Err(Error::new(format!("it was written only in part: {error}"), remedy).in_file(target.display()))
}

fn stage(target: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let create = |path: &Path| File::create_new(path);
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

/// One that ignores itself in git.
pub fn create_ignored_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)?;
    match File::create_new(path.join(".gitignore")) {
        Ok(mut ignore) => ignore.write_all(b"*\n"),
        Err(_) => Ok(()),
    }
}

/// `.defrost` under the root, where git does not look.
pub fn own_folder(root: &Path) -> Result<PathBuf> {
    let own = root.strip_prefix(".").unwrap_or(root).join(".defrost");
    create_ignored_folder(&own).map_err(|error| Error::writing(own.display(), &error))?;
    Ok(own)
}

/// Only its owner can look into it, even if it was made before.
pub fn create_private_folder(path: &Path) -> Result<()> {
    create_folder(path)?;
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .map_err(|error| Error::writing(path.display(), &error))?;
    Ok(())
}

/// Makes the file's folder, and holds a lock on the file until the result is dropped.
pub fn lock_beside(path: &Path) -> Result<File> {
    const PATIENCE: Duration = Duration::from_secs(5);
    create_folder(path.parent().unwrap_or(Path::new(".")))?;
    let fail = |error| Error::writing(path.display(), &error);
    let lock = File::options().create(true).append(true).read(true).open(path.with_extension("lock")).map_err(fail)?;
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            Err(TryLockError::Error(error)) => return Err(fail(error)),
        }
    }
    Err(Error::new("another program keeps it locked", "Close or resume the other defrost.").in_file(path.display()))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_whole(path, &serde_json::to_vec_pretty(value).map_err(|error| Error::writing(path.display(), &error.into()))?)
}

/// One of our own stored files, or `None` if there is none yet. `newest` is the latest version that we know.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, newest: u64) -> Result<Option<T>> {
    let bytes = match std::fs::read(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        read => read.map_err(|error| Error::reading(path.display(), &error))?,
    };
    let damaged = |error| {
        Error::new(format!("it is damaged ({error})"), "It is left as it is. Repair it or move it away.")
            .in_file(path.display())
    };
    let json: serde_json::Value = serde_json::from_slice(&bytes).map_err(damaged)?;
    match json["version"].as_u64().filter(|&version| version > newest) {
        Some(version) => Err(Error::new(
            format!("it has version {version}, from a later release"),
            "It is left as it is. Update defrost.",
        )
        .in_file(path.display())),
        None => serde_json::from_value(json).map(Some).map_err(damaged),
    }
}

pub fn data_folder() -> Option<PathBuf> {
    user_folder("XDG_DATA_HOME", "LOCALAPPDATA", ".local/share")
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

/// Of a path that is written with `/`.
pub fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Expands `~`, and takes a relative path from `folder`.
pub fn resolve(folder: &Path, value: &str) -> PathBuf {
    match (Path::new(value).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(value),
    }
}
