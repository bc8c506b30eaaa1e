//! Root moves by which an army that nobody hinders is sure to get home.
//!
//! A shallow search forgets its plan from one move to the next, and could go to and fro for ever.
//! So it chooses only among moves that lower a potential, of which there is always one.

use std::collections::{HashSet, VecDeque};

use sternhalma_core::{Hole, HoleSet, Move, Position};

use super::budget::Budget;
use super::network::Head;
use super::networks::Networks;
use super::root_moves::prefer;

/// The most positions that are looked at to get pieces out of foreign corners.
const RESCUE_POSITIONS: usize = 50_000;

/// Narrows `moves` to those that bring the end nearer, as far as there are any.
pub fn keep_finishing_moves(
    position: &Position,
    moves: &mut Vec<Move>,
    networks: &Networks,
    budget: &Budget,
) {
    if let Some(first) = rescue(position, budget) {
        return prefer(moves, |chosen| chosen == first);
    }
    let before = potential(position, Move::Pass, networks);
    prefer(moves, |chosen| potential(position, chosen, networks) < before);
}

/// What is left to do after `chosen`. The steps to the target's tip count first.
///
/// An army with no step towards the tip has a piece on the row before the target, which can slide
/// towards a gap. So such an army is ranked by that distance, and any other by the network.
fn potential(position: &Position, chosen: Move, networks: &Networks) -> (u32, bool, i32) {
    let (mover, next) = (position.turn(), position.play_unchecked(chosen));
    let (rules, pieces) = (position.rules(), next.pieces(mover));
    let (target, tip) = (rules.target(mover), rules.board().target_tip(mover));
    let open = position.stops() - next.occupied();
    let can_advance = |&piece: &Hole| {
        (HoleSet::around(piece) & open).iter().any(|to| to.distance(tip) < piece.distance(tip))
    };
    let steps = pieces.iter().map(|piece| piece.distance(tip)).sum();
    if pieces.iter().any(can_advance) {
        let solo = &networks.solo;
        return (steps, false, solo.cost(&solo.accumulate_alone(&next, mover), Head::Waiting));
    }
    let outside = pieces.iter().filter(|&&piece| !target.contains(piece));
    let gaps =
        outside.flat_map(|&piece| (target & open).iter().map(move |gap| piece.distance(gap)));
    (steps, true, gaps.min().unwrap_or(0) as i32)
}

/// The first move of a way to clear the corners where a lone army may not stop, if it is in one.
///
/// Only a study position is like that. Such a piece leaves in one move or never, so the order
/// matters, and it may need others to come and be its supports. The way has the fewest such moves.
fn rescue(root: &Position, budget: &Budget) -> Option<Move> {
    let barred = HoleSet::BOARD - root.stops();
    if root.colors().count() > 1 || (root.occupied() & barred).is_empty() {
        return None;
    }
    let (mut queue, mut seen) = (VecDeque::from([(*root, None)]), HashSet::new());
    while let Some((position, first)) = queue.pop_front() {
        if (position.occupied() & barred).is_empty() {
            return first;
        }
        if queue.len() + seen.len() > RESCUE_POSITIONS || budget.is_out_of_time() {
            break;
        }
        if !seen.insert(position.occupied()) {
            continue;
        }
        for chosen in position.moves().sorted() {
            let child = (position.play_unchecked(chosen), first.or(Some(chosen)));
            match chosen {
                Move::Piece(origin, _) if barred.contains(origin) => queue.push_front(child),
                _ if seen.contains(&child.0.occupied()) => {}
                _ => queue.push_back(child),
            }
        }
    }
    None
}
