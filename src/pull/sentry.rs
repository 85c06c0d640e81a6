//! Sentry's web API.

use std::time::Duration;

use serde_json::Value;

use super::address::{Address, segment};
use super::client::{Call, Client, Paging};
use super::{Service, Wanted, id_of};
use crate::anr::console::saved::SavedSample;
use crate::anr::console::{Console, Issue, sentry};
use crate::base::error::{Error, Result};
use crate::base::json::only;
use crate::base::progress::Progress;
use crate::base::variable;

const TOKEN: &str = "SENTRY_AUTH_TOKEN";
const ANRS: &str = "error.type:ApplicationNotResponding";

/// The server sends whole events, with users, breadcrumbs, requests and local variables.
#[rustfmt::skip]
const KEPT: &[&str] = &[
    "eventID", "event_id", "groupID", "dateCreated", "datetime", "timestamp", "release.version", "release.lastCommit.id",
    "tags.key", "tags.value", "entries.type", "contexts.app.app_identifier", "contexts.app.in_foreground",
    "contexts.device.model", "contexts.device.brand", "contexts.device.manufacturer", "contexts.os.version", "contexts.os.build",
];
const KEPT_TAGS: [&str; 3] = ["release", "device", "os"];
const KEPT_ENTRIES: [&str; 3] = ["threads", "exception", "debugmeta"];
/// Where the API's shape and the SDK's have their threads and exceptions, and their native libraries.
const STACKS: [&str; 3] = ["entries.data.values", "threads.values", "exception.values"];
const IMAGES: [&str; 2] = ["entries.data.images", "debug_meta.images"];
#[rustfmt::skip]
const OF_A_STACK: &[&str] = &[
    "id", "name", "state", "main", "heldLocks", "held_locks", "type", "value", "threadId", "thread_id", "mechanism.type",
];
#[rustfmt::skip]
const OF_A_FRAME: &[&str] = &[
    "module", "function", "filename", "lineNo", "lineno", "native", "platform", "lock", "package", "instructionAddr",
    "instruction_addr", "addrMode", "addr_mode",
];
const OF_AN_IMAGE: [&str; 4] = ["code_file", "code_id", "debug_id", "image_addr"];

pub struct Sentry {
    pub organization: String,
    pub project: String,
    pub package: Option<String>,
}

impl Sentry {
    fn call(&self, path: &str, wanted: &Wanted) -> Call {
        let path = format!("/api/0/organizations/{}/issues/{path}", segment(&self.organization));
        Call::new(path, Paging::Cursor).with("statsPeriod", format!("{}d", wanted.days))
    }
}

fn remedy(status: u16, _: &Value) -> Option<&'static str> {
    Some(match status {
        401 => "Set SENTRY_AUTH_TOKEN to a token of this server that has the scope event:read.",
        403 => {
            "Use a token with the scope event:read, of a member of the project. One for uploading mappings lacks it."
        }
        404 => "Check SENTRY_ORG and SENTRY_PROJECT, and set SENTRY_URL to the organization's region or server.",
        _ => return None,
    })
}

fn without_personal_data(event: &Value) -> Value {
    let under = |parents: &[&str], between: &str, keys: &[&str]| -> Vec<String> {
        parents.iter().flat_map(|parent| keys.iter().map(move |key| format!("{parent}.{between}{key}"))).collect()
    };
    let inner = [
        under(&STACKS, "", OF_A_STACK),
        under(&STACKS, "stacktrace.frames.", OF_A_FRAME),
        under(&IMAGES, "", &OF_AN_IMAGE),
    ]
    .concat();
    let paths: Vec<_> = inner.iter().map(String::as_str).chain(KEPT.iter().copied()).collect();
    let mut kept = only(event, &paths);
    for (list, key, names) in [("tags", "key", KEPT_TAGS), ("entries", "type", KEPT_ENTRIES)] {
        if let Some(items) = kept.get_mut(list).and_then(Value::as_array_mut) {
            items.retain(|item| names.iter().any(|name| item[key] == *name));
        }
    }
    kept
}

impl Service for Sentry {
    fn console(&self) -> Console {
        Console::Sentry
    }

    fn connect(&self, deadline: Duration, progress: &Progress) -> Result<Client> {
        let address = Address::from_variable("SENTRY_URL", "https://sentry.io")?;
        let missing =
            || Error::new("there is no token for Sentry", format!("Set {TOKEN} to one with the scope event:read."));
        Client::new(address, deadline, remedy, progress).with_token(&variable(TOKEN).ok_or_else(missing)?, TOKEN)
    }

    fn issues(&self, wanted: &Wanted, version: Option<&str>, most: usize) -> Call {
        let release = version.map(|release| format!(" release:{}", Value::from(release))).unwrap_or_default();
        let call = self.call("", wanted).with("project", &self.project).with("query", format!("{ANRS}{release}"));
        call.with("sort", "freq").with("limit", most.min(100))
    }

    fn issue(&self, json: &Value) -> Option<Issue> {
        sentry::issue(json)
    }

    fn samples(&self, wanted: &Wanted, issue: &Issue) -> Call {
        self.call(&format!("{}/events/", segment(&issue.id)), wanted).with("full", true).with("sample", true)
    }

    fn sample(&self, issue: &Issue, event: &Value) -> SavedSample {
        let report = without_personal_data(event);
        let id = id_of(sentry::id(event), &report);
        let page = |issue: &String| format!("{}/events/{}/", issue.trim_end_matches('/'), segment(&id));
        SavedSample { link: issue.link.as_ref().map(page), id, package: self.package.clone(), report }
    }

    fn versions(&self, _: &Issue, sample: &SavedSample) -> Vec<String> {
        Vec::from_iter(sentry::release(&sample.report))
    }
}
