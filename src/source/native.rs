//! Where a function is in a C, C++ or Rust file. Macros keep those from being parsed alone, so braces are counted.

use std::sync::LazyLock;

use regex::Regex;

use super::outline::Lines;
use crate::base::text::pattern;

/// `decode` of `codec::Reader<int>::decode`. `None` for an operator, a lambda or a closure, whose name is not written.
pub fn written_name(function: &str) -> Option<&str> {
    let mut depth = 0;
    let is_outside_arguments = |c: char| {
        depth += i32::from(c == '>') - i32::from(c == '<');
        depth == 0 && c != '<'
    };
    let name = &function[..=function.rfind(is_outside_arguments).filter(|&at| function.is_char_boundary(at + 1))?];
    let name = name.rsplit([':', ' ']).next()?;
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    Some(name).filter(|_| is_plain && !function.contains("operator") && !function.contains("$_"))
}

/// Each definition of that name, from the name to the closing brace.
pub fn definitions(text: &str, name: &str) -> Vec<Lines> {
    let code = without_comments_and_strings(text);
    let line_at = |at: usize| memchr::memchr_iter(b'\n', &code.as_bytes()[..at]).count() as u32 + 1;
    let mut found = Vec::new();
    let mut searched_to = 0;
    for at in super::lines::mentions(&code, name) {
        let before = code[..at].trim_end();
        let after = &code[at + name.len()..];
        let last_word = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let is_a_call = before.ends_with(['.', '(', '=', '!', ',', '{', '|'])
            || before.ends_with("->")
            || before.ends_with("&&")
            || ["if", "while", "match", "return", "in", "else"].contains(&last_word);
        if at < searched_to || is_a_call || !after.trim_start().starts_with(['(', '<']) {
            continue;
        }
        if let Some(length) = length_with_body(after) {
            searched_to = at + length;
            found.push(line_at(at)..=line_at(at + name.len() + length));
        }
    }
    found
}

/// `None` where a `;` or a closing bracket comes before any body, as after a call or a declaration.
fn length_with_body(after_name: &str) -> Option<usize> {
    let mut depth = 0u32;
    for (at, byte) in after_name.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            b';' if depth == 0 => return None,
            _ => {}
        }
        // A constructor's `: size{0}, used{0} {` has braces before its body.
        if byte == b'}' && depth == 0 && !after_name[at + 1..].trim_start().starts_with([',', '{']) {
            return Some(at);
        }
    }
    None
}

/// Every line keeps its number.
fn without_comments_and_strings(text: &str) -> String {
    static SKIPPED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'"#));
    SKIPPED.replace_all(text, |found: &regex::Captures| "\n".repeat(found[0].matches('\n').count())).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_is_told_from_declarations_and_calls() {
        let cpp = "int read(int);\n// read() {\nint Codec::read(int a) const\n{\n if (read(1)) {\n  log(\"}\");\n }\n}\nvoid b() { read(2); }\n";
        assert_eq!(definitions(cpp, "read"), [3..=8]);
        let rust = "fn other() {\n if read(1) {\n }\n}\nfn read<'a>(a: &'a [u8; 2]) -> char {\n '}'\n}\n";
        assert_eq!(definitions(rust, "read"), [5..=7]);
    }

    #[test]
    fn the_written_name_is_the_last_one_without_its_template_arguments() {
        let cases = [
            ("decode", Some("decode")),
            ("void codec::Reader<std::string>::read<a::B>", Some("read")),
            ("<app::Store as core::ops::Drop>::drop", Some("drop")),
            ("app::load::{{closure}}", None),
            ("codec::Reader::operator", None),
        ];
        for (function, name) in cases {
            assert_eq!(written_name(function), name, "{function}");
        }
    }
}
