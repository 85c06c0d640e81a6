//! Known ways to freeze, each with its known fix.

mod table;

use table::PATTERNS;

use super::{Cause, Verdict};
use crate::anr::model::Thread;
use crate::anr::scene::Scene;
use crate::base::text::Prose;
use crate::code::frame::Frame;
use crate::code::names;
use crate::code::ownership::Owner;

struct Pattern {
    id: &'static str,
    when: When,
    /// Patterns that say more where they match too.
    unless: &'static [&'static str],
    fit: Fit,
    fix: &'static str,
}

enum When {
    /// Main stands in one of these frames, above any code of the app's that it calls back.
    Main(&'static [&'static str]),
    /// The same, and it waits there.
    MainWaits(&'static [&'static str]),
    /// Main does, or the thread that main waits for.
    MainOrHolder(&'static [&'static str]),
    /// Either has one of them anywhere on its stack.
    Under(&'static [&'static str]),
    Holds(fn(&Scene) -> bool),
}

/// What a fix does to the general advice.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    /// It is the whole answer.
    Replaces,
    /// It is for whoever wrote the call. Where an SDK did, the advice on that SDK stays.
    ForTheCaller,
    /// It replaces the advice on the lock's holder too.
    ExplainsTheLock,
    Adds,
}

/// Each id with its fix. An id comes twice where its two forms have different fixes.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    PATTERNS.iter().map(|pattern| (pattern.id, pattern.fix))
}

/// Puts each matching pattern's fix before the general advice, or in its place.
pub fn apply(scene: &Scene, verdict: &mut Verdict) {
    let main = scene.main_thread().filter(|_| !matches!(verdict.cause, Cause::Frozen | Cause::Device));
    let culprit = verdict.culprit.map(|ix| scene.thread(ix)).filter(|_| main.is_some());
    let mains_top = main.map_or(&[][..], |main| top_of(scene, main));
    let culprits_top = culprit.map_or(&[][..], |culprit| top_of(scene, culprit));
    let has = |frames: &[Frame], wanted| frames.iter().any(|frame| frame.matches_any(wanted));
    let matches = |pattern: &&Pattern| match pattern.when {
        When::Main(frames) => has(mains_top, frames),
        When::MainWaits(frames) => verdict.cause != Cause::Busy && has(mains_top, frames),
        When::MainOrHolder(frames) => has(mains_top, frames) || has(culprits_top, frames),
        When::Under(frames) => main.into_iter().chain(culprit).any(|thread| thread.has(frames)),
        When::Holds(test) => test(scene),
    };
    let all: Vec<_> = PATTERNS.iter().filter(matches).collect();
    let is_outdone = |pattern: &Pattern| all.iter().any(|other| pattern.unless.contains(&other.id));
    let mut found: Vec<_> = all.iter().copied().filter(|pattern| !is_outdone(pattern)).collect();
    found.sort_by_key(|pattern| pattern.fit == Fit::Adds);
    // The advice on a holder, a deadlock or a crash is about more than the frame that main is in.
    let is_about_main = verdict.culprit == scene.main && !matches!(verdict.cause, Cause::Deadlock | Cause::Crash);
    let replaces = |pattern: &&Pattern| {
        pattern.fit == Fit::Replaces || (pattern.fit == Fit::ForTheCaller && verdict.sdk.is_none())
    };
    if (is_about_main && found.iter().any(replaces)) || found.iter().any(|pattern| pattern.fit == Fit::ExplainsTheLock)
    {
        verdict.advice.clear();
    }
    for pattern in &found {
        if !verdict.patterns.contains(&pattern.id) {
            verdict.patterns.push(pattern.id);
        }
    }
    verdict.advice.splice(0..0, found.iter().map(|pattern| Prose::from(pattern.fix)));
}

/// The frames down to the app's first. An obfuscated one may be a library's, so it does not end them.
fn top_of<'a>(scene: &Scene, thread: &'a Thread) -> &'a [Frame] {
    let is_the_apps = |frame: &Frame| {
        frame.java().is_some_and(|java| !names::is_minified(java.class())) && scene.ownership.of(frame) == Owner::App
    };
    let end = thread.frames.iter().position(is_the_apps).map_or(thread.frames.len(), |at| at + 1);
    &thread.frames[..end]
}
