//! An app's ANRs: those that the phone still has, and the next one.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::dropbox::{self, Entry, Event, TraceFile};
use super::folder::stamp;
use super::recording::Recording;
use super::{Capture, POLL, Phone, ProcessName, Saved};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::counted;
use crate::input::Kind;

/// A preinstalled app's ANRs have the second. Two tags in one search match nothing.
const TAGS: [&str; 2] = ["data_app_anr", "system_app_anr"];
/// From the event to the drop box's entry.
const LONGEST_DUMP: Duration = Duration::from_secs(30);
/// A trace file that has stood this long with no entry beside it was kept out of the drop box by its rate limit.
const LONGEST_FILING: Duration = Duration::from_secs(6);
/// The system writes the ANR's marks into a trace just after the event.
const AFTERMATH: Duration = Duration::from_millis(1500);

/// Tells an app's new ANRs from its old ones.
pub struct AnrWatch {
    app: ProcessName,
    /// On the phone's clock, as logcat takes it.
    since: String,
    seen_lines: HashSet<String>,
    seen_titles: HashSet<String>,
    /// The same process may have frozen before, and its file stays the newest until the next is written.
    last_dump_time: Option<String>,
}

impl Phone {
    pub(super) fn newest_trace_file(&self, progress: &Progress) -> Result<Option<TraceFile>> {
        match self.api {
            26 => {
                let reply = self.shell("cat /data/anr/traces.txt", progress)?;
                Ok(reply.has_succeeded.then(|| TraceFile { name: "traces.txt".to_owned(), text: reply.out }))
            }
            27 | 28 => Ok(None),
            _ => Ok(TraceFile::parse(&self.dumpsys(&["activity", "lastanr-traces"], progress)?)),
        }
    }

    fn drop_box_titles(&self, progress: &Progress) -> Result<Vec<String>> {
        Ok(dropbox::titles(&self.dumpsys(&["dropbox"], progress)?))
    }
}

impl AnrWatch {
    pub fn start(phone: &Phone, app: &ProcessName, progress: &Progress) -> Result<Self> {
        let seen_titles = phone.drop_box_titles(progress)?.into_iter().collect();
        let last_dump_time = phone.newest_trace_file(progress)?.map(|file| file.time().to_owned());
        let since = format!("{}.000", phone.ask(&["date", "+%s"], progress)?.trim());
        Ok(Self { app: app.clone(), since, seen_lines: HashSet::new(), seen_titles, last_dump_time })
    }

    /// Asking again and again notices a pulled cable, which a log that is followed does not.
    pub fn next_event(&mut self, phone: &Phone, progress: &Progress) -> Result<Option<Event>> {
        let log =
            phone.ask(&["logcat", "-d", "-b", "events", "-v", "epoch", "-T", &self.since, "-s", "am_anr"], progress)?;
        let new_lines = log.lines().filter(|line| self.seen_lines.insert(line.to_string()));
        Ok(new_lines.filter_map(Event::parse).find(|event| self.app.covers(&event.process)))
    }
}

impl Capture {
    /// The oldest first.
    pub fn past_anrs(&self, app: &ProcessName, progress: &Progress) -> Result<()> {
        progress.step("Reading the drop box")?;
        let printed = TAGS.iter().map(|tag| self.phone.dumpsys(&["dropbox", "--print", tag], progress));
        let printed = printed.collect::<Result<Vec<_>>>()?;
        let mut entries: Vec<_> = printed.iter().flat_map(|text| dropbox::entries(text)).collect();
        entries.retain(|entry| app.covers(entry.process()));
        entries.sort_by_key(|entry| entry.time);
        let file =
            self.phone.newest_trace_file(progress)?.filter(|file| file.is_of_an_anr() && app.covers(file.process()));
        let its_entry = file.as_ref().and_then(|file| entries.iter().rposition(|entry| entry.is_of(file)));
        let mut still_cut = 0;
        for (at, entry) in entries.iter().enumerate() {
            let whole = file.as_ref().filter(|_| its_entry == Some(at));
            still_cut += usize::from(entry.is_cut() && whole.is_none());
            self.save_entry(entry, whole)?;
        }
        // Android 8.0 has one file for every dump, so it may be of no ANR.
        if let Some(file) = file.filter(|_| its_entry.is_none() && self.phone.api > 26) {
            self.save_trace_file(&file, app, None, progress)?;
        }
        announce_cut(still_cut, progress);
        Ok(())
    }

