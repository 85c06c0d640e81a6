//! Each command, on a phone on which nothing goes wrong.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::{Value, json};

use super::Desk;
use crate::support::*;

at_each_api!(
    devices_lists_each_phone_with_its_state_and_its_apps,
    past_anrs_are_this_apps_alone_and_are_not_doubled,
    a_cut_anr_is_made_whole_where_the_phone_has_the_trace,
    the_next_anr_is_waited_for_past_another_apps,
    an_anr_that_the_drop_box_refuses_comes_from_its_trace_file,
    the_next_anr_arrives_joined_with_its_trace,
    live_threads_are_those_of_the_foreground_users_process,
    a_heap_series_has_meminfo_beside_each_dump_and_overwrites_nothing,
    a_series_waits_for_enter_or_for_a_command,
    bitmaps_are_asked_for_only_where_android_knows_them,
    a_trace_is_recorded_for_as_long_as_was_asked,
    a_bugreport_is_fetched_and_taken_off_the_phone,
    collect_makes_each_launch_cold_and_quotes_the_activity,
    collect_records_around_a_command,
    collect_gathers_only_the_benchmarks_new_traces,
    after_init_no_flag_is_needed,
);

const ANSWER: &str = "Main is blocked on MailStore, behind indexer";

fn devices_lists_each_phone_with_its_state_and_its_apps(api: u32) {
    let mut desk = Desk::with(api, "--work-profile");
    desk.plug(api, "--unauthorized");
    let report: Value = serde_json::from_str(&Run::of(&mut desk.command("devices --json")).out).unwrap();
    let of = |serial: &str| report["devices"].as_array().unwrap().iter().find(|it| it["serial"] == serial).unwrap();
    let ready = of(&desk.serials[0]);
    assert_eq!(json!([ready["state"], ready["model"], ready["api_level"]]), json!(["device", "Heron", api]));
    let app = json!({"package": "com.example.plume", "version_name": "4.1.2", "version_code": 412, "debuggable": true, "pid": 8120});
    assert_eq!(ready["apps"][0], app);
    assert_has(&of(&desk.serials[1])["error"], &["unauthorized", "allow USB debugging"]);
    desk.is_clean();
}

fn past_anrs_are_this_apps_alone_and_are_not_doubled(api: u32) {
    let desk = Desk::with(api, "--other-anrs");
    let files = desk.files("capture anr -o out");
    assert_eq!(files.len(), 1);
    assert_has(&desk.answer("anr", &files)["verdict"]["summary"], &[ANSWER]);
    assert_eq!(desk.files("capture anr -o out"), files);
    desk.kept(&files.join("\n"));
    assert!(desk.files("capture anr --package com.example.plume:sync").is_empty());
}

fn a_cut_anr_is_made_whole_where_the_phone_has_the_trace(api: u32) {
    let desk = Desk::with(api, "--dropbox-bytes 4000");
    let run = Run::of(&mut desk.command("capture anr"));
    let report = desk.answer("anr", &[run.out.trim().to_owned()]);
    assert_eq!((report["cut"].is_null(), run.err.contains("bugreport")), (api > 28, api == 28));
    if api > 28 {
        assert_eq!(report, desk.answer("anr", &["evidence/anr.txt".to_owned()]));
    }
}

const FREEZES: &str = "--other-anrs --anr-after 1 --anr-cue am_anr --clock-skew -500";

fn the_next_anr_is_waited_for_past_another_apps(api: u32) {
    let desk = Desk::with(api, &format!("{FREEZES} --anr-kills"));
    let files = desk.files("capture anr --wait");
    let report = desk.answer("anr", &files);
    assert_eq!(json!([report["application"], report["entries"]]), json!(["com.example.plume", 1]));
    assert_ne!(report["time"], desk.answer("anr", &["evidence/anr.txt".to_owned()])["time"]);
}

