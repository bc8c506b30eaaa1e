//! Agents: ways to choose a move, named by text.

use std::cell::RefCell;
use std::fmt;
use std::str::FromStr;

use sternhalma_core::{Color, Move, MoveSet, Position, Progress, Rules, SetupError, excerpt};

use crate::Random;
use crate::greedy::Greedy;
use crate::search::{Limits, SearchPlayer, SearchSetting, UserNetwork};

/// A way to choose moves.
#[derive(Clone, Debug, PartialEq)]
pub enum Agent {
    /// Every legal move is equally likely.
    Random,
    /// The move that gains the most ground.
    Greedy {
        /// The probability of a random move instead.
        noise: f64,
    },
    /// The engine's choice.
    Search {
        /// How hard it thinks.
        setting: SearchSetting,
        /// The probability of a random move instead.
        noise: f64,
        /// What it judges positions by, if not by the networks that ship.
        network: Option<UserNetwork>,
    },
}

const SPELLINGS: &str = "random, greedy, greedy:noise=0.1, search:level=3, search:depth=4, \
                         search:nodes=2000, search:time=0.1, search:depth=2,noise=0.1, \
                         search:level=4,network=FILE";

thread_local! {
    /// The players that [`Agent::choose`] made last, enough for one game. Making a search's table
    /// takes far longer than a shallow search.
    static RECENT_PLAYERS: RefCell<Vec<(Agent, Rules, Player)>> = const { RefCell::new(Vec::new()) };
}

impl Agent {
    /// Whether one move can take long enough for a person to notice.
    pub fn is_slow(&self) -> bool {
        !matches!(self, Agent::Random | Agent::Greedy { .. })
    }

    /// Whether a move takes about a millisecond at most, unless the rules make moves slow to find.
    pub fn is_brief(&self) -> bool {
        let Agent::Search { setting, .. } = self else { return true };
        let Limits { depth, nodes, .. } = setting.limits();
        depth.is_some_and(|depth| depth <= 2) || nodes.is_some_and(|nodes| nodes <= 5_000)
    }

    /// This search with `network`. No text gives an agent one, and its own text leaves it out.
    pub fn with_network(self, network: UserNetwork) -> Result<Agent, SetupError> {
        let Agent::Search { setting, noise, .. } = self else {
            return Err(SetupError(format!("{self} takes no network: only search does")));
        };
        Ok(Agent::Search { setting, noise, network: Some(network) })
    }

    /// Refuses a game that the agent's network is not for. It must not be asked for a move there.
    pub fn check(&self, rules: Rules, players: usize) -> Result<(), SetupError> {
        match self {
            Agent::Search { network: Some(network), .. } => network.check(rules, players),
            _ => Ok(()),
        }
    }

    /// A move in a position that is not won. Equal arguments give equal moves, timed searches aside.
    /// `plies_left` is as in [`Limits`].
    pub fn choose(
        &self,
        position: &Position,
        plies_left: Option<usize>,
        seed: u64,
        progress: &Progress,
    ) -> Move {
        let (position, random) = (position.normalized(), &mut Random::new(seed, 0, 0));
        let rules = position.rules();
        RECENT_PLAYERS.with_borrow_mut(|recent| {
            let found = recent.iter().position(|each| (&each.0, each.1) == (self, rules));
            let index = found.unwrap_or_else(|| {
                recent.truncate(Color::ALL.len() - 1);
                recent.insert(0, (self.clone(), rules, Player::new(self, rules)));
                0
            });
            recent[index].2.choose(&position, &position.moves(), plies_left, random, progress)
        })
    }
}

/// Reads `name` or `name:option=value,...`, in any order, any letter case and with any spaces.
impl FromStr for Agent {
    type Err = SetupError;

    fn from_str(text: &str) -> Result<Agent, SetupError> {
        parse(&text.to_ascii_lowercase())
            .map_err(|why| SetupError(format!("{} is not an agent: {why}", excerpt(text))))
    }
}

