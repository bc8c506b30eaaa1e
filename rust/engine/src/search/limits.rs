//! What a caller may ask of a search, and the five levels.

use std::time::Duration;

use sternhalma_core::{Move, SetupError};

/// When a search ends, and how freely it chooses. It ends at the first limit that it meets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The last iteration, up to [`Limits::MAX_DEPTH`].
    pub depth: Option<u32>,
    /// The positions to evaluate. The first iteration always runs to its end.
    pub nodes: Option<u64>,
    /// The time to take.
    pub time: Option<Duration>,
    /// The largest random bonus that a move gets at the root, in hundredths of a move.
    pub noise: u16,
    /// With the position, what decides the bonuses.
    pub seed: u64,
    /// The moves to choose among, as for a rival on a smaller board. Empty means all of them.
    pub only: Vec<Move>,
    /// The plies that are left of a game that is then scored. A colour's last move is one that wins
    /// or leaves it nearest, and no win is claimed past the end.
    pub plies_left: Option<usize>,
    /// Whether to forget earlier searches first, so that a level is no stronger for its memory.
    pub(crate) is_level: bool,
    /// The iteration after which one line of several waits for the others, whether won or not.
    pub(crate) pause_at: Option<u32>,
}

impl Limits {
    /// The greatest depth.
    pub const MAX_DEPTH: u32 = 64;
    /// The strongest level. The weakest is 1.
    pub const MAX_LEVEL: u32 = 5;
    /// The level of an agent or a seat that names none.
    pub const DEFAULT_LEVEL: u32 = 3;
    /// Enough noise to choose at random among equal moves, so that games differ.
    pub(crate) const VARIETY: u16 = 5;
    /// The longest time, a year.
    const MAX_SECONDS: f64 = 365.0 * 86_400.0;

    /// The limits of a level. None of them is a time, so a level plays alike on every machine.
    pub fn level(level: u32) -> Result<Limits, SetupError> {
        let (depth, nodes, noise) = match level {
            1 => (Some(1), None, 700),
            2 => (Some(1), None, 120),
            3 => (Some(2), None, 40),
            4 => (None, Some(20_000), 10),
            5 => (None, Some(2_000_000), 5),
            _ => return Err(out_of_range("level", Limits::MAX_LEVEL.into(), level.into())),
        };
        Ok(Limits { depth, nodes, noise, is_level: true, ..Limits::default() })
    }

    /// These limits, or `depth` and `nodes` where those are lower.
    #[must_use]
    pub fn capped(self, depth: Option<u32>, nodes: Option<u64>) -> Limits {
        let depth = self.depth.into_iter().chain(depth).min();
        Limits { depth, nodes: self.nodes.into_iter().chain(nodes).min(), ..self }
    }

    /// These limits with `seed`, and at least the noise that chooses among equal moves.
    #[must_use]
    pub fn seeded(self, seed: u64) -> Limits {
        Limits { seed, noise: self.noise.max(Limits::VARIETY), ..self }
    }

    /// These limits, with a time of one second if nothing else would end the search.
    pub(crate) fn bounded(&self) -> Limits {
        let is_open = self.depth.is_none() && self.nodes.is_none();
        Limits { time: self.time.or(is_open.then_some(Duration::from_secs(1))), ..self.clone() }
    }

    /// A hash table, in MiB, in which a search to these limits finds what it would in the usual 16.
    pub fn hash_mb(&self) -> usize {
        let is_small = self.depth.is_some_and(|depth| depth <= 4)
            || self.nodes.is_some_and(|nodes| nodes <= 20_000);
        if is_small { 1 } else { 16 }
    }

    /// A time limit from a number of seconds.
    pub fn seconds(seconds: f64) -> Result<Duration, SetupError> {
        if seconds > 0.0 && seconds <= Limits::MAX_SECONDS {
            return Ok(Duration::from_secs_f64(seconds).max(Duration::from_nanos(1)));
        }
        Err(SetupError(format!("time must be over 0 seconds and at most a year, not {seconds:?}")))
    }

    /// Refuses a depth or a number of nodes that is out of range.
    pub(crate) fn validate(&self) -> Result<(), SetupError> {
        match (self.depth, self.nodes) {
            (Some(depth), _) if !(1..=Limits::MAX_DEPTH).contains(&depth) => {
                Err(out_of_range("depth", Limits::MAX_DEPTH.into(), depth.into()))
            }
            (_, Some(0)) => Err(SetupError("nodes must be at least 1, not 0".into())),
            _ => Ok(()),
        }
    }
}

pub(super) fn out_of_range(name: &str, most: u64, value: u64) -> SetupError {
    SetupError(format!("{name} must be from 1 to {most}, not {value}"))
}
