//! Java and Kotlin as syntax trees, and the names that their compilers give to functions.

use std::ops::{ControlFlow, RangeInclusive};
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::code::frame::JavaFrame;
use crate::code::names;

/// Recovering from errors can take the parser minutes on a file that is not code.
const PATIENCE: Duration = Duration::from_secs(2);

pub const FUNCTIONS: &[&str] = &[
    "method_declaration",
    "constructor_declaration",
    "compact_constructor_declaration",
    "static_initializer",
    "function_declaration",
    "secondary_constructor",
    "anonymous_initializer",
    "getter",
    "setter",
];

pub fn parse(path: &str, source: &[u8]) -> Option<Tree> {
    let language = if path.ends_with(".kt") { tree_sitter_kotlin_sg::LANGUAGE } else { tree_sitter_java::LANGUAGE };
    let mut parser = Parser::new();
    parser.set_language(&language.into()).ok()?;
    let started = Instant::now();
    let mut goes_on =
        |_: &ParseState| if started.elapsed() < PATIENCE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let options = ParseOptions::new().progress_callback(&mut goes_on);
    parser.parse_with_options(&mut |at, _| source.get(at..).unwrap_or_default(), None, Some(options))
}

/// Counted from 1.
pub fn lines(node: Node) -> RangeInclusive<u32> {
    let end = node.end_position();
    // A node that takes its line end with it does not reach the next line.
    let last = if end.column == 0 { end.row } else { end.row + 1 };
    node.start_position().row as u32 + 1..=last as u32
}

/// The line below any annotations.
pub fn declared_at(node: Node) -> u32 {
    *lines(child(node, "modifiers").and_then(|modifiers| modifiers.next_sibling()).unwrap_or(node)).start()
}

/// Without the backticks that Kotlin allows around a name.
pub fn text(node: Node, source: &[u8]) -> String {
    String::from_utf8_lossy(&source[node.byte_range()]).replace('`', "")
}

/// The name that the compiler gives the method of one of [`FUNCTIONS`].
pub fn method_name(function: Node, source: &[u8]) -> String {
    let text = |node| text(node, source);
    match function.kind() {
        "method_declaration" => function.child_by_field_name("name").map(text).unwrap_or_default(),
        "function_declaration" => child(function, "simple_identifier").map(text).unwrap_or_default(),
        "static_initializer" => "<clinit>".to_owned(),
        kind @ ("getter" | "setter") => {
            let [getter, setter] = accessors(&property_of(function).map(text).unwrap_or_default());
            if kind == "getter" { getter } else { setter }
        }
        _ => "<init>".to_owned(),
    }
}

/// The name of a getter's or a setter's property. On a line of its own, an accessor follows it in the tree.
pub fn property_of(accessor: Node) -> Option<Node> {
    let earlier = std::iter::successors(accessor.prev_sibling(), Node::prev_sibling);
    property_name(accessor.parent().into_iter().chain(earlier).find(|it| it.kind() == "property_declaration")?)
}

pub fn property_name(property: Node) -> Option<Node> {
    child(child(property, "variable_declaration")?, "simple_identifier")
}

/// A Kotlin property's getter and setter.
pub fn accessors(property: &str) -> [String; 2] {
    if let Some(stem) = property.strip_prefix("is").filter(|rest| !rest.starts_with(char::is_lowercase)) {
        return [property.to_owned(), format!("set{stem}")];
    }
    let mut letters = property.chars();
    let stem: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    [format!("get{stem}"), format!("set{stem}")]
}

/// The names of the functions that the frame's code can have been written in.
pub fn written_in(frame: &JavaFrame) -> Vec<&str> {
    // `load$lambda$0`, `lambda$load$0`, `load$default`, `load$app_release`, `load-Gs0Rz1c`, `access$load`.
    let method =
        ["lambda$", "access$"].iter().find_map(|made| frame.method().strip_prefix(made)).unwrap_or(frame.method());
    let method = method.split(['$', '-']).next();
    // A lambda with a class of its own is `Store$load$1`; a numbered class alone was written in a constructor.
    let is_lambda = names::is_lambda_class(frame.class());
    let enclosing = names::simple(frame.class()).split('$').skip(1).filter(|_| is_lambda);
    let in_initialiser =
        (is_lambda && frame.method().starts_with("invoke") && names::simple(frame.class()).split('$').count() == 2)
            .then_some("<init>");
    let spelt = |name| match name {
        "new" | "_init_" => "<init>",
        "static" => "<clinit>",
        _ => name,
    };
    method.into_iter().chain(enclosing).map(spelt).chain(in_initialiser).collect()
}

/// Whether a keyword or an annotation of this name stands before the declaration.
pub fn has_modifier(declaration: Node, word: &str, source: &[u8]) -> bool {
    let Some(modifiers) = child(declaration, "modifiers") else { return false };
    let parts = descendants(modifiers, |part| !part.kind().contains("argument"));
    parts.iter().any(|part| &source[part.byte_range()] == word.as_bytes())
}

pub fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// The node and all under it, without the insides of those that `enters` turns down. It does not recurse.
pub fn descendants<'t>(top: Node<'t>, enters: impl Fn(&Node) -> bool) -> Vec<Node<'t>> {
    let mut found = vec![top];
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        if next == 0 || enters(&node) {
            found.extend(node.children(&mut node.walk()));
        }
        next += 1;
    }
    found
}
