//! A thread as a report shows it: judged, with each frame's owner and its place in the checkout.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::anr::chains::{self, MonitorName};
use crate::anr::idle::Rest;
use crate::anr::model::{LockNote, Thread, ThreadState};
use crate::anr::roles::ThreadRole;
use crate::anr::verdict::activity;
use crate::anr::verdict::activity::Activity;
use crate::base::text::{Prose, lit, prose};
use crate::base::units;
use crate::code::focus::Focus;
use crate::code::frame::{Frame, Symbolicated};
use crate::code::ownership::{Owner, Ownership, is_plumbing, nearest};
use crate::report::finding::Target;
use crate::source::Place;

#[derive(Debug, Serialize)]
pub struct ThreadView {
    pub name: String,
    pub tid: Option<u32>,
    pub sys_tid: Option<u32>,
    pub state: ThreadState,
    pub idle: bool,
    /// Time on a CPU over its whole life.
    pub cpu_ms: Option<u64>,
    /// What it was doing, or how it rested.
    pub doing: Activity,
    /// Set for a thread of another process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
    /// The index in `stack` of the frame nearest the app.
    pub nearest: Option<usize>,
    pub stack: Vec<FrameView>,
    /// What a symbolicator needs, for each frame of `stack` that has it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub native_frames: Vec<NativeAddress>,
    #[serde(skip)]
    pub focus: Focus,
    /// Its index in the report's `all`.
    #[serde(skip)]
    pub index: usize,
    #[serde(skip)]
    pub role: ThreadRole,
    #[serde(skip)]
    pub notes: Vec<LockNote>,
    /// The monitor that it is blocked on.
    #[serde(skip)]
    pub wants: Option<MonitorName>,
}

#[derive(Debug, Serialize)]
pub struct NativeAddress {
    /// Its index in the stack.
    pub frame: usize,
    pub path: String,
    /// In hex, with `0x`.
    pub address: Option<String>,
    pub build_id: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(flatten)]
    pub symbolicated: Option<Box<Symbolicated>>,
}

#[derive(Debug)]
pub struct FrameView {
    pub frame: Frame,
    pub owner: Owner,
    pub place: Option<Arc<Place>>,
}

impl FrameView {
    pub fn is_inlined(&self) -> bool {
        self.frame.java().and_then(|frame| frame.retraced.as_ref()).is_some_and(|retraced| retraced.is_inlined)
            || self.frame.symbolicated().is_some_and(|it| it.is_inlined)
    }
}

impl Serialize for FrameView {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.frame.serialize(serializer)
    }
}

impl ThreadView {
    /// `rest` is how the thread rests, if it does.
    pub(super) fn new(
        thread: &Thread,
        ownership: &Ownership,
        index: usize,
        role: ThreadRole,
        rest: Option<Rest>,
    ) -> Self {
        let owners = ownership.of_each(&thread.frames);
        let view = |(frame, &owner): (&Frame, _)| FrameView { frame: frame.clone(), owner, place: None };
        // Most threads are idle, and a report only counts those.
        let is_hidden = role == ThreadRole::Idle;
        Self {
            name: thread.name.clone(),
            tid: thread.tid,
            sys_tid: thread.sys_tid,
            state: thread.state.clone(),
            idle: rest.is_some(),
            cpu_ms: thread.cpu_ms,
            doing: rest.map_or_else(|| activity::of(thread, ownership), Activity::Resting),
            process: None,
            channel: thread.channel.clone(),
            nearest: if is_hidden {
                owners.iter().position(|owner| *owner == Owner::App)
            } else {
                nearest(&thread.frames, &owners)
            },
            stack: thread.frames.iter().zip(&owners).map(view).collect(),
            native_frames: if is_hidden { Vec::new() } else { native_addresses(&thread.frames) },
            focus: if rest.is_some() { Focus::default() } else { Focus::of(&thread.frames, &owners, ownership) },
            index,
            role,
            notes: thread.notes.clone(),
            wants: thread.is_blocked().then(|| chains::monitor_name(thread)).flatten(),
        }
    }

    pub fn nearest_frame(&self) -> Option<&FrameView> {
        self.stack.get(self.nearest?)
    }

    /// The first frame that is more than a way to wait: never `syscall+28`, if there is anything else.
    pub fn top_frame(&self) -> Option<&FrameView> {
        self.stack.iter().find(|view| view.frame.java().is_some() || !is_plumbing(&view.frame)).or(self.stack.first())
    }

    /// The frame to show for it in one line, and to open in the source.
    pub fn line_to_change(&self) -> Option<usize> {
        self.focus.line_to_change().or(self.nearest)
    }

    pub fn target(&self) -> Target {
        Target::Thread { thread: self.index, frame: self.line_to_change() }
    }

    /// `name` (tid 5).
    pub fn label(&self) -> Prose {
        let id = self.tid.map(|tid| format!(" (tid {tid})")).unwrap_or_default();
        let process = self.process.as_ref().map(|process| format!(" in {}", lit(process))).unwrap_or_default();
        prose!("{}{id}{process}", lit(&self.name))
    }

    /// Empty where the file does not say.
    pub fn cpu_time(&self) -> String {
        match self.cpu_ms {
            // The workbench asks for thousands at once, and most need no decimals.
            Some(ms @ ..1000) => format!("{ms} ms"),
            Some(ms) => units::duration_of_ms(ms as f64),
            None => String::new(),
        }
    }

