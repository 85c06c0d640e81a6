//! Links to lines of the checkout's commit, on hosts whose addresses we know.

use std::path::Path;

use gix_url::Scheme;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Place, git};
use crate::input;

/// Part of a host's name, the path to a file at a commit there, and the anchor of a line.
const HOSTS: [(&str, &str, &str); 4] = [
    ("github", "blob", "L"),
    ("gitlab", "-/blob", "L"),
    ("bitbucket.org", "src", "lines-"),
    ("codeberg.org", "src/commit", "L"),
];
/// More than a URL needs, because the link stands in markdown.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// `None` unless the file is committed and unchanged, since otherwise the link would show other lines.
pub fn link(root: &Path, place: &Place) -> Option<String> {
    let git = |args: &[&str]| Some(git::output(root, args)?.trim_end_matches('\n').to_owned());
    let path = git(&["rev-parse", "--show-prefix"])? + &place.path;
    // `git diff` would run the checkout's filters on the file.
    let committed = git::output(root, &["cat-file", "blob", &format!("HEAD:{path}")])?;
    if !input::read_text(&root.join(&place.path)).ok()?.lines().eq(committed.lines()) {
        return None;
    }
    let remotes = git(&["remote"])?;
    let remote = remotes.lines().find(|name| *name == "origin").or(remotes.lines().next())?;
    address(&git(&["remote", "get-url", "--", remote])?, &git(&["rev-parse", "HEAD"])?, &path, place.line.unwrap_or(1))
}

/// Only the host and the repository are taken from the remote, so credentials cannot reach the ticket.
fn address(remote: &str, commit: &str, path: &str, line: u32) -> Option<String> {
    let url = gix_url::parse(remote).ok()?;
    let host = url.host()?;
    if !host.chars().all(|c| c.is_ascii_alphanumeric() || c == '.' || c == '-') {
        return None;
    }
    let (_, view, anchor) = HOSTS.iter().find(|(name, ..)| host.contains(name))?;
    let port = match url.port {
        // An ssh port is not the website's.
        Some(port) if matches!(url.scheme, Scheme::Http | Scheme::Https) => format!(":{port}"),
        _ => String::new(),
    };
    let repository = url.path_query_fragment().path.to_string();
    let repository = utf8_percent_encode(repository.trim_matches('/').trim_end_matches(".git"), ESCAPED);
    let path = utf8_percent_encode(path, ESCAPED);
    Some(format!("https://{host}{port}/{repository}/{view}/{commit}/{path}#{anchor}{line}"))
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
            ("https://git.example.com/r", None),
            ("/srv/github/r", None),
        ];
        for (remote, expected) in cases {
            assert_eq!(address(remote, "c", "a b.kt", 3).as_deref(), expected);
        }
    }
}
