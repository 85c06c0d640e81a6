//! What to do about a suspect: first by what lies on its route, else by what it is.

use super::blame::is_a_messenger;
use super::reference::{Holder, Reference};
use super::route::Route;
use super::suspects::Nature;
use crate::base::text::{Prose, lit, prose};
use crate::code::names;
use crate::heap::android::verdict::ObjectKind;
use crate::heap::hprof::Root;

/// A class on the route, by the start of its name, and the fix. `{end}` is the moment at which to let go.
#[rustfmt::skip]
const BY_CLASS: &[(&[&str], &str)] = &[
    (&["android.os.Message"], "Remove the posted work {end}, with `removeCallbacks` or `removeCallbacksAndMessages(null)` on its Handler."),
    (&["android.app.LoadedApk"], "Call `unregisterReceiver` or `unbindService` {end}, on the context that registered it."),
    (&["androidx.lifecycle.LiveData", "android.arch.lifecycle.LiveData"], "Observe with a lifecycle owner, `viewLifecycleOwner` in a Fragment, or pair `observeForever` with `removeObserver` {end}."),
    (&["kotlinx.coroutines."], "Launch the coroutine in `lifecycleScope` or `viewModelScope`, or cancel its Job {end}."),
    (&["io.reactivex.", "rx."], "Dispose of the subscription {end}."),
    (&["android.animation."], "Cancel the animator {end}. One that repeats never ends by itself."),
    (&["java.util.concurrent.ScheduledThreadPoolExecutor", "java.util.Timer", "java.util.TaskQueue"], "Keep the task's handle, and cancel it {end}. A cancelled task stays queued until it is due, unless `setRemoveOnCancelPolicy(true)` or `purge` is called."),
    (&["java.util.concurrent.ThreadPoolExecutor", "java.util.concurrent.ForkJoin"], "Tasks wait in the executor's queue. See what its threads are stuck on, bound the queue, and cancel and remove a task {end}."),
    (&["java.util.WeakHashMap"], "A WeakHashMap keeps an entry whose value refers to its key. Make the value hold the key weakly, or remove the entry {end}."),
];

/// Empty where there is nothing to do.
pub fn of(route: &Route, nature: Nature) -> Vec<Prose> {
    let holder = route.holder.as_ref().map_or_else(|| "the reference".to_owned(), |holder| lit(holder.short()));
    let advice = match nature {
        Nature::Gone(_) if route.known.is_some() => {
            "The app cannot clear this reference. See whether it goes once another screen is used, and put it under \
             `leaks.ignore` in the config to stop seeing it."
                .to_owned()
        }
        Nature::Gone(kind) => by_route(route, &holder, moment(kind)).unwrap_or_else(|| for_gone(route, &holder, kind)),
        Nature::Growth => {
            by_route(route, &holder, "when it is no longer needed").unwrap_or_else(|| for_growth(route, &holder))
        }
        Nature::Threads if route.thread.as_ref().is_some_and(|name| name.starts_with("pool-")) => {
            "Executors are made and never shut down. Share one, or call `shutdown` on each.".to_owned()
        }
        Nature::Threads => "End each thread when its work is over, with `interrupt`, `quitSafely`, `cancel` or \
                            `shutdown`, or share one executor."
            .to_owned(),
        Nature::DeadReferences => {
            format!("Remove cleared references from {holder} whenever it is added to, or use a `WeakHashMap`.")
        }
        Nature::FinalizerQueue => {
            format!(
                "One thread runs every `finalize()`. Keep {holder} from blocking, and close these objects yourself."
            )
        }
        Nature::Undecided => "Repeat the same work, and take another dump.".to_owned(),
        _ => return Vec::new(),
    };
    let mut all = vec![Prose::from(advice).with_code()];
    all.extend(about_capture(route).filter(|_| nature.is_a_leak() && route.known.is_none()));
    all
}

