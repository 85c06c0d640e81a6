//! The rules that need no lock chain.

use super::activity::{self, Activity};
use super::place::{at, doing_at};
use super::{Cause, Verdict, advice, binder, device};
use crate::anr::model::{Depth, Thread, ThreadState};
use crate::anr::scene::Scene;
use crate::base::text::{Prose, counted, lit, prose};
use crate::code::frame::Frame;
use crate::code::ownership::is_plumbing;

const DEBUGGER: &[&str] = &["libjdwp.so", "art::Dbg::", "art::JDWP::", "android.os.Debug.waitForDebugger"];
#[rustfmt::skip]
const CRASH_HANDLERS: &[&str] = &[
    "java.lang.Thread.dispatchUncaughtException", "*.handleApplicationCrash", "*debuggerd_signal_handler", "abort$", "InvokeUserSignalHandler",
    "google_breakpad::ExceptionHandler::", "*CrashHandler::HandleSignal", "*::HandleOrReraiseSignal", "bsg_handle_signal", "handle_signal$",
];
const FREEZER: &[&str] = &["do_freezer_trap", "__refrigerator"];

fn frame_matching(thread: &Thread, patterns: &[&str]) -> Option<String> {
    thread.position(patterns).map(|at| thread.frames[at].in_words())
}

pub fn debugger(scene: &Scene) -> Option<Verdict> {
    let main = scene.main_thread()?;
    let by_state = || main.state.name().contains("Debugger").then(|| format!("the state {}", lit(main.state.name())));
    let sign = frame_matching(main, DEBUGGER).or_else(by_state)?;
    let verdict = Verdict::new(Cause::Debugger, prose!("Main is stopped by a debugger{}", at(scene, main)), scene.main);
    Some(
        verdict
            .because([prose!("Main stands in {sign}.")])
            .advising("Resume or detach the debugger. Users do not see this ANR."),
    )
}

pub fn crash(scene: &Scene) -> Option<Verdict> {
    let main = scene.main_thread()?;
    let is_handler =
        |frame: &Frame| frame.symbol().ends_with(".uncaughtException") || frame.matches_any(CRASH_HANDLERS);
    let handler = main.frames.iter().find(|frame| is_handler(frame))?;
    // The frames under the handler are the crash's own.
    let handlers = main.frames.iter().rposition(is_handler).map_or(&main.frames[..], |last| &main.frames[..=last]);
    let place = scene.ownership.focus(handlers).words(|at| &handlers[at]);
    let summary = prose!("Main crashed first, and froze in the crash handler{place}");
    let doing = activity::of(main, &scene.ownership);
    let evidence = prose!("Main stands in {}, where it is {}.", handler.in_words(), doing);
    let verdict = Verdict::new(Cause::Crash, summary, scene.main).because([evidence]);
    Some(verdict.advising("Look for a crash of this process at the same time: it is the real fault, and this dump does not hold its exception."))
}

pub fn frozen(scene: &Scene) -> Option<Verdict> {
    let is_frozen = |thread: &Thread| {
        thread.channel.as_deref().is_some_and(|channel| FREEZER.contains(&channel)) || thread.has(FREEZER)
    };
    let count = scene.snapshot.threads.iter().filter(|thread| is_frozen(thread)).count();
    let evidence = if scene.main_thread().is_some_and(is_frozen) || count * 2 > scene.snapshot.threads.len() {
        prose!("{count} of {} stand in the kernel's freezer.", counted(scene.snapshot.threads.len(), "thread"))
    } else if scene.entry.facts.frozen && scene.is_subject {
        prose!("The record says {}.", lit("Frozen: true"))
    } else {
        return None;
    };
    let verdict =
        Verdict::new(Cause::Frozen, "The system had frozen the process, so it could not answer".into(), scene.main);
    Some(verdict.because([evidence]).advising("None of the app's code was running. Check whether these cluster on one vendor or Android version, and report it there."))
}

