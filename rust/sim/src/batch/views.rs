//! The games of a batch as arrays.

use sternhalma_core::{HOLES, Kernel, Outcome};
use sternhalma_core::{Progress, SetupError, dispatch};
use sternhalma_engine::position_key;

use super::{Batch, GAMES, GAMES_PER_JOB};
use crate::encoding::{self, PASS};
use crate::memory::with_room;
use crate::slot::Slot;

impl Batch {
    /// The seat to move in each game.
    pub fn turns(&self) -> impl ExactSizeIterator<Item = i8> {
        self.slots.iter().map(|slot| self.seats.seat(slot.position.turn()) as i8)
    }

    /// The plies that each game has played.
    pub fn plies(&self) -> impl ExactSizeIterator<Item = i32> {
        self.slots.iter().map(|slot| slot.plies as i32)
    }

    /// The winner's seat in each game, or -1.
    pub fn winners(&self) -> impl ExactSizeIterator<Item = i8> {
        let seat = |color| self.seats.seat(color) as i8;
        self.slots.iter().map(move |slot| slot.winner(self.at_limit).map_or(-1, seat))
    }

    /// Whether each game was scored at the limit.
    pub fn scored(&self) -> impl ExactSizeIterator<Item = bool> {
        let outcome = |slot: &Slot| slot.game(self.at_limit).outcome();
        self.slots
            .iter()
            .map(move |slot| matches!(outcome(slot), Some(Outcome::Adjudicated { .. })))
    }

    /// Whether each game goes on with a pass of a colour that has finished.
    pub fn auto_passes(&self) -> impl ExactSizeIterator<Item = bool> {
        self.slots.iter().map(|slot| !slot.is_over && slot.position.is_auto_pass())
    }

    /// Whether each game is neither won nor at its limit.
    pub fn open(&self) -> impl ExactSizeIterator<Item = bool> {
        self.slots.iter().map(|slot| !slot.is_over)
    }

    /// For each game, the seat in each place, with -1 for a place that is not taken.
    pub fn places(&self) -> Result<Vec<i8>, SetupError> {
        let mut places = with_room(self.size() * self.seats.count(), GAMES)?;
        places.extend(self.slots.iter().flat_map(|slot| {
            let seats = slot.game(self.at_limit).places().map(|color| self.seats.seat(color) as i8);
            seats.chain(std::iter::repeat(-1)).take(self.seats.count())
        }));
        Ok(places)
    }

    /// A hash of each position.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = u64> {
        let key = position_key(self.rules());
        self.slots.iter().map(move |slot| key(&slot.position))
    }

    /// For each game, the steps that each colour needs on an empty board, from the mover on.
    /// They mean nothing if `progress` was stopped.
    pub fn distances(&self, progress: &Progress) -> Result<Vec<i32>, SetupError> {
        let mut distances = with_room(self.size() * self.seats.count(), GAMES)?;
        let positions = self.slots.iter().map(|slot| &slot.position);
        for position in positions.take_while(|_| !progress.is_stopped()) {
            distances.extend(
                encoding::plane_colors(position).map(|color| position.distance(color) as i32),
            );
        }
        Ok(distances)
    }

    /// Writes [`encoding::observe`] of each game, until `progress` is stopped.
    pub fn observe(&self, observations: &mut [u8], progress: &Progress) {
        let width = self.seats.count() * HOLES;
        let jobs =
            self.slots.chunks(GAMES_PER_JOB).zip(observations.chunks_mut(GAMES_PER_JOB * width));
        self.workers().map(jobs, |(slots, rows)| {
            if progress.is_stopped() {
                return;
            }
            let games = slots.iter().zip(rows.chunks_exact_mut(width));
            dispatch!(Kernel::active(), |simd| for (slot, planes) in games {
                encoding::observe_with(simd, &slot.position, planes);
            })
        });
    }

    /// Writes the legal actions of each game. One that is over offers only the pass.
    /// It leaves off once `progress` is stopped.
    pub fn action_mask(&self, masks: &mut [bool], progress: &Progress) {
        let width = encoding::action_count(self.rules());
        let jobs = self.slots.chunks(GAMES_PER_JOB).zip(masks.chunks_mut(GAMES_PER_JOB * width));
        self.workers().map(jobs, |(slots, masks)| {
            if progress.is_stopped() {
                return;
            }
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
}
