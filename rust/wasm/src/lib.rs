//! The WebAssembly module behind `sternhalma.js`. It converts, calls and converts back.
//!
//! A position crosses as its FEN, and a move as its text. So JavaScript holds no memory in here,
//! and has nothing to free, but for the few hash tables that `web/lib/engine.js` looks after.

mod board;
mod engine;
mod errors;
mod game;
mod position;

/// Each item as its text.
fn texts(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
