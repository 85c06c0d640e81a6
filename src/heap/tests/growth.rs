//! What grows over a series, and which of it is a leak.

use Value::{Bool, Int, Long};

use super::*;
use crate::heap::leaks::suspects::Nature;

const STEADY: [u32; 3] = [100, 200, 300];

fn rows(heap: &mut HeapBuilder, count: u32) -> Vec<Value> {
    let row = |_| {
        let photo = heap.bytes(2000);
        heap.object("com.app.Row", &[("photo", photo)])
    };
    (0..count).map(row).collect()
}

fn list_of_rows(heap: &mut HeapBuilder, count: u32) -> Value {
    let rows = rows(heap, count);
    heap.list(&rows)
}

fn series(numbers: &[u32], build: impl Fn(&mut HeapBuilder, u32)) -> Vec<Suspect> {
    ranked(&holdings(&dumps(numbers, build), &[]).unwrap())
}

fn nature(numbers: &[u32], make: impl Fn(&mut HeapBuilder, u32) -> Value) -> Option<Nature> {
    let found = series(numbers, |heap, number| {
        let held = make(heap, number);
        heap.set_static("com.app.Repo.held", held);
    });
    found.first().map(|suspect| suspect.nature)
}

#[test]
fn only_growth_that_goes_on_is_a_leak() {
    let cases: [(&[u32], _); 7] = [
        (&STEADY, Some(Nature::Growth)),
        (&[200, 200, 400], Some(Nature::Growth)),
        (&[0, 0, 400], Some(Nature::Undecided)),
        (&[100, 200], Some(Nature::Undecided)),
        (&[100, 400, 410], Some(Nature::WarmUp)),
        (&[100, 400, 100], Some(Nature::Churn)),
        (&[100, 100, 100], None),
    ];
    for (counts, expected) in cases {
        assert_eq!(nature(counts, list_of_rows), expected, "{counts:?}");
    }
}

#[test]
fn a_cache_is_no_leak_while_it_is_within_a_real_limit() {
    let cache = |most: u32| {
        nature(&STEADY, |heap, count| {
            let map = list_of_rows(heap, count);
            heap.object("android.util.LruCache", &[("map", map), ("size", Int(count)), ("maxSize", Int(most))])
        })
    };
    assert!(matches!(cache(1000), Some(Nature::Bounded(bound)) if (bound.size, bound.most) == (Some(300), 1000)));
    assert_eq!([cache(i32::MAX as u32), cache(50)], [Some(Nature::Growth); 2]);
}

#[test]
fn references_are_a_leak_only_once_they_are_cleared() {
    let references = |is_cleared: bool| {
        nature(&STEADY, |heap, count| {
            let all: Vec<_> =
                rows(heap, count).into_iter().map(|row| heap.weak(if is_cleared { NULL } else { row })).collect();
            heap.list(&all)
        })
    };
    assert_eq!([true, false].map(references), [Some(Nature::DeadReferences), None]);
}

#[test]
fn a_buffer_grows_by_its_count_though_its_array_stays() {
    let buffer = nature(&[100_000, 200_000, 300_000], |heap, count| {
        let array = heap.bytes(500_000);
        heap.object("java.io.ByteArrayOutputStream", &[("buf", array), ("count", Int(count))])
    });
    assert_eq!(buffer, Some(Nature::Growth));
}

#[test]
fn a_linked_list_is_blamed_on_its_head_with_all_its_nodes() {
    let found = series(&STEADY, |heap, count| {
        let tail = heap.object("com.app.Node", &[("next", NULL)]);
        let head = (1..count).fold(tail, |next, _| heap.object("com.app.Node", &[("next", next)]));
        let outbox = heap.object("com.app.Outbox", &[("head", head), ("tail", tail)]);
        heap.set_static("com.app.Outbox.INSTANCE", outbox);
    });
    assert_eq!((blamed(&found), &found[0].counts), (vec!["Outbox.head: Node".to_owned()], &vec![100, 200, 300]));
    assert!(found[0].holders.others.is_empty());
}

