//! Writes Perfetto traces as a device would, for the demo, the doctor and the tests. Times are in milliseconds.

pub mod messages;

use std::io::Write;
use std::ops::Range;

use messages::*;
use prost::Message;

/// The kernel's bits for how a thread leaves its CPU.
pub const SLEEPS: u32 = 1;
pub const BLOCKS: u32 = 2;
pub const PREEMPTED: u32 = 0x100;
pub const APP_DEADLINE_MISSED: u32 = 64;
pub const NO_JANK: u32 = 1;
pub const SYSTEM_SERVER: u32 = 1377;

/// When the device had been up for a thousand seconds.
const ORIGIN_NS: f64 = 1e12;

const PRESENT_ON_TIME: u32 = 1;
const INCREMENTAL_STATE_CLEARED: u32 = 1;

/// Each thread has a CPU to itself. A slice must be added before the slices inside it.
#[derive(Default)]
pub struct TraceBuilder {
    tree: Vec<u8>,
    /// A thread's place here is its CPU.
    threads: Vec<Thread>,
    /// Each with its order among the events at its time.
    events: Vec<(i64, Event)>,
    frames: Vec<Packet>,
    track_events: Vec<Packet>,
    symbols: Vec<InternedString>,
}

pub fn ns(ms: f64) -> u64 {
    (ORIGIN_NS + ms * 1e6).round() as u64
}

/// One packet, whose parts are written in this order and read as one message. Notes are kept under the demo's hashes,
/// so its bytes must not change.
pub fn packet(parts: &[Packet]) -> Vec<u8> {
    let sequence = Packet { trusted_packet_sequence_id: Some(1), ..Packet::default() };
    parts.iter().chain([&sequence]).flat_map(Packet::encode_to_vec).collect()
}

pub fn print(text: String) -> Event {
    Event { print: Some(Print { buf: Some(text + "\n") }), ..Event::default() }
}

fn switch(from: (&str, u32), state: u32, to: (&str, u32)) -> Event {
    let switch = SchedSwitch {
        prev_comm: Some(from.0.to_owned()),
        prev_pid: Some(from.1),
        prev_state: Some(state),
        next_comm: Some(to.0.to_owned()),
        next_pid: Some(to.1),
    };
    Event { sched_switch: Some(switch), ..Event::default() }
}

fn sent(transaction: BinderTransaction) -> Event {
    Event { binder_transaction: Some(transaction), ..Event::default() }
}

fn received(id: u64) -> Event {
    Event { binder_transaction_received: Some(BinderReceived { debug_id: Some(id) }), ..Event::default() }
}

impl TraceBuilder {
    pub fn new() -> Self {
        let mut builder = Self::default();
        builder.process(SYSTEM_SERVER, "system_server");
        builder
    }

    pub fn process(&mut self, pid: u32, name: &str) -> &mut Self {
        let process = Process { pid: Some(pid), ppid: Some(1), cmdline: Some(name.to_owned()) };
        self.tree.extend(ProcessTree { processes: vec![process], threads: Vec::new() }.encode_to_vec());
        self.thread(pid, pid, &name[name.len().saturating_sub(15)..])
    }

    pub fn thread(&mut self, tid: u32, pid: u32, name: &str) -> &mut Self {
        let thread = Thread { tid: Some(tid), name: Some(name.to_owned()), tgid: Some(pid) };
        self.tree.extend(ProcessTree { processes: Vec::new(), threads: vec![thread.clone()] }.encode_to_vec());
        self.threads.push(thread);
        self
    }

    fn cpu_of(&self, tid: u32) -> usize {
        self.threads.iter().position(|thread| thread.tid() == tid).unwrap_or_default()
    }

    fn about(&self, tid: u32) -> &Thread {
        &self.threads[self.cpu_of(tid)]
    }

    fn begin(&mut self, ms: f64, tid: u32, event: Event) -> &mut Self {
        self.events.push((self.events.len() as i64, Event { timestamp: Some(ns(ms)), pid: Some(tid), ..event }));
        self
    }

    /// Endings come before whatever begins at the same time, and the innermost first.
    fn end(&mut self, ms: f64, tid: u32, event: Event) -> &mut Self {
        self.events.push((-(self.events.len() as i64), Event { timestamp: Some(ns(ms)), pid: Some(tid), ..event }));
        self
    }

    /// An atrace marker, in which `{}` stands for the thread's process.
    pub fn marker(&mut self, tid: u32, ms: f64, text: &str) -> &mut Self {
        let text = text.replacen("{}", &self.about(tid).tgid().to_string(), 1);
        self.begin(ms, tid, print(text))
    }

    /// One that ends at infinity is left open.
    pub fn slice(&mut self, tid: u32, during: Range<f64>, name: &str) -> &mut Self {
        self.marker(tid, during.start, &format!("B|{{}}|{name}"));
        if during.end.is_finite() {
            self.end(during.end, tid, print(format!("E|{}", self.about(tid).tgid())));
        }
        self
    }

