//! Stored games as training rows.

use sternhalma_core::{HOLES, Kernel, Position, Progress, SetupError, dispatch, interruptible};

use crate::encoding::{self, StoredMove};
use crate::memory::{repeated, with_room};
use crate::{Seats, rewards};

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
}

/// Checks and replays games from `start`. Game i has `moves[offsets[i]..offsets[i + 1]]`, and was
/// won by the seat `winners[i]`, on the board or by a concession.
pub fn replay(
    start: &Position,
    offsets: &[i64],
    moves: &[StoredMove],
    winners: &[Option<usize>],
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
    };
    interruptible(&|| progress.is_stopped(), || {
        dispatch!(Kernel::active(), |simd| {
            for (game, (bounds, &winner)) in offsets.windows(2).zip(winners).enumerate() {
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
                    position.advance_normalized(simd, chosen);
                }
                let mut ranking = seats.ranking(&position);
                if ranking.first() != winner.as_ref() {
                    ranking = Vec::from_iter(winner);
                }
                let rewards = Vec::from_iter(rewards(seats.count(), &ranking));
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
