//! The games of a batch as arrays.

use sternhalma_core::{AtLimit, Progress, SetupError, dispatch};
use sternhalma_core::{HOLES, Kernel, MAX_MOVES_ANY_CAMP, MAX_PIECES_ANY_CAMP};
use sternhalma_engine::{position_key, reserve};

use super::{Batch, GAMES, GAMES_PER_JOB};
use crate::encoding::{self, PASS};
use crate::memory::with_room;
use crate::slot::Slot;

const LISTS: &str = "the legal actions";

impl Batch {
    /// The seat to move in each game.
    pub fn turns(&self) -> impl ExactSizeIterator<Item = i8> {
        self.slots.iter().map(|slot| self.seats.seat(slot.position.turn()) as i8)
    }

    /// The winner's seat in each game, or -1.
    pub fn winners(&self) -> impl ExactSizeIterator<Item = i8> {
        let seat = |color| self.seats.seat(color) as i8;
        self.slots.iter().map(move |slot| slot.winner(self.at_limit).map_or(-1, seat))
    }

    /// Whether each game was scored at the limit.
    pub fn scored(&self) -> impl ExactSizeIterator<Item = bool> {
        let is_at_limit = |slot: &Slot| slot.is_over && slot.position.winner().is_none();
        self.slots.iter().map(move |slot| self.at_limit == AtLimit::Score && is_at_limit(slot))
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

    /// The same set as [`Batch::action_mask`]: game i has `actions[offsets[i]..offsets[i + 1]]`.
    /// If `progress` was stopped, the lists have only the first games.
    pub fn legal_actions(&self, progress: &Progress) -> Result<(Vec<i64>, Vec<i64>), SetupError> {
        let (mut offsets, mut actions) = (with_room(self.size() + 1, LISTS)?, Vec::new());
        offsets.push(0);
        dispatch!(Kernel::active(), |simd| {
            for slot in self.slots.iter().take_while(|_| !progress.is_stopped()) {
                reserve(&mut actions, MAX_MOVES_ANY_CAMP, LISTS)?;
                if slot.is_over {
                    actions.push(PASS as i64);
                } else {
                    encoding::list(simd, slot.position.turn(), &slot.moves, &mut actions);
                }
                offsets.push(actions.len() as i64);
            }
            Ok(())
        })?;
        Ok((offsets, actions))
    }

    /// The origin and the destination, in the mover's view, of each of [`Batch::legal_actions`].
    /// Both are [`HOLES`] for the pass.
    pub fn holes_of(
        &self,
        offsets: &[i64],
        actions: &[i64],
        progress: &Progress,
    ) -> Result<(Vec<i64>, Vec<i64>), SetupError> {
        let (mut origins, mut destinations) =
            (with_room(actions.len(), LISTS)?, with_room(actions.len(), LISTS)?);
        let slots = self.slots.iter().take_while(|_| !progress.is_stopped());
        for (slot, bounds) in slots.zip(offsets.windows(2)) {
            let (mover, mut numbers) = (slot.position.turn(), [0; MAX_PIECES_ANY_CAMP]);
            for (number, piece) in numbers.iter_mut().zip(slot.position.pieces(mover)) {
                *number = piece.number_seen_by(mover) as i64;
            }
            match &actions[bounds[0] as usize..bounds[1] as usize] {
                [action] if *action == PASS as i64 => {
                    origins.push(HOLES as i64);
                    destinations.push(HOLES as i64);
                }
                actions => {
                    let parts = actions.iter().map(|&action| encoding::split(action as usize));
                    origins.extend(parts.clone().map(|(piece, _)| numbers[piece]));
                    destinations.extend(parts.map(|(_, destination)| destination as i64));
                }
            }
        }
        Ok((origins, destinations))
    }
}
