//! The messages of Perfetto's `protos/perfetto/trace/` that the synthetic traces use.

use prost::Message;

/// Each packet is already encoded, as [`super::packet`] gives it.
#[derive(Clone, PartialEq, Message)]
pub struct Trace {
    #[prost(bytes, repeated, tag = "1")]
    pub packet: Vec<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Packet {
    #[prost(message, optional, tag = "1")]
    pub ftrace_events: Option<Bundle>,
    /// Encoded [`ProcessTree`]s, which read as one.
    #[prost(bytes, optional, tag = "2")]
    pub process_tree: Option<Vec<u8>>,
    #[prost(message, optional, tag = "6")]
    pub clock_snapshot: Option<ClockSnapshot>,
    #[prost(uint64, optional, tag = "8")]
    pub timestamp: Option<u64>,
    #[prost(uint32, optional, tag = "10")]
    pub trusted_packet_sequence_id: Option<u32>,
    #[prost(message, optional, tag = "11")]
    pub track_event: Option<TrackEvent>,
    #[prost(message, optional, tag = "12")]
    pub interned_data: Option<InternedData>,
    #[prost(uint32, optional, tag = "13")]
    pub sequence_flags: Option<u32>,
    #[prost(message, optional, tag = "33")]
    pub trace_config: Option<TraceConfig>,
    #[prost(message, optional, tag = "45")]
    pub system_info: Option<SystemInfo>,
    #[prost(bytes, optional, tag = "50")]
    pub compressed_packets: Option<Vec<u8>>,
    #[prost(message, optional, tag = "60")]
    pub track_descriptor: Option<TrackDescriptor>,
    #[prost(message, optional, tag = "76")]
    pub frame_timeline_event: Option<FrameTimelineEvent>,
}

#[derive(Clone, PartialEq, Message)]
pub struct TrackEvent {
    #[prost(uint32, optional, tag = "9")]
    pub kind: Option<u32>,
    #[prost(uint64, optional, tag = "11")]
    pub track_uuid: Option<u64>,
    #[prost(string, optional, tag = "23")]
    pub name: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct TrackDescriptor {
    #[prost(uint64, optional, tag = "1")]
    pub uuid: Option<u64>,
    #[prost(message, optional, tag = "4")]
    pub thread: Option<ThreadDescriptor>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ThreadDescriptor {
    #[prost(uint32, optional, tag = "1")]
    pub pid: Option<u32>,
    #[prost(uint32, optional, tag = "2")]
    pub tid: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ProcessTree {
    #[prost(message, repeated, tag = "1")]
    pub processes: Vec<Process>,
    #[prost(message, repeated, tag = "2")]
    pub threads: Vec<Thread>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Process {
    #[prost(uint32, optional, tag = "1")]
    pub pid: Option<u32>,
    #[prost(uint32, optional, tag = "2")]
    pub ppid: Option<u32>,
    #[prost(string, optional, tag = "3")]
    pub cmdline: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Thread {
    #[prost(uint32, optional, tag = "1")]
    pub tid: Option<u32>,
    #[prost(string, optional, tag = "2")]
    pub name: Option<String>,
    #[prost(uint32, optional, tag = "3")]
    pub tgid: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ClockSnapshot {
    #[prost(message, repeated, tag = "1")]
    pub clocks: Vec<Clock>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Clock {
    #[prost(uint32, optional, tag = "1")]
    pub clock_id: Option<u32>,
    #[prost(uint64, optional, tag = "2")]
    pub timestamp: Option<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct InternedData {
    #[prost(message, repeated, tag = "26")]
    pub kernel_symbols: Vec<InternedString>,
}

#[derive(Clone, PartialEq, Message)]
pub struct InternedString {
    #[prost(uint64, optional, tag = "1")]
    pub iid: Option<u64>,
    #[prost(string, optional, tag = "2")]
    pub str: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct TraceConfig {
    #[prost(message, optional, tag = "2")]
    pub data_sources: Option<DataSource>,
}

#[derive(Clone, PartialEq, Message)]
pub struct DataSource {
    #[prost(message, optional, tag = "1")]
    pub config: Option<DataSourceConfig>,
}

#[derive(Clone, PartialEq, Message)]
pub struct DataSourceConfig {
    #[prost(string, optional, tag = "1")]
    pub name: Option<String>,
    #[prost(message, optional, tag = "100")]
    pub ftrace_config: Option<FtraceConfig>,
}

#[derive(Clone, PartialEq, Message)]
pub struct FtraceConfig {
    #[prost(string, repeated, tag = "2")]
    pub atrace_categories: Vec<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct SystemInfo {
    #[prost(message, optional, tag = "1")]
    pub utsname: Option<Utsname>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Utsname {
    #[prost(string, optional, tag = "1")]
    pub sysname: Option<String>,
    #[prost(string, optional, tag = "3")]
    pub release: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Bundle {
    #[prost(uint32, optional, tag = "1")]
    pub cpu: Option<u32>,
    #[prost(message, repeated, tag = "2")]
    pub event: Vec<Event>,
    #[prost(uint32, optional, tag = "5")]
    pub ftrace_clock: Option<u32>,
    #[prost(uint64, optional, tag = "6")]
    pub ftrace_timestamp: Option<u64>,
    #[prost(uint64, optional, tag = "7")]
    pub boot_timestamp: Option<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Event {
    #[prost(uint64, optional, tag = "1")]
    pub timestamp: Option<u64>,
    #[prost(uint32, optional, tag = "2")]
    pub pid: Option<u32>,
    #[prost(message, optional, tag = "3")]
    pub print: Option<Print>,
    #[prost(message, optional, tag = "4")]
    pub sched_switch: Option<SchedSwitch>,
    #[prost(message, optional, tag = "18")]
    pub sched_blocked_reason: Option<BlockedReason>,
    #[prost(message, optional, tag = "20")]
    pub sched_waking: Option<SchedWaking>,
    #[prost(message, optional, tag = "50")]
    pub binder_transaction: Option<BinderTransaction>,
    #[prost(message, optional, tag = "51")]
    pub binder_transaction_received: Option<BinderReceived>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Print {
    #[prost(string, optional, tag = "2")]
    pub buf: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct SchedSwitch {
    #[prost(string, optional, tag = "1")]
    pub prev_comm: Option<String>,
    #[prost(uint32, optional, tag = "2")]
    pub prev_pid: Option<u32>,
    #[prost(uint32, optional, tag = "4")]
    pub prev_state: Option<u32>,
    #[prost(string, optional, tag = "5")]
    pub next_comm: Option<String>,
    #[prost(uint32, optional, tag = "6")]
    pub next_pid: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct BlockedReason {
    #[prost(uint32, optional, tag = "1")]
    pub pid: Option<u32>,
    #[prost(uint64, optional, tag = "2")]
    pub caller: Option<u64>,
    #[prost(bool, optional, tag = "3")]
    pub io_wait: Option<bool>,
}

#[derive(Clone, PartialEq, Message)]
pub struct SchedWaking {
    #[prost(string, optional, tag = "1")]
    pub comm: Option<String>,
    #[prost(uint32, optional, tag = "2")]
    pub pid: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct BinderTransaction {
    #[prost(uint64, optional, tag = "1")]
    pub debug_id: Option<u64>,
    #[prost(uint32, optional, tag = "3")]
    pub to_proc: Option<u32>,
    #[prost(uint32, optional, tag = "4")]
    pub to_thread: Option<u32>,
    #[prost(bool, optional, tag = "5")]
    pub reply: Option<bool>,
    #[prost(uint32, optional, tag = "7")]
    pub flags: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct BinderReceived {
    #[prost(uint64, optional, tag = "1")]
    pub debug_id: Option<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct FrameTimelineEvent {
    #[prost(message, optional, tag = "3")]
    pub expected_surface_frame_start: Option<SurfaceFrameStart>,
    #[prost(message, optional, tag = "4")]
    pub actual_surface_frame_start: Option<SurfaceFrameStart>,
    #[prost(message, optional, tag = "5")]
    pub frame_end: Option<FrameEnd>,
}

#[derive(Clone, PartialEq, Message)]
pub struct SurfaceFrameStart {
    #[prost(uint64, optional, tag = "1")]
    pub cookie: Option<u64>,
    #[prost(uint64, optional, tag = "2")]
    pub token: Option<u64>,
    #[prost(uint64, optional, tag = "3")]
    pub display_frame_token: Option<u64>,
    #[prost(uint32, optional, tag = "4")]
    pub pid: Option<u32>,
    #[prost(string, optional, tag = "5")]
    pub layer_name: Option<String>,
    #[prost(uint32, optional, tag = "6")]
    pub present_type: Option<u32>,
    #[prost(uint32, optional, tag = "9")]
    pub jank_type: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct FrameEnd {
    #[prost(uint64, optional, tag = "1")]
    pub cookie: Option<u64>,
}
