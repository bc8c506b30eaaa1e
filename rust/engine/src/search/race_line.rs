//! The expected line and the score of a race, from plans that each ignore the other colours.

use sternhalma_core::{Position, Simd};

use super::budget::NodeCounter;
use super::deepening::Line;
use super::networks::Networks;
use super::race::Plan;
use super::root_moves::rivals;
use super::{TEMPO, crowd, team};

/// Plays the plans against each other for as long as they stay legal. Colours without one play
/// what the crowd network predicts.
pub fn race_line<S: Simd>(
    simd: S,
    root: &Position,
    own: &Plan,
    theirs: Option<&Plan>,
    networks: &Networks,
    counter: &mut NodeCounter,
) -> Line {
    let mover = root.turn();
    let (mut position, mut moves) = (root.play_unchecked(own.moves[0]), vec![own.moves[0]]);
    let mut own_moves = own.moves[1..].iter().copied();
    let mut their_moves = theirs.map(|plan| plan.moves.iter().copied());
    while position.winner().is_none() && own_moves.len() > 0 {
        let next = match &mut their_moves {
            _ if position.turn() == mover => own_moves.next(),
            Some(planned) => planned.next(),
            None => Some(crowd::predict(simd, &networks.crowd, &position, counter)),
        };
        let Some(next) = next.filter(|&next| position.moves().contains(next)) else { break };
        position.advance(next);
        moves.push(next);
    }
    if root.rules().has_teams() {
        let cost =
            |color| if color == mover { own.cost() } else { networks.solo_cost(root, color) };
        return Line { moves, score: team::race_lead(root, cost) };
    }
    let rival_cost = theirs
        .map(Plan::cost)
        .or_else(|| rivals(root).map(|rival| networks.solo_cost(root, rival)).min());
    Line { moves, score: rival_cost.map_or(0, |cost| cost + TEMPO) - own.cost() }
}
