//! A ticket in Jira's wiki markup. Jira reads markup inside `{{code}}` too, so all text is escaped.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::{Piece, Prose, pattern, printable};
use crate::report::document::{Block, ColumnHead, Section};

/// It has no width, and breaks up markup that a backslash cannot escape. Jira Cloud shows a numeric entity as it is.
const JOINER: char = '\u{2060}';
/// Between brackets, these are pictures.
const ICONS: [&str; 13] = ["y", "n", "i", "/", "x", "?", "on", "off", "*r", "*g", "*b", "flag", "flagoff"];

pub fn title(title: &Prose) -> String {
    format!("h1. {}\n", inline(title))
}

/// Jira cannot fold, so a folded section gets a smaller heading.
pub fn section(section: &Section) -> String {
    let level = if section.is_folded { 3 } else { 2 };
    let title = (!section.title.is_empty()).then(|| format!("h{level}. {}\n", inline(&section.title.as_str().into())));
    title.into_iter().chain(section.blocks.iter().map(block)).collect::<Vec<_>>().join("\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("h4. {}\n", inline(text)),
        Block::Paragraph(text) => format!("{}\n", inline(text)),
        Block::Bullets(items) => items.iter().map(|item| format!("* {}\n", inline(item))).collect(),
        Block::Table { head, rows } => table(head, rows),
        Block::Quote(lines) => {
            format!("{{quote}}\n{}{{quote}}\n", lines.iter().map(|line| quoted(line) + "\n").collect::<String>())
        }
        Block::Code { lines, .. } => code(lines),
    }
}

fn table(head: &[ColumnHead], rows: &[Vec<Prose>]) -> String {
    // Two bars with nothing between them would start a heading.
    let cell = |text: &Prose| if text.plain().is_empty() { " ".to_owned() } else { inline(text) };
    let mut table = format!("||{}||\n", head.iter().map(|column| cell(&column.title)).collect::<Vec<_>>().join("||"));
    for row in rows {
        table += &format!("|{}|\n", row.iter().map(cell).collect::<Vec<_>>().join("|"));
    }
    table
}

/// Nothing can be escaped in the block, so the tag that would end it is broken up.
fn code(lines: &[String]) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\{(noformat)"));
    let text: String = lines.iter().map(|line| format!("{}\n", printable(line).trim_end())).collect();
    format!("{{noformat}}\n{}{{noformat}}\n", TAG.replace_all(&text, format!("{{{JOINER}$1")))
}

/// At the start of a line, `h1.` and `bq.` are markup too.
fn quoted(line: &str) -> String {
    static STYLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(\s*(?:h[1-6]|bq))\."));
    STYLE.replace(&escaped(line), format!("${{1}}{JOINER}.")).into_owned()
}

fn inline(text: &Prose) -> String {
    let monospaced = |text: &str| match text.trim() {
        "" => String::new(),
        text => format!("{{{{{}}}}}", escaped(text)),
    };
    let piece = |piece| match piece {
        Piece::Words(words) => escaped(words),
        Piece::Literal(literal) => monospaced(literal),
        Piece::Link { label, address } => format!("[{}|{address}]", monospaced(label)),
    };
    text.with_code().pieces().map(piece).collect()
}

fn escaped(text: &str) -> String {
    let text = printable(text);
    let mut safe = String::new();
    for (at, c) in text.char_indices() {
        let before = text[..at].chars().next_back();
        let rest = &text[at + c.len_utf8()..];
        let is_inside_a_word = before.is_some_and(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric);
        let is_markup = match c {
            '{' | '}' | '[' | ']' | '|' | '!' | '^' | '~' | '*' | '+' => true,
            '-' | '_' => !is_inside_a_word,
            '#' => text[..at].trim().is_empty(),
            '?' => rest.starts_with('?') || before == Some('?'),
            '(' => before == Some(':') || rest.split_once(')').is_some_and(|(inside, _)| ICONS.contains(&inside)),
            ')' => matches!(before, Some(':' | ';')),
            _ => false,
        };
        let needs_a_joiner = match c {
            '\\' => true,
            '&' => rest.starts_with(|next: char| next == '#' || next.is_alphabetic()),
            ':' => rest.starts_with("//") || is_a_face(rest) || text[..at].ends_with("mailto"),
            _ => false,
        };
        if is_markup {
            safe.push('\\');
        }
        safe.push(c);
        if needs_a_joiner {
            safe.push(JOINER);
        }
    }
    safe
}

/// `:D` and `:P`, where no word goes on.
fn is_a_face(after_the_colon: &str) -> bool {
    after_the_colon.strip_prefix(['D', 'P', 'p']).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::text::{lit, prose};
    use crate::report::document::link;

    fn visible(text: &str) -> String {
        text.replace(JOINER, "°")
    }

    #[test]
    fn markup_from_the_input_is_escaped_and_an_ordinary_name_is_left_alone() {
        let cases = [
            ("mail-sync_2 A.b(A.kt:3)", "mail-sync_2 A.b(A.kt:3)"),
            ("}} [~admin] !a.png! {color:red}", r"\}\} \[\~admin\] \!a.png\! \{color:red\}"),
            ("*b* _i_ -s- +u+ ??c?? a|b", r"\*b\* \_i\_ \-s\- \+u\+ \?\?c\?\? a\|b"),
            (r"run(x) :) :D a\\b &lt; http://e", r"run\(x) :\) :°D a\°\°b &°lt; http:°//e"),
        ];
        for (input, expected) in cases {
            assert_eq!(visible(&inline(&lit(input).into())), format!("{{{{{expected}}}}}"));
        }
    }

    #[test]
    fn no_block_can_be_ended_from_inside() {
        assert_eq!(visible(&code(&["a {NoFormat} b".to_owned()])), "{noformat}\na {°NoFormat} b\n{noformat}\n");
        let note = block(&Block::quote("h1. big\n# one\n{quote}"));
        assert_eq!(visible(&note), "{quote}\nh1°. big\n\\# one\n\\{quote\\}\n{quote}\n");
    }

    #[test]
    fn links_and_our_own_code_are_jiras() {
        let sentence = prose!("Pass `--rev`; see {}", link("A.kt:3", Some("https://e.org/a|b]")));
        assert_eq!(inline(&sentence), r"Pass {{\-\-rev}}; see [{{A.kt:3}}|https://e.org/a%7Cb%5D]");
    }
}
