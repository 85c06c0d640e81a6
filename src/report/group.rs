//! Many ANRs, grouped by their fingerprints. Its fields are the JSON of `defrost group`.

use std::ops::Deref;

use serde::Serialize;

use super::SCHEMA;
use super::document::{Document, Section, code, left, more, right};
use super::finding::{Finding, FindingKey, Rank, Target};
use crate::anr::group::{Group, Member, VersionCount};
use crate::base::error::Error;
use crate::base::text::{Prose, counted, listing, lit, prose};
use crate::source::Place;

pub const MOST_GROUPS: usize = 50;
const MOST_UNREAD: usize = 20;
const MOST_FINDINGS: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct GroupReport {
    pub schema: u32,
    /// Every entry of every file counts.
    pub total: usize,
    pub groups: Vec<GroupView>,
    pub unread: Vec<Unread>,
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
    pub fn new(groups: Vec<Group>, unread: Vec<Unread>) -> Self {
        let total = groups.iter().map(|group| group.count).sum();
        let groups = groups.into_iter().map(|group| GroupView { group, place: None, owners: Vec::new() }).collect();
        Self { schema: SCHEMA, total, groups, unread }
    }

    /// Those of the largest group first.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.groups.iter().flat_map(|group| &group.members)
    }

    pub fn document(&self) -> Document {
        let row = |group: &GroupView| {
            let example = prose!(
                "{}{}",
                lit(&group.example.file),
                if group.example.entry > 1 { format!(", entry {}", group.example.entry) } else { String::new() }
            );
            vec![
                prose!("{}", group.count),
                prose!("{}%", group.share),
                group.cause.name().into(),
                group.summary.clone(),
                group.version_list(),
                example,
                code(&group.fingerprint),
            ]
        };
        let head = [
            right("ANRs"),
            right("Share"),
            left("Cause"),
            left("Summary"),
            left("Versions"),
            left("Example"),
            left("Fingerprint"),
        ];
        let groups = Section::new("Groups")
            .table(head, self.groups.iter().take(MOST_GROUPS).map(row))
            .paragraphs(more(self.groups.len(), MOST_GROUPS, "group"));
        let unread = Section::new("Files that could not be read").bullets(self.unread_lines()).paragraphs(more(
            self.unread.len(),
            MOST_UNREAD,
            "file",
        ));
        Document::new(
            prose!("{} in {}", counted(self.total, "ANR"), counted(self.groups.len(), "group")),
            [groups, self.line_section(), unread],
        )
    }

    fn line_section(&self) -> Section {
        let line = |group: &GroupView| Some(prose!("{}: {}", lit(&group.fingerprint), group.line()?));
        Section::new("Whose lines they are").bullets(self.groups.iter().take(MOST_GROUPS).filter_map(line))
    }

    pub fn unread_lines(&self) -> impl Iterator<Item = Prose> {
        self.unread.iter().take(MOST_UNREAD).map(|unread| prose!("{}: {}", lit(&unread.file), lit(&unread.cause)))
    }

    /// The largest groups, if they are the answer, and whatever could not be read.
    pub fn findings(&self, is_the_answer: bool) -> Vec<Finding> {
        let finding = |(index, group): (usize, &GroupView)| {
            let title = prose!("{} of {}: {}", group.count, counted(self.total, "ANR"), group.summary);
            let facts = [
                prose!("{}% of all, in {}", group.share, counted(group.files.len(), "file")),
                prose!("Versions: {}", group.version_list()),
                prose!("Fingerprint: {}", lit(&group.fingerprint)),
            ];
            let key = FindingKey::Group { fingerprint: group.fingerprint.clone() };
            Finding::new(key, Rank::Answer, group.cause.name(), title, Target::Group(index))
                .with("The group", facts.into_iter().chain(group.line()))
        };
        let mut findings = Vec::new();
        if is_the_answer {
            findings.extend(self.groups.iter().enumerate().take(MOST_FINDINGS).map(finding));
        }
        if !self.unread.is_empty() {
            let title = prose!("{} could not be read", counted(self.unread.len(), "file"));
            let unread = Finding::new(FindingKey::UnreadReports, Rank::Problem, "unread", title, Target::Nothing);
            findings.push(unread.with("Files", self.unread_lines()));
        }
        findings
    }
}

impl GroupView {
    fn line(&self) -> Option<Prose> {
        let place = self.place.as_ref()?;
        let credit = place.credit().map(|credit| format!(" {credit}")).unwrap_or_default();
        Some(prose!("{}{}.{credit}", lit(place.spot()), place.remarks()))
    }
}

impl Group {
    pub fn version_list(&self) -> Prose {
        let name = |it: &VersionCount| it.version.as_ref().map_or_else(|| "not stated".to_owned(), lit);
        let counted =
            |it: &VersionCount| if self.versions.len() > 1 { format!("{} ×{}", name(it), it.count) } else { name(it) };
        listing(self.versions.iter().map(counted), 3).into()
    }
}
