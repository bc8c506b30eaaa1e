//! The methods of `Position`, as functions of its FEN.

use sternhalma_core::{JumpChains, Perft, Position};
use wasm_bindgen::prelude::*;

use crate::board::read_color;
use crate::errors::Throws;
use crate::texts;

#[inline(never)]
pub fn read(fen: &str) -> Throws<Position> {
    Ok(fen.parse()?)
}

/// The FEN at the start of a game.
#[wasm_bindgen]
pub fn start(players: usize, rules: &str) -> Throws<String> {
    Ok(Position::start(players, rules.parse()?)?.to_string())
}

/// The FEN in its canonical form.
#[wasm_bindgen(js_name = readFen)]
pub fn read_fen(fen: &str) -> Throws<String> {
    Ok(read(fen)?.to_string())
}

/// The rules in force.
#[wasm_bindgen]
pub fn rules(fen: &str) -> Throws<String> {
    Ok(read(fen)?.rules().to_string())
}

/// The colour to move.
#[wasm_bindgen]
pub fn turn(fen: &str) -> Throws<String> {
    Ok(read(fen)?.turn().to_string())
}

/// The colour that has won.
#[wasm_bindgen]
pub fn winner(fen: &str) -> Throws<Option<String>> {
    Ok(read(fen)?.winner().map(|color| color.to_string()))
}

/// The colours on the board, in turn order.
#[wasm_bindgen]
pub fn colors(fen: &str) -> Throws<Vec<String>> {
    Ok(texts(read(fen)?.colors()))
}

/// The colours that have finished, the first place first.
#[wasm_bindgen]
pub fn places(fen: &str) -> Throws<Vec<String>> {
    Ok(texts(read(fen)?.places()))
}

/// The holes where a colour stands, sorted.
#[wasm_bindgen]
pub fn pieces(fen: &str, color: &str) -> Throws<Vec<String>> {
    Ok(texts(read(fen)?.piece_set(read_color(color)?).sorted()))
}

/// The canonical path of each legal move, in the order of the moves.
#[wasm_bindgen(js_name = legalPaths)]
pub fn legal_paths(fen: &str) -> Throws<Vec<String>> {
    let position = read(fen)?;
    let path = |chosen| Ok(position.path(chosen)?.to_string());
    position.moves().sorted().into_iter().map(path).collect()
}

/// The full path of a legal move, and the FEN after it.
#[wasm_bindgen]
pub fn play(fen: &str, route: &str) -> Throws<Vec<String>> {
    let position = read(fen)?;
    let path = position.resolve(route.parse()?)?;
    Ok(vec![path.to_string(), position.play_unchecked(path.to_move()).to_string()])
}

/// The number of sequences of `depth` moves.
#[wasm_bindgen]
pub fn perft(fen: &str, depth: u32) -> Throws<u64> {
    Ok(Perft::new(depth).count(&read(fen)?)?)
}

/// The legal chains of jumps from a hole, which can be too many to list.
#[wasm_bindgen]
pub struct Chains(JumpChains);

#[wasm_bindgen]
impl Chains {
    #[wasm_bindgen(constructor)]
    pub fn new(fen: &str, origin: &str) -> Throws<Chains> {
        Ok(Chains(read(fen)?.jump_chains(origin.parse()?)))
    }

    /// The holes of the next chain.
    #[wasm_bindgen(js_name = nextChain)]
    pub fn next_chain(&mut self) -> Option<Vec<String>> {
        self.0.next_chain().map(texts)
    }
}
