//! Drawing a move without generating the others.
//!
//! One flood serves all pieces at once. Any piece that can jump, with any hole reached in its
//! class, is then a candidate, and only a candidate that is drawn gets a flood of its own.

use super::select::{locate, nth_hole};
use super::{Offer, SAMPLED_TOGETHER, Supersets, draw_each};
use crate::kernel::Words;
use crate::movegen::flood::{Edges, Flood, Pool};
use crate::movegen::queue::Queue;
use crate::{Hole, Move, Position, Simd};

/// A lane is one class of one game.
const LANES: usize = 4 * SAMPLED_TOGETHER;

/// Draws random moves in many games at once, for a caller that needs nothing else of the moves.
///
/// It holds only working memory, which is worth keeping between calls.
// In this order, the pools pass their alignment on to the arrays.
#[repr(C)]
pub struct Sampler {
    shared: Pool<LANES>,
    /// The floods of the candidates that were drawn.
    checks: Pool<SAMPLED_TOGETHER>,
    taken: [u64; LANES],
    /// The mover's pieces, and then those of them that can jump.
    jumpers: [u64; LANES],
    /// The number of pairs of a jumper and a hole reached.
    pairs: [u32; LANES],
}

impl Default for Sampler {
    fn default() -> Sampler {
        let (shared, checks) = Default::default();
        Sampler { shared, checks, taken: [0; LANES], jumpers: [0; LANES], pairs: [0; LANES] }
    }
}

impl Sampler {
    /// Draws a move uniformly in each position, or the pass if there is no other. `random` takes
    /// the index of a position, whose move depends on nothing but it and those bits.
    ///
    /// # Panics
    /// Unless `chosen` is as long as `positions`, and at most [`SAMPLED_TOGETHER`].
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        positions: &[Position],
        mut random: impl FnMut(usize) -> u64,
        chosen: &mut [Move],
    ) {
        assert_eq!(positions.len(), chosen.len());
        let left = if positions.iter().any(Position::is_plain) {
            self.flood(simd, positions);
            draw_each(&mut Flooded { simd, positions, sampler: self }, &mut random, chosen)
        } else {
            Queue::up_to(positions.len())
        };
        for game in left.iter() {
            chosen[game] = positions[game].moves().sample(|| random(game));
        }
    }

    #[inline(always)]
    fn flood<S: Simd>(&mut self, simd: S, positions: &[Position]) {
        let boards = self.taken.as_chunks_mut().0.iter_mut().zip(self.jumpers.as_chunks_mut().0);
        for ((taken, pieces), position) in boards.zip(positions) {
            (*taken, *pieces) = (position.taken().0, position.piece_set(position.turn()).0);
        }
        let lanes = (4 * positions.len()).min(LANES);
        let registers = self.taken.as_chunks().0.iter().zip(self.jumpers.as_chunks_mut().0);
        for (first, (&taken, pieces)) in (0..lanes).step_by(8).zip(registers) {
            let edges = Edges::by_class(simd.load_wide(taken));
            let jumpers = simd.load_wide(*pieces) & edges.hop(edges.free);
            *pieces = jumpers.to_array();
            self.shared.put(first, Flood::new(edges, jumpers).grown().to_arrays());
        }
        self.shared.run(simd, lanes);
        for lane in 0..lanes {
            let reached = self.shared.reached(lane);
            self.pairs[lane] = self.jumpers[lane].count_ones() * reached.count_ones();
        }
    }
}

struct Flooded<'a, S> {
    simd: S,
    positions: &'a [Position],
    sampler: &'a mut Sampler,
}

impl<S: Simd> Supersets for Flooded<'_, S> {
    #[inline(always)]
    fn offer(&self, game: usize) -> Offer {
        let (position, jumps) =
            (&self.positions[game], self.sampler.pairs[4 * game..][..4].iter().sum());
        let pieces = if position.is_plain() { position.pieces(position.turn()).len() } else { 0 };
        Offer::new(position.piece_list(position.turn()), pieces, jumps)
    }

    #[inline(always)]
    fn can_step(&self, game: usize, _piece: usize, neighbor: Hole) -> bool {
        self.sampler.taken[4 * game + neighbor.class()] & neighbor.bit() == 0
    }

    #[inline(always)]
    fn jump(&mut self, turn: usize, game: usize, index: u32) -> Move {
        let Sampler { shared, checks, jumpers, pairs, .. } = self.sampler;
        let (class, index) = locate(&pairs[4 * game..][..4], index);
        let lane = 4 * game + class;
        let (jumpers, reached) = (jumpers[lane], shared.reached(lane));
        let from = nth_hole(class, jumpers, index % jumpers.count_ones());
        let to = nth_hole(class, reached, index / jumpers.count_ones());
        checks.put(turn, Flood::new(shared.edges(lane), from.bit()).map(|&word| [word]));
        Move::Piece(from, to)
    }

    #[inline(always)]
    fn check_jumps(&mut self, jumping: &Queue, chosen: &[Move], refused: &mut Queue) {
        self.sampler.checks.run(self.simd, jumping.len());
        for (turn, game) in jumping.iter().enumerate() {
            let reached = self.sampler.checks.reached(turn);
            refused.push_if(
                matches!(chosen[game], Move::Piece(_, to) if reached & to.bit() == 0),
                game,
            );
        }
    }
}
