//! Tuning the networks on the results of self-play. `examples/tune.rs` runs it.
//!
//! This module serves the maintainers of the crate, and is no part of its stable interface.

mod self_play;
mod trainer;

use std::sync::Arc;

use sternhalma_core::SetupError;

use crate::search::SearchSetting;
use crate::search::network::{FILE_WEIGHTS, Network};
pub use crate::search::networks::Family;
use crate::search::networks::Networks;
use crate::{Engine, Random};
use trainer::{Sample, Trainer};

/// Which network to tune. The other two end their games with `Solo`, so it comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Solo,
    Duel,
    Crowd,
}

/// Plays games with a network and fits it to their results, in turns.
pub struct Tuner {
    family: Family,
    kind: Kind,
    networks: Networks,
    engine: Engine,
    trainer: Trainer,
    /// The latest positions, as a ring.
    memory: Vec<Sample>,
    stored: usize,
    random: Random,
}

impl Tuner {
    const MEMORY: usize = 1_500_000;
    /// How often a position is learnt from, on average.
    const REUSE: usize = 6;

    /// Starts from the contents of a weights file, or from distances alone. `solo` replaces the
    /// network that ends the games.
    pub fn new(
        family: Family,
        kind: Kind,
        weights: Option<&[u8]>,
        solo: Option<&[u8]>,
        seed: u64,
    ) -> Result<Tuner, SetupError> {
        let mut random = Random::new(seed, 0, 0);
        let trainer = match weights {
            Some(bytes) => Trainer::resume(&read_weights(bytes)?),
            None => Trainer::fresh(family, kind, &mut random),
        };
        let (engine, mut networks) = (Engine::new(1, 1)?, Networks::embedded(family).clone());
        if let Some(solo) = solo {
            networks.solo = Network::symmetric(&read_weights(solo)?);
        }
        Ok(Tuner { family, kind, networks, engine, trainer, memory: Vec::new(), stored: 0, random })
    }

    /// Plays about `positions` positions at `depth`, then learns at `rate`. Returns the root mean
    /// square error on the new positions before it learnt from them, in moves.
    pub fn round(&mut self, positions: usize, depth: u32, rate: f32) -> Result<f32, SetupError> {
        SearchSetting::depth(depth)?;
        if !(rate > 0.0 && rate <= 1.0) {
            return Err(SetupError(format!("the rate must be over 0 and at most 1, not {rate}")));
        }
        let networks = &mut self.networks;
        let (slot, play): (&mut Arc<Network>, self_play::Game) = match self.kind {
            Kind::Solo => (&mut networks.solo, self_play::solo),
            Kind::Duel => (&mut networks.duel, self_play::duel),
            Kind::Crowd => (&mut networks.crowd, self_play::crowd),
        };
        *slot = Network::symmetric(&self.trainer.weights());
        let mut samples = Vec::new();
        while samples.len() < positions {
            let rules = self_play::draw_rules(self.family, self.kind, &mut self.random);
            self.engine.adopt(rules, self.networks.under(rules));
            play(&mut self.engine, rules, depth, &mut self.random, &mut samples);
        }
        let error = self.trainer.error(&samples);
        for &sample in &samples {
            match self.memory.get_mut(self.stored % Tuner::MEMORY) {
                Some(oldest) => *oldest = sample,
                None => self.memory.push(sample),
            }
            self.stored += 1;
        }
        // Early games are played badly, so only the later half of them is remembered.
        let recent = (self.stored / 2).max(samples.len()).min(self.memory.len());
        for _ in 0..Tuner::REUSE * samples.len() / Trainer::BATCH {
            let mut draw =
                || self.memory[(self.stored - 1 - self.random.below(recent)) % Tuner::MEMORY];
            let batch: Vec<_> = (0..Trainer::BATCH).map(|_| draw()).collect();
            self.trainer.learn(&batch, rate);
        }
        Ok(error)
    }

    /// The contents of a weights file.
    pub fn weights(&self) -> Vec<u8> {
        self.trainer.weights().into_iter().flat_map(i16::to_le_bytes).collect()
    }
}

/// A file has little-endian 16-bit weights.
fn read_weights(bytes: &[u8]) -> Result<Vec<i16>, SetupError> {
    let (expected, found) = (2 * FILE_WEIGHTS, bytes.len());
    if found != expected {
        return Err(SetupError(format!("a weights file has {expected} bytes, not {found}")));
    }
    Ok(bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The error on its own games says little, since those change with the network.
    #[test]
    fn a_fresh_network_learns_to_predict_the_games_of_the_shipped_one() {
        let games: [(Family, Kind, self_play::Game); 4] = [
            (Family::Standard, Kind::Solo, self_play::solo),
            (Family::Standard, Kind::Duel, self_play::duel),
            (Family::Standard, Kind::Crowd, self_play::crowd),
            (Family::Corner2, Kind::Duel, self_play::duel),
        ];
        for (family, kind, play) in games {
            let mut tuner = Tuner::new(family, kind, None, None, 1).unwrap();
            let (mut engine, mut samples) = (Engine::new(1, 1).unwrap(), Vec::new());
            while samples.len() < 6_000 {
                let rules = self_play::draw_rules(family, kind, &mut tuner.random);
                play(&mut engine, rules, 2, &mut tuner.random, &mut samples);
            }
            let (seen, unseen) = samples.split_at(5_000);
            let before = tuner.trainer.error(unseen);
            for _ in 0..100 {
                let batch = [(); 128].map(|()| seen[tuner.random.below(seen.len())]);
                tuner.trainer.learn(&batch, 0.002);
            }
            let after = tuner.trainer.error(unseen);
            assert!(after < before, "{family:?} {kind:?}: from {before} to {after}");
            let weights = tuner.weights();
            tuner.round(500, 2, 0.002).unwrap();
            assert!(tuner.weights() != weights);
        }
    }
}
