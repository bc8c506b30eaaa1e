//! Whole games, their replay, and single positions as numbers.

use numpy::{PyArray1, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use sternhalma_core::HOLES;
use sternhalma_engine::Agent;
use sternhalma_sim::encoding::{self, ACTIONS};
use sternhalma_sim::{Rows, Seats, Simulation};

use crate::convert::{self, Arg};
use crate::errors::{Raise, SetupError};
use crate::moves::{Interned, route};
use crate::position::PyPosition;
use crate::watch::{watched, watched_if};

/// A flat NumPy array that Rust made.
pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

pub fn parse_agents(texts: &[String]) -> PyResult<Vec<Agent>> {
    texts.iter().map(|text| text.parse().map_err(Raise::raise)).collect()
}

/// The agent of each seat, in its one spelling.
#[pyfunction]
pub fn seat_agents(start: &PyPosition, agents: Vec<String>) -> PyResult<Vec<String>> {
    let seated = Seats::of(&start.0).assign(&parse_agents(&agents)?).map_err(Raise::raise)?;
    Ok(seated.iter().map(Agent::to_string).collect())
}

/// The winners, plies and flattened moves of the games from `games[0]` up to `games[1]`.
#[pyfunction]
#[expect(clippy::too_many_arguments)]
pub fn play_games<'py>(
    start: &Bound<'py, PyPosition>,
    agents: Vec<String>,
    seed: u64,
    games: (u64, u64),
    max_plies: u32,
    keep_moves: bool,
    threads: Option<Arg>,
    progress: Option<Arg>,
) -> PyResult<(Array<'py, i8>, Array<'py, i32>, Array<'py, u8>)> {
    let py = start.py();
    let simulation = Simulation {
        start: start.get().0,
        agents: parse_agents(&agents)?,
        seed,
        games: games.0..games.1.max(games.0),
        max_plies,
        keep_moves,
        threads: convert::threads(threads)?,
    };
    let games =
        watched(py, progress, |progress| simulation.run(progress))?.map_err(Raise::raise)?;
    Ok((
        PyArray1::from_vec(py, games.winners),
        PyArray1::from_vec(py, games.plies),
        PyArray1::from_vec(py, games.moves.into_flattened()),
    ))
}

/// The move that `agent` chooses in a position that is not won.
#[pyfunction]
pub fn agent_move(position: &Bound<'_, PyPosition>, agent: &str, seed: u64) -> PyResult<Interned> {
    let (py, position) = (position.py(), &position.get().0);
    let agent: Agent = agent.parse().map_err(Raise::raise)?;
    watched_if(py, agent.is_slow(), |progress| Interned(agent.choose(position, seed, progress)))
}

/// The reward of each seat, when the seat `winner` has won.
#[pyfunction]
pub fn rewards(players: usize, winner: Option<usize>) -> Vec<f64> {
    sternhalma_sim::rewards(players, winner).collect()
}

/// Fills a row of each array for each of the flattened `moves`.
#[pyfunction]
pub fn replay_into(
    start: &Bound<'_, PyPosition>,
    offsets: PyReadonlyArray1<i64>,
    moves: PyReadonlyArray1<u8>,
    mut observations: PyReadwriteArray1<u8>,
    mut masks: PyReadwriteArray1<bool>,
    mut actions: PyReadwriteArray1<i64>,
    mut seats: PyReadwriteArray1<i8>,
) -> PyResult<()> {
    let (py, start) = (start.py(), &start.get().0);
    let (offsets, moves) = (offsets.as_slice()?, moves.as_slice()?.as_chunks().0);
    let (plies, players) = (moves.len(), Seats::of(start).count());
    let rows = Rows {
        observations: sized(&mut observations, plies * players * HOLES)?,
        masks: sized(&mut masks, plies * ACTIONS)?.as_chunks_mut().0,
        actions: sized(&mut actions, plies)?,
        seats: sized(&mut seats, plies)?,
    };
    let replay = |progress: &_| sternhalma_sim::replay(start, offsets, moves, rows, progress);
    let is_long = plies > 10_000 || start.rules().may_be_slow();
    watched_if(py, is_long, replay)?.map_err(Raise::raise)
}

/// The items of a flat array that must have `length` of them.
pub fn sized<'a, T: numpy::Element>(
    array: &'a mut PyReadwriteArray1<T>,
    length: usize,
) -> PyResult<&'a mut [T]> {
    match array.as_slice_mut()? {
        items if items.len() == length => Ok(items),
        items => Err(SetupError::new_err(format!("{length} items expected, not {}", items.len()))),
    }
}

#[pyfunction]
pub fn observe_position<'py>(position: &Bound<'py, PyPosition>) -> Array<'py, u8> {
    let mut planes = vec![0; position.get().0.colors().count() * HOLES];
    encoding::observe(&position.get().0, &mut planes);
    PyArray1::from_vec(position.py(), planes)
}

#[pyfunction]
pub fn encode_move(position: &PyPosition, chosen: Arg) -> PyResult<usize> {
    let route = route(chosen)?;
    let action = position.consult(chosen.py(), |position| encoding::action_of(position, &route));
    action.map_err(Raise::raise)
}

#[pyfunction]
pub fn decode_action(py: Python<'_>, position: &PyPosition, action: i64) -> PyResult<Interned> {
    let chosen = position.consult(py, |position| encoding::move_of(position, action));
    chosen.map(Interned).map_err(Raise::raise)
}
