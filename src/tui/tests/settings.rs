//! Themes, keymaps, and input of every kind.

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;

use super::driver::Driver;
use crate::base::error::Result;
use crate::base::testing::seeded;
use crate::tui::action::{ACTIONS, Action};
use crate::tui::keymap::{KEYMAPS, Key};
use crate::tui::theme::{Role, THEMES};
use crate::tui::update::Effect;
use crate::tui::{Keymap, Theme};

fn from_file<T>(text: &str, load: impl Fn(&str) -> Result<T>) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.yml");
    std::fs::write(&path, text).unwrap();
    load(path.to_str().unwrap()).map_err(|error| error.to_string())
}

fn click(column: u16, row: u16) -> Event {
    Event::Mouse(MouseEvent {
        kind: MouseEventKind::Down(MouseButton::Left),
        column,
        row,
        modifiers: KeyModifiers::NONE,
    })
}

#[test]
fn a_keymap_from_before_an_action_existed_keeps_the_key_that_the_action_now_has_by_default() {
    let keymap = from_file("extends: default\nkeys:\n  filter: [f]\n  zoom: [B]\n", Keymap::load).unwrap();
    assert_eq!(keymap.action(Key::parse("f").unwrap()), Some(Action::Filter));
    assert_eq!([keymap.label(Action::Find), keymap.label(Action::Instances)], [":find", "O"]);
}

#[test]
fn every_keymap_binds_every_action_and_every_theme_styles_selection_and_source() {
    for keymap in KEYMAPS.names().map(|name| Keymap::load(name).unwrap()) {
        assert!(ACTIONS.iter().all(|about| !keymap.keys_of(about.action).is_empty()));
    }
    for theme in THEMES.names().map(|name| Theme::load(name, false).unwrap()) {
        assert!(
            [Role::Selection, Role::Keyword, Role::Comment]
                .iter()
                .all(|&role| theme.style(role) != theme.style(Role::Text))
        );
        assert!(!matches!(theme.style(Role::Keyword).fg, Some(ratatui::style::Color::Rgb(..))));
    }
}

#[test]
fn a_users_file_overrides_only_what_it_lists() {
    let keymap = from_file("keys:\n  quit: [Q, f10]\n", Keymap::load).unwrap();
    assert_eq!(
        ["q", "f10", "j"].map(|key| keymap.action(Key::parse(key).unwrap())),
        [None, Some(Action::Quit), Some(Action::Down)]
    );
    let theme = from_file("extends: dark\nstyles:\n  danger: {fg: 208}\n", |path| Theme::load(path, true)).unwrap();
    assert_eq!(theme.style(Role::Danger).fg, Some(ratatui::style::Color::Indexed(208)));
    assert_eq!(theme.style(Role::Keyword), Theme::load("dark", true).unwrap().style(Role::Keyword));
}

