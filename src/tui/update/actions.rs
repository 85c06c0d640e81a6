//! What each action does when no overlay is open.

use super::{Effect, device, groups, lists, menus, navigate, notes, source, ticket, trace};
use crate::investigation::live::Take;
use crate::ticket::Scope;
use crate::tui::action::Action;
use crate::tui::jobs::Job;
use crate::tui::overlay::{Prompt, Purpose};
use crate::tui::panes::{Pane, View};
use crate::tui::state::State;

pub fn perform(state: &mut State, action: Action) -> Option<Effect> {
    let focus = state.here.focus;
    if focus == Pane::Timeline && trace::steer(state, action) {
        return None;
    }
    match action {
        Action::Quit if state.is_zoomed => state.is_zoomed = false,
        Action::Quit => return Some(Effect::Quit),
        Action::Suspend => return Some(Effect::Suspend),
        Action::Redraw => return Some(Effect::Redraw),
        Action::Open => return navigate::open(state),
        Action::Back => return navigate::back(state),
        Action::HistoryBack => navigate::walk_history(state, false),
        Action::HistoryForward => navigate::walk_history(state, true),
        Action::Left | Action::Right if focus == Pane::Source => {
            let shift = &mut state.cursor_mut(focus).shift;
            *shift = shift.saturating_add_signed(if action == Action::Right { 8 } else { -8 }).min(400);
        }
        Action::NextPane | Action::Right => navigate::cycle_pane(state, 1),
        Action::PreviousPane | Action::Left => navigate::cycle_pane(state, -1),
        Action::Pane1 | Action::Pane2 | Action::Pane3 | Action::Pane4 | Action::Pane5 => {
            let number = action as usize - Action::Pane1 as usize;
            state.here.focus = state.here.view.panes().get(number).copied().unwrap_or(focus);
        }
        Action::NextView => navigate::next_view(state),
        Action::Zoom => state.is_zoomed ^= true,
        Action::Wrap => state.wraps ^= true,
        Action::Mouse => {
            state.settings.mouse ^= true;
            state.tell(if state.settings.mouse {
                "The mouse now clicks and scrolls."
            } else {
                "The mouse now selects text."
            });
        }
        Action::Down | Action::Up | Action::Top | Action::Bottom => lists::travel(state, action),
        Action::PageDown | Action::PageUp | Action::HalfPageDown | Action::HalfPageUp => lists::travel(state, action),
        Action::Filter => state.overlay = Some(Prompt::open(Purpose::Filter, &state.cursor(focus).filter)),
        Action::NextMatch => lists::seek(state, 1, true),
        Action::PreviousMatch => lists::seek(state, 1, false),
        Action::SortNext | Action::SortPrevious | Action::SortReverse => lists::sort(state, action),
        Action::Export | Action::ExportAll | Action::CopyTicket if state.investigation.is_empty() => {
            state.complain("There is no evidence to make a ticket of yet.")
        }
        Action::Export | Action::CopyTicket => {
            let scope = ticket::scope(state);
            return Some(Effect::Run(Job::Ticket { scope, is_copied: action == Action::CopyTicket }));
        }
        Action::ExportAll => return Some(Effect::Run(Job::Ticket { scope: Scope::Everything, is_copied: false })),
        Action::Triage | Action::Narrow | Action::Baseline => groups::open_menu(state, action),
        Action::AddFile => state.overlay = Some(Prompt::open(Purpose::AddFile, "")),
        Action::Mark => return notes::mark(state),
        Action::Annotate => return notes::annotate(state),
        Action::Jump => trace::jump(state),
        Action::Copy => return selection_text(state).map(Effect::Copy),
        Action::Edit => return source::edit(state),
        Action::ThenOrNow => source::switch_version(state),
        Action::PickCommit => return Some(Effect::Run(Job::ListCommits)),
        Action::Details => state.overlay = menus::details(state),
        Action::Help => state.overlay = Some(menus::help(state)),
        Action::Palette => state.overlay = Some(menus::palette(state)),
        Action::PickProcess if state.here.view == View::Trace => state.overlay = trace::process_menu(state),
        Action::ShowIdle | Action::PickProcess | Action::RawNames | Action::Instrument
            if state.here.view != View::Freeze =>
        {
            state.complain("That applies to the Freeze view.")
        }
        Action::Measure | Action::Step | Action::Candidates if state.here.view != View::Heap => {
            state.complain("That applies to the Heap view.")
        }
        Action::Instances | Action::Find | Action::Bitmaps | Action::SavePicture => {
            return super::objects::perform(state, action);
        }
        Action::Measure => state.class_table.by_count ^= true,
        Action::Candidates => state.class_table.only_candidates ^= true,
        Action::Step => {
            let steps = state.investigation.heap.as_ref().map_or(0, |heap| heap.steps.len());
            state.class_table.step =
                Some(state.class_table.step.map_or(0, |step| step + 1)).filter(|&step| step < steps);
        }
        Action::ZoomIn | Action::ZoomOut | Action::ZoomFit | Action::NextRun if state.here.view == View::Trace => {
            trace::steer(state, action);
        }
        Action::Sql if state.investigation.traces.is_some() => {
            state.console.recalled = 0;
            state.overlay = Some(Prompt::open(Purpose::Sql, ""));
        }
        Action::ZoomIn | Action::ZoomOut | Action::ZoomFit | Action::NextRun | Action::Sql => {
            state.complain("That applies to the Trace view.")
        }
        Action::DumpHeap => return device::take(state, Take::HeapDump),
        Action::DumpThreads => return device::take(state, Take::Threads),
        Action::Record => return device::take(state, Take::Trace),
        Action::ShowIdle => state.shows_idle ^= true,
        Action::RawNames => state.shows_raw_names ^= true,
        Action::Instrument => return Some(Effect::Run(Job::PlanMarkers)),
        Action::PickProcess => state.overlay = menus::processes(state),
    }
    None
}

/// The whole text, however little of it the pane had room for.
fn selection_text(state: &State) -> Option<String> {
    let cells = || state.selected(state.here.focus).map(|row| row.cells.iter().map(|cell| cell.text.plain()));
    match state.here.focus {
        Pane::Findings => Some(state.finding()?.title.plain()),
        Pane::Stack => Some(state.frame()?.frame.to_string()),
        Pane::Threads | Pane::Chain => {
            let thread = state.thread()?;
            let lines = [
                vec![format!("{}{}", thread.label().plain(), thread.state.after_a_comma())],
                thread.stack_lines(0..thread.stack.len()),
            ]
            .concat();
            Some(lines.iter().map(|line| format!("{}\n", crate::base::text::printable(line))).collect())
        }
        Pane::Source => cells()?.next_back(),
        _ => Some(cells()?.map(|cell| cell.trim_matches([' ', '█']).to_owned()).collect::<Vec<_>>().join("\t")),
    }
}
