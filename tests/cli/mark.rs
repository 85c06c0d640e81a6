use serde_json::json;

use crate::support::*;

const INDEX: &str = "app/src/main/kotlin/com/example/plume/data/SearchIndex.kt";
const PLAN: &[&str] = &["mark", "--from-anr", "evidence/anr.txt"];
const APPLY: &[&str] = &["mark", "--from-anr", "evidence/anr.txt", "--apply"];

#[test]
fn the_plan_lists_every_frame_of_main_and_the_holders_and_changes_nothing() {
    let sandbox = Sandbox::with_demo();
    let before = sandbox.read(INDEX);
    assert_eq!(
        each(&sandbox.json(PLAN)["proposals"], "applicable"),
        json!([true, true, true, true, true, true, true, false])
    );
    assert_eq!(sandbox.read(INDEX), before);
}

#[test]
fn an_edited_marker_is_listed_and_left() {
    let sandbox = Sandbox::with_demo();
    sandbox.out(APPLY);
    sandbox.write(INDEX, sandbox.read(INDEX).replace("SearchIndex.rebuild\"", "mine\""));
    assert_eq!(sandbox.json(&["mark", "--remove"])["edited"], json!([format!("{INDEX}:17")]));
    assert_eq!(sandbox.read(INDEX).matches("defrost:mark").count(), 1);
}

#[test]
fn a_frame_outside_the_allowed_folders_or_with_a_rival_is_a_refused_row() {
    let sandbox = Sandbox::with_demo();
    sandbox.write("defrost.yml", "instrumentation:\n  allowed: [\"*/src/*/kotlin/com/example/plume/data\"]\n");
    sandbox.write(&INDEX.replace("/main/", "/debug/"), sandbox.read(INDEX));
    let proposals = &sandbox.json(PLAN)["proposals"];
    assert_has(&proposals[1]["reason"], &["instrumentation.allowed"]);
    assert_has(&proposals[3]["reason"], &["not placed for certain", "src/debug"]);
    assert_eq!(proposals[4]["section"], "defrost MailStore.saveAll");
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_out_of_the_root() {
    let sandbox = Sandbox::with_demo();
    let outside = sandbox.path("../SearchIndex.kt");
    std::fs::rename(sandbox.path(INDEX), &outside).unwrap();
    std::os::unix::fs::symlink(&outside, sandbox.path(INDEX)).unwrap();
    assert_has(sandbox.out(APPLY), &["outside the root"]);
    assert!(!text_of(outside).contains("defrost:mark"));
}

#[test]
fn a_hard_link_stays_one_file() {
    let sandbox = Sandbox::with_demo();
    let before = sandbox.read(INDEX);
    std::fs::hard_link(sandbox.path(INDEX), sandbox.path("twin")).unwrap();
    sandbox.out(APPLY);
    assert!(sandbox.read("twin").contains("defrost:mark"));
    sandbox.out(&["mark", "--remove"]);
    assert_eq!([sandbox.read("twin"), sandbox.read(INDEX)], [before.as_str(); 2]);
}

#[cfg(unix)]
#[test]
fn markers_behind_a_link_are_removed_inside_the_root_and_fail_the_run_outside_it() {
    for (target, exit) in [("ignored/Index.kt", 0), ("../Index.kt", 1)] {
        let sandbox = Sandbox::with_demo();
        sandbox.out(APPLY);
        sandbox.write(".gitignore", "ignored/").write(target, sandbox.read(INDEX));
        std::fs::remove_file(sandbox.path(INDEX)).unwrap();
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path(INDEX)).unwrap();
        let run = sandbox.run(&["mark", "--remove"]);
        assert_eq!((run.exit, sandbox.read(target).contains("defrost:mark")), (exit, exit == 1));
        assert_has(run.out, &[INDEX]);
    }
}

#[test]
fn a_module_without_android_is_refused() {
    let sandbox = Sandbox::with_demo();
    sandbox.write("app/build.gradle.kts", "plugins { kotlin(\"jvm\") }");
    sandbox.write(INDEX, sandbox.read(INDEX).replace("import android.", "import other."));
    assert_has(&sandbox.json(PLAN)["proposals"][3]["reason"], &["app/build.gradle.kts", "would not compile"]);
    sandbox.write("app/src/main/AndroidManifest.xml", "<manifest/>");
    assert_eq!(sandbox.json(PLAN)["proposals"][3]["applicable"], true);
}
