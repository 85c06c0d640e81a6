//! What `defrost` with no arguments offers: evidence nearby, recent investigations and the demo.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Request;
use crate::anr;
use crate::base::error::Result;
use crate::base::files;
use crate::base::text::{counted, listing};
use crate::input::{self, Kind};

const RECENT_VERSION: u64 = 1;
const MOST_RECENT: usize = 10;
const MOST_NEARBY: usize = 15;
/// The search is for a first screen, so it looks at the root, one level down, and no more than this.
const MOST_LOOKED_AT: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub origin: Origin,
    pub name: String,
    pub about: String,
    /// Absent for the demo.
    pub opens: Option<Opened>,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    Nearby,
    Recent,
    Demo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    pub paths: Vec<PathBuf>,
    pub root: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct RecentFile {
    version: u64,
    /// The latest first.
    recent: Vec<Opened>,
}

pub fn all(request: &Request) -> Vec<Offer> {
    let mut offers = Vec::new();
    let here = |paths: Vec<PathBuf>| Opened { paths, root: request.root.clone() };
    let found = nearby(Path::new("."));
    if found.len() > 1 {
        let about = format!("all {} together", counted(found.len(), "file"));
        offers.push(offer(Origin::Nearby, about, here(found.iter().map(|(path, _)| path.clone()).collect())));
    }
    for (path, about) in found.into_iter().take(MOST_NEARBY) {
        let name = files::with_slashes(path.strip_prefix(".").unwrap_or(&path));
        offers.push(Offer { name, ..offer(Origin::Nearby, about.to_owned(), here(vec![path])) });
    }
    for recent in recent_path(request).and_then(|path| read_recent(&path).ok()).unwrap_or_default() {
        if recent.paths.iter().all(|path| path.exists()) {
            offers.push(offer(Origin::Recent, recent.root.display().to_string(), recent));
        }
    }
    offers.push(Offer {
        origin: Origin::Demo,
        name: "Plume".to_owned(),
        about: "a made-up mail app with a freeze, traces and a leak".to_owned(),
        opens: None,
    });
    offers
}

fn offer(origin: Origin, about: String, opened: Opened) -> Offer {
    let name = listing(opened.paths.iter().map(|path| input::file_name(path)), 3);
    Offer { origin, name, about, opens: Some(opened) }
}

fn nearby(folder: &Path) -> Vec<(PathBuf, &'static str)> {
    // Evidence is often ignored by git, so only hidden files are passed over.
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .hidden(true)
        .max_depth(Some(2))
        .sort_by_file_name(Ord::cmp)
        .build();
    let paths = walk
        .flatten()
        .take(MOST_LOOKED_AT)
        .map(ignore::DirEntry::into_path)
        .filter(|path| path.is_file() && !super::gather::is_project_file(path));
    let about = |path: &Path| match input::sniff(path).ok()? {
        Kind::Text => {
            let mut head = Vec::new();
            std::fs::File::open(path).ok()?.take(64 << 10).read_to_end(&mut head).ok()?;
            let head = input::decode(&head);
            (head.contains("== dumpstate") || !anr::parse(&head).entries.is_empty()).then_some("an ANR report")
        }
        Kind::Zip => input::file_name(path).contains("bugreport").then_some("a bugreport"),
        kind @ (Kind::Trace | Kind::Heap) => Some(kind.describe()),
        _ => None,
    };
    paths.filter_map(|path| about(&path).map(|about| (path, about))).collect()
}

fn recent_path(request: &Request) -> Option<PathBuf> {
    Some(request.store.folder.as_ref()?.join("recent.json"))
}

fn read_recent(path: &Path) -> Result<Vec<Opened>> {
    Ok(files::read_versioned::<RecentFile>(path, RECENT_VERSION)?.map(|file| file.recent).unwrap_or_default())
}

/// A list that cannot be read is left as it is.
pub fn remember(request: &Request) -> Result<()> {
    let Some(path) = recent_path(request).filter(|_| !request.named.is_empty()) else { return Ok(()) };
    let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
    let opened = Opened { paths: request.named.iter().map(absolute).collect(), root: absolute(&request.root) };
    let _lock = files::lock_beside(&path)?;
    let others = read_recent(&path)?.into_iter().filter(|other| other.paths != opened.paths);
    let recent = std::iter::once(opened.clone()).chain(others).take(MOST_RECENT).collect();
    files::write_json(&path, &RecentFile { version: RECENT_VERSION, recent })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_of_the_recent_list_opens_whole() {
        let recent =
            read_recent(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/recent/version-1.json"))).unwrap();
        assert_eq!(recent, [Opened { paths: vec!["/plume/evidence".into()], root: "/plume".into() }]);
    }
}
