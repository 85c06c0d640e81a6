//! The Crashlytics API, v1alpha.

use std::time::Duration;

use serde_json::Value;

use super::address::{Address, segment};
use super::client::{Call, Client, Paging};
use super::google::{self, Denial};
use super::{Service, Wanted, id_of};
use crate::anr::console::saved::SavedSample;
use crate::anr::console::{Console, Issue, crashlytics};
use crate::base::error::{Error, Result};
use crate::base::json::only;
use crate::base::progress::Progress;

const BASE: &str = "https://firebasecrashlytics.googleapis.com";
const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";
/// The server is asked for these alone. What it sends beside them is dropped all the same.
const KEPT: [&str; 10] = [
    "name",
    "eventId",
    "eventTime",
    "bundleOrPackage",
    "version",
    "buildStamp",
    "device",
    "operatingSystem",
    "threads",
    "exceptions",
];

pub struct Crashlytics {
    /// `projects/NUMBER/apps/ID`.
    app: String,
    package: Option<String>,
}

impl Crashlytics {
    pub fn new(app_id: &str, package: Option<String>) -> Result<Self> {
        let [_, project, "android", _] = app_id.trim().split(':').collect::<Vec<_>>()[..] else {
            let remedy = "It reads 1:NUMBER:android:HASH, and is `mobilesdk_app_id` in google-services.json.";
            return Err(Error::new(format!("`{app_id}` is not the id of an Android app in Firebase"), remedy));
        };
        Ok(Self { app: format!("projects/{}/apps/{}", segment(project), segment(app_id.trim())), package })
    }

    fn call(&self, path: &str, items: &'static str, wanted: &Wanted, most: usize) -> Call {
        Call::new(format!("/v1alpha/{}/{path}", self.app), Paging::Token(items))
            .with("filter.interval.startTime", format!("{:.0}", wanted.from()))
            .with("filter.interval.endTime", format!("{:.0}", wanted.until))
            .with("pageSize", most.min(100))
    }
}

fn remedy(status: u16, reply: &Value) -> Option<&'static str> {
    Some(match (status, google::denial(reply)) {
        (401, _) => google::RENEW,
        (403, Denial::ApiIsOff) => "Enable the Firebase Crashlytics API in the credentials' Cloud project.",
        (403, Denial::NoQuotaProject) => google::NAME_A_PROJECT,
        (403, Denial::NoScope) => "Use a token with the scope https://www.googleapis.com/auth/cloud-platform.",
        (403, Denial::NoAccess) => "Grant the account the role Firebase Crashlytics Viewer in the app's project.",
        (404, _) => {
            "Check the app's id, and enable the Firebase Crashlytics API. A service account may be refused this way \
             where a person's token works: set DEFROST_GOOGLE_TOKEN from `gcloud auth print-access-token`."
        }
        _ => return None,
    })
}

impl Service for Crashlytics {
    fn console(&self) -> Console {
        Console::Crashlytics
    }

    fn connect(&self, deadline: Duration, progress: &Progress) -> Result<Client> {
        google::client(Address::from_variable("DEFROST_CRASHLYTICS_URL", BASE)?, SCOPE, remedy, deadline, progress)
    }

    fn issues(&self, wanted: &Wanted, version: Option<&str>, most: usize) -> Call {
        let call = self.call("reports/topIssues", "groups", wanted, most).with("filter.issue.errorTypes", "ANR");
        match version {
            Some(version) => call.with("filter.version.displayNames", version),
            None => call,
        }
    }

    fn issue(&self, json: &Value) -> Option<Issue> {
        crashlytics::issue(json)
    }

    fn samples(&self, wanted: &Wanted, issue: &Issue) -> Call {
        self.call("events", "events", wanted, wanted.samples)
            .with("filter.issue.id", &issue.id)
            .with("readMask", KEPT.join(","))
    }

    /// The API gives no address for an event's own page.
    fn sample(&self, issue: &Issue, event: &Value) -> SavedSample {
        let report = only(event, &KEPT);
        SavedSample {
            id: id_of(crashlytics::id(&report), &report),
            link: issue.link.clone(),
            package: self.package.clone(),
            report,
        }
    }

    fn versions(&self, _: &Issue, sample: &SavedSample) -> Vec<String> {
        Vec::from_iter(crashlytics::version(&sample.report["version"]))
    }
}
