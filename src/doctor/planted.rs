//! A trace with a problem planted for every detector, each beside something that must not be reported.
//!
//! The window is the `Scenario` slice, from 100 ms to 18 s.

use crate::trace::synthetic::{APP_DEADLINE_MISSED, BLOCKS, NO_JANK, PREEMPTED, SLEEPS, SYSTEM_SERVER, TraceBuilder};

pub const APP: &str = "com.example.planted";
pub const ANCHOR: &str = "Scenario";
const MAIN: u32 = 500;
const OTHER_APP: u32 = 900;

#[rustfmt::skip]
const THREADS: [&str; 14] = [
    "holder", "stuck", "brief", "HeapTaskDaemon", "disk", "kernel-wait", "starved", "blind", "traced", "napper", "repeater", "worker-1", "worker-2", "RenderThread",
];

fn tid(name: &str) -> u32 {
    MAIN + 1 + THREADS.iter().position(|known| *known == name).unwrap_or_default() as u32
}

pub fn trace(is_compressed: bool) -> Vec<u8> {
    let mut trace = TraceBuilder::new();
    trace.process(MAIN, APP).process(OTHER_APP, "com.example.other");
    for name in THREADS {
        trace.thread(tid(name), MAIN, name);
    }
    trace.marker(MAIN, 100.0, "S|{}|Scenario|1").marker(MAIN, 18_000.0, "F|{}|Scenario|1");
    trace.slice(MAIN, 0.0..90.0, "before the window").marker(MAIN, 150.0, "S|{}|async section|2").marker(
        MAIN,
        900.0,
        "F|{}|async section|2",
    );
    trace
        .slice(OTHER_APP, 200.0..900.0, "foreign work")
        .run(OTHER_APP, 200.0..900.0, BLOCKS)
        .unblock(OTHER_APP, 1500.0, true, "foreign");
    for plant in [start_up, main_work, waits, frames_and_collections, threads, repeats, stalls] {
        plant(&mut trace);
    }
    trace.anr(19_000.0, &format!("{APP} {MAIN}"), "id-late", "executing service a/.S").anr(
        9000.0,
        APP,
        "id-old",
        "Input dispatching timed out",
    );
    trace.anr(9500.0, &format!("com.example.other {OTHER_APP}"), "id-foreign", "Broadcast of Intent");
    trace.finish(is_compressed)
}

fn start_up(trace: &mut TraceBuilder) {
    trace.slice(MAIN, 100.0..240.0, "bindApplication").slice(MAIN, 101.0..110.0, "earlier work").slice(
        MAIN,
        110.0..120.0,
        "makeApplication",
    );
    trace.slice(MAIN, 125.0..140.0, "Startup").slice(MAIN, 126.0..138.0, "WorkInitializer").slice(
        MAIN,
        140.0..145.0,
        "Lcom/example/Big;",
    );
    trace.slice(MAIN, 150.0..160.0, "Firebase").binder(MAIN, 170.0..182.0, false);
}

fn main_work(trace: &mut TraceBuilder) {
    trace.slice(MAIN, 300.0..342.0, "thin parent").slice(MAIN, 301.0..341.0, "heavy child").slice(
        MAIN,
        350.0..355.0,
        "short",
    );
    let series: [(&str, &[f64]); 4] = [
        ("bind row", &[2.0, 2.0, 2.0, 2.0, 60.0]),
        ("evenly slow", &[45.0; 5]),
        ("seen thrice", &[1.0, 1.0, 50.0]),
        ("tiny", &[0.1, 0.1, 0.1, 0.1, 5.0]),
    ];
    let mut now = 400.0;
    for (name, length) in
        series.into_iter().flat_map(|(name, lengths)| lengths.iter().map(move |length| (name, length)))
    {
        trace.slice(MAIN, now..now + length, name);
        now += length + 5.0;
    }
    trace.slice(MAIN, 1000.0..1015.0, "Recomposer:recompose").slice(
        MAIN,
        1001.0..1014.0,
        "com.example.planted.Inbox (Inbox.kt:31)",
    );
    trace.slice(MAIN, 1002.0..1011.0, "androidx.compose.material.Text (Text.kt:90)").slice(
        MAIN,
        1011.0..1013.0,
        "com.example.planted.Badge (Inbox.kt:70)",
    );
}

