//! Which lines of a Java or Kotlin file belong to which class, function and property.

use std::ops::RangeInclusive;

use tree_sitter::Node;

use super::locks::Lock;
use super::syntax::{self, FUNCTIONS, child, descendants, has_modifier};
use crate::code::frame::JavaFrame;
use crate::code::{names, written};

const CLASSES: &[&str] = &[
    "class_declaration",
    "object_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
];
/// A class that no frame names by a name of its own.
const OTHER_CLASSES: &[&str] = &["companion_object", "object_literal", "object_creation_expression"];
const PROPERTIES: &[&str] = &[
    "property_declaration",
    "class_parameter",
    "field_declaration",
    "constant_declaration",
    "enum_constant",
    "enum_entry",
];
/// Methods that a compiler gives to a lambda, which say nothing of where it was written.
const OF_ANY_LAMBDA: [&str; 4] = ["invoke", "invokeSuspend", "create", "lambda"];

/// Counted from 1.
pub type Lines = RangeInclusive<u32>;

#[derive(Debug, Default)]
pub struct Outline {
    /// In the order in which they start.
    pub members: Vec<Member>,
    pub locks: Vec<Lock>,
    /// Kotlin gives a class's last line to some of the methods that it adds.
    class_ends: Vec<u32>,
    unparsed: Vec<Lines>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Its lines end where its body starts. The methods that a compiler adds to a class are given one of them.
    ClassHeader,
    Function,
    Property,
}

#[derive(Debug)]
pub struct Member {
    pub kind: Kind,
    /// As it is written, then any others that its methods go by.
    pub names: Vec<String>,
    pub lines: Lines,
    /// Below its annotations.
    pub declared_at: u32,
    /// The named classes around it, the outermost first.
    pub classes: Vec<String>,
    pub is_private: bool,
}

impl Outline {
    pub fn of(path: &str, text: &str) -> Option<Self> {
        if !super::is_jvm_source(path) {
            return None;
        }
        let source = text.as_bytes();
        let tree = syntax::parse(path, source)?;
        let mut outline = Self::default();
        // Each with the byte that it ends at.
        let mut open_classes: Vec<(String, usize)> = Vec::new();
        let mut nodes = descendants(tree.root_node(), |_| true);
        nodes.retain(|node| node.is_named());
        nodes.sort_by_key(Node::start_byte);
        for node in nodes {
            open_classes.retain(|(_, end)| node.start_byte() < *end);
            let classes = || open_classes.iter().map(|(name, _)| name.clone()).collect();
            if node.is_error() {
                outline.unparsed.push(syntax::lines(node));
            }
            outline.locks.extend(Lock::taken_by(node, source, classes));
            let Some(member) = Member::of(node, source, classes) else { continue };
            if member.kind == Kind::ClassHeader {
                outline.class_ends.push(*syntax::lines(node).end());
            }
            if CLASSES.contains(&node.kind()) {
                open_classes.push((member.names[0].clone(), node.end_byte()));
            }
            outline.members.push(member);
        }
        Some(outline)
    }

    /// Whether the frame's code cannot be on this line. In doubt, it can.
    pub fn rules_out(&self, frame: &JavaFrame, line: u32) -> bool {
        let around = || self.members.iter().filter(|member| member.lines.contains(&line));
        let names = telling_names(frame);
        let is_initialiser = names.iter().any(|name| name.starts_with('<'));
        let initialises = |member: &Member| member.kind == Kind::Property || member.names[0].starts_with('<');
        let fits = names.is_empty()
            || self.members_for(frame).iter().any(|member| member.lines.contains(&line))
            || around().any(|member| member.kind == Kind::ClassHeader)
            || self.class_ends.contains(&line)
            || (is_initialiser && around().any(initialises))
            || self.unparsed.iter().any(|lines| lines.contains(&line));
        !fits
    }

    pub fn has_code_of(&self, frame: &JavaFrame) -> bool {
        !self.members_for(frame).is_empty()
    }

    /// Where the frame's code can have been written: several for overloads, the likeliest first.
    pub fn members_for(&self, frame: &JavaFrame) -> Vec<&Member> {
        let names = telling_names(frame);
        let is_a_class_here =
            |name: &&str| self.members.iter().any(|it| it.kind == Kind::ClassHeader && it.names[0] == *name);
        let parts: Vec<_> = names::simple(frame.class()).split('$').collect();
        let classes: Vec<_> = parts.iter().copied().filter(is_a_class_here).collect();
        let is_in_class_name = |member: &Member| member.names.iter().any(|name| parts.contains(&name.as_str()));
        let answers = |member: &&Member| {
            member.kind != Kind::ClassHeader
                && member.names.iter().any(|name| names.contains(&name.as_str()))
                && member.classes.iter().eq(classes.iter().filter(|class| member.names[0] != **class))
        };
        let mut found: Vec<_> = self.members.iter().filter(answers).collect();
        // The class of `Store$load$1.run` names the function that this `run` is in.
        let outer: Vec<_> = found.iter().copied().filter(|it| is_in_class_name(it)).collect();
        if !outer.is_empty() {
            found.retain(|member| outer.iter().any(|outer| outer.lines.contains(member.lines.start())));
            found.sort_by_key(|member| member.names[0] != frame.method());
        }
        found
    }

    /// The innermost named one.
    pub fn function_at(&self, line: u32) -> Option<&Member> {
        self.members.iter().rfind(|member| member.kind != Kind::ClassHeader && member.lines.contains(&line))
    }
}

