//! Everything that the screen shows. `update` changes it and `draw` only reads it.

use std::collections::HashMap;
use std::sync::Arc;

use ratatui::layout::Rect;

use super::device::Device;
use super::highlight::SourceText;
use super::keymap::Keymap;
use super::overlay::Overlay;
use super::panes::groups::Narrowing;
use super::panes::heap::ClassTableOptions;
use super::panes::{Pane, View};
use super::table::{Cursor, Listing, Row};
use super::theme::{Role, Theme};
use super::timeline::{Lane, Viewport};
use crate::anr::group::Member;
use crate::base::error::{Error, Result};
use crate::device::Attached;
use crate::heap::explore::list::{ObjectList, Selection};
use crate::heap::explore::view::ObjectView;
use crate::heap::graph::ObjectIx;
use crate::heap::leaks::paths::PathIx;
use crate::heap::leaks::reference::Holder;
use crate::heap::series::ClassSeries;
use crate::investigation::notes::Topic;
use crate::investigation::notes::merge::without_cursor;
use crate::investigation::offers::Offer;
use crate::investigation::trust::Program;
use crate::investigation::{Investigation, Request};
use crate::report::anr::{AnrReport, FrameView, ThreadView};
use crate::report::finding::{Finding, Origin};
use crate::report::group::GroupView;
use crate::report::trace::query::QueryReport;
use crate::source::{Blame, Place};
use crate::ticket::{Format, Ticket};

/// How the workbench looks and answers.
#[derive(Clone, Default)]
pub struct Settings {
    pub theme: Theme,
    pub keymap: Keymap,
    pub true_colour: bool,
    pub ascii: bool,
    pub mouse: bool,
    pub ticket_format: Format,
}

/// Where the user is. History is a list of these.
#[derive(Clone, Debug, Default)]
pub struct Position {
    pub view: View,
    pub focus: Pane,
    pub cursors: HashMap<Pane, Cursor>,
    pub subject: Subject,
    /// The evidence whose findings the selected one was chosen among.
    pub findings_of: Option<Origin>,
}

/// What the panes of a view are all about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subject {
    pub thread: usize,
    pub frame: Option<usize>,
    pub group: usize,
    pub member: usize,
    pub class: usize,
    pub path: Option<PathIx>,
    pub holder: Option<Holder>,
    /// Which objects are listed.
    pub selection: Selection,
    pub object: Option<ObjectIx>,
    pub viewport: Viewport,
    /// Which of the trace's findings has its chain shown.
    pub felt: usize,
    /// The slices under the timeline's cursor, the innermost first, while that decides the source.
    pub slices: Vec<Arc<str>>,
    pub source: Option<Arc<Place>>,
}

/// A source file, at a commit or in the working tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileVersion {
    pub commit: Option<String>,
    pub path: String,
}

/// What the source pane is on.
pub struct ShownLine {
    pub file: FileVersion,
    pub line: Option<u32>,
    /// It is the frame's own line, rather than the likeliest one.
    pub is_sure: bool,
}

/// The report whose stack the Groups view shows.
pub struct Previewed {
    pub member: Member,
    /// `None` while it is being read.
    pub report: Option<Result<Box<AnrReport>>>,
}

#[derive(Default)]
pub struct Console {
    /// The latest last.
    pub history: Vec<String>,
    /// How far back in it the prompt has gone.
    pub recalled: usize,
    /// How many queries have been sent. Only the latest one's answer is taken.
    pub asked: u64,
    pub result: Option<Result<QueryReport>>,
}

impl Console {
    pub fn is_running(&self) -> bool {
        self.asked > 0 && self.result.is_none()
    }
}

/// A note that is being edited, or that the store does not have yet.
pub struct Draft {
    pub topic: Topic,
    /// The text as the store last had it.
    pub base: String,
    /// With its cursor.
    pub text: String,
    /// The text that is being written. One write at a time, so that each has the right base.
    pub sent: Option<String>,
    pub failure: Option<Error>,
}

impl Draft {
    pub fn is_saved(&self) -> bool {
        without_cursor(&self.text) == self.base
    }

    pub fn is_being_saved(&self) -> bool {
        self.sent.is_some() && !self.is_saved()
    }

    pub fn is_on(&self, topic: &Topic) -> bool {
        self.topic.keeper == topic.keeper && self.topic.key == topic.key
    }
}

