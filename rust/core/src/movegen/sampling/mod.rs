//! Drawing legal moves uniformly, without listing the moves.
//!
//! A draw is from a superset that is cheap to count, and is repeated if the candidate is not
//! legal. So steps are never counted: each piece offers all six directions.

mod exact;
mod select;
mod shared_flood;

use crate::movegen::queue::Queue;
use crate::position::PieceList;
use crate::{Hole, Move};
pub use shared_flood::Sampler;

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

/// Several games, each with a superset of its moves.
trait Supersets {
    /// An offer without pieces leaves the game to the caller.
    fn offer(&self, game: usize) -> Offer;
    fn can_step(&self, game: usize, piece: usize, neighbor: Hole) -> bool;
    /// The jump at `index`, for the game that has this `turn` among those that drew a jump.
    fn jump(&mut self, turn: usize, game: usize, index: u32) -> Move;
    /// Adds to `refused` the `jumping` games whose jumps are not legal.
    fn check_jumps(&mut self, jumping: &Queue, chosen: &[Move], refused: &mut Queue);
}

/// Draws a move for each item of `chosen`, and returns the games that still have none.
///
/// What a draw needs next is a toss-up, and a mispredicted branch costs more than the draw. So
/// the games are sorted into queues instead, and each queue is a loop without such branches.
#[inline(always)]
fn draw_each(
    games: &mut impl Supersets,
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
        *offer = games.offer(game);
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
            refused.push_if(!is_jump & !games.can_step(game, piece, neighbor), game);
        }
        for (turn, game) in jumping.iter().enumerate() {
            chosen[game] = games.jump(turn, game, offers[game].jump(drawn[game]));
        }
        games.check_jumps(&jumping, chosen, &mut refused);
        waiting = refused;
    }
    waiting.iter().for_each(|game| left.push_if(true, game));
    left
}
