//! Many games that advance in step.

mod choices;
mod derived;
mod draws;
mod observed;
mod views;

use std::fmt;

use sternhalma_core::{
    AtLimit, Generator, HOLES, Kernel, Move, Position, Progress, Rules, SetupError, dispatch,
    interruptible,
};

use crate::Seats;
use crate::encoding::{self, ActionError};
use crate::memory::{collected, repeated, with_room};
use crate::slot::Slot;
use crate::workers::Workers;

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
    /// One start for all games, or one for each.
    starts: Vec<Slot>,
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
    /// The most threads to use.
    pub threads: usize,
}

impl Batch {
    /// `size` games from one start, or from one each, on one thread, without limit or autoreset.
    ///
    /// The batch means nothing if `progress` was stopped.
    pub fn new(size: usize, starts: &[Position], progress: &Progress) -> Result<Batch, SetupError> {
        let Some(first) = starts.first().filter(|_| [1, size].contains(&starts.len())) else {
            return Err(SetupError(
                "a batch needs one start for all games, or one for each".into(),
            ));
        };
        check_alike(first, starts.iter())?;
        let mut slots = with_room(size, GAMES)?;
        let wanted = starts.iter().enumerate();
        let wanted = wanted.take_while(|&(index, _)| index == 0 || !progress.is_stopped());
        let mut starts = with_room(starts.len(), GAMES)?;
        interruptible(&|| progress.is_stopped(), || {
            starts.extend(wanted.map(|(_, start)| Slot::new(start)))
        });
        slots.extend(starts.iter().cycle().take(size).take_while(|_| !progress.is_stopped()));
        Ok(Batch::of(slots, starts))
    }

    fn of(slots: Vec<Slot>, starts: Vec<Slot>) -> Batch {
        let seats = Seats::of(&starts[0].position);
        let (max_plies, at_limit) = (u32::MAX, AtLimit::Truncate);
        let (autoreset, seed, draws, splits, threads) = (false, 0, 0, 0, 1);
        Batch { slots, starts, seats, max_plies, at_limit, autoreset, seed, draws, splits, threads }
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
    pub fn starts(&self) -> impl ExactSizeIterator<Item = &Position> {
        self.starts.iter().map(|slot| &slot.position)
    }

    /// The state of each game.
    pub fn games(&self) -> impl ExactSizeIterator<Item = SavedGame> {
        self.slots.iter().map(|slot| (slot.position, slot.plies, slot.is_reported))
    }

    /// The rules of every game.
    pub fn rules(&self) -> Rules {
        self.starts[0].position.rules()
    }

    /// The position of one game.
    pub fn position(&self, game: usize) -> Option<Position> {
        self.slots.get(game).map(|slot| slot.position)
    }

    /// Puts the games in the states that [`Batch::games`] gave. The batch means nothing if
    /// `progress` was stopped.
    pub fn restore(&mut self, games: &[SavedGame], progress: &Progress) -> Result<(), SetupError> {
        check_alike(&self.starts[0].position, games.iter().map(|(position, ..)| position))?;
        if games.len() != self.size() {
            return Err(SetupError(format!("{} games cannot fill this batch", games.len())));
        }
        let pairs = self.slots.iter_mut().zip(games).take_while(|_| !progress.is_stopped());
        interruptible(&|| progress.is_stopped(), || {
            for (slot, &(ref position, plies, is_reported)) in pairs {
                let is_over = position.winner().is_some() || plies >= self.max_plies;
                let listed = if slot.position == *position { *slot } else { Slot::new(position) };
                *slot = Slot { plies, is_over, is_reported, ..listed };
            }
        });
        Ok(())
    }

    /// Returns the games for which `chosen` holds to their starts.
    pub fn reset(&mut self, chosen: impl Fn(usize) -> bool) {
        for (game, slot) in self.slots.iter_mut().enumerate().filter(|(game, _)| chosen(*game)) {
            *slot = self.starts[game % self.starts.len()];
        }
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
        Ok(Batch { slots: copy(&self.slots)?, starts: copy(&self.starts)?, ..*self })
    }

    /// Plays the moves that [`Batch::check`] gave. After an error no game has moved. The batch
    /// means nothing if `progress` was stopped.
    pub fn step(
        &mut self,
        moves: &[Option<Move>],
        progress: &Progress,
    ) -> Result<Outcomes, SetupError> {
        let mut outcomes = self.blank_outcomes()?;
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
        self.settle(&mut outcomes);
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
    fn settle(&mut self, out: &mut Outcomes) {
        let players = self.seats.count();
        for (game, slot) in self.slots.iter_mut().enumerate().filter(|(_, slot)| slot.is_over) {
            let is_won = slot.position.winner().is_some() || self.at_limit == AtLimit::Score;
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
                *slot = self.starts[game % self.starts.len()];
                // A start that is already won is still the game that has just been paid for.
                slot.is_reported = slot.is_over;
            }
        }
        out.final_observations.shrink_to_fit();
    }

    fn workers(&self) -> Workers {
        Workers::shared(if self.size() > GAMES_PER_JOB { self.threads } else { 1 })
    }
}

fn check_alike<'a>(
    first: &Position,
    mut positions: impl Iterator<Item = &'a Position>,
) -> Result<(), SetupError> {
    let seats = Seats::of(first);
    match positions.position(|position| Seats::of(position) != seats) {
        Some(index) => Err(SetupError(format!(
            "position {index} differs from the first in its colours or its rules; \
             a batch has one seating and one set of rules"
        ))),
        None => Ok(()),
    }
}
