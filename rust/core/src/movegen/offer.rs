//! How a random playout draws a move without generating the others.
//!
//! One flood from all the pieces that can jump gives a superset of the moves: every piece in every
//! direction, and in each class every such piece with as many landings as the class has in all. A
//! candidate is drawn uniformly, and only then checked. Each legal move is exactly one candidate,
//! so drawing until one is legal is exactly uniform.
//!
//! The sliced kernel and the [`Sampler`](super::sampler::Sampler) share this file, and so play the
//! same games. It has no branches, so that a loop over lanes is vectorised.

use crate::{Move, MoveSet};

/// After this many illegal candidates the superset is a poor one, or there is no move. The move is
/// then drawn from the generated ones.
pub(super) const ATTEMPTS: usize = 16;

/// The state of xoshiro128++, whose words are narrow enough for vectors. It must not be all zero.
#[derive(Clone, Copy, Debug)]
pub struct Stream(pub [u32; 4]);

impl Stream {
    #[inline(always)]
    pub(super) fn bits(&mut self) -> u32 {
        let [a, b, c, d] = self.0;
        self.0 = [a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 9, (b ^ d).rotate_left(11)];
        a.wrapping_add(d).rotate_left(7).wrapping_add(a)
    }

    /// The move after [`ATTEMPTS`] failures.
    #[inline(always)]
    pub(super) fn draw_from(&mut self, moves: &MoveSet) -> Move {
        moves.nth(|count| {
            loop {
                if let Some(index) = self.index_under(count.max(1) as u32) {
                    return index as usize;
                }
            }
        })
    }

    /// [`index_under`] of the next bits, without its division where that cannot matter.
    #[inline(always)]
    pub(super) fn index_under(&mut self, size: u32) -> Option<u32> {
        let bits = self.bits();
        let scaled = (bits >> 10) * size;
        if scaled % VALUES < VALUES - 2 * size {
            return Some(scaled / VALUES);
        }
        Some(index_under(size as i16, bits) as u32).filter(|&index| index < size)
    }
}

/// How many values the random bits of one draw can have.
const VALUES: u32 = 1 << 22;

/// The sizes of a superset of one position's moves.
#[derive(Clone, Copy, Default)]
pub(super) struct Offer {
    pub pieces: u8,
    /// By class, the pieces that have a first jump, whatever the house rules.
    pub jumpers: [u8; 4],
    /// By class, the holes where some piece may end a chain.
    pub landings: [u8; 4],
}

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// The class of a jump, or [`Candidate::STEP`], or more than that for no candidate.
    pub kind: u8,
    /// An index among all pieces, or the jumpers of the class, in the order of a `HoleSet`.
    pub piece: u8,
    /// The direction of a step, or an index among the piece's own landings.
    pub option: u8,
}

impl Candidate {
    pub const STEP: u8 = 4;
}

impl Offer {
    #[inline(always)]
    pub fn size(&self) -> i16 {
        let jumps = |class: usize| i16::from(self.jumpers[class]) * i16::from(self.landings[class]);
        6 * i16::from(self.pieces) + jumps(0) + jumps(1) + jumps(2) + jumps(3)
    }

    /// The candidate at `index`, or none for an index past the size. Steps come first, and then the
    /// jumps of each class. Within those, each piece's options are together.
    #[inline(always)]
    pub fn candidate(&self, whole: i16) -> Candidate {
        let (mut kind, mut options, mut index) = (i16::from(Candidate::STEP), 6, whole);
        let mut start = 6 * i16::from(self.pieces);
        for class in 0..4 {
            let landings = i16::from(self.landings[class]);
            if whole >= start {
                (kind, options, index) = (class as i16, landings, whole - start);
            }
            start += i16::from(self.jumpers[class]) * landings;
        }
        if whole >= start {
            kind = i16::from(Candidate::STEP) + 1;
        }
        // Long division, since vectors have no other. There are fewer than 16 pieces.
        let mut piece = 0;
        for bit in [8, 4, 2, 1] {
            let part = options * bit;
            (piece, index) =
                if index >= part { (piece + bit, index - part) } else { (piece, index) };
        }
        Candidate { kind: kind as u8, piece: piece as u8, option: index as u8 }
    }
}

/// An index under `size`, which is from 1 to 1023. Each is given by exactly as many values of
/// `bits` as any other, and the few values that are left over give `size` itself.
#[inline(always)]
pub(super) fn index_under(size: i16, bits: u32) -> i16 {
    // Adding 2^23 leaves the rounded quotient in the low bits of the float.
    let share = ((VALUES as f32 / f32::from(size) + 8_388_608.0).to_bits() & 0x7f_ffff) - 1;
    let scaled = (bits >> 10) * size as u32;
    if scaled % VALUES < share * size as u32 { (scaled / VALUES) as i16 } else { size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_index_has_the_same_share_of_the_bits() {
        for size in [1, 6, 61, 173, 630] {
            let mut counts = vec![0i32; size as usize + 1];
            (0..VALUES).for_each(|high| counts[index_under(size, high << 10) as usize] += 1);
            let left_over = counts.pop().unwrap();
            assert!(
                counts.iter().all(|&count| count == counts[0]) && left_over <= 2 * i32::from(size)
            );
        }
    }

    #[test]
    fn a_stream_takes_its_shortcut_to_the_same_index() {
        let (mut stream, mut left_over) = (Stream([1, 2, 3, 4]), 0);
        for _ in 0..200_000 {
            let expected = index_under(630, { stream }.bits()) as u32;
            assert_eq!(stream.index_under(630).unwrap_or(630), expected);
            left_over += u32::from(expected == 630);
        }
        assert!(left_over > 0);
    }

    #[test]
    fn the_indices_give_every_candidate_once() {
        let offer = Offer { pieces: 15, jumpers: [12, 0, 2, 1], landings: [25, 0, 0, 7] };
        let mut expected = Vec::new();
        for (kind, pieces, options) in [(Candidate::STEP, 15, 6), (0, 12, 25), (3, 1, 7)] {
            expected.extend((0..pieces).flat_map(|p| (0..options).map(move |o| (kind, p, o))));
        }
        let found = (0..offer.size()).map(|index| offer.candidate(index));
        assert_eq!(Vec::from_iter(found.map(|c| (c.kind, c.piece, c.option))), expected);
        assert!(offer.candidate(offer.size()).kind > Candidate::STEP);
    }
}
