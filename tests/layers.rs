//! Holds `src/` to the layers of docs/architecture.md. It reads the sources as text, and leaves test code out.

use std::path::{Path, PathBuf};

/// A folder may import itself and the folders on earlier rows.
const ROWS: &[&[&str]] = &[
    &["base"],
    &["input"],
    &["code"],
    &["anr", "heap", "trace", "source", "device"],
    &["report", "pull"],
    &["investigation"],
    &["ticket", "demo"],
    &["tui", "doctor"],
    &["cli"],
];

enum Where {
    OnlyIn(&'static str),
    NotIn(&'static [&'static str]),
}

struct WordRule {
    words: &'static [&'static str],
    allowed: Where,
    rule: &'static str,
}

const OPENS_NO_FILE: &str = "analysis and reports are given bytes, and open no file";

const WORD_RULES: &[WordRule] = &[
    WordRule { words: &["ratatui", "crossterm"], allowed: Where::OnlyIn("tui"), rule: "only tui knows the terminal" },
    WordRule { words: &["clap"], allowed: Where::OnlyIn("cli"), rule: "only cli knows the arguments" },
    WordRule {
        words: &["Progress", "rayon", "std::thread"],
        allowed: Where::NotIn(&["report"]),
        rule: "report does no long work",
    },
    WordRule {
        words: &["std::fs", "Seekable::open", "input::read", "input::read_text", "for_each_text"],
        allowed: Where::NotIn(&["code", "anr", "heap", "trace", "report"]),
        rule: OPENS_NO_FILE,
    },
    WordRule {
        words: &["Seekable::open", "for_each_text", "Hprof::read", "anr::parse"],
        allowed: Where::NotIn(&["ticket", "demo", "tui", "doctor", "cli"]),
        rule: "evidence is opened by the loader",
    },
];

/// A path under `src/`, and the rule that it may break.
const EXCEPTIONS: &[(&str, &str)] = &[
    // These open a mapping or a native library when it is first chosen.
    ("code/mapping/choose.rs", OPENS_NO_FILE),
    ("code/symbols/find.rs", OPENS_NO_FILE),
    // It downloads and runs its binary.
    ("trace/processor/", OPENS_NO_FILE),
];

#[derive(Debug, PartialEq)]
struct Fault {
    file: String,
    line: usize,
    rule: String,
}

fn row_of(folder: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&folder))
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The text with its comments and its test items blanked. Every line keeps its number.
fn without_comments_and_tests(text: &str) -> String {
    let mut kept = String::new();
    // The indentation of the test item that is being passed over.
    let mut test_item = None;
    for line in text.lines() {
        let code = line.trim_start();
        let indent = line.len() - code.len();
        if code == "#[cfg(test)]" && test_item.is_none() {
            test_item = Some(indent);
        } else if test_item == Some(indent) && code.ends_with([';', '}']) {
            test_item = None;
        } else if test_item.is_none() && !code.starts_with("//") {
            kept += line;
        }
        kept.push('\n');
    }
    kept
}

/// The first name of a path, or that of each path in `{a::b, c::{d, e}}`.
fn first_names(path: &str) -> Vec<&str> {
    let name = |text: &'_ str| text.find(|c| !is_in_name(c)).unwrap_or(text.len());
    if !path.starts_with('{') {
        return vec![&path[..name(path)]];
    }
    let mut names = Vec::new();
    let mut depth = 0;
    for (at, c) in path.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        if depth == 0 {
            break;
        }
        if depth == 1 && matches!(c, '{' | ',') {
            let rest = path[at + 1..].trim_start();
            names.push(&rest[..name(rest)]);
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// `file` is a path under `src/`.
fn faults_in(file: &str, text: &str) -> Vec<Fault> {
    let folder = file.split('/').next().unwrap();
    let Some(row) = row_of(folder) else {
        return vec![Fault { file: file.to_owned(), line: 1, rule: format!("{folder} is in no layer") }];
    };
    let code = without_comments_and_tests(text);
    let mut faults = Vec::new();
    let mut add = |at: usize, rule: String| {
        faults.push(Fault { file: file.to_owned(), line: 1 + code[..at].matches('\n').count(), rule });
    };
    // Enough `super`s reach the crate's root too.
    let depth = file.trim_end_matches("/mod.rs").split('/').count();
    for root in ["crate::".to_owned(), "super::".repeat(depth)] {
        for (at, _) in code.match_indices(&root) {
            for target in first_names(&code[at + root.len()..]) {
                if target != folder && row_of(target).is_none_or(|theirs| theirs >= row) {
                    add(at, format!("{folder} may not import {target}"));
                }
            }
        }
    }
    for rule in WORD_RULES {
        let is_allowed = match rule.allowed {
            Where::OnlyIn(only) => folder == only,
            Where::NotIn(folders) => !folders.contains(&folder),
        };
        for word in rule.words.iter().filter(|_| !is_allowed) {
            for (at, _) in code.match_indices(word) {
                if !code[..at].ends_with(is_in_name) && !code[at + word.len()..].starts_with(is_in_name) {
                    add(at, rule.rule.to_owned());
                }
            }
        }
    }
    faults
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.file_stem().is_some_and(|name| name == "tests") {
            continue;
        }
        if path.is_dir() {
            files.extend(files_under(&path));
        } else {
            files.push(path);
        }
    }
    files
}

fn all_faults() -> Vec<Fault> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for path in files_under(&src) {
        let file = path.strip_prefix(&src).unwrap().to_str().unwrap().replace('\\', "/");
        if file != "lib.rs" && file != "main.rs" {
            faults.extend(faults_in(&file, &std::fs::read_to_string(&path).unwrap()));
        }
    }
    faults
}

fn is_covered(fault: &Fault, (path, rule): &(&str, &str)) -> bool {
    fault.file.starts_with(path) && fault.rule == *rule
}

#[test]
fn every_file_keeps_to_its_layer() {
    let mut faults = all_faults();
    faults.retain(|fault| !EXCEPTIONS.iter().any(|exception| is_covered(fault, exception)));
    let lines: Vec<_> = faults.iter().map(|it| format!("src/{}:{}: {}", it.file, it.line, it.rule)).collect();
    assert!(lines.is_empty(), "\n{}", lines.join("\n"));
}

#[test]
fn every_exception_still_applies() {
    let faults = all_faults();
    for exception in EXCEPTIONS {
        assert!(faults.iter().any(|fault| is_covered(fault, exception)), "remove {exception:?}");
    }
}

#[test]
fn each_kind_of_fault_is_found_on_its_line_and_test_code_is_left_out() {
    let text = "use crate::base::text;
use crate::{code::{frame, names},
    anr};
// crate::cli in a comment
#[cfg(test)]
mod tests {
    use crate::cli;
}
fn f() { super::super::report::g(std::fs::read(clap::h(clapper))) }
";
    let found: Vec<_> = faults_in("heap/a.rs", text).into_iter().map(|it| format!("{} {}", it.line, it.rule)).collect();
    let expected = [
        "2 heap may not import anr",
        "9 heap may not import report",
        "9 only cli knows the arguments",
        &format!("9 {OPENS_NO_FILE}"),
    ];
    assert_eq!(found, expected);
    assert_eq!(faults_in("extra.rs", "")[0].rule, "extra.rs is in no layer");
}

#[test]
fn the_library_exports_only_run() {
    let lib = include_str!("../src/lib.rs");
    let public: Vec<_> = lib.lines().filter(|line| line.starts_with("pub ")).collect();
    assert_eq!(public, ["pub fn run() -> std::process::ExitCode {"]);
}
