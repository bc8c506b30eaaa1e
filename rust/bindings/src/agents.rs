//! The moves of built-in agents in a single game.

use std::time::Instant;

use pyo3::prelude::*;
use sternhalma_core::{Move, Position, Progress, interruptible};
use sternhalma_engine::Agent;

use crate::errors::Raise;
use crate::history::History;
use crate::moves::Interned;
use crate::network::PyAgent;
use crate::position::PyPosition;
use crate::watch::{TICK, detached, supervised};

/// The move that `agent` chooses in a position that is not won.
#[pyfunction]
pub fn agent_move(
    position: &Bound<'_, PyPosition>,
    plies_left: Option<usize>,
    agent: PyAgent,
    seed: u64,
) -> PyResult<Interned> {
    let (py, position, agent) = (position.py(), &position.get().0, agent.0);
    check(&agent, position)?;
    let choose = |progress: &Progress| Interned(agent.choose(position, plies_left, seed, progress));
    if !agent.is_slow() {
        return Ok(choose(&Progress::default()));
    }
    detached(py, !agent.is_brief() || position.rules().may_be_slow(), choose)
}

/// The next moves of a game that goes on, by an agent for each colour, and the seconds of each
/// colour's choices. A choice takes eight bytes of `seeds`, and an automatic pass none. The moves
/// end with the seeds or the game.
///
/// Long work calls `poll` now and then, and ends if that raises.
#[pyfunction]
pub fn agent_moves(
    history: &Bound<'_, History>,
    agents: Vec<PyAgent>,
    seeds: &[u8],
    poll: Py<PyAny>,
) -> PyResult<(Vec<Interned>, Vec<Vec<f64>>)> {
    let (py, mut game, agents) = (history.py(), history.borrow().game, PyAgent::all(agents));
    let (start, mut seeds) = (*game.position(), seeds.as_chunks().0.iter());
    agents.iter().try_for_each(|agent| check(agent, &start))?;
    let progress = &Progress::default();
    let play = || {
        let (mut moves, mut seconds) = (Vec::new(), vec![Vec::new(); agents.len()]);
        while !game.is_over() && !progress.is_stopped() && seeds.len() > 0 {
            let (position, mut chosen) = (game.position(), Move::Pass);
            if !game.is_auto_pass()
                && let Some(&seed) = seeds.next()
            {
                let seat = start.colors().take_while(|&color| color != position.turn()).count();
                let (left, started) = (game.plies_to_scoring(), Instant::now());
                chosen = agents[seat].choose(position, left, u64::from_le_bytes(seed), progress);
                seconds[seat].push(started.elapsed().as_secs_f64());
            }
            game.advance(chosen);
            moves.push(Interned(chosen));
        }
        (moves, seconds)
    };
    if agents.iter().all(Agent::is_brief) && !start.rules().may_be_slow() {
        return Ok(py.detach(play));
    }
    let on_tick = |py: Python<'_>, _: Option<()>| poll.call0(py).map(drop);
    supervised(py, progress, TICK, on_tick, |_sender| {
        interruptible(&|| progress.is_stopped(), play)
    })
}

fn check(agent: &Agent, position: &Position) -> PyResult<()> {
    agent.check(position.rules(), position.colors().count()).map_err(Raise::raise)
}
