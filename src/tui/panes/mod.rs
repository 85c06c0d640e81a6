//! The views, their panes, and the rows that each pane shows. Nothing here draws.

pub mod card;
mod chain;
mod device;
mod example;
pub mod findings;
pub mod groups;
pub mod heap;
mod objects;
mod route;
pub mod source;
mod start;
pub mod threads;
mod trace;

use std::hash::{DefaultHasher, Hash, Hasher};

use super::action::Action;
use super::state::State;
use super::table::Table;
use crate::report::finding::Origin;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum View {
    #[default]
    Freeze,
    Groups,
    Trace,
    Sql,
    Heap,
    Objects,
    Device,
    Start,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Pane {
    #[default]
    Findings,
    Chain,
    Threads,
    Stack,
    Source,
    Groups,
    Members,
    Example,
    About,
    Classes,
    Holders,
    Path,
    Objects,
    Values,
    Referrers,
    ObjectPath,
    Timeline,
    Detectors,
    Waits,
    Result,
    Memory,
    Captures,
    Offers,
}

impl View {
    pub fn available(state: &State) -> Vec<Self> {
        let investigation = &state.investigation;
        let all = [
            (Self::Freeze, investigation.freeze.is_some()),
            (Self::Groups, investigation.groups.is_some()),
            (Self::Trace, investigation.traces.is_some()),
            (Self::Sql, investigation.traces.is_some()),
            (Self::Heap, investigation.heap.is_some()),
            (Self::Objects, investigation.heap.is_some()),
            (Self::Device, state.device.is_some()),
        ];
        all.into_iter().filter(|(_, has_data)| *has_data).map(|(view, _)| view).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Freeze => "Freeze",
            Self::Groups => "Groups",
            Self::Trace => "Trace",
            Self::Sql => "SQL",
            Self::Device => "Device",
            Self::Start => "Start",
            Self::Heap => "Heap",
            Self::Objects => "Objects",
        }
    }

    /// The evidence whose findings are its own.
    pub fn origin(self) -> Option<Origin> {
        match self {
            Self::Freeze => Some(Origin::Report),
            Self::Groups => Some(Origin::Groups),
            Self::Trace | Self::Sql => Some(Origin::Traces),
            Self::Heap | Self::Objects => Some(Origin::Heap),
            Self::Device | Self::Start => None,
        }
    }

    /// In the order of their numbers.
    pub fn panes(self) -> &'static [Pane] {
        match self {
            Self::Freeze => &[Pane::Findings, Pane::Chain, Pane::Threads, Pane::Stack, Pane::Source],
            Self::Groups => &[Pane::Findings, Pane::Groups, Pane::Members, Pane::Example, Pane::About],
            Self::Heap => &[Pane::Findings, Pane::Classes, Pane::Holders, Pane::Path, Pane::Source],
            Self::Trace => &[Pane::Findings, Pane::Timeline, Pane::Detectors, Pane::Source, Pane::Waits],
            Self::Device => &[Pane::Findings, Pane::Memory, Pane::Captures],
            Self::Start => &[Pane::Offers],
            Self::Sql => &[Pane::Findings, Pane::Result],
            Self::Objects => &[Pane::Findings, Pane::Objects, Pane::Values, Pane::Referrers, Pane::ObjectPath],
        }
    }

    /// Where Enter leads from a pane.
    pub fn inside(self, pane: Pane) -> Option<Pane> {
        match (self, pane) {
            (Self::Freeze, Pane::Findings) => Some(Pane::Threads),
            (_, Pane::Chain | Pane::Threads) => Some(Pane::Stack),
            (_, Pane::Stack) => Some(Pane::Source),
            (_, Pane::Groups | Pane::Members) => Some(Pane::Example),
            (Self::Heap, Pane::Findings) | (_, Pane::Classes) => Some(Pane::Holders),
            (_, Pane::Holders | Pane::Path | Pane::Waits) => Some(Pane::Source),
            (_, Pane::Memory) => Some(Pane::Captures),
            (_, Pane::Objects) => Some(Pane::Values),
            (Self::Trace, Pane::Findings) | (_, Pane::Detectors) => Some(Pane::Timeline),
            _ => None,
        }
    }
}

impl Pane {
    pub const OF_OBJECTS: [Self; 4] = [Self::Objects, Self::Values, Self::Referrers, Self::ObjectPath];

