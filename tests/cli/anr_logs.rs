//! ANRs as logs and bugreports record them, among everything else that they hold.

use serde_json::json;

use crate::support::*;

const EVENT: &str =
    "06-17 13:05:25.100  1114  1130 I am_anr  : [0,70,com.app,-952647238,executing service com.app/.Sync]\n";
const ANR_IN: &str = "06-17 13:05:30.234  1114  1130 E ActivityManager: ANR in com.app\n\
    06-17 13:05:30.234  1114  1130 E ActivityManager: PID: 70\n\
    06-17 13:05:30.234  1114  1130 E ActivityManager: Reason: executing service com.app/.Sync\n";

fn bugreport(sections: &[(&str, &str)]) -> String {
    let sections = sections.iter().map(|(title, body)| format!("------ {title} (x) ------\n{body}"));
    format!("== dumpstate: 2026-01-02 03:04:05\n{}", sections.collect::<String>())
}

/// The JSON on a file that records an ANR but holds no stacks.
fn stackless(text: &str) -> serde_json::Value {
    let run = Sandbox::new().write("log.txt", text).run(&["anr", "log.txt", "--json"]);
    assert_eq!(run.exit, 2, "{}", run.out);
    serde_json::from_str(&run.out).unwrap()
}

#[test]
fn other_processes_banners_and_cpu_tables_in_a_log_are_no_anr() {
    let noise = "06-15 09:13:43.811  3168  3168 F AEE/DEBUG: ----- pid 296 at 2017-06-15 09:13:43 -----\n\
        06-15 09:13:43.811  3168  3168 F AEE/DEBUG: Cmd line: /system/bin/surfaceflinger\n\
        06-15 09:13:44.000  1114  1130 I Monitor:   9.7% 1114/system_server: 7% user + 2% kernel\n";
    let report = stackless(&format!("{noise}{ANR_IN}"));
    assert_eq!(json!([report["application"], report["entries"], report["load"]]), json!(["com.app", 1, []]));
}

#[test]
fn an_event_is_an_anr_and_counts_once_beside_its_log_message() {
    let in_bugreport = bugreport(&[("SYSTEM LOG", ANR_IN), ("EVENT LOG", EVENT)]);
    let twice = format!("{EVENT}{ANR_IN}").repeat(2);
    for (text, entries) in [(EVENT, 1), (&format!("{EVENT}{ANR_IN}"), 1), (&in_bugreport, 1), (&twice, 2)] {
        let report = stackless(text);
        assert_eq!(
            json!([report["application"], report["pid"], report["reason"], report["entries"]]),
            json!(["com.app", 70, "executing service com.app/.Sync", entries]),
            "{text}"
        );
    }
}

#[test]
fn the_event_log_gives_the_last_anr_its_reason_unless_the_pid_was_reused() {
    let stacks = dump(&[idle_main()]);
    let reason =
        |event: &str| anr(&bugreport(&[("EVENT LOG", event), ("VM TRACES AT LAST ANR", &stacks)]))["reason"].clone();
    assert_eq!(reason(EVENT), "executing service com.app/.Sync");
    assert_eq!(reason(&EVENT.replace("com.app", "com.other")), json!(null));
}

#[test]
fn a_bugreport_with_no_anr_says_so_and_opens_on_a_blocked_main_or_the_system() {
    let process = |pid: &str, name: &str, main: String| dump(&[main]).replace("70", pid).replace("com.app", name);
    let quiet = process("1", "com.first", idle_main()) + &process("2", "system_server", idle_main());
    let report = anr(&bugreport(&[("VM TRACES JUST NOW", &quiet)]));
    assert_eq!(report["application"], "system_server");
    assert_has(&report["verdict"]["summary"], &["records no ANR"]);
    let stuck = quiet + &process("3", "com.stuck", thread("main", 1, "Blocked", &["com.stuck.Store.read"]));
    assert_eq!(anr(&bugreport(&[("VM TRACES JUST NOW", &stuck)]))["application"], "com.stuck");
}

#[test]
fn an_old_anr_is_dated_in_the_unit_that_fits() {
    let then = dump(&[idle_main()]);
    for (now, age) in [("01-02 03:34", "30 minutes"), ("01-02 09:04", "6 hours"), ("01-06 04:04", "4 days")] {
        let sections = [("VM TRACES JUST NOW", &*then.replace("01-02 03:04", now)), ("VM TRACES AT LAST ANR", &then)];
        assert_has(&anr(&bugreport(&sections))["verdict"]["evidence"], &[&format!("was {age} before")]);
    }
}
