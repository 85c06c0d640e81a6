//! One week's ANRs, as each of the three consoles answers about them.

use serde_json::{Value, json};

use super::server::{Answer, Request};

/// In every field that is about a person.
pub const PERSONAL: &str = "private-data";
pub const COMMIT: &str = "3a795622c1b0e5d4f6a7b8c9d0e1f2a3b4c5d6e7";
const VERSIONS: [(&str, &str); 2] = [("4.9", "490"), ("4.10", "4100")];
const ITEMS_IN_A_PAGE: usize = 2;

#[derive(Clone)]
pub struct Issue {
    pub id: &'static str,
    /// In each version.
    pub events: [u64; 2],
    /// Each one's version, and the app's function that sleeps.
    pub samples: Vec<(usize, &'static str)>,
}

/// The first two have one cause, and the last has two. No sample of the third is of the older version.
pub fn week() -> Vec<Issue> {
    vec![
        Issue { id: "11", events: [0, 600], samples: vec![(1, "open"); 3] },
        Issue { id: "12", events: [0, 300], samples: vec![(1, "open"); 2] },
        Issue { id: "13", events: [50, 150], samples: vec![(1, "load"); 3] },
        Issue { id: "14", events: [80, 10], samples: vec![(0, "save"), (0, "save"), (0, "sync")] },
    ]
}

pub fn answer(week: &[Issue], request: &Request) -> Answer {
    let filter =
        ["filter", "filter.version.displayNames", "query"].map(|key| request.get(key).unwrap_or_default()).concat();
    let version = VERSIONS.iter().position(|(_, code)| filter.contains(code));
    let counted =
        week.iter().map(|issue| (issue, version.map_or(issue.events[0] + issue.events[1], |at| issue.events[at])));
    let issues = |shape: fn(&Issue, u64) -> Value| {
        counted.filter(|it| it.1 > 0).map(|(issue, events)| shape(issue, events)).collect()
    };
    let samples = |id: &str, shape: fn(&Issue, usize) -> Value| {
        let issue = week.iter().find(|issue| issue.id == id).unwrap();
        (0..issue.samples.len()).map(|at| shape(issue, at)).collect()
    };
    match request.path.split('/').collect::<Vec<_>>()[1..] {
        ["v1beta1", "apps", "com.app", "errorIssues:search"] => google_page(request, "errorIssues", issues(play_issue)),
        ["v1beta1", "apps", "com.app", "errorReports:search"] => {
            google_page(request, "errorReports", samples(filter.trim_start_matches("errorIssueId = "), play_report))
        }
        ["v1alpha", "projects", "7", "apps", "1:7:android:ab", ref rest @ ..] => match rest {
            ["reports", "topIssues"] => google_page(request, "groups", issues(crashlytics_issue)),
            _ => google_page(request, "events", samples(request.get("filter.issue.id").unwrap(), crashlytics_event)),
        },
        ["api", "0", "organizations", "acme", "issues", ""] => sentry_page(request, issues(sentry_issue)),
        ["api", "0", "organizations", "acme", "issues", id, "events", ""] => {
            sentry_page(request, samples(id, sentry_event))
        }
        _ => Answer::status(404, json!({})),
    }
}

/// The second page is empty.
fn page(token: Option<&str>, items: Vec<Value>) -> (Vec<Value>, Option<usize>) {
    let mut pages: Vec<_> = items.chunks(ITEMS_IN_A_PAGE).map(<[Value]>::to_vec).collect();
    pages.insert(pages.len().min(1), Vec::new());
    let at = token.map_or(0, |token| token.parse().unwrap());
    (pages[at].clone(), Some(at + 1).filter(|&next| next < pages.len()))
}

fn google_page(request: &Request, key: &str, items: Vec<Value>) -> Answer {
    let (items, next) = page(request.get("pageToken"), items);
    let mut reply = json!({});
    if !items.is_empty() {
        reply[key] = items.into();
    }
    if let Some(next) = next {
        reply["nextPageToken"] = next.to_string().into();
    }
    Answer::Json(reply, Vec::new())
}

/// The link's own address leads nowhere.
fn sentry_page(request: &Request, items: Vec<Value>) -> Answer {
    let (items, next) = page(request.get("cursor"), items);
    let link = format!(r#"<file:none>; rel="next"; results="{}"; cursor="{}""#, next.is_some(), next.unwrap_or(0));
    Answer::Json(items.into(), vec![("Link", link)])
}

pub fn play_issue(issue: &Issue, events: u64) -> Value {
    json!({
        "name": format!("apps/com.app/{}", issue.id), "type": "APPLICATION_NOT_RESPONDING", "cause": "Input dispatching timed out",
        "errorReportCount": events.to_string(), "distinctUsers": "9", "issueUri": format!("https://example.com/issues/{}", issue.id),
    })
}

pub fn play_report(issue: &Issue, at: usize) -> Value {
    let (version, function) = issue.samples[at];
    json!({
        "name": format!("apps/com.app/{}r{at}", issue.id), "issue": format!("apps/com.app/{}", issue.id),
        "type": "APPLICATION_NOT_RESPONDING", "eventTime": format!("2026-03-0{}T08:00:00Z", at + 1),
        "reportText": format!("\"main\" tid=1 Sleeping\n  at java.lang.Thread.sleep (Native method)\n  at com.app.Store.{function} (Store.kt:9)\n"),
        "appVersion": {"versionCode": VERSIONS[version].1}, "osVersion": {"apiLevel": "34"},
        "deviceModel": {"marketingName": "Heron", "deviceId": {"buildBrand": "Acme", "buildDevice": "heron"}},
        "vcsInformation": format!("repositories {{\n  system: GIT\n  revision: \"{COMMIT}\"\n}}"),
    })
}

pub fn crashlytics_issue(issue: &Issue, events: u64) -> Value {
    json!({
        "issue": {"id": issue.id, "title": "Store.kt", "errorType": "ANR", "uri": format!("https://example.com/issues/{}", issue.id)},
        "metrics": [{"eventsCount": events.to_string(), "impactedUsersCount": "9"}],
    })
}

pub fn crashlytics_event(issue: &Issue, at: usize) -> Value {
    let (version, function) = issue.samples[at];
    let (name, code) = VERSIONS[version];
    let frames = json!([
        {"symbol": "nanosleep", "library": "libc.so", "address": "4096"},
        {"symbol": "java.lang.Thread.sleep", "file": "Thread.java"},
        {"symbol": format!("com.app.Store.{function}"), "file": "Store.kt", "line": "9", "library": "com.app"},
    ]);
    json!({
        "eventId": format!("{}r{at}", issue.id), "eventTime": format!("2026-03-0{}T08:00:00Z", at + 1), "bundleOrPackage": "com.app",
        "issue": {"id": issue.id}, "buildStamp": format!("repositories {{ system: GIT revision: \"{COMMIT}\" }}"),
        "version": {"displayVersion": name, "buildVersion": code, "displayName": format!("{name} ({code})")},
        "device": {"marketingName": "Heron", "manufacturer": "Acme"}, "operatingSystem": {"displayVersion": "14"},
        "threads": [{"name": "main", "threadId": "1", "sysThreadId": "70", "threadState": "THREAD_STATE_TIMED_WAITING", "frames": frames}],
        "user": {"id": PERSONAL}, "customKeys": {"key": PERSONAL}, "logs": [{"message": PERSONAL}],
        "breadcrumbs": [{"title": PERSONAL}], "installationUuid": PERSONAL, "sessionId": PERSONAL,
    })
}

pub fn sentry_issue(issue: &Issue, events: u64) -> Value {
    json!({
        "id": issue.id, "title": "ApplicationNotResponding: ANR", "metadata": {"type": "ApplicationNotResponding"},
        "count": events.to_string(), "userCount": 9, "permalink": format!("https://example.com/issues/{}", issue.id),
        "assignedTo": {"type": "user", "id": "1", "name": PERSONAL},
    })
}

pub fn sentry_event(issue: &Issue, at: usize) -> Value {
    let (version, function) = issue.samples[at];
    let release = format!("com.app@{}+{}", VERSIONS[version].0, VERSIONS[version].1);
    let frames = json!([
        {"module": "com.app.Store", "function": function, "filename": "Store.kt", "lineNo": 9, "vars": {"name": PERSONAL}},
        {"module": "java.lang.Thread", "function": "sleep", "filename": "Thread.java", "native": true},
    ]);
    json!({
        "eventID": format!("{}r{at}", issue.id), "groupID": issue.id, "dateCreated": format!("2026-03-0{}T08:00:00Z", at + 1),
        "release": {"version": release, "lastCommit": {"id": COMMIT, "author": {"email": PERSONAL}}},
        "contexts": {"device": {"model": "Heron", "brand": "Acme", "id": PERSONAL, "name": PERSONAL}, "os": {"version": "14"}, "own": {"key": PERSONAL}},
        "entries": [
            {"type": "exception", "data": {"values": [{"type": "ApplicationNotResponding", "value": "ANR", "threadId": 1}]}},
            {"type": "threads", "data": {"values": [{"id": 1, "name": "main", "state": "Sleeping", "stacktrace": {"frames": frames}}]}},
            {"type": "breadcrumbs", "data": {"values": [{"type": PERSONAL, "message": PERSONAL}]}},
        ],
        "user": {"id": PERSONAL, "ip_address": PERSONAL}, "context": {"key": PERSONAL},
        "tags": [{"key": "release", "value": release}, {"key": "user", "value": PERSONAL}],
    })
}
