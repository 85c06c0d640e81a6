//! What any program needs. Nothing here knows of Android.

pub mod error;
pub mod files;
pub mod index;
pub mod interrupts;
pub mod progress;
pub mod run_log;
#[cfg(test)]
pub mod testing;
pub mod text;
pub mod units;
pub mod yaml;
