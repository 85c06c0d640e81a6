//! The header, with the views and the breadcrumb, and the line of hints.

use ratatui::layout::Rect;

use super::Canvas;
use crate::base::files::last_part;
use crate::code::names;
use crate::heap::explore::list::Selection;
use crate::heap::graph::TOP;
use crate::heap::leaks::reference::Holder;
use crate::source::Revision;
use crate::tui::action::Action;
use crate::tui::overlay::Overlay;
use crate::tui::panes::{Pane, View};
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::theme::Role;
use crate::tui::update::device;

impl Canvas<'_> {
    pub(super) fn header(&mut self, area: Rect) {
        let state = self.state;
        let mut line = styled(Role::Title, " defrost ");
        // In a narrow header the other views' names give way to the breadcrumb.
        for view in View::available(state).into_iter().filter(|&view| area.width >= 100 || view == state.here.view) {
            line = line
                .and(Role::Text, " ")
                .and(if view == state.here.view { Role::Selection } else { Role::Text }, format!(" {} ", view.name()));
        }
        line =
            breadcrumb(state).into_iter().fold(line, |line, crumb| line.and(Role::Muted, " › ").and(Role::Text, crumb));
        let capturing = state.device.as_ref().and_then(|device| Some(&device.under_way.first()?.step));
        let step = state.loading.as_ref().or(capturing);
        let status = match step {
            Some(step) => styled(Role::Warning, format!("{step}… ")),
            None => styled(Role::Muted, subject(state).unwrap_or_default()),
        };
        // The app's name gives way to the breadcrumb, and the breadcrumb to progress.
        let width = usize::from(area.width);
        let status = if step.is_some() || line.width() + status.width() < width {
            status.fit(width / 2)
        } else {
            Styled::default()
        };
        let start = width.saturating_sub(status.width());
        self.line(area, 0, &line.fit(start.saturating_sub(1)));
        self.line(Rect { x: area.x + start as u16, width: area.width - start as u16, ..area }, 0, &status);
    }

    pub(super) fn footer(&mut self, area: Rect) {
        let state = self.state;
        let line = match &state.notice {
            Some((role, text)) => styled(*role, format!(" {text}")),
            None => hints(state, area.width.into()),
        };
        self.line(area, 0, &line.fit(area.width.into()));
    }
}

fn subject(state: &State) -> Option<String> {
    let report = state.investigation.anr()?;
    let entry = (report.entries > 1).then(|| format!("ANR {} of {}", report.entry, report.entries));
    let parts =
        [report.application.clone(), report.version.clone(), report.revision.as_ref().map(Revision::label), entry];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" · ") + " ")
}

fn breadcrumb(state: &State) -> Vec<String> {
    let crumbs = match state.here.view {
        View::Trace | View::Sql => {
            let is_of_several = state.investigation.traces.as_ref().is_some_and(|traces| traces.runs.len() > 1);
            [is_of_several.then(|| format!("run {}", state.here.subject.viewport.run + 1)), None]
        }
        View::Start | View::Device => [None, None],
        View::Heap => [
            state.class().map(|class| names::short_class(&class.class_name)),
            state.here.subject.holder.as_ref().map(Holder::short),
        ],
        View::Objects => {
            let owner = match (&state.here.subject.selection, &state.investigation.leaks) {
                (&Selection::DominatedBy(owner), Some(leaks)) if owner != TOP => {
                    Some(leaks.holdings.last.graph.objects.class_name(owner))
                }
                _ => None,
            };
            [owner, state.object().map(|view| view.own.class.clone())].map(|class| Some(names::short_class(&class?)))
        }
        View::Groups => [state.group().map(|group| group.fingerprint.clone()), None],
        View::Freeze => {
            [state.thread().map(|thread| thread.name.clone()), state.frame().map(|view| view.frame.short())]
        }
    };
    let source = state.here.subject.source.as_ref().filter(|_| state.here.view.panes().contains(&Pane::Source));
    let file = source.map(|place| match place.sure_line() {
        Some(_) => last_part(&place.spot()).to_owned(),
        None => last_part(&place.path).to_owned(),
    });
    crumbs.into_iter().chain([file]).flatten().collect()
}

