//! Many games that advance in step.

mod choices;
mod derived;
mod draws;
mod lists;
mod observed;
mod playouts;
mod starts;
mod views;

use std::fmt;

use sternhalma_core::{
    AtLimit, Generator, HOLES, Kernel, Move, Position, Progress, Rules, SetupError, dispatch,
    interruptible,
};

use sternhalma_engine::reserve;

use crate::Seats;
use crate::encoding::{self, ActionError};
use crate::memory::{collected, repeated, with_room};
use crate::slot::{self, Slot};
use crate::workers::Workers;
use starts::{Starts, check_alike};

/// Fewer games than this are not worth handing to another thread.
const GAMES_PER_JOB: usize = 512;

/// What a batch and its arrays are called when they do not fit.
const GAMES: &str = "a batch of this size";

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
            ActionError::NoSuchMove(-1) => write!(
                f,
                "game {game}: action -1 names no move; sample gives it to the games outside its \
                 mask, so fill in their actions before the step"
            ),
            ActionError::NoSuchMove(_) => write!(f, "game {game}: {cause}"),
            ActionError::Illegal(_) => write!(f, "game {game}: action {action}: {cause}"),
        }
    }
}

/// What a step did, with a row for each game.
pub struct Outcomes {
    /// By game and seat, the [`Seats::rewards`] of a game that has just ended.
    pub rewards: Vec<f32>,
    /// Whether the game is won, on the board or by score.
    pub terminated: Vec<bool>,
    /// Whether the game met the ply limit, and is not scored.
    pub truncated: Vec<bool>,
    /// The last observation of only those games that restarted.
    pub final_observations: Vec<u8>,
}

/// The state of one game: its position, its plies, and whether its end has been reported.
type SavedGame = (Position, u32, bool);

/// Games of one seating and one set of rules. Every slice argument has a row for each game.
pub struct Batch {
    pub(crate) slots: Vec<Slot>,
    starts: Starts,
    /// The games that the last step ended and restarted.
    finished: Vec<Slot>,
    /// Some position with the colours and the rules of every game.
    like: Position,
    seats: Seats,
    /// The ply limit.
    pub max_plies: u32,
    /// What happens to a game that reaches it.
    pub at_limit: AtLimit,
    /// Whether a game that ends restarts in the same step.
    pub autoreset: bool,
    /// With a game's index and [`Batch::draws`], this names the random stream of a sample.
    pub seed: u64,
    /// The number of samples so far.
    pub draws: u64,
    /// The number of batches and searches that have been given random streams of their own.
    pub splits: u64,
    /// The number of steps and resets so far, which names the random streams of new games.
    pub restarts: u64,
    /// The most threads to use.
    pub threads: usize,
}

impl Batch {
    fn of(like: Position, slots: Vec<Slot>, starts: Starts) -> Batch {
        Batch {
            slots,
            starts,
            finished: Vec::new(),
            like,
            seats: Seats::of(&like),
            max_plies: u32::MAX,
            at_limit: AtLimit::Truncate,
            autoreset: false,
            seed: 0,
            draws: 0,
            splits: 0,
            restarts: 0,
            threads: 1,
        }
    }

    /// The number of games.
    pub fn size(&self) -> usize {
        self.slots.len()
    }

    /// The seats of every game.
    pub fn seats(&self) -> Seats {
        self.seats
    }

    /// Some position with the colours and the rules of every game, even if there is no game.
    pub fn like(&self) -> &Position {
        &self.like
    }

    /// The state of each game.
    pub fn games(&self) -> impl ExactSizeIterator<Item = SavedGame> {
        self.slots.iter().map(|slot| (slot.position, slot.plies, slot.is_reported))
    }

    /// The rules of every game.
    pub fn rules(&self) -> Rules {
        self.like.rules()
    }

    /// The position of one game.
    pub fn position(&self, game: usize) -> Option<Position> {
        self.slots.get(game).map(|slot| slot.position)
    }

    /// Puts the games, and those that are [`Batch::finished`], in the states that [`Batch::games`]
    /// gave. The batch means nothing if `progress` was stopped.
    pub fn restore(
        &mut self,
        games: &[SavedGame],
        finished: &[SavedGame],
        progress: &Progress,
    ) -> Result<(), SetupError> {
        check_alike(&self.like, games.iter().chain(finished).map(|(position, ..)| position))?;
        if games.len() != self.size() || finished.len() > self.size() {
            return Err(SetupError(format!("{} games cannot fill this batch", games.len())));
        }
        self.keep_starts()?;
        self.finished = collected(self.slots[..finished.len()].iter().copied(), GAMES)?;
        let pairs =
            self.slots.iter_mut().chain(&mut self.finished).zip(games.iter().chain(finished));
        interruptible(&|| progress.is_stopped(), || {
            for (slot, &(ref position, plies, is_reported)) in
                pairs.take_while(|_| !progress.is_stopped())
            {
                let is_over = slot::is_over(position, plies, self.max_plies);
                let listed = if slot.position == *position { *slot } else { Slot::new(position) };
                *slot = Slot { plies, is_over, is_reported, ..listed };
            }
        });
        Ok(())
    }

