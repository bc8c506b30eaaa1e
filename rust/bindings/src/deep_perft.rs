//! The split and the parts behind `sternhalma.perft.count`.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use sternhalma_core::Split;

use crate::errors::Raise;
use crate::position::PyPosition;
use crate::settings::OnProgress;
use crate::watch::watched;

#[pyclass(module = "sternhalma._native", frozen)]
pub struct NativeSplit(Split);

#[pymethods]
impl NativeSplit {
    #[new]
    fn new(py: Python<'_>, root: &PyPosition, depth: u32, ply: Option<u32>) -> PyResult<Self> {
        let split = watched(py, None, |progress| Split::new(&root.0, depth, ply, progress))?;
        split.map(Self).map_err(Raise::raise)
    }

    #[getter]
    fn ply(&self) -> u32 {
        self.0.ply
    }

    #[getter]
    fn positions(&self) -> usize {
        self.0.positions
    }

    fn part<'py>(&self, py: Python<'py>, index: u32, parts: u32) -> PyResult<Bound<'py, PyBytes>> {
        let part = py.detach(|| self.0.part(index, parts)).map_err(Raise::raise)?;
        // Unlike `PyBytes::new`, this raises `MemoryError` for a size that does not fit.
        PyBytes::new_with(py, part.len(), |bytes| {
            bytes.copy_from_slice(&part);
            Ok(())
        })
    }

    #[staticmethod]
    fn count(
        py: Python<'_>,
        root: &PyPosition,
        depth: u32,
        ply: u32,
        part: &[u8],
        hash_mb: usize,
        progress: Option<OnProgress>,
    ) -> PyResult<u128> {
        watched(py, progress, |progress| {
            Split::count(&root.0, depth, ply, part, hash_mb, progress)
        })?
        .map_err(Raise::raise)
    }
}
