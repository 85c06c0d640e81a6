//! Evidence that is added while the workbench runs, and notes that an earlier release wrote.

use std::path::PathBuf;

use super::driver::Driver;
use crate::tui::panes::{Pane, View};

/// The demo's checkout, open on these of its files.
fn demo_with(files: &[&str], prepare: impl Fn(&std::path::Path)) -> Driver {
    let folder = tempfile::tempdir().unwrap();
    crate::demo::refresh(folder.path()).unwrap();
    prepare(folder.path());
    let paths: Vec<PathBuf> = files.iter().map(|file| folder.path().join(file)).collect();
    Driver::start(folder, &paths, 160, 45)
}

fn add<'a>(driver: &'a mut Driver, file: &str, bytes: &[u8]) -> &'a mut Driver {
    let path = driver.folder.path().join(file);
    std::fs::write(&path, bytes).unwrap();
    driver.press("o").paste(path.to_str().unwrap()).press("enter")
}

fn selected_text(driver: &Driver, pane: Pane) -> String {
    driver.app.state.selected(pane).unwrap().cells.last().unwrap().text.plain()
}

const DUMPS: [&str; 3] = ["evidence/heap-1.hprof", "evidence/heap-2.hprof", "evidence/heap-3.hprof"];

#[test]
fn a_fourth_dump_does_not_read_the_first_three_again_and_the_user_keeps_their_place() {
    let mut demo = demo_with(&DUMPS, |_| {});
    demo.press("1 m 2 /").paste("Contact").press("enter 3");
    let place = |demo: &Driver| {
        let here = &demo.app.state.here;
        (here.view, here.focus, selected_text(demo, Pane::Classes), selected_text(demo, Pane::Holders))
    };
    let before = place(&demo);
    assert!(before.3.contains("Contacts.cache"), "{before:?}");
    for dump in DUMPS {
        std::fs::remove_file(demo.folder.path().join(dump)).unwrap();
    }
    add(&mut demo, "heap-4.hprof", &crate::demo::heap_dump(3)).shows(&["over 4 dumps", "2 → 20", "★● leak"]);
    assert_eq!(demo.app.state.investigation.problems, []);
    assert_eq!(place(&demo), before);
}

#[test]
fn a_series_that_grew_one_dump_at_a_time_is_the_series_that_was_opened_whole() {
    let json = |driver: &Driver| {
        let investigation = &driver.app.state.investigation;
        let heap = investigation.heap.as_ref().unwrap();
        serde_json::json!([heap.classes, investigation.leaks.as_ref().unwrap().report.suspects])
    };
    let mut grown = demo_with(&DUMPS[..1], |_| {});
    grown.view(View::Objects).press("enter");
    add(&mut grown, "b", &crate::demo::heap_dump(1));
    add(&mut grown, "c", &crate::demo::heap_dump(2)).shows(&["the GC roots"]);
    assert_eq!(json(&grown), json(&demo_with(&DUMPS, |_| {})));
}

#[test]
fn an_added_trace_or_dump_leaves_the_thread_the_finding_and_the_timeline_where_they_were() {
    let mut demo = demo_with(&["evidence/anr.txt", "evidence/run-1.perfetto-trace"], |_| {});
    demo.view(View::Trace).press("2 + l").view(View::Freeze).press("3 j 4 j");
    let place = |demo: &Driver| {
        let state = &demo.app.state;
        (state.here.view, state.here.focus, state.here.subject.clone(), state.finding().unwrap().key.clone())
    };
    let before = place(&demo);
    std::fs::remove_file(demo.folder.path().join("evidence/run-1.perfetto-trace")).unwrap();
    add(&mut demo, "second", &crate::demo::trace(1));
    add(&mut demo, "dump", &crate::demo::heap_dump(0));
    assert_eq!(demo.app.state.investigation.traces.as_ref().unwrap().runs.len(), 2);
    assert_eq!(place(&demo), before);
}

#[test]
fn an_added_mapping_retraces_what_is_open_and_an_added_report_is_opened() {
    let mut demo = demo_with(&["evidence/anr-minified.txt"], |_| {});
    demo.lacks("SearchIndex.rebuild");
    add(&mut demo, "m", crate::demo::text("evidence/mapping.txt").as_bytes()).shows(&["SearchIndex.rebuild"]);
    add(&mut demo, "other", include_bytes!("../../../fixtures/anr/bare-stack.txt"));
    assert!(demo.app.state.investigation.freeze.as_ref().unwrap().path.ends_with("other"));
}

#[test]
fn an_added_file_that_cannot_be_read_is_set_aside_and_the_rest_stays() {
    let mut demo = demo_with(&DUMPS, |_| {});
    add(&mut demo, "cut.hprof", &crate::demo::heap_dump(3)[..900]).shows(&["(2 → 14)"]);
    let problems = &demo.app.state.investigation.problems;
    assert!(matches!(problems.as_slice(), [only] if only.to_string().contains("cut.hprof: it is cut short")));
}

#[test]
fn notes_of_version_1_stay_on_their_findings_whatever_those_are_called() {
    let mut demo = demo_with(&["evidence"], |root| {
        std::fs::create_dir_all(root.join(".data/notes")).unwrap();
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/notes/demo-version-1")).unwrap() {
            let file = file.unwrap();
            std::fs::copy(file.path(), root.join(".data/notes").join(file.file_name())).unwrap();
        }
    });
    let notes = |demo: &Driver| -> Vec<String> {
        let investigation = &demo.app.state.investigation;
        let note_on = |mut finding: crate::report::finding::Finding| {
            finding.title = "Reworded".into();
            let note = investigation.note(&investigation.topic_of_finding(&finding)?)?;
            Some(format!("{}: {}", finding.key, note.text))
        };
        investigation.findings().into_iter().filter_map(note_on).collect()
    };
    let expected = [
        "verdict/1/8120: note 1",
        "leak/SyncEvents.listeners/MessageActivity: note 2",
        "trace/anr_risk: note 4",
        "join/trace: note 3",
        "leak/Contacts.cache/Contact: note 6",
        "leak/Outbox.queued/Message: note 7",
        "trace/monitor_contention: note 8",
        "trace/binder_txn: note 9",
        "trace/io_wait: note 10",
        "heap: note 11",
        "working/OkHttp https://mail.example.com/...: note 12",
        "anr/facts: note 13",
        "anr/limits: note 14",
        "trace/anr: note 5",
        "traces: note 15",
        "meminfo: note 16",
        "notes: note 17\nnote 18\nnote 19",
    ];
    assert_eq!(notes(&demo), expected);
    // A change writes the whole file as the present version.
    demo.press("1 j m").shows(&["★"]);
    assert_eq!(notes(&demo), expected);
}