    /// Writes the move of each action, or gives the first refusal. Games for which `rests` holds
    /// get none.
    pub fn check(
        &self,
        actions: &[i64],
        rests: impl Fn(i64) -> bool,
        moves: &mut [Option<Move>],
    ) -> Result<(), BatchError> {
        for (game, (slot, &action)) in self.slots.iter().zip(actions).enumerate() {
            let chosen = slot.legal_move(action);
            if chosen.is_none() && !rests(action) {
                let cause = encoding::move_of(&slot.position, action).err();
                let cause = cause.unwrap_or(ActionError::NoSuchMove(action));
                return Err(BatchError { game, action, cause });
            }
            moves[game] = chosen;
        }
        Ok(())
    }

    /// A copy, which plays on as this batch would.
    pub fn try_clone(&self) -> Result<Batch, SetupError> {
        let copy = |slots: &[Slot]| collected(slots.iter().copied(), GAMES);
        let (slots, finished) = (copy(&self.slots)?, copy(&self.finished)?);
        Ok(Batch { slots, starts: self.starts.of(0..self.size())?, finished, ..*self })
    }

    /// Plays the moves that [`Batch::check`] gave. After an error no game has moved. The batch
    /// means nothing if `progress` was stopped.
    pub fn step(
        &mut self,
        moves: &[Option<Move>],
        progress: &Progress,
    ) -> Result<Outcomes, SetupError> {
        let mut outcomes = self.blank_outcomes()?;
        self.keep_starts()?;
        if self.autoreset {
            // This touches no page, and the list keeps its room for the next step.
            let missing = self.size() - self.finished.len();
            reserve(&mut self.finished, missing, GAMES)?;
        }
        let (workers, max_plies) = (self.workers(), self.max_plies);
        let jobs = self.slots.chunks_mut(GAMES_PER_JOB).zip(moves.chunks(GAMES_PER_JOB));
        let play = |slots: &mut [Slot], moves: &[Option<Move>]| {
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
        };
        workers.map(jobs, |(slots, moves)| {
            interruptible(&|| progress.is_stopped(), || play(slots, moves))
        });
        interruptible(&|| progress.is_stopped(), || self.settle(&mut outcomes, progress));
        Ok(outcomes)
    }

    /// The outcomes of a step that ends no game, with room for those of one that ends them all.
    fn blank_outcomes(&self) -> Result<Outcomes, SetupError> {
        let (size, players, what) = (self.size(), self.seats.count(), "a step of this batch");
        let restarts = if self.autoreset { size } else { 0 };
        Ok(Outcomes {
            rewards: repeated(0.0, size * players, what)?,
            terminated: repeated(false, size, what)?,
            truncated: repeated(false, size, what)?,
            final_observations: with_room(restarts * players * HOLES, what)?,
        })
    }

    /// Reports the games that are over, and restarts them under autoreset.
    fn settle(&mut self, out: &mut Outcomes, progress: &Progress) {
        let players = self.seats.count();
        self.finished.clear();
        for game in 0..self.size() {
            let slot = &mut self.slots[game];
            if !slot.is_over {
                continue;
            }
            let is_won = slot.winner(self.at_limit).is_some();
            (out.terminated[game], out.truncated[game]) = (is_won, !is_won);
            if is_won && !slot.is_reported {
                let rewards = self.seats.rewards(slot.game(self.at_limit).places());
                for (cell, reward) in
                    out.rewards[game * players..][..players].iter_mut().zip(rewards)
                {
                    *cell = reward as f32;
                }
            }
            slot.is_reported = true;
            if self.autoreset {
                let filled = out.final_observations.len();
                out.final_observations.resize(filled + players * HOLES, 0);
                encoding::observe(&slot.position, &mut out.final_observations[filled..]);
                self.finished.push(*slot);
                self.restart(game, progress);
                // A fixed start that is already won is still the game that has just been paid for.
                self.slots[game].is_reported =
                    self.slots[game].is_over && self.opening_plies().is_none();
            }
        }
        self.restarts = self.restarts.wrapping_add(1);
        out.final_observations.shrink_to_fit();
    }

    fn workers(&self) -> Workers {
        // A call on fewer games is over before a second thread has woken.
        let least = GAMES_PER_JOB * if self.rules().may_be_slow() { 1 } else { 3 };
        Workers::shared(if self.size() > least { self.threads } else { 1 })
    }
}
