//! What holds the memory: objects gathered by the path that reaches them, and the paths worth suspecting.

mod gather;
pub mod paths;
pub mod suspects;
