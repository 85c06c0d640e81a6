//! The timeline pane: a ruler, the ANR's mark, the lanes, and a line about the moment in the middle.

use ratatui::layout::Rect;

use super::Canvas;
use crate::base::units::duration;
use crate::investigation::Traces;
use crate::trace::felt::Felt;
use crate::trace::model::{Interval, LATEST, NOBODY, Trace};
use crate::tui::styled::{Styled, styled};
use crate::tui::theme::Role;
use crate::tui::timeline::{Content, Lane, Viewport, frame_in, look};

const NAMES: usize = 14;
/// Where there is room, all that the kernel keeps of a thread's name is shown.
const WHOLE_NAMES: usize = 18;
const ROOMY: u16 = 110;

impl Canvas<'_> {
    pub(super) fn timeline(&mut self, traces: &Traces, area: Rect, is_focused: bool) {
        let viewport = self.state.here.subject.viewport;
        let trace = &traces.models[viewport.run];
        let run = &traces.runs[viewport.run];
        let lanes = &self.state.lanes[viewport.run];
        let names = if area.width >= ROOMY { WHOLE_NAMES } else { NAMES };
        let columns = usize::from(area.width).saturating_sub(names + 1);
        let height = usize::from(area.height);
        let named = |name: Styled| {
            let name = name.fit(names - 1);
            let padding = names.saturating_sub(name.width());
            name.and(Role::Text, " ".repeat(padding))
        };
        self.line(area, 0, &named(Styled::default()).then(viewport.ruler(run.window.start, columns)));
        let mark = |canvas: &mut Self, column: usize, text: Styled| {
            let offset = ((names + column) as u16).min(area.width);
            canvas.line(Rect { x: area.x + offset, width: area.width - offset, ..area }, 1, &text);
        };
        mark(self, columns / 2, styled(Role::Key, "▾"));
        let ours =
            traces.report.rows("anr").flat_map(|(_, row)| &row.occurrences).filter(|seen| seen.run == viewport.run);
        for column in ours.filter_map(|seen| viewport.column_of(seen.tally.at.start, columns)) {
            mark(self, column, styled(Role::Danger, "▼ ANR"));
        }
        let room = height.saturating_sub(3);
        for (y, (at, lane)) in
            lanes.iter().enumerate().skip((viewport.lane + 1).saturating_sub(room)).take(room).enumerate()
        {
            let name = match lane.content {
                Content::Frames => "frames".to_owned(),
                Content::States if Some(lane.thread) == run.main => "main".to_owned(),
                Content::States => trace.thread(lane.thread).label(),
                Content::Slices(_) => String::new(),
            };
            let pointer = styled(Role::Key, if at == viewport.lane { "› " } else { "  " });
            let role = if at == viewport.lane && is_focused { Role::Title } else { Role::Text };
            self.line(
                area,
                y + 2,
                &named(pointer.and(role, name)).then(lane.line(trace, &run.felt, &viewport, columns)),
            );
        }
        if let Some(lane) = lanes.get(viewport.lane).filter(|_| height > 3) {
            let moment = styled(Role::Key, format!("  ▾ {}  ", duration(viewport.centre() - run.window.start)));
            self.line(
                area,
                height - 1,
                &moment.then(about(trace, &run.felt, lane, &viewport, columns)).fit(area.width.into()),
            );
        }
    }
}

fn about(trace: &Trace, felt: &Felt, lane: &Lane, viewport: &Viewport, columns: usize) -> Styled {
    let thread = trace.thread(lane.thread);
    let now = viewport.centre();
    let length = |start: i64, end: i64| if end == LATEST { "unfinished".to_owned() } else { duration(end - start) };
    let cell = Interval { start: now, end: now + viewport.range.length() / columns.max(1) as i64 };
    if matches!(lane.content, Content::Frames) {
        let Some(frame) = frame_in(felt, cell) else { return styled(Role::Muted, "no frame") };
        let late = if frame.is_late(felt.least_overrun) {
            format!(", {} late", duration(frame.overrun()))
        } else {
            String::new()
        };
        let reason = frame.jank.as_ref().filter(|_| !late.is_empty()).map(|jank| format!("  {}", jank.kind));
        return styled(Role::Text, format!("{}{late}", duration(frame.span().length())))
            .and(Role::Literal, reason.unwrap_or_default());
    }
    if !lane.is_of_states() {
        let slice = lane.slice_in(thread, cell);
        return slice.map_or_else(
            || styled(Role::Muted, "no slice"),
            |slice| styled(Role::Text, length(slice.start, slice.end) + "  ").and(Role::Literal, trace.name(slice)),
        );
    }
    let Some((at, change, _)) = thread.states_in(Interval { start: now, end: now + 1 }).next() else {
        return styled(Role::Muted, "no scheduling was recorded here");
    };
    let next = thread.states.get(at + 1);
    let waker = next
        .filter(|next| next.waker != NOBODY)
        .map(|next| format!(", until {} woke it", trace.thread(next.waker).label()));
    let function = Some(trace.blocked_in(change)).filter(|name| !name.is_empty()).map(|name| format!(" in {name}"));
    styled(
        Role::Text,
        format!(
            "{}  {}{}{}",
            length(change.start, next.map_or(LATEST, |next| next.start)),
            look(change).2,
            function.unwrap_or_default(),
            waker.unwrap_or_default()
        ),
    )
}

pub fn legend() -> Styled {
    let states = [
        (Role::Running, "█", " running  "),
        (Role::Runnable, "▓", " runnable  "),
        (Role::Blocked, "▒", " disk  "),
        (Role::Muted, "░", " asleep"),
    ];
    states
        .into_iter()
        .fold(Styled::default(), |line, (role, symbol, words)| line.and(role, symbol).and(Role::Muted, words))
}
