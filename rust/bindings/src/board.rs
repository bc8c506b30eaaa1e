//! The geometry behind `sternhalma.board`, and argument checks that the Python layer shares.

use pyo3::prelude::*;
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

#[pyfunction]
pub fn hole_number(hole: Arg) -> PyResult<usize> {
    Ok(convert::hole(hole)?.number())
}

#[pyfunction]
pub fn hole_distance(first: Arg, second: Arg) -> PyResult<u32> {
    Ok(convert::hole(first)?.distance(convert::hole(second)?))
}

#[pyfunction]
pub fn rotate_hole(hole: Arg, sixths: usize) -> PyResult<usize> {
    Ok(convert::hole(hole)?.rotated(sixths).number())
}

/// `value` as an `int`, or a `SetupError` that names the setting and its range.
#[pyfunction]
pub fn whole_number(name: &str, value: Arg, least: u64, most: u64) -> PyResult<u64> {
    convert::number(name, value, least..=most)
}
