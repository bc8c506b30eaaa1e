//! The trees behind `sternhalma.TreeSearch`. The Python class checks the settings and the shapes.

use std::sync::{Mutex, MutexGuard};

use numpy::{
    PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArrayDyn, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use sternhalma_sim::tree_search::{Gumbel, Logits, Puct, Selection, TreeSearch};

use crate::arrays::{Array, Shaped, rows};
use crate::batch::NativeBatch;
use crate::errors::{Raise, SetupError};
use crate::watch::detached;

/// A round with fewer leaves is too short to need a check for Ctrl-C.
const MANY_LEAVES: usize = 50_000;

type Found<'py> = (
    Array<'py, i64>,
    Shaped<'py, f32>,
    Array<'py, i64>,
    Array<'py, i64>,
    Array<'py, f32>,
    Array<'py, i32>,
);

#[pyclass(module = "sternhalma._native", frozen)]
pub struct NativeTreeSearch {
    search: Mutex<TreeSearch>,
    batch: Py<NativeBatch>,
}

impl NativeTreeSearch {
    fn with(batch: Py<NativeBatch>, selection: Selection, seed: u64) -> PyResult<Self> {
        let search = TreeSearch::new(&*batch.get().lock()?, selection, seed);
        Ok(NativeTreeSearch { search: Mutex::new(search.map_err(Raise::raise)?), batch })
    }

    fn lock(&self) -> PyResult<MutexGuard<'_, TreeSearch>> {
        let busy = "this TreeSearch is in use by another thread; give each thread its own";
        self.search.try_lock().map_err(|_| SetupError::new_err(busy))
    }
}

#[pymethods]
impl NativeTreeSearch {
    #[staticmethod]
    fn puct(
        batch: Py<NativeBatch>,
        seed: u64,
        noise: f64,
        c_puct: f64,
        alpha: f64,
        temperature: f64,
    ) -> PyResult<Self> {
        Self::with(batch, Selection::Puct(Puct { c_puct, noise, alpha, temperature }), seed)
    }

    #[staticmethod]
    fn gumbel(
        batch: Py<NativeBatch>,
        seed: u64,
        noise: f64,
        considered: Option<usize>,
        c_visit: f64,
        c_scale: f64,
    ) -> PyResult<Self> {
        Self::with(batch, Selection::Gumbel(Gumbel { considered, noise, c_visit, c_scale }), seed)
    }

    fn begin(&self, simulations: u32, is_elastic: bool) -> PyResult<()> {
        self.lock()?
            .begin(&*self.batch.get().lock()?, simulations, is_elastic)
            .map_err(Raise::raise)
    }

    fn is_searching(&self) -> PyResult<bool> {
        Ok(self.lock()?.is_searching(&*self.batch.get().lock()?))
    }

    fn is_done(&self) -> PyResult<bool> {
        Ok(self.lock()?.is_done())
    }

    fn waiting(&self) -> PyResult<usize> {
        Ok(self.lock()?.waiting())
    }

    fn rows(&self) -> PyResult<usize> {
        Ok(self.lock()?.rows())
    }

    fn select(
        &self,
        py: Python<'_>,
        per_tree: u32,
        is_capped: bool,
        least: usize,
    ) -> PyResult<NativeBatch> {
        let search = &mut *self.lock()?;
        let is_long = search.may_be_slow() || search.size() * per_tree as usize >= MANY_LEAVES;
        let leaves =
            detached(py, is_long, |progress| search.select(per_tree, is_capped, least, progress))?;
        Ok(leaves.map_err(Raise::raise)?.into())
    }

    fn backup(
        &self,
        logits: Option<PyReadonlyArrayDyn<f32>>,
        values: PyReadonlyArray2<f64>,
    ) -> PyResult<()> {
        let logits = match &logits {
            None => Logits::Uniform,
            Some(flat) if flat.ndim() == 1 => Logits::Flat(flat.as_slice()?),
            Some(dense) => Logits::Dense(dense.as_slice()?),
        };
        let (py, values, search) = (values.py(), values.as_slice()?, &mut *self.lock()?);
        let is_long = values.len() >= MANY_LEAVES;
        detached(py, is_long, |progress| search.backup(logits, values, progress))?
            .map_err(Raise::raise)
    }

    fn decide<'py>(&self, py: Python<'py>) -> PyResult<Found<'py>> {
        let (search, players) = (&mut *self.lock()?, self.batch.get().lock()?.seats().count());
        let found = py.detach(|| search.decide()).map_err(Raise::raise)?;
        Ok((
            PyArray1::from_vec(py, found.actions),
            rows(py, found.values, &[players])?,
            PyArray1::from_vec(py, found.offsets),
            PyArray1::from_vec(py, found.legal),
            PyArray1::from_vec(py, found.policy),
            PyArray1::from_vec(py, found.visits),
        ))
    }

    fn advance(&self, actions: PyReadonlyArray1<i64>) -> PyResult<()> {
        let (py, actions, search) = (actions.py(), actions.as_slice()?, &mut *self.lock()?);
        py.detach(|| search.advance(actions));
        Ok(())
    }
}
