//! Sources read at the build's commit, in repositories that these tests make.

use serde_json::{Value, json};

use crate::support::*;

pub const STORE: &str = "app/src/com/app/Store.kt";
pub const BUILT: &str = "package com.app

class Store {
    fun save() {
        prepare()
        Thread.sleep(9000)
    }

    fun prepare() {
        check()
    }
}
";
const FRAMES: [&str; 2] = ["java.lang.Thread.sleep(Native method)", "com.app.Store.save(Store.kt:6)"];

fn report(header: &str) -> String {
    format!("Process: com.app\n{header}\n\n{}", dump(&[thread("main", 1, "Sleeping", &FRAMES)]))
}

/// `v1.0` has the report's line. At HEAD, a new function stands on it, and the line is number 10.
pub fn released() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(STORE, BUILT).write("anr.txt", report("Version: 1.0 (10)")).write(".gitignore", "*.txt");
    sandbox.git("init -q");
    sandbox.commit("Ada", "Save-slowly");
    sandbox.git("-c user.name=a -c user.email=a@example.com tag -a v1.0 -m 1.0");
    sandbox.write(
        STORE,
        BUILT.replace("{\n    fun save", "{\n    fun load() {\n        a()\n        b()\n    }\n    fun save"),
    );
    sandbox.commit("Bo", "Add-load");
    sandbox.git("remote add origin git@github.com-work:o/r.git");
    sandbox
}

fn anr(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.json(&[&["anr", "anr.txt"], flags].concat())
}

fn keys(object: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| object[name].clone()).collect()
}

#[test]
fn the_versions_tag_is_read_without_touching_the_working_tree() {
    let sandbox = released();
    sandbox.write(STORE, format!("// mine\n{}", sandbox.read(STORE)));
    let before = sandbox.read(STORE);
    let tagged = sandbox.git("rev-parse v1.0^{commit}");
    let report = anr(&sandbox, &[]);
    assert_eq!(report["revision"], json!({"commit": tagged, "chosen_by": "tag", "name": "v1.0"}));
    let place = &report["places"][0];
    assert_eq!(keys(place, &["line", "stale", "commit"]), json!([6, false, tagged]));
    assert_eq!(place["now"], json!({"path": STORE, "line": 11, "is_guess": false}));
    let blame = json!({"commit": tagged, "author": "Ada", "date": "2026-03-01", "subject": "Save-slowly"});
    assert_eq!(place["blame"], blame);
    assert_eq!(anr(&sandbox, &["--no-blame"])["places"][0]["blame"], Value::Null);
    let link = format!("(https://github.com/o/r/blob/{tagged}/{STORE}#L6)");
    let words = ["the tag of the report's version", &link, ">    6          Thread.sleep", "now at line 11", "`Ada`"];
    assert_has(sandbox.out(&["export", "anr.txt"]), &words);
    assert_eq!(sandbox.read(STORE), before);
}

#[test]
fn the_flag_goes_before_the_reports_commit_and_that_before_the_tag() {
    let sandbox = released();
    let head = sandbox.git("rev-parse HEAD");
    let info =
        format!("repositories {{\n  system: GIT\n  local_root_path: \"$PROJECT_DIR\"\n  revision: \"{head}\"\n}}\n");
    let plain = report("Version: 1.0");
    let forms = [
        format!("{info}{plain}").into_bytes(),
        format!("{plain}{info}").into_bytes(),
        report(&format!("Version: 1.0\nCommit: {head}")).into_bytes(),
        report(&format!("Version: 1.0 ({head})")).into_bytes(),
        json!({"reportText": plain, "vcsInformation": info}).to_string().into_bytes(),
        zip(&[("a.textproto", &info), ("b.txt", &plain)]),
    ];
    for (number, form) in forms.iter().enumerate() {
        let report = anr(sandbox.write("anr.txt", form), &[]);
        assert_eq!(keys(&report["revision"], &["commit", "chosen_by"]), json!([head, "report"]), "{number}");
        assert_eq!(report["unread_lines"], 0, "{number}");
    }
    assert_eq!(
        keys(&anr(&sandbox, &["--rev", "HEAD~1"])["revision"], &["chosen_by", "name"]),
        json!(["rev", "HEAD~1"])
    );
    assert_eq!(anr(&sandbox, &["--working-tree"])["revision"], Value::Null);
}

