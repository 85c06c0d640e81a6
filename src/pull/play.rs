//! Play's Developer Reporting API, v1beta1.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::address::{Address, segment};
use super::client::{Call, Client, Paging};
use super::google::{self, Denial};
use super::{Service, Wanted, id_of};
use crate::anr::console::saved::SavedSample;
use crate::anr::console::{Console, Issue, play};
use crate::base::error::Result;
use crate::base::json::{only, text};
use crate::base::progress::Progress;

const BASE: &str = "https://playdeveloperreporting.googleapis.com";
const SCOPE: &str = "https://www.googleapis.com/auth/playdeveloperreporting";
const KEPT: [&str; 10] = [
    "name",
    "type",
    "issue",
    "reportText",
    "eventTime",
    "vcsInformation",
    "appVersion.versionCode",
    "osVersion.apiLevel",
    "deviceModel.deviceId",
    "deviceModel.marketingName",
];

pub struct Play {
    pub package: String,
}

impl Play {
    fn search(&self, what: &'static str, wanted: &Wanted, filter: String, page: usize) -> Call {
        let path = format!("/v1beta1/apps/{}/{what}:search", segment(&self.package));
        let mut call = Call::new(path, Paging::Token(what)).with("filter", filter).with("pageSize", page);
        call.query.extend(whole_hour("interval.startTime", wanted.from()));
        call.query.extend(whole_hour("interval.endTime", wanted.until));
        call
    }
}

/// In UTC, which is the default. A zone's name is refused.
fn whole_hour(name: &str, time: Timestamp) -> [(String, String); 4] {
    let time = jiff::tz::Offset::UTC.to_datetime(time);
    let parts = [
        ("year", time.year()),
        ("month", time.month().into()),
        ("day", time.day().into()),
        ("hours", time.hour().into()),
    ];
    parts.map(|(part, value)| (format!("{name}.{part}"), value.to_string()))
}

fn remedy(status: u16, reply: &Value) -> Option<&'static str> {
    Some(match (status, google::denial(reply)) {
        (401, _) => google::RENEW,
        (403, Denial::ApiIsOff) => "Enable the Google Play Developer Reporting API in the credentials' Cloud project.",
        (403, Denial::NoQuotaProject) => google::NAME_A_PROJECT,
        (403, Denial::NoScope) => "Use a token with the scope https://www.googleapis.com/auth/playdeveloperreporting.",
        (403, Denial::NoAccess) => {
            "In Play Console, under Users and permissions, grant the account read access to the app."
        }
        (404, _) => "Check the package's name, and that the account was granted access to the app in Play Console.",
        _ => return None,
    })
}

impl Service for Play {
    fn console(&self) -> Console {
        Console::Play
    }

    fn connect(&self, deadline: Duration, progress: &Progress) -> Result<Client> {
        google::client(Address::from_variable("DEFROST_PLAY_URL", BASE)?, SCOPE, remedy, deadline, progress)
    }

    fn issues(&self, wanted: &Wanted, version: Option<&str>, most: usize) -> Call {
        let version = version.map(|code| format!(" AND versionCode = {code}")).unwrap_or_default();
        let call = self.search("errorIssues", wanted, format!("errorIssueType = ANR{version}"), most.min(1000));
        call.with("orderBy", "errorReportCount desc")
    }

    fn issue(&self, json: &Value) -> Option<Issue> {
        play::issue(json)
    }

    fn samples(&self, wanted: &Wanted, issue: &Issue) -> Call {
        self.search("errorReports", wanted, format!("errorIssueId = {}", issue.id), wanted.samples.min(100))
    }

    /// A report has no page of its own.
    fn sample(&self, issue: &Issue, report: &Value) -> SavedSample {
        let report = only(report, &KEPT);
        let id = id_of(play::id(&report, "name"), &report);
        SavedSample { id, link: issue.link.clone(), package: Some(self.package.clone()), report }
    }

    fn versions(&self, issue: &Issue, sample: &SavedSample) -> Vec<String> {
        let own = text(&sample.report["appVersion"], &["versionCode"]);
        [own, issue.first_version.clone(), issue.last_version.clone()].into_iter().flatten().collect()
    }
}
