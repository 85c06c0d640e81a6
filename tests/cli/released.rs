//! What scripts and tickets rely on: every flag, every JSON key, and the words on the demo.

use std::collections::BTreeSet;

use crate::support::*;

const HEAPS: &str = "evidence/heap-1.hprof evidence/heap-2.hprof evidence/heap-3.hprof";
const FIRST_SCREEN: &str = "0x12c80df0";
const RUNS: &str = "evidence/run-1.perfetto-trace evidence/run-2.perfetto-trace";

/// Fails on a released line that is gone. `DEFROST_UPDATE=1` adds new lines to the file, and never removes one.
fn hold_to_released(file: &str, found: &BTreeSet<String>) {
    let path = fixture(&format!("released/{file}"));
    let released: BTreeSet<String> = text_of(&path).lines().map(str::to_owned).collect();
    let gone: Vec<_> = released.difference(found).collect();
    assert!(gone.is_empty(), "these were released, and must stay: {gone:#?}");
    if std::env::var_os("DEFROST_UPDATE").is_some() {
        let lines: String = found.iter().map(|line| format!("{line}\n")).collect();
        std::fs::write(path, lines).unwrap();
        return;
    }
    let new: Vec<_> = found.difference(&released).collect();
    assert!(new.is_empty(), "these will be promised for good; DEFROST_UPDATE=1 adds them to {file}: {new:#?}");
}

