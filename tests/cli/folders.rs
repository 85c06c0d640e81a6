//! Whatever is in the folder, and ordinary slips on the command line.

use std::process::Stdio;

use serde_json::json;

use crate::support::*;

const REPORT: &str = "evidence/anr.txt";
const RUN: &str = "evidence/run-1.perfetto-trace";
const DUMP: &str = "evidence/heap-1.hprof";

#[test]
fn no_output_replaces_an_input_or_other_evidence_but_a_report_can_be_replaced() {
    let sandbox = Sandbox::with_demo();
    for file in [REPORT, RUN, DUMP, "evidence/mapping.txt", "evidence/anr-minified.txt"] {
        let before = sandbox.bytes(file);
        sandbox.refuses(&["analyze", "--json-out", file, "evidence/run-2.perfetto-trace"], &[file, "not overwritten"]);
        sandbox.refuses(&["export", REPORT, "-o", file], &[file, "not overwritten"]);
        assert!(sandbox.bytes(file) == before);
    }
    for _ in 0..2 {
        sandbox.out(&["analyze", RUN, "--json-out", "run.json"]);
        sandbox.out(&["export", REPORT, "-o", "ticket.md", "--json-out", "ticket.json"]);
    }
    sandbox.refuses(&["compare", "run.json", "run.json", "--json-out", "./run.json"], &["one of the inputs"]);
}

#[test]
fn a_video_is_passed_over_and_a_bad_file_goes_alone() {
    let sandbox = Sandbox::with_demo();
    let video = [&b"\0\0\0\x20ftypisom\0\0\x02\0isomiso2avc1mp41"[..], &sandbox.bytes(REPORT)].concat();
    sandbox.write("evidence/screen.mp4", video).write("evidence/heap-4.hprof", &sandbox.bytes(DUMP)[..9_000]);
    let ticket = sandbox.out(&["export", "evidence"]);
    assert_has(&ticket, &["monitor_contention", "Leak suspects", "Not read: `heap-4.hprof"]);
    assert!(!ticket.contains("screen.mp4") && !sandbox.out(&["group", "evidence"]).contains("screen.mp4"));
    sandbox.refuses(&["anr", "evidence/screen.mp4"], &["screen.mp4"]);
}

#[test]
fn a_zip_is_read_as_a_folder_is() {
    let sandbox = Sandbox::with_demo();
    let names = ["anr-minified.txt", "mapping.txt", "heap-1.hprof", "heap-3.hprof", "run-1.perfetto-trace"];
    let members = names.map(|name| (name, sandbox.bytes(&format!("evidence/{name}"))));
    sandbox.write("all.zip", zip(&members));
    for (name, bytes) in &members {
        sandbox.write(&format!("all/{name}"), bytes);
    }
    let title = |args: &[&str]| sandbox.out(args).lines().next().unwrap().to_owned();
    for command in ["export", "analyze", "heap", "leaks", "group"] {
        assert_eq!(title(&[command, "all.zip"]), title(&[command, "all"]));
    }
    assert_eq!(title(&["anr", "all.zip"]), title(&["anr", "all/anr-minified.txt", "--mapping", "all/mapping.txt"]));
    assert_has(sandbox.out(&["export", "all.zip"]), &["heap-3.hprof", "monitor_contention", "Leak suspects"]);
    assert_eq!(title(&["mark", "--from-anr", "all.zip"]), "# 7 of 8 frames can be marked");
    sandbox.refuses(&["objects", "all.zip"], &["all.zip/heap-1.hprof", "all.zip/heap-3.hprof"]);
    sandbox.out(&["objects", "all.zip/heap-3.hprof"]);
}

#[test]
fn a_member_that_cannot_be_read_is_listed_beside_the_groups() {
    let sandbox = Sandbox::with_demo();
    let mut bytes = zip(&[("bad.txt", sandbox.bytes(REPORT)), ("good.txt", sandbox.bytes(REPORT))]);
    bytes[200] ^= 0xff;
    let report = sandbox.write("two.zip", bytes).json(&["group", "two.zip"]);
    assert_eq!(report["total"], 1);
    assert_has(&report["unread"], &["bad.txt"]);
}

#[test]
fn a_file_that_is_named_twice_counts_once() {
    let sandbox = Sandbox::with_demo();
    assert_eq!(sandbox.json(&["analyze", RUN, &format!("./{RUN}")])["traces"], json!([RUN]));
    assert_has(sandbox.run(&["heap", DUMP, DUMP]).err, &["named twice"]);
    assert_eq!(sandbox.json(&["group", "reports", "./reports"])["total"], sandbox.json(&["group", "reports"])["total"]);
}

#[test]
fn converted_line_ends_are_blamed_on_the_copy() {
    let sandbox = Sandbox::with_demo();
    for (command, file) in [("heap", DUMP), ("leaks", DUMP), ("analyze", RUN)] {
        let bytes = sandbox.bytes(file);
        let lines: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
        sandbox.write("copy", lines.join(&b"\r\n"[..])).refuses(&[command, "copy"], &["adb pull"]);
    }
}

#[test]
fn a_direction_override_is_escaped_in_json() {
    let sandbox = Sandbox::new();
    sandbox.write("a\u{202e}b.txt", dump(&[idle_main()]));
    let json = sandbox.out(&["group", ".", "--json"]);
    assert!(!json.contains('\u{202e}') && json.contains("\\u202e"));
}

#[test]
fn piped_evidence_leaves_no_copy() {
    let sandbox = Sandbox::with_demo();
    let mut child = sandbox.command(&["export", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), &sandbox.bytes(REPORT)).unwrap();
    assert!(child.wait_with_output().unwrap().stdout.starts_with(b"# Main is blocked"));
    #[cfg(unix)]
    {
        let folder = sandbox.home().join(".local/share/defrost/piped");
        assert_eq!(folder.read_dir().unwrap().count(), 0);
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.metadata().unwrap()) & 0o777, 0o700);
    }
}

#[test]
fn completions_man_and_licenses_need_no_config_and_write_no_log() {
    let sandbox = Sandbox::new();
    sandbox.write("defrost.yml", "[");
    for args in [&["completions", "zsh"][..], &["man"], &["licenses"]] {
        let run = sandbox.run(args);
        assert_eq!((run.exit, run.err.as_str()), (0, ""));
    }
    assert!(!sandbox.path(".defrost").exists());
}
