//! The classes of a series, and the paths that hold the selected one.

use std::cmp::Reverse;

use crate::base::text::counted;
use crate::base::units::{bytes, grouped, signed, sparkline};
use crate::code::names;
use crate::heap::leaks::paths::PathIx;
use crate::heap::leaks::route::Route;
use crate::heap::leaks::suspects;
use crate::heap::series::{ClassSeries, Measure, change};
use crate::report::finding::Target;
use crate::report::heap::HeapReport;
use crate::report::leaks::trend;
use crate::tui::action::Action;
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Cell, Column, Row, Table};
use crate::tui::theme::Role;

const MOST_HOLDERS: usize = 100;

/// What the class table shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClassTableOptions {
    pub by_count: bool,
    /// The step from this dump to the next, instead of first to last.
    pub step: Option<usize>,
    pub only_candidates: bool,
}

pub fn class_text(class: &str) -> Styled {
    let short = if names::is_minified(class) { class } else { names::simple(class) };
    Styled::default().qualified(Role::Text, class, short)
}

pub fn size(count: u64) -> Cell {
    styled(Role::Text, bytes(count)).valued(count)
}

pub fn classes(state: &State, report: &HeapReport) -> Table {
    let options = state.class_table;
    let last = report.snapshots.len() - 1;
    let (measure, unit) = if options.by_count {
        (Measure::Count, grouped as fn(u64) -> String)
    } else {
        (Measure::Bytes, bytes as fn(u64) -> String)
    };
    let (from, to) = options.step.filter(|&step| step < last).map_or((0, last), |step| (step, step + 1));
    let gain = |class: &ClassSeries| change(class.values(measure)[from], class.values(measure)[to]);
    let mut shown: Vec<_> = report
        .classes
        .iter()
        .enumerate()
        .filter(|(_, class)| !options.only_candidates || last == 0 || class.only_grows(measure))
        .collect();
    shown.sort_by_key(|(_, class)| Reverse((gain(class), class.values(measure)[to])));
    let retained = state.investigation.leaks.as_ref().and_then(|leaks| leaks.holdings.class_retained());
    let row = |&(index, class): &(usize, &ClassSeries)| {
        let values = class.values(measure);
        let name = class_text(&class.class_name).into();
        let figure = |at: usize| styled(Role::Text, unit(values[at])).valued(values[at]);
        let role = if class.only_grows(measure) { Role::Warning } else { Role::Muted };
        let mut cells = match last {
            0 => vec![size(class.bytes[0]), styled(Role::Text, grouped(class.counts[0])).valued(class.counts[0]), name],
            _ => vec![
                styled(role, signed(gain(class), unit)).valued(gain(class)),
                styled(role, sparkline(values)).valued(values.windows(2).filter(|it| it[1] > it[0]).count()),
                figure(from),
                figure(to),
                name,
            ],
        };
        if let Some(retained) = retained {
            cells.insert(cells.len() - 1, size(retained.get(&class.class_name).copied().unwrap_or(0)));
        }
        Row::new(Target::Class(index), cells)
    };
    let mut titles = if last == 0 { vec!["Bytes", "Count"] } else { vec!["Change", "Trend", "First", "Last"] };
    titles.extend(retained.map(|_| "Retained"));
    let totals: Vec<_> =
        report.snapshots.iter().map(|it| measure.pick(it.object_count, it.total_shallow_bytes)).collect();
    let span = options.step.filter(|_| last > 0).map(|_| format!(", dump {from} → {to}")).unwrap_or_default();
    let trend = if last == 0 { String::new() } else { format!("{} {} → ", sparkline(&totals), unit(totals[from])) };
    let hidden = report.classes.len() - shown.len();
    let key = state.settings.keymap.label(Action::Candidates);
    Table {
        columns: titles.iter().map(|title| Column::number(title)).chain([Column::wide("Class")]).collect(),
        rows: shown.iter().map(row).collect(),
        subtitle: styled(Role::Text, format!("{trend}{}{}{span}", unit(totals[to]), measure.pick(" objects", ""))),
        footer: if hidden > 0 {
            format!("{} that fall or stay, {key} shows them", counted(hidden, "class"))
        } else {
            String::new()
        },
        ..Table::because("No class grows from the first dump to the last without falling.")
    }
}

pub fn without_graph(state: &State) -> Table {
    Table::because(if state.loading.is_some() {
        "The object graph is being built…"
    } else {
        "The object graph was not built. Open the dumps again to see what holds what."
    })
}

pub fn holders(state: &State) -> Table {
    let Some((leaks, class)) = state.investigation.leaks.as_ref().zip(state.class()) else {
        return without_graph(state);
    };
    let holdings = &leaks.holdings;
    let found = suspects::paths_to(holdings, &[class.class_name.clone()].into_iter().collect());
    let row = |&index: &PathIx| {
        let path = holdings.paths.get(index);
        let is_a_leak = leaks.report.suspects.iter().any(|suspect| suspect.end == index && suspect.leak);
        let counts = path.series(|held| held.count);
        let role = if is_a_leak || path.gone.is_some() { Role::Danger } else { Role::Text };
        let sorts_by = if counts.len() > 1 { change(counts[0], path.last().count) } else { path.last().count as i64 };
        let route = Route::of_path(holdings, index);
        let short = route.short();
        let holder = route.holder.map(|holder| holder.short()).unwrap_or_default();
        let names = match short.split_once(&holder) {
            Some((before, after)) => styled(Role::Muted, before).kept(Role::Literal, &holder).and(Role::Literal, after),
            None => styled(Role::Literal, &short),
        };
        Row::new(
            Target::Path(index),
            [styled(role, trend(&counts)).valued(sorts_by), size(path.last().retained), names.into()],
        )
    };
    Table {
        columns: vec![
            Column { most: Some(26), ..Column::number("Count") },
            Column::number("Retained"),
            Column::wide("Path"),
        ],
        rows: found.iter().take(MOST_HOLDERS).map(row).collect(),
        subtitle: class_text(&class.class_name),
        footer: if found.len() > MOST_HOLDERS {
            format!("the first of {}", counted(found.len(), "path"))
        } else {
            String::new()
        },
        ..Table::because("Nothing holds these strongly: they are garbage, or only weakly held, and so no leak.")
    }
}