    pub fn run(&mut self, tid: u32, during: Range<f64>, then: u32) -> &mut Self {
        const IDLE: (&str, u32) = ("swapper", 0);
        let name = self.about(tid).name().to_owned();
        self.begin(during.start, tid, switch(IDLE, 0, (&name, tid)));
        self.end(during.end, tid, switch((&name, tid), then, IDLE))
    }

    pub fn wake(&mut self, tid: u32, ms: f64, by: u32) -> &mut Self {
        let waking = SchedWaking { comm: self.about(tid).name.clone(), pid: Some(tid) };
        self.begin(ms, by, Event { sched_waking: Some(waking), ..Event::default() })
    }

    /// Says why a thread that [`BLOCKS`] did so, and wakes it.
    pub fn unblock(&mut self, tid: u32, ms: f64, is_disk: bool, function: &str) -> &mut Self {
        let key = Some(self.symbols.len() as u64 + 1);
        self.symbols.push(InternedString { iid: key, str: Some(function.to_owned()) });
        let reason = BlockedReason { pid: Some(tid), caller: key, io_wait: Some(is_disk) };
        self.begin(ms, SYSTEM_SERVER, Event { sched_blocked_reason: Some(reason), ..Event::default() });
        self.wake(tid, ms, SYSTEM_SERVER)
    }

    /// A call to system_server's main thread. A one-way call is only received during that time.
    pub fn binder(&mut self, tid: u32, during: Range<f64>, is_one_way: bool) -> &mut Self {
        let margin = (during.end - during.start) / 10.0;
        let id = self.call(tid, during.start, is_one_way);
        self.begin(during.start + margin, SYSTEM_SERVER, received(id));
        if is_one_way {
            return self;
        }
        self.reply(id, SYSTEM_SERVER, tid, during.end - margin..during.end)
    }

    /// A call that this thread of system_server's picks up at once.
    pub fn served(&mut self, tid: u32, during: Range<f64>, server: u32) -> &mut Self {
        let id = self.call(tid, during.start, false);
        self.begin(during.start + 0.5, server, received(id));
        self.reply(id, server, tid, during.end - 0.5..during.end)
    }

    /// A call to system_server that no thread picks up.
    pub fn unserved(&mut self, tid: u32, ms: f64) -> &mut Self {
        self.call(tid, ms, false);
        self
    }

    fn call(&mut self, tid: u32, ms: f64, is_one_way: bool) -> u64 {
        let id = 2 * self.events.len() as u64;
        let call = BinderTransaction {
            debug_id: Some(id),
            to_proc: Some(SYSTEM_SERVER),
            flags: Some(is_one_way.into()),
            ..BinderTransaction::default()
        };
        self.begin(ms, tid, sent(call));
        id
    }

    fn reply(&mut self, call: u64, server: u32, client: u32, on_its_way: Range<f64>) -> &mut Self {
        let reply = BinderTransaction {
            debug_id: Some(call + 1),
            to_thread: Some(client),
            reply: Some(true),
            ..BinderTransaction::default()
        };
        self.begin(on_its_way.start, server, sent(reply));
        self.end(on_its_way.end, client, received(call + 1))
    }

    /// A slice as the Perfetto SDK writes one.
    pub fn track_event(&mut self, tid: u32, during: Range<f64>, name: &str) -> &mut Self {
        const SLICE_BEGIN: u32 = 1;
        const SLICE_END: u32 = 2;
        let uuid = Some(tid.into());
        let thread = Some(ThreadDescriptor { pid: self.about(tid).tgid, tid: Some(tid) });
        self.track_events
            .push(Packet { track_descriptor: Some(TrackDescriptor { uuid, thread }), ..Packet::default() });
        for (ms, kind, name) in [(during.start, SLICE_BEGIN, Some(name.to_owned())), (during.end, SLICE_END, None)] {
            let track_event = Some(TrackEvent { kind: Some(kind), track_uuid: uuid, name });
            self.track_events.push(Packet { timestamp: Some(ns(ms)), track_event, ..Packet::default() });
        }
        self
    }

    /// ART's two nested slices. Methods are written `a.B.run(B.kt:1)`, and the outer slice has ART's own thread number.
    pub fn contention(
        &mut self,
        waiter: u32,
        during: Range<f64>,
        owner: u32,
        [held_at, blocked_at]: [&str; 2],
    ) -> &mut Self {
        let [held_at, blocked_at] =
            [held_at, blocked_at].map(|method| format!("void {}", method.replacen('(', "()(", 1)));
        let outer = format!(
            "monitor contention with owner {} (17) at {held_at} waiters=0 blocking from {blocked_at}",
            self.about(owner).name()
        );
        self.slice(waiter, during.clone(), &outer).slice(
            waiter,
            during,
            &format!("Lock contention on a monitor lock (owner tid: {owner})"),
        )
    }

