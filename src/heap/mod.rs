//! Heap dumps: what is in each, what grows from one to the next, and what holds it.

pub mod android;
pub mod classes;
pub mod explore;
pub mod graph;
pub mod histogram;
pub mod holdings;
pub mod hprof;
pub mod inspected;
pub mod leaks;
pub mod meminfo;
pub mod series;
pub mod synthetic;
#[cfg(test)]
mod tests;
