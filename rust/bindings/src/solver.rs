//! The solver behind `sternhalma.Solution`, which keeps the table.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use sternhalma_engine::{Solver, Totals};

use crate::arrays::Array;
use crate::batch::NativeBatch;
use crate::convert::PyRules;
use crate::errors::Raise;
use crate::moves::Interned;
use crate::position::PositionArg;
use crate::settings::{OnProgress, Threads};
use crate::watch::watched;

type Table<'py> = PyReadonlyArray1<'py, u8>;

#[pyclass(module = "sternhalma._native", frozen)]
pub struct NativeSolver(Solver);

#[pymethods]
impl NativeSolver {
    #[new]
    fn new(rules: PyRules) -> PyResult<Self> {
        Solver::new(rules.0).map(Self).map_err(Raise::raise)
    }

    #[getter]
    fn table_size(&self) -> usize {
        self.0.table_size()
    }

    fn solve<'py>(
        &self,
        py: Python<'py>,
        threads: Option<Threads>,
        progress: Option<OnProgress>,
    ) -> PyResult<Array<'py, u8>> {
        let threads = Threads::or_every_core(threads);
        let table = watched(py, progress, |progress| self.0.solve(threads, progress))?;
        Ok(PyArray1::from_vec(py, table.map_err(Raise::raise)?))
    }

    fn totals(&self, table: Table) -> PyResult<(u64, u64, u64, u8)> {
        let bytes = table.as_slice()?;
        let Totals { positions, wins, losses, longest } =
            table.py().detach(|| self.0.totals(bytes));
        Ok((positions, wins, losses, longest))
    }

    fn win_in(&self, table: Table, position: PositionArg) -> PyResult<Option<i32>> {
        self.0.win_in(table.as_slice()?, &position.0).map_err(Raise::raise)
    }

    fn best_moves(&self, table: Table, position: PositionArg) -> PyResult<Vec<Interned>> {
        let moves = self.0.best_moves(table.as_slice()?, &position.0);
        Ok(moves.map_err(Raise::raise)?.into_iter().map(Interned).collect())
    }

    fn actions<'py>(&self, table: Table<'py>, batch: &NativeBatch) -> PyResult<Array<'py, i64>> {
        let (py, table, batch) = (table.py(), table.as_slice()?, &*batch.lock()?);
        let actions = py.detach(|| batch.actions_of(|position| self.0.choose(table, position)));
        Ok(PyArray1::from_vec(py, actions.map_err(Raise::raise)?))
    }
}
