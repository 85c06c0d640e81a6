//! The one list of claims. `doctor` walks it, and each is a test of its own.

use super::bench::{Bench, Outcome, altered, count_dump, report_on, same, says};
use crate::anr::verdict::Cause;
use crate::demo;
use crate::heap::leaks::trend::Shape;
use crate::report::trace::Symptom;
use crate::trace::startups::Temperature;

pub struct Claim {
    /// Words joined by underscores.
    pub name: &'static str,
    /// Whether it is about a trace, and so is checked on each engine.
    pub needs_engine: bool,
    pub check: fn(&Bench) -> Outcome,
}

macro_rules! claims {
    ($($needs_engine:literal => { $($name:ident: $check:expr,)* })*) => {
        pub const ALL: &[Claim] = &[$($(Claim { name: stringify!($name), needs_engine: $needs_engine, check: $check },)*)*];

        #[cfg(test)]
        mod holds {
            $($(#[test] fn $name() { super::tests::check(stringify!($name)) })*)*
        }
    };
}

claims! {
    true => {
        a_stall_is_followed_through_a_binder_call_and_a_lock_to_its_owner: |it| it.judges("chained", Symptom::Anr, &[
            "stalled for 7 s in onClick", "IPackageManager.getPackageInfo to system_server", "Settings.write(Settings.java:27)", "PackageManager was running in writeSettings",
        ]),
        a_call_that_nobody_picked_up_names_its_destination: |it| it.judges("unserved", Symptom::Stall, &["at least 12 s", "to system_server that no thread there picked up"]),
        a_wait_across_an_anr_is_the_stall_outside_any_slice: |it| it.judges("latched", Symptom::Anr, &["stalled for 7 s", "worker was running in download"]),
        the_same_wait_with_no_anr_is_the_looper_idling: |it| it.judges("idle", Symptom::Healthy, &["was 4 ms"]),
        polling_inside_one_slice_is_a_stall: |it| it.judges("polling", Symptom::Stall, &["6 s in awaitReady", "sleeping 60 times"]),
        a_slice_that_lost_its_end_is_no_stall: |it| it.judges("lost", Symptom::Healthy, &[]),
        a_slice_that_lost_its_end_is_called_damage: |it| same(damage_in(it, "lost"), vec!["onScroll"]),
        a_slice_that_is_stuck_is_not_called_damage: |it| same(damage_in(it, "unserved"), Vec::new()),
        recursion_counts_once: |it| {
            let rows = it.scene("recursive").rows("main_thread_block").map(|(_, row)| (row.count, row.total_ms));
            same((rows.collect(), it.scene("recursive").findings[0].chain[0].slices.len()), (vec![(1.0, 300.0)], 1))
        },
        one_stall_ranks_above_a_larger_sum_of_short_calls: |it| it.judges("chatty", Symptom::Stall, &["465 ms in decodeFeed"]),
        one_frozen_frame_is_a_finding_with_its_thread: |it| it.judges("frozen", Symptom::FrozenFrame, &["900 ms", "RenderThread took", "Texture upload"]),
        one_late_frame_is_no_finding: |it| it.judges("smooth", Symptom::Healthy, &[]),
        a_cold_start_is_timed_to_its_first_frame_and_to_fully_drawn: |it| same(it.launches("cold"), vec![(Some(Temperature::Cold), [Some(90.0), Some(88.0), Some(408.0)])]),
        a_hot_start_takes_nothing_from_another_apps: |it| same(it.launches("hot"), vec![(Some(Temperature::Hot), [Some(90.0), Some(88.0), None])]),
        a_launch_that_failed_is_no_start: |it| same(it.launches("aborted"), Vec::new()),
        track_events_nest_in_their_threads_slices: |it| it.judges("composing", Symptom::Stall, &["Inbox (Inbox.kt:31) under Recomposer:recompose"]),
        the_window_runs_between_the_anchors: |it| same(it.trace.window.duration_ms, 17_900.0),
        anr_keeps_a_record_outside_the_window: |it| it.finds("anr", "executing service a/.S", 0.0, "1 s after the window; error id id-late"),
        anr_keeps_a_record_with_no_pid: |it| it.finds("anr", "Input dispatching timed out", 0.0, "id-old"),
        anr_passes_over_another_apps: |it| it.passes_over("anr", &["Broadcast of Intent"]),
        anr_risk_finds_a_sleep_inside_one_slice: |it| it.finds("anr_risk", "onClick", 5600.0, "25 ms on a CPU, 5 ms waiting for one, 5.57 s neither"),
        anr_risk_passes_over_a_stretch_broken_by_idling: |it| it.finds_only("anr_risk", &[("onClick", 5600.0)]),
        app_init_splits_what_follows_make_application: |it| it.finds("app_init", "WorkInitializer", 12.0, "a startup initializer"),
        app_init_leaves_out_the_wrapper_earlier_work_and_binder_calls:
            |it| it.finds_only("app_init", &[("unnamed", 81.0), ("WorkInitializer", 12.0), ("Firebase", 10.0), ("class initialisation", 5.0)]),
        binder_txn_finds_a_long_call_and_its_server: |it| it.finds("binder_txn", "main", 12.0, "system_server"),
        binder_txn_passes_over_short_and_one_way_calls: |it| it.passes_over("binder_txn", &["brief"]),
        composables_counts_library_calls_towards_their_caller: |it| it.finds("composables", "com.example.planted.Inbox (Inbox.kt:31)", 11.0, "recomposition"),
        composables_passes_over_library_and_cheap_ones: |it| same(it.trace.rows("composables").count(), 1),
        frame_jank_finds_three_late_frames: |it| it.finds("frame_jank", "App Deadline Missed", 30.0, "Self Jank: 3 of 13"),
        frame_jank_passes_over_a_pair_slight_misses_and_other_apps: |it| it.finds_only("frame_jank", &[("App Deadline Missed", 30.0)]),
        gc_pressure_finds_frequent_collections: |it| it.finds("gc_pressure", "Background concurrent copying GC", 64.0, "HeapTaskDaemon"),
        gc_pressure_passes_over_a_collections_phases: |it| it.passes_over("gc_pressure", &["phase of GC"]),
        io_wait_finds_a_disk_wait_and_its_kernel_function: |it| it.finds("io_wait", "disk", 40.0, "folio_wait_bit"),
        io_wait_passes_over_other_kernel_waits_and_other_apps: |it| it.finds_only("io_wait", &[("disk", 40.0)]),
        main_thread_block_finds_self_time: |it| it.finds("main_thread_block", "heavy child", 40.0, "self time"),
        main_thread_block_passes_over_parents_short_async_and_outside_slices:
            |it| it.passes_over("main_thread_block", &["thin parent", "short", "async section", "before the window", "foreign work"]),
        main_thread_outlier_finds_one_slow_occurrence: |it| it.finds("main_thread_outlier", "bind row", 60.0, "the median of 5 is 2 ms"),
        main_thread_outlier_passes_over_even_rare_and_tiny_work: |it| it.finds_only("main_thread_outlier", &[("bind row", 60.0)]),
        main_thread_waits_folds_numbered_threads: |it| it.finds("main_thread_waits", "worker-#", 20.0, "in the middle of its work"),
        main_thread_waits_passes_over_idling_render_thread_other_processes_and_locks: |it| it.finds_only("main_thread_waits", &[("worker-#", 20.0)]),
        monitor_contention_counts_a_wait_once_and_takes_its_owner_from_the_nested_slice:
            |it| it.finds("monitor_contention", "main", 30.0, "holder (tid 501); owner at Store.save(Store.kt:44); waiter at Store.get(Store.kt:31)"),
        monitor_contention_keeps_a_wait_that_never_ended: |it| it.finds("monitor_contention", "stuck", 1000.0, "never ended"),
        monitor_contention_passes_over_the_runtimes_own_locks: |it| it.passes_over("monitor_contention", &["brief"]),
        repeated_work_finds_equal_work_under_two_callers: |it| it.finds("repeated_work", "parse config", 52.0, "from login and sync"),
        repeated_work_shows_an_uneven_marker_as_a_near_miss: |it| it.finds("repeated_work", "AGENTTMP_load", 60.0, "near miss"),
        repeated_work_passes_over_loops_recursion_helpers_and_unequal_work: |it| it.passes_over("repeated_work", &["loop body", "recursive", "helper", "unequal"]),
        runnable_starvation_keeps_woken_and_preempted_apart_and_finds_no_others: |it| it.finds_only("runnable_starvation", &[("starved", 30.0), ("starved (preempted)", 25.0)]),
        uninstrumented_cpu_does_not_count_nested_slices_twice: |it| it.finds("uninstrumented_cpu", "blind", 100.0, "30%"),
        uninstrumented_cpu_does_not_take_sleep_for_coverage: |it| it.finds("uninstrumented_cpu", "napper", 61.0, "2%"),
        uninstrumented_cpu_passes_over_a_well_traced_thread: |it| it.passes_over("uninstrumented_cpu", &["traced"]),
    }
    false => {
        a_lock_chain_is_walked_to_its_root: |it| says(&it.anr.verdict.summary.plain(), "behind indexer, which is in a database call"),
        idle_and_runtime_threads_are_not_work: |it| same((it.anr.threads.total, it.anr.threads.idle), (12, 8)),
        a_loop_of_locks_is_a_deadlock_with_no_root:
            |_| altered("held by thread 22", "held by thread 1", |report| same((report.verdict.cause, report.chains[0].root.is_none()), (Cause::Deadlock, true))),
        a_holder_that_is_not_in_the_dump_is_no_root:
            |_| altered("tid=22 Native", "tid=77 Native\n\"gone\" tid=78 Native\n[[TRUNCATED]]", |report| same(report.chains[0].missing_holder(), Some(22))),
        a_report_pasted_on_one_line_has_the_same_cause: |it| altered("\n", " ", |report| same(&report.verdict.fingerprint, &it.anr.verdict.fingerprint)),
        a_minified_report_is_named_back_to_the_same_verdict: |it| same(&it.retraced.verdict.summary, &it.anr.verdict.summary),
        an_inlined_method_becomes_a_frame_again: |it| {
            let main = it.retraced.main.as_ref().ok_or("there is no main thread")?;
            let inlined: Vec<_> = main.stack.iter().filter(|view| view.is_inlined()).map(|view| view.frame.brief()).collect();
            same(inlined, vec!["InboxActivity.refreshBadge(InboxActivity.kt:17)".to_owned()])
        },
        another_builds_mapping_names_nothing_back: |_| {
            let report = report_on(demo::text("evidence/anr-minified.txt"), Some(&demo::text("evidence/mapping.txt").replace("5d1f", "0000")));
            same(report.ok().and_then(|report| report.retrace).map(|it| (it.frames, it.map_id.is_some())), Some((0, true)))
        },
        a_histogram_counts_instances_at_their_stated_size: |it| {
            let screens = it.heap.classes.iter().find(|class| &*class.class_name == "com.example.plume.ui.MessageActivity");
            same(screens.map(|it| (it.counts[2], it.bytes[2])), Some((14, 14 * 21)))
        },
        the_field_that_grows_at_every_step_is_the_first_suspect:
            |it| same(it.leaks.suspects.first().and_then(|first| Some(first.held.holder.as_ref()?.to_string())).as_deref(), Some("com.example.plume.sync.SyncEvents.listeners")),
        retained_bytes_include_registered_native_memory: |it| same(it.leaks.suspects.first().map(|first| first.retained_bytes / 14 / 1024), Some(1614)),
        a_jump_and_churn_rank_lower_and_weakly_held_objects_not_at_all:
            |it| same(it.leaks.suspects.iter().map(|it| it.shape).collect::<Vec<_>>(), vec![Shape::Steady, Shape::Jump, Shape::Churn]),
        a_dump_without_its_end_record_is_refused: |_| {
            let whole = demo::heap_dump(0);
            says(&count_dump(&whole[..whole.len() - 9]).err().map(|error| error.to_string()).unwrap_or_default(), "cut short")
        },
    }
}

/// The names that a scene's report calls damaged, out of those that were left open.
fn damage_in(bench: &Bench, scene: &str) -> Vec<&'static str> {
    let is_said =
        |name: &&str| bench.scene(scene).notes.iter().any(|it| it.plain().contains(&format!("{name} never closed")));
    ["onScroll", "bindApplication"].into_iter().filter(is_said).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::progress::Progress;
    use crate::trace::detectors::{self, Detector};
    use crate::trace::engine::Engine;

    fn bench(detectors: &[Detector]) -> Bench {
        Bench::new(&Engine::default(), detectors, &Progress::silent()).unwrap()
    }

    pub fn check(name: &str) {
        let claim = ALL.iter().find(|claim| claim.name == name).unwrap();
        assert_eq!((claim.check)(&bench(&detectors::ALL)), Ok(()));
    }

    #[test]
    fn a_broken_detector_fails_its_own_claims_and_no_others() {
        for at in 0..detectors::ALL.len() {
            let mut broken = detectors::ALL;
            broken[at].rule = |_, _| Vec::new();
            let bench = bench(&broken);
            let failed: Vec<_> =
                ALL.iter().filter(|claim| (claim.check)(&bench).is_err()).map(|claim| claim.name).collect();
            assert!(
                !failed.is_empty() && failed.iter().all(|name| name.starts_with(broken[at].id)),
                "{}: {failed:?}",
                broken[at].id
            );
        }
    }
}
