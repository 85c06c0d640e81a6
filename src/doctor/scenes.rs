//! A trace of many apps, each with one thing for the verdict to find, or one that only looks like it.

use crate::trace::synthetic::{APP_DEADLINE_MISSED, NO_JANK, SLEEPS, SYSTEM_SERVER, TraceBuilder};

type Plant = fn(&mut TraceBuilder, u32);

/// The end of the app's name, and what happens on its main thread.
#[rustfmt::skip]
pub const ALL: [(&str, Plant); 14] = [
    ("chained", chained), ("unserved", unserved), ("latched", latched), ("idle", idle), ("polling", polling),
    ("lost", lost), ("recursive", recursive), ("chatty", chatty), ("frozen", frozen), ("smooth", smooth),
    ("cold", cold), ("hot", hot), ("aborted", aborted), ("composing", composing),
];
const END: f64 = 12_000.0;

pub fn app(scene: &str) -> String {
    format!("com.example.{scene}")
}

pub fn trace() -> Vec<u8> {
    let mut trace = TraceBuilder::new();
    for (pid, (scene, plant)) in (2000..).step_by(10).zip(ALL) {
        trace.process(pid, &app(scene));
        plant(&mut trace, pid);
    }
    trace.run(SYSTEM_SERVER, END - 1.0..END, SLEEPS);
    trace.finish(false)
}

fn declare_anr(trace: &mut TraceBuilder, scene: &str, pid: u32) {
    trace.anr(5500.0, &format!("{} {pid}", app(scene)), &format!("id-{scene}"), "Input dispatching timed out");
}

fn work(trace: &mut TraceBuilder, tid: u32, during: std::ops::Range<f64>, name: &str) {
    trace.slice(tid, during.clone(), name).run(tid, during, SLEEPS);
}

fn chained(trace: &mut TraceBuilder, main: u32) {
    let [server, owner] = [main + 1, main + 2];
    trace.thread(server, SYSTEM_SERVER, "binder:1377_2").thread(owner, SYSTEM_SERVER, "PackageManager");
    trace.slice(main, 0.0..7000.0, "onClick").run(main, 0.0..2.0, SLEEPS);
    trace.served(main, 1.0..6999.0, server);
    trace.slice(server, 3.0..6990.0, "AIDL::java::IPackageManager::getPackageInfo::server");
    trace.contention(server, 4.0..6980.0, owner, ["a.Settings.write(Settings.java:27)", "a.Pm.get(Pm.java:17)"]);
    work(trace, owner, 0.0..6980.0, "writeSettings");
    declare_anr(trace, "chained", main);
}

fn unserved(trace: &mut TraceBuilder, main: u32) {
    trace.slice(main, 0.0..f64::INFINITY, "bindApplication").run(main, 0.0..2.0, SLEEPS);
    trace.unserved(main, 1.0);
}

/// Asleep outside any slice until a busy thread wakes it, which is also how the looper idles.
fn idle(trace: &mut TraceBuilder, main: u32) {
    let worker = main + 1;
    trace.thread(worker, main, "worker");
    work(trace, main, 0.0..3.0, "deliverInputEvent");
    work(trace, worker, 1.0..7000.0, "download");
    trace.wake(main, 6999.0, worker);
    work(trace, main, 7000.0..7003.0, "show");
}

fn latched(trace: &mut TraceBuilder, main: u32) {
    idle(trace, main);
    declare_anr(trace, "latched", main);
}

fn polling(trace: &mut TraceBuilder, main: u32) {
    trace.slice(main, 0.0..6001.0, "awaitReady");
    for start in (0..=60).map(|turn| f64::from(turn) * 100.0) {
        trace.run(main, start..start + 1.0, SLEEPS);
    }
}

