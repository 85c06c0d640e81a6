//! Version 1 kept a note on a finding under the finding's title. This turns those titles into keys.
//!
//! The patterns are that release's wording, and do not follow today's.

use std::sync::LazyLock;

use regex::Regex;

use super::Notes;
use crate::anr::group::Group;
use crate::base::text::pattern;
use crate::report::group::GroupReport;

const TITLED: &str = "finding/";

/// A title, and the spelling of its `FindingKey`. The first that matches decides.
#[rustfmt::skip]
const TITLES: &[(&str, &str)] = &[
    (r"^Main waits for the collector, and the heap grows", "join/heap"),
    (r"^The heap dumps hold no class of the app", "join/heap-of-other-app"),
    (r"^The report is about .* so they are not joined$", "join/trace-of-other-app"),
    (r" records this very ANR, by its error id$|^A guess: .* shows this freeze\. ", "join/trace"),
    (r"^The system declared an ANR: ", "trace/anr"),
    (r"^Main did not get back to its queue for ", "trace/anr_risk"),
    (r" waited \S+ m?s for monitors; ", "trace/monitor_contention"),
    (r" waited \S+ m?s for binder calls$", "trace/binder_txn"),
    (r" waited \S+ m?s for the disk$", "trace/io_wait"),
    (r"^Main slept \S+ m?s until .* woke it$", "trace/main_thread_waits"),
    (r"^What ran between making the Application and the first Activity: ", "trace/app_init"),
    (r"^Where main spent its time: ", "trace/main_thread_block"),
    (r"^Occurrences far longer than usual: ", "trace/main_thread_outlier"),
    (r"^The app's composables, by composition time: ", "trace/composables"),
    (r"^Frames that missed their deadline: ", "trace/frame_jank"),
    (r"^Garbage collections: ", "trace/gc_pressure"),
    (r"^The same work reached from several places: ", "trace/repeated_work"),
    (r"^Ready to run, but without a CPU: ", "trace/runnable_starvation"),
    (r"^CPU time outside any slice: ", "trace/uninstrumented_cpu"),
    (r"^\S+ traces? of ", "traces"),
    (r"^(?:A .+? root|A loaded class|(\S+)) (?:holds (?:a|more|ever more|[0-9,]+)|took on more) (\S+?)(?:,| that is| in | \()", "leak/${1}/${2}"),
    (r"^(?:A .+? root|A loaded class|(\S+)) still holds [^,]+(?:,[0-9][^,]*)*, (\S+), retaining ", "leak/${1}/${2}"),
    (r"^(?:A .+? root|A loaded class|(\S+)) holds (\S+) in numbers that rise and fall", "leak/${1}/${2}"),
    (r"^The (?:\S+ )?heap (?:holds|went from) ", "heap"),
    (r"^Dump ([0-9]+) was taken before ", "heap/out-of-order/${1}"),
    (r"^Dumps [0-9]+ and ([0-9]+) look like ", "heap/other-build/${1}"),
    (r"^Nothing says which of |^The config's mapping |^`--auto-mapping` found no ", "heap/mapping"),
    (r"^The process uses |^It is .* that grows most, by ", "meminfo"),
    (r"^(.*) may be what main waits for: it ", "guess/${1}"),
    (r"^(?:Deadlock: )?(?:A monitor|(\S+)) blocks ([0-9]+) threads?$", "queue/${1}/${2}"),
    (r"^In .*(?:\([0-9]+\)|pid [0-9]+|an unnamed process|[0-9]+ more), (.*?)(?:, | and ).* wait for each other$", "deadlock/${1}"),
    (r"^The call ends at ", "binder-end"),
    (r"^The mapping (?:is another build's|has no place for)", "anr/mapping"),
    (r"^\S+ things? that this report does not say$", "anr/limits"),
    (r"^\S+ files? could not be read$", "unread-reports"),
    (r"^\S+ notes?$", "notes"),
    (r"^there are \S+ meminfo files for ", "unread/"),
    (r"^(.+?): .*\. [A-Z`].*\.$", "unread/${1}"),
    (r"^(.+?) is (?:blocked on a|waiting|in |running|asleep|parked|reading|loading|either running|idle at)", "working/${1}"),
    (r"^(?:The app|\S+)(?:: .*)?$", "anr/facts"),
];

/// Notes whose titles come to one key are joined. One whose title says too little keeps it.
pub fn migrated(notes: Notes) -> Notes {
    let mut migrated = Notes::new();
    for (key, note) in notes {
        let key = key.strip_prefix(TITLED).and_then(key_of_title).unwrap_or(key);
        let Some(known) = migrated.get_mut(&key) else {
            migrated.insert(key, note);
            continue;
        };
        known.marked |= note.marked;
        if !known.text.is_empty() && !note.text.is_empty() {
            known.text.push('\n');
        }
        known.text += &note.text;
    }
    migrated
}

fn key_of_title(title: &str) -> Option<String> {
    static PATTERNS: LazyLock<Vec<(Regex, &str)>> =
        LazyLock::new(|| TITLES.iter().map(|&(title, key)| (pattern(title), key)).collect());
    if size_of_group(title).is_some() {
        return None;
    }
    let (parts, template) = PATTERNS.iter().find_map(|(pattern, key)| Some((pattern.captures(title)?, key)))?;
    let mut key = String::new();
    parts.expand(template, &mut key);
    Some(key)
}

