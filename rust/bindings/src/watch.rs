//! Long work that releases the GIL, and that Ctrl-C stops.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use sternhalma_core::{Progress, Rules};
use sternhalma_sim::memory::is_free;

use crate::errors::SetupError;
use crate::settings::OnProgress;

/// How often to check for signals.
pub const TICK: Duration = Duration::from_millis(50);
/// A thread and the working memory of an engine, whose allocations abort if they fail.
const WORKING_BYTES: usize = 48 << 20;

/// Runs `work` on a thread of its own, so that it never waits for the GIL. Python handles signals
/// on its main thread only, so the calling thread stays behind to check for them. It also calls
/// `on_message` with each message that the work sends, and with `None` after a silent `tick`.
///
/// If either raises, the work is stopped and its result dropped.
pub fn supervised<T: Send, M: Send>(
    py: Python<'_>,
    progress: &Progress,
    tick: Duration,
    on_message: impl Fn(Python<'_>, Option<M>) -> PyResult<()> + Sync,
    work: impl FnOnce(Sender<M>) -> T + Send,
) -> PyResult<T> {
    if !is_free(WORKING_BYTES) {
        return Err(SetupError::new_err("there is not enough memory to begin: it needs 51 MB"));
    }
    py.detach(|| {
        thread::scope(|scope| {
            let (sender, inbox) = mpsc::channel();
            let worker = thread::Builder::new().spawn_scoped(scope, move || work(sender))?;
            loop {
                let message = match inbox.recv_timeout(tick) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    message => message.ok(),
                };
                let result = Python::try_attach(|py| {
                    py.check_signals()?;
                    on_message(py, message)
                });
                result.unwrap_or(Ok(())).inspect_err(|_| progress.stop())?;
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}

/// [`supervised`] work that tells `report` the parts done and planned, now and then and at its end.
pub fn watched<T: Send>(
    py: Python<'_>,
    report: Option<OnProgress>,
    work: impl FnOnce(&Progress) -> T + Send,
) -> PyResult<T> {
    let progress = &Progress::default();
    let on_tick = |py: Python<'_>, _: Option<()>| {
        report.iter().try_for_each(|report| report.0.call1(py, progress.parts()).map(drop))
    };
    // The sender is dropped when the work returns, which ends the wait.
    let result = supervised(py, progress, TICK, on_tick, |_sender| work(progress))?;
    py.check_signals()?;
    on_tick(py, None)?;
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

/// [`watched_if`], where short work releases the GIL too.
pub fn detached<T: Send>(
    py: Python<'_>,
    is_long: bool,
    work: impl FnOnce(&Progress) -> T + Send,
) -> PyResult<T> {
    if is_long { watched(py, None, work) } else { Ok(py.detach(|| work(&Progress::default()))) }
}

/// Runs `work` on one position, and releases the GIL only if its `rules` can make that slow.
pub fn detached_if_slow<T: Send>(
    py: Python<'_>,
    rules: Rules,
    work: impl FnOnce() -> T + Send,
) -> T {
    if rules.may_be_slow() { py.detach(work) } else { work() }
}
