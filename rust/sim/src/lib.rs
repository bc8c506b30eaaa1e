//! Chinese Checkers in bulk: whole games, batches of games in step, and their arrays.

mod batch;
pub mod encoding;
mod lister;
pub mod memory;
mod mirror;
mod playout;
mod replay;
mod seats;
mod slot;
pub mod tree_search;
mod workers;

pub use batch::{Batch, BatchError, Outcomes};
pub use lister::MAX_WIDTH;
pub use mirror::mirror_values;
pub use playout::{Games, Simulation};
pub use replay::{Ending, Rows, replay};
pub use seats::Seats;

/// The highest ply limit, which is what the arrays of lengths can hold.
pub const MAX_PLIES: u32 = i32::MAX as u32;
