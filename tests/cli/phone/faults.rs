//! What goes wrong with a phone gets one message, costs nothing that was whole, and leaves nothing behind.

use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Desk, within};
use crate::support::*;

at_each_api!(
    no_phone_two_phones_and_an_unauthorised_one_are_told_apart,
    an_app_that_is_absent_stopped_or_a_release_build_is_said_to_be,
    a_frozen_app_gives_no_heap_dump_and_no_hang,
    a_series_ends_with_the_reason_when_the_app_does,
    a_full_phone_is_said_to_be_full,
    a_file_that_is_not_whole_gets_no_name,
    after_a_pulled_cable_the_next_run_cleans_up,
    a_wait_notices_a_pulled_cable,
    ctrl_c_keeps_what_is_whole_and_cleans_up,
    a_run_leaves_another_runs_recording_alone,
    a_launch_behind_a_lock_screen_or_of_no_activity_is_not_kept,
);

const EVERY_CAPTURE: [&str; 6] =
    ["capture anr", "capture threads", "capture heap", "capture trace", "capture bugreport", "collect"];

fn no_phone_two_phones_and_an_unauthorised_one_are_told_apart(api: u32) {
    let mut desk = Desk::empty();
    let all_fail = |desk: &Desk, words: &[&str]| EVERY_CAPTURE.map(|line| desk.fails(line, words));
    all_fail(&desk, &["no phone is attached", "USB debugging"]);
    desk.plug(api, "--unauthorized");
    all_fail(&desk, &["unauthorized", "dialog"]);
    desk.plug(api, "");
    all_fail(&desk, &["more than one", "--serial", &desk.serials[1]]);
    desk.fails("capture anr -s other", &["no phone `other`"]);
    assert_eq!(desk.files(&format!("capture anr -s {}", desk.serials[1])).len(), 1);
}

fn an_app_that_is_absent_stopped_or_a_release_build_is_said_to_be(api: u32) {
    let desk = Desk::with(api, "--kind release");
    desk.fails("capture heap --package com.example.plum", &["not installed", "com.example.plume"]);
    desk.fails("capture heap", &["not debuggable", "debug build"]);
    desk.fails("capture threads", &["capture bugreport"]);
    desk.is_clean();
    desk.adb(&["shell", "am force-stop com.example.plume"]);
    desk.fails("capture heap", &["not running", "Open it"]);
}

fn a_frozen_app_gives_no_heap_dump_and_no_hang(api: u32) {
    let desk = Desk::with(api, "--frozen");
    assert!(desk.fails("capture heap", &["frozen", "capture threads"]).is_empty());
    desk.is_clean();
}

fn a_series_ends_with_the_reason_when_the_app_does(api: u32) {
    for (fault, word, files) in [("dies", "died", 4), ("restarts", "restarted", 4), ("dies-mid-dump", "died", 2)] {
        let desk = Desk::with(api, &format!("--app-fault {fault} --fault-at-dump 2"));
        let reason = if api == 28 { word.to_owned() } else { format!("{word} (LOW_MEMORY)") };
        assert_eq!(desk.fails("capture heap --interval 0", &[&reason, "series ends"]).len(), files, "{fault}");
        desk.is_clean();
    }
}

fn a_full_phone_is_said_to_be_full(api: u32) {
    let desk = Desk::with(api, "--free-bytes 0");
    for line in ["capture heap", "capture bugreport", "capture trace"].iter().take(if api == 28 { 2 } else { 3 }) {
        assert!(desk.fails(line, &["storage is full"]).is_empty());
        desk.is_clean();
    }
}

/// The phone has room to begin, and not to finish.
fn a_file_that_is_not_whole_gets_no_name(api: u32) {
    let mut desk = Desk::empty();
    for file in ["evidence/heap-1.hprof", "evidence/run-1.perfetto-trace"] {
        desk.sandbox.write(file, desk.sandbox.bytes(file).repeat(400));
    }
    desk.plug(api, "--free-bytes 1500001");
    assert!(desk.fails("capture heap", &["full disk"]).is_empty());
    if api > 28 {
        assert!(desk.fails("capture trace", &["cut short", "full disk"]).is_empty());
    }
    desk.is_clean();
}

fn after_a_pulled_cable_the_next_run_cleans_up(api: u32) {
    let cases = [
        ("capture heap --interval 0", "--unplug-after-bytes 15000", 2),
        ("capture bugreport", "--unplug-after-bytes 100", 0),
        ("capture anr --wait --trace", "--unplug-on am_anr", 0),
    ];
    for (line, fault, files) in cases.iter().take(if api == 28 { 2 } else { 3 }) {
        let desk = Desk::with(api, &format!("{fault} --replug-after 5"));
        assert_eq!(desk.fails(line, &["connection to the phone was lost", "cable"]).len(), *files, "{line}");
        assert!(!desk.left()["files"].as_array().unwrap().is_empty(), "{line}");
        std::thread::sleep(Duration::from_secs(5));
        desk.plug_back_in();
        desk.files("capture anr");
    }
}

