//! The methods of `Position`, as functions of its FEN.

use sternhalma_core::{Color, JumpChains, Perft, Position};
use wasm_bindgen::prelude::*;

use crate::board::read_color;
use crate::errors::Throws;
use crate::texts;

#[inline(never)]
pub fn read(fen: &str) -> Throws<Position> {
    Ok(fen.parse()?)
}

fn read_seated(fen: &str, color: &str) -> Throws<(Position, Color)> {
    let (position, color) = (read(fen)?, read_color(color)?);
    position.check_seated(color)?;
    Ok((position, color))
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

/// A colour and its partners, in turn order from red.
#[wasm_bindgen]
pub fn team(fen: &str, color: &str) -> Throws<Vec<String>> {
    let (position, color) = read_seated(fen, color)?;
    Ok(texts(position.team(color)))
}

/// The fewest steps that bring a colour into its target on an otherwise empty board.
#[wasm_bindgen]
pub fn distance(fen: &str, color: &str) -> Throws<u32> {
    let (position, color) = read_seated(fen, color)?;
    Ok(position.distance(color))
}

/// The colour that would win if the position were scored.
#[wasm_bindgen]
pub fn nearest(fen: &str) -> Throws<Option<String>> {
    Ok(read(fen)?.scored_places().next().map(|color| color.to_string()))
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
