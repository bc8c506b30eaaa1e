//! Two armies in contact: principal variation search (PVS) with a transposition table.
//!
//! The network is cheap enough to evaluate every child of a node. Those values order the moves,
//! after the hash move, and drive late move reductions (LMR), late move pruning, and futility and
//! reverse futility pruning. The last ply tries a killer move first. A win scores as its margin
//! and a prize, like any other lead, so the search has no mate distances and claims no proof.

use sternhalma_core::{MAX_MOVES_ANY_CAMP, Move, Position, Simd, compiled};

use super::budget::NodeCounter;
use super::deepening::Line;
use super::move_list::MoveList;
use super::network::{Accumulator, Change, Head, Network};
use super::root_moves::RootMove;
use super::transposition::{Bound, Entry, TranspositionTable};
use super::view::{View, scramble};
use super::{INFINITE, MOVE, TEMPO, stable_sort};

/// What a finished game adds to the winner's margin.
const PRIZE: i32 = 2 * MOVE;
/// Scores stay within this, whatever the network makes of a strange position.
const LARGEST: i32 = 100 * MOVE;
/// More than any ply, and a power of two, so that a remainder spares the bounds check.
const MAX_PLY: usize = 128;
/// The low bits of a sort key, which hold the index of its move.
const INDEX_BITS: u32 = 10;
const _: () = assert!(MAX_MOVES_ANY_CAMP <= 1 << INDEX_BITS);

/// A position with what the search keeps up to date as it moves.
struct Node {
    position: Position,
    key: u64,
    mover: Accumulator,
    waiter: Accumulator,
    mover_view: &'static View,
    waiter_view: &'static View,
}

impl Node {
    #[inline(always)]
    fn new(position: &Position, network: &Network) -> Node {
        let (mover, waiter) = (position.turn(), position.after(position.turn()));
        let (mover_view, waiter_view) = (View::of(mover), View::of(waiter));
        let armies = mover_view.army_key(position.pieces(mover))
            ^ waiter_view.army_key(position.pieces(waiter));
        Node {
            position: *position,
            key: armies ^ if mover < waiter { 0 } else { Node::TURN_KEY },
            mover: network.accumulate(position, mover),
            waiter: network.accumulate(position, waiter),
            mover_view,
            waiter_view,
        }
    }

    const TURN_KEY: u64 = scramble(u64::MAX);

    #[inline(always)]
    fn child(&self, network: &Network, chosen: Move) -> Node {
        Node {
            position: self.position.play_unchecked(chosen),
            key: self.key ^ self.mover_view.move_key(chosen) ^ Node::TURN_KEY,
            mover: network.changed(&self.waiter, Change::other(self.waiter_view, chosen)),
            waiter: network.changed(&self.mover, Change::own(self.mover_view, chosen)),
            mover_view: self.waiter_view,
            waiter_view: self.mover_view,
        }
    }

    /// The mover's lead after `chosen`, by the network alone.
    #[inline(always)]
    fn evaluate_after(&self, network: &Network, chosen: Move) -> i32 {
        let (own, other) =
            (Change::own(self.mover_view, chosen), Change::other(self.waiter_view, chosen));
        let lead = network.cost_after(&self.waiter, other, Head::Moving)
            - network.cost_after(&self.mover, own, Head::Waiting);
        lead.clamp(-LARGEST, LARGEST)
    }
}

/// One thread's search of one position.
pub struct Duel<'a> {
    network: &'a Network,
    table: &'a TranspositionTable,
    root: Node,
    /// The best first, with the network's opinion of each.
    candidates: Vec<(RootMove, i32)>,
    /// By ply, the last move that refuted something.
    killers: [Move; MAX_PLY],
    /// Kept, because clearing a new list would be a good part of the last ply.
    leaf_moves: MoveList,
}

