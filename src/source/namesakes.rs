//! The files of one name. A large checkout has thousands of `Utils.kt`, so each is looked at once, for all frames.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Checkout, Place};

#[derive(Debug, Default)]
pub struct Namesakes {
    pub paths: Vec<String>,
    /// Most names are never asked for.
    lookup: OnceLock<Box<Lookup>>,
}

#[derive(Debug, Default)]
struct Lookup {
    /// By every ending of a file's folder, as `data` and `app/data`.
    by_folder: OnceLock<HashMap<String, Vec<usize>>>,
    by_package: OnceLock<HashMap<String, Vec<usize>>>,
    /// By package. `None` stands for all those that no file fits.
    chosen: Mutex<HashMap<Option<String>, Option<Place>>>,
}

impl Namesakes {
    /// With no line.
    pub fn place(&self, package: &str, checkout: &Checkout) -> Option<Place> {
        if let [only] = self.paths.as_slice() {
            return checkout.choose(vec![only], package);
        }
        let lookup = self.lookup.get_or_init(Box::default);
        // Kotlin lets the folders leave the package's start out, so the file's own word is the second test.
        let in_folder = lookup
            .by_folder
            .get_or_init(|| index(self.paths.iter().map(|path| folder_endings(path))))
            .get(&package.replace('.', "/"));
        let by_package = || {
            let packages = checkout.packages_of(self.paths.iter().map(String::as_str));
            index(packages.into_iter().map(Vec::from_iter))
        };
        let fitting = in_folder.or_else(|| lookup.by_package.get_or_init(by_package).get(package));
        let choose = || match fitting {
            Some(fitting) => checkout.choose(fitting.iter().map(|&at| &self.paths[at]).collect(), package),
            None => checkout.choose(self.paths.iter().collect(), package),
        };
        let mut chosen = lookup.chosen.lock().unwrap_or_else(PoisonError::into_inner);
        chosen.entry(fitting.map(|_| package.to_owned())).or_insert_with(choose).clone()
    }
}

/// From the keys of each file to the files of each key.
fn index(keys: impl Iterator<Item = Vec<String>>) -> HashMap<String, Vec<usize>> {
    let mut index: HashMap<_, Vec<_>> = HashMap::new();
    for (at, keys) in keys.enumerate() {
        for key in keys {
            index.entry(key).or_default().push(at);
        }
    }
    index
}

fn folder_endings(path: &str) -> Vec<String> {
    let folder = path.rsplit_once('/').map(|(folder, _)| folder);
    std::iter::successors(folder, |ending| Some(ending.split_once('/')?.1)).map(str::to_owned).collect()
}