/// The demo, with two saved reports that differ.
fn demo() -> Sandbox {
    let sandbox = Sandbox::with_demo();
    sandbox.out(&["demo", "--write", "changed", "--changed"]);
    sandbox.out(&words(&format!("analyze {RUNS} --json-out before.json")));
    sandbox.out(&["analyze", "changed/evidence/run-1.perfetto-trace", "--json-out", "after.json"]);
    sandbox
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

/// Each snapshot's name, and its command.
fn commands_on_the_demo() -> Vec<(&'static str, String)> {
    vec![
        ("anr", "anr evidence/anr.txt".to_owned()),
        ("anr_retraced", "anr evidence/anr-minified.txt --mapping evidence/mapping.txt".to_owned()),
        ("group", "group reports".to_owned()),
        ("group_of_releases", "group field --baseline 4.1.1".to_owned()),
        ("mark", "mark --from-anr evidence/anr.txt".to_owned()),
        ("mark_remove", "mark --remove".to_owned()),
        ("heap", format!("heap {HEAPS} --native-context evidence/meminfo.txt")),
        ("heap_of_one", "heap evidence/heap-3.hprof --heap app".to_owned()),
        ("leaks", format!("leaks {HEAPS}")),
        ("leaks_of_one", "leaks evidence/heap-3.hprof --top 3".to_owned()),
        ("objects", "objects evidence/heap-3.hprof --top 5".to_owned()),
        ("object", format!("objects evidence/heap-3.hprof --id {FIRST_SCREEN}")),
        ("bitmaps", "bitmaps evidence/heap-3.hprof --top 3".to_owned()),
        ("probe", "probe evidence/run-1.perfetto-trace".to_owned()),
        ("analyze", format!("analyze {RUNS}")),
        ("names", "names evidence/run-1.perfetto-trace".to_owned()),
        ("calibrate", format!("calibrate {RUNS}")),
        ("compare", "compare before.json after.json".to_owned()),
        ("ticket", "export evidence".to_owned()),
        ("ticket_of_a_leak", "export evidence --finding leak".to_owned()),
        ("ticket_for_jira", "export evidence/anr.txt --format jira".to_owned()),
        ("ticket_for_slack", "export evidence/run-1.perfetto-trace --format slack".to_owned()),
        ("ticket_of_groups", "export reports".to_owned()),
        ("ticket_of_a_group", "export field --baseline 4.1.1 --group 9f28dfc3cea3f675".to_owned()),
    ]
}

#[test]
fn the_markdown_and_the_ticket_on_the_demo_are_as_pinned() {
    let sandbox = demo();
    for (name, command) in commands_on_the_demo() {
        insta::assert_snapshot!(name, sandbox.out(&words(&command)), &command);
    }
}

/// A trace_processor that answers one query with the number 7, whatever it is asked.
#[cfg(unix)]
fn write_stand_in_engine(sandbox: &Sandbox) {
    use std::os::unix::fs::PermissionsExt;
    let status = b"\x0a\x11\x92\x0d\x0e\x12\x0cPerfetto v52";
    let loaded = b"\x0a\x00\x0a\x00";
    let rows = b"\x0a\x10\xda\x0c\x0d\x0a\x01n\x1a\x08\x0a\x01\x02\x12\x01\x07\x30\x01";
    sandbox.write("replies", [&status[..], loaded, rows].concat());
    sandbox.write("engine", "#!/bin/sh\ncat replies\ncat >/dev/null\n");
    std::fs::set_permissions(sandbox.path("engine"), std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[cfg(unix)]
#[test]
fn every_released_json_key_is_still_there_with_its_type() {
    let sandbox = demo();
    write_stand_in_engine(&sandbox);
    let mut commands: Vec<_> = commands_on_the_demo().into_iter().map(|(_, command)| command).collect();
    commands.push("doctor".to_owned());
    commands.push("rules".to_owned());
    commands.push("init --package com.example.plume".to_owned());
    commands.push("group reports absent".to_owned());
    commands.push("triage 9f28dfc3cea3f675 --ticket a --fixed-in 4.1 --note b".to_owned());
    commands.push("triage 304e039f72975605 --same-as 9f28dfc3cea3f675".to_owned());
    commands.push("group field".to_owned());
    commands.push("query evidence/run-1.perfetto-trace sql --tp-binary engine".to_owned());
    commands.push("mark --from-anr evidence/anr.txt --apply".to_owned());
    commands.push("mark --remove".to_owned());
    // The demo has no binder route, cut, missing holder or wait channel.
    for entry in std::fs::read_dir(fixture("anr")).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        sandbox.write(&name, std::fs::read(entry.path()).unwrap());
        commands.push(format!("anr {name}"));
    }
    let earlier = "events <\ntimestamp_ms: 1000\nanr <\nsubject: \"x\"\nprocess: \"a.b\"\npid: 3\n>\n>\nwindow_ms: 9\n";
    sandbox.write("earlier.txt", earlier.to_owned() + &dump(&[idle_main()]));
    commands.push("anr earlier.txt".to_owned());
    let mut keys = BTreeSet::new();
    for command in &commands {
        let args = [words(command), vec!["--json"]].concat();
        let mut report: serde_json::Value = serde_json::from_str(&sandbox.run(&args).out).expect(command);
        // Each report inside an export is held under its own command.
        for inner in ["anr", "group", "analyze", "heap", "leaks"] {
            if args[0] == "export" && report[inner].is_object() {
                report[inner] = serde_json::json!({});
            }
        }
        add_keys(args[0], &report, &mut keys);
    }
    hold_to_released("json-keys.txt", &keys);
}

/// The lines under a heading of `-h`, with wrapped ones joined.
fn help_entries(help: &str, is_heading: impl Fn(&str) -> bool) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for section in help.split("\n\n").filter(|section| is_heading(section)) {
        for line in section.lines().skip(1) {
            match entries.last_mut() {
                Some(entry) if line.starts_with("        ") => *entry += &format!(" {}", line.trim()),
                _ => entries.push(line.trim().to_owned()),
            }
        }
    }
    entries
}

#[test]
fn every_released_command_flag_and_value_is_still_taken() {
    let sandbox = Sandbox::new();
    let commands_of = |args: &[&str]| -> Vec<String> {
        let listed = help_entries(&sandbox.out(args), |section| section.starts_with("Commands:"));
        listed.iter().map(|entry| words(entry)[0].to_owned()).filter(|name| name != "help").collect()
    };
    let mut commands = commands_of(&["-h"]);
    commands.extend(commands_of(&["capture", "-h"]).iter().map(|evidence| format!("capture {evidence}")));
    let mut flags = BTreeSet::new();
    for command in commands.iter().map(|command| Some(command.as_str())).chain([None]) {
        let args: Vec<_> = command.into_iter().flat_map(words).chain(["-h"]).collect();
        let is_heading = |section: &str| section.starts_with("Options") || section.starts_with("Arguments");
        for entry in help_entries(&sandbox.out(&args), is_heading) {
            let spelling = entry.split("  ").next().unwrap();
            let flag = format!("{} {spelling}", command.unwrap_or("workbench"));
            if let Some((_, values)) = entry.split_once("[possible values: ") {
                flags.extend(values.trim_end_matches(']').split(", ").map(|value| format!("{flag} = {value}")));
            }
            flags.insert(flag);
        }
    }
    hold_to_released("flags.txt", &flags);
}
