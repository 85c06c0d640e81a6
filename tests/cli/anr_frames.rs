//! The frames that a verdict names, and the thread at the other end of a wait.

use serde_json::{Value, json};

use crate::support::*;

const PARK: &str = "jdk.internal.misc.Unsafe.park(Native method)";
const FUTURE: [&str; 2] = [PARK, "java.util.concurrent.FutureTask.get"];
const LOOPER: [&str; 2] = ["android.os.Handler.dispatchMessage", "android.os.Looper.loop"];
const CONDITION: &str = "native: #00 pc 1 /lib/libc.so (pthread_cond_wait+8)";

fn main_in(state: &str, frames: &[&str]) -> String {
    thread("main", 1, state, &[frames, &LOOPER].concat())
}

fn waiting_in(frames: &[&str]) -> Value {
    anr(&dump(&[main_in("Waiting", &[&FUTURE, frames].concat())]))["verdict"].clone()
}

#[test]
fn the_frame_that_waits_is_named_with_the_apps_frame_that_led_there() {
    let cases: [(&[&str], &str); 8] = [
        (&["com.app.Store.load", "com.app.Screen.show"], "Store.load(Store.java:10)"),
        (&["io.sentry.Queue.drain", "io.sentry.Sentry.flush"], "Queue.drain(Queue.java:10)"),
        (
            &["io.sentry.Queue.drain", "io.sentry.Sentry.flush", "com.app.Screen.access$hide", "com.app.Screen.hide"],
            "Queue.drain(Queue.java:10) under Screen.hide(Screen.java:10)",
        ),
        (
            &["net.unlisted.Client.ask", "net.unlisted.Api.get", "com.app.Screen.show"],
            "Client.ask(Client.java:10) under Screen.show(Screen.java:10)",
        ),
        (
            &["com.app.NoteDao_Impl.all", "com.app.Screen.show"],
            "NoteDao_Impl.all(NoteDao_Impl.java:10) under Screen.show(Screen.java:10)",
        ),
        (
            &["io.sentry.Utils.await", "io.sentry.Ids.fetch", "io.sentry.Ids$$ExternalSyntheticLambda0.run"],
            "Utils.await(Utils.java:10) under Ids.fetch(Ids.java:10)",
        ),
        (
            &["kotlinx.coroutines.BuildersKt.runBlocking", "com.app.Books.isOpen$lambda$4"],
            "a lambda in Books.isOpen(Books.java:10)",
        ),
        // A view's own onDestroy is a call that the app makes, and no call of its superclass.
        (
            &["com.mapbox.MapView.onDestroy", "com.app.MapActivity.onDestroy"],
            "MapView.onDestroy(MapView.java:10) under MapActivity.onDestroy(MapActivity.java:10)",
        ),
    ];
    for (frames, place) in cases {
        assert_eq!(waiting_in(frames)["summary"], format!("Main is waiting for a future at {place}"));
    }
}

#[test]
fn an_sdks_callback_under_a_call_of_super_is_the_sdks() {
    let under_super = |sdk_frame| {
        waiting_in(&[
            sdk_frame,
            "android.app.Application.dispatchActivityDestroyed",
            "android.app.Activity.onDestroy",
            "com.app.Hilt_Base.onDestroy",
            "com.app.Base.onDestroy",
        ])
    };
    let verdict = under_super("io.sentry.Tracer.finish");
    assert_eq!(verdict["summary"], "Main is waiting for a future at Tracer.finish(Tracer.java:10)");
    assert_eq!(verdict["sdk"], "Sentry");
    assert_has(&verdict["advice"], &["inside Sentry", "Update it"]);
    assert_ne!(verdict["fingerprint"], under_super("com.instabug.Session.end")["fingerprint"]);
}

#[test]
fn an_app_frame_under_the_looper_did_not_lead_to_the_message() {
    let frames = [&FUTURE[..], &["io.sentry.Queue.drain"], &LOOPER, &["com.app.CrashGuard.run"]].concat();
    let verdict = &anr(&dump(&[thread("main", 1, "Waiting", &frames)]))["verdict"];
    assert_eq!(verdict["summary"], "Main is waiting for a future at Queue.drain(Queue.java:10)");
}

