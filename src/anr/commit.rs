//! The commit that a report says its build was made from.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::pattern;

/// From the Android Gradle plugin's `version-control-info.textproto`, as a file or as Play's `vcsInformation`.
pub fn in_version_control_info(text: &str) -> BTreeSet<String> {
    static INFO: LazyLock<Regex> = LazyLock::new(|| pattern(r#"system: GIT[^}]*?revision: *\\*"([0-9a-f]{40,64})"#));
    if memchr::memmem::find(text.as_bytes(), b"system: GIT").is_none() {
        return BTreeSet::new();
    }
    INFO.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// A value that is nothing but a commit's id. A tombstone's `Revision: '0'` is the hardware's.
pub fn id(value: &str) -> Option<&str> {
    let id = value.trim().trim_matches(['"', '\'']);
    let is_a_number = id.len() < 40 && id.bytes().all(|byte| byte.is_ascii_digit());
    let is_hex = id.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_hex && !is_a_number && (7..=64).contains(&id.len())).then_some(id)
}

/// A whole id, as in `2.3.0 (3a795622…)`, or what `git describe` adds: `2.3.0-4-g3a79562`.
pub fn in_version(version: &str) -> Option<&str> {
    let mut words = version.split(|c: char| !c.is_ascii_alphanumeric());
    words.find_map(|word| if word.len() == 40 { id(word) } else { id(word.strip_prefix('g')?) })
}

/// A build from several repositories states several, and nothing says which is the checkout's.
pub fn only_one(commits: &BTreeSet<String>) -> Option<&str> {
    commits.first().filter(|_| commits.len() == 1).map(String::as_str)
}
