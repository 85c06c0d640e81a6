//! The locks that a file takes: what its source calls them, and where else they are taken.

use memchr::memmem;
use serde::Serialize;
use tree_sitter::Node;

use super::files::SourceFile;
use super::outline::{Kind, Lines, Outline};
use super::syntax::{self, FUNCTIONS, child, has_modifier};
use super::{LARGEST_FILE, Place, Sources};
use crate::base::files::last_part;
use crate::code::frame::JavaFrame;
use crate::code::names;

/// Methods that take a `java.util.concurrent` lock.
const LOCKING_CALLS: [&str; 3] = ["lock", "lockInterruptibly", "withLock"];
const LONGEST_NAME: usize = 80;
/// Of the files that have the words of a lock's name.
const MOST_SEARCHED: usize = 200;

#[derive(Debug)]
pub struct Lock {
    /// As it is written, without spaces.
    expression: String,
    /// The one that takes it.
    line: u32,
    /// Those on which it is held, as far as the syntax tells.
    held: Lines,
    classes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedLock {
    /// `SyncService.lock`, `SyncService.class` or `SyncService` for an instance's own monitor.
    pub name: String,
    /// The frame's line does not take a lock, and this is the only one that its function takes.
    pub is_guess: bool,
    /// It is the monitor of the object whose method takes it.
    pub is_this: bool,
    /// Only its own file can take it.
    is_private: bool,
    path: String,
    line: u32,
}

/// A place that takes a lock.
#[derive(Clone, Debug, Serialize)]
pub struct Taker {
    pub function: Option<String>,
    pub path: String,
    pub line: u32,
    /// The threads that stand where it is held.
    pub threads: Vec<String>,
    #[serde(skip)]
    held: Lines,
}

impl Taker {
    pub fn holds_it_at(&self, place: &Place) -> bool {
        place.path == self.path && place.sure_line().is_some_and(|line| self.held.contains(&line))
    }
}

impl Lock {
    pub fn taken_by(node: Node, source: &[u8], classes: impl FnOnce() -> Vec<String>) -> Option<Self> {
        let text = |node: Node| syntax::text(node, source);
        let (expression, held) = match node.kind() {
            "synchronized_statement" => (text(child(node, "parenthesized_expression")?.named_child(0)?), node),
            "method_invocation" if LOCKING_CALLS.contains(&text(node.child_by_field_name("name")?).as_str()) => {
                (text(node.child_by_field_name("object")?), block_around(node)?)
            }
            "call_expression" => kotlin_lock(node, source)?,
            kind if FUNCTIONS.contains(&kind) => {
                if !has_modifier(node, "synchronized", source) && !has_modifier(node, "Synchronized", source) {
                    return None;
                }
                ((if has_modifier(node, "static", source) { "class" } else { "this" }).to_owned(), node)
            }
            _ => return None,
        };
        let expression: String = expression.split_whitespace().collect();
        let line = syntax::declared_at(node);
        let held = line..=*syntax::lines(held).end();
        (expression.len() <= LONGEST_NAME).then(|| Self { expression, line, held, classes: classes() })
    }

    fn is_own_monitor(&self) -> bool {
        self.expression == "this" || self.expression == "class"
    }
}

/// The lock, and the node to whose end it is held.
fn kotlin_lock<'t>(call: Node<'t>, source: &[u8]) -> Option<(String, Node<'t>)> {
    let text = |node: Node| syntax::text(node, source);
    let callee = call.child(0)?;
    let is_synchronized = |name: Node| name.kind() == "simple_identifier" && text(name) == "synchronized";
    if is_synchronized(callee) {
        let arguments = child(child(call, "call_suffix")?, "value_arguments")?;
        // The lambda is a call of its own, on the result of this one.
        let whole = call.parent().filter(|it| it.kind() == "call_expression").unwrap_or(call);
        return Some((text(child(arguments, "value_argument")?), whole));
    }
    let method = text(child(child(callee, "navigation_suffix")?, "simple_identifier")?);
    if !LOCKING_CALLS.contains(&method.as_str()) {
        return None;
    }
    Some((text(callee.child(0)?), if method == "withLock" { call } else { block_around(call)? }))
}

fn block_around(node: Node) -> Option<Node> {
    std::iter::successors(node.parent(), Node::parent).find(|it| matches!(it.kind(), "block" | "statements"))
}

