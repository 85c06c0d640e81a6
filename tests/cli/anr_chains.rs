use serde_json::json;

use crate::support::*;

/// A thread that holds one monitor and waits for another.
fn link(name: &str, tid: u32, holds: u32, wants: u32, owner: u32) -> String {
    let wanted = format!("- waiting to lock <0x{wants}> (a com.app.Lock{wants}) held by thread {owner}");
    thread(
        name,
        tid,
        "Blocked",
        &[
            "com.app.Inner.enter",
            &wanted,
            "com.app.Outer.enter",
            &format!("- locked <0x{holds}> (a com.app.Lock{holds})"),
        ],
    )
}

#[test]
fn a_blocked_holder_is_a_link_and_the_chain_is_walked_to_its_root() {
    let report = anr_fixture("dropbox-chain");
    assert_eq!(report["chains"].as_array().unwrap().len(), 1);
    assert_eq!(each(&report["chains"][0]["holders"], "name"), json!(["sync-1", "indexer"]));
    assert_eq!(report["chains"][0]["root"]["tid"], 15);
}

#[test]
fn a_holder_that_waits_on_a_waiter_is_a_cycle_with_no_root_and_is_shown_once() {
    let chains = &anr(&dump(&[link("main", 1, 1, 2, 2), link("other", 2, 2, 1, 1)]))["chains"];
    assert_eq!([each(chains, "cycle"), each(chains, "root")], [json!([true]), json!([null])]);
    assert_eq!(each(&chains[0]["deadlock"], "tid"), json!([1, 2]));
}

#[test]
fn waiters_queued_behind_a_loop_are_not_part_of_it() {
    let text = dump(&[link("main", 1, 1, 5, 2).replace("0x5", "0x9"), link("a", 2, 2, 3, 3), link("b", 3, 3, 2, 2)]);
    let sandbox = Sandbox::new();
    let chains = &sandbox.write("a.txt", text).json(&["anr", "a.txt"])["chains"];
    assert_eq!([each(chains, "cycle"), each(&chains[0]["deadlock"], "tid")], [json!([false]), json!([2, 3])]);
    let markdown = sandbox.out(&["anr", "a.txt"]);
    assert_has(&markdown, &["the waiters queue behind them"]);
    assert_eq!(markdown.matches("`a` (tid 2), Blocked:").count(), 1);
}

#[test]
fn without_an_owner_the_holder_is_the_thread_that_locked_it_and_is_not_waiting_on_it() {
    let main = thread("main", 1, "Blocked", &["com.app.A.a", "- waiting to lock <0x1> (a com.app.A)"]);
    let released = thread(
        "waiter",
        2,
        "Waiting",
        &[
            "java.lang.Object.wait(Native method)",
            "- waiting on <0x1> (a com.app.A)",
            "com.app.A.b",
            "- locked <0x1> (a com.app.A)",
        ],
    );
    let holder = thread("holder", 3, "Runnable", &["com.app.A.c", "- locked <0x1> (a com.app.A)"]);
    assert_eq!(anr(&dump(&[main.clone(), holder.clone(), released.clone()]))["chains"][0]["root"]["name"], "holder");
    assert_eq!(
        anr(&dump(&[main.replace("A)", "A) held by thread 99"), holder]))["chains"][0]["root"]["name"],
        "holder"
    );
    assert_eq!(anr(&dump(&[main, released]))["chains"][0]["holders"], json!([]));
}

#[test]
fn a_holder_that_is_not_in_the_dump_keeps_its_tid_and_is_no_root() {
    let chain = &anr_fixture("dropbox-truncated")["chains"][0];
    assert_eq!([&chain["holders"], &chain["root"]], [&json!([{"name": null, "tid": 88}]), &json!(null)]);
}

#[test]
fn a_minified_monitor_is_named_from_the_blocked_frame_as_a_guess_unless_that_would_mislead() {
    let cases = [
        ("com.app.Store.get", "com.app.q", "com.app.Store", true),
        ("com.app.Store.get", "java.lang.Class<a.q>", "java.lang.Class<com.app.Store>", true),
        ("com.app.Store.get", "com.app.Cache", "com.app.Cache", false),
        ("bl.q0.run", "bl.q", "bl.q", false),
        ("com.app.Store$load$1.invoke", "bl.q", "bl.q", false),
    ];
    for (frame, monitor, named, is_guess) in cases {
        let note = format!("- waiting to lock <0x1> (a {monitor}) held by thread 2");
        let chain = &anr(&dump(&[thread("main", 1, "Blocked", &[frame, &note])]))["chains"][0];
        assert_eq!(
            json!([chain["monitor"], chain["named"], chain["named_is_guess"]]),
            json!([monitor, named, is_guess])
        );
    }
}

#[test]
fn without_notes_threads_blocked_in_one_class_are_an_inferred_queue_with_no_holder() {
    let report = anr_fixture("play-no-notes");
    let chain = &report["chains"][0];
    assert_eq!(json!([report["lock_notes"], chain["inferred"], chain["holders"]]), json!([false, true, []]));
    assert_eq!(chain["waiters"].as_array().unwrap().len(), 2);
    assert_has(&report["limits"], &["no lock notes"]);
}

#[test]
fn the_devices_own_record_is_not_asked_for_notes_that_it_lacks() {
    let report = anr(&dump(&[
        idle_main(),
        thread("a", 2, "Blocked", &["com.app.A.a"]),
        thread("b", 3, "Blocked", &["com.app.A.a"]),
    ]));
    assert_eq!(report["chains"], json!([]));
    assert!(!report["limits"].to_string().contains("lock notes"));
}

#[test]
fn a_chain_of_five_thousand_links_is_walked_once() {
    let mut threads: Vec<_> = (1..5000).map(|n| link(&format!("t{n}"), n, n, n + 1, n + 1)).collect();
    threads.push(thread("last", 5000, "Runnable", &["com.app.A.a"]));
    let chains = &anr(&dump(&threads))["chains"];
    assert_eq!(json!([chains.as_array().unwrap().len(), chains[0]["root"]["name"]]), json!([1, "last"]));
}
