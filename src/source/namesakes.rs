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
        let in_folder = lookup.by_folder.get_or_init(|| self.index(folder_endings)).get(&package.replace('.', "/"));
        let declared = |path: &str| checkout.package_of(path).into_iter().collect();
        let fitting = in_folder.or_else(|| lookup.by_package.get_or_init(|| self.index(declared)).get(package));
        let choose = || match fitting {
            Some(fitting) => checkout.choose(fitting.iter().map(|&at| &self.paths[at]).collect(), package),
            None => checkout.choose(self.paths.iter().collect(), package),
        };
        let mut chosen = lookup.chosen.lock().unwrap_or_else(PoisonError::into_inner);
        chosen.entry(fitting.map(|_| package.to_owned())).or_insert_with(choose).clone()
    }

    fn index(&self, keys_of: impl Fn(&str) -> Vec<String>) -> HashMap<String, Vec<usize>> {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for (at, path) in self.paths.iter().enumerate() {
            for key in keys_of(path) {
                index.entry(key).or_default().push(at);
            }
        }
        index
    }
}

fn folder_endings(path: &str) -> Vec<String> {
    let folder = path.rsplit_once('/').map(|(folder, _)| folder);
    std::iter::successors(folder, |ending| Some(ending.split_once('/')?.1)).map(str::to_owned).collect()
}
