//! Tells the threads that were doing something from those waiting for something to do.

use super::model::{Thread, ThreadState};
use crate::code::frame::Frame;
use crate::code::names;
use crate::code::ownership::{Owner, Ownership};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Rest {
    #[strum(serialize = "runtime")]
    Runtime,
    #[strum(serialize = "looper")]
    Looper,
    #[strum(serialize = "no stack")]
    NoStack,
    #[strum(serialize = "pool waiting for work")]
    Pool,
    #[strum(serialize = "coroutine worker parked")]
    CoroutineWorker,
    #[strum(serialize = "runtime daemon")]
    Daemon,
    #[strum(serialize = "binder pool")]
    BinderPool,
    #[strum(serialize = "timer")]
    Timer,
    #[strum(serialize = "library loop")]
    LibraryLoop,
    #[strum(serialize = "waiting on a descriptor")]
    Descriptor,
    #[strum(serialize = "asleep")]
    Asleep,
    #[strum(serialize = "waiting for a signal")]
    Signal,
}

/// A way of being idle, and the frames that show it.
struct RestSign {
    rest: Rest,
    frames: &'static [&'static str],
    /// The frame is idle even when the app called it: an app's own consumer loop, or its own pause.
    whoever_calls: bool,
}

const fn sign(rest: Rest, frames: &'static [&'static str]) -> RestSign {
    RestSign { rest, frames, whoever_calls: true }
}

const fn unless_called_by_the_app(rest: Rest, frames: &'static [&'static str]) -> RestSign {
    RestSign { rest, frames, whoever_calls: false }
}

#[rustfmt::skip]
const VOCABULARY: &[RestSign] = &[
    sign(Rest::Pool, &[
        "java.util.concurrent.ThreadPoolExecutor.getTask", "java.util.concurrent.ForkJoinPool.awaitWork",
        "java.util.concurrent.ForkJoinPool.runWorker", "*BlockingQueue.take", "*BlockingQueue.poll", "*BlockingDeque.take",
        "*BlockingDeque.poll", "java.util.concurrent.DelayQueue.take", "java.util.concurrent.SynchronousQueue.take",
        "java.lang.ref.ReferenceQueue.remove",
    ]),
    sign(Rest::CoroutineWorker, &[
        "kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.park", "kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.tryPark",
        "kotlinx.coroutines.DefaultExecutor.run",
    ]),
    sign(Rest::Daemon, &["java.lang.Daemons", "dalvik.system.VMRuntime.runHeapTasks"]),
    sign(Rest::BinderPool, &["android::IPCThreadState::joinThreadPool", "android::IPCThreadState::getAndExecuteCommand",
        "android::hardware::IPCThreadState::joinThreadPool", "android::hardware::IPCThreadState::getAndExecuteCommand"]),
    sign(Rest::Timer, &["java.util.TimerThread.mainLoop", "java.util.Timer$TimerImpl.run"]),
    sign(Rest::LibraryLoop, &[
        "okhttp3.internal.concurrent.TaskRunner$RealBackend.coordinatorWait", "okhttp3.internal.concurrent.TaskRunner.awaitTaskToRun",
        "*okio.AsyncTimeout.awaitTimeout", "*okio.AsyncTimeout$Companion.awaitTimeout", "*okhttp.ConnectionPool$1.run",
        "okhttp3.ConnectionPool$1.run", "okhttp3.internal.http2.Http2Reader.nextFrame", "com.google.android.gms.dynamite.zz",
        "android.os.FileObserver$ObserverThread.observe", "*android_os_fileobserver_observe", "android.opengl.GLSurfaceView$GLThread.guardedRun",
    ]),
    sign(Rest::Descriptor, &[
        "__epoll_pwait", "*_epoll_wait", "epoll_wait", "epoll_pwait", "__ppoll", "ppoll$", "poll$", "__pselect6", "select$", "__accept4",
        "sun.nio.ch.SelectorImpl.select", "java.nio.SelectorImpl.select", "java.net.ServerSocket.accept",
        "android.net.LocalServerSocket.accept", "android.system.Os.accept",
    ]),
    sign(Rest::Asleep, &["java.lang.Thread.sleep", "java.lang.VMThread.sleep", "nanosleep", "usleep", "sleep$", "clock_nanosleep"]),
    unless_called_by_the_app(Rest::Signal, &[
        "__futex_wait", "futex_wait", "__futex_syscall", "pthread_cond_wait", "pthread_cond_timedwait", "pthread_cond_clockwait",
        "sem_wait", "sem_timedwait", "__rt_sigtimedwait", "sigwait", "art::ConditionVariable::", "art::Thread::Park",
    ]),
];

