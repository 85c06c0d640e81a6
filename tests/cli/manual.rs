//! The README and the manual say what the binary does.

use crate::support::*;

fn pages() -> Vec<(String, String)> {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = root
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "md");
    docs.chain([root.join("README.md")]).map(|path| (path.display().to_string(), text_of(path))).collect()
}

/// A block with a block inside has a longer fence.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let opening = format!("```{language}\n");
    let starts = page.match_indices(&opening).map(|(at, _)| (at, at + opening.len()));
    let block = |(at, start): (usize, usize)| {
        let fence = if page[..at].ends_with('`') { "````\n" } else { "```\n" };
        page[start..].split(fence).next().unwrap()
    };
    starts.map(block).collect()
}

#[test]
fn every_defrost_command_in_a_shell_block_runs_and_every_sample_is_real_output() {
    let mut commands = 0;
    let mut samples = 0;
    for (path, page) in pages() {
        let sandbox = Sandbox::new();
        sandbox.out(&["demo", "--write", "plume"]);
        let mut outputs = Vec::new();
        for command in blocks(&page, "sh").concat().lines().filter_map(|line| line.strip_prefix("defrost ")) {
            let args = shlex::split(command.split(" > ").next().unwrap()).unwrap();
            outputs.push(sandbox.out(&args.iter().map(String::as_str).collect::<Vec<_>>()));
        }
        commands += outputs.len();
        for sample in blocks(&page, "markdown") {
            assert!(outputs.iter().any(|output| output.starts_with(sample)), "{path}:\n{sample}");
            samples += 1;
        }
    }
    assert!(commands >= 20 && samples >= 3, "{commands}, {samples}");
}

#[test]
fn the_page_of_rules_is_what_the_tables_give() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
    let printed = Sandbox::new().out(&["rules"]);
    if std::env::var_os("DEFROST_UPDATE").is_some() {
        std::fs::write(path, &printed).unwrap();
    }
    assert!(text_of(path) == printed, "docs/rules.md is out of date: DEFROST_UPDATE=1 cargo test");
    assert_has(
        printed,
        &["| `queued_work` |", "| `Activity` | `mDestroyed` is true |", "mNextServedView` | 15 to 35 |"],
    );
}

#[test]
fn every_released_json_key_is_documented() {
    assert_documented(text_of(fixture("released/json-keys.txt")).lines());
}

#[test]
fn every_link_leads_to_a_page_and_a_heading_and_none_of_the_manual_sends_its_reader_to_the_code() {
    let link = regex::Regex::new(r"\]\(([a-zA-Z./_-]*)(?:#([a-z-]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let here = std::path::Path::new(&path);
            let target = text_of(if found[1].is_empty() { here.to_owned() } else { here.with_file_name(&found[1]) });
            let has =
                |wanted: regex::Match| target.lines().any(|it| it.starts_with('#') && anchor(it) == wanted.as_str());
            assert!(found.get(2).is_none_or(has), "{path}: {}", &found[0]);
        }
        assert!(path.ends_with("architecture.md") || !page.contains(".rs`"), "{path}");
    }
}

#[test]
fn no_message_or_help_names_a_file_of_this_repository() {
    let ours =
        regex::Regex::new(r#"(?m)^\s*(?:///.*|[^/\n]*"[^"\n]*) (?:docs|src|fixtures|tests)/[\w/]+\.(?:md|rs|pbtxt)"#)
            .unwrap();
    let sources =
        ignore::Walk::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).map(|entry| entry.unwrap().into_path());
    for path in sources.filter(|path| path.is_file()) {
        assert_eq!(ours.find(&text_of(&path)).map(|found| found.as_str()), None, "{}", path.display());
    }
    assert!(ours.is_match("    \"Record it with the config in docs/traces.md.\","));
}

#[test]
fn the_documented_config_loads_and_every_detector_and_threshold_is_documented() {
    let page = |name: &str| pages().into_iter().find(|(path, _)| path.ends_with(name)).unwrap().1;
    let sandbox = Sandbox::with_demo();
    let report = sandbox
        .write("defrost.yml", blocks(&page("configuration.md"), "yaml")[0])
        .json(&["analyze", "evidence/run-1.perfetto-trace"]);
    assert_eq!(report["window"]["start_anchor"], "activityResume");
    for detector in sandbox.write("defrost.yml", "").json(&["analyze", "evidence/run-1.perfetto-trace"])["detectors"]
        .as_array()
        .unwrap()
    {
        let traces = page("traces.md");
        let id = format!("| `{}` |", detector["id"].as_str().unwrap());
        let row = traces.lines().find(|line| line.starts_with(&id)).unwrap();
        for (name, value) in detector["thresholds"].as_object().unwrap().iter() {
            assert_has(row, &[&format!("`{name}` {}", value.as_f64().unwrap())]);
        }
    }
}

#[test]
fn completions_and_the_man_page_know_the_commands() {
    let sandbox = Sandbox::new();
    assert_has(sandbox.out(&["completions", "zsh"]), &["#compdef defrost", "--diff-series"]);
    assert_has(sandbox.out(&["man"]), &[".TH defrost 1", "leaks"]);
    sandbox.out(&["man", "--out", "pages"]);
    assert_has(sandbox.read("pages/defrost-capture-heap.1"), &["interval"]);
}
