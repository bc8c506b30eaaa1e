//! Chinese Checkers in bulk: whole games, batches of games in step, and their arrays.

mod batch;
mod draws;
pub mod encoding;
mod lockstep;
mod playout;
mod replay;
mod seats;
mod slot;
mod workers;

pub use batch::{Batch, BatchError, Outcomes};
pub use playout::{Games, Simulation};
pub use replay::{Rows, replay};
pub use seats::{Seats, rewards};

use sternhalma_core::SetupError;

/// The highest ply limit, which is what the arrays of lengths can hold.
pub const MAX_PLIES: u32 = i32::MAX as u32;

/// Makes room for `additional` items, or says that `what` does not fit.
fn reserve<T>(items: &mut Vec<T>, additional: usize, what: &str) -> Result<(), SetupError> {
    items.try_reserve(additional).map_err(|_| {
        let gigabytes = additional as f64 * size_of::<T>() as f64 / 1e9;
        SetupError(format!("there is not enough memory for {what}: it needs {gigabytes:.0} GB"))
    })
}
