//! The games behind `sternhalma.Batch`. The Python class checks and shapes the arrays.

pub mod lists;
pub mod state;

use std::sync::{Mutex, MutexGuard};

use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use sternhalma_core::{self as core, HOLES, Progress};
use sternhalma_engine::{Agent, Seed};
use sternhalma_sim::Batch;
use sternhalma_sim::encoding::action_count;
use sternhalma_sim::memory::{collected, repeated};

use crate::arrays::{Array, Shaped, filled, rows};
use crate::engine::limits;
use crate::errors::{Raise, SetupError};
use crate::network::{NativeNetwork, PyAgent};
use crate::position::PyPosition;
use crate::settings::{Depth, Nodes};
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

/// Whether the random openings of `size` new games take long enough to watch for Ctrl-C.
fn has_long_openings(size: usize, plies: Option<u32>) -> bool {
    size.saturating_mul(plies.unwrap_or(0) as usize) > 50 * HUGE
}

/// Runs `work`, which changes nothing if it fails. Nor may Ctrl-C, so long work is done on a copy.
fn changed<T: Send>(
    py: Python<'_>,
    batch: &mut Batch,
    work: impl FnOnce(&mut Batch, &Progress) -> Result<T, core::SetupError> + Send,
) -> PyResult<T> {
    if batch.rules().may_be_slow() || has_long_openings(batch.size(), batch.opening_plies()) {
        let mut next = batch.try_clone().map_err(Raise::raise)?;
        watched(py, None, |progress| work(&mut next, progress))?.inspect(|_| *batch = next)
    } else if batch.size() >= LARGE {
        py.detach(|| work(batch, &Progress::default()))
    } else {
        work(batch, &Progress::default())
    }
    .map_err(Raise::raise)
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

    /// Every index must be in range.
    fn take(&self, games: PyReadonlyArray1<usize>, autoreset: bool) -> PyResult<NativeBatch> {
        let mut taken = self.lock()?.take(games.as_slice()?).map_err(Raise::raise)?;
        taken.autoreset = autoreset;
        Ok(taken.into())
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

    /// Some position with the colours and the rules of every game.
    fn like(&self) -> PyResult<PyPosition> {
        Ok(PyPosition(*self.lock()?.like()))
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
        let outcomes = changed(py, batch, |batch, progress| batch.step(&moves, progress))?;
        let players = batch.seats().count();
        Ok((
            rows(py, outcomes.rewards, &[players])?,
            PyArray1::from_vec(py, outcomes.terminated),
            PyArray1::from_vec(py, outcomes.truncated),
            rows(py, outcomes.final_observations, &[players, HOLES])?,
        ))
    }

    /// The games that are `chosen` begin again, or become those of `start`.
    fn reset(
        &self,
        py: Python<'_>,
        chosen: Option<PyReadonlyArray1<u8>>,
        start: Option<&NativeBatch>,
    ) -> PyResult<()> {
        let (batch, chosen) = (&mut *self.lock()?, selection(&chosen)?);
        match start {
            None => changed(py, batch, |batch, progress| {
                batch.reset(chosen, progress);
                Ok(())
            }),
            Some(start) if std::ptr::eq(start, self) => Ok(()),
            Some(start) => {
                let start = &*start.lock()?;
                changed(py, batch, |batch, progress| batch.replace(chosen, start, progress))
            }
        }
    }

    fn finished(&self) -> PyResult<NativeBatch> {
        Ok(self.lock()?.finished().map_err(Raise::raise)?.into())
    }

    /// The winners, game after game.
    fn playouts<'py>(
        &self,
        py: Python<'py>,
        count: usize,
        agents: Vec<PyAgent>,
    ) -> PyResult<Array<'py, i8>> {
        let (batch, agents) = (&mut *self.lock()?, PyAgent::all(agents));
        let (splits, seed) = (batch.splits, batch.split());
        let plies = batch.size().saturating_mul(count).saturating_mul(batch.max_plies as usize);
        let is_slow = batch.rules().may_be_slow() || agents.iter().any(|agent| agent.is_slow());
        let play = |progress: &_| batch.playouts(count, &agents, seed, progress);
        let winners = detached(py, is_slow || plies > HUGE, play)
            .and_then(|winners| winners.map_err(Raise::raise))
            .inspect_err(|_| batch.splits = splits)?;
        Ok(PyArray1::from_vec(py, winners))
    }

    fn plies<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i32>> {
        per_game(py, self.lock()?.plies())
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
}
