//! A screen as a picture. Lines and blocks are drawn as shapes, so that they join up in any font.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

const WIDTH: f32 = 9.0;
const HEIGHT: f32 = 19.0;
const MARGIN: f32 = 12.0;

pub fn of(buffer: &Buffer) -> String {
    let width = f32::from(buffer.area.width) * WIDTH + 2.0 * MARGIN;
    let height = f32::from(buffer.area.height) * HEIGHT + 2.0 * MARGIN;
    let ground = buffer.content[0].bg;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" xml:space=\"preserve\" \
         font-family=\"'DejaVu Sans Mono',Menlo,monospace\" font-size=\"14.95\">\n<style>text {{ white-space: pre }}</style>\n<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"{ground}\"/>\n"
    );
    for (row, cells) in buffer.content.chunks(buffer.area.width.into()).enumerate() {
        let mut x = MARGIN;
        let y = MARGIN + row as f32 * HEIGHT;
        let is_alike = |a: &Cell, b: &Cell| {
            a.style() == b.style() && (a.symbol() == b.symbol() || (a.symbol().is_ascii() && b.symbol().is_ascii()))
        };
        for run in cells.chunk_by(is_alike) {
            draw(&mut svg, run, [x, y], ground);
            x += run.len() as f32 * WIDTH;
        }
    }
    svg + "</svg>\n"
}

fn draw(svg: &mut String, run: &[Cell], [x, y]: [f32; 2], ground: Color) {
    let cell = &run[0];
    let width = run.len() as f32 * WIDTH;
    let mut rectangle = |[left, top, across, down]: [f32; 4], fill: Color, opacity: f32| {
        writeln!(
            svg,
            "<rect x=\"{}\" y=\"{}\" width=\"{across}\" height=\"{down}\" fill=\"{fill}\" opacity=\"{opacity}\"/>",
            x + left,
            y + top
        )
        .unwrap();
    };
    if cell.bg != ground {
        rectangle([0.0, 0.0, width, HEIGHT], cell.bg, 1.0);
    }
    let symbol = cell.symbol().chars().next().unwrap_or(' ');
    // Which of left, right, up and down each line reaches.
    let arms = [("─━", "lr"), ("│┃", "ud"), ("╭┏", "rd"), ("╮┓", "ld"), ("╰┗└", "ru"), ("╯┛", "lu")];
    if let Some((_, arms)) = arms.iter().find(|(symbols, _)| symbols.contains(symbol)) {
        let thick = if "━┃┏┓┗┛".contains(symbol) { 2.0 } else { 1.0 };
        let reach = |before: char, after: char, middle: f32, end: f32| {
            [if arms.contains(before) { 0.0 } else { middle }, if arms.contains(after) { end } else { middle + thick }]
        };
        let [left, right] = reach('l', 'r', 4.0, width);
        let [top, bottom] = reach('u', 'd', 9.0, HEIGHT);
        rectangle([left, 9.0, right - left, thick], cell.fg, 1.0);
        for at in (0..run.len()).filter(|_| *arms != "lr") {
            rectangle([4.0 + at as f32 * WIDTH, top, thick, bottom - top], cell.fg, 1.0);
        }
    } else if let Some(eighths) = "▁▂▃▄▅▆▇█".chars().position(|block| block == symbol) {
        let tall = 2.0 * (eighths + 1) as f32;
        rectangle([0.0, HEIGHT - 1.0 - tall, width, tall], cell.fg, 1.0);
    } else if let Some(shade) = "░▒▓".chars().position(|block| block == symbol) {
        rectangle([0.0, 2.0, width, 16.0], cell.fg, [0.3, 0.7, 0.85][shade]);
    } else {
        let text: String = run.iter().map(Cell::symbol).collect();
        let weight = if cell.modifier.contains(Modifier::BOLD) { " font-weight=\"bold\"" } else { "" };
        let left = x + (text.len() - text.trim_start().len()) as f32 * WIDTH;
        let words = text.trim();
        if !words.is_empty() {
            let length = words.chars().count() as f32 * WIDTH;
            writeln!(
                svg,
                "<text x=\"{left}\" y=\"{}\" textLength=\"{length}\" fill=\"{}\"{weight}>{}</text>",
                y + 14.0,
                cell.fg,
                html_escape::encode_text(words)
            )
            .unwrap();
        }
    }
}
