//! An app's version: its name, its code, or both. Play states only the code, and people type only the name.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Version {
    pub name: Option<String>,
    pub code: Option<u64>,
}

/// A name as it sorts: `4.10` follows `4.9`, `4.1` equals `4.1.0`, and `4.1-beta10` lies between `4.1-beta9` and `4.1`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    numbers: Vec<u64>,
    is_final: bool,
    suffix: Vec<(String, u64)>,
}

impl Version {
    /// Sentry puts the package before it: `com.app@4.1.2+412`.
    pub fn parse(text: &str) -> Self {
        let (name, code) = name_and_code(text.rsplit('@').next().unwrap_or_default().trim());
        let name = Some(name).filter(|&name| !name.is_empty() && Some(name) != code);
        Self { name: name.map(str::to_owned), code: code.and_then(|code| code.parse().ok()) }
    }

    /// By what both state, and `None` if that is nothing. Names go first, since codes may differ by ABI or by store.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let by_name = self.rank().zip(other.rank()).map(|(ours, theirs)| ours.cmp(&theirs));
        let by_code = self.code.zip(other.code).map(|(ours, theirs)| ours.cmp(&theirs));
        by_name.map(|by_name| by_name.then(by_code.unwrap_or(Ordering::Equal))).or(by_code)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.compare(other) == Some(Ordering::Equal)
    }

    pub fn is_at_least(&self, other: &Self) -> bool {
        self.compare(other).is_some_and(Ordering::is_ge)
    }

    /// For a list. Versions with no name come before all others.
    pub fn sort_key(&self) -> (Option<Rank>, Option<u64>) {
        (self.rank(), self.code)
    }

    fn rank(&self) -> Option<Rank> {
        let name = self.name.as_deref()?;
        let (numbers, suffix) =
            name.split_at(name.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(name.len()));
        let mut numbers: Vec<u64> = numbers.split('.').filter_map(|number| number.parse().ok()).collect();
        while numbers.last() == Some(&0) {
            numbers.pop();
        }
        let runs = suffix.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let part = |run: &[u8]| {
            let run = String::from_utf8_lossy(run);
            let word = || (run.trim_matches(['-', '.', '_']).to_lowercase(), 0);
            run.parse().map_or_else(|_| word(), |number| (String::new(), number))
        };
        Some(Rank { numbers, is_final: suffix.is_empty(), suffix: runs.map(part).collect() })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, self.code) {
            (Some(name), Some(code)) => write!(f, "{name} ({code})"),
            (Some(name), None) => f.write_str(name),
            (None, Some(code)) => write!(f, "{code}"),
            (None, None) => Ok(()),
        }
    }
}

/// The name of each code, from the versions that state both.
#[derive(Default)]
pub struct VersionNames(HashMap<u64, String>);

impl VersionNames {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self(texts.into_iter().map(Version::parse).filter_map(|it| it.code.zip(it.name)).collect())
    }

    pub fn complete(&self, text: &str) -> Version {
        let Version { name, code } = Version::parse(text);
        Version { name: name.or_else(|| self.0.get(&code?).cloned()), code }
    }
}

/// From `4.1.2 (412)`, `412 (4.1.2)`, `4.1.2+412`, `v4.1.2` or `412`.
pub fn name_and_code(version: &str) -> (&str, Option<&str>) {
    let is_code = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let parts = || version.split([' ', '(', ')', '+']).filter(|part| !part.is_empty());
    let name = parts().find(|part| !is_code(part)).or(parts().next()).unwrap_or_default();
    let bare = name.strip_prefix('v').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    (bare.unwrap_or(name), parts().rfind(is_code))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn order(one: &str, other: &str) -> Option<Ordering> {
        Version::parse(one).compare(&Version::parse(other))
    }

    #[test]
    fn versions_sort_as_versions() {
        let rising =
            ["4.9 (90)", "4.9 (91)", "4.10alpha3", "4.10-beta9", "4.10-beta.10", "4.10-rc1", "v4.10", "4.10.1", "10.0"];
        for pair in rising.windows(2) {
            assert_eq!(order(pair[0], pair[1]), Some(Ordering::Less), "{pair:?}");
        }
        assert_eq!(order("99", "100"), Some(Ordering::Less));
    }

    #[test]
    fn one_release_is_one_however_it_is_written() {
        for text in ["4.1", "4.1.0", "v4.1", "410", "410 (4.1)", "com.app@4.1+410", " 4.1 (410) "] {
            assert_eq!(order(text, "4.1 (410)"), Some(Ordering::Equal), "{text}");
        }
    }

    #[test]
    fn a_name_and_a_code_compare_only_through_a_version_that_has_both() {
        assert_eq!(order("4.1", "411"), None);
        assert!(VersionNames::of(["4.2 (411)"]).complete("411").is_at_least(&Version::parse("4.1")));
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded(256))]

        #[test]
        fn any_two_texts_compare_the_same_from_either_side(one in "[0-9v.é@+() b-]{0,24}", other in "[0-9v.é@+() b-]{0,24}") {
            prop_assert_eq!(order(&one, &other), order(&other, &one).map(Ordering::reverse));
        }
    }
}