#[test]
fn a_commit_that_the_clone_lacks_comes_with_the_way_to_fetch_it() {
    let sandbox = released();
    let absent = "ab".repeat(20);
    for command in ["anr", "group", "export"] {
        sandbox.refuses(&[command, "anr.txt", "--rev", &absent], &[&absent, "git fetch"]);
    }
    sandbox.refuses(&["anr", "anr.txt", "--rev=--output=x"], &["no commit"]);
    let stated = anr(sandbox.write("anr.txt", report(&format!("Version: 1.0\nCommit: {absent}"))), &[]);
    assert_has(&stated["limits"], &[&format!("git fetch origin {absent}")]);
    assert_eq!(stated["revision"]["chosen_by"], "tag");
    assert_has(&anr(sandbox.write("anr.txt", report("Version: 2.0")), &[])["limits"], &["git fetch --tags"]);
    assert_has(&anr(sandbox.write("anr.txt", report("")), &[])["limits"], &["states no version", "--rev"]);
    Sandbox::new().write("anr.txt", report("")).refuses(&["anr", "anr.txt", "--rev", "v1"], &["no git repository"]);
}

#[test]
fn two_tags_that_differ_choose_nothing_until_the_config_says_which() {
    let sandbox = released();
    sandbox.git("tag release/1.0");
    let report = anr(&sandbox, &[]);
    assert_eq!(report["revision"], Value::Null);
    assert_has(&report["limits"], &["release/1.0", "v1.0", "differ"]);
    sandbox.write("defrost.yml", "project:\n  tag: v{version}\n");
    assert_eq!(anr(&sandbox, &[])["revision"]["name"], "v1.0");
}

#[test]
fn a_line_that_has_drifted_is_stale_and_is_neither_quoted_linked_nor_blamed() {
    let sandbox = released();
    sandbox.git("tag -d v1.0");
    let place = &anr(&sandbox, &[])["places"][0];
    assert_eq!(keys(place, &["line", "stale", "function_line", "blame"]), json!([6, true, 10, null]));
    let ticket = sandbox.out(&["export", "anr.txt"]);
    assert_has(&ticket, &["probably not what was built", "stale: line 6", "?   10          Thread.sleep"]);
    assert!(!ticket.contains("stands at") && !ticket.contains("https://"), "{ticket}");
}

#[test]
fn the_working_trees_line_is_blamed_through_changes_above_it_but_not_once_it_is_changed() {
    let sandbox = released();
    sandbox.write(STORE, BUILT);
    assert_eq!(anr(&sandbox, &["--working-tree"])["places"][0]["blame"]["author"], "Ada");
    sandbox.write(STORE, BUILT.replace("9000", "1"));
    assert_eq!(anr(&sandbox, &["--working-tree"])["places"][0]["blame"], Value::Null);
}

#[test]
fn a_shallow_clone_blames_nobody_and_a_partial_one_says_how_to_get_the_files() {
    let sandbox = released();
    sandbox.git("config uploadpack.allowFilter true");
    sandbox.git("clone -q --no-local --depth 1 --branch v1.0 . shallow");
    let shallow = anr(&sandbox, &["--root", "shallow"]);
    assert_eq!(keys(&shallow["places"][0], &["stale", "blame"]), json!([false, null]));
    sandbox.git("clone -q --no-local --filter=blob:none . partial");
    let partial = anr(&sandbox, &["--root", "partial"]);
    assert_eq!(partial["revision"], Value::Null);
    assert_has(&partial["limits"], &["partial clone", "git diff --stat"]);
}

#[test]
fn a_root_below_the_top_and_a_submodule_are_read_at_their_commits() {
    let sandbox = released();
    let below = anr(&sandbox, &["--root", "app"]);
    assert_eq!(keys(&below["places"][0], &["path", "stale"]), json!(["src/com/app/Store.kt", false]));
    let fenced =
        Run::of(sandbox.command(&["anr", "anr.txt", "--root", "app"]).env("GIT_CEILING_DIRECTORIES", sandbox.path("")));
    assert_has(fenced.out, &["stale"]);
    let outer = Sandbox::new();
    outer.git("init -q");
    outer.git(&format!("-c protocol.file.allow=always submodule add -q {} lib", sandbox.path("").display()));
    outer.git("-C lib checkout -q v1.0");
    outer.commit("Cy", "Use-lib");
    outer.git("tag 1.0");
    outer.git("-C lib checkout -q -");
    let place = &anr(outer.write("anr.txt", report("Version: 1.0")), &[])["places"][0];
    assert_eq!(json!([place["stale"], place["now"]["line"], place["blame"]["author"]]), json!([false, 10, "Ada"]));
}

