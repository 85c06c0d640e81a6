//! What ties a thread to a wait that names no owner.

use super::engines::{self, Engine};
use crate::anr::idle::Rest;
use crate::anr::model::{LockNote, Thread, ThreadIx, ThreadState};
use crate::anr::scene::Scene;
use crate::anr::verdict::Cause;
use crate::anr::verdict::activity::{self, Activity};
use crate::base::text::{Prose, lit, prose};
use crate::code::focus::is_primitive;
use crate::code::frame::Frame;
use crate::code::names;
use crate::code::ownership::{Owner, is_plumbing};

/// What ties a thread to the wait, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    Engine,
    InsideTheSameClass,
    WantsTheWaitersMonitor,
    DoesSuchWork,
    IdleEngine,
    InsideACallersClass,
    WaitsInTheSameClass,
    MerelyBusy,
}

/// Frames of a waiter, frames of a thread that does what such a waiter waits for, and how to say so.
#[rustfmt::skip]
const WORK: &[(&[&str], &[&str], &str)] = &[
    (&["*SQLiteConnectionPool.waitForConnection"], &["*.SQLiteConnection.", "*.SQLiteSession.", "*.runInTransaction", "*RoomDatabase"], "is using a database"),
    (&["android.app.NativeActivity.", "com.google.androidgamesdk.GameActivity."], &["android_main", "android_app_entry"], "runs the game"),
    (&["*.joinBlocking"], &["kotlinx.coroutines."], "is running a coroutine"),
    (&["java.util.concurrent.FutureTask.get"], &["java.util.concurrent.FutureTask.run"], "is running a future's task"),
];

pub struct Wait<'a> {
    scene: &'a Scene<'a>,
    pub waiter: &'a Thread,
    pub doing: Activity,
    engines: Vec<&'static Engine>,
    /// The waiter's frames down to the first of the app's that is no native method.
    top: &'a [Frame],
    /// The class or native library that it waits in, then those of its nearest callers.
    units: Vec<&'a str>,
}

impl<'a> Wait<'a> {
    pub fn without_an_owner(scene: &'a Scene, waiter: &'a Thread, cause: Cause) -> Option<Self> {
        if matches!(
            cause,
            Cause::Deadlock | Cause::Frozen | Cause::Device | Cause::Debugger | Cause::Idle | Cause::Crash
        ) {
            return None;
        }
        let doing = activity::of(waiter, &scene.ownership);
        let is_ownerless = match doing {
            Activity::GarbageCollection | Activity::NestedLoop | Activity::ChildProcess => false,
            Activity::Monitor => waiter.wanted().is_none_or(|note| note.owner.is_none()),
            Activity::DatabaseConnection | Activity::PreferencesLoad | Activity::UnknownNative => true,
            Activity::PreferencesWrite => !waiter.has(&["android.app.SharedPreferencesImpl.writeToFile"]),
            _ => matches!(doing.cause(), Cause::Wait | Cause::NativeLock | Cause::Gpu),
        };
        if !is_ownerless {
            return None;
        }
        let owners = scene.ownership.of_each(&waiter.frames);
        let line = scene.focus(waiter).line_to_change().filter(|&at| owners[at] == Owner::App);
        let top = &waiter.frames[..line.map_or(waiter.frames.len(), |at| at + 1)];
        let mut units = Vec::new();
        for (at, frame) in waiter.frames.iter().enumerate() {
            let is_entering = doing == Activity::Monitor && units.is_empty() && frame.java().is_some();
            let is_its_own = !is_plumbing(frame)
                && !is_primitive(frame)
                && (owners[at] != Owner::Platform || frame.java_symbol().is_none());
            let unit = unit_name(frame);
            if (is_entering || is_its_own) && !unit.is_empty() && !units.contains(&unit) && units.len() < 3 {
                units.push(unit);
            }
        }
        Some(Self { scene, waiter, doing, engines: engines::awaited_in(top), top, units })
    }

    /// Whether the thread only queues beside the waiter.
    pub fn is_shared_by(&self, thread: &Thread) -> bool {
        if self.engine_on(thread).is_some() {
            return false;
        }
        if let Some((ours, theirs)) = self.waiter.wanted().zip(thread.wanted()) {
            return ours.monitor == theirs.monitor;
        }
        let both_allocate = || thread.has(&["*malloc"]) && self.waiter.has(&["*malloc"]);
        let place = place_of_wait(self.waiter);
        let is_same_place = !place.is_empty() && (place == place_of_wait(thread) || both_allocate());
        if !is_same_place || activity::of(thread, &self.scene.ownership) != self.doing {
            return false;
        }
        // Whoever waits for a lock does not hold it. But one who waits for a result may be the one who owes it.
        let is_a_lock = matches!(self.doing, Activity::Monitor | Activity::ConcurrentLock | Activity::NativeMutex);
        let is_elsewhere_in_the_unit = |frame: &Frame| {
            self.units.first() == Some(&unit_name(frame))
                && !self.waiter.frames.iter().any(|ours| ours.symbol() == frame.symbol())
        };
        is_a_lock || !thread.frames.iter().any(is_elsewhere_in_the_unit)
    }

