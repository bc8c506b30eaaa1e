#![doc = include_str!("../README.md")]

mod army;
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
mod progress;
mod queue;
mod referee;
mod rules;
mod sampling;

pub use army::MAX_PIECES;
pub use chains::JumpChains;
pub use color::Color;
pub use errors::{FenError, IllegalMove, NotationError, PerftError, Reason, SetupError};
pub use hole::{DIRECTIONS, HOLES, Hole, HoleMap};
pub use hole_set::HoleSet;
pub use kernel::{Kernel, Simd};
pub use move_set::{Generator, MAX_MOVES, MoveSet};
pub use moves::{Move, Route};
pub use perft::Perft;
pub use position::Position;
pub use progress::Progress;
pub use rules::Rules;
pub use sampling::{SAMPLED_TOGETHER, Sampler};
