//! Perfetto traces: one model, which either engine fills, and the detectors that read it.

pub mod anr_record;
pub mod builtin;
pub mod calibrate;
pub mod census;
pub mod compare;
pub mod detectors;
pub mod engine;
pub mod felt;
pub mod frames;
pub mod locks;
pub mod model;
mod nesting;
pub mod processor;
mod repair;
pub mod runs;
pub mod scope;
pub mod slice_names;
mod stalls;
pub mod startups;
pub mod synthetic;
#[cfg(test)]
mod tests;
pub mod toolchain;
pub mod waits;
mod wire;
