//! What can carry a note, and which file of the evidence keeps it.

use std::path::{Path, PathBuf};

use super::Investigation;
use super::notes::{self, Keeper, Note, Topic, version_1};
use crate::base::units::duration_of_ms;
use crate::code::names;
use crate::heap::leaks::reference::FieldName;
use crate::heap::leaks::route::Route;
use crate::report::anr::ThreadView;
use crate::report::finding::{Finding, FindingKey, Origin, Target};
use crate::report::trace::Moment;

impl Investigation {
    /// A thread stands for itself here, whichever of its frames the target names.
    pub fn topic(&self, target: &Target) -> Option<Topic> {
        let (key, about) = match *target {
            Target::Thread { thread, .. } => {
                let thread = self.anr()?.all.get(thread)?;
                (format!("thread/{}", self.key_of_thread(thread)?), format!("thread {}", thread.name))
            }
            Target::Class(class) => {
                let name = &self.heap.as_ref()?.classes.get(class)?.class_name;
                (format!("class/{name}"), format!("class {name}"))
            }
            Target::Path(path) => {
                let route = Route::of_path(&self.leaks.as_ref()?.holdings, path);
                let class = names::short_class(&route.end().class);
                (format!("path/{}/{class}", route.short()), format!("{class} held by {}", route.short()))
            }
            Target::TraceRow(index) => {
                let report = &self.traces.as_ref()?.report;
                let finding = FindingKey::Detector(report.detectors.get(index.0)?.id);
                // The first row is the detector's finding.
                let row = if index.1 > 0 { format!("/{}", report.row(index)?.location) } else { String::new() };
                (format!("{finding}{row}"), report.sentence(index).plain())
            }
            Target::Moment(Moment::Frame(at)) => {
                let frame = self.traces.as_ref()?.report.frames.get(at)?;
                (format!("trace/frame/{}", frame.start_ns), format!("a frame of {}", duration_of_ms(frame.total_ms)))
            }
            Target::Moment(Moment::Startup(at)) => {
                let startup = self.traces.as_ref()?.report.startups.get(at)?;
                (format!("trace/launch/{}", startup.start_ns), startup.took())
            }
            Target::Group(group) => return self.topic_of_group(group),
            _ => return None,
        };
        self.topic_under(key, about, target)
    }

    pub fn topic_of_frame(&self, thread: usize, frame: usize) -> Option<Topic> {
        let thread = self.anr()?.all.get(thread)?;
        let frame = thread.stack.get(frame)?.frame.brief();
        let key = format!("frame/{}/{frame}", self.key_of_thread(thread)?);
        self.topic_under(key, format!("{frame} on {}", thread.name), &thread.target())
    }

    /// It is kept with the evidence that led there.
    pub fn topic_of_line(&self, path: &str, line: usize, origin: Origin) -> Option<Topic> {
        let evidence = match origin {
            Origin::Report | Origin::Groups => Target::Nothing,
            Origin::Traces => Target::Timeline,
            Origin::Heap => Target::Class(0),
        };
        self.topic_under(format!("line/{path}:{line}"), format!("{path}:{line}"), &evidence)
    }

    /// Its value is no part of it: a dump's strings stay out of the ticket.
    pub fn topic_of_object(&self, id: u64, class: &str) -> Option<Topic> {
        let about = format!("{} {id:#x}", names::short_class(class));
        self.topic_under(format!("object/{id:#x}/{class}"), about, &Target::Class(0))
    }

    pub fn topic_of_traced_thread(&self, name: &str) -> Option<Topic> {
        self.topic_under(format!("trace/thread/{name}"), format!("thread {name} in the trace"), &Target::Timeline)
    }

    pub fn topic_of_query(&self, sql: &str) -> Option<Topic> {
        self.topic_under(format!("trace/query/{sql}"), sql.to_owned(), &Target::Timeline)
    }

    fn key_of_thread(&self, thread: &ThreadView) -> Option<String> {
        let report = self.anr()?;
        let tid = thread.tid.or(thread.sys_tid).unwrap_or(0);
        Some(format!("{}/{}/{tid}/{}", report.entry, report.pid.unwrap_or(0), thread.name))
    }

