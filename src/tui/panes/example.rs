//! The stack of the selected group's example, or of the report that is selected in it.

use super::threads::frame_text;
use crate::base::text::counted;
use crate::code::ownership::Owner;
use crate::report::anr::{FrameView, ThreadView};
use crate::report::finding::Target;
use crate::tui::state::{Previewed, State};
use crate::tui::styled::styled;
use crate::tui::table::{Row, Table};
use crate::tui::theme::Role;

/// The pane is small, so it starts just above the line to change.
const FRAMES_ABOVE: usize = 2;
/// Of a thread that main waits for, so that main's own are in sight too. The app's are never left out.
const FRAMES_OF_A_HOLDER: usize = 6;

pub fn table(state: &State) -> Table {
    let report = match &state.previewed {
        Some(Previewed { report: Some(Ok(report)), .. }) => report,
        Some(Previewed { report: Some(Err(error)), .. }) => return Table::because(error.to_string()),
        _ => return Table::because("Reading the report…"),
    };
    let target = Target::Member { group: state.here.subject.group, member: state.here.subject.member };
    let main = report.main.as_ref();
    let holder = report.culprit().filter(|culprit| main.is_none_or(|main| main.index != culprit.index));
    let mut rows = Vec::new();
    for (thread, most) in [(holder, FRAMES_OF_A_HOLDER), (main, usize::MAX)] {
        rows.extend(thread.map(|thread| stack(thread, most, &target)).unwrap_or_default());
    }
    let about = [&report.version, &report.device].into_iter().flatten().cloned().collect::<Vec<_>>();
    Table {
        subtitle: styled(Role::Text, about.join(", ")),
        empty: "The report has no stacks.".to_owned(),
        is_searched: true,
        ..Table::of_lines(rows)
    }
}

fn stack(thread: &ThreadView, most: usize, target: &Target) -> Vec<Row> {
    let skipped = thread.line_to_change().unwrap_or(0).saturating_sub(FRAMES_ABOVE);
    let above = if skipped > 0 { format!(", under {}", counted(skipped, "more frame")) } else { String::new() };
    let caption =
        styled(Role::Header, &thread.name).and(Role::Text, format!(", {}", thread.doing)).and(Role::Muted, above);
    let frame = |view| Row::new(target.clone(), [styled(Role::Text, "  ").then(frame_text(view, true))]);
    let is_shown = |(at, view): &(usize, &FrameView)| *at < most || view.owner == Owner::App;
    let frames = thread.stack.iter().skip(skipped).enumerate().filter(is_shown).map(|(_, view)| frame(view));
    std::iter::once(Row::caption(caption)).chain(frames).collect()
}
