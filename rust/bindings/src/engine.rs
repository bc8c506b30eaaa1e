//! The engine behind `sternhalma.Engine`.

use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyBool;
use sternhalma_core::Progress;
use sternhalma_engine::{Analysis, Engine, Limits};

use crate::convert::{self, Arg};
use crate::errors::{Raise, SetupError, brief};
use crate::moves::{Interned, PyMove};
use crate::position::PyPosition;
use crate::watch::{TICK, supervised};

/// How often a search looks at its `stop`.
const STOP_TICK: Duration = Duration::from_millis(3);

/// The move, score, depth, nodes, line and `win_in`.
type Fields = (Interned, i32, u32, u64, Vec<Interned>, Option<i32>);

#[pyclass(module = "sternhalma._native", frozen)]
pub struct NativeEngine(Mutex<Engine>);

#[pymethods]
impl NativeEngine {
    #[new]
    fn new(py: Python<'_>, hash_mb: Arg, threads: Arg) -> PyResult<Self> {
        let hash_mb = convert::number("hash_mb", hash_mb, 1..=Engine::MAX_HASH_MB as u64)?;
        let threads = convert::threads(Some(threads).filter(|threads| !threads.is_none()))?;
        let engine = py.detach(|| Engine::new(hash_mb as usize, threads)).map_err(Raise::raise)?;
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
        depth: Option<Arg>,
        nodes: Option<Arg>,
        time: Option<Arg>,
        level: Option<Arg>,
        seed: Option<Arg>,
        only: Vec<PyRef<'_, PyMove>>,
        lines: Arg,
        is_stopped: Option<Py<PyAny>>,
        on_depth: Option<Arg>,
    ) -> PyResult<Vec<Fields>> {
        let (mut limits, called) = (limits(depth, nodes, time, level, seed)?, Instant::now());
        limits.only = only.iter().map(|chosen| chosen.0).collect();
        let lines = convert::number("lines", lines, 1..=u32::MAX.into())? as usize;
        let on_depth = convert::callback("on_depth", on_depth)?;
        let (engine, progress) = (&mut *self.lock()?, &Progress::default());
        let listen = |py: Python<'_>, analysis: Option<Vec<Analysis>>| {
            if let Some((on_depth, analysis)) = on_depth.as_ref().zip(analysis) {
                on_depth.call1(py, (fields(analysis),))?;
            }
            if let Some(is_stopped) = &is_stopped
                && is_stopped.call0(py)?.is_truthy(py)?
            {
                progress.stop();
            }
            Ok(())
        };
        listen(py, None)?;
        let tick = if is_stopped.is_some() { STOP_TICK } else { TICK };
        let analysis = supervised(py, progress, tick, listen, |reports| {
            limits.time = limits.time.map(|time| time.saturating_sub(called.elapsed()));
            engine.analyze(&position.0, &limits, lines, progress, |analysis| {
                // Nobody listens any more once a listener has raised.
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
    depth: Option<Arg>,
    nodes: Option<Arg>,
    time: Option<Arg>,
    level: Option<Arg>,
    seed: Option<Arg>,
) -> PyResult<Limits> {
    let number = |name, value: Option<Arg>, least, most| {
        value.map(|value| convert::number(name, value, least..=most)).transpose()
    };
    let limits = match number("level", level, 1, Limits::MAX_LEVEL.into())? {
        Some(level) => Limits::level(level as u32).map_err(Raise::raise)?,
        None => Limits::default(),
    };
    let depth = number("depth", depth, 1, Limits::MAX_DEPTH.into())?.map(|depth| depth as u32);
    let mut limits = limits.capped(depth, number("nodes", nodes, 1, u64::MAX)?);
    limits.time = time.map(seconds).transpose()?;
    Ok(number("seed", seed, 0, u64::MAX)?.into_iter().fold(limits, Limits::seeded))
}

fn seconds(value: Arg) -> PyResult<Duration> {
    let seconds = value.extract().ok().filter(|_| !value.is_instance_of::<PyBool>());
    seconds.and_then(|seconds| Limits::seconds(seconds).ok()).ok_or_else(|| {
        let value = brief(value);
        SetupError::new_err(format!("time must be seconds, over 0 and at most a year, not {value}"))
    })
}

fn fields(lines: Vec<Analysis>) -> Vec<Fields> {
    let convert = |Analysis { best, score, depth, nodes, pv, win_in, .. }| {
        (Interned(best), score, depth, nodes, pv.into_iter().map(Interned).collect(), win_in)
    };
    lines.into_iter().map(convert).collect()
}
