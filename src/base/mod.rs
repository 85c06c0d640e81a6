//! What any program needs. Nothing here knows of Android.

pub mod error;
pub mod files;
pub mod http;
pub mod index;
pub mod interrupts;
pub mod json;
pub mod progress;
pub mod run_log;
#[cfg(test)]
pub mod testing;
pub mod text;
pub mod units;
pub mod yaml;

/// One of the environment's. An empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