fn moment(kind: ObjectKind) -> &'static str {
    match kind {
        ObjectKind::Activity | ObjectKind::Fragment | ObjectKind::Service | ObjectKind::Context => "in `onDestroy`",
        ObjectKind::OldFragmentView => "in `onDestroyView`",
        ObjectKind::ViewModel => "in `onCleared`",
        ObjectKind::View | ObjectKind::ViewRoot | ObjectKind::Window | ObjectKind::Editor => "when its window goes",
        _ => "when its life ends",
    }
}

fn by_route(route: &Route, holder: &str, end: &str) -> Option<String> {
    let at = route.holder_at?;
    if matches!(route.steps[at].reference, Reference::ThreadLocal(_)) {
        return Some(format!("A thread keeps its value until it ends. Call `remove` on {holder} {end}."));
    }
    if let Some(Holder::Method(_)) = route.holder {
        return Some(format!("It stays for as long as {holder} runs. Let go of it there, or end that work {end}."));
    }
    // What comes before the app's own field is no part of the fault.
    let is_a_capture = route.steps[at].reference.field().is_none_or(|field| field.is_a_capture());
    let start = if is_a_capture { route.stretch.start } else { at };
    let below = Route { steps: route.steps[start..route.stretch.end.max(start)].to_vec(), ..Route::default() };
    let (_, fix) = BY_CLASS.iter().find(|(classes, _)| below.passes(classes))?;
    Some(fix.replace("{end}", end))
}

fn for_gone(route: &Route, holder: &str, kind: ObjectKind) -> String {
    let end = moment(kind);
    let at = route.holder_at.unwrap_or(0);
    let field = route.steps[at].reference.field();
    let is_a_collection = route.steps.get(at + 1).is_some_and(|step| matches!(step.reference, Reference::Element(_)));
    let is_direct = at + 1 == route.steps.len();
    match &route.thread {
        _ if route.steps[route.stretch.clone()].iter().any(|step| step.kind == Some(ObjectKind::Binder))
            && !is_a_collection =>
        {
            format!("Another process keeps a Binder alive. Make it a static class, and clear its reference {end}.")
        }
        Some(thread) if field.is_none_or(|field| field.is_a_capture()) => {
            format!(
                "The thread {} is still at work. Cancel that work {end}, or let it hold only a weak reference.",
                lit(thread)
            )
        }
        _ if field.is_none() && route.root_kind() == Root::JniGlobal => {
            format!("Native code holds it. Call `DeleteGlobalRef` {end}.")
        }
        _ if field.is_some_and(|field| field.is_a_capture()) => {
            format!("Unregister or cancel what it was handed to, {end}.")
        }
        _ if is_a_collection => format!("Remove it from {holder} {end}."),
        _ if is_direct && kind == ObjectKind::Activity => {
            format!("Set {holder} to null {end}, or keep `applicationContext` there if any context will do.")
        }
        _ => format!("Set {holder} to null {end}."),
    }
}

fn for_growth(route: &Route, holder: &str) -> String {
    let below = &route.steps[route.holder_at.unwrap_or(0)..];
    let element = below.iter().find(|step| matches!(step.reference, Reference::Element(_)));
    if element.is_some_and(|step| is_a_messenger(&step.class) || names::is_lambda_class(&step.class)) {
        return format!("Each listener that is added to {holder} must be removed again, when its owner is done.");
    }
    if element.is_some() {
        return format!("Remove from {holder} what is no longer needed, or give it a limit, as `LruCache` has.");
    }
    format!("Trim or reset {holder}, or give it a limit.")
}

/// The compiler's fields are in no source, so say what they stand for.
fn about_capture(route: &Route) -> Option<Prose> {
    let stretch = &route.steps[route.holder_at?..route.stretch.end];
    let (step, field) =
        stretch.iter().rev().find_map(|step| Some((step, step.reference.field().filter(|it| it.is_a_capture())?)))?;
    let what = if field.class.contains("$$") { "a lambda" } else { "an inner class or a lambda" };
    let (class, held) = (lit(names::short_class(&field.class)), lit(names::short_class(&step.class)));
    Some(prose!("{class} is {what}, and keeps the {held} that it uses."))
}
