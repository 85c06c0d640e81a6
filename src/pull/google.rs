//! An access token for Google's services: the user's own, or one in exchange for their credentials file.
//!
//! There is no third way. Google's libraries go on to ask the machine's metadata server.

use std::path::Path;
use std::time::Duration;

use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use super::address::Address;
use super::client::{Client, Remedy};
use crate::base::error::{Error, Result};
use crate::base::json::{list, text};
use crate::base::progress::Progress;
use crate::base::variable;
use crate::input;

const TOKEN: &str = "DEFROST_GOOGLE_TOKEN";
const FILE: &str = "GOOGLE_APPLICATION_CREDENTIALS";
const TOKEN_URI: &str = "https://oauth2.googleapis.com/token";
const SECRET_FIELDS: [&str; 3] = ["assertion", "client_secret", "refresh_token"];
const NEW_FILE: &str = "Download a service account's key again, or run `gcloud auth application-default login`.";

pub const RENEW: &str =
    "The token is wrong or has expired. Set DEFROST_GOOGLE_TOKEN to a new one from `gcloud auth print-access-token`.";

pub fn client(
    address: Address,
    scope: &str,
    remedy: Remedy,
    deadline: Duration,
    progress: &Progress,
) -> Result<Client> {
    let mut project = variable("GOOGLE_CLOUD_QUOTA_PROJECT");
    let token = match variable(TOKEN) {
        Some(token) => token,
        None => {
            let (name, credentials) = credentials()?;
            project = project.or(text(&credentials, &["quota_project_id"]));
            exchange(&credentials, scope, deadline, progress).map_err(|error| error.in_file(name))?
        }
    };
    let client = Client::new(address, deadline, remedy, progress).with_token(&token, TOKEN)?;
    Ok(match project {
        Some(project) => client.with_header("x-goog-user-project", project),
        None => client,
    })
}

/// The file's name, and what is in it.
fn credentials() -> Result<(String, Value)> {
    let Some(name) = variable(FILE) else {
        let remedy = format!("Set {TOKEN} to the output of `gcloud auth print-access-token`, or {FILE} to a key file.");
        return Err(Error::new("there are no Google credentials", remedy));
    };
    // People set it to the key itself, which must not be repeated.
    if !Path::new(&name).exists() {
        return Err(Error::new("it names no file", "Set it to the path of a credentials file.").in_file(FILE));
    }
    let json = serde_json::from_str(&input::read_text(Path::new(&name))?);
    let credentials = json.map_err(|error| Error::new(format!("it is not JSON ({error})"), NEW_FILE).in_file(&name))?;
    Ok((name, credentials))
}

fn exchange(credentials: &Value, scope: &str, deadline: Duration, progress: &Progress) -> Result<String> {
    let field = |key| text(credentials, &[key]).ok_or_else(|| Error::new(format!("it has no `{key}`"), NEW_FILE));
    let token_uri = field("token_uri").unwrap_or_else(|_| TOKEN_URI.to_owned());
    let form = match field("type")?.as_str() {
        "service_account" => {
            let now = jiff::Timestamp::now().as_second();
            let claims =
                json!({"iss": field("client_email")?, "scope": scope, "aud": token_uri, "iat": now, "exp": now + 3600});
            let header = Header { kid: field("private_key_id").ok(), ..Header::new(Algorithm::RS256) };
            let key = EncodingKey::from_rsa_pem(field("private_key")?.as_bytes());
            let signed = key.and_then(|key| jsonwebtoken::encode(&header, &claims, &key));
            let assertion = signed.map_err(|_| Error::new("its `private_key` is no RSA key", NEW_FILE))?;
            vec![("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer".to_owned()), ("assertion", assertion)]
        }
        "authorized_user" => vec![
            ("grant_type", "refresh_token".to_owned()),
            ("client_id", field("client_id")?),
            ("client_secret", field("client_secret")?),
            ("refresh_token", field("refresh_token")?),
        ],
        _ => {
            let remedy = format!("Set {TOKEN} to the output of `gcloud auth print-access-token`.");
            return Err(Error::new("it is neither a service account's key nor a person's refresh token", remedy));
        }
    };
    let address =
        Address::new(&token_uri).map_err(|error| Error::new(format!("`token_uri`: {}", error.cause()), NEW_FILE))?;
    progress.step("Asking Google for a token")?;
    let client = Client::new(address, deadline, |_, _| Some(NEW_FILE), progress);
    let granted = client.post_form(&form, &SECRET_FIELDS, progress)?;
    text(&granted, &["access_token"]).ok_or_else(|| Error::new("no token was given for it", NEW_FILE))
}

/// The causes of a 403 that lie in the Cloud project or the token, and not in the account's rights.
pub enum Denial {
    ApiIsOff,
    NoScope,
    NoQuotaProject,
    NoAccess,
}

pub const NAME_A_PROJECT: &str =
    "Set GOOGLE_CLOUD_QUOTA_PROJECT to a Cloud project that you may use, and enable the API in it.";

pub fn denial(reply: &Value) -> Denial {
    let error = &reply["error"];
    let has_reason = |reason: &str| list(&error["details"]).iter().any(|detail| detail["reason"] == reason);
    // Not every refusal has its reason.
    let says = |words: &str| error["message"].as_str().is_some_and(|message| message.contains(words));
    if has_reason("USER_PROJECT_DENIED") || says("quota project") {
        Denial::NoQuotaProject
    } else if has_reason("SERVICE_DISABLED") || says("it is disabled") || says("has not been used") {
        Denial::ApiIsOff
    } else if has_reason("ACCESS_TOKEN_SCOPE_INSUFFICIENT") || says("authentication scopes") {
        Denial::NoScope
    } else {
        Denial::NoAccess
    }
}
