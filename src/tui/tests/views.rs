//! Every view at three sizes, and what must hold on each first screen.

use super::driver::Driver;
use crate::tui::layout;
use crate::tui::panes::{Pane, View};

const SIZES: [(u16, u16); 3] = [(80, 24), (120, 30), (160, 45)];

fn at_each_size(name: &str, open: impl Fn(u16, u16) -> Driver) {
    for (width, height) in SIZES {
        insta::assert_snapshot!(format!("{name}_{width}x{height}"), open(width, height).text());
    }
}

fn demo_in(view: View) -> impl Fn(u16, u16) -> Driver {
    move |width, height| {
        let mut demo = Driver::demo(width, height);
        demo.view(view);
        demo
    }
}

#[test]
fn the_freeze_view_is_as_pinned() {
    at_each_size("freeze", Driver::demo);
}

#[test]
fn the_groups_view_is_as_pinned() {
    at_each_size("groups", |width, height| Driver::demo_folder("field", width, height));
}

#[test]
fn the_trace_and_sql_views_are_as_pinned() {
    at_each_size("trace", demo_in(View::Trace));
    at_each_size("sql", demo_in(View::Sql));
}

#[test]
fn the_heap_and_objects_views_are_as_pinned() {
    at_each_size("heap", demo_in(View::Heap));
    at_each_size("objects", demo_in(View::Objects));
}

#[test]
fn the_start_and_device_views_are_as_pinned() {
    at_each_size("start", Driver::empty);
    at_each_size("device", Driver::with_a_phone);
}

#[test]
fn the_ticket_is_as_pinned() {
    at_each_size("ticket", |width, height| {
        let mut demo = Driver::demo(width, height);
        demo.press("x");
        demo
    });
}

/// The words in one of the Findings pane's parts, without its line breaks.
fn words_of(driver: &Driver, part: usize) -> String {
    let state = &driver.app.state;
    let (_, area) = layout::panes(state).into_iter().find(|(pane, _)| *pane == Pane::Findings).unwrap();
    let buffer = driver.buffer();
    let cells = layout::parts(state, Pane::Findings, area)[part].positions().map(|at| buffer[at].symbol());
    cells.collect::<String>().replace([' ', '│', '•'], "")
}

#[test]
fn every_report_opens_on_what_happened_the_line_all_the_advice_and_its_code() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/anr")).unwrap() {
        let mut driver = Driver::open(&[file.unwrap().path()], 80, 24);
        for (width, height) in SIZES {
            let screen = driver.resize(width, height).text();
            let finding = driver.app.state.finding().unwrap();
            let answer = finding.answer.as_ref().unwrap();
            let squeezed = |text: &crate::base::text::Prose| text.with_code().plain().replace(' ', "");
            let list = words_of(&driver, 1);
            assert!([&finding.title, &answer.short_title].iter().any(|it| list.contains(&squeezed(it))), "{screen}");
            let card = words_of(&driver, 2);
            let line = answer.line.iter().map(|line| line.words());
            assert!(line.chain(answer.advice.clone()).all(|sentence| card.contains(&squeezed(&sentence))), "{screen}");
            let has_frames = driver.app.state.thread().is_some_and(|thread| !thread.stack.is_empty());
            assert!(screen.contains("4 Stack") || !has_frames, "{screen}");
        }
    }
}

#[test]
fn each_view_lists_its_own_findings_first_and_enter_leads_to_anothers() {
    let mut demo = Driver::demo(160, 45);
    demo.view(View::Heap).shows(&["› ● leak", "Remove it from", "→ Freeze"]).lacks("slow work").lacks("▲ stall");
    demo.press("1 G").shows(&["enter opens it in the Trace view", "3 Held by"]);
    demo.press("enter").shows(&["› ▲ stall", "2 Timeline"]).press("esc").shows(&["3 Held by"]);
}

#[test]
fn in_a_strip_the_chart_keeps_its_latest_readings() {
    Driver::with_a_phone(160, 12).shows(&["Total PSS", "██"]).lacks("…");
}

#[test]
fn an_obfuscated_line_asks_for_the_mapping() {
    let report = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/demo/evidence/anr-minified.txt");
    Driver::open(&[report.into()], 160, 45).shows(&["Line to change  Not known:", "is obfuscated"]);
}

#[test]
fn a_small_screen_still_says_that_a_file_was_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let mut evidence = crate::demo::refresh(folder.path()).unwrap();
    evidence.push(folder.path().join("cut.hprof"));
    std::fs::write(folder.path().join("cut.hprof"), &crate::demo::heap_dump(0)[..900]).unwrap();
    Driver::start(folder, &evidence, 80, 24).shows(&["Findings · 1 warning", "Line to change"]);
}
