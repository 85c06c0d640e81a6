//! The product checks its own answers, on evidence whose contents are known.

mod bench;
mod claims;
pub mod planted;
pub mod scenes;
pub mod tools;

use bench::Bench;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::trace::detectors;
use crate::trace::engine::Engine;
use crate::trace::toolchain::{EngineName, Toolchain};

#[derive(Serialize)]
pub struct Check {
    pub claim: String,
    pub engine: EngineName,
    pub failure: Option<String>,
}

/// Every claim on the built-in engine, or those about traces on the other. Returns what ran, too.
pub fn check(engine: &Engine, progress: &Progress) -> Result<(Toolchain, Vec<Check>)> {
    let bench = Bench::new(engine, &detectors::ALL, progress)?;
    let claims = claims::ALL.iter().filter(|claim| claim.needs_engine || engine.name == EngineName::Builtin);
    let checks = claims
        .map(|claim| Check { claim: words(claim.name), engine: engine.name, failure: (claim.check)(&bench).err() })
        .collect();
    Ok((bench.trace.toolchain, checks))
}

/// A claim's name as a sentence, with its detector's id left whole.
fn words(name: &str) -> String {
    let id = detectors::ALL
        .iter()
        .map(|detector| detector.id)
        .filter(|id| name.starts_with(id))
        .max_by_key(|id| id.len())
        .unwrap_or_default();
    format!("{id}{}", name[id.len()..].replace('_', " "))
}