#[test]
fn the_frame_that_took_the_lock_is_named_and_gets_an_excerpt() {
    let holder = [
        "com.app.Disk.flush",
        "com.app.Store.save(Store.java:2)",
        "- locked <0x1> (a com.app.Store)",
        "com.app.Sync.run",
    ];
    let text = dump(&[
        main_in("Blocked", &["com.app.Store.get", "- waiting to lock <0x1> (a com.app.Store) held by thread 2"]),
        thread("saver", 2, "Runnable", &holder),
    ]);
    let sandbox = Sandbox::new();
    sandbox
        .write("a.txt", &text)
        .write("com/app/Store.java", "package com.app;\nsynchronized void save() { flush(); }\n");
    let report = sandbox.json(&["anr", "a.txt"]);
    assert_has(
        &report["verdict"]["summary"],
        &["at Disk.flush(Disk.java:10), and took the lock in Store.save(Store.java:2)"],
    );
    let taken = "com.app.Store.save(Store.java:2)";
    assert_eq!(report["chains"][0]["taken_at"], json!([{"thread": "saver", "frame": taken, "is_guess": false}]));
    assert_eq!(report["verdict"]["frames"][0], json!({"role": "took_lock", "thread": "saver", "frame": taken}));
    assert_has(
        sandbox.out(&["a.txt"]),
        &["## Line to change\n\n`com/app/Store.java:2`", ">    2  synchronized void save()"],
    );
}

#[test]
fn an_engines_thread_is_the_other_end_and_its_stack_is_in_the_report() {
    let engines = [
        ("io.flutter.embedding.engine.FlutterJNI.nativeSurfaceDestroyed(Native method)", "2.raster"),
        ("com.unity3d.player.UnityPlayer.pause", "UnityMain"),
        ("android.graphics.HardwareRenderer.nSetStopped(Native method)", "RenderThread"),
        ("androidx.media3.exoplayer.ExoPlayerImplInternal.release", "ExoPlayer:Playback"),
        ("com.facebook.react.fabric.Binding.commit(Native method)", "mqt_v_js"),
    ];
    for (frame, name) in engines {
        // Asleep, it would count as idle in any other dump.
        let other = thread(
            name,
            2,
            "Native",
            &["native: #00 pc 1 /lib/libc.so (nanosleep+8)", "native: #01 pc 2 /lib/libx.so (slow+8)"],
        );
        let text =
            dump(&[main_in("Native", &[CONDITION, frame]), thread("busy", 3, "Runnable", &["com.app.A.a"]), other]);
        let report = anr(&text);
        assert_eq!(each(&report["other_ends"], "name"), json!([name]));
        assert_has(&report["verdict"]["summary"], &[&format!("the other end is probably {name} at slow")]);
        assert_has(
            Sandbox::new().write("a.txt", text).out(&["anr", "a.txt"]),
            &["## The other end (a guess)", "at slow [libx.so]"],
        );
    }
}

#[test]
fn a_thread_blocked_further_inside_the_class_is_the_other_end_and_one_at_the_same_line_is_not() {
    let text = "\"main\" tid=1 Blocked\n at com.app.Reply.finish (Reply.java:149)\n\
        \"same\" tid=2 Blocked\n at com.app.Reply.finish (Reply.java:149)\n\
        \"door\" tid=3 Blocked\n at com.app.Reply.cancel (Reply.java:30)\n\
        \"inside\" tid=4 Blocked\n at com.app.Reply$Task.detach (Reply.java:102)\n at com.app.Reply.finish (Reply.java:152)\n";
    assert_eq!(each(&anr(text)["verdict"]["guesses"], "name"), json!(["inside", "door"]));
}

#[test]
fn a_thread_that_waits_too_is_never_said_to_run() {
    let waits = |name, tid, caller| {
        thread(name, tid, "Native", &["native: #00 pc 1 /lib/libc.so (pthread_mutex_lock+8)", caller])
    };
    let verdict =
        &anr(&dump(&[waits("main", 1, "com.app.Vault.open"), waits("other", 2, "com.app.Import.parse")]))["verdict"];
    assert_eq!(verdict["guesses"], json!([]));
}

#[test]
fn native_addresses_reach_the_json_and_the_ticket() {
    let frame = "native: #01 pc 00000000001629e8  /data/app/x/libours.so (BuildId: 5c1e)";
    let text = dump(&[main_in("Native", &[CONDITION, frame, "com.app.Engine.step(Native method)"])]);
    let report = anr(&text);
    assert_eq!(report["main"]["stack"][1], "??? [libours.so]");
    assert_eq!(
        report["main"]["native_frames"][1],
        json!({"frame": 1, "path": "/data/app/x/libours.so", "address": "0x1629e8", "build_id": "5c1e"})
    );
    assert_has(&report["limits"], &["1 native frame without symbols", "--symbols"]);
    assert_has(Sandbox::new().write("a.txt", text).out(&["a.txt"]), &[&frame["native: ".len()..]]);
}

#[test]
fn cpu_time_comes_from_the_scheduler_or_else_from_ticks() {
    let cpu = |detail| anr(&dump(&[main_in("Runnable", &[detail, "com.app.A.a"])]))["main"]["cpu_ms"].clone();
    assert_eq!(cpu("| state=R schedstat=( 2500000000 1 1 ) utm=1 stm=1 core=0 HZ=100"), 2500);
    assert_eq!(cpu("| state=R schedstat=( 0 0 0 ) utm=100 stm=20 core=0 HZ=100"), 1200);
    assert_eq!(cpu("| sysTid=70"), json!(null));
}

