//! The triage file in the checkout. A change rewrites one group's lines and leaves every other byte, comments too.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::anr::triage::{Decision, Edit, Fingerprint, Triage};
use crate::base::error::{Error, Result};
use crate::base::text::is_unsafe;
use crate::base::{files, yaml};
use crate::input;

pub const NAME: &str = "defrost-triage.yml";
const VERSION: u64 = 1;
const HEAD: &str = "\
# What was decided about each group of ANRs. `defrost triage` and the workbench edit it, and so may you.
# A group goes under its fingerprint's first digit, so that two branches seldom change the same place.
version: 1
groups:
";

#[derive(Default, Deserialize)]
struct Versioned {
    version: Option<u64>,
}

#[derive(Default, Deserialize)]
struct File {
    groups: Option<BTreeMap<String, Option<Decision>>>,
}

#[derive(Clone, Debug, Default)]
pub struct TriageFile {
    pub root: PathBuf,
}

impl TriageFile {
    pub fn path(&self) -> PathBuf {
        self.root.strip_prefix(".").unwrap_or(&self.root).join(NAME)
    }

    pub fn read(&self) -> Result<Triage> {
        parse(&self.path(), &self.text()?)
    }

    pub fn edit(&self, fingerprint: &str, edits: Vec<Edit>) -> Result<Decision> {
        self.change(fingerprint, |decision| {
            for edit in edits {
                decision.apply(edit);
            }
        })
    }

    /// Read, changed and written under a lock, which is kept out of git's sight.
    pub fn change(&self, fingerprint: &str, edit: impl FnOnce(&mut Decision)) -> Result<Decision> {
        let path = self.path();
        let refusal = |cause: &str, remedy: &str| Err(Error::new(cause, remedy).in_file(path.display()));
        if path.is_symlink() {
            return refusal("it is a link, which is not written through", "Put the file itself in its place.");
        }
        let _lock = files::lock_beside(&files::own_folder(&self.root)?.join("triage"))?;
        let text = self.text()?;
        let mut triage = parse(&path, &text)?;
        let before = triage.0.remove(fingerprint).unwrap_or_default();
        let mut decision = before.clone();
        edit(&mut decision);
        if decision == before {
            return Ok(decision);
        }
        let comes_round = |other: &String| triage.chain(other).contains(&fingerprint);
        if decision.same_as != before.same_as && decision.same_as.as_ref().is_some_and(comes_round) {
            return refusal("that would make a group the same as itself", "Say it of only one of the two.");
        }
        let edited = with(&text, fingerprint, &decision);
        triage.0.insert(fingerprint.to_owned(), decision.clone());
        triage.0.retain(|_, decision| *decision != Decision::default());
        if parse(&path, &edited).ok() != Some(triage) {
            let remedy =
                "Put `groups:` last, with each fingerprint on its own line under it, or edit the file yourself.";
            return refusal("it is laid out so that one group cannot be changed alone", remedy);
        }
        files::write_whole(&path, edited.as_bytes())?;
        Ok(decision)
    }

    /// That of a new file, if there is none yet.
    fn text(&self) -> Result<String> {
        let bytes = match std::fs::read(self.path()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| Error::reading(self.path().display(), &error))?,
        };
        let text = input::decode(&bytes);
        if !text.trim().is_empty() {
            return Ok(text.into_owned());
        }
        Ok((0..16).fold(HEAD.to_owned(), |text, digit| format!("{text}  # {digit:x}\n")))
    }
}

