//! The random moves of a batch, put off until there are enough to draw together.

use sternhalma_core::{Move, MoveSet, SAMPLED_TOGETHER};
use sternhalma_engine::{Random, Seed};

use crate::encoding;
use crate::slot::Slot;

/// The games that wait for an action, with an item for each in every list.
pub(crate) struct Draws<'a> {
    games: Vec<(&'a Slot, &'a mut i64)>,
    moves: Vec<&'a MoveSet>,
    seeds: Vec<Seed>,
    randoms: Vec<Random>,
}

impl<'a> Draws<'a> {
    pub fn new() -> Self {
        Draws {
            games: Vec::with_capacity(SAMPLED_TOGETHER),
            moves: Vec::with_capacity(SAMPLED_TOGETHER),
            seeds: Vec::with_capacity(SAMPLED_TOGETHER),
            randoms: Vec::with_capacity(SAMPLED_TOGETHER),
        }
    }

    /// Adds a game, whose action is written by [`Draws::finish`] at the latest.
    #[inline(always)]
    pub fn add(&mut self, slot: &'a Slot, seed: Seed, action: &'a mut i64) {
        if self.games.len() == SAMPLED_TOGETHER {
            self.finish();
        }
        self.seeds.push(seed);
        self.games.push((slot, action));
        self.moves.push(&slot.moves);
    }

    /// Writes the action of each game, and forgets the games.
    #[inline(always)]
    pub fn finish(&mut self) {
        self.randoms.extend(self.seeds.iter().map(Random::from));
        let (chosen, randoms) =
            (&mut [Move::Pass; SAMPLED_TOGETHER][..self.games.len()], &mut self.randoms[..]);
        MoveSet::sample_each(&self.moves, |game| randoms[game].bits(), chosen);
        for ((slot, action), &chosen) in self.games.drain(..).zip(&*chosen) {
            *action = encoding::encode(&slot.position, chosen) as i64;
        }
        self.moves.clear();
        self.seeds.clear();
        self.randoms.clear();
    }
}
