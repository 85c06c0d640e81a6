//! The verdict's short title, and its line to change.

use super::{AnrReport, ChainView, FrameView, ThreadView};
use crate::anr::verdict::{Cause, NamedFrame};
use crate::base::text::{Prose, listing, lit, prose};
use crate::code::ownership::Owner;
use crate::code::retrace;
use crate::report::answer::{self, Line};

impl AnrReport {
    fn chain_of_main(&self) -> Option<&ChainView> {
        self.chains.first().filter(|chain| chain.blocks_main)
    }

    /// The first of the verdict's frames that is the app's.
    pub(super) fn frame_to_change(&self) -> Option<&NamedFrame> {
        self.verdict.frames.iter().find(|named| self.view_of(named).owner == Owner::App)
    }

    /// `None` where the verdict rests on no frame, as when main was idle.
    pub fn line(&self) -> Option<Line> {
        let Some(named) = self.frame_to_change() else {
            let site = self.verdict.frames.first()?.frame.in_words();
            return Some(Line::Unknown(prose!("None on the stack: no frame of the app leads to {site}")));
        };
        let view = self.view_of(named);
        if view.place.is_none() && view.frame.java().is_some_and(retrace::is_minified) {
            let frame = view.frame.in_words();
            return Some(Line::Unknown(prose!("Not known: {frame} is obfuscated, and needs the build's `--mapping`")));
        }
        Some(view.line())
    }

    /// A pool's thread has another name in every report, so the title names no thread but main.
    pub fn short_title(&self) -> Prose {
        let summary = &self.verdict.summary;
        let is_a_thread = |name: &str| name != "main" && self.all.iter().any(|thread| thread.name == name);
        if !answer::quotes(summary, is_a_thread) && answer::title([summary.clone()]) == *summary {
            return summary.clone();
        }
        answer::title_at(&self.gists(), &self.ways_to_say_where())
    }

    /// From the fullest to the barest.
    fn gists(&self) -> Vec<Prose> {
        let chain = self.chain_of_main();
        let Some(main) = &self.main else { return vec!["The app froze, and the dump has no main thread".into()] };
        let other = self.culprit().filter(|culprit| culprit.index != main.index);
        let is_queued = chain.is_some_and(|chain| {
            !chain.deadlock.is_empty() && chain.deadlock.iter().all(|member| member.index != main.index)
        });
        match (self.verdict.cause, other) {
            (Cause::Deadlock, _) if is_queued => vec!["Main is queued behind a deadlock".into()],
            (Cause::Deadlock, _) => vec!["Main is in a deadlock".into()],
            (Cause::Lock, holder) => blocked(main, holder.map(AsRef::as_ref)),
            (Cause::Idle, Some(late)) => {
                vec![
                    prose!("Main was idle, while another thread was {}", late.doing),
                    "Main was idle, while another thread stood".into(),
                ]
            }
            (Cause::Idle, None) => vec![self.verdict.summary.clone(), "Main was idle".into()],
            (Cause::Crash, _) => vec!["Main crashed, and froze in the crash handler".into()],
            (Cause::Debugger, _) => vec!["Main is stopped by a debugger".into()],
            (Cause::Device, _) => vec!["The device was strained, and main got too little CPU".into()],
            (Cause::Frozen, _) => vec!["The system had frozen the process".into()],
            (Cause::Busy, _) => vec!["Main is busy".into()],
            _ => vec![prose!("Main is {}", main.doing)],
        }
    }

    fn ways_to_say_where(&self) -> Vec<String> {
        let members = self.chain_of_main().map_or(&[][..], |chain| &chain.deadlock);
        let mut views: Vec<_> = members.iter().filter_map(|it| Some(&it.stack[it.line_to_change()?])).take(2).collect();
        if views.is_empty() {
            // The gist says what the culprit does, so the place is one of its own frames.
            let is_the_culprits = |named: &&NamedFrame| Some(named.thread) == self.verdict.culprit;
            let named = self.frame_to_change().filter(is_the_culprits).or(self.verdict.frames.first());
            views.extend(named.map(|named| self.view_of(named)));
        }
        if views.is_empty() {
            return Vec::new();
        }
        let mut ways = vec![format!(" in {}", listing(views.iter().map(|view| view.frame.in_words()), 2))];
        let spots: Option<Vec<_>> = views.iter().map(|view| view.spot()).collect();
        ways.extend(spots.map(|spots| format!(" at {}", listing(spots.iter().map(lit), 2))));
        ways
    }
}

fn blocked(main: &ThreadView, holder: Option<&ThreadView>) -> Vec<Prose> {
    let monitor = match main.wants.as_ref().map(|name| name.short()) {
        Some((name, false)) if name != "Object" => lit(name),
        _ => "a lock".to_owned(),
    };
    let Some(holder) = holder else {
        return vec![prose!("Main is blocked on {monitor}"), "Main is blocked on a lock".into()];
    };
    vec![
        prose!("Main is blocked on {monitor} by a thread that is {}", holder.doing),
        prose!("Main is blocked on {monitor}, which is held"),
        "Main is blocked on a lock that is held".into(),
    ]
}

impl FrameView {
    /// `File.kt:12`.
    fn spot(&self) -> Option<String> {
        match self.frame.java() {
            Some(frame) => frame.has_source_line().then(|| frame.location().to_string()),
            None => self.frame.native()?.location(),
        }
    }

    pub(super) fn line(&self) -> Line {
        Line::of_the_app(self.frame.in_words(), self.place.as_deref())
    }
}
