//! Objects that should be gone: the rules that say so, and the reference that is blamed.

use Value::{Bool, Int, Long};

use super::*;
use crate::heap::android::verdict::Verdict::{Alive, Gone, Unknown};
use crate::heap::leaks::advice;

fn view(heap: &mut HeapBuilder, class: &str, context: Value, parent: Value, is_attached: bool) -> Value {
    let info = if is_attached { heap.object("android.view.View$AttachInfo", &[]) } else { NULL };
    let fields = [("mContext", context), ("mParent", parent), ("mAttachInfo", info), ("mWindowAttachCount", Int(1))];
    heap.derived(&[(class, &[]), ("android.view.View", &fields)])
}

fn fragment(heap: &mut HeapBuilder, state: &str, is_added: bool, was_called: bool, binding: Value) -> Value {
    let state = constant(heap, state);
    let registry = heap.object("androidx.lifecycle.LifecycleRegistry", &[("state", state)]);
    let manager = if is_added { heap.object("androidx.fragment.app.FragmentManager", &[]) } else { NULL };
    let fields = [
        ("mLifecycleRegistry", registry),
        ("mFragmentManager", manager),
        ("mCalled", Bool(was_called)),
        ("mView", NULL),
    ];
    heap.derived(&[("com.app.Tab", &[("binding", binding)]), ("androidx.fragment.app.Fragment", &fields)])
}

fn watched(heap: &mut HeapBuilder, retained_at: i64) -> Value {
    let presenter = heap.object("com.app.Presenter", &[]);
    let why = heap.string("it was detached");
    let own = [("description", why), ("retainedUptimeMillis", Long(retained_at as u64))];
    heap.derived(&[("leakcanary.KeyedWeakReference", &own), ("java.lang.ref.Reference", &[("referent", presenter)])]);
    presenter
}

fn service(heap: &mut HeapBuilder, is_running: bool) -> Value {
    let attached = heap.object("com.app.Anything", &[]);
    let service = heap.derived(&[("com.app.Sync", &[]), ("android.app.Service", &[("mThread", attached)])]);
    let entries = heap.array(&[NULL, if is_running { service } else { NULL }]);
    let map = heap.object("android.util.ArrayMap", &[("mArray", entries)]);
    heap.object("android.app.ActivityThread", &[("mServices", map)]);
    service
}

fn recomposer(heap: &mut HeapBuilder, state: &str) -> Value {
    let state = constant(heap, state);
    let flow = heap.object("kotlinx.coroutines.flow.StateFlowImpl", &[("_state", state)]);
    heap.object("androidx.compose.runtime.Recomposer", &[("_state", flow)])
}

fn toast(heap: &mut HeapBuilder, is_shown: bool) -> Value {
    let some = heap.object("com.app.Anything", &[]);
    let shower =
        heap.object("android.widget.Toast$TN", &[("mWM", some), ("mView", if is_shown { some } else { NULL })]);
    heap.object("android.widget.Toast", &[("mTN", shower)])
}

/// Each kind when it is gone, and when it is not.
#[test]
fn each_kind_of_object_is_a_leak_only_when_its_own_state_says_so() {
    type Make = fn(&mut HeapBuilder, bool) -> Value;
    let kinds: [(&str, Make); 14] = [
        ("Screen", screen),
        ("Sync", |heap, is_gone| service(heap, !is_gone)),
        ("Tab", |heap, is_gone| fragment(heap, if is_gone { "DESTROYED" } else { "RESUMED" }, true, true, NULL)),
        ("Tab", |heap, is_gone| fragment(heap, "INITIALIZED", false, is_gone, NULL)),
        ("Presenter", |heap, is_gone| watched(heap, if is_gone { 5 } else { -1 })),
        ("Model", |heap, is_gone| {
            heap.derived(&[("com.app.Model", &[]), ("androidx.lifecycle.ViewModel", &[("mCleared", Bool(is_gone))])])
        }),
        ("Model", |heap, is_gone| {
            let inner =
                heap.object("androidx.lifecycle.viewmodel.internal.ViewModelImpl", &[("isCleared", Bool(is_gone))]);
            heap.derived(&[("com.app.Model", &[]), ("androidx.lifecycle.ViewModel", &[("impl", inner)])])
        }),
        ("DecorView", |heap, is_gone| view(heap, "com.android.internal.policy.DecorView", NULL, NULL, !is_gone)),
        ("Window", |heap, is_gone| heap.object("android.view.Window", &[("mDestroyed", Bool(is_gone))])),
        ("ViewRootImpl", |heap, is_gone| {
            let shown = if is_gone { NULL } else { heap.object("com.app.Anything", &[]) };
            heap.object("android.view.ViewRootImpl", &[("mView", shown)])
        }),
        ("CompositionImpl", |heap, is_gone| {
            heap.object("androidx.compose.runtime.CompositionImpl", &[("state", Int(if is_gone { 3 } else { 1 }))])
        }),
        ("Recomposer", |heap, is_gone| recomposer(heap, if is_gone { "ShutDown" } else { "Inactive" })),
        ("MessageQueue", |heap, is_gone| heap.object("android.os.MessageQueue", &[("mQuitting", Bool(is_gone))])),
        ("Toast", |heap, is_gone| toast(heap, !is_gone)),
    ];
    for (class, make) in kinds {
        let found = [true, false].map(|is_gone| {
            blamed(&leaks(&one_dump(|heap| {
                let object = make(heap, is_gone);
                heap.set_static("com.app.Tracker.last", object);
            })))
        });
        assert_eq!(found, [vec![format!("Tracker.last: {class}")], vec![]]);
    }
}

