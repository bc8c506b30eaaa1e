//! Drawing from moves that have been generated.

use super::select::{locate, nth_hole};
use super::{Offer, Supersets, draw_each};
use crate::movegen::queue::Queue;
use crate::position::with_lanes;
use crate::{Hole, Move, MoveSet};

impl MoveSet {
    /// A move drawn uniformly with the random bits of `random`, or the pass if there is no other.
    #[inline(always)]
    pub fn sample(&self, mut random: impl FnMut() -> u64) -> Move {
        let offer = self.offer();
        if offer.jumps == 0 && (offer.pieces == 0 || self.is_forced_pass()) {
            return Move::Pass;
        }
        loop {
            let bits = random();
            if offer.is_jump(bits) {
                return self.nth_jump(offer.jump(bits));
            }
            let (piece, origin, neighbor) = offer.step(bits);
            if self.can_step(piece, neighbor) {
                return Move::Piece(origin, neighbor);
            }
        }
    }

    /// The moves that [`MoveSet::sample`] draws in several games, but sooner. `random` takes the
    /// index of a game. Only for a forced pass does this use more bits.
    ///
    /// # Panics
    /// Unless `chosen` is as long as `games`, and at most [`SAMPLED_TOGETHER`](super::SAMPLED_TOGETHER).
    #[doc(hidden)]
    #[inline(always)]
    pub fn sample_each(
        mut games: &[&MoveSet],
        mut random: impl FnMut(usize) -> u64,
        chosen: &mut [Move],
    ) {
        assert_eq!(games.len(), chosen.len());
        for game in draw_each(&mut games, &mut random, chosen).iter() {
            chosen[game] = games[game].sample(|| random(game));
        }
    }

    #[inline(always)]
    fn offer(&self) -> Offer {
        Offer::new(self.piece_list(), self.origins().len(), self.count_jumps() as u32)
    }

    /// The jump move at `index`, piece by piece.
    #[inline(always)]
    fn nth_jump(&self, index: u32) -> Move {
        let (piece, index) = with_lanes!(self.origins().len(), |LANES| {
            let sizes: [u32; LANES] =
                std::array::from_fn(|piece| self.landings()[piece].count_ones());
            locate(&sizes, index)
        });
        let origin = self.piece_list()[piece];
        Move::Piece(origin, nth_hole(origin.class(), self.landings()[piece], index))
    }
}

impl Supersets for &[&MoveSet] {
    #[inline(always)]
    fn offer(&self, game: usize) -> Offer {
        self[game].offer()
    }

    #[inline(always)]
    fn can_step(&self, game: usize, piece: usize, neighbor: Hole) -> bool {
        self[game].can_step(piece, neighbor)
    }

    #[inline(always)]
    fn jump(&mut self, _turn: usize, game: usize, index: u32) -> Move {
        self[game].nth_jump(index)
    }

    #[inline(always)]
    fn check_jumps(&mut self, _jumping: &Queue, _chosen: &[Move], _refused: &mut Queue) {}
}
