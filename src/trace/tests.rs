//! Properties of the built-in engine, and its agreement with the reference.

use proptest::prelude::*;

use super::engine::Engine;
use super::model::{NOBODY, Trace};
use super::runs::{Run, RunSettings};
use super::toolchain::EngineName;
use super::{builtin, detectors, scope};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::testing::seeded;
use crate::input::Seekable;
use crate::report::trace::TraceReport;
use crate::trace::processor::{Binary, Custom};

fn read(bytes: Vec<u8>) -> Result<Trace> {
    builtin::read(&bytes.into(), &Progress::silent())
}

/// Every detector's rows for one process, as JSON.
fn findings(trace: &Trace, pid: u32) -> serde_json::Value {
    let settings = RunSettings { process: Some(pid.to_string()), ..RunSettings::default() };
    let run = Run::of(String::new(), trace, Default::default(), &detectors::ALL, &settings).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let sources = crate::source::Workspace::new(folder.path()).as_they_are(Vec::new());
    let report = TraceReport::new(&[run], &settings, &Default::default(), &sources).unwrap();
    assert!(!report.findings().is_empty() && !report.document().sections.is_empty());
    serde_json::json!([report.window, report.detectors, report.findings, report.startups, report.frames])
}

#[test]
fn a_cut_trace_says_so() {
    let mut bytes = crate::demo::trace(0);
    assert!(read(bytes.clone()).unwrap().caveats.is_empty());
    bytes.pop();
    assert!(read(bytes).unwrap().caveats[0].plain().contains("cut short"));
}

/// One slice from 1,100 to 2,100 on a clock that is 5,000 behind the boot clock at 1,000, and 5,050 at 2,000.
fn on_another_clock(is_monotonic_raw: bool) -> Vec<u8> {
    use prost::Message;

    use super::synthetic::messages::{self, Bundle, Clock, ClockSnapshot, Event, Packet, Process, ProcessTree};
    use super::synthetic::{packet, print};
    let app = Process { pid: Some(7), ppid: None, cmdline: Some("com.app".into()) };
    let tree = ProcessTree { processes: vec![app], threads: Vec::new() }.encode_to_vec();
    let mut packets = vec![packet(&[Packet { process_tree: Some(tree), ..Packet::default() }])];
    for (read_at, boot, time, text) in [(1_000, 6_000, 1_100, "B|7|work"), (2_000, 7_050, 2_100, "E|7")] {
        let event = Event { timestamp: Some(time), pid: Some(7), ..print(text.into()) };
        let mut bundle = Bundle { cpu: Some(0), event: vec![event], ..Bundle::default() };
        if is_monotonic_raw {
            let reading = |id, time| Clock { clock_id: Some(id), timestamp: Some(time) };
            let snapshot = ClockSnapshot { clocks: vec![reading(6, boot), reading(5, read_at)] };
            packets.push(packet(&[Packet { clock_snapshot: Some(snapshot), ..Packet::default() }]));
            bundle.ftrace_clock = Some(4);
        } else {
            bundle =
                Bundle { ftrace_clock: Some(2), ftrace_timestamp: Some(read_at), boot_timestamp: Some(boot), ..bundle };
        }
        packets.push(packet(&[Packet { ftrace_events: Some(bundle), ..Packet::default() }]));
    }
    messages::Trace { packet: packets }.encode_to_vec()
}

#[test]
fn kernel_events_on_another_clock_are_moved_by_the_reading_before_them() {
    for is_monotonic_raw in [false, true] {
        let trace = read(on_another_clock(is_monotonic_raw)).unwrap();
        let slices: Vec<_> = trace.threads.iter().flat_map(|it| &it.slices).map(|it| (it.start, it.end)).collect();
        assert_eq!(slices, [(6_100, 7_150)]);
    }
}

