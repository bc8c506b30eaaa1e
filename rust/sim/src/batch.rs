//! Many games that advance in step.

use std::fmt;

use sternhalma_core::{
    Generator, HOLES, Kernel, Move, Position, Progress, Rules, SetupError, dispatch,
};
use sternhalma_engine::{Agent, Random, Seed, reserve};

use crate::draws::Draws;
use crate::encoding::{self, ACTIONS, ActionError, PASS};
use crate::slot::Slot;
use crate::workers::Workers;
use crate::{Seats, seats};

/// Fewer games than this are not worth handing to another thread.
const GAMES_PER_JOB: usize = 512;

/// Why a step was refused. The batch is as it was.
#[derive(Clone, Debug)]
pub struct BatchError {
    /// The index of the first game whose action is not legal.
    pub game: usize,
    /// That action.
    pub action: i64,
    /// What is wrong with it.
    pub cause: ActionError,
}

impl fmt::Display for BatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let BatchError { game, action, cause } = self;
        match cause {
            ActionError::NoSuchMove(_) => write!(f, "game {game}: {cause}"),
            ActionError::Illegal(_) => write!(f, "game {game}: action {action}: {cause}"),
        }
    }
}

/// What a step did, with a row for each game.
pub struct Outcomes {
    /// By game and seat, the [`rewards`](crate::rewards) of a game that has just ended.
    pub rewards: Vec<f32>,
    /// Whether the game is won.
    pub terminated: Vec<bool>,
    /// Whether the game met the ply limit.
    pub truncated: Vec<bool>,
    /// The last observation of only those games that restarted.
    pub final_observations: Vec<u8>,
}

/// The state of one game: its position, its plies, and whether its end has been reported.
type SavedGame = (Position, u32, bool);

/// Games of one seating and one set of rules. Every slice argument has a row for each game.
#[derive(Clone)]
pub struct Batch {
    slots: Vec<Slot>,
    /// One start for all games, or one for each.
    starts: Vec<Slot>,
    seats: Seats,
    /// Where a game is truncated.
    pub max_plies: u32,
    /// Whether a game that ends restarts in the same step.
    pub autoreset: bool,
    /// With a game's index and [`Batch::draws`], this names the random stream of a sample.
    pub seed: u64,
    /// The number of samples so far.
    pub draws: u64,
    /// The most threads to use.
    pub threads: usize,
}

impl Batch {
    /// `size` games from one start, or from one each, on one thread, without limit or autoreset.
    ///
    /// The batch means nothing if `progress` was stopped.
    pub fn new(size: usize, starts: &[Position], progress: &Progress) -> Result<Batch, SetupError> {
        let Some(first) = starts.first().filter(|_| size > 0 && [1, size].contains(&starts.len()))
        else {
            return Err(SetupError("a batch needs at least one game, and a start for each".into()));
        };
        let (seats, mut slots) = (Seats::of(first), Vec::new());
        check_alike(first, starts.iter())?;
        reserve(&mut slots, size, "a batch of this size")?;
        let wanted = starts.iter().take_while(|_| !progress.is_stopped());
        let starts: Vec<Slot> = wanted.map(Slot::new).collect();
        slots.extend(starts.iter().cycle().take(size).take_while(|_| !progress.is_stopped()));
        let max_plies = u32::MAX;
        let (autoreset, seed, draws, threads) = (false, 0, 0, 1);
        Ok(Batch { slots, starts, seats, max_plies, autoreset, seed, draws, threads })
    }

    /// The number of games.
    pub fn size(&self) -> usize {
        self.slots.len()
    }

    /// The seats of every game.
    pub fn seats(&self) -> Seats {
        self.seats
    }

    /// The start of all games, or of each.
    pub fn starts(&self) -> impl Iterator<Item = &Position> {
        self.starts.iter().map(|slot| &slot.position)
    }

    /// The state of each game.
    pub fn games(&self) -> impl ExactSizeIterator<Item = SavedGame> {
        self.slots.iter().map(|slot| (slot.position, slot.plies, slot.is_reported))
    }

    /// The seat to move in each game.
    pub fn turns(&self) -> impl Iterator<Item = i8> {
        self.slots.iter().map(|slot| self.seats.seat(slot.position.turn()) as i8)
    }

    /// The rules of every game.
    pub fn rules(&self) -> Rules {
        self.starts[0].position.rules()
    }

