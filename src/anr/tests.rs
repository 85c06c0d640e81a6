//! Properties of the whole reader, on seeded random input.

use proptest::prelude::*;

use super::scene::{Choice, Scene};
use crate::base::testing::seeded;
use crate::report::anr::AnrReport;

macro_rules! fixtures {
    ($($name:literal),*) => { &[$(include_str!(concat!("../../fixtures/", $name, ".txt"))),*] };
}

const REPORTS: &[&str] = fixtures![
    "demo/evidence/anr",
    "anr/dropbox-chain",
    "anr/dropbox-truncated",
    "anr/crashlytics-chain",
    "anr/play-no-notes",
    "anr/play-doubled-header",
    "anr/play-page-german",
    "anr/queued-behind-deadlock",
    "anr/holder-from-locked-line",
    "anr/idle-main-busy-provider",
    "anr/bare-stack",
    "anr/crash-handler",
    "anr/dalvik-monitor",
    "anr/dumped-twice",
    "anr/frozen-process",
    "anr/other-end-engine",
    "anr/native-addresses",
    "anr/thread-flip-holder"
];
const BUGREPORT: &str = include_str!("../../fixtures/anr/bugreport-binder-deadlock.txt");

/// Takes a text through everything that can be done with it.
fn report(text: &str) -> Option<AnrReport> {
    let report = AnrReport::new(Scene::new(&super::parse(text), &Choice::default()).ok()?, None);
    assert!(!report.verdict.summary.plain().is_empty() && !report.findings().is_empty());
    assert!(crate::report::markdown::render(&report.document()).starts_with("# "));
    Some(report)
}

fn answer(text: &str) -> Option<(String, String, usize, Option<Vec<String>>)> {
    let report = report(text)?;
    let main = report.main.as_ref().map(|main| main.stack.iter().map(|view| view.frame.short()).collect());
    Some((report.verdict.summary.plain(), report.verdict.fingerprint, report.threads.total, main))
}

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

fn wrap_at_spaces(text: &str, width: usize) -> String {
    each_line(text, |_, line| {
        let mut lines = vec![String::new()];
        for word in line.split_inclusive(' ') {
            let last = lines.last_mut().unwrap();
            if last.chars().count() + word.trim_end().chars().count() > width && !last.trim().is_empty() {
                lines.push(word.to_owned());
            } else {
                last.push_str(word);
            }
        }
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    })
}

fn wrap_at_column(text: &str, width: usize) -> String {
    each_line(text, |_, line| {
        line.chars().collect::<Vec<_>>().chunks(width).map(String::from_iter).collect::<Vec<_>>().join("\n")
    })
}

fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