#[test]
fn a_thread_local_is_named_after_the_field_of_its_key() {
    let found = series(&STEADY, |heap, count| {
        let key = heap.object("java.lang.ThreadLocal", &[]);
        heap.set_static("com.app.Tracing.SPANS", key);
        let value = [("value", list_of_rows(heap, count))];
        let entry = heap.derived(&[
            ("java.lang.ThreadLocal$ThreadLocalMap$Entry", &value),
            ("java.lang.ref.Reference", &[("referent", key)]),
        ]);
        let table = heap.array(&[entry]);
        let map = heap.object("java.lang.ThreadLocal$ThreadLocalMap", &[("table", table)]);
        thread(heap, 1, "main", map);
    });
    assert_eq!(
        (blamed(&found), found[0].route.thread.as_deref()),
        (vec!["Tracing.SPANS: Row".to_owned()], Some("main"))
    );
}

#[test]
fn messages_in_mains_queue_are_blamed_on_the_field_of_their_handler() {
    let found = series(&STEADY, |heap, count| {
        let handler = heap.object("android.os.Handler", &[]);
        heap.set_static("com.app.Poller.HANDLER", handler);
        let first = rows(heap, count).into_iter().fold(NULL, |next, row| {
            let task = heap.object("com.app.Poller$$ExternalSyntheticLambda0", &[("f$0", row)]);
            let fields = [("next", next), ("target", handler), ("callback", task), ("what", Int(0)), ("when", Long(9))];
            heap.object("android.os.Message", &fields)
        });
        let queue = heap.object("android.os.MessageQueue", &[("mMessages", first), ("mQuitting", Bool(false))]);
        heap.set_static("android.os.Looper.sMainQueue", queue);
    });
    assert_eq!(blamed(&found), ["Poller.HANDLER: Row"]);
}

#[test]
fn threads_that_pile_up_are_a_leak_unless_their_pool_is_bounded() {
    let named = |name: &str| {
        let found = series(&[3, 6, 9], |heap, count| {
            for number in 0..count {
                thread(heap, number, &format!("{name}{number}"), NULL);
            }
        });
        blamed(&found.into_iter().filter(|it| it.nature == Nature::Threads).collect::<Vec<_>>())
    };
    assert_eq!([named("upload-"), named("DefaultDispatcher-worker-")], [vec!["upload-#: Thread"], vec![]]);
}

#[test]
fn a_finalizer_queue_that_grows_is_blamed_on_the_finalize_that_runs() {
    let found = series(&STEADY, |heap, count| {
        for row in rows(heap, count) {
            heap.object("java.lang.ref.FinalizerReference", &[("zombie", row)]);
        }
        let stuck = heap.object("com.app.Socket", &[]);
        let daemon = heap.object("java.lang.Daemons$FinalizerDaemon", &[("finalizingObject", stuck)]);
        heap.set_static("java.lang.Daemons$FinalizerDaemon.INSTANCE", daemon);
    });
    assert_eq!((blamed(&found), found[0].nature), (vec!["Socket.finalize: Row".to_owned()], Nature::FinalizerQueue));
}

#[test]
fn lists_that_grow_inside_a_few_more_owners_are_blamed_themselves() {
    let found = series(&[1, 2, 3], |heap, step| {
        let room = |_| {
            let messages = list_of_rows(heap, 10 * step);
            heap.object("com.app.Room", &[("messages", messages)])
        };
        let rooms: Vec<_> = (0..10 + step).map(room).collect();
        let rooms = heap.list(&rooms);
        heap.set_static("com.app.Repo.rooms", rooms);
    });
    assert_eq!(blamed(&found), ["Room.messages: Row"]);
}

