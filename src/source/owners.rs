//! CODEOWNERS, as GitHub and GitLab read it.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::input;

/// The first that exists counts.
const FILES: [&str; 5] =
    [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", ".bitbucket/CODEOWNERS"];
/// GitHub's own limit.
const LARGEST_FILE: u64 = 3 << 20;

#[derive(Debug, Default)]
pub struct CodeOwners {
    globs: GlobSet,
    /// One for each glob.
    rules: Vec<Rule>,
}

#[derive(Clone, Debug)]
struct Rule {
    /// Each of GitLab's sections has a last match of its own.
    section: usize,
    owners: Vec<String>,
}

impl CodeOwners {
    pub fn under(top: &Path) -> Option<Self> {
        // A link could lead to any file of the user's.
        let is_a_file = |file: &std::path::PathBuf| file.symlink_metadata().is_ok_and(|about| about.is_file());
        let file = FILES.iter().map(|name| top.join(name)).find(is_a_file)?;
        Some(Self::parse(&input::decode(&input::read(&file, LARGEST_FILE).ok()?)))
    }

    /// A line that is no rule is passed over, as the hosts do.
    fn parse(text: &str) -> Self {
        let mut globs = GlobSetBuilder::new();
        let mut rules = Vec::new();
        let mut section = Rule { section: 0, owners: Vec::new() };
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '!'])) {
            let heading = line.trim_start_matches('^').strip_prefix('[').and_then(|rest| rest.rsplit_once(']'));
            if let Some((_, defaults)) = heading {
                section = Rule { section: section.section + 1, owners: owners_in(defaults) };
                continue;
            }
            let is_escaped = |at: usize| line[..at].ends_with('\\');
            let end = line.match_indices([' ', '\t']).map(|(at, _)| at).find(|&at| !is_escaped(at));
            let (pattern, rest) = line.split_at(end.unwrap_or(line.len()));
            let owners = owners_in(rest);
            let rule = if owners.is_empty() { section.clone() } else { Rule { section: section.section, owners } };
            for glob in globs_for(pattern) {
                if let Ok(glob) = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build() {
                    globs.add(glob);
                    rules.push(rule.clone());
                }
            }
        }
        Self { globs: globs.build().unwrap_or_default(), rules }
    }

    /// `path` is from the top of the repository.
    pub fn of(&self, path: &str) -> Vec<String> {
        let matching: Vec<_> = self.globs.matches(path).into_iter().map(|at| &self.rules[at]).collect();
        let mut owners = Vec::new();
        for section in matching.chunk_by(|a, b| a.section == b.section) {
            for owner in &section[section.len() - 1].owners {
                if !owners.contains(owner) {
                    owners.push(owner.clone());
                }
            }
        }
        owners
    }
}

fn owners_in(text: &str) -> Vec<String> {
    let words = text.split_whitespace().take_while(|word| !word.starts_with('#'));
    words.filter(|word| word.contains('@')).map(str::to_owned).collect()
}

/// Unlike in `.gitignore`, `docs/*` does not reach into the folders of `docs`.
fn globs_for(pattern: &str) -> Vec<String> {
    let name = pattern.trim_end_matches('/');
    let glob = if name.contains('/') { name.trim_start_matches('/').to_owned() } else { format!("**/{name}") };
    match name {
        "" => vec!["**".to_owned()],
        _ if pattern.ends_with('/') => vec![format!("{glob}/**")],
        _ if name.ends_with("/*") => vec![glob],
        _ => vec![format!("{glob}/**"), glob],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::CodeOwners;
    use crate::base::testing::seeded;

    #[test]
    fn the_last_matching_line_wins_even_where_an_earlier_one_is_closer() {
        let owners = CodeOwners::parse(
            "# all\n* @all\n*.kt @kotlin\n/app/ @app a@b.org # not @this\r\ndocs/* @docs\ndata @data\n/app/free\nmy\\ lib/ @lib\n",
        );
        let cases = [
            ("lib/A.java", "@all"),
            ("lib/A.kt", "@kotlin"),
            ("app/src/A.kt", "@app a@b.org"),
            ("lib/app/A.java", "@all"),
            ("docs/A.java", "@docs"),
            ("docs/deep/A.java", "@all"),
            ("app/src/data/db/A.kt", "@data"),
            ("app/free/A.kt", ""),
            ("my lib/A.kt", "@lib"),
        ];
        for (path, expected) in cases {
            assert_eq!(owners.of(path).join(" "), expected, "{path}");
        }
    }

    #[test]
    fn each_of_gitlabs_sections_adds_its_owners() {
        let owners = CodeOwners::parse("* @all\n[Data team][2] @data\ndb/\n^[Review]\n*.kt @kotlin @all\n");
        assert_eq!(owners.of("app/db/A.kt"), ["@all", "@data", "@kotlin"]);
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn no_line_keeps_a_later_rule_from_being_read(earlier in "[a-c*/\\\\\\[\\]{}?!#@^é \n]{0,60}") {
            let owners = CodeOwners::parse(&format!("{earlier}\n/app/ @app\n"));
            prop_assert!(owners.of("app/A.kt").contains(&"@app".to_owned()));
        }
    }
}