fn parse(path: &Path, text: &str) -> Result<Triage> {
    let name = path.display().to_string();
    if let Some(at) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        let remedy = "Delete git's marker lines to keep both sides, and one of any key that then comes twice.";
        return Err(yaml::mistake(&name, Some(at + 1), "it has a merge conflict", remedy));
    }
    match yaml::parse::<Versioned>(&name, text)?.version {
        Some(..=VERSION) => {}
        Some(later) => {
            let cause = format!("it has version {later}, from a later release");
            return Err(yaml::mistake(&name, None, &cause, "It is left as it is. Update defrost."));
        }
        None => return Err(yaml::mistake(&name, None, "it has no version", "Add the line `version: 1`.")),
    }
    let mut triage = Triage::default();
    for (key, decision) in yaml::parse::<File>(&name, text)?.groups.unwrap_or_default() {
        let checked = |typed: &str| {
            let line = yaml::lines_of(text, &key).next();
            let refusal =
                |rule| yaml::mistake(&name, line, &format!("`{typed}` is no fingerprint: {rule}"), "Correct it.");
            typed.parse().map(|Fingerprint(digits)| digits).map_err(refusal)
        };
        let Some(mut decision) = decision.filter(|decision| *decision != Decision::default()) else { continue };
        decision.same_as = decision.same_as.as_deref().map(checked).transpose()?;
        triage.0.insert(checked(&key)?, decision);
    }
    Ok(triage)
}

/// The text with this group's lines replaced, or put in their place in the order.
fn with(text: &str, fingerprint: &str, decision: &Decision) -> String {
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let indent = lines.iter().find(|line| key_of(line).is_some()).map_or(2, |line| indent_of(line));
    let follows =
        |line: &String| key_of(line).or_else(|| digit_of(line)).is_some_and(|key| key.as_str() >= fingerprint);
    let known = lines.iter().position(|line| key_of(line).as_deref() == Some(fingerprint));
    let start = known.or_else(|| lines.iter().position(follows)).unwrap_or(lines.len());
    let mut comments = Vec::new();
    if known.is_some() {
        let is_inside = |line: &&String| line.trim().is_empty() || indent_of(line) > indent;
        let inside = lines[start + 1..].iter().take_while(is_inside).count();
        // Deeper lines are a note's own.
        let depth =
            lines[start + 1..][..inside].iter().find(|line| !line.trim().is_empty()).map(|line| indent_of(line));
        let is_comment = |line: &String| line.trim_start().starts_with('#') && Some(indent_of(line)) <= depth;
        comments.extend(lines.drain(start..=start + inside).filter(is_comment));
    }
    lines.splice(start..start, block(fingerprint, decision, indent).into_iter().chain(comments));
    lines.iter().map(|line| format!("{line}{ending}")).collect()
}

/// One line to a value, whatever is in it.
fn block(fingerprint: &str, decision: &Decision, indent: usize) -> Vec<String> {
    let Decision { status, ticket, fixed_in, same_as, note } = decision;
    let texts = [("ticket", ticket), ("fixed_in", fixed_in), ("same_as", same_as), ("note", note)];
    let mut values: Vec<_> = status.iter().map(|status| format!("status: {status}")).collect();
    values.extend(texts.iter().filter_map(|(key, text)| Some(format!("{key}: {}", quoted(text.as_ref()?)))));
    if values.is_empty() {
        return values;
    }
    let margin = " ".repeat(indent);
    let values = values.iter().map(|value| format!("{margin}  {value}"));
    std::iter::once(format!("{margin}\"{fingerprint}\":")).chain(values).collect()
}