    /// ` at Class.method(File.kt:12)`, or nothing.
    pub fn at(&self) -> String {
        self.focus.words(|at| &self.stack[at].frame)
    }

    /// The monitor that it wants, for a sentence.
    pub fn wanted_monitor(&self) -> Prose {
        match self.wants.as_ref().map(MonitorName::short) {
            Some((name, true)) => prose!("{} (a guess)", lit(name)),
            Some((name, false)) => lit(name).into(),
            None if self.state != ThreadState::Blocked => "a binder reply".into(),
            None => "a monitor".into(),
        }
    }

    /// The notes printed under a frame, as ART words them: the lock, and then its holder if that is another thread.
    pub fn notes_under(&self, frame: usize) -> impl Iterator<Item = (String, String)> {
        self.notes.iter().filter(move |note| note.frame == Some(frame)).filter_map(|note| {
            let monitor = note.monitor.as_ref()?;
            let class = monitor
                .original
                .as_ref()
                .or(monitor.class.as_ref())
                .map(|class| format!(" ({class})"))
                .unwrap_or_default();
            let owner = note.owner.map(|tid| format!(" held by thread {tid}")).unwrap_or_default();
            Some((format!("- {} <{}>{class}", note.verb.words(), monitor.id), owner))
        })
    }

    pub fn stack_lines(&self, frames: Range<usize>) -> Vec<String> {
        let lines = |at: usize| {
            std::iter::once(format!(
                "at {}{}",
                self.stack[at].frame,
                if self.stack[at].is_inlined() { " [inlined]" } else { "" }
            ))
            .chain(self.notes_under(at).map(|(lock, holder)| lock + &holder))
        };
        frames.flat_map(lines).collect()
    }

    /// The top of the stack, the app's frames, those around its line to change and every frame that holds a lock, with
    /// the rest counted. A recursion's frames are shown once.
    pub fn short_stack(&self) -> Vec<String> {
        const TOP: usize = 12;
        let runtime = self.runtime_frames();
        let all: Vec<usize> = (0..self.stack.len()).collect();
        let top_end = all.iter().filter(|at| !runtime.contains(at)).nth(TOP).copied().unwrap_or(all.len());
        let is_near = |at: usize| {
            [self.nearest, self.focus.site, self.focus.caller]
                .into_iter()
                .flatten()
                .any(|near| at + 1 >= near && at < near + 4)
        };
        let mut seen = HashSet::new();
        let is_the_apps: Vec<bool> =
            self.stack.iter().map(|view| view.owner == Owner::App && seen.insert(view.frame.to_string())).collect();
        let is_shown = |at: usize| {
            (!runtime.contains(&at) && (at < top_end || is_near(at) || is_the_apps[at]))
                || [self.nearest, self.focus.site].contains(&Some(at))
                || self.notes.iter().any(|note| note.frame == Some(at))
        };
        let run = |run: &[usize]| {
            if is_shown(run[0]) || run.len() < 3 {
                self.stack_lines(run[0]..run[0] + run.len())
            } else {
                let repeats = run.iter().any(|&at| self.stack[at].owner == Owner::App && !runtime.contains(&at));
                let remark = if repeats { ", in which the app's frames above repeat" } else { "" };
                vec![format!("... {} more{remark}", run.len())]
            }
        };
        all.chunk_by(|&a, &b| is_shown(a) == is_shown(b)).flat_map(run).collect()
    }

    /// The native frames in the form that `ndk-stack` reads, without the runtime's and those that symbols have named.
    pub fn lines_to_symbolicate(&self) -> Vec<String> {
        let runtime = self.runtime_frames();
        let line = |(at, view): (usize, &FrameView)| {
            let frame = view.frame.native().filter(|frame| frame.symbolicated.is_none())?;
            let function = frame.name().map(|name| format!(" ({name})")).unwrap_or_default();
            let build_id = frame.build_id.as_ref().map(|id| format!(" (BuildId: {id})")).unwrap_or_default();
            Some(format!("#{at:02} pc {:016x}  {}{function}{build_id}", frame.address?, frame.path))
        };
        self.stack.iter().enumerate().filter(|(at, _)| !runtime.contains(at)).filter_map(line).collect()
    }

    /// The native frames under the call into native code. They are the runtime running the Java frames that follow.
    fn runtime_frames(&self) -> Range<usize> {
        const JNI_CALL: &[&str] = &["art_jni_trampoline", "art_quick_generic_jni_trampoline", "dvmPlatformInvoke"];
        let call = self.stack.iter().position(|view| view.frame.matches_any(JNI_CALL));
        let first_java = self.stack.iter().position(|view| view.frame.java().is_some());
        call.zip(first_java).map_or(0..0, |(call, first_java)| call..first_java)
    }
}

fn native_addresses(frames: &[Frame]) -> Vec<NativeAddress> {
    let address = |(at, frame): (usize, &Frame)| match frame {
        Frame::Native(native) if native.address.is_some() || native.build_id.is_some() => Some(NativeAddress {
            frame: at,
            path: native.path.clone(),
            address: native.address.map(|address| format!("{address:#x}")),
            build_id: native.build_id.clone(),
            function: native.name().map(str::to_owned),
            symbolicated: native.symbolicated.clone(),
        }),
        _ => None,
    };
    frames.iter().enumerate().filter_map(address).collect()
}
