//! From a frame or a class to a file of the checkout.

use serde::Serialize;

use super::Checkout;
use crate::anr::frame::JavaFrame;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Place {
    /// From the checkout's root, with `/`.
    pub path: String,
    pub line: Option<u32>,
    /// Other files that fit as well. With any, `path` is a guess.
    pub rivals: Vec<String>,
}

impl Place {
    /// `path:line`.
    pub fn spot(&self) -> String {
        self.line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path))
    }
}

impl Checkout {
    /// The frame names its file, so the checkout only has to confirm it. The caller knows that the frame is the app's.
    pub fn place_frame(&self, frame: &JavaFrame) -> Option<Place> {
        let mut candidates = self.files_named(frame.source_file()?);
        // A mapping without file names leaves only the class's name, and Java is the assumption.
        if let Some(stem) =
            frame.source_file()?.strip_suffix(".java").filter(|_| candidates.is_empty() && frame.retraced.is_some())
        {
            candidates = self.files_named(&format!("{stem}.kt"));
        }
        self.choose(candidates.iter().collect(), frame.package(), frame.line.filter(|&line| line > 0))
    }

    fn choose(&self, mut candidates: Vec<&String>, package: &str, line: Option<u32>) -> Option<Place> {
        let folder = format!("/{}", package.replace('.', "/"));
        let is_in_folder =
            |path: &str| format!("/{path}").rsplit_once('/').is_some_and(|(parent, _)| parent.ends_with(&folder));
        // Kotlin lets the folders leave the package's start out, so the file's own word is the second test.
        let declares_it = |path: &str| self.package_of(path).as_deref() == Some(package);
        for fits in [&is_in_folder as &dyn Fn(&str) -> bool, &declares_it] {
            if candidates.len() > 1 && candidates.iter().any(|path| fits(path)) {
                candidates.retain(|path| fits(path));
            }
        }
        candidates.sort_by_key(|path| !path.contains("src/main/"));
        let (path, rivals) = candidates.split_first()?;
        Some(Place { path: path.to_string(), line, rivals: rivals.iter().map(|path| path.to_string()).collect() })
    }
}
