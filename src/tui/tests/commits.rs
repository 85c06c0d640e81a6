//! The source pane in a repository whose head has moved on from the report's release.

use std::process::Command;

use super::driver::Driver;
use crate::tui::update::Effect;

const INDEX: &str = "app/src/main/kotlin/com/example/plume/data/SearchIndex.kt";

/// Thirty lines have been added above the frame's line 23.
fn moved_on(tag: &str) -> Driver {
    let folder = tempfile::tempdir().unwrap();
    crate::demo::refresh(folder.path()).unwrap();
    let git = |line: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Ada", "-c", "user.email=a@example.com"]).args(line.split(' '));
        git.env("GIT_CONFIG_GLOBAL", folder.path().join("none")).env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
        assert!(git.current_dir(&folder).status().unwrap().success());
    };
    for line in ["init -q", "add app", "commit -qm Rebuild", &format!("tag {tag}")] {
        git(line);
    }
    std::fs::write(folder.path().join(INDEX), "// new\n".repeat(30) + crate::demo::text(INDEX)).unwrap();
    std::fs::write(folder.path().join("CODEOWNERS"), "data/ @plume/search").unwrap();
    let report = folder.path().join("evidence/anr.txt");
    Driver::start(folder, &[report], 160, 45)
}

fn edited_line(driver: &mut Driver) -> u32 {
    match driver.press("e").effects.as_slice() {
        [Effect::Edit(path, line)] if path == INDEX => *line,
        _ => panic!("nothing is edited on:\n{}", driver.text()),
    }
}

#[test]
fn it_opens_on_the_tag_with_blame_and_owners_and_switches_to_now() {
    let mut driver = moved_on("v4.1.2");
    driver.shows(&["Source · v4.1.2", "▶ 23", "now at line 53", "owned by @plume/search", " Ada, ", ": Rebuild"]);
    driver.press("T").shows(&["Source · working tree", "▶ 53", "line 23 as it was built"]);
    driver.press("T").shows(&["▶ 23"]);
}

#[test]
fn the_editor_opens_where_the_line_is_now() {
    let mut driver = moved_on("v4.1.2");
    assert_eq!(edited_line(&mut driver), 53);
    assert_eq!(edited_line(driver.press("5 k k")), 51);
}

#[test]
fn a_stale_line_is_not_pointed_at_and_picking_the_commit_mends_it() {
    let mut driver = moved_on("spring");
    driver.press("4").shows(&["stale: line 23", "C picks"]).lacks("▶ 23");
    driver.press("C").paste("nowhere").press("enter").shows(&["no commit `nowhere`", "stale: line 23"]);
    driver.press("C").paste("spring").press("enter").shows(&["Source · spring", "▶ 23"]).lacks("stale");
    driver.press("C").paste("working").press("enter").shows(&["stale: line 23"]);
}
