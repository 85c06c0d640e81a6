//! What can carry a note, and which file of the evidence keeps it.

use std::path::{Path, PathBuf};

use super::Investigation;
use super::notes::{Note, Topic, version_1};
use crate::code::names;
use crate::heap::leaks::reference::FieldName;
use crate::report::finding::{Finding, FindingKey, Target};

impl Investigation {
    /// For a thread or a class.
    pub fn topic(&self, target: &Target) -> Option<Topic> {
        let (key, about) = match *target {
            Target::Thread { thread, .. } => {
                let report = self.anr()?;
                let thread = self.anr()?.all.get(thread)?;
                let pid = report.pid.unwrap_or(0);
                let tid = thread.tid.or(thread.sys_tid).unwrap_or(0);
                (format!("thread/{}/{pid}/{tid}/{}", report.entry, thread.name), format!("thread {}", thread.name))
            }
            Target::Class(class) => {
                let name = &self.heap.as_ref()?.classes.get(class)?.class_name;
                (format!("class/{name}"), format!("class {name}"))
            }
            _ => return None,
        };
        self.topic_under(key, about, target)
    }

    pub fn topic_of_finding(&self, finding: &Finding) -> Option<Topic> {
        let mut topic = self.topic_under(finding.key.to_string(), finding.title.plain(), &finding.target)?;
        if let Target::Group(group) = finding.target
            && let Some(notes) = self.notes.get(&topic.sha256)
            && let Some(key) = version_1::key_of_group(notes, self.groups.as_ref()?, group)
        {
            topic.key = key.to_owned();
        }
        if let Target::Suspect(suspect) = finding.target
            && self.note(&topic).is_none()
        {
            return self.under_another_holder(suspect, finding).or(Some(topic));
        }
        Some(topic)
    }

    /// Earlier releases blamed other fields of a path, or none, and a note is stored under the holder's name.
    fn under_another_holder(&self, suspect: usize, finding: &Finding) -> Option<Topic> {
        self.all_notes().next()?;
        let suspects = &self.leaks.as_ref()?.report.suspects;
        let steps = &suspects.get(suspect)?.held.route.steps;
        let fields = steps.iter().map(|step| step.reference.field().map(FieldName::short));
        let classes = || steps.iter().map(|step| names::short_class(&step.class));
        let keys =
            fields.flat_map(|holder| classes().map(move |class| FindingKey::Leak { holder: holder.clone(), class }));
        let is_taken = |key: &FindingKey| suspects.iter().any(|other| other.key() == *key);
        let topic = |key: FindingKey| self.topic_under(key.to_string(), finding.title.plain(), &finding.target);
        keys.filter(|key| !is_taken(key)).filter_map(topic).find(|topic| self.note(topic).is_some())
    }

    pub fn note(&self, topic: &Topic) -> Option<&Note> {
        self.notes.get(&topic.sha256)?.get(&topic.key)
    }

    pub fn all_notes(&self) -> impl Iterator<Item = &Note> {
        self.notes.values().flat_map(|notes| notes.values())
    }

    /// A note stays with the file that has it, so a dump that is added later does not take the heap's notes away.
    fn topic_under(&self, key: String, about: String, target: &Target) -> Option<Topic> {
        let keepers = self.keepers(target);
        let has_it = |sha256: &&String| self.notes.get(*sha256).is_some_and(|notes| notes.contains_key(&key));
        let present = keepers.iter().filter_map(|path| self.hashes.get(*path)).find(has_it);
        let sha256 = present.or(self.hashes.get(*keepers.first()?))?.clone();
        Some(Topic { sha256, key, about })
    }

    /// The files that can keep a note on this, the one for a new note first: the report for its own parts, the last
    /// dump for the heap, and the first trace for the traces.
    fn keepers(&self, target: &Target) -> Vec<&Path> {
        let report = self.freeze.iter().map(|freeze| freeze.path.as_path());
        let dumps = self.heap.iter().flat_map(|heap| heap.snapshots.iter().rev()).map(|dump| Path::new(&dump.path));
        let traces = self.traces.iter().flat_map(|traces| &traces.paths).map(PathBuf::as_path);
        match target {
            Target::Class(_) | Target::Suspect(_) => dumps.collect(),
            Target::TraceRow(_) | Target::Timeline => traces.collect(),
            _ => report.chain(dumps).chain(traces).collect(),
        }
    }
}
