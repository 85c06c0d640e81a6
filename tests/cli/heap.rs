use serde_json::{Value, json};

use crate::support::*;

const DUMPS: [&str; 3] = ["evidence/heap-1.hprof", "evidence/heap-2.hprof", "evidence/heap-3.hprof"];
const SCREEN: &str = "com.example.plume.ui.MessageActivity";

fn on_series(sandbox: &Sandbox, command: &str, flags: &[&str]) -> Value {
    sandbox.json(&[&[command], &DUMPS[..], flags].concat())
}

fn has_class(list: &Value, class: &str) -> bool {
    each(list, "class_name").as_array().unwrap().contains(&json!(class))
}

#[test]
fn a_series_has_its_steps_and_only_classes_that_never_fall_are_candidates() {
    let report = on_series(&Sandbox::with_demo(), "heap", &["--diff-series", "--top", "1"]);
    assert_eq!(
        [each(&report["steps"], "from_index"), each(&report["steps"], "to_index")],
        [json!([0, 1]), json!([1, 2])]
    );
    let screens = report["classes"].as_array().unwrap().iter().find(|class| class["class_name"] == SCREEN).unwrap();
    assert_eq!(
        screens,
        &json!({"class_name": SCREEN, "counts": [2, 8, 14], "bytes": [42, 168, 294], "total_delta_count": 12, "total_delta_bytes": 252})
    );
    let candidates = [SCREEN, "com.example.plume.data.Contact", "com.example.plume.data.Message"]
        .map(|class| has_class(&report["monotonic_growth"], class));
    assert_eq!(candidates, [true, true, false]);
    assert!(
        has_class(&report["classes"], "java.lang.Object[]") && !has_class(&report["classes"], "java.lang.Object[][]")
    );
}

#[test]
fn the_growth_test_and_the_order_follow_diff_by() {
    let sandbox = Sandbox::with_demo();
    assert!(!has_class(&on_series(&sandbox, "heap", &[])["monotonic_growth"], "java.lang.Object[]"));
    assert_eq!(on_series(&sandbox, "heap", &["--diff-by", "bytes"])["monotonic_growth"][0]["class_name"], "byte[]");
}

#[test]
fn one_dump_gives_a_histogram_two_a_diff_and_a_series_needs_three() {
    let sandbox = Sandbox::with_demo();
    assert_has(sandbox.out(&["heap", DUMPS[0]]), &["## Classes", "Zygote"]);
    assert_has(sandbox.out(&["heap", DUMPS[0], DUMPS[1]]), &["## Step 0 → 1"]);
    sandbox.refuses(&["heap", "--diff-series", DUMPS[0], DUMPS[1]], &["at least three"]);
    sandbox.refuses(&["heap", "evidence/anr.txt"], &["anr.txt", "not a heap dump"]);
}

#[test]
fn a_flag_narrows_to_one_heap_and_gzip_changes_nothing() {
    let sandbox = Sandbox::with_demo();
    let zygote = sandbox
        .write("packed", gzip(&std::fs::read(sandbox.path(DUMPS[0])).unwrap()))
        .json(&["heap", "packed", "--heap", "zygote"]);
    assert_eq!(zygote["snapshots"][0]["total_shallow_bytes"], 120 * 40_000 + 120 * 4 + 16);
    assert_eq!(sandbox.json(&["heap", "packed"])["classes"], sandbox.json(&["heap", DUMPS[0]])["classes"]);
}

#[test]
fn dumps_out_of_order_or_of_another_build_are_warned_about() {
    let sandbox = Sandbox::with_demo();
    assert_has(sandbox.run(&["heap", DUMPS[1], DUMPS[0]]).err, &["Dump 1 was taken before dump 0"]);
    let mut other = std::fs::read(sandbox.path(DUMPS[1])).unwrap();
    for at in 0..other.len() - 5 {
        if other[at..].starts_with(b"plume") {
            other[at] = b'f'
        }
    }
    assert_has(sandbox.write("other", other).run(&["leaks", DUMPS[0], "other"]).err, &["different builds or apps"]);
    assert_eq!(on_series(&sandbox, "heap", &[])["warnings"], json!([]));
}

#[test]
fn meminfo_says_which_part_grows() {
    let sandbox = Sandbox::with_demo();
    sandbox.write(
        "later",
        text_of(fixture("meminfo/rss-columns.txt")).replace("Graphics:    20480", "Graphics:    90480"),
    );
    let context = &sandbox.json(&[
        "heap",
        DUMPS[0],
        DUMPS[1],
        "--native-context",
        &fixture("meminfo/rss-columns.txt"),
        "--native-context",
        "later",
    ])["native_context"];
    assert_eq!(
        json!([context["growing"], context["java_heap_kb"], context["total_pss_kb"]]),
        json!(["graphics", 38120, 150_440])
    );
    sandbox.refuses(
        &["heap", DUMPS[0], "--native-context", &fixture("meminfo/no-process.txt")],
        &["no-process.txt", "no process was found"],
    );
}

