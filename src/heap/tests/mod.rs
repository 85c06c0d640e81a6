//! Tests of the whole heap layer, on dumps that are built here.

mod exploring;
mod gone;
mod graph;
mod growth;
mod reading;

use super::android::known::Ignored;
use super::holdings::Holdings;
use super::hprof::Hprof;
use super::hprof::tag::heap as tag;
use super::inspected::Reading;
use super::leaks::suspects::{self, Suspect};
use super::synthetic::{HeapBuilder, NULL, Value};
use crate::base::error::Result;
use crate::base::progress::Progress;

fn open(bytes: Vec<u8>) -> Result<Hprof> {
    Hprof::read("dump".to_owned(), bytes.into())
}

fn holdings(dumps: &[Vec<u8>], ignored: &[&str]) -> Result<Holdings> {
    let ignored = Ignored(ignored.iter().map(|entry| (*entry).to_owned()).collect());
    let reading = Reading { mapping: None, ignored: &ignored, progress: &Progress::silent() };
    Holdings::of(None, dumps, |bytes| open(bytes.clone()), reading)
}

/// One dump for each number, which `build` is given.
fn dumps(numbers: &[u32], build: impl Fn(&mut HeapBuilder, u32)) -> Vec<Vec<u8>> {
    let dump = |(index, &number): (u32, &u32)| {
        let mut heap = HeapBuilder::at(0x1000 + 0x10_0000 * index);
        build(&mut heap, number);
        heap.finish(1)
    };
    (0..).zip(numbers).map(dump).collect()
}

fn one_dump(build: impl Fn(&mut HeapBuilder)) -> Holdings {
    holdings(&dumps(&[0], |heap, _| build(heap)), &[]).unwrap()
}

fn ranked(holdings: &Holdings) -> Vec<Suspect> {
    suspects::rank(holdings).suspects
}

fn leaks(holdings: &Holdings) -> Vec<Suspect> {
    ranked(holdings).into_iter().filter(|suspect| suspect.nature.is_a_leak()).collect()
}

/// `Class.field: Class`, for each.
fn blamed(suspects: &[Suspect]) -> Vec<String> {
    let line = |suspect: &Suspect| {
        let holder = suspect.route.holder.as_ref().map_or("nobody".to_owned(), |holder| holder.short());
        format!("{holder}: {}", crate::code::names::simple(&suspect.route.end().class))
    };
    suspects.iter().map(line).collect()
}

fn screen(heap: &mut HeapBuilder, is_destroyed: bool) -> Value {
    let photo = heap.bytes(50_000);
    heap.activity("com.app.Screen", &[("photo", photo)], is_destroyed)
}

/// An anonymous class of a destroyed Activity's.
fn callback(heap: &mut HeapBuilder) -> Value {
    let screen = screen(heap, true);
    heap.object("com.app.Screen$1", &[("this$0", screen)])
}

/// A running one.
fn thread(heap: &mut HeapBuilder, serial: u32, name: &str, locals: Value) -> Value {
    let name = heap.string(name);
    let thread = heap.object("java.lang.Thread", &[("name", name), ("threadLocals", locals), ("target", NULL)]);
    heap.root(tag::ROOT_THREAD_OBJECT, thread, &[serial, u32::MAX]);
    thread
}

fn constant(heap: &mut HeapBuilder, name: &str) -> Value {
    let name = heap.string(name);
    heap.derived(&[("com.app.State", &[]), ("java.lang.Enum", &[("name", name)])])
}
