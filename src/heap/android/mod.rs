//! What the classes of Android and of the Java runtime say about their instances.
//!
//! These rules sit above the graph, which knows only objects and references. A field that is missing means "unknown".

pub mod containers;
pub mod device;
pub mod known;
pub mod native;
pub mod roots;
mod rules;
pub mod threads;
pub mod verdict;
mod views;

pub use rules::{judge_all, ways_to_be_gone};
