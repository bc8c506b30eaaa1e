//! Seats: the colours of a game, numbered in turn order.

use sternhalma_core::{Color, Position, Rules, SetupError};
use sternhalma_engine::{Agent, Player};

/// The seat of each colour in a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seats {
    by_color: [Option<u8>; 6],
    count: usize,
}

impl Seats {
    /// The seats of the colours in `position`.
    pub fn of(position: &Position) -> Seats {
        let mut by_color = [None; 6];
        for (seat, color) in (0..).zip(position.colors()) {
            by_color[color as usize] = Some(seat);
        }
        Seats { by_color, count: position.colors().count() }
    }

    /// The number of players.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The seat of `color`, which is in the game.
    #[inline(always)]
    pub(crate) fn seat(&self, color: Color) -> usize {
        self.by_color[color as usize].map_or(0, usize::from)
    }

    /// The seats of the places in `position`, the first place first.
    pub(crate) fn ranking(&self, position: &Position) -> Vec<usize> {
        position.places().map(|color| self.seat(color)).collect()
    }

    /// An agent for each seat, from one for all or one each.
    pub fn assign(&self, agents: &[Agent]) -> Result<Vec<Agent>, SetupError> {
        match *agents {
            [agent] => Ok(vec![agent; self.count]),
            _ if agents.len() == self.count => Ok(agents.to_vec()),
            _ => Err(SetupError(format!(
                "give one agent for all players or one for each of the {}, not {}",
                self.count,
                agents.len()
            ))),
        }
    }
}

pub(crate) fn players(agents: &[Agent], rules: Rules) -> Vec<Player> {
    agents.iter().map(|&agent| Player::new(agent, rules)).collect()
}

/// The reward of each seat, given the seats that took a place. A lone winner gets 1 and the others
/// share -1, while a full ranking is evenly spaced from 1 to -1. Without places, all get 0.
pub fn rewards(players: usize, ranking: &[usize]) -> impl Iterator<Item = f64> {
    let others = (players - 1) as f64;
    (0..players).map(move |seat| match ranking.iter().position(|&placed| placed == seat) {
        Some(0) => 1.0,
        Some(place) => (others - 2.0 * place as f64) / others,
        None if ranking.is_empty() => 0.0,
        None => -1.0 / others,
    })
}
