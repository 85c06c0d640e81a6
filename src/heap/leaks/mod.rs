//! What holds the memory: objects gathered by the path that reaches them, the paths worth suspecting, and the
//! reference on each that is to blame.

pub mod advice;
mod blame;
mod fingerprint;
pub mod gather;
mod gone;
mod growth;
pub mod holders;
pub mod paths;
pub mod reference;
mod retainers;
pub mod route;
pub mod suspects;
pub mod trend;
