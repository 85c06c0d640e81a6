//! A bitmap in half blocks, two pixels to a cell. Without colours it is drawn in shades.

use ratatui::layout::Rect;
use ratatui::style::Color;

use super::Canvas;
use crate::heap::explore::Picture;
use crate::tui::theme::nearest_of_256;

const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];

impl Canvas<'_> {
    pub(super) fn picture(&mut self, picture: &Picture, area: Rect) {
        let area = area.intersection(self.buffer.area);
        if area.is_empty() {
            return;
        }
        let settings = &self.state.settings;
        let fitted = picture.fitted(area.width.into(), 2 * u32::from(area.height));
        let (width, height) = fitted.size();
        let left = area.x + (area.width - width as u16) / 2;
        let colour = |[red, green, blue]: [u8; 3]| {
            let exact = Color::Rgb(red, green, blue);
            if settings.true_colour { exact } else { nearest_of_256(exact) }
        };
        for y in (0..height).step_by(2) {
            for x in 0..width {
                let [upper, lower] = [y, (y + 1).min(height - 1)].map(|y| on_checks(&fitted, x, y));
                let cell = &mut self.buffer[(left + x as u16, area.y + (y / 2) as u16)];
                if settings.theme.has_colours() && !settings.ascii {
                    cell.set_char('▀').set_fg(colour(upper)).set_bg(colour(lower));
                } else {
                    let light: usize = upper.into_iter().chain(lower).map(usize::from).sum();
                    cell.set_char(SHADES[light * SHADES.len() / (6 * 256)]);
                }
            }
        }
    }
}

/// What is transparent shows grey checks, against which black and white icons can both be seen.
fn on_checks(picture: &Picture, x: u32, y: u32) -> [u8; 3] {
    let [red, green, blue, alpha] = picture.pixel(x, y).map(u32::from);
    let grey = if (x / 4 + y / 4).is_multiple_of(2) { 110 } else { 140 };
    [red, green, blue].map(|value| ((value * alpha + grey * (255 - alpha)) / 255) as u8)
}
