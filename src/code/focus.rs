//! The frames of a stack that an engineer can act on: the one that waits or works, and the app's that led there.

use super::frame::{Frame, JavaFrame, NativeFrame};
use super::ownership::{Owner, Ownership, is_plumbing, is_repeated_java};
use super::{names, written};

/// Indexes into one stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    /// The topmost frame of the app or a library that is more than a way to wait. With none, the platform's.
    pub site: Option<usize>,
    /// The app's frame that led to the site, where they differ.
    pub caller: Option<usize>,
    /// The site is the app's native code, and symbols gave it a line.
    pub site_has_native_line: bool,
    /// With no such frame: one that says what the site is for, where its own name does not.
    pub purpose: Option<usize>,
    /// The app's override that reached the site only by calling `super`. It is no line to change.
    pub super_call: Option<usize>,
    /// The platform's method that the site is inside.
    pub api: Option<usize>,
}

/// General ways to wait, call or hold data, which say nothing of who asked.
#[rustfmt::skip]
const PRIMITIVES: &[&str] = &[
    "java.lang.", "java.util.concurrent.", "kotlin.", "android.os.ConditionVariable.", "android.os.SystemClock.", "J.N.", "WV.",
    "kotlinx.coroutines.", "okio.", "curtains.", "dagger.internal.", "androidx.concurrent.", "androidx.collection.", "com.google.common.util.concurrent.",
    "com.google.android.gms.tasks.", "io.reactivex.internal.observers.Blocking", "io.reactivex.rxjava3.internal.observers.Blocking",
    "rx.observables.Blocking", "rx.internal.util.Blocking", "androidx.media3.common.util.ConditionVariable.",
    "com.google.android.exoplayer2.util.ConditionVariable.",
];
#[rustfmt::skip]
const NATIVE_PRIMITIVES: &[&str] = &[
    "core::", "alloc::", "tokio::", "parking_lot", "futures_", "_$LT", "<", "absl::", "boost::", "folly::", "fml::", "runtime.", "__",
    "pthread_", "mono_os_", "SDL_Wait", "SDL_CondWait", "SDL_SemWait", "SDL_LockMutex", "SDL_Delay", "void std::", "facebook::jni::", "jni::", "_JNIEnv::",
];
/// A class whose name holds one of these serves many callers.
const HELPER_WORDS: [&str; 7] = ["Util", "Lock", "Extensions", "Latch", "Future", "Executor", "Await"];
/// Every view passes these on, so they say less than the frame at the top.
const TRAVERSAL: &[&str] = &["android.view.View.", "android.view.ViewGroup.", "*Layout.on", "android.app.Activity."];
const WRAPPED: &[&str] =
    &["android.view.", "android.widget.", "android.app.Activity.dispatch", "android.app.Dialog.dispatch"];
const COMPONENTS: [&str; 5] = ["Activity", "Fragment", "Service", "Application", "Provider"];

struct Stack<'a> {
    frames: &'a [Frame],
    owners: &'a [Owner],
    /// The frames of the message that the thread is handling, without those that are no one's line.
    candidates: Vec<usize>,
    /// The candidates that have a name and a purpose of their own.
    telling: Vec<usize>,
}

impl Focus {
    pub fn of(frames: &[Frame], owners: &[Owner], ownership: &Ownership) -> Self {
        let stack = Stack::new(frames, owners);
        let Some(site) = stack.site() else { return Self::default() };
        let mut focus = Self { site: Some(site), api: stack.api(site), ..Self::default() };
        focus.site_has_native_line =
            owners[site] == Owner::App && frames[site].java().is_none() && frames[site].names_a_file();
        match stack.caller(site, ownership) {
            Some(caller) if stack.only_calls_super(caller) => focus.super_call = Some(caller),
            caller => focus.caller = caller,
        }
        if focus.caller.is_none() {
            focus.purpose = stack.purpose(site);
        }
        focus
    }

    /// The frame to open in the source: the app's if one led there.
    pub fn line_to_change(self) -> Option<usize> {
        if self.site_has_native_line { self.site } else { self.caller.or(self.site) }
    }

    /// ` at X under Y`, or nothing.
    pub fn words<'a>(self, frame: impl Fn(usize) -> &'a Frame) -> String {
        let Some(site) = self.site else { return String::new() };
        match self.caller.or(self.purpose) {
            Some(under) => format!(" at {} under {}", frame(site).in_words(), frame(under).in_words()),
            None => format!(" at {}", frame(site).in_words()),
        }
    }
}

pub fn is_primitive(frame: &Frame) -> bool {
    frame.matches_any(if frame.java_symbol().is_some() { PRIMITIVES } else { NATIVE_PRIMITIVES })
        || frame.native().is_some_and(NativeFrame::is_from_a_toolchain)
}

