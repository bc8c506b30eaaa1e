//! The geometry behind `sternhalma.board`, and the checks behind `Rules`.

use pyo3::prelude::*;
use sternhalma_core::{Board, Hole, Rules};

use crate::convert::{PyColor, PyHole, PyHoleSet, PyRules, from_python};
use crate::errors::{Raise, SetupError, brief};
use crate::settings::Camp;

type HoleFacts = (String, (i8, i8), Vec<usize>, Option<&'static str>);

/// The name, axial coordinates, neighbours and corner of each hole.
#[pyfunction]
pub fn hole_table() -> Vec<HoleFacts> {
    let facts = |hole: Hole| {
        let neighbors = (0..6).filter_map(|direction| Some(hole.neighbor(direction)?.number()));
        (hole.to_string(), hole.axial(), neighbors.collect(), hole.corner().map(|c| c.name()))
    };
    Hole::ALL.map(facts).into()
}

/// The hole's number.
#[pyfunction]
pub fn number(hole: PyHole) -> usize {
    hole.0.number()
}

/// The fewest steps between two holes on an empty board.
#[pyfunction]
pub fn distance(first: PyHole, second: PyHole) -> u32 {
    first.0.distance(second.0)
}

/// Where the hole lands when the board turns clockwise by `sixths` of a circle.
#[pyfunction]
#[pyo3(signature = (hole, sixths = 1))]
pub fn rotate(hole: PyHole, sixths: i128) -> usize {
    hole.0.rotated(sixths.rem_euclid(6) as usize).number()
}

/// The holes of the board that `rules` choose, sorted.
#[pyfunction]
#[pyo3(signature = (rules = None))]
pub fn holes(rules: Option<PyRules>) -> PyHoleSet {
    PyHoleSet(PyRules::or_standard(rules).holes())
}

/// The holes where the colour starts, sorted. A diamond has them only for red and blue.
#[pyfunction]
#[pyo3(signature = (color, rules = None))]
pub fn home(color: PyColor, rules: Option<PyRules>) -> PyHoleSet {
    PyHoleSet(PyRules::or_standard(rules).home(color.0))
}

/// The holes that the colour has to fill, sorted. A diamond has them only for red and blue.
#[pyfunction]
#[pyo3(signature = (color, rules = None))]
pub fn target(color: PyColor, rules: Option<PyRules>) -> PyHoleSet {
    PyHoleSet(PyRules::or_standard(rules).target(color.0))
}

/// A set of rules as its canonical text, its board and its camp.
#[pyfunction]
pub fn read_rules(text: PyRules) -> (String, &'static str, usize) {
    (text.0.to_string(), text.0.board().name(), text.0.camp())
}

/// A checked `board=` and `camp=`, with the board's default for no camp.
#[pyfunction]
pub fn read_layout(board: BoardName, camp: Option<Camp>) -> PyResult<(&'static str, usize)> {
    let rules = Rules::on(board.0, camp.map(|camp| camp.0)).map_err(Raise::raise)?;
    Ok((board.0.name(), rules.camp()))
}

pub struct BoardName(Board);

from_python!(BoardName, |value| {
    let name = value.extract::<&str>().unwrap_or_default().trim();
    let board = Board::ALL.iter().find(|board| board.name().eq_ignore_ascii_case(name));
    board.map(|&board| BoardName(board)).ok_or_else(|| {
        let known = Vec::from_iter(Board::ALL.iter().map(|board| board.name())).join(", ");
        SetupError::new_err(format!("board is one of {known}, not {}", brief(value)))
    })
});
