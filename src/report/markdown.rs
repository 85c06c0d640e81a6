//! A [`Document`] as GitHub's markdown. Whatever came from the input is inside a code span or a code block.

use super::document::{Align, Block, ColumnHead, Document, Section};
use crate::base::text::{Piece, Prose, lit, printable};

pub fn render(document: &Document) -> String {
    let sections = document.sections.iter().map(section);
    std::iter::once(format!("# {}\n", inline(&document.title))).chain(sections).collect::<Vec<_>>().join("\n")
}

pub fn section(section: &Section) -> String {
    let title = (!section.title.is_empty()).then(|| format!("## {}\n", section.title));
    title.into_iter().chain(section.blocks.iter().map(block)).collect::<Vec<_>>().join("\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("### {}\n", inline(text)),
        Block::Paragraph(text) => format!("{}\n", inline(text)),
        Block::Bullets(items) => items.iter().map(|item| format!("- {}\n", inline(item))).collect(),
        Block::Table { head, rows } => table(head, rows),
        Block::Folded(lines) => {
            format!("<details><summary>{} lines</summary>\n\n{}\n</details>\n", lines.len(), code("text", lines))
        }
        Block::Quote(lines) => lines.iter().map(|line| format!("> {}\n", as_text(&printable(line)))).collect(),
        Block::Code { language, lines } => code(language, lines),
    }
}

/// Words that markdown, HTML or a tracker would act on become code, which also mentions nobody.
fn as_text(line: &str) -> String {
    let is_a_rule = line.chars().all(|c| " -=+".contains(c));
    let word = |word: &str| {
        let is_a_link = word.contains("://") || word.contains("www.") || word.starts_with("GH-");
        let is_an_emoji = word.starts_with(':') && word.len() > 2;
        if !word.is_empty()
            && (is_a_rule || is_a_link || is_an_emoji || word.contains(|c| "<>&@#*_~[]`\\|$".contains(c)))
        {
            inline(&lit(word).into())
        } else {
            word.to_owned()
        }
    };
    line.split(' ').map(word).collect::<Vec<_>>().join(" ")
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
        Piece::Literal(literal) => {
            let fence = "`".repeat(longest_run_of_backticks(literal) + 1);
            let pad = if literal.starts_with('`') || literal.ends_with('`') { " " } else { "" };
            format!("{fence}{pad}{literal}{pad}{fence}")
        }
    };
    text.pieces().map(piece).collect()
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
