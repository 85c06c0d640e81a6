//! The first screen of a workbench that was given no evidence.

use crate::device::Attached;
use crate::investigation::offers::Offer;
use crate::report::finding::Target;
use crate::tui::action::Action;
use crate::tui::state::State;
use crate::tui::styled::styled;
use crate::tui::table::{Column, Row, Table};
use crate::tui::theme::Role;

pub fn table(state: &State) -> Table {
    let row = |(index, offer): (usize, &Offer)| {
        Row::new(
            Target::Offer(index),
            [styled(Role::Good, offer.origin), styled(Role::Literal, &offer.name), styled(Role::Text, &offer.about)],
        )
    };
    let phone = |(index, phone): (usize, &Attached)| {
        let about = match phone.obstacle() {
            Some(obstacle) => styled(Role::Warning, obstacle.explanation()),
            None => styled(Role::Text, "watch an app's memory, and capture from it"),
        };
        Row::new(Target::Phone(index), [styled(Role::Good, "phone"), styled(Role::Literal, phone.label()), about])
    };
    let phones = state.phones.iter().enumerate().map(phone);
    let name_width = (usize::from(state.screen.width) * 2 / 5).min(56);
    Table {
        columns: vec![Column::text("", 8), Column::text("", name_width), Column::wide("")],
        rows: phones.chain(state.offers.iter().enumerate().map(row)).collect(),
        footer: format!(
            "or paste a report here, or press {} to name a file",
            state.settings.keymap.label(Action::AddFile)
        ),
        ..Table::because("Looking for evidence nearby…")
    }
}
