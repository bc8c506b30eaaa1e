//! Seats: the colours of a game, numbered in turn order.

use sternhalma_core::{Color, Position, Rules, SetupError};
use sternhalma_engine::{Agent, Player};

/// The seat of each colour in a position, and the rules, which say who are partners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seats {
    by_color: [Option<u8>; 6],
    count: usize,
    rules: Rules,
}

impl Seats {
    /// The seats of the colours in `position`.
    pub fn of(position: &Position) -> Seats {
        let mut by_color = [None; 6];
        for (seat, color) in (0..).zip(position.colors()) {
            by_color[color as usize] = Some(seat);
        }
        Seats { by_color, count: position.colors().count(), rules: position.rules() }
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

    /// The seats of `color` and its partners.
    fn team(&self, color: Color) -> impl Iterator<Item = usize> + Clone {
        let team = Color::ALL.into_iter().filter(move |&other| self.rules.same_team(color, other));
        team.map(|member| self.seat(member))
    }

    /// The reward of each seat, given the colours that took a place, the first place first.
    ///
    /// A lone winner and its partners get 1 each, and the others share what makes the sum 0. A full
    /// ranking is evenly spaced from 1 to -1. Without places, all get 0.
    pub fn rewards(&self, places: impl IntoIterator<Item = Color>) -> [f64; 6] {
        let (mut places, mut rewards) = (places.into_iter(), [0.0; 6]);
        let Some(winner) = places.next() else { return rewards };
        let winners = self.team(winner).count();
        let others = (self.count - winners) as f64;
        rewards[..self.count].fill(-(winners as f64) / others);
        self.team(winner).for_each(|seat| rewards[seat] = 1.0);
        for (place, color) in (1..).zip(places) {
            rewards[self.seat(color)] = (others - 2.0 * f64::from(place)) / others;
        }
        rewards
    }

    /// Values by seat, with each replaced by the mean of its team's.
    #[inline(always)]
    pub(crate) fn pooled(&self, mut values: [f64; 6]) -> [f64; 6] {
        if self.rules.has_teams() {
            let own = values;
            for (color, seat) in Color::ALL.into_iter().zip(self.by_color) {
                let Some(seat) = seat else { continue };
                let team = self.team(color).map(|member| own[member]);
                values[usize::from(seat)] = team.clone().sum::<f64>() / team.count() as f64;
            }
        }
        values
    }

    /// An agent for each seat, from one for all or one each. A network has to be for this game.
    pub fn assign(&self, agents: &[Agent]) -> Result<Vec<Agent>, SetupError> {
        agents.iter().try_for_each(|agent| agent.check(self.rules, self.count))?;
        match agents {
            [agent] => Ok(vec![agent.clone(); self.count]),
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
    agents.iter().map(|agent| Player::new(agent, rules)).collect()
}
