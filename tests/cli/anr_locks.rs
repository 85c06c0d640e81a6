//! Locks as the source names them.

use serde_json::{Value, json};

use crate::support::*;

const KOTLIN: &str = "package com.app

class SyncService {
    private val guard = ReentrantLock()
    fun status() {
        synchronized(lock) {
            read()
        }
    }
    fun sync() = synchronized(lock) {
        upload()
    }
    fun other() {
        synchronized(cache) { a() }
        guard.withLock {
            b()
        }
    }
    fun slow() {
        guard.lock()
        c()
    }
    companion object {
        val lock = Any()
    }
}
";
const JAVA: &str = "package com.app;

class Backup {
    private final Object lock = new Object();
    void run() {
        synchronized (SyncService.lock) {
            copy();
        }
        synchronized (this.lock) {
        }
    }
    synchronized void stop() {
        halt();
    }
}
";
const WAITING: &str = "- waiting to lock <0x1> (a java.lang.Object) held by thread 9";

fn report(threads: &[String]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("SyncService.kt", KOTLIN).write("Backup.java", JAVA).write("a.txt", dump(threads));
    sandbox.json(&["anr", "a.txt"])
}

fn blocked(frame: &str) -> String {
    thread("main", 1, "Blocked", &[frame, WAITING])
}

#[test]
fn a_plain_object_goes_by_its_field() {
    let holder = thread("sync", 9, "Runnable", &["com.app.SyncService.sync(SyncService.kt:11)"]);
    let kotlin = report(&[blocked("com.app.SyncService.status(SyncService.kt:6)"), holder.clone()]);
    assert_has(&kotlin["verdict"]["summary"], &["Main is blocked on SyncService.lock, held by sync"]);
    assert_eq!(json!([kotlin["chains"][0]["lock"], kotlin["unheld_lock"]]), json!(["SyncService.lock", null]));
    let java = report(&[blocked("com.app.Backup.run(Backup.java:9)"), holder]);
    assert_has(&java["verdict"]["summary"], &["blocked on Backup.lock"]);
}

#[test]
fn a_stale_line_gives_a_guess_only_where_its_function_takes_one_lock() {
    let summary = |frame| report(&[blocked(frame)])["verdict"]["summary"].clone();
    assert_has(summary("com.app.SyncService.status(SyncService.kt:14)"), &["(probably SyncService.lock)"]);
    assert_has(summary("com.app.Backup.run(Backup.java:2)"), &["an Object lock"]);
    // The dump says that it is an Object, so this cannot be the method that was built.
    assert_has(summary("com.app.Backup.stop(Backup.java:13)"), &["an Object lock"]);
}

#[test]
fn without_the_holder_the_other_places_that_take_the_lock_are_guesses() {
    let report = report(&[blocked("com.app.SyncService.status(SyncService.kt:6)")]);
    let taken_at = &report["unheld_lock"]["taken_at"];
    assert_eq!(each(taken_at, "function"), json!(["SyncService.sync", "Backup.run"]));
    assert_eq!(each(taken_at, "line"), json!([10, 6]));
    assert_has(&report["verdict"]["evidence"], &["As a guess", "Backup.run at Backup.java:6"]);
}

#[test]
fn a_concurrent_lock_is_named_with_the_thread_that_stands_inside_it() {
    let asking = [
        "jdk.internal.misc.Unsafe.park(Native method)",
        "java.util.concurrent.locks.ReentrantLock.lock",
        "com.app.SyncService.other(SyncService.kt:15)",
    ];
    let holder = thread("sync", 9, "Runnable", &["com.app.SyncService.slow(SyncService.kt:21)"]);
    let report = report(&[thread("main", 1, "Waiting", &asking), thread("queued", 8, "Waiting", &asking), holder]);
    assert_eq!(report["unheld_lock"]["name"], "SyncService.guard");
    assert_eq!(each(&report["unheld_lock"]["taken_at"], "threads"), json!([["sync"]]));
}
