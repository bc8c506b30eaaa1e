//! The games behind `sternhalma.Batch`. The Python class checks and shapes the arrays.

use std::sync::{Mutex, MutexGuard};

use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyList;
use sternhalma_core::{self as core, AtLimit, HOLES, Progress};
use sternhalma_engine::{Agent, Seed};
use sternhalma_sim::encoding::action_count;
use sternhalma_sim::memory::{collected, is_free, repeated, with_room};
use sternhalma_sim::{Batch, MAX_PLIES};

use crate::arrays::{Array, Shaped, filled, rows};
use crate::convert::from_python;
use crate::engine::limits;
use crate::errors::{Raise, SetupError};
use crate::network::{NativeNetwork, PyAgent};
use crate::position::PyPosition;
use crate::settings::{Depth, Nodes, PyAtLimit, Threads};
use crate::watch::{detached, watched, watched_if};

/// Smaller batches keep the GIL, which can take longer to get back than their work takes.
const LARGE: usize = 256;
/// The work on larger batches is long enough to watch for Ctrl-C.
const HUGE: usize = 100_000;
/// What the error names if the memory runs out.
const ARRAYS: &str = "the arrays of this batch";

#[pyclass(module = "sternhalma._native", frozen)]
pub struct NativeBatch(Mutex<Batch>);

type Step<'py> = (Shaped<'py, f32>, Array<'py, bool>, Array<'py, bool>, Shaped<'py, u8>);

/// The dictionary of a batch's settings.
struct Settings {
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

impl From<Batch> for NativeBatch {
    fn from(batch: Batch) -> NativeBatch {
        NativeBatch(Mutex::new(batch))
    }
}

impl NativeBatch {
    pub fn lock(&self) -> PyResult<MutexGuard<'_, Batch>> {
        let busy = "this Batch is in use by another thread; give each thread its own";
        self.0.try_lock().map_err(|_| SetupError::new_err(busy))
    }
}

/// Runs `work` on `size` games. A large batch releases the GIL, and a huge one also stops on Ctrl-C.
fn run_batch<T: Send>(
    py: Python<'_>,
    size: usize,
    work: impl FnOnce(&Progress) -> T + Send,
) -> PyResult<T> {
    if size >= LARGE { detached(py, size > HUGE, work) } else { Ok(work(&Progress::default())) }
}

/// An array with an item for each game.
fn per_game<'py, T: Element>(
    py: Python<'py>,
    items: impl ExactSizeIterator<Item = T>,
) -> PyResult<Array<'py, T>> {
    Ok(PyArray1::from_vec(py, collected(items, ARRAYS).map_err(Raise::raise)?))
}

/// The actions that `sample` writes. A game that it skips gets -1.
fn sampled<'py>(
    py: Python<'py>,
    agents: &[Agent],
    size: usize,
    sample: impl FnOnce(&mut [i64], &Progress) -> Result<(), core::SetupError> + Send,
) -> PyResult<Array<'py, i64>> {
    let mut actions = repeated(-1, size, ARRAYS).map_err(Raise::raise)?;
    if agents.iter().any(|agent| agent.is_slow()) {
        watched(py, None, |progress| sample(&mut actions, progress))?
    } else {
        run_batch(py, size, |progress| sample(&mut actions, progress))?
    }
    .map_err(Raise::raise)?;
    Ok(PyArray1::from_vec(py, actions))
}

/// Whether a game is flagged. Without flags, all are.
fn selection<'a>(
    flags: &'a Option<PyReadonlyArray1<u8>>,
) -> PyResult<impl Fn(usize) -> bool + Copy + use<'a>> {
    let flags = flags.as_ref().map(|flags| flags.as_slice()).transpose()?;
    Ok(move |game| flags.is_none_or(|flags: &[u8]| flags.get(game) > Some(&0)))
}

