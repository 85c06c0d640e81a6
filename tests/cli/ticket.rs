use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::support::*;

const REPORT: &str = "evidence/anr.txt";
const RUN: &str = "evidence/run-1.perfetto-trace";

/// A ticket's text outside code, its text inside code, and its raw HTML.
fn parsed(markdown: &str) -> [String; 3] {
    let [mut words, mut code, mut html] = <[String; 3]>::default();
    let mut in_block = false;
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_MATH) {
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => in_block ^= true,
            Event::Text(text) if !in_block => words += &text,
            Event::Text(text) | Event::Code(text) => code += &format!("{text}\n"),
            Event::Html(text) | Event::InlineHtml(text) | Event::InlineMath(text) => html += &text,
            _ => {}
        }
    }
    [words, code, html]
}

#[test]
fn a_ticket_of_everything_holds_all_the_evidence_and_no_path_of_this_machine() {
    let sandbox = Sandbox::with_demo();
    let [folder, root] = ["evidence", ""].map(|path| sandbox.path(path).display().to_string());
    let ticket = sandbox.out(&["export", &folder, "--root", &root, "--all"]);
    let expected = [
        "# Main is blocked",
        "release-keys",
        "records this very ANR",
        "`main` waited 5.62 s for `MailStore`",
        ">   23",
        "▁▅█ 2 → 14",
        "<summary>What the evidence does not say",
        "| `heap-3.hprof` | `",
    ];
    assert_has(&ticket, &expected);
    assert!(!ticket.contains(sandbox.path("").parent().unwrap().to_str().unwrap()));
    sandbox.out(&["export", "evidence", "--all", "-o", "t.md"]);
    assert_eq!(sandbox.read("t.md"), ticket);
    sandbox.refuses(&["export", REPORT, "-o", REPORT], &["one of the inputs"]);
}

#[test]
fn the_first_screen_has_the_title_the_line_and_the_advice_and_the_rest_is_folded() {
    let ticket = Sandbox::with_demo().out(&["export", "evidence"]);
    let (open, folded) = ticket.split_once("<details>").unwrap();
    let headings: Vec<_> = open.lines().filter(|line| line.starts_with('#')).collect();
    let title = "# Main is blocked on `MailStore` by a thread that is in a database call at `SearchIndex.kt:23`";
    assert_eq!(headings, [title, "## Line to change", "## What to try"]);
    assert!(open.lines().count() <= 25, "{open}");
    assert!(!folded.contains("\n## "));
    assert_has(folded, &["<summary>Leak suspects", "`SyncEvents.listeners` holds more", "<summary>The traces"]);
    assert!(!ticket.contains("Snapshots") && !ticket.contains("growth candidates") && !ticket.contains("Detectors"));
}

#[test]
fn a_title_is_short_and_names_no_thread_of_a_pool() {
    let class = format!("com.app.{}Repository", "Conversation".repeat(3));
    let frame = format!("{class}.synchronizeEverything(Repo.kt:140)");
    let waiting = format!("- waiting to lock <0x1> (a {class}) held by thread 2");
    let holder = ["java.lang.Thread.sleep(Native method)", &frame, &format!("- locked <0x1> (a {class})")];
    let report = dump(&[
        thread("main", 1, "Blocked", &["com.app.Inbox.show(Inbox.kt:9)", &waiting]),
        thread("DefaultDispatcher-worker-12", 2, "Sleeping", &holder),
    ]);
    let sandbox = Sandbox::new();
    let title = sandbox.write("a.txt", report).json(&["export", "a.txt"])["title"].clone();
    let expected = "Main is blocked on ConversationConversationConversationRepository, which is held at Repo.kt:140";
    assert_eq!(title, expected);
    for entry in std::fs::read_dir(fixture("anr")).unwrap() {
        let run = sandbox.run(&["export", entry.unwrap().path().to_str().unwrap()]);
        let title = run.out.lines().next().unwrap_or_default().replace('`', "");
        assert!(title.chars().count() <= 103, "{title}");
    }
}

