//! From a slice's name to the line that began it: a `trace("…")`, one of our markers, or a class that the name has in it.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::find::declares;
use super::lines::{Changes, Followed};
use super::place::Present;
use super::{Checkout, LARGEST_FILE, Place, Sources, mark};
use crate::base::text::pattern;
use crate::code::ownership::{self, Owner};
use crate::code::{callbacks, names};
use crate::input;

/// The start of a name that is built at run time must be this long to say anything.
const SHORTEST_START: usize = 4;
const OUR_MARKER: &str = "defrost ";

/// Every section that the checkout begins.
#[derive(Debug, Default)]
pub struct Sections {
    whole: HashMap<String, Vec<Spot>>,
    /// Names that go on with a value.
    starts: Vec<(String, Spot)>,
}

/// A path, and a line.
type Spot = (String, u32);

struct Section {
    name: String,
    goes_on: bool,
    line: u32,
}

impl Sources {
    pub fn place_slice(&self, name: &str) -> Option<Place> {
        let checkout = &self.checkout;
        let mut place = checkout
            .find_section(name)
            .or_else(|| checkout.find_marked(name))
            .or_else(|| checkout.find_class_in(name))?;
        let present = |line| Present { path: place.path.clone(), line, is_guess: false };
        let today = || {
            let [built, now] = [&checkout.files, &self.workspace.today].map(|files| files.open(&place.path));
            match Changes::between(&built?.text, &now?.text).follow(place.line?)? {
                Followed::Kept(line) => Some(line),
                _ => None,
            }
        };
        place.now = if self.revision.is_some() { today() } else { place.line }.map(present);
        self.sign(&mut place);
        Some(place)
    }
}

impl Checkout {
    fn find_section(&self, name: &str) -> Option<Place> {
        let sections = self.sections.get_or_init(|| self.read_sections());
        let begun = || sections.starts.iter().filter(|(start, _)| name.starts_with(start));
        let longest = begun().map(|(start, _)| start.len()).max();
        let spots: Vec<_> = match sections.whole.get(name) {
            Some(spots) => spots.iter().collect(),
            None => begun().filter(|(start, _)| Some(start.len()) == longest).map(|(_, spot)| spot).collect(),
        };
        let (path, line) = *spots.iter().min_by_key(|(path, _)| !path.contains("src/main/"))?;
        let mut paths: Vec<_> = spots.iter().map(|(other, _)| other).filter(|other| *other != path).collect();
        paths.dedup();
        paths.insert(0, path);
        let mut place = Place::among(&paths)?;
        place.line = Some(*line);
        Some(place)
    }

    fn read_sections(&self) -> Sections {
        let paths = self.java_and_kotlin();
        let mut sections = Sections::default();
        for (path, found) in paths.iter().zip(self.files.each(&paths, LARGEST_FILE, sections_in).unwrap_or_default()) {
            for Section { name, goes_on, line } in found.into_iter().flatten() {
                let spot = (path.to_string(), line);
                if !goes_on {
                    sections.whole.entry(name).or_default().push(spot);
                } else if name.len() >= SHORTEST_START {
                    sections.starts.push((name, spot));
                }
            }
        }
        sections
    }

    /// `defrost Store.save`, after the marker has been removed again.
    fn find_marked(&self, name: &str) -> Option<Place> {
        let function = name.strip_prefix(OUR_MARKER)?;
        let class = names::simple(names::parent(function)).split('_').next()?;
        let files = ["kt", "java"].map(|ending| format!("{}.{ending}", class.strip_suffix("Kt").unwrap_or(class)));
        let mut place = self.choose(files.iter().flat_map(|file| self.files_named(file)).collect(), "")?;
        place.line = Some(self.line_of_function(&place.path, 0, names::simple(function))?);
        Some(place)
    }

    fn find_class_in(&self, name: &str) -> Option<Place> {
        let classes = callbacks::classes_in(name);
        let mut classes = classes.iter().filter(|class| ownership::listed(class) != Some(Owner::Platform));
        let mut place = classes.find_map(|class| self.find_field(class, ""))?;
        if let Some(method) = callbacks::method_of(name) {
            place.line = self.line_of_function(&place.path, place.line.unwrap_or(0), method).or(place.line);
        }
        Some(place)
    }

    fn line_of_function(&self, path: &str, after: u32, function: &str) -> Option<u32> {
        let file = self.files.open(path)?;
        let is_javas = |line: &str| {
            path.ends_with(".java")
                && line.contains(&format!(" {function}("))
                && !line.trim_end().ends_with(';')
                && !line.contains('=')
        };
        let mut lines = file.text.lines().zip(1..).skip(after as usize);
        lines.find(|(line, _)| declares(line, function, &["fun"]) || is_javas(line)).map(|(_, number)| number)
    }
}

/// Lines are counted without our markers, as the file is shown.
fn sections_in(bytes: &[u8]) -> Vec<Section> {
    static BEGINNING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?-u:\b)(?:trace(?:Async|Section)?|begin(?:Async)?Section)\(\s*(?:[A-Za-z]+\s*=\s*)?(?:"((?:[^"\\\n]|\\.)*)"(\s*\+)?|([A-Za-z_][A-Za-z0-9_.]*)\s*[,)])"#,
        )
    });
    let text = input::decode(bytes);
    let mut sections = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for found in BEGINNING.captures_iter(&text) {
        let start = text[..found.get_match().start()].rfind('\n').map_or(0, |at| at + 1);
        line +=
            mark::without_markers(text[counted..start].as_bytes()).iter().filter(|&&byte| byte == b'\n').count() as u32;
        counted = start;
        let written =
            found.get(1).map(|it| it.as_str()).or_else(|| constant(&text, names::simple(found.get(3)?.as_str())));
        let Some(written) = written.filter(|_| !text[start..].trim_start().starts_with(['/', '*'])) else { continue };
        // Kotlin's templates begin with a dollar that is not escaped.
        let value_at = written.match_indices('$').map(|(at, _)| at).find(|&at| !written[..at].ends_with('\\'));
        let name = written[..value_at.unwrap_or(written.len())].replace('\\', "");
        sections.push(Section { name, goes_on: value_at.is_some() || found.get(2).is_some(), line });
    }
    sections
}

/// The string that the same file gives this name.
fn constant<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let value = |line: &'a str| {
        let (before, after) = line.split_once('=')?;
        let is_named = before.split([' ', ':']).any(|word| word == name);
        after.trim().strip_prefix('"').filter(|_| is_named)?.split('"').next()
    };
    text.lines().find_map(value)
}

#[cfg(test)]
mod tests {
    use super::sections_in;

    #[test]
    fn each_way_to_begin_a_section_is_found_on_its_line_and_a_comment_is_not() {
        let source = r#"const val LOAD: String = "load all"
            // trace("commented")
            android.os.Trace.beginSection("defrost A.b"); // defrost:mark 1234
            fun b() = trace("a \"b\"") { retrace("no") }
            trace(
                label = "row $id") { Trace.beginAsyncSection("page " + n, 1) }
            TraceCompat.beginSection(Names.LOAD)"#;
        let found: Vec<_> =
            sections_in(source.as_bytes()).into_iter().map(|it| (it.name, it.goes_on, it.line)).collect();
        let expected = [
            ("defrost A.b", false, 3),
            ("a \"b\"", false, 3),
            ("row ", true, 4),
            ("page ", true, 5),
            ("load all", false, 6),
        ];
        assert_eq!(found, expected.map(|(name, goes_on, line)| (name.to_owned(), goes_on, line)));
    }
}
