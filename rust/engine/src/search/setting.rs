//! How hard a `search` agent thinks.

use std::fmt;
use std::time::Duration;

use sternhalma_core::SetupError;

use super::Limits;

/// A level, a depth, a number of nodes or a time for each move, which is known to be in range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchSetting(Effort);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effort {
    Level(u32),
    Depth(u32),
    Nodes(u64),
    Time(Duration),
}

impl SearchSetting {
    /// A level from 1 to [`Limits::MAX_LEVEL`].
    pub fn level(level: u32) -> Result<SearchSetting, SetupError> {
        Limits::level(level)?;
        Ok(SearchSetting(Effort::Level(level)))
    }

    /// A depth from 1 to [`Limits::MAX_DEPTH`].
    pub fn depth(depth: u32) -> Result<SearchSetting, SetupError> {
        Limits { depth: Some(depth), ..Limits::default() }.validate()?;
        Ok(SearchSetting(Effort::Depth(depth)))
    }

    /// At least one node.
    pub fn nodes(nodes: u64) -> Result<SearchSetting, SetupError> {
        Limits { nodes: Some(nodes), ..Limits::default() }.validate()?;
        Ok(SearchSetting(Effort::Nodes(nodes)))
    }

    /// A time that [`Limits::seconds`] accepts.
    pub fn seconds(seconds: f64) -> Result<SearchSetting, SetupError> {
        Ok(SearchSetting(Effort::Time(Limits::seconds(seconds)?)))
    }

    pub(crate) fn limits(self) -> Limits {
        let varied = Limits { noise: Limits::VARIETY, ..Limits::default() };
        match self.0 {
            Effort::Level(level) => Limits::level(level).expect("the constructor checked it"),
            Effort::Depth(depth) => Limits { depth: Some(depth), ..varied },
            Effort::Nodes(nodes) => Limits { nodes: Some(nodes), ..varied },
            Effort::Time(time) => Limits { time: Some(time), ..varied },
        }
    }

    /// Every thread of a simulation has players of its own, so their tables are kept small.
    pub(super) fn hash_mb(self) -> usize {
        let is_light = match self.0 {
            Effort::Level(_) => true,
            Effort::Depth(depth) => depth <= 12,
            Effort::Nodes(nodes) => nodes <= 2_000_000,
            Effort::Time(time) => time <= Duration::from_millis(200),
        };
        if is_light { 1 } else { 8 }
    }
}

impl Default for SearchSetting {
    fn default() -> SearchSetting {
        SearchSetting(Effort::Level(Limits::DEFAULT_LEVEL))
    }
}

/// As it follows `search:` in the name of an agent.
impl fmt::Display for SearchSetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Effort::Level(level) => write!(f, "level={level}"),
            Effort::Depth(depth) => write!(f, "depth={depth}"),
            Effort::Nodes(nodes) => write!(f, "nodes={nodes}"),
            Effort::Time(time) => write!(f, "time={}", time.as_nanos() as f64 / 1e9),
        }
    }
}
