//! The workbench with a phone attached, on a real terminal.

use super::Desk;
use crate::pty::Pty;
use crate::support::*;
use crate::terminal::start;

at_each_api!(
    three_dumps_by_key_land_on_the_leak,
    an_anr_opens_by_itself,
    a_capture_on_a_terminal_ends_on_its_answer,
    keys_work_while_the_phone_hangs_and_quitting_cleans_up,
    a_restarted_app_starts_a_new_series,
    a_phone_that_is_plugged_in_later_is_offered,
    a_lost_phone_is_picked_up_again,
    what_a_pulled_cable_left_is_removed_however_short_the_gap,
);

fn attached(desk: &Desk) -> Pty {
    let mut pty = start(&desk.sandbox, &[], &desk.variables());
    pty.shows("(Heron)").press("g\r").shows("Native heap");
    pty
}

fn dump(pty: &mut Pty, name: &str) {
    pty.press("H").shows(&format!("{name}.hprof"));
}

fn three_dumps_by_key_land_on_the_leak(api: u32) {
    let desk = Desk::with(api, "");
    let mut pty = attached(&desk);
    assert!(desk.log().contains("--local") && !desk.log().contains(r#""meminfo", "8120""#));
    dump(&mut pty, "8120-1");
    dump(&mut pty, "8120-2");
    pty.press("H").shows("SyncEvents.kt").shows("▶  9").shows("2 → 14").press("q").ends_restored(0);
    desk.is_clean();
}

fn an_anr_opens_by_itself(api: u32) {
    let desk = Desk::with(api, "--other-anrs --anr-after 3 --anr-cue am_anr");
    std::fs::remove_file(desk.sandbox.path("defrost.yml")).unwrap();
    let mut pty = start(&desk.sandbox, &[], &desk.variables());
    pty.shows("(Heron)")
        .press("g\r")
        .shows("Which app")
        .press("\r")
        .shows("Main is blocked on MailStore")
        .shows("▶ 23");
    pty.press("q").ends_restored(0);
}

fn a_capture_on_a_terminal_ends_on_its_answer(api: u32) {
    let desk = Desk::with(api, "");
    start(&desk.sandbox, &["capture", "anr"], &desk.variables()).shows("▶ 23").press("q").ends_restored(0);
    let mut pty = start(&desk.sandbox, &["capture", "heap", "-n", "2"], &desk.variables());
    pty.shows("press Enter for dump 2").press("\r").shows("SyncEvents.kt").press("q").ends_restored(0);
    desk.is_clean();
}

fn keys_work_while_the_phone_hangs_and_quitting_cleans_up(api: u32) {
    let desk = Desk::with(api, "--frozen");
    desk.sandbox.write("local.yml", "runner: {duration_ms: 600000}");
    let mut pty = attached(&desk);
    pty.press("H").shows("Dumping the heap").press("?").shows("Everywhere").press("?");
    if api > 28 {
        pty.press("E").shows("Recording, ").press("E").shows("2 Timeline").press("D").shows("▶ 23").press("E");
        assert!(super::within(std::time::Duration::from_secs(30), || desk.log().matches("600000").count() == 2));
    }
    if api == 35 {
        let signal = format!("kill -TERM {}", pty.child.process_id().unwrap());
        assert_eq!(Run::of(std::process::Command::new("sh").args(["-c", &signal])).exit, 0);
        pty.ends_restored(143);
    } else {
        pty.press("q").ends_restored(0);
    }
    desk.is_clean();
}

fn a_restarted_app_starts_a_new_series(api: u32) {
    let desk = Desk::with(api, "--app-fault restarts");
    let mut pty = attached(&desk);
    dump(&mut pty, "8120-1");
    pty.press("H").shows("this is a new series").press("q").ends_restored(0);
}

fn a_phone_that_is_plugged_in_later_is_offered(api: u32) {
    let mut desk = Desk::empty();
    let mut pty = start(&desk.sandbox, &[], &desk.variables());
    pty.shows("a made-up mail app");
    desk.plug(api, "");
    pty.shows("(Heron)").press("q").ends_restored(0);
}

fn a_lost_phone_is_picked_up_again(api: u32) {
    let desk = Desk::with(api, "");
    let mut pty = attached(&desk);
    desk.adb(&["disconnect"]);
    pty.shows("picked up again");
    desk.plug_back_in();
    pty.until(|screen, _| !screen.contents().contains("picked up again"));
    dump(&mut pty, "8120-1");
    pty.press("q").ends_restored(0);
}

/// The phone may be back before the next reading of its memory, so that no reading fails.
fn what_a_pulled_cable_left_is_removed_however_short_the_gap(api: u32) {
    let desk = Desk::with(api, "--unplug-after-bytes 100 --replug-after 0");
    let mut pty = attached(&desk);
    pty.press("H").shows("Check the cable");
    desk.plug_back_in();
    desk.is_clean();
    pty.press("q").ends_restored(0);
}
