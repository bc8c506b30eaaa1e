//! The moves of a set, one by one.

use std::iter::FusedIterator;

use super::MoveSet;
use crate::board::hole::hole_table;
use crate::board::hole_set::{holes_of, numbered_holes};
use crate::{Hole, HoleSet, Kernel, Move, dispatch};

/// The directions, so that the neighbours of a hole come by rising number.
const READING_ORDER: [usize; 6] = [4, 5, 3, 0, 2, 1];

/// By hole, the holes of its class on its row.
static ROWS: [u64; 256] = hole_table!(0, |hole| {
    let (mut row, mut q) = (0, -8 + (hole.axial().0 & 1));
    while q <= 8 {
        if let Some(other) = Hole::at(q, hole.axial().1) {
            row |= other.bit();
        }
        q += 2;
    }
    row
});

/// The moves of a [`MoveSet`], piece by piece.
#[derive(Clone)]
pub struct MoveIter {
    moves: MoveSet,
    piece: usize,
    /// The destinations of `piece` that are still to come.
    destinations: HoleSet,
    remaining: usize,
}

impl Iterator for MoveIter {
    type Item = Move;

    #[inline]
    fn next(&mut self) -> Option<Move> {
        self.remaining = self.remaining.checked_sub(1)?;
        while let Some(&origin) = self.moves.origins().get(self.piece) {
            if let Some(destination) = self.destinations.iter().next() {
                self.destinations = self.destinations - HoleSet::only(destination);
                return Some(Move::Piece(origin, destination));
            }
            self.piece += 1;
            if self.piece < self.moves.origins().len() {
                self.destinations = self.moves.destinations(self.piece);
            }
        }
        Some(Move::Pass)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl ExactSizeIterator for MoveIter {}

impl FusedIterator for MoveIter {}

impl IntoIterator for MoveSet {
    type Item = Move;
    type IntoIter = MoveIter;

    fn into_iter(self) -> MoveIter {
        self.iter()
    }
}

impl IntoIterator for &MoveSet {
    type Item = Move;
    type IntoIter = MoveIter;

    fn into_iter(self) -> MoveIter {
        self.iter()
    }
}

impl MoveSet {
    /// The moves, piece by piece. [`MoveSet::for_each`] is quicker in a hot loop.
    pub fn iter(&self) -> MoveIter {
        let (destinations, remaining) = (self.destinations(0), self.count());
        MoveIter { moves: *self, piece: 0, destinations, remaining }
    }

    /// Calls `visit` with each move, piece by piece.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Move)) {
        for (piece, &origin) in self.origins().iter().enumerate() {
            let (steps, count) = self.step_list(piece);
            for &destination in &steps[..count] {
                visit(Move::Piece(origin, destination));
            }
            for destination in self.jumps(piece) {
                visit(Move::Piece(origin, destination));
            }
        }
        if self.is_forced_pass() {
            visit(Move::Pass);
        }
    }

    /// The steps of a piece by rising hole number, and how many there are. Gathering them takes
    /// no branch that could be mispredicted.
    #[inline(always)]
    fn step_list(&self, piece: usize) -> ([Hole; 8], usize) {
        let neighbors = self.origins[piece].neighbors_or_self();
        let (mut steps, mut count) = ([Hole::NOWHERE; 8], 0);
        for direction in READING_ORDER {
            steps[count % 8] = neighbors[direction];
            count += usize::from(self.can_step(piece, neighbors[direction]));
        }
        (steps, count)
    }

    /// The moves, sorted by origin and then destination.
    pub fn sorted(&self) -> Vec<Move> {
        dispatch!(Kernel::active(), |_simd| self.sort())
    }

    #[inline(always)]
    fn sort(&self) -> Vec<Move> {
        let (mut piece_on, mut origins) = ([0; 128], 0);
        for (piece, origin) in (0u8..).zip(self.origins()) {
            piece_on[origin.number() % 128] = piece;
            origins |= 1 << origin.number();
        }
        let room = 6 * self.origins().len() + self.count_jumps() + 1;
        // Unlike the pass, this has no undefined byte, so the fill is a plain `memset`.
        let blank = Move::Piece(Hole::NOWHERE, Hole::NOWHERE);
        let (mut moves, mut length) = (vec![blank; room], 0);
        for origin in numbered_holes(origins) {
            let piece = usize::from(piece_on[origin.number() % 128]);
            let (neighbors, landings) = (origin.neighbors_or_self(), self.landings[piece]);
            // Landings lie on every second row. So those before the origin's row come first and
            // those after it last, and those on it flank the two neighbours there.
            let row = ROWS[origin.code()];
            let before = origin.bit() - 1;
            let groups = [
                landings & before & !row,
                landings & before & row,
                landings & !before & row,
                landings & !before & !row,
            ];
            for (group, word) in groups.into_iter().enumerate() {
                for landing in holes_of(origin.class(), word) {
                    moves[length] = Move::Piece(origin, landing);
                    length += 1;
                }
                for &direction in READING_ORDER.iter().skip(2 * group).take(2) {
                    moves[length] = Move::Piece(origin, neighbors[direction]);
                    length += usize::from(self.can_step(piece, neighbors[direction]));
                }
            }
        }
        moves.truncate(length);
        if self.is_forced_pass() {
            moves.push(Move::Pass);
        }
        moves
    }
}
