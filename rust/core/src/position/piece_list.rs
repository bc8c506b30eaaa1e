//! One colour's pieces as a list. Its updates are branch-free.

use std::ops::{Deref, DerefMut};

use crate::{Color, Hole, Simd};

/// The most pieces that a colour may have, unless the rules choose the largest camp.
pub const MAX_PIECES: usize = 10;

/// The most pieces that a colour may have under any rules.
pub const MAX_PIECES_ANY_CAMP: usize = 15;

/// The length of a [`PieceList`], with its padding.
pub(crate) const WIDTH: usize = 16;

/// Evaluates `body` with the constant `LANES`, which covers a list of `size` pieces.
///
/// Loops of a fixed length are what make the generator fast, so there is one for up to ten pieces
/// and one for more. Within a game the branch always goes the same way.
macro_rules! with_lanes {
    ($size:expr, |$lanes:ident| $body:expr) => {
        if $size <= $crate::MAX_PIECES {
            const $lanes: usize = $crate::MAX_PIECES;
            $body
        } else {
            const $lanes: usize = $crate::position::WIDTH;
            $body
        }
    };
}
pub(crate) use with_lanes;

/// A colour's pieces, padded with [`Hole::NOWHERE`] to the width of a vector register.
#[derive(Clone, Copy)]
pub(crate) struct PieceList([Hole; 16]);

/// The shuffle that moves one piece from an old index to a new one, by those two indexes.
static REORDERINGS: [[[u8; 16]; 16]; MAX_PIECES_ANY_CAMP] = {
    let mut table = [[[0; 16]; 16]; MAX_PIECES_ANY_CAMP];
    let mut index = 0;
    while index < MAX_PIECES_ANY_CAMP * 16 * 16 {
        let (old, new, place) = (index / 256, index / 16 % 16, index % 16);
        let among_others = place - (place > new) as usize;
        let from = if place == new { old } else { among_others + (among_others >= old) as usize };
        table[old][new][place] = from as u8;
        index += 1;
    }
    table
};

impl PieceList {
    pub const EMPTY: PieceList = PieceList([Hole::NOWHERE; 16]);

    #[inline(always)]
    pub fn halves(&self) -> [[Hole; 8]; 2] {
        let halves = self.0.as_chunks().0;
        [halves[0], halves[1]]
    }

    /// The index of the piece on `hole`.
    #[inline(always)]
    pub fn place_of(&self, hole: Hole) -> Option<usize> {
        let mut matches = 0u16;
        for (place, &piece) in self.0.iter().enumerate() {
            matches |= u16::from(piece == hole) << place;
        }
        Some(matches.trailing_zeros() as usize).filter(|&place| place < MAX_PIECES_ANY_CAMP)
    }

    /// Moves a piece, which keeps its index.
    #[inline(always)]
    pub fn shift(&mut self, origin: Hole, destination: Hole) {
        for piece in &mut self.0 {
            *piece = if *piece == origin { destination } else { *piece };
        }
    }

    /// Moves a piece, and keeps the list sorted by hole number in the view of `owner`.
    #[inline(always)]
    pub fn shift_in_order<S: Simd>(
        &mut self,
        simd: S,
        origin: Hole,
        destination: Hole,
        owner: Color,
    ) {
        let Some(old) = self.place_of(origin) else { return };
        let to = destination.number_seen_by(owner);
        let is_before = |piece: Hole| usize::from(piece.number_seen_by(owner) < to);
        // Find the group of three, and then the index within it. The padding sorts last.
        let three = 3 * (is_before(self.0[2]) + is_before(self.0[5]) + is_before(self.0[8]));
        let mut before = three + is_before(self.0[three]) + is_before(self.0[three + 1]);
        if self.0[MAX_PIECES + 1] != Hole::NOWHERE {
            before += self.0[MAX_PIECES + 1..].iter().copied().map(is_before).sum::<usize>();
        }
        let new = before.saturating_sub(is_before(origin));
        self.0 = simd.shuffle(self.0, &REORDERINGS[old][new]);
        self.0[new] = destination;
    }
}

impl Deref for PieceList {
    type Target = [Hole; 16];

    #[inline(always)]
    fn deref(&self) -> &[Hole; 16] {
        &self.0
    }
}

impl DerefMut for PieceList {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Hole; 16] {
        &mut self.0
    }
}
