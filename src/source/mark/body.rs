//! Finds the function that a frame was written in, with a real parser, and where its two lines would go.

use tree_sitter::{Node, Point, Tree};

use super::{Insertion, hazards, marker};
use crate::base::text::{Prose, lit, prose};
use crate::code::frame::JavaFrame;
use crate::code::names;
use crate::source::syntax::{self, FUNCTIONS, child, written_in};

pub struct Source {
    pub bytes: Vec<u8>,
    /// The file without our lines, which is the one that the report's line numbers count.
    unmarked: Vec<u8>,
    /// For each line of `unmarked`, its line in `bytes`.
    rows: Vec<usize>,
    tree: Tree,
}

impl Source {
    pub fn parse(path: &str, bytes: Vec<u8>) -> Option<Self> {
        let (rows, kept): (Vec<_>, Vec<_>) =
            marker::lines(&bytes).enumerate().filter(|(_, line)| !marker::has_tag(line)).unzip();
        let unmarked = kept.concat();
        Some(Self { tree: syntax::parse(path, &unmarked)?, bytes, unmarked, rows })
    }

    pub fn bracket(&self, frame: &JavaFrame, line: u32) -> Result<(String, Vec<Insertion>), Prose> {
        let (function, name) = self.function_of(frame, line as usize - 1)?;
        if hazards::did_not_parse(function) {
            return Err("that part of the file did not parse".into());
        }
        let (open, close) = bounds(function).ok_or("it has no body")?;
        let is_an_expression = open.kind() == "=";
        let first = open.start_position().row;
        let last = close.end_position().row;
        if first == last {
            return Err("the body is on one line".into());
        }
        if self.rows[first + 1] != self.rows[first] + 1 {
            return Err("it is already marked".into());
        }
        let closing_by = hazards::check(function, &name, open, &self.unmarked)?;
        let opening = self.line(first);
        let closing = self.line(last);
        if !is_only_comment(&opening[open.end_position().column..]) {
            return Err(prose!("there is code after the {} on its line; move it to a line of its own", open.kind()));
        }
        if is_an_expression && !(is_only_comment(&closing[close.end_position().column..]) && closing.ends_with(b"\n")) {
            return Err("the body is an expression that does not end its line".into());
        }
        if !is_an_expression && !closing[..close.start_position().column].trim_ascii().is_empty() {
            return Err("there is code before the } on its line; move it to a line of its own".into());
        }
        let end_row = last + usize::from(is_an_expression);
        let inner = (first + 1..end_row).map(|row| self.line(row)).find(|line| !line.trim_ascii().is_empty());
        let step = if indentation(closing).contains('\t') { "\t" } else { "    " };
        let indent = inner.map_or_else(|| indentation(closing) + step, indentation);
        let ending = if opening.ends_with(b"\r\n") { "\r\n" } else { "\n" };
        let section = marker::section_name(names::simple(names::outermost(frame.class())), &name);
        let insertion = |row: usize, code: String| Insertion { row, text: format!("{indent}{code}{ending}") };
        let [begin, end] = marker::pair(&section, closing_by);
        let end_at = self.rows[last] + usize::from(is_an_expression);
        Ok((section, vec![insertion(self.rows[first] + 1, begin), insertion(end_at, end)]))
    }

    fn line(&self, row: usize) -> &[u8] {
        marker::lines(&self.unmarked).nth(row).unwrap_or_default()
    }

    /// The innermost named function around the line, if it is the one that the frame names.
    fn function_of(&self, frame: &JavaFrame, row: usize) -> Result<(Node<'_>, String), Prose> {
        if row >= self.rows.len() {
            return Err("the line is past the end of the file: it is inlined code, or of another version".into());
        }
        let text = self.line(row);
        // A declaration starts after its line's indentation, and a body can start as late as the line's last character.
        let columns = [indentation(text).len(), text.trim_ascii_end().len().saturating_sub(1)];
        let nodes = columns.map(|column| {
            self.tree.root_node().descendant_for_point_range(Point { row, column }, Point { row, column: column + 1 })
        });
        let around = |node: Node<'_>| {
            std::iter::successors(Some(node), Node::parent)
                .find(|node| FUNCTIONS.contains(&node.kind()))
                .map(|it| it.id())
        };
        let all = || {
            nodes.into_iter().flatten().flat_map(|node| {
                std::iter::successors(Some(node), Node::parent).filter(move |it| Some(it.id()) == around(node))
            })
        };
        let named: Vec<_> = all().map(|function| (function, syntax::method_name(function, &self.unmarked))).collect();
        let wanted = written_in(frame);
        match named.iter().find(|(_, name)| wanted.contains(&name.as_str())).or(named.first()) {
            Some((function, name)) if wanted.contains(&name.as_str()) => Ok((*function, name.clone())),
            _ if nodes.into_iter().flatten().any(hazards::is_inside_error) => {
                Err("that part of the file did not parse".into())
            }
            Some((_, name)) => Err(prose!("the line falls inside another function, {}", lit(name))),
            None => Err("the line falls inside no function".into()),
        }
    }
}

/// The body's two braces, or Kotlin's `=` and the expression after it.
fn bounds(function: Node) -> Option<(Node, Node)> {
    let body = ["block", "constructor_body", "function_body"]
        .iter()
        .find_map(|kind| child(function, kind))
        .unwrap_or(function);
    let expression = || child(body, "=").zip(body.children(&mut body.walk()).filter(|part| !part.is_extra()).last());
    child(body, "{").zip(child(body, "}")).or_else(expression)
}

fn indentation(line: &[u8]) -> String {
    line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).map(|&byte| char::from(byte)).collect()
}

fn is_only_comment(rest: &[u8]) -> bool {
    let rest = rest.trim_ascii();
    let is_whole_block = || {
        rest.starts_with(b"/*")
            && memchr::memmem::find(rest, b"*/") == Some(rest.len() - 2)
            && memchr::memmem::rfind(rest, b"/*") == Some(0)
    };
    rest.is_empty() || rest.starts_with(b"//") || is_whole_block()
}
