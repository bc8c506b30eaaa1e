//! Whole games between native agents.

use std::ops::Range;

use sternhalma_core::{
    Kernel, Position, Progress, Rules, SAMPLED_TOGETHER, SetupError, Simd, dispatch,
};
use sternhalma_engine::{Agent, Random, reserve};

use crate::Seats;
use crate::encoding::StoredMove;
use crate::lockstep::Lockstep;
use crate::move_log::{KEPT_MOVES, MoveLog};
use crate::workers::Workers;

/// A run of games. Game number n depends on neither `games`, `threads` nor the kernel.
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
    /// Where a game is truncated. At most [`MAX_PLIES`](crate::MAX_PLIES).
    pub max_plies: u32,
    /// How many plies at the start of each game are random, whatever the agents.
    pub opening_plies: u32,
    /// Whether to fill [`Games::moves`].
    pub keep_moves: bool,
    /// The most threads to use.
    pub threads: usize,
}

/// What a run of games gives, game by game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Games {
    /// The winner's seat, or -1 for a truncated game.
    pub winners: Vec<i8>,
    /// Under `play_on`, the seat in each place, with -1 for a place that was not taken.
    pub places: Vec<i8>,
    /// The number of plies.
    pub plies: Vec<i32>,
    /// Every move of every game, if they were kept.
    pub moves: Vec<StoredMove>,
}

/// For each thread.
const MOST_GAMES_IN_FLIGHT: usize = 4096;

impl Simulation {
    /// Plays the games. The result means nothing if `progress` was stopped.
    pub fn run(&self, progress: &Progress) -> Result<Games, SetupError> {
        let agents = Seats::of(&self.start).assign(&self.agents)?;
        let total = usize::try_from(self.games.end - self.games.start).unwrap_or(usize::MAX);
        let mut all = Games::default();
        reserve(&mut all.plies, total, "the results of these games")?;
        reserve(&mut all.winners, total, "the results of these games")?;
        let places = total.saturating_mul(self.places_per_game());
        reserve(&mut all.places, places, "the results of these games")?;
        progress.plan(total as u64);

        let is_slow =
            agents.iter().any(|agent| agent.is_slow()) || self.start.rules().may_be_slow();
        let per_job =
            if is_slow { 1 } else { total.div_ceil(self.threads).clamp(1, SAMPLED_TOGETHER) };
        let workers = Workers::fresh(self.threads.min(total));
        // Waves bound the memory that is in flight, and show early how long the games are.
        let per_wave = (256 * per_job).min(MOST_GAMES_IN_FLIGHT) * self.threads;
        for wave in parts(self.games.clone(), per_wave) {
            let play = |numbers| {
                dispatch!(Kernel::active(), |simd| self.play(simd, &agents, numbers, progress))
            };
            for games in workers.map(parts(wave, per_job), play) {
                let games = games?;
                reserve(&mut all.moves, games.moves.len(), KEPT_MOVES)?;
                all.winners.extend(games.winners);
                all.places.extend(games.places);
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

    fn places_per_game(&self) -> usize {
        if self.start.rules().has(Rules::PLAY_ON) { self.start.colors().count() } else { 0 }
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
        let randoms = numbers.map(|number| Random::new(self.seed, number, 0));
        let mut running = Lockstep::new(&self.start, agents, randoms.collect());
        games.winners = vec![-1; running.len()];
        games.plies = vec![self.max_plies as i32; running.len()];
        let mut log = MoveLog::new(running.len());
        let (seats, width) = (Seats::of(&self.start), self.places_per_game());
        games.places = vec![-1; running.len() * width];
        let mut note_places = |game: usize, position: &Position| {
            let cells = games.places[game * width..][..width].iter_mut();
            cells.zip(position.places()).for_each(|(cell, color)| *cell = seats.seat(color) as i8);
        };
        for ply in 0.. {
            running.retire_won(|game, position| {
                games.winners[game] = position.winner().map_or(-1, |color| seats.seat(color) as i8);
                games.plies[game] = ply as i32;
                note_places(game, position);
                progress.complete(1);
            });
            if running.len() == 0 || ply == self.max_plies || progress.is_stopped() {
                break;
            }
            running.advance(simd, ply < self.opening_plies, progress);
            if self.keep_moves {
                log.push(running.last_moves())?;
            }
        }
        running.positions().for_each(|(game, position)| note_places(game, position));
        games.moves = log.into_moves(&games.plies)?;
        progress.complete(running.len() as u64);
        Ok(games)
    }
}

fn parts(whole: Range<u64>, size: usize) -> impl Iterator<Item = Range<u64>> {
    let end = whole.end;
    whole.step_by(size).map(move |first| first..end.min(first.saturating_add(size as u64)))
}
