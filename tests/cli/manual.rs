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

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```\n").next().unwrap()).collect()
}

#[test]
fn every_defrost_command_in_a_shell_block_runs() {
    let mut count = 0;
    for (_, page) in pages() {
        let sandbox = Sandbox::new();
        sandbox.out(&["demo", "--write", "plume"]);
        for command in blocks(&page, "sh").concat().lines().filter_map(|line| line.strip_prefix("defrost ")) {
            let args = shlex::split(command.split(" > ").next().unwrap()).unwrap();
            sandbox.out(&args.iter().map(String::as_str).collect::<Vec<_>>());
            count += 1;
        }
    }
    assert!(count >= 20, "{count}");
}

#[test]
fn the_readmes_sample_is_the_real_output() {
    let sandbox = Sandbox::new();
    let readme = pages().pop().unwrap().1;
    sandbox.out(&["demo", "--write", "plume"]);
    let output = sandbox.out(&["anr", "plume/evidence/anr.txt", "--root", "plume"]);
    assert_eq!(blocks(&readme, "markdown"), [output.split("\n## Lock chains").next().unwrap()]);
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
