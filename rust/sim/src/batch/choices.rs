//! Choosing a move in each game of a batch.

use sternhalma_core::{AtLimit, Kernel, Move, Position, Progress, SetupError, dispatch};
use sternhalma_engine::{Agent, Engine, Limits, Random, Seed, UserNetwork};

use super::draws::Draws;
use super::{Batch, GAMES, GAMES_PER_JOB};
use crate::encoding::{self, PASS, StoredMove};
use crate::memory::{repeated, with_room};
use crate::seats;
use crate::slot::Slot;
use crate::workers::Workers;

/// The score of a game that is won, beyond any that a search gives.
const WON: i32 = 1_000_000;

impl Batch {
    /// Writes the action that the mover's agent chooses in each game that is `wanted`.
    /// A sample that was stopped does not count among the [`Batch::draws`].
    pub fn sample(
        &mut self,
        agents: &[Agent],
        wanted: impl Fn(usize) -> bool + Sync,
        actions: &mut [i64],
        progress: &Progress,
    ) -> Result<(), SetupError> {
        let stream = |game| Seed::new(self.seed, game as u64, self.draws);
        self.sample_from(agents, wanted, stream, actions, progress)?;
        self.draws = self.draws.wrapping_add(u64::from(!progress.is_stopped()));
        Ok(())
    }

    /// [`Batch::sample`], where the caller names each game's random `stream`.
    pub fn sample_from(
        &self,
        agents: &[Agent],
        wanted: impl Fn(usize) -> bool + Sync,
        stream: impl Fn(usize) -> Seed + Sync,
        actions: &mut [i64],
        progress: &Progress,
    ) -> Result<(), SetupError> {
        let agents = self.seats.assign(agents)?;
        let (workers, per_job) = if agents.iter().any(|agent| agent.is_slow()) {
            // A job's hash tables cost more than a shallow search, but the threads need balancing.
            let per_job = (self.size() / (8 * self.threads)).clamp(1, 64);
            (Workers::fresh(self.threads.min(self.size())), per_job)
        } else {
            (self.workers(), GAMES_PER_JOB)
        };
        let jobs = self.slots.chunks(per_job).zip(actions.chunks_mut(per_job)).enumerate();
        workers.map(jobs.take_while(|_| !progress.is_stopped()), |(job, (slots, actions))| {
            if progress.is_stopped() {
                return;
            }
            let (mut players, mut draws) = (seats::players(&agents, self.rules()), Draws::new());
            let games =
                (job * per_job..).zip(slots.iter().zip(actions)).filter(|(game, _)| wanted(*game));
            dispatch!(Kernel::active(), |_simd| {
                for (game, (slot, action)) in games {
                    let Slot { position, moves, .. } = slot;
                    let seat = self.seats.seat(position.turn());
                    if slot.is_over {
                        *action = PASS as i64;
                    } else if agents[seat] == Agent::Random {
                        draws.add(slot, stream(game), action);
                    } else {
                        let random = &mut Random::from(&stream(game));
                        let left = self.plies_to_scoring(slot);
                        let chosen = players[seat].choose(position, moves, left, random, progress);
                        *action = encoding::encode(position, chosen) as i64;
                    }
                }
                draws.finish();
            })
        });
        Ok(())
    }

    /// The index of the first of `actions` that is not legal in its game among `games`.
    pub fn first_illegal(&self, games: &[usize], actions: &[i64]) -> Option<usize> {
        let is_illegal =
            |(&game, &action): (&usize, _)| self.slots[game].legal_move(action).is_none();
        games.iter().zip(actions).position(is_illegal)
    }

    /// The move of each game's legal action, as it is stored.
    pub fn stored_moves(&self, actions: &[i64]) -> impl ExactSizeIterator<Item = StoredMove> {
        let stored = |(slot, &action): (&Slot, _)| {
            encoding::store(slot.legal_move(action).unwrap_or(Move::Pass))
        };
        self.slots.iter().zip(actions).map(stored)
    }

    fn plies_to_scoring(&self, slot: &Slot) -> Option<usize> {
        (self.at_limit == AtLimit::Score)
            .then(|| self.max_plies.saturating_sub(slot.plies) as usize)
    }

