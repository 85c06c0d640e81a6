//! Which commit a build was made from.

use std::collections::BTreeSet;

use globset::GlobBuilder;
use serde::Serialize;

use super::git::{self, Repository};
use crate::base::error::Result;
use crate::base::text::{Prose, listing, lit, prose};
use crate::code::version::name_and_code;

const TAG_PATTERNS: [&str; 3] = ["v{version}", "{version}", "release/{version}"];

/// What the user asked to read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Wanted {
    /// Whatever the report leads to.
    #[default]
    AsBuilt,
    Named(String),
    WorkingTree,
}

/// What a report says of its build.
#[derive(Clone, Copy, Debug, Default)]
pub struct Build<'a> {
    pub version: Option<&'a str>,
    pub commit: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Revision {
    pub commit: String,
    pub chosen_by: ChosenBy,
    /// The tag, or what the user asked for.
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChosenBy {
    Rev,
    Report,
    Tag,
}

/// A tag or a commit, for a list to pick from.
#[derive(Clone, Debug)]
pub struct Label {
    pub name: String,
    pub commit: String,
    pub date: String,
    pub subject: String,
}

impl Revision {
    /// `v4.1.2 (1a2b3c4d5e)`, or the id alone.
    pub fn label(&self) -> String {
        let id = git::short(&self.commit);
        if self.short_name() == id { id.to_owned() } else { format!("{} ({id})", self.short_name()) }
    }

    /// The tag, or else the id.
    pub fn short_name(&self) -> &str {
        self.name.as_deref().filter(|name| !self.commit.starts_with(name)).unwrap_or(git::short(&self.commit))
    }

    pub fn fact(&self) -> Prose {
        let why = match self.chosen_by {
            ChosenBy::Rev => "as was asked for",
            ChosenBy::Report => "the commit that the report states",
            ChosenBy::Tag => "the tag of the report's version",
        };
        prose!("Sources: {}, {why}", lit(self.label()))
    }
}

/// The newest first.
pub fn tags(repository: &Repository) -> Result<Vec<Label>> {
    let commit = "%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)";
    let format = format!("--format=%(refname:strip=2)%09{commit}%09%(creatordate:short)%09%(subject)");
    labels(repository, &["for-each-ref", "--sort=-creatordate", &format, "refs/tags"])
}

pub fn recent_commits(repository: &Repository) -> Result<Vec<Label>> {
    labels(repository, &["rev-list", "--max-count=200", "--format=%h%x09%H%x09%as%x09%s", "HEAD", "--"])
}

fn labels(repository: &Repository, args: &[&str]) -> Result<Vec<Label>> {
    let label = |line: &str| {
        let mut fields = line.splitn(4, '\t').map(str::to_owned);
        Some(Label { name: fields.next()?, commit: fields.next()?, date: fields.next()?, subject: fields.next()? })
    };
    Ok(repository.text(args)?.lines().filter_map(label).collect())
}

/// The config's patterns go before the usual ones. The error says why there is no such tag.
pub fn of_version(version: &str, tags: &[Label], configured: &[String]) -> Result<Revision, Prose> {
    let (name, code) = name_and_code(version);
    let matching = |patterns: &[&str]| -> Vec<&Label> {
        let glob = |pattern: &&str| {
            let code = code.or((!pattern.contains("{code}")).then_some(""))?;
            let pattern = pattern.replace("{version}", &globset::escape(name)).replace("{code}", code);
            Some(GlobBuilder::new(&pattern).build().ok()?.compile_matcher())
        };
        let globs: Vec<_> = patterns.iter().filter_map(glob).collect();
        tags.iter().filter(|tag| globs.iter().any(|glob| glob.is_match(&tag.name))).collect()
    };
    let mut found = matching(&configured.iter().map(String::as_str).collect::<Vec<_>>());
    if found.is_empty() {
        found = matching(&TAG_PATTERNS);
    }
    let commits: BTreeSet<_> = found.iter().map(|tag| &tag.commit).collect();
    match found.first() {
        Some(tag) if commits.len() == 1 => {
            Ok(Revision { commit: tag.commit.clone(), chosen_by: ChosenBy::Tag, name: Some(tag.name.clone()) })
        }
        Some(_) => Err(prose!(
            "Which commit this is: the tags {} fit the version, and differ. `--rev` names one.",
            listing(found.iter().map(|tag| lit(&tag.name)), 4)
        )),
        None => Err(prose!(
            "Which commit this is: no tag of this clone fits version {}, so the working tree was read. `git fetch --tags` \
             may bring it, `project.tag` in the config says how tags are named, and `--rev` names the commit.",
            lit(name)
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(version: &str, tags: &[&str], patterns: &[&str]) -> Option<String> {
        let label = |tag: &&str| {
            let (name, commit) = tag.split_once('=').unwrap_or((tag, tag));
            Label { name: name.into(), commit: commit.into(), date: String::new(), subject: String::new() }
        };
        let patterns: Vec<_> = patterns.iter().map(|pattern| pattern.to_string()).collect();
        of_version(version, &tags.iter().map(label).collect::<Vec<_>>(), &patterns).ok()?.name
    }

    #[test]
    fn the_one_tag_of_a_version_is_found_however_the_version_is_written() {
        for version in ["4.1.2", "4.1.2 (412)", "412 (4.1.2)", "4.1.2+412", "v4.1.2"] {
            for tag in ["v4.1.2", "4.1.2", "release/4.1.2"] {
                assert_eq!(chosen(version, &["v4.1.20", "v14.1.2", "v4.1.2-rc1", tag], &[]).as_deref(), Some(tag));
            }
        }
    }

    #[test]
    fn tags_that_differ_and_versions_that_only_resemble_one_choose_nothing() {
        assert_eq!(chosen("4.1.2", &["v4.1.2", "4.1.2"], &[]), None);
        assert_eq!(chosen("4.1.2", &["v4.1.2=a", "4.1.2=a"], &[]).as_deref(), Some("v4.1.2"));
        assert_eq!(chosen("4.1.2-debug", &["v4.1.2"], &[]), None);
        assert_eq!(chosen("*", &["v4.1.2"], &[]), None);
    }

    #[test]
    fn a_configured_pattern_goes_first() {
        let tags = ["v4.1.2", "android/4.1.2-b412", "android/4.1.2-b411"];
        assert_eq!(chosen("4.1.2 (412)", &tags, &["android/{version}-b{code}"]).as_deref(), Some(tags[1]));
        assert_eq!(chosen("411", &tags, &["*-b{code}"]).as_deref(), Some(tags[2]));
        assert_eq!(chosen("4.1.2", &tags, &["*{code}"]).as_deref(), Some(tags[0]));
    }
}
