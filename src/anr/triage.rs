//! What a team has decided about each group, by its fingerprint.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Open,
    Investigating,
    Fixed,
    Ignored,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Decision {
    pub status: Option<Status>,
    pub ticket: Option<String>,
    pub fixed_in: Option<String>,
    /// The fingerprint of the group that this one is counted with.
    pub same_as: Option<String>,
    pub note: Option<String>,
}

/// One change to a [`Decision`]. Empty text takes the value away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    Status(Option<Status>),
    Ticket(String),
    FixedIn(String),
    SameAs(Option<Fingerprint>),
    Note(String),
    Clear,
}

/// Sixteen hex digits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint(pub String);

impl FromStr for Fingerprint {
    type Err = &'static str;

    /// It may have been copied from a ticket, with its backticks.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.trim().trim_matches('`').to_ascii_lowercase();
        let is_one = digits.len() == 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_one.then_some(Self(digits)).ok_or("a fingerprint has 16 hex digits, as `defrost group` prints it")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Triage(pub BTreeMap<String, Decision>);

impl Decision {
    pub fn apply(&mut self, edit: Edit) {
        let filled = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        match edit {
            Edit::Status(status) => self.status = status,
            Edit::Ticket(ticket) => {
                self.ticket = filled(ticket.trim());
                self.status = self.status.or(self.ticket.as_ref().map(|_| Status::Open));
            }
            Edit::FixedIn(version) => {
                self.fixed_in = filled(version.trim());
                self.status = self.fixed_in.as_ref().map(|_| Status::Fixed).or(self.status);
            }
            Edit::SameAs(other) => self.same_as = other.map(|other| other.0),
            Edit::Note(note) => self.note = filled(&note),
            Edit::Clear => *self = Self::default(),
        }
    }
}

impl Triage {
    /// The fingerprint, then each that it is the same as in turn. A loop ends before it comes round.
    pub fn chain<'a>(&'a self, fingerprint: &'a str) -> Vec<&'a str> {
        let mut chain = vec![fingerprint];
        while let Some(next) = self.0.get(chain[chain.len() - 1]).and_then(|it| it.same_as.as_deref()) {
            if chain.contains(&next) {
                break;
            }
            chain.push(next);
        }
        chain
    }

    /// The group that this fingerprint is counted in. Two branches can make a loop, which then has its lowest.
    pub fn leader<'a>(&'a self, fingerprint: &'a str) -> &'a str {
        let last = self.chain(fingerprint).pop().unwrap_or(fingerprint);
        self.chain(last).into_iter().min().unwrap_or(last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_ends_at_its_last_and_a_loop_at_its_lowest() {
        let same =
            |(one, other): (&str, &str)| (one.into(), Decision { same_as: Some(other.into()), ..Decision::default() });
        let triage = Triage([("a", "b"), ("b", "c"), ("d", "y"), ("y", "x"), ("x", "y")].map(same).into());
        assert_eq!(["a", "c", "d", "x", "y"].map(|it| triage.leader(it)), ["c", "c", "x", "x", "x"]);
    }
}
