//! Google's credentials files, exchanged at a loopback server.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};

use super::*;

fn granting() -> Server {
    Server::start(|_, _| Answer::Json(json!({"access_token": TOKEN}), Vec::new()))
}

fn pull_with(account: &Account, credentials: impl ToString) -> Run {
    account.sandbox.write("key.json", credentials.to_string());
    account.run(
        account.command("-o anrs").env_remove("DEFROST_GOOGLE_TOKEN").env("GOOGLE_APPLICATION_CREDENTIALS", "key.json"),
    )
}

#[test]
fn a_service_accounts_key_signs_for_each_consoles_scope() {
    let key = KeyPair::generate(KeySize::Rsa2048).unwrap();
    let private = pem::encode(&pem::Pem::new("PRIVATE KEY", key.as_der().unwrap().as_ref()));
    for (console, scope) in [("play", "playdeveloperreporting"), ("crashlytics", "cloud-platform")] {
        let account = Account::new(console);
        let google = granting();
        let uri = format!("{}/token", google.address);
        let credentials = json!({"type": "service_account", "client_email": "ci@example.com", "private_key": private, "token_uri": uri});
        assert_eq!(pull_with(&account, credentials).exit, 0);
        let asked = &google.requests()[0];
        assert_eq!(asked.get("grant_type"), Some("urn:ietf:params:oauth:grant-type:jwt-bearer"));
        let mut rules = Validation::new(Algorithm::RS256);
        rules.set_audience(&[uri]);
        let public = DecodingKey::from_rsa_der(key.public_key().as_ref());
        let claims = jsonwebtoken::decode::<Value>(asked.get("assertion").unwrap(), &public, &rules).unwrap().claims;
        assert_eq!(
            [&claims["iss"], &claims["scope"]],
            ["ci@example.com", &format!("https://www.googleapis.com/auth/{scope}")]
        );
        assert_has(account.server.requests()[0].get("authorization").unwrap(), &[TOKEN]);
    }
}

fn persons(google: &Server) -> Value {
    json!({
        "type": "authorized_user", "client_id": "id", "client_secret": "client-secret", "refresh_token": "refresh-secret",
        "quota_project_id": "billing", "token_uri": google.address,
    })
}

#[test]
fn a_persons_credentials_are_refreshed_and_name_their_project() {
    let account = Account::new("play");
    let google = granting();
    assert_eq!(pull_with(&account, format!("\u{feff}{}", persons(&google))).exit, 0);
    assert_eq!(google.requests()[0].get("refresh_token"), Some("refresh-secret"));
    assert_eq!(account.server.requests()[0].get("x-goog-user-project"), Some("billing"));
}

#[test]
fn credentials_that_cannot_be_used_are_named_and_never_repeated() {
    let account = Account::new("play");
    let refusing = Server::start(|_, _| Answer::status(400, json!({"error_description": "refresh-secret is revoked"})));
    let cases = [
        (persons(&refusing).to_string(), "[secret] is revoked"),
        (json!({"type": "external_account"}).to_string(), "neither a service account's key"),
        (json!({"type": "service_account", "client_email": "a", "private_key": "refresh-secret", "token_uri": refusing.address}).to_string(), "no RSA key"),
        ("refresh-secret".to_owned(), "key.json: it is not JSON"),
    ];
    for (credentials, cause) in cases {
        let run = pull_with(&account, credentials);
        assert!(run.exit == 2 && run.err.contains(cause) && !run.err.contains("refresh-secret"), "{}", run.err);
    }
    let pasted = [("GOOGLE_APPLICATION_CREDENTIALS", json!({"private_key": TOKEN}).to_string())];
    assert_has(
        account.run(account.command("").env_remove("DEFROST_GOOGLE_TOKEN").envs(pasted)).err,
        &["names no file"],
    );
    assert_has(
        account.run(account.command("").env("DEFROST_GOOGLE_TOKEN", format!("a\n{TOKEN}"))).err,
        &["more than a token"],
    );
    assert!(account.server.requests().is_empty());
}

#[test]
fn a_token_as_people_paste_it_is_sent_bare() {
    let account = Account::new("sentry");
    assert_eq!(account.run(account.command("").env("SENTRY_AUTH_TOKEN", format!("Bearer {TOKEN}\r\n"))).exit, 0);
    assert_eq!(account.server.requests()[0].get("authorization"), Some(&*format!("Bearer {TOKEN}")));
}
