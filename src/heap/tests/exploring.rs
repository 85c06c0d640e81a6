//! Objects' values, searches, classes' retained sizes and bitmaps.

use Value::{Int, Long};

use super::*;
use crate::heap::explore::list::{ObjectList, Selection};
use crate::heap::explore::view::ObjectView;
use crate::heap::explore::{Picture, bitmaps};
use crate::heap::hprof::Type;

fn values(holdings: &Holdings, selection: Selection) -> Vec<String> {
    let lines = ObjectList::of(holdings, &selection, 100, &Progress::silent()).unwrap().lines;
    lines.iter().map(|line| line.value.as_ref().map_or("", |value| value.as_str()).to_owned()).collect()
}

#[test]
fn an_object_shows_the_value_that_it_is_known_by() {
    let holdings = one_dump(|heap| {
        let name = constant(heap, "RESUMED");
        let list = heap.list(&[name, name]);
        heap.object("java.util.Collections$SynchronizedList", &[("c", list)]);
        heap.object("java.lang.Integer", &[("value", Int(-7i32 as u32))]);
        heap.weak(list);
        thread(heap, 1, "sync", NULL);
        screen(heap, true);
    });
    let cases = [
        ("java.lang.Enum", "RESUMED"),
        ("ArrayList", "size 2"),
        ("SynchronizedList", "size 2"),
        ("Integer", "-7"),
        ("WeakReference", "to ArrayList"),
        ("Thread", "sync"),
        ("android.app.Activity", "destroyed Activity: mDestroyed is true"),
    ];
    for (class, value) in cases {
        assert_eq!(values(&holdings, Selection::Class(class.into())), [value]);
    }
}

#[test]
fn text_is_found_in_each_layout_of_a_string_and_only_inside_its_window() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let found = |offset: u32, wanted: &str| {
        let holdings = one_dump(|heap| {
            let shared = heap.filled(Type::Char, &wide("secret, née 钥匙"));
            heap.object("java.lang.String", &[("value", shared), ("offset", Int(offset)), ("count", Int(6))]);
        });
        values(&holdings, Selection::Text(wanted.to_owned()))
    };
    assert_eq!([found(0, "secret"), found(8, "secret"), found(8, "e 钥")], [vec!["secret"], vec![], vec!["née 钥匙"]]);
    let compact = one_dump(|heap| {
        heap.string("a token here");
        heap.filled(Type::Byte, b"a token that is no string");
    });
    assert_eq!(values(&compact, Selection::Text("token".to_owned())), ["a token here"]);
}

#[test]
fn referrers_are_strong_or_not_and_a_class_retains_nested_instances_once() {
    let holdings = one_dump(|heap| {
        let photo = heap.bytes(1000);
        let inner = heap.object("com.app.Box", &[("content", photo)]);
        let outer = heap.object("com.app.Box", &[("content", inner)]);
        let weak = heap.weak(photo);
        heap.set_static("com.app.Shelf.box", outer);
        heap.set_static("com.app.Shelf.weak", weak);
    });
    let view = ObjectView::of(&holdings, crate::heap::graph::ObjectIx(0)).unwrap();
    let referrers: Vec<_> = view.referrers.iter().map(|it| (it.reference.short(), it.is_strong)).collect();
    assert_eq!(referrers, [("Box.content".to_owned(), true), ("Reference.referent".to_owned(), false)]);
    holdings.measure_classes().unwrap();
    assert_eq!(holdings.class_retained().unwrap()["com.app.Box"], 1024);
}

#[test]
fn bitmaps_with_the_same_pixels_are_copies_whether_in_the_heap_or_dumped_beside_it() {
    let colours = [[255, 0, 0, 255], [255, 0, 0, 255], [0, 0, 255, 255]];
    for is_dumped in [false, true] {
        let holdings = one_dump(|heap| {
            let (mut all, mut pngs) = (Vec::new(), Vec::new());
            for (colour, address) in colours.iter().zip(1u64..) {
                let pixels = colour.repeat(2);
                pngs.push(heap.filled(Type::Byte, &Picture::of_buffer(2, 1, &pixels).unwrap().png().unwrap()));
                let buffer = if is_dumped { NULL } else { heap.filled(Type::Byte, &pixels) };
                let fields =
                    [("mWidth", Int(2)), ("mHeight", Int(1)), ("mBuffer", buffer), ("mNativePtr", Long(address))];
                all.push(heap.object(bitmaps::BITMAP, &fields));
                heap.native(all[all.len() - 1], 8);
            }
            let natives = heap.filled(Type::Long, &[1u64, 2, 3].map(u64::to_be_bytes).concat());
            let fields = [("count", Int(3)), ("natives", natives), ("buffers", heap.array(&pngs))];
            let data = heap.object("android.graphics.Bitmap$DumpData", &fields);
            heap.set_static("android.graphics.Bitmap.dumpData", if is_dumped { data } else { NULL });
            let all = heap.list(&all);
            heap.set_static("com.app.Icons.all", all);
        });
        let all = bitmaps::all(&holdings);
        assert_eq!(all.iter().map(|it| it.duplicate_of).collect::<Vec<_>>(), [None, Some(all[0].id), None]);
        assert_eq!((all[0].bytes, all[0].holder.as_ref().unwrap().short()), (8, "Icons.all".to_owned()));
        assert_eq!(bitmaps::picture(&holdings.last, all[2].object).unwrap().pixel(1, 0), colours[2]);
    }
}