#[test]
fn a_file_that_moved_since_is_followed_and_owned_by_its_present_team() {
    let sandbox = released();
    let moved = "data/src/com/app/data/Store.kt";
    sandbox.write(moved, sandbox.read(STORE).replace("com.app", "com.app.data"));
    std::fs::remove_file(sandbox.path(STORE)).unwrap();
    sandbox.write(".github/CODEOWNERS", "* @o/all\n/data/ @o/storage dev@example.com\n");
    let then = &anr(&sandbox, &[])["places"][0];
    assert_eq!(json!([then["path"], then["moved"], then["now"]["path"]]), json!([STORE, false, moved]));
    assert_eq!(then["owners"], json!(["@o/storage", "dev@example.com"]));
    let now = &anr(&sandbox, &["--working-tree"])["places"][0];
    assert_eq!(keys(now, &["path", "moved"]), json!([moved, true]));
    assert_has(sandbox.out(&["export", "anr.txt"]), &["Owned by `@o/storage` and `dev@example.com`."]);
}

#[test]
fn each_group_has_its_line_at_its_own_version_with_blame_and_owners() {
    let sandbox = released();
    sandbox.git("tag v2.0");
    let newer = report("Version: 2.0").replace("save(Store.kt:6)", "load(Store.kt:5)");
    sandbox.write("newer.txt", newer).write("CODEOWNERS", "*.kt @o/storage");
    let groups = &sandbox.json(&["group", "anr.txt", "newer.txt"])["groups"];
    let mut authors: Vec<_> = [0, 1].map(|at| groups[at]["place"]["blame"]["author"].to_string()).into();
    authors.sort();
    assert_eq!(authors, ["\"Ada\"", "\"Bo\""]);
    assert_eq!(each(groups, "owners"), json!([["@o/storage"], ["@o/storage"]]));
    let mut piped = sandbox.command(&["group", "-"]);
    let piped = Run::of(piped.stdin(std::fs::File::open(sandbox.path("anr.txt")).unwrap()));
    assert_has(piped.out, &["Owned by `@o/storage`"]);
}

#[test]
fn mark_edits_the_working_tree_where_the_function_is_now() {
    for flags in [&[][..], &["--working-tree"]] {
        let sandbox = released();
        sandbox.out(&[&["mark", "--from-anr", "anr.txt", "--apply"], flags].concat());
        assert_has(
            sandbox.read(STORE),
            &["fun save() {\n        android.os.Trace.beginSection(\"defrost Store.save\")"],
        );
    }
}

#[test]
fn another_projects_tag_of_the_same_version_is_not_taken() {
    let sandbox = released();
    let report = anr(
        sandbox.write("anr.txt", report("Version: 1.0").replace("com.app", "org.other").replace("Store", "Cart")),
        &[],
    );
    assert_eq!(keys(&report, &["revision", "places"]), json!([null, []]));
}

#[test]
fn heap_holders_and_trace_rows_are_placed_at_the_commit_too() {
    let sandbox = Sandbox::with_demo();
    sandbox.git("init -q");
    sandbox.commit("Ada", "Start");
    for file in ["sync/SyncEvents.kt", "data/MailStore.kt", "data/SearchIndex.kt"] {
        let path = format!("app/src/main/kotlin/com/example/plume/{file}");
        sandbox.write(&path, format!("{}{}", "\n".repeat(40), sandbox.read(&path)));
    }
    let leaks = sandbox.json(&["leaks", "evidence", "--rev", "HEAD"]);
    let held = &leaks["suspects"][0]["place"];
    assert_eq!(json!([held["line"], held["now"]["line"], held["blame"]["author"]]), json!([9, 49, "Ada"]));
    let waiter = |flags: &[&str]| {
        let report = sandbox.json(&[&["analyze", "evidence/run-1.perfetto-trace"], flags].concat());
        let detectors = report["detectors"].as_array().unwrap();
        let locks = detectors.iter().find(|detector| detector["id"] == "monitor_contention").unwrap();
        locks["rows"][0]["code"][0]["place"].clone()
    };
    assert_eq!(waiter(&[])["stale"], true);
    let built = waiter(&["--rev", "HEAD"]);
    assert_eq!(json!([built["stale"], built["blame"]["author"]]), json!([false, "Ada"]));
}
