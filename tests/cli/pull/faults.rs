//! A console that is busy, refuses, stalls or misleads.

use super::*;

#[test]
fn a_busy_console_is_asked_again_five_times_at_most() {
    for console in CONSOLES {
        let busy = |number: usize| Answer::status([429, 503][number % 2], json!({}));
        assert_eq!(Account::with(console, move |_, number| (number < 4).then(|| busy(number))).pull("").len(), 12);
        let account = Account::with(console, move |_, number| Some(busy(number)));
        account.fails("", &["429", "5 times", "Pull again later"]);
        assert_eq!(account.server.requests().len(), 5);
    }
}

#[test]
fn a_long_wait_is_left_to_the_user() {
    let account =
        Account::with("sentry", |_, _| Some(Answer::Other(429, vec![("Retry-After", "3600".into())], String::new())));
    account.fails("", &["Pull again in 3600 s"]);
    assert_eq!(account.server.requests().len(), 1);
}

#[test]
fn a_dropped_connection_is_tried_again_and_a_silent_one_has_a_deadline() {
    assert_eq!(Account::with("play", |_, number| (number == 0).then_some(Answer::Cut)).pull("").len(), 12);
    Account::with("play", |_, _| Some(Answer::Never)).fails("--timeout 1", &["no whole answer in 1 s", "--timeout"]);
}

#[test]
fn a_refusal_says_what_to_grant_or_enable_and_never_repeats_the_token() {
    let cases = [
        ("play", 401, "Invalid credentials", "gcloud auth print-access-token"),
        (
            "play",
            403,
            "The API has not been used in project 7 before or it is disabled",
            "Enable the Google Play Developer Reporting API",
        ),
        ("play", 403, "The caller does not have permission", "In Play Console"),
        ("play", 403, "Request had insufficient authentication scopes", "auth/playdeveloperreporting"),
        ("play", 404, "Not found", "package's name"),
        ("crashlytics", 403, "The API requires a quota project", "GOOGLE_CLOUD_QUOTA_PROJECT"),
        ("crashlytics", 403, "The caller does not have permission", "Crashlytics Viewer"),
        ("crashlytics", 404, "Method not found", "A service account may be refused"),
        ("sentry", 401, "Invalid token", "SENTRY_AUTH_TOKEN"),
        ("sentry", 403, "You do not have permission", "event:read"),
        ("sentry", 404, "The requested resource does not exist", "SENTRY_ORG"),
    ];
    for (console, status, said, remedy) in cases {
        let message = format!("{said}: {TOKEN}");
        let body =
            if console == "sentry" { json!({"detail": message}) } else { json!({"error": {"message": message}}) };
        let account = Account::with(console, move |_, _| Some(Answer::status(status, body.clone())));
        account.fails("", &[&status.to_string(), said, remedy]);
        assert!(account.server.requests().len() == 1 && !account.sandbox.path("anrs").exists());
    }
}