#[pymethods]
impl NativeBatch {
    #[new]
    fn new(size: usize, positions: &Bound<'_, PyList>, settings: Settings) -> PyResult<Self> {
        let mut starts = with_room(positions.len(), ARRAYS).map_err(Raise::raise)?;
        for start in positions {
            starts.push(start.cast::<PyPosition>()?.get().0);
        }
        let is_long = size > HUGE || starts.iter().any(|start| start.rules().may_be_slow());
        let batch =
            watched_if(positions.py(), is_long, |progress| Batch::new(size, &starts, progress))?;
        Ok(settings.applied(batch.map_err(Raise::raise)?).into())
    }

    /// The arrays are flat, and have a row for each game. `places` may be empty.
    #[staticmethod]
    fn from_observations(
        like: &Bound<'_, PyPosition>,
        observations: PyReadonlyArray1<u8>,
        turns: PyReadonlyArray1<i64>,
        places: PyReadonlyArray1<i8>,
        settings: Settings,
    ) -> PyResult<Self> {
        let (py, like) = (like.py(), &like.get().0);
        let (observations, turns, places) =
            (observations.as_slice()?, turns.as_slice()?, places.as_slice()?);
        let build =
            |progress: &_| Batch::from_observations(like, observations, turns, places, progress);
        let batch = if like.rules().may_be_slow() {
            watched(py, None, build)
        } else {
            run_batch(py, turns.len(), build)
        };
        Ok(settings.applied(batch?.map_err(Raise::raise)?).into())
    }

