//! Roles to styles, from YAML. Nothing else in the workbench names a colour.

use std::collections::{BTreeMap, HashMap};

use ratatui::style::{Color, Modifier, Style};
use serde::{Deserialize, Deserializer};

use super::layered::{Layer, Library};
use crate::base::error::Result;
use crate::base::yaml;

pub const THEMES: Library = Library {
    noun: "theme",
    built_in: &[
        ("terminal", include_str!("../../themes/terminal.yml")),
        ("dark", include_str!("../../themes/dark.yml")),
        ("light", include_str!("../../themes/light.yml")),
        ("high-contrast", include_str!("../../themes/high-contrast.yml")),
        ("mono", include_str!("../../themes/mono.yml")),
    ],
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Text,
    Muted,
    Title,
    Header,
    Border,
    BorderFocused,
    Selection,
    Key,
    /// Text from the input, inside a sentence.
    Literal,
    App,
    Library,
    Platform,
    Danger,
    Warning,
    Good,
    Match,
    MarkedLine,
    Keyword,
    String,
    Comment,
    Number,
    Type,
    Function,
    Annotation,
    Running,
    Runnable,
    Blocked,
    Slice,
    SliceOther,
    /// A slice in which the thread waits for a lock.
    SliceWait,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    extends: Option<String>,
    styles: BTreeMap<Role, Look>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Look {
    #[serde(deserialize_with = "colour")]
    fg: Option<Color>,
    #[serde(deserialize_with = "colour")]
    bg: Option<Color>,
    bold: bool,
    dim: bool,
    italic: bool,
    underline: bool,
    reverse: bool,
}

/// A visitor, so that the error carries the value's own line.
fn colour<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Color>, D::Error> {
    struct Visitor;
    impl serde::de::Visitor<'_> for Visitor {
        type Value = Option<Color>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a colour")
        }

        fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Self::Value, E> {
            let cause = || match text {
                "" => "the colour is empty, because an unquoted # starts a comment".to_owned(),
                _ => format!("`{text}` is not a colour's name, a number up to 255 or \"#rrggbb\""),
            };
            text.parse().map(Some).map_err(|_| E::custom(cause()))
        }
    }
    deserializer.deserialize_str(Visitor)
}

#[derive(Clone, Debug, Default)]
pub struct Theme {
    styles: HashMap<Role, Style>,
}

impl Theme {
    /// Without `true_colour`, RGB is lowered to the 256-colour palette.
    pub fn load(name: &str, true_colour: bool) -> Result<Self> {
        let read = |layer: &Layer| yaml::parse::<File>(&layer.file, &layer.text);
        let mut theme = Self::default();
        for layer in THEMES.layers(name, |layer| Ok(read(layer)?.extends))? {
            theme.styles.extend(read(&layer)?.styles.into_iter().map(|(role, look)| (role, look.style(true_colour))));
        }
        Ok(theme)
    }

    pub fn has_colours(&self) -> bool {
        self.styles.values().any(|style| style.fg.or(style.bg).is_some())
    }

    pub fn style(&self, role: Role) -> Style {
        self.styles.get(&role).copied().unwrap_or_default()
    }
}

impl Look {
    fn style(&self, true_colour: bool) -> Style {
        let shown =
            |colour: Option<Color>| colour.map(|colour| if true_colour { colour } else { nearest_of_256(colour) });
        let modifiers = [
            (self.bold, Modifier::BOLD),
            (self.dim, Modifier::DIM),
            (self.italic, Modifier::ITALIC),
            (self.underline, Modifier::UNDERLINED),
            (self.reverse, Modifier::REVERSED),
        ];
        let add_modifier = modifiers.into_iter().filter(|(is_set, _)| *is_set).map(|(_, modifier)| modifier).collect();
        Style { fg: shown(self.fg), bg: shown(self.bg), add_modifier, ..Style::default() }
    }
}

pub fn nearest_of_256(colour: Color) -> Color {
    let Color::Rgb(red, green, blue) = colour else { return colour };
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let rgb = |index: u8| match index - 16 {
        cube @ ..216 => [cube / 36, cube / 6 % 6, cube % 6].map(level),
        grey => [8 + 10 * (grey - 216); 3],
    };
    let distance = |index: &u8| {
        rgb(*index).iter().zip([red, green, blue]).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
    };
    // A picture asks for thousands. The cube's nearest is found channel by channel, so only the greys are searched.
    let step = |value: u8| (0..6).min_by_key(|&step| level(step).abs_diff(value)).unwrap_or(0);
    let in_cube = 16 + 36 * step(red) + 6 * step(green) + step(blue);
    Color::Indexed(std::iter::once(in_cube).chain(232..=255).min_by_key(distance).unwrap_or(16))
}
