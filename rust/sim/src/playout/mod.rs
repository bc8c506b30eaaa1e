//! Whole games between native agents.

mod job;
mod lanes;
mod results;

use std::ops::Range;

use sternhalma_core::{
    AtLimit, Kernel, MAX_LANES, Position, Progress, Rules, SetupError, interruptible,
};
use sternhalma_engine::{Agent, reserve};

use crate::Seats;
use crate::encoding::StoredMove;
use crate::workers::Workers;
use job::Job;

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
    /// The ply limit. At most [`MAX_PLIES`](crate::MAX_PLIES).
    pub max_plies: u32,
    /// What happens to a game that reaches it.
    pub at_limit: AtLimit,
    /// How many plies at the start of each game are random, whatever the agents.
    pub opening_plies: u32,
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
    /// Under `play_on`, the seat in each place, with -1 for a place that was not taken.
    pub places: Vec<i8>,
    /// Under [`AtLimit::Score`], whether the limit ended the game.
    pub scored: Vec<bool>,
    /// The number of plies.
    pub plies: Vec<i32>,
    /// Every move of every game, if they were kept.
    pub moves: Vec<StoredMove>,
}

/// A position from which games go on, with the colour to move, the army sizes, the finished colours
/// and the places of the run's start. It is normalized, and its game is not over.
pub(crate) struct Root {
    pub position: Position,
    pub plies: u32,
    /// The number that names the random stream of its first game.
    pub first_game: u64,
}

/// Starts that replace the one of a run. Each has `count` of its games, one root after another.
#[derive(Clone, Copy)]
pub(crate) struct Roots<'a> {
    pub roots: &'a [Root],
    pub count: u64,
}

/// The most games of one job. Lanes stand idle at the end of a job, so it fills them many times.
const MAX_JOB: usize = 32 * MAX_LANES;

const KEPT_MOVES: &str = "the moves of these games";
const RESULTS: &str = "the results of these games";

impl Simulation {
    /// Plays the games. The result means nothing if `progress` was stopped.
    pub fn run(&self, progress: &Progress) -> Result<Games, SetupError> {
        self.run_from(None, progress)
    }

    pub(crate) fn run_from(
        &self,
        roots: Option<Roots>,
        progress: &Progress,
    ) -> Result<Games, SetupError> {
        let agents = Seats::of(&self.start).assign(&self.agents)?;
        let total = usize::try_from(self.games.end - self.games.start).unwrap_or(usize::MAX);
        let mut all = Games::default();
        reserve(&mut all.plies, total, RESULTS)?;
        reserve(&mut all.winners, total, RESULTS)?;
        let places = total.saturating_mul(self.places_per_game());
        reserve(&mut all.places, places, RESULTS)?;
        reserve(&mut all.scored, if self.is_scored() { total } else { 0 }, RESULTS)?;
        progress.plan(total as u64);

        // Waves bound the memory that is in flight, and show early how long the games are.
        let (per_wave, jobs) = match self.threads {
            threads if self.is_slow() => (256 * threads, 256 * threads),
            threads => (self.job_limit() * threads, threads),
        };
        let workers = Workers::fresh(self.threads.min(total));
        for wave in parts(self.games.clone(), per_wave) {
            let per_job = ((wave.end - wave.start) as usize).div_ceil(jobs);
            let play = |numbers| {
                let job = Job::new(self, &agents, roots, numbers, progress)?;
                interruptible(&|| progress.is_stopped(), || job.run())
            };
            for games in workers.map(parts(wave, per_job), play) {
                let games = games?;
                reserve(&mut all.moves, games.moves.len(), KEPT_MOVES)?;
                all.winners.extend(games.winners);
                all.places.extend(games.places);
                all.scored.extend(games.scored);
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

    /// Whether the run is over too soon for anyone to want to stop it.
    pub fn is_brief(&self) -> bool {
        let plies = (self.games.end - self.games.start).saturating_mul(self.max_plies.into());
        plies <= 100_000 && !self.is_slow()
    }

    fn is_slow(&self) -> bool {
        self.agents.iter().any(|agent| agent.is_slow()) || self.start.rules().may_be_slow()
    }

    fn is_scored(&self) -> bool {
        self.at_limit == AtLimit::Score
    }

    fn places_per_game(&self) -> usize {
        if self.start.rules().has(Rules::PLAY_ON) { self.start.colors().count() } else { 0 }
    }

    /// Games whose moves are kept come in smaller jobs if they can be long.
    fn job_limit(&self) -> usize {
        const KEPT_PLIES: usize = 1 << 24;
        let fitting = KEPT_PLIES / (self.max_plies as usize).max(1);
        if self.keep_moves { fitting.clamp(8 * MAX_LANES, MAX_JOB) } else { MAX_JOB }
    }
}

fn parts(whole: Range<u64>, size: usize) -> impl Iterator<Item = Range<u64>> {
    let end = whole.end;
    whole.step_by(size).map(move |first| first..end.min(first.saturating_add(size as u64)))
}
