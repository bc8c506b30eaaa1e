//! Batches from the arrays that show their games.

use sternhalma_core::{Color, Generator, HOLES, Kernel, MoveSet, Position, Progress, SetupError};
use sternhalma_core::{dispatch, interruptible};

use super::{Batch, GAMES, Starts};
use crate::encoding;
use crate::memory::with_room;
use crate::slot::Slot;

/// The positions of so many games are still in the first-level cache when their moves are made.
const PART: usize = 64;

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
        let mut slots: Vec<Slot> = with_room(turns.len(), GAMES)?;
        let mut generator = Box::<Generator>::default();
        interruptible(&|| progress.is_stopped(), || {
            dispatch!(Kernel::active(), |simd| {
                while slots.len() < turns.len() && !progress.is_stopped() {
                    let first = slots.len();
                    for (game, &turn) in (first..).zip(&turns[first..]).take(PART) {
                        let own = game * players..(game + 1) * players;
                        let places = places.get(own.clone()).unwrap_or_default();
                        let position = seated(&colors, turn, places)
                            .and_then(
                                #[inline(always)]
                                |(turn, places)| {
                                    encoding::position_of(simd, like, &planes[own], turn, &places)
                                },
                            )
                            .map_err(|why| SetupError(format!("observation {game}: {why}")))?;
                        slots.push(Slot::with_moves(position, MoveSet::NONE));
                    }
                    let games = slots[first..].iter_mut().take_while(|_| !progress.is_stopped());
                    generator.renew(simd, games.map(|slot| (&slot.position, &mut slot.moves)));
                }
                Ok(())
            })
        })?;
        Ok(Batch::of(*like, slots, Starts::Unmoved))
    }
}

/// The colours of a turn and of the places, which are given as seats.
#[inline(always)]
fn seated(colors: &[Color], turn: i64, places: &[i8]) -> Result<(Color, Vec<Color>), SetupError> {
    let color = |seat: i64| colors.get(usize::try_from(seat).ok()?).copied();
    let last = colors.len() - 1;
    let refusal = || SetupError(format!("turn is {turn}, but the seats are 0 to {last}"));
    Ok((
        color(turn).ok_or_else(refusal)?,
        places.iter().map_while(|&seat| color(seat.into())).collect(),
    ))
}
