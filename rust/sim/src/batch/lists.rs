//! The legal moves of a batch as lists, either end to end or in rows of one width.

use sternhalma_core::{HOLES, Kernel, Progress, SetupError, dispatch};

use super::{Batch, GAMES_PER_JOB};
use crate::encoding::{self, Lister, PASS};
use crate::memory::{repeated, with_room};
use crate::slot::Slot;

const LISTS: &str = "the legal actions";

impl Batch {
    /// Where each game's moves begin if all are listed end to end, and then where they end. A game
    /// that is over has only the pass.
    pub fn move_offsets(&self) -> Result<Vec<i64>, SetupError> {
        let (mut offsets, mut total) = (with_room(self.size() + 1, LISTS)?, 0);
        offsets.push(0);
        dispatch!(Kernel::active(), |_simd| for slot in &self.slots {
            total += slot.move_count() as i64;
            offsets.push(total);
        });
        Ok(offsets)
    }

    /// The same set as [`Batch::action_mask`]: game i has `actions[offsets[i]..offsets[i + 1]]`.
    /// The actions mean nothing if `progress` was stopped.
    pub fn legal_actions(&self, progress: &Progress) -> Result<(Vec<i64>, Vec<i64>), SetupError> {
        let offsets = self.move_offsets()?;
        let mut actions = repeated(PASS as i64, offsets[self.size()] as usize, LISTS)?;
        self.list_moves(|game| offsets[game] as usize, &mut actions, None, progress);
        Ok((offsets, actions))
    }

    /// Writes the rising actions of each game from `offset(game)` on, and the pass in any room that
    /// is left before the next. `holes` get their origins and destinations in the mover's view,
    /// which are both [`HOLES`] for the pass. It leaves off once `progress` is stopped.
    pub fn list_moves<'a>(
        &self,
        offset: impl Fn(usize) -> usize + Sync,
        mut actions: &'a mut [i64],
        mut holes: Option<[&'a mut [i64]; 2]>,
        progress: &Progress,
    ) {
        let room = |games: std::ops::Range<usize>| offset(games.end) - offset(games.start);
        let jobs = self.slots.chunks(GAMES_PER_JOB).enumerate().map(|(job, slots)| {
            let first = job * GAMES_PER_JOB;
            (first, slots, split_off(&mut actions, &mut holes, room(first..first + slots.len())))
        });
        self.workers().map(jobs, |(first, slots, (mut actions, mut holes))| {
            if progress.is_stopped() {
                return;
            }
            let mut lister = Lister::new();
            dispatch!(Kernel::active(), |simd| for (game, slot) in (first..).zip(slots) {
                let listed = if slot.is_over {
                    &[PASS as u16]
                } else {
                    lister.list(simd, slot.position.turn(), &slot.moves)
                };
                let (row, holes) = split_off(&mut actions, &mut holes, room(game..game + 1));
                write(row, listed, PASS, usize::from);
                if let Some(holes) = holes {
                    write_holes(slot, listed, holes);
                }
            })
        });
    }
}

/// Takes the first `count` cells of each list.
#[inline(always)]
fn split_off<'a>(
    actions: &mut &'a mut [i64],
    holes: &mut Option<[&'a mut [i64]; 2]>,
    count: usize,
) -> (&'a mut [i64], Option<[&'a mut [i64]; 2]>) {
    let front = |list: &mut &'a mut [i64]| list.split_off_mut(..count).expect("the moves fit");
    (
        front(actions),
        holes.as_mut().map(|[origins, destinations]| [front(origins), front(destinations)]),
    )
}

#[inline(always)]
fn write_holes(slot: &Slot, listed: &[u16], [origins, destinations]: [&mut [i64]; 2]) {
    let listed = if listed == [PASS as u16] { &[] } else { listed };
    let (mover, mut numbers) = (slot.position.turn(), [0; 16]);
    for (number, piece) in numbers.iter_mut().zip(slot.position.pieces(mover)) {
        *number = piece.number_seen_by(mover);
    }
    write(origins, listed, HOLES, |action| numbers[encoding::split_short(action).0 % 16]);
    write(destinations, listed, HOLES, |action| encoding::split_short(action).1);
}

/// Fills `row` with the `value` of each action, and then with `padding`.
#[inline(always)]
fn write(row: &mut [i64], listed: &[u16], padding: usize, value: impl Fn(u16) -> usize) {
    let (cells, rest) = row.split_at_mut(listed.len());
    for (cell, &action) in cells.iter_mut().zip(listed) {
        *cell = value(action) as i64;
    }
    rest.fill(padding as i64);
}
