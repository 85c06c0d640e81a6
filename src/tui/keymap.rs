//! Keys to actions, from YAML.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde::Deserialize;
use serde_yaml::Value;

use super::action::{ACTIONS, Action};
use super::layered::{Layer, Library};
use crate::base::error::Result;
use crate::base::yaml;

pub const KEYMAPS: Library = Library {
    noun: "keymap",
    built_in: &[
        ("default", include_str!("../../keymaps/default.yml")),
        ("vim", include_str!("../../keymaps/vim.yml")),
        ("emacs", include_str!("../../keymaps/emacs.yml")),
    ],
};

const NAMED: [(&str, KeyCode); 16] = [
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("shift-tab", KeyCode::BackTab),
    ("space", KeyCode::Char(' ')),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("insert", KeyCode::Insert),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pgup", KeyCode::PageUp),
    ("pgdn", KeyCode::PageDown),
];

/// Shift is part of the character, so it is not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub code: KeyCode,
    pub modifiers: KeyModifiers,
}

impl Key {
    pub const EXIT: Self = Self { code: KeyCode::Char('c'), modifiers: KeyModifiers::CONTROL };

    pub fn parse(text: &str) -> Option<Self> {
        for (prefix, modifier) in [("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT)] {
            if let Some(rest) = text.strip_prefix(prefix) {
                return Self::parse(rest).map(|key| Self { modifiers: key.modifiers | modifier, ..key });
            }
        }
        let named = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, code)| *code);
        let function =
            || text.strip_prefix('f')?.parse().ok().filter(|number| (1..=24).contains(number)).map(KeyCode::F);
        let code = named.or_else(|| text.parse().ok().map(KeyCode::Char)).or_else(function)?;
        Some(Self { code, modifiers: KeyModifiers::NONE })
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        let modifiers = event.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
        // Windows reports AltGr, which types `[` and `]` on many layouts, as Ctrl with Alt.
        let is_alt_gr = cfg!(windows) && modifiers == KeyModifiers::CONTROL | KeyModifiers::ALT;
        Self { code: event.code, modifiers: if is_alt_gr { KeyModifiers::NONE } else { modifiers } }
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (prefix, modifier) in [("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT)] {
            f.write_str(if self.modifiers.contains(modifier) { prefix } else { "" })?;
        }
        match (NAMED.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (_, KeyCode::F(number)) => write!(f, "f{number}"),
            (_, code) => write!(f, "{}", code.as_char().unwrap_or('?')),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    extends: Option<String>,
    keys: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, Default)]
pub struct Keymap {
    keys: BTreeMap<Action, Vec<Key>>,
}

impl Keymap {
    pub fn load(name: &str) -> Result<Self> {
        let read = |layer: &Layer| yaml::parse::<File>(&layer.file, &layer.text);
        let mut keymap = Self::default();
        for layer in KEYMAPS.layers(name, |layer| Ok(read(layer)?.extends))? {
            keymap.overlay(&layer, read(&layer)?)?;
        }
        Ok(keymap)
    }

    fn overlay(&mut self, layer: &Layer, file: File) -> Result<()> {
        let mistake = |name: &str, cause: String, remedy: &str| {
            yaml::mistake(&layer.file, yaml::lines_of(&layer.text, name).last(), &cause, remedy)
        };
        let mut changed = Vec::new();
        for (name, value) in &file.keys {
            let about = ACTIONS.iter().find(|about| about.name == name);
            let about =
                about.ok_or_else(|| mistake(name, format!("no action `{name}`"), "`defrost config` lists them."))?;
            let key = |value: &Value| {
                let text = value.as_str().map(str::to_owned).or_else(|| value.as_u64().map(|digit| digit.to_string()));
                let unreadable = || {
                    mistake(
                        name,
                        format!("`{}` is not a key", text.clone().unwrap_or_default()),
                        "Write keys such as j, G, \"#\", ctrl-d, alt-v, pgdn or f5, or [] for none.",
                    )
                };
                text.as_deref().and_then(Key::parse).ok_or_else(unreadable)
            };
            let keys = value.as_sequence().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(key);
            self.keys.insert(about.action, keys.collect::<Result<_>>()?);
            changed.push(about);
        }
        let taken: Vec<Key> = changed.iter().flat_map(|about| self.keys_of(about.action)).copied().collect();
        for (action, keys) in &mut self.keys {
            if action.is_a_newcomer() && !file.keys.contains_key(action.about().name) {
                keys.retain(|key| !taken.contains(key));
            }
        }
        for about in changed {
            for key in self.keys_of(about.action) {
                let rival = self.keys.iter().find(|(action, keys)| **action != about.action && keys.contains(key));
                let rival = rival.map(|(action, _)| action.about().name).or((*key == Key::EXIT).then_some("exit"));
                if let Some(rival) = rival {
                    let cause = format!("`{key}` is bound to both `{}` and `{rival}`", about.name);
                    return Err(mistake(about.name, cause, "Give one of them another key, or [] for none."));
                }
            }
        }
        Ok(())
    }

    pub fn action(&self, key: Key) -> Option<Action> {
        self.keys.iter().find(|(_, keys)| keys.contains(&key)).map(|(action, _)| *action)
    }

    pub fn keys_of(&self, action: Action) -> &[Key] {
        self.keys.get(&action).map_or(&[], Vec::as_slice)
    }

    /// The key to name in a sentence. An unbound action is reached through the palette.
    pub fn label(&self, action: Action) -> String {
        self.keys_of(action).first().map_or_else(|| format!(":{}", action.about().name), Key::to_string)
    }

    pub fn all_labels(&self, action: Action) -> String {
        self.keys_of(action).iter().map(Key::to_string).collect::<Vec<_>>().join(" ")
    }
}
