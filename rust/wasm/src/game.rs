//! The state behind `Game`, whose plies are kept in JavaScript.

use sternhalma_core::{AtLimit, Color, Concession, Game, Outcome, SetupError, excerpt};
use wasm_bindgen::prelude::*;

use crate::board::read_color;
use crate::errors::Throws;
use crate::position;

/// The termination, the winner, who conceded, `pass` if the next ply is an automatic pass, and
/// then the places. Each of the first four is empty if there is none.
///
/// A `concession` is made by `color`. Without that, `winner` tells who conceded as far as it can.
#[wasm_bindgen(js_name = gameState)]
pub fn game_state(
    fen: &str,
    plies: usize,
    max_plies: Option<usize>,
    at_limit: &str,
    concession: Option<String>,
    color: Option<String>,
    winner: Option<String>,
) -> Throws<Vec<String>> {
    let at_limit = AtLimit::from_name(at_limit).ok_or_else(|| {
        SetupError(format!("atLimit is 'truncate' or 'score', not {}", excerpt(at_limit)))
    })?;
    let mut game = Game::resume(position::read(fen)?, plies, max_plies).with_at_limit(at_limit)?;
    if let Some(name) = concession {
        let how = Concession::from_name(&name).ok_or_else(|| {
            SetupError(format!("termination is 'resignation' or 'forfeit', not {}", excerpt(&name)))
        })?;
        match color {
            Some(color) => game.concede(read_color(&color)?, how),
            None => game.concede_unnamed(how, winner.as_deref().and_then(Color::from_name)),
        }?;
    }
    let outcome = game.outcome();
    let fields = [
        outcome.map(Outcome::termination),
        outcome.and_then(Outcome::winner).map(Color::name),
        outcome.and_then(Outcome::conceded_by).map(Color::name),
        game.is_auto_pass().then_some("pass"),
    ];
    let mut state = Vec::from(fields.map(|field| field.unwrap_or_default().to_owned()));
    state.extend(game.places().map(|color| color.name().to_owned()));
    Ok(state)
}