/// The runtime's own threads, which are not work in any state: Signal Catcher is Runnable because it writes the dump.
#[rustfmt::skip]
const RUNTIME_THREADS: &[&str] = &[
    "Signal Catcher", "HeapTaskDaemon", "HeapTrimmerDaemon", "GCDaemon", "ReferenceQueueD", "FinalizerDaemon", "FinalizerWatchd",
    "Jit thread pool", "Runtime worker", "Heap thread pool", "Profile Saver", "perfetto_hprof_", "ADB-JDWP Connec",
    "Metrics Backgro", "Verification th", "JDWP",
];
const DALVIK_THREADS: &[&str] = &["GC", "Compiler", "HeapWorker"];

/// Frames of a thread that is busy on someone's behalf, whatever idle frame is above or below them.
const SERVING: &[&str] =
    &["android.os.Binder.execTransact", "android::BBinder::transact", "android::IPCThreadState::executeCommand"];
const CALLING: &[&str] = &[
    "android.os.BinderProxy.transact",
    "android::BpBinder::transact",
    "pthread_mutex_lock",
    "__pthread_mutex_lock",
    "NonPI::MutexLock",
];

const POLL: &str = "android.os.MessageQueue.nativePollOnce";
const NATIVE_POLL: &[&str] =
    &["android::Looper::pollInner", "android::Looper::pollOnce", "*MessageQueue_nativePollOnce"];

impl Rest {
    /// Whether the thread has no task. One that sleeps or polls may be in the middle of one.
    pub fn is_between_tasks(self) -> bool {
        matches!(self, Self::Looper | Self::Pool | Self::NoStack)
    }
}

/// How the thread rests, or `None` if it was doing something. Not for the main thread: see [`is_at_looper`].
pub fn rest_of(thread: &Thread, ownership: &Ownership) -> Option<Rest> {
    let is_runtime = RUNTIME_THREADS.iter().any(|name| names::starts_with(&thread.name, name))
        || DALVIK_THREADS.contains(&thread.name.as_str());
    if is_runtime && ownership.first_app_frame(&thread.frames).is_none() {
        return Some(Rest::Runtime);
    }
    if thread.state == ThreadState::Blocked || thread.state == ThreadState::Runnable || thread.has(SERVING) {
        return None;
    }
    if is_at_looper(thread) {
        return Some(Rest::Looper);
    }
    if thread.has(CALLING) {
        return None;
    }
    if is_minified_worker_parked(thread) {
        let is_a_coroutines = thread.name.starts_with("DefaultDispatcher-worker");
        return Some(if is_a_coroutines { Rest::CoroutineWorker } else { Rest::Pool });
    }
    if is_binder_pool_waiting(thread) {
        return Some(Rest::BinderPool);
    }
    let is_no_code = |frame: &Frame| {
        frame.matches("dalvik.system.NativeStart.") || matches!(frame, Frame::Native(it) if it.path == "kernel")
    };
    if thread.frames.iter().all(is_no_code) {
        let is_active = matches!(thread.kernel_state, Some('R' | 'D'));
        return (!is_active).then_some(Rest::NoStack);
    }
    if thread.state.is_running() || thread.kernel_state == Some('D') {
        return None;
    }
    let rest_in =
        |(at, frame): (usize, &Frame)| Some((at, VOCABULARY.iter().find(|sign| frame.matches_any(sign.frames))?));
    // The deepest decides: a timer asleep inside the app's task is running that task.
    let (at, sign) = thread.frames.iter().enumerate().rev().find_map(rest_in)?;
    // A pool thread that is fetching its next task has none, even if the queue is the app's own.
    let has_work_above = !thread.frames[at].matches("java.util.concurrent.ThreadPoolExecutor.getTask")
        && thread.frames[..at].iter().any(|frame| ownership.of(frame) == Owner::App);
    let is_called = !sign.whoever_calls
        && thread.frames.iter().any(|frame| frame.java().is_some() && ownership.of(frame) == Owner::App);
    (!has_work_above && !is_called).then_some(sign.rest)
}

