//! The user's checkout: which packages it declares, and which file a frame or a class is in.

mod checkout;
mod git;
pub mod mark;
mod namesakes;
mod place;
mod remote;
mod syntax;

pub use checkout::Checkout;
pub use place::Place;
pub use remote::link;

use crate::base::error::Result;
use crate::input;

const LARGEST_FILE: u64 = 16 << 20;

/// A source file for showing. A report's line numbers are of the file before any markers were added to it.
pub fn read(path: &std::path::Path) -> Result<String> {
    Ok(input::decode(&mark::without_markers(&input::read(path, LARGEST_FILE)?)).replace('\t', "    "))
}
