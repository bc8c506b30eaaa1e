//! A team's lead, from what each colour still needs.
//!
//! A team is home when its last colour is. So a move is worth what it does for every colour: a
//! ladder that it leaves for a partner, or takes from a rival, counts like the mover's own way.

use sternhalma_core::{Color, Move, Position, Simd, compiled};

use super::MOVE;
use super::network::{Accumulator, Change, Head, Network};
use super::root_moves::rivals;
use super::view::View;

/// A position of a team game, ready to rate the mover's moves.
pub struct Teams<'a> {
    network: &'a Network,
    /// The mover's team, and the colours in each.
    team: usize,
    size: f32,
    /// The colours other than the mover that are still on their way.
    others: Vec<Runner>,
}

struct Runner {
    team: usize,
    wait: i32,
    view: &'static View,
    sums: Accumulator,
}

impl<'a> Teams<'a> {
    /// `None` in a game without teams.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, network: &'a Network, position: &Position) -> Option<Self> {
        position.rules().has_teams().then(|| Teams::new(simd, network, position))
    }

    fn new<S: Simd>(simd: S, network: &'a Network, position: &Position) -> Self {
        let mut others = Vec::with_capacity(5);
        for color in position.colors() {
            if color != position.turn() && !position.qualifies(color) {
                let (team, wait) = (team_of(position, color), wait(position, color));
                let sums = compiled!(simd, network.accumulate(position, color));
                others.push(Runner { team, wait, view: View::of(color), sums });
            }
        }
        let (mover, team) = (position.turn(), team_of(position, position.turn()));
        Teams { network, team, size: position.team(mover).count() as f32, others }
    }

    /// How far the mover's team trails the best other after `chosen`, which leaves the mover itself
    /// `own_cost`.
    ///
    /// It is too early to say which colour will be last, so a team needs the eighth-power mean of
    /// its colours' needs. That weighs the slowest most. Products and square roots round alike on
    /// every processor.
    pub fn deficit_after<S: Simd>(&self, simd: S, chosen: Move, own_cost: i32) -> i32 {
        compiled!(simd, {
            let power = |need: i32| (0..3).fold(need.max(1) as f32, |power, _| power * power);
            let mut powers = [0.0; 3];
            for Runner { team, wait, view, sums } in &self.others {
                let change = Change::other(view, chosen);
                let cost = self.network.cost_after_with(simd, sums, change, Head::Waiting);
                powers[*team] += power(cost + wait);
            }
            let own = std::mem::take(&mut powers[self.team]);
            let best = powers.into_iter().filter(|&sum| sum > 0.0).fold(f32::MAX, f32::min);
            let need = |sum: f32| (sum / self.size).sqrt().sqrt().sqrt() as i32;
            need(own + power(MOVE + own_cost)) - need(best)
        })
    }
}

/// The lead of the mover's team in a race, where each colour's `cost` is known well enough to count
/// only the slowest.
pub fn race_lead(position: &Position, cost: impl Fn(Color) -> i32) -> i32 {
    let mut needs = [0; 3];
    for color in position.colors().filter(|&color| !position.qualifies(color)) {
        let need = &mut needs[team_of(position, color)];
        *need = (*need).max(cost(color) + wait(position, color));
    }
    let need = |color| needs[team_of(position, color)];
    rivals(position).map(need).min().unwrap_or(0) - need(position.turn())
}

/// A number below 3 for each team: that of its first colour.
fn team_of(position: &Position, color: Color) -> usize {
    position.team(color).next().unwrap_or(color) as usize
}

/// The part of a round that passes before `color` moves.
fn wait(position: &Position, color: Color) -> i32 {
    let (mut next, mut plies) = (position.turn(), 0);
    while next != color {
        (next, plies) = (position.after(next), plies + 1);
    }
    MOVE * plies / position.colors().count() as i32
}
