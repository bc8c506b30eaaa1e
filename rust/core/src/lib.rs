#![doc = include_str!("../README.md")]

mod chains;
mod color;
mod errors;
mod fen;
mod finished_chains;
mod flood;
mod hole;
mod hole_set;
mod jumps;
pub mod kernel;
mod move_set;
mod moves;
mod perft;
mod position;
mod referee;
mod rules;
mod sampling;
mod siblings;

pub use chains::JumpChains;
pub use color::Color;
pub use errors::{FenError, IllegalMove, NotationError, PerftError, Reason, SetupError};
pub use hole::{DIRECTIONS, HOLES, Hole, HoleMap};
pub use hole_set::HoleSet;
pub use kernel::{Kernel, Simd};
pub use move_set::{MAX_MOVES, MoveSet};
pub use moves::{Move, Route};
pub use perft::{Perft, Progress};
pub use position::{MAX_PIECES, Position};
pub use rules::Rules;
