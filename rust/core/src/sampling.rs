//! Drawing a legal move uniformly, without listing the moves.
//!
//! Both routines draw from a superset that is cheap to count, and draw again if the candidate is
//! not legal. So steps are never counted: each piece offers all six directions.

use crate::flood::Edges;
use crate::kernel::Words;
use crate::{Hole, Move, MoveSet, Position, Simd};

enum Candidate {
    /// A piece's index, and the hole next to it.
    Step(usize, Hole),
    /// An index among the jumps.
    Jump(usize),
}

/// The kind and the index take separate bits, so that a step need not wait for the flood.
#[inline(always)]
fn draw(bits: u64, origins: &[Hole], jumps: usize) -> Candidate {
    let below = |bits: u32, bound: usize| ((u64::from(bits) * bound as u64) >> 32) as usize;
    let (kind, which, directions) = ((bits >> 32) as u32, bits as u32, 6 * origins.len());
    if below(kind, directions + jumps) >= directions {
        return Candidate::Jump(below(which, jumps));
    }
    let step = below(which, directions);
    Candidate::Step(step / 6, origins[step / 6].neighbors_or_self()[step % 6])
}

impl MoveSet {
    /// A move drawn uniformly with the random bits of `random`, or the pass if there is no other.
    #[inline(always)]
    pub fn sample(&self, mut random: impl FnMut() -> u64) -> Move {
        let (origins, jumps) = (self.origins(), self.count_jumps());
        if jumps == 0 && (origins.is_empty() || self.is_forced_pass()) {
            return Move::Pass;
        }
        loop {
            match draw(random(), origins, jumps) {
                Candidate::Jump(index) => return self.nth_jump(index),
                Candidate::Step(piece, to) if self.can_step(piece, to) => {
                    return Move::Piece(origins[piece], to);
                }
                Candidate::Step(..) => {}
            }
        }
    }
}

impl Position {
    /// [`MoveSet::sample`] for a caller that needs nothing else of the moves, and faster.
    ///
    /// One flood serves all pieces at once. Any piece that can jump, with any hole reached in its
    /// class, is then a candidate, and only a candidate that is drawn gets a flood of its own.
    #[inline(always)]
    pub fn random_move<S: Simd>(&self, simd: S, mut random: impl FnMut() -> u64) -> Move {
        const ATTEMPTS: usize = 16;
        if self.rules().moves_are_standard() && self.winner().is_none() {
            let edges = Edges::by_class(simd, self.occupied());
            let jumpers = simd.load(self.piece_set(self.turn()).0) & edges.hop(edges.free);
            let (reached, jumpers) = (edges.reach(jumpers).to_array(), jumpers.to_array());
            let ones = |word: u64| word.count_ones() as usize;
            let pairs = [0, 1, 2, 3].map(|class| ones(jumpers[class]) * ones(reached[class]));
            let origins = self.pieces(self.turn());
            for _ in 0..ATTEMPTS {
                match draw(random(), origins, pairs.iter().sum()) {
                    Candidate::Step(piece, to) if !self.occupied().contains(to) => {
                        return Move::Piece(origins[piece], to);
                    }
                    Candidate::Step(..) => {}
                    Candidate::Jump(index) => {
                        let (class, index) = locate(&pairs, index);
                        let (index, count) = (index as u32, jumpers[class].count_ones());
                        let from = nth_hole(class, jumpers[class], (index % count) as usize);
                        let to = nth_hole(class, reached[class], (index / count) as usize);
                        if edges.connect(from, to) {
                            return Move::Piece(from, to);
                        }
                    }
                }
            }
        }
        self.moves().sample(random)
    }
}

/// The part that holds item `index`, when the parts have these sizes, and the index within it.
#[inline(always)]
pub(crate) fn locate(sizes: &[usize], index: usize) -> (usize, usize) {
    let (mut part, mut skipped, mut total) = (0, 0, 0);
    for size in &sizes[..sizes.len() - 1] {
        total += size;
        part += usize::from(total <= index);
        skipped = std::hint::select_unpredictable(total <= index, total, skipped);
    }
    (part, index - skipped)
}

/// The hole of set bit number `index` in `word`, a part of the class `class`.
#[inline(always)]
pub(crate) fn nth_hole(class: usize, mut word: u64, index: usize) -> Hole {
    // Most indices are small, and for those this has no branch. PDEP is slow before Zen 3.
    const UNROLLED: usize = 4;
    for dropped in 0..UNROLLED {
        word &= word - u64::from(dropped < index);
    }
    Hole::lowest(class, (UNROLLED..index).fold(word, |word, _| word & (word - 1)))
}