pub fn no_stacks(scene: &Scene) -> Option<Verdict> {
    if scene.snapshot.threads.iter().any(|thread| !thread.frames.is_empty()) || scene.main_chain().is_some() {
        return None;
    }
    let channel = scene.main_thread().and_then(|main| main.channel.as_deref());
    let mut evidence = vec![match scene.snapshot.depth {
        Depth::WaitChannels => "The file has no stacks, only the kernel function that each thread waits in.".into(),
        _ => Prose::from("The file has no stacks for this process."),
    }];
    evidence.extend(channel.map(|channel| prose!("Main waits in {}.", lit(channel))));
    let verdict = if let Some(strain) = device::strain(scene) {
        Verdict::new(Cause::Device, prose!("The device was {strain}; there are no stacks to say more"), scene.main)
            .advising(device::ADVICE)
    } else if channel.is_some_and(|channel| channel.starts_with("binder_")) {
        Verdict::new(
            Cause::Binder,
            "Main is waiting for a binder call; there are no stacks to say which".into(),
            scene.main,
        )
    } else {
        Verdict::new(Cause::Unknown, "The app did not answer, and there are no stacks to say why".into(), scene.main)
    };
    Some(verdict.because(evidence).advising(crate::anr::HOW_TO_GET_STACKS))
}

pub fn no_main(scene: &Scene) -> Option<Verdict> {
    let summary = match scene.main_thread() {
        None => "The dump has no main thread, so it cannot say why the app froze",
        Some(main) if main.frames.is_empty() => "Main has no stack in this dump, so it cannot say why the app froze",
        Some(_) => return None,
    };
    let culprit = scene.chains.iter().find_map(|chain| chain.root).or(scene.main);
    let evidence = prose!("The dump holds {}.", counted(scene.snapshot.threads.len(), "thread"));
    let at_work = |(_, thread): (_, &Thread)| prose!("{} is {}.", lit(&thread.name), doing_at(scene, thread));
    Some(
        Verdict::new(Cause::Unknown, summary.into(), culprit)
            .because([evidence])
            .because(scene.workers().take(3).map(at_work))
            .advising("Get the whole dump, with main's stack."),
    )
}

pub fn main_at_work(scene: &Scene) -> Option<Verdict> {
    let main = scene.main_thread()?;
    let (doing, shown_by) = activity::with_frame(main, &scene.ownership);
    let words = doing_at(scene, main);
    let is_starved = matches!(doing.cause(), Cause::Busy | Cause::Unknown) && device::is_starved(scene);
    let mut verdict = match (device::strain(scene).filter(|_| is_starved), doing.cause()) {
        (Some(strain), _) => {
            let summary = prose!("The device was {strain}, and main got too little CPU{}", at(scene, main));
            Verdict::new(Cause::Device, summary, scene.main).advising(device::ADVICE)
        }
        (None, Cause::Binder) => binder::verdict(scene, main),
        (None, Cause::Busy) => Verdict::new(Cause::Busy, prose!("Main is busy {words}"), scene.main),
        (None, Cause::Unknown) => {
            Verdict::new(Cause::Unknown, prose!("Main is {words}, and the dump does not say why"), scene.main)
        }
        (None, cause) => Verdict::new(cause, prose!("Main is {words}"), scene.main),
    };
    if verdict.advice.is_empty() {
        verdict.advice.push(advice::for_main(scene, main, doing));
    }
    if doing.cause() != Cause::Binder {
        verdict.evidence.push(standing(scene, main, doing, shown_by));
    }
    Some(verdict)
}

/// Main's state, and the frame that its activity was read from.
fn standing(scene: &Scene, main: &Thread, doing: Activity, shown_by: Option<usize>) -> Prose {
    let is_named = |frame: &Frame| !is_plumbing(frame) && !frame.symbol().is_empty();
    let shown = shown_by.or(main.frames.iter().position(is_named)).or(scene.focus(main).site).unwrap_or(0);
    let frame = main.frames[shown].in_words();
    match (&main.state, doing) {
        (ThreadState::Unknown, Activity::JavaCode) => {
            prose!(
                "The file gives no state. Main is in {frame}, which rarely waits for a lock, so it was probably running."
            )
        }
        (ThreadState::Unknown, Activity::Monitor) => {
            prose!("The file gives no state. Main is in {frame}, which takes a lock, so it was probably blocked.")
        }
        (ThreadState::Unknown, _) => prose!("Main is in {frame}."),
        (state, _) => prose!("Main's state is {}, in {frame}.", lit(state.name())),
    }
}
