//! A checkout that came from somebody else.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::*;
use crate::terminal::start;

const REPORT: &str = "evidence/anr.txt";
const RUN: &str = "evidence/run-1.perfetto-trace";
const INDEX: &str = "app/src/main/kotlin/com/example/plume/data/SearchIndex.kt";

/// With a program that leaves a file called `ran`.
fn checkout(config: &str) -> Sandbox {
    let sandbox = Sandbox::with_demo();
    sandbox
        .write("defrost.yml", config)
        .write("program", format!("#!/bin/sh\ntouch {}\n", sandbox.path("ran").display()));
    std::fs::set_permissions(sandbox.path("program"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox
}

#[test]
fn a_batch_command_runs_its_engine_and_says_so_and_the_demo_never_does() {
    let sandbox = checkout("toolchain: {tp_binary: program}");
    sandbox.out(&["demo"]);
    start(&sandbox, &[], &[])
        .shows("demo")
        .press("/demo\r\r")
        .shows("Lock chain")
        .shows("stall")
        .press("q")
        .ends_restored(0);
    assert!(!sandbox.path("ran").exists());
    assert_has(
        sandbox.run(&["analyze", RUN]).err,
        &["running ", "program, which toolchain.tp_binary in defrost.yml names"],
    );
    assert!(sandbox.path("ran").exists());
}

#[test]
fn the_workbench_asks_about_its_engine_until_it_has_an_answer() {
    let sandbox = checkout("toolchain: {tp_binary: program}");
    for key in ["\u{1b}", "n"] {
        start(&sandbox, &[RUN], &[]).shows("names a program").press(key).shows("Timeline").press("q").ends_restored(0);
    }
    start(&sandbox, &[RUN], &[]).shows("Timeline").press("q").ends_restored(0);
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn its_editor_runs_once_allowed_and_another_command_is_asked_about_again() {
    let sandbox = checkout("ui: {editor: ./program}");
    let has_run = |_: &vt100::Screen, _: &str| sandbox.path("ran").exists();
    let mut pty = start(&sandbox, &[REPORT], &[]);
    pty.shows("▶ 23").press("e").shows("names a program");
    assert!(!sandbox.path("ran").exists());
    pty.press("y").until(has_run).shows("remembered");
    std::fs::remove_file(sandbox.path("ran")).unwrap();
    start(&sandbox, &[REPORT], &[]).shows("▶ 23").press("e").until(has_run);
    sandbox.write("defrost.yml", "ui: {editor: ./program -x}");
    start(&sandbox, &[REPORT], &[]).shows("▶ 23").press("e").shows("./program -x");
}

#[test]
fn git_runs_neither_its_filters_nor_its_monitor() {
    let sandbox = checkout("");
    for step in [
        "init -q",
        "add app",
        "-c user.name=a -c user.email=a@example.com commit -qm a",
        "remote add origin https://github.com/a/b",
    ] {
        sandbox.git(step);
    }
    sandbox.write(".gitattributes", "*.kt filter=x diff=x").write(INDEX, sandbox.read(INDEX).replace('\n', "\r\n"));
    for setting in ["filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.x.command", "core.fsmonitor"] {
        sandbox.git(&format!("config {setting} ./program"));
    }
    assert_has(sandbox.out(&["export", REPORT]), &["SearchIndex.kt#L23)", "Last changed by `a`"]);
    assert_has(sandbox.out(&["export", REPORT, "--rev", "HEAD"]), &["Last changed by `a`"]);
    sandbox.write(INDEX, format!("\n{}", sandbox.read(INDEX)));
    assert!(!sandbox.out(&["export", REPORT]).contains("SearchIndex.kt#L"));
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_source_that_links_to_a_private_file_is_not_quoted() {
    for private in ["../Private.kt", "local.properties"] {
        let sandbox = Sandbox::with_demo();
        sandbox.write(private, "SECRET\n".repeat(40));
        std::fs::remove_file(sandbox.path(INDEX)).unwrap();
        symlink(sandbox.path(private), sandbox.path(INDEX)).unwrap();
        let ticket = sandbox.out(&["export", REPORT]);
        assert!(!ticket.contains("SECRET") && ticket.contains("not quoted"), "{ticket}");
    }
}
