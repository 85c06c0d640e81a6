//! The detectors' rows, and the SQL console's result.

use crate::base::text::{Prose, counted};
use crate::base::units::duration_of_ms;
use crate::investigation::Traces;
use crate::report::document::code;
use crate::report::finding::Target;
use crate::report::trace::{FeltView, Moment, RowIx, RowView};
use crate::trace::processor::Cell;
use crate::tui::action::Action;
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Column, Row, Table};
use crate::tui::theme::Role;

pub fn rows(traces: &Traces) -> Table {
    let report = &traces.report;
    let row = |(index, row): (RowIx, &RowView)| {
        let total = styled(Role::Text, if row.total_ms > 0.0 { duration_of_ms(row.total_ms) } else { String::new() })
            .valued((row.total_ms * 1000.0) as i64);
        let runs = match report.traces.len() {
            1 => Default::default(),
            all => styled(Role::Muted, format!("{}/{all}", row.runs)).valued(row.runs),
        };
        let what = styled(Role::Literal, &row.location).and(Role::Text, "  ").then((&row.detail).into());
        Row::new(
            Target::TraceRow(index),
            [styled(Role::Warning, report.detectors[index.0].id).into(), total, runs, what.into()],
        )
    };
    let other = |kind: &str, ms: f64, words: Prose, moment| {
        let total = styled(Role::Text, duration_of_ms(ms)).valued((ms * 1000.0) as i64);
        Row::new(
            Target::Moment(moment),
            [styled(Role::Warning, kind).into(), total, Default::default(), Styled::from(&words).into()],
        )
    };
    let mut rows: Vec<_> = report.shown_rows().map(row).collect();
    for (at, startup) in report.startups.iter().enumerate() {
        let kind = startup.temperature.map_or("launch".to_owned(), |kind| format!("{kind} start"));
        rows.push(other(&kind, startup.total_ms, startup.where_it_went(3).into(), Moment::Startup(at)));
    }
    for (at, frame) in report.frames.iter().enumerate() {
        let cause = frame.cause().or(frame.jank_type.as_ref().map(code)).unwrap_or_default();
        rows.push(other(
            if frame.is_frozen { "frozen frame" } else { "late frame" },
            frame.total_ms,
            cause,
            Moment::Frame(at),
        ));
    }
    let unrecorded = report.detectors.iter().filter(|detector| !detector.recorded).count();
    Table {
        columns: vec![
            Column::text("Detector", 20),
            Column::number("Total"),
            Column::number("Runs"),
            Column::wide("Where"),
        ],
        rows,
        footer: if unrecorded > 0 { format!("no data for {}", counted(unrecorded, "detector")) } else { String::new() },
        ..Table::because("No detector found anything in the window.")
    }
    .without_empty_columns()
}

/// Each thread under the one that waits for it.
pub fn waits(traces: &Traces, felt: usize) -> Table {
    let lines = traces.report.findings.get(felt).map(FeltView::drawing).unwrap_or_default();
    let row = |(step, line): (usize, &Prose)| Row {
        is_brief: true,
        ..Row::new(Target::Moment(Moment::Step(felt, step)), [Styled::from(line)])
    };
    Table {
        empty: "This finding follows no thread's wait.".to_owned(),
        always_wraps: true,
        hang: 4,
        ..Table::of_lines(lines.iter().enumerate().map(row).collect())
    }
}

/// The timeline has no rows. Its table gives the pane its title, and the reason when there is nothing to draw.
pub fn timeline(state: &State, traces: &Traces) -> Table {
    let run = state.here.subject.viewport.run;
    let name = crate::input::file_name(traces.runs[run].name.as_ref());
    Table {
        subtitle: styled(Role::Text, name),
        ..Table::because("The trace has nothing of this process's main thread.")
    }
}

pub fn result(state: &State) -> Table {
    let key = state.settings.keymap.label(Action::Sql);
    let (sql, report) = match (state.console.history.last(), &state.console.result) {
        (Some(sql), Some(Ok(report))) => (sql, &report.result),
        (_, Some(Err(error))) => return Table::because(error.to_string()),
        (Some(_), None) => return Table::because("Running…"),
        (None, _) => {
            return Table::because(format!(
                "Press {key} to run SQL on the trace. It uses Perfetto's trace_processor, which is downloaded once if need be."
            ));
        }
    };
    // The first column of text is usually a name, and gets the room.
    let wide = (0..report.columns.len()).find(|&at| !report.is_numeric(at));
    let column = |(at, name): (usize, &String)| match report.is_numeric(at) {
        true => Column { most: Some(20), ..Column::number(name) },
        false if Some(at) == wide => Column::wide(name),
        false => Column::text(name, 32),
    };
    let cell = |cell: &Cell| match cell {
        Cell::Integer(number) => styled(Role::Number, number).valued(*number),
        Cell::Real(number) => styled(Role::Number, number).valued((number * 1e3) as i64),
        Cell::Null => styled(Role::Muted, cell).into(),
        Cell::Text(text) => styled(Role::Text, text).into(),
    };
    let hidden = report.row_count - report.rows.len();
    Table {
        columns: report.columns.iter().enumerate().map(column).collect(),
        rows: report.rows.iter().map(|row| Row::new(Target::Nothing, row.iter().map(cell))).collect(),
        subtitle: Styled::default().and(Role::Literal, sql),
        footer: if hidden > 0 {
            format!("and {}; `defrost query` prints them all", counted(hidden, "more row"))
        } else {
            String::new()
        },
        ..Table::because("The query gave no rows.")
    }
}
