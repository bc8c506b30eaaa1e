//! A network that a user gives the engine, for one kind of game.

use std::sync::Arc;

use sternhalma_core::kernel::Portable;
use sternhalma_core::{Move, Position, Rules, SetupError};

use super::duel_node::LARGEST;
use super::network::{HIDDEN, Head, INPUTS, Network, Row};
use super::networks::Networks;
use super::root_moves::rivals;
use super::team::Teams;
use super::{MOVE, TEMPO};

/// The evaluation for one set of rules and one number of players.
///
/// It takes the place of the solo network for one player, of the duel network for two, and of the
/// crowd network for more. The other two stay as they ship.
#[derive(Clone)]
pub struct UserNetwork(Arc<Parts>);

struct Parts {
    rules: Rules,
    players: usize,
    networks: Networks,
}

impl UserNetwork {
    /// The number of [`UserNetwork::weights`].
    pub const WEIGHTS: usize = (INPUTS + 2) * HIDDEN + INPUTS;

    /// The network that the engine uses unless it is given another.
    pub fn shipped(rules: Rules, players: usize) -> UserNetwork {
        UserNetwork(Arc::new(Parts { rules, players, networks: Networks::fitted(rules) }))
    }

    /// The reverse of [`UserNetwork::weights`]. The caller sees to it that no sum can overflow.
    pub fn new(rules: Rules, players: usize, weights: &[i16; Self::WEIGHTS]) -> UserNetwork {
        let (rows, direct) = weights.split_last_chunk().expect("there are enough weights");
        let row = |index: usize| Row(rows.as_chunks().0[index]);
        let network = Arc::new(Network {
            rows: std::array::from_fn(row),
            heads: [row(INPUTS), row(INPUTS + 1)],
            direct: *direct,
        });
        let mut networks = Networks::fitted(rules);
        *match players {
            1 => &mut networks.solo,
            2 => &mut networks.duel,
            _ => &mut networks.crowd,
        } = network;
        UserNetwork(Arc::new(Parts { rules, players, networks }))
    }

    /// The row of each input, the rows of the two heads, and then each input's direct weight.
    pub fn weights(&self) -> Vec<i16> {
        let network = match self.0.players {
            1 => &self.0.networks.solo,
            2 => &self.0.networks.duel,
            _ => &self.0.networks.crowd,
        };
        let rows = network.rows.iter().chain(&network.heads);
        rows.flat_map(|row| row.0).chain(network.direct).collect()
    }

    /// Refuses any game but the one that the network is for.
    pub fn check(&self, rules: Rules, players: usize) -> Result<(), SetupError> {
        if (rules, players) == (self.0.rules, self.0.players) {
            return Ok(());
        }
        let game = |rules: Rules, players| {
            let plural = if players == 1 { "" } else { "s" };
            let name = if rules == Rules::STANDARD { "standard".into() } else { rules.to_string() };
            format!("{players} player{plural} ({name} rules)")
        };
        let (own, asked) = (game(self.0.rules, self.0.players), game(rules, players));
        Err(SetupError(format!("the network is for {own}, and this game has {asked}")))
    }

    /// The mover's lead as a search scores it, by the network alone, in a game that it is for.
    pub fn evaluate(&self, position: &Position) -> i32 {
        let (networks, mover) = (&self.0.networks, position.turn());
        let cost = |network: &Network, color, head| {
            network.cost(&network.accumulate(position, color), head)
        };
        match self.0.players {
            1 => -networks.solo_cost(position, mover),
            2 => {
                let theirs = cost(&networks.duel, position.after(mover), Head::Waiting);
                (theirs - cost(&networks.duel, mover, Head::Moving)).clamp(-LARGEST, LARGEST)
            }
            _ => {
                let cost = |color| cost(&networks.crowd, color, Head::Waiting);
                match Teams::of(Portable, &networks.crowd, position) {
                    Some(teams) => -teams.deficit_after(Portable, Move::Pass, cost(mover) - MOVE),
                    None => rivals(position).map(cost).min().unwrap_or(0) + TEMPO - cost(mover),
                }
            }
        }
    }

    pub(super) fn rules(&self) -> Rules {
        self.0.rules
    }

    pub(super) fn networks(&self) -> Networks {
        self.0.networks.clone()
    }
}

/// Copies of one network are equal.
impl PartialEq for UserNetwork {
    fn eq(&self, other: &UserNetwork) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for UserNetwork {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "UserNetwork({}, {})", self.0.rules, self.0.players)
    }
}
