use serde_json::{Value, json};

use crate::support::*;

const RUN: &str = "evidence/run-1.perfetto-trace";

fn rows(report: &Value, id: &str) -> Value {
    report["detectors"].as_array().unwrap().iter().find(|detector| detector["id"] == id).unwrap()["rows"].clone()
}

fn save_five_runs(sandbox: &Sandbox, folder: &str, file: &str) -> Value {
    let runs: Vec<_> = (1..=5).map(|run| format!("{folder}/evidence/run-{run}.perfetto-trace")).collect();
    sandbox.json(&[vec!["analyze", "--json-out", file], runs.iter().map(String::as_str).collect()].concat())
}

#[test]
fn probe_gives_each_main_threads_totals_and_gzip_changes_nothing() {
    let sandbox = Sandbox::with_demo();
    let report = sandbox.write("packed", gzip(&std::fs::read(sandbox.path(RUN)).unwrap())).json(&["probe", RUN]);
    assert_eq!(
        json!([report["processes"][0]["name"], report["processes"][0]["main_thread"]["running_ns"]]),
        json!(["com.example.plume", 191_000_000])
    );
    assert_eq!(sandbox.json(&["probe", "packed"]), report);
}

#[test]
fn a_lock_row_names_its_owner_and_is_placed_in_the_checkout() {
    let report = Sandbox::with_demo().json(&["analyze", RUN]);
    assert_eq!(
        json!([
            report["toolchain"]["engine"],
            report["toolchain"]["source"],
            report["detectors"].as_array().unwrap().len()
        ]),
        json!(["builtin", null, 15])
    );
    let main = &rows(&report, "monitor_contention")[1];
    assert_eq!(
        json!([main["location"], main["total_ms"], each(&each(&main["code"], "place"), "line")]),
        json!(["main", 5624.0, [26, 13]])
    );
}

#[test]
fn a_contentions_frames_go_through_the_mapping() {
    let sandbox = Sandbox::with_demo();
    sandbox.write(
        "m.txt",
        "org.real.Mailbox -> com.example.plume.data.MailStore:\n    20:30:void store():120:130 -> saveAll\n",
    );
    assert_eq!(
        rows(&sandbox.json(&["analyze", RUN, "--mapping", "m.txt"]), "monitor_contention")[1]["code"][0]["frame"],
        "org.real.Mailbox.store(Mailbox.kt:126)"
    );
}

#[test]
fn data_that_was_not_recorded_is_not_silence() {
    let markdown = Sandbox::with_demo().out(&["analyze", RUN]);
    let (silent, unrecorded) =
        markdown.split_once("## Nothing found").unwrap().1.split_once("## What this trace does not say").unwrap();
    assert!(
        silent.contains("`gc_pressure`")
            && !silent.contains("composables")
            && unrecorded.contains("`composables` could not run")
    );
}

#[test]
fn the_config_sets_the_process_the_window_and_the_thresholds() {
    let sandbox = Sandbox::with_demo();
    let config = "project: {package: com.example.plume}\nscenario:\n  start: {name: activityResume}\n  end: {name: 'activity*'}\ndetectors:\n  binder_txn: {min_txn_ms: 15, name_glob: x}\n";
    let report = sandbox.write("defrost.yml", config).json(&["analyze", RUN]);
    assert_eq!(
        json!([report["window"]["duration_ms"], rows(&report, "binder_txn"), report["notes"]]),
        json!([5698.0, [], []])
    );
    assert_has(
        &sandbox.write("defrost.yml", config.replace("activityResume", "absent")).json(&["analyze", RUN])["notes"],
        &["The anchor absent is not in the trace"],
    );
    sandbox
        .write("defrost.yml", config.replace("15", "15ms"))
        .refuses(&["analyze", RUN], &["defrost.yml:6", "min_txn_ms"]);
    assert_has(sandbox.run(&["probe", RUN]).err, &["Going on without the config"]);
}

