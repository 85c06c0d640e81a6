//! The built-in engine: Android's protobuf traces, read by the rules of Perfetto's own.
//!
//! One pass finds the ftrace bundles and their first times. They are then decoded in that order, a batch at a time, and
//! an event is applied once no later batch can precede it. That is a full sort, with only a window of it in memory.

mod atrace;
mod clocks;
mod event;
mod fields;
mod frames;
mod ftrace;
mod head;
mod packets;
mod processes;
mod stored;
mod track_events;
mod tracker;

use event::{Event, EventKind, NO_CPU};
use packets::Index;
use stored::Fetcher;
use tracker::Tracker;

use super::model::Trace;
use super::repair;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::input::{self, Kind, Seekable, leak_trace};

const BATCH_BYTES: usize = 1 << 20;
/// The first byte of each packet: its field, with a length to follow.
const PACKET_TAG: u8 = (fields::trace::PACKET as u8) << 3 | 2;
const OTHER_ENGINE: &str = "`--engine trace-processor` reads more formats.";

pub fn read(file: &Seekable, progress: &Progress) -> Result<Trace> {
    let head = file.head(16 << 10).map_err(unreadable)?;
    match Kind::of(&head) {
        _ if head.is_empty() => return Err(Error::new("the file is empty", "Record the trace again.")),
        Kind::Trace if head[0] == PACKET_TAG => {}
        Kind::Heap | Kind::Mapping | Kind::Meminfo => return Err(Kind::of(&head).unexpected("a trace")),
        _ => {
            let other =
                || Error::new("this is no protobuf trace, which is all that the built-in engine reads", OTHER_ENGINE);
            return Err(leak_trace::recognise(&input::decode(&head)).unwrap_or_else(other));
        }
    }
    let mut tracker = Tracker::default();
    let mut index = Index::of(file, &mut tracker.trace, progress)?;
    tracker.rules = index.rules;
    let mut packets = std::mem::take(&mut index.events);
    packets.sort_by_key(|event| std::cmp::Reverse(event.key()));
    let mut window = Vec::new();
    let mut fetcher = Fetcher::default();
    let mut done = 0;
    while done < index.bundles.len() || !packets.is_empty() {
        progress.advance("Reading the trace", done as u64, index.bundles.len() as u64)?;
        let mut decoded = 0;
        // A window that cannot be emptied yet is left to double before it is sorted again.
        let enough = BATCH_BYTES.max(window.len() * 16);
        while let Some(bundle) = index.bundles.get(done).filter(|_| decoded < enough) {
            let bytes = fetcher.bytes(&bundle.stored, file)?;
            ftrace::decode(bytes, bundle, &index, &mut tracker.trace, &mut window);
            decoded += bytes.len();
            done += 1;
        }
        let horizon = index.bundles.get(done).map_or(i64::MAX, |next| next.first_time);
        window.extend(std::iter::from_fn(|| packets.pop_if(|event| event.time < horizon)));
        window.sort_by_key(Event::key);
        for event in window.drain(..window.partition_point(|event| event.time < horizon)) {
            match event.kind {
                EventKind::Packet(packet) => tracker.packet(event.time, &index.ordered_packets[packet as usize]),
                _ if event.cpu == NO_CPU => tracker.on_thread(event.time, event.tid.unwrap_or(0), event.kind),
                _ => tracker.ftrace(&event),
            }
        }
    }
    let mut trace = tracker.finish();
    repair::finish(&mut trace);
    trace.caveats.extend(index.caveats());
    if trace.is_empty() && index.has_heap_graph() {
        return Err(is_a_heap_graph());
    }
    if trace.is_empty() {
        return Err(Error::new(
            "it holds no scheduling, slices or frames, which is what the built-in engine reads",
            OTHER_ENGINE,
        ));
    }
    Ok(trace)
}

/// The error for a trace that is passed as a heap dump because it has Perfetto's graph of the Java heap.
pub fn heap_graph_in(file: &Seekable, progress: &Progress) -> Option<Error> {
    Index::of(file, &mut Trace::default(), progress).ok()?.has_heap_graph().then(is_a_heap_graph)
}

fn is_a_heap_graph() -> Error {
    Error::new(
        "this is a Perfetto heap graph, which has no field values, so nothing in it can be judged alive or gone",
        "Take an hprof with `adb shell am dumpheap PACKAGE /data/local/tmp/1.hprof` for `defrost leaks`. To see the \
         graph's retained sizes, open it in ui.perfetto.dev, or run `defrost query` on `heap_graph_object`.",
    )
}

fn unreadable(error: std::io::Error) -> Error {
    Error::new(format!("cannot be read: {error}"), "Check the file, or copy it again.")
}
