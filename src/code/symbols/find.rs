//! Finding native libraries in files, folders, zips and a checkout's build folders. Only their heads are read.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::elf::{self, Library};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::input::{self, Kind, Seekable, Zip};

const HEAD: u64 = 16 << 10;
/// Where the Android Gradle plugin leaves libraries before it strips them, and the zip for Play.
const BUILD_FOLDERS: [&str; 5] = [
    "intermediates/merged_native_libs",
    "intermediates/cxx",
    "intermediates/cmake",
    "intermediates/ndkBuild",
    "outputs/native-debug-symbols",
];

pub struct Candidate {
    pub path: PathBuf,
    /// As a frame names it: without the `.dbg` or `.sym` that Play's zip adds.
    pub name: String,
    pub build_id: Option<String>,
    pub size: u64,
    opened: OnceLock<Result<Mutex<Library>>>,
}

impl Candidate {
    pub fn library(&self) -> Result<&Mutex<Library>> {
        let open = || Library::read(Seekable::open(&self.path, &Progress::silent())?.into_reader()).map(Mutex::new);
        self.opened.get_or_init(open).as_ref().map_err(|error| error.clone().in_file(self.path.display()))
    }
}

/// Fails if the path holds no library.
pub fn named(path: &Path) -> Result<Vec<Candidate>> {
    let mut found = Vec::new();
    for file in input::expand(&[path.to_owned()]) {
        found.extend(in_file(&file)?);
    }
    if found.is_empty() {
        let remedy = "Pass an unstripped .so, a folder of them, or the build's native-debug-symbols.zip.";
        return Err(Error::new("it holds no native library", remedy).in_file(path.display()));
    }
    Ok(found)
}

/// What cannot be read is passed over, since nobody named it.
pub fn built_under(root: &Path) -> Vec<Candidate> {
    let is_wanted = |file: &PathBuf| file.extension().is_some_and(|ending| ending == "so" || ending == "zip");
    let files = input::build_outputs(root, &BUILD_FOLDERS).into_iter().filter(is_wanted);
    files.flat_map(|file| in_file(&file).unwrap_or_default()).collect()
}

fn in_file(file: &Path) -> Result<Vec<Candidate>> {
    let paths = match input::sniff(file)? {
        Kind::Zip => Zip::open(file)?.members().iter().map(|member| file.join(&member.path)).collect(),
        _ => vec![file.to_owned()],
    };
    let mut found = Vec::new();
    for path in paths {
        let (head, size) = input::head(&path, HEAD)?;
        let file_name = input::file_name(&path);
        let name = [".dbg", ".sym", ".debug"].iter().fold(file_name.as_str(), |name, it| name.trim_end_matches(it));
        if elf::is_elf(&head) {
            let build_id = elf::build_id_in_head(&head);
            found.push(Candidate { name: name.to_owned(), path, build_id, size, opened: OnceLock::new() });
        }
    }
    Ok(found)
}
