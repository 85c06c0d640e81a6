//! The issues and events of the Crashlytics API. Its threads have no lock notes.

use serde_json::Value;

use super::{Console, Issue, Sample};
use crate::anr::commit;
use crate::anr::line::frame::{java, native};
use crate::anr::line::{header, structure};
use crate::anr::model::{Entry, Facts, Mistake, Snapshot, Source, Thread, ThreadState};
use crate::base::files::last_part;
use crate::base::json::{list, number, text};
use crate::code::frame::{Frame, Symbolicated};
use crate::code::{names, os};

fn other_type(issue: &Value) -> Option<String> {
    text(issue, &["errorType"]).filter(|kind| kind != "ANR" && kind != "ERROR_TYPE_UNSPECIFIED")
}

/// Of one group of the `topIssues` report. `None` for an issue that is no ANR.
pub fn issue(group: &Value) -> Option<Issue> {
    let issue = &group["issue"];
    if other_type(issue).is_some() {
        return None;
    }
    // A report by the day has a figure for each. Events add up, and users do not.
    let each = |key| list(&group["metrics"]).iter().filter_map(move |metrics| number::<u64>(metrics, &[key]));
    Some(Issue {
        title: text(issue, &["title"]),
        link: text(issue, &["uri"]),
        events: each("eventsCount").reduce(u64::saturating_add),
        users: each("impactedUsersCount").max(),
        first_version: text(issue, &["firstSeenVersion"]),
        last_version: text(issue, &["lastSeenVersion"]),
        ..Issue::new(Console::Crashlytics, text(issue, &["id"])?)
    })
}

/// Sentry's threads have their frames under `stacktrace`.
pub fn is_an_event(json: &Value) -> bool {
    list(&json["threads"]).iter().chain(list(&json["exceptions"])).any(|stack| stack["frames"].is_array())
}

pub fn event(json: &Value) -> Result<Entry, Mistake> {
    let exception = list(&json["exceptions"]).first().unwrap_or(&Value::Null);
    let thrown = text(exception, &["type"]).filter(|class| !structure::speaks_of_an_anr(class));
    if let Some(crash) = thrown.or_else(|| other_type(&json["issue"])) {
        return Err(Mistake::Crash(crash));
    }
    let mut threads: Vec<_> = list(&json["threads"]).iter().map(thread).collect();
    // The frozen thread may be listed only as the exception.
    let frozen = Thread { name: "main".to_owned(), ..thread(exception) };
    if !frozen.frames.is_empty() && !threads.iter().any(|thread| thread.name == "main") {
        threads.insert(0, frozen);
    }
    let snapshots = if threads.is_empty() { Vec::new() } else { vec![Snapshot { threads, ..Snapshot::default() }] };
    Ok(Entry { source: Some(Source::Crashlytics), facts: facts(json, exception), snapshots, ..Entry::default() })
}

fn facts(json: &Value, exception: &Value) -> Facts {
    let stamp = text(json, &["buildStamp"]).unwrap_or_default();
    let commits = commit::in_version_control_info(&stamp);
    let message = text(exception, &["exceptionMessage"]).unwrap_or_default();
    let sample = Sample {
        console: Console::Crashlytics,
        id: id(json),
        issue: text(&json["issue"], &["id"]),
        link: text(&json["issue"], &["uri"]),
    };
    Facts {
        application: text(json, &["bundleOrPackage"]),
        reason: structure::loose_reason(&message).map(str::to_owned),
        version: version(&json["version"]),
        commit: commit::only_one(&commits).or(commit::id(&stamp)).map(str::to_owned),
        device: text(&json["device"], &["marketingName", "model", "displayName"]),
        vendor: text(&json["device"], &["manufacturer", "companyName"]),
        os: text(&json["operatingSystem"], &["displayVersion"]).map(|release| os::of_release(&release)),
        time: text(json, &["eventTime"]),
        sample: Some(sample),
        ..Facts::default()
    }
}

pub fn id(event: &Value) -> Option<String> {
    text(event, &["eventId", "name"]).map(|name| last_part(&name).to_owned())
}

/// `1.2.3 (456)`.
pub fn version(json: &Value) -> Option<String> {
    match (text(json, &["displayVersion"]), text(json, &["buildVersion"])) {
        (Some(name), Some(code)) => Some(format!("{name} ({code})")),
        (name, code) => text(json, &["displayName"]).or(name).or(code),
    }
}

fn thread(json: &Value) -> Thread {
    let tid = number(json, &["threadId"]);
    let name = text(json, &["name"]).unwrap_or_else(|| format!("thread {}", tid.unwrap_or(0)));
    let state = header::state(text(json, &["threadState"]).unwrap_or_default().trim_start_matches("THREAD_STATE_"));
    let mut frames: Vec<_> = list(&json["frames"]).iter().map(frame).collect();
    // A native method is not marked as one, but has no line.
    if let Some(Frame::Java(top)) = frames.iter_mut().find(|frame| frame.java().is_some()) {
        top.is_native_method |= state == ThreadState::Native && top.line.is_none();
    }
    Thread { name, tid, sys_tid: number(json, &["sysThreadId"]), state, frames, ..Thread::default() }
}

fn frame(json: &Value) -> Frame {
    let symbol = text(json, &["symbol"]).unwrap_or_default();
    let library = text(json, &["library"]).unwrap_or_default();
    let file = text(json, &["file"]).unwrap_or_default();
    let line = number::<i64>(json, &["line"]).filter(|&line| line != 0);
    let is_in_java_source = file.ends_with(".java") || file.ends_with(".kt");
    if is_in_java_source || (names::is_qualified_method(&symbol) && !native::is_library(&library)) {
        let location = line.map_or_else(|| file.clone(), |line| format!("{file}:{line}"));
        return Frame::Java(java::located(symbol, &location));
    }
    let address = number(json, &["address", "offset"]).filter(|&address| address != 0);
    let mut frame = native::in_library(&library, address, &symbol);
    // Crashlytics has symbolicated it, from symbols that the build uploaded.
    if let Some(line) = line.and_then(|line| line.try_into().ok()).filter(|_| !file.is_empty()) {
        frame.symbolicated =
            Some(Symbolicated { file: Some(file), line: Some(line), ..Symbolicated::default() }.into());
    }
    Frame::Native(frame)
}