fn a_wait_notices_a_pulled_cable(api: u32) {
    Desk::with(api, "--unplug-on am_anr").fails("capture anr --wait", &["was lost"]);
}

/// As a terminal does it, to the whole process group.
fn interrupted(desk: &Desk, line: &str, once: impl Fn(&str) -> bool) -> Vec<String> {
    let mut command = desk.command(&format!("{line} -o out"));
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert!(within(Duration::from_secs(30), || once(&desk.log())), "{line}");
    assert!(Command::new("bash").args(["-c", &format!("kill -INT -- -{}", child.id())]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130), "{line}");
    assert_has(String::from_utf8_lossy(&output.stderr), &["interrupted"]);
    desk.is_clean();
    desk.kept(&String::from_utf8_lossy(&output.stdout))
}

fn ctrl_c_keeps_what_is_whole_and_cleans_up(api: u32) {
    let desk = Desk::with(api, "--dump-seconds 2");
    if api > 28 {
        assert!(interrupted(&desk, "capture anr --wait --trace", |log| log.contains("am_anr")).is_empty());
        assert!(
            interrupted(&desk, "capture trace --seconds 600", |log| log.contains("duration_ms: 600000")).is_empty()
        );
    }
    let is_at_the_second = |log: &str| log.matches(r#"["am", "dumpheap""#).count() == 2;
    assert_eq!(interrupted(&desk, "capture heap --interval 0", is_at_the_second), ["hprof", "meminfo.txt"]);
    let slow = Desk::with(api, "--time-scale 20");
    assert!(interrupted(&slow, "capture bugreport", |log| log.contains("bugreportz")).is_empty());
}

fn a_run_leaves_another_runs_recording_alone(api: u32) {
    let desk = Desk::with(api, "--dump-seconds 4");
    let (line, sign) =
        if api == 28 { ("capture heap -n 1", "dumpheap") } else { ("capture trace --seconds 20", "duration_ms") };
    let first = desk.command(line).stdout(Stdio::piped()).spawn().unwrap();
    desk.until_asked(sign);
    assert_eq!(Run::of(&mut desk.command("capture anr")).exit, 0);
    assert!(first.wait_with_output().unwrap().status.success());
    assert_eq!(desk.log().matches(r#"["rm""#).count(), 1);
    desk.is_clean();
}

fn a_launch_behind_a_lock_screen_or_of_no_activity_is_not_kept(api: u32) {
    let desk = Desk::with(api, "--locked");
    assert!(desk.fails("collect", &[if api == 28 { "Android 10" } else { "locked" }]).is_empty());
    desk.sandbox.write("local.yml", "runner: {activity: \".Gone'; rm x; '\"}");
    assert!(desk.fails("collect", &[if api == 28 { "Android 10" } else { "does not exist" }]).is_empty());
    assert!(!desk.log().contains(r#"["rm", "x"]"#));
    desk.is_clean();
}

#[test]
#[ignore = "needs adb and the simulated phone; .ci/run gives it both"]
fn a_tracing_service_that_is_off_is_left_off() {
    let desk = Desk::with(29, "");
    desk.fails("capture trace", &["setprop persist.traced.enable 1"]);
    desk.is_clean();
}

#[test]
fn without_adb_every_command_says_how_to_get_it() {
    let sandbox = Sandbox::new();
    for line in EVERY_CAPTURE.iter().chain(&["devices"]) {
        let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
        let run = Run::of(command.env_remove("DEFROST_ADB").env("PATH", sandbox.path("")));
        assert_eq!((run.exit, run.err.lines().count()), (2, 1));
        assert_has(run.err, &["adb was not found", "platform-tools"]);
    }
}

#[test]
fn a_mistake_in_a_name_or_in_the_runner_is_refused_before_adb_is_run() {
    let sandbox = Sandbox::with_demo();
    sandbox.refuses(&["capture", "anr", "--package", "a;reboot"], &["not a package's name"]);
    sandbox
        .write("defrost.yml", "runner: {mode: monkey}")
        .refuses(&["collect"], &["defrost.yml", "runner.mode", "launch"]);
    sandbox.out(&["anr", "evidence/anr.txt"]);
}

#[test]
fn a_checkout_cannot_name_the_adb_to_run() {
    let sandbox = Sandbox::new();
    sandbox.write("defrost.yml", "toolchain: {adb: ./mine}");
    let run = |args| Run::of(sandbox.command(args).env_remove("DEFROST_ADB").env("PATH", sandbox.path(""))).err;
    assert!(!run(&["devices"]).contains("mine"));
    assert_has(run(&["devices", "--config", "defrost.yml"]), &["mine"]);
}
