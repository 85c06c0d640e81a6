//! The rules that judge an object by its own fields. The first whose class fits decides.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::verdict::Verdict::{self, Alive, Gone, Unknown};
use super::verdict::{Judgement, ObjectKind};
use super::views::{self, ViewTrees};
use crate::base::text::{Prose, lit, prose};
use crate::code::names;
use crate::heap::graph::{Graph, ObjectIx, Objects, Record};

pub const ACTIVITY: &str = "android.app.Activity";
pub const FRAGMENTS: &[&str] =
    &["androidx.fragment.app.Fragment", "android.support.v4.app.Fragment", "android.app.Fragment"];

/// `None` where a field is missing.
pub type Ruling = Option<(Verdict, Prose)>;

struct Rule {
    classes: &'static [&'static str],
    kind: ObjectKind,
    judge: fn(&Judge, &Record) -> Ruling,
    /// For the manual. `None` for a rule that only describes an object, or finds it alive.
    gone_when: Option<&'static str>,
}

impl Rule {
    const fn gone_when(self, words: &'static str) -> Self {
        Self { gone_when: Some(words), ..self }
    }
}

const fn rule(classes: &'static [&'static str], kind: ObjectKind, judge: fn(&Judge, &Record) -> Ruling) -> Rule {
    Rule { classes, kind, judge, gone_when: None }
}

const WATCHES: &[&str] = &["leakcanary.KeyedWeakReference", "com.squareup.leakcanary.KeyedWeakReference"];
const GLOBALS: &[&str] = &[
    "android.app.Application",
    "android.app.ActivityThread",
    "android.view.inputmethod.InputMethodManager",
    "java.lang.ClassLoader",
];

/// A subclass stands above its superclass: an Activity is a ContextWrapper too.
#[rustfmt::skip]
const RULES: &[Rule] = &[
    rule(&[ACTIVITY], ObjectKind::Activity, |_, it| by_flag(it, "mDestroyed")).gone_when("`mDestroyed` is true"),
    rule(&["android.app.Service"], ObjectKind::Service, service).gone_when("`ActivityThread` no longer lists it"),
    rule(GLOBALS, ObjectKind::Global, global),
    rule(FRAGMENTS, ObjectKind::Fragment, fragment).gone_when("Its lifecycle is `DESTROYED`, or it was added and has no FragmentManager now"),
    rule(&["androidx.lifecycle.ViewModel", "android.arch.lifecycle.ViewModel"], ObjectKind::ViewModel, view_model).gone_when("It is cleared"),
    rule(&[views::VIEW], ObjectKind::View, views::view).gone_when("Its context is a destroyed Activity, or its window was removed"),
    rule(&["android.view.ViewRootImpl"], ObjectKind::ViewRoot, views::view_root).gone_when("Its context is a destroyed Activity, or it has no view"),
    rule(&["android.view.Window"], ObjectKind::Window, views::window).gone_when("`mDestroyed` is true"),
    rule(&[views::CONTEXT_WRAPPER], ObjectKind::Context, views::context_wrapper).gone_when("It wraps a destroyed Activity"),
    rule(&["android.app.ContextImpl"], ObjectKind::Context, views::context_impl).gone_when("It is a destroyed Activity's"),
    rule(&["android.widget.Editor"], ObjectKind::Editor, views::editor).gone_when("Its TextView is gone"),
    rule(&["android.app.Dialog"], ObjectKind::Dialog, dialog),
    rule(&["android.widget.PopupWindow"], ObjectKind::Dialog, |_, _| say(Unknown, "a popup can be shown again")),
    rule(&["android.widget.Toast"], ObjectKind::Toast, toast).gone_when("It has been shown and hidden"),
    rule(&["androidx.lifecycle.LifecycleRegistry"], ObjectKind::Lifecycle, lifecycle),
    rule(&["androidx.compose.runtime.CompositionImpl"], ObjectKind::Composition, composition).gone_when("It is disposed"),
    rule(&["androidx.compose.runtime.Recomposer"], ObjectKind::Recomposer, recomposer).gone_when("It is shut down, or shutting down"),
    rule(&["android.os.MessageQueue"], ObjectKind::MessageQueue, message_queue).gone_when("Its looper has quit"),
    rule(&["android.os.Message"], ObjectKind::Message, message),
    rule(&["android.os.Binder"], ObjectKind::Binder, binder),
    rule(&["android.animation.ValueAnimator"], ObjectKind::Animator, animator),
    rule(&["java.lang.Thread"], ObjectKind::Thread, thread),
];

