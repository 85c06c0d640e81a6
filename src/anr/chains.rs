//! Who waits for whom: each contended monitor, walked from its waiters to the thread at the bottom.

use std::collections::{HashMap, HashSet};

use super::model::{Monitor, Snapshot, Source, Thread, ThreadIx, ThreadState, Verb};
use crate::code::frame::Frame;
use crate::code::{names, written};

/// A chain that runs into an earlier one repeats this many of its holders, and then refers to it.
const MOST_REPEATED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockHolder {
    Present(ThreadIx),
    /// The note names a thread that is not in the dump.
    Missing(u32),
}

#[derive(Clone, Debug, Default)]
pub struct Chain {
    pub waiters: Vec<ThreadIx>,
    /// The direct holder first. Empty when the file does not say.
    pub holders: Vec<LockHolder>,
    /// The holder that waits for no monitor itself. A deadlock has none.
    pub root: Option<ThreadIx>,
    /// The whole loop, in waiting order.
    pub deadlock: Vec<ThreadIx>,
    pub blocks_main: bool,
    /// No note says so: the waiters are blocked in the same class.
    pub inferred: bool,
    /// The earlier chain that has the rest of its holders, and the loop if there is one.
    pub continues_in: Option<usize>,
}

impl Chain {
    /// Whether one of the waiters is in the loop, rather than queued behind it.
    pub fn is_cycle(&self) -> bool {
        self.waiters.iter().any(|waiter| self.deadlock.contains(waiter))
    }

    /// Each waiter with its holder, from the first waiter down and around the loop if there is one.
    pub fn links(&self) -> impl Iterator<Item = (ThreadIx, LockHolder)> {
        let waiters = self.waiters.first().copied().into_iter().chain(self.present_holders());
        let closing = self.deadlock.first().map(|&ix| LockHolder::Present(ix));
        waiters.zip(self.holders.iter().copied().chain(closing))
    }

    pub fn present_holders(&self) -> impl Iterator<Item = ThreadIx> {
        self.holders.iter().filter_map(|holder| if let LockHolder::Present(ix) = holder { Some(*ix) } else { None })
    }
}

pub fn has_lock_notes(snapshot: &Snapshot) -> bool {
    snapshot.threads.iter().any(|thread| !thread.notes.is_empty())
}

/// Main's chain first, then the longest queues. A monitor that is only a link of another chain gets none of its own.
pub fn find(snapshot: &Snapshot, source: Option<Source>) -> Vec<Chain> {
    let main = snapshot.main();
    // ART writes a note for every thread that waits on a monitor, so its record without any means that none did.
    if !has_lock_notes(snapshot) && source != Some(Source::Device) {
        return inferred(snapshot, main);
    }
    let holders = Holders::of(snapshot);
    let present =
        |(waiter, _)| if let Some(LockHolder::Present(ix)) = holders.blocking(waiter) { Some(ix) } else { None };
    let links: HashSet<_> = snapshot.indexed().filter_map(present).collect();
    let mut queues = queues(snapshot, main, |thread| thread.wanted()?.monitor_id());
    queues.sort_by_key(|queue| {
        !(main.is_some_and(|main| queue.contains(&main)) || queue.iter().any(|waiter| !links.contains(waiter)))
    });
    let mut chains: Vec<Chain> = Vec::new();
    // Each holder, with the first chain that has it.
    let mut shown = HashMap::new();
    for waiters in queues {
        if waiters.iter().all(|waiter| shown.contains_key(waiter)) {
            continue;
        }
        let mut chain = holders.walk(waiters, main, &shown);
        if let Some(earlier) = chain.continues_in {
            chain.root = chains[earlier].root;
        }
        for holder in chain.present_holders() {
            shown.entry(holder).or_insert(chains.len());
        }
        chains.push(chain);
    }
    chains
}