/// As the SDK writes them: interned names, a default track, and times as steps on the sequence's own clock.
fn with_track_events() -> Vec<u8> {
    let number = |field: u32, value: u64| {
        let mut bytes = Vec::new();
        prost::encoding::uint64::encode(field, &value, &mut bytes);
        bytes
    };
    let message = |field: u32, parts: &[Vec<u8>]| {
        let mut bytes = Vec::new();
        prost::encoding::bytes::encode(field, &parts.concat(), &mut bytes);
        bytes
    };
    let on_sequence = |flags, parts: &[Vec<u8>]| message(1, &[parts.concat(), number(10, 2), number(13, flags)]);
    let defaults = message(59, &[number(58, 64), message(11, &[number(11, 9)])]);
    let boot_clock = message(1, &[number(1, 6), number(2, 1_000_000)]);
    let own_clock = message(1, &[number(1, 64), number(2, 1_000), number(3, 1), number(4, 1_000)]);
    let thread = message(60, &[number(1, 9), message(4, &[number(1, 7), number(2, 7)])]);
    let name = message(12, &[message(2, &[number(1, 1), message(2, &[b"Inbox".to_vec()])])]);
    let event = |step, kind, key: &[Vec<u8>]| [number(8, step), message(11, &[number(9, kind), key.concat()])].concat();
    [
        on_sequence(1, &[defaults, message(6, &[boot_clock, own_clock])]),
        on_sequence(2, &[thread]),
        on_sequence(2, &[name, event(10, 1, &[number(10, 1)])]),
        on_sequence(2, &[event(5, 1, &[message(23, &[b"Row".to_vec()])])]),
        on_sequence(2, &[event(20, 2, &[])]),
        on_sequence(2, &[event(5, 2, &[])]),
    ]
    .concat()
}

#[test]
fn track_events_take_their_names_track_and_clock_from_their_sequence() {
    let trace = read(with_track_events()).unwrap();
    let slices = trace.threads.iter().flat_map(|it| &it.slices);
    let slices: Vec<_> = slices.map(|it| (trace.name(it), it.depth, it.start, it.end)).collect();
    assert_eq!(slices, [("Inbox", 0, 1_010_000, 1_040_000), ("Row", 1, 1_015_000, 1_035_000)]);
}

#[test]
fn a_trace_with_an_anr_and_no_list_of_processes_opens_on_the_app_that_froze() {
    use super::synthetic::{SLEEPS, TraceBuilder};
    let mut builder = TraceBuilder::new();
    builder.process(500, "com.example.app").run(500, 0.0..6000.0, SLEEPS);
    builder.anr(5500.0, "com.example.app 500", "id", "Input dispatching timed out");
    let trace = read(builder.without_processes().finish(false)).unwrap();
    let run = Run::of(String::new(), &trace, Default::default(), &[], &RunSettings::default()).unwrap();
    let stall = run.felt.anrs[0].1.as_ref().unwrap();
    assert_eq!((run.process.label(), stall.during.length()), ("com.example.app".to_owned(), 6_000_000_000));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_cut_or_mutated_trace_gives_an_error_or_a_model_in_time_order(
        source in 0..3,
        keep: prop::sample::Index,
        is_cut: bool,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..12),
    ) {
        let mut bytes = [|| crate::demo::trace(0), || crate::demo::trace(4), with_track_events][source as usize]();
        for (at, byte) in &edits {
            *at.get_mut(&mut bytes) = *byte;
        }
        bytes.truncate(if is_cut { keep.index(bytes.len()) } else { bytes.len() });
        if let Ok(trace) = read(bytes) {
            prop_assert!(trace.threads.iter().all(|thread| thread.states.is_sorted_by_key(|it| it.start) && thread.slices.is_sorted_by_key(|it| it.start)));
            for (process, _) in scope::by_activity(&trace) {
                findings(&trace, trace.process(process).pid);
            }
        }
    }
}

