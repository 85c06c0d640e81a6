//! Calls to one server: their deadlines, their retries and their pages. The token goes nowhere else.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::time::Duration;

use serde_json::Value;
use ureq::http::Response;
use ureq::{Agent, Body};

use super::address::Address;
use crate::base::error::{Error, Result};
use crate::base::http;
use crate::base::json::{list, text};
use crate::base::progress::Progress;

/// Before each further try, unless the server says how long.
const WAITS: [u64; 4] = [1, 2, 4, 8];
const LONGEST_WAIT: u64 = 60;
const MOST_REDIRECTS: usize = 3;
const MOST_PAGES: usize = 200;
const LARGEST_REPLY: u64 = 256 << 20;
const LONGEST_MESSAGE: usize = 400;
const AGAIN: &str = "Pull again later; what was saved is kept.";

pub struct Call {
    pub path: String,
    pub query: Vec<(String, String)>,
    pub paging: Paging,
}

impl Call {
    pub fn new(path: String, paging: Paging) -> Self {
        Self { path, query: Vec::new(), paging }
    }

    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.query.push((key.to_owned(), value.to_string()));
        self
    }
}

pub enum Paging {
    /// Google's: the items are under this key, beside `nextPageToken`.
    Token(&'static str),
    /// Sentry's: the reply is the list, and the `Link` header has a cursor.
    Cursor,
}

/// What the user can do about a refusal, by its status and its body.
pub type Remedy = fn(u16, &Value) -> Option<&'static str>;

/// It has no `Debug`, so that nothing can print its secrets.
pub struct Client {
    agent: Agent,
    address: Address,
    deadline: Duration,
    headers: Vec<(&'static str, String)>,
    secrets: Vec<String>,
    remedy: Remedy,
}

struct Reply {
    status: u16,
    body: String,
    link: String,
    location: String,
    retry_after: Option<u64>,
}

impl Client {
    pub fn new(address: Address, deadline: Duration, remedy: Remedy, progress: &Progress) -> Self {
        let settings = http::settings(&address.0, progress)
            .timeout_global(Some(deadline))
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("defrost/", env!("CARGO_PKG_VERSION")));
        Self { agent: settings.build().into(), address, deadline, headers: Vec::new(), secrets: Vec::new(), remedy }
    }

