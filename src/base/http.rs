//! What every HTTP client of ours shares: the system's certificates, and the environment's proxy.

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Proxy, ProxyProtocol};

use super::progress::Progress;
use super::variable;

/// For calls to the host of this address.
pub fn settings(address: &Uri, progress: &Progress) -> ConfigBuilder<AgentScope> {
    let variable = |name: &str| variable(name).or_else(|| variable(&name.to_lowercase()));
    let is_direct = is_exempt(address.host().unwrap_or_default(), &variable("NO_PROXY").unwrap_or_default());
    Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .proxy(if is_direct { None } else { proxy(&address.to_string(), variable, progress) })
}

/// The variable of the address's own scheme goes first. One that cannot be used is named.
fn proxy(url: &str, variable: impl Fn(&str) -> Option<String>, progress: &Progress) -> Option<Proxy> {
    let own = if url.starts_with("https:") {
        ["HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY"]
    } else {
        ["HTTP_PROXY", "ALL_PROXY", "HTTPS_PROXY"]
    };
    for name in own {
        let Some(address) = variable(name) else { continue };
        match Proxy::new(&address) {
            Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => return Some(proxy),
            _ => {
                progress.announce(&format!("{name} is passed over: only an HTTP proxy can be used, and no SOCKS one."))
            }
        }
    }
    None
}

/// ureq's own reading of NO_PROXY misses entries after a space, subdomains, and loopback.
fn is_exempt(host: &str, no_proxy: &str) -> bool {
    let covers =
        |entry: &str| entry == "*" || (!entry.is_empty() && (host == entry || host.ends_with(&format!(".{entry}"))));
    let is_loopback = host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback());
    is_loopback
        || no_proxy.split(',').any(|entry| covers(entry.trim().trim_start_matches("*.").trim_start_matches('.')))
}

pub fn without_credentials(text: &str) -> String {
    let user = text.split_once("://").and_then(|(_, rest)| Some(rest.split(['/', ' ']).next()?.rsplit_once('@')?.0));
    user.map_or_else(|| text.to_owned(), |user| text.replacen(&format!("{user}@"), "", 1))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_socks_address_hides_no_http_proxy_and_is_named_when_it_is_passed_over() {
        let (sender, said) = mpsc::channel();
        let progress = Progress::new(move |_| sender.send(()).unwrap());
        for (other, is_said) in [("HTTPS_PROXY", false), ("HTTP_PROXY", true)] {
            let variable = |name: &str| match name {
                "ALL_PROXY" => Some("socks5://127.0.0.1:1".to_owned()),
                _ => (name == other).then(|| "http://127.0.0.1:2".to_owned()),
            };
            assert_eq!(proxy("https://example.com", variable, &progress).unwrap().port(), 2);
            assert_eq!(said.try_recv().is_ok(), is_said);
        }
    }

    #[test]
    fn no_proxy_covers_subdomains_and_entries_after_a_space() {
        assert_eq!(
            ["a.corp.example", "corp.example", "notcorp.example", "127.0.0.1"]
                .map(|host| is_exempt(host, "x.example, corp.example")),
            [true, true, false, true]
        );
    }
}
