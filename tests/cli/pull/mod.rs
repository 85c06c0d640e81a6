//! `pull` against loopback servers. Under `.ci/run`, every exchange with Google's two is also held to their descriptions.

mod credentials;
mod discovery;
mod faults;
mod replies;
mod saved;
mod server;

use std::process::Command;
use std::sync::{Arc, Mutex};

use discovery::Discovery;
use replies::{COMMIT, Issue, PERSONAL};
use serde_json::{Value, json};
use server::{Answer, Request, Server};

use crate::support::*;

const CONSOLES: [&str; 3] = ["play", "crashlytics", "sentry"];
const TOKEN: &str = "token-that-must-stay-secret";

/// A checkout, and a console with a week's ANRs of its app.
struct Account {
    console: &'static str,
    sandbox: Sandbox,
    server: Server,
    week: Arc<Mutex<Vec<Issue>>>,
}

impl Account {
    fn new(console: &'static str) -> Self {
        Self::with(console, |_, _| None)
    }

    /// `fault` may answer in the console's place. It also gets the number of earlier requests.
    fn with(console: &'static str, fault: impl Fn(&Request, usize) -> Option<Answer> + Send + 'static) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("defrost.yml", "project: {package: com.app, firebase_app: '1:7:android:ab'}");
        let week = Arc::new(Mutex::new(replies::week()));
        let served = week.clone();
        let answer = move |request: &Request, number| {
            fault(request, number).unwrap_or_else(|| replies::answer(&served.lock().unwrap(), request))
        };
        Self { console, sandbox, server: Server::start(answer), week }
    }

    fn command(&self, flags: &str) -> Command {
        let line = format!("pull {} {flags}", self.console);
        let mut command = self.sandbox.command(&line.split_whitespace().collect::<Vec<_>>());
        command.envs(
            ["DEFROST_PLAY_URL", "DEFROST_CRASHLYTICS_URL", "SENTRY_URL"].map(|name| (name, &self.server.address)),
        );
        command.envs([
            ("DEFROST_GOOGLE_TOKEN", TOKEN),
            ("SENTRY_AUTH_TOKEN", TOKEN),
            ("SENTRY_ORG", "acme"),
            ("SENTRY_PROJECT", "app"),
        ]);
        command
    }

    /// Whatever happens, the token and people's data are nowhere afterwards.
    fn run(&self, command: &mut Command) -> Run {
        let run = Run::of(command);
        let walk = ignore::WalkBuilder::new(self.sandbox.path("..")).standard_filters(false).build().flatten();
        let files = walk.filter(|entry| entry.path().is_file()).map(|entry| text_of(entry.path()));
        for text in files.chain([run.out.clone(), run.err.clone()]) {
            assert!(!text.contains(TOKEN) && !text.contains(PERSONAL), "{text}");
        }
        run
    }

    /// The files that were written.
    #[track_caller]
    fn pull(&self, flags: &str) -> Vec<String> {
        let run = self.run(&mut self.command(&format!("-o anrs {flags}")));
        assert_eq!(run.exit, 0, "{}: {}", self.console, run.err);
        run.out.lines().map(str::to_owned).collect()
    }

    #[track_caller]
    fn fails(&self, flags: &str, words: &[&str]) -> Run {
        let run = self.run(&mut self.command(&format!("-o anrs {flags}")));
        assert_eq!((run.exit, run.err.lines().count()), (2, 1), "{}: {}", self.console, run.err);
        assert_has(&run.err, words);
        run
    }

    fn groups(&self, flags: &[&str]) -> Value {
        self.sandbox.json(&[&["group", "anrs"], flags].concat())
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        let Some(discovery) = Discovery::given().filter(|_| self.console != "sentry" && !std::thread::panicking())
        else {
            return;
        };
        for (request, answer) in self.server.exchanges() {
            assert_eq!(discovery.faults(&request, &answer), [""; 0], "{request:?}");
        }
    }
}

fn is_for_samples(request: &Request) -> bool {
    request.path.contains("errorReports") || request.path.contains("/events")
}

#[test]
fn each_console_gives_the_same_groups_with_its_counts_shared_out() {
    let mut fingerprints = Vec::new();
    for console in CONSOLES {
        let account = Account::new(console);
        assert_eq!(account.pull("").len(), 11 + 1);
        let report = account.groups(&[]);
        let groups = &report["groups"];
        assert_eq!(json!([report["total"], report["events"], report["unread"]]), json!([11, 1190, []]));
        assert_eq!([each(groups, "count"), each(groups, "events")], [json!([5, 3, 2, 1]), json!([900, 200, 60, 30])]);
        assert_eq!(
            each(&groups[0]["issues"], "link"),
            json!(["https://example.com/issues/11", "https://example.com/issues/12"])
        );
        assert_has(
            account.sandbox.out(&["group", "anrs"]),
            &["~900", "an estimate from 5 reports", "](https://example.com/issues/12)"],
        );
        fingerprints.push(each(groups, "fingerprint"));
        for request in account.server.requests() {
            assert_eq!(
                (request.method.as_str(), request.get("authorization")),
                ("GET", Some(&*format!("Bearer {TOKEN}")))
            );
        }
    }
    assert!(fingerprints.iter().all(|of_one| *of_one == fingerprints[0]), "{fingerprints:?}");
}

