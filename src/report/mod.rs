//! Reports: one model for each kind of answer, which JSON, markdown and the workbench only present.

pub mod anr;
pub mod answer;
pub mod bitmaps;
pub mod devices;
pub mod document;
pub mod finding;
pub mod group;
pub mod heap;
pub mod leaks;
pub mod mark;
pub mod markdown;
pub mod native;
pub mod objects;
pub mod rules;
pub mod trace;
pub mod triage;

/// The `schema` of every JSON document. Keys may be added under one number, never changed or removed.
pub const SCHEMA: u32 = 1;
