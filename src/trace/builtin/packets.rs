//! The first pass: where the ftrace bundles are, and everything outside them that says how to read them.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::clocks::{BOOTTIME, Clocks};
use super::event::{Event, EventKind, NO_CPU};
use super::fields::{self, config, ftrace_stats, interned_data, packet, service_event, system_info};
use super::ftrace::BundleSummary;
use super::head::Head;
use super::stored::{self, MOST_INFLATED, Span, Stored};
use super::track_events::TrackEvents;
use super::{OTHER_ENGINE, PACKET_TAG, unreadable};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::text::{Prose, listing, prose};
use crate::input::Seekable;
use crate::trace::model::{LATEST, Trace};
use crate::trace::wire::{Fields, Value, field, repeated};

const CHUNK: usize = 1 << 20;
/// Perfetto's own limit on a packet.
pub const LARGEST_PACKET: usize = 256 << 20;
/// Of what comes out of compressed packets: the bundles past this are inflated again when their turn comes.
const MOST_KEPT_BUNDLES: usize = 256 << 20;
/// And a trace that needs more than this for the rest is refused.
const MOST_KEPT: usize = 512 << 20;
/// Packets that hold something which a detector could have used.
const UNREAD: [(u32, &str); 4] = [
    (packet::HEAP_GRAPH, HEAP_GRAPH),
    (packet::PERF_SAMPLE, "callstack samples"),
    (packet::PROFILE_PACKET, "heap profiles"),
    (packet::ANDROID_LOG, "log lines"),
];

const HEAP_GRAPH: &str = "a Java heap graph";

/// Where a packet's bytes are. Adding an address in it to `base` gives an offset.
#[derive(Clone, Copy)]
struct Origin {
    base: u64,
    /// The compressed packet that the offset is into, if it is not into the file.
    packed: Option<Span>,
}

impl Origin {
    fn of(bytes: &[u8], offset: u64, packed: Option<Span>) -> Self {
        Self { base: offset.wrapping_sub(bytes.as_ptr() as u64), packed }
    }

    fn span(self, part: &[u8]) -> Span {
        Span { offset: self.base.wrapping_add(part.as_ptr() as u64), length: part.len() }
    }
}

pub struct Bundle {
    pub stored: Stored,
    pub first_time: i64,
    pub clock: u64,
    pub order: u32,
    /// Which table of kernel symbols was current.
    pub symbols: u32,
}

/// A packet that is applied in time order, among the ftrace events.
pub enum OrderedPacket {
    ProcessTree(Box<[u8]>),
    FrameEvent(Box<[u8]>),
    TrackDescriptor(Box<[u8]>),
}

#[derive(Clone, Copy, Default)]
pub struct Rules {
    /// Major and minor; the meaning of a state's upper bits depends on it.
    pub kernel: Option<(u32, u32)>,
    /// Ftrace events before this are of an earlier recording.
    pub started: i64,
    /// Before this, some CPU has no data yet.
    pub complete_from: i64,
}

#[derive(Default)]
pub struct Index {
    pub bundles: Vec<Bundle>,
    pub ordered_packets: Vec<OrderedPacket>,
    pub events: Vec<Event>,
    pub rules: Rules,
    /// By table and key.
    pub symbols: FxHashMap<(u32, u64), u16>,
    pub clocks: Clocks,
    table_of_sequence: FxHashMap<u64, u32>,
    track_events: TrackEvents,
    clock_of_event: Vec<u64>,
    /// For each CPU, the time from which its first bundle is complete, and that time's clock.
    valid_from: FxHashMap<u64, (i64, u64)>,
    packets: u32,
    latest: i64,
    inflated: usize,
    kept_bundles: usize,
    kept: usize,
    keeps_old_events: bool,
    has_lost_events: bool,
    is_cut: bool,
    damaged: usize,
    unread: BTreeSet<&'static str>,
}

impl Index {
    pub fn of(file: &Seekable, trace: &mut Trace, progress: &Progress) -> Result<Self> {
        let mut index = Self::default();
        let mut offset = 0;
        let mut chunk = Vec::new();
        let mut wanted = CHUNK;
        while offset < file.len() {
            progress.advance("Indexing the trace", offset, file.len())?;
            chunk.resize((file.len() - offset).min(wanted as u64) as usize, 0);
            file.read_at(&mut chunk, offset).map_err(unreadable)?;
            let mut fields = Fields(&chunk);
            for (_, packet) in fields.by_ref().filter(|(number, _)| *number == fields::trace::PACKET) {
                index.packet(packet.bytes(), Origin::of(&chunk, offset, None), trace)?;
            }
            let used = chunk.len() - fields.0.len();
            if used == 0
                && (offset + chunk.len() as u64 == file.len() || wanted > LARGEST_PACKET || chunk[0] != PACKET_TAG)
            {
                index.is_cut = true;
                break;
            }
            offset += used as u64;
            wanted = if used == 0 { wanted * 4 } else { CHUNK };
        }
        if index.track_events.has_unread {
            index.unread.insert("track events in Chrome's older form, or of no process");
        }
        index.put_on_one_clock();
        Ok(index)
    }