    pub fn topic_of_finding(&self, finding: &Finding) -> Option<Topic> {
        if let Target::Group(group) = finding.target {
            return self.topic_of_group(group);
        }
        let topic = self.topic_under(finding.key.to_string(), finding.title.plain(), &finding.target)?;
        if let Target::Suspect(suspect) = finding.target
            && self.note(&topic).is_none()
        {
            return self.under_another_holder(suspect, finding).or(Some(topic));
        }
        Some(topic)
    }

    fn topic_of_group(&self, group: usize) -> Option<Topic> {
        let report = self.groups.as_ref()?;
        let group = report.groups.get(group)?;
        let topic =
            |keeper: &Keeper, key: String| Topic { keeper: keeper.clone(), key, about: report.headline(group).plain() };
        let titled = |(keeper, notes)| Some(topic(keeper, version_1::key_of_group(notes, report, group)?.to_owned()));
        let key = FindingKey::Group { fingerprint: group.fingerprint.clone() };
        let in_the_triage_file =
            || Some(topic(self.notes.keys().find(|it| matches!(it, Keeper::Groups(_)))?, key.to_string()));
        self.notes.iter().find_map(titled).or_else(in_the_triage_file)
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
        self.notes.get(&topic.keeper)?.get(&topic.key)
    }

    /// The triage file also has notes on groups that this evidence lacks. An earlier note on a group is listed once.
    pub fn all_notes(&self) -> impl Iterator<Item = &Note> {
        self.notes.iter().flat_map(move |(keeper, notes)| {
            let is_listed = move |key: &str| {
                let Some(fingerprint) = notes::fingerprint_in(key) else { return true };
                let is_here = self.groups.as_ref().is_some_and(|report| report.group_with(fingerprint).is_some());
                is_here == matches!(keeper, Keeper::Groups(_))
            };
            notes.iter().filter(move |(key, _)| is_listed(key)).map(|(_, note)| note)
        })
    }

    /// Those on one group and on the report that is open, which is its example.
    pub fn notes_of_group(&self, fingerprint: &str) -> Vec<&Note> {
        let Some(report) = &self.groups else { return Vec::new() };
        let Some(group) = report.group_with(fingerprint) else { return Vec::new() };
        let example = self.freeze.as_ref().and_then(|freeze| self.keeper_of(&freeze.path));
        let mut found = Vec::new();
        for (keeper, notes) in &self.notes {
            let titled = version_1::key_of_group(notes, report, group);
            let is_wanted = |key: &str| match notes::fingerprint_in(key) {
                Some(fingerprint) => matches!(keeper, Keeper::Groups(_)) && group.has(fingerprint),
                None if version_1::is_of_a_group(key) => titled == Some(key),
                None => Some(keeper) == example.as_ref(),
            };
            found.extend(notes.iter().filter(|(key, _)| is_wanted(key)).map(|(_, note)| note));
        }
        found
    }

    fn keeper_of(&self, path: &Path) -> Option<Keeper> {
        self.hashes.get(path).cloned().map(Keeper::Evidence)
    }

    /// A note stays with the file that has it, so a dump that is added later does not take the heap's notes away.
    fn topic_under(&self, key: String, about: String, target: &Target) -> Option<Topic> {
        let keepers = self.keepers(target);
        let has_it = |keeper: &Keeper| self.notes.get(keeper).is_some_and(|notes| notes.contains_key(&key));
        let present = keepers.iter().filter_map(|path| self.keeper_of(path)).find(has_it);
        let keeper = present.or_else(|| self.keeper_of(keepers.first()?))?;
        Some(Topic { keeper, key, about })
    }

    /// The files that can keep a note on this, the one for a new note first: the report for its own parts, the last
    /// dump for the heap, and the first trace for the traces.
    fn keepers(&self, target: &Target) -> Vec<&Path> {
        let report = self.freeze.iter().map(|freeze| freeze.path.as_path());
        let dumps = self.heap.iter().flat_map(|heap| heap.snapshots.iter().rev()).map(|dump| Path::new(&dump.path));
        let traces = self.traces.iter().flat_map(|traces| &traces.paths).map(PathBuf::as_path);
        match target {
            Target::Class(_) | Target::Suspect(_) | Target::Path(_) => dumps.collect(),
            Target::TraceRow(_) | Target::Moment(_) | Target::Timeline => traces.collect(),
            _ => report.chain(dumps).chain(traces).collect(),
        }
    }
}
