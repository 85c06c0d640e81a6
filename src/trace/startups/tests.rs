//! Launches as each Android release writes them, and their agreement with Perfetto's own modules.

use super::*;
use crate::base::progress::Progress;
use crate::input::Seekable;
use crate::trace::builtin;
use crate::trace::processor::{Binary, Custom, Purpose};
use crate::trace::runs::{Run, RunSettings};
use crate::trace::synthetic::{BLOCKS, NO_JANK, SLEEPS, SYSTEM_SERVER, TraceBuilder};

const APP: &str = "com.example.app";
const MAIN: u32 = 500;
const RENDER: u32 = 501;
const API_LEVELS: [u32; 3] = [28, 29, 33];

/// A cold, a warm and a hot start, a second apart. Each is 200 ms long, after an intent 10 ms before.
fn three_launches(api_level: u32) -> Vec<u8> {
    let mut trace = TraceBuilder::new();
    trace.process(MAIN, APP).thread(RENDER, MAIN, "RenderThread");
    let steps = ["bindApplication", "activityStart", "activityResume"];
    for (number, start) in [1000.0, 2000.0, 3000.0].into_iter().enumerate() {
        let name = if api_level >= 33 { format!("{NUMBERED}{number}") } else { format!("launching: {APP}") };
        trace.marker(SYSTEM_SERVER, start, &format!("S|{{}}|{name}|0"));
        trace.marker(SYSTEM_SERVER, start + 200.0, &format!("F|{{}}|{name}|0"));
        if api_level >= 33 {
            trace.marker(SYSTEM_SERVER, start + 201.0, &format!("I|{{}}|{name}:completed:{APP}"));
        } else if api_level >= 29 {
            trace.slice(SYSTEM_SERVER, start - 10.0..start - 9.0, INTENT_STARTED);
            trace.slice(SYSTEM_SERVER, start + 201.0..start + 202.0, LAUNCH_FINISHED);
        }
        for (at, step) in [10.0, 60.0, 110.0].map(|at| start + at).into_iter().zip(&steps[number..]) {
            trace.slice(MAIN, at..at + 40.0, step).slice(MAIN, at + 2.0..at + 8.0, "inflate");
            trace.run(MAIN, at..at + 20.0, BLOCKS).unblock(MAIN, at + 29.0, true, "read");
            trace.run(MAIN, at + 30.0..at + 42.0, SLEEPS).binder(MAIN, at + 32.0..at + 36.0, false);
        }
        trace.slice(MAIN, start + 390.0..start + 391.0, "reportFullyDrawn() for a/.B");
        for at in [start + 180.0, start + 400.0] {
            let token = trace.next_frame();
            trace.frame(MAIN, at..at + 10.0, NO_JANK);
            trace.slice(MAIN, at..at + 5.0, &format!("Choreographer#doFrame {token}"));
            trace.slice(RENDER, at + 5.0..at + 9.0, &format!("DrawFrames {token}"));
        }
    }
    // Perfetto leaves out a state that never ended.
    trace.run(MAIN, 4000.0..4001.0, SLEEPS);
    trace.finish(false)
}

fn startups_in(file: &Seekable) -> Vec<Startup> {
    let trace = builtin::read(file, &Progress::silent()).unwrap();
    Run::of(String::new(), &trace, Default::default(), &[], &RunSettings::default()).unwrap().felt.startups
}

#[test]
fn each_form_gives_the_three_kinds_and_only_android_10_counts_from_the_intent() {
    for api_level in API_LEVELS {
        let intent = if api_level == 29 { 10 } else { 0 };
        let in_ms = |time: i64| time / 1_000_000 - intent;
        let times = |it: &Startup| [Some(it.during.length()), it.first_frame, it.fully_drawn].map(|it| it.map(in_ms));
        let startups = startups_in(&three_launches(api_level).into());
        let found: Vec<_> = startups.iter().map(|it| (it.temperature, times(it))).collect();
        let kinds = [Temperature::Cold, Temperature::Warm, Temperature::Hot];
        assert_eq!(found, kinds.map(|kind| (Some(kind), [200, 189, 409].map(Some))), "API {api_level}");
        for startup in startups {
            assert_eq!(startup.breakdown.iter().map(|(_, time)| time).sum::<i64>(), startup.during.length());
        }
    }
}

const OF_PERFETTO: &str = "
    INCLUDE PERFETTO MODULE android.startup.time_to_display;
    INCLUDE PERFETTO MODULE android.startup.startup_breakdowns;
    SELECT printf('%d %d %s %d %d %s %d', s.ts, s.dur, startup_type,
        time_to_initial_display, time_to_full_display, reason, sum(part.dur))
    FROM android_startups s
    JOIN android_startup_time_to_display USING (startup_id)
    JOIN android_startup_opinionated_breakdown part USING (startup_id)
    GROUP BY startup_id, reason HAVING sum(part.dur) > 0";

/// One for each use of time, as [`OF_PERFETTO`] gives them.
fn lines_of(startup: &Startup) -> Vec<String> {
    let Startup { during, temperature, first_frame, fully_drawn, .. } = startup;
    let head = format!("{} {} {}", during.start, during.length(), temperature.unwrap());
    let [first_frame, fully_drawn] = [first_frame, fully_drawn].map(|time| time.unwrap_or(0));
    let line =
        |(Reason(reason, _), time): &(Reason, i64)| format!("{head} {first_frame} {fully_drawn} {reason} {time}");
    startup.breakdown.iter().map(line).collect()
}

#[test]
#[ignore = "needs a trace_processor and real traces; .ci/run gives it both"]
fn times_kinds_and_breakdowns_equal_perfettos_to_the_nanosecond() {
    let variable = |name| std::path::PathBuf::from(std::env::var_os(name).expect(name));
    let binary = Binary { custom: Some(Custom::flagged(variable("DEFROST_TEST_TP_BINARY"))), mirror: None };
    let progress = Progress::silent();
    let real = variable("DEFROST_TEST_TRACES").join("android13-pixel6a-warm-start.perfetto-trace");
    let written = API_LEVELS.map(|level| Seekable::from(three_launches(level)));
    for file in [Seekable::open(&real, &progress).unwrap()].into_iter().chain(written) {
        let mut session = binary.start_on(&file, "the trace", Purpose::UsersSql, &progress).unwrap();
        let mut theirs = Vec::new();
        session.query(OF_PERFETTO, &progress, |row| theirs.push(row[0].to_string())).unwrap();
        let mut ours: Vec<_> = startups_in(&file).iter().flat_map(lines_of).collect();
        ours.sort();
        theirs.sort();
        assert!(!theirs.is_empty());
        assert_eq!(ours, theirs);
    }
}
