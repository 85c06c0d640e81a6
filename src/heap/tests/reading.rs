//! Properties of the whole heap reader.

use proptest::prelude::*;

use super::{holdings, open};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::testing::seeded;
use crate::heap::android::known::Ignored;
use crate::heap::explore::list::{ObjectList, Selection};
use crate::heap::explore::view::ObjectView;
use crate::heap::graph::ObjectIx;
use crate::heap::histogram::Histogram;
use crate::heap::hprof::Hprof;
use crate::heap::inspected::{InspectedHeap, Reading};
use crate::heap::leaks::suspects;
use crate::heap::meminfo::{self, MemoryPart};
use crate::heap::synthetic::{HeapBuilder, NULL, Value};
use crate::input::Seekable;

fn sample() -> Vec<u8> {
    let mut heap = HeapBuilder::at(0xa000_0000);
    heap.enter_space("app");
    let text = heap.string("hello");
    let pixels = heap.bytes(64);
    let screen = heap.activity("a.Screen", &[("text", text), ("pixels", pixels), ("size", Value::Long(7))], true);
    heap.native(screen, 1000);
    let weak = heap.weak(pixels);
    let strong = heap.list(&[screen, text]);
    heap.set_static("a.Cache.weak", weak);
    heap.set_static("a.Cache.strong", strong);
    heap.finish(1)
}

/// Everything that can be done with a dump. Returns the objects that the histogram and the graph each saw.
fn read_whole(bytes: Vec<u8>) -> Result<(u64, u64)> {
    let progress = Progress::silent();
    let counted =
        Histogram::of(&open(bytes.clone())?, None, None, &progress)?.classes.values().map(|it| it.count).sum();
    let holdings = holdings(&[bytes.clone(), bytes], &[])?;
    holdings.measure_classes()?;
    for suspect in suspects::rank(&holdings).suspects {
        assert!(!suspect.route.short().is_empty());
    }
    for selection in [Selection::Bitmaps, Selection::Search("e".to_owned())] {
        ObjectList::of(&holdings, &selection, 10, &progress)?;
    }
    for object in holdings.last.graph.objects.all() {
        ObjectView::of(&holdings, object)?;
    }
    Ok((counted, holdings.last.graph.objects.tags.len() as u64))
}

#[test]
fn a_dump_cut_anywhere_is_an_error_and_never_a_smaller_heap() {
    let bytes = sample();
    assert_eq!(read_whole(bytes.clone()).unwrap(), (21, 21));
    for length in 0..bytes.len() {
        assert!(open(bytes[..length].to_vec()).is_err(), "{length}");
    }
}

#[test]
fn an_unknown_tag_is_an_error_with_its_offset() {
    let mut bytes = sample();
    let at = bytes.windows(5).position(|record| record == b"\xfe\0\0\0A").unwrap();
    bytes[at] = 0x77;
    assert!(read_whole(bytes).unwrap_err().to_string().starts_with(&format!("dump: unknown tag 0x77 at offset {at}.")));
}

#[test]
fn hotspots_names_and_ids_and_an_array_above_4_gib_are_read() {
    use std::io::{Seek, SeekFrom, Write};
    let record = |tag: u8, length: u32| [&[tag, 0, 0, 0, 0][..], &length.to_be_bytes()].concat();
    let id = |id: u64| id.to_be_bytes();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let class = [&[0x20][..], &id(1 << 40), &[0; 62]].concat();
    let array = [&[0x22][..], &id(8), &[0, 0, 0, 0, 0, 0, 0, 1], &id(1 << 40), &id(0)].concat();
    let stripped = [&[0xc3][..], &id(16), &[0; 4], &(1u32 << 30).to_be_bytes(), &[11]].concat();
    let large = [&[0x23][..], &id(24), &[0; 4], &(3u32 << 30).to_be_bytes(), &[8]].concat();
    let heap = [class, array, stripped, large].concat();
    let names = [
        record(1, 16),
        id(5).into(),
        b"[[La/Bc;".into(),
        record(2, 24),
        vec![0; 4],
        id(1 << 40).into(),
        vec![0; 4],
        id(5).into(),
    ];
    file.write_all(
        &[
            &b"JAVA PROFILE 1.0.2\0\0\0\0\x08"[..],
            &id(0),
            &names.concat(),
            &record(0x0c, heap.len() as u32 + (3 << 30)),
            &heap,
        ]
        .concat(),
    )
    .unwrap();
    // The contents are a hole in the file, and take no room.
    let end = file.seek(SeekFrom::Current(3 << 30)).unwrap();
    file.as_file().set_len(end).unwrap();
    let dump = Hprof::read(String::new(), Seekable::open(file.path(), &Progress::silent()).unwrap()).unwrap();
    let histogram = Histogram::of(&dump, None, None, &Progress::silent()).unwrap();
    assert_eq!(["a.Bc[][]", "long[]", "byte[]"].map(|class| histogram.classes[class].bytes), [8, 8 << 30, 3 << 30]);
    let reading = Reading { mapping: None, ignored: &Ignored::default(), progress: &Progress::silent() };
    let (heap, _) = InspectedHeap::of(dump, reading).unwrap();
    assert_eq!(heap.graph.objects.size(ObjectIx(2)), 8 << 30);
}

