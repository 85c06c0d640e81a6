//! The trackers that a ticket is written for.

use super::{jira, slack};
use crate::report::document::{Document, Section};
use crate::report::markdown;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    #[default]
    Markdown,
    Jira,
    Slack,
}

impl Format {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn next(self) -> Self {
        match self {
            Self::Markdown => Self::Jira,
            Self::Jira => Self::Slack,
            Self::Slack => Self::Markdown,
        }
    }

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Markdown => "defrost-ticket.md",
            Self::Jira | Self::Slack => "defrost-ticket.txt",
        }
    }

    /// In characters: the body of a GitHub issue, a text field of Jira, a message in Slack.
    pub fn longest(self) -> usize {
        match self {
            Self::Markdown => 65_536,
            Self::Jira => 32_767,
            Self::Slack => 40_000,
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Markdown | Self::Jira => "an issue",
            Self::Slack => "a message",
        }
    }

    pub(super) fn document(self, document: &Document) -> String {
        let title = match self {
            Self::Markdown => markdown::title(&document.title),
            Self::Jira => jira::title(&document.title),
            Self::Slack => slack::title(&document.title),
        };
        let sections = document.sections.iter().map(|section| self.section(section));
        std::iter::once(title).chain(sections).collect::<Vec<_>>().join("\n")
    }

    pub fn section(self, section: &Section) -> String {
        match self {
            Self::Markdown => markdown::section(section),
            Self::Jira => jira::section(section),
            Self::Slack => slack::section(section),
        }
    }
}