    /// `who` is `process pid`, or only the process as older releases write it.
    pub fn anr(&mut self, ms: f64, who: &str, error_id: &str, subject: &str) -> &mut Self {
        self.marker(SYSTEM_SERVER, ms, &format!("C|{{}}|ErrorId:{who}#{error_id}|1"));
        self.marker(SYSTEM_SERVER, ms, &format!("C|{{}}|Subject(for ErrorId {error_id}):{subject}|1"))
    }

    /// The number that the next frame will have.
    pub fn next_frame(&self) -> u64 {
        self.frames.len() as u64 + 1
    }

    /// A frame that was given 16 ms.
    pub fn frame(&mut self, pid: u32, during: Range<f64>, jank: u32) -> &mut Self {
        let token = self.next_frame();
        let expected = SurfaceFrameStart {
            cookie: Some(token),
            token: Some(token),
            display_frame_token: Some(token + 1_000_000),
            pid: Some(pid),
            layer_name: Some("layer".to_owned()),
            ..SurfaceFrameStart::default()
        };
        let actual = SurfaceFrameStart {
            cookie: Some(token + 1),
            present_type: Some(PRESENT_ON_TIME),
            jank_type: Some(jank),
            ..expected.clone()
        };
        let empty = FrameTimelineEvent::default;
        let end = |cookie| FrameTimelineEvent { frame_end: Some(FrameEnd { cookie: Some(cookie) }), ..empty() };
        let events = [
            (during.start, FrameTimelineEvent { expected_surface_frame_start: Some(expected), ..empty() }),
            (during.start + 16.0, end(token)),
            (during.start, FrameTimelineEvent { actual_surface_frame_start: Some(actual), ..empty() }),
            (during.end, end(token + 1)),
        ];
        for (ms, event) in events {
            self.frames.push(Packet {
                timestamp: Some(ns(ms)),
                frame_timeline_event: Some(event),
                ..Packet::default()
            });
        }
        self
    }

    /// As when process_stats was not recorded.
    #[cfg(test)]
    pub fn without_processes(self) -> Self {
        Self { tree: Vec::new(), ..self }
    }

    pub fn finish(mut self, is_compressed: bool) -> Vec<u8> {
        self.events.sort_by_key(|(order, event)| (event.timestamp, *order));
        let mut packets = self.opening_packets();
        // A bundle for each run of one thread's events keeps ties in order, for both engines.
        for run in self.events.chunk_by(|(_, a), (_, b)| a.pid == b.pid) {
            let cpu = Some(self.cpu_of(run[0].1.pid()) as u32);
            let bundle =
                Bundle { cpu, event: run.iter().map(|(_, event)| event.clone()).collect(), ..Bundle::default() };
            packets.push(packet(&[Packet { ftrace_events: Some(bundle), ..Packet::default() }]));
        }
        packets.extend(self.frames.into_iter().chain(self.track_events).map(|it| packet(&[it])));
        let plain = Trace { packet: packets }.encode_to_vec();
        if !is_compressed {
            return plain;
        }
        let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        let compressed_packets = packer.write_all(&plain).and_then(|()| packer.finish()).ok();
        Trace { packet: vec![Packet { compressed_packets, ..Packet::default() }.encode_to_vec()] }.encode_to_vec()
    }

    /// The config, the kernel, the processes and the kernel's symbols.
    fn opening_packets(&self) -> Vec<Vec<u8>> {
        let atrace_categories = ["am", "dalvik", "binder_driver", "view"].map(str::to_owned).into();
        let ftrace = DataSourceConfig {
            name: Some("linux.ftrace".to_owned()),
            ftrace_config: Some(FtraceConfig { atrace_categories }),
        };
        let config = TraceConfig { data_sources: Some(DataSource { config: Some(ftrace) }) };
        let kernel = Utsname { sysname: Some("Linux".to_owned()), release: Some("5.15.0".to_owned()) };
        let first = self.events.first().map_or(ns(0.0), |(_, event)| event.timestamp().min(ns(0.0)));
        let symbols = InternedData { kernel_symbols: self.symbols.clone() };
        let empty = Packet::default;
        vec![
            packet(&[Packet { trace_config: Some(config), ..empty() }]),
            packet(&[Packet { system_info: Some(SystemInfo { utsname: Some(kernel) }), ..empty() }]),
            packet(&[
                Packet { timestamp: Some(first), ..empty() },
                Packet { process_tree: Some(self.tree.clone()), ..empty() },
            ]),
            packet(&[
                Packet { sequence_flags: Some(INCREMENTAL_STATE_CLEARED), ..empty() },
                Packet { interned_data: Some(symbols), ..empty() },
            ]),
        ]
    }
}