fn lost(trace: &mut TraceBuilder, main: u32) {
    trace.slice(main, 0.0..f64::INFINITY, "onScroll").run(main, 0.0..2.0, SLEEPS);
    for number in 1..10 {
        let start = f64::from(number) * 100.0;
        work(trace, main, start..start + 4.0, &format!("Choreographer#doFrame {number}"));
    }
}

fn recursive(trace: &mut TraceBuilder, main: u32) {
    work(trace, main, 0.0..300.0, "walk");
    trace.slice(main, 10.0..290.0, "walk").slice(main, 20.0..280.0, "walk");
}

/// The calls add up to more than the stall, and nobody felt them.
fn chatty(trace: &mut TraceBuilder, main: u32) {
    let server = main + 1;
    trace.thread(server, SYSTEM_SERVER, "binder:1377_3");
    for start in (0..50).map(|call| f64::from(call) * 50.0) {
        trace.served(main, start..start + 12.0, server);
    }
    work(trace, main, 3000.0..3465.0, "decodeFeed");
}

fn frames(trace: &mut TraceBuilder, main: u32, lengths: &[f64]) {
    let render = main + 1;
    trace.thread(render, main, "RenderThread");
    for (start, &length) in (0..).map(|at| f64::from(at) * 1000.0).zip(lengths) {
        let token = trace.next_frame();
        trace.frame(main, start..start + length, if length > 16.0 { APP_DEADLINE_MISSED } else { NO_JANK });
        work(trace, main, start..start + 3.0, &format!("Choreographer#doFrame {token}"));
        work(trace, render, start + 3.0..start + length, &format!("DrawFrames {token}"));
        trace.slice(render, start + 4.0..start + length - 1.0, "Texture upload");
    }
}

fn frozen(trace: &mut TraceBuilder, main: u32) {
    frames(trace, main, &[8.0, 900.0, 8.0]);
}

fn smooth(trace: &mut TraceBuilder, main: u32) {
    frames(trace, main, &[8.0, 40.0, 8.0, 8.0]);
}

/// As Android 13 writes one, from 1,000 to 1,090 ms. Each of the app's steps takes 20.
fn launch(trace: &mut TraceBuilder, main: u32, outcome: &str, steps: &[&str]) {
    let name = format!("launchingActivity#{main}");
    trace.marker(SYSTEM_SERVER, 1000.0, &format!("S|{{}}|{name}|0"));
    trace.marker(SYSTEM_SERVER, 1090.0, &format!("F|{{}}|{name}|0"));
    trace.marker(SYSTEM_SERVER, 1091.0 + f64::from(main) / 1e4, &format!("I|{{}}|{name}:{outcome}"));
    for (start, step) in [1005.0, 1030.0, 1055.0].into_iter().zip(steps) {
        work(trace, main, start..start + 20.0, step);
    }
    let render = main + 1;
    trace.thread(render, main, "RenderThread");
    for start in [1080.0, 1400.0] {
        let token = trace.next_frame();
        trace.frame(main, start..start + 8.0, NO_JANK);
        work(trace, main, start..start + 4.0, &format!("Choreographer#doFrame {token}"));
        work(trace, render, start + 4.0..start + 8.0, &format!("DrawFrames {token}"));
    }
}

fn cold(trace: &mut TraceBuilder, main: u32) {
    launch(trace, main, &format!("completed:{}", app("cold")), &["bindApplication", "activityStart", "activityResume"]);
    work(trace, main, 1390.0..1391.0, "reportFullyDrawn() for com.example.cold/.Main");
}

fn hot(trace: &mut TraceBuilder, main: u32) {
    launch(trace, main, &format!("completed:{}", app("hot")), &["activityResume"]);
}

fn aborted(trace: &mut TraceBuilder, main: u32) {
    launch(trace, main, "failed", &["activityResume"]);
}

fn composing(trace: &mut TraceBuilder, main: u32) {
    work(trace, main, 0.0..200.0, "Recomposer:recompose");
    trace.track_event(main, 5.0..195.0, "com.example.composing.Inbox (Inbox.kt:31)");
}