/// The lock's name, and whether only its own file can take it. `None` for a variable that is no field of the file's.
fn qualified(lock: &Lock, outline: &Outline, path: &str) -> Option<(String, bool)> {
    let own_class = lock.classes.last().map_or_else(|| stem(path), String::as_str);
    // Both halves of a read-write lock are one lock.
    let written =
        [".readLock()", ".writeLock()", "!!"].iter().fold(&*lock.expression, |it, end| it.trim_end_matches(end));
    let written = written.trim_start_matches("this.").replace("::class.java", ".class").replace("::class", ".class");
    if let Some(class) = written.strip_prefix("this@").or(written.strip_suffix(".this")) {
        return Some((class.to_owned(), true));
    }
    match written.as_str() {
        "this" => return Some((own_class.to_owned(), true)),
        "class" => return Some((format!("{own_class}.class"), false)),
        _ if written.contains('.') && written.starts_with(char::is_uppercase) => return Some((written, false)),
        _ => {}
    }
    let fields = outline.members.iter().filter(|it| it.kind == Kind::Property && it.names[0] == written);
    let field = fields.filter(|it| lock.classes.starts_with(&it.classes)).max_by_key(|it| it.classes.len())?;
    let class = field.classes.last().map_or_else(|| stem(path), String::as_str);
    Some((format!("{class}.{written}"), field.is_private))
}

fn stem(path: &str) -> &str {
    names::parent(last_part(path))
}

impl Sources {
    /// The lock that a thread waits for, if it is blocked in this frame.
    pub fn lock_at(&self, frame: &JavaFrame, place: &Place) -> Option<NamedLock> {
        let file = self.checkout.files.open(&place.path)?;
        let outline = file.outline()?;
        // A thread that cannot enter a method has the method's first line, or none.
        let takes_it_here = |lock: &&Lock| place.sure_line() == Some(lock.line);
        let exact = outline.locks.iter().find(takes_it_here);
        let functions = outline.members_for(frame);
        let in_function: Vec<_> =
            outline.locks.iter().filter(|lock| functions.iter().any(|it| it.lines.contains(&lock.line))).collect();
        let only = in_function.first().filter(|first| in_function.iter().all(|it| it.expression == first.expression));
        let lock = exact.or(only.copied())?;
        let (name, is_private) = qualified(lock, outline, &place.path).unwrap_or((lock.expression.clone(), true));
        let is_guess = place.guess().is_some() || (exact.is_none() && (place.stale || !lock.is_own_monitor()));
        Some(NamedLock {
            name,
            is_guess,
            is_this: lock.expression == "this",
            is_private,
            path: place.path.clone(),
            line: lock.line,
        })
    }

    /// By name alone, so each is a guess. Those of the lock's own file come first.
    pub fn takers_of(&self, lock: &NamedLock) -> Vec<Taker> {
        let files = &self.checkout.files;
        let mut paths = vec![lock.path.as_str()];
        if !lock.is_private {
            let all = self.checkout.java_and_kotlin();
            let has_its_words =
                |bytes: &[u8]| lock.name.split('.').all(|word| memmem::find(bytes, word.as_bytes()).is_some());
            let mentioning = files.each(&all, LARGEST_FILE, has_its_words).unwrap_or_default();
            let found = all.into_iter().zip(mentioning).filter(|(path, has)| *has == Some(true) && *path != lock.path);
            paths.extend(found.map(|(path, _)| path).take(MOST_SEARCHED));
        }
        let mut takers: Vec<_> = files.parse_all(paths).iter().flat_map(|file| takers_in(file, lock)).collect();
        takers.sort_by_cached_key(|taker| (taker.path != lock.path, taker.path.clone(), taker.line));
        takers
    }
}

fn takers_in(file: &SourceFile, wanted: &NamedLock) -> Vec<Taker> {
    let Some(outline) = file.outline() else { return Vec::new() };
    let is_it = |lock: &&Lock| match qualified(lock, outline, &file.path) {
        Some((name, _)) => name == wanted.name,
        // An inherited field, or one reached through a variable: `service.lock`.
        None => names::simple(&lock.expression) == names::simple(&wanted.name),
    };
    let taker = |lock: &Lock| Taker {
        function: outline.function_at(lock.line).map(|function| function.name()),
        path: file.path.clone(),
        line: lock.line,
        threads: Vec::new(),
        held: lock.held.clone(),
    };
    outline.locks.iter().filter(is_it).map(taker).collect()
}

impl NamedLock {
    /// Whether this is where the waiting thread itself tries to take it.
    pub fn is_awaited_at(&self, taker: &Taker) -> bool {
        taker.path == self.path && taker.line == self.line
    }
}