#[test]
fn an_array_has_the_header_that_its_class_states() {
    let mut heap = HeapBuilder::default();
    heap.set_header("byte[]", 12);
    heap.set_header("java.lang.Object[]", 12);
    let arrays = [heap.bytes(4), heap.bytes(4)];
    let all = heap.array(&arrays);
    heap.set_static("a.Holder.all", all);
    let bytes = heap.finish(1);
    let histogram = Histogram::of(&open(bytes.clone()).unwrap(), None, None, &Progress::silent()).unwrap();
    assert_eq!(["byte[]", "java.lang.Object[]"].map(|class| histogram.classes[class].bytes), [32, 20]);
    assert_eq!(holdings(&[bytes], &[]).unwrap().last.dominators.retained(ObjectIx(2)), 52);
}

#[test]
fn a_cleaner_that_has_run_holds_no_native_memory() {
    let native_bytes = |has_run: bool| {
        let mut heap = HeapBuilder::default();
        let owner = heap.object("a.Buffer", &[]);
        let registry = heap.object("libcore.util.NativeAllocationRegistry", &[("size", Value::Long(500))]);
        let thunk = heap.object("libcore.util.NativeAllocationRegistry$CleanerThunk", &[("this$0", registry)]);
        let mut cleaner = |next, owner| {
            let inherited = [("referent", owner), ("next", NULL)];
            heap.derived(&[
                ("sun.misc.Cleaner", &[("next", next), ("thunk", thunk)]),
                ("java.lang.ref.Reference", &inherited),
            ])
        };
        let Value::Ref(first) = cleaner(NULL, NULL) else { unreachable!() };
        cleaner(if has_run { Value::Ref(first + 16) } else { NULL }, owner);
        holdings(&[heap.finish(1)], &[]).unwrap().totals().native_bytes
    };
    assert_eq!([false, true].map(native_bytes), [500, 0]);
}

#[test]
fn swapped_memory_counts_for_its_heap_and_meminfo_counts_screens() {
    let reading = |resident: u32, swapped: u32, activities: u32| {
        format!(
            "** MEMINFO in pid 1 [a.b] **
                   Pss  Private  Private  SwapPss
                 Total    Dirty    Clean    Dirty
                ------   ------   ------   ------
  Native Heap    {resident}    {resident}        0   {swapped}
  Dalvik Heap    20000    20000        0        0
        TOTAL   {}   1    0   {swapped}

 Objects
               Views:      340         ViewRootImpl:        1
         AppContexts:        5           Activities:        {activities}
            WebViews:        9",
            resident + swapped + 20000
        )
    };
    let as_pasted = |text: &str| text.lines().map(str::trim_start).collect::<Vec<_>>().join("\n");
    for form in [str::to_owned, as_pasted] {
        let [first, last] =
            [reading(60000, 0, 1), reading(61000, 180_000, 4)].map(|it| meminfo::parse(&form(&it)).remove(0));
        let growth = first.growth_until(&last).unwrap();
        assert_eq!((growth.part, growth.gain_kb), (MemoryPart::NativeHeap, 181_000));
        assert_eq!([last.activities, last.views], [Some(4), Some(340)]);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_mutated_dump_gives_an_error_or_two_readers_that_agree(edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), Just(0xff), Just(0)]), 1..6)) {
        let mut bytes = sample();
        for (at, byte) in &edits {
            *at.get_mut(&mut bytes) = *byte;
        }
        if let Ok((counted, linked)) = read_whole(bytes) {
            prop_assert_eq!(counted, linked);
        }
    }

    #[test]
    fn damage_to_a_meminfo_changes_no_figure_outside_it(start: prop::sample::Index, length in 0..300usize, noise in "[ \n\\[\\]0-9:é-]{0,30}") {
        let whole = include_str!("../../../fixtures/demo/evidence/meminfo.txt");
        let start = start.index(whole.len());
        let end = whole.len().min(start + length);
        let mut text = whole.to_owned();
        text.replace_range(start..end, &noise);
        let figures = |text: &str| {
            let info = meminfo::parse(text).into_iter().next()?;
            Some([info.java_heap_kb, info.native_heap_kb, info.graphics_kb, info.total_pss_kb])
        };
        let found = figures(&text);
        // The four figures are the App Summary's, whatever happened to the table above it.
        if end <= whole.find("App Summary").unwrap() {
            prop_assert_eq!(found, figures(whole));
        }
        prop_assert!(found.is_none_or(|[java, _, _, total]| java.or(total).is_some()));
    }
}
