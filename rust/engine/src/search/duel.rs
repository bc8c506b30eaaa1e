//! Two armies in contact: principal variation search (PVS) with a transposition table.
//!
//! The network is cheap enough to evaluate every child of a node. With a history of how moves
//! have turned out, those values order the moves after the hash or killer move. They also drive late
//! move reductions (LMR), late move pruning, and futility and reverse futility pruning. A win scores
//! as its margin and a prize, like any other lead, so the search has no mate distances and claims
//! no proof.
//!
//! Threads all search the same tree, and share it out as in ABDADA: a later move that another
//! thread is searching is put off until the others are done, when the table often has its result.

use std::collections::VecDeque;

use sternhalma_core::{Move, Position, Simd, compiled};

use super::budget::NodeCounter;
use super::claims::Claims;
use super::deepening::Line;
use super::duel_node::Node;
use super::move_list::MoveList;
use super::move_order::{History, MovePicker, Pick};
use super::network::Network;
use super::networks::Networks;
use super::pruning::{FORWARD_DEPTH, KILLER_DEPTH, UNKNOWN_NODE_DEPTH};
use super::pruning::{futility_margin, late_move_reduction, move_count_limit};
use super::root_moves::{RootMove, advances};
use super::transposition::{Bound, Entry, TranspositionTable};
use super::{INFINITE, MOVE, TEMPO, stable_sort};

/// What a finished game adds to the winner's margin.
const PRIZE: i32 = 2 * MOVE;
/// More than any ply, and a power of two, so that a remainder spares the bounds check.
const MAX_PLY: usize = 128;

/// One thread's search of one position.
pub struct Duel<'a> {
    network: &'a Network,
    solo: &'a Network,
    table: &'a TranspositionTable,
    /// A thread that is alone has none.
    claims: Option<&'a Claims>,
    root: Node,
    /// The best first, with the network's opinion of each.
    candidates: Vec<(RootMove, i32)>,
    /// By ply, the last move that refuted something.
    killers: [Move; MAX_PLY],
    history: History,
    /// Kept, because clearing a new list would be a good part of the last ply.
    leaf_moves: MoveList,
}