    pub fn tie(&self, ix: ThreadIx, thread: &Thread) -> Option<(Tie, Prose)> {
        let rest = self.scene.rest_of(ix);
        if let Some(engine) = self.engine_on(thread) {
            let is_idle = rest.is_some_and(Rest::is_between_tasks);
            return Some((if is_idle { Tie::IdleEngine } else { Tie::Engine }, engine.role.into()));
        }
        if self.doing == Activity::UnknownNative {
            return None;
        }
        let is_ours = |wanted: &LockNote| self.waiter.held().any(|held| held.monitor_id() == wanted.monitor_id());
        if thread.wanted().is_some_and(is_ours) {
            let waiter = lit(&self.waiter.name);
            let why = prose!("is blocked on a monitor that {waiter} holds; if it is the one, this is a deadlock");
            return Some((Tie::WantsTheWaitersMonitor, why));
        }
        if self.doing.cause() == Cause::Gpu {
            return None;
        }
        if self.doing == Activity::ClassInitialisation {
            return thread.has(&["*.<clinit>"]).then(|| (Tie::DoesSuchWork, "is in a static initialiser".into()));
        }
        let in_a_unit = self.in_a_unit(thread, rest);
        if rest.is_some() || in_a_unit.as_ref().is_some_and(|(tie, _)| *tie == Tie::InsideTheSameClass) {
            return in_a_unit;
        }
        let waits_for_it = |frames: &[&str]| self.top.iter().any(|frame| frame.matches_any(frames));
        if let Some((_, _, why)) = WORK.iter().find(|(waits, does, _)| waits_for_it(waits) && thread.has(does)) {
            return Some((Tie::DoesSuchWork, (*why).into()));
        }
        let is_waiting = activity::of(thread, &self.scene.ownership).is_waiting();
        let is_busy = !is_waiting && self.scene.ownership.first_app_frame(&thread.frames).is_some();
        in_a_unit.or_else(|| is_busy.then(|| (Tie::MerelyBusy, "has the app's code on its stack".into())))
    }

    fn engine_on(&self, thread: &Thread) -> Option<&'static Engine> {
        self.engines.iter().copied().find(|engine| engine.runs_on(thread))
    }

    fn in_a_unit(&self, thread: &Thread, rest: Option<Rest>) -> Option<(Tie, Prose)> {
        let place_in = |unit: &str| thread.frames.iter().rposition(|frame| unit_name(frame) == unit);
        let (unit, deepest) = self.units.iter().find_map(|unit| Some((*unit, place_in(unit)?)))?;
        let is_the_first = self.units.first() == Some(&unit);
        // A thread that waits at its only frame of the class has not got inside it, so it is less likely to hold anything.
        let is_at_the_door =
            activity::of(thread, &self.scene.ownership) == self.doing && first_own_frame(thread) == Some(deepest);
        let tie = match rest {
            // Every thread of a pool rests inside the class or the library that owns the pool.
            Some(Rest::Asleep | Rest::Descriptor) | None if is_the_first && !is_at_the_door => Tie::InsideTheSameClass,
            None if is_at_the_door => Tie::WaitsInTheSameClass,
            None => Tie::InsideACallersClass,
            Some(_) if is_the_first && !unit.ends_with(".so") => Tie::WaitsInTheSameClass,
            Some(_) => return None,
        };
        let shown = if unit.ends_with(".so") { unit.to_owned() } else { names::short_class(unit) };
        Some((tie, prose!("is inside {} too", lit(shown))))
    }

    pub fn why_no_guess(&self) -> Prose {
        let others = self.scene.snapshot.threads.len() - 1;
        match self.engines.first() {
            Some(engine) => {
                prose!("The other end is often {}, and the file has no thread of that name.", lit(engine.known_as))
            }
            None if others == 0 => "This kind of wait names no owner, and the file holds no other thread.".into(),
            None => {
                "This kind of wait names no owner. No rule matched a thread to it, so read the working threads.".into()
            }
        }
    }
}

/// The frame that began the wait. One without a name may be a helper that every wait uses, so its callers count too.
fn place_of_wait(thread: &Thread) -> &[Frame] {
    let Some(at) = first_own_frame(thread) else { return &[] };
    let length = if thread.frames[at].symbol().is_empty() { 3 } else { 1 };
    &thread.frames[at..thread.frames.len().min(at + length)]
}

fn first_own_frame(thread: &Thread) -> Option<usize> {
    let is_blocked = thread.state == ThreadState::Blocked;
    thread.frames.iter().position(|frame| !is_plumbing(frame) && (is_blocked || !is_primitive(frame)))
}

/// Empty for a library that is known only as the APK that holds it.
fn unit_name(frame: &Frame) -> &str {
    match (frame.java_symbol(), frame) {
        (None, Frame::Native(native)) if native.library().ends_with(".so") => native.library(),
        (symbol, _) => names::outermost(names::parent(symbol.unwrap_or_default())),
    }
}