/// A JSON string is a YAML one, once the characters that YAML forbids are escaped too.
fn quoted(text: &str) -> String {
    let escaped = |c: char| {
        let is_forbidden = is_unsafe(c) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        if is_forbidden { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }
    };
    serde_json::Value::from(text).to_string().chars().map(escaped).collect()
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn key_of(line: &str) -> Option<String> {
    let (key, _) = line.split_once(':')?;
    key.trim().trim_matches(['"', '\'']).parse().ok().map(|Fingerprint(digits)| digits)
}

fn digit_of(line: &str) -> Option<String> {
    line.trim().strip_prefix("# ").filter(|rest| rest.len() == 1).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::anr::triage::Status;

    const STORED: &str = include_str!("../../fixtures/triage/version-1.yml");

    fn file(text: &str) -> (tempfile::TempDir, TriageFile) {
        let folder = tempfile::tempdir().unwrap();
        let file = TriageFile { root: folder.path().to_owned() };
        std::fs::write(file.path(), text).unwrap();
        (folder, file)
    }

    #[test]
    fn version_1_opens_whole_and_is_what_is_written() {
        let (_folder, file) = file("");
        let edits = vec![
            Edit::Ticket("https://example.com/PLUME-7".into()),
            Edit::FixedIn("4.10".into()),
            Edit::Note("The indexer holds the lock.\nAsk \"search\".".into()),
        ];
        let fixed = file.edit("9f28dfc3cea3f675", edits).unwrap();
        let same = file.edit("1234567890123456", vec![Edit::SameAs("9f28dfc3cea3f675".parse().ok())]).unwrap();
        assert_eq!(file.text().unwrap(), STORED);
        assert_eq!(fixed.status, Some(Status::Fixed));
        assert_eq!(parse(Path::new(""), STORED).unwrap().0.into_values().collect::<Vec<_>>(), [same, fixed]);
    }

    #[test]
    fn a_file_as_people_type_it_is_read_and_keeps_its_comments_and_line_ends() {
        let typed = "\u{feff}version: 1\r\ngroups:\r\n    # Search\r\n    1234567890123456:\r\n        # Asked twice\r\n        fixed_in: 4.10\r\n    ABCDEF0123456789: {status: open}\r\n";
        let (_folder, file) = file(typed);
        let decision = file.edit("1234567890123456", vec![Edit::Status(Some(Status::Ignored))]).unwrap();
        assert_eq!(decision.fixed_in.as_deref(), Some("4.10"));
        let text = file.text().unwrap();
        for kept in ["# Search\r\n", "# Asked twice\r\n", "ABCDEF0123456789: {status: open}\r\n"] {
            assert!(text.contains(kept), "{text}");
        }
    }

    #[test]
    fn a_damaged_newer_or_conflicted_file_is_reported_and_kept() {
        let cases = [
            ("version: 2\ngroups: 7\n", "later release"),
            ("groups:\n", "no version"),
            ("version: 1\ngroups:\n<<<<<<< HEAD\n", ".yml:3: it has a merge conflict"),
            ("version: 1\ngroups:\n  abc:\n    status: open\n", ".yml:3: `abc` is no fingerprint"),
            ("version: 1\ngroups:\n  abcdef0123456789:\n    staus: open\n", "unknown field `staus`"),
            ("{version: 1, groups: {}}\n", "cannot be changed alone"),
        ];
        for (text, cause) in cases {
            let (_folder, file) = file(text);
            let error = file.edit("9f28dfc3cea3f675", vec![Edit::Note("x".into())]).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(file.text().unwrap(), text);
        }
    }

    #[test]
    fn writers_at_the_same_time_lose_nothing() {
        let (_folder, file) = file("");
        std::thread::scope(|scope| {
            for number in 0..16 {
                let file = &file;
                scope.spawn(move || file.edit(&format!("{number:016x}"), vec![Edit::Note("x".into())]).unwrap());
            }
        });
        assert_eq!(file.read().unwrap().0.len(), 16);
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded(64))]

        #[test]
        fn any_notes_in_any_order_come_back_and_leave_no_trace_when_they_go(notes in vec(("[01ef]{2}0{14}", "(?s).{1,12}"), 1..6)) {
            let (_folder, file) = file("");
            let new = file.text().unwrap();
            for (fingerprint, note) in &notes {
                file.edit(fingerprint, vec![Edit::Note(note.clone())]).unwrap();
                prop_assert_eq!(file.read().unwrap().0.remove(fingerprint).unwrap().note, Some(note.clone()));
            }
            for (fingerprint, _) in &notes {
                file.edit(fingerprint, vec![Edit::Note(String::new())]).unwrap();
            }
            prop_assert_eq!(file.text().unwrap(), new);
        }
    }
}
