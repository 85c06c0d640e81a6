//! The Trace view, on the doctor's scenes.

use super::driver::Driver;
use crate::doctor::scenes;
use crate::trace::synthetic::{TraceBuilder, ns};

fn scene(name: &str) -> Driver {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scenes.perfetto-trace");
    std::fs::write(&path, scenes::trace()).unwrap();
    let source = "package com.example\n\nfun load() {\n    trace(\"decodeFeed\") { parse(feed) }\n}\n";
    std::fs::write(folder.path().join("Feed.kt"), source).unwrap();
    let mut driver = Driver::start(folder, &[path], 160, 45);
    driver.press("p").shows(&["Which process"]).paste(&scenes::app(name)).press("enter").lacks("Which process");
    driver
}

#[test]
fn a_stall_opens_with_its_chain_and_a_lane_for_each_thread_in_it() {
    let mut driver = scene("chained");
    driver.shows(&["└ binder:1377_2 of system_server", "└ PackageManager of system_server", "▏writeSettings"]);
    insta::assert_snapshot!(driver.text());
}

#[test]
fn a_launch_with_no_stall_has_advice_for_its_largest_parts() {
    scene("cold").shows(&["The cold start took 90 ms", "What to try", "Keep the Activity's onCreate"]);
}

#[test]
fn with_no_checkout_a_stall_still_names_the_apps_callback() {
    let mut trace = TraceBuilder::new();
    trace.process(500, "androidx.sample.app").slice(500, 0.0..400.0, "performResume:androidx.sample.app.Inbox");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, trace.finish(false)).unwrap();
    Driver::open(&[file.path().to_owned()], 80, 24).shows(&["Line to change  Inbox.onResume"]);
}

#[test]
fn a_stall_in_a_section_opens_on_the_line_that_began_it() {
    scene("chatty").shows(&["465 ms in decodeFeed", "Feed.kt", "parse(feed)"]);
}

#[test]
fn a_frozen_frame_has_a_lane_and_the_thread_that_held_it_up() {
    scene("frozen").shows(&["A frame froze for 900 ms", "  frames ", "▏Texture upload"]);
}

#[test]
fn a_search_in_the_timeline_goes_to_a_match_outside_the_view() {
    let mut driver = scene("frozen");
    let range = |driver: &Driver| driver.app.state.here.subject.viewport.range;
    let frozen = range(&driver);
    let first_frame = ns(1.0) as i64;
    assert!(!frozen.contains(first_frame));
    driver.press("2 /").paste("doFrame").press("enter");
    let mut seen = vec![range(&driver)];
    for _ in 0..2 {
        seen.push(range(driver.press("n")));
    }
    assert!(seen.iter().any(|range| range.contains(first_frame)), "{seen:?}");
}

#[test]
fn with_no_obvious_process_it_opens_on_a_picker() {
    let mut trace = TraceBuilder::new();
    trace.process(500, "com.example.mail").slice(500, 0.0..200.0, "sync");
    trace.process(600, "com.example.maps").slice(600, 0.0..300.0, "route");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, trace.finish(false)).unwrap();
    let mut driver = Driver::open(&[file.path().to_owned()], 160, 45);
    driver.shows(&["Which process", "com.example.mail", "com.example.maps"]);
    driver.paste("maps").press("enter").shows(&["300 ms in route"]).lacks("Which process");
}
