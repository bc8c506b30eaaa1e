//! The engine behind `sternhalma.Engine`.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyBool;
use sternhalma_core::{Position, Progress};
use sternhalma_engine::{Analysis, Engine, Limits};

use crate::convert::{self, Arg};
use crate::errors::{Raise, SetupError, shown};
use crate::moves::Interned;
use crate::position::PyPosition;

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
        is_stopped: Option<Py<PyAny>>,
        on_depth: Option<Py<PyAny>>,
    ) -> PyResult<Fields> {
        let limits = limits(depth, nodes, time, level, seed)?;
        let mut engine = self.lock()?;
        if level.is_some() {
            engine.clear();
        }
        let listeners = Listeners { is_stopped, on_depth };
        listeners.attend(py, &mut engine, &position.0, limits).map(fields)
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

fn limits(
    depth: Option<Arg>,
    nodes: Option<Arg>,
    time: Option<Arg>,
    level: Option<Arg>,
    seed: Option<Arg>,
) -> PyResult<Limits> {
    let number = |name, value: Option<Arg>, least, most| {
        value.map(|value| convert::number(name, value, least..=most)).transpose()
    };
    let mut limits = match number("level", level, 1, Limits::MAX_LEVEL.into())? {
        Some(level) => Limits::level(level as u32).map_err(Raise::raise)?,
        None => Limits::default(),
    };
    let depth = number("depth", depth, 1, Limits::MAX_DEPTH.into())?.map(|depth| depth as u32);
    limits.depth = limits.depth.into_iter().chain(depth).min();
    limits.nodes = limits.nodes.into_iter().chain(number("nodes", nodes, 1, u64::MAX)?).min();
    limits.time = time.map(seconds).transpose()?;
    if let Some(seed) = number("seed", seed, 0, u64::MAX)? {
        (limits.seed, limits.noise) = (seed, limits.noise.max(Limits::VARIETY));
    }
    Ok(limits)
}

fn seconds(value: Arg) -> PyResult<Duration> {
    let seconds = value.extract().ok().filter(|_| !value.is_instance_of::<PyBool>());
    seconds.and_then(|seconds| Limits::seconds(seconds).ok()).ok_or_else(|| {
        let value = shown(value);
        SetupError::new_err(format!("time must be seconds, over 0 and at most a year, not {value}"))
    })
}

fn fields(analysis: Analysis) -> Fields {
    let Analysis { best, score, depth, nodes, pv, win_in, .. } = analysis;
    (Interned(best), score, depth, nodes, pv.into_iter().map(Interned).collect(), win_in)
}

/// The Python callables that follow a search.
struct Listeners {
    is_stopped: Option<Py<PyAny>>,
    on_depth: Option<Py<PyAny>>,
}

impl Listeners {
    /// Searches on a thread of its own, so that the search never waits for the GIL. The calling
    /// thread stays behind for signals and listeners. If one of them raises, the search ends.
    fn attend(
        &self,
        py: Python<'_>,
        engine: &mut Engine,
        position: &Position,
        mut limits: Limits,
    ) -> PyResult<Analysis> {
        let (progress, called) = (&Progress::default(), Instant::now());
        let tick = Duration::from_millis(if self.is_stopped.is_some() { 3 } else { 50 });
        let is_reported = self.on_depth.is_some();
        self.notify(py, None, progress)?;
        py.detach(|| {
            thread::scope(|scope| {
                let (reports, inbox) = mpsc::channel();
                let worker = thread::Builder::new().spawn_scoped(scope, move || {
                    limits.time = limits.time.map(|time| time.saturating_sub(called.elapsed()));
                    engine.search(position, &limits, progress, move |analysis| {
                        // Nobody listens any more once a listener has raised.
                        let _ = is_reported && reports.send(analysis.clone()).is_ok();
                    })
                })?;
                loop {
                    let report = match inbox.recv_timeout(tick) {
                        Err(RecvTimeoutError::Disconnected) => break,
                        report => report.ok(),
                    };
                    let notified = Python::try_attach(|py| self.notify(py, report, progress));
                    notified.unwrap_or(Ok(())).inspect_err(|_| progress.stop())?;
                }
                let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                result.map_err(Raise::raise)
            })
        })
    }

    fn notify(
        &self,
        py: Python<'_>,
        report: Option<Analysis>,
        progress: &Progress,
    ) -> PyResult<()> {
        py.check_signals()?;
        if let Some((on_depth, analysis)) = self.on_depth.as_ref().zip(report) {
            on_depth.call1(py, (fields(analysis),))?;
        }
        if let Some(is_stopped) = &self.is_stopped
            && is_stopped.call0(py)?.is_truthy(py)?
        {
            progress.stop();
        }
        Ok(())
    }
}
