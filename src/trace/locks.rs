//! What ART writes into the name of a wait for a lock: who held it, and at which lines. Any part can be missing.

use std::sync::LazyLock;

use regex::Regex;

use super::model::{Thread, ThreadIx, Trace};
use super::nesting::Clipped;
use super::slice_names::CONTENTION;
use crate::base::text::pattern;
use crate::code::frame::JavaFrame;

#[derive(Clone, Debug, Default)]
pub struct Contention {
    pub owner: Option<ThreadIx>,
    pub owner_name: Option<String>,
    pub owner_tid: Option<u32>,
    pub held_at: Option<JavaFrame>,
    pub blocked_at: Option<JavaFrame>,
}

/// `<thread> (<n>) at <method> waiters=<k> blocking from <method>`.
static PARTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.*?)(?: \(([0-9]+)\)(?: at (.*))?)? waiters=[0-9]+(?: blocking from (.*))?"));

/// Where the thread stood, if this slice is a wait for a lock.
pub fn blocked_at(slice: &str) -> Option<JavaFrame> {
    frame(PARTS.captures(slice.strip_prefix(CONTENTION)?)?.get(4)?.as_str())
}

impl Contention {
    /// `slices` begins with the wait, and goes on with those inside it.
    pub fn of(trace: &Trace, waiter: ThreadIx, slices: &[Clipped]) -> Self {
        let wait = &slices[0];
        let parts = wait.name.strip_prefix(CONTENTION).and_then(|rest| PARTS.captures(rest));
        let part = |number| Some(parts.as_ref()?.get(number)?.as_str()).filter(|part| !part.is_empty());
        let mut inside = slices.iter().take_while(|slice| slice.part.start <= wait.part.end);
        let tid = inside.find_map(|slice| slice.name.rsplit_once("(owner tid: ")?.1.trim_end_matches(')').parse().ok());
        let process = trace.thread(waiter).process;
        let find = |is_it: &dyn Fn(&Thread) -> bool| {
            trace.threads.iter().position(|thread| thread.process == process && is_it(thread)).map(ThreadIx::at)
        };
        let with_tid = |tid: Option<u32>| find(&|thread| Some(thread.tid) == tid);
        let by_name = || match part(1)? {
            "main" => trace.main_thread(process?),
            name => find(&|thread| thread.name.as_deref() == Some(name)),
        };
        // Before Android 14, `<n>` can be ART's own small number for the thread.
        let owner = with_tid(tid).or_else(|| with_tid(part(2)?.parse().ok())).or_else(by_name);
        Self {
            owner,
            owner_name: part(1).map(str::to_owned),
            owner_tid: owner.map(|owner| trace.thread(owner).tid).or(tid),
            held_at: part(3).and_then(frame),
            blocked_at: part(4).and_then(frame),
        }
    }

    /// Each with its part.
    pub fn frames(&self) -> Vec<(&'static str, JavaFrame)> {
        let frames = [("owner", &self.held_at), ("waiter", &self.blocked_at)];
        frames.into_iter().filter_map(|(part, frame)| Some((part, frame.clone()?))).collect()
    }
}

/// `void a.B.run(int)(B.java:12)`. The file can hold parentheses and colons of its own.
fn frame(method: &str) -> Option<JavaFrame> {
    static METHOD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[^(]* )?([^ (]*)\(.*?\)\((.*):([^:]*)\)$"));
    let (_, [symbol, file, line]) = METHOD.captures(method)?.extract();
    Some(JavaFrame {
        symbol: symbol.to_owned(),
        file: Some(file).filter(|file| !file.is_empty()).map(Into::into),
        line: line.parse().ok(),
        ..JavaFrame::default()
    })
}