/// What several objects' rules share.
pub struct Judge<'a> {
    pub objects: &'a Objects,
    pub trees: ViewTrees,
    running_services: OnceCell<Option<FxHashSet<ObjectIx>>>,
}

/// Each rule's classes, and when it finds one of them gone.
pub fn ways_to_be_gone() -> impl Iterator<Item = (&'static [&'static str], &'static str)> {
    let of_other_objects = [
        (
            FRAGMENTS,
            "What one of its fields holds, if it has no view and the field reaches a detached one. This is labelled as likely.",
        ),
        (WATCHES, "What it watches, if LeakCanary found that retained"),
    ];
    RULES.iter().filter_map(|rule| Some((rule.classes, rule.gone_when?))).chain(of_other_objects)
}

pub fn judge_all(graph: &Graph) -> FxHashMap<ObjectIx, Judgement> {
    let objects = &graph.objects;
    let judge = Judge { objects, trees: ViewTrees::default(), running_services: OnceCell::new() };
    let rule_of = |class| {
        let lineage: Vec<_> = objects.classes.lineage(class).map(|class| &*class.name).collect();
        RULES.iter().find_map(|rule| Some((rule, *rule.classes.iter().find(|name| lineage.contains(name))?)))
    };
    let rules: Vec<_> = objects.classes.indexed().map(|(class, _)| rule_of(class)).collect();
    let judgement = |object: ObjectIx| {
        let (rule, class) = rules[objects.tags[object].class()]?;
        let (verdict, reason) = (rule.judge)(&judge, &objects.record(object)?.seen_as(class)?)?;
        Some((object, Judgement { kind: rule.kind, verdict, reason, quote: None }))
    };
    let mut all: FxHashMap<_, _> =
        objects.instances(|class| rules[class].is_some()).into_iter().filter_map(judgement).collect();
    add_singletons(objects, &mut all);
    views::add_old_fragment_views(&judge, graph, &mut all);
    add_watched(objects, &mut all);
    all
}

pub fn say(verdict: Verdict, reason: &str) -> Ruling {
    Some((verdict, reason.into()))
}

/// Gone once the flag is set.
fn by_flag(record: &Record, field: &str) -> Ruling {
    let is_set = record.flag(field)?;
    Some((if is_set { Gone } else { Alive }, prose!("{} is {is_set}", lit(field))))
}

fn global(_: &Judge, record: &Record) -> Ruling {
    // A plugin's loader can leak, and no field tells.
    let is_loader = record.is_a("java.lang.ClassLoader");
    say(Alive, if is_loader { "it is a class loader" } else { "it lasts as long as the process" })
}

/// A Service has no flag; it runs for as long as `ActivityThread` lists it.
fn service(judge: &Judge, service: &Record) -> Ruling {
    let running = judge.running_services.get_or_init(|| {
        let thread = *judge.objects.instances_of(&["android.app.ActivityThread"]).first()?;
        let map = judge.objects.record(thread)?.follow("mServices")?;
        Some(judge.objects.elements(map.target("mArray")?).into_iter().flatten().collect())
    });
    if running.as_ref()?.contains(&service.object) {
        Some((Alive, prose!("it is in {}", lit("ActivityThread.mServices"))))
    } else if service.is_null("mThread") == Some(true) {
        say(Unknown, "it was never started")
    } else {
        Some((Gone, prose!("it is no longer in {}", lit("ActivityThread.mServices"))))
    }
}

fn lifecycle_state(registry: &Record) -> Option<String> {
    registry.constant("state").or_else(|| registry.constant("mState"))
}

fn fragment(_: &Judge, fragment: &Record) -> Ruling {
    let state = fragment.follow("mLifecycleRegistry").and_then(|registry| lifecycle_state(&registry));
    match state.as_deref() {
        Some("DESTROYED") => return say(Gone, "its lifecycle is DESTROYED"),
        Some(state @ ("CREATED" | "STARTED" | "RESUMED")) => return Some((Alive, prose!("its lifecycle is {state}"))),
        // A destroyed one is reset to INITIALIZED.
        _ => {}
    }
    if !fragment.is_null("mFragmentManager")? {
        Some((Alive, prose!("{} is set", lit("mFragmentManager"))))
    } else if fragment.flag("mCalled") == Some(false) {
        say(Unknown, "it was never added")
    } else {
        Some((Gone, prose!("{} is null", lit("mFragmentManager"))))
    }
}

fn view_model(_: &Judge, model: &Record) -> Ruling {
    by_flag(model, "mCleared").or_else(|| by_flag(&model.follow("impl")?, "isCleared"))
}