/// Calls that the system waits on. A message loop inside one keeps it waiting, however idle the loop is.
const AWAITED: &[&str] =
    &["android.app.ActivityThread$H.handleMessage", "android.view.InputEventReceiver.dispatchInputEvent"];

pub fn is_at_looper(thread: &Thread) -> bool {
    is_polling(thread) && !thread.has(AWAITED)
}

/// Whether the thread waits in a message queue. Vsync, input and WebView callbacks run under the same Java frame, so
/// any native frames above it must be the epoll wait itself.
pub fn is_polling(thread: &Thread) -> bool {
    // Before Android 2.3 the queue waited on its own monitor.
    if let [wait, _, next, ..] = thread.frames.as_slice()
        && wait.matches("java.lang.Object.wait")
    {
        return next.matches("android.os.MessageQueue.next");
    }
    let top_java = thread.frames.iter().position(|frame| frame.java_symbol().is_some());
    if top_java.is_some_and(|at| {
        !thread.frames[at].matches(POLL) && !thread.frames[at].matches("android.os.MessageQueue.next")
    }) {
        return false;
    }
    let Some(poll) = thread.position(NATIVE_POLL).or(top_java.filter(|&at| thread.frames[at].matches(POLL))) else {
        return false;
    };
    let is_the_wait = |frame: &Frame| match frame {
        Frame::Native(native) => {
            let is_in_call = frame.matches_any(&["*JNI", "*Invoke", "*pthread_mutex_lock", "*IPCThreadState"]);
            let waits = ["libc.so", "libutils.so", "libandroid_runtime.so", "libart.so", "kernel", "[vdso"]
                .contains(&native.library());
            let is_callback = frame.matches_any(&["*::handleEvent", "*::dispatch", "*::consumeEvents"]);
            (waits && !is_in_call && !is_callback)
                || frame.matches("art_jni_trampoline")
                || native.path.ends_with(".oat")
        }
        Frame::Java(_) => false,
    };
    thread.frames[..poll].iter().all(is_the_wait)
}

/// R8 renames a pool's classes but not `run`, and a worker with no task has nothing else under its park.
fn is_minified_worker_parked(thread: &Thread) -> bool {
    let Some(park) =
        thread.frames.iter().rposition(|frame| frame.matches("java.util.concurrent.locks.LockSupport.park"))
    else {
        return false;
    };
    let below = &thread.frames[park + 1..];
    let is_the_loop = |frame: &Frame| {
        frame.java().is_some_and(|frame| frame.method() == "run" && names::is_minified(frame.class()))
            || frame.matches("java.lang.Thread.run$")
    };
    let is_a_coroutines = thread.name.starts_with("DefaultDispatcher-worker") && below.len() <= 1;
    is_a_coroutines || (!below.is_empty() && below.iter().all(is_the_loop))
}

/// A thread of the binder pool that has no symbols. One that serves a call has more libraries on its stack.
pub fn is_binder_pool_waiting(thread: &Thread) -> bool {
    const OF_THE_POOL: &[&str] = &["libc.so", "libbinder.so", "libhwbinder.so", "libutils.so", "libandroid_runtime.so"];
    let is_of_the_pool = |frame: &Frame| frame.symbol().is_empty() && frame.matches_any(OF_THE_POOL);
    thread.frames.iter().all(is_of_the_pool)
        && thread.has(&["libutils.so"])
        && thread.has(&["libbinder.so", "libhwbinder.so"])
}
