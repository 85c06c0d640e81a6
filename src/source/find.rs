//! From a frame or a class to a file of the checkout.

use super::{Checkout, Place};
use crate::code::frame::JavaFrame;
use crate::code::{names, ownership};

impl Checkout {
    /// The frame names its file, so the checkout only has to confirm it. The line is not checked.
    pub(super) fn find_frame(&self, frame: &JavaFrame) -> Option<Place> {
        let file = frame.file.as_deref().filter(|_| frame.has_source_line())?;
        // A debugger leaves only the class's name, and a console that retraces may call any file `.java`.
        let stem = file.trim_end_matches(".java");
        let others = [format!("{stem}.kt"), format!("{stem}.java"), format!("{}.kt", stem.trim_end_matches("Kt"))];
        let names = std::iter::once(file).chain(others.iter().map(String::as_str));
        let mut places = names.filter_map(|name| self.by_name.get(name)?.place(frame.package(), self));
        let is_elsewhere = |place: &Place| {
            // Some consoles leave the class out, and so say nothing of its package.
            !frame.package().is_empty() && self.package_of(&place.path).is_some_and(|its| its != frame.package())
        };
        let mut place = places.next()?;
        if is_elsewhere(&place) {
            place.moved = true;
            place = places.find(|other| !is_elsewhere(other)).unwrap_or(place);
        }
        place.line = frame.line.filter(|&line| line > 0);
        Some(place)
    }

    /// The compiler's path starts with a folder of the machine that it ran on, so the longest common ending decides.
    pub(super) fn find_native(&self, compiled_as: &str) -> Option<Place> {
        let mut parts = Vec::new();
        for part in compiled_as.split('/').filter(|part| *part != ".") {
            if part == ".." {
                parts.pop();
            } else {
                parts.push(part);
            }
        }
        let (mut place, shared) = self.with_longest_ending(&parts)?;
        place.moved = shared < parts.len().min(place.path.split('/').count());
        Some(place)
    }

    /// The files whose paths end most like this one, and in how many parts.
    pub(super) fn with_longest_ending(&self, parts: &[&str]) -> Option<(Place, usize)> {
        let shared = |path: &str| path.rsplit('/').zip(parts.iter().rev()).take_while(|(a, b)| a == *b).count();
        let namesakes = self.files_named(parts.last()?);
        let most = namesakes.iter().map(|path| shared(path)).max()?;
        let longest: Vec<_> = namesakes.iter().filter(|path| shared(path) == most).collect();
        Some((Place::among(&longest)?, most))
    }

    /// A heap dump names no files or lines. The file is taken from the class's name, and the line from a search of it.
    pub(super) fn find_field(&self, class: &str, field: &str) -> Option<Place> {
        let package = names::parent(class);
        let outer = names::simple(names::outermost(class));
        let stems = [Some(outer), outer.strip_suffix("Kt")].into_iter().flatten();
        let named: Vec<_> = stems
            .flat_map(|stem| ["kt", "java"].map(|ending| format!("{stem}.{ending}")))
            .flat_map(|name| self.files_named(&name))
            .collect();
        let packages = self.packages_of(named.iter().map(|path| path.as_str()));
        let first_in = |fits: &dyn Fn(&str) -> bool| {
            let fitting = named.iter().zip(&packages).filter(|(_, its)| fits(its.as_deref().unwrap_or_default()));
            self.choose(fitting.map(|(path, _)| *path).collect(), package)
        };
        let has_its_maker =
            |its: &str| ownership::listed(class).is_none() && names::is_in_package(its, names::maker(class));
        let in_package = first_in(&|its| its == package);
        let moved = in_package.is_none();
        let mut place = in_package.or_else(|| first_in(&has_its_maker))?;
        place.moved = moved;
        let file = self.files.open(&place.path)?;
        let text = &file.text;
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
        Some(place).filter(|place| found.is_some() || !place.moved)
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
        Place::among(&candidates)
    }
}

/// Whether the name follows one of the keywords, outside a comment.
pub(super) fn declares(line: &str, name: &str, keywords: &[&str]) -> bool {
    let words: Vec<_> =
        line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    !line.trim_start().starts_with(['/', '*'])
        && words.windows(2).any(|pair| pair[1] == name && keywords.contains(&pair[0]))
}
