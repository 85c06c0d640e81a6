//! Large inputs give answers that grow with them, and no faster.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_side_waiters_chain_refers_to_the_long_one_and_keeps_its_root() {
    let blocked = |name: &str, tid: u32, holder: u32| {
        let note = format!("- waiting to lock <0x{holder:08x}> (a a.b.L) held by thread {holder}");
        thread(name, tid, "Blocked", &["a.b.C.run", &note])
    };
    let mut threads = vec![blocked("main", 1, 2), thread("root", 50, "Runnable", &["a.b.C.run"])];
    for tid in 2..50 {
        threads.extend([blocked(&format!("link {tid}"), tid, tid + 1), blocked("side", 100 + tid, tid + 1)]);
    }
    let report = anr(&dump(&threads));
    let shape = |chain: &Value| {
        json!([chain["holders"].as_array().unwrap().len(), chain["root"]["name"], chain["continues_in"]])
    };
    let shapes = [0, 1, 48].map(|at| shape(&report["chains"][at]));
    assert_eq!(shapes, [json!([49, "root", null]), json!([8, "root", 0]), json!([1, "root", null])]);
}

#[test]
fn among_many_files_of_one_name_the_package_decides_and_the_rest_are_counted() {
    let sandbox = Sandbox::new();
    for module in 0..30 {
        sandbox.write(&format!("m{module}/com/app/same/Utils.kt"), "package com.app.same");
        sandbox.write(&format!("n{module}/Utils.kt"), format!("package com.app.n{module}"));
    }
    let frames = ["com.app.n7.UtilsKt.a(Utils.kt:1)", "com.app.same.UtilsKt.b(Utils.kt:1)"];
    sandbox.write("anr.txt", dump(&[thread("main", 1, "Runnable", &frames)]));
    assert_has(sandbox.out(&["anr", "anr.txt"]), &["n7/Utils.kt:1", "and 26 more"]);
}

#[test]
fn a_row_that_an_older_report_cut_off_does_not_appear() {
    let saved = |has_all_rows: bool, last: &str, last_ms: f64| {
        let row = |name: String, ms: f64| json!({"location": name, "total_ms": ms, "runs": 2, "spread_ms": [ms, ms]});
        let rows: Vec<_> = (0..19).map(|at| row(at.to_string(), 100.0)).chain([row(last.into(), last_ms)]).collect();
        let detector = json!({"id": "main_thread_block", "recorded": true, "thresholds": {}, "rows": rows});
        let mut report =
            json!({"schema": 1, "traces": ["a", "b"], "process": "p", "toolchain": {}, "detectors": [detector]});
        if has_all_rows {
            report["has_all_rows"] = true.into();
        }
        report.to_string()
    };
    for (has_all_rows, new_ms, regressions) in [(false, 50.0, 0), (false, 90.0, 1), (true, 50.0, 1)] {
        let sandbox = Sandbox::new();
        sandbox.write("before", saved(has_all_rows, "old", 50.2)).write("after", saved(true, "new", new_ms));
        assert_eq!(sandbox.json(&["compare", "before", "after"])["regressions"], regressions);
    }
}
