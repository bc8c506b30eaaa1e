//! Stored games as training rows.

use sternhalma_core::{
    Color, HOLES, Kernel, Position, Progress, SetupError, dispatch, interruptible,
};

use crate::Seats;
use crate::encoding::{self, StoredMove};
use crate::memory::{repeated, with_room};

/// A row for each ply: the position before it, and the choice made.
pub struct Rows {
    /// As [`encoding::observe`] writes them.
    pub observations: Vec<u8>,
    /// The legal actions.
    pub masks: Vec<bool>,
    /// The action that was played.
    pub actions: Vec<i64>,
    /// The mover's seat.
    pub seats: Vec<i8>,
    /// The reward that the mover got at the end of the game.
    pub outcomes: Vec<f32>,
    /// The seat in each place so far, with -1 for a place that is not taken.
    pub places: Vec<i8>,
}

/// How a stored game is said to have ended.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    /// The colour that won on the board, by score or by a concession.
    pub winner: Option<Color>,
    /// Whether the game reached a limit at which it is scored. Its winner is then checked.
    pub is_at_scored_limit: bool,
}

impl Ending {
    fn places(self, end: &Position) -> Result<Vec<Color>, SetupError> {
        if self.is_at_scored_limit {
            let places = Vec::from_iter(end.scored_places());
            if self.winner != Some(places[0]) {
                let given = self.winner.map_or("nobody", Color::name);
                let why =
                    format!("the winner is given as {given}, but the moves give {}", places[0]);
                return Err(SetupError(why));
            }
            Ok(places)
        } else if end.places().next() == self.winner {
            Ok(end.places().collect())
        } else {
            Ok(Vec::from_iter(self.winner))
        }
    }
}

/// Checks and replays games from `start`. Game i has `moves[offsets[i]..offsets[i + 1]]`.
pub fn replay(
    start: &Position,
    offsets: &[i64],
    moves: &[StoredMove],
    endings: &[Ending],
    progress: &Progress,
) -> Result<Rows, SetupError> {
    let ends = (offsets.first().copied(), offsets.last().copied());
    if !offsets.is_sorted() || ends != (Some(0), Some(moves.len() as i64)) {
        return Err(SetupError("the offsets must rise from 0 to the number of moves".into()));
    }
    let (start, seats) = (start.normalized(), Seats::of(start));
    let (width, actions) = (seats.count() * HOLES, encoding::action_count(start.rules()));
    let what = "the arrays of these plies";
    let mut rows = Rows {
        observations: repeated(0, moves.len() * width, what)?,
        masks: repeated(false, moves.len() * actions, what)?,
        actions: repeated(0, moves.len(), what)?,
        seats: repeated(0, moves.len(), what)?,
        outcomes: with_room(moves.len(), what)?,
        places: repeated(-1, moves.len() * seats.count(), what)?,
    };
    interruptible(&|| progress.is_stopped(), || {
        dispatch!(Kernel::active(), |simd| {
            for (game, (bounds, ending)) in offsets.windows(2).zip(endings).enumerate() {
                let mut position = start;
                for (ply, row) in (bounds[0] as usize..bounds[1] as usize).enumerate() {
                    if progress.is_stopped() {
                        return Ok(rows);
                    }
                    let (mover, legal) = (position.turn(), position.moves_with(simd));
                    let chosen =
                        encoding::restore(moves[row]).filter(|&chosen| legal.contains(chosen));
                    let chosen = chosen.ok_or_else(|| refusal(&position, moves[row], game, ply))?;
                    encoding::observe(&position, &mut rows.observations[row * width..][..width]);
                    encoding::mask(
                        simd,
                        mover,
                        &legal,
                        &mut rows.masks[row * actions..][..actions],
                    );
                    rows.actions[row] = encoding::encode(&position, chosen) as i64;
                    rows.seats[row] = seats.seat(mover) as i8;
                    for (place, color) in position.places().enumerate() {
                        rows.places[row * seats.count() + place] = seats.seat(color) as i8;
                    }
                    position.advance_normalized(simd, chosen);
                }
                let rewards = seats.rewards(ending.places(&position)?);
                let movers = &rows.seats[bounds[0] as usize..bounds[1] as usize];
                rows.outcomes.extend(movers.iter().map(|&seat| rewards[seat as usize] as f32));
            }
            Ok(rows)
        })
    })
}

fn refusal(position: &Position, stored: StoredMove, game: usize, ply: usize) -> SetupError {
    let why = match encoding::restore(stored).map(|chosen| position.check(&chosen.into())) {
        Some(Err(illegal)) => illegal.to_string(),
        _ => format!("{stored:?} is not a pair of holes"),
    };
    SetupError(format!("game {game}, ply {ply}: {why}"))
}
