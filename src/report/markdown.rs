//! A [`Document`] as GitHub's markdown. Whatever came from the input is inside a code span or a code block.

use super::document::{Align, Block, ColumnHead, Document, Section, as_text};
use crate::base::text::{Piece, Prose, printable};

pub fn render(document: &Document) -> String {
    let sections = document.sections.iter().map(section);
    std::iter::once(title(&document.title)).chain(sections).collect::<Vec<_>>().join("\n")
}

pub fn title(title: &Prose) -> String {
    format!("# {}\n", inline(title))
}

pub fn section(section: &Section) -> String {
    if section.is_folded {
        let blocks: Vec<_> = section.blocks.iter().map(block).collect();
        return format!("<details><summary>{}</summary>\n\n{}\n</details>\n", section.title, blocks.join("\n"));
    }
    let title = (!section.title.is_empty()).then(|| format!("## {}\n", section.title));
    title.into_iter().chain(section.blocks.iter().map(block)).collect::<Vec<_>>().join("\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("### {}\n", inline(text)),
        Block::Paragraph(text) => format!("{}\n", inline(text)),
        Block::Bullets(items) => items.iter().map(|item| format!("- {}\n", inline(item))).collect(),
        Block::Table { head, rows } => table(head, rows),
        Block::Quote(lines) => lines.iter().map(|line| format!("> {}\n", inline(&as_text(line)))).collect(),
        Block::Code { language, lines } => code(language, lines),
    }
}

fn table(head: &[ColumnHead], rows: &[Vec<Prose>]) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    // A table is cut into cells before code spans are seen, so a pipe is escaped even inside one.
    let cell = |text: &Prose| inline(text).replace('|', "\\|");
    let rule = |column: &ColumnHead| match column.align {
        Align::Left => "---".to_owned(),
        Align::Right => "--:".to_owned(),
    };
    let mut table = line(head.iter().map(|column| cell(&column.title)).collect());
    table += &line(head.iter().map(rule).collect());
    for row in rows {
        table += &line(row.iter().map(cell).collect());
    }
    table
}

fn code(language: &str, lines: &[String]) -> String {
    let text: String = lines.iter().map(|line| format!("{}\n", printable(line).trim_end())).collect();
    let fence = "`".repeat(longest_run_of_backticks(&text).max(2) + 1);
    format!("{fence}{language}\n{text}{fence}\n")
}

pub fn inline(text: &Prose) -> String {
    let piece = |piece| match piece {
        Piece::Words(words) => printable(words).into_owned(),
        Piece::Literal(literal) => code_span(literal),
        Piece::Link { label, address } => format!("[{}]({address})", code_span(label)),
    };
    text.pieces().map(piece).collect()
}

fn code_span(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text) + 1);
    let pad = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Bold headings, for a terminal.
pub fn coloured(markdown: &str) -> String {
    let mut in_code = false;
    let line = |line: &str| {
        in_code ^= line.starts_with("```");
        if line.starts_with('#') && !in_code { format!("\u{1b}[1;36m{line}\u{1b}[0m\n") } else { format!("{line}\n") }
    };
    markdown.lines().map(line).collect()
}
