//! Stored games as training rows.

use sternhalma_core::{HOLES, Kernel, Position, Progress, SetupError, dispatch};
use sternhalma_engine::reserve;

use crate::Seats;
use crate::encoding::{self, ACTIONS, StoredMove};

/// A row for each ply: the position before it, and the choice made.
pub struct Rows {
    /// As [`encoding::observe`] writes them.
    pub observations: Vec<u8>,
    /// The legal actions.
    pub masks: Vec<[bool; ACTIONS]>,
    /// The action that was played.
    pub actions: Vec<i64>,
    /// The mover's seat.
    pub seats: Vec<i8>,
}

/// Checks and replays games from `start`. Game i has `moves[offsets[i]..offsets[i + 1]]`.
pub fn replay(
    start: &Position,
    offsets: &[i64],
    moves: &[StoredMove],
    progress: &Progress,
) -> Result<Rows, SetupError> {
    let ends = (offsets.first().copied(), offsets.last().copied());
    if !offsets.is_sorted() || ends != (Some(0), Some(moves.len() as i64)) {
        return Err(SetupError("the offsets must rise from 0 to the number of moves".into()));
    }
    let (start, seats) = (start.normalized(), Seats::of(start));
    let width = seats.count() * HOLES;
    let mut rows = Rows {
        observations: vec![0; moves.len() * width],
        masks: Vec::new(),
        actions: vec![0; moves.len()],
        seats: vec![0; moves.len()],
    };
    reserve(&mut rows.masks, moves.len(), "the masks of these plies")?;
    rows.masks.resize(moves.len(), [false; ACTIONS]);
    dispatch!(Kernel::active(), |simd| {
        for (game, bounds) in offsets.windows(2).enumerate() {
            let mut position = start;
            for (ply, row) in (bounds[0] as usize..bounds[1] as usize).enumerate() {
                if progress.is_stopped() {
                    return Ok(rows);
                }
                let (mover, legal) = (position.turn(), position.moves_with(simd));
                let chosen = encoding::restore(moves[row]).filter(|&chosen| legal.contains(chosen));
                let chosen = chosen.ok_or_else(|| refusal(&position, moves[row], game, ply))?;
                encoding::observe(&position, &mut rows.observations[row * width..][..width]);
                encoding::mask(simd, mover, &legal, &mut rows.masks[row]);
                rows.actions[row] = encoding::encode(&position, chosen) as i64;
                rows.seats[row] = seats.seat(mover) as i8;
                position.advance_normalized(simd, chosen);
            }
        }
        Ok(rows)
    })
}

fn refusal(position: &Position, stored: StoredMove, game: usize, ply: usize) -> SetupError {
    let why = match encoding::restore(stored).map(|chosen| position.check(&chosen.into())) {
        Some(Err(illegal)) => illegal.to_string(),
        _ => format!("{stored:?} is not a pair of holes"),
    };
    SetupError(format!("game {game}, ply {ply}: {why}"))
}