fn dialog(_: &Judge, dialog: &Record) -> Ruling {
    say(Unknown, if dialog.is_null("mDecor")? { "it is dismissed, or was never shown" } else { "it is shown" })
}

fn toast(_: &Judge, toast: &Record) -> Ruling {
    let shower = toast.follow("mTN")?;
    match (shower.is_null("mWM")?, shower.is_null("mView")?) {
        (false, true) => say(Gone, "it has been shown and hidden"),
        (false, false) => say(Alive, "it is shown"),
        _ => None,
    }
}

fn lifecycle(_: &Judge, registry: &Record) -> Ruling {
    let state = lifecycle_state(registry)?;
    let verdict = if state == "DESTROYED" { Unknown } else { Alive };
    Some((verdict, prose!("its state is {}", lit(state))))
}

fn composition(_: &Judge, composition: &Record) -> Ruling {
    by_flag(composition, "disposed").or_else(|| match composition.number("state")? {
        0 => say(Alive, "it is running"),
        3 => say(Gone, "it is disposed"),
        _ => None,
    })
}

fn recomposer(_: &Judge, recomposer: &Record) -> Ruling {
    let flow = recomposer.follow("_state")?;
    let state = flow.constant("_state").or_else(|| flow.constant("_state$volatile"))?;
    let verdict = match state.as_str() {
        "ShutDown" | "ShuttingDown" => Gone,
        "Idle" | "PendingWork" => Alive,
        _ => Unknown,
    };
    Some((verdict, prose!("its state is {}", lit(state))))
}

fn message_queue(_: &Judge, queue: &Record) -> Ruling {
    by_flag(queue, "mQuitting").or_else(|| by_flag(queue, "mQuiting"))
}

fn message(judge: &Judge, message: &Record) -> Ruling {
    let mut parts = vec![format!("what {}", message.number("what")?), format!("when {}", message.number("when")?)];
    for field in ["target", "callback", "obj"] {
        if let Some(object) = message.target(field) {
            parts.push(format!("{field} {}", lit(names::short_class(&judge.objects.class_name(object)))));
        }
    }
    Some((Unknown, parts.join(", ").into()))
}

fn binder(_: &Judge, _: &Record) -> Ruling {
    say(Unknown, "another process holds a Binder until its own garbage is collected")
}

fn animator(_: &Judge, animator: &Record) -> Ruling {
    match (animator.flag("mRunning")?, animator.number("mRepeatCount")) {
        (true, Some(-1)) => say(Unknown, "it is running, and repeats for ever"),
        (true, _) => say(Unknown, "it is running"),
        (false, _) => say(Unknown, "it is not running"),
    }
}

fn thread(_: &Judge, thread: &Record) -> Ruling {
    let name = thread.text_of("name")?;
    Some((if name == "main" { Alive } else { Unknown }, prose!("the thread {}", lit(name))))
}

/// What Dagger or Metro keeps is alive for as long as its component is. Its own verdict goes first.
fn add_singletons(objects: &Objects, all: &mut FxHashMap<ObjectIx, Judgement>) {
    const PROVIDERS: [(&str, &str); 2] =
        [("dagger.internal.DoubleCheck", "instance"), ("dev.zacsweers.metro.internal.BaseDoubleCheck", "_value")];
    for (class, field) in PROVIDERS {
        for provider in objects.instances_of(&[class]) {
            if let Some(object) = objects.record(provider).and_then(|provider| provider.target(field)) {
                let reason = "it is a singleton of the dependency graph".into();
                all.entry(object).or_insert(Judgement {
                    kind: ObjectKind::Singleton,
                    verdict: Alive,
                    reason,
                    quote: None,
                });
            }
        }
    }
}

/// What the app told LeakCanary to expect to go.
fn add_watched(objects: &Objects, all: &mut FxHashMap<ObjectIx, Judgement>) {
    for watch in objects.instances_of(WATCHES).into_iter().filter_map(|watch| objects.record(watch)) {
        // Version 1 has no such field, and there every referent counts.
        let is_retained = watch.number("retainedUptimeMillis") != Some(-1);
        let Some(object) = watch.target("referent").filter(|_| is_retained) else { continue };
        let quote = watch.text_of("description").or_else(|| watch.text_of("name")).filter(|text| !text.is_empty());
        match all.get_mut(&object) {
            Some(own) if own.verdict == Gone && own.kind.is_major() => own.quote = quote,
            _ => {
                let reason = "LeakCanary watches it, and found it retained".into();
                all.insert(object, Judgement { kind: ObjectKind::Watched, verdict: Gone, reason, quote });
            }
        }
    }
}
