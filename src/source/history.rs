//! A place through time: where its line is now, who last changed it, and its address on the web.

use std::collections::HashMap;

use rayon::prelude::*;

use super::committed::Origin;
use super::git::Repository;
use super::lines::{Changes, Followed};
use super::{Blame, Place, Workspace, blame, remote};
use crate::base::error::{Error, Result};
use crate::base::files::last_part;

/// Each file is a walk through the history.
const MOST_BLAMED_FILES: usize = 20;

impl Workspace {
    /// From a line of the place's file to the working tree, as that is at this moment.
    pub fn follow(&self, place: &Place, line: u32) -> Result<(String, u32)> {
        let path = place.now.as_ref().map_or(&place.path, |now| &now.path);
        let gone =
            |_| Error::new("the working tree no longer has it", "Check that commit out to edit it.").in_file(path);
        let today = self.read(None, path).map_err(gone)?;
        let followed = Changes::between(&self.read(place.commit.as_deref(), &place.path)?, &today).follow(line);
        Ok((path.clone(), followed.map_or(line, |(Followed::Kept(line) | Followed::Near(line))| line)))
    }

    /// A file in git's terms. For one of the working tree, that is at HEAD, with the changes from the file to there.
    fn origin(&self, commit: Option<&str>, path: &str) -> Option<(Origin, Option<Changes>)> {
        if commit.is_some() {
            return Some((self.files_at(commit).ok()?.committed.as_ref()?.origin(path)?, None));
        }
        let (repository, folder) = Repository::around(self.root().join(path).parent()?)?;
        let origin = Origin { commit: repository.commit("HEAD")?, repository, path: folder + last_part(path) };
        // `git diff` would run the checkout's filters on the file.
        let committed = origin.text()?;
        let text = self.today.read(path).ok()?;
        let changes = (!text.lines().eq(committed.lines())).then(|| Changes::between(&text, &committed));
        Some((origin, changes))
    }

    /// `None` for a stale line, or a file with changes that are not committed, since the link would show other lines.
    pub fn link(&self, place: &Place) -> Option<String> {
        match self.origin(place.commit.as_deref(), &place.path)? {
            (origin, None) if !place.stale => remote::link(&origin, place.best_line().unwrap_or(1)),
            _ => None,
        }
    }

    /// A line that is stale or not committed gets none. `places` come most important first.
    pub fn add_blame<'a>(&self, places: impl IntoIterator<Item = &'a mut Place>) {
        if !self.has_history() {
            return;
        }
        let mut by_file: Vec<Vec<&mut Place>> = Vec::new();
        for place in places.into_iter().filter(|place| place.sure_line().is_some()) {
            match by_file.iter().position(|file| file[0].path == place.path && file[0].commit == place.commit) {
                Some(at) => by_file[at].push(place),
                None if by_file.len() < MOST_BLAMED_FILES => by_file.push(vec![place]),
                None => {}
            }
        }
        by_file.par_iter_mut().with_max_len(1).for_each(|places| {
            let lines: Vec<_> = places.iter().filter_map(|place| place.line).collect();
            let blames = self.blame(places[0].commit.as_deref(), &places[0].path, &lines).unwrap_or_default();
            for (place, blame) in places.iter_mut().zip(blames) {
                place.blame = blame;
            }
        });
    }

    fn blame(&self, commit: Option<&str>, path: &str, lines: &[u32]) -> Option<Vec<Option<Blame>>> {
        let (origin, changes) = self.origin(commit, path)?;
        let committed_as = |&line: &u32| match changes.as_ref().map(|changes| changes.follow(line)) {
            None => Some(line),
            Some(Some(Followed::Kept(line))) => Some(line),
            Some(_) => None,
        };
        let lines: Vec<_> = lines.iter().map(committed_as).collect();
        let asked: Vec<_> = lines.iter().flatten().copied().collect();
        let blames = if asked.is_empty() { HashMap::new() } else { blame::of(&origin, &asked) };
        Some(lines.iter().map(|line| blames.get(&(*line)?).cloned()).collect())
    }
}