#[test]
fn what_the_built_in_engine_cannot_read_is_sent_to_the_other() {
    let sandbox = Sandbox::with_demo();
    sandbox
        .write("t.json", "{\"traceEvents\": []}")
        .refuses(&["analyze", "t.json"], &["t.json", "--engine trace-processor"]);
    sandbox.refuses(&["analyze", RUN, "--process", "nobody"], &["no process `nobody`", "com.example.plume (8120)"]);
}

#[test]
fn several_runs_give_medians_and_compare_moves_only_the_locks_rows() {
    let sandbox = Sandbox::with_demo();
    sandbox.out(&["demo", "--write", "changed", "--changed"]);
    let before = save_five_runs(&sandbox, ".", "before.json");
    let main = &rows(&before, "monitor_contention")[1];
    assert_eq!(
        json!([main["total_ms"], main["spread_ms"], main["runs"], rows(&before, "anr")[0]["runs"]]),
        json!([5184.0, [5094.0, 5624.0], 5, 1])
    );
    save_five_runs(&sandbox, "changed", "after.json");
    let changes = &sandbox.json(&["compare", "before.json", "after.json"])["changes"];
    assert_eq!(
        each(changes, "detector"),
        json!(["anr_risk", "monitor_contention", "monitor_contention", "main_thread_block"])
    );
    assert_eq!(
        json!([each(changes, "delta_ms"), changes[3]["location"]]),
        json!([[2400.0, 2400.0, 2400.0, 2400.0], "Lock contention on a monitor lock (owner tid: #)"])
    );
    let gate = |before, after| sandbox.run(&["compare", before, after, "--fail-on-regression"]).exit;
    assert_eq!(
        [gate("before.json", "after.json"), gate("after.json", "before.json"), gate("before.json", "before.json")],
        [1, 0, 0]
    );
    sandbox.refuses(&["compare", "before.json", RUN], &["no saved trace report"]);
}

#[test]
fn a_report_saved_with_schema_1_still_compares() {
    let saved = fixture("reports/analyze-schema-1.json");
    assert_eq!(Sandbox::new().json(&["compare", &saved, &saved])["unchanged"], 11);
}

#[test]
fn version_names_the_pin_and_a_failed_download_leaves_nothing() {
    let sandbox = Sandbox::with_demo();
    assert_has(sandbox.out(&["--version"]), &["trace_processor v56.1"]);
    let run =
        Run::of(sandbox.command(&["query", RUN, "SELECT 1"]).env("DEFROST_TP_MIRROR", serve_once("404 Not Found")));
    assert_eq!(run.exit, 2);
    assert_has(
        run.err,
        &["downloading trace_processor v56.1 once", "could not be downloaded", "404", "HTTPS_PROXY", "--tp-binary"],
    );
    assert!(!sandbox.home().join(".local/share/perfetto").exists());
}

#[test]
fn the_binary_is_the_flags_then_local_ymls_then_the_projects_each_from_its_own_folder() {
    let sandbox = Sandbox::with_demo();
    let analyze = ["analyze", RUN, "-c", "conf/defrost.yml"];
    sandbox
        .write("conf/defrost.yml", "toolchain: {tp_binary: shared}")
        .refuses(&analyze, &["conf", "shared", "in defrost.yml"]);
    sandbox
        .write("conf/local.yml", "toolchain: {tp_binary: ~/mine}")
        .refuses(&analyze, &["home", "mine", "in local.yml"]);
    sandbox.refuses(&[&["--tp-binary", "flagged"], &analyze[..]].concat(), &["flagged", "--tp-binary names it"]);
    assert_eq!(sandbox.json(&[&analyze[..], &["--engine", "builtin"]].concat())["toolchain"]["engine"], "builtin");
}

#[cfg(unix)]
mod child {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    use super::*;

    fn with_engine(script: &str) -> Sandbox {
        let sandbox = Sandbox::with_demo();
        // Another test's fork could still hold a file that this process wrote open, and it could then not be run.
        std::process::Command::new("cp")
            .args([sandbox.write("text", format!("#!/bin/sh\n{script}\n")).path("text"), sandbox.path("engine")])
            .status()
            .unwrap();
        std::fs::set_permissions(sandbox.path("engine"), PermissionsExt::from_mode(0o755)).unwrap();
        sandbox
    }

