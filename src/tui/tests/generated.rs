//! Files that are drawn from the real workbench. `DEFROST_UPDATE=1 cargo test generated` writes them again.

use super::driver::Driver;
use super::svg;
use crate::tui::action::ACTIONS;
use crate::tui::keymap::KEYMAPS;
use crate::tui::{Keymap, Theme};

fn path_of(file: &str) -> String {
    format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))
}

fn is_up_to_date(file: &str, contents: &str) {
    if std::env::var_os("DEFROST_UPDATE").is_some() {
        std::fs::write(path_of(file), contents).unwrap();
    }
    assert!(
        std::fs::read_to_string(path_of(file)).is_ok_and(|old| old == contents),
        "{file} is out of date: DEFROST_UPDATE=1 cargo test generated"
    );
}

#[test]
fn the_screenshots_are_of_todays_workbench() {
    for (name, keys) in [
        ("anr", "g"),
        ("heap", "/ l i s t e n e r s enter enter"),
        ("timeline", "v v"),
        ("ticket", "x"),
        ("group", "V enter 2"),
        ("device", "2"),
    ] {
        let mut demo = match name {
            "group" => Driver::demo_folder("field", 170, 44),
            "timeline" => Driver::demo(160, 52),
            "device" => Driver::with_a_phone(160, 24),
            _ => Driver::demo(160, 44),
        };
        demo.app.state.settings.theme = Theme::load("dark", true).unwrap();
        demo.press(keys);
        if name == "group" {
            demo.hide_the_folder();
        }
        let folder = crate::input::file_name(demo.folder.path());
        is_up_to_date(&format!("screenshots/{name}.svg"), &svg::of(&demo.lacks(&folder).buffer()));
    }
}

#[test]
fn the_manuals_keys_are_the_keymaps() {
    const HEADING: &str = "## Keys\n";
    let keymaps: Vec<_> = KEYMAPS.names().map(|name| Keymap::load(name).unwrap()).collect();
    let mut page =
        std::fs::read_to_string(path_of("docs/workbench.md")).unwrap().split(HEADING).next().unwrap().to_owned();
    page += &format!(
        "{HEADING}\nCtrl-C always exits. Where the vim or emacs column is empty, the keys are the default ones.\n"
    );
    for group in ACTIONS.chunk_by(|a, b| a.scope == b.scope) {
        page += &format!("\n### {}\n\n| Keys | Does | Action | vim | emacs |\n|---|---|---|---|---|\n", group[0].scope);
        for about in group {
            let keys: Vec<_> = keymaps
                .iter()
                .map(|keymap| {
                    keymap.keys_of(about.action).iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(" ")
                })
                .collect();
            let other = |at: usize| if keys[at] == keys[0] { "" } else { &keys[at] };
            page += &format!("| {} | {} | `{}` | {} | {} |\n", keys[0], about.help, about.name, other(1), other(2));
        }
    }
    is_up_to_date("docs/workbench.md", &page);
}
