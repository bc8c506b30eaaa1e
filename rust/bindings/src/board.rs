//! The geometry behind `sternhalma.board`, and argument checks that the Python layer shares.

use pyo3::prelude::*;
use pyo3::types::PyString;
use sternhalma_core::Hole;

use crate::convert::{self, Arg};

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

/// The words of a set of rules, in their one spelling and order.
#[pyfunction]
pub fn rule_words(text: &Bound<'_, PyString>) -> PyResult<String> {
    Ok(convert::rules(Some(text))?.to_string())
}

/// `value` as an `int`, or a `SetupError` that names the setting and its range.
#[pyfunction]
pub fn whole_number(name: &str, value: Arg, least: u64, most: u64) -> PyResult<u64> {
    convert::number(name, value, least..=most)
}
