//! Three armies or more: a search of the mover's own moves, with one predicted reply by each rival.
//!
//! Rivals mind their own way home rather than join forces against one player, so each is expected
//! to play the move that the network likes best for it. The mover likewise only shortens its own
//! way, and so never spoils. Predictions fail more often the further they reach, so each round
//! trusts the rounds behind it only in part.

use sternhalma_core::{MAX_MOVES_ANY_CAMP, Move, Position, Simd, compiled};

use super::budget::NodeCounter;
use super::deepening::Line;
use super::move_list::MoveList;
use super::network::{Change, Head, Network};
use super::root_moves::{RootMove, has_finished, rivals};
use super::view::View;
use super::{INFINITE, MOVE, TEMPO};

/// The weight, in percent, of a deeper result against the network's own opinion.
const TRUST: i32 = 70;
/// How much dearer than the best a move may look and still be searched.
const MARGIN: i32 = 60;

/// The search of one position.
pub struct Crowd<'a> {
    network: &'a Network,
    root: Position,
    /// The best first, with the cost that the network expects after each.
    candidates: Vec<(RootMove, i32)>,
    /// What the best placed rival needs.
    rival_cost: i32,
}

impl<'a> Crowd<'a> {
    #[inline(always)]
    pub fn new(root: &Position, candidates: &[RootMove], network: &'a Network) -> Crowd<'a> {
        let (view, sums) = (View::of(root.turn()), network.accumulate(root, root.turn()));
        let mut rated = Vec::with_capacity(candidates.len());
        for &candidate in candidates {
            let change = Change::own(view, candidate.chosen);
            rated.push((candidate, network.cost_after(&sums, change, Head::Waiting)));
        }
        rated.sort_by_key(|(candidate, cost)| cost - candidate.bonus);
        let mut rival_cost = INFINITE;
        for rival in rivals(root) {
            rival_cost =
                rival_cost.min(network.cost(&network.accumulate(root, rival), Head::Waiting));
        }
        Crowd { network, root: *root, candidates: rated, rival_cost }
    }

    /// Looks `depth` of the mover's own moves ahead. If the budget ends first, this is the best of
    /// the moves that were searched in full, which begin with the best of the last iteration.
    pub fn deepen<S: Simd>(
        &mut self,
        simd: S,
        depth: u32,
        counter: &mut NodeCounter,
    ) -> Option<Line> {
        if depth == 1 {
            counter.spend(self.candidates.len());
            let (first, cost) = self.candidates[0];
            return Some(Line { moves: vec![first.chosen], score: self.lead(cost) });
        }
        let (mut lowest, mut best) = (INFINITE, None);
        for rank in 0..self.candidates.len().min(2 * breadth(depth)) {
            let (RootMove { chosen, bonus }, estimate) = self.candidates[rank];
            let mut moves = Vec::new();
            let cost = self.follow(simd, &self.root, chosen, estimate, depth, &mut moves, counter);
            if counter.is_spent() {
                break;
            }
            if cost - bonus < lowest {
                lowest = cost - bonus;
                best = Some(Line { moves, score: self.lead(cost) });
                self.candidates[..=rank].rotate_right(1);
            }
        }
        best
    }

    fn lead(&self, cost_after_move: i32) -> i32 {
        self.rival_cost - (MOVE + cost_after_move) + TEMPO
    }

    /// The mover's cost after `chosen`, of which `estimate` is the network's opinion. The moves
    /// that are expected from there on, `chosen` first, replace those of `line`.
    #[allow(clippy::too_many_arguments)]
    fn follow<S: Simd>(
        &self,
        simd: S,
        position: &Position,
        chosen: Move,
        estimate: i32,
        depth: u32,
        line: &mut Vec<Move>,
        counter: &mut NodeCounter,
    ) -> i32 {
        line.clear();
        line.push(chosen);
        if depth == 1 {
            return estimate;
        }
        let (mover, mut position) = (position.turn(), position.play_unchecked(chosen));
        while position.turn() != mover && position.winner().is_none() && !counter.is_spent() {
            let reply = predict(simd, self.network, &position, counter);
            position.advance(reply);
            line.push(reply);
        }
        match position.winner() {
            _ if has_finished(&position, mover) => 0,
            None if !counter.is_spent() => {
                let deeper = MOVE + self.best_cost(simd, &position, depth - 1, line, counter);
                (TRUST * deeper + (100 - TRUST) * estimate) / 100
            }
            _ => estimate,
        }
    }

    /// The mover's cost after its best move. The line from there is added to `line`.
    fn best_cost<S: Simd>(
        &self,
        simd: S,
        position: &Position,
        depth: u32,
        line: &mut Vec<Move>,
        counter: &mut NodeCounter,
    ) -> i32 {
        let mut rated = [(0, Move::Pass); MAX_MOVES_ANY_CAMP];
        let rated = rate(simd, self.network, position, 0, &mut rated, counter);
        rated.sort_by_key(|&(cost, _)| cost);
        let (start, mut lowest, mut tried) = (line.len(), INFINITE, Vec::new());
        for &(estimate, chosen) in rated.iter().take(if depth == 1 { 1 } else { breadth(depth) }) {
            if estimate > rated[0].0 + MARGIN {
                break;
            }
            let cost = self.follow(simd, position, chosen, estimate, depth, &mut tried, counter);
            if cost < lowest {
                lowest = cost;
                line.truncate(start);
                line.extend(&tried);
            }
        }
        lowest
    }
}

/// How many of the mover's moves are followed with `depth` of them to go.
fn breadth(depth: u32) -> usize {
    1 + depth as usize
}

/// The move that the colour to move is expected to play.
pub fn predict<S: Simd>(
    simd: S,
    network: &Network,
    position: &Position,
    counter: &mut NodeCounter,
) -> Move {
    let mut rated = [(0, Move::Pass); MAX_MOVES_ANY_CAMP];
    let rated = rate(simd, network, position, 1, &mut rated, counter);
    rated.iter().min_by_key(|&&(cost, _)| cost).map_or(Move::Pass, |&(_, chosen)| chosen)
}

/// The moves that gain at least `least_gain` rows, each with the mover's cost after it.
fn rate<'r, S: Simd>(
    simd: S,
    network: &Network,
    position: &Position,
    least_gain: i8,
    rated: &'r mut [(i32, Move); MAX_MOVES_ANY_CAMP],
    counter: &mut NodeCounter,
) -> &'r mut [(i32, Move)] {
    let count = compiled!(simd, {
        let mover = position.turn();
        let (view, sums, mut list) =
            (View::of(mover), network.accumulate(position, mover), MoveList::new());
        let list = list.fill(&position.moves_with(simd), view, least_gain);
        for (slot, &chosen) in rated.iter_mut().zip(list) {
            *slot = (network.cost_after(&sums, Change::own(view, chosen), Head::Waiting), chosen);
        }
        list.len()
    });
    counter.spend(count);
    &mut rated[..count]
}
