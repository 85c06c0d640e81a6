//! Thread dumps: reading them in every form, and reasoning from them to a cause.

mod bugreport;
pub mod chains;
mod commit;
pub mod console;
pub mod crowds;
pub mod group;
pub mod idle;
mod line;
pub mod merge;
pub mod model;
mod paste;
mod read;
pub mod retrace;
pub mod roles;
pub mod scene;
pub mod symbolicate;
#[cfg(test)]
mod tests;
pub mod triage;
pub mod trigger;
pub mod verdict;

pub use read::parse;

pub const HOW_TO_GET_STACKS: &str = "Pass a Crashlytics or Play Console export, a bugreport, or the output of `adb shell dumpsys dropbox --print data_app_anr`, which `defrost capture anr` fetches.";
