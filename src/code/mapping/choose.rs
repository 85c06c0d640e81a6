//! Which mapping goes with a piece of evidence.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{HEADER, Mapping, is_same_id, map_id};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::progress::Progress;
use crate::base::text::{Prose, listing, lit, prose};
use crate::input;
use crate::input::Seekable;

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

pub enum Chosen {
    Mapping(Arc<Mapping>),
    /// With the reason, if the user expects a mapping.
    Nothing(Option<Prose>),
}

impl Mappings {
    /// Files that the user named. `unless_bad` is asked about each that does not open, and may let it go.
    pub fn named(paths: &[PathBuf], unless_bad: impl Fn(&Path, Error) -> Result<()>) -> Result<Self> {
        let mut candidates = Vec::new();
        for path in paths {
            match open(path) {
                Ok(mapping) => candidates.push(Arc::new(Candidate {
                    path: path.clone(),
                    shown: input::file_name(path),
                    id: mapping.id.clone(),
                    opened: OnceLock::from(Ok(mapping)),
                })),
                Err(error) => unless_bad(path, error)?,
            }
        }
        Ok(Self { candidates, absence: None })
    }

    /// `project.mapping` names a build's output, which may not have been built yet.
    pub fn configured(path: &Path) -> Result<Self> {
        let absence = Some(prose!(
            "The config's mapping {} does not exist. Build that variant, or pass `--mapping`.",
            lit(input::file_name(path))
        ));
        if path.exists() {
            Self::named(&[path.to_owned()], |_, error| Err(error))
        } else {
            Ok(Self { candidates: Vec::new(), absence })
        }
    }

    /// Every `build/outputs/mapping/**/mapping.txt`.
    pub fn under(root: &Path) -> Self {
        let outputs = input::build_outputs(root, &["outputs/mapping"]);
        let paths = outputs.into_iter().filter(|path| path.ends_with("mapping.txt"));
        let candidate = |path: PathBuf| {
            // A file that cannot be read gives its error if it is chosen.
            let (header, _) = input::head(&path, HEADER as u64).unwrap_or_default();
            let shown = files::with_slashes(path.strip_prefix(root).unwrap_or(&path));
            Arc::new(Candidate { id: map_id(&header), shown, path, opened: OnceLock::new() })
        };
        let absence = Some("`--auto-mapping` found no build/outputs/mapping under the root. Build the minified variant, or pass `--mapping`.".into());
        Self { candidates: paths.map(candidate).collect(), absence }
    }

    /// The mapping with one of the evidence's ids, or the only one there is.
    pub fn choose(&self, ids: &[&str]) -> Result<Chosen> {
        let has_id = |candidate: &&Arc<Candidate>| {
            candidate.id.as_deref().is_some_and(|id| ids.iter().any(|wanted| is_same_id(id, wanted)))
        };
        let only = self.candidates.first().filter(|_| self.candidates.len() == 1);
        if let Some(chosen) = self.candidates.iter().find(has_id).or(only) {
            let mapping = chosen.opened.get_or_init(|| open(&chosen.path)).clone()?;
            return Ok(Chosen::Mapping(mapping));
        }
        if self.candidates.is_empty() {
            return Ok(Chosen::Nothing(self.absence.clone()));
        }
        let names = listing(self.candidates.iter().map(|candidate| lit(&candidate.shown)), 12);
        let why = match ids.first() {
            Some(id) => {
                prose!("None of {names} has the map id {}. Pass that build's mapping with `--mapping`.", lit(id))
            }
            None => prose!("Nothing says which of {names} is this build's. Pass one with `--mapping`."),
        };
        Ok(Chosen::Nothing(Some(why)))
    }

    /// A class is read from its file when it is needed, so ask this after any work that used a mapping.
    pub fn check_whole(&self) -> Result<()> {
        let opened = self.candidates.iter().filter_map(|candidate| candidate.opened.get());
        opened.flatten().try_for_each(|mapping| mapping.check_whole())
    }

    /// For evidence that carries no map id: the one mapping on offer, or else why there is none.
    pub fn only(&self) -> Result<(Option<Arc<Mapping>>, Option<Prose>)> {
        Ok(match self.choose(&[])? {
            Chosen::Mapping(mapping) => (Some(mapping), None),
            Chosen::Nothing(why) => (None, why),
        })
    }
}

fn open(path: &Path) -> Result<Arc<Mapping>> {
    let name = input::name_of(path);
    let bytes = Seekable::open(path, &Progress::silent())?;
    let mapping = Mapping::read(name.clone(), bytes).map_err(|error| error.in_file(name))?;
    Ok(Arc::new(mapping))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_that_a_build_rewrites_in_place_is_not_trusted() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "app.One -> a:\n    int first -> x\napp.Two -> b:\n    int second -> x\n").unwrap();
        let mappings = Mappings::named(&[file.path().to_owned()], |_, error| Err(error)).unwrap();
        let mapping = mappings.only().unwrap().0.unwrap();
        assert_eq!(mapping.field_name("a", "x"), Some("first"));
        std::fs::write(&file, "app.One -> a:\n    int first -> x\napp.Two -> b:\n    int another -> x\n").unwrap();
        assert_eq!(mapping.field_name("a", "x"), Some("first"));
        assert!(mappings.check_whole().is_ok());
        assert_eq!(mapping.field_name("b", "x"), None);
        assert!(mappings.check_whole().unwrap_err().to_string().contains("changed after it was opened"));
    }
}