#[test]
fn a_subclass_that_reuses_a_fields_name_does_not_fool_the_rule() {
    for is_destroyed in [true, false] {
        let holdings = one_dump(|heap| {
            let screen = heap.activity("com.app.Screen", &[("mDestroyed", Bool(!is_destroyed))], is_destroyed);
            heap.set_static("com.app.Tracker.last", screen);
        });
        assert_eq!(leaks(&holdings).len(), usize::from(is_destroyed));
    }
}

#[test]
fn the_holder_is_the_apps_last_field_between_the_living_and_the_gone() {
    let holdings = one_dump(|heap| {
        let callback = callback(heap);
        let session = heap.object("com.app.Session", &[("callback", callback)]);
        let component = heap.object("com.app.Component", &[("session", session)]);
        let app = heap.derived(&[("com.app.App", &[("component", component)]), ("android.app.Application", &[])]);
        let holder = heap.object("com.app.Holder", &[("app", app)]);
        heap.set_static("com.app.Holder.INSTANCE", holder);
    });
    let found = leaks(&holdings);
    assert_eq!(blamed(&found), ["Session.callback: Screen"]);
    let route = &found[0].route;
    let verdicts: Vec<_> = route.steps.iter().map(|step| step.verdict).collect();
    assert_eq!((verdicts, route.stretch.clone()), (vec![Alive, Alive, Alive, Unknown, Unknown, Unknown, Gone], 3..7));
    assert_eq!(route.steps[1].reason.plain(), "it leads to App, which is alive");
    assert_eq!(advice::of(route, found[0].nature)[0].plain(), "Set Session.callback to null in onDestroy.");
    assert_eq!(route.short(), "… → Session.callback → Screen$1.this$0");
}

#[test]
fn a_view_and_its_activity_are_one_leak_under_the_activitys_name() {
    let holdings = one_dump(|heap| {
        let screen = screen(heap, true);
        let themed = heap.object("android.content.ContextWrapper", &[("mBase", screen)]);
        let label = view(heap, "android.widget.TextView", themed, NULL, false);
        heap.set_static("com.app.Toasts.view", label);
    });
    assert_eq!(blamed(&leaks(&holdings)), ["Toasts.view: Screen"]);
}

#[test]
fn a_dismissed_dialogs_views_are_no_leak() {
    let holdings = one_dump(|heap| {
        let decor = view(heap, "com.android.internal.policy.DecorView", NULL, NULL, false);
        let window = heap.object("android.view.Window", &[("mDecor", decor), ("mDestroyed", Bool(false))]);
        let dialog = heap.object("android.app.Dialog", &[("mDecor", NULL), ("mWindow", window)]);
        heap.set_static("com.app.Dialogs.progress", dialog);
    });
    assert!(leaks(&holdings).is_empty());
}

#[test]
fn a_fragment_on_the_back_stack_is_blamed_for_its_old_view() {
    let holdings = one_dump(|heap| {
        let root = view(heap, "android.widget.FrameLayout", NULL, NULL, false);
        let binding = heap.object("com.app.TabBinding", &[("root", root)]);
        let tab = fragment(heap, "CREATED", true, true, binding);
        heap.set_static("com.app.Stack.top", tab);
    });
    assert_eq!(blamed(&leaks(&holdings)), ["Tab.binding: TabBinding"]);
}

