//! The weekly triage, by keys.

use super::driver::Driver;
use crate::investigation::notes::{Keeper, Topic};
use crate::tui::panes::Pane;
use crate::tui::update::Effect;

const OF_THE_LOCK: &str = "9f28dfc3cea3f675";

fn triage_file(driver: &Driver) -> String {
    std::fs::read_to_string(driver.app.state.request.triage_file().path()).unwrap_or_default()
}

fn listed(driver: &Driver) -> Vec<usize> {
    driver.app.state.listings[&Pane::Groups].order.clone()
}

fn copied_ticket(driver: &mut Driver) -> String {
    let [Effect::Copy(ticket)] = &driver.press("Y").effects[..] else { panic!("nothing was copied") };
    ticket.clone()
}

#[test]
fn at_80_by_24_each_row_has_its_own_name_and_the_stack_follows_the_selection() {
    let mut demo = Driver::demo_folder("field", 80, 24);
    demo.press("V enter 2 g").shows(&[
        "Settings.read from Compose",
        "new     lock    SearchIndex.rebuild",
        "gone    network Server.isReachable",
    ]);
    demo.shows(&["4 Stack", "(Settings.kt:31)"])
        .press("j")
        .shows(&["indexer", "(SearchIndex.kt:23)"])
        .lacks("Settings.read(");
    demo.press("5").shows(&["5 About the group", "42.1% of 4.1.2 (412)"]);
}

#[test]
fn a_note_and_the_ticket_are_of_the_selected_group_and_the_note_outlasts_more_reports() {
    let mut demo = Driver::demo_folder("field", 160, 45);
    demo.press("2 j a h i esc").shows(&["✎"]);
    assert!(triage_file(&demo).contains(&format!("\"{OF_THE_LOCK}\":\n    note: \"hi\"")));
    let reports = demo.folder.path().join("reports");
    demo.paste(&reports.display().to_string()).shows(&["in 10 groups"]);
    let ticket = copied_ticket(&mut demo);
    assert!(ticket.starts_with("# Main is blocked on `MailStore`") && ticket.contains("> hi"), "{ticket}");
    assert!(!copied_ticket(demo.press("j")).contains("> hi"));
    demo.press("X").shows(&["# About 5,403 ANRs in 10 groups"]);
}

#[test]
fn the_ticket_of_an_open_report_is_its_groups() {
    let mut demo = Driver::demo_folder("field", 160, 45);
    let ticket = copied_ticket(demo.press("2 G 3 j enter").shows(&["2 Lock chain"]));
    assert!(ticket.contains("About 260 ANRs") && ticket.contains("play-6-1.json"), "{ticket}");
}

#[test]
fn the_menu_sets_a_status_a_ticket_a_version_and_a_twin() {
    let mut demo = Driver::demo_folder("field", 160, 45);
    demo.press("2 j A i n v enter").shows(&["investigating", "Recorded in defrost-triage.yml"]);
    demo.press("A t i c k enter").paste("APP-7").press("enter").shows(&["Ticket: APP-7"]);
    demo.press("A f i x e d space i n enter")
        .paste("4.1.2")
        .press("enter")
        .shows(&["regression", "Regression: ~1,540"]);
    assert!(
        triage_file(&demo).contains(&format!(
            "\"{OF_THE_LOCK}\":\n    status: fixed\n    ticket: \"APP-7\"\n    fixed_in: \"4.1.2\""
        ))
    );
    demo.press("G A s a m e enter 9 f 2 8 enter").shows(&["in 4 groups", "About 1,800 ANRs"]);
    demo.press("A s p l i t enter").shows(&["in 5 groups"]);
}

#[test]
fn groups_are_narrowed_by_version_owner_and_status_together() {
    let folder = tempfile::tempdir().unwrap();
    crate::demo::refresh(folder.path()).unwrap();
    std::fs::write(folder.path().join("CODEOWNERS"), "data/ @storage\n").unwrap();
    let field = folder.path().join("field");
    let mut demo = Driver::start(folder, &[field], 160, 45);
    assert_eq!(listed(demo.press("F o w n e r enter").shows(&["only owner @storage", "SearchIndex.kt:23"])), [1]);
    assert_eq!(listed(demo.press("F enter F 4 1 1 enter")), [0, 2, 3, 4]);
    demo.press("G A i g n enter");
    assert_eq!(listed(demo.press("F u n t r enter").shows(&["only version 4.1.1 (411), status untriaged"])), [0, 2, 3]);
    assert_eq!(listed(demo.press("F enter")).len(), 5);
}

fn with_an_earlier_note(key: &str) -> Driver {
    let mut demo = Driver::demo_folder("reports", 160, 45);
    let state = &mut demo.app.state;
    let keeper = Keeper::Evidence(state.investigation.hashes.values().min().unwrap().clone());
    let (notes, _) = state
        .request
        .store
        .write(&Topic { keeper: keeper.clone(), key: key.into(), about: "x".into() }, "", "old")
        .unwrap();
    state.investigation.notes.insert(keeper, notes);
    let one = demo.folder.path().join("evidence/mapping.txt");
    demo.paste(&one.display().to_string());
    demo
}

#[test]
fn an_earlier_note_moves_into_the_triage_file_when_it_is_edited_and_not_before() {
    let mut demo = with_an_earlier_note(&format!("group/{OF_THE_LOCK}"));
    demo.shows(&["✎", "old"]).press("2 m").shows(&["★"]);
    assert_eq!(triage_file(&demo), "");
    demo.press("a e r esc");
    assert!(triage_file(&demo).contains("note: \"older\""));
    demo.press("a backspace backspace backspace backspace backspace esc m").lacks("✎").lacks("★");
}

#[test]
fn a_note_of_version_1_stays_on_the_group_of_its_size() {
    let demo = with_an_earlier_note("finding/7 of 28 ANRs: words that have since changed");
    let state = &demo.app.state;
    let has_it = |row| {
        crate::tui::topics::of_row(state, Pane::Findings, row).is_some_and(|it| state.investigation.note(&it).is_some())
    };
    assert_eq!([0, 1, 2].map(has_it), [false, true, false]);
}
