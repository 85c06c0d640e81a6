//! Which bodies need `try` and `finally`, and in which a section would not compile or would change what runs.

use tree_sitter::Node;

use super::marker::Closing;
use crate::base::text::Prose;
use crate::source::syntax::{self, child, descendants, has_modifier};

/// A `return` inside one of these leaves only that. A Kotlin lambda is not among them: a bare `return` passes through.
const OWN_SCOPES: &[&str] = &["lambda_expression", "class_body", "function_declaration", "anonymous_function"];
/// Java refuses a line after a loop whose condition it can fold to a constant.
const LOOPS: &[&str] = &["while_statement", "do_statement", "do_while_statement", "for_statement"];

pub fn is_inside_error(node: Node) -> bool {
    std::iter::successors(Some(node), Node::parent).any(|node| node.is_error())
}

pub fn did_not_parse(function: Node) -> bool {
    function.has_error() || is_inside_error(function)
}

/// `open` is the body's `{` or `=`.
pub fn check(function: Node, name: &str, open: Node, source: &[u8]) -> Result<Closing, Prose> {
    let text = |node: Node| syntax::text(node, source);
    let body = open.parent().unwrap_or(function);
    if has_modifier(function, "suspend", source) {
        return Err("it is a suspend function, which may end its section on another thread".into());
    }
    if has_modifier(function, "tailrec", source) {
        return Err("it is tailrec, and would overflow the stack with a line after its call".into());
    }
    if child(body, "explicit_constructor_invocation").is_some() {
        return Err("the constructor's first call, to this or super, must stay first".into());
    }
    let first = child(body, "statements").and_then(|statements| statements.named_child(0));
    if first.is_some_and(|first| {
        text(first).strip_prefix("contract").is_some_and(|rest| rest.trim_start().starts_with('{'))
    }) {
        return Err("its contract must stay first".into());
    }
    let is_named_android =
        |node: &Node| matches!(node.kind(), "identifier" | "simple_identifier") && text(*node) == "android";
    let is_declared = |node: &Node| {
        node.parent().is_some_and(|parent| {
            ["variable_declarator", "formal_parameter", "variable_declaration", "parameter", "class_parameter"]
                .contains(&parent.kind())
        })
    };
    if descendants(root_of(function), |_| true).iter().any(|node| is_named_android(node) && is_declared(node)) {
        return Err("a variable named android hides the package that Trace is in".into());
    }
    let nodes = descendants(body, |node| !OWN_SCOPES.contains(&node.kind()));
    let leaves_early = nodes.iter().any(|node| match node.kind() {
        "return" | "throw" => true,
        "return@" => node.next_sibling().is_some_and(|label| text(label) == name),
        _ => false,
    });
    let is_an_expression = open.kind() == "=";
    if has_modifier(function, "Composable", source) {
        if leaves_early || is_an_expression {
            return Err("its body would need a try, and Compose allows no try around a composable's calls".into());
        }
        return Ok(Closing::LastLine);
    }
    if is_an_expression {
        return Ok(Closing::FinallyWithValue);
    }
    let may_never_end = nodes.iter().any(|node| LOOPS.contains(&node.kind()) && child(*node, "in").is_none());
    Ok(if leaves_early || may_never_end { Closing::Finally } else { Closing::LastLine })
}

fn root_of(node: Node) -> Node {
    std::iter::successors(Some(node), Node::parent).last().unwrap_or(node)
}
