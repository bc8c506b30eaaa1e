//! Holes, moves and positions as text.

mod fen;
mod hole;
mod route;
