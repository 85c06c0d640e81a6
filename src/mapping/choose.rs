//! Which mapping goes with a piece of evidence.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{Mapping, is_same_id, map_id};
use crate::error::Result;
use crate::files;
use crate::text::{Prose, listing, lit, prose};

/// Modules nest, but not this deep.
const DEEPEST_MODULE: usize = 5;

/// The mappings on offer. Each is read when it is first chosen.
#[derive(Clone, Debug, Default)]
pub struct Mappings {
    candidates: Vec<Arc<Candidate>>,
    /// What to say when there is none although the user expects one.
    absence: Option<Prose>,
}

#[derive(Debug)]
struct Candidate {
    path: PathBuf,
    shown: String,
    id: Option<String>,
    opened: OnceLock<Result<Arc<Mapping>>>,
}

impl Mappings {
    /// Files that the user named, which must open.
    pub fn named(paths: &[PathBuf]) -> Result<Self> {
        Ok(Self::of(paths.iter().map(|path| Mapping::open(path)).collect::<Result<Vec<_>>>()?))
    }

    pub fn of(mappings: impl IntoIterator<Item = Mapping>) -> Self {
        let candidate = |mapping: Mapping| {
            let path = PathBuf::from(&mapping.name);
            Arc::new(Candidate {
                shown: crate::input::file_name(&path),
                path,
                id: mapping.id.clone(),
                opened: OnceLock::from(Ok(Arc::new(mapping))),
            })
        };
        Self { candidates: mappings.into_iter().map(candidate).collect(), absence: None }
    }

    /// `project.mapping` names a build's output, which may not have been built yet.
    pub fn configured(path: &Path) -> Result<Self> {
        let absence = Some(prose!(
            "The config's mapping {} does not exist. Build that variant, or pass `--mapping`.",
            lit(crate::input::file_name(path))
        ));
        if path.exists() { Self::named(&[path.to_owned()]) } else { Ok(Self { candidates: Vec::new(), absence }) }
    }

    /// Every `build/outputs/mapping/**/mapping.txt`. Those folders are ignored by git, so this is a walk of its own.
    pub fn under(root: &Path) -> Self {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.standard_filters(false).hidden(true).max_depth(Some(DEEPEST_MODULE)).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| {
            entry.depth() == 0 || !["src", "build", "node_modules"].iter().any(|name| entry.file_name() == *name)
        });
        let outputs = walk
            .build()
            .flatten()
            .map(|module| module.path().join("build/outputs/mapping"))
            .filter(|folder| folder.is_dir());
        let paths =
            crate::input::expand(&outputs.collect::<Vec<_>>()).into_iter().filter(|path| path.ends_with("mapping.txt"));
        let candidate = |path: PathBuf| {
            let mut header = Vec::new();
            // A file that cannot be read gives its error if it is chosen.
            let _ = std::fs::File::open(&path).and_then(|file| file.take(4096).read_to_end(&mut header));
            let shown = files::with_slashes(path.strip_prefix(root).unwrap_or(&path));
            Arc::new(Candidate { id: map_id(&header), shown, path, opened: OnceLock::new() })
        };
        let absence = Some("`--auto-mapping` found no build/outputs/mapping under the root. Build the minified variant, or pass `--mapping`.".into());
        Self { candidates: paths.map(candidate).collect(), absence }
    }

    /// For evidence that carries no map id: the one mapping on offer, or else why there is none.
    pub fn only(&self) -> Result<(Option<Arc<Mapping>>, Option<Prose>)> {
        Ok(self.choose(&[])?.map_or_else(|why| (None, why), |mapping| (Some(mapping), None)))
    }

    /// The mapping with one of the evidence's ids, or the only one there is. Otherwise, why none was taken.
    pub fn choose(&self, ids: &[&str]) -> Result<std::result::Result<Arc<Mapping>, Option<Prose>>> {
        let has_id = |candidate: &&Arc<Candidate>| {
            candidate.id.as_deref().is_some_and(|id| ids.iter().any(|wanted| is_same_id(id, wanted)))
        };
        let only = self.candidates.first().filter(|_| self.candidates.len() == 1);
        if let Some(chosen) = self.candidates.iter().find(has_id).or(only) {
            return chosen.opened.get_or_init(|| Mapping::open(&chosen.path).map(Arc::new)).clone().map(Ok);
        }
        let names = listing(self.candidates.iter().map(|candidate| lit(&candidate.shown)), 12);
        Ok(Err(match ids.first() {
            _ if self.candidates.is_empty() => self.absence.clone(),
            Some(id) => {
                Some(prose!("None of {names} has the map id {}. Pass that build's mapping with `--mapping`.", lit(id)))
            }
            None => Some(prose!("Nothing says which of {names} is this build's. Pass one with `--mapping`.")),
        }))
    }
}
