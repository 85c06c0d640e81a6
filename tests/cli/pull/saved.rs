//! Files of earlier pulls, and replies that people saved with their own scripts.

use super::replies::*;
use super::*;

/// The key of its issues, its issues, the key of its reports, and its reports.
fn replies_of(console: &str) -> (&'static str, Vec<Value>, &'static str, Vec<Value>) {
    let week = week();
    let issues =
        |shape: fn(&Issue, u64) -> Value| week.iter().map(|it| shape(it, it.events[0] + it.events[1])).collect();
    let reports = |shape: fn(&Issue, usize) -> Value| {
        week.iter().flat_map(|it| (0..it.samples.len()).map(move |at| shape(it, at))).collect()
    };
    match console {
        "play" => ("errorIssues", issues(play_issue), "errorReports", reports(play_report)),
        "crashlytics" => ("groups", issues(crashlytics_issue), "events", reports(crashlytics_event)),
        _ => ("issues", issues(sentry_issue), "events", reports(sentry_event)),
    }
}

#[test]
fn replies_give_the_same_groups_as_pages_lists_lines_or_a_zip() {
    for console in CONSOLES {
        let (of_issues, issues, of_reports, reports) = replies_of(console);
        let lines = |items: &[Value]| items.iter().map(|item| format!("{item}\r\n")).collect::<String>();
        let utf_16 =
            |json: Value| format!("\u{feff}{json:#}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let sandbox = Sandbox::new();
        sandbox.write("pages/a.json", json!({of_issues: issues}).to_string());
        sandbox.write("pages/b.json", json!([{of_reports: reports[..4]}, {}, {of_reports: reports[3..]}]).to_string());
        sandbox.write("lists/a.json", utf_16(json!(issues))).write("lists/b.json", utf_16(json!(reports)));
        sandbox.write("lines.jsonl", lines(&issues) + &lines(&reports));
        sandbox.write(
            "all.zip",
            zip(&[("a.json", lines(&reports[..5])), ("b.json", lines(&issues)), ("c.json", lines(&reports[5..]))]),
        );
        for path in ["pages", "lists", "lines.jsonl", "all.zip"] {
            let report = sandbox.json(&["group", path]);
            assert_eq!(
                json!([each(&report["groups"], "events"), report["unread"]]),
                json!([[900, 200, 60, 30], []]),
                "{console} {path}"
            );
            assert_has(sandbox.out(&["export", path]), &["# About 1,190 ANRs in 4 groups"]);
        }
        assert_eq!(sandbox.json(&["group", "lists/b.json"])["events"], 11);
        sandbox.refuses(&["anr", "lists/a.json"], &["counts of issues", "defrost group"]);
    }
}

#[test]
fn a_sample_that_was_both_pulled_and_saved_counts_once() {
    let account = Account::new("play");
    account.pull("");
    account.sandbox.write("anrs/mine.json", json!({"errorReports": replies_of("play").3}).to_string());
    assert_eq!(json!([account.groups(&[])["total"], account.groups(&[])["events"]]), json!([11, 1190]));
}

#[test]
fn an_issue_without_a_report_is_said_to_be_in_no_group() {
    let account = Account::new("sentry");
    account.week.lock().unwrap()[2].samples.clear();
    account.pull("");
    assert_eq!(account.groups(&[])["unsampled"], json!({"issues": 1, "events": 200}));
    assert_has(account.sandbox.out(&["group", "anrs"]), &["In no group, for want of a report: 1 issue with 200 ANRs"]);
}

#[test]
fn a_cut_reply_is_refused_whole_and_crashes_are_left_out() {
    let (_, _, _, mut reports) = replies_of("play");
    let sandbox = Sandbox::new();
    let text = json!({"errorReports": reports}).to_string();
    sandbox.write("cut.json", &text[..text.len() / 2]).refuses(&["anr", "cut.json"], &["cut.json", "JSON is broken"]);
    reports[0]["type"] = "CRASH".into();
    assert_eq!(sandbox.write("mixed.json", json!(reports).to_string()).json(&["group", "mixed.json"])["total"], 10);
}

#[test]
fn version_1_opens_whole_and_a_later_one_is_refused() {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&["group", &fixture("pulls/version-1"), "--baseline", "4.9"]);
    let group = &report["groups"][0];
    assert_eq!(
        json!([group["count"], group["events"], each(&group["issues"], "console")]),
        json!([3, 1800, ["play", "crashlytics", "sentry"]])
    );
    assert_eq!(
        json!([group["shift"]["release_events"], group["devices"][0]["name"], report["unread"]]),
        json!([1800, "Heron", []])
    );
    let account = Account::new("play");
    account.sandbox.write("anrs/play-1.json", r#"{"format": "defrost-pull", "version": 2}"#);
    account.sandbox.refuses(&["anr", "anrs/play-1.json"], &["version 2", "Update defrost"]);
    account.fails("", &["play-1.json", "version 2"]);
}