    pub fn name(self) -> &'static str {
        match self {
            Self::Findings => "Findings",
            Self::Chain => "Lock chain",
            Self::Threads => "Threads",
            Self::Stack => "Stack",
            Self::Source => "Source",
            Self::Groups => "Groups",
            Self::Members => "Reports",
            Self::Example => "Stack",
            Self::About => "About the group",
            Self::Classes => "Classes",
            Self::Holders => "Held by",
            Self::Path => "Path",
            Self::Objects => "Objects",
            Self::Referrers => "Referrers",
            Self::ObjectPath => "Path from a GC root",
            Self::Values => "Fields",
            Self::Timeline => "Timeline",
            Self::Detectors => "Detectors",
            Self::Waits => "Wait chain",
            Self::Result => "Result",
            Self::Memory => "Memory",
            Self::Captures => "Captures",
            Self::Offers => "Open",
        }
    }

    /// What the hint line offers here, beside the keys that work everywhere.
    pub fn actions(self) -> &'static [Action] {
        match self {
            Self::Classes => &[
                Action::Open,
                Action::Instances,
                Action::Filter,
                Action::Measure,
                Action::Step,
                Action::Candidates,
                Action::SortNext,
            ],
            Self::Findings => &[Action::Open, Action::Details],
            Self::Chain | Self::Waits | Self::ObjectPath => &[Action::Open],
            Self::Path => &[Action::Open, Action::Instances, Action::Wrap],
            Self::Holders => &[Action::Open, Action::Instances, Action::Filter, Action::SortNext],
            Self::Objects => &[Action::Open, Action::Find, Action::Bitmaps, Action::Filter, Action::SortNext],
            Self::Threads => &[Action::Open, Action::Filter, Action::ShowIdle, Action::SortNext],
            Self::Groups => &[Action::Open, Action::Triage, Action::Narrow, Action::Baseline, Action::Filter],
            Self::Example | Self::About => &[Action::Open, Action::Triage, Action::Copy],
            Self::Detectors | Self::Members | Self::Values | Self::Referrers => {
                &[Action::Open, Action::Filter, Action::SortNext]
            }
            Self::Timeline => &[
                Action::Left,
                Action::Right,
                Action::ZoomIn,
                Action::ZoomOut,
                Action::Filter,
                Action::ZoomFit,
                Action::NextRun,
                Action::Sql,
            ],
            Self::Result => &[Action::Sql, Action::Filter, Action::SortNext, Action::Copy],
            Self::Memory | Self::Captures => &[Action::DumpHeap, Action::DumpThreads, Action::Record],
            Self::Offers => &[Action::Open, Action::Filter, Action::AddFile],
            Self::Stack => &[Action::Open, Action::Filter, Action::Wrap, Action::Copy, Action::Instrument],
            Self::Source => &[Action::Edit, Action::Filter, Action::Wrap],
        }
    }

    /// Changes whenever [`Self::table`] would give other rows.
    pub fn inputs(self, state: &State) -> u64 {
        let subject = &state.here.subject;
        let mut hasher = DefaultHasher::new();
        state.generation.hash(&mut hasher);
        match self {
            Self::Findings => (state.loading.is_some(), state.here.view, state.notes_generation).hash(&mut hasher),
            Self::Threads => return state.report_generation,
            Self::Chain | Self::Detectors => {}
            Self::Groups | Self::Offers => state.screen.width.hash(&mut hasher),
            Self::Memory | Self::Captures => {
                (state.device.as_ref().map(|it| it.generation), state.screen.width).hash(&mut hasher)
            }
            Self::Waits => subject.felt.hash(&mut hasher),
            Self::Timeline => subject.viewport.run.hash(&mut hasher),
            Self::Result => (state.console.asked, state.console.result.is_some()).hash(&mut hasher),
            Self::Members => subject.group.hash(&mut hasher),
            Self::Example | Self::About => {
                let is_read = state.previewed.as_ref().is_some_and(|it| it.report.is_some());
                (subject.group, subject.member, is_read, state.notes_generation).hash(&mut hasher);
            }
            Self::Stack => (subject.thread, state.shows_raw_names).hash(&mut hasher),
            Self::Classes => state.class_table.hash(&mut hasher),
            Self::Holders => (subject.class, state.loading.is_some()).hash(&mut hasher),
            Self::Path => (subject.path, state.loading.is_some()).hash(&mut hasher),
            Self::Objects => {
                let is_read = state.object_lists.get(&subject.selection).map(Option::is_some);
                (&subject.selection, is_read, state.loading.is_some()).hash(&mut hasher);
            }
            Self::Values | Self::Referrers | Self::ObjectPath => {
                (subject.object, state.object().is_some(), state.loading.is_some()).hash(&mut hasher);
            }
            Self::Source => source::inputs(state).hash(&mut hasher),
        }
        hasher.finish()
    }

    pub fn table(self, state: &State) -> Table {
        let anr = state.investigation.anr();
        let groups = state.investigation.groups.as_deref();
        let waiting = || Table::because("Nothing has been read yet.");
        match self {
            Self::Findings => findings::table(state),
            Self::Chain => {
                anr.map_or_else(waiting, |report| chain::table(report, state.investigation.joins.trace.as_ref()))
            }
            Self::Threads => anr.map_or_else(waiting, threads::table),
            Self::Stack => threads::stack(state),
            Self::Source => source::table(state),
            Self::Classes => {
                state.investigation.heap.as_ref().map_or_else(waiting, |report| heap::classes(state, report))
            }
            Self::Detectors => state.investigation.traces.as_deref().map_or_else(waiting, trace::rows),
            Self::Timeline => {
                state.investigation.traces.as_deref().map_or_else(waiting, |traces| trace::timeline(state, traces))
            }
            Self::Waits => state
                .investigation
                .traces
                .as_deref()
                .map_or_else(waiting, |it| trace::waits(it, state.here.subject.felt)),
            Self::Result => trace::result(state),
            Self::Memory => state.device.as_ref().map_or_else(waiting, |it| device::memory(state, it)),
            Self::Captures => state.device.as_ref().map_or_else(waiting, |it| device::captures(state, it)),
            Self::Offers => start::table(state),
            Self::Holders => heap::holders(state),
            Self::Path => route::of_suspect(state),
            Self::Objects => objects::list(state),
            Self::Referrers => objects::referrers(state),
            Self::ObjectPath => objects::path(state),
            Self::Values => objects::values(state),
            Self::Groups => groups.map_or_else(waiting, |report| groups::table(state, report)),
            Self::Members => state.group().map_or_else(waiting, |group| groups::members(state, group)),
            Self::About => {
                groups.zip(state.group()).map_or_else(waiting, |(report, group)| groups::about(state, report, group))
            }
            Self::Example => example::table(state),
        }
    }
}