    #[test]
    fn a_crash_is_one_clear_error() {
        with_engine("echo 'out of memory' >&2; exit 3")
            .refuses(&["probe", RUN, "--tp-binary", "engine"], &["engine", "stopped", "out of memory"]);
    }

    #[test]
    fn a_busy_engine_does_not_outlive_us_even_when_we_are_killed() {
        let sandbox = with_engine("head -c 1 >/dev/null; exec 3>out; echo >&3; exec sleep 600");
        std::process::Command::new("mkfifo").arg(sandbox.path("out")).status().unwrap();
        let mut defrost = sandbox.command(&["probe", RUN, "--tp-binary", "engine"]).spawn().unwrap();
        let mut held = std::fs::File::open(sandbox.path("out")).unwrap();
        std::io::Read::read_exact(&mut held, &mut [0]).unwrap();
        defrost.kill().and_then(|()| defrost.wait()).unwrap();
        // The pipe ends only when its writer, the engine, has gone.
        let (sender, ended) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(std::io::copy(&mut held, &mut std::io::sink()).is_ok()));
        assert_eq!(ended.recv_timeout(Duration::from_secs(60)), Ok(true));
    }
}

#[test]
fn the_verdict_is_the_stall_with_its_chain_and_probe_lists_the_anr() {
    let sandbox = Sandbox::with_demo();
    let report = sandbox.json(&["analyze", RUN]);
    assert_eq!(each(&report["findings"], "kind"), json!(["anr", "jank"]));
    assert_eq!(each(&report["verdict"]["chain"], "thread"), json!(["main", "mail-sync", "indexer"]));
    assert_eq!(each(&sandbox.json(&["probe", RUN])["anrs"], "process"), json!(["com.example.plume"]));
}

#[test]
fn a_slice_leads_to_the_line_that_began_it() {
    let sandbox = Sandbox::with_demo();
    sandbox.write("app/src/main/kotlin/Index.kt", "fun compact() {\n    trace(\"optimize\") { merge() }\n}\n");
    let code = sandbox.json(&["analyze", RUN])["verdict"]["chain"][2]["code"][0].clone();
    assert_eq!(
        json!([code["role"], code["place"]["path"], code["place"]["line"]]),
        json!(["section", "app/src/main/kotlin/Index.kt", 2])
    );
    assert_has(sandbox.out(&["export", RUN]), &["trace(\"optimize\") { merge() }"]);
}

#[test]
fn names_are_counted_without_their_ids_and_say_who_sees_them() {
    let sandbox = Sandbox::with_demo();
    let names = |pattern| sandbox.json(&["names", RUN, pattern])["names"].clone();
    let frames = names("doframe");
    assert_eq!(json!([each(&frames, "count"), frames[0]["threads"]]), json!([[12], ["main"]]));
    assert_has(&frames[0]["detectors"], &["main_thread_block"]);
    assert_eq!(each(&names("Search*"), "detectors"), json!([[]]));
    assert_eq!(names("nothing such"), json!([]));
}

#[test]
fn calibrated_thresholds_load_as_config_and_silence_those_runs_but_never_the_stall() {
    let sandbox = Sandbox::with_demo();
    let runs = ["evidence/run-3.perfetto-trace", "evidence/run-4.perfetto-trace"];
    let proposed = sandbox.run(&["calibrate", runs[0], runs[1]]);
    assert_has(&proposed.err, &["not healthy"]);
    assert!(!proposed.out.contains("anr_risk:"));
    let counts = |report: Value| {
        ["monitor_contention", "io_wait", "anr_risk"].map(|id| rows(&report, id).as_array().unwrap().len().min(1))
    };
    assert_eq!(counts(sandbox.json(&["analyze", runs[0], runs[1]])), [1, 1, 1]);
    sandbox.write("local.yml", &proposed.out);
    assert_eq!(counts(sandbox.json(&["analyze", runs[0], runs[1]])), [0, 0, 1]);
}
