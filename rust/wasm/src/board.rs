//! The geometry of the board that a rules text chooses.

use sternhalma_core::{Color, Hole, Rules, SetupError, excerpt};
use wasm_bindgen::prelude::*;

use crate::errors::Throws;
use crate::texts;

pub fn read_color(name: &str) -> Result<Color, SetupError> {
    Color::from_name(name).ok_or_else(|| {
        SetupError(format!(
            "a colour is one of {}, not {}",
            texts(Color::ALL).join(", "),
            excerpt(name)
        ))
    })
}

/// The rules as their canonical text.
#[wasm_bindgen(js_name = readRules)]
pub fn read_rules(rules: &str) -> Throws<String> {
    Ok(rules.parse::<Rules>()?.to_string())
}

/// The holes in reading order.
#[wasm_bindgen]
pub fn holes(rules: &str) -> Throws<Vec<String>> {
    Ok(texts(rules.parse::<Rules>()?.holes().sorted()))
}

/// The coordinates `q` and `r`.
#[wasm_bindgen]
pub fn axial(hole: &str) -> Throws<Vec<i8>> {
    Ok(<[i8; 2]>::from(hole.parse::<Hole>()?.axial()).into())
}

/// The holes of the board that are one step away, sorted.
#[wasm_bindgen]
pub fn neighbors(rules: &str, hole: &str) -> Throws<Vec<String>> {
    let (rules, hole) = (rules.parse::<Rules>()?, hole.parse::<Hole>()?);
    Ok(texts(rules.holes().sorted().filter(|&other| hole.distance(other) == 1)))
}

/// The colour whose corner of the board holds the hole, whatever the camp.
#[wasm_bindgen]
pub fn corner(rules: &str, hole: &str) -> Throws<Option<String>> {
    let (plain, hole) = (Rules::on(rules.parse::<Rules>()?.board(), None)?, hole.parse()?);
    let owner = Color::ALL.into_iter().find(|&color| plain.home(color).contains(hole));
    Ok(owner.map(|color| color.to_string()))
}

/// The colours that the board has room for.
#[wasm_bindgen]
pub fn seats(rules: &str) -> Throws<Vec<String>> {
    let board = rules.parse::<Rules>()?.board();
    Ok(texts(Color::ALL.into_iter().filter(|&color| board.seats(color))))
}

/// The holes where a colour starts, sorted.
#[wasm_bindgen]
pub fn home(rules: &str, color: &str) -> Throws<Vec<String>> {
    Ok(texts(rules.parse::<Rules>()?.home(read_color(color)?).sorted()))
}

/// The holes that a colour has to fill, sorted.
#[wasm_bindgen]
pub fn target(rules: &str, color: &str) -> Throws<Vec<String>> {
    Ok(texts(rules.parse::<Rules>()?.target(read_color(color)?).sorted()))
}
