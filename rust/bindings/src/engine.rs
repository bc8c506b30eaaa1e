//! The engine behind `sternhalma.Engine`.

use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use sternhalma_core::Progress;
use sternhalma_engine::{Analysis, Engine, Limits};

use crate::errors::{Raise, SetupError};
use crate::moves::{Interned, PyMove};
use crate::network::NativeNetwork;
use crate::position::PyPosition;
use crate::settings::{
    Depth, EngineHashMb, Level, Lines, Nodes, OnDepth, SearchSeed, Seconds, Threads,
};
use crate::watch::{TICK, supervised};

/// How often a search checks its `stop`.
const STOP_TICK: Duration = Duration::from_millis(3);

/// The move, score, depth, nodes, line and `win_in`.
type Fields = (Interned, i32, u32, u64, Vec<Interned>, Option<i32>);

#[pyclass(module = "sternhalma._native", frozen)]
pub struct NativeEngine(Mutex<Engine>);

#[pymethods]
impl NativeEngine {
    #[new]
    fn new(
        py: Python<'_>,
        hash_mb: EngineHashMb,
        threads: Option<Threads>,
        network: Option<&NativeNetwork>,
    ) -> PyResult<Self> {
        let threads = Threads::or_every_core(threads);
        let engine = py.detach(|| Engine::new(hash_mb.0, threads)).map_err(Raise::raise)?;
        let engine = engine.with_network(network.map(|network| network.0.clone()));
        Ok(NativeEngine(Mutex::new(engine)))
    }

    fn clear(&self) -> PyResult<()> {
        self.lock()?.clear();
        Ok(())
    }

    #[allow(clippy::too_many_arguments)]
    fn search(
        &self,
        py: Python<'_>,
        position: &PyPosition,
        plies_left: Option<usize>,
        depth: Option<Depth>,
        nodes: Option<Nodes>,
        time: Option<Seconds>,
        level: Option<Level>,
        seed: Option<SearchSeed>,
        only: Vec<PyRef<'_, PyMove>>,
        lines: Lines,
        is_stopped: Option<Py<PyAny>>,
        on_depth: Option<OnDepth>,
    ) -> PyResult<Vec<Fields>> {
        let (mut limits, called) = (limits(depth, nodes, time, level, seed)?, Instant::now());
        limits.plies_left = plies_left;
        limits.only = only.iter().map(|chosen| chosen.0).collect();
        let (engine, progress) = (&mut *self.lock()?, &Progress::default());
        let on_message = |py: Python<'_>, analysis: Option<Vec<Analysis>>| {
            if let Some((on_depth, analysis)) = on_depth.as_ref().zip(analysis) {
                on_depth.0.call1(py, (fields(analysis),))?;
            }
            if let Some(is_stopped) = &is_stopped
                && is_stopped.call0(py)?.is_truthy(py)?
            {
                progress.stop();
            }
            Ok(())
        };
        on_message(py, None)?;
        let tick = if is_stopped.is_some() { STOP_TICK } else { TICK };
        let analysis = supervised(py, progress, tick, on_message, |reports| {
            limits.time = limits.time.map(|time| time.saturating_sub(called.elapsed()));
            engine.analyze(&position.0, &limits, lines.0, progress, |analysis| {
                // Sending fails once a callback has raised, and then the search is stopping.
                let _ = on_depth.is_some() && reports.send(analysis.to_vec()).is_ok();
            })
        })?;
        analysis.map(fields).map_err(Raise::raise)
    }
}

impl NativeEngine {
    fn lock(&self) -> PyResult<MutexGuard<'_, Engine>> {
        match self.0.try_lock() {
            Ok(engine) => Ok(engine),
            Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => Err(SetupError::new_err(
                "this engine is busy with a search; use one Engine for each search that runs at \
                 the same time",
            )),
        }
    }
}

pub fn limits(
    depth: Option<Depth>,
    nodes: Option<Nodes>,
    time: Option<Seconds>,
    level: Option<Level>,
    seed: Option<SearchSeed>,
) -> PyResult<Limits> {
    let limits = level.map(|level| Limits::level(level.0)).transpose().map_err(Raise::raise)?;
    let (depth, nodes) = (depth.map(|depth| depth.0), nodes.map(|nodes| nodes.0));
    let mut limits = limits.unwrap_or_default().capped(depth, nodes);
    limits.time = time.map(|time| time.0);
    Ok(seed.into_iter().fold(limits, |limits, seed| limits.seeded(seed.0)))
}

fn fields(lines: Vec<Analysis>) -> Vec<Fields> {
    let convert = |Analysis { best, score, depth, nodes, pv, win_in, .. }| {
        (Interned(best), score, depth, nodes, pv.into_iter().map(Interned).collect(), win_in)
    };
    lines.into_iter().map(convert).collect()
}
