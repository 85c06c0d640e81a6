use serde_json::json;

use crate::support::*;

const PARK: &str = "jdk.internal.misc.Unsafe.park(Native method)";
const WAIT: &str = "java.lang.Object.wait(Native method)";
const SLEEP: &str = "java.lang.Thread.sleep(Native method)";

fn is_working(name: &str, state: &str, frames: &[&str]) -> bool {
    let report = anr(&dump(&[idle_main(), thread(name, 2, state, frames)]));
    assert_eq!(report["threads"]["total"], 2);
    report["working"] != json!([])
}

#[test]
fn every_way_of_waiting_for_work_is_idle() {
    let cases: [&[&str]; 12] = [
        &["android.os.MessageQueue.nativePollOnce(Native method)", "android.os.HandlerThread.run"],
        &[PARK, "java.util.concurrent.ThreadPoolExecutor.getTask"],
        &[PARK, "kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.park"],
        &[WAIT, "java.lang.Daemons$ReferenceQueueDaemon.runInternal"],
        &[
            "native: #00 pc 1 /lib/libc.so (__ioctl+8)",
            "native: #01 pc 1 /lib/libbinder.so (android::IPCThreadState::joinThreadPool(bool)+8)",
        ],
        &[WAIT, "java.util.TimerThread.mainLoop"],
        &[WAIT, "okhttp3.internal.concurrent.TaskRunner.awaitTaskToRun"],
        &[WAIT, "com.google.android.gms.dynamite.zza.run"],
        &["native: #00 pc 1 /lib/libc.so (__ppoll+8)"],
        &["sun.nio.ch.SelectorImpl.select"],
        &[SLEEP, "com.app.Poller.run"],
        &["native: #00 pc 1 /lib/libc.so (pthread_cond_wait+8)", "native: #01 pc 1 /data/app/x/libours.so (loop+8)"],
    ];
    for frames in cases {
        assert!(!is_working("t", "Waiting", frames), "{frames:?}");
    }
}

#[test]
fn a_blocked_or_runnable_thread_is_never_idle() {
    for state in ["Blocked", "Runnable"] {
        assert!(is_working("t", state, &[PARK, "java.util.concurrent.ThreadPoolExecutor.getTask"]));
    }
}

#[test]
fn work_above_the_idle_frame_is_work() {
    assert!(is_working("Timer-0", "Sleeping", &[SLEEP, "com.app.Task.run", "java.util.TimerThread.mainLoop"]));
    assert!(is_working(
        "FinalizerDaemon",
        "Native",
        &["com.app.Big.finalize", "java.lang.Daemons$FinalizerDaemon.doFinalize"]
    ));
    assert!(is_working("binder:70_1", "Waiting", &[PARK, "android.os.Binder.execTransact"]));
}

#[test]
fn the_runtimes_own_threads_are_not_work_in_any_state() {
    assert!(!is_working("Signal Catcher", "Runnable", &["native: #00 pc 1 /lib/libart.so (art::DumpNativeStack+8)"]));
    assert!(!is_working(
        "HeapTaskDaemon",
        "Blocked",
        &["dalvik.system.VMRuntime.runHeapTasks(Native method)", "- waiting to lock an unknown object"]
    ));
}

#[test]
fn main_is_idle_only_at_its_looper() {
    assert_eq!(anr(&dump(&[idle_main()]))["main"]["idle"], true);
    assert_eq!(anr(&dump(&[thread("main", 1, "Sleeping", &[SLEEP, "android.os.Looper.loop"])]))["main"]["idle"], false);
    assert_eq!(anr_fixture("callback-under-poll")["main"]["idle"], false);
}

#[test]
fn a_queued_thread_is_listed_under_its_chain_only() {
    assert_eq!(each(&anr_fixture("dropbox-chain")["working"], "name"), json!(["indexer"]));
}

#[test]
fn the_apps_threads_come_first_and_markdown_lists_twelve() {
    let mut threads = vec![idle_main(), thread("odd", 2, "Native", &["android.odd.Thing.run"])];
    threads.push(thread(
        "library",
        3,
        "Runnable",
        &["java.util.HashMap.put", "com.google.gson.Reader.read", "com.google.gson.Gson.fromJson"],
    ));
    threads.extend((4..18).map(|tid| thread("ours", tid, "Runnable", &["java.util.HashMap.put", "com.app.A.a"])));
    let sandbox = Sandbox::new();
    let working = &sandbox.write("a.txt", dump(&threads)).json(&["anr", "a.txt"])["working"];
    assert_eq!([&working[0]["name"], &working[14]["name"], &working[15]["name"]], ["ours", "library", "odd"]);
    assert_has(
        sandbox.out(&["anr", "a.txt"]),
        &["| `A.a(A.java:10)` | `HashMap.put(HashMap.java:10)` |", "And 4 more threads"],
    );
}

#[test]
fn with_no_frame_of_the_app_the_place_where_a_library_was_entered_is_the_lead() {
    let worker = thread(
        "w",
        2,
        "Runnable",
        &["com.google.gson.Reader.read", "com.google.gson.Gson.fromJson", "java.lang.Thread.run"],
    );
    let markdown = Sandbox::new().write("a.txt", dump(&[idle_main(), worker])).out(&["anr", "a.txt"]);
    assert_has(
        markdown,
        &[
            "Every frame belongs to the platform or a library",
            "| `com.google.gson` | `com.google.gson.Gson.fromJson(Gson.java:10)` |",
        ],
    );
}

#[test]
fn a_cut_stack_keeps_every_frame_of_the_app_and_shows_a_recursion_once() {
    let platform = ["android.view.View.measure(View.java:1)"; 20];
    let recursion = ["com.app.Tree.walk(Tree.kt:7)"; 300];
    let frames = [
        &["com.app.Row.onMeasure(Row.kt:5)"][..],
        &platform,
        &["com.app.Screen.onLayout(Screen.kt:40)"],
        &platform,
        &recursion,
        &["com.app.Main.onCreate(Main.kt:12)"],
    ];
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", dump(&[thread("main", 1, "Runnable", &frames.concat())]));
    for command in ["anr", "export"] {
        let text = sandbox.out(&[command, "a.txt"]);
        assert_has(&text, &["at com.app.Screen.onLayout(Screen.kt:40)\n... 20 more\n", "at com.app.Main.onCreate"]);
        assert_has(&text, &["(Tree.kt:7)\n... 299 more, in which the app's frames above repeat\n"]);
    }
}

#[test]
fn what_the_file_does_not_state_is_left_unsaid() {
    let sandbox = Sandbox::with_demo();
    sandbox.write("a.txt", "at java.lang.Thread.sleep(Native method)\nat com.app.Clock.tick(Clock.kt:3)\n");
    assert!(!sandbox.out(&["anr", "a.txt"]).contains("Unknown"));
    assert!(!sandbox.out(&["anr", "evidence/anr.txt", "--mapping", "evidence/mapping.txt"]).contains("0 frames"));
}
