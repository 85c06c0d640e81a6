//! The texts in which a phone keeps ANRs: the drop box's entries, the newest trace file and the event log.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::pattern;

const RULE: &str = "========================================\n";
const CUT: &str = "[[TRUNCATED]]";
const PROCESS_START: &str = "----- pid ";

/// One ANR as the drop box printed it, with its title.
#[derive(Debug)]
pub struct Entry<'a> {
    pub text: &'a str,
    /// The phone's local time: `2026-03-09 08:41:27`.
    pub time: &'a str,
}

/// The newest file of `/data/anr`, whichever app's it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceFile {
    pub name: String,
    pub text: String,
}

/// An `am_anr` line. It comes up to twenty seconds before the stacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub pid: u32,
    pub process: String,
    pub reason: String,
}

pub fn entries(printed: &str) -> Vec<Entry<'_>> {
    static TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^={40}\n([0-9-]{10} [0-9:.]{8,12}) \w+ \("));
    let titles: Vec<_> = TITLE.captures_iter(printed).filter_map(|found| found.get(1)).collect();
    let starts: Vec<_> = titles.iter().map(|time| time.start() - RULE.len()).chain([printed.len()]).collect();
    let entry = |(time, span): (&regex::Match, &[usize])| Entry {
        text: &printed[span[0]..span[1]],
        time: &printed[time.range()],
    };
    titles.iter().zip(starts.windows(2)).map(entry).collect()
}

/// The lines of a listing that are titles.
pub fn titles(listed: &str) -> Vec<String> {
    let is_a_title = |line: &&str| line.starts_with(|c: char| c.is_ascii_digit()) && line.contains("_app_anr");
    listed.lines().filter(is_a_title).map(str::to_owned).collect()
}

fn stacks_in(text: &str) -> &str {
    text.find(PROCESS_START).map_or("", |at| &text[at..])
}

fn without_cut_mark(text: &str) -> &str {
    text.trim_end().trim_end_matches(CUT).trim_end()
}

impl Entry<'_> {
    fn header(&self, key: &str) -> Option<&str> {
        self.text.lines().take_while(|line| !line.starts_with(PROCESS_START)).find_map(|line| line.strip_prefix(key))
    }

    pub fn process(&self) -> &str {
        self.header("Process: ").unwrap_or_default().trim()
    }

    pub fn pid(&self) -> Option<u32> {
        self.header("PID: ")?.trim().parse().ok()
    }

    pub fn is_cut(&self) -> bool {
        self.text.trim_end().ends_with(CUT)
    }

    /// One process can freeze twice, so the time of the dump decides wherever the entry still has it.
    pub fn is_of(&self, file: &TraceFile) -> bool {
        let Some(opening) = file.opening() else { return false };
        let stacks = self.stacks();
        if stacks.len() > opening.len() { stacks.starts_with(opening) } else { self.pid() == file.pid() }
    }

    fn stacks(&self) -> &str {
        stacks_in(without_cut_mark(self.text))
    }

    /// The entry's reason and CPU table, which the file lacks, over the file's stacks.
    pub fn completed_by(&self, file: &TraceFile) -> String {
        let head = self.text.split(PROCESS_START).next().unwrap_or_default();
        format!("{}\n\n{}", without_cut_mark(head), file.stacks())
    }
}

impl TraceFile {
    /// From `dumpsys activity lastanr-traces`.
    pub fn parse(printed: &str) -> Option<Self> {
        let (name, text) = printed.split_once("\nFile: ")?.1.split_once('\n')?;
        Some(Self { name: name.trim().to_owned(), text: text.to_owned() })
    }

    /// A dump that somebody asked for lands in the same folder.
    pub fn is_of_an_anr(&self) -> bool {
        !self.name.starts_with("trace_")
    }

    fn stacks(&self) -> &str {
        stacks_in(&self.text)
    }

    /// `----- pid 8120 at 2026-03-09 08:41:22 -----`. The process that froze is dumped first.
    fn opening(&self) -> Option<&str> {
        self.stacks().lines().next()
    }