#[test]
fn a_finding_is_chosen_by_its_evidence_its_label_or_its_number() {
    let sandbox = Sandbox::with_demo();
    let about = |which: &str| sandbox.json(&["export", "evidence", "--finding", which]);
    let leak = about("leak");
    assert_eq!(leak["findings"][1]["label"], "leak");
    assert_eq!([&about("heap")["text"], &about("2")["text"]], [&leak["text"]; 2]);
    let ticket = leak["text"].as_str().unwrap();
    assert!(ticket.starts_with("# `SyncEvents.listeners` holds more") && !ticket.contains("Lock chains"));
    assert_has(ticket, &[">    9      private val listeners", "<summary>Path from a GC root"]);
    assert_eq!(
        about("trace")["title"],
        "ANR: main stalled for 5.7 s, waiting for a lock in SearchIndex.rebuild(SearchIndex.kt:23)"
    );
    sandbox.refuses(&["export", "evidence", "--finding", "0"], &["no finding `0`", "1 (lock), 2 (leak)"]);
}

#[test]
fn jira_and_slack_get_their_own_markup_and_the_json_keeps_the_markdown() {
    let name = "}} {color} <!channel> ``` [~admin] *x*";
    let sandbox = Sandbox::new();
    let waiting = ["com.app.Inbox.show(Inbox.kt:9)", "- waiting to lock <0x1> (a com.app.Store) held by thread 2"];
    let holding = ["com.app.Store.save(Store.kt:4)", "- locked <0x1> (a com.app.Store)"];
    sandbox.write("a.txt", dump(&[thread("main", 1, "Blocked", &waiting), thread(name, 2, "Runnable", &holding)]));
    let [jira, slack] = ["jira", "slack"].map(|format| sandbox.json(&["export", "a.txt", "--format", format]));
    assert_eq!(jira["markdown"], sandbox.out(&["export", "a.txt"]));
    let [jira, slack] = [&jira, &slack].map(|export| export["text"].as_str().unwrap());
    assert!(jira.starts_with("h1. Main is blocked on {{Store}}") && slack.starts_with("*Main is blocked on `Store`"));
    assert_has(
        jira,
        &["h2. What to try", r"{{\}\} \{color\} <\!channel> ``` \[\~admin\] \*x\*}}", "||File||SHA-256||"],
    );
    assert_has(slack, &["*What to try*\n• ", "`}} {color} &lt;!channel&gt; ˋˋˋ [~admin] *x*`"]);
    assert!(!slack.contains('<') && !jira.contains("<details>"));
}

#[test]
fn without_an_id_the_join_is_a_guess_and_another_apps_evidence_is_flagged() {
    let sandbox = Sandbox::with_demo();
    assert_has(
        sandbox.out(&["export", REPORT, "evidence/run-2.perfetto-trace"]),
        &["A guess: `run-2.perfetto-trace`", "the app, the pid and a lock wait", "waited 5.18 s"],
    );
    let mixed = sandbox.out(&["export", &fixture("anr/dropbox-truncated.txt"), RUN, "evidence/heap-1.hprof"]);
    assert_eq!((mixed.matches("so they are not joined").count(), mixed.contains("`main` waited 5")), (2, false));
}

#[test]
fn a_wait_for_the_collector_beside_a_growing_heap_links_to_the_leak() {
    let sandbox = Sandbox::with_demo();
    sandbox.write(
        "gc.txt",
        dump(&[thread("main", 1, "WaitingForGcToComplete", &["com.example.plume.ui.MessageActivity.onCreate"])]),
    );
    assert_has(
        sandbox.out(&["export", "gc.txt", "evidence/heap-1.hprof", "evidence/heap-3.hprof"]),
        &["The likely reason: `SyncEvents.listeners`"],
    );
}

#[test]
fn markup_from_the_input_stays_text() {
    let name = "a`b|c <img src=x> @octocat $x$ [l](http://e) ``` #1";
    let frames = [
        &["com.app.A$1.<init>(A.java:1)"][..],
        &["android.os.Handler.run"; 11],
        &["- locked <0x1> (a x.Y)", "a.B.c", "a.B.d"],
    ]
    .concat();
    let sandbox = Sandbox::new();
    sandbox.write(
        "a|`b.txt",
        format!("Subject: executing service {name}\n")
            + &dump(&[thread("main", 1, "Runnable", &frames), thread(name, 2, "Runnable", &frames)]),
    );
    let [words, code, html] = parsed(&sandbox.out(&["export", "a|`b.txt"]));
    assert_eq!(code.matches(name).count(), 2);
    assert_has(code, &["A$1.<init>", "a|`b.txt"]);
    assert!(!words.contains(['@', '<', '$', '`', '|']), "{words}");
    let tags = regex::Regex::new("<details><summary>[A-Za-z ]+</summary>|</details>|\n").unwrap();
    assert_eq!(tags.replace_all(&html, ""), "");
}

