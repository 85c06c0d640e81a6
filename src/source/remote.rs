//! Links to lines of the checkout's commit, on hosts whose addresses we know.

use std::path::Path;
use std::process::{Command, Stdio};

use super::Place;

/// `None` unless the file is committed and unchanged, since otherwise the link would show other lines.
pub fn link(root: &Path, place: &Place) -> Option<String> {
    let git = |args: &[&str]| {
        let mut command = Command::new("git");
        command
            .args(["-c", "core.fsmonitor=false", "--no-optional-locks", "--literal-pathspecs"])
            .args(args)
            .current_dir(root);
        let output = command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8(output.stdout).ok()?.trim_end_matches(['\n', '\0']).to_owned())
    };
    let path = git(&["ls-files", "-z", "--full-name", "--error-unmatch", "--", &place.path])?;
    git(&["diff", "--quiet", "--no-ext-diff", "HEAD", "--", &place.path])?;
    let remotes = git(&["remote"])?;
    let remote = remotes.lines().find(|name| *name == "origin").or(remotes.lines().next())?;
    address(&git(&["remote", "get-url", "--", remote])?, &git(&["rev-parse", "HEAD"])?, &path, place.line.unwrap_or(1))
}

/// Only the host and the repository are taken from the remote, so credentials cannot reach the ticket.
fn address(remote: &str, commit: &str, path: &str, line: u32) -> Option<String> {
    let (scheme, rest) = remote.split_once("://").unwrap_or(("ssh", remote));
    let rest = rest.rsplit('@').next()?.split(['?', '#']).next()?;
    let (host, repository) = rest.split_once(if remote.contains("://") { '/' } else { ':' })?;
    // An ssh port is not the website's.
    let host = if scheme.starts_with("http") { host } else { host.split(':').next()? };
    let forms = [
        ("github", "blob", "L"),
        ("gitlab", "-/blob", "L"),
        ("bitbucket.org", "src", "lines-"),
        ("codeberg.org", "src/commit", "L"),
    ];
    let (_, view, anchor) = forms.iter().find(|(name, ..)| {
        host.contains(name) && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:".contains(c))
    })?;
    let repository = repository.trim_matches('/').trim_end_matches(".git");
    Some(format!("https://{host}/{}/{view}/{commit}/{}#{anchor}{line}", escaped(repository), escaped(path)))
}

fn escaped(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte);
    path.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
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
