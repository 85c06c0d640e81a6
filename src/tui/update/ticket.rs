//! The ticket's preview.

use crossterm::event::KeyEvent;

use super::{Effect, lists};
use crate::tui::action::Action;
use crate::tui::overlay::{Overlay, Preview, Prompt, Purpose};
use crate::tui::state::State;

pub fn preview(state: &mut State, selected: usize) {
    state.overlay = state.ticket.as_ref().map(|ticket| Overlay::Ticket(Preview::of(ticket, selected)));
}

pub fn preview_key(state: &mut State, mut shown: Preview, key: KeyEvent) -> Option<Effect> {
    let action = state.settings.keymap.action(key.into());
    let ticket = state.ticket.as_mut()?;
    let mut effect = None;
    match action {
        Some(Action::Back | Action::Quit | Action::Export) => return None,
        Some(Action::Open | Action::Edit) => {
            let is_title = action == Some(Action::Edit);
            let title = crate::report::markdown::inline(&ticket.title);
            state.overlay = Some(if is_title {
                Prompt::open(Purpose::Title, &title)
            } else {
                Prompt::open(Purpose::SaveAs, "defrost-ticket.md")
            });
            return None;
        }
        Some(Action::Copy | Action::CopyTicket) => effect = Some(Effect::Copy(ticket.render())),
        Some(Action::Mark) => {
            ticket.parts.get_mut(shown.selected)?.is_chosen ^= true;
            shown = Preview::of(ticket, shown.selected);
        }
        Some(step @ (Action::Down | Action::Up)) => {
            shown = Preview::of(
                ticket,
                shown.selected.saturating_add_signed(lists::distance(step, 0)?).min(ticket.parts.len() - 1),
            );
        }
        _ => {
            let distance = action.and_then(|action| lists::distance(action, state.screen.height / 2)).unwrap_or(0);
            shown.scroll = shown.scroll.saturating_add_signed(distance).min(shown.lines.len().saturating_sub(1));
        }
    }
    state.overlay = Some(Overlay::Ticket(shown));
    effect
}
