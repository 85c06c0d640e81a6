//! What a thread spent a stretch of time on, and through whom that leads: a binder call's server, a lock's owner, or
//! the thread that woke it.

use std::collections::BTreeMap;

use super::locks::Contention;
use super::model::{Interval, NOBODY, SchedState, ThreadIx};
use super::nesting::{self, Clipped};
use super::scope::Scope;
use super::slice_names::{BINDER_CALL, BINDER_REPLY, binder_method, family, is_monitor_wait, is_wait};
use crate::code::frame::JavaFrame;

const MOST_STEPS: usize = 12;
/// A slice says where the time went if it has this many tenths of it.
const TENTHS_COVERED: i64 = 4;

/// One thread of a chain.
#[derive(Clone, Debug)]
pub struct Step {
    pub thread: ThreadIx,
    pub name: String,
    pub tid: u32,
    /// If it is not the app's.
    pub process: Option<String>,
    pub during: Interval,
    /// What it did most, for how long in all, and how many times.
    pub doing: Doing,
    pub time: i64,
    pub count: usize,
    /// The slices that it was in, the outermost first.
    pub inside: Vec<String>,
    pub code: Vec<(&'static str, JavaFrame)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doing {
    BinderCall {
        method: Option<String>,
        to: Option<String>,
        is_picked_up: bool,
    },
    Lock {
        owner: Option<String>,
        is_deadlock: bool,
    },
    /// One of ART's own, by its slice's name.
    RuntimeLock(String),
    WaitingFor {
        thread: String,
        is_guess: bool,
    },
    /// No thread of its process ended the sleep.
    Asleep,
    /// These two have the kernel's function, or an empty name.
    Disk(String),
    Kernel(String),
    Running,
    Runnable,
    /// No scheduling was recorded.
    Unknown,
}

/// What time is added up under.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    BinderCalls,
    Locks,
    RuntimeLocks,
    /// By the waker, if that is of the same process.
    Sleeps(Option<ThreadIx>),
    Disk,
    Kernel,
    Running,
    Runnable,
    Unknown,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    time: i64,
    count: usize,
    longest: Interval,
    /// The index of the longest, among the slices or among the states.
    at: usize,
}

/// The thread that a step waits for, and when.
type Next = Option<(ThreadIx, Interval)>;

/// From this thread to the one that waits for no other.
pub fn chain(scope: &Scope, thread: ThreadIx, during: Interval) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut next = Some((thread, during));
    while let Some((thread, during)) = next.filter(|_| steps.len() < MOST_STEPS) {
        let (mut step, after) = Reading::of(scope, thread, during).step();
        let comes_round = after.is_some_and(|(other, _)| steps.iter().any(|step| step.thread == other));
        if let Doing::Lock { is_deadlock, .. } = &mut step.doing {
            *is_deadlock = comes_round && step.time == during.length();
        }
        steps.push(step);
        next = after.filter(|(other, _)| !comes_round && *other != thread);
    }
    steps
}

struct Reading<'a> {
    scope: &'a Scope<'a>,
    thread: ThreadIx,
    during: Interval,
    slices: Vec<Clipped<'a>>,
}

impl<'a> Reading<'a> {
    fn of(scope: &'a Scope<'a>, thread: ThreadIx, during: Interval) -> Self {
        Self { scope, thread, during, slices: nesting::clip(scope.trace, scope.trace.thread(thread), during) }
    }

    fn step(&self) -> (Step, Next) {
        let trace = self.scope.trace;
        let thread = trace.thread(self.thread);
        let (kind, sum) =
            self.sums().into_iter().max_by_key(|(_, sum)| sum.time).unwrap_or((Kind::Unknown, Sum::default()));
        let function = || trace.blocked_in(&thread.states[sum.at]).to_owned();
        let mut code = Vec::new();
        let (doing, next) = match kind {
            Kind::BinderCalls => self.binder_call(&self.slices[sum.at]),
            Kind::Locks => {
                let contention = Contention::of(trace, self.thread, &self.slices[sum.at..]);
                code = contention.frames();
                let owner = contention.owner_name.or(contention.owner.map(|owner| self.scope.name_of(owner)));
                (Doing::Lock { owner, is_deadlock: false }, contention.owner.map(|owner| (owner, sum.longest)))
            }
            Kind::RuntimeLocks => (Doing::RuntimeLock(family(self.slices[sum.at].name).into_owned()), None),
            Kind::Sleeps(waker) => self.sleep(waker, sum),
            Kind::Disk => (Doing::Disk(function()), None),
            Kind::Kernel => (Doing::Kernel(function()), None),
            Kind::Running => (Doing::Running, None),
            Kind::Runnable => (Doing::Runnable, None),
            Kind::Unknown => (Doing::Unknown, None),
        };
        let step = Step {
            thread: self.thread,
            name: self.scope.name_of(self.thread),
            tid: thread.tid,
            process: thread.process.filter(|&it| it != self.scope.process).map(|it| trace.process(it).label()),
            during: self.during,
            doing,
            time: sum.time,
            count: sum.count,
            inside: self.inside(),
            code,
        };
        // What went on behind one of many short waits explains little.
        (step, next.filter(|_| 3 * sum.longest.length() >= sum.time))
    }

