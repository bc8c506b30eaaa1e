//! Drawing legal moves uniformly, without listing the moves.
//!
//! A draw is from a superset that is cheap to count, and is repeated if the candidate is not
//! legal. So steps are never counted: each piece offers all six directions.

use super::MoveSet;
use crate::movegen::queue::Queue;
use crate::movegen::select::{locate, nth_hole};
use crate::position::{PieceList, with_lanes};
use crate::{Hole, Move};

/// The most games that are sampled in one call.
pub const SAMPLED_TOGETHER: usize = Queue::CAPACITY;

/// The candidates of one game, and which of them 64 random bits draw.
#[derive(Clone, Copy)]
struct Offer {
    origins: PieceList,
    pieces: u32,
    jumps: u32,
}

impl Offer {
    const NONE: Offer = Offer { origins: PieceList::EMPTY, pieces: 0, jumps: 0 };

    #[inline(always)]
    fn new(origins: &PieceList, pieces: usize, jumps: u32) -> Offer {
        Offer { origins: *origins, pieces: pieces as u32, jumps }
    }

    #[inline(always)]
    fn is_jump(&self, bits: u64) -> bool {
        below(bits >> 32, 6 * self.pieces + self.jumps) >= 6 * self.pieces
    }

    /// An index among the jumps.
    #[inline(always)]
    fn jump(&self, bits: u64) -> u32 {
        below(bits, self.jumps)
    }

    /// A piece's index, its hole, and a hole next to it.
    #[inline(always)]
    fn step(&self, bits: u64) -> (usize, Hole, Hole) {
        // The whole part is the piece, and the fraction gives the direction.
        let scaled = u64::from(bits as u32) * u64::from(self.pieces);
        let piece = (scaled >> 32) as usize % self.origins.len();
        let origin = self.origins[piece];
        (piece, origin, origin.neighbors_or_self()[below(scaled, 6) as usize])
    }
}

/// A number under `bound`, from the low half of `bits`.
#[inline(always)]
fn below(bits: u64, bound: u32) -> u32 {
    ((u64::from(bits as u32) * u64::from(bound)) >> 32) as u32
}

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
    /// Unless `chosen` is as long as `games`, and at most [`SAMPLED_TOGETHER`].
    #[doc(hidden)]
    #[inline(always)]
    pub fn sample_each(
        games: &[&MoveSet],
        mut random: impl FnMut(usize) -> u64,
        chosen: &mut [Move],
    ) {
        assert_eq!(games.len(), chosen.len());
        for game in draw_each(games, &mut random, chosen).iter() {
            chosen[game] = games[game].sample(|| random(game));
        }
    }

    #[inline(always)]
    fn offer(&self) -> Offer {
        Offer::new(&self.origins, self.origins().len(), self.count_jumps() as u32)
    }

    /// The jump move at `index`, piece by piece.
    #[inline(always)]
    fn nth_jump(&self, index: u32) -> Move {
        let (piece, index) = with_lanes!(self.origins().len(), |LANES| {
            let sizes: [u32; LANES] =
                std::array::from_fn(|piece| self.landings[piece].count_ones());
            locate(&sizes, index)
        });
        let origin = self.origins[piece];
        Move::Piece(origin, nth_hole(origin.class(), self.landings[piece], index))
    }
}

/// Draws a move for each item of `chosen`, and returns the games that still have none.
///
/// What a draw needs next is a toss-up, and a mispredicted branch costs more than the draw. So
/// the games are sorted into queues instead, and each queue is a loop without such branches.
#[inline(always)]
fn draw_each(
    games: &[&MoveSet],
    random: &mut impl FnMut(usize) -> u64,
    chosen: &mut [Move],
) -> Queue {
    /// After this many refusals the superset is a poor one, or there is no move. Seeded games
    /// depend on the number.
    const ATTEMPTS: usize = 16;
    assert!(chosen.len() <= SAMPLED_TOGETHER, "too many games to sample together");
    let (mut waiting, mut left) = (Queue::EMPTY, Queue::EMPTY);
    let mut offers = [Offer::NONE; SAMPLED_TOGETHER];
    for (game, offer) in offers.iter_mut().enumerate().take(chosen.len()) {
        *offer = games[game].offer();
        waiting.push_if(offer.pieces > 0, game);
        left.push_if(offer.pieces == 0, game);
    }
    let mut drawn = [0; SAMPLED_TOGETHER];
    for _ in 0..ATTEMPTS {
        if waiting.len() == 0 {
            break;
        }
        let (mut jumping, mut refused) = (Queue::EMPTY, Queue::EMPTY);
        for game in waiting.iter() {
            let (offer, bits) = (&offers[game], random(game));
            let (is_jump, (piece, origin, neighbor)) = (offer.is_jump(bits), offer.step(bits));
            (chosen[game], drawn[game]) = (Move::Piece(origin, neighbor), bits);
            jumping.push_if(is_jump, game);
            refused.push_if(!is_jump & !games[game].can_step(piece, neighbor), game);
        }
        for game in jumping.iter() {
            chosen[game] = games[game].nth_jump(offers[game].jump(drawn[game]));
        }
        waiting = refused;
    }
    waiting.iter().for_each(|game| left.push_if(true, game));
    left
}
