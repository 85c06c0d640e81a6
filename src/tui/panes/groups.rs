//! The groups of many ANRs, and the selected group's members.

use crate::anr::group::Member;
use crate::base::text::counted;
use crate::report::finding::Target;
use crate::report::group::{GroupReport, GroupView};
use crate::source::Place;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Cell, Column, Row, Table};
use crate::tui::theme::Role;

const BAR: usize = 8;

pub fn table(report: &GroupReport) -> Table {
    let largest = report.groups.first().map_or(1, |group| group.count);
    let mut columns = vec![
        Column::number("ANRs"),
        Column::number("Share"),
        Column::text("Cause", 11),
        Column::wide("Summary"),
        Column::text("Versions", 34),
    ];
    if report.groups.iter().any(|group| !group.owners.is_empty()) {
        columns.push(Column::text("Owners", 24));
    }
    let row = |(index, group): (usize, &GroupView)| {
        let bar = styled(Role::Warning, format!("{:<BAR$}", "█".repeat((group.count * BAR).div_ceil(largest))));
        let cells: [Cell; 6] = [
            styled(Role::Text, group.count).valued(group.count),
            bar.and(Role::Text, format!("{:>5.1}%", group.share)).valued(group.count),
            styled(Role::Danger, group.cause.name()).into(),
            Styled::from(&group.summary).into(),
            Styled::from(&group.version_list()).into(),
            styled(Role::Literal, group.owners.join(" ")).into(),
        ];
        Row::new(Target::Group(index), cells.into_iter().take(columns.len()))
    };
    Table {
        rows: report.groups.iter().enumerate().map(row).collect(),
        columns,
        subtitle: styled(
            Role::Text,
            format!("{} in {}", counted(report.total, "ANR"), counted(report.groups.len(), "group")),
        ),
        ..Table::because("No file holds an ANR.")
    }
}

pub fn members(report: &GroupReport, group: usize) -> Table {
    let Some(found) = report.groups.get(group) else { return Table::because("No group is selected.") };
    let text = |value: &Option<String>| styled(Role::Text, value.as_deref().unwrap_or_default()).into();
    let row = |(index, member): (usize, &Member)| {
        let file = Styled::default().qualified(Role::Literal, &member.file, &crate::input::file_name(&member.path));
        Row::new(
            Target::Member { group, member: index },
            [
                file.into(),
                styled(Role::Text, member.entry).valued(member.entry),
                text(&member.application),
                text(&member.version),
            ],
        )
    };
    Table {
        columns: vec![
            Column::wide("File"),
            Column::number("Entry"),
            Column::text("App", 36),
            Column::text("Version", 20),
        ],
        rows: found.members.iter().enumerate().map(row).collect(),
        subtitle: styled(Role::Text, &found.fingerprint),
        footer: found.place.as_ref().and_then(Place::credit).map(|credit| credit.plain()).unwrap_or_default(),
        ..Table::default()
    }
}
