//! Agents: ways to choose a move, named by text.

use std::fmt;
use std::str::FromStr;

use sternhalma_core::{Move, MoveSet, Position, Progress, Rules, SetupError, excerpt};

use crate::Random;
use crate::greedy::Greedy;
use crate::search::{Limits, SearchPlayer, SearchSetting};

/// A way to choose moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Agent {
    /// Every legal move is equally likely.
    Random,
    /// The move that gains the most ground.
    Greedy {
        /// The probability of a random move instead.
        noise: f64,
    },
    /// The engine's choice.
    Search(SearchSetting),
}

const SPELLINGS: &str =
    "random, greedy, greedy:noise=0.1, search:level=3, search:depth=4, search:time=0.1";

impl Agent {
    /// Whether one move can take long enough for a person to notice.
    pub fn is_slow(self) -> bool {
        !matches!(self, Agent::Random | Agent::Greedy { .. })
    }

    /// A move in a position that is not won. Equal arguments give equal moves, timed searches aside.
    pub fn choose(self, position: &Position, seed: u64, progress: &Progress) -> Move {
        let (position, random) = (position.normalized(), &mut Random::new(seed, 0, 0));
        Player::new(self, position.rules()).choose(&position, &position.moves(), random, progress)
    }
}

/// Reads `name` or `name:option=value`, in any letter case and with any spaces.
impl FromStr for Agent {
    type Err = SetupError;

    fn from_str(text: &str) -> Result<Agent, SetupError> {
        let refuse = |why: &str| SetupError(format!("{} is not an agent: {why}", excerpt(text)));
        let lower = text.to_ascii_lowercase();
        let (name, setting) = lower.split_once(':').unwrap_or((&lower, ""));
        let (option, value) = setting.split_once('=').unwrap_or((setting, ""));
        match (name.trim(), option.trim(), value.trim()) {
            ("random", "", "") => Ok(Agent::Random),
            ("greedy", "", "") => Ok(Agent::Greedy { noise: 0.0 }),
            ("greedy", "noise", value) => match value.parse() {
                Ok(noise @ 0.0..=1.0) => Ok(Agent::Greedy { noise }),
                _ => Err(refuse("noise is a probability from 0 to 1")),
            },
            ("search", "", "") => Ok(Agent::Search(SearchSetting::default())),
            ("search", "level", value) => search(value, SearchSetting::level)
                .ok_or_else(|| refuse(&format!("levels run from 1 to {}", Limits::MAX_LEVEL))),
            ("search", "depth", value) => search(value, SearchSetting::depth)
                .ok_or_else(|| refuse(&format!("depths run from 1 to {}", Limits::MAX_DEPTH))),
            ("search", "time", value) => search(value, SearchSetting::seconds)
                .ok_or_else(|| refuse("time is in seconds, over 0 and at most a year")),
            _ => Err(refuse(&format!("write one like {SPELLINGS}"))),
        }
    }
}

fn search<T: FromStr>(
    value: &str,
    setting: fn(T) -> Result<SearchSetting, SetupError>,
) -> Option<Agent> {
    setting(value.parse().ok()?).ok().map(Agent::Search)
}

/// One spelling for each agent.
impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Agent::Random => f.write_str("random"),
            Agent::Greedy { noise: 0.0 } => f.write_str("greedy"),
            Agent::Greedy { noise } => write!(f, "greedy:noise={noise}"),
            Agent::Search(setting) => write!(f, "search:{setting}"),
        }
    }
}

/// An agent with its working memory, for one thread. Earlier moves never affect a choice.
pub struct Player(Chooser);

enum Chooser {
    Random,
    Greedy(Box<Greedy>),
    Search(Box<SearchPlayer>),
}

impl Player {
    /// A player that moves as `agent` says, in games under `rules`.
    pub fn new(agent: Agent, rules: Rules) -> Player {
        Player(match agent {
            Agent::Random => Chooser::Random,
            Agent::Greedy { noise } => Chooser::Greedy(Box::new(Greedy::new(noise, rules.board()))),
            Agent::Search(setting) => Chooser::Search(Box::new(SearchPlayer::new(setting))),
        })
    }

    /// One of `moves`, the moves of `position`, which is not won.
    #[inline(always)]
    pub fn choose(
        &mut self,
        position: &Position,
        moves: &MoveSet,
        random: &mut Random,
        progress: &Progress,
    ) -> Move {
        match &mut self.0 {
            Chooser::Random => moves.sample(|| random.bits()),
            Chooser::Greedy(greedy) => greedy.choose(position, moves, random),
            Chooser::Search(search) => search.choose(position, random, progress),
        }
    }
}