/// Empty where the frame's name does not tell, as for a lambda that is in no function.
fn telling_names(frame: &JavaFrame) -> Vec<&str> {
    // The first is a copy of code from some inline function, and the second is javac's table for any `switch`.
    if frame.class().contains("$$inlined$") || (names::is_lambda_class(frame.class()) && frame.method() == "<clinit>") {
        return Vec::new();
    }
    let is_lambda = names::is_lambda_class(frame.class()) || frame.method().starts_with("lambda");
    let mut names = syntax::written_in(frame);
    names.push(written::of(&frame.symbol).function);
    // `_get_size_$lambda$0` is in a getter.
    names.extend(["_get_", "_set_"].iter().filter_map(|made| frame.method().strip_prefix(made)?.split("_$").next()));
    names.retain(|name| {
        let is_numbered = name.starts_with("lambda") && !name["lambda".len()..].starts_with(char::is_alphabetic);
        let is_any_lambdas = is_lambda && (OF_ANY_LAMBDA.contains(name) || is_numbered);
        !is_any_lambdas && name.starts_with(|c: char| !c.is_ascii_digit())
    });
    names
}

impl Member {
    fn of(node: Node, source: &[u8], classes: impl FnOnce() -> Vec<String>) -> Option<Self> {
        let text = |node: Node| syntax::text(node, source);
        let mut lines = syntax::lines(node);
        let (kind, names) = match node.kind() {
            "getter" | "setter" => {
                let property = syntax::property_of(node).map(text).unwrap_or_default();
                (Kind::Function, vec![syntax::method_name(node, source), property])
            }
            "block" if node.parent()?.kind() == "class_body" => (Kind::Function, vec!["<init>".to_owned()]),
            kind if FUNCTIONS.contains(&kind) => (Kind::Function, vec![syntax::method_name(node, source)]),
            kind if CLASSES.contains(&kind) || OTHER_CLASSES.contains(&kind) => {
                let body = node.children(&mut node.walk()).find(|part| part.kind().ends_with("_body"));
                if kind == "object_creation_expression" && body.is_none() {
                    return None;
                }
                lines = *lines.start()..=body.map_or(*lines.end(), |body| *syntax::lines(body).start());
                let name = node.child_by_field_name("name").or_else(|| child(node, "type_identifier"));
                (Kind::ClassHeader, vec![name.filter(|_| CLASSES.contains(&kind)).map(text).unwrap_or_default()])
            }
            kind if PROPERTIES.contains(&kind) && node.parent()?.kind() != "statements" => {
                let declarator = node.child_by_field_name("declarator").unwrap_or(node);
                let name = syntax::property_name(node).or_else(|| declarator.child_by_field_name("name"));
                let name = text(name.or_else(|| child(node, "simple_identifier"))?);
                let [getter, setter] = syntax::accessors(&name);
                (Kind::Property, vec![name, getter, setter])
            }
            _ => return None,
        };
        let modifiers = child(node, "modifiers");
        let declared_at = syntax::declared_at(node);
        let is_private = has_modifier(node, "private", source);
        let mut member = Self { kind, names, lines, declared_at, classes: classes(), is_private };
        member.names.extend(modifiers.map(text).iter().flat_map(|modifiers| jvm_names(modifiers)));
        Some(member)
    }

    /// `Class.function`.
    pub fn name(&self) -> String {
        self.classes.last().map_or_else(|| self.names[0].clone(), |class| format!("{class}.{}", self.names[0]))
    }
}

fn jvm_names(modifiers: &str) -> impl Iterator<Item = String> {
    modifiers.split("JvmName(").skip(1).filter_map(|rest| Some(rest.split('"').nth(1)?.to_owned()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    const KOTLIN: &str = "package a
class Store(
    val size: Int,
) {
    val cache by lazy {
        open()
    }
    val isOpen: Boolean
        get() = run { check() }
    @JvmName(\"store\")
    fun save() {
        post(object : Runnable {
            override fun run() = write()
        })
    }
    class Row {
        fun save() = 1
    }
    companion object {
        fun of() = Store(1)
    }
}
";

    fn frame(symbol: &str) -> JavaFrame {
        JavaFrame { symbol: format!("a.{symbol}"), ..JavaFrame::default() }
    }

    #[test]
    fn each_frame_fits_its_own_lines_and_no_other_functions() {
        let outline = Outline::of("Store.kt", KOTLIN).unwrap();
        let cases: [(&str, &[u32]); 12] = [
            ("Store.save", &[13]),
            ("Store.store", &[13]),
            ("Store$save$1.run", &[13]),
            ("Store.save$lambda$0", &[13]),
            ("Store$Row.save", &[17]),
            ("Store.cache_delegate$lambda$0", &[6]),
            ("Store$cache$2.invoke", &[6]),
            ("Store.isOpen", &[9]),
            ("Store$Companion.of", &[20]),
            ("Store.<init>", &[6]),
            ("Store.deleted", &[]),
            ("Store$save$$inlined$map$1.emit", &[6, 9, 13, 17, 20]),
        ];
        for (symbol, expected) in cases {
            let fitting: Vec<_> =
                [6, 9, 13, 17, 20].into_iter().filter(|&it| !outline.rules_out(&frame(symbol), it)).collect();
            assert_eq!(fitting, expected, "{symbol}");
        }
        assert!(!outline.rules_out(&frame("Store.hashCode"), 2));
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn a_file_with_any_part_cut_out_has_an_outline_within_its_lines(from in 0..KOTLIN.len(), length in 0..80usize) {
            let text = format!("{}synchronized(a) {{ b.lock() }}{}", &KOTLIN[..from], KOTLIN.get(from + length..).unwrap_or_default());
            for path in ["A.kt", "A.java"] {
                let outline = Outline::of(path, &text).unwrap();
                prop_assert!(outline.members.iter().all(|it| *it.lines.end() as usize <= text.lines().count() + 1));
                outline.rules_out(&frame("Store$save$1.run"), 3);
            }
        }
    }
}