    /// The action of the move that `choose` gives in each game, and the pass in one that is over.
    pub fn actions_of<E>(
        &self,
        choose: impl Fn(&Position) -> Result<Move, E>,
    ) -> Result<Vec<i64>, E> {
        let action = |slot: &Slot| {
            let chosen = if slot.is_over { Move::Pass } else { choose(&slot.position)? };
            Ok(encoding::encode(&slot.position, chosen) as i64)
        };
        self.slots.iter().map(action).collect()
    }

    /// The position of one game.
    pub fn position(&self, game: usize) -> Option<Position> {
        self.slots.get(game).map(|slot| slot.position)
    }

    /// Puts the games in the states that [`Batch::games`] gave.
    pub fn restore(&mut self, games: &[SavedGame]) -> Result<(), SetupError> {
        check_alike(&self.starts[0].position, games.iter().map(|(position, ..)| position))?;
        if games.len() != self.size() {
            return Err(SetupError(format!("{} games cannot fill this batch", games.len())));
        }
        for (slot, &(ref position, plies, is_reported)) in self.slots.iter_mut().zip(games) {
            let is_over = position.winner().is_some() || plies >= self.max_plies;
            *slot = Slot { plies, is_over, is_reported, ..Slot::new(position) };
        }
        Ok(())
    }

    /// Returns the games for which `chosen` holds to their starts.
    pub fn reset(&mut self, chosen: impl Fn(usize) -> bool) {
        for (game, slot) in self.slots.iter_mut().enumerate().filter(|(game, _)| chosen(*game)) {
            *slot = self.starts[game % self.starts.len()];
        }
    }

    /// Writes [`encoding::observe`] of each game.
    pub fn observe(&self, observations: &mut [u8]) {
        let width = self.seats.count() * HOLES;
        let jobs =
            self.slots.chunks(GAMES_PER_JOB).zip(observations.chunks_mut(GAMES_PER_JOB * width));
        self.workers().map(jobs, |(slots, rows)| {
            for (slot, planes) in slots.iter().zip(rows.chunks_exact_mut(width)) {
                encoding::observe(&slot.position, planes);
            }
        });
    }

    /// Writes the legal actions of each game. One that is over offers only the pass.
    pub fn action_mask(&self, masks: &mut [bool]) {
        let width = encoding::action_count(self.rules());
        let jobs = self.slots.chunks(GAMES_PER_JOB).zip(masks.chunks_mut(GAMES_PER_JOB * width));
        self.workers().map(jobs, |(slots, masks)| {
            let games = slots.iter().zip(masks.chunks_exact_mut(width));
            dispatch!(Kernel::active(), |simd| for (slot, mask) in games {
                if slot.is_over {
                    mask.fill(false);
                    mask[PASS] = true;
                } else {
                    encoding::mask(simd, slot.position.turn(), &slot.moves, mask);
                }
            })
        });
    }

    /// The same set as [`Batch::action_mask`]: game i has `actions[offsets[i]..offsets[i + 1]]`.
    pub fn legal_actions(&self) -> Result<(Vec<i64>, Vec<i64>), SetupError> {
        let (mut offsets, mut actions) = (vec![0], Vec::new());
        dispatch!(Kernel::active(), |_simd| {
            for slot in &self.slots {
                reserve(&mut actions, ACTIONS, "the legal actions")?;
                if slot.is_over {
                    actions.push(PASS as i64);
                } else {
                    encoding::list(slot.position.turn(), &slot.moves, &mut actions);
                }
                offsets.push(actions.len() as i64);
            }
            Ok(())
        })?;
        Ok((offsets, actions))
    }

