//! Where a token may go. Addresses come only from the environment and from the user's own credentials file.

use std::fmt;
use std::net::IpAddr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::http::Uri;

use crate::base::error::{Error, Result};
use crate::base::variable;

/// Where clouds hand out their machines' credentials, beside the link-local range.
const METADATA_HOSTS: [&str; 5] =
    ["metadata", "metadata.google.internal", "metadata.goog", "100.100.100.200", "fd00:ec2::254"];

#[derive(Clone, Debug)]
pub struct Address(pub Uri);

impl Address {
    pub fn from_variable(name: &str, default: &str) -> Result<Self> {
        Self::new(variable(name).as_deref().unwrap_or(default)).map_err(|error| error.in_file(name))
    }

    /// No error repeats the text, which may have a secret in it.
    pub fn new(text: &str) -> Result<Self> {
        let is_web = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some();
        let uri = text.trim().parse().ok().filter(is_web).filter(|_| !text.contains(['@', '?', '#']));
        let address = Self(uri.ok_or_else(|| {
            Error::new("it is not the address of a service", "Write it as https://host, with no user name or query.")
        })?);
        if is_metadata(address.0.host().unwrap_or_default()) {
            let remedy = "Use an access token or a credentials file, with the service's own address.";
            return Err(Error::new("it is a cloud's metadata address, which is never contacted", remedy));
        }
        Ok(address)
    }

    /// `scheme://host:port`.
    pub fn origin(&self) -> String {
        format!("{}://{self}", self.0.scheme_str().unwrap_or_default())
    }

    pub fn join(&self, path: &str) -> String {
        format!("{}{}{path}", self.origin(), self.0.path().trim_end_matches('/'))
    }

    /// Where a redirect leads, if that is this same server.
    pub fn follow(&self, location: &str) -> Option<String> {
        let origin = self.origin();
        let path = location.strip_prefix(&origin).unwrap_or(location);
        (path.starts_with('/') && !path.starts_with("//")).then(|| format!("{origin}{path}"))
    }
}

/// The host and the port.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.authority().map_or("", |authority| authority.as_str()))
    }
}

fn is_metadata(host: &str) -> bool {
    let host = host.trim_matches(['[', ']', '.']).to_ascii_lowercase();
    let is_link_local = match host.parse::<IpAddr>().map(|address| address.to_canonical()) {
        Ok(IpAddr::V4(address)) => address.is_link_local(),
        Ok(IpAddr::V6(address)) => address.is_unicast_link_local(),
        Err(_) => false,
    };
    is_link_local || METADATA_HOSTS.contains(&host.as_str())
}

/// One part of a path, whatever is in it.
pub fn segment(text: &str) -> String {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b':');
    if text.chars().all(|c| c == '.') { "-".to_owned() } else { utf8_percent_encode(text, UNSAFE).to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Text only: nothing here opens a socket.
    #[test]
    fn the_hosts_that_hand_out_credentials_are_known_by_name_and_by_range() {
        for host in ["169.254.1.1", "[fe80::1]", "[::ffff:169.254.1.1]", "Metadata.Google.Internal."] {
            assert!(is_metadata(host), "{host}");
        }
        assert!(!is_metadata("metadata.example.com") && !is_metadata("127.0.0.1"));
    }

    #[test]
    fn a_redirect_is_followed_only_on_the_same_server() {
        let address = Address::new("https://example.com/sentry/").unwrap();
        assert_eq!(address.join("/api"), "https://example.com/sentry/api");
        for location in ["/a?b", "https://example.com/a?b"] {
            assert_eq!(address.follow(location).as_deref(), Some("https://example.com/a?b"));
        }
        for location in
            ["//example.org/", "http://example.com/", "https://example.com.example.org/", "https://example.com:1/"]
        {
            assert_eq!(address.follow(location), None, "{location}");
        }
    }

    #[test]
    fn a_name_stays_one_part_of_a_path() {
        assert_eq!(["../a?b", "..", "1:2:android:f"].map(segment), ["..%2Fa%3Fb", "-", "1:2:android:f"]);
    }
}
