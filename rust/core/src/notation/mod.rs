//! Holes, moves, rules and positions as text.

mod fen;
mod hole;
mod route;
mod rules;