impl<'a> Duel<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        position: &Position,
        candidates: &[RootMove],
        networks: &'a Networks,
        table: &'a TranspositionTable,
        claims: Option<&'a Claims>,
    ) -> Duel<'a> {
        let network = &*networks.duel;
        let root = Node::new(position, network);
        let mut rated = Vec::with_capacity(candidates.len());
        for &candidate in candidates {
            rated.push((candidate, root.evaluate_after(simd, network, candidate.chosen)));
        }
        stable_sort(&mut rated, |(candidate, lead)| -(lead + candidate.bonus));
        let (killers, leaf_moves) = ([Move::Pass; MAX_PLY], MoveList::new());
        Duel {
            network,
            solo: &networks.solo,
            table,
            claims,
            root,
            candidates: rated,
            killers,
            history: History::default(),
            leaf_moves,
        }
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
            if depth > 2 {
                self.history.prepare();
            }
            let (depth, mut alpha, mut best_score) = (depth as i32, -INFINITE, None);
            let claims = self.claims_at(depth);
            let mut queue: VecDeque<_> = self.candidates.iter().copied().enumerate().collect();
            for turn in 0.. {
                let Some((rank, candidate)) = queue.pop_front() else { break };
                let (RootMove { chosen, bonus }, lead) = candidate;
                if rank > 0 && depth < 6 && lead + bonus + 2 * futility_margin(depth) < alpha {
                    continue;
                }
                let child = self.root.child(self.network, chosen);
                let claims = claims.filter(|_| rank > 0 && turn == rank);
                if claims.is_some_and(|claims| !claims.claim(child.key)) {
                    queue.push_back((rank, candidate));
                    continue;
                }
                let window = ((alpha - bonus).max(-INFINITE), INFINITE);
                let reduction =
                    (rank > 0).then(|| (late_move_reduction(depth, rank, 0) - 1).max(0));
                let score =
                    self.pvs_child(simd, &child, lead, depth, 0, window, reduction, counter);
                claims.inspect(|claims| claims.release(child.key));
                if counter.is_spent() {
                    break;
                }
                if score + bonus > alpha {
                    (alpha, best_score) = (score + bonus, Some(score));
                    self.candidates.retain(|(other, _)| other.chosen != chosen);
                    self.candidates.insert(0, candidate);
                }
            }
            best_score.map(|score| Line { moves: self.best_line(simd, depth as usize), score })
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
                let lead = node.evaluate_after(simd, self.network, killer);
                if lead >= beta {
                    return lead;
                }
            }
            let (mut best, mut seen) = (-INFINITE, 0);
            for &chosen in self.leaf_moves.fill_forward::<1>(&moves, node.mover_view) {
                seen += 1;
                best = best.max(node.evaluate_after(simd, self.network, chosen));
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
            let (stored, is_null_window) = (self.table.get(node.key), beta == floor + 1);
            if is_null_window && let Some(score) = cutoff(stored, depth, beta) {
                return score;
            }
            let depth = depth - i32::from(stored.is_none() && depth >= UNKNOWN_NODE_DEPTH);
            let moves = node.position.moves_with(simd);
            let (mut best_score, mut best) = (-INFINITE, Move::Pass);

            // One move often refutes by itself, which spares evaluating the others.
            let hash_move = stored.map(|entry| entry.best).filter(|&best| moves.contains(best));
            let killer = self.killers[ply % MAX_PLY];
            let mut first_move = None;
            if hash_move.is_some() || depth <= KILLER_DEPTH && moves.contains(killer) {
                let chosen = hash_move.unwrap_or(killer);
                self.prefetch_child(simd, node, chosen, depth);
                counter.spend(1);
                let lead = node.evaluate_after(simd, self.network, chosen);
                if hash_move.is_some() || lead >= beta {
                    let (child, window) = (node.child(self.network, chosen), (floor, beta));
                    best_score =
                        self.pvs_child(simd, &child, lead, depth, ply, window, None, counter);
                    (best, first_move) = (chosen, Some(chosen));
                }
            }

            if best_score < beta && !counter.is_spent() {
                let (mut list, mut picker) =
                    (MoveList::new(), MovePicker::new(move_count_limit(depth)));
                let list = if depth <= FORWARD_DEPTH {
                    list.fill_forward::<1>(&moves, node.mover_view)
                } else {
                    // A plan must not count on a move that the root would refuse.
                    list.fill_wanted(
                        &moves,
                        node.mover_view,
                        advances(simd, &node.position, self.solo),
                    )
                };
                for (index, &chosen) in list.iter().enumerate() {
                    let lead = node.evaluate_after(simd, self.network, chosen);
                    picker.rate(index, lead, self.history.bonus(ply, chosen));
                }
                counter.spend(list.len());

                while let Some(pick) = picker.pick(list) {
                    let (Pick { chosen, lead, rank, .. }, alpha) = (pick, floor.max(best_score));
                    if Some(chosen) == first_move {
                        continue;
                    }
                    if lead + futility_margin(depth - 1) <= alpha {
                        if lead > best_score {
                            (best_score, best) = (lead, first_move.unwrap_or(chosen));
                        }
                        picker.skip_rest();
                        continue;
                    }
                    let is_later = best_score > -INFINITE;
                    let claims = self.claims_at(depth).filter(|_| is_later);
                    // Another thread may have finished this node meanwhile.
                    if claims.is_some()
                        && is_null_window
                        && let Some(score) = cutoff(self.table.get(node.key), depth, beta)
                    {
                        return score;
                    }
                    let claims = claims.filter(|_| !pick.was_deferred);
                    if claims.is_some_and(|claims| !claims.claim(node.key_after(chosen))) {
                        picker.defer(pick);
                        continue;
                    }
                    self.prefetch_child(simd, node, chosen, depth);
                    let (child, window) = (node.child(self.network, chosen), (alpha, beta));
                    let reduction =
                        is_later.then(|| late_move_reduction(depth, rank, alpha - lead));
                    let score =
                        self.pvs_child(simd, &child, lead, depth, ply, window, reduction, counter);
                    claims.inspect(|claims| claims.release(child.key));
                    self.history.learn(ply, chosen, score - lead);
                    if score > best_score {
                        (best_score, best) = (score, chosen);
                    }
                    if score >= beta || counter.is_spent() {
                        self.killers[ply % MAX_PLY] = chosen;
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

    #[inline(always)]
    fn claims_at(&self, depth: i32) -> Option<&'a Claims> {
        self.claims.filter(|_| depth >= Claims::MIN_DEPTH)
    }

    /// The last ply does not look at the table.
    #[inline(always)]
    fn prefetch_child<S: Simd>(&self, simd: S, node: &Node, chosen: Move, depth: i32) {
        if depth > 2 {
            self.table.prefetch(simd, node.key_after(chosen));
        }
    }

    /// Follows the table from the best move, and the network where the table ends.
    #[inline(always)]
    fn best_line<S: Simd>(&self, simd: S, length: usize) -> Vec<Move> {
        let mut line = vec![self.candidates[0].0.chosen];
        let mut node = self.root.child(self.network, line[0]);
        while line.len() < length && node.position.winner().is_none() {
            let (moves, mut list) = (node.position.moves(), MoveList::new());
            let mut next = self.table.get(node.key).map(|entry| entry.best);
            if !next.is_some_and(|stored| moves.contains(stored)) {
                let mut best = -INFINITE;
                for &chosen in list.fill(&moves, node.mover_view, 1) {
                    let lead = node.evaluate_after(simd, self.network, chosen);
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

/// The stored score, if it is deep enough and says on which side of `beta` the true one lies.
#[inline(always)]
fn cutoff(stored: Option<Entry>, depth: i32, beta: i32) -> Option<i32> {
    let entry = stored?;
    let score = i32::from(entry.score);
    let is_decisive = match entry.bound {
        Bound::Exact => true,
        Bound::Lower => score >= beta,
        Bound::Upper => score < beta,
    };
    (is_decisive && i32::from(entry.depth) >= depth).then_some(score)
}