fn parse(text: &str) -> Result<Agent, String> {
    let unknown = || format!("write one like {SPELLINGS}");
    let (name, options) = text.split_once(':').unwrap_or((text, ""));
    let (name, mut noise, mut setting) = (name.trim(), None, None);
    for option in options.split(',') {
        let (option, value) = option.split_once('=').unwrap_or((option, ""));
        let is_repeated = match (name, option.trim(), value.trim()) {
            (_, "", "") => false,
            ("random" | "greedy" | "search", "noise", value) => match value.parse() {
                Ok(chance @ 0.0..=1.0) => noise.replace(chance).is_some(),
                _ => return Err("noise is a probability from 0 to 1".into()),
            },
            ("search", "level", value) => search(value, SearchSetting::level)
                .map(|found| setting.replace(found).is_some())
                .ok_or_else(|| format!("levels run from 1 to {}", Limits::MAX_LEVEL))?,
            ("search", "depth", value) => search(value, SearchSetting::depth)
                .map(|found| setting.replace(found).is_some())
                .ok_or_else(|| format!("depths run from 1 to {}", Limits::MAX_DEPTH))?,
            ("search", "nodes", value) => search(value, SearchSetting::nodes)
                .map(|found| setting.replace(found).is_some())
                .ok_or("nodes is a whole number, at least 1")?,
            ("search", "time", value) => search(value, SearchSetting::seconds)
                .map(|found| setting.replace(found).is_some())
                .ok_or("time is in seconds, over 0 and at most a year")?,
            _ => return Err(unknown()),
        };
        if is_repeated {
            return Err(
                "it takes one noise, and a search one of level, depth, nodes and time".into()
            );
        }
    }
    let noise = noise.unwrap_or(0.0);
    match name {
        "random" => Ok(Agent::Random),
        "greedy" => Ok(Agent::Greedy { noise }),
        "search" => {
            Ok(Agent::Search { setting: setting.unwrap_or_default(), noise, network: None })
        }
        _ => Err(unknown()),
    }
}

fn search<T: FromStr>(
    value: &str,
    setting: fn(T) -> Result<SearchSetting, SetupError>,
) -> Option<SearchSetting> {
    setting(value.parse().ok()?).ok()
}

/// One spelling for each agent.
impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Agent::Random => f.write_str("random"),
            Agent::Greedy { noise: 0.0 } => f.write_str("greedy"),
            Agent::Greedy { noise } => write!(f, "greedy:noise={noise}"),
            Agent::Search { setting, noise: 0.0, .. } => write!(f, "search:{setting}"),
            Agent::Search { setting, noise, .. } => write!(f, "search:{setting},noise={noise}"),
        }
    }
}

/// An agent with its working memory, for one thread. Earlier moves never affect a choice.
pub struct Player(Chooser);

enum Chooser {
    Random,
    Greedy(Box<Greedy>),
    Search { player: Box<SearchPlayer>, noise: f64 },
}

impl Player {
    /// A player that moves as `agent` says, in games under `rules`.
    pub fn new(agent: &Agent, rules: Rules) -> Player {
        Player(match agent.clone() {
            Agent::Random => Chooser::Random,
            Agent::Greedy { noise } => Chooser::Greedy(Box::new(Greedy::new(noise, rules.board()))),
            Agent::Search { setting, noise, network } => {
                Chooser::Search { player: Box::new(SearchPlayer::new(setting, network)), noise }
            }
        })
    }

    /// One of `moves`, the moves of `position`, which is not won. `plies_left` is as in [`Limits`].
    #[inline(always)]
    pub fn choose(
        &mut self,
        position: &Position,
        moves: &MoveSet,
        plies_left: Option<usize>,
        random: &mut Random,
        progress: &Progress,
    ) -> Move {
        match &mut self.0 {
            Chooser::Random => moves.sample(|| random.bits()),
            Chooser::Greedy(greedy) => greedy.choose(position, moves, random),
            Chooser::Search { noise, .. } if *noise > 0.0 && random.chance(*noise) => {
                moves.sample(|| random.bits())
            }
            Chooser::Search { player, .. } => player.choose(position, plies_left, random, progress),
        }
    }
}
