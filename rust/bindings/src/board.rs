//! The geometry behind `sternhalma.board`, and argument checks that the Python layer shares.

use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use sternhalma_core::{Board, Hole, MAX_PIECES_ANY_CAMP, Rules};

use crate::convert::{self, Arg};
use crate::errors::{Raise, SetupError, brief};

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
pub fn number(hole: Arg) -> PyResult<usize> {
    Ok(convert::hole(hole)?.number())
}

/// The fewest steps between two holes on an empty board.
#[pyfunction]
pub fn distance(first: Arg, second: Arg) -> PyResult<u32> {
    Ok(convert::hole(first)?.distance(convert::hole(second)?))
}

/// Where the hole lands when the board turns clockwise by `sixths` of a circle.
#[pyfunction]
#[pyo3(signature = (hole, sixths = 1))]
pub fn rotate(hole: Arg, sixths: i128) -> PyResult<usize> {
    Ok(convert::hole(hole)?.rotated(sixths.rem_euclid(6) as usize).number())
}

/// The holes of the board that `rules` choose, sorted.
#[pyfunction]
#[pyo3(signature = (rules = None))]
pub fn holes<'py>(py: Python<'py>, rules: Option<Arg>) -> PyResult<Bound<'py, PyTuple>> {
    convert::set_to_python(py, convert::rules(rules)?.holes())
}

/// The holes where the colour starts, sorted. A diamond has them only for red and blue.
#[pyfunction]
#[pyo3(signature = (color, rules = None))]
pub fn home<'py>(color: Arg<'_, 'py>, rules: Option<Arg>) -> PyResult<Bound<'py, PyTuple>> {
    convert::set_to_python(color.py(), convert::rules(rules)?.home(convert::color(color)?))
}

/// The holes that the colour has to fill, sorted. A diamond has them only for red and blue.
#[pyfunction]
#[pyo3(signature = (color, rules = None))]
pub fn target<'py>(color: Arg<'_, 'py>, rules: Option<Arg>) -> PyResult<Bound<'py, PyTuple>> {
    convert::set_to_python(color.py(), convert::rules(rules)?.target(convert::color(color)?))
}

/// A set of rules as its words in their one spelling, its board and its camp.
#[pyfunction]
pub fn read_rules(text: &Bound<'_, PyString>) -> PyResult<(String, &'static str, usize)> {
    let rules = convert::rules(Some(text))?;
    Ok((rules.to_string(), rules.board().name(), rules.camp()))
}

/// A checked `board=` and `camp=`, with the board's default for no camp.
#[pyfunction]
pub fn read_layout(board: Arg, camp: Option<Arg>) -> PyResult<(&'static str, usize)> {
    let name = board.extract::<&str>().unwrap_or_default().trim();
    let Some(&named) = Board::ALL.iter().find(|each| each.name().eq_ignore_ascii_case(name)) else {
        let known = Vec::from_iter(Board::ALL.iter().map(|each| each.name())).join(", ");
        return Err(SetupError::new_err(format!("board is one of {known}, not {}", brief(board))));
    };
    let most = MAX_PIECES_ANY_CAMP as u64;
    let camp = camp.map(|camp| convert::number("camp", camp, 1..=most)).transpose()?;
    let rules = Rules::on(named, camp.map(|camp| camp as usize)).map_err(Raise::raise)?;
    Ok((named.name(), rules.camp()))
}

/// `value` as an `int`, or a `SetupError` that names the setting and its range.
#[pyfunction]
pub fn whole_number(name: &str, value: Arg, least: u64, most: u64) -> PyResult<u64> {
    convert::number(name, value, least..=most)
}
