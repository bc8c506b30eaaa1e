//! The search as an agent, whose move depends only on the position and the random stream.

use std::time::Duration;

use sternhalma_core::{Move, Position, Progress, SetupError};

use super::{Engine, Limits};
use crate::Random;

/// How hard a `search` agent thinks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchSetting {
    /// A level from 1 to [`Limits::MAX_LEVEL`].
    Level(u32),
    /// A depth from 1 to [`Limits::MAX_DEPTH`].
    Depth(u32),
    /// A time for each move.
    Time(Duration),
}

impl SearchSetting {
    /// Enough noise to choose at random among equal moves, so that games differ.
    pub const VARIETY: u16 = 5;

    /// The limits of each move, or what is wrong with the setting.
    pub fn limits(self) -> Result<Limits, SetupError> {
        let varied = Limits { noise: SearchSetting::VARIETY, ..Limits::default() };
        let limits = match self {
            SearchSetting::Level(level) => Limits::level(level)?,
            SearchSetting::Depth(depth) => Limits { depth: Some(depth), ..varied },
            SearchSetting::Time(time) => Limits { time: Some(time), ..varied },
        };
        limits.validate()?;
        Ok(limits)
    }
}

/// One thread's `search` agent. It serves any number of games, and keeps nothing from them.
pub struct SearchPlayer {
    engine: Engine,
    limits: Limits,
}

impl SearchPlayer {
    /// A player with this setting, which must be in range.
    pub fn new(setting: SearchSetting) -> SearchPlayer {
        let limits = setting.limits().expect("an agent's setting is checked when it is read");
        let is_light = match setting {
            SearchSetting::Level(_) => true,
            SearchSetting::Depth(depth) => depth <= 12,
            SearchSetting::Time(time) => time <= Duration::from_millis(200),
        };
        let engine = Engine::new(if is_light { 1 } else { 8 }, 1).expect("a few MiB are free");
        SearchPlayer { engine, limits }
    }

    /// A legal move, even once `progress` is stopped; the pass if the game is over.
    pub fn choose(
        &mut self,
        position: &Position,
        random: &mut Random,
        progress: &Progress,
    ) -> Move {
        self.engine.clear();
        self.limits.seed = random.bits();
        let analysis = self.engine.search(position, &self.limits, progress, |_| ());
        analysis.map_or(Move::Pass, |analysis| analysis.best)
    }
}
