//! Whole games, their replay, and single positions as numbers.

use numpy::{PyArray1, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use sternhalma_core::{Color, HOLES, Kernel, Position};
use sternhalma_engine::Agent;
use sternhalma_sim::encoding;
use sternhalma_sim::{Ending, Seats, Simulation};

use crate::arrays::{Array, Shaped, rows};
use crate::convert::PyRules;
use crate::errors::{Raise, SetupError};
use crate::moves::{Interned, MoveLike};
use crate::network::PyAgent;
use crate::position::{PositionArg, PyPosition};
use crate::settings::{OnProgress, PyAtLimit, Threads};
use crate::watch::{detached, detached_if_slow, watched, watched_if};

type Played<'py> =
    (Array<'py, i8>, Array<'py, i32>, Array<'py, i8>, Array<'py, bool>, Array<'py, u8>);
type Replayed<'py> = (
    Shaped<'py, u8>,
    Shaped<'py, bool>,
    Array<'py, i64>,
    Array<'py, f32>,
    Array<'py, i8>,
    Shaped<'py, i8>,
);

/// The agent of each seat, in its one spelling.
#[pyfunction]
pub fn seat_agents(start: &PyPosition, agents: Vec<PyAgent>) -> PyResult<Vec<String>> {
    let seated = Seats::of(&start.0).assign(&PyAgent::all(agents)).map_err(Raise::raise)?;
    Ok(seated.iter().map(Agent::to_string).collect())
}

/// The winners, plies, flattened places, scored flags and flattened moves of a range of games.
#[pyfunction]
#[expect(clippy::too_many_arguments)]
pub fn play_games<'py>(
    start: &Bound<'py, PyPosition>,
    agents: Vec<PyAgent>,
    seed: u64,
    games: (u64, u64),
    max_plies: u32,
    at_limit: PyAtLimit,
    opening_plies: u32,
    keep_moves: bool,
    threads: Option<Threads>,
    progress: Option<OnProgress>,
) -> PyResult<Played<'py>> {
    let py = start.py();
    let simulation = Simulation {
        start: start.get().0,
        agents: PyAgent::all(agents),
        seed,
        games: games.0..games.1.max(games.0),
        max_plies,
        at_limit: at_limit.0,
        opening_plies,
        keep_moves,
        threads: Threads::or_every_core(threads),
        kernel: Kernel::active(),
    };
    let games = match progress {
        None => detached(py, !simulation.is_brief(), |progress| simulation.run(progress)),
        report => watched(py, report, |progress| simulation.run(progress)),
    };
    let games = games?.map_err(Raise::raise)?;
    Ok((
        PyArray1::from_vec(py, games.winners),
        PyArray1::from_vec(py, games.plies),
        PyArray1::from_vec(py, games.places),
        PyArray1::from_vec(py, games.scored),
        PyArray1::from_vec(py, games.moves.into_flattened()),
    ))
}

/// The reward of each seat, given the seats that took a place, in their order.
#[pyfunction]
pub fn rewards(start: &PyPosition, ranking: Vec<usize>) -> Vec<f64> {
    let seats = Seats::of(&start.0);
    let places = ranking.into_iter().filter_map(|seat| color_of(&start.0, seat));
    seats.rewards(places)[..seats.count()].to_vec()
}

fn color_of(start: &Position, seat: usize) -> Option<Color> {
    start.colors().nth(seat)
}

/// Checks stored games, and gives each ply's observation, mask, action, outcome, seat and places.
/// An ending is the winner's seat, and whether the game reached a limit at which it is scored.
#[pyfunction]
pub fn replay<'py>(
    start: &Bound<'py, PyPosition>,
    offsets: PyReadonlyArray1<i64>,
    moves: &[u8],
    endings: Vec<(Option<usize>, bool)>,
) -> PyResult<Replayed<'py>> {
    let (py, start) = (start.py(), &start.get().0);
    let (offsets, moves) = (offsets.as_slice()?, moves.as_chunks().0);
    let endings = Vec::from_iter(endings.into_iter().map(|(seat, is_at_scored_limit)| Ending {
        winner: seat.and_then(|seat| color_of(start, seat)),
        is_at_scored_limit,
    }));
    let replay = |progress: &_| sternhalma_sim::replay(start, offsets, moves, &endings, progress);
    let is_long = moves.len() > 10_000 || start.rules().may_be_slow();
    let found = watched_if(py, is_long, replay)?.map_err(Raise::raise)?;
    Ok((
        rows(py, found.observations, &[Seats::of(start).count(), HOLES])?,
        rows(py, found.masks, &[encoding::action_count(start.rules())])?,
        PyArray1::from_vec(py, found.actions),
        PyArray1::from_vec(py, found.outcomes),
        PyArray1::from_vec(py, found.seats),
        rows(py, found.places, &[Seats::of(start).count()])?,
    ))
}

#[pyfunction]
pub fn observe_position(py: Python<'_>, position: PositionArg) -> PyResult<Shaped<'_, u8>> {
    let mut planes = vec![0; position.0.colors().count() * HOLES];
    encoding::observe(&position.0, &mut planes);
    rows(py, planes, &[HOLES])
}

/// Fills `out` with `values`, reflected. Both are the bytes of items that are `item_size` long.
#[pyfunction]
pub fn mirror_values(
    py: Python<'_>,
    movers: PyReadonlyArray1<u8>,
    values: PyReadonlyArray1<u8>,
    mut out: PyReadwriteArray1<u8>,
    item_size: usize,
) -> PyResult<()> {
    fn mirror<const SIZE: usize>(movers: &[u8], values: &[u8], out: &mut [u8]) {
        let (values, out) = (values.as_chunks::<SIZE>().0, out.as_chunks_mut().0);
        sternhalma_sim::mirror_values(movers.as_chunks().0, values, out);
    }
    let mirror = match item_size {
        1 => mirror::<1>,
        2 => mirror::<2>,
        4 => mirror::<4>,
        8 => mirror::<8>,
        _ => return Err(SetupError::new_err("an item must have 1, 2, 4 or 8 bytes")),
    };
    let (movers, values, out) = (movers.as_slice()?, values.as_slice()?, out.as_slice_mut()?);
    py.detach(|| mirror(movers, values, out));
    Ok(())
}

#[pyfunction]
pub fn position_mask<'py>(py: Python<'py>, position: &PyPosition) -> Array<'py, bool> {
    PyArray1::from_vec(
        py,
        detached_if_slow(py, position.0.rules(), || encoding::mask_of(&position.0)),
    )
}

/// The number of actions under `rules`: 1816 under `camp15`, and otherwise 1211.
#[pyfunction]
#[pyo3(signature = (rules = None))]
pub fn action_count(rules: Option<PyRules>) -> usize {
    encoding::action_count(PyRules::or_standard(rules))
}

#[pyfunction]
pub fn encode_move(py: Python<'_>, position: PositionArg, r#move: MoveLike) -> PyResult<usize> {
    let encode = || encoding::action_of(&position.0, &r#move.into());
    detached_if_slow(py, position.0.rules(), encode).map_err(Raise::raise)
}

#[pyfunction]
pub fn encode_moves(py: Python<'_>, position: PositionArg) -> Array<'_, i64> {
    let encode = || encoding::actions_of(&position.0);
    PyArray1::from_vec(py, detached_if_slow(py, position.0.rules(), encode))
}

#[pyfunction]
pub fn decode_action(py: Python<'_>, position: PositionArg, action: i64) -> PyResult<Interned> {
    let decode = || encoding::move_of(&position.0, action);
    detached_if_slow(py, position.0.rules(), decode).map(Interned).map_err(Raise::raise)
}
