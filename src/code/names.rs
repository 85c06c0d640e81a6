//! Taking Java and Kotlin names apart.

/// Everything before the last dot: a member's class, or a class's package.
pub fn parent(name: &str) -> &str {
    &name[..name.bytes().rposition(|byte| byte == b'.').unwrap_or(0)]
}

/// Everything after the last dot.
pub fn simple(name: &str) -> &str {
    &name[name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..]
}

/// `a.b.Class.member` as `Class.member`.
pub fn short_member(name: &str) -> &str {
    name.rmatch_indices('.').nth(1).map_or(name, |(at, _)| &name[at + 1..])
}

/// A class for a sentence. R8's names keep their package, and `Class<a.B>` reads `B.class`.
pub fn short_class(class: &str) -> String {
    match class.strip_prefix("java.lang.Class<").and_then(|rest| rest.strip_suffix('>')) {
        Some(inner) => format!("{}.class", short_class(inner)),
        None if is_minified(class) => class.to_owned(),
        None => simple(class).to_owned(),
    }
}

/// The top-level class that a nested, anonymous or lambda class was written in.
pub fn outermost(class: &str) -> &str {
    let start = class.len() - simple(class).len();
    class[start..].find('$').filter(|&at| at > 0).map_or(class, |at| &class[..start + at])
}

/// The first two parts of a class's package, which name who made it: `com.example`.
pub fn maker(class: &str) -> &str {
    let package = parent(class);
    package.match_indices('.').nth(1).map_or(package, |(at, _)| &package[..at])
}

pub fn is_in_package(name: &str, package: &str) -> bool {
    matches!(name.as_bytes().get(package.len()), None | Some(b'.')) && starts_with(name, package)
}

/// Stacks are tested against hundreds of prefixes. Nearly all fail on these two bytes, without a call to compare.
#[inline]
pub fn starts_with(name: &str, prefix: &str) -> bool {
    let name = name.as_bytes();
    let prefix = prefix.as_bytes();
    name.first() == prefix.first()
        && name.get(prefix.len().wrapping_sub(1)) == prefix.last()
        && name.starts_with(prefix)
}

/// Names are short, so a scan for the first byte beats setting up a substring search.
pub fn contains(name: &str, part: &str) -> bool {
    let name = name.as_bytes();
    let part = part.as_bytes();
    let (Some(&first), Some(last_start)) = (part.first(), name.len().checked_sub(part.len())) else {
        return part.is_empty();
    };
    memchr::memchr_iter(first, &name[..=last_start])
        .any(|at| name[at + part.len() - 1] == part[part.len() - 1] && name[at..].starts_with(part))
}

/// Whether R8 or ProGuard wrote the class's name. A large app that has moved its classes out of their packages needs
/// longer names, such as `brfi` and `aAZ`.
pub fn is_minified(class: &str) -> bool {
    const PRIMITIVES: [&str; 4] = ["int", "byte", "char", "long"];
    let length = class.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let (name, rest) = class.split_at(length);
    let is_whole_name = rest.is_empty() || rest.starts_with(['$', '[']);
    let is_repackaged = is_whole_name && length <= 4 && name.starts_with(char::is_lowercase);
    (is_repackaged && !PRIMITIVES.contains(&name)) || is_short_name(simple(class))
}

/// A few lower-case letters, or a capital and a digit.
pub fn is_short_name(name: &str) -> bool {
    let name = name.as_bytes();
    let name = &name[..name.iter().position(|byte| matches!(byte, b'$' | b'[')).unwrap_or(name.len())];
    let is_tail = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    match name {
        b"int" => false,
        [first, rest @ ..] if first.is_ascii_lowercase() => rest.len() <= 2 && rest.iter().all(is_tail),
        [first, rest @ ..] if first.is_ascii_uppercase() => rest.len() <= 1 && rest.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}

/// Whether the compiler made the class for a lambda or an anonymous class.
pub fn is_lambda_class(class: &str) -> bool {
    let name = simple(class);
    name.contains("$$") || name.split('$').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()))
}

pub fn is_symbol_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '$' | '_' | '<' | '>' | '-')
}

/// `package.Class.method`, as opposed to a C function or its compiler-made `.part.0`.
pub fn is_qualified_method(symbol: &str) -> bool {
    memchr::memchr_iter(b'.', symbol.as_bytes()).nth(1).is_some()
        && symbol.chars().all(is_symbol_char)
        && symbol.split('.').all(|part| part.starts_with(|c: char| !c.is_ascii_digit()))
        && !symbol.starts_with('_')
}

/// `com.app` of `com.app:sync`.
pub fn package_of_process(process: &str) -> &str {
    process.split(':').next().unwrap_or_default()
}

/// A C++ or Rust symbol as it was written.
pub fn demangled(symbol: &str) -> String {
    if !symbol.starts_with("_Z") && !symbol.starts_with("_R") {
        return symbol.to_owned();
    }
    // Rust's older scheme is valid C++ mangling too; only its trailing hash tells them apart.
    let is_rust = symbol.starts_with("_R") || symbol.rfind("17h").is_some_and(|at| symbol.len() - at >= 20);
    let rust = || rustc_demangle::try_demangle(symbol).ok().filter(|_| is_rust).map(|name| format!("{name:#}"));
    let cpp = || cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok();
    rust().or_else(cpp).unwrap_or_else(|| symbol.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_found_wherever_the_standard_search_finds_it() {
        let words = ["", "a", "b", "ab", "aab", "aba", "é", "aéb", "baab"];
        for (name, part) in words.iter().flat_map(|name| words.map(|part| (name, part))) {
            assert_eq!(contains(name, part), name.contains(part), "{part} in {name}");
        }
    }

    #[test]
    fn only_names_that_r8_writes_count_as_minified() {
        for name in ["bl.q0", "com.app.data.c", "a.b$c", "bl.q[]", "x.B2", "brfi", "aAZ$1", "com.google.zzb"] {
            assert!(is_minified(name), "{name}");
        }
        for name in ["com.app.Cache", "java.lang.Object", "int[]", "byte[]", "app.list", "a.Db", "com.app.Store$a"] {
            assert!(!is_minified(name), "{name}");
        }
    }
}
