//! The rule for a main thread that waits at its looper.

use super::activity::{self, Activity};
use super::place::{at, doing_at};
use super::{Cause, Verdict, device};
use crate::anr::model::{OpenReceiver, Thread, ThreadIx};
use crate::anr::scene::Scene;
use crate::anr::trigger::{self, TriggerKind};
use crate::base::text::{Prose, lit, prose};
use crate::base::units;
use crate::code::names;

const LOOK_EARLIER: &str = "Look at the app's other ANRs, where the same freeze may have been caught in time. A trace of the \
    scenario shows what ran before the dump.";

pub fn idle(scene: &Scene) -> Option<Verdict> {
    let main = scene.main?;
    scene.rest_of(main)?;
    let kind = scene.stated_trigger();
    let meaning =
        kind.map_or("Whatever froze it had let go by then, or never ran on main.", TriggerKind::meaning_of_idle_main);
    let mut evidence = vec![prose!("Main waits in its message queue, so its top frame is not the culprit. {meaning}")];
    let receiver = open_receiver(scene);
    evidence.extend(receiver.map(open_receiver_evidence));
    let idle = |summary: Prose| Verdict::new(Cause::Idle, summary, Some(main));
    let verdict = if let Some((omitted, _)) = kind.and_then(TriggerKind::omission) {
        let service = scene.reason().and_then(trigger::component).map(|class| lit(names::simple(class)));
        let unnamed = if kind == Some(TriggerKind::JobNotification) { "A job" } else { "A service" };
        idle(prose!("{} {omitted}, and main was idle", service.as_deref().unwrap_or(unnamed)))
    } else if let Some(receiver) = receiver {
        let name = receiver.name.as_ref().map_or_else(|| "a receiver".to_owned(), lit);
        evidence.extend(suspect(scene, kind).map(|ix| guess(scene, scene.thread(ix))));
        idle(prose!("Main was idle, while {name} had called goAsync() and not finish()"))
    } else if let Some(suspect) = suspect(scene, kind) {
        let thread = scene.thread(suspect);
        let name = lit(&thread.name);
        evidence.push(guess(scene, thread));
        let verb = if activity::of(thread, &scene.ownership).is_waiting() { "waiting" } else { "working" };
        let summary = prose!("Main was idle, while {name} was {verb}{}", at(scene, thread));
        Verdict::new(Cause::Idle, summary, Some(suspect)).advising(prose!(
            "If {name} does the work that the system waited for, shorten that work, or answer first and hand it to WorkManager."
        ))
    } else if let Some(strain) = device::strain(scene) {
        Verdict::new(Cause::Device, prose!("The device was {strain}, and main was idle"), Some(main))
            .advising(device::ADVICE)
    } else if scene.entry.is_only_a_moment {
        idle("The bugreport records no ANR, and main was idle when it was taken".into())
            .advising("Take the bugreport while the app is frozen, or soon after the ANR.")
    } else {
        idle("Main was idle when the dump was taken".into()).advising(advice(kind))
    };
    Some(verdict.because(evidence))
}

fn advice(kind: Option<TriggerKind>) -> &'static str {
    match kind {
        Some(TriggerKind::NoFocusedWindow) => {
            "Shorten the time to the first frame, and check that the window on top can take focus. A trace of the start shows both."
        }
        Some(TriggerKind::Broadcast) => {
            "Check that the receiver calls finish() on every path after goAsync(). If the broadcast starts the process, \
             shorten Application.onCreate, which counts against its time."
        }
        _ => LOOK_EARLIER,
    }
}

/// The oldest, in a broadcast's ANR or one of no known type.
pub fn open_receiver<'a>(scene: &Scene<'a>) -> Option<&'a OpenReceiver> {
    /// No broadcast times out sooner.
    const SHORTEST_TIMEOUT_MS: u64 = 10_000;
    let oldest = scene.snapshot.open_receivers.last()?;
    match scene.stated_trigger() {
        Some(kind) => (kind == TriggerKind::Broadcast).then_some(oldest),
        None => oldest.age_ms.is_some_and(|age| age >= SHORTEST_TIMEOUT_MS).then_some(oldest),
    }
}

fn open_receiver_evidence(receiver: &OpenReceiver) -> Prose {
    let name = receiver.name.as_ref().map_or_else(|| "A receiver".to_owned(), lit);
    let age =
        receiver.age_ms.map(|ms| format!(" {} before the dump", units::duration_of_ms(ms as f64))).unwrap_or_default();
    prose!("{name} called goAsync(){age}, and the dump's Debug Store has no finish() for it.")
}

fn guess(scene: &Scene, thread: &Thread) -> Prose {
    prose!("A guess: {} may be the one that was late. It is {}.", lit(&thread.name), doing_at(scene, thread))
}

/// Providers answer on binder threads and receivers may finish on workers. Other types run on main alone.
fn suspect(scene: &Scene, kind: Option<TriggerKind>) -> Option<ThreadIx> {
    let with = |frames: &[&str]| scene.workers().find(|(_, thread)| thread.has(frames)).map(|(ix, _)| ix);
    // A thread that is merely parked is as likely to be waiting for a task as to be late with one.
    let is_at_a_task = |thread: &Thread| {
        let doing = activity::of(thread, &scene.ownership);
        let may_be_idle = matches!(
            doing,
            Activity::Parked | Activity::ObjectWait | Activity::Waiting | Activity::Queue | Activity::Condition
        ) || matches!(doing.cause(), Cause::NativeLock | Cause::Unknown | Cause::Sleep);
        !may_be_idle && scene.ownership.first_app_frame(&thread.frames).is_some()
    };
    let at_a_task = || scene.workers().find(|(_, thread)| is_at_a_task(thread)).map(|(ix, _)| ix);
    let provider = || with(&["android.content.ContentProvider$Transport."]);
    let suspect = match kind {
        Some(TriggerKind::ContentProvider) => provider().or_else(|| with(&["android.os.Binder.execTransact"])),
        Some(TriggerKind::Broadcast) => with(&["*.onReceive", "*.onMessageReceived"]).or_else(at_a_task),
        None => provider(),
        Some(_) => None,
    }?;
    // A suspect queued on a lock is a victim of its holder.
    let chain = scene.chains.iter().find(|chain| chain.waiters.contains(&suspect));
    Some(chain.and_then(|chain| chain.root).unwrap_or(suspect))
}