fn an_anr_that_the_drop_box_refuses_comes_from_its_trace_file(api: u32) {
    let desk = Desk::with(api, &format!("{FREEZES} --rate-limited"));
    if api == 28 {
        desk.fails("capture anr --wait", &["froze", "capture bugreport"]);
        return;
    }
    let report = desk.answer("anr", &desk.files("capture anr --wait"));
    assert_has(&report["verdict"]["summary"], &[ANSWER]);
    assert_eq!(json!([report["version"], report["trigger"]["inferred"]]), json!(["4.1.2 (412)", false]));
    assert_eq!(desk.files("capture anr").len(), 2);
}

/// Whether the command is refused, as it must be on Android 9.
fn is_too_old(desk: &Desk, api: u32, line: &str) -> bool {
    if api == 28 {
        desk.fails(line, &["needs Android 10", "API level 28"]);
        desk.is_clean();
    }
    api == 28
}

fn the_next_anr_arrives_joined_with_its_trace(api: u32) {
    let desk = Desk::with(api, FREEZES);
    if !is_too_old(&desk, api, "capture anr --wait --trace") {
        let ticket = desk.answer("export", &desk.files("capture anr --wait --trace"));
        assert_has(&ticket["markdown"], &["What the trace adds"]);
        assert!(desk.log().contains("RING_BUFFER") && !desk.log().contains("write_into_file"));
    }
}

fn live_threads_are_those_of_the_foreground_users_process(api: u32) {
    let desk = Desk::with(api, "--work-profile");
    if !is_too_old(&desk, api, "capture threads") {
        let report = desk.answer("anr", &desk.files("capture threads"));
        assert_has(&report["verdict"]["summary"], &[ANSWER]);
        assert_eq!(report["pid"], 8120);
    }
}

