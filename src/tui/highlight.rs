//! Source files as lines in roles. Colouring takes a tenth of a second, so it runs on a worker, after the plain text.

use std::path::Path;
use std::sync::LazyLock;

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::styled::{Styled, styled};
use super::theme::Role;
use crate::base::error::Error;

/// The grammars backtrack, and a generated line can take them minutes.
const LONGEST_COLOURED_LINE: usize = 1000;

pub enum SourceText {
    Requested,
    Plain(Vec<Styled>),
    Coloured(Vec<Styled>),
    Unreadable(Error),
}

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The first prefix that fits decides.
const ROLES: [(&str, Role); 19] = [
    ("comment", Role::Comment),
    ("string", Role::String),
    ("constant.numeric", Role::Number),
    ("constant.language", Role::Keyword),
    ("variable.annotation", Role::Annotation),
    ("meta.annotation", Role::Annotation),
    ("storage.type.annotation", Role::Annotation),
    ("keyword.operator", Role::Text),
    ("keyword", Role::Keyword),
    ("storage", Role::Keyword),
    ("variable.language", Role::Keyword),
    ("entity.name.function", Role::Function),
    ("variable.function", Role::Function),
    ("support.function", Role::Function),
    ("entity.name.package", Role::Text),
    ("entity.name", Role::Type),
    ("entity.other.inherited-class", Role::Type),
    ("support.class", Role::Type),
    ("support.type", Role::Type),
];

pub fn plain(text: &str) -> Vec<Styled> {
    text.lines().map(|line| styled(Role::Text, line)).collect()
}

/// `None` for an unknown language, or as soon as `is_wanted` says no.
pub fn coloured(path: &Path, text: &str, is_wanted: impl Fn() -> bool) -> Option<Vec<Styled>> {
    let syntax = SYNTAXES.find_syntax_by_extension(path.extension()?.to_str()?)?;
    let roles: Vec<_> = ROLES.iter().filter_map(|(name, role)| Some((Scope::new(name).ok()?, *role))).collect();
    let role_of = |scope: &Scope| roles.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope)).map(|(_, role)| *role);
    let mut parser = ParseState::new(syntax);
    let mut scopes = ScopeStack::new();
    let colour_line = |line: &str| {
        if line.len() > LONGEST_COLOURED_LINE {
            return Some(styled(Role::Text, line));
        }
        let ended = format!("{line}\n");
        let changes = parser.parse_line(&ended, &SYNTAXES).ok().filter(|_| is_wanted())?;
        ScopeRegionIterator::new(&changes, &ended).try_fold(Styled::default(), |line, (region, change)| {
            scopes.apply(change).ok()?;
            Some(line.and(
                scopes.as_slice().iter().rev().find_map(role_of).unwrap_or_default(),
                region.trim_end_matches('\n'),
            ))
        })
    };
    text.lines().map(colour_line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_that_is_placed_is_coloured() {
        for (file, code, keyword) in [
            ("A.kt", "fun a() = \"x\" // b", "fun"),
            ("A.java", "class A { String a = \"x\"; } // b", "class"),
            ("a.c", "return \"x\"; // b", "return"),
            ("a.hpp", "return \"x\"; // b", "return"),
            ("a.rs", "return \"x\"; // b", "return"),
        ] {
            let lines = coloured(Path::new(file), code, || true).unwrap();
            let text_in = |role| {
                lines[0].0.iter().filter(|span| span.role == role).map(|span| span.text.as_str()).collect::<String>()
            };
            assert_eq!(
                [text_in(Role::Keyword), text_in(Role::String), text_in(Role::Comment)],
                [keyword, "\"x\"", "// b"]
            );
        }
    }
}