    /// With a ring buffer, the trace of the seconds before it is saved too.
    pub fn next_anr(&self, app: &ProcessName, with_trace: bool, progress: &Progress) -> Result<()> {
        let start = || with_trace.then(|| Recording::of_the_latest(&self.phone, app, progress)).transpose();
        let mut recording = start()?;
        let mut watch = AnrWatch::start(&self.phone, app, progress)?;
        progress.announce(&format!("Waiting for {app} to freeze. Ctrl-C stops."));
        let event = loop {
            if let Some(event) = watch.next_event(&self.phone, progress)? {
                break event;
            }
            if recording.as_ref().is_some_and(Recording::is_near_its_end) {
                recording = start()?;
            }
            progress.pause(POLL)?;
        };
        let trace = recording.map(|recording| {
            progress.pause(AFTERMATH)?;
            recording.stop(progress)?;
            self.save_trace(recording, &format!("anr-{}", self.phone.stamp), progress)
        });
        // The report is worth having even where the trace has failed.
        let report = self.anr_of(&event, &mut watch, progress);
        trace.transpose().and(report).map(drop)
    }

    /// Waits for the stacks that follow the event.
    pub fn anr_of(&self, event: &Event, watch: &mut AnrWatch, progress: &Progress) -> Result<Saved> {
        let earlier = watch.last_dump_time.clone();
        let is_its = |file: &TraceFile| {
            let is_new = file.is_of_an_anr() && Some(file.time()) != earlier.as_deref();
            is_new && file.pid() == Some(event.pid) && file.first_process().is_some()
        };
        let started = Instant::now();
        let mut file = None;
        let mut unchanged_since = started;
        while started.elapsed() < LONGEST_DUMP && (file.is_none() || unchanged_since.elapsed() < LONGEST_FILING) {
            progress.step(&format!("{} froze. Waiting for its stacks", event.process))?;
            let printed = self.new_entries(watch, progress)?;
            let newest = self.phone.newest_trace_file(progress)?.filter(is_its);
            // Another app's ANR may have come since, and hide a file that we have seen.
            if newest.is_some() && newest != file {
                watch.last_dump_time = newest.as_ref().map(|file| file.time().to_owned());
                file = newest;
                unchanged_since = Instant::now();
            }
            let is_its_entry =
                |entry: &&Entry| entry.process() == event.process && entry.pid().is_none_or(|it| it == event.pid);
            if let Some(entry) = dropbox::entries(&printed).iter().find(is_its_entry) {
                let whole = file.as_ref().filter(|file| entry.is_of(file));
                announce_cut(usize::from(entry.is_cut() && whole.is_none()), progress);
                return self.save_entry(entry, whole);
            }
            progress.pause(POLL)?;
        }
        let Some(file) = file else {
            let cause = format!(
                "{} froze, but the drop box did not take its stacks, as it may after several ANRs",
                event.process
            );
            return Err(self.phone.error(cause, "`defrost capture bugreport` has them."));
        };
        self.save_trace_file(&file, &watch.app, Some(&event.reason), progress)
    }

    /// Printing the whole drop box takes seconds, and listing it does not.
    fn new_entries(&self, watch: &mut AnrWatch, progress: &Progress) -> Result<String> {
        let mut printed = String::new();
        for title in self.phone.drop_box_titles(progress)? {
            let terms: Vec<_> = title.split(' ').take(3).collect();
            if watch.seen_titles.insert(title.clone()) {
                printed += &self.phone.dumpsys(&[&["dropbox", "--print"], &terms[..]].concat(), progress)?;
            }
        }
        Ok(printed)
    }

    fn save_entry(&self, entry: &Entry, whole: Option<&TraceFile>) -> Result<Saved> {
        let text =
            whole.filter(|_| entry.is_cut()).map_or_else(|| entry.text.to_owned(), |file| entry.completed_by(file));
        self.folder.write(&format!("{}\n", text.trim_end()), &format!("anr-{}", stamp(entry.time)), "txt", Kind::Text)
    }

    /// Under the lines that its entry would have had.
    fn save_trace_file(
        &self,
        file: &TraceFile,
        app: &ProcessName,
        reason: Option<&str>,
        progress: &Progress,
    ) -> Result<Saved> {
        let mut text = format!("Process: {}\nPID: {}\n", file.process(), file.pid().unwrap_or(0));
        // Only for a freeze that has just happened is the installed version surely the one that froze.
        if let Some(reason) = reason {
            let installed = self.phone.describe(app, progress)?;
            if let Some((code, name)) = installed.version_code.zip(installed.version_name) {
                text += &format!("Package: {} v{code} ({name})\n", app.package());
            }
            if !file.text.contains("Subject: ") {
                text += &format!("Subject: {reason}\n");
            }
        }
        self.folder.write(&(text + &file.text), &format!("anr-{}", stamp(file.time())), "txt", Kind::Text)
    }
}

fn announce_cut(count: usize, progress: &Progress) {
    if count > 0 {
        let anrs = counted(count, "ANR");
        progress.announce(&format!(
            "The drop box has cut {anrs} short. `defrost capture bugreport` may have the whole stacks."
        ));
    }
}
