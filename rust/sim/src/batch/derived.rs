//! New batches from the games of another.

use sternhalma_core::{Generator, Kernel, Progress, SetupError, dispatch, interruptible};
use sternhalma_engine::Random;

use super::{Batch, GAMES, Starts};
use crate::memory::{collected, with_room};
use crate::slot::Slot;

impl Batch {
    /// A batch of these games, each with its start and its plies. Every index must be in range.
    pub fn take(&mut self, games: &[usize]) -> Result<Batch, SetupError> {
        let slots = collected(games.iter().map(|&game| self.slots[game]), GAMES)?;
        let (starts, draws) = (self.starts.of(games.iter().copied())?, self.split());
        Ok(Batch { starts, ..self.holding(slots, draws) })
    }

    /// The games that the last step ended and restarted, as they ended, without autoreset.
    pub fn finished(&self) -> Result<Batch, SetupError> {
        let slots = collected(self.finished.iter().copied(), GAMES)?;
        // Reading them changes nothing, so it is no split. No game has this stream.
        let draws = Random::new(self.seed, 1 << 63, self.restarts).bits();
        let starts = match self.starts {
            Starts::Book(_) => self.starts.of(0..0)?,
            _ => Starts::Unmoved,
        };
        Ok(Batch { starts, autoreset: false, ..self.holding(slots, draws) })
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
        children.keep_starts()?;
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
        Batch { seed, ..self.holding(Vec::new(), 1 << 63) }
    }

    /// A batch with these settings and new random streams, whose games are their own starts.
    pub(crate) fn with_games(&mut self, slots: Vec<Slot>) -> Batch {
        let draws = self.split();
        self.holding(slots, draws)
    }

    fn holding(&self, slots: Vec<Slot>, draws: u64) -> Batch {
        let (starts, finished) = (Starts::Unmoved, Vec::new());
        Batch { slots, starts, finished, draws, splits: 0, restarts: draws, ..*self }
    }
}
