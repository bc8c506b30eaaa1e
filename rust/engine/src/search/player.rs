//! The search as an agent, whose move depends on no earlier one.

use sternhalma_core::{Move, Position, Progress};

use super::{Engine, Limits, SearchSetting, UserNetwork};
use crate::Random;

/// One thread's `search` agent. It serves any number of games, and keeps nothing from them.
pub struct SearchPlayer {
    engine: Engine,
    limits: Limits,
}

impl SearchPlayer {
    pub fn new(setting: SearchSetting, network: Option<UserNetwork>) -> SearchPlayer {
        let engine = Engine::new(setting.hash_mb(), 1).expect("a few MiB are free");
        SearchPlayer { engine: engine.with_network(network), limits: setting.limits() }
    }

    /// A legal move, even once `progress` is stopped; the pass if the game is over.
    pub fn choose(
        &mut self,
        position: &Position,
        plies_left: Option<usize>,
        random: &mut Random,
        progress: &Progress,
    ) -> Move {
        self.engine.clear();
        (self.limits.seed, self.limits.plies_left) = (random.bits(), plies_left);
        let analysis = self.engine.search(position, &self.limits, progress, |_| ());
        analysis.map_or(Move::Pass, |analysis| analysis.best)
    }
}
