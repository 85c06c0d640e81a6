//! What one thread was doing.

mod signs;

use std::fmt;

use serde::{Serialize, Serializer};
pub use signs::{of, with_frame};

use super::Cause;
use crate::anr::idle::Rest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    BinderCall,
    DnsLookup,
    Network,
    Socket,
    DatabaseConnection,
    DatabaseCall,
    LoadingCode,
    PreferencesWrite,
    PreferencesLoad,
    FileAccess,
    KernelWait,
    Rendering,
    GarbageCollection,
    ClassInitialisation,
    ConcurrentLock,
    Latch,
    Permit,
    Future,
    ThreadEnd,
    RunBlocking,
    ChildProcess,
    Queue,
    Condition,
    ObjectWait,
    Parked,
    NestedLoop,
    Waiting,
    Sleep,
    NativeMutex,
    NativeCondition,
    NativeThreadEnd,
    Monitor,
    PlatformCode,
    JavaCode,
    NativeCode,
    RunningOrBlocked,
    UnknownNative,
    InTheRuntime,
    AtLooper,
    /// A thread other than main that waits for something to do.
    Resting(Rest),
}

impl Activity {
    /// The cause of an ANR in which main does this.
    pub fn cause(self) -> Cause {
        match self {
            Self::BinderCall => Cause::Binder,
            Self::DnsLookup | Self::Network | Self::Socket => Cause::Network,
            Self::DatabaseConnection
            | Self::DatabaseCall
            | Self::LoadingCode
            | Self::PreferencesWrite
            | Self::PreferencesLoad
            | Self::FileAccess
            | Self::KernelWait => Cause::Io,
            Self::Rendering => Cause::Gpu,
            Self::GarbageCollection
            | Self::ClassInitialisation
            | Self::ConcurrentLock
            | Self::Latch
            | Self::Permit
            | Self::Future
            | Self::ThreadEnd
            | Self::RunBlocking
            | Self::ChildProcess
            | Self::Queue
            | Self::Condition
            | Self::ObjectWait
            | Self::Parked
            | Self::NestedLoop
            | Self::Waiting => Cause::Wait,
            Self::Sleep => Cause::Sleep,
            Self::NativeMutex | Self::NativeCondition | Self::NativeThreadEnd => Cause::NativeLock,
            Self::Monitor => Cause::Lock,
            Self::PlatformCode | Self::JavaCode | Self::NativeCode => Cause::Busy,
            Self::RunningOrBlocked | Self::UnknownNative | Self::InTheRuntime => Cause::Unknown,
            Self::AtLooper | Self::Resting(_) => Cause::Idle,
        }
    }

    /// Whether the thread waits for another thread or for time to pass, rather than for work of its own.
    pub fn is_waiting(self) -> bool {
        matches!(self.cause(), Cause::Wait | Cause::Lock | Cause::NativeLock | Cause::Sleep)
    }

    /// Whether it may be on a CPU, or busy with the disk on its own behalf.
    pub fn is_at_work(self) -> bool {
        match self {
            Self::DatabaseCall | Self::LoadingCode | Self::FileAccess => true,
            _ => self.cause() == Cause::Busy,
        }
    }

    /// Whether its words say which method of the platform it is.
    pub fn names_its_call(self) -> bool {
        match self {
            Self::ObjectWait | Self::Parked | Self::Waiting | Self::KernelWait | Self::Rendering => false,
            _ => matches!(self.cause(), Cause::Io | Cause::Network | Cause::Sleep | Cause::Wait | Cause::Idle),
        }
    }
}

/// Completes "it is …".
impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BinderCall => "waiting for a binder call",
            Self::DnsLookup => "waiting for a DNS lookup",
            Self::Network => "waiting for the network",
            Self::Socket => "waiting on a socket",
            Self::DatabaseConnection => "waiting for a database connection",
            Self::DatabaseCall => "in a database call",
            Self::LoadingCode => "loading code from disk",
            Self::PreferencesWrite => "waiting for SharedPreferences to reach the disk",
            Self::PreferencesLoad => "waiting for SharedPreferences to load",
            Self::FileAccess => "reading or writing a file",
            Self::KernelWait => "waiting in the kernel (usually for the disk)",
            Self::Rendering => "waiting for the render thread or the GPU",
            Self::GarbageCollection => "waiting for the garbage collector",
            Self::ClassInitialisation => "waiting for another thread to initialise a class",
            Self::ConcurrentLock => "waiting for a java.util.concurrent lock",
            Self::Latch => "waiting on a latch",
            Self::Permit => "waiting for a permit",
            Self::Future => "waiting for a future",
            Self::ThreadEnd => "waiting for a thread to end",
            Self::RunBlocking => "waiting in runBlocking",
            Self::ChildProcess => "waiting for a child process",
            Self::Queue => "waiting on a queue",

            Self::Condition => "waiting on a condition",
            Self::ObjectWait => "in Object.wait()",
            Self::Parked => "parked",
            Self::NestedLoop => "waiting in a nested message loop",
            Self::Waiting => "waiting",
            Self::Sleep => "asleep",
            Self::NativeMutex => "waiting for a native mutex",
            Self::NativeCondition => "waiting on a native condition",
            Self::NativeThreadEnd => "waiting for a native thread to end",
            Self::Monitor => "blocked on a monitor",
            Self::PlatformCode => "running the platform's native code",
            Self::JavaCode => "running code",
            Self::NativeCode => "running native code",
            Self::RunningOrBlocked => "either running or blocked",
            Self::UnknownNative => "in native code",
            Self::InTheRuntime => "held by the runtime",
            Self::AtLooper => "idle at its looper",
            Self::Resting(rest) => rest.into(),
        })
    }
}

impl Serialize for Activity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