/// As many hints as fit, and always the last two.
fn hints(state: &State, width: usize) -> Styled {
    let mut hints = match &state.overlay {
        Some(overlay) => overlay_hints(state, overlay),
        None => pane_hints(state),
    };
    let line = |hints: &[(String, &str)]| {
        hints.iter().fold(Styled::default(), |line, (key, word)| {
            line.and(Role::Key, format!(" {key}")).and(Role::Text, format!(" {word} "))
        })
    };
    while line(&hints).width() > width && hints.len() > 2 {
        hints.remove(hints.len() - 3);
    }
    line(&hints)
}

fn overlay_hints(state: &State, overlay: &Overlay) -> Vec<(String, &'static str)> {
    let key = |action| state.settings.keymap.label(action);
    let fixed = |hints: &[(&str, &'static str)]| hints.iter().map(|(key, word)| (key.to_string(), *word)).collect();
    match overlay {
        Overlay::Menu(_) => fixed(&[("type", "to narrow"), ("up down", "move"), ("enter", "choose"), ("esc", "close")]),
        Overlay::Prompt(_) => Vec::new(),
        Overlay::Question(_) => fixed(&[("y", "run it"), ("n", "never"), ("esc", "not now")]),
        Overlay::Refusal(_) => fixed(&[("esc", "close")]),
        Overlay::Note(_) => fixed(&[("type", "and it is saved"), ("esc", "done")]),
        Overlay::Ticket(_) => {
            let words = [
                (Action::Mark, "include"),
                (Action::Edit, "title"),
                (Action::NextView, "format"),
                (Action::Copy, "copy"),
                (Action::PageDown, "scroll"),
                (Action::Open, "save"),
                (Action::Back, "close"),
            ];
            words.map(|(action, word)| (key(action), word)).into()
        }
        Overlay::Page(page) => {
            let offer = page.offer.as_ref().map(|(verb, _)| (key(Action::Open), *verb));
            let scroll = (format!("{} {}", key(Action::Down), key(Action::Up)), "scroll");
            [Some(scroll), offer, Some((key(Action::Back), "close"))].into_iter().flatten().collect()
        }
    }
}

fn pane_hints(state: &State) -> Vec<(String, &'static str)> {
    let keymap = &state.settings.keymap;
    let pane = state.here.focus;
    let is_filtered = !state.cursor(pane).filter.is_empty();
    let can_go_back = is_filtered || state.is_zoomed || !state.earlier.is_empty();
    let has_choices = state.investigation.anr().is_some_and(|report| report.entries > 1 || report.processes.len() > 1);
    let shows_source = state.here.view.panes().contains(&Pane::Source);
    let cancels = state.console.is_running() || (state.here.view == View::Device && device::is_taking(state));
    let conditional = [
        (Action::NextMatch, is_filtered),
        (Action::Back, can_go_back || state.loading.is_some() || cancels),
        (Action::DumpHeap, state.device.is_some() && state.here.view == View::Heap),
        (
            Action::Jump,
            state.investigation.joins.trace.is_some() && matches!(state.here.view, View::Freeze | View::Trace),
        ),
        (Action::Instances, pane == Pane::Findings && state.here.view == View::Heap),
        (Action::Annotate, !state.investigation.is_empty()),
        (Action::Export, !state.investigation.is_empty()),
        (Action::ExportAll, state.here.view == View::Groups),
        (Action::NextView, View::available(state).len() > 1),
        (
            Action::RawNames,
            pane == Pane::Stack
                && state
                    .investigation
                    .anr()
                    .is_some_and(|report| report.retrace.as_ref().is_some_and(|it| it.frames > 0)),
        ),
        (Action::ThenOrNow, shows_source && state.here.subject.source.as_ref().is_some_and(|it| it.commit.is_some())),
        (Action::PickCommit, pane == Pane::Source && state.investigation.has_history()),
        (Action::PickProcess, (has_choices && state.here.view == View::Freeze) || state.here.view == View::Trace),
    ];
    let skipped = if state.here.view == View::Start { 2 } else { 0 };
    let always = [Action::NextPane, Action::Zoom, Action::Palette, Action::Help, Action::Quit];
    let actions = pane
        .actions()
        .iter()
        .copied()
        .chain(conditional.into_iter().filter(|(_, applies)| *applies).map(|(action, _)| action))
        .chain(always.into_iter().skip(skipped));
    let word = |action: Action| {
        if action == Action::Back && (!can_go_back || cancels) { "cancel" } else { action.about().hint }
    };
    actions
        .filter(|&action| !keymap.keys_of(action).is_empty())
        .map(|action| (keymap.label(action), word(action)))
        .collect()
}