#[derive(Default)]
pub struct State {
    pub settings: Settings,
    pub request: Request,
    pub investigation: Investigation,
    pub findings: Vec<Finding>,
    /// Counts the changes to the investigation, so that panes know when to rebuild.
    pub generation: u64,
    /// The same for notes, which few panes have in their rows.
    pub notes_generation: u64,
    /// And for the open report, whose threads can be thousands of rows.
    pub report_generation: u64,
    pub texts: HashMap<FileVersion, SourceText>,
    /// What has been asked for. Git may not have answered yet, or may have no answer.
    pub blames: HashMap<Arc<Place>, Option<Blame>>,
    /// The source pane shows the working tree, though the place is a commit's.
    pub shows_now: bool,
    /// What has been asked for. An object that is still being read has no view yet.
    pub objects: HashMap<ObjectIx, Option<ObjectView>>,
    pub object_lists: HashMap<Selection, Option<Result<ObjectList>>>,
    pub holders: HashMap<Holder, Option<Arc<Place>>>,
    /// By the slices that were asked about.
    pub sections: HashMap<Vec<Arc<str>>, Option<Arc<Place>>>,
    /// For each trace.
    pub lanes: Vec<Vec<Lane>>,
    pub console: Console,
    pub previewed: Option<Previewed>,
    pub narrowing: Narrowing,
    pub offers: Vec<Offer>,
    pub phones: Vec<Attached>,
    pub device: Option<Device>,
    pub drafts: Vec<Draft>,
    /// To the last question about a program, until it has been handed to a job.
    pub answer: Option<(Program, bool)>,
    /// The evidence came from inside the workbench, which then stays open if it cannot be read.
    pub was_started_empty: bool,
    /// With the user's choice of parts and title, while it is being exported.
    pub ticket: Option<Ticket>,
    pub here: Position,
    pub earlier: Vec<Position>,
    pub later: Vec<Position>,
    /// Until the user moves, the selection stays on the top finding as findings arrive.
    pub has_moved: bool,
    /// The user asked for another report, which is shown as soon as it has been read.
    pub awaits_report: bool,
    pub listings: HashMap<Pane, Listing>,
    pub overlay: Option<Overlay>,
    pub screen: Rect,
    pub is_zoomed: bool,
    pub wraps: bool,
    pub class_table: ClassTableOptions,
    pub shows_idle: bool,
    pub shows_raw_names: bool,
    /// The step that the loader is on.
    pub loading: Option<String>,
    /// Shown in place of the hints until the next key.
    pub notice: Option<(Role, String)>,
}

impl State {
    pub fn cursor(&self, pane: Pane) -> &Cursor {
        static UNTOUCHED: Cursor = Cursor { row: 0, scroll: 0, shift: 0, filter: String::new(), sort: None };
        self.here.cursors.get(&pane).unwrap_or(&UNTOUCHED)
    }

    pub fn cursor_mut(&mut self, pane: Pane) -> &mut Cursor {
        self.here.cursors.entry(pane).or_default()
    }

    pub fn selected(&self, pane: Pane) -> Option<&Row> {
        self.listings.get(&pane)?.selected(self.cursor(pane))
    }

    pub fn refresh_notes(&mut self) {
        self.findings = self.investigation.findings();
        self.notes_generation += 1;
    }

    pub fn refresh_findings(&mut self) {
        self.findings = self.investigation.findings();
        self.generation += 1;
    }

    pub fn finding(&self) -> Option<&Finding> {
        self.selected(Pane::Findings).and(self.findings.get(self.cursor(Pane::Findings).row))
    }

    pub fn thread(&self) -> Option<&ThreadView> {
        self.investigation.anr()?.all.get(self.here.subject.thread).map(Arc::as_ref)
    }

    pub fn frame(&self) -> Option<&FrameView> {
        self.thread()?.stack.get(self.here.subject.frame?)
    }

    pub fn group(&self) -> Option<&GroupView> {
        self.investigation.groups.as_ref()?.groups.get(self.here.subject.group)
    }

    pub fn class(&self) -> Option<&ClassSeries> {
        self.investigation.heap.as_ref()?.classes.get(self.here.subject.class)
    }

    /// The selected object, once it has been read.
    pub fn object(&self) -> Option<&ObjectView> {
        self.objects.get(&self.here.subject.object?)?.as_ref()
    }

    /// A line that the working tree no longer has is shown as it was.
    pub fn shown_line(&self) -> Option<ShownLine> {
        let place = self.here.subject.source.as_ref()?;
        Some(match place.now.as_ref().filter(|_| self.shows_now) {
            Some(now) => ShownLine {
                file: FileVersion { commit: None, path: now.path.clone() },
                line: Some(now.line),
                is_sure: !now.is_guess,
            },
            None => ShownLine {
                file: FileVersion { commit: place.commit.clone(), path: place.path.clone() },
                line: place.best_line(),
                is_sure: place.sure_line().is_some(),
            },
        })
    }

    pub fn tell(&mut self, news: impl Into<String>) {
        self.notice = Some((Role::Good, news.into()));
    }

    pub fn complain(&mut self, problem: impl ToString) {
        self.notice = Some((Role::Danger, problem.to_string()));
    }
}