#[test]
fn a_mistake_names_the_file_and_the_line() {
    let keymaps = [
        ("  quit: [Q]\n  quit: [Z]\n", "duplicate"),
        ("  quit: [Q]\n  zoom: [j]\n", "bound to both"),
        ("  quit: [Q]\n  fly: [F]\n", "no action"),
        ("  quit: [Q]\n  zoom: [hyper-z]\n", "not a key"),
    ];
    let themes = [
        ("  danger:\n    fg: #ff0000\n", "unquoted #"),
        ("  good: {}\n  good: {}\n", "duplicate"),
        ("  good: {}\n  grand: {}\n", "unknown variant"),
        ("  good:\n    fg: blurple\n", "not a colour"),
    ];
    let keymaps = keymaps.map(|(text, cause)| (from_file(&format!("keys:\n{text}"), Keymap::load).unwrap_err(), cause));
    let themes = themes.map(|(text, cause)| {
        (from_file(&format!("styles:\n{text}"), |path| Theme::load(path, true)).unwrap_err(), cause)
    });
    for (message, cause) in keymaps.into_iter().chain(themes) {
        assert!(message.contains("mine.yml:3: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn the_palette_changes_the_keymap_and_the_hints_follow() {
    Driver::demo(160, 45).press(":").paste("keymap emacs").press("enter").shows(&["alt-x commands"]);
}

#[test]
fn in_ascii_every_view_is_ascii() {
    let mut demo = Driver::demo(160, 45);
    demo.app.state.settings.ascii = true;
    for keys in ["m", "v", "v", "v", "v", "v", "x"] {
        assert!(demo.press(keys).text().is_ascii(), "{}", demo.text());
    }
}

#[test]
fn a_click_selects_a_row_and_a_click_on_a_header_sorts() {
    let mut demo = Driver::demo(160, 45);
    let header = demo.text().lines().position(|line| line.contains("Tid Is")).unwrap() as u16;
    demo.send(click(5, header + 1)).shows(&["Stack · main"]).send(click(5, header)).shows(&["Thread▲"]);
}

#[test]
fn y_copies_the_whole_text_and_e_asks_for_the_frames_line() {
    let mut demo = Driver::demo(60, 20);
    assert!(
        matches!(demo.press("4 y").effects.as_slice(), [Effect::Copy(text)] if text == "com.example.plume.data.SearchIndex.rebuild(SearchIndex.kt:23)")
    );
    assert!(matches!(demo.press("e").effects.as_slice(), [Effect::Edit(path, 23)] if path.ends_with("SearchIndex.kt")));
}

#[test]
fn a_pasted_report_opens_and_a_file_can_be_added() {
    let mut empty = Driver::open(&[], 160, 45);
    empty.shows(&["Plume", "paste a report"]).paste("no report").shows(&["Plume", "announces a thread"]);
    empty
        .paste(&crate::demo::text("evidence/anr.txt").replace('\n', "\r"))
        .shows(&["Main is blocked on MailStore"])
        .lacks("Heap");
    let dump = empty.folder.path().join("dump");
    std::fs::write(&dump, crate::demo::heap_dump(0)).unwrap();
    empty.press("o").paste(dump.to_str().unwrap()).press("enter").shows(&[
        "Main is blocked on MailStore",
        "Heap",
        "destroyed Activit",
    ]);
    empty.press("o").paste("absent").press("enter").shows(&["absent: no such file", "Heap"]);
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn after_random_keys_clicks_and_resizes_the_focus_and_every_selection_are_on_something_shown(steps in prop::collection::vec((any::<prop::sample::Index>(), 0..30u8, 1..170u16, 1..50u16), 150)) {
        let mut demo = Driver::demo(160, 45);
        // Saving, the console and adding files would reach outside the test's own folder.
        let stays_inside = |action: Action| ![Action::Sql, Action::AddFile, Action::Palette, Action::Export, Action::ExportAll, Action::SavePicture].contains(&action);
        let keymap = demo.app.state.settings.keymap.clone();
        let keys: Vec<_> = ACTIONS.iter().filter(|about| stays_inside(about.action)).map(|about| keymap.label(about.action)).chain(["enter", "esc", "esc", "v", "j"].map(String::from)).collect();
        for (key, kind, x, y) in steps {
            match kind {
                0 | 1 => demo.resize(x, y),
                2 | 3 => demo.send(click(x, y)),
                4 if demo.app.state.overlay.is_none() => demo.press("x j space pgdn").resize(x, y).shows(&[]).press("esc"),
                _ => demo.press(key.get(&keys).as_str()),
            };
            demo.buffer();
            let state = &demo.app.state;
            prop_assert!(state.here.view.panes().contains(&state.here.focus));
            for &pane in state.here.view.panes() {
                let listing = &state.listings[&pane];
                let has_items = listing.order.iter().any(|&row| !listing.table.rows[row].is_caption);
                prop_assert_eq!(state.selected(pane).is_some_and(|row| !row.is_caption), has_items, "{:?}", pane);
            }
        }
    }
}

#[test]
fn the_terminal_theme_is_readable_in_xterms_colours_on_black() {
    use ratatui::style::Color;
    let in_xterm = |colour| match colour {
        Color::Red => [205, 0, 0],
        Color::Green => [0, 205, 0],
        Color::Yellow => [205, 205, 0],
        Color::Blue => [0, 0, 238],
        Color::Magenta => [205, 0, 205],
        Color::Cyan => [0, 205, 205],
        Color::LightRed => [255, 0, 0],
        other => panic!("add xterm's {other}"),
    };
    // As WCAG defines it.
    let contrast_with_black = |channels: [u8; 3]| {
        let [red, green, blue] = channels.map(|channel| ((f64::from(channel) / 255.0 + 0.055) / 1.055).powf(2.4));
        (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05) / 0.05
    };
    let theme = Theme::load("terminal", true).unwrap();
    let file: serde_yaml::Value = serde_yaml::from_str(&THEMES.text("terminal").unwrap()).unwrap();
    for name in file["styles"].as_mapping().unwrap().keys() {
        let role: Role = serde_yaml::from_value(name.clone()).unwrap();
        assert!(theme.style(role).fg.is_none_or(|colour| contrast_with_black(in_xterm(colour)) > 4.4), "{role:?}");
    }
}