type Wrapping = (&'static str, fn(&str) -> String);

/// What happens to a report's lines.
const LAYOUTS: &[Wrapping] = &[
    ("as it is", str::to_owned),
    ("no indentation", |text| each_line(text, |_, line| line.trim().to_owned())),
    ("double spaced", |text| text.replace('\n', "\n\n")),
    ("one line", |text| text.split_whitespace().collect::<Vec<_>>().join(" ")),
    ("breaks as spaces", |text| text.replace('\n', " ")),
    ("mail at 72", |text| wrap_at_spaces(text, 72)),
    ("terminal at 80", |text| wrap_at_column(text, 80)),
    ("quoted", |text| each_line(text, |_, line| format!("> > {line}"))),
    ("quoted mail", |text| each_line(&wrap_at_spaces(text, 76), |_, line| format!("> {line}"))),
    ("logcat threadtime", |text| {
        each_line(text, |n, line| format!("03-02 21:22:07.{:03}  4100  4102 I Watch   : {line}", n % 1000))
    }),
    ("logcat brief", |text| each_line(text, |_, line| format!("E/Watch   ( 4100): {line}"))),
    ("old studio", |text| {
        each_line(text, |_, line| format!("04-07 09:59:46.023 30-31/com.app A/art: art/runtime/runtime.cc:422] {line}"))
    }),
    ("new studio", |text| {
        each_line(text, |_, line| format!("2026-03-02 21:22:07.114  4100-4102  Watch   com.app    E  {line}"))
    }),
    ("interleaved log", |text| {
        each_line(text, |_, line| {
            format!("03-02 21:22:07.114 41 42 I Watch: {line}\n03-02 21:22:07.115 9 9 W Other: at x.Y.z(Y.java:1)")
        })
    }),
    ("ci log", |text| each_line(text, |n, line| format!("2026-03-02T21:22:{:02}.1234567Z [device-1] {line}", n % 60))),
    ("line numbers", |text| each_line(text, |n, line| format!("{:>6}\t{line}", n + 1))),
    ("diff", |text| each_line(text, |_, line| format!("+{line}"))),
    ("bold lines", |text| each_line(text, |_, line| format!("**{}**", line.trim()))),
    ("inline code", |text| each_line(text, |_, line| format!("`{line}`"))),
];

/// What happens to the whole of it.
const CARRIERS: &[Wrapping] = &[
    ("as it is", str::to_owned),
    ("crlf", |text| text.replace('\n', "\r\n")),
    ("cr", |text| text.replace('\n', "\r")),
    ("issue", |text| format!("Seen since 2.3:\n\n```text\n{text}\n```\nThanks!\n")),
    ("jira", |text| format!("{{code:java}}{text}{{code}}")),
    ("json", |text| serde_json::json!({"level": "error", "trace": text}).to_string()),
    ("html", |text| {
        format!("<div class=\"log\"><span>{}</span></div>", html(text).replace('\n', "<br>\n").replace("  ", "&nbsp; "))
    }),
    ("quoted-printable", |text| {
        each_line(&format!("Content-Transfer-Encoding: quoted-printable\n\n{text}"), |_, line| {
            wrap_at_column(line, 60).trim_end_matches('\n').replace('=', "=3D").replace('\n', "=\n")
        })
    }),
    ("colours", |text| each_line(text, |_, line| format!("\u{1b}[31m{line}\u{1b}[0m"))),
    ("titles and links", |text| each_line(text, |_, line| format!("\u{1b}]0;adb\u{7}{line}\u{1b}]8;;\u{1b}\\"))),
    ("word processor", |text| text.replace("\" ", "” ").replace('"', "“").replace(' ', "\u{a0}")),
    ("escaped markdown", |text| text.replace('_', "\\_").replace('<', "\\<").replace('$', "\\$")),
];

#[test]
fn no_wrapping_changes_the_answer() {
    let mut wrong = Vec::new();
    for (number, text) in REPORTS.iter().enumerate() {
        let expected = answer(text);
        assert!(expected.is_some());
        // Each carrier meets each layout on some report.
        for (at, (layout, lay_out)) in LAYOUTS.iter().enumerate() {
            for (carrier, carry) in [CARRIERS[0], CARRIERS[(number + at) % CARRIERS.len()]] {
                let found = answer(&carry(&lay_out(text)));
                if found != expected {
                    wrong.push(format!("report {number}, {layout}, {carrier}: {found:?}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn any_report() -> impl Strategy<Value = &'static str> {
    prop::sample::select([REPORTS, &[BUGREPORT]].concat())
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_prefix_of_a_report_holds_no_more_threads_than_the_whole(text in any_report(), cut: prop::sample::Index) {
        let threads = |text: &str| super::parse(text).entries.iter().flat_map(|entry| &entry.snapshots).map(|it| it.threads.len()).sum::<usize>();
        let prefix = &text[..text.floor_char_boundary(cut.index(text.len()))];
        report(prefix);
        prop_assert!(text == BUGREPORT || threads(prefix) <= threads(text));
    }

    #[test]
    fn no_field_of_a_sentry_event_is_needed_or_trusted(at: prop::sample::Index, value in prop::sample::select(&["null", "7", "\"\"", "[]", "{}", "-1e99"][..])) {
        let event = r#"{"release": "a.b@1+2", "exception": {"values": [{"type": "ANR", "thread_id": 1, "stacktrace": {"frames": [{"function": "f"}]}}]},
            "threads": {"values": [{"id": 1, "name": "main", "state": "Blocked", "held_locks": {"0x1": {"type": 8, "address": "0x1", "thread_id": 2}},
            "stacktrace": {"frames": [{"module": "a.B", "function": "c", "lineno": 3}, {"package": "libc.so", "addr_mode": "rel:0"}]}}]}}"#;
        let (key, _) = *at.get(&event.match_indices("\": ").collect::<Vec<_>>());
        // The field gets the new value, and its old one goes to a key that nobody reads.
        let changed = format!("{}\": {value}, \"old{}", &event[..key], &event[key..]);
        let dump = super::parse(&changed);
        prop_assert!(report(&changed).is_some() || dump.mistake.is_some());
    }

    #[test]
    fn no_mixture_of_reports_pieces_and_noise_panics(
        pieces in prop::collection::vec((any_report(), any::<prop::sample::Index>(), 0..400usize, "[\"()<>#|:\\\\ \n=é主0-9-]{0,6}"), 0..40),
    ) {
        let piece = |(text, start, length, noise): &(&str, prop::sample::Index, usize, String)| {
            let start = text.floor_char_boundary(start.index(text.len()));
            format!("{}{noise}", &text[start..text.floor_char_boundary(start + length)])
        };
        let text: String = pieces.iter().map(piece).collect();
        prop_assert_eq!(report(&text).is_some(), !super::parse(&text).entries.is_empty());
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_damaged_mapping_retraces_frames_or_leaves_them(edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"0189:-> \n#("[..])), 0..12)) {
        let mut bytes = include_bytes!("../../fixtures/demo/evidence/mapping.txt").to_vec();
        for (at, byte) in &edits {
            *at.get_mut(&mut bytes) = *byte;
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let mut dump = super::parse(include_str!("../../fixtures/demo/evidence/anr-minified.txt"));
        super::retrace::apply(&mut dump, &crate::code::mapping::Mappings::named(&[file.path().to_owned()], |_, error| Err(error)).unwrap()).unwrap();
        let report = AnrReport::new(Scene::new(&dump, &Choice::default()).unwrap(), None);
        prop_assert_eq!(report.chains[0].root.as_ref().map(|root| root.name.as_str()), Some("indexer"));
    }
}
