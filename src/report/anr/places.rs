//! The report's frames in the sources, and the locks that the sources name.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;

use crate::anr::chains::LockName;
use crate::anr::model::Thread;
use crate::anr::scene::Scene;
use crate::base::files::last_part;
use crate::base::text::{Prose, listing, lit, prose};
use crate::code::frame::{Frame, JavaFrame};
use crate::code::ownership::Owner;
use crate::source::{Call, NamedLock, Place, Sources, Taker};

const MOST_TAKERS: usize = 50;
const MOST_TAKERS_IN_WORDS: usize = 6;

/// How a thread asks for a lock whose holder no dump names.
const CONCURRENT_LOCKS: &[&str] = &[
    "java.util.concurrent.locks.ReentrantLock.lock",
    "java.util.concurrent.locks.ReentrantReadWriteLock$ReadLock.lock",
    "java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock.lock",
];

/// The lock at the end of main's wait, where the dump does not have its holder.
#[derive(Clone, Debug, Serialize)]
pub struct UnheldLock {
    /// The one that waits for it.
    pub thread: String,
    pub name: String,
    pub is_guess: bool,
    /// The other places that take a lock of that name, those that a thread stands in first. Always guesses.
    pub taken_at: Vec<Taker>,
}

pub struct Placer<'a> {
    sources: &'a Sources,
    /// Without this, the Java and Kotlin sources are another app's.
    is_related: bool,
    placed: HashMap<&'a Frame, Option<Arc<Place>>>,
}

impl<'a> Placer<'a> {
    pub fn new(sources: &'a Sources, is_related: bool) -> Self {
        Self { sources, is_related, placed: HashMap::new() }
    }

    pub fn add(&mut self, scene: &Scene, threads: impl IntoIterator<Item = &'a Thread>) {
        let mut calls = Vec::new();
        for frames in threads.into_iter().map(|thread| &thread.frames) {
            for (at, frame) in frames.iter().enumerate() {
                let is_the_apps = self.is_related && frame.java().is_some() && scene.ownership.of(frame) == Owner::App;
                if (is_the_apps || frame.symbolicated().is_some()) && self.placed.insert(frame, None).is_none() {
                    calls.push(Call { frame, above: &frames[..at] });
                }
            }
        }
        for (call, place) in calls.iter().zip(self.sources.place_calls(&calls)) {
            self.placed.insert(call.frame, place.map(Arc::new));
        }
    }

    /// A library's native code is placed too, if the checkout has its very file.
    pub fn place(&self, frame: &Frame, owner: Owner) -> Option<Arc<Place>> {
        if owner != Owner::App && frame.symbolicated().is_none() {
            return None;
        }
        self.placed.get(frame)?.clone().filter(|place| owner == Owner::App || !place.moved)
    }

    pub fn lock_names(&self, scene: &Scene<'a>) -> HashMap<&'a JavaFrame, LockName> {
        let frames: HashSet<_> = scene.snapshot.threads.iter().filter_map(locking_frame).collect();
        let named = |frame: &'a Frame| {
            let NamedLock { name, is_guess, is_this, .. } = self.lock_at(frame)?;
            Some((frame.java()?, LockName { name, is_guess, is_this }))
        };
        frames.into_iter().filter_map(named).collect()
    }

    fn lock_at(&self, frame: &Frame) -> Option<NamedLock> {
        self.sources.lock_at(frame.java()?, self.placed.get(frame)?.as_deref()?)
    }

    pub fn unheld_lock(&self, scene: &Scene) -> Option<UnheldLock> {
        let chain = scene.main_chain();
        if chain.is_some_and(|chain| !chain.deadlock.is_empty()) {
            return None;
        }
        let last = chain.and_then(|chain| chain.present_holders().last()).or(scene.main)?;
        let lock = self.lock_at(locking_frame(scene.thread(last))?)?;
        let mut taken_at = self.sources.takers_of(&lock);
        for thread in &scene.snapshot.threads {
            let awaited = locking_frame(thread);
            let frames = thread.frames.iter().filter(|frame| Some(*frame) != awaited);
            for place in frames.filter_map(|frame| self.placed.get(frame)?.as_deref()) {
                for taker in taken_at.iter_mut().filter(|taker| taker.holds_it_at(place)) {
                    if taker.threads.last() != Some(&thread.name) {
                        taker.threads.push(thread.name.clone());
                    }
                }
            }
        }
        taken_at.retain(|taker| !lock.is_awaited_at(taker) || !taker.threads.is_empty());
        taken_at.sort_by_key(|taker| taker.threads.is_empty());
        taken_at.truncate(MOST_TAKERS);
        Some(UnheldLock { thread: scene.thread(last).name.clone(), name: lock.name, is_guess: lock.is_guess, taken_at })
    }
}

/// The frame whose line asks for the lock that the thread waits for.
fn locking_frame(thread: &Thread) -> Option<&Frame> {
    let start = if thread.is_blocked() { 0 } else { thread.position(CONCURRENT_LOCKS)? + 1 };
    thread.frames[start..].iter().find(|frame| frame.java().is_some())
}

impl UnheldLock {
    pub fn sentence(&self) -> Prose {
        let probably = if self.is_guess { "probably " } else { "" };
        let named = format!("The lock that {} waits for is {probably}{}.", lit(&self.thread), lit(&self.name));
        if self.taken_at.is_empty() {
            return prose!("{named} No other place was found that takes it, so its holder may be in this same code.");
        }
        let taker = |taker: &Taker| {
            let spot = lit(format!("{}:{}", last_part(&taker.path), taker.line));
            let words = taker.function.as_ref().map_or_else(|| spot.clone(), |name| format!("{} at {spot}", lit(name)));
            match listing(taker.threads.iter().map(lit), 2).as_str() {
                "" => words,
                threads => format!("{words} (on the stack of {threads})"),
            }
        };
        let takers = listing(self.taken_at.iter().map(taker), MOST_TAKERS_IN_WORDS);
        prose!("{named} As a guess, its holder is at another place that takes it: {takers}.")
    }
}