    pub fn has_heap_graph(&self) -> bool {
        self.unread.contains(HEAP_GRAPH)
    }

    fn packet(&mut self, packet: &[u8], origin: Origin, trace: &mut Trace) -> Result<()> {
        self.packets = self.packets.saturating_add(1);
        let head = Head::of(packet);
        let sequence = head.sequence;
        self.damaged += usize::from(head.is_damaged);
        if head.is_cleared || !self.table_of_sequence.contains_key(&sequence) {
            self.table_of_sequence.insert(sequence, self.packets);
        }
        let table = self.table_of_sequence[&sequence];
        if head.is_cleared {
            self.track_events.clear(sequence);
        }
        // These hold for their own packet too, wherever they stand in it.
        if let Some(defaults) = head.defaults {
            self.track_events.add_defaults(sequence, defaults);
        }
        if let Some(snapshot) = head.clock_snapshot {
            self.track_events.add_clocks(sequence, snapshot);
        }
        // A snapshot's own time is no step of the clock that it starts.
        let (time, clock) = match head.time.filter(|_| head.clock_snapshot.is_none()) {
            Some(time) => {
                let (time, clock) = self.track_events.time(sequence, time, head.clock);
                (Some(time), clock.unwrap_or(BOOTTIME))
            }
            None => (head.time, head.clock.unwrap_or(BOOTTIME)),
        };
        self.latest = self.latest.max(time.filter(|_| clock == BOOTTIME).unwrap_or(0));
        let mut track_event = None;
        for (number, value) in Fields(packet) {
            let body = value.bytes();
            if origin.packed.is_some() {
                self.count_kept(number, body)?;
            }
            match number {
                packet::FTRACE_EVENTS => self.bundle(body, origin, table),
                packet::PROCESS_TREE => self.keep(OrderedPacket::ProcessTree(body.into()), time, clock),
                packet::FRAME_TIMELINE_EVENT => self.keep(OrderedPacket::FrameEvent(body.into()), time, clock),
                packet::CLOCK_SNAPSHOT => self.clocks.add_snapshot(body),
                packet::INTERNED_DATA => {
                    self.add_symbols(body, table, trace);
                    self.track_events.add_names(sequence, body, &mut trace.names);
                }
                packet::TRACK_EVENT => track_event = Some(body),
                packet::THREAD_DESCRIPTOR => self.track_events.add_thread(sequence, body),
                packet::TRACK_DESCRIPTOR => {
                    self.track_events.add_track(body);
                    self.keep(OrderedPacket::TrackDescriptor(body.into()), None, BOOTTIME);
                }
                packet::TRACE_CONFIG => trace.categories.extend(categories(body)),
                packet::FTRACE_STATS => {
                    self.keeps_old_events |= field(body, ftrace_stats::PRESERVE_FTRACE_BUFFER).number() != 0;
                }
                packet::SYSTEM_INFO => {
                    self.rules.kernel = kernel_version(body).or(self.rules.kernel);
                    let level = field(body, system_info::ANDROID_SDK_VERSION).number() as u32;
                    trace.api_level = Some(level).filter(|&level| level != 0).or(trace.api_level);
                }
                packet::SERVICE_EVENT if field(body, service_event::TRACING_STARTED).number() != 0 => {
                    self.rules.started = time.unwrap_or(0);
                }
                packet::COMPRESSED_PACKETS if origin.packed.is_none() => {
                    self.inflate(body, origin.span(body), trace)?
                }
                _ => self.unread.extend(UNREAD.iter().find(|(known, _)| *known == number).map(|(_, name)| *name)),
            }
        }
        // After its packet's names. One whose names were overwritten in a ring buffer is passed over.
        if let Some((event, time)) =
            track_event.zip(time).filter(|_| !head.needs_its_sequence || self.track_events.is_whole(sequence))
            && let Some((tid, kind)) = self.track_events.event(sequence, event, &mut trace.names)
        {
            self.events.push(Event { time, order: self.packets, cpu: NO_CPU, tid: Some(tid), kind });
            self.clock_of_event.push(clock);
        }
        Ok(())
    }

    fn add_symbols(&mut self, interned: &[u8], table: u32, trace: &mut Trace) {
        for symbol in repeated(interned, interned_data::KERNEL_SYMBOLS) {
            let key = field(symbol.bytes(), interned_data::STRING_IID).number();
            let name = field(symbol.bytes(), interned_data::STRING_STR).text();
            self.symbols.insert((table, key), trace.function(&name));
        }
    }

    fn count_kept(&mut self, field: u32, body: &[u8]) -> Result<()> {
        self.kept += match field {
            packet::FTRACE_EVENTS => size_of::<Bundle>(),
            packet::TRACK_EVENT => size_of::<Event>(),
            packet::PROCESS_TREE | packet::FRAME_TIMELINE_EVENT | packet::CLOCK_SNAPSHOT | packet::TRACK_DESCRIPTOR => {
                body.len() + size_of::<Event>() + size_of::<OrderedPacket>()
            }
            _ => 0,
        };
        if self.kept > MOST_KEPT {
            return Err(Error::new(
                "its compressed packets take more than the limit of 512 MiB to index",
                OTHER_ENGINE,
            ));
        }
        Ok(())
    }

