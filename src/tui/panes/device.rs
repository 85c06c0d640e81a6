//! The attached app's memory as it changes, and what has been captured from it.

use crate::base::files;
use crate::base::units::{bytes, signed, sparkline_of_at_least};
use crate::heap::meminfo::Meminfo;
use crate::heap::series::change;
use crate::report::finding::Target;
use crate::tui::action::Action;
use crate::tui::device::{Device, Presence};
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Column, Row, Table};
use crate::tui::theme::Role;

type Part = (&'static str, fn(&Meminfo) -> Option<u64>);

const PARTS: [Part; 4] = [
    ("Java heap", |it| it.java_heap_kb),
    ("Native heap", |it| it.native_heap_kb),
    ("Graphics", |it| it.graphics_kb),
    ("Total PSS", |it| it.total_pss_kb),
];
/// What the other columns and the borders take.
const BESIDE_THE_SPARKLINE: usize = 41;
/// A sparkline spans at least this, so that a few pages of noise do not look like a leak.
const LEAST_SPAN: u64 = 2 << 20;

pub fn memory(state: &State, device: &Device) -> Table {
    let shown = usize::from(state.screen.width).saturating_sub(BESIDE_THE_SPARKLINE).max(1);
    let readings = || device.readings.iter().skip(device.readings.len().saturating_sub(shown));
    let row = |(name, of): &Part| {
        let values: Vec<_> = readings().filter_map(of).map(|kib| kib.saturating_mul(1024)).collect();
        let now = *values.last()?;
        let cells = [
            styled(Role::Text, name),
            styled(Role::Number, bytes(now)),
            styled(Role::Text, signed(change(values[0], now), bytes)),
            styled(Role::Good, sparkline_of_at_least(&values, LEAST_SPAN)),
        ];
        Some(Row::new(Target::Nothing, cells))
    };
    let app = &device.live.app;
    let pid = device.readings.back().and_then(|reading| reading.pid).map(|pid| format!(" ({pid})"));
    let trouble = match &device.presence {
        Presence::Unknown | Presence::Running => String::new(),
        Presence::NotRunning => format!("{app} is not running. Open it on the phone."),
        Presence::Lost(error) => format!("{}. It is picked up again when it is back.", error.cause()),
    };
    Table {
        columns: vec![
            Column::text("Part", 11),
            Column::number("Now"),
            Column::number("Change"),
            Column::wide("Each second, with no forced GC"),
        ],
        rows: PARTS.iter().filter_map(row).collect(),
        subtitle: styled(Role::Literal, app)
            .and(Role::Text, format!("{} on {}", pid.unwrap_or_default(), device.live.capture.phone.attached.label())),
        empty: "No reading yet.".to_owned(),
        footer: trouble,
        ..Table::default()
    }
}

/// The latest first.
pub fn captures(state: &State, device: &Device) -> Table {
    let key = |action| state.settings.keymap.label(action);
    let under_way = device.under_way.iter().map(|it| styled(Role::Warning, format!("{}…", it.step)));
    let folder = &device.live.capture.folder.path;
    let lines = under_way.chain(device.log.iter().rev().cloned());
    Table {
        subtitle: styled(Role::Text, files::with_slashes(folder.strip_prefix(&state.request.root).unwrap_or(folder))),
        empty: format!(
            "{} takes a heap dump: take three, with the same use of the app between them. {} dumps the threads, and {} \
             records a trace. An ANR opens by itself.",
            key(Action::DumpHeap),
            key(Action::DumpThreads),
            key(Action::Record)
        ),
        always_wraps: true,
        ..Table::of_lines(lines.map(|line: Styled| Row::new(Target::Nothing, [line])).collect())
    }
}
