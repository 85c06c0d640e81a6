//! One leak has one fingerprint: across dumps, builds and phones.
//!
//! It is made of names from the holder down, since the way to the holder is only the shortest of many. Fingerprints
//! are in people's tickets and configs, so a change here must leave them as they are.

use sha2::{Digest, Sha256};

use super::reference::{Holder, Reference};
use super::route::Route;
use crate::base::text::fold_digits;

pub fn of(route: &Route) -> String {
    let holder = match &route.holder {
        Some(Holder::Method(frame)) => fold_digits(&frame.symbol),
        Some(holder) => stable(&holder.to_string()),
        None => route.steps[0].reference.to_string(),
    };
    let mut parts = vec![holder];
    for step in &route.steps[route.holder_at.map_or(0, |at| at + 1)..] {
        // Which collection it is, and how the compiler numbers its lambdas, are no part of the fault.
        match &step.reference {
            Reference::Field(field) if !field.is_a_capture() => parts.push(field.to_string()),
            _ => {}
        }
    }
    parts.push(stable(&route.end().class));
    hex::encode(&Sha256::digest(parts.join("\n"))[..8])
}

/// Without what a compiler or a runtime makes up for a lambda.
fn stable(name: &str) -> String {
    match name.split_once("$$") {
        Some((outer, _)) => format!("{outer}$$lambda"),
        None => name.to_owned(),
    }
}
