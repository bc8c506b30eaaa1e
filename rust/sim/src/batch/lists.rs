//! The legal moves of a batch as lists, either end to end or in rows of one width.

use sternhalma_core::{Kernel, Progress, SetupError, dispatch};

use super::{Batch, GAMES_PER_JOB};
use crate::lister::{LISTED_TOGETHER, Lister};
use crate::memory::{repeated, with_room};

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
        let mut actions = repeated(0, offsets[self.size()] as usize, LISTS)?;
        self.list_moves(|game| offsets[game] as usize, &mut actions, None, progress);
        Ok((offsets, actions))
    }

    /// Writes the rising actions of each game from `offset(game)` on, and the pass in any room that
    /// is left before the next. A game's room holds its moves, and at most [`crate::MAX_WIDTH`].
    /// `holes` get the origins and destinations in the mover's view, both 121 for the pass.
    ///
    /// It leaves off once `progress` is stopped.
    pub fn list_moves<'a, T: From<u16> + Send>(
        &self,
        offset: impl Fn(usize) -> usize + Sync,
        mut actions: &'a mut [T],
        mut holes: Option<[&'a mut [T]; 2]>,
        progress: &Progress,
    ) {
        let firsts = (0..).step_by(GAMES_PER_JOB);
        let jobs = firsts.zip(self.slots.chunks(GAMES_PER_JOB)).map(|(first, slots)| {
            let room = offset(first + slots.len()) - offset(first);
            let front = |list: &mut &'a mut [T]| list.split_off_mut(..room).expect("the moves fit");
            (
                first,
                slots,
                front(&mut actions),
                holes.as_mut().map(|holes| holes.each_mut().map(front)),
            )
        });
        self.workers().map(jobs, |(mut game, slots, actions, mut holes)| {
            if progress.is_stopped() {
                return;
            }
            let (mut lister, base) = (Lister::new(), offset(game));
            dispatch!(Kernel::active(), |simd| for slots in slots.chunks(LISTED_TOGETHER) {
                let first = offset(game);
                lister.list(simd, slots, holes.is_some(), |index| offset(game + index + 1) - first);
                let done = first - base;
                lister.write_actions(&mut actions[done..]);
                if let Some([origins, destinations]) = &mut holes {
                    lister.write_holes(&mut origins[done..], &mut destinations[done..]);
                }
                game += slots.len();
            })
        });
    }
}
