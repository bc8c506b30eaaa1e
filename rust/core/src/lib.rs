#![doc = include_str!("../README.md")]

mod board;
mod errors;
mod game;
mod interrupt;
pub mod kernel;
mod movegen;
mod moves;
mod notation;
mod perft;
mod position;
mod progress;
mod rules;

pub use board::color::Color;
pub use board::grid::DIRECTIONS;
pub use board::hole::{HOLES, Hole};
pub use board::hole_set::HoleSet;
pub use board::shape::Board;
pub use errors::{
    ConcessionError, FenError, IllegalMove, NotationError, PerftError, Reason, SetupError,
};
pub use game::{AtLimit, Concession, Game, Outcome};
pub use kernel::{Kernel, Simd};
pub use movegen::move_set::{MAX_MOVES_ANY_CAMP, MoveIter, MoveSet};
pub use moves::{Move, Route};
pub use perft::Perft;
pub use position::{JumpChains, MAX_PIECES, MAX_PIECES_ANY_CAMP, Position};
pub use progress::Progress;
pub use rules::Rules;
// Hidden items serve the workspace's other crates, and are not part of the public interface.
#[doc(hidden)]
pub use {
    board::hole_map::HoleMap,
    errors::excerpt,
    interrupt::interruptible,
    movegen::move_set::{Generator, Ranking, SAMPLED_TOGETHER, Ties},
    movegen::offer::Stream,
    movegen::sampler::{Sampled, Sampler},
    movegen::sliced::{MAX_LANES, SlicedGames, Streams, can_slice, sliced_games},
    perft::deep::Split,
};
