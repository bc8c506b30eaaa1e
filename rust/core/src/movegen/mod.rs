//! Finding the legal moves quickly: floods, the sets that they fill, and random draws.

pub mod flood;
pub mod move_set;
mod queue;
pub mod sampling;
