//! The user's checkout: which packages it declares, and which file a frame or a class is in.

mod checkout;
pub mod mark;
mod place;

pub use checkout::Checkout;
pub use place::Place;