    pub fn pid(&self) -> Option<u32> {
        self.opening()?.split(' ').nth(2)?.parse().ok()
    }

    pub fn time(&self) -> &str {
        self.opening().and_then(|line| line.split_once(" at ")).map_or("", |(_, time)| time)
    }

    pub fn process(&self) -> &str {
        let name = self.stacks().lines().take(5).find_map(|line| line.strip_prefix("Cmd line: "));
        name.unwrap_or_default().trim()
    }

    /// The threads of the first process, once they are all there.
    pub fn first_process(&self) -> Option<&str> {
        let end = format!("----- end {} -----", self.pid()?);
        Some(&self.stacks()[..self.stacks().find(&end)? + end.len()])
    }
}

impl Event {
    /// `… am_anr  : [USER,PID,PROCESS,FLAGS,REASON]`. The reason can hold commas and brackets.
    pub fn parse(line: &str) -> Option<Self> {
        let fields = line.split_once("am_anr")?.1.split_once('[')?.1.trim_end();
        let mut fields = fields.strip_suffix(']').unwrap_or(fields).splitn(5, ',');
        let pid = fields.nth(1)?.parse().ok()?;
        Some(Self { pid, process: fields.next()?.to_owned(), reason: fields.nth(1)?.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    const STACKS: &str =
        "----- pid 7 at 2026-03-09 08:41:22 -----\nCmd line: com.app\n\n\"main\" tid=1\n\n----- end 7 -----\n";

    fn printed(body: &str) -> String {
        format!(
            "Drop box contents: 2 entries\n\n{RULE}2026-03-09 08:41:27 data_app_anr (text, 9 bytes)\n{body}\n{RULE}2026-03-09 09:00:00 data_app_anr (contents lost)\n"
        )
    }

    fn file(stacks: &str) -> TraceFile {
        TraceFile::parse(&format!("LAST ANR TRACES\nFile: anr_1\nSubject: x\n\n{stacks}")).unwrap()
    }

    #[test]
    fn an_entry_that_is_cut_anywhere_is_completed_by_its_own_trace() {
        let head = "Process: com.app\nPID: 7\nSubject: x\n\n";
        for length in 0..STACKS.len() {
            let printed = printed(&format!("{head}{}\n\n{CUT}\n", &STACKS[..length]));
            let entry = &entries(&printed)[0];
            assert!(entry.is_cut() && entry.is_of(&file(STACKS)), "{length}");
            assert!(
                entry.completed_by(&file(STACKS)).ends_with(STACKS) && !entry.completed_by(&file(STACKS)).contains(CUT)
            );
        }
    }

    #[test]
    fn a_later_freeze_of_the_same_process_is_another_anr() {
        let printed = printed(&format!("Process: com.app\nPID: 7\n\n{STACKS}"));
        assert!(!entries(&printed)[0].is_of(&file(&STACKS.replace("41:22", "55:00"))));
        assert_eq!(entries(&printed)[1].process(), "");
    }

    #[test]
    fn an_events_reason_keeps_its_commas_and_brackets() {
        let event = Event::parse(" 1773.5  1377  1402 I am_anr  : [0,7,com.app:sync,95,Input (a, [b])]").unwrap();
        assert_eq!((event.pid, event.process.as_str(), event.reason.as_str()), (7, "com.app:sync", "Input (a, [b])"));
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn the_entries_of_any_text_are_the_text_from_its_first_title_on(
            pieces in prop::collection::vec(prop::sample::select(&[RULE, CUT, STACKS, PROCESS_START, "é", "\n", "PID: 7\n", "am_anr [0,", "2026-03-09 08:41:27 data_app_anr ("][..]), 0..12),
        ) {
            let text = pieces.concat();
            let all = entries(&text);
            prop_assert!(text.ends_with(&all.iter().map(|entry| entry.text).collect::<String>()));
            let file = file(&text);
            let _ = (file.first_process(), file.time(), Event::parse(&text));
            for entry in all.iter().filter(|entry| entry.is_of(&file)) {
                prop_assert!(entry.completed_by(&file).starts_with(RULE));
            }
        }
    }
}
