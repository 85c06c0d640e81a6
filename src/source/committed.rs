//! The source files of one commit, read from git's objects. The working tree is never looked at.

use std::collections::HashMap;
use std::io::{self, BufRead, Read};

use super::git::{self, Repository};
use super::{LARGEST_FILE, Language};
use crate::base::error::{Error, Result};

const MOST_SUBMODULES: usize = 200;

#[derive(Debug)]
pub struct Committed {
    /// The root's own repository, then each submodule that the clone has.
    parts: Vec<Part>,
    /// By path from the root.
    blobs: HashMap<String, Blob>,
}

#[derive(Debug)]
struct Part {
    /// The folder that it starts at, as its repository names it.
    folder: Origin,
    /// The same folder from the root, with a `/` after each part.
    mounted_at: String,
}

#[derive(Debug)]
struct Blob {
    part: usize,
    id: Box<str>,
}

/// A file or a folder in git's terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub repository: Repository,
    pub commit: String,
    pub path: String,
}

impl Committed {
    pub fn list(root: Origin) -> Result<Self> {
        let mut parts = vec![Part { folder: root, mounted_at: String::new() }];
        let mut blobs = HashMap::new();
        let mut at = 0;
        while let Some(Part { folder, mounted_at }) = parts.get(at) {
            let listed = folder.repository.text(&["ls-tree", "-r", "-z", &folder.object()])?;
            let mut submodules = Vec::new();
            for entry in listed.split_terminator('\0') {
                let Some((about, path)) = entry.split_once('\t') else { continue };
                let id = about.rsplit(' ').next().unwrap_or_default();
                let is_hidden = path.split('/').any(|name| name.starts_with('.'));
                if about.starts_with("100") && !is_hidden && Language::of(path).is_some() {
                    blobs.insert(format!("{mounted_at}{path}"), Blob { part: at, id: id.into() });
                } else if about.starts_with("160000") && parts.len() + submodules.len() <= MOST_SUBMODULES {
                    let mounted_at = format!("{mounted_at}{path}/");
                    submodules.extend(folder.submodule(path, id).map(|folder| Part { folder, mounted_at }));
                }
            }
            parts.extend(submodules);
            at += 1;
        }
        Ok(Self { parts, blobs })
    }

    pub fn commit(&self) -> &str {
        &self.parts[0].folder.commit
    }

    pub fn paths(&self) -> Vec<String> {
        self.blobs.keys().cloned().collect()
    }

    pub fn origin(&self, path: &str) -> Option<Origin> {
        let Part { folder, mounted_at } = &self.parts[self.blobs.get(path)?.part];
        Some(Origin { path: format!("{}{}", folder.path, path.strip_prefix(mounted_at)?), ..folder.clone() })
    }

    /// What `take` makes of each file's first `most` bytes. One process serves all the files of a repository.
    pub fn each<T: Send>(&self, paths: &[&str], most: u64, take: impl Fn(&[u8]) -> T + Sync) -> Result<Vec<Option<T>>> {
        let mut taken: Vec<_> = paths.iter().map(|_| None).collect();
        for (at, part) in self.parts.iter().enumerate() {
            let in_part =
                |(slot, path): (usize, &&str)| Some((slot, self.blobs.get(*path).filter(|it| it.part == at)?));
            let wanted: Vec<_> = paths.iter().enumerate().filter_map(in_part).collect();
            if wanted.is_empty() {
                continue;
            }
            let ids: String = wanted.iter().map(|(_, blob)| format!("{}\n", blob.id)).collect();
            let read = |output: &mut dyn BufRead| {
                for (slot, _) in &wanted {
                    taken[*slot] = next_blob(output, most)?.map(|bytes| take(&bytes));
                }
                Ok(())
            };
            part.folder.repository.stream(&["cat-file", "--batch", "--buffer"], &ids, read)?;
            if wanted.iter().any(|(slot, _)| taken[*slot].is_none()) {
                let commit = git::short(&part.folder.commit);
                let cause = format!("this partial clone lacks files of commit {commit}");
                return Err(Error::new(cause, format!("`git diff --stat {commit}` fetches them.")));
            }
        }
        Ok(taken)
    }
}

/// `None` for an object that the clone does not have.
fn next_blob(output: &mut dyn BufRead, most: u64) -> io::Result<Option<Vec<u8>>> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let Some(size) = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok()) else {
        return Ok(None);
    };
    let mut blob = output.take(size + 1);
    let mut bytes = Vec::new();
    blob.by_ref().take(most.min(size)).read_to_end(&mut bytes)?;
    io::copy(&mut blob, &mut io::sink())?;
    Ok(Some(bytes))
}

impl Origin {
    fn object(&self) -> String {
        format!("{}:{}", self.commit, self.path)
    }

    pub fn text(&self) -> Option<String> {
        let read = |output: &mut dyn BufRead| {
            let mut bytes = Vec::new();
            output.take(LARGEST_FILE).read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = self.repository.stream(&["cat-file", "blob", &self.object()], "", read).ok()?;
        Some(super::as_shown(&bytes))
    }

    /// `None` unless it is checked out, and has that commit.
    fn submodule(&self, path: &str, commit: &str) -> Option<Self> {
        let (repository, inside) = Repository::around(&self.repository.top.join(&self.path).join(path))?;
        let commit = repository.commit(commit).filter(|_| inside.is_empty())?;
        Some(Self { repository, commit, path: inside })
    }
}
