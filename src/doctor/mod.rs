//! The product checks its own answers, on evidence whose contents are known.

mod bench;
pub mod claims;
pub mod planted;

pub use bench::Bench;
