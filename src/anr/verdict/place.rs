//! Where a thread stands, in words and as the frames that a verdict names.

use serde::Serialize;

use super::activity::{self, Activity};
use super::{Cause, Verdict, binder};
use crate::anr::chains::{self, LockHolder};
use crate::anr::model::{Thread, ThreadIx};
use crate::anr::scene::Scene;
use crate::base::text::{Prose, lit, prose};
use crate::code::focus::is_primitive;
use crate::code::frame::Frame;
use crate::code::ownership::{Owner, library_of};
use crate::code::sdks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FrameRole {
    /// It took a lock that another thread of main's chain waits for.
    TookLock,
    ProbablyTookLock,
    /// The app's frame that led to the site.
    Caller,
    /// It waits or works.
    Site,
}

#[derive(Clone, Debug, Serialize)]
pub struct NamedFrame {
    pub role: FrameRole,
    #[serde(rename = "thread")]
    pub thread_name: String,
    pub frame: Frame,
    #[serde(skip)]
    pub thread: ThreadIx,
    /// Its index in the thread's stack.
    #[serde(skip)]
    pub at: usize,
}

/// ` at X under Y`, or nothing.
pub fn at(scene: &Scene, thread: &Thread) -> String {
    scene.focus(thread).words(|at| &thread.frames[at])
}

/// Completes "it is …": what the thread does, in which call of the platform, and where.
pub fn doing_at(scene: &Scene, thread: &Thread) -> String {
    let (doing, shown_by) = activity::with_frame(thread, &scene.ownership);
    let mut focus = scene.focus(thread);
    // Among the platform's frames alone, the one that gave the activity says most.
    let is_telling = |&at: &usize| thread.frames[at].java().is_some() && !is_primitive(&thread.frames[at]);
    if matches!(doing, Activity::PreferencesWrite | Activity::PreferencesLoad)
        && focus.site.is_some_and(|site| scene.ownership.of(&thread.frames[site]) == Owner::Platform)
    {
        focus.site = shown_by.filter(is_telling).or(focus.site);
    }
    let place = focus.words(|at| &thread.frames[at]);
    if let Some(call) = binder::call_of(thread).filter(|_| doing == Activity::BinderCall) {
        return format!("waiting for the binder call {}{place}", lit(call));
    }
    match focus.api.filter(|_| !doing.names_its_call()) {
        Some(api) => format!("{doing}, in {},{place}", lit(thread.frames[api].short())),
        None => format!("{doing}{place}"),
    }
}

/// The frame that took a lock. A library's, such as Kotlin's `lazy`, comes with the app's frame under it.
pub fn lock_frame(scene: &Scene, holder: &Thread, at: usize) -> String {
    let words = holder.frames[at].in_words();
    match apps_frame_under(scene, holder, at) {
        Some(under) if under != at => format!("{words} under {}", holder.frames[under].in_words()),
        _ => words,
    }
}

fn apps_frame_under(scene: &Scene, thread: &Thread, at: usize) -> Option<usize> {
    if scene.ownership.of(&thread.frames[at]) == Owner::App {
        return Some(at);
    }
    let below = at + scene.ownership.focus(&thread.frames[at..]).line_to_change()?;
    (scene.ownership.of(&thread.frames[below]) == Owner::App).then_some(below)
}

/// The SDK that a frame is in. The app's own views and lists are built of Jetpack's, so those are no SDK to blame.
pub fn sdk_at(scene: &Scene, thread: &Thread, at: usize) -> Option<Prose> {
    const TOOLKITS: &[&str] =
        &["androidx.", "android.support.", "android.arch.", "com.google.android.material.", "kotlinx."];
    const FLUTTER_PLUGINS: &str = "io.flutter.plugins.";
    if scene.ownership.of_each(&thread.frames)[at] != Owner::Library {
        return None;
    }
    let frame = &thread.frames[at];
    if let Some(plugin) = frame.symbol().strip_prefix(FLUTTER_PLUGINS).and_then(|rest| rest.split('.').next()) {
        return Some(prose!("the Flutter plugin {}", lit(plugin)));
    }
    match sdks::name_of(frame) {
        Some(name) => Some(name.into()),
        None if frame.matches_any(TOOLKITS) => None,
        // Native code goes by the Java method that called it, where its library is known only as the APK.
        None if frame.java_symbol().is_none() => {
            let java = thread.frames.iter().position(|frame| frame.java().is_some()).filter(|&java| java > at);
            java.and_then(|java| sdk_at(scene, thread, java))
        }
        None if is_primitive(frame) => None,
        None => Some(lit(library_of(frame)).into()),
    }
}

/// Lists the frames of the culprit, of the rest of main's chain and of main.
pub fn name_frames(scene: &Scene, verdict: &mut Verdict) {
    let Some(culprit) = verdict.culprit.filter(|_| !matches!(verdict.cause, Cause::Frozen | Cause::Device)) else {
        return;
    };
    if scene.rest_of(culprit).is_some() && Some(culprit) == scene.main {
        return;
    }
    let links: Vec<_> = scene.main_chain().map(|chain| chain.links().collect()).unwrap_or_default();
    let mut threads = vec![culprit];
    threads.extend(links.iter().rev().map(|(waiter, _)| *waiter).take(super::locks::MOST_LINKS));
    threads.extend(scene.main.filter(|&main| scene.rest_of(main).is_none()));
    for ix in threads {
        let thread = scene.thread(ix);
        let waiter = links.iter().find(|(_, holder)| *holder == LockHolder::Present(ix)).map(|(waiter, _)| *waiter);
        let taken = waiter.and_then(|waiter| chains::taken_at(thread, scene.thread(waiter)));
        let took =
            if taken.is_some_and(|taken| taken.is_guess) { FrameRole::ProbablyTookLock } else { FrameRole::TookLock };
        let taken = taken.map(|taken| apps_frame_under(scene, thread, taken.at).unwrap_or(taken.at));
        let focus = scene.focus(thread);
        let mut named = [(took, taken), (FrameRole::Caller, focus.caller), (FrameRole::Site, focus.site)];
        if focus.site_has_native_line {
            named.swap(1, 2);
        }
        for (role, at) in named {
            let is_new = |&at: &usize| !verdict.frames.iter().any(|known| known.thread == ix && known.at == at);
            if let Some(at) = at.filter(is_new) {
                let frame = thread.frames[at].clone();
                verdict.frames.push(NamedFrame { role, thread_name: thread.name.clone(), frame, thread: ix, at });
            }
        }
    }
    let thread = scene.thread(culprit);
    verdict.sdk = scene.focus(thread).site.and_then(|site| sdk_at(scene, thread, site));
}