impl<'a> Stack<'a> {
    fn new(frames: &'a [Frame], owners: &'a [Owner]) -> Self {
        let has_java = frames.iter().any(|frame| frame.java().is_some());
        let dispatch = frames.iter().position(|frame| frame.matches("android.os.Handler.dispatchMessage"));
        let is_candidate = |&at: &usize| {
            let frame = &frames[at];
            !is_plumbing(frame)
                && !is_repeated_java(frame, has_java)
                && !frame.java_symbol().is_some_and(written::is_bridge)
        };
        let candidates: Vec<_> = (0..dispatch.map_or(frames.len(), |at| at + 1)).filter(is_candidate).collect();
        let mut telling = Vec::new();
        // Libraries wrap a window's or a view's methods and pass the call on. Work that follows is none of theirs.
        let mut passed_on = None;
        for &at in &candidates {
            let method = frames[at].java().map(JavaFrame::method);
            if owners[at] == Owner::Library && method.is_some() && method == passed_on {
                continue;
            }
            passed_on = method.filter(|_| owners[at] == Owner::Platform && frames[at].matches_any(WRAPPED));
            if !frames[at].symbol().is_empty() && !is_primitive(&frames[at]) {
                telling.push(at);
            }
        }
        Self { frames, owners, candidates, telling }
    }

    fn telling(&self) -> impl Iterator<Item = usize> {
        self.telling.iter().copied()
    }

    fn is_java(&self, at: usize) -> bool {
        self.frames[at].java_symbol().is_some()
    }

    fn class(&self, at: usize) -> &'a str {
        names::parent(self.frames[at].java_symbol().unwrap_or_default())
    }

    fn is_readable(&self, at: usize) -> bool {
        !names::is_minified(self.class(at))
    }

    fn site(&self) -> Option<usize> {
        let is_in_a_library =
            |&at: &usize| matches!(&self.frames[at], Frame::Native(it) if it.library().ends_with(".so"));
        let outside_the_platform = self.telling().find(|&at| self.owners[at] != Owner::Platform);
        // The message queue only runs callbacks, so the native code above it says more.
        let in_java =
            || self.telling().find(|&at| self.is_java(at) && self.is_readable(at)).filter(|&at| !self.is_the_poll(at));
        let nameless = |wanted: fn(Owner) -> bool| {
            self.candidates.iter().copied().filter(|&at| wanted(self.owners[at])).find(is_in_a_library)
        };
        outside_the_platform
            .or_else(in_java)
            .or_else(|| nameless(|owner| owner != Owner::Platform))
            .or_else(|| self.telling().next())
            .or_else(|| self.candidates.iter().copied().find(|&at| !self.frames[at].symbol().is_empty()))
            .or_else(|| nameless(|_| true))
    }

    fn is_the_poll(&self, at: usize) -> bool {
        self.frames[at].matches("android.os.MessageQueue.nativePollOnce")
    }

    fn api(&self, site: usize) -> Option<usize> {
        let above = || {
            self.candidates.iter().copied().filter(move |&at| {
                at < site && self.owners[at] == Owner::Platform && self.is_java(at) && self.is_readable(at)
            })
        };
        let entry = above().rfind(|&at| !self.frames[at].matches_any(&["kotlin.", "java.util.concurrent."]))?;
        if self.frames[entry].matches_any(TRAVERSAL) { above().next() } else { Some(entry) }
    }

    /// A frame of the app that somebody wrote, with a body in Java or Kotlin.
    fn is_editable(&self, at: usize) -> bool {
        let is_native_method = self.frames[at].java().is_some_and(|frame| frame.is_native_method);
        self.owners[at] == Owner::App && self.is_java(at) && !is_native_method && !written::is_generated(self.class(at))
    }

    fn caller(&self, site: usize, ownership: &Ownership) -> Option<usize> {
        let below = || self.telling().filter(move |&at| at > site && self.is_editable(at));
        let readable = || below().filter(|&at| self.is_readable(at));
        let surely_ours = |at: usize| ownership.is_surely_the_apps(self.class(at));
        if !self.is_editable(site) {
            let is_jni = self.owners[site] == Owner::App && !self.is_java(site);
            let first = readable().next().or_else(|| below().next());
            return if is_jni { first } else { below().find(|&at| surely_ours(at)).or(first) };
        }
        if surely_ours(site) && self.is_readable(site) {
            return None;
        }
        // With no list to say so, the site may be an SDK's. Then the app is the next code of another maker.
        let is_anothers =
            |&at: &usize| !self.is_readable(site) || names::maker(self.class(at)) != names::maker(self.class(site));
        readable().find(|&at| surely_ours(at)).or_else(|| readable().find(is_anothers))
    }

    fn only_calls_super(&self, caller: usize) -> bool {
        let is_written = |&at: &usize| at < caller && self.is_java(at) && !written::is_generated(self.class(at));
        let Some(callee) = self.candidates.iter().copied().rfind(is_written) else { return false };
        let method = |at: usize| names::simple(self.frames[at].symbol());
        method(callee) == method(caller)
            && self.owners[callee] != Owner::App
            && COMPONENTS.iter().any(|kind| self.class(callee).ends_with(kind))
    }

    fn purpose(&self, site: usize) -> Option<usize> {
        let mut below =
            self.telling().filter(|&at| at > site && self.is_java(at) && self.owners[at] != Owner::Platform);
        if !self.is_java(site) {
            return below.next();
        }
        let class = names::outermost(self.class(site));
        let is_helper =
            self.owners[site] == Owner::Library && HELPER_WORDS.iter().any(|word| names::simple(class).contains(word));
        below.find(|&at| is_helper && names::outermost(self.class(at)) != class)
    }
}
