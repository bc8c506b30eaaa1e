//! Whole games between native agents.

use std::ops::Range;

use sternhalma_core::{Kernel, Position, Progress, SetupError, Simd, dispatch};
use sternhalma_engine::{Agent, Random};

use crate::encoding::{self, StoredMove};
use crate::workers::Workers;
use crate::{Seats, reserve, seats};

/// A run of games. Game number n depends on neither `games`, `threads` nor `kernel`.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// Where every game starts.
    pub start: Position,
    /// One agent for all seats, or one for each.
    pub agents: Vec<Agent>,
    /// With a game's number, this names its random stream.
    pub seed: u64,
    /// The numbers of the games to play.
    pub games: Range<u64>,
    /// Where a game is truncated. At most `i32::MAX`.
    pub max_plies: u32,
    /// Whether to fill [`Games::moves`].
    pub keep_moves: bool,
    /// The most threads to use.
    pub threads: usize,
    /// The move generator.
    pub kernel: Kernel,
}

/// What a run of games gives, game by game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Games {
    /// The winner's seat, or -1 for a truncated game.
    pub winners: Vec<i8>,
    /// The number of plies.
    pub plies: Vec<i32>,
    /// Every move of every game, if they were kept.
    pub moves: Vec<StoredMove>,
}

const KEPT_MOVES: &str = "the moves of these games";

impl Simulation {
    /// Plays the games. The result means nothing if `progress` was stopped.
    pub fn run(&self, progress: &Progress) -> Result<Games, SetupError> {
        let agents = Seats::of(&self.start).assign(&self.agents)?;
        let total = usize::try_from(self.games.end - self.games.start).unwrap_or(usize::MAX);
        let mut all = Games::default();
        reserve(&mut all.plies, total, "the results of these games")?;
        reserve(&mut all.winners, total, "the results of these games")?;
        progress.plan(total as u64);

        let is_slow = agents.iter().any(|agent| agent.is_slow());
        let per_job = if is_slow { 1 } else { (total / (8 * self.threads)).clamp(1, 16) };
        let workers = Workers::fresh(self.threads.min(total));
        // Waves bound the memory that is in flight, and show early how long the games are.
        for wave in parts(self.games.clone(), 256 * per_job * self.threads) {
            let play = |numbers| {
                dispatch!(self.kernel, |simd| self.play(simd, &agents, numbers, progress))
            };
            for games in workers.map(parts(wave, per_job), play) {
                let games = games?;
                reserve(&mut all.moves, games.moves.len(), KEPT_MOVES)?;
                all.winners.extend(games.winners);
                all.plies.extend(games.plies);
                all.moves.extend(games.moves);
            }
            if progress.is_stopped() {
                break;
            }
            let mean_length = all.moves.len() / all.plies.len();
            reserve(
                &mut all.moves,
                mean_length.saturating_mul(total - all.plies.len()),
                KEPT_MOVES,
            )?;
        }
        all.moves.shrink_to_fit();
        Ok(all)
    }

    #[inline(always)]
    fn play<S: Simd>(
        &self,
        simd: S,
        agents: &[Agent],
        numbers: Range<u64>,
        progress: &Progress,
    ) -> Result<Games, SetupError> {
        let mut games = Games::default();
        if progress.is_stopped() {
            return Ok(games);
        }
        let (start, seats) = (self.start.normalized(), Seats::of(&self.start));
        let mut players = seats::players(agents);
        for number in numbers {
            let (mut position, mut random, mut plies) =
                (start, Random::new(self.seed, number, 0), 0);
            while position.winner().is_none() && plies < self.max_plies && !progress.is_stopped() {
                let seat = seats.seat(position.turn());
                let chosen = if matches!(agents[seat], Agent::Random) {
                    position.random_move(simd, || random.bits())
                } else {
                    players[seat].choose(
                        &position,
                        &position.moves_with(simd),
                        &mut random,
                        progress,
                    )
                };
                position.advance(chosen);
                plies += 1;
                if self.keep_moves {
                    reserve(&mut games.moves, 1, KEPT_MOVES)?;
                    games.moves.push(encoding::store(chosen));
                }
            }
            games.winners.push(position.winner().map_or(-1, |color| seats.seat(color) as i8));
            games.plies.push(plies as i32);
        }
        progress.complete(games.plies.len() as u64);
        Ok(games)
    }
}

fn parts(whole: Range<u64>, size: usize) -> impl Iterator<Item = Range<u64>> {
    let end = whole.end;
    whole.step_by(size).map(move |first| first..end.min(first.saturating_add(size as u64)))
}
