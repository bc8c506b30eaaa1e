//! Finding the legal moves quickly: floods for one position, and the sliced kernel for hundreds.

pub mod flood;
pub mod move_set;
pub mod offer;
mod queue;
pub mod sampler;
mod select;
pub mod sliced;
