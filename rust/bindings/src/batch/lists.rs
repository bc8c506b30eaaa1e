//! The legal moves of a batch as lists.
//!
//! NumPy makes the large arrays, since it asks for huge pages. Several lists share one array,
//! which the allocator then keeps for the next call. Fresh pages would cost more than the listing.

use numpy::PyArray1;
use pyo3::prelude::*;
use sternhalma_sim::MAX_WIDTH;

use super::{NativeBatch, run_batch};
use crate::arrays::{Array, Shaped, filled};
use crate::errors::{Raise, SetupError};
use crate::settings::whole_number;

/// The offsets, and the actions as one row. `with_holes` adds the origins and the destinations.
#[pyfunction]
pub fn listed_moves<'py>(
    py: Python<'py>,
    batch: &NativeBatch,
    with_holes: bool,
) -> PyResult<(Array<'py, i64>, Shaped<'py, i64>)> {
    let batch = &*batch.lock()?;
    let offsets = batch.move_offsets().map_err(Raise::raise)?;
    let total = offsets[batch.size()] as usize;
    let lists = filled(py, None, &[if with_holes { 3 } else { 1 }, total], |lists| {
        let (actions, holes) = lists.split_at_mut(total);
        let holes = with_holes.then(|| holes.split_at_mut(total).into());
        run_batch(py, batch.size(), |progress| {
            batch.list_moves(|game| offsets[game] as usize, actions, holes, progress)
        })
    })?;
    Ok((PyArray1::from_vec(py, offsets), lists))
}

/// The mask, and the actions, origins and destinations as one array, in rows of this `width`.
#[pyfunction]
pub fn padded_moves<'py>(
    py: Python<'py>,
    batch: &NativeBatch,
    width: &Bound<'_, PyAny>,
) -> PyResult<(Shaped<'py, bool>, Shaped<'py, i32>)> {
    let width = whole_number("width", width, 1, MAX_WIDTH as u64)? as usize;
    let batch = &*batch.lock()?;
    let (size, offsets) = (batch.size(), batch.move_offsets().map_err(Raise::raise)?);
    let counts = || offsets.windows(2).map(|bounds| (bounds[1] - bounds[0]) as usize);
    if let Some(most) = counts().max().filter(|&most| most > width) {
        let game = counts().take_while(|&count| count < most).count();
        return Err(SetupError::new_err(format!(
            "width is {width}, but these games need width={most} for the moves of game {game}"
        )));
    }
    let lists = filled(py, None, &[3, size, width], |lists| {
        let (actions, holes) = lists.split_at_mut(size * width);
        let holes = Some(holes.split_at_mut(size * width).into());
        run_batch(py, size, |progress| {
            batch.list_moves(|game| game * width, actions, holes, progress)
        })
    })?;
    let mask = filled(py, None, &[size, width], |mask| {
        let flags = Vec::from_iter((0..2 * width).map(|place| place < width));
        for (row, count) in mask.chunks_exact_mut(width).zip(counts()) {
            row.copy_from_slice(&flags[width - count..][..width]);
        }
        Ok(())
    })?;
    Ok((mask, lists))
}