    fn observe<'py>(
        &self,
        py: Python<'py>,
        out: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Shaped<'py, u8>> {
        let batch = &*self.lock()?;
        let shape = [batch.size(), batch.seats().count(), HOLES];
        filled(py, out, &shape, |out| {
            run_batch(py, batch.size(), |progress| batch.observe(out, progress))
        })
    }

    fn action_mask<'py>(
        &self,
        py: Python<'py>,
        out: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Shaped<'py, bool>> {
        let batch = &*self.lock()?;
        filled(py, out, &[batch.size(), action_count(batch.rules())], |out| {
            run_batch(py, batch.size(), |progress| batch.action_mask(out, progress))
        })
    }

    fn legal_actions<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py, i64>, Array<'py, i64>)> {
        let batch = &*self.lock()?;
        let lists = run_batch(py, batch.size(), |progress| batch.legal_actions(progress))?;
        let (offsets, actions) = lists.map_err(Raise::raise)?;
        Ok((PyArray1::from_vec(py, offsets), PyArray1::from_vec(py, actions)))
    }

    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<[Array<'py, i64>; 4]> {
        let batch = &*self.lock()?;
        let lists = run_batch(py, batch.size(), |progress| {
            let (offsets, actions) = batch.legal_actions(progress)?;
            let (origins, destinations) = batch.holes_of(&offsets, &actions, progress)?;
            Ok([offsets, actions, origins, destinations])
        })?;
        Ok(lists.map_err(core::SetupError::raise)?.map(|list| PyArray1::from_vec(py, list)))
    }

    /// Every index must be in range.
    fn take(&self, games: PyReadonlyArray1<usize>) -> PyResult<NativeBatch> {
        Ok(self.lock()?.take(games.as_slice()?).map_err(Raise::raise)?.into())
    }

    fn afterstates<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Array<'py, i64>, Array<'py, i64>, NativeBatch)> {
        let batch = &mut *self.lock()?;
        let is_long = batch.size() >= LARGE || batch.rules().may_be_slow();
        let expand = |progress: &_| {
            let (offsets, actions) = batch.legal_actions(progress)?;
            let children = batch.afterstates(&offsets, &actions, progress)?;
            Ok((offsets, actions, children))
        };
        let (offsets, actions, children) =
            watched_if(py, is_long, expand)?.map_err(core::SetupError::raise)?;
        Ok((PyArray1::from_vec(py, offsets), PyArray1::from_vec(py, actions), children.into()))
    }

    fn search<'py>(
        &self,
        py: Python<'py>,
        depth: Option<Depth>,
        nodes: Option<Nodes>,
        network: Option<&NativeNetwork>,
    ) -> PyResult<(Array<'py, i64>, Array<'py, i32>)> {
        let (batch, limits) = (&*self.lock()?, limits(depth, nodes, None, None, None)?);
        let network = network.map(|network| &network.0);
        let found = watched(py, None, |progress| batch.search(&limits, network, progress))?;
        let (actions, scores) = found.map_err(Raise::raise)?;
        Ok((PyArray1::from_vec(py, actions), PyArray1::from_vec(py, scores)))
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        network: Option<&NativeNetwork>,
    ) -> PyResult<Array<'py, i32>> {
        let (batch, network) = (&*self.lock()?, network.map(|network| &network.0));
        let scores = run_batch(py, batch.size(), |progress| batch.evaluate(network, progress))?;
        Ok(PyArray1::from_vec(py, scores.map_err(Raise::raise)?))
    }

    fn keys<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u64>> {
        per_game(py, self.lock()?.keys())
    }

    fn winners<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i8>> {
        per_game(py, self.lock()?.winners())
    }

    fn scored<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, bool>> {
        per_game(py, self.lock()?.scored())
    }

    fn auto_passes<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, bool>> {
        per_game(py, self.lock()?.auto_passes())
    }

    fn open<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, bool>> {
        per_game(py, self.lock()?.open())
    }

    fn places<'py>(&self, py: Python<'py>) -> PyResult<Shaped<'py, i8>> {
        let batch = self.lock()?;
        rows(py, batch.places().map_err(Raise::raise)?, &[batch.seats().count()])
    }

    fn distances<'py>(&self, py: Python<'py>) -> PyResult<Shaped<'py, i32>> {
        let batch = &*self.lock()?;
        let distances = run_batch(py, batch.size(), |progress| batch.distances(progress))?;
        rows(py, distances.map_err(Raise::raise)?, &[batch.seats().count()])
    }

    fn action_count(&self) -> PyResult<usize> {
        Ok(action_count(self.lock()?.rules()))
    }

    /// The number of teams, or without teams of colours.
    fn sides(&self) -> PyResult<usize> {
        Ok(self.lock()?.starts().next().map_or(0, |start| start.teams().count()))
    }

    fn __len__(&self) -> PyResult<usize> {
        Ok(self.lock()?.size())
    }

    /// Games that are not `chosen` get -1.
    fn sample<'py>(
        &self,
        py: Python<'py>,
        agents: Vec<PyAgent>,
        chosen: Option<PyReadonlyArray1<u8>>,
    ) -> PyResult<Array<'py, i64>> {
        let (batch, agents) = (&mut *self.lock()?, PyAgent::all(agents));
        let wanted = selection(&chosen)?;
        sampled(py, &agents, batch.size(), |actions, progress| {
            batch.sample(&agents, wanted, actions, progress)
        })
    }

    /// `sample`, with random streams that depend only on `seed`, each game's number and `draw`.
    fn sample_numbered<'py>(
        &self,
        agent: PyAgent,
        seed: u64,
        numbers: PyReadonlyArray1<'py, u64>,
        draw: u64,
    ) -> PyResult<Array<'py, i64>> {
        let (batch, agents) = (&*self.lock()?, [agent.0]);
        let (py, numbers) = (numbers.py(), numbers.as_slice()?);
        let stream = |game| Seed::new(seed, numbers[game], draw);
        sampled(py, &agents, batch.size(), |actions, progress| {
            batch.sample_from(&agents, |_| true, stream, actions, progress)
        })
    }

    /// Every index must be in range.
    fn first_illegal(
        &self,
        games: PyReadonlyArray1<usize>,
        actions: PyReadonlyArray1<i64>,
    ) -> PyResult<Option<usize>> {
        Ok(self.lock()?.first_illegal(games.as_slice()?, actions.as_slice()?))
    }

    fn stored_moves<'py>(&self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Shaped<'py, u8>> {
        let moves = collected(self.lock()?.stored_moves(actions.as_slice()?), ARRAYS);
        rows(actions.py(), moves.map_err(Raise::raise)?.into_flattened(), &[2])
    }

    fn stored_actions<'py>(&self, py: Python<'py>, moves: &[u8]) -> PyResult<Array<'py, i64>> {
        per_game(py, self.lock()?.stored_actions(moves.as_chunks().0))
    }

    /// With `may_rest`, a game whose action is -1 does not move.
    fn step<'py>(
        &self,
        actions: PyReadonlyArray1<'py, i64>,
        may_rest: bool,
    ) -> PyResult<Step<'py>> {
        let (py, batch) = (actions.py(), &mut *self.lock()?);
        let mut moves = repeated(None, batch.size(), ARRAYS).map_err(Raise::raise)?;
        let rests = |action| may_rest && action == -1;
        batch.check(actions.as_slice()?, rests, &mut moves).map_err(Raise::raise)?;
        let outcomes = if batch.rules().may_be_slow() {
            // Ctrl-C must leave the batch as it was, so the step works on a copy.
            let mut next = batch.try_clone().map_err(Raise::raise)?;
            let outcomes = watched(py, None, |progress| next.step(&moves, progress))?;
            outcomes.inspect(|_| *batch = next)
        } else if batch.size() >= LARGE {
            py.detach(|| batch.step(&moves, &Progress::default()))
        } else {
            batch.step(&moves, &Progress::default())
        }
        .map_err(Raise::raise)?;
        let players = batch.seats().count();
        Ok((
            rows(py, outcomes.rewards, &[players])?,
            PyArray1::from_vec(py, outcomes.terminated),
            PyArray1::from_vec(py, outcomes.truncated),
            rows(py, outcomes.final_observations, &[players, HOLES])?,
        ))
    }

    fn reset(&self, chosen: Option<PyReadonlyArray1<u8>>) -> PyResult<()> {
        self.lock()?.reset(selection(&chosen)?);
        Ok(())
    }

    fn turn<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i8>> {
        per_game(py, self.lock()?.turns())
    }

    fn position(&self, game: usize) -> PyResult<Option<PyPosition>> {
        Ok(self.lock()?.position(game).map(PyPosition))
    }

    /// A seed that no other call gives, and that follows from the batch's own.
    fn split(&self) -> PyResult<u64> {
        Ok(self.lock()?.split())
    }

    /// The starts; each game's position, plies and whether its end was reported; and the numbers
    /// of samples and of splits so far.
    fn save<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyList>, Bound<'py, PyList>, u64, u64)> {
        let (batch, starts, games) = (self.lock()?, PyList::empty(py), PyList::empty(py));
        // PyO3 panics where it cannot make a tuple, so first check that all objects fit.
        let objects = 2 * batch.size() + batch.starts().len();
        if !is_free(objects * size_of::<PyPosition>()) {
            return Err(SetupError::new_err("there is not enough memory for a copy of this batch"));
        }
        for &start in batch.starts() {
            starts.append(PyPosition(start))?;
        }
        for (position, plies, is_reported) in batch.games() {
            py.check_signals()?;
            games.append((PyPosition(position), plies, is_reported))?;
        }
        Ok((starts, games, batch.draws, batch.splits))
    }

    /// After an error, the batch must be dropped.
    fn restore(&self, saved: &Bound<'_, PyList>, draws: u64, splits: u64) -> PyResult<()> {
        let mut games = with_room(saved.len(), ARRAYS).map_err(Raise::raise)?;
        for game in saved {
            let (position, plies, is_reported): (Bound<'_, PyPosition>, _, _) = game.extract()?;
            games.push((position.get().0, plies, is_reported));
        }
        let batch = &mut *self.lock()?;
        (batch.draws, batch.splits) = (draws, splits);
        let is_long = games.len() > HUGE || batch.rules().may_be_slow();
        watched_if(saved.py(), is_long, |progress| batch.restore(&games, progress))?
            .map_err(Raise::raise)
    }
}