#[test]
fn steady_growth_ranks_above_a_jump_and_churn_and_weakly_held_objects_are_no_leak() {
    let suspects = &on_series(&Sandbox::with_demo(), "leaks", &[])["suspects"];
    assert_eq!(each(suspects, "shape"), json!(["steady", "jump", "churn"]));
    let first = &suspects[0];
    assert_eq!(
        json!([first["class_name"], first["holder"], first["counts"]]),
        json!([SCREEN, "com.example.plume.sync.SyncEvents.listeners", [2, 8, 14]])
    );
    let path = [
        "sticky class root",
        "static com.example.plume.sync.SyncEvents.listeners",
        "java.util.ArrayList[…]",
        &format!("{SCREEN}$Refresher.screen"),
    ];
    assert_eq!(json!([first["path"], first["place"]["line"]]), json!([path, 9]));
    assert!(first["retained_bytes"].as_u64().unwrap() > 14 * (1080 * 360 * 4 + 96 * 1024));
}

#[test]
fn one_dump_lists_destroyed_screens_then_retainers_each_chain_once() {
    let suspects = &Sandbox::with_demo().json(&["leaks", DUMPS[2]])["suspects"];
    assert_eq!(
        json!([suspects[0]["state"], suspects[0]["counts"], suspects[1]["holder"]]),
        json!(["destroyed Activity", [14], "com.example.plume.sync.Outbox.queued"])
    );
    assert_eq!(suspects.to_string().matches("\"holder\":\"com.example.plume.sync.SyncEvents").count(), 1);
    assert!(!suspects.to_string().contains("sPreloadedDrawables"));
}

#[test]
fn class_merges_the_paths_to_a_classs_instances() {
    let sandbox = Sandbox::with_demo();
    assert_eq!(
        each(&on_series(&sandbox, "leaks", &["--class", "String"])["suspects"], "counts"),
        json!([[40, 300, 300], [2, 8, 14]])
    );
    let avatars = on_series(&sandbox, "leaks", &["--class", "Avatar"]);
    assert_eq!(json!([avatars["suspects"], avatars["not_held"]["count"]]), json!([[], 140]));
    sandbox.refuses(&["leaks", DUMPS[0], "--class", "Nobody"], &["no class `Nobody`"]);
}

#[test]
fn class_takes_in_subclasses_and_puts_what_is_gone_first() {
    let suspects = &Sandbox::with_demo().json(&["leaks", DUMPS[2], "--class", "android.app.Activity"])["suspects"];
    assert_eq!(
        json!([each(suspects, "class_name"), each(suspects, "leak")]),
        json!([[SCREEN, "com.example.plume.ui.InboxActivity"], [true, false]])
    );
}

#[test]
fn a_leak_has_its_verdicts_and_one_fingerprint_in_a_series_and_in_one_dump() {
    let sandbox = Sandbox::with_demo();
    let suspects = &on_series(&sandbox, "leaks", &[])["suspects"];
    assert_eq!(
        json!([each(suspects, "leak"), each(suspects, "kind")]),
        json!([[true, false, false], ["gone", "warm_up", "churn"]])
    );
    assert_eq!(each(&suspects[0]["steps"], "verdict"), json!(["alive", "unknown", "unknown", "gone"]));
    assert_eq!(suspects[0]["fingerprint"], sandbox.json(&["leaks", DUMPS[0]])["suspects"][0]["fingerprint"]);
}

#[test]
fn fail_on_leak_exits_with_1_until_the_config_ignores_the_holder() {
    let sandbox = Sandbox::with_demo();
    let gate = [&["leaks", "--fail-on-leak", "--top", "0"], &DUMPS[..]].concat();
    assert_eq!([sandbox.run(&gate).exit, sandbox.run(&["leaks", DUMPS[0]]).exit], [1, 0]);
    sandbox.write("defrost.yml", "leaks:\n  ignore: [SyncEvents.listeners]\n");
    assert_has(sandbox.out(&gate), &["The series is healthy", "The config ignores 1 leak"]);
}

#[test]
fn a_leak_trace_and_a_heap_graph_are_told_for_what_they_are() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "leak.txt",
        "D LeakCanary: ┬───\nD LeakCanary: │ GC Root: System class\nD LeakCanary: ├─ a.Tracker class\n\
         D LeakCanary: │    Leaking: NO (a class is never leaking)\nD LeakCanary: │    ↓ static Tracker.last\n\
         D LeakCanary: │                     ~~~~\nD LeakCanary: ╰→ a.Screen instance\n",
    );
    // One packet, with an empty field 56.
    sandbox.write("graph.pftrace", b"\x0a\x05\x40\x01\xc2\x03\x00");
    for command in ["leaks", "heap", "objects", "analyze", "export"] {
        sandbox.refuses(&[command, "leak.txt"], &["leak.txt", "LeakCanary leak trace", "static Tracker.last"]);
        sandbox.refuses(&[command, "graph.pftrace"], &["graph.pftrace", "Perfetto heap graph", "am dumpheap"]);
    }
    sandbox.refuses(&["anr", "leak.txt"], &["LeakCanary leak trace"]);
}

#[test]
fn class_and_field_names_go_through_the_mapping() {
    let sandbox = Sandbox::with_demo();
    sandbox.write("m.txt", format!("org.real.Bus -> com.example.plume.sync.SyncEvents:\n    java.util.List subscribers -> listeners\norg.real.Screen -> {SCREEN}:\n"));
    let first = &on_series(&sandbox, "leaks", &["--mapping", "m.txt"])["suspects"][0];
    assert_eq!([&first["holder"], &first["class_name"]], ["org.real.Bus.subscribers", "org.real.Screen"]);
    assert!(has_class(&on_series(&sandbox, "heap", &["--mapping", "m.txt"])["classes"], "org.real.Screen"));
}
