//! What a move is, which moves the rules allow, and why they refuse the others.

pub mod chains;
pub mod finished_chains;
pub mod house_rules;
pub mod jumps;
pub mod moves;
mod referee;
