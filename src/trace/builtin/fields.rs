//! The protobuf fields that are read in place. Each module names its file under Perfetto's `protos/perfetto/`, and a
//! field of a nested or neighbouring message starts with that message's name.

/// `trace/trace.proto`
pub mod trace {
    pub const PACKET: u32 = 1;
}

/// `trace/trace_packet.proto`
pub mod packet {
    pub const FTRACE_EVENTS: u32 = 1;
    pub const PROCESS_TREE: u32 = 2;
    pub const CLOCK_SNAPSHOT: u32 = 6;
    pub const TIMESTAMP: u32 = 8;
    pub const TRUSTED_PACKET_SEQUENCE_ID: u32 = 10;
    pub const TRACK_EVENT: u32 = 11;
    pub const INTERNED_DATA: u32 = 12;
    pub const SEQUENCE_FLAGS: u32 = 13;
    pub const TRACE_CONFIG: u32 = 33;
    pub const FTRACE_STATS: u32 = 34;
    pub const PROFILE_PACKET: u32 = 37;
    pub const ANDROID_LOG: u32 = 39;
    pub const INCREMENTAL_STATE_CLEARED: u32 = 41;
    pub const THREAD_DESCRIPTOR: u32 = 44;
    pub const SYSTEM_INFO: u32 = 45;
    pub const COMPRESSED_PACKETS: u32 = 50;
    pub const HEAP_GRAPH: u32 = 56;
    pub const TIMESTAMP_CLOCK_ID: u32 = 58;
    pub const TRACE_PACKET_DEFAULTS: u32 = 59;
    pub const TRACK_DESCRIPTOR: u32 = 60;
    pub const PERF_SAMPLE: u32 = 66;
    pub const SERVICE_EVENT: u32 = 69;
    pub const FRAME_TIMELINE_EVENT: u32 = 76;
}

/// `trace/clock_snapshot.proto`
pub mod clock_snapshot {
    pub const CLOCKS: u32 = 1;
    pub const CLOCK_ID: u32 = 1;
    pub const CLOCK_TIMESTAMP: u32 = 2;
    pub const CLOCK_IS_INCREMENTAL: u32 = 3;
    pub const CLOCK_UNIT_MULTIPLIER_NS: u32 = 4;
}

/// `trace/interned_data/interned_data.proto`
pub mod interned_data {
    pub const EVENT_NAMES: u32 = 2;
    pub const KERNEL_SYMBOLS: u32 = 26;
    pub const STRING_IID: u32 = 1;
    pub const STRING_STR: u32 = 2;
}

/// `config/trace_config.proto`, `data_source_config.proto` and `ftrace/ftrace_config.proto`
pub mod config {
    pub const DATA_SOURCES: u32 = 2;
    pub const DATA_SOURCE_CONFIG: u32 = 1;
    pub const FTRACE_CONFIG: u32 = 100;
    pub const ATRACE_CATEGORIES: u32 = 2;
}

/// `trace/ftrace/ftrace_stats.proto`
pub mod ftrace_stats {
    pub const PRESERVE_FTRACE_BUFFER: u32 = 8;
}

/// `trace/perfetto/tracing_service_event.proto`
pub mod service_event {
    pub const TRACING_STARTED: u32 = 2;
}

/// `common/system_info.proto`
pub mod system_info {
    pub const UTSNAME: u32 = 1;
    pub const UTSNAME_RELEASE: u32 = 3;
    pub const ANDROID_SDK_VERSION: u32 = 5;
}

/// `trace/ps/process_tree.proto`
pub mod process_tree {
    pub const PROCESSES: u32 = 1;
    pub const PROCESS_PID: u32 = 1;
    pub const PROCESS_PPID: u32 = 2;
    pub const PROCESS_CMDLINE: u32 = 3;
    pub const THREADS: u32 = 2;
    pub const THREAD_TID: u32 = 1;
    pub const THREAD_NAME: u32 = 2;
    pub const THREAD_TGID: u32 = 3;
}

/// `trace/ftrace/ftrace_event_bundle.proto`
pub mod bundle {
    pub const CPU: u32 = 1;
    pub const EVENT: u32 = 2;
    pub const LOST_EVENTS: u32 = 3;
    pub const COMPACT_SCHED: u32 = 4;
    pub const FTRACE_CLOCK: u32 = 5;
    pub const FTRACE_TIMESTAMP: u32 = 6;
    pub const BOOT_TIMESTAMP: u32 = 7;
    pub const LAST_READ_EVENT_TIMESTAMP: u32 = 9;
    pub const PREVIOUS_BUNDLE_END_TIMESTAMP: u32 = 10;
}

/// `trace/ftrace/ftrace_event_bundle.proto`
pub mod compact_sched {
    pub const SWITCH_TIMESTAMP: u32 = 1;
    pub const SWITCH_PREV_STATE: u32 = 2;
    pub const SWITCH_NEXT_PID: u32 = 3;
    pub const INTERN_TABLE: u32 = 5;
    pub const SWITCH_NEXT_COMM_INDEX: u32 = 6;
    pub const WAKING_TIMESTAMP: u32 = 7;
    pub const WAKING_PID: u32 = 8;
    pub const WAKING_COMM_INDEX: u32 = 11;
}