#[test]
fn hundreds_of_threads_of_one_name_are_called_out() {
    let with = |count: u32| {
        let pool = (2..2 + count).map(|tid| thread(&format!("pool-{tid}-thread-1"), tid, "Native", &[]));
        anr(&dump(&[idle_main()].into_iter().chain(pool).collect::<Vec<_>>()))
    };
    assert_eq!(with(64)["crowds"], json!([]));
    assert_eq!(with(300)["crowds"], json!([{"name": "pool-#-thread-#", "threads": 300}]));
    assert_has(&with(300)["verdict"], &["300 of the process's 301 threads", "thread_leak"]);
}

#[test]
fn without_locked_lines_the_frame_that_took_the_lock_is_a_labelled_guess() {
    let text = "main (blocked):tid=1 | waiting to lock <0x1> (com.app.Store) held by thread 2\n at com.app.Store.get(Store.kt:3)\n\
        saver (runnable):tid=2\n at com.app.Disk.flush(Disk.kt:5)\n at com.app.Store.write(Store.kt:12)\n at com.app.Store.save(Store.kt:9)\n";
    let report = anr(text);
    assert_has(&report["verdict"]["summary"], &["and probably took the lock in Store.save(Store.kt:9)"]);
    assert_eq!(report["chains"][0]["taken_at"][0]["is_guess"], true);
}

#[test]
fn a_thread_that_owes_the_result_is_the_other_end_though_it_waits_in_the_same_place() {
    let closing = [PARK, "java.util.concurrent.CountDownLatch.await", "net.ws.Client.close"];
    let reader = [&closing[..], &["com.app.Listener.onClose", "net.ws.Client.run"]].concat();
    let threads = [
        main_in("Waiting", &closing),
        thread("fellow", 2, "Waiting", &closing),
        thread("reader", 3, "Waiting", &reader),
    ];
    assert_eq!(each(&anr(&dump(&threads))["other_ends"], "name"), json!(["reader"]));
}

#[test]
fn webviews_obfuscated_frames_are_not_the_apps() {
    let frames = [
        "org.chromium.base.Startup.flush",
        "aAZ.run(PG:3)",
        "xN.e(PG:7)",
        "android.webkit.WebSettings.getDefaultUserAgent",
    ];
    let verdict = &anr(&dump(&[main_in("Runnable", &[&frames[..], &["com.app.Agent.get"]].concat())]))["verdict"];
    assert_has(&verdict["summary"], &["in WebSettings.getDefaultUserAgent, at Agent.get(Agent.java:10)"]);
    assert_eq!(verdict["patterns"], json!(["webview_start"]));
}

#[test]
fn in_a_dump_of_every_process_the_stuck_one_and_the_far_side_of_its_call_are_labelled_guesses() {
    let process = |pid: &str, name: &str, threads: &[String]| {
        dump(threads).replace("70", pid).replace("com.app\n", &format!("{name}\n"))
    };
    let calling =
        ["android.os.BinderProxy.transact(Native method)", "com.app.IVault$Stub$Proxy.unlock", "com.app.Screen.show"];
    let serving = ["java.lang.Thread.sleep(Native method)", "com.vault.Vault.unlock", "com.app.IVault$Stub.onTransact"];
    let text = process("1", "system_server", &[idle_main()])
        + &process("2", "com.app", &[main_in("Native", &calling)])
        + &process("3", "com.vault", &[idle_main(), thread("binder:3_1", 2, "Sleeping", &serving)]);
    let report = anr(&text);
    assert_eq!(json!([report["application"], report["binder_route_is_guess"]]), json!(["com.app", true]));
    assert_has(
        &report["verdict"]["summary"],
        &["it probably ends at binder:3_1 in com.vault (3) at Vault.unlock(Vault.java:10)"],
    );
    assert_has(&report["limits"], &["Which process froze"]);
}

#[test]
fn an_sdk_that_only_passes_a_touch_on_is_not_where_the_work_is() {
    let frames = [
        "android.text.Layout.getLineForOffset",
        "android.app.Activity.dispatchTouchEvent",
        "androidx.appcompat.view.WindowCallbackWrapper.dispatchTouchEvent",
        "io.sentry.android.core.SentryWindowCallback.dispatchTouchEvent",
    ];
    let verdict = &anr(&dump(&[main_in("Runnable", &frames)]))["verdict"];
    assert_eq!(verdict["summary"], "Main is busy running code at Layout.getLineForOffset(Layout.java:10)");
    assert_eq!(verdict["sdk"], json!(null));
}
