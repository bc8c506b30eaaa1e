//! New batches from the games of another.

use sternhalma_core::{Generator, Kernel, Progress, SetupError, dispatch, interruptible};
use sternhalma_engine::Random;

use super::{Batch, GAMES};
use crate::memory::{collected, with_room};
use crate::slot::Slot;

impl Batch {
    /// A batch of these games, each with its start and its plies. Every index must be in range.
    pub fn take(&mut self, games: &[usize]) -> Result<Batch, SetupError> {
        let taken = |slots: &[Slot]| collected(games.iter().map(|&game| slots[game]), GAMES);
        let starts = if self.starts.len() > 1 { taken(&self.starts)? } else { Vec::new() };
        Ok(self.with_games(taken(&self.slots)?, starts))
    }

    /// A game for each of the [`Batch::legal_actions`] that are given, after that action. They do
    /// not restart by themselves. The batch means nothing if `progress` was stopped.
    pub fn afterstates(
        &mut self,
        offsets: &[i64],
        actions: &[i64],
        progress: &Progress,
    ) -> Result<Batch, SetupError> {
        let mut parents = with_room(actions.len(), GAMES)?;
        for (game, &end) in offsets[1..].iter().enumerate() {
            parents.resize(end as usize, game);
        }
        let mut children = self.take(&parents)?;
        children.autoreset = false;
        interruptible(&|| progress.is_stopped(), || {
            dispatch!(Kernel::active(), |simd| {
                for (slot, &action) in children.slots.iter_mut().zip(actions) {
                    if let Some(chosen) = slot.legal_move(action).filter(|_| !slot.is_over) {
                        slot.play(simd, chosen, self.max_plies);
                    }
                }
                let open = children.slots.iter_mut().filter(|slot| !slot.is_over);
                let open = open.map(|slot| (&slot.position, &mut slot.moves));
                Box::<Generator>::default()
                    .renew(simd, open.take_while(|_| !progress.is_stopped()));
            })
        });
        Ok(children)
    }

    /// New random bits at each call, for whatever needs streams of its own. The samples of this
    /// batch stay as they would have been.
    pub fn split(&mut self) -> u64 {
        self.splits = self.splits.wrapping_add(1);
        // Games count up from 0, so none has this stream.
        Random::new(self.seed, self.splits.wrapping_neg(), self.draws).bits()
    }

    /// A batch without games that has these settings, but whose streams follow from `seed` alone.
    pub(crate) fn emptied(&self, seed: u64) -> Batch {
        // A batch with the same seed counts its samples up from 0, and never gets here.
        let (starts, draws) = (vec![self.starts[0]], 1 << 63);
        Batch { slots: Vec::new(), starts, seed, draws, splits: 0, ..*self }
    }

    /// A batch with these settings and new random streams. Without `starts`, its games share this
    /// batch's first start.
    pub(crate) fn with_games(&mut self, slots: Vec<Slot>, mut starts: Vec<Slot>) -> Batch {
        if starts.is_empty() {
            starts.push(self.starts[0]);
        }
        let draws = self.split();
        Batch { slots, starts, draws, splits: 0, ..*self }
    }
}
