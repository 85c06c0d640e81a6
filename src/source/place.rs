//! From a frame or a class to a file of the checkout.

use serde::Serialize;

use super::Checkout;
use crate::base::text::listing;
use crate::code::frame::JavaFrame;
use crate::code::names;
use crate::input;

const MOST_RIVALS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Place {
    /// From the checkout's root, with `/`.
    pub path: String,
    pub line: Option<u32>,
    /// Other files that fit as well. With any, `path` is a guess.
    pub rivals: Vec<String>,
    /// How many more there are than are listed.
    #[serde(skip)]
    unlisted_rivals: usize,
}

impl Place {
    /// The first few, each as `spell` writes it, and a count of the rest.
    pub fn rivals_in_words(&self, most: usize, spell: impl Fn(&str) -> String) -> String {
        let unlisted = std::iter::repeat_n(String::new(), self.unlisted_rivals);
        listing(self.rivals.iter().map(|path| spell(path)).chain(unlisted), most)
    }

    /// `path:line`.
    pub fn spot(&self) -> String {
        self.line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path))
    }
}

impl Checkout {
    /// The frame names its file, so the checkout only has to confirm it. The caller knows that the frame is the app's.
    pub fn place_frame(&self, frame: &JavaFrame) -> Option<Place> {
        let file = frame.file.as_deref().filter(|_| frame.has_source_line())?;
        let mut namesakes = self.by_name.get(file);
        // A debugger, or a mapping without file names, leaves only the class's name.
        if namesakes.is_none() && (frame.retraced.is_some() || frame.source_file().is_none()) {
            let stem = file.trim_end_matches(".java");
            let names = [format!("{stem}.kt"), format!("{stem}.java"), format!("{}.kt", stem.trim_end_matches("Kt"))];
            namesakes = names.iter().find_map(|name| self.by_name.get(name));
        }
        Some(Place { line: frame.line.filter(|&line| line > 0), ..namesakes?.place(frame.package(), self)? })
    }

    /// For a frame that may be any library's: only a file that declares its package will do.
    pub fn place_in_package(&self, frame: &JavaFrame) -> Option<Place> {
        self.place_frame(frame).filter(|place| self.package_of(&place.path).as_deref() == Some(frame.package()))
    }

    /// A heap dump names no files or lines. The file is taken from the class's name, and the line from a search of it.
    pub fn place_field(&self, class: &str, field: &str) -> Option<Place> {
        let package = names::parent(class);
        let outer = names::simple(names::outermost(class));
        let stems = [Some(outer), outer.strip_suffix("Kt")].into_iter().flatten();
        let named = stems
            .flat_map(|stem| ["kt", "java"].map(|ending| format!("{stem}.{ending}")))
            .flat_map(|name| self.files_named(&name));
        let mut place =
            self.choose(named.filter(|path| self.package_of(path).unwrap_or_default() == package).collect(), package)?;
        let text = input::read_text(&self.root.join(&place.path)).unwrap_or_default();
        let lines: Vec<_> = text.lines().collect();
        let declaring = |from: usize, name: &str, keywords: &[&str]| {
            (from..lines.len()).find(|&row| declares(lines[row], name, keywords))
        };
        let nested = class
            .rsplit(['$', '.'])
            .find(|part| part.starts_with(char::is_uppercase) && *part != "Companion")
            .unwrap_or(outer);
        let start = declaring(0, nested, &["class", "object", "interface", "enum", "record"]);
        // A delegated property is stored as `name$delegate`.
        let name = field.split('$').find(|part| !part.is_empty()).unwrap_or(field);
        let is_java_field = |&row: &usize| {
            place.path.ends_with(".java")
                && [";", " =", "="].iter().any(|after| lines[row].contains(&format!(" {name}{after}")))
        };
        let found = declaring(start.unwrap_or(0), name, &["val", "var"])
            .or_else(|| (start.unwrap_or(0)..lines.len()).find(is_java_field));
        place.line = found.or(start).map(|row| row as u32 + 1);
        Some(place)
    }

    pub(super) fn choose(&self, mut candidates: Vec<&String>, package: &str) -> Option<Place> {
        let folder = format!("/{}", package.replace('.', "/"));
        let is_in_folder =
            |path: &str| format!("/{path}").rsplit_once('/').is_some_and(|(parent, _)| parent.ends_with(&folder));
        let declares_it = |path: &str| self.package_of(path).as_deref() == Some(package);
        for fits in [&is_in_folder as &dyn Fn(&str) -> bool, &declares_it] {
            if candidates.len() > 1 && candidates.iter().any(|path| fits(path)) {
                candidates.retain(|path| fits(path));
            }
        }
        candidates.sort_by_key(|path| !path.contains("src/main/"));
        let (path, rivals) = candidates.split_first()?;
        Some(Place {
            path: path.to_string(),
            line: None,
            rivals: rivals.iter().take(MOST_RIVALS).map(|path| path.to_string()).collect(),
            unlisted_rivals: rivals.len().saturating_sub(MOST_RIVALS),
        })
    }
}

/// Whether the name follows one of the keywords, outside a comment.
fn declares(line: &str, name: &str, keywords: &[&str]) -> bool {
    let words: Vec<_> =
        line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    !line.trim_start().starts_with(['/', '*'])
        && words.windows(2).any(|pair| pair[1] == name && keywords.contains(&pair[0]))
}
