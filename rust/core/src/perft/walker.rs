//! One thread's walk over the game tree.

use super::siblings::Siblings;
use super::table::{Key, PerftTable};
use crate::movegen::sliced::{Branch, Leaves, can_slice};
use crate::{Hole, Kernel, Move, MoveSet, Position, Progress, Rules, Simd, compiled, dispatch};

/// Counts subtrees of one game with one of the kernels.
pub(super) trait Walker {
    /// Begins perft of the position after each of `moves`.
    fn add(&mut self, parent: &Position, moves: &[Move], depth: u32);

    /// The counts that were begun since the last call, saturating. They mean nothing once the work
    /// is stopped.
    fn finish(&mut self) -> Vec<u64>;
}

pub(super) fn walker<'a>(
    kernel: Kernel,
    table: Option<&'a PerftTable>,
    progress: &'a Progress,
) -> Box<dyn Walker + 'a> {
    dispatch!(kernel, |simd| Box::new(Walk::new(simd, table, progress)) as Box<dyn Walker>)
}

/// Whether the sliced kernel counts the last plies. WebAssembly goes without it, to stay small.
#[inline(always)]
pub(super) fn is_sliced(rules: Rules) -> bool {
    !cfg!(target_family = "wasm") && can_slice(rules)
}

struct Walk<'a, S: Simd> {
    simd: S,
    table: Option<&'a PerftTable>,
    progress: &'a Progress,
    /// A sum for each subtree that is being counted. The leaves add to them late.
    accounts: Vec<u64>,
    branches: Vec<Branch>,
    /// Large, so made only when they are needed.
    leaves: Option<Box<Leaves<S>>>,
    siblings: Option<Box<Siblings>>,
}

impl<S: Simd> Walker for Walk<'_, S> {
    fn add(&mut self, parent: &Position, moves: &[Move], depth: u32) {
        let (first, moves) = (self.accounts.len(), moves.iter().copied());
        self.accounts.resize(first + moves.len(), 0);
        if depth == 2 && has_leaves(parent) {
            let branch = |(chosen, account)| match chosen {
                Move::Piece(from, to) => Branch { moved: [from, to], account },
                Move::Pass => Branch { moved: [Hole::NOWHERE; 2], account },
            };
            self.branches.extend(moves.zip(first..).map(branch));
            return self.count_branches(parent);
        }
        for (chosen, account) in moves.zip(first..) {
            self.count(&parent.play_unchecked(chosen), depth, account);
        }
    }

    fn finish(&mut self) -> Vec<u64> {
        self.flush();
        std::mem::take(&mut self.accounts)
    }
}

impl<'a, S: Simd> Walk<'a, S> {
    fn new(simd: S, table: Option<&'a PerftTable>, progress: &'a Progress) -> Self {
        let (accounts, branches) = Default::default();
        Walk { simd, table, progress, accounts, branches, leaves: None, siblings: None }
    }

    #[inline(always)]
    fn credit(&mut self, account: usize, count: u64) {
        self.accounts[account] = self.accounts[account].saturating_add(count);
    }

    fn flush(&mut self) {
        if let Some(leaves) = self.leaves.as_mut().filter(|_| is_sliced(Rules::STANDARD)) {
            leaves.flush(&mut self.accounts);
        }
    }

    fn count(&mut self, position: &Position, depth: u32, account: usize) {
        if depth == 0 || self.progress.is_stopped() {
            return self.credit(account, 1);
        }
        // The sliced kernel counts two plies in about the time of a look into the table.
        let least_depth = if is_sliced(position.rules()) { 3 } else { 2 };
        let Some(table) = self.table.filter(|_| depth >= least_depth) else {
            return self.expand(position, depth, account);
        };
        let key = Key::new(position, depth);
        let count = table.get(&key).unwrap_or_else(|| {
            self.accounts.push(0);
            self.expand(position, depth, self.accounts.len() - 1);
            self.flush();
            let count = self.accounts.pop().expect("it was pushed above");
            table.insert(key, count);
            count
        });
        self.credit(account, count);
    }

    #[inline(never)]
    fn expand(&mut self, position: &Position, depth: u32, account: usize) {
        let simd = self.simd;
        compiled!(simd, {
            let moves = position.moves_with(simd);
            if depth == 1 {
                return self.credit(account, moves.count() as u64);
            }
            if depth == 2
                && let Some(count) = self.count_replies(position, &moves)
            {
                return self.credit(account, count);
            }
            if depth != 3 || !has_leaves(position) {
                return moves.for_each(|next| {
                    self.count(&position.play_unchecked(next), depth - 1, account)
                });
            }
            // With two players, the piece that moves now replies in the last ply. Lanes in which it
            // stands in one class share a solve.
            for class in 0..4 {
                for (piece, &origin) in moves.origins().iter().enumerate() {
                    let branch = |destination| Branch { moved: [origin, destination], account };
                    self.branches.extend(moves.destinations(piece).of_class(class).map(branch));
                }
            }
            if self.branches.is_empty() {
                self.branches.push(Branch { moved: [Hole::NOWHERE; 2], account });
            }
            self.count_branches(position);
        });
    }

    /// Counts the replies to `moves` without playing them, where that is not for the leaves.
    #[inline(always)]
    fn count_replies(&mut self, parent: &Position, moves: &MoveSet) -> Option<u64> {
        let replier = parent.after(parent.turn());
        let has_moves = !moves.origins().is_empty() && !moves.is_forced_pass();
        if replier == parent.turn() || !has_moves || may_place(parent, moves) {
            None
        } else if parent.is_finished(replier) {
            Some(moves.count() as u64)
        } else if is_sliced(parent.rules()) {
            None
        } else {
            self.siblings.get_or_insert_with(Siblings::new).count(self.simd, parent, moves)
        }
    }

    /// Perft 2 after each of the branches from `base`, which are taken away.
    fn count_branches(&mut self, base: &Position) {
        let mut branches = std::mem::take(&mut self.branches);
        if !base.decisive_holes(2).is_empty() {
            branches.retain(|&Branch { moved: [from, to], account }| {
                let parent = base.play_unchecked(if from == to {
                    Move::Pass
                } else {
                    Move::Piece(from, to)
                });
                let is_decisive = parent.place_list() != base.place_list()
                    || !parent.decisive_holes(1).is_empty() && may_place(&parent, &parent.moves());
                if is_decisive {
                    self.count(&parent, 2, account);
                }
                !is_decisive
            });
        }
        if self.leaves.as_ref().is_some_and(|leaves| !leaves.suits(base)) {
            self.flush();
            self.leaves = None;
        }
        let leaves = self.leaves.get_or_insert_with(|| Leaves::new(self.simd, base));
        leaves.add(base, &branches, &mut self.accounts);
        branches.clear();
        self.branches = branches;
    }
}

/// Whether one of `moves` might finish a colour.
#[inline(always)]
fn may_place(position: &Position, moves: &MoveSet) -> bool {
    let holes = position.decisive_holes(1);
    let is_decisive = |piece| !(moves.destinations(piece) & holes).is_empty();
    !holes.is_empty() && (0..moves.origins().len()).any(is_decisive)
}

/// Whether the leaves can count the two plies after the next one.
#[inline(always)]
fn has_leaves(base: &Position) -> bool {
    let mover = base.after(base.turn());
    let replier = base.after(mover);
    let are_playing =
        base.winner().is_none() && !base.is_finished(mover) && !base.is_finished(replier);
    is_sliced(base.rules()) && replier != mover && are_playing
}