impl<'a> Duel<'a> {
    #[inline(always)]
    pub fn new(
        position: &Position,
        candidates: &[RootMove],
        network: &'a Network,
        table: &'a TranspositionTable,
    ) -> Duel<'a> {
        let root = Node::new(position, network);
        let mut rated = Vec::with_capacity(candidates.len());
        for &candidate in candidates {
            rated.push((candidate, root.evaluate_after(network, candidate.chosen)));
        }
        stable_sort(&mut rated, |(candidate, lead)| -(lead + candidate.bonus));
        let (killers, leaf_moves) = ([Move::Pass; MAX_PLY], MoveList::new());
        Duel { network, table, root, candidates: rated, killers, leaf_moves }
    }

    /// Searches `depth` plies. If the budget ends first, this is the best of the moves that were
    /// searched in full, which begin with the best of the last iteration.
    pub fn deepen<S: Simd>(
        &mut self,
        simd: S,
        depth: u32,
        counter: &mut NodeCounter,
    ) -> Option<Line> {
        compiled!(simd, {
            if depth == 1 {
                counter.spend(self.candidates.len());
                let (first, score) = self.candidates[0];
                return Some(Line { moves: vec![first.chosen], score });
            }
            let (depth, mut alpha, mut best_score) = (depth as i32, -INFINITE, None);
            for rank in 0..self.candidates.len() {
                let (RootMove { chosen, bonus }, lead) = self.candidates[rank];
                if rank > 0 && depth < 6 && lead + bonus + 2 * futility_margin(depth) < alpha {
                    continue;
                }
                let child = self.root.child(self.network, chosen);
                let window = ((alpha - bonus).max(-INFINITE), INFINITE);
                let reduction = (rank > 0).then(|| (late_move_reduction(depth, rank) - 1).max(0));
                let score =
                    self.pvs_child(simd, &child, lead, depth, 0, window, reduction, counter);
                if counter.is_spent() {
                    break;
                }
                if score + bonus > alpha {
                    (alpha, best_score) = (score + bonus, Some(score));
                    self.candidates[..=rank].rotate_right(1);
                }
            }
            best_score.map(|score| Line { moves: self.best_line(depth as usize), score })
        })
    }

    /// The score of the move that led to `child`. Any but a node's first move has a `reduction`,
    /// and gets the full window only once it has beaten alpha in null-window searches.
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    fn pvs_child<S: Simd>(
        &mut self,
        simd: S,
        child: &Node,
        lead: i32,
        depth: i32,
        ply: usize,
        (alpha, beta): (i32, i32),
        reduction: Option<i32>,
        counter: &mut NodeCounter,
    ) -> i32 {
        let mut search = |depth, beta: i32| {
            -self.search(simd, child, -lead, depth, ply + 1, -beta, -alpha, counter)
        };
        if let Some(reduction) = reduction {
            let mut score = search(depth - 1 - reduction, alpha + 1);
            if score > alpha && reduction > 0 {
                score = search(depth - 1, alpha + 1);
            }
            if score <= alpha || beta == alpha + 1 {
                return score;
            }
        }
        search(depth - 1, beta)
    }

    /// The mover's lead, of which `static_eval` is the network's opinion.
    #[allow(clippy::too_many_arguments)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        node: &Node,
        static_eval: i32,
        depth: i32,
        ply: usize,
        alpha: i32,
        beta: i32,
        counter: &mut NodeCounter,
    ) -> i32 {
        if let Some(winner) = node.position.winner() {
            let sign = if winner == node.position.turn() { 1 } else { -1 };
            return sign * ((sign * static_eval).max(TEMPO) + PRIZE);
        }
        let is_null_window = beta == alpha + 1;
        if depth <= 0 || is_null_window && static_eval - futility_margin(depth) >= beta {
            return static_eval;
        }
        if depth == 1 {
            self.best_child(simd, node, ply, beta, counter)
        } else {
            self.expand(simd, node, depth, ply, (alpha, beta), counter)
        }
    }

    /// The last ply, which needs no child positions.
    fn best_child<S: Simd>(
        &mut self,
        simd: S,
        node: &Node,
        ply: usize,
        beta: i32,
        counter: &mut NodeCounter,
    ) -> i32 {
        compiled!(simd, {
            let (moves, killer) = (node.position.moves_with(simd), self.killers[ply % MAX_PLY]);
            if killer != Move::Pass && moves.contains(killer) {
                counter.spend(1);
                let lead = node.evaluate_after(self.network, killer);
                if lead >= beta {
                    return lead;
                }
            }
            let (mut best, mut seen) = (-INFINITE, 0);
            for &chosen in self.leaf_moves.fill(&moves, node.mover_view, 1) {
                seen += 1;
                best = best.max(node.evaluate_after(self.network, chosen));
                if best >= beta {
                    self.killers[ply % MAX_PLY] = chosen;
                    break;
                }
            }
            counter.spend(seen);
            best
        })
    }

    fn expand<S: Simd>(
        &mut self,
        simd: S,
        node: &Node,
        depth: i32,
        ply: usize,
        (floor, beta): (i32, i32),
        counter: &mut NodeCounter,
    ) -> i32 {
        compiled!(simd, {
            let stored = self.table.get(node.key);
            if let Some(entry) = stored
                && beta == floor + 1
                && i32::from(entry.depth) >= depth
                && is_cutoff(entry, beta)
            {
                return entry.score.into();
            }
            let moves = node.position.moves_with(simd);
            let (mut best_score, mut best) = (-INFINITE, Move::Pass);

            // The hash move often refutes by itself, which spares evaluating the others.
            let hash_move =
                stored.map(|entry| entry.best).filter(|&hash_move| moves.contains(hash_move));
            if let Some(hash_move) = hash_move {
                counter.spend(1);
                let lead = node.evaluate_after(self.network, hash_move);
                let (child, window) = (node.child(self.network, hash_move), (floor, beta));
                best_score = self.pvs_child(simd, &child, lead, depth, ply, window, None, counter);
                best = hash_move;
            }

            if best_score < beta && !counter.is_spent() {
                let mut list = MoveList::new();
                let list = list.fill(&moves, node.mover_view, 0);
                let mut keys = [0; MAX_MOVES_ANY_CAMP];
                let keys = &mut keys[..list.len()];
                for (index, &chosen) in list.iter().enumerate() {
                    keys[index] =
                        node.evaluate_after(self.network, chosen) << INDEX_BITS | index as i32;
                }
                counter.spend(list.len());

                for rank in 0..keys.len().min(move_count_limit(depth)) {
                    let (lead, index) = take_best(keys);
                    let (chosen, alpha) = (list[index], floor.max(best_score));
                    if Some(chosen) == hash_move {
                        continue;
                    }
                    if lead + futility_margin(depth - 1) <= alpha {
                        if lead > best_score {
                            (best_score, best) = (lead, hash_move.unwrap_or(chosen));
                        }
                        break;
                    }
                    let child = node.child(self.network, chosen);
                    let reduction =
                        (best_score > -INFINITE).then(|| late_move_reduction(depth, rank));
                    let window = (alpha, beta);
                    let score =
                        self.pvs_child(simd, &child, lead, depth, ply, window, reduction, counter);
                    if score > best_score {
                        (best_score, best) = (score, chosen);
                    }
                    if score >= beta || counter.is_spent() {
                        break;
                    }
                }
            }

            if !counter.is_spent() {
                let bound = match best_score {
                    score if score >= beta => Bound::Lower,
                    score if score <= floor => Bound::Upper,
                    _ => Bound::Exact,
                };
                let entry = Entry { best, score: best_score as i16, depth: depth as u8, bound };
                self.table.insert(node.key, entry);
            }
            best_score
        })
    }

    /// Follows the table from the best move, and the network where the table ends.
    #[inline(always)]
    fn best_line(&self, length: usize) -> Vec<Move> {
        let mut line = vec![self.candidates[0].0.chosen];
        let mut node = self.root.child(self.network, line[0]);
        while line.len() < length && node.position.winner().is_none() {
            let (moves, mut list) = (node.position.moves(), MoveList::new());
            let mut next = self.table.get(node.key).map(|entry| entry.best);
            if !next.is_some_and(|stored| moves.contains(stored)) {
                let mut best = -INFINITE;
                for &chosen in list.fill(&moves, node.mover_view, 1) {
                    let lead = node.evaluate_after(self.network, chosen);
                    if lead > best {
                        (best, next) = (lead, Some(chosen));
                    }
                }
            }
            let Some(next) = next else { break };
            line.push(next);
            node = node.child(self.network, next);
        }
        line
    }
}

