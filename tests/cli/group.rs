use serde_json::json;

use crate::support::*;

fn behind(holder_frames: &[&str], main_frame: &str, tid: u32) -> String {
    let note = format!("- waiting to lock <0x{tid}> (a com.app.Store) held by thread {tid}");
    dump(&[
        thread("main", 1, "Blocked", &[main_frame, &note]),
        thread(&format!("pool-{tid}"), tid, "Runnable", holder_frames),
    ])
}

#[test]
fn anrs_behind_one_holder_fall_together_whatever_main_was_doing() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in/a",
        behind(&["com.app.Store.save(Store.kt:4)", "com.app.Sync.run$lambda$0(Sync.kt:9)"], "com.app.Store.get", 7),
    );
    sandbox.write(
        "in/deep/b",
        behind(
            &["java.util.HashMap.put", "com.app.Store.save(Store.kt:8)", "com.app.Sync.run$lambda$3(Sync.kt:12)"],
            "com.app.Store.count",
            31,
        ),
    );
    sandbox.write("in/c", behind(&["com.app.Store.compact"], "com.app.Store.get", 7));
    let report = sandbox.json(&["group", "in"]);
    assert_eq!(
        [each(&report["groups"], "count"), each(&report["groups"], "share")],
        [json!([2, 1]), json!([66.7, 33.3])]
    );
    assert_eq!(report["groups"][0]["fingerprint"], sandbox.json(&["anr", "in/a"])["verdict"]["fingerprint"]);
}

#[test]
fn one_top_frame_with_two_causes_makes_two_groups() {
    let sandbox = Sandbox::new();
    sandbox.write("a", dump(&[thread("main", 1, "Runnable", &["com.app.Store.get"])]));
    sandbox.write("b", dump(&[thread("main", 1, "Blocked", &["com.app.Store.get"])]));
    assert_eq!(each(&sandbox.json(&["group", "a", "b"])["groups"], "cause"), json!(["lock", "busy"]));
}

/// Tickets are deduplicated by it, so it must not drift from release to release.
#[test]
fn a_fingerprint_is_the_same_everywhere() {
    assert_eq!(anr(&text_of(fixture("demo/evidence/anr.txt")))["verdict"]["fingerprint"], "9f28dfc3cea3f675");
}

#[test]
fn every_entry_counts_and_an_unreadable_file_is_listed_without_stopping_the_rest() {
    let sandbox = Sandbox::new();
    let report =
        sandbox.write("notes", "nothing").json(&["group", "notes", "absent", &fixture("anr/dropbox-chain.txt")]);
    assert_eq!(json!([report["total"], each(&report["unread"], "file")]), json!([2, ["notes", "absent"]]));
    assert_eq!(report["groups"][0]["versions"], json!([{"version": "2.3.0 (41)", "count": 1}]));
    sandbox.refuses(&["group", "notes"], &["no ANR could be read"]);
}
