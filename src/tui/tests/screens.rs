//! The real workbench, driven by keys and read as text.

use super::driver::Driver;
use crate::tui::panes::{Pane, View};
use crate::tui::update::Effect;

fn fixture(name: &str, width: u16, height: u16) -> Driver {
    Driver::open(&[format!("{}/fixtures/anr/{name}.txt", env!("CARGO_MANIFEST_DIR")).into()], width, height)
}

#[test]
fn a_strip_has_two_panes_side_by_side() {
    insta::assert_snapshot!(fixture("queued-behind-deadlock", 160, 12).text());
}

#[test]
fn enter_goes_from_finding_to_thread_to_frame_to_source_and_esc_comes_back() {
    let mut demo = Driver::demo(160, 45);
    let path = ["enter", "enter", "enter", "esc", "[", "]", "esc", "esc", "esc"]
        .map(|key| demo.press(key).app.state.here.focus);
    use Pane::{Findings, Source, Stack, Threads};
    assert_eq!(path, [Threads, Stack, Source, Stack, Threads, Stack, Threads, Findings, Findings]);
}

#[test]
fn moving_in_one_pane_moves_the_others() {
    Driver::demo(160, 45)
        .press("2 g")
        .shows(&["Stack · main", "▶ 13", "MailStore.kt"])
        .press("4 j")
        .shows(&["▶ 17", "InboxActivity.kt"]);
}

#[test]
fn history_restores_the_selection_and_the_filter() {
    let mut demo = Driver::demo(160, 45);
    demo.press("3 / s y n c enter")
        .shows(&["/sync 1/4", "Stack · mail-sync"])
        .press("enter 3 esc g")
        .shows(&["Stack · main"]);
    demo.press("[").shows(&["/sync 1/4", "Stack · mail-sync"]);
}

#[test]
fn idle_threads_are_counted_and_one_key_away() {
    Driver::demo(160, 45)
        .shows(&["8 idle threads, i shows them"])
        .lacks("RenderThread")
        .press("i 3 z")
        .shows(&["RenderThread"]);
}

#[test]
fn a_search_keeps_every_line_and_n_goes_to_the_next_match() {
    let mut demo = Driver::demo(160, 45);
    assert_eq!(
        demo.press("5 g / e x e c S Q L enter").shows(&["/execSQL 2/39"]).app.state.cursor(Pane::Source).row,
        19
    );
    assert_eq!(["n", "n", "N"].map(|key| demo.press(key).app.state.cursor(Pane::Source).row), [22, 19, 22]);
}

#[test]
fn sorting_keeps_the_selection_on_its_thread() {
    let mut demo = Driver::demo(160, 45);
    demo.press("3 > >")
        .shows(&["Tid▼", "Stack · indexer"])
        .press("g")
        .shows(&["Stack · OkHttp"])
        .press("r g")
        .shows(&["Tid▲", "Stack · main"]);
}

#[test]
fn an_empty_pane_says_why() {
    fixture("dropbox-chain", 160, 45).shows(&["pass --root"]);
    Driver::demo(160, 45).press("4 g").shows(&["This frame is the platform's"]);
}

#[test]
fn help_and_the_palette_come_from_the_keymap() {
    let mut demo = Driver::demo(160, 45);
    demo.press("?").shows(&["j down          Move down"]).press("q : z o o m enter").lacks("Lock chain");
}

#[test]
fn the_export_asks_before_it_overwrites() {
    let mut demo = Driver::demo(160, 45);
    let path = demo.folder.path().join("t.md");
    let save = |demo: &mut Driver| _ = demo.press("x enter ctrl-u").paste(&path.to_string_lossy()).press("enter");
    save(&mut demo);
    assert!(std::fs::read_to_string(&path).unwrap().starts_with("# Main is blocked on `MailStore`"));
    std::fs::write(&path, "mine").unwrap();
    save(&mut demo);
    demo.shows(&["Replace it?"]).press("esc");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "mine");
}

#[test]
fn the_picker_reaches_other_entries_and_processes() {
    fixture("dropbox-chain", 160, 45).shows(&["ANR 1 of 2"]).press("p down enter").shows(&["ANR 2 of 2"]);
    fixture("bugreport-binder-deadlock", 160, 45)
        .press("p v a u l t enter")
        .shows(&["com.example.vault", "again: deadlock"]);
}

