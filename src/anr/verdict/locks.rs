//! The rules for a main thread that waits on a monitor.

use super::activity::{self, Activity};
use super::place::{at, doing_at, lock_frame, sdk_at};
use super::{Cause, Verdict, advice, binder};
use crate::anr::chains::{self, Chain, LockHolder, Taken};
use crate::anr::model::{Thread, ThreadIx, ThreadState, Verb};
use crate::anr::scene::Scene;
use crate::base::text::{Prose, counted, listing, lit, prose};
use crate::code::ownership::Owner;

/// A chain in the evidence stops here; the chain's own section has all of it.
pub const MOST_LINKS: usize = 6;

fn monitor(scene: &Scene, waiter: &Thread) -> String {
    let Some(monitor) = scene.monitor_name(waiter) else { return "a monitor".to_owned() };
    match monitor.short() {
        (name, true) => format!("a monitor (probably {})", lit(name)),
        (name, _) if monitor.in_source.is_some() => lit(name),
        // Such an object is only a token, where any other is the thing that is guarded.
        _ if monitor.class == "java.lang.Object" => format!("an {} lock", lit("Object")),
        _ if monitor.class == "java.lang.String" => format!("a {} lock", lit("String")),
        (name, _) => lit(name),
    }
}

/// One sentence for each thread that waits, from main down.
fn links(scene: &Scene, chain: &Chain) -> Vec<Prose> {
    let link = |(waiter, holder): (ThreadIx, LockHolder)| {
        let waiter = scene.thread(waiter);
        let holder = match holder {
            LockHolder::Present(ix) => {
                let holder = scene.thread(ix);
                let taken = chains::taken_at(holder, waiter)
                    .map(|taken| format!(", which {} it in {}", taken.verb(), lock_frame(scene, holder, taken.at)));
                format!("{}{}", lit(&holder.name), taken.unwrap_or_default())
            }
            LockHolder::Missing(tid) => format!("thread {tid}, which is not in the dump"),
        };
        prose!("{}{} waits for {}, held by {holder}.", lit(&waiter.name), at(scene, waiter), monitor(scene, waiter))
    };
    chain.links().take(MOST_LINKS).map(link).collect()
}

pub fn deadlock(scene: &Scene) -> Option<Verdict> {
    let chain = scene.main_chain().filter(|chain| !chain.deadlock.is_empty())?;
    let members = || chain.deadlock.iter().map(|&ix| scene.thread(ix));
    let names = listing(members().map(|thread| lit(&thread.name)), 4);
    let culprit = chain.deadlock.iter().copied().find(|&ix| Some(ix) != scene.main)?;
    let line = |thread: &Thread| Some(thread.frames[scene.focus(thread).site?].in_words());
    let lines = listing(members().filter_map(line), 2);
    let place = if lines.is_empty() { lines } else { format!(" at {lines}") };
    let summary = if chain.deadlock.iter().any(|&ix| Some(ix) == scene.main) {
        prose!("Deadlock: {names} wait for each other's locks{place}")
    } else {
        prose!("Main is queued behind a deadlock of {names}{place}")
    };
    let mut verdict = Verdict::new(Cause::Deadlock, summary, Some(culprit)).because(links(scene, chain));
    let sdk_of = |thread: &Thread| sdk_at(scene, thread, scene.focus(thread).site?);
    if let Some(sdk) = sdk_of(scene.thread(culprit)).filter(|sdk| members().all(|it| sdk_of(it).as_ref() == Some(sdk)))
    {
        verdict.advice.push(prose!(
            "These threads all stand inside {sdk}. Update it, or report these stacks to its makers. Until then, call it from one \
             thread only, and take no lock in its callbacks."
        ));
    }
    Some(verdict.advising(
        "Take these locks in one order everywhere, or release the first before calling code that takes the second.",
    ))
}

pub fn lock(scene: &Scene) -> Option<Verdict> {
    let main = scene.main_thread().filter(|main| main.is_blocked())?;
    let chain = scene.main_chain();
    let mut evidence = chain.map(|chain| links(scene, chain)).unwrap_or_default();
    let others = chain.map_or(0, |chain| chain.waiters.len() - 1);
    if others > 0 && chain.is_some_and(|chain| chain.inferred) {
        evidence.push(prose!("Also blocked in the same class: {}.", counted(others, "other thread")));
    } else if others > 0 {
        evidence.push(prose!("Also queued on the same monitor: {}.", counted(others, "other thread")));
    }
    let verdict = match chain.and_then(|chain| Some((chain, chain.root?))) {
        Some((chain, root)) => behind_a_root(scene, main, chain, root),
        None => without_a_root(scene, main, chain),
    };
    evidence.extend(verdict.evidence);
    Some(Verdict { evidence, ..verdict })
}

fn without_a_root(scene: &Scene, main: &Thread, chain: Option<&Chain>) -> Verdict {
    let last_present = chain.and_then(|chain| chain.present_holders().last()).map(|ix| scene.thread(ix));
    let missing = match chain.and_then(|chain| chain.holders.last()) {
        Some(LockHolder::Missing(tid)) => Some(tid),
        _ => None,
    };
    let link =
        last_present.map(|thread| format!("behind {}, which is blocked{}, ", lit(&thread.name), at(scene, thread)));
    let end = match missing {
        Some(tid) => format!("behind thread {tid}, which is not in the dump"),
        None if link.is_some() => "and the dump does not name that monitor's holder".to_owned(),
        None => "and the dump does not name the holder".to_owned(),
    };
    let summary =
        prose!("Main is blocked on {}{}, {}{end}", monitor(scene, main), at(scene, main), link.unwrap_or_default());
    let evidence = main.frames.first().map(|top| match &main.state {
        ThreadState::Unknown => prose!("Main is in {}.", top.in_words()),
        state => prose!("Main's state is {}, in {}.", lit(state.name()), top.in_words()),
    });
    let mut verdict = Verdict::new(Cause::Lock, summary, scene.main).because(evidence);
    if let Some(tid) = missing {
        verdict.advice.push(prose!(
            "Get the stack of thread {tid} from the whole report. What it does with the lock is the cause."
        ));
    }
    verdict.advising(advice::for_main(scene, main, Activity::Monitor))
}

