//! What the consoles' APIs answer: samples of ANRs, and the counts of the issues that they are samples of.
//!
//! A reply is read the same whether `pull` saved it or somebody's own script did.

pub mod crashlytics;
pub mod play;
pub mod saved;
pub mod sentry;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::model::{Dump, Entry, Mistake};
use crate::base::json::list;

/// A text with none of these is no reply, and is not parsed as JSON.
const MARKS: [&str; 8] = [
    "\"groupID\"",
    "\"defrost-pull\"",
    "\"reportText\"",
    "\"errorReportCount\"",
    "\"eventsCount\"",
    "\"threadState\"",
    "\"symbol\"",
    "\"permalink\"",
];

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
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Console {
    Play,
    Crashlytics,
    Sentry,
}

/// What a console takes for one problem. Its fields are stored by `pull`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issue {
    pub console: Console,
    pub id: String,
    pub title: Option<String>,
    pub link: Option<String>,
    pub events: Option<u64>,
    pub users: Option<u64>,
    pub first_version: Option<String>,
    pub last_version: Option<String>,
    /// The events of each version that the console was asked about, those with none too.
    #[serde(default)]
    pub by_version: BTreeMap<String, u64>,
    /// Unknown in a reply that a script saved.
    pub counted: Option<Period>,
}

/// In RFC 3339, so that later sorts last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Period {
    pub pulled_at: String,
    pub days: u32,
}

/// Which of a console's events an ANR is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    pub console: Console,
    pub id: Option<String>,
    pub issue: Option<String>,
    pub link: Option<String>,
}

impl Console {
    pub fn name(self) -> &'static str {
        match self {
            Self::Play => "Play",
            Self::Crashlytics => "Crashlytics",
            Self::Sentry => "Sentry",
        }
    }

    /// One report or event of its API.
    pub fn read(self, report: &Value) -> Result<Entry, Mistake> {
        match self {
            Self::Play => play::report(report),
            Self::Crashlytics => crashlytics::event(report),
            Self::Sentry => sentry::event(report),
        }
    }
}

impl Issue {
    pub fn new(console: Console, id: String) -> Self {
        Self {
            console,
            id,
            title: None,
            link: None,
            events: None,
            users: None,
            first_version: None,
            last_version: None,
            by_version: BTreeMap::new(),
            counted: None,
        }
    }

    /// Which of two records of an issue to believe. One pull writes it with its samples, then with its counts by version.
    pub fn recency(&self) -> impl Ord + use<> {
        (self.counted.clone(), self.by_version.len(), self.events)
    }
}

/// A saved reply can have a code fence, a comment or the command that fetched it above it.
fn from_its_opening(text: &str) -> Option<&str> {
    const MOST_LINES_ABOVE: usize = 5;
    if text.trim_ascii_start().starts_with(['{', '[']) {
        return Some(text);
    }
    let opens = |rest: &&str| {
        let inside = rest.trim_ascii_start().strip_prefix(['{', '[']);
        inside.is_some_and(|inside| inside.trim_ascii_start().starts_with(['"', '{']))
    };
    text.match_indices('\n').take(MOST_LINES_ABOVE).map(|(at, _)| &text[at..]).find(opens)
}

/// `None` unless the text is a reply, a list of replies or of their items, or one of those to a line.
pub fn parse(text: &str) -> Option<Dump> {
    let is_marked = || MARKS.iter().any(|mark| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some());
    let text = from_its_opening(text).filter(|_| is_marked())?;
    let mut dump = Dump::default();
    for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        match value {
            Ok(value) => add(&value, &mut dump),
            // What came before the cut would be a part of the week that passes for all of it.
            Err(error) if error.is_eof() || text.trim_ascii_end().ends_with(['}', ']']) => {
                return Some(Dump { mistake: Some(Mistake::BrokenJson(error.to_string())), ..Dump::default() });
            }
            Err(_) => break,
        }
    }
    let is_a_reply = !dump.entries.is_empty() || !dump.issues.is_empty() || dump.mistake.is_some();
    is_a_reply.then_some(dump)
}

/// The parser's own limit on nesting bounds this.
fn add(json: &Value, dump: &mut Dump) {
    let has = |key: &str| !json[key].is_null();
    if saved::is_one(json) {
        saved::add(json, dump);
    } else if has("reportText") {
        dump.add(play::report(json));
    } else if has("errorReportCount") {
        dump.issues.extend(play::issue(json));
    } else if has("metrics") && has("issue") {
        dump.issues.extend(crashlytics::issue(json));
    } else if crashlytics::is_an_event(json) {
        dump.add(crashlytics::event(json));
    } else if sentry::is_an_event(json) {
        dump.add(sentry::event(json));
    } else if has("permalink") && has("count") {
        dump.issues.extend(sentry::issue(json));
    } else {
        // A page, or whatever a script put around its pages.
        for inner in json.as_object().into_iter().flat_map(|fields| fields.values()).chain(list(json)) {
            add(inner, dump);
        }
    }
}

impl Dump {
    fn add(&mut self, read: Result<Entry, Mistake>) {
        match read {
            Ok(entry) => self.entries.push(entry),
            Err(mistake) => self.mistake = Some(mistake),
        }
    }
}