#[test]
fn a_sample_keeps_its_version_device_os_time_commit_and_link() {
    for (console, version) in [("play", "4100"), ("crashlytics", "4.10 (4100)"), ("sentry", "4.10 (4100)")] {
        let account = Account::new(console);
        let first = &account.pull("--issues 1 --samples 1")[0];
        let report = account.sandbox.json(&["anr", first]);
        let facts = ["application", "version", "device", "time", "commit"].map(|key| &report[key]);
        assert_eq!(facts, ["com.app", version, "Heron", "2026-03-01T08:00:00Z", COMMIT]);
        assert_has(&report["verdict"]["summary"], &["asleep", "Store.open(Store.kt:9)"]);
        let example = &account.groups(&[])["groups"][0]["example"];
        assert_eq!(
            [&example["os"], &example["vendor"], &example["day"]],
            ["Android 14 (API 34)", "acme", "2026-03-01"]
        );
        assert_has(&example["link"], &["https://example.com/issues/11"]);
    }
}

/// By its samples alone, the second group would be in the newer release only.
#[test]
fn releases_are_compared_by_the_consoles_counts_of_each() {
    for console in CONSOLES {
        let account = Account::new(console);
        account.pull("");
        let report = account.groups(&["--baseline", "490"]);
        assert_eq!(each(&report["groups"], "change"), json!(["new", "better", "same", "same"]), "{console}");
        assert_eq!(
            [&report["groups"][1]["shift"]["baseline_events"], &report["comparison"]["release"]["events"]],
            [50, 1060]
        );
    }
}

#[test]
fn the_period_and_the_limits_reach_the_console() {
    for console in CONSOLES {
        let account = Account::new(console);
        assert_eq!(account.pull("--days 3 --issues 3 --samples 1").len(), 3);
        for request in account.server.requests() {
            let get = |key: &str| request.get(key).unwrap();
            let hour = |end: &str| {
                let [year, month, day, hours] =
                    ["year", "month", "day", "hours"].map(|part| get(&format!("interval.{end}.{part}")));
                format!("{year}-{month:0>2}-{day:0>2}T{hours:0>2}:00:00Z")
            };
            let period = match console {
                "play" => ["startTime", "endTime"].map(hour),
                "crashlytics" => ["startTime", "endTime"].map(|end| get(&format!("filter.interval.{end}")).to_owned()),
                _ => {
                    assert_eq!(get("statsPeriod"), "3d");
                    continue;
                }
            };
            let [from, until] = period.map(|time| time.parse::<jiff::Timestamp>().unwrap());
            assert_eq!(until.duration_since(from).as_hours(), 72);
        }
    }
}

#[test]
fn pulling_again_adds_what_is_new_and_rewrites_no_sample() {
    for console in CONSOLES {
        let account = Account::new(console);
        let first = account.pull("");
        let bytes = account.sandbox.bytes(&first[0]);
        assert_eq!(account.pull(""), [""; 0]);
        account.week.lock().unwrap()[0].events[1] = 1600;
        assert_eq!(account.pull(""), [format!("anrs{}{console}-counts.json", std::path::MAIN_SEPARATOR)]);
        account.week.lock().unwrap()[1].samples.push((1, "open"));
        assert_eq!(account.pull("").len(), 2);
        let group = &account.groups(&[])["groups"][0];
        assert_eq!([&group["count"], &group["events"]], [6, 1900]);
        assert_eq!(account.sandbox.bytes(&first[0]), bytes);
    }
}

#[test]
fn with_no_flags_it_reads_the_checkout_and_fills_a_folder_that_git_ignores() {
    let account = Account::new("crashlytics");
    let client = json!({"client_info": {"mobilesdk_app_id": "1:7:android:ab", "android_client_info": {"package_name": "com.app"}}});
    account.sandbox.write("defrost.yml", "").write("app/google-services.json", json!({"client": [client]}).to_string());
    let files =
        || serde_json::from_str::<Value>(&account.run(&mut account.command("--json")).out).unwrap()["files"].clone();
    assert_has(&files()[0], &[".defrost", "pulls"]);
    assert_eq!(files(), json!([]));
    assert_eq!(account.sandbox.read(".defrost/.gitignore"), "*\n");
    assert!(
        !account
            .server
            .requests()
            .iter()
            .any(|request| request.get("readMask").is_some_and(|mask| mask.contains("user")))
    );
}

#[test]
fn what_is_missing_is_named_before_anything_is_asked() {
    for (console, variable, words) in [
        ("play", "DEFROST_GOOGLE_TOKEN", "gcloud auth print-access-token"),
        ("sentry", "SENTRY_AUTH_TOKEN", "event:read"),
        ("sentry", "SENTRY_ORG", "--org"),
    ] {
        let account = Account::new(console);
        assert_has(account.run(account.command("").env_remove(variable)).err, &[variable, words]);
        assert!(account.server.requests().is_empty());
    }
    Sandbox::new().refuses(&["pull", "play"], &["--package"]);
    Sandbox::new().refuses(&["pull", "crashlytics", "--app", "com.app"], &["1:NUMBER:android:HASH"]);
}
