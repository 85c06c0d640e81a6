//! What a team records about groups, and the notes that earlier releases kept on them.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::releases::{add, group_at, two_releases};
use crate::support::*;

fn group(sandbox: &Sandbox, function: &str) -> Value {
    group_at(&sandbox.json(&["group", "anrs"]), function)
}

fn fingerprint(sandbox: &Sandbox, function: &str) -> String {
    group(sandbox, function)["fingerprint"].as_str().unwrap().to_owned()
}

#[test]
fn each_flag_changes_its_own_value_and_the_groups_show_it() {
    let sandbox = two_releases(&[("a", 2, 0), ("b", 1, 0)]);
    let a = fingerprint(&sandbox, "a");
    sandbox.out(&["triage", &a.to_uppercase(), "--ticket", "https://example.com/7"]);
    assert_eq!([&group(&sandbox, "a")["status"], &group(&sandbox, "b")["status"]], [&json!("open"), &Value::Null]);
    sandbox.out(&["triage", &a, "--status", "investigating", "--note", "<b> @team"]);
    assert_has(sandbox.out(&["export", "anrs"]), &["| investigating |", "](https://example.com/7)", "> `<b>` `@team`"]);
    let shown = sandbox.json(&["triage", &a, "--note", ""])["groups"].clone();
    let expected = json!([{"fingerprint": a, "status": "investigating", "ticket": "https://example.com/7", "fixed_in": null, "same_as": null, "note": null}]);
    assert_eq!([&shown, &sandbox.json(&["triage"])["groups"]], [&expected; 2]);
    sandbox.out(&["triage", &a, "--clear"]);
    assert_eq!(sandbox.json(&["triage"])["groups"], json!([]));
}

#[test]
fn looking_or_a_mistake_writes_no_file() {
    let sandbox = Sandbox::new();
    sandbox.out(&["triage", "9f28dfc3cea3f675"]);
    assert_has(sandbox.run(&["triage", "9f28", "--status", "open"]).err, &["16 hex digits"]);
    assert_has(
        sandbox.run(&["triage", "9f28dfc3cea3f675", "--status", "done"]).err,
        &["open, investigating, fixed, ignored"],
    );
    sandbox.refuses(&["triage", "9f28dfc3cea3f675", "--same-as", "9f28dfc3cea3f675"], &["same as itself"]);
    assert!(!sandbox.path("defrost-triage.yml").exists());
}

#[test]
fn a_group_in_its_fixed_in_version_or_a_later_one_is_a_regression() {
    let sandbox = two_releases(&[("a", 2, 1)]);
    let a = fingerprint(&sandbox, "a");
    for (version, is_one) in [("4.11", false), ("4101", false), ("4.10", true), ("4.9.1", true), ("500", true)] {
        sandbox.out(&["triage", &a, "--fixed-in", version]);
        assert_eq!(
            json!([group(&sandbox, "a")["status"], group(&sandbox, "a")["regression"]]),
            json!(["fixed", is_one]),
            "{version}"
        );
    }
    assert_has(sandbox.out(&["group", "anrs"]), &["| regression |", "fixed in `500`, and seen in `4.10 (4100)`"]);
    let of_codes = Sandbox::new();
    add(&of_codes, 1, "4100", "", &["com.app.Store.a"]);
    of_codes.out(&["triage", &a, "--fixed-in", "4.9"]);
    assert_has(of_codes.out(&["group", "anrs"]), &["cannot be compared"]);
}

#[test]
fn groups_that_are_the_same_count_as_one_and_a_renamed_one_is_not_new() {
    let sandbox = two_releases(&[("old", 10, 0), ("renamed", 0, 10), ("other", 9, 9)]);
    let [old, renamed] = ["old", "renamed"].map(|function| fingerprint(&sandbox, function));
    sandbox.out(&["triage", &renamed, "--same-as", &old]);
    sandbox.refuses(&["triage", &old, "--same-as", &renamed], &["same as itself"]);
    let first = sandbox.json(&["group", "anrs", "--baseline", "4.9", "--fail-on-new"])["groups"][0].clone();
    assert_eq!(
        json!([first["fingerprint"], first["includes"], first["count"], first["change"]]),
        json!([old, [renamed], 20, "same"])
    );
    assert_has(sandbox.out(&["export", "anrs", "--group", &renamed]), &["20 ANRs"]);
    sandbox.out(&["triage", &renamed, "--same-as", ""]);
    assert_eq!(group(&sandbox, "renamed")["count"], 10);
}

