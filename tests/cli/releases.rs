//! A group's spread, and what one release changed against another.

use serde_json::{Value, json};

use crate::support::*;

const ACME: &str = "acme/heron/heron:14/A1/1:user/release-keys";
const OTHER: &str = "other/wren/wren:13/B2/2:user/release-keys";

/// Adds this many reports in which main sleeps under these frames.
pub fn add(sandbox: &Sandbox, count: usize, version: &str, build: &str, frames: &[&str]) {
    let stack = [&["java.lang.Thread.sleep(Native method)"], frames].concat();
    let report = format!("Version: {version}\nBuild: {build}\n\n{}", dump(&[thread("main", 1, "Sleeping", &stack)]));
    let known = sandbox.path("anrs").read_dir().map_or(0, Iterator::count);
    for number in known..known + count {
        sandbox.write(&format!("anrs/{number}.txt"), &report);
    }
}

/// Each function's reports in 4.9 and in 4.10.
pub fn two_releases(counts: &[(&str, usize, usize)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (function, before, after) in counts {
        add(&sandbox, *before, "4.9 (490)", ACME, &[&format!("com.app.Store.{function}")]);
        add(&sandbox, *after, "4.10 (4100)", ACME, &[&format!("com.app.Store.{function}")]);
    }
    sandbox
}

pub fn group_at(report: &Value, function: &str) -> Value {
    report["groups"]
        .as_array()
        .unwrap()
        .iter()
        .find(|group| group["at"] == format!("Store.{function}"))
        .unwrap()
        .clone()
}

fn assert_changes(expected: &[(&str, usize, usize)]) {
    let report = two_releases(expected).json(&["group", "anrs", "--baseline", "4.9"]);
    for (function, ..) in expected {
        assert_eq!(group_at(&report, function)["change"], function.split('_').next().unwrap(), "{function}");
    }
}

#[test]
fn each_kind_of_change_is_told() {
    assert_changes(&[("new", 0, 10), ("worse", 5, 30), ("better", 30, 5), ("same", 20, 20), ("gone", 10, 0)]);
}

#[test]
fn shares_are_compared_and_not_counts() {
    assert_changes(&[("same_a", 10, 50), ("same_b", 20, 100)]);
    assert_changes(&[("better", 20, 20), ("worse", 10, 100)]);
}

#[test]
fn what_chance_would_give_is_no_change() {
    assert_changes(&[("same_a", 40, 40), ("same_b", 0, 2), ("same_c", 2, 0), ("same_d", 2, 5)]);
    // So few reports of the baseline could well have missed it.
    assert_changes(&[("same_a", 4, 80), ("same_b", 0, 10)]);
    let text = two_releases(&[("a", 40, 40), ("b", 0, 2)]).out(&["group", "anrs", "--baseline", "4.9"]);
    assert_has(text, &["Change: too few reports to tell. 0% of `4.9` (0), and 4.8% of `4.10 (4100)` (2)"]);
}

#[test]
fn the_gate_fails_on_a_new_group_unless_it_is_ignored() {
    let sandbox = two_releases(&[("old", 20, 20), ("fresh", 0, 10)]);
    let exit = |flags: &[&str]| sandbox.run(&[&["group", "anrs"], flags].concat()).exit;
    let gate = ["--baseline", "4.9", "--fail-on-new"];
    assert_eq!([exit(&gate), exit(&gate[..2]), exit(&gate[2..])], [1, 0, 2]);
    let fresh = group_at(&sandbox.json(&["group", "anrs"]), "fresh");
    assert_eq!([&fresh["change"], &fresh["events"], &fresh["is_estimate"]], [&Value::Null, &json!(10), &json!(false)]);
    sandbox.out(&["triage", fresh["fingerprint"].as_str().unwrap(), "--status", "ignored"]);
    assert_eq!(exit(&gate), 0);
}

#[test]
fn the_newest_is_found_as_a_version_and_another_can_be_named() {
    let sandbox = two_releases(&[("a", 5, 5)]);
    add(&sandbox, 1, "4.10-rc1 (4090)", ACME, &["com.app.Store.a"]);
    add(&sandbox, 2, "4100", ACME, &["com.app.Store.a"]);
    add(&sandbox, 1, "4.10 (4101)", ACME, &["com.app.Store.a"]);
    let release = |flags: &[&str]| sandbox.json(&[&["group", "anrs"], flags].concat())["comparison"]["release"].clone();
    for baseline in ["4.9", "490", "v4.9.0", "4.9 (490)"] {
        assert_eq!(release(&["--baseline", baseline]), json!({"version": "4.10", "events": 8}));
    }
    assert_eq!(release(&["--baseline", "4.9", "--release", "4.10-rc1"])["events"], 1);
    for command in ["group", "export"] {
        sandbox.refuses(
            &[command, "anrs", "--baseline", "4.8"],
            &["no report is of version 4.8", "4.10-rc1 (4090) and 4.9 (490)"],
        );
        sandbox.refuses(&[command, "anrs", "--baseline", "4.10"], &["no newer release"]);
    }
}

#[test]
fn the_screens_behind_a_shared_helper_are_counted() {
    let sandbox = Sandbox::new();
    for (count, screen) in [(60, "Inbox.onCreate"), (8, "Settings.onResume$lambda$1")] {
        let screen = format!("com.app.ui.{screen}");
        add(
            &sandbox,
            count,
            "1",
            ACME,
            &["com.app.Disk.read", "com.app.Prefs.load", "com.app.Prefs.get", &screen, "com.app.Base.run"],
        );
    }
    let groups = sandbox.json(&["group", "anrs"])["groups"].clone();
    let expected = json!([{"name": "Inbox.onCreate", "count": 60, "events": 60}, {"name": "Settings.onResume", "count": 8, "events": 8}]);
    assert_eq!(each(&groups, "callers"), json!([expected]));
    assert_has(sandbox.out(&["export", "anrs"]), &["| `Inbox.onCreate` ×60 and `Settings.onResume` ×8 |"]);
}

#[test]
fn a_vendor_or_an_os_level_stands_out_only_against_the_other_groups() {
    let sandbox = Sandbox::new();
    for (function, of_acme, of_others) in [("theirs", 12, 0), ("few", 2, 0), ("everyones", 12, 12), ("also", 12, 12)] {
        add(&sandbox, of_acme, "1", ACME, &[&format!("com.app.Store.{function}")]);
        add(&sandbox, of_others, "1", OTHER, &[&format!("com.app.Store.{function}")]);
    }
    let report = sandbox.json(&["group", "anrs"]);
    let names = |function| each(&group_at(&report, function)["stands_out"], "name");
    assert_eq!(
        ["theirs", "few", "everyones"].map(names),
        [json!(["acme", "Android 14 (API 34)"]), json!([]), json!([])]
    );
    assert_eq!(group_at(&report, "few")["days"], json!([{"name": "2026-01-02", "count": 2, "events": 2}]));
}

#[test]
fn a_groups_ticket_is_of_that_group_and_the_weeks_is_a_summary() {
    let sandbox = Sandbox::with_demo();
    let groups = sandbox.json(&["group", "field"])["groups"].clone();
    let [first, second] = [0, 1].map(|at| groups[at]["fingerprint"].as_str().unwrap());
    sandbox.out(&["triage", first, "--note", "on the first"]);
    sandbox.out(&["triage", second, "--note", "on the second"]);
    let ticket = sandbox.out(&["export", "field", "--group", second]);
    assert!(ticket.starts_with("# Main is blocked on `MailStore`") && !ticket.contains("on the first"), "{ticket}");
    assert_has(ticket, &["About 1,540 ANRs", "Devices: ", "issues/1)", "issues/2)", "> on the second", ">   23 "]);
    let week = sandbox.out(&["export", "field"]);
    assert_has(&week, &["on the first", "on the second", "Counted from 48 reports"]);
    assert!(!week.contains("SHA-256") && !week.contains(".json"), "{week}");
    assert_has(sandbox.out(&["export", "evidence/anr.txt", "--group", second]), &["1 ANR, 100% of all"]);
    sandbox.refuses(&["export", "field", "--group", "0123456789abcdef"], &["no report has the fingerprint"]);
}

#[test]
fn a_link_from_a_console_cannot_leave_its_brackets_or_run_a_script() {
    let issue =
        |id: &str, link: &str| json!({"name": format!("apps/a/{id}"), "errorReportCount": "5", "issueUri": link});
    let report = |id: &str| json!({"issue": format!("apps/a/{id}"), "reportText": idle_main()});
    let replies = json!([
        issue("1", "https://example.com/a) <img> [b](c"),
        issue("2", "javascript:alert(1)"),
        report("1"),
        report("2")
    ]);
    let text = Sandbox::new().write("a.json", replies.to_string()).out(&["group", "a.json"]);
    assert_has(
        text,
        &["Play [`1`](https://example.com/a%29%20%3Cimg%3E%20%5Bb%5D%28c) (5 ANRs) and Play `2` (5 ANRs)"],
    );
}