    /// Waits that have a slice go by that, and the time between them by the thread's state.
    fn sums(&self) -> BTreeMap<Kind, Sum> {
        let thread = self.scope.trace.thread(self.thread);
        let mut sums: BTreeMap<Kind, Sum> = BTreeMap::new();
        let mut add = |kind, at, part: Interval| {
            let sum = sums.entry(kind).or_default();
            sum.time += part.length();
            sum.count += 1;
            if sum.count == 1 || part.length() > sum.longest.length() {
                sum.longest = part;
                sum.at = at;
            }
        };
        let mut between = Vec::new();
        let mut since = self.during.start;
        for (at, wait) in nesting::outermost(&self.slices, is_wait) {
            let kind = match wait.name {
                BINDER_CALL => Kind::BinderCalls,
                name if is_monitor_wait(name) => Kind::Locks,
                _ => Kind::RuntimeLocks,
            };
            add(kind, at, wait.part);
            between.push(Interval { start: since, end: wait.part.start });
            since = wait.part.end;
        }
        between.push(Interval { start: since, end: self.during.end });
        for gap in between.into_iter().filter(|gap| gap.length() > 0) {
            let recorded_from = thread.states.first().map_or(gap.end, |first| first.start.clamp(gap.start, gap.end));
            add(Kind::Unknown, 0, Interval { end: recorded_from, ..gap });
            for (at, _, part) in thread.states_in(gap) {
                add(self.kind_of_state(at), at, part);
            }
        }
        sums
    }

    /// A timer's interrupt is put down to whichever thread had the CPU, so a waker in another process is not believed.
    fn kind_of_state(&self, at: usize) -> Kind {
        let trace = self.scope.trace;
        let thread = trace.thread(self.thread);
        let is_kin = |&waker: &ThreadIx| {
            let is_another = waker != NOBODY && waker != self.thread && trace.thread(waker).tid != 0;
            is_another && trace.thread(waker).process.is_none_or(|process| Some(process) == thread.process)
        };
        match thread.states[at].state {
            SchedState::Running => Kind::Running,
            SchedState::Runnable | SchedState::Preempted => Kind::Runnable,
            SchedState::Sleeping => Kind::Sleeps(thread.states.get(at + 1).map(|next| next.waker).filter(is_kin)),
            SchedState::Uninterruptible if thread.states[at].io_wait == Some(true) => Kind::Disk,
            SchedState::Uninterruptible => Kind::Kernel,
            SchedState::Other | SchedState::Lost => Kind::Unknown,
        }
    }

    fn binder_call(&self, wait: &Clipped) -> (Doing, Next) {
        let trace = self.scope.trace;
        let call = trace.call(self.thread, wait.slice.start);
        let server = call.and_then(|call| call.server);
        let served =
            server.map(|server| nesting::clip(trace, trace.thread(server), wait.slice.interval())).unwrap_or_default();
        let reply = served.iter().position(|it| it.name == BINDER_REPLY && it.slice.start >= wait.slice.start);
        let by_the_server =
            served.iter().filter(|it| reply.is_some() && it.parent == reply).find_map(|it| binder_method(it.name));
        // An AIDL slice that ends in "server" is of the call that this thread is itself serving.
        let stub =
            wait.ancestors(&self.slices).next().filter(|it| it.name.ends_with("client") || it.name.ends_with("Client"));
        let by_the_client = || binder_method(stub?.name);
        let doing = Doing::BinderCall {
            method: by_the_server.or_else(by_the_client),
            to: call.and_then(|call| trace.destination(call)),
            is_picked_up: server.is_some() || !wait.slice.is_unfinished(),
        };
        let serving = reply.and_then(|reply| served[reply].part.within(wait.part));
        (doing, server.zip(serving))
    }

    /// A sleep that never ended has no waker. The one thread that was busy all the while is then a guess.
    fn sleep(&self, waker: Option<ThreadIx>, sum: Sum) -> (Doing, Next) {
        let trace = self.scope.trace;
        let thread = trace.thread(self.thread);
        let is_at_work = |state: SchedState| state != SchedState::Sleeping && state != SchedState::Lost;
        let busy_one = || {
            let others = trace.threads_of(thread.process?);
            let mut busy =
                others.filter(|(_, other)| 2 * other.time_in(sum.longest, is_at_work) > sum.longest.length());
            let (only, _) = busy.next().filter(|_| sum.at + 1 == thread.states.len())?;
            busy.next().is_none().then_some(only)
        };
        match waker.or_else(busy_one) {
            Some(other) => {
                let doing = Doing::WaitingFor { thread: self.scope.name_of(other), is_guess: waker.is_none() };
                (doing, Some((other, sum.longest)))
            }
            None => (Doing::Asleep, None),
        }
    }

    /// Goes down through the name with the most time at each depth, for as long as that has enough of the whole.
    fn inside(&self) -> Vec<String> {
        let mut path = Vec::new();
        let mut parents: Vec<Option<usize>> = vec![None];
        loop {
            let mut by_name: BTreeMap<_, (i64, Vec<Option<usize>>)> = BTreeMap::new();
            for (at, slice) in self.slices.iter().enumerate() {
                if !is_wait(slice.name) && parents.binary_search(&slice.parent).is_ok() {
                    let (time, members) = by_name.entry(family(slice.name)).or_default();
                    *time += slice.part.length();
                    members.push(Some(at));
                }
            }
            let Some((_, (time, members))) = by_name.into_iter().max_by_key(|(_, (time, _))| *time) else { break };
            if time < self.during.length() / 10 * TENTHS_COVERED {
                break;
            }
            let longest = members.iter().flatten().map(|&at| &self.slices[at]).max_by_key(|slice| slice.part.length());
            let is_telling = |it: &&Clipped| {
                !it.spans_frames
                    && it.recurses_in.is_none()
                    && it.name != BINDER_REPLY
                    && binder_method(it.name).is_none()
            };
            path.extend(longest.filter(is_telling).map(|slice| slice.name.to_owned()));
            parents = members;
        }
        path
    }
}
