//! An order of the moves that depends on the position alone, and that the sliced kernel shares.
//!
//! Jumps come first, by origin and then by destination. Steps follow, by direction and then by
//! origin. Holes are in the order of a [`HoleSet`].

use std::hint::select_unpredictable;

use super::{MAX_MOVES_ANY_CAMP, MoveSet};
use crate::movegen::select::{locate, nth_hole};
use crate::position::{WIDTH, with_lanes};
use crate::{Hole, HoleSet, Move};

impl MoveSet {
    /// The move whose index is `index` of the number of moves, which does not count the pass. The
    /// sliced kernel finds the same move.
    #[doc(hidden)]
    #[inline(always)]
    pub fn nth(&self, index: impl FnOnce(usize) -> usize) -> Move {
        let mut pieces: HoleSet =
            with_lanes!(self.size, |LANES| self.origins[..LANES].iter().copied().collect());
        let mut able = [HoleSet::EMPTY; 6];
        if self.is_locked != [false; WIDTH] {
            let locked =
                self.origins.iter().zip(self.is_locked).filter(|(_, is_locked)| *is_locked);
            let locked: HoleSet = locked.map(|(&origin, _)| origin).collect();
            pieces = pieces - locked;
            able = std::array::from_fn(|direction| locked & self.room[1].behind(direction));
        }
        let mut sizes = [self.count_jumps() as u32; 7];
        macro_rules! each_direction {
            ($($direction:literal)*) => {$(
                able[$direction] = able[$direction] | (pieces & self.room[0].behind($direction));
                sizes[1 + $direction] = able[$direction].len() as u32;
            )*};
        }
        // Only so do the shifts become constants.
        each_direction!(0 1 2 3 4 5);
        let count = sizes.iter().sum::<u32>() as usize;
        let (group, index) = locate(&sizes, index(count) as u32);
        match group.checked_sub(1) {
            _ if count == 0 => Move::Pass,
            None => self.nth_jump_in_order(index),
            Some(direction) => {
                let (class, index) = locate(&able[direction].0.map(u64::count_ones), index);
                let origin = nth_hole(class, able[direction].0[class], index);
                Move::Piece(origin, origin.neighbors_or_self()[direction])
            }
        }
    }

    #[inline(always)]
    fn nth_jump_in_order(&self, index: u32) -> Move {
        let mut sizes = [0; WIDTH];
        with_lanes!(self.size, |LANES| for (size, landings) in
            sizes[..LANES].iter_mut().zip(self.landings)
        {
            *size = landings.count_ones() as u16;
        });
        // How many jumps come before each piece's.
        let (codes, mut before) = (self.origins.map(|origin| origin.code() as i16), [0; WIDTH]);
        with_lanes!(self.size, |LANES| for piece in 0..LANES {
            for other in 0..WIDTH {
                before[other] += if codes[piece] < codes[other] { sizes[piece] } else { 0 };
            }
        });
        let mut holders = 0u16;
        for piece in 0..WIDTH {
            holders |=
                u16::from((index as u16).wrapping_sub(before[piece]) < sizes[piece]) << piece;
        }
        let piece = holders.trailing_zeros() as usize % WIDTH;
        let (origin, within) = (self.origins[piece], index - u32::from(before[piece]));
        Move::Piece(origin, nth_hole(origin.class(), self.landings[piece], within))
    }
}

/// Moves that are as good as each other, to choose among by their index in the same order.
pub struct Ties {
    /// The group of each move, as in [`Ties::offer_in`], and the codes of its holes.
    keys: [i32; MAX_MOVES_ANY_CAMP + 1],
    len: usize,
}

impl Default for Ties {
    fn default() -> Ties {
        Ties { keys: [0; _], len: 0 }
    }
}

impl Ties {
    /// How many moves there are.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.len
    }

    /// Forgets the moves.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds a move.
    pub fn push(&mut self, from: Hole, to: Hole) {
        self.offer_in(group(from, to), from, to, true);
    }

    /// Adds a move of a [`group`] if it `is_wanted`, without a branch.
    #[inline(always)]
    pub(super) fn offer_in(&mut self, group: u8, from: Hole, to: Hole, is_wanted: bool) {
        self.keys[self.len] = i32::from_le_bytes([to.code() as u8, from.code() as u8, group, 0]);
        self.len += usize::from(is_wanted);
    }

    /// The move at `index`, which is under the count.
    #[inline(always)]
    pub fn nth(&mut self, index: usize) -> Move {
        /// Ties are seldom more, and so many are sorted without a branch.
        const FEW: usize = 4;
        let key = if self.len <= FEW {
            let [a, b, c, d] =
                [0, 1, 2, 3].map(|at| select_unpredictable(at < self.len, self.keys[at], i32::MAX));
            let (low, high) = ([a.min(b), c.min(d)], [a.max(b), c.max(d)]);
            let middle = [low[0].max(low[1]), high[0].min(high[1])];
            [
                low[0].min(low[1]),
                middle[0].min(middle[1]),
                middle[0].max(middle[1]),
                high[0].max(high[1]),
            ][index % FEW]
        } else {
            *self.keys[..self.len].select_nth_unstable(index).1
        };
        let [to, from, ..] = key.to_le_bytes();
        Move::Piece(Hole::from_code(from), Hole::from_code(to))
    }
}

/// 0 for a jump, and for a step 1 more than its direction.
pub(super) fn group(from: Hole, to: Hole) -> u8 {
    (0..6).position(|direction| from.neighbor(direction) == Some(to)).map_or(0, |at| at as u8 + 1)
}
