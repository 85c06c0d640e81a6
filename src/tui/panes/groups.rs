//! The groups of many ANRs, and the selected group's members and facts.

use std::collections::HashMap;
use std::fmt;

use super::card;
use crate::anr::group::{Change, Member};
use crate::anr::triage::Status;
use crate::code::version::Version;
use crate::report::finding::Target;
use crate::report::group::{GroupReport, GroupView, Links};
use crate::tui::action::Action;
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Cell, Column, Row, Table};
use crate::tui::theme::Role;

const BAR: usize = 8;
/// Below this the room of the bar and the versions goes to the names.
const WIDE: u16 = 120;

/// What a group must have to be listed: at most one of each kind.
#[derive(Default)]
pub struct Narrowing(pub Vec<Only>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Only {
    Change(Change),
    Regressions,
    /// `None` for those that nobody has triaged.
    Status(Option<Status>),
    Owner(String),
    Version(String),
}

impl Only {
    /// Each that would list this group.
    pub fn all_of(group: &GroupView) -> Vec<Self> {
        let mut all = vec![Self::Status(group.decision.status)];
        all.extend(group.change.map(Self::Change));
        if group.regression {
            all.push(Self::Regressions);
        }
        all.extend(group.owners.iter().cloned().map(Self::Owner));
        all.extend(group.spread.versions.iter().filter_map(|it| it.version.clone()).map(Self::Version));
        all
    }
}

impl fmt::Display for Only {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Change(change) => write!(f, "change {change}"),
            Self::Regressions => f.write_str("regressions"),
            Self::Status(Some(status)) => write!(f, "status {status}"),
            Self::Status(None) => f.write_str("status untriaged"),
            Self::Owner(owner) => write!(f, "owner {owner}"),
            Self::Version(version) => write!(f, "version {version}"),
        }
    }
}

impl Narrowing {
    pub fn add(&mut self, only: Only) {
        self.0.retain(|known| std::mem::discriminant(known) != std::mem::discriminant(&only));
        self.0.push(only);
    }

    fn admits(&self, group: &GroupView) -> bool {
        self.0.iter().all(|only| Only::all_of(group).contains(only))
    }

    fn admits_member(&self, member: &Member) -> bool {
        !self.0.iter().any(|only| matches!(only, Only::Version(version) if member.version.as_ref() != Some(version)))
    }
}

pub fn table(state: &State, report: &GroupReport) -> Table {
    let largest = report.groups.first().map_or(1, |group| group.events.max(1));
    let is_wide = state.screen.width >= WIDE;
    let bar = if is_wide { BAR } else { 0 };
    let mut namesakes: HashMap<_, usize> = HashMap::new();
    for group in &report.groups {
        *namesakes.entry((group.cause, &group.at)).or_default() += 1;
    }
    let row = |(index, group): (usize, &GroupView)| {
        let filled = "█".repeat((group.events as f64 / largest as f64 * bar as f64).ceil() as usize);
        let share = styled(Role::Warning, format!("{filled:<bar$}")).and(Role::Text, format!("{:>5.1}%", group.share));
        let cells: [Cell; 8] = [
            styled(Role::Text, group.amount()).valued(group.events),
            share.valued(group.events),
            group.change.map(|change| styled(role_of(change), change).valued(change as usize)).unwrap_or_default(),
            styled(if group.regression { Role::Danger } else { Role::Text }, group.status_word()).into(),
            styled(Role::Danger, group.cause.name()).into(),
            name(group, namesakes[&(group.cause, &group.at)] > 1).into(),
            styled(Role::Literal, group.owners.join(" ")).into(),
            if is_wide { Styled::from(&group.version_list()).into() } else { Cell::default() },
        ];
        Row { is_hidden: !state.narrowing.admits(group), ..Row::new(Target::Group(index), cells) }
    };
    let mut subtitle = Styled::from(&report.title());
    if let Some(comparison) = &report.comparison {
        subtitle = subtitle
            .and(Role::Text, format!(", {} against {}", comparison.release.version, comparison.baseline.version));
    }
    let columns = vec![
        Column::number("ANRs"),
        Column::number("Share"),
        Column::text("Change", 6),
        Column::text("Status", 13),
        Column::text("Cause", 11),
        Column::wide("At"),
        Column::text("Owners", 24),
        Column::text("Versions", usize::from(state.screen.width) / 5),
    ];
    let rows = report.groups.iter().enumerate().map(row).collect();
    Table { rows, columns, subtitle, footer: narrowed(state), ..Table::because("No file holds an ANR.") }
        .without_empty_columns()
}