/// Threads that share a key, main's group first and main first in it.
fn queues<'a>(
    snapshot: &'a Snapshot,
    main: Option<ThreadIx>,
    key: impl Fn(&'a Thread) -> Option<&'a str>,
) -> Vec<Vec<ThreadIx>> {
    let mut queues: HashMap<&str, Vec<ThreadIx>> = HashMap::new();
    for (ix, thread) in snapshot.indexed() {
        if let Some(key) = key(thread) {
            queues.entry(key).or_default().push(ix);
        }
    }
    let mut queues: Vec<_> = queues.into_values().collect();
    for queue in queues.iter_mut() {
        queue.sort_by_key(|&ix| Some(ix) != main);
    }
    queues.sort_by_key(|queue| (Some(queue[0]) != main, std::cmp::Reverse(queue.len()), queue[0]));
    queues
}

fn inferred(snapshot: &Snapshot, main: Option<ThreadIx>) -> Vec<Chain> {
    let queues =
        queues(snapshot, main, |thread| standing_class(thread).filter(|_| thread.state == ThreadState::Blocked));
    let chain =
        |waiters: Vec<_>| Chain { blocks_main: Some(waiters[0]) == main, inferred: true, waiters, ..Chain::default() };
    queues.into_iter().map(chain).collect()
}

/// ART dumps one thread at a time, so the notes on a busy monitor can name different owners.
pub struct Holders<'a> {
    snapshot: &'a Snapshot,
    by_tid: HashMap<u32, ThreadIx>,
    /// From `- locked` lines.
    locked_by: HashMap<&'a str, ThreadIx>,
    /// From the `held by` of any waiter.
    named_owner: HashMap<&'a str, u32>,
}

impl<'a> Holders<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let mut holders =
            Self { snapshot, by_tid: HashMap::new(), locked_by: HashMap::new(), named_owner: HashMap::new() };
        if snapshot.threads.iter().all(|thread| thread.wanted().is_none()) {
            return holders;
        }
        for (ix, thread) in snapshot.indexed() {
            if let Some(tid) = thread.tid {
                holders.by_tid.insert(tid, ix);
            }
            holders.locked_by.extend(thread.held().filter_map(|note| Some((note.monitor_id()?, ix))));
            if let Some((id, owner)) = thread.wanted().and_then(|note| note.monitor_id().zip(note.owner)) {
                holders.named_owner.insert(id, owner);
            }
        }
        holders
    }

    /// Who holds the monitor that the thread wants: by its own note, else by a `- locked` line, else by another's note.
    pub fn blocking(&self, waiter: ThreadIx) -> Option<LockHolder> {
        let note = self.snapshot.thread(waiter).wanted()?;
        let id = note.monitor_id()?;
        let present = |tid: Option<u32>| self.by_tid.get(&tid?).copied();
        let named = note.owner.or(self.named_owner.get(id).copied());
        match present(note.owner).or(self.locked_by.get(id).copied()).or(present(named)) {
            // ART sometimes catches a thread that has just won the monitor it was waiting for.
            Some(holder) if holder == waiter => None,
            Some(holder) => Some(LockHolder::Present(holder)),
            None => named.map(LockHolder::Missing),
        }
    }

    fn walk(&self, mut waiters: Vec<ThreadIx>, main: Option<ThreadIx>, shown: &HashMap<ThreadIx, usize>) -> Chain {
        if waiters.len() > 1 && waiters.iter().any(|&waiter| self.blocking(waiter).is_some()) {
            waiters.retain(|&waiter| self.blocking(waiter).is_some());
        }
        let mut chain = Chain { blocks_main: Some(waiters[0]) == main, ..Chain::default() };
        let mut path = vec![waiters[0]];
        let mut passed = HashMap::from([(waiters[0], 0)]);
        let mut last = waiters[0];
        let mut repeated = 0;
        while let Some(holder) = self.blocking(last) {
            let LockHolder::Present(ix) = holder else {
                chain.holders.push(holder);
                break;
            };
            if let Some(&start) = passed.get(&ix) {
                chain.deadlock = path.split_off(start);
                break;
            }
            if let Some(&earlier) = shown.get(&ix) {
                if repeated == MOST_REPEATED {
                    chain.continues_in = Some(earlier);
                    break;
                }
                repeated += 1;
            }
            chain.holders.push(holder);
            passed.insert(ix, path.len());
            path.push(ix);
            last = ix;
            let is_stuck = self.snapshot.thread(ix).wanted().is_some();
            chain.root = Some(ix).filter(|_| !is_stuck);
        }
        Chain { waiters, ..chain }
    }
}

