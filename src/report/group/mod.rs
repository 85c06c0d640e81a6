//! Many ANRs, grouped by their fingerprints. Its fields are the JSON of `defrost group`.

mod document;
mod words;

use std::collections::BTreeSet;
use std::ops::Deref;

use serde::Serialize;
pub use words::Links;

use super::SCHEMA;
use super::finding::{Finding, FindingKey, Rank, Target};
use crate::anr::console::Console;
use crate::anr::group::{Change, Comparison, Group, Groups, Member};
use crate::anr::triage::Status;
use crate::base::error::Error;
use crate::base::text::{Prose, counted, lit, prose};
use crate::source::Place;

pub const MOST_GROUPS: usize = 50;
const MOST_UNREAD: usize = 20;
const MOST_FINDINGS: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct GroupReport {
    pub schema: u32,
    /// Every entry of every file counts.
    pub total: usize,
    /// The ANRs that those stand for.
    pub events: u64,
    /// The newest first.
    pub versions: Vec<String>,
    pub comparison: Option<Comparison>,
    pub groups: Vec<GroupView>,
    /// Issues that were counted, and have no report to say which group they are in.
    pub unsampled: Unsampled,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Unsampled {
    pub issues: usize,
    pub events: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct GroupView {
    #[serde(flatten)]
    pub group: Group,
    /// The line to change in its example. Only a root with a repository or a CODEOWNERS file is searched for it.
    pub place: Option<Place>,
    pub owners: Vec<String>,
}

impl Deref for GroupView {
    type Target = Group;

    fn deref(&self) -> &Group {
        &self.group
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Unread {
    pub file: String,
    pub error: String,
    /// The error without its way out.
    #[serde(skip)]
    cause: String,
}

impl Unread {
    pub fn new(file: String, error: &Error) -> Self {
        Self { file, error: error.explanation(), cause: error.cause().to_owned() }
    }
}

impl GroupReport {
    pub fn new(all: Groups, comparison: Option<Comparison>, unread: Vec<Unread>) -> Self {
        let unsampled = all.unsampled();
        let events = unsampled.iter().filter_map(|issue| issue.events).fold(0, u64::saturating_add);
        Self {
            schema: SCHEMA,
            total: all.groups.iter().map(|group| group.count).sum(),
            events: all.groups.iter().flat_map(|group| &group.members).map(|it| it.weight).sum::<f64>().round() as u64,
            versions: all.versions().iter().map(ToString::to_string).collect(),
            comparison,
            unsampled: Unsampled { issues: unsampled.len(), events },
            groups: all.groups.into_iter().map(|group| GroupView { group, place: None, owners: Vec::new() }).collect(),
            unread,
        }
    }

    /// Those of the largest group first.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.groups.iter().flat_map(|group| &group.members)
    }

    pub fn group_with(&self, fingerprint: &str) -> Option<&GroupView> {
        self.groups.iter().find(|group| group.has(fingerprint))
    }

    /// So that owners do not vanish from the screen while the lines are found again.
    pub fn keep_lines_of(&mut self, earlier: &Self) {
        for group in &mut self.groups {
            if let Some(known) = earlier.group_with(&group.fingerprint) {
                group.place.clone_from(&known.place);
                group.owners.clone_from(&known.owners);
            }
        }
    }

    /// Those whose counts the events rest on.
    fn consoles(&self) -> BTreeSet<Console> {
        let issues = self.groups.iter().flat_map(|group| &group.issues);
        issues.filter(|issue| issue.events.is_some()).map(|issue| issue.console).collect()
    }

    pub fn unread_lines(&self) -> impl Iterator<Item = Prose> {
        self.unread.iter().take(MOST_UNREAD).map(|unread| prose!("{}: {}", lit(&unread.file), lit(&unread.cause)))
    }

    /// What a weekly look must not miss: the groups that came back or are new, then the largest.
    pub fn leading(&self, most: usize) -> Vec<(usize, &GroupView)> {
        let mut groups: Vec<_> = self.groups.iter().enumerate().collect();
        groups.sort_by_key(|(_, group)| (!group.regression, !group.is_unwelcome_news(), group.is_ignored()));
        groups.truncate(most);
        groups
    }

    /// The leading groups, if they are the answer, and whatever could not be read.
    pub fn findings(&self, is_the_answer: bool) -> Vec<Finding> {
        let finding = |(index, group): (usize, &GroupView)| {
            let key = FindingKey::Group { fingerprint: group.fingerprint.clone() };
            Finding::new(key, Rank::Answer, group.cause.name(), self.headline(group), Target::Group(index))
                .with("The group", self.facts_of(group, Links::AsText))
        };
        let mut findings = Vec::new();
        if is_the_answer {
            findings.extend(self.leading(MOST_FINDINGS).into_iter().map(finding));
            let all = Finding::new(FindingKey::AllGroups, Rank::Lead, "groups", self.title(), Target::Nothing);
            findings.push(all.with("All of them", self.facts()));
        }
        if !self.unread.is_empty() {
            let title = prose!("{} could not be read", counted(self.unread.len(), "file"));
            let unread = Finding::new(FindingKey::UnreadReports, Rank::Problem, "unread", title, Target::Nothing);
            findings.push(unread.with("Files", self.unread_lines()));
        }
        findings
    }
}

impl Group {
    fn is_ignored(&self) -> bool {
        self.decision.status == Some(Status::Ignored)
    }

    /// What `--fail-on-new` fails on.
    pub fn is_unwelcome_news(&self) -> bool {
        self.change == Some(Change::New) && !self.is_ignored()
    }
}