fn waits(trace: &mut TraceBuilder) {
    let methods = ["com.example.planted.Store.save(Store.kt:44)", "com.example.planted.Store.get(Store.kt:31)"];
    trace.run(MAIN, 1100.0..1101.0, SLEEPS).contention(MAIN, 1101.0..1131.0, tid("holder"), methods).wake(
        MAIN,
        1130.0,
        tid("holder"),
    );
    trace.contention(tid("stuck"), 17_000.0..f64::INFINITY, tid("holder"), methods);
    trace
        .slice(tid("brief"), 1200.0..1260.0, "Lock contention on thread list lock (owner tid: 0)")
        .binder(tid("brief"), 1300.0..1303.0, false)
        .binder(tid("brief"), 1310.0..1400.0, true);
    let mut now = 1131.0;
    // Only the last of these sleeps is outside the slice.
    for waker in
        [tid("worker-1"), tid("worker-2"), tid("RenderThread"), tid("RenderThread"), SYSTEM_SERVER, tid("worker-1")]
    {
        trace.run(MAIN, now..now + 1.0, SLEEPS).wake(MAIN, now + 11.0, waker);
        now += 11.5;
    }
    trace.slice(MAIN, 1131.5..1188.4, "await").run(MAIN, now..now + 1.0, SLEEPS);
}

fn frames_and_collections(trace: &mut TraceBuilder) {
    const DISPLAY_HAL: u32 = 8;
    for number in 0..16 {
        let start = 2000.0 + 100.0 * f64::from(number);
        let (pid, length, jank) = match number {
            0..3 => (MAIN, 26.0, APP_DEADLINE_MISSED),
            3..5 => (MAIN, 40.0, DISPLAY_HAL),
            5..8 => (MAIN, 18.0, APP_DEADLINE_MISSED),
            8..11 => (OTHER_APP, 50.0, APP_DEADLINE_MISSED),
            _ => (MAIN, 8.0, NO_JANK),
        };
        trace.frame(pid, start..start + length, jank);
        trace.slice(tid("HeapTaskDaemon"), start..start + 4.0, "Background concurrent copying GC").slice(
            tid("HeapTaskDaemon"),
            start + 1.0..start + 2.0,
            "phase of GC",
        );
    }
    trace.frame(MAIN, 18_500.0..18_600.0, APP_DEADLINE_MISSED);
}

fn threads(trace: &mut TraceBuilder) {
    trace.run(tid("disk"), 200.0..201.0, BLOCKS).unblock(tid("disk"), 241.0, true, "folio_wait_bit").run(
        tid("disk"),
        241.5..242.0,
        SLEEPS,
    );
    trace.run(tid("kernel-wait"), 200.0..201.0, BLOCKS).unblock(tid("kernel-wait"), 300.0, false, "down_read").run(
        tid("kernel-wait"),
        300.5..301.0,
        SLEEPS,
    );
    trace.wake(tid("starved"), 200.0, SYSTEM_SERVER).run(tid("starved"), 230.0..231.0, PREEMPTED).run(
        tid("starved"),
        256.0..257.0,
        SLEEPS,
    );
    trace.run(tid("blind"), 200.0..300.0, SLEEPS).slice(tid("blind"), 200.0..230.0, "outer").slice(
        tid("blind"),
        201.0..229.0,
        "inner",
    );
    trace.run(tid("traced"), 200.0..300.0, SLEEPS).slice(tid("traced"), 205.0..295.0, "covered");
    trace.slice(tid("napper"), 200.0..500.0, "mostly asleep").run(tid("napper"), 200.0..201.0, SLEEPS).run(
        tid("napper"),
        500.0..560.0,
        SLEEPS,
    );
}

fn repeats(trace: &mut TraceBuilder) {
    let calls: [(&str, &[(&str, f64)]); 6] = [
        ("parse config", &[("login", 25.0), ("sync", 27.0)]),
        ("loop body", &[("loop", 25.0), ("loop", 25.0)]),
        ("recursive", &[("recursive", 25.0), ("start", 25.0)]),
        ("helper", &[("a", 15.0), ("b", 15.0), ("c", 15.0), ("d", 15.0)]),
        ("unequal", &[("login", 10.0), ("sync", 50.0)]),
        ("AGENTTMP_load", &[("login", 10.0), ("sync", 50.0)]),
    ];
    let mut now = 4000.0;
    for (name, (caller, length)) in
        calls.into_iter().flat_map(|(name, callers)| callers.iter().map(move |caller| (name, caller)))
    {
        trace.slice(tid("repeater"), now..now + length + 2.0, caller).slice(
            tid("repeater"),
            now + 1.0..now + 1.0 + length,
            name,
        );
        now += length + 3.0;
    }
}

fn stalls(trace: &mut TraceBuilder) {
    // Six seconds under one top-level slice, broken by idling.
    trace.slice(MAIN, 5000.0..11_000.0, "wrapper");
    for start in [5000.0, 7000.0, 9000.0, 10_990.0] {
        trace.run(MAIN, start..start + 5.0, SLEEPS);
    }
    trace
        .slice(MAIN, 12_000.0..17_600.0, "onClick")
        .run(MAIN, 12_000.0..12_020.0, SLEEPS)
        .wake(MAIN, 17_590.0, SYSTEM_SERVER)
        .run(MAIN, 17_595.0..17_600.0, SLEEPS);
}