/// The frame in which a holder took a monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Taken {
    pub at: usize,
    /// No `- locked` line says so: the frame is in the class that the waiter is blocked in.
    pub is_guess: bool,
}

impl Taken {
    /// `took` or `probably took`.
    pub fn verb(self) -> &'static str {
        if self.is_guess { "probably took" } else { "took" }
    }
}

/// If the holder entered the monitor twice, the outer frame.
pub fn taken_at(holder: &Thread, waiter: &Thread) -> Option<Taken> {
    let wanted = waiter.wanted()?.monitor_id();
    let noted = holder.held().filter(|note| note.monitor_id() == wanted).filter_map(|note| note.frame).max();
    if let Some(at) = noted.filter(|&at| at < holder.frames.len()) {
        return Some(Taken { at, is_guess: false });
    }
    // Dalvik and most consoles print no such lines. Where this thread has some, the lock is not among its frames.
    if holder.notes.iter().any(|note| note.verb == Verb::Locked && note.frame.is_some()) {
        return None;
    }
    let blocked = waiter.frames.iter().find_map(Frame::java)?;
    let in_its_method = holder.frames.iter().rposition(|frame| frame.symbol() == blocked.symbol);
    let is_in_its_class = |frame: &Frame| {
        frame.java().is_some_and(|frame| frame.class() == blocked.class() && !written::is_bridge(&frame.symbol))
    };
    let at = in_its_method.or_else(|| holder.frames.iter().rposition(is_in_its_class))?;
    Some(Taken { at, is_guess: true })
}

/// A monitor's class for people.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MonitorName {
    pub class: String,
    /// Taken from the blocked frame rather than from a note or a mapping.
    pub is_guess: bool,
    pub in_source: Option<LockName>,
}

/// A lock as the source calls it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockName {
    pub name: String,
    pub is_guess: bool,
    /// It is the monitor of the object whose method the thread is in.
    pub is_this: bool,
}

impl MonitorName {
    /// For a sentence, and whether it is a guess.
    pub fn short(&self) -> (String, bool) {
        match &self.in_source {
            Some(lock) => (lock.name.clone(), lock.is_guess),
            None => (names::short_class(&self.class), self.is_guess),
        }
    }
}

/// Names the monitor that a blocked thread wants. A thread stands in the method that it could not enter, so where R8
/// renamed the monitor and not the frame, the frame's class is the likely original.
pub fn monitor_name(waiter: &Thread) -> Option<MonitorName> {
    let standing = standing_class(waiter);
    let guess = |class: &str| MonitorName { class: class.to_owned(), is_guess: true, in_source: None };
    let Some(Monitor { class: Some(class), original, .. }) = waiter.wanted().and_then(|note| note.monitor.as_ref())
    else {
        return standing.map(guess);
    };
    let locked = class.strip_prefix("java.lang.Class<").and_then(|rest| rest.strip_suffix('>')).unwrap_or(class);
    let is_real = |standing: &&str| !names::is_minified(standing) && !names::is_lambda_class(standing);
    let guessed = standing.filter(is_real).filter(|_| original.is_none() && names::is_minified(locked));
    Some(match guessed {
        Some(standing) => guess(&class.replacen(locked, standing, 1)),
        None => {
            MonitorName { class: original.clone().unwrap_or_else(|| class.clone()), is_guess: false, in_source: None }
        }
    })
}

fn standing_class(thread: &Thread) -> Option<&str> {
    thread.frames.iter().find_map(|frame| Some(frame.java()?.class()))
}