#[test]
fn what_the_app_put_there_is_named_in_a_bare_array_and_behind_a_wrapper_that_shares_it() {
    let found = series(&STEADY, |heap, count| {
        let rows = rows(heap, count);
        let wrappers: Vec<_> = rows.iter().map(|&row| heap.object("com.app.Entry", &[("row", row)])).collect();
        let wrappers = heap.array(&wrappers);
        heap.set_static("com.app.Index.entries", wrappers);
        let far = (0..3).fold(heap.list(&rows), |inner, _| heap.list(&[inner]));
        heap.set_static("com.app.Repo.rows", far);
    });
    assert_eq!((blamed(&found), found[0].holders.frees), (vec!["Index.entries: Row".to_owned()], Some(0)));
    assert_eq!(found[0].holders.others[0].route.holder.as_ref().unwrap().short(), "Repo.rows");
}

#[test]
fn a_destroyed_screen_outranks_growth_and_a_few_steady_bytes_come_last() {
    let found = series(&[1, 2, 3], |heap, step| {
        let times: Vec<_> = (0..step).map(|_| heap.object("java.lang.Long", &[("value", Long(1))])).collect();
        let held = [heap.list(&times), list_of_rows(heap, 100 * step), screen(heap, true)];
        for (field, object) in ["com.app.A.times", "com.app.B.rows", "com.app.C.last"].into_iter().zip(held) {
            heap.set_static(field, object);
        }
    });
    assert_eq!(blamed(&found), ["C.last: Screen", "B.rows: Row", "A.times: Long"]);
}

#[test]
fn screens_on_the_back_stack_and_the_pictures_of_a_dump_are_no_leak() {
    let found = series(&[1, 2, 3], |heap, count| {
        let screens: Vec<_> = (0..count).map(|_| screen(heap, false)).collect();
        let screens = heap.list(&screens);
        heap.set_static("android.app.ActivityThread.sActivities", screens);
        let pictures = heap.bytes(1_000_000 * count);
        heap.set_static("android.graphics.Bitmap.dumpData", pictures);
    });
    assert_eq!(found.iter().map(|suspect| suspect.nature).collect::<Vec<_>>(), [Nature::InUse]);
}

#[test]
fn class_loaders_that_pile_up_are_blamed_on_their_list() {
    let found = series(&[1000, 2000, 3000], |heap, count| {
        let loaders: Vec<_> = (0..count).map(|_| heap.object("java.lang.ClassLoader", &[])).collect();
        let list = heap.list(&loaders);
        heap.set_static("com.app.Repo.plugins", list);
    });
    assert_eq!(found[0].route.holder.as_ref().unwrap().short(), "Repo.plugins");
}

#[test]
fn an_instance_with_no_fields_retains_its_class_and_leads_to_its_statics() {
    let found = series(&STEADY, |heap, count| {
        let plugin = heap.object("com.app.Plugin", &[]);
        let rows = list_of_rows(heap, count);
        heap.let_unload("com.app.Plugin");
        heap.set_static("com.app.Plugin.rows", rows);
        heap.set_static("com.app.Repo.plugin", plugin);
    });
    assert_eq!(blamed(&found), ["Plugin.rows: Row"]);
    let holdings = one_dump(|heap| {
        let plugin = heap.object("com.app.Plugin", &[]);
        let bytes = heap.bytes(100_000);
        heap.let_unload("com.app.Plugin");
        heap.set_static("com.app.Plugin.bytes", bytes);
        let list = heap.list(&[plugin]);
        heap.set_static("com.app.Repo.plugins", list);
    });
    let (bytes, _) = holdings.paths.indexed().find(|(_, path)| &*path.class == "byte[]").unwrap();
    let retained: Vec<_> =
        holdings.paths.descent(bytes).map(|path| (&*path.class, path.last().retained >= 100_000)).collect();
    assert!(
        retained.contains(&("java.util.ArrayList", true)) && retained.contains(&("com.app.Plugin", true)),
        "{retained:?}"
    );
}
