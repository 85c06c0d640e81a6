//! Notes on groups. The text is the team's, in the triage file, and a mark is the user's own.
//!
//! Earlier releases kept both under whichever report was open. They are found there, and the text moves at its next edit.

use std::path::Path;

use super::{Note, Notes, Store, Topic, read};
use crate::base::error::Result;
use crate::investigation::triage::TriageFile;

/// The notes file with the marks. No SHA-256 is spelt so.
const MARKS: &str = "groups";

/// As `FindingKey::Group` is spelt.
const PREFIX: &str = "group/";

pub fn fingerprint_in(key: &str) -> Option<&str> {
    key.strip_prefix(PREFIX)
}

impl Store {
    /// Each notes file's name, and its notes. One that is damaged is reported when its evidence is opened.
    pub fn all(&self) -> Vec<(String, Notes)> {
        let folder = self.folder.as_ref().and_then(|folder| folder.join("notes").read_dir().ok());
        let paths = folder.into_iter().flatten().flatten().map(|entry| entry.path());
        let named =
            |path: &Path| Some((path.file_name()?.to_str()?.strip_suffix(".json")?.to_owned(), read(path).ok()?));
        let mut all: Vec<_> = paths.filter_map(|path| named(&path)).collect();
        all.sort_by(|one, other| one.0.cmp(&other.0));
        all
    }

    pub(super) fn read_groups(&self, root: &Path) -> Result<Notes> {
        let mut notes = Notes::new();
        for (fingerprint, decision) in (TriageFile { root: root.to_owned() }).read()?.0 {
            if let Some(text) = decision.note {
                notes.insert(
                    format!("{PREFIX}{fingerprint}"),
                    Note { about: format!("group {fingerprint}"), marked: false, text },
                );
            }
        }
        for (key, own) in self.all().into_iter().flat_map(|(_, notes)| notes) {
            if let Some(fingerprint) = fingerprint_in(&key) {
                let note = notes.entry(key.clone()).or_default();
                note.about = format!("group {fingerprint}");
                note.marked |= own.marked;
                append(&mut note.text, &own.text);
            }
        }
        Ok(notes)
    }

    pub(super) fn mark_group(&self, root: &Path, topic: &Topic, marked: bool) -> Result<Notes> {
        self.change(MARKS, topic, |note| note.marked = marked)?;
        for (name, _) in self.own_notes_on(topic) {
            self.change(&name, topic, |note| note.marked = marked)?;
        }
        self.read_groups(root)
    }

    /// The old text is removed only once the triage file has it.
    pub(super) fn write_on_group(&self, root: &Path, topic: &Topic, edit: impl FnOnce(&mut String)) -> Result<Notes> {
        let mut earlier = self.own_notes_on(topic);
        earlier.retain(|(_, note)| !note.text.is_empty());
        TriageFile { root: root.to_owned() }.change(fingerprint_in(&topic.key).unwrap_or_default(), |decision| {
            let mut text = decision.note.take().unwrap_or_default();
            for (_, note) in &earlier {
                append(&mut text, &note.text);
            }
            edit(&mut text);
            decision.note = Some(text).filter(|text| !text.is_empty());
        })?;
        for (name, _) in earlier {
            self.change(&name, topic, |note| note.text.clear())?;
        }
        self.read_groups(root)
    }

    fn own_notes_on(&self, topic: &Topic) -> Vec<(String, Note)> {
        self.all().into_iter().filter_map(|(name, mut notes)| Some((name, notes.remove(&topic.key)?))).collect()
    }
}

fn append(text: &mut String, more: &str) {
    if text.contains(more) {
        return;
    }
    if !text.is_empty() {
        text.push('\n');
    }
    *text += more;
}
