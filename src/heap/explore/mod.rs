//! Browsing the last dump: lists of objects, and one object's fields, referrers and path. All of it reads the file.

pub mod bitmaps;
pub mod classes;
pub mod list;
mod pixels;
mod text;
pub mod value;
pub mod view;

pub use pixels::Picture;
