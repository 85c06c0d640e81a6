//! A ticket in Slack's mrkdwn, as the `text` of a message. Whatever came from the input is inside code.

use crate::base::text::{Piece, Prose, printable};
use crate::report::document::{Block, ColumnHead, Section, as_text};

pub fn title(title: &Prose) -> String {
    heading(title)
}

pub fn section(section: &Section) -> String {
    let title = (!section.title.is_empty()).then(|| heading(&section.title.as_str().into()));
    title.unwrap_or_default() + &section.blocks.iter().map(block).collect::<String>()
}

fn heading(text: &Prose) -> String {
    format!("*{}*\n", inline(text))
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("_{}_\n", inline(text)),
        Block::Paragraph(text) => format!("{}\n", inline(text)),
        Block::Bullets(items) => items.iter().map(|item| format!("• {}\n", inline(item))).collect(),
        Block::Table { head, rows } => rows.iter().map(|row| table_row(head, row)).collect(),
        Block::Quote(lines) => lines.iter().map(|line| format!("> {}\n", inline(&as_text(line)))).collect(),
        Block::Code { lines, .. } => {
            format!("```\n{}```\n", lines.iter().map(|line| in_code(line.trim_end()) + "\n").collect::<String>())
        }
    }
}

/// Slack has no tables, so each cell goes with its column's name.
fn table_row(head: &[ColumnHead], row: &[Prose]) -> String {
    let filled = head.iter().zip(row).filter(|(_, cell)| !cell.plain().is_empty());
    let cells: Vec<_> = filled.map(|(column, cell)| format!("{}: {}", inline(&column.title), inline(cell))).collect();
    format!("• {}\n", cells.join(" · "))
}

fn inline(text: &Prose) -> String {
    let piece = |piece| match piece {
        Piece::Words(words) => escaped(words),
        Piece::Literal(literal) => format!("`{}`", in_code(literal)),
        Piece::Link { label, address } => format!("<{}|`{}`>", escaped(address), in_code(label)),
    };
    text.with_code().pieces().map(piece).collect()
}

/// Nothing escapes a backtick, so a letter that looks like one takes its place.
fn in_code(text: &str) -> String {
    escaped(text).replace('`', "\u{2cb}")
}

/// Mentions and links are written between `<` and `>`, even inside code.
fn escaped(text: &str) -> String {
    html_escape::encode_text(&printable(text)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::text::{lit, prose};
    use crate::report::document::link;

    #[test]
    fn input_can_neither_mention_nor_end_its_code() {
        assert_eq!(inline(&lit("<!channel> a`*b*` & c").into()), "`&lt;!channel&gt; aˋ*b*ˋ &amp; c`");
        assert_eq!(
            block(&Block::Code { language: "text", lines: vec!["``` <@U1>".into()] }),
            "```\nˋˋˋ &lt;@U1&gt;\n```\n"
        );
        assert_eq!(block(&Block::quote("ask @here *now*")), "> ask `@here` `*now*`\n");
    }

    #[test]
    fn a_link_is_slacks() {
        assert_eq!(
            inline(&prose!("at {}", link("A.kt:3", Some("https://e.org/?a&b")))),
            "at <https://e.org/?a&amp;b|`A.kt:3`>"
        );
    }
}