/// A group's title has no fingerprint in it, so its note keeps the title. It goes to the group that still has its
/// sentence, or else to the one group of its size.
pub fn key_of_group<'a>(notes: &'a Notes, report: &GroupReport, group: &Group) -> Option<&'a str> {
    let is_on_it = |title: &str| {
        let is_only_one_of_its_size = || report.groups.iter().filter(|other| other.count == group.count).count() == 1;
        match by_sentence(title, report) {
            Some(named) => named.fingerprint == group.fingerprint,
            None => size_of_group(title) == Some((group.count, report.total)) && is_only_one_of_its_size(),
        }
    };
    notes.keys().map(String::as_str).find(|key| key.strip_prefix(TITLED).is_some_and(is_on_it))
}

pub fn is_of_a_group(key: &str) -> bool {
    key.strip_prefix(TITLED).and_then(size_of_group).is_some()
}

/// Whether these notes are wanted, though the report that keeps them is not open.
pub fn names_a_group(notes: &Notes, report: &GroupReport) -> bool {
    notes.keys().any(|key| key.strip_prefix(TITLED).is_some_and(|title| by_sentence(title, report).is_some()))
}

/// Of several with one sentence, that of the title's size.
fn by_sentence<'a>(title: &str, report: &'a GroupReport) -> Option<&'a Group> {
    let (count, _) = size_of_group(title)?;
    let named = report.groups.iter().filter(|group| title.ends_with(&group.summary.plain()));
    named.min_by_key(|group| group.count.abs_diff(count)).map(|view| &view.group)
}

/// The two figures of `11 of 28 ANRs: …`.
fn size_of_group(title: &str) -> Option<(usize, usize)> {
    static GROUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([0-9]+) of ([0-9,]+) ANRs?: "));
    let parts = GROUP.captures(title)?;
    Some((parts[1].parse().ok()?, parts[2].replace(',', "").parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::investigation::notes::Note;
    use crate::report::finding::FindingKey;

    /// The titles that the demo has are held by the workbench's tests, on the files that version 1 wrote.
    #[test]
    fn every_other_kind_of_title_gives_its_findings_key() {
        let leak = |holder: Option<&str>, class: &str| FindingKey::Leak {
            holder: holder.map(Into::into),
            class: class.into(),
        };
        #[rustfmt::skip]
        let cases = [
            ("Cache.all holds a byte[] that is larger in every dump, retaining 2 B", leak(Some("Cache.all"), "byte[]")),
            ("A JNI global root still holds 1,200 destroyed Activities, A$B, retaining 1.0 KiB", leak(None, "A$B")),
            ("Bus.all holds ever more a.b (1 → 9), retaining 2 B", leak(Some("Bus.all"), "a.b")),
            ("Bus.all holds 1,000 Item, retaining 2 B", leak(Some("Bus.all"), "Item")),
            ("Main waits for the collector, and the heap grows. The likely reason: A.b holds 1 C, retaining 2 B", FindingKey::HeapJoined),
            ("A guess: a.trace shows this freeze. No error id joins them; what matches is the app", FindingKey::TraceJoined),
            ("The report is about a.b and the traces about c.d, so they are not joined", FindingKey::TraceOfOtherApp),
            ("The heap dumps hold no class of the app that the report is about, so they are not joined", FindingKey::HeapOfOtherApp),
            ("Main slept 20 ms until worker-# woke it", FindingKey::Detector("main_thread_waits")),
            ("Garbage collections: Background GC, 1.2 s", FindingKey::Detector("gc_pressure")),
            ("The heap holds 4.9 MiB in 12 objects", FindingKey::Heap),
            ("Dump 2 was taken before dump 1, by their own clocks. They are compared in the order given.", FindingKey::DumpOutOfOrder(2)),
            ("Dumps 0 and 1 look like different builds or apps: many of their classes differ.", FindingKey::DumpOfOtherBuild(1)),
            ("Nothing says which of a and b is this build's. Pass one with `--mapping`.", FindingKey::HeapMapping),
            ("It is the native heap that grows most, by +2.0 MiB, which a heap dump shows only in part", FindingKey::Meminfo),
            ("disk io may be what main waits for: it is using a database", FindingKey::Guess { thread: "disk io".into() }),
            ("Deadlock: a.Store blocks 2 threads", FindingKey::Queue { monitor: Some("a.Store".into()), waiters: 2 }),
            ("A monitor blocks 1 thread", FindingKey::Queue { monitor: None, waiters: 1 }),
            ("In a (1), b (2) and c (3), Binder:1_2, x and y wait for each other", FindingKey::OtherDeadlock { first_thread: "Binder:1_2".into() }),
            ("The call ends at x (tid 3) in a (1), asleep at A.b(A.java:1)", FindingKey::BinderEnd),
            ("Binder:1_2 is running code at A.b(A.java:1)", FindingKey::Working { thread: "Binder:1_2".into() }),
            ("The mapping has no place for 3 frames, so it is probably another build's.", FindingKey::AnrMapping),
            ("The app", FindingKey::AnrFacts),
            ("2 files could not be read", FindingKey::UnreadReports),
            ("in/a.hprof: it is cut short: it ends at byte 9. Take the dump again.", FindingKey::Unread { file: "in/a.hprof".into() }),
        ];
        for (title, key) in cases {
            assert_eq!(key_of_title(title), Some(key.to_string()), "{title}");
        }
    }

    #[test]
    fn two_titles_of_one_finding_keep_both_notes() {
        let note = |marked, text: &str| Note { about: String::new(), marked, text: text.into() };
        let notes =
            Notes::from([("finding/1 note".into(), note(false, "a")), ("finding/2 notes".into(), note(true, "b"))]);
        assert_eq!(migrated(notes), Notes::from([("notes".into(), note(true, "a\nb"))]));
    }
}
