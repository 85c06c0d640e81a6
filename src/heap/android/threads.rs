//! The threads that ran when the dump was taken, and the queue of the one that finalizes.

use rustc_hash::FxHashMap;

use crate::code::frame::JavaFrame;
use crate::code::mapping::{Mapping, Origins};
use crate::code::ownership::{Owner, Ownership};
use crate::code::{names, written};
use crate::heap::graph::{GcRoot, ObjectIx, Objects, Record};
use crate::heap::hprof::Root;

#[derive(Default)]
pub struct Threads {
    by_serial: FxHashMap<u32, LiveThread>,
    /// The classes that some thread is running, by id.
    pub running_classes: Vec<u64>,
    /// The `finalize()` that the finalizer thread is in.
    pub finalizing: Option<JavaFrame>,
}

pub struct LiveThread {
    pub name: String,
    /// The app's subclass of Thread, or the class of the app's Runnable.
    pub app_class: Option<String>,
    /// The most threads that its executor starts.
    pub pool_size: Option<u64>,
    /// From the top down, each with whether it is the app's.
    frames: Vec<(JavaFrame, bool)>,
}

impl Threads {
    pub fn of(objects: &Objects, roots: &[GcRoot], ownership: &Ownership, mapping: Option<&Mapping>) -> Self {
        let mut threads = Self::default();
        let is_the_apps = |class: &str| ownership.of_class(class) == Owner::App;
        for root in roots.iter().filter(|root| root.kind == Root::Thread) {
            let Some((serial, record)) = root.thread.zip(objects.record(root.object)) else { continue };
            let mut frames = Vec::new();
            for (class, frame) in objects.dump.stack(root.stack.unwrap_or(0)) {
                let frame = mapping.and_then(|mapping| retraced(&frame, mapping)).unwrap_or(frame);
                let is_a_line = is_the_apps(frame.class()) && !written::is_bridge(&frame.symbol);
                threads.running_classes.push(class);
                frames.push((frame, is_a_line));
            }
            let task = record.follow("target").or_else(|| record.follow("holder")?.follow("task"));
            let classes = std::iter::once(&record).chain(&task).map(|it| it.class_name().to_string());
            let thread = LiveThread {
                name: record.text_of("name").unwrap_or_else(|| "unnamed".to_owned()),
                app_class: classes.into_iter().find(|class| is_the_apps(class)).map(without_lambda),
                pool_size: task.as_ref().and_then(pool_size),
                frames,
            };
            threads.by_serial.insert(serial, thread);
        }
        threads.finalizing = threads.frame_in_finalize().or_else(|| object_in_finalize(objects));
        threads
    }

    pub fn of_root(&self, root: &GcRoot) -> Option<&LiveThread> {
        self.by_serial.get(&root.thread?)
    }

    /// The app's frame that has this local variable, or that called the one that has it.
    pub fn app_frame(&self, root: &GcRoot) -> Option<&JavaFrame> {
        let depth = root.stack.filter(|_| root.kind != Root::Thread)?;
        let below = self.of_root(root)?.frames.get(depth as usize..)?;
        below.iter().find(|(_, is_the_apps)| *is_the_apps).map(|(frame, _)| frame)
    }

    fn frame_in_finalize(&self) -> Option<JavaFrame> {
        let thread = self.by_serial.values().find(|thread| thread.name == "Finalizer")?;
        thread.frames.iter().map(|(frame, _)| frame).rfind(|frame| frame.method() == "finalize").cloned()
    }
}

/// A lambda's class is numbered anew in each run.
fn without_lambda(class: String) -> String {
    class.split_once("$$").map_or_else(|| class.clone(), |(outer, _)| outer.to_owned())
}

fn retraced(frame: &JavaFrame, mapping: &Mapping) -> Option<JavaFrame> {
    let (class, method, line) = match mapping.origins(frame.class(), frame.method(), frame.line, None)? {
        Origins::Found { stacks, .. } => {
            let outermost = stacks.first()?.last()?;
            (outermost.class.clone(), outermost.method.clone(), outermost.line)
        }
        _ => (mapping.class_name(frame.class())?, frame.method().to_owned(), None),
    };
    let by_name = || format!("{}.java", names::simple(names::outermost(&class)));
    let file = mapping.source_file(&class).map_or_else(by_name, str::to_owned);
    Some(JavaFrame { symbol: format!("{class}.{method}"), file: Some(file.into()), line, ..JavaFrame::default() })
}

/// An executor with no upper limit and a queue of its own never goes beyond its core size.
fn pool_size(worker: &Record) -> Option<u64> {
    let pool = worker.follow("this$0")?.seen_as("java.util.concurrent.ThreadPoolExecutor")?;
    let is_scheduled = pool.is_a("java.util.concurrent.ScheduledThreadPoolExecutor");
    let size = pool.number(if is_scheduled { "corePoolSize" } else { "maximumPoolSize" })?;
    u64::try_from(size).ok().filter(|&size| size < i32::MAX as u64)
}

/// Android's dumps have no stacks, but its daemons remember the object.
fn object_in_finalize(objects: &Objects) -> Option<JavaFrame> {
    let daemon = |name: &str| objects.in_static(&format!("java.lang.Daemons${name}"), "INSTANCE");
    let newer = daemon("FinalizerDaemon").and_then(|daemon| daemon.target("finalizingObject"));
    let object = newer.or_else(|| daemon("FinalizerWatchdogDaemon")?.target("finalizedObject"))?;
    Some(JavaFrame { symbol: format!("{}.finalize", objects.class_name(object)), ..JavaFrame::default() })
}

/// The objects that wait for their `finalize()`.
pub fn finalizer_queue(objects: &Objects) -> Vec<ObjectIx> {
    let enqueued = objects.in_static("java.lang.ref.ReferenceQueue", "ENQUEUED").map(|mark| mark.object);
    let waiting = |reference: ObjectIx| {
        let reference = objects.record(reference)?;
        let is_enqueued =
            enqueued.is_some() && reference.seen_as("java.lang.ref.Reference")?.target("queue") == enqueued;
        reference.target(if is_enqueued { "referent" } else { "zombie" })
    };
    let references = objects.instances_of(&["java.lang.ref.Finalizer", "java.lang.ref.FinalizerReference"]);
    references.into_iter().filter_map(waiting).collect()
}