#[test]
fn every_independent_holder_is_given_with_what_clearing_it_frees() {
    let holdings = one_dump(|heap| {
        let screens = [screen(heap, true), screen(heap, true)];
        let all = heap.list(&screens);
        heap.set_static("com.app.Bus.all", all);
        // The same list under another name is no second holder.
        heap.set_static("com.app.Bus.alias", all);
        let callback = heap.object("com.app.Screen$1", &[("this$0", screens[0])]);
        let session = heap.object("com.app.Session", &[("callback", callback)]);
        heap.set_static("com.app.Session.INSTANCE", session);
    });
    let found = leaks(&holdings);
    assert_eq!(blamed(&found), ["Bus.all: Screen"]);
    let others: Vec<_> =
        found[0].holders.others.iter().map(|it| (it.route.holder.clone().unwrap().short(), it.frees)).collect();
    assert_eq!((found[0].holders.frees, others), (Some(50_013), vec![("Session.callback".to_owned(), 0)]));
}

fn with_the_keyboard(heap: &mut HeapBuilder, api_level: u32) -> Value {
    let screen = screen(heap, true);
    let manager = heap.object("android.view.inputmethod.InputMethodManager", &[("mServedView", screen)]);
    heap.set_static("android.view.inputmethod.InputMethodManager.sInstance", manager);
    heap.set_static("android.os.Build$VERSION.SDK_INT", Int(api_level));
    screen
}

#[test]
fn a_known_leak_is_labelled_on_its_own_api_levels_and_loses_to_the_apps_longer_path() {
    let is_known = |level| leaks(&one_dump(|heap| _ = with_the_keyboard(heap, level)))[0].route.known.is_some();
    assert_eq!([28, 34].map(is_known), [true, false]);
    let found = leaks(&one_dump(|heap| {
        let screen = with_the_keyboard(heap, 28);
        let wrapped = (0..5).fold(screen, |inner, _| heap.list(&[inner]));
        heap.set_static("com.app.Deep.all", wrapped);
    }));
    assert_eq!(blamed(&found), ["Deep.all: Screen"]);
    assert!(found[0].route.known.is_none() && found[0].holders.others[0].route.known.is_some());
}

#[test]
fn an_ignored_reference_hides_its_leak_but_not_another_holders() {
    let dump = dumps(&[0], |heap, _| {
        let screen = screen(heap, true);
        let list = heap.list(&[screen]);
        heap.set_static("com.app.Tracker.last", screen);
        heap.set_static("com.app.Bus.all", list);
    });
    let without = |ignored: &[&str]| suspects::rank(&holdings(&dump, ignored).unwrap());
    let rest = without(&["Tracker.last"]).suspects;
    assert_eq!((blamed(&rest), rest[0].holders.others.len()), (vec!["Bus.all: Screen".to_owned()], 0));
    let fingerprint = without(&[]).suspects[0].fingerprint.clone();
    for all in [&["com.app.Tracker.last", "Bus.all"][..], &[&fingerprint]] {
        assert_eq!((without(all).suspects.len(), without(all).ignored), (0, 1));
    }
    assert_eq!(without(&["acker.last"]).suspects.len(), 1);
}

#[test]
fn a_running_task_is_held_by_its_thread_whichever_executor_lists_it() {
    let found = leaks(&one_dump(|heap| {
        let task = callback(heap);
        heap.set_static("android.os.AsyncTask.sActive", task);
        thread(heap, 7, "AsyncTask #1", NULL);
        heap.root(tag::ROOT_JAVA_FRAME, task, &[7, u32::MAX]);
    }));
    assert_eq!(blamed(&found), ["Screen$1.this$0: Screen"]);
    assert_eq!(found[0].route.thread.as_deref(), Some("AsyncTask #1"));
}

#[test]
fn a_fingerprint_is_of_the_holder_and_what_it_holds_however_the_holder_is_reached() {
    let fingerprint = |owner: &str, field: &str, lambda: &str| {
        let holdings = one_dump(|heap| {
            let screen = screen(heap, true);
            let lambda = heap.object(lambda, &[("f$0", screen)]);
            let session = heap.object("com.app.Session", &[(field, lambda)]);
            heap.set_static(owner, session);
        });
        leaks(&holdings)[0].fingerprint.clone()
    };
    let first = fingerprint("com.app.App.session", "callback", "com.app.Screen$$ExternalSyntheticLambda0");
    assert_eq!(first, "608e5e38aa255f0d");
    assert_eq!(first, fingerprint("com.app.Graph.session", "callback", "com.app.Screen$$ExternalSyntheticLambda7"));
    assert_ne!(first, fingerprint("com.app.App.session", "listener", "com.app.Screen$$ExternalSyntheticLambda0"));
}