#[test]
fn a_folder_opens_on_its_largest_group_and_enter_opens_the_example() {
    let mut folder = Driver::open(&[concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/anr").into()], 160, 45);
    folder
        .shows(&["2 Groups", "3 Reports"])
        .press("2 / l a t c h enter enter")
        .shows(&["2 Lock chain", "Socket.closeAndWait"]);
    folder.press("esc").shows(&["2 Groups", "/latch"]);
}

#[test]
fn inlined_frames_are_marked_and_a_key_shows_the_raw_names() {
    let mut demo = Driver::demo(160, 45);
    demo.press("v 3 j enter 3 g")
        .shows(&["inlined c.example.plume.ui.InboxActivity.refreshBadge"])
        .press("R")
        .shows(&["p.a.a(r8-map-id-"]);
}

#[test]
fn markers_are_shown_as_a_diff_and_applied_only_when_confirmed() {
    let mut demo = Driver::demo(160, 45);
    let file = demo.folder.path().join("app/src/main/kotlin/com/example/plume/data/SearchIndex.kt");
    let markers = || std::fs::read_to_string(&file).unwrap().matches("defrost:mark").count();
    demo.press("I").shows(&["7 of 8 frames can be marked", "+        android.os.Trace.beginSection"]).press("esc");
    assert_eq!(markers(), 0);
    demo.press("I enter").shows(&["Marked 4 files"]);
    assert_eq!(markers(), 4);
}

#[test]
fn the_class_table_switches_its_measure_its_step_and_its_candidates() {
    let mut demo = Driver::demo(160, 45);
    demo.view(View::Heap)
        .press("b / u i . M e s s a g e A enter")
        .shows(&["+12", "▁▅█"])
        .press("s")
        .shows(&["+6", "dump 0 → 1"]);
    demo.press("esc c").shows(&["that fall or stay, c shows them"]).lacks("data.Message ");
    demo.press("/ A v a t a r enter enter").shows(&["only weakly held"]);
}

#[test]
fn the_dominator_tree_is_browsed_down_to_a_strings_text() {
    let mut demo = Driver::demo(160, 45);
    demo.view(View::Objects).shows(&["the GC roots", "sync.SyncEvents"]).press("enter enter enter G enter").shows(&[
        "destroyed Activity",
        "mDestroyed",
        "Re: trip photos, part",
    ]);
    demo.press("3 j enter").shows(&["text ", "String"]).press("esc esc esc esc esc").shows(&["the GC roots"]);
}

#[test]
fn a_suspect_leads_to_its_instances_and_one_of_them_to_its_referrer_and_back() {
    let mut demo = Driver::demo(160, 45);
    demo.view(View::Heap).press("1 O").shows(&[
        "held by SyncEvents.listeners",
        "destroyed Activity",
        "Refresher.screen",
        "gone",
    ]);
    demo.press("4 enter").shows(&["Fields · MessageActivity$Refresher", "Object[…]"]);
    demo.press("esc esc").shows(&["Held by"]);
}

#[test]
fn the_dump_is_searched_by_a_strings_text_or_a_classs_name() {
    let mut demo = Driver::demo(160, 45);
    demo.press("f").paste("part 14").press("enter").shows(&["Re: trip photos, part 14", "MessageActivity.subject"]);
    demo.press("f").paste("inboxact").press("enter").shows(&["InboxActivity", "ActivityThread.sResumed"]);
    demo.press("f").paste("nothing like it").press("enter").shows(&["No class's name and no string"]);
}

#[test]
fn a_bitmap_with_pixels_is_drawn() {
    use crate::heap::synthetic::{HeapBuilder, Value};
    let mut heap = HeapBuilder::default();
    let pixels = heap.filled(crate::heap::hprof::Type::Byte, &[255, 0, 0, 255].repeat(4));
    let fields = [("mWidth", Value::Int(2)), ("mHeight", Value::Int(2)), ("mBuffer", pixels)];
    let bitmap = heap.object("android.graphics.Bitmap", &fields);
    heap.set_static("com.app.Icons.red", bitmap);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, heap.finish(1)).unwrap();
    let mut driver = Driver::open(&[file.path().to_owned()], 160, 45);
    driver.press("B").shows(&["2×2, 16 B, Icons.red", "P saves the picture"]);
    let is_red = |colour| matches!(colour, ratatui::style::Color::Rgb(255, 0, 0) | ratatui::style::Color::Indexed(196));
    assert!(driver.buffer().content.iter().filter(|cell| cell.symbol() == "▀" && is_red(cell.fg)).count() > 100);
}

#[test]
fn a_trace_finding_moves_the_timeline_which_zooms_and_pans() {
    let mut demo = Driver::demo(160, 45);
    demo.press("/ s t a l l e d enter enter enter").shows(&["▼ ANR", "mail-sync", "indexer"]);
    let range = |demo: &mut Driver, keys: &str| demo.press(keys).app.state.here.subject.viewport.range;
    let whole = range(&mut demo, "g");
    let half = range(&mut demo, "+");
    let panned = range(&mut demo, "l");
    assert_eq!([half.length() / 10, (panned.start - half.start) / 10], [whole.length() / 20, half.length() / 80]);
    demo.press("j")
        .shows(&["asleep, until mail-sync woke it", "MailStore.kt:13"])
        .press("u")
        .shows(&["run-2"])
        .lacks("▼ ANR");
}

#[test]
fn the_sql_console_shows_an_error_in_place_and_recalls_its_history() {
    let mut demo = Driver::demo(160, 45);
    demo.app.state.request.engine.binary.custom = Some(crate::trace::processor::Custom::flagged("absent".into()));
    demo.press("S")
        .paste("SELECT 1")
        .press("enter")
        .shows(&["2 Result", "absent: no such file"])
        .press("S up")
        .shows(&["SQL: SELECT 1"]);
}

#[test]
#[ignore = "needs a trace_processor; .ci/run gives it one"]
fn the_sql_console_shows_rows_and_survives_a_mistake() {
    let mut demo = Driver::demo(160, 45);
    let path = std::env::var_os("DEFROST_TEST_TP_BINARY").unwrap().into();
    demo.app.state.request.engine.binary.custom = Some(crate::trace::processor::Custom::flagged(path));
    demo.press("S").paste("SELECT nothing_such FROM slice").press("enter").shows(&["no such column"]);
    demo.press("S")
        .paste("SELECT name, dur FROM slice ORDER BY dur DESC")
        .press("enter")
        .shows(&["MailStore.saveAll", "5863000000"]);
}

#[test]
fn marks_notes_the_title_and_the_choice_of_sections_reach_the_ticket() {
    let mut demo = Driver::demo(160, 45);
    demo.press("3 m a").paste("Holds it\r\nfor ages").press("esc").shows(&["★indexer"]);
    demo.press("x j j j j space e ctrl-u").paste("Inbox freezes").press("enter").shows(&["[ ] Evidence"]).press("y");
    let [Effect::Copy(ticket)] = demo.effects.as_slice() else { panic!("nothing was copied") };
    assert!(ticket.starts_with("# Inbox freezes\n") && !ticket.contains("<summary>Evidence"));
    assert!(ticket.contains("Marked: `thread indexer`\n\n> Holds it\n> for ages\n"));
}

#[test]
fn the_ticket_is_about_the_selected_finding_in_the_format_that_was_last_previewed() {
    let mut demo = Driver::demo(160, 45);
    demo.view(View::Heap).press("1 / l i s t e n e r s enter x");
    demo.shows(&["# `SyncEvents.listeners` holds more", "[x] Path from a GC root", "[ ] Lock chains"]);
    let [Effect::Copy(ticket)] = &demo.press("v").shows(&["Ticket · jira"]).press("esc Y").effects[..] else {
        panic!("nothing was copied")
    };
    assert!(ticket.starts_with("h1. {{SyncEvents.listeners}} holds more"));
}

#[test]
fn it_draws_at_every_size_down_to_one_cell() {
    let mut demo = Driver::demo(160, 45);
    for (width, height) in [1, 2, 9, 20, 59, 60, 119, 120]
        .into_iter()
        .flat_map(|width| [1, 2, 3, 8, 12, 20, 30].map(|height| (width, height)))
    {
        for keys in ["tab", "?", "esc :", "esc /", "esc"] {
            let screen = demo.resize(width, height).press(keys).text();
            assert!(width < 9 || !screen.trim().is_empty(), "nothing is drawn at {width}x{height} after {keys}");
        }
    }
}

#[cfg(unix)]
mod on_a_terminal {
    #[allow(dead_code, reason = "the binary's tests use the rest")]
    mod pty {
        include!("../../../tests/cli/pty.rs");
    }

    /// Runs itself again on a pseudo-terminal, and panics there.
    #[test]
    fn the_terminal_is_restored_after_a_panic() {
        if std::env::var_os("DEFROST_TEST_PANICS").is_some() {
            let mut guard = crate::tui::terminal::Guard::take().unwrap();
            guard.capture_mouse(true).unwrap();
            let _ = std::thread::spawn(|| panic!("a job failed")).join();
        }
        let mut command = portable_pty::CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["the_terminal_is_restored_after_a_panic", "--nocapture"]);
        command.env("DEFROST_TEST_PANICS", "1");
        command.env("RUST_BACKTRACE", "0");
        pty::Pty::start(command, 80, 24).shows("a job failed").ends_restored(101);
    }
}

#[test]
fn a_waiting_thread_is_not_called_working_and_only_the_apps_frame_asks_for_the_root() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let report = "\"main\" prio=5 tid=1 Native\n  at android.os.BinderProxy.transactNative(Native method)\n  \
                  at com.app.About.version(About.kt:9)\n";
    std::fs::write(&file, report).unwrap();
    let mut driver = Driver::open(&[file.path().to_owned()], 160, 45);
    driver.shows(&["1 waiting", "pass --root"]).lacks("working");
    driver.press("4 g").shows(&["This frame is the platform's"]).lacks("--root");
}

#[test]
fn a_long_note_wraps_in_its_editor() {
    let note = format!("first {}last", "word ".repeat(40));
    Driver::demo(160, 45).press("a").paste(&note).shows(&["first word", "word last"]);
}
