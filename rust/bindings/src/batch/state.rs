//! Making a batch, and saving and restoring its games.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use sternhalma_core::{AtLimit, Position, Progress, SetupError as CoreError};
use sternhalma_sim::memory::{is_free, with_room};
use sternhalma_sim::{Batch, MAX_PLIES};

use super::{ARRAYS, HUGE, NativeBatch, has_long_openings, run_batch};
use crate::convert::from_python;
use crate::errors::{Raise, SetupError};
use crate::position::PyPosition;
use crate::settings::{PyAtLimit, Threads};
use crate::watch::{watched, watched_if};

/// The dictionary of a batch's settings.
pub struct Settings {
    seed: u64,
    max_plies: u32,
    at_limit: AtLimit,
    threads: usize,
    autoreset: bool,
}

from_python!(Settings, |given| {
    let at_limit: Option<PyAtLimit> = given.call_method1("get", ("at_limit",))?.extract()?;
    Ok(Settings {
        seed: given.get_item("seed")?.extract()?,
        max_plies: given.get_item("max_plies")?.extract::<Option<_>>()?.unwrap_or(MAX_PLIES),
        at_limit: at_limit.map(|at_limit| at_limit.0).unwrap_or_default(),
        threads: Threads::or_every_core(given.get_item("threads")?.extract()?),
        autoreset: given.get_item("autoreset")?.extract()?,
    })
});

impl Settings {
    fn applied(self, mut batch: Batch) -> Batch {
        (batch.max_plies, batch.at_limit) = (self.max_plies, self.at_limit);
        (batch.seed, batch.threads, batch.autoreset) = (self.seed, self.threads, self.autoreset);
        batch
    }
}

/// With `opening_plies`, the positions are a book. Otherwise there is one for all games, or one
/// for each.
#[pyfunction]
pub fn batch_from_positions(
    size: usize,
    positions: &Bound<'_, PyList>,
    opening_plies: Option<u32>,
    settings: Settings,
) -> PyResult<NativeBatch> {
    let mut starts = with_room(positions.len(), ARRAYS).map_err(Raise::raise)?;
    for start in positions {
        starts.push(start.cast::<PyPosition>()?.get().0);
    }
    let is_long = size.max(starts.len()) > HUGE
        || has_long_openings(size, opening_plies)
        || starts.iter().any(|start| start.rules().may_be_slow());
    let build = |progress: &Progress| {
        let Some(plies) = opening_plies else {
            return Ok(settings.applied(Batch::new(size, &starts, progress)?));
        };
        let mut batch = settings.applied(Batch::from_book(size, &starts, plies, progress)?);
        if batch.opening_plies().is_some() {
            batch.reset(|_| true, progress);
        }
        Ok(batch)
    };
    Ok(watched_if(positions.py(), is_long, build)?.map_err(CoreError::raise)?.into())
}

/// The arrays are flat, and have a row for each game. `places` may be empty.
#[pyfunction]
pub fn batch_from_observations(
    like: &Bound<'_, PyPosition>,
    observations: PyReadonlyArray1<u8>,
    turns: PyReadonlyArray1<i64>,
    places: PyReadonlyArray1<i8>,
    settings: Settings,
) -> PyResult<NativeBatch> {
    let (py, like) = (like.py(), &like.get().0);
    let (planes, turns, places) = (observations.as_slice()?, turns.as_slice()?, places.as_slice()?);
    let build = |progress: &_| Batch::from_observations(like, planes, turns, places, progress);
    let batch = if like.rules().may_be_slow() {
        watched(py, None, build)
    } else {
        run_batch(py, turns.len(), build)
    };
    Ok(settings.applied(batch?.map_err(Raise::raise)?).into())
}

/// All that a batch holds but its settings. A game is its position, its plies, and whether its end
/// was reported.
#[pyfunction]
pub fn save_batch<'py>(py: Python<'py>, batch: &NativeBatch) -> PyResult<Bound<'py, PyDict>> {
    let (batch, state) = (batch.lock()?, PyDict::new(py));
    let finished = batch.finished().map_err(Raise::raise)?;
    // PyO3 panics where it cannot make a tuple, so first check that all objects fit.
    let objects = 2 * (batch.size() + finished.size()) + batch.starts().len();
    if !is_free(objects * size_of::<PyPosition>()) {
        return Err(SetupError::new_err("there is not enough memory for a copy of this batch"));
    }
    let starts = PyList::empty(py);
    // A batch without games may have no start either, and needs one to show its rules.
    for &start in batch.starts().chain((batch.starts().len() == 0).then(|| batch.like())) {
        starts.append(PyPosition(start))?;
    }
    state.set_item("starts", starts)?;
    for (key, batch) in [("games", &*batch), ("finished", &finished)] {
        let games = PyList::empty(py);
        for (position, plies, is_reported) in batch.games() {
            py.check_signals()?;
            games.append((PyPosition(position), plies, is_reported))?;
        }
        state.set_item(key, games)?;
    }
    state.set_item("draws", batch.draws)?;
    state.set_item("splits", batch.splits)?;
    state.set_item("restarts", batch.restarts)?;
    state.set_item("opening_plies", batch.opening_plies())?;
    Ok(state)
}

/// Puts back the games and the counts of `save_batch`, of which any but `games` may be missing.
/// After an error, the batch must be dropped.
#[pyfunction]
pub fn restore_batch(batch: &NativeBatch, state: &Bound<'_, PyDict>) -> PyResult<()> {
    let (games, finished) = (saved_games(state, "games")?, saved_games(state, "finished")?);
    let count = |key| state.get_item(key)?.map_or(Ok(0), |count| count.extract());
    let batch = &mut *batch.lock()?;
    (batch.draws, batch.splits, batch.restarts) =
        (count("draws")?, count("splits")?, count("restarts")?);
    let is_long = games.len() > HUGE || batch.rules().may_be_slow();
    watched_if(state.py(), is_long, |progress| batch.restore(&games, &finished, progress))?
        .map_err(Raise::raise)
}

fn saved_games(state: &Bound<'_, PyDict>, key: &str) -> PyResult<Vec<(Position, u32, bool)>> {
    let Some(saved) = state.get_item(key)? else { return Ok(Vec::new()) };
    let mut games = with_room(saved.len()?, ARRAYS).map_err(Raise::raise)?;
    for game in saved.cast::<PyList>()? {
        let (position, plies, is_reported): (Bound<'_, PyPosition>, _, _) = game.extract()?;
        games.push((position.get().0, plies, is_reported));
    }
    Ok(games)
}
