//! Computer players for Chinese Checkers.

mod agent;
mod greedy;
mod random;

pub use agent::{Agent, Player};
pub use random::Random;