/// Summaries all begin alike, so a row begins with what is its own.
fn name(group: &GroupView, has_a_namesake: bool) -> Styled {
    let mut name =
        styled(Role::Muted, if has_a_namesake { format!("{:.4} ", group.fingerprint) } else { String::new() });
    let Some(at) = &group.at else { return name.then(Styled::from(&group.summary)) };
    name = name.and(Role::App, at);
    if let Some(callers) = group.caller_list() {
        name = name.and(Role::Text, " from ").then(Styled::from(&callers));
    }
    name.and(Role::Muted, format!(" · {}", group.summary.plain()))
}

fn role_of(change: Change) -> Role {
    match change {
        Change::New => Role::Danger,
        Change::Worse => Role::Warning,
        Change::Better | Change::Gone => Role::Good,
        Change::Same => Role::Muted,
    }
}

fn narrowed(state: &State) -> String {
    let only: Vec<_> = state.narrowing.0.iter().map(ToString::to_string).collect();
    if only.is_empty() {
        return String::new();
    }
    format!("only {}; {} changes that", only.join(", "), state.settings.keymap.label(Action::Narrow))
}

pub fn members(state: &State, group: &GroupView) -> Table {
    let text = |value: &Option<String>| styled(Role::Text, value.as_deref().unwrap_or_default()).into();
    let mut rising: Vec<_> = group.spread.versions.iter().map(|it| &it.version).collect();
    rising.sort_by_cached_key(|version| version.as_deref().map(|text| Version::parse(text).sort_key()));
    let row = |(index, member): (usize, &Member)| {
        let rank = rising.iter().position(|version| **version == member.version).unwrap_or(0);
        let version = styled(Role::Text, member.version.as_deref().unwrap_or_default()).valued(rank);
        let mut file = Styled::default().qualified(Role::Literal, &member.file, &crate::input::file_name(&member.path));
        if member.entry > 1 {
            file = file.and(Role::Text, format!(", entry {}", member.entry));
        }
        let cells: [Cell; 6] = [
            version,
            file.into(),
            text(&member.day),
            text(&member.device),
            text(&member.os),
            text(&member.application),
        ];
        let row = Row::new(Target::Member { group: state.here.subject.group, member: index }, cells);
        Row { is_hidden: !state.narrowing.admits_member(member), ..row }
    };
    let columns = vec![
        Column::text("Version", 20),
        Column::wide("File"),
        Column::text("Day", 10),
        Column::text("Device", 18),
        Column::text("OS", 22),
        Column::text("App", 36),
    ];
    let rows = group.members.iter().enumerate().map(row).collect();
    Table { columns, rows, subtitle: styled(Role::Text, &group.fingerprint), ..Table::default() }
        .without_empty_columns()
}

pub fn about(state: &State, report: &GroupReport, group: &GroupView) -> Table {
    let target = Target::Group(state.here.subject.group);
    let note = state.investigation.topic(&target).and_then(|topic| state.investigation.note(&topic));
    let mut lines = vec![Styled::from(&group.summary)];
    let (line, advice) = card::answer_of_the_group(state);
    // The facts have the line where the checkout does.
    lines.extend(line.filter(|_| group.place.is_none()).iter().flat_map(|line| card::line_rows(line, usize::MAX)));
    lines.extend(advice.first().map(|first| styled(Role::Header, "What to try  ").then(first.into())));
    lines.extend(note.into_iter().flat_map(|note| note.text.lines()).map(|line| styled(Role::Warning, line)));
    lines.extend(report.facts_of(group, Links::AsText).iter().map(|fact| styled(Role::Muted, "• ").then(fact.into())));
    let rows = lines.into_iter().map(|line| Row::new(target.clone(), [line])).collect();
    Table { always_wraps: true, hang: 2, is_searched: true, ..Table::of_lines(rows) }
}