    /// The reverse of [`Batch::stored_moves`].
    pub fn stored_actions(&self, moves: &[StoredMove]) -> impl ExactSizeIterator<Item = i64> {
        let action = |(slot, &stored): (&Slot, _)| {
            encoding::encode(&slot.position, encoding::restore(stored).unwrap_or(Move::Pass)) as i64
        };
        self.slots.iter().zip(moves).map(action)
    }

    /// The action of the move that `choose` gives in each game, and the pass in one that is over.
    pub fn actions_of(
        &self,
        choose: impl Fn(&Position) -> Result<Move, SetupError>,
    ) -> Result<Vec<i64>, SetupError> {
        let mut actions = with_room(self.size(), GAMES)?;
        for slot in &self.slots {
            let chosen = if slot.is_over { Move::Pass } else { choose(&slot.position)? };
            actions.push(encoding::encode(&slot.position, chosen) as i64);
        }
        Ok(actions)
    }

    /// The mover's lead in each game by `network` alone, or by the one that ships. A game that is
    /// over scores as in [`Batch::search`]. The result means nothing if `progress` was stopped.
    pub fn evaluate(
        &self,
        network: Option<&UserNetwork>,
        progress: &Progress,
    ) -> Result<Vec<i32>, SetupError> {
        let (rules, players) = (self.rules(), self.seats.count());
        let network = network.cloned().unwrap_or_else(|| UserNetwork::shipped(rules, players));
        network.check(rules, players)?;
        let mut scores = repeated(0, self.size(), GAMES)?;
        let jobs = self.slots.chunks(GAMES_PER_JOB).zip(scores.chunks_mut(GAMES_PER_JOB));
        self.workers().map(jobs.take_while(|_| !progress.is_stopped()), |(slots, scores)| {
            for (slot, score) in slots.iter().zip(scores) {
                *score = self.final_score(slot).unwrap_or_else(|| network.evaluate(&slot.position));
            }
        });
        Ok(scores)
    }

    /// The mover's score in a game that is over.
    fn final_score(&self, slot: &Slot) -> Option<i32> {
        match slot.winner(self.at_limit) {
            Some(winner) if self.rules().same_team(winner, slot.position.turn()) => Some(WON),
            Some(_) => Some(-WON),
            None => slot.is_over.then_some(0),
        }
    }

    /// The action and the score that a new engine finds in each game. One that is over gets the
    /// pass, and a million if the mover's team has won, minus that if another has, and otherwise 0.
    /// The result means nothing if `progress` was stopped.
    pub fn search(
        &self,
        limits: &Limits,
        network: Option<&UserNetwork>,
        progress: &Progress,
    ) -> Result<(Vec<i64>, Vec<i32>), SetupError> {
        network.map_or(Ok(()), |network| network.check(self.rules(), self.seats.count()))?;
        let mut actions = repeated(PASS as i64, self.size(), GAMES)?;
        let mut scores = repeated(0, self.size(), GAMES)?;
        // Each job builds a hash table, so there are only enough of them to balance the threads.
        let per_job = self.size().div_ceil(2 * self.threads).max(1);
        let results = actions.chunks_mut(per_job).zip(scores.chunks_mut(per_job));
        let jobs = self.slots.chunks(per_job).zip(results);
        let workers = Workers::fresh(self.threads.min(self.size()));
        let outcomes = workers.map(jobs, |(slots, (actions, scores))| {
            let mut engine = Engine::new(limits.hash_mb(), 1)?.with_network(network.cloned());
            let mut limits = limits.clone();
            for (slot, (action, score)) in slots.iter().zip(actions.iter_mut().zip(scores)) {
                let position = &slot.position;
                if let Some(last) = self.final_score(slot) {
                    *score = last;
                } else if !progress.is_stopped() {
                    engine.clear();
                    limits.plies_left = self.plies_to_scoring(slot);
                    let found = engine.search(position, &limits, progress, |_| ())?;
                    (*action, *score) =
                        (encoding::encode(position, found.best) as i64, found.score);
                }
            }
            Ok(())
        });
        outcomes.into_iter().collect::<Result<(), SetupError>>()?;
        Ok((actions, scores))
    }
}
