//! What a frame or a class is called, and whose it is. Nothing here knows of a thread, a dump or a trace.

pub mod callbacks;
pub mod focus;
pub mod frame;
pub mod mapping;
pub mod names;
pub mod os;
pub mod ownership;
pub mod platform;
pub mod retrace;
pub mod sdks;
pub mod symbols;
pub mod version;
pub mod written;