/// All that the model holds about one process, with ids in place of indexes.
fn lines_about(trace: &Trace, pid: u32) -> Vec<String> {
    let process = scope::named_process(trace, &pid.to_string()).unwrap();
    let tid = |thread| (thread != NOBODY).then(|| trace.thread(thread).tid);
    let mut threads: Vec<_> =
        trace.threads_of(process).filter(|(_, it)| !it.slices.is_empty() || !it.states.is_empty()).collect();
    threads.sort_by_key(|(_, thread)| thread.tid);
    let mut lines = vec![format!("{:?} {:?} {:?}", trace.process(process), trace.anrs, trace.categories)];
    for (index, thread) in threads {
        lines.push(format!("thread {} {:?}", thread.tid, thread.name));
        lines.extend(
            thread
                .slices
                .iter()
                .map(|it| format!("{} {:?} {} {}", thread.tid, it.interval(), it.depth, trace.name(it))),
        );
        lines.extend(thread.states.iter().map(|it| {
            format!(
                "{} {} {:?} {:?} {:?} {}",
                thread.tid,
                it.start,
                it.state,
                tid(it.waker),
                it.io_wait,
                trace.blocked_in(it)
            )
        }));
        lines.extend(
            trace
                .calls
                .iter()
                .filter(|call| call.client == index)
                .map(|call| format!("call {} {:?} {:?}", call.start, call.server.map(tid), call.to_pid)),
        );
    }
    lines.extend(
        trace
            .frames
            .iter()
            .filter(|it| it.process == process)
            .map(|it| format!("{:?} {:?} {}", it.actual, it.expected, trace.names.get(it.jank_type))),
    );
    lines
}

#[test]
#[ignore = "needs a trace_processor and real traces; .ci/run gives it both"]
fn both_engines_give_the_same_model_and_the_same_findings() {
    let variable = |name| std::path::PathBuf::from(std::env::var_os(name).expect(name));
    let custom = Custom::flagged(variable("DEFROST_TEST_TP_BINARY"));
    let reference = Engine { name: EngineName::TraceProcessor, binary: Binary { custom: Some(custom), mirror: None } };
    let progress = Progress::silent();
    let real = crate::input::expand(&[variable("DEFROST_TEST_TRACES")])
        .into_iter()
        .filter(|path| path.extension().is_some_and(|it| it == "perfetto-trace"));
    let mut files: Vec<_> =
        real.map(|path| (path.display().to_string(), Seekable::open(&path, &progress).unwrap())).collect();
    assert!(!files.is_empty());
    files.extend([0, 4].map(|run| (format!("demo run {run}"), crate::demo::trace(run).into())));
    files.extend([false, true].map(|is_compressed| {
        (format!("planted, compressed: {is_compressed}"), crate::doctor::planted::trace(is_compressed).into())
    }));
    files
        .extend([false, true].map(|is_raw| (format!("another clock, raw: {is_raw}"), on_another_clock(is_raw).into())));
    files.push(("scenes".to_owned(), crate::doctor::scenes::trace().into()));
    files.push(("track events".to_owned(), with_track_events().into()));
    let mut differences = Vec::new();
    for (name, file) in files {
        let ours = builtin::read(&file, &progress).unwrap();
        let theirs = reference.read(&file, &name, &progress).unwrap().0;
        let is_app = |process: &&super::model::Process| {
            process
                .name
                .as_deref()
                .is_none_or(|name| name == "system_server" || (name.contains('.') && !name.contains(['/', '@'])))
        };
        let active = scope::by_activity(&theirs);
        let apps: Vec<_> = active
            .iter()
            .filter(|(_, slices)| *slices > 0)
            .map(|(process, _)| theirs.process(*process))
            .filter(is_app)
            .map(|it| it.pid)
            .collect();
        assert!(!apps.is_empty());
        println!("{name}: {} processes", apps.len());
        for pid in apps {
            let with_findings = |trace: &Trace| {
                [
                    lines_about(trace, pid),
                    serde_json::to_string_pretty(&findings(trace, pid)).unwrap().lines().map(str::to_owned).collect(),
                ]
                .concat()
            };
            let first =
                with_findings(&ours).into_iter().zip(with_findings(&theirs)).find(|(ours, theirs)| ours != theirs);
            differences.extend(
                first.map(|(ours, theirs)| format!("{name}, pid {pid}:\n  built in  {ours}\n  reference {theirs}")),
            );
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
