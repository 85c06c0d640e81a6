use serde_json::{Value, json};

use crate::support::*;

/// The report on a busy main thread, in a checkout of files that each declare a package.
fn report(frames: &[&str], files: &[(&str, &str)]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", dump(&[thread("main", 1, "Runnable", frames)])).write(".gitignore", "build/\n");
    for (path, package) in files {
        sandbox.write(path, format!("package {package};\n"));
    }
    sandbox.json(&["anr", "a.txt"])
}

#[test]
fn the_folder_must_end_in_the_frames_package() {
    let files = [("x/com/app/all/Mapper.java", "com.app.all"), ("y/com/app/a/Mapper.java", "com.app.a")];
    let place = &report(&["com.app.a.Mapper.map"], &files)["places"][0];
    assert_eq!(json!([place["path"], place["line"], place["rivals"]]), json!(["y/com/app/a/Mapper.java", 10, []]));
}

#[test]
fn the_only_file_of_that_name_is_no_guess_whatever_its_folder() {
    assert_eq!(
        each(&report(&["com.app.a.Mapper.map"], &[("odd/Mapper.java", "com.app.a")])["places"], "rivals"),
        json!([[]])
    );
}

#[test]
fn files_that_fit_equally_are_named_as_rivals() {
    let files = [("src/debug/com/app/Log.java", "com.app"), ("src/release/com/app/Log.java", "com.app")];
    assert_eq!(report(&["com.app.Log.w"], &files)["places"][0]["rivals"], json!(["src/release/com/app/Log.java"]));
}

#[test]
fn ignored_files_are_no_rivals() {
    let files = [("build/com/app/Log.java", "com.app"), ("src/com/app/Log.java", "com.app")];
    assert_eq!(report(&["com.app.Log.w"], &files)["places"][0]["rivals"], json!([]));
}

#[test]
fn a_package_that_the_checkout_does_not_declare_is_a_librarys_and_is_not_missed() {
    let frames = ["org.unheard.Thing.run", "net.ours.Store.save", "com.app.Gone.run"];
    assert_eq!(report(&frames, &[])["main"]["nearest"], 0);
    let placed = report(&frames, &[("net/ours/Store.java", "net.ours"), ("net/ours/Thing.java", "net.ours")]);
    assert_eq!(
        json!([placed["main"]["nearest"], each(&placed["places"], "path")]),
        json!([1, ["net/ours/Store.java"]])
    );
    assert_eq!(placed["unplaced"], json!(["com.app.Gone.run(Gone.java:10)"]));
}

#[test]
fn a_test_stub_does_not_make_the_platform_the_apps() {
    let files = [("test/android/util/Log.java", "android.util"), ("com/app/A.java", "com.app")];
    assert_eq!(
        each(&report(&["android.util.Log.w", "com.app.A.a"], &files)["places"], "path"),
        json!(["com/app/A.java"])
    );
}

#[test]
fn another_projects_checkout_disowns_nothing_and_is_said_to_be_another() {
    let report = report(&["net.ours.Store.save"], &[("org/other/Store.java", "org.other")]);
    assert_eq!(json!([report["app_frames"], report["places"]]), json!([true, []]));
    assert_has(&report["limits"], &["not this app's"]);
}

#[test]
fn a_librarys_own_checkout_makes_its_packages_the_projects() {
    let files = [("io/sentry/Hub.java", "io.sentry"), ("io/sentry/cache/Disk.java", "io.sentry.cache")];
    let frames = ["okhttp3.Call.execute", "io.sentry.Gone.send", "io.sentry.Hub.flush", "org.shop.Cart.pay"];
    let report = report(&frames, &files);
    assert_eq!(each(&report["places"], "path"), json!(["io/sentry/Hub.java"]));
    assert_eq!(
        json!([report["main"]["nearest"], report["unplaced"]]),
        json!([1, ["io.sentry.Gone.send(Gone.java:10)"]])
    );
}

#[test]
fn one_class_in_a_librarys_package_does_not_make_the_library_the_apps() {
    let files = [("androidx/list/Shim.java", "androidx.list"), ("com/app/A.java", "com.app")];
    let report = report(&["androidx.list.Recycler.fill", "androidx.list.Shim.call", "com.app.A.a"], &files);
    assert_eq!(json!([report["main"]["nearest"], report["unplaced"]]), json!([1, []]));
}

#[test]
fn a_file_is_found_in_another_package_or_language_but_a_mere_namesake_is_not() {
    let sandbox = Sandbox::new();
    let frames = ["net.ours.db.Store.save(Store.kt:3)", "net.ours.ui.List.show", "org.theirs.Store.save(Store.kt:3)"];
    sandbox.write("a.txt", dump(&[thread("main", 1, "Runnable", &frames)]));
    sandbox.write("Store.kt", "package net.ours.data\nclass Store {\n fun save() = 1\n}\n");
    sandbox.write("List.kt", "package net.ours.ui\nclass List {\n fun show() = 1\n}\n");
    let places = &sandbox.json(&["anr", "a.txt"])["places"];
    assert_eq!(each(places, "path"), json!(["Store.kt", "List.kt"]));
    assert_eq!(json!([each(places, "moved"), each(places, "stale")]), json!([[true, false], [false, true]]));
    assert_has(sandbox.out(&["anr", "a.txt"]), &["a guess: the file has moved"]);
}

#[test]
fn a_file_of_the_other_language_in_the_frames_package_beats_a_namesake_elsewhere() {
    let files = [("a/Home.java", "com.app.old"), ("b/Home.kt", "com.app.ui")];
    let place = &report(&["com.app.ui.Home.show"], &files)["places"][0];
    assert_eq!(json!([place["path"], place["moved"]]), json!(["b/Home.kt", false]));
}
