//! Who last changed a line. Git is given a commit, so it never reads the working tree.

use std::collections::HashMap;

use serde::Serialize;

use super::committed::Origin;
use super::git;
use crate::base::text::lit;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Blame {
    pub commit: String,
    pub author: String,
    /// `2025-03-01`, where the author was.
    pub date: String,
    pub subject: String,
}

impl Blame {
    /// Completes "Last changed …".
    pub fn in_words(&self) -> String {
        format!(
            "by {} on {} in {}, {}",
            lit(&self.author),
            self.date,
            lit(git::short(&self.commit)),
            lit(&self.subject)
        )
    }
}

/// By line. Empty where git cannot say.
pub fn of(file: &Origin, lines: &[u32]) -> HashMap<u32, Blame> {
    let ranges: Vec<_> = lines.iter().map(|line| format!("-L{line},{line}")).collect();
    // GitHub passes over the commits in this file too, which are those that only reformat.
    const IGNORED: &str = ".git-blame-ignore-revs";
    let mut args = vec!["blame", "--line-porcelain", "--no-textconv", "--no-root", "-w", "--no-ignore-revs-file"];
    if file.repository.top.join(IGNORED).is_file() {
        args.extend(["--ignore-revs-file", IGNORED]);
    }
    args.extend(ranges.iter().map(String::as_str));
    args.extend([&file.commit, "--", &file.path]);
    let output = file.repository.text(&args).unwrap_or_default();
    let is_shallow = || file.repository.text(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|it| it == "true");
    // A shallow clone's oldest commit is blamed for everything before it.
    parse(&output, output.contains("\nboundary\n") && is_shallow())
}

fn parse(porcelain: &str, history_is_cut: bool) -> HashMap<u32, Blame> {
    let mut blames = HashMap::new();
    let mut lines = porcelain.lines();
    while let Some(header) = lines.next() {
        let fields: HashMap<_, _> = lines
            .by_ref()
            .take_while(|line| !line.starts_with('\t'))
            .map(|line| line.split_once(' ').unwrap_or((line, "")))
            .collect();
        let field = |name| fields.get(name).copied().unwrap_or_default();
        let mut words = header.split(' ');
        let commit = words.next().unwrap_or_default().to_owned();
        let Some(line) = words.nth(1).and_then(|number| number.parse().ok()) else { continue };
        if history_is_cut && fields.contains_key("boundary") {
            continue;
        }
        let time = jiff::fmt::strtime::parse("%s %z", format!("{} {}", field("author-time"), field("author-tz")));
        let date = time.and_then(|time| time.to_zoned()).map(|time| time.date().to_string()).unwrap_or_default();
        blames.insert(line, Blame { commit, author: field("author").into(), date, subject: field("summary").into() });
    }
    blames
}
