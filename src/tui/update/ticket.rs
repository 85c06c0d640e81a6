//! The ticket's preview.

use crossterm::event::KeyEvent;

use super::{Effect, groups, lists};
use crate::report::finding::{FindingKey, Origin};
use crate::ticket::Scope;
use crate::tui::action::Action;
use crate::tui::overlay::{Overlay, Preview, Prompt, Purpose};
use crate::tui::state::State;

/// The selected group, or else the selected finding.
pub fn scope(state: &State) -> Scope {
    match (groups::selected(state), state.finding().map(|finding| &finding.key)) {
        (Some(group), _) => Scope::Group(group.fingerprint.clone()),
        (_, Some(key)) if key.origin().is_some_and(|origin| origin != Origin::Groups) => Scope::Finding(key.clone()),
        (_, Some(FindingKey::AllGroups)) => Scope::Everything,
        _ => Scope::Unstated,
    }
}

pub fn preview(state: &mut State, selected: usize) {
    let format = state.settings.ticket_format;
    state.overlay = state.ticket.as_ref().map(|ticket| Overlay::Ticket(Preview::of(ticket, format, selected)));
}

pub fn preview_key(state: &mut State, mut shown: Preview, key: KeyEvent) -> Option<Effect> {
    let action = state.settings.keymap.action(key.into());
    let ticket = state.ticket.as_mut()?;
    let format = state.settings.ticket_format;
    let mut effect = None;
    match action {
        Some(Action::Back | Action::Quit | Action::Export) => return None,
        Some(Action::Open | Action::Edit) => {
            let is_title = action == Some(Action::Edit);
            let title = crate::report::markdown::inline(&ticket.title);
            state.overlay = Some(if is_title {
                Prompt::open(Purpose::Title, &title)
            } else {
                Prompt::open(Purpose::SaveAs, format.file_name())
            });
            return None;
        }
        Some(Action::Copy | Action::CopyTicket) => effect = Some(Effect::Copy(ticket.render(format))),
        Some(Action::NextView) => {
            state.settings.ticket_format = format.next();
            shown = Preview::of(ticket, format.next(), shown.selected);
        }
        Some(Action::Mark) => {
            ticket.parts.get_mut(shown.selected)?.is_chosen ^= true;
            shown = Preview::of(ticket, format, shown.selected);
        }
        Some(step @ (Action::Down | Action::Up)) => {
            let last = ticket.parts.len().saturating_sub(1);
            shown =
                Preview::of(ticket, format, shown.selected.saturating_add_signed(lists::distance(step, 0)?).min(last));
        }
        _ => {
            let distance = action.and_then(|action| lists::distance(action, state.screen.height / 2)).unwrap_or(0);
            shown.scroll = shown.scroll.saturating_add_signed(distance).min(shown.lines.len().saturating_sub(1));
        }
    }
    state.overlay = Some(Overlay::Ticket(shown));
    effect
}