    /// Writes the action that the mover's agent chooses in each game that is `wanted`.
    /// A sample that was stopped does not count among the [`Batch::draws`].
    pub fn sample(
        &mut self,
        agents: &[Agent],
        wanted: impl Fn(usize) -> bool + Sync,
        actions: &mut [i64],
        progress: &Progress,
    ) -> Result<(), SetupError> {
        let agents = self.seats.assign(agents)?;
        let (workers, per_job) = if agents.iter().any(|agent| agent.is_slow()) {
            (Workers::fresh(self.threads.min(self.size())), 1)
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
            let (seed, draw) = (self.seed, self.draws);
            dispatch!(Kernel::active(), |_simd| {
                for (game, (slot, action)) in games {
                    let Slot { position, moves, .. } = slot;
                    let seat = self.seats.seat(position.turn());
                    if slot.is_over {
                        *action = PASS as i64;
                    } else if agents[seat] == Agent::Random {
                        draws.add(slot, Seed::new(seed, game as u64, draw), action);
                    } else {
                        let random = &mut Random::new(seed, game as u64, draw);
                        let chosen = players[seat].choose(position, moves, random, progress);
                        *action = encoding::encode(position, chosen) as i64;
                    }
                }
                draws.finish();
            })
        });
        self.draws = self.draws.wrapping_add(u64::from(!progress.is_stopped()));
        Ok(())
    }

    /// The move of each action, or the first refusal. Games for which `rests` holds get none.
    pub fn check(
        &self,
        actions: &[i64],
        rests: impl Fn(i64) -> bool,
    ) -> Result<Vec<Option<Move>>, BatchError> {
        let mut moves = Vec::with_capacity(self.size());
        for (game, (slot, &action)) in self.slots.iter().zip(actions).enumerate() {
            let chosen = slot.legal_move(action);
            if chosen.is_none() && !rests(action) {
                let cause = encoding::move_of(&slot.position, action).err();
                let cause = cause.unwrap_or(ActionError::NoSuchMove(action));
                return Err(BatchError { game, action, cause });
            }
            moves.push(chosen);
        }
        Ok(moves)
    }

    /// Plays the moves that [`Batch::check`] gave. The batch means nothing if `progress` was
    /// stopped.
    pub fn step(&mut self, moves: &[Option<Move>], progress: &Progress) -> Outcomes {
        let (workers, max_plies) = (self.workers(), self.max_plies);
        let jobs = self.slots.chunks_mut(GAMES_PER_JOB).zip(moves.chunks(GAMES_PER_JOB));
        workers.map(jobs, |(slots, moves)| {
            // Two passes, so that a flood does not wait for the stores of its move.
            dispatch!(Kernel::active(), |simd| {
                for (slot, chosen) in slots.iter_mut().zip(moves) {
                    if let Some(chosen) = chosen.filter(|_| !slot.is_over) {
                        slot.play(simd, chosen, max_plies);
                    }
                }
                let moved = slots
                    .iter_mut()
                    .zip(moves)
                    .filter(|(slot, chosen)| chosen.is_some() && !slot.is_over);
                let moved = moved.map(|(slot, _)| (&slot.position, &mut slot.moves));
                Box::<Generator>::default()
                    .renew(simd, moved.take_while(|_| !progress.is_stopped()));
            })
        });
        self.settle()
    }

    /// Reports the games that are over, and restarts them under autoreset.
    fn settle(&mut self) -> Outcomes {
        let (size, players) = (self.size(), self.seats.count());
        let mut out = Outcomes {
            rewards: vec![0.0; size * players],
            terminated: vec![false; size],
            truncated: vec![false; size],
            final_observations: Vec::new(),
        };
        for (game, slot) in self.slots.iter_mut().enumerate().filter(|(_, slot)| slot.is_over) {
            let winner = slot.position.winner();
            (out.terminated[game], out.truncated[game]) = (winner.is_some(), winner.is_none());
            if winner.is_some() && !slot.is_reported {
                let ranking = self.seats.ranking(&slot.position);
                let rewards = seats::rewards(players, &ranking);
                for (cell, reward) in out.rewards[game * players..].iter_mut().zip(rewards) {
                    *cell = reward as f32;
                }
            }
            slot.is_reported = true;
            if self.autoreset {
                let filled = out.final_observations.len();
                out.final_observations.resize(filled + players * HOLES, 0);
                encoding::observe(&slot.position, &mut out.final_observations[filled..]);
                *slot = self.starts[game % self.starts.len()];
                // A start that is already won is still the game that has just been paid for.
                slot.is_reported = slot.is_over;
            }
        }
        out
    }

    fn workers(&self) -> Workers {
        Workers::shared(if self.size() > GAMES_PER_JOB { self.threads } else { 1 })
    }
}

fn check_alike<'a>(
    first: &Position,
    mut positions: impl Iterator<Item = &'a Position>,
) -> Result<(), SetupError> {
    let kind = |position: &Position| (Seats::of(position), position.rules());
    match positions.position(|position| kind(position) != kind(first)) {
        Some(index) => Err(SetupError(format!(
            "position {index} differs from the first in its colours or its rules; \
             a batch has one seating and one set of rules"
        ))),
        None => Ok(()),
    }
}