fn behind_a_root(scene: &Scene, main: &Thread, chain: &Chain, root: ThreadIx) -> Verdict {
    let holder = scene.thread(root);
    let name = lit(&holder.name);
    let taken = chain.links().last().and_then(|(waiter, _)| chains::taken_at(holder, scene.thread(waiter)));
    let focus = scene.focus(holder);
    let is_unnamed = |taken: &Taken| ![focus.site, focus.caller, focus.purpose].contains(&Some(taken.at));
    let took = taken
        .filter(is_unnamed)
        .map(|it| format!(", and {} the lock in {}", it.verb(), holder.frames[it.at].in_words()));
    let taken = taken.filter(|taken| !taken.is_guess).map(|taken| taken.at);
    let relation = if chain.holders.len() == 1 { "held by" } else { "behind" };
    let summary = if focus.site.is_none() {
        let doing = activity::of(holder, &scene.ownership);
        prose!("Main is blocked on {}{}, {relation} {name}, which is {doing}", monitor(scene, main), at(scene, main))
    } else {
        prose!(
            "Main is blocked on {}, {relation} {name}, which is {}{}",
            monitor(scene, main),
            doing_at(scene, holder),
            took.unwrap_or_default()
        )
    };
    let mut evidence = root_evidence(scene, holder, taken);
    let route = binder::follow(scene, root);
    evidence.extend(route.evidence(scene));
    if route.is_loop() {
        return route.deadlock(scene, root).because(evidence);
    }
    Verdict { advice: advice_for_holder(scene, main, holder, taken), ..Verdict::new(Cause::Lock, summary, Some(root)) }
        .because(evidence)
}

fn root_evidence(scene: &Scene, holder: &Thread, taken: Option<usize>) -> Vec<Prose> {
    let name = lit(&holder.name);
    let (doing, shown_by) = activity::with_frame(holder, &scene.ownership);
    if doing == Activity::Monitor {
        return vec![prose!(
            "{name} is blocked too, on a monitor that the file does not name, so the chain goes on unseen."
        )];
    }
    if holder.frames.is_empty() {
        return vec![prose!("No frame of {name} was found, so nothing says where it took the lock.")];
    }
    let shown = shown_by.map(|at| format!(", in {}", holder.frames[at].in_words())).unwrap_or_default();
    let mut evidence = vec![prose!("{name} waits for no monitor, so it is the root. It is {doing}{shown}.")];
    let shows_held_locks =
        || scene.snapshot.threads.iter().flat_map(|it| &it.notes).any(|note| note.verb == Verb::Locked);
    if taken.is_none() && holder.held().next().is_none() && doing.cause() == Cause::Idle && shows_held_locks() {
        evidence.push(prose!(
            "{name} shows no lock. Threads are dumped one at a time, so it had probably let go by its turn."
        ));
    }
    evidence
}

fn advice_for_holder(scene: &Scene, main: &Thread, holder: &Thread, taken: Option<usize>) -> Vec<Prose> {
    let name = lit(&holder.name);
    let main_focus = scene.focus(main);
    // Without a `- locked` line, the frame that main is blocked in tells whose lock it is.
    let sdk = match taken {
        Some(at) => sdk_at(scene, holder, at),
        None => main_focus.site.and_then(|site| sdk_at(scene, main, site)),
    };
    let holder_site = scene.focus(holder).site;
    let is_the_apps = |at: usize| scene.ownership.of(&holder.frames[at]) == Owner::App;
    let runs_the_apps_code =
        holder_site.is_some_and(|site| is_the_apps(site) && taken.is_none_or(|taken| site <= taken));
    if let Some(sdk) = sdk.filter(|_| !runs_the_apps_code) {
        return vec![advice::inside_an_sdk(main, main_focus, &sdk, Activity::Monitor)];
    }
    let within = taken.map(|at| format!(" that {} takes", lock_frame(scene, holder, at))).unwrap_or_default();
    let under_the_lock = |&at: &usize| is_the_apps(at) && !runs_the_apps_code && taken.is_some_and(|taken| taken < at);
    let first = match (
        scene.focus(holder).line_to_change().filter(under_the_lock),
        activity::of(holder, &scene.ownership).cause(),
    ) {
        _ if holder.frames.is_empty() => prose!("Get the whole dump, with the stack of {name}."),
        (Some(caller), _) => prose!(
            "The lock is not the app's own: {name} holds it for the call at {}. Make that call smaller or rarer, or make it \
             when main has no need of the lock.",
            holder.frames[caller].in_words()
        ),
        (None, Cause::Sleep) => prose!("Do not sleep while holding the lock{within}: {name} should release it first."),
        (None, Cause::Wait | Cause::NativeLock | Cause::Lock) => prose!(
            "Do not wait while holding the lock{within}. If {name} waits for work that runs on main, this is a deadlock."
        ),
        (None, _) => {
            prose!("Do {name}'s slow work outside the lock{within}, and take the lock only to publish the result.")
        }
    };
    let line = main_focus.line_to_change().filter(|&at| scene.ownership.of(&main.frames[at]) == Owner::App);
    let place = line.map(|at| format!(" at {}", main.frames[at].in_words())).unwrap_or_default();
    vec![first, prose!("Or keep main off this lock{place}: read a snapshot, or ask from a background thread.")]
}
