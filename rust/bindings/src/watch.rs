//! Long work without the GIL, and with an ear for Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use sternhalma_core::Progress;

use crate::convert::Arg;
use crate::errors::{SetupError, shown};

const TICK: Duration = Duration::from_millis(50);

/// Runs `work` on a thread of its own. Python handles signals on its main thread only, so the
/// calling thread stays behind to check for them, and to tell `report` the parts done and planned.
///
/// If either raises, the work is stopped and its result dropped.
pub fn watched<T: Send>(
    py: Python<'_>,
    report: Option<Arg>,
    work: impl FnOnce(&Progress) -> T + Send,
) -> PyResult<T> {
    if let Some(report) = report.filter(|report| !report.is_callable()) {
        return Err(SetupError::new_err(format!(
            "progress must be a function, not {}",
            shown(report)
        )));
    }
    let progress = &Progress::default();
    let report = report.map(|report| report.clone().unbind());
    let tick = |py: Python<'_>| {
        py.check_signals()?;
        report.iter().try_for_each(|report| report.call1(py, progress.parts()).map(drop))
    };
    let result = py.detach(|| {
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _hung_up_on_return = running;
                work(progress)
            })?;
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                Python::try_attach(tick).unwrap_or(Ok(())).inspect_err(|_| progress.stop())?;
            }
            PyResult::Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })?;
    tick(py)?;
    Ok(result)
}

/// [`watched`] for work that `is_long`. Other work is not worth a thread, and runs in place.
pub fn watched_if<T: Send>(
    py: Python<'_>,
    is_long: bool,
    work: impl FnOnce(&Progress) -> T + Send,
) -> PyResult<T> {
    if is_long { watched(py, None, work) } else { Ok(work(&Progress::default())) }
}
