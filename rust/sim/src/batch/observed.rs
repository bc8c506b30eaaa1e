//! Batches from the arrays that show their games.

use sternhalma_core::{Color, Generator, HOLES, Kernel, MoveSet, Position, Progress, SetupError};
use sternhalma_core::{dispatch, interruptible};

use super::{Batch, GAMES, GAMES_PER_JOB};
use crate::encoding;
use crate::memory::{collected, with_room};
use crate::slot::Slot;

impl Batch {
    /// The reverse of [`Batch::observe`] and [`Batch::turns`], for games with the colours and rules
    /// of `like`. `places` are those of [`Batch::places`], or empty to award them as in a setup.
    ///
    /// The batch means nothing if `progress` was stopped.
    pub fn from_observations(
        like: &Position,
        observations: &[u8],
        turns: &[i64],
        places: &[i8],
        progress: &Progress,
    ) -> Result<Batch, SetupError> {
        let colors = Vec::from_iter(like.colors());
        let (planes, players) = (observations.as_chunks::<HOLES>().0, colors.len());
        let mut placed: Vec<Color> = Vec::new();
        let mut position = |game: usize| {
            let turn = usize::try_from(turns[game]).ok().and_then(|seat| colors.get(seat));
            let turn = turn.ok_or_else(|| {
                SetupError(format!(
                    "turn is {}, but the seats are 0 to {}",
                    turns[game],
                    players - 1
                ))
            })?;
            let seats = places.iter().skip(game * players).take(players);
            placed.clear();
            placed.extend(seats.map_while(|&seat| colors.get(usize::try_from(seat).ok()?)));
            encoding::position_of(like, &planes[game * players..][..players], *turn, &placed)
        };
        let mut slots: Vec<Slot> = with_room(turns.len(), GAMES)?;
        let mut generator = Box::<Generator>::default();
        interruptible(&|| progress.is_stopped(), || {
            dispatch!(Kernel::active(), |simd| {
                // In parts, so that the positions are still in the cache for their moves.
                while slots.len() < turns.len() && !progress.is_stopped() {
                    let first = slots.len();
                    for game in first..turns.len().min(first + GAMES_PER_JOB) {
                        let position = position(game)
                            .map_err(|why| SetupError(format!("observation {game}: {why}")))?;
                        slots.push(Slot::with_moves(position, MoveSet::NONE));
                    }
                    let games = slots[first..].iter_mut().take_while(|_| !progress.is_stopped());
                    generator.renew(simd, games.map(|slot| (&slot.position, &mut slot.moves)));
                }
                Ok(())
            })
        })?;
        let mut starts = collected(slots.iter().copied(), GAMES)?;
        if starts.is_empty() {
            starts.push(Slot::new(like));
        }
        Ok(Batch::of(slots, starts))
    }
}
