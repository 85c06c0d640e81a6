//! The issues and reports of Play's Developer Reporting API. A report's text is a thread dump.

use serde_json::Value;

use super::{Console, Issue, Sample};
use crate::anr::model::{Entry, Mistake, Source};
use crate::anr::{commit, read};
use crate::base::files::last_part;
use crate::base::json::{number, text};
use crate::code::os;

const ANR_TYPES: [&str; 2] = ["APPLICATION_NOT_RESPONDING", "ERROR_TYPE_UNSPECIFIED"];

fn other_type(json: &Value) -> Option<String> {
    text(json, &["type"]).filter(|kind| !ANR_TYPES.contains(&kind.as_str()))
}

/// Of a resource's name, `apps/PACKAGE/ID`.
pub fn id(json: &Value, key: &str) -> Option<String> {
    text(json, &[key]).map(|name| last_part(&name).to_owned())
}

/// `None` for an issue that is no ANR.
pub fn issue(json: &Value) -> Option<Issue> {
    if other_type(json).is_some() {
        return None;
    }
    Some(Issue {
        title: text(json, &["cause", "location"]),
        link: text(json, &["issueUri"]),
        events: number(json, &["errorReportCount"]),
        users: number(json, &["distinctUsers"]),
        first_version: text(&json["firstAppVersion"], &["versionCode"]),
        last_version: text(&json["lastAppVersion"], &["versionCode"]),
        ..Issue::new(Console::Play, id(json, "name")?)
    })
}

pub fn report(json: &Value) -> Result<Entry, Mistake> {
    if let Some(kind) = other_type(json) {
        return Err(Mistake::Crash(kind));
    }
    let mut dump = read::parse_plain(json["reportText"].as_str().unwrap_or_default());
    let mut entry = dump.entries.drain(..).nth(dump.default_entry).unwrap_or_default();
    if matches!(entry.source, None | Some(Source::BareStack)) {
        entry.source = Some(Source::PlayConsole);
    }
    let package =
        text(json, &["name"]).and_then(|name| Some(name.strip_prefix("apps/")?.split_once('/')?.0.to_owned()));
    let commits = commit::in_version_control_info(json["vcsInformation"].as_str().unwrap_or_default());
    let model = &json["deviceModel"];
    let facts = &mut entry.facts;
    // The dump may name one of the app's processes, and the version's name as well as its code.
    facts.application = facts.application.take().or(package);
    facts.version = facts.version.take().or(text(&json["appVersion"], &["versionCode"]));
    facts.commit = commit::only_one(&commits).map(str::to_owned);
    facts.device = text(model, &["marketingName"]).or(text(&model["deviceId"], &["buildDevice"]));
    facts.vendor = text(&model["deviceId"], &["buildBrand"]);
    facts.os = number(&json["osVersion"], &["apiLevel"]).map(os::of_api_level);
    facts.time = text(json, &["eventTime"]);
    facts.sample = Some(Sample { console: Console::Play, id: id(json, "name"), issue: id(json, "issue"), link: None });
    Ok(entry)
}