    fn inflate(&mut self, packed: &[u8], span: Span, trace: &mut Trace) -> Result<()> {
        let (inner, is_whole) = stored::inflate(packed);
        self.damaged += usize::from(!is_whole);
        self.inflated += inner.len();
        if inner.len() == LARGEST_PACKET || self.inflated > MOST_INFLATED {
            return Err(Error::new(
                "its compressed packets inflate past the limit of 256 MiB each or 8 GiB in all",
                OTHER_ENGINE,
            ));
        }
        for packet in repeated(&inner, fields::trace::PACKET) {
            self.packet(packet.bytes(), Origin::of(&inner, 0, Some(span)), trace)?;
        }
        Ok(())
    }

    fn bundle(&mut self, body: &[u8], origin: Origin, symbols: u32) {
        let Some(summary) = BundleSummary::of(body) else { return };
        self.has_lost_events |= summary.has_lost_events;
        if summary.has_driver_slices {
            self.unread.insert("kernel drivers' slices");
        }
        let clock = summary.clock;
        let first_time = summary.first_time;
        if let Some((time, boot)) = summary.readings {
            self.clocks.add_reading(clock, time, boot);
        }
        self.valid_from.entry(summary.cpu).or_insert((summary.valid_from, clock));
        self.latest = self.latest.max(self.clocks.on_boot_clock(clock, summary.last_time).unwrap_or(0));
        let stored = match origin.packed {
            None => Stored::InFile(origin.span(body)),
            Some(packet) if self.kept_bundles >= MOST_KEPT_BUNDLES => {
                Stored::Packed { packet, inside: origin.span(body) }
            }
            Some(_) => {
                self.kept_bundles += body.len();
                Stored::Inflated(body.into())
            }
        };
        self.bundles.push(Bundle { stored, first_time, clock, order: self.packets, symbols });
    }

    fn keep(&mut self, packet: OrderedPacket, time: Option<i64>, clock: u64) {
        self.events.push(Event {
            time: time.unwrap_or(self.latest),
            order: self.packets,
            cpu: 0,
            tid: None,
            kind: EventKind::Packet(self.ordered_packets.len() as u32),
        });
        self.clock_of_event.push(if time.is_some() { clock } else { BOOTTIME });
        self.ordered_packets.push(packet);
    }

    /// A snapshot can come after the packets that need it.
    fn put_on_one_clock(&mut self) {
        for (event, clock) in self.events.iter_mut().zip(&self.clock_of_event) {
            event.time = self.clocks.on_boot_clock(*clock, event.time).unwrap_or(-1);
        }
        for bundle in &mut self.bundles {
            let first_time = self.clocks.on_boot_clock(bundle.clock, bundle.first_time);
            if first_time.is_none() {
                self.unread.insert("kernel events on a clock that it never reads");
            }
            bundle.first_time = first_time.unwrap_or(i64::MAX);
        }
        let stated = self.valid_from.values().filter(|(time, _)| *time != 0);
        self.rules.complete_from =
            stated.filter_map(|&(time, clock)| self.clocks.on_boot_clock(clock, time)).max().unwrap_or(0);
        self.events.retain(|event| (0..LATEST).contains(&event.time));
        self.bundles.sort_by_key(|bundle| bundle.first_time);
        if self.keeps_old_events {
            self.rules.started = 0;
        }
    }

    pub fn caveats(&self) -> Vec<Prose> {
        let caveats = [
            (self.is_cut, "The trace is cut short or damaged. What came before that point was read.".into()),
            (self.damaged > 0, prose!("{} of its packets are damaged, and were read only in part.", self.damaged)),
            (
                self.has_lost_events,
                "The kernel lost events while recording, so times may be too short. Use a larger buffer.".into(),
            ),
            (
                !self.unread.is_empty(),
                prose!(
                    "The built-in engine did not read its {}. `--engine trace-processor` reads more.",
                    listing(&self.unread, 9)
                ),
            ),
        ];
        caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, caveat)| caveat).collect()
    }
}

fn categories(trace_config: &[u8]) -> impl Iterator<Item = String> {
    repeated(trace_config, config::DATA_SOURCES)
        .flat_map(|source| repeated(source.bytes(), config::DATA_SOURCE_CONFIG))
        .flat_map(|source| repeated(source.bytes(), config::FTRACE_CONFIG))
        .flat_map(|ftrace| repeated(ftrace.bytes(), config::ATRACE_CATEGORIES))
        .map(Value::text)
}

fn kernel_version(info: &[u8]) -> Option<(u32, u32)> {
    let release = field(field(info, system_info::UTSNAME).bytes(), system_info::UTSNAME_RELEASE).text();
    let mut numbers = release.split(|c: char| !c.is_ascii_digit()).map(str::parse);
    numbers.next()?.ok().zip(numbers.next()?.ok())
}