#[test]
fn a_pull_that_failed_keeps_its_samples_and_the_next_goes_on_from_there() {
    for console in CONSOLES {
        // The listing takes three requests, and the first issue's samples one.
        let account = Account::with(console, |_, number| (number == 4).then(|| Answer::status(401, json!({}))));
        assert_eq!(account.fails("--samples 2", &["401"]).out.lines().count(), 2);
        assert_eq!(account.pull("--samples 2").len(), 6 + 1);
        assert_eq!(account.server.requests().iter().filter(|request| is_for_samples(request)).count(), 4 + 1);
        assert_eq!(account.groups(&[])["total"], 8);
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_only_whole_files() {
    let (sender, stalled) = std::sync::mpsc::channel();
    let account = Account::with("play", move |_, number| {
        (number == 4).then(|| sender.send(()).unwrap())?;
        Some(Answer::Never)
    });
    let mut child = account.command("-o anrs --samples 2").spawn().unwrap();
    stalled.recv().unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert!(!child.wait().unwrap().success());
    assert_eq!(account.sandbox.path("anrs").read_dir().unwrap().count(), 2);
    account.pull("--samples 2");
    assert_eq!(account.groups(&[])["total"], 8);
}

#[test]
fn the_token_follows_no_redirect_and_no_link_to_another_server() {
    let other = Server::start(|_, _| Answer::Json(json!([]), Vec::new()));
    for console in CONSOLES {
        let location = format!("{}/there?token={TOKEN}", other.address);
        let account = Account::with(console, move |_, _| {
            Some(Answer::Other(302, vec![("Location", location.clone())], String::new()))
        });
        account.fails("", &[&format!("redirects to {}/there, and the token is not sent", other.address)]);
    }
    let link = format!(r#"<{}/?cursor=0>; rel="next"; results="true""#, other.address);
    let account = Account::with("sentry", move |_, number| {
        (number == 0).then(|| Answer::Json(json!([]), vec![("Link", link.clone())]))
    });
    assert_eq!(account.pull("").len(), 12);
    assert!(other.requests().is_empty());
}

#[test]
fn a_redirect_on_the_same_server_is_followed() {
    let moved = || Answer::Other(302, vec![("Location", "/api/0/organizations/acme/issues/".into())], String::new());
    assert_eq!(Account::with("sentry", move |_, number| (number == 0).then(moved)).pull("").len(), 12);
}

#[test]
fn a_checkout_cannot_say_where_the_token_goes() {
    let other = Server::start(|_, _| Answer::Json(json!([]), Vec::new()));
    let account = Account::new("sentry");
    let url = &other.address;
    let config = format!(
        "project: {{sentry_org: '../..{url}', sentry_project: app, sentry_url: '{url}'}}\nsentry: {{url: '{url}'}}"
    );
    account.sandbox.write("defrost.yml", config).write(".sentryclirc", format!("[defaults]\nurl={url}\n"));
    assert_eq!(account.run(account.command("").env_remove("SENTRY_ORG")).exit, 2);
    assert!(account.server.requests()[0].path.starts_with("/api/0/organizations/..%2F..http:%2F%2F"));
    assert!(other.requests().is_empty());
}

#[test]
fn an_empty_body_is_no_issue_and_a_web_page_or_endless_pages_are_errors() {
    let with_body =
        |body: &'static str| Account::with("play", move |_, _| Some(Answer::Other(200, Vec::new(), body.into())));
    assert_eq!(with_body("").pull(""), [""; 0]);
    with_body("<html>Sign in").fails("", &["not JSON", "proxy"]);
    with_body("[]").fails("", &["not the list"]);
    with_body(r#"{"nextPageToken": "same"}"#).fails("", &["pages do not end"]);
    let endless = |number: usize| Answer::Json(json!({"nextPageToken": number.to_string()}), Vec::new());
    Account::with("play", move |_, number| Some(endless(number))).fails("", &["pages do not end"]);
}

#[test]
fn counts_by_version_that_are_refused_or_do_not_add_up_leave_the_samples_to_decide() {
    let is_of_a_version =
        |request: &Request| request.get("filter").is_some_and(|filter| filter.contains("versionCode"));
    let refusing =
        Account::with("play", move |request, _| is_of_a_version(request).then(|| Answer::status(400, json!({}))));
    let ignoring = Account::with("play", move |request, _| {
        let mut unfiltered = request.clone();
        unfiltered.parameters.retain(|(key, _)| key != "filter");
        is_of_a_version(request).then(|| replies::answer(&replies::week(), &unfiltered))
    });
    for account in [refusing, ignoring] {
        assert_eq!(account.pull("").len(), 11);
        // Five samples, all of a release that has nine tenths of the ANRs, prove nothing.
        assert_eq!(account.groups(&["--baseline", "490"])["groups"][0]["change"], "same");
    }
}

#[test]
fn an_id_from_the_server_names_no_file_outside_the_folder() {
    let account = Account::new("crashlytics");
    account.week.lock().unwrap()[0].id = "../../up";
    assert!(account.pull("").iter().all(|file| file.starts_with("anrs") && !file.contains("..")));
}
