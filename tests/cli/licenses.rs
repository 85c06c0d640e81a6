//! `defrost licenses` covers every crate in the binary. The notices are gathered from the crates' own files.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::*;

const NOTICES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/licenses/crates.txt");
const RELEASE_WORKFLOW: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/.github/workflows/release.yml");

fn cargo(args: &[&str]) -> String {
    let run = Run::of(Command::new(env!("CARGO")).args(args).arg("--locked").current_dir(env!("CARGO_MANIFEST_DIR")));
    assert_eq!(run.exit, 0, "{}", run.err);
    run.out
}

/// As `name version`. Macros and build scripts leave none of their own code in the binary.
fn linked_crates(flags: &[&str]) -> BTreeSet<String> {
    let tree =
        cargo(&[&["tree", "--edges", "normal,no-proc-macro", "--prefix", "none", "--format", "{p}"], flags].concat());
    let name_and_version = |line: &str| {
        let (name, rest) = line.split_once(" v")?;
        Some(format!("{name} {}", rest.split(' ').next()?)).filter(|_| name != "defrost")
    };
    tree.lines().filter_map(name_and_version).collect()
}

#[test]
fn every_crate_of_this_build_is_named_with_its_licence() {
    let printed = Sandbox::new().out(&["licenses"]);
    let crates = linked_crates(&["--offline"]);
    assert!(crates.len() > 100);
    let missing: Vec<_> = crates.iter().filter(|name| !printed.contains(&format!("\n{name}: "))).collect();
    assert!(missing.is_empty(), "{missing:?}: DEFROST_UPDATE=1 cargo test licenses -- --ignored");
    assert_has(printed, &["The Rust Project Developers", "# Syntaxes"]);
}

/// With those of the code that a crate bundles. Where MIT is one of the choices, the long Apache text is left out.
fn notice_files(folder: &Path, licence: &str) -> Vec<PathBuf> {
    let name_of = |path: &Path| path.file_name().unwrap().to_string_lossy().to_lowercase();
    let is_a_notice = |path: &PathBuf| {
        let starts = ["license", "licence", "copying", "copyright", "notice"];
        path.is_file() && !name_of(path).ends_with(".rs") && starts.iter().any(|it| name_of(path).starts_with(it))
    };
    let is_built = move |entry: &ignore::DirEntry| !["tests", "benches", "examples"].contains(&&*name_of(entry.path()));
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).filter_entry(is_built).build();
    let mut files: Vec<_> = walk.map(|entry| entry.unwrap().into_path()).filter(is_a_notice).collect();
    if !licence.contains(" AND ") && files.iter().any(|path| name_of(path).contains("mit")) {
        files.retain(|path| !name_of(path).contains("apache"));
    }
    files.sort();
    files
}

fn notices(crates: &BTreeSet<String>, metadata: &Value) -> String {
    let mut list = String::new();
    // By their words, so that texts which differ only in their line breaks are printed once.
    let mut texts: BTreeMap<String, (String, BTreeSet<&str>)> = BTreeMap::new();
    for name in crates {
        let field = |package: &Value, key: &str| package[key].as_str().unwrap_or_default().to_owned();
        let is_it = |package: &&Value| format!("{} {}", field(package, "name"), field(package, "version")) == *name;
        let package = metadata["packages"].as_array().unwrap().iter().find(is_it).unwrap();
        let licence = field(package, "license");
        assert!(!licence.is_empty() && !licence.contains("GPL"), "{name}: {licence}");
        writeln!(list, "{name}: {licence}").unwrap();
        let files = notice_files(Path::new(&field(package, "manifest_path")).parent().unwrap(), &licence);
        if files.is_empty() {
            writeln!(list, "  It ships no licence file. Its source is at {}", field(package, "repository")).unwrap();
        }
        for file in files {
            let text = String::from_utf8_lossy(&std::fs::read(file).unwrap()).replace(['\r', '\u{c}'], "");
            let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
            texts.entry(words).or_insert_with(|| (text.trim().to_owned(), BTreeSet::new())).1.insert(name);
        }
    }
    let mut texts: Vec<_> = texts.into_values().collect();
    texts.sort_by(|a, b| a.1.cmp(&b.1));
    let mut all = format!("The crates that are built into defrost, on any system:\n\n{list}");
    for (text, names) in texts {
        write!(all, "\n{}\nFrom {}:\n\n{text}\n", "-".repeat(80), Vec::from_iter(names).join(", ")).unwrap();
    }
    all
}

#[test]
#[ignore = "downloads the crates of the other systems"]
fn the_notices_are_those_of_every_released_target() {
    let workflow: serde_yaml::Value = serde_yaml::from_str(&text_of(RELEASE_WORKFLOW)).unwrap();
    let builds = workflow["jobs"]["archive"]["strategy"]["matrix"]["include"].as_sequence().unwrap();
    let with_each_target = |flag| builds.iter().flat_map(move |build| [flag, build["target"].as_str().unwrap()]);
    let crates = linked_crates(&Vec::from_iter(with_each_target("--target")));
    let metadata = cargo(&Vec::from_iter(
        ["metadata", "--format-version", "1"].into_iter().chain(with_each_target("--filter-platform")),
    ));
    let notices = notices(&crates, &serde_json::from_str(&metadata).unwrap());
    if std::env::var_os("DEFROST_UPDATE").is_some() {
        std::fs::write(NOTICES, &notices).unwrap();
    }
    assert!(text_of(NOTICES) == notices, "out of date: DEFROST_UPDATE=1 cargo test licenses -- --ignored");
}
