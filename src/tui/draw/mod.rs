//! State to cells.

mod chrome;
mod overlay;
mod pane;
mod picture;
mod timeline;

pub use overlay::page_rows;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType, Widget};

use super::layout;
use super::state::State;
use super::styled::{Styled, styled};
use super::theme::Role;

pub fn screen(state: &State, buffer: &mut Buffer) {
    let mut canvas = Canvas { state, buffer };
    canvas.clear(state.screen);
    let [header, _, footer] = layout::bands(state.screen);
    canvas.header(header);
    for (pane, area) in layout::panes(state) {
        canvas.pane(pane, area);
    }
    canvas.footer(footer);
    if let Some(overlay) = &state.overlay {
        canvas.overlay(overlay, footer);
    }
    if state.settings.ascii {
        for cell in &mut buffer.content {
            cell.symbol().parse().ok().and_then(in_ascii).map(|plain| cell.set_char(plain));
        }
    }
}

struct Canvas<'a> {
    state: &'a State,
    buffer: &'a mut Buffer,
}

impl Canvas<'_> {
    fn style(&self, role: Role) -> Style {
        self.state.settings.theme.style(role)
    }

    fn clear(&mut self, area: Rect) {
        ratatui::widgets::Clear.render(area, self.buffer);
        self.buffer.set_style(area, self.style(Role::Text));
    }

    /// Writes on the area's row `y`, as far as there is room.
    fn line(&mut self, area: Rect, y: usize, text: &Styled) {
        let area = area.intersection(self.buffer.area);
        if y >= area.height.into() {
            return;
        }
        let mut x = area.x;
        for span in &text.0 {
            let room = usize::from(area.right().saturating_sub(x));
            (x, _) = self.buffer.set_stringn(x, area.y + y as u16, &span.text, room, self.style(span.role));
        }
    }

    fn lines(&mut self, area: Rect, lines: &[Styled]) {
        for (y, line) in lines.iter().enumerate() {
            self.line(area, y, line);
        }
    }

    /// Paints a row as selected. Colours inside it would become stripes of background, so only matches keep a style.
    fn selection(&mut self, area: Rect, y: usize, text: Styled) {
        let row = Rect { y: area.y.saturating_add(y as u16), height: 1, ..area }.intersection(area);
        let plain = text.0.into_iter().map(|span| super::styled::Span {
            role: if span.role == Role::Match { span.role } else { Role::Text },
            ..span
        });
        self.line(row, 0, &Styled(plain.collect()));
        self.buffer.set_style(row, self.style(Role::Selection));
    }

    /// A border, heavy when focused, with a title and a note at either end of its foot.
    fn frame(&mut self, area: Rect, is_focused: bool, title: Styled, notes: [Styled; 2]) {
        if layout::inside(area) == area {
            return;
        }
        let (kind, role) =
            if is_focused { (BorderType::Thick, Role::BorderFocused) } else { (BorderType::Rounded, Role::Border) };
        Block::bordered().border_type(kind).border_style(self.style(role)).render(area, self.buffer);
        let edge = Rect { x: area.x + 1, width: area.width - 2, ..area };
        let [left, right] = notes;
        let right_width = if right.0.is_empty() { 0 } else { (right.width() + 2).min(edge.width.into()) as u16 };
        let foot = usize::from(area.height - 1);
        self.label(edge, 0, title);
        self.label(Rect { width: edge.width - right_width, ..edge }, foot, left);
        self.label(Rect { x: edge.right() - right_width, width: right_width, ..edge }, foot, right);
    }

    fn label(&mut self, area: Rect, y: usize, text: Styled) {
        if !text.0.is_empty() {
            let text =
                styled(Role::Text, " ").then(text.fit(usize::from(area.width).saturating_sub(2))).and(Role::Text, " ");
            self.clear(Rect { y: area.y + y as u16, height: 1, width: area.width.min(text.width() as u16), ..area });
            self.line(area, y, &text);
        }
    }
}

/// The stand-in for each symbol that the workbench draws. Text from the input keeps its letters.
fn in_ascii(symbol: char) -> Option<char> {
    let ramp = "▁▂▃▄▅▆▇█".chars().zip("_.:-=+*#".chars()).find(|(block, _)| *block == symbol).map(|(_, plain)| plain);
    ramp.or(match symbol {
        '─' => Some('-'),
        '━' | '≡' | '▒' => Some('='),
        '│' | '┃' | '▏' => Some('|'),
        '╭' | '╮' | '╰' | '╯' | '└' | '├' => Some('+'),
        '┏' | '┓' | '┗' | '┛' | '▓' => Some('#'),
        '▶' | '›' | '→' | '▸' => Some('>'),
        '●' | '•' | '★' => Some('*'),
        '▲' => Some('^'),
        '▼' | '▾' => Some('v'),
        '○' => Some('o'),
        '·' | '░' => Some('.'),
        '…' => Some('~'),
        '×' => Some('x'),
        'Δ' => Some('d'),
        '±' => Some('~'),
        '✎' => Some('%'),
        _ => None,
    })
}
