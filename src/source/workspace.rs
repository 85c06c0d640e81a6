//! The folder that the user named as the root: its working tree, its commits and its CODEOWNERS.
//!
//! Everything is read when it is first needed, and once. Outside a repository, git is never started.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::checkout::MOST_ENTRIES;
use super::committed::Origin;
use super::files::Files;
use super::git::{self, Repository};
use super::owners::CodeOwners;
use super::revision::{self, Build, ChosenBy, Label, Revision, Wanted};
use super::{Checkout, Place, Sources};
use crate::base::error::{Error, Result};
use crate::base::text::{Prose, lit, prose};

#[derive(Debug)]
pub struct Workspace {
    pub(super) today: Arc<Files>,
    /// With the root's path in it.
    repository: Option<(Repository, String)>,
    working_tree: OnceLock<Arc<Checkout>>,
    commits: Mutex<HashMap<String, Result<Arc<Checkout>>>>,
    tags: OnceLock<Result<Vec<Label>>>,
    owners: OnceLock<Option<CodeOwners>>,
}

impl Workspace {
    pub fn new(root: &Path) -> Arc<Self> {
        Arc::new(Self {
            today: Arc::new(Files::new(root, None)),
            repository: Repository::around(root),
            working_tree: OnceLock::new(),
            commits: Mutex::default(),
            tags: OnceLock::new(),
            owners: OnceLock::new(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.today.root
    }

    pub fn has_history(&self) -> bool {
        self.repository.is_some()
    }

    /// Whether there is any blame or owner to give.
    pub fn knows_people(&self) -> bool {
        self.has_history() || self.code_owners().is_some()
    }

    /// Fails only for a commit that the user named. Any other that cannot be read gives way to the next choice.
    pub fn sources(self: &Arc<Self>, wanted: &Wanted, build: Build, tag_patterns: &[String]) -> Result<Sources> {
        let mut doubts = Vec::new();
        let mut revision = self.named(wanted)?;
        if *wanted == Wanted::AsBuilt {
            revision = self.as_built(build, tag_patterns, &mut doubts);
        }
        let Some(revision) = revision else { return Ok(self.as_they_are(doubts)) };
        match self.at_commit(&revision.commit) {
            Ok(checkout) => Ok(Sources { workspace: self.clone(), checkout, revision: Some(revision), doubts }),
            Err(error) if revision.chosen_by == ChosenBy::Rev => Err(error),
            Err(error) => {
                let label = lit(revision.label());
                doubts
                    .push(prose!("The sources at {label}, so the working tree was read: {}", lit(error.explanation())));
                Ok(self.as_they_are(doubts))
            }
        }
    }

    pub fn as_they_are(self: &Arc<Self>, doubts: Vec<Prose>) -> Sources {
        Sources { workspace: self.clone(), checkout: self.working_tree().clone(), revision: None, doubts }
    }

    /// The commit that the user named, if they named one.
    pub fn named(&self, wanted: &Wanted) -> Result<Option<Revision>> {
        let Wanted::Named(name) = wanted else { return Ok(None) };
        let repository = self.repository()?;
        let Some(commit) = repository.commit(name) else {
            // This gives the reason where git itself is at fault.
            self.tags()?;
            let remedy = "Check its spelling. `git fetch --tags` brings the remote's commits, and a shallow clone needs \
                          `--unshallow` too.";
            return Err(
                Error::new(format!("this clone has no commit `{name}`"), remedy).in_file(repository.top.display())
            );
        };
        Ok(Some(Revision { commit, chosen_by: ChosenBy::Rev, name: Some(name.clone()) }))
    }

    fn as_built(&self, build: Build, tag_patterns: &[String], doubts: &mut Vec<Prose>) -> Option<Revision> {
        let Some((repository, _)) = &self.repository else {
            let why = |id| prose!("The sources at the report's commit {}: the root is in no git repository.", lit(id));
            doubts.extend(build.commit.map(git::short).map(why));
            return None;
        };
        if let Some(stated) = build.commit {
            if let Some(commit) = repository.commit(stated) {
                return Some(Revision { commit, chosen_by: ChosenBy::Report, name: None });
            }
            let fetch = lit(format!("git fetch origin {stated}"));
            doubts.push(prose!(
                "The sources at the commit that the report states, which this clone lacks. {fetch} brings it."
            ));
        }
        let Some(version) = build.version else {
            let unknown =
                "Which commit this is: the report states no version, so the working tree was read. `--rev` names it.";
            doubts.push(unknown.into());
            return None;
        };
        let tags = self.tags().map_err(|error| prose!("Which commit this is: {}", lit(error.explanation())));
        let tagged = tags.and_then(|tags| revision::of_version(version, tags, tag_patterns));
        if doubts.is_empty() {
            doubts.extend(tagged.clone().err());
        }
        tagged.ok()
    }

    fn repository(&self) -> Result<&Repository> {
        let none = || {
            Error::new("it is in no git repository, so there is no commit to read", "Pass --root with the app's clone.")
                .in_file(self.root().display())
        };
        self.repository.as_ref().map(|(repository, _)| repository).ok_or_else(none)
    }

    fn tags(&self) -> Result<&[Label]> {
        self.tags.get_or_init(|| revision::tags(self.repository()?)).as_deref().map_err(Error::clone)
    }

    /// The tags, then the latest commits, as they are at this moment.
    pub fn labels(&self) -> Result<Vec<Label>> {
        let repository = self.repository()?;
        Ok([revision::tags(repository)?, revision::recent_commits(repository)?].concat())
    }

    pub(super) fn working_tree(&self) -> &Arc<Checkout> {
        self.working_tree.get_or_init(|| Arc::new(Checkout::scan(self.today.clone(), MOST_ENTRIES)))
    }

    fn at_commit(&self, commit: &str) -> Result<Arc<Checkout>> {
        let list = || {
            let repository = self.repository()?.clone();
            let origin = Origin { repository, commit: commit.to_owned(), path: self.path_in_repository("") };
            Checkout::at_commit(self.root(), origin).map(Arc::new)
        };
        let mut commits = self.commits.lock().unwrap_or_else(PoisonError::into_inner);
        commits.entry(commit.to_owned()).or_insert_with(list).clone()
    }

    fn path_in_repository(&self, path: &str) -> String {
        format!("{}{path}", self.repository.as_ref().map_or("", |(_, root)| root))
    }

    pub(super) fn files_at(&self, commit: Option<&str>) -> Result<Arc<Files>> {
        commit.map_or_else(|| Ok(self.today.clone()), |commit| Ok(self.at_commit(commit)?.files.clone()))
    }

    /// A file for showing, at a commit or in the working tree.
    pub fn read(&self, commit: Option<&str>, path: &str) -> Result<String> {
        self.files_at(commit)?.read(path)
    }

    pub fn may_quote(&self, place: &Place) -> bool {
        self.files_at(place.commit.as_deref()).is_ok_and(|files| files.may_quote(&place.path))
    }

    fn code_owners(&self) -> Option<&CodeOwners> {
        let top = self.repository.as_ref().map_or(self.root(), |(repository, _)| &repository.top);
        self.owners.get_or_init(|| CodeOwners::under(top)).as_ref()
    }

    /// By today's CODEOWNERS, since a ticket goes to today's team.
    pub(super) fn owners_of(&self, path: &str) -> Vec<String> {
        self.code_owners().map(|owners| owners.of(&self.path_in_repository(path))).unwrap_or_default()
    }
}