    /// `source` names where it came from. It may have been copied with its line's end, or with its scheme.
    pub fn with_token(mut self, token: &str, source: &str) -> Result<Self> {
        let token = token.trim().trim_matches(['"', '\'']).trim_start_matches("Bearer ");
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::new("it holds more than a token", "Set it to the token alone.").in_file(source));
        }
        self.secrets.push(token.to_owned());
        Ok(self.with_header("Authorization", format!("Bearer {token}")))
    }

    pub fn with_header(mut self, name: &'static str, value: String) -> Self {
        self.headers.push((name, value));
        self
    }

    /// The values named in `secret` stay out of any error.
    pub fn post_form(mut self, form: &[(&str, String)], secret: &[&str], progress: &Progress) -> Result<Value> {
        self.secrets.extend(form.iter().filter(|(key, _)| secret.contains(key)).map(|(_, value)| value.clone()));
        let post = || self.agent.post(&self.address.0).send_form(form.iter().map(|(key, value)| (key, value)));
        self.json(&self.patiently(post, progress)?)
    }

    /// Calls `each` with every item of every page, for as long as it returns true.
    pub fn for_each(
        &self,
        call: &Call,
        progress: &Progress,
        mut each: impl FnMut(&Value) -> Result<bool>,
    ) -> Result<()> {
        let mut query = call.query.clone();
        let mut tokens = HashSet::new();
        while tokens.len() < MOST_PAGES {
            let reply = self.get(&call.path, &query, progress)?;
            let json = self.json(&reply)?;
            let (items, key, next) = match call.paging {
                Paging::Token(items) if !json.is_array() => {
                    (&json[items], "pageToken", text(&json, &["nextPageToken"]))
                }
                Paging::Cursor if !json.is_object() => (&json, "cursor", next_cursor(&reply.link)),
                _ => {
                    return Err(
                        self.error("its answer is not the list that was asked for", "Check the service's address.")
                    );
                }
            };
            for item in list(items) {
                if !each(item)? {
                    return Ok(());
                }
            }
            let Some(next) = next else { return Ok(()) };
            if !tokens.insert(next.clone()) {
                break;
            }
            query = [&call.query[..], &[(key.to_owned(), next)]].concat();
        }
        Err(self.error("its pages do not end", AGAIN))
    }

    fn get(&self, path: &str, query: &[(String, String)], progress: &Progress) -> Result<Reply> {
        let get = |url: &str, query: &[(String, String)]| {
            let call = || {
                let request =
                    self.agent.get(url).query_pairs(query.iter().map(|(key, value)| (key.as_str(), value.as_str())));
                self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value)).call()
            };
            self.patiently(call, progress)
        };
        let mut reply = get(&self.address.join(path), query)?;
        for _ in 0..MOST_REDIRECTS {
            match self.address.follow(&reply.location).filter(|_| reply.is_a_redirect()) {
                Some(url) => reply = get(&url, &[])?,
                None => break,
            }
        }
        Ok(reply)
    }

    /// Tries again while the server is busy, or drops the connection.
    fn patiently(&self, call: impl Fn() -> Result<Response<Body>, ureq::Error>, progress: &Progress) -> Result<Reply> {
        for wait in WAITS {
            let (trouble, wait) = match call().and_then(Reply::read) {
                Ok(reply) if reply.is_busy() && reply.retry_after.is_none_or(|wait| wait <= LONGEST_WAIT) => {
                    (format!("answered {}", reply.status), reply.retry_after.unwrap_or(wait))
                }
                Err(ureq::Error::Io(error)) if is_dropped(error.kind()) => ("dropped the connection".to_owned(), wait),
                outcome => return outcome.map_err(|error| self.unreachable(&error)),
            };
            progress.step(&format!("{} {trouble}; trying again in {wait} s", self.address))?;
            progress.pause(Duration::from_secs(wait))?;
        }
        call().and_then(Reply::read).map_err(|error| self.unreachable(&error))
    }

    /// An empty body is `null`.
    fn json(&self, reply: &Reply) -> Result<Value> {
        // A short one could be any word of a report, and no real token is so short.
        let body = self.without_secrets(&reply.body, 8);
        let json = if body.trim().is_empty() { Ok(Value::Null) } else { serde_json::from_str(&body) };
        match json {
            Ok(json) if (200..300).contains(&reply.status) => Ok(json),
            Err(error) if (200..300).contains(&reply.status) => {
                Err(self
                    .error(format!("its answer is not JSON ({error})"), "Check the service's address, and any proxy."))
            }
            json => Err(self.refusal(reply, &json.unwrap_or_default())),
        }
    }

    fn refusal(&self, reply: &Reply, json: &Value) -> Error {
        let status = reply.status;
        if reply.is_a_redirect() {
            let target = reply.location.split(['?', '#']).next().unwrap_or_default();
            let cause =
                format!("it redirects to {}, and the token is not sent there", http::without_credentials(target));
            return self.error(
                cause,
                "If that is the service, put its address in the variable that `defrost pull --help` names.",
            );
        }
        let said = text(&json["error"], &["message"]).or_else(|| text(json, &["error_description", "error", "detail"]));
        let said = self.without_secrets(&said.map(|said| format!(": {said}")).unwrap_or_default(), 1);
        let cause = format!("it answered {status}{}", said.chars().take(LONGEST_MESSAGE).collect::<String>());
        match reply.retry_after {
            Some(wait) if wait > LONGEST_WAIT => {
                self.error(cause, format!("Pull again in {wait} s; what was saved is kept."))
            }
            _ if reply.is_busy() => self.error(cause, format!("It was asked {} times. {AGAIN}", WAITS.len() + 1)),
            _ => self.error(cause, (self.remedy)(status, json).unwrap_or("Check the app's name and the flags.")),
        }
    }

    fn unreachable(&self, error: &ureq::Error) -> Error {
        match error {
            ureq::Error::Timeout(_) => self.error(
                format!("it gave no whole answer in {} s", self.deadline.as_secs()),
                "Pull again, perhaps with a longer --timeout; what was saved is kept.",
            ),
            ureq::Error::BodyExceedsLimit(_) => {
                self.error("its answer is over the limit of 256 MiB", "Ask for fewer --samples.")
            }
            other => self.error(
                format!("it cannot be reached ({})", http::without_credentials(&other.to_string())),
                "Check the network; behind a proxy, set HTTPS_PROXY. What was saved is kept.",
            ),
        }
    }

    fn error(&self, cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Error {
        Error::new(self.without_secrets(cause.as_ref(), 8), remedy.as_ref()).in_file(&self.address)
    }

    /// A server may repeat what it was sent.
    fn without_secrets(&self, text: &str, shortest: usize) -> String {
        let secrets = self.secrets.iter().filter(|secret| secret.len() >= shortest);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }
}

impl Reply {
    fn read(mut response: Response<Body>) -> Result<Self, ureq::Error> {
        let body = response.body_mut().with_config().limit(LARGEST_REPLY).lossy_utf8(true).read_to_string()?;
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        Ok(Self {
            status: response.status().as_u16(),
            body,
            link: header("link").to_owned(),
            location: header("location").to_owned(),
            retry_after: header("retry-after").trim().parse().ok(),
        })
    }

    fn is_busy(&self) -> bool {
        self.status == 429 || self.status >= 500
    }

    fn is_a_redirect(&self) -> bool {
        (300..400).contains(&self.status)
    }
}

fn is_dropped(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted | ErrorKind::BrokenPipe
    )
}

/// Of `<URL>; rel="next"; results="true"; cursor="0:100:0"`. The URL itself is never called, since it may be any host's.
fn next_cursor(header: &str) -> Option<String> {
    let next = header.split('<').find(|link| link.contains("rel=\"next\"") && !link.contains("results=\"false\""))?;
    let (url, attributes) = next.split_once('>')?;
    let stated = attributes.split_once("cursor=\"").and_then(|(_, rest)| rest.split('"').next());
    let in_url = || url.split(['?', '&']).find_map(|pair| pair.strip_prefix("cursor="));
    let decoded = || Some(percent_encoding::percent_decode_str(in_url()?).decode_utf8_lossy().into_owned());
    stated.map(str::to_owned).or_else(decoded)
}

#[cfg(test)]
mod tests {
    use super::next_cursor;

    #[test]
    fn the_next_cursor_is_read_until_there_are_no_results() {
        let previous = r#"<https://a/?cursor=0:0:1>; rel="previous"; results="true"; cursor="0:0:1""#;
        let next = |rest: &str| {
            next_cursor(&format!(r#"{previous}, <https://a/?x=1,2&cursor=0%3A9%3A0>; rel="next"; {rest}"#))
        };
        assert_eq!(next(r#"results="true"; cursor="0:8:0""#).as_deref(), Some("0:8:0"));
        assert_eq!(next(r#"results="true""#).as_deref(), Some("0:9:0"));
        assert_eq!(next(r#"results="false"; cursor="0:9:0""#), None);
    }
}
