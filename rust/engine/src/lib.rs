//! Computer players for Chinese Checkers.

mod agent;
mod greedy;
mod memory;
mod random;
mod search;
#[cfg(feature = "tuning")]
pub mod tuning;

pub use agent::{Agent, Player};
pub use memory::reserve;
pub use random::{Random, Seed};
pub use search::{Analysis, Engine, Limits};