fn a_heap_series_has_meminfo_beside_each_dump_and_overwrites_nothing(api: u32) {
    let desk = Desk::with(api, "--work-profile --dump-seconds 1.5");
    let files = desk.files("capture heap --interval 0 -o out");
    for (file, number) in files.iter().step_by(2).zip(1..) {
        assert_eq!(desk.sandbox.bytes(file), desk.sandbox.bytes(&format!("evidence/heap-{number}.hprof")));
    }
    let ticket = desk.sandbox.json(&["export", "out"]);
    assert_has(&ticket["title"], &["SyncEvents.listeners"]);
    assert_eq!(ticket["heap"]["native_context"]["series"].as_array().unwrap().len(), 3);
    assert_has(desk.log(), &[r#""dumpheap", "-g", "8120""#]);
    let again = desk.files("capture heap -n 1 -o out");
    assert_eq!(desk.kept(&[files, again].concat().join("\n")).len(), 8);
}

fn a_series_waits_for_enter_or_for_a_command(api: u32) {
    let desk = Desk::with(api, "");
    assert_eq!(desk.files("capture heap --between 'echo $ANDROID_SERIAL | tee -a played'").len(), 6);
    assert_eq!(desk.sandbox.read("played"), format!("{}\n", desk.serials[0]).repeat(2));
    assert_eq!(desk.fails("capture heap --between 'exit 3'", &["`exit 3` failed"]), ["hprof", "meminfo.txt"]);
    let one_enter = std::fs::File::open(desk.sandbox.write("keys", "\n").path("keys")).unwrap();
    let run = Run::of(desk.command("capture heap").stdin(Stdio::from(one_enter)));
    assert_eq!((run.exit, run.out.lines().count()), (2, 4));
    assert_has(run.err, &["press Enter for dump 2 of 3", "--interval"]);
    desk.is_clean();
}

fn bitmaps_are_asked_for_only_where_android_knows_them(api: u32) {
    let desk = Desk::with(api, "");
    if api < 35 {
        desk.fails("capture heap -n 1 --bitmaps", &["Android 15"]);
        return;
    }
    desk.files("capture heap -n 1 --bitmaps");
    assert_has(desk.log(), &[r#""-b", "png""#]);
}

fn a_trace_is_recorded_for_as_long_as_was_asked(api: u32) {
    let desk = Desk::with(api, "");
    if !is_too_old(&desk, api, "capture trace") {
        let files = desk.files("capture trace --seconds 2");
        assert_eq!(desk.sandbox.bytes(&files[0]), desk.sandbox.bytes("evidence/run-1.perfetto-trace"));
        assert_has(desk.log(), &["duration_ms: 2000", r#"atrace_apps: \"com.example.plume\""#]);
        assert_eq!(desk.sandbox.read(".defrost/.gitignore"), "*\n");
    }
}

fn a_bugreport_is_fetched_and_taken_off_the_phone(api: u32) {
    let desk = Desk::with(api, "--kind release");
    assert_has(&desk.answer("anr", &desk.files("capture bugreport"))["verdict"]["summary"], &[ANSWER]);
}

fn collect_makes_each_launch_cold_and_quotes_the_activity(api: u32) {
    let desk = Desk::with(api, "--activity .ui.Main$Inner");
    if !is_too_old(&desk, api, "collect") {
        let report = desk.answer("analyze", &desk.files("collect -n 2"));
        assert_eq!(report["traces"].as_array().unwrap().len(), 2);
        let log = desk.log();
        let steps = log.lines().filter(|line| line.contains(r#""run""#)).filter_map(|line| {
            ["force-stop", r#"["perfetto""#, r#""-n", "com.example.plume/.ui.Main$Inner""#]
                .iter()
                .position(|it| line.contains(it))
        });
        assert_eq!(steps.collect::<Vec<_>>(), [0, 1, 2, 0, 1, 2]);
    }
}

fn collect_records_around_a_command(api: u32) {
    let desk = Desk::with(api, "");
    desk.sandbox.write(
        "local.yml",
        "runner: {mode: command, command: adb shell input tap 1 2, iterations: 2, reset_policy: none}",
    );
    if !is_too_old(&desk, api, "collect") {
        assert_eq!(desk.files("collect").len(), 2);
        assert_eq!((desk.log().matches(r#"["input", "tap""#).count(), desk.log().contains("force-stop")), (2, false));
    }
}

fn collect_gathers_only_the_benchmarks_new_traces(api: u32) {
    let desk = Desk::with(api, "");
    let outputs = "bench/build/outputs/connected_android_test_additional_output/release";
    let gradlew = format!("#!/bin/sh\necho $* $ANDROID_SERIAL | tee asked\ncp evidence/run-[12].* {outputs}\n");
    desk.sandbox.write(&format!("{outputs}/old.perfetto-trace"), desk.sandbox.bytes("evidence/run-5.perfetto-trace"));
    desk.sandbox
        .write("local.yml", "runner: {mode: gradle, gradle_task: ':bench:connectedCheck', gradle_args: [-Pa=b]}");
    std::fs::set_permissions(desk.sandbox.write("gradlew", gradlew).path("gradlew"), PermissionsExt::from_mode(0o755))
        .unwrap();
    assert_eq!(desk.files("collect -o out"), ["out/run-1.perfetto-trace", "out/run-2.perfetto-trace"]);
    assert_eq!(desk.sandbox.read("asked"), format!(":bench:connectedCheck -Pa=b {}\n", desk.serials[0]));
}

fn after_init_no_flag_is_needed(api: u32) {
    let desk = Desk::with(api, "");
    std::fs::remove_file(desk.sandbox.path("defrost.yml")).unwrap();
    desk.fails("capture anr", &["--package", "defrost init", "com.example.plume"]);
    let script = "android {\n defaultConfig { applicationId = \"com.example\" }\n buildTypes { debug { applicationIdSuffix = \".plume\" } }\n}";
    desk.sandbox.write("app/build.gradle.kts", script).out(&["init"]);
    assert_eq!(desk.files("capture anr").len(), 1);
    assert_eq!(desk.sandbox.json(&["analyze", "evidence/run-1.perfetto-trace"])["process"], "com.example.plume");
}

#[test]
#[ignore = "needs adb and the simulated phone; .ci/run gives it both"]
fn an_earlier_freeze_of_the_same_process_is_not_taken_for_one_that_is_slow_to_be_written() {
    let desk = Desk::with(35, "--anr-after 0.5 --anr-cue am_anr --anr-delay 9");
    let time = |files: &[String]| desk.answer("anr", files)["time"].clone();
    assert_ne!(time(&desk.files("capture anr --wait")), time(&["evidence/anr.txt".to_owned()]));
}
