//! Computer players for Chinese Checkers, and a solver for its small boards.

mod agent;
mod greedy;
mod memory;
mod random;
mod search;
mod solver;
#[cfg(feature = "tuning")]
pub mod tuning;

pub use agent::{Agent, Player};
pub use greedy::{Greedy, Noise};
pub use memory::reserve;
pub use random::{Random, Seed};
pub use search::view::position_key;
pub use search::{Analysis, Engine, Limits, UserNetwork};
pub use solver::{Solver, Totals};
