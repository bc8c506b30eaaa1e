//! New batches from the games of another.

use sternhalma_core::{Generator, Kernel, Progress, SetupError, dispatch};
use sternhalma_engine::{Random, reserve};

use super::Batch;
use crate::slot::Slot;

impl Batch {
    /// A batch of these games, each with its start and its plies. Every index must be in range.
    pub fn take(&self, games: &[usize]) -> Result<Batch, SetupError> {
        let (mut slots, mut starts) = (Vec::new(), Vec::new());
        reserve(&mut slots, games.len(), "a batch of this size")?;
        slots.extend(games.iter().map(|&game| self.slots[game]));
        if self.starts.len() > 1 {
            reserve(&mut starts, games.len(), "a batch of this size")?;
            starts.extend(games.iter().map(|&game| self.starts[game]));
        }
        Ok(self.with_games(slots, starts))
    }

    /// A game for each of the [`Batch::legal_actions`] that are given, after that action. They do
    /// not restart by themselves. The batch means nothing if `progress` was stopped.
    pub fn afterstates(
        &self,
        offsets: &[i64],
        actions: &[i64],
        progress: &Progress,
    ) -> Result<Batch, SetupError> {
        let lengths = offsets.windows(2).map(|bounds| (bounds[1] - bounds[0]) as usize);
        let parents =
            lengths.enumerate().flat_map(|(game, length)| std::iter::repeat_n(game, length));
        let mut children = self.take(&Vec::from_iter(parents))?;
        children.autoreset = false;
        dispatch!(Kernel::active(), |simd| {
            for (slot, &action) in children.slots.iter_mut().zip(actions) {
                if let Some(chosen) = slot.legal_move(action).filter(|_| !slot.is_over) {
                    slot.play(simd, chosen, self.max_plies);
                }
            }
            let open = children.slots.iter_mut().filter(|slot| !slot.is_over);
            let open = open.map(|slot| (&slot.position, &mut slot.moves));
            Box::<Generator>::default().renew(simd, open.take_while(|_| !progress.is_stopped()));
        });
        Ok(children)
    }

    /// A batch with these settings. Without `starts`, its games share this batch's first start.
    pub(crate) fn with_games(&self, slots: Vec<Slot>, mut starts: Vec<Slot>) -> Batch {
        if starts.is_empty() {
            starts.push(self.starts[0]);
        }
        // Batches that are made at different moments of the games get different random streams.
        let plies = slots.iter().map(|slot| u64::from(slot.plies)).sum();
        let draws = Random::new(self.seed, plies, self.draws).bits();
        Batch { slots, starts, draws, ..*self }
    }
}
