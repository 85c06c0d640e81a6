//! Links to lines of a commit, on hosts whose addresses we know.

use gix_url::Scheme;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::committed::Origin;

/// Part of a host's name, the path to a file at a commit there, and the anchor of a line.
const HOSTS: [(&str, &str, &str); 4] = [
    ("github", "blob", "L"),
    ("gitlab", "-/blob", "L"),
    ("bitbucket.org", "src", "lines-"),
    ("codeberg.org", "src/commit", "L"),
];
const PUBLIC_HOSTS: [&str; 4] = ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];
/// More than a URL needs, because the link stands in markdown.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

pub fn link(file: &Origin, line: u32) -> Option<String> {
    let remotes = file.repository.text(&["remote"]).ok()?;
    let remote = remotes.lines().find(|name| *name == "origin").or(remotes.lines().next())?;
    address(&file.repository.text(&["remote", "get-url", "--", remote]).ok()?, &file.commit, &file.path, line)
}

/// Only the host and the repository are taken from the remote, so credentials cannot reach the ticket.
fn address(remote: &str, commit: &str, path: &str, line: u32) -> Option<String> {
    let url = gix_url::parse(remote).ok()?;
    let site = website(&url)?;
    let (_, view, anchor) = HOSTS.iter().find(|(name, ..)| site.contains(name))?;
    let repository = url.path_query_fragment().path.to_string();
    let repository = utf8_percent_encode(repository.trim_matches('/').trim_end_matches(".git"), ESCAPED);
    let path = utf8_percent_encode(path, ESCAPED);
    Some(format!("{site}/{repository}/{view}/{commit}/{path}#{anchor}{line}"))
}

/// `None` where the remote's host may be a name that only this machine knows.
fn website(url: &gix_url::Url) -> Option<String> {
    let host = url.host()?.to_ascii_lowercase();
    if !host.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_')) {
        return None;
    }
    // `ssh.github.com`, `altssh.gitlab.com`, and the aliases that people give a second account: `github.com-work`.
    let stands_for = |public: &&&str| {
        let name = host.rsplit_once(**public);
        name.is_some_and(|(before, after)| {
            (before.is_empty() || before.ends_with('.')) && (after.is_empty() || after.starts_with(['-', '_']))
        })
    };
    if let Some(public) = PUBLIC_HOSTS.iter().find(stands_for) {
        return Some(format!("https://{public}"));
    }
    let port = url.port.map(|port| format!(":{port}")).unwrap_or_default();
    match url.scheme {
        Scheme::Http => Some(format!("http://{host}{port}")),
        Scheme::Https => Some(format!("https://{host}{port}")),
        // An ssh port is not the website's.
        _ => is_a_domain(&host).then(|| format!("https://{}", host.trim_start_matches("altssh."))),
    }
}

/// `gitlab.example.com`, as opposed to an SSH alias such as `gitlab-work`, `github.home` or `gitlab.example.com-me`.
fn is_a_domain(host: &str) -> bool {
    let Some((name, ending)) = host.rsplit_once('.') else { return false };
    let is_an_alias = PUBLIC_HOSTS.iter().any(|public| *public == name || public.split('.').next() == Some(name));
    !is_an_alias && !host.starts_with("ssh.") && ending.chars().all(|c| c.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn each_form_of_remote_gives_its_hosts_address_without_credentials() {
        let cases = [
            ("git@github.com:o/r.git", Some("https://github.com/o/r/blob/c/a%20b.kt#L3")),
            ("https://me:p@ss@github.com/o/r.git?token=x", Some("https://github.com/o/r/blob/c/a%20b.kt#L3")),
            ("ssh://git@gitlab.example.com:2222/g/o/r", Some("https://gitlab.example.com/g/o/r/-/blob/c/a%20b.kt#L3")),
            ("git@github.com-work:o/r.git", Some("https://github.com/o/r/blob/c/a%20b.kt#L3")),
            ("git@work.github.com:o/r.git", Some("https://github.com/o/r/blob/c/a%20b.kt#L3")),
            ("ssh://git@ssh.github.com:443/o/r.git", Some("https://github.com/o/r/blob/c/a%20b.kt#L3")),
            ("ssh://git@altssh.gitlab.com:443/o/r", Some("https://gitlab.com/o/r/-/blob/c/a%20b.kt#L3")),
            ("ssh://git@altssh.bitbucket.org:443/o/r", Some("https://bitbucket.org/o/r/src/c/a%20b.kt#lines-3")),
            ("http://github.com/o/r", Some("https://github.com/o/r/blob/c/a%20b.kt#L3")),
            ("http://gitlab.lan:8080/o/r", Some("http://gitlab.lan:8080/o/r/-/blob/c/a%20b.kt#L3")),
            ("git@github-work:o/r.git", None),
            ("git@github.home:o/r.git", None),
            ("git@github.com.work:o/r.git", None),
            ("git@gitlab.example.com-me:o/r.git", None),
            ("https://git.example.com/r", None),
            ("/srv/github/r", None),
        ];
        for (remote, expected) in cases {
            assert_eq!(address(remote, "c", "a b.kt", 3).as_deref(), expected);
        }
    }
}
