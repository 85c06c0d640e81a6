//! The user's checkout: which commit a build was made from, where a frame or a class is in it, and whose line that is.

mod blame;
mod checkout;
mod committed;
mod declared;
mod files;
mod find;
mod git;
pub mod gradle;
mod history;
mod lines;
mod locks;
pub mod mark;
mod namesakes;
mod native;
mod outline;
mod owners;
mod place;
mod remote;
mod revision;
mod sections;
mod sources;
mod syntax;
mod workspace;

pub use blame::Blame;
pub use checkout::Checkout;
pub use git::{short as short_commit, version as git_version};
pub use locks::{NamedLock, Taker};
pub use place::Place;
pub use revision::{Build, Label, Revision, Wanted};
pub use sources::{Call, Sources};
pub use workspace::Workspace;

use crate::input;

const LARGEST_FILE: u64 = 16 << 20;

/// Named as markdown's code blocks name them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    Java,
    Kotlin,
    C,
    Cpp,
    Rust,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "java" => Self::Java,
            "kt" => Self::Kotlin,
            "c" => Self::C,
            "cc" | "cpp" | "cxx" | "h" | "hh" | "hpp" | "inl" => Self::Cpp,
            "rs" => Self::Rust,
            _ => return None,
        })
    }
}

fn is_jvm_source(path: &str) -> bool {
    matches!(Language::of(path), Some(Language::Java | Language::Kotlin))
}

/// A report's line numbers are of the file before any markers were added to it.
fn as_shown(bytes: &[u8]) -> String {
    input::decode(&mark::without_markers(bytes)).replace('\t', "    ")
}