/// `trace/ftrace/ftrace_event.proto`
pub mod event {
    pub const TIMESTAMP: u32 = 1;
    pub const PID: u32 = 2;
    pub const PRINT: u32 = 3;
    pub const SCHED_SWITCH: u32 = 4;
    pub const SCHED_BLOCKED_REASON: u32 = 18;
    pub const SCHED_WAKING: u32 = 20;
    pub const BINDER_TRANSACTION: u32 = 50;
    pub const BINDER_TRANSACTION_RECEIVED: u32 = 51;
    pub const BINDER_LOCK: u32 = 53;
    pub const BINDER_LOCKED: u32 = 54;
    pub const BINDER_UNLOCK: u32 = 55;
    pub const TRACING_MARK_WRITE: u32 = 80;
    pub const TASK_NEWTASK: u32 = 235;
    pub const TASK_RENAME: u32 = 236;
    pub const SCHED_PROCESS_FREE: u32 = 240;
    pub const ZERO: u32 = 331;
    pub const SDE_TRACING_MARK_WRITE: u32 = 333;
    pub const DPU_TRACING_MARK_WRITE: u32 = 348;
    pub const G2D_TRACING_MARK_WRITE: u32 = 349;
    pub const MALI_TRACING_MARK_WRITE: u32 = 350;
    pub const LWIS_TRACING_MARK_WRITE: u32 = 467;
    pub const SAMSUNG_TRACING_MARK_WRITE: u32 = 484;
    pub const BINDER_RETURN: u32 = 486;
}

/// `trace/ftrace/ftrace.proto`
pub mod print {
    pub const BUF: u32 = 2;
}

/// `trace/ftrace/sched.proto`
pub mod sched {
    pub const SWITCH_PREV_COMM: u32 = 1;
    pub const SWITCH_PREV_PID: u32 = 2;
    pub const SWITCH_PREV_STATE: u32 = 4;
    pub const SWITCH_NEXT_COMM: u32 = 5;
    pub const SWITCH_NEXT_PID: u32 = 6;
    pub const BLOCKED_REASON_PID: u32 = 1;
    pub const BLOCKED_REASON_CALLER: u32 = 2;
    pub const BLOCKED_REASON_IO_WAIT: u32 = 3;
    pub const WAKING_COMM: u32 = 1;
    pub const WAKING_PID: u32 = 2;
    pub const PROCESS_FREE_PID: u32 = 2;
}

/// `trace/ftrace/binder.proto`
pub mod binder {
    pub const TRANSACTION_DEBUG_ID: u32 = 1;
    pub const TRANSACTION_TO_PROC: u32 = 3;
    pub const TRANSACTION_REPLY: u32 = 5;
    pub const TRANSACTION_FLAGS: u32 = 7;
    pub const RECEIVED_DEBUG_ID: u32 = 1;
    pub const RETURN_CMD: u32 = 1;
}

/// `trace/ftrace/task.proto`
pub mod task {
    pub const NEWTASK_PID: u32 = 1;
    pub const NEWTASK_COMM: u32 = 2;
    pub const NEWTASK_CLONE_FLAGS: u32 = 3;
    pub const RENAME_PID: u32 = 1;
    pub const RENAME_NEWCOMM: u32 = 3;
}

/// `trace/android/frame_timeline_event.proto`
pub mod frame_timeline {
    pub const EXPECTED_DISPLAY_FRAME_START: u32 = 1;
    pub const ACTUAL_DISPLAY_FRAME_START: u32 = 2;
    pub const EXPECTED_SURFACE_FRAME_START: u32 = 3;
    pub const ACTUAL_SURFACE_FRAME_START: u32 = 4;
    pub const FRAME_END: u32 = 5;
    pub const FRAME_COOKIE: u32 = 1;
    pub const FRAME_TOKEN: u32 = 2;
    pub const DISPLAY_FRAME_PID: u32 = 3;
    pub const SURFACE_FRAME_PID: u32 = 4;
    pub const SURFACE_FRAME_PRESENT_TYPE: u32 = 6;
    pub const SURFACE_FRAME_JANK_TYPE: u32 = 9;
}

/// `trace/track_event/track_event.proto` and `trace/trace_packet_defaults.proto`
pub mod track_event {
    pub const TYPE: u32 = 9;
    pub const NAME_IID: u32 = 10;
    pub const TRACK_UUID: u32 = 11;
    pub const NAME: u32 = 23;
    pub const DEFAULTS_TRACK_EVENT: u32 = 11;
    pub const DEFAULTS_TRACK_UUID: u32 = 11;
    pub const DEFAULTS_TIMESTAMP_CLOCK_ID: u32 = 58;
}

/// `trace/track_event/track_descriptor.proto`, `thread_descriptor.proto` and `process_descriptor.proto`
pub mod track_descriptor {
    pub const UUID: u32 = 1;
    pub const PROCESS: u32 = 3;
    pub const THREAD: u32 = 4;
    pub const PARENT_UUID: u32 = 5;
    pub const PROCESS_PID: u32 = 1;
    pub const PROCESS_NAME: u32 = 6;
    pub const THREAD_PID: u32 = 1;
    pub const THREAD_TID: u32 = 2;
    pub const THREAD_NAME: u32 = 5;
}
