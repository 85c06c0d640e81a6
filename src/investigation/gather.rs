//! From the paths that the user gave to the files of evidence: through folders and zips, each file once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::base::error::{Error, Result};
use crate::input::{self, Kind, Zip};

/// In a folder, these are the project's own files rather than evidence.
const NOT_EVIDENCE: [&str; 11] =
    ["kt", "kts", "java", "xml", "yml", "yaml", "md", "gradle", "properties", "pro", "toml"];

pub fn is_project_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| NOT_EVIDENCE.iter().any(|it| ending == *it))
}

pub struct Found {
    pub path: PathBuf,
    /// A pipe is not looked at, and counts as text.
    pub kind: Result<Kind>,
    /// By the user, rather than found in a folder or a zip.
    pub is_named: bool,
}

/// The same for every spelling of a path, and for every link to its file.
pub fn identity(path: &Path) -> PathBuf {
    let resolved =
        path.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
    resolved.filter(|_| !input::is_stream(path)).unwrap_or_else(|| path.to_owned())
}

/// Every file of these paths with its kind, but for the project's own files in a folder.
///
/// A zip stands for its texts, which are read together because a bugreport repeats its ANRs. Its other members are
/// found one by one.
pub fn recognise(paths: &[PathBuf]) -> Vec<Found> {
    let named: HashSet<_> = paths.iter().collect();
    let mut files = input::expand(paths);
    files.retain(|path| named.contains(path) || !is_project_file(path));
    let found = |path: PathBuf| {
        let is_named = named.contains(&path);
        match input::sniff(&path) {
            Ok(Kind::Zip) => in_zip(path, is_named),
            Ok(Kind::Text) if !is_named && is_our_json(&path) => Vec::new(),
            kind => vec![Found { path, kind, is_named }],
        }
    };
    files.into_par_iter().with_min_len(64).flat_map_iter(found).collect()
}

/// Drops the files that are `known`, or that come a second time.
pub fn each_once<'a>(found: &mut Vec<Found>, known: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    let mut seen: HashSet<_> = known.map(identity).collect();
    let identities: Vec<_> = found.par_iter().with_min_len(64).map(|it| identity(&it.path)).collect();
    let mut identities = identities.into_iter();
    found.extract_if(.., |_| !identities.next().is_some_and(|it| seen.insert(it))).map(|it| it.path).collect()
}

/// A report that `--json-out` left beside the evidence.
fn is_our_json(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "json")
        && input::read_text(path).is_ok_and(|text| input::is_our_report(&text))
}

fn in_zip(path: PathBuf, is_named: bool) -> Vec<Found> {
    let itself = |kind| Found { path: path.clone(), kind: Ok(kind), is_named };
    // Reading it as a report gives the error.
    let Ok(mut zip) = Zip::open(&path) else { return vec![itself(Kind::Zip)] };
    if zip.is_a_package() {
        return vec![itself(Kind::Binary)];
    }
    let mut found = Vec::new();
    let mut has_texts = false;
    for member in zip.members() {
        let is_hidden = member.path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        let path = path.join(&member.path);
        match zip.kind_of(&member) {
            _ if is_hidden => {}
            Ok(Kind::Text) | Err(_) => has_texts = true,
            Ok(Kind::Binary) => {}
            Ok(Kind::Zip) => found.extend(in_inner_zip(path)),
            kind => found.push(Found { path, kind, is_named: false }),
        }
    }
    if has_texts || found.is_empty() {
        found.insert(0, itself(Kind::Zip));
    }
    found
}

/// Such as a bugreport that was zipped with other files. Its texts are read, and anything else is named.
fn in_inner_zip(path: PathBuf) -> Vec<Found> {
    let mut found = vec![Found { path: path.clone(), kind: Ok(Kind::Zip), is_named: false }];
    let Ok(mut zip) = Zip::open(&path) else { return found };
    if zip.is_a_package() {
        return Vec::new();
    }
    for member in zip.members() {
        if matches!(zip.kind_of(&member), Ok(Kind::Heap | Kind::Trace | Kind::Mapping | Kind::Zip)) {
            let path = path.join(&member.path);
            let error = Error::new("it is in a zip inside a zip", "Unpack the outer one.").in_file(path.display());
            found.push(Found { path, kind: Err(error), is_named: false });
        }
    }
    found
}
