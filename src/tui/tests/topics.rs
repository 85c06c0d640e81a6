//! Marks and notes, from every pane.

use super::driver::Driver;
use crate::tui::overlay::Overlay;
use crate::tui::panes::View;
use crate::tui::update::Effect;

#[test]
fn every_pane_of_every_view_takes_a_note_and_a_mark_on_what_is_selected() {
    let verdict = "Main is blocked on MailStore";
    let leak = "SyncEvents.listeners holds more";
    let stall = "ANR: main stalled";
    let group = "2 of 2 ANRs";
    let frame = "SearchIndex.rebuild(SearchIndex.kt:23) on indexer";
    let cases: [(View, &[&str]); 6] = [
        (View::Groups, &[verdict, group, group, group, group]),
        (View::Trace, &[stall, "thread main in the trace", "The system declared an ANR", "app/src/", stall]),
        (View::Sql, &[stall, stall]),
        (View::Heap, &[leak, "class com.example.plume.ui.MessageActivity", leak, leak, "app/src/"]),
        (View::Objects, &[leak, "Class 0x", "Class 0x", "Class 0x", "Class 0x"]),
        (View::Freeze, &[verdict, "thread indexer", "thread indexer", frame, "app/src/"]),
    ];
    let mut demo = Driver::demo(160, 45);
    for (view, abouts) in cases {
        demo.view(view);
        for (about, number) in abouts.iter().zip(1..) {
            demo.press(&format!("{number} a"));
            let Some(Overlay::Note(editor)) = &demo.app.state.overlay else { panic!("{view:?} {number}") };
            let topic = editor.topic.clone();
            assert!(topic.about.starts_with(about), "{view:?} {number}: {}", topic.about);
            demo.press("x esc m");
            let note = demo.app.state.investigation.note(&topic).unwrap();
            assert!(note.marked && note.text.ends_with('x'), "{view:?} {number}");
            demo.press("m");
        }
    }
}

#[test]
fn a_note_on_a_frame_or_a_line_is_shown_there_and_reaches_the_ticket() {
    let mut demo = Driver::demo(160, 45);
    demo.press("4 a").paste("the frame").press("esc 5 m").shows(&["›✎≡ ", "▶★23"]);
    let [Effect::Copy(ticket)] = &demo.press("Y").effects[..] else { panic!("nothing was copied") };
    assert!(ticket.contains("On `SearchIndex.rebuild(SearchIndex.kt:23) on indexer`\n\n> the frame"));
    assert!(ticket.contains("Marked: `app/src/main/kotlin/com/example/plume/data/SearchIndex.kt:23`"));
}

#[test]
fn words_that_were_meant_for_a_refused_note_do_not_run_as_commands() {
    let mut start = Driver::empty(80, 24);
    for key in "a q u i t enter d q".split(' ') {
        assert!(start.press(key).shows(&["there is none yet"]).effects.is_empty());
    }
    start.press("esc").lacks("there is none yet");
}

#[test]
fn with_nothing_chosen_the_ticket_is_about_the_marked_finding() {
    let mut demo = Driver::demo(160, 45);
    let state = &demo.view(View::Heap).press("1 m").app.state;
    let ticket = crate::ticket::Ticket::of(&state.investigation, &state.request, &Default::default());
    assert!(ticket.title.plain().starts_with("SyncEvents.listeners holds more"));
}
