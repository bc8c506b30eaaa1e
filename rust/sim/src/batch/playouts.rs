//! Whole games from the positions of a batch.

use std::collections::BTreeMap;

use sternhalma_core::{Color, Kernel, Position, Progress, SetupError};
use sternhalma_engine::{Agent, reserve};

use super::Batch;
use crate::Simulation;
use crate::memory::repeated;
use crate::playout::{Root, Roots};

const WINNERS: &str = "the winners of these playouts";

impl Batch {
    /// The winners of `count` playouts from each game, as [`Batch::winners`] would end up. Playout k
    /// of game i is game `i * count + k` of a [`Simulation`] from there with this `seed`.
    ///
    /// The result means nothing if `progress` was stopped.
    pub fn playouts(
        &self,
        count: usize,
        agents: &[Agent],
        seed: u64,
        progress: &Progress,
    ) -> Result<Vec<i8>, SetupError> {
        let agents = self.seats.assign(agents)?;
        let mut winners = repeated(-1, self.size().saturating_mul(count), WINNERS)?;
        let mut groups = BTreeMap::<_, Vec<Root>>::new();
        for (game, (slot, winner)) in self.slots.iter().zip(self.winners()).enumerate() {
            if slot.is_over {
                winners[game * count..][..count].fill(winner);
            } else if count > 0 {
                let (position, first_game) = (slot.position, (game * count) as u64);
                let roots = groups.entry(kind(&position)).or_default();
                reserve(roots, 1, WINNERS)?;
                roots.push(Root { position, plies: slot.plies, first_game });
            }
        }
        for roots in groups.values().take_while(|_| !progress.is_stopped()) {
            let simulation = Simulation {
                start: roots[0].position,
                agents: agents.clone(),
                seed,
                games: 0..(roots.len() * count) as u64,
                max_plies: self.max_plies,
                at_limit: self.at_limit,
                opening_plies: 0,
                keep_moves: false,
                threads: self.threads,
                kernel: Kernel::active(),
            };
            let games =
                simulation.run_from(Some(Roots { roots, count: count as u64 }), progress)?;
            for (root, found) in roots.iter().zip(games.winners.chunks_exact(count)) {
                winners[root.first_game as usize..][..count].copy_from_slice(found);
            }
        }
        Ok(winners)
    }
}

/// What the games in one block of lanes have to share at their start.
fn kind(position: &Position) -> impl Ord + use<> {
    let place = |color| position.places().position(|placed| placed == color);
    let army = |color| (position.pieces(color).len(), position.is_finished(color), place(color));
    (position.turn(), Color::ALL.map(army))
}