/// Whether a stored score says on which side of `beta` the true one lies.
#[inline(always)]
fn is_cutoff(entry: Entry, beta: i32) -> bool {
    match entry.bound {
        Bound::Exact => true,
        Bound::Lower => i32::from(entry.score) >= beta,
        Bound::Upper => i32::from(entry.score) < beta,
    }
}

/// Removes the largest sort key, and returns its lead and index.
#[inline(always)]
fn take_best(keys: &mut [i32]) -> (i32, usize) {
    let key = keys.iter().copied().fold(i32::MIN, i32::max);
    let index = (key & ((1 << INDEX_BITS) - 1)) as usize;
    keys[index] = i32::MIN;
    (key >> INDEX_BITS, index)
}

/// How far a search of `depth` plies can be expected to differ from the network.
#[inline(always)]
fn futility_margin(depth: i32) -> i32 {
    20 + 15 * depth
}

/// Late move pruning: how many moves of a node are searched at all.
#[inline(always)]
fn move_count_limit(depth: i32) -> usize {
    (2 + 2 * depth) as usize
}

/// How many plies less the move of this rank gets at first.
#[inline(always)]
fn late_move_reduction(depth: i32, rank: usize) -> i32 {
    let plies = (depth.ilog2() * (rank as u32 + 1).ilog2()).div_ceil(3) as i32;
    plies.min(depth - 2)
}
