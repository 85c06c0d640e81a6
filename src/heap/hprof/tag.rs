//! The tags of hprof's records, from HotSpot's `heapDumper.cpp` and ART's `runtime/hprof/hprof.cc`.

pub const STRING: u8 = 0x01;
pub const LOAD_CLASS: u8 = 0x02;
pub const STACK_FRAME: u8 = 0x04;
pub const STACK_TRACE: u8 = 0x05;
pub const HEAP_DUMP: u8 = 0x0c;
pub const HEAP_DUMP_SEGMENT: u8 = 0x1c;
pub const HEAP_DUMP_END: u8 = 0x2c;

const UNLOAD_CLASS: u8 = 0x03;
const ALLOC_SITES: u8 = 0x06;
const HEAP_SUMMARY: u8 = 0x07;
const START_THREAD: u8 = 0x0a;
const END_THREAD: u8 = 0x0b;
const CPU_SAMPLES: u8 = 0x0d;
const CONTROL_SETTINGS: u8 = 0x0e;
const ART_CLOCK: u8 = 0xa0;

/// Known, and of no use to us.
pub const PASSED_OVER: [u8; 8] =
    [UNLOAD_CLASS, ALLOC_SITES, HEAP_SUMMARY, START_THREAD, END_THREAD, CPU_SAMPLES, CONTROL_SETTINGS, ART_CLOCK];

/// The records inside a heap dump or one of its segments.
pub mod heap {
    pub const ROOT_JNI_GLOBAL: u8 = 0x01;
    pub const ROOT_JNI_LOCAL: u8 = 0x02;
    pub const ROOT_JAVA_FRAME: u8 = 0x03;
    pub const ROOT_NATIVE_STACK: u8 = 0x04;
    pub const ROOT_STICKY_CLASS: u8 = 0x05;
    pub const ROOT_THREAD_BLOCK: u8 = 0x06;
    pub const ROOT_MONITOR_USED: u8 = 0x07;
    pub const ROOT_THREAD_OBJECT: u8 = 0x08;
    pub const ROOT_UNKNOWN: u8 = 0xff;
    pub const CLASS_DUMP: u8 = 0x20;
    pub const INSTANCE_DUMP: u8 = 0x21;
    pub const OBJECT_ARRAY_DUMP: u8 = 0x22;
    pub const PRIMITIVE_ARRAY_DUMP: u8 = 0x23;
    // The rest are Android's own.
    pub const ROOT_INTERNED_STRING: u8 = 0x89;
    pub const ROOT_FINALIZING: u8 = 0x8a;
    pub const ROOT_DEBUGGER: u8 = 0x8b;
    pub const ROOT_REFERENCE_CLEANUP: u8 = 0x8c;
    pub const ROOT_VM_INTERNAL: u8 = 0x8d;
    pub const ROOT_JNI_MONITOR: u8 = 0x8e;
    pub const UNREACHABLE: u8 = 0x90;
    pub const PRIMITIVE_ARRAY_NODATA_DUMP: u8 = 0xc3;
    pub const HEAP_DUMP_INFO: u8 = 0xfe;
}