#[test]
fn a_ticket_that_is_too_long_says_what_it_left_out() {
    let frames: Vec<_> = (0..400)
        .flat_map(|n| [format!("com.app.{}.m{n}", "C".repeat(90)), format!("- locked <0x{n}> (a a.B)")])
        .collect();
    let main = thread("main", 1, "Runnable", &frames.iter().map(String::as_str).collect::<Vec<_>>());
    let ticket = Sandbox::new().write("a.txt", dump(&[main])).out(&["export", "a.txt"]);
    assert!(ticket.chars().count() <= 65_536);
    assert_has(ticket, &["Left out to fit an issue's 65,536 characters: Main thread.", "<summary>Inputs"]);
}

#[test]
fn source_links_name_the_commit_and_not_the_credentials() {
    let sandbox = Sandbox::with_demo();
    for step in [
        "init -q",
        "add app",
        "-c user.name=a -c user.email=a@example.com commit -qm a",
        "remote add origin https://me:hunter2@github.com/plume/mail.git",
    ] {
        sandbox.git(step);
    }
    let ticket = sandbox.out(&["export", REPORT]);
    assert_has(&ticket, &["](https://github.com/plume/mail/blob/", "/data/SearchIndex.kt#L23)"]);
    assert!(!ticket.contains("hunter2"));
}

#[test]
fn doctor_passes_says_which_engines_ran_and_logs_its_tally() {
    let sandbox = Sandbox::new();
    let quiet = sandbox.out(&["doctor", "-q"]);
    let checks = sandbox.json(&["doctor"])["checks"].as_array().unwrap().len();
    assert_eq!(quiet.lines().count(), 3);
    assert_has(quiet, &["built-in only", &format!("self-check: {checks} of {checks} passed")]);
    assert_has(sandbox.read(".defrost/log/runs.jsonl"), &[&format!("\"checks\":{checks},\"failed\":[]")]);
}

#[test]
fn a_self_check_that_did_not_run_is_logged_as_such() {
    let sandbox = Sandbox::new();
    let unstarted = sandbox.run(&["doctor", "-q", "--tp-binary", "absent"]);
    let undownloaded = Run::of(
        sandbox
            .command(&["doctor", "--engine", "trace-processor"])
            .env("DEFROST_TP_MIRROR", serve_once("503 Unavailable")),
    );
    assert_eq!([unstarted.exit, undownloaded.exit], [1, 2]);
    assert!(unstarted.out.contains("did not run") && !unstarted.out.contains("passed"));
    for line in sandbox.read(".defrost/log/runs.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap())
    {
        assert_eq!(json!([line["checks"], line["failed"]]), json!([0, ["the self-check did not run"]]));
    }
}

#[test]
fn every_batch_command_gives_the_same_bytes_whatever_the_threads_locale_and_time_zone() {
    let sandbox = Sandbox::with_demo();
    sandbox.out(&["analyze", RUN, "--json-out", "a.json"]);
    let heaps = "evidence/heap-1.hprof evidence/heap-2.hprof evidence/heap-3.hprof";
    let commands = format!(
        "anr {REPORT},group evidence,mark --from-anr {REPORT},heap {heaps},leaks {heaps},probe {RUN},analyze {RUN},compare a.json a.json,export evidence,doctor"
    );
    for command in commands.split(',').flat_map(|command| [command.to_owned(), format!("{command} --json")]) {
        let outputs = [("1", "C", "UTC"), ("7", "tr_TR.UTF-8", "Pacific/Chatham")].map(|(threads, locale, zone)| {
            let args: Vec<_> = command.split(' ').collect();
            Run::of(sandbox.command(&args).env("RAYON_NUM_THREADS", threads).env("LC_ALL", locale).env("TZ", zone)).out
        });
        assert!(!outputs[0].is_empty() && outputs[0] == outputs[1], "{command}");
    }
}
