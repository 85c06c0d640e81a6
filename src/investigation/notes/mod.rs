//! Marks and notes, kept in the user's data folder under the SHA-256 of the evidence that they are about.
//! Those on groups go by fingerprint instead.
//!
//! Every change is read, merged and written under a lock, so two workbenches lose nothing. A file that does not read
//! as a known version is never written to.

mod groups;
pub mod merge;
pub mod version_1;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use groups::fingerprint_in;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::files;

const VERSION: u64 = 2;

/// By a key that says what the note is on, and has none of our wording in it.
pub type Notes = BTreeMap<String, Note>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// What it is on, in words, so that it can be shown even when a later release no longer finds that thing.
    pub about: String,
    pub marked: bool,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
struct File {
    version: u64,
    notes: Notes,
}

/// What a note is kept with.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keeper {
    /// The triage file of the checkout at this root.
    Groups(PathBuf),
    /// The file with this SHA-256.
    Evidence(String),
}

/// Something that can carry a note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topic {
    pub keeper: Keeper,
    pub key: String,
    pub about: String,
}

#[derive(Clone, Debug, Default)]
pub struct Store {
    /// The user's data folder, if there is one.
    pub folder: Option<PathBuf>,
}

impl Store {
    fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("notes/{name}.json")))
    }

    pub fn read(&self, keeper: &Keeper) -> Result<Notes> {
        match keeper {
            Keeper::Groups(root) => self.read_groups(root),
            Keeper::Evidence(sha256) => self.path(sha256).map_or(Ok(Notes::new()), |path| read(&path)),
        }
    }

    /// Returns all of that keeper's notes as they now are, with any that another workbench has written.
    pub fn mark(&self, topic: &Topic, marked: bool) -> Result<Notes> {
        match &topic.keeper {
            Keeper::Groups(root) => self.mark_group(root, topic, marked),
            Keeper::Evidence(sha256) => self.change(sha256, topic, |note| note.marked = marked),
        }
    }

    /// Stores our edit of `base`, with whatever else has been stored since. Also returns that text, with our cursor.
    pub fn write(&self, topic: &Topic, base: &str, text: &str) -> Result<(Notes, String)> {
        if merge::without_cursor(text) == base {
            let notes = self.read(&topic.keeper)?;
            let merged = merge::merged(base, text, notes.get(&topic.key).map_or("", |note| &note.text));
            return Ok((notes, merged));
        }
        let mut merged = String::new();
        let mut edit = |stored: &mut String| {
            merged = merge::merged(base, text, stored);
            *stored = merge::without_cursor(&merged);
        };
        let notes = match &topic.keeper {
            Keeper::Groups(root) => self.write_on_group(root, topic, edit)?,
            Keeper::Evidence(sha256) => self.change(sha256, topic, |note| edit(&mut note.text))?,
        };
        Ok((notes, merged))
    }

    fn change(&self, name: &str, topic: &Topic, edit: impl FnOnce(&mut Note)) -> Result<Notes> {
        let path = self
            .path(name)
            .ok_or_else(|| Error::new("there is no folder to keep notes in", "Set HOME or XDG_DATA_HOME."))?;
        let _lock = files::lock_beside(&path)?;
        let mut notes = read(&path)?;
        let note = notes.entry(topic.key.clone()).or_default();
        note.about.clone_from(&topic.about);
        edit(note);
        notes.retain(|_, note| note.marked || !note.text.is_empty());
        let file = File { version: VERSION, notes };
        files::write_json(&path, &file)?;
        Ok(file.notes)
    }
}

fn read(path: &Path) -> Result<Notes> {
    Ok(match files::read_versioned::<File>(path, VERSION)? {
        Some(File { version: 1, notes }) => version_1::migrated(notes),
        Some(File { notes, .. }) => notes,
        None => Notes::new(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keeper() -> Keeper {
        Keeper::Evidence("ab".into())
    }

    fn store() -> (tempfile::TempDir, Store) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("notes")).unwrap();
        let store = Store { folder: Some(folder.path().to_owned()) };
        (folder, store)
    }

    fn write(store: &Store, key: &str, base: &str, text: &str) -> Result<Notes> {
        store
            .write(&Topic { keeper: keeper(), key: key.into(), about: String::new() }, base, text)
            .map(|(notes, _)| notes)
    }

    #[test]
    fn version_1_opens_whole() {
        let (_folder, store) = store();
        std::fs::write(store.path("ab").unwrap(), include_str!("../../../fixtures/notes/version-1.json")).unwrap();
        let expected =
            Note { about: "thread indexer".into(), marked: true, text: "Holds the lock\nwhile it optimises.".into() };
        assert_eq!(store.read(&keeper()).unwrap().into_values().collect::<Vec<_>>(), [expected]);
    }

    #[test]
    fn version_2_opens_whole_and_is_what_is_written() {
        let (_folder, store) = store();
        let stored = include_str!("../../../fixtures/notes/version-2.json");
        let key = "leak/SyncEvents.listeners/MessageActivity";
        std::fs::write(store.path("ab").unwrap(), stored).unwrap();
        let note = store.read(&keeper()).unwrap()[key].clone();
        assert_eq!((note.marked, note.text.as_str()), (true, "Never unregistered."));
        store.mark(&Topic { keeper: keeper(), key: key.into(), about: note.about }, true).unwrap();
        assert_eq!(std::fs::read_to_string(store.path("ab").unwrap()).unwrap(), stored);
    }

    #[test]
    fn writers_at_the_same_time_lose_nothing() {
        let (_folder, store) = store();
        std::thread::scope(|scope| {
            for number in 0..16 {
                let store = &store;
                scope.spawn(move || write(store, &number.to_string(), "", "x").unwrap());
            }
        });
        assert_eq!(store.read(&keeper()).unwrap().len(), 16);
        for (base, text) in [("", "mine"), ("", "yours"), ("mine", "mine, more")] {
            write(&store, "same", base, text).unwrap();
        }
        assert_eq!(store.read(&keeper()).unwrap()["same"].text, "mine, more\nyours");
    }

    #[test]
    fn a_damaged_or_newer_file_is_reported_and_kept() {
        let (_folder, store) = store();
        for (contents, cause) in
            [("{\"version\": 1, \"no", "damaged"), ("{\"version\": 3, \"notes\": {}}", "later release")]
        {
            std::fs::write(store.path("ab").unwrap(), contents).unwrap();
            assert!(write(&store, "a", "", "x").unwrap_err().to_string().contains(cause));
            assert_eq!(std::fs::read_to_string(store.path("ab").unwrap()).unwrap(), contents);
        }
    }
}