#[test]
fn two_branches_that_triage_other_groups_merge_without_a_conflict() {
    let sandbox = Sandbox::new();
    let triage = |digit: &str, status| sandbox.out(&["triage", &digit.repeat(16), "--status", status]);
    sandbox.git("init -q -b main");
    triage("1", "open");
    triage("2", "open");
    sandbox.commit("A", "base");
    for (branch, changed, added) in [("theirs", "1", "a"), ("ours", "2", "b")] {
        sandbox.git(&format!("checkout -q -b {branch} main"));
        triage(changed, "fixed");
        triage(added, "ignored");
        sandbox.commit("A", branch);
    }
    sandbox.git("-c user.name=A -c user.email=a@example.com merge -q theirs -m merged");
    assert_eq!(each(&sandbox.json(&["triage"])["groups"], "status"), json!(["fixed", "fixed", "ignored", "ignored"]));
    assert_eq!(sandbox.git("ls-files"), "defrost-triage.yml");
}

#[test]
fn a_damaged_file_ends_the_gate_and_is_set_aside_by_the_ticket() {
    let sandbox = two_releases(&[("a", 2, 2), ("b", 1, 1)]);
    sandbox.write("defrost-triage.yml", "version: 1\ngroups:\n<<<<<<< HEAD\n");
    sandbox.refuses(&["group", "anrs"], &["defrost-triage.yml:3", "merge conflict"]);
    assert_has(sandbox.out(&["export", "anrs"]), &["6 ANRs in 2 groups", "merge conflict"]);
}

#[test]
fn notes_of_both_earlier_versions_stay_on_their_group_when_reports_are_added() {
    let sandbox = two_releases(&[("a", 3, 0), ("b", 2, 0)]);
    let b = group(&sandbox, "b");
    let name = format!("defrost/notes/{}.json", hex::encode(Sha256::digest(sandbox.bytes("anrs/0.txt"))));
    // These come before the report that keeps the notes, and make another group the largest.
    for number in 0..40 {
        sandbox.write(&format!("anrs/0-{number}/a.txt"), dump(&[idle_main()]));
    }
    let b_key = format!("group/{}", b["fingerprint"].as_str().unwrap());
    for (version, key) in [(2, b_key), (1, format!("finding/2 of 5 ANRs: {}", b["summary"].as_str().unwrap()))] {
        let notes = json!({"version": version, "notes": {key: {"about": "b", "marked": false, "text": "kept"}}});
        sandbox.write(&format!("data/{name}"), notes.to_string());
        let count = |flags: &[&str]| {
            let run = Run::of(
                sandbox.command(&[&["export", "anrs"], flags].concat()).env("XDG_DATA_HOME", sandbox.path("data")),
            );
            run.out.matches("> kept").count()
        };
        let of = |function| count(&["--group", &fingerprint(&sandbox, function)]);
        assert_eq!([count(&[]), of("a"), of("b")], [1, 0, 1], "{version}");
    }
}

#[test]
fn a_reply_reads_the_same_under_a_fence_a_comment_or_its_command() {
    let sandbox = Sandbox::with_demo();
    let reply = sandbox.read("field/play-1-0.json");
    let clean = sandbox.json(&["anr", "field/play-1-0.json"]);
    for (above, below) in [("```json\n", "\n```\n"), ("// saved on Monday\n", ""), ("$ curl \\\n  -H x url\n", "\n$ ")]
    {
        sandbox.write("field/play-1-0.json", format!("{above}{reply}{below}"));
        assert_eq!(sandbox.json(&["anr", "field/play-1-0.json"]), clean, "{above}");
    }
}
