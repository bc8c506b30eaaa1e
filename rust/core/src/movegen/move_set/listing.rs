//! The moves of a set, one by one.

use std::iter::FusedIterator;

use super::MoveSet;
use crate::position::WIDTH;
use crate::{Color, Hole, HoleSet, Kernel, Move, Simd, dispatch};

/// The directions, so that the neighbours of a hole come by rising number.
const READING_ORDER: [usize; 6] = [4, 5, 3, 0, 2, 1];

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
        // Unlike the pass, this has no undefined byte, so the fill is a plain `memset`.
        let blank = Move::Piece(Hole::NOWHERE, Hole::NOWHERE);
        let mut moves = vec![blank; 6 * self.origins().len() + self.count_jumps() + MoveSet::RUN];
        let to_move = |origin, number| Move::Piece(origin, Hole::new(number).unwrap_or(origin));
        let count = self.write_sorted(&mut moves, to_move, Move::Pass);
        moves.truncate(count);
        moves
    }

    /// How many moves of a piece are written before a look at whether it has more. Few have, so
    /// that branch is easy to predict.
    #[doc(hidden)]
    pub const RUN: usize = 8;

    /// Writes [`MoveSet::sorted`] as the `item` of each origin and destination's number, and returns
    /// the count. Up to [`MoveSet::RUN`] further items are written, for numbers that mean nothing.
    #[doc(hidden)]
    #[inline]
    pub fn write_sorted<T>(
        &self,
        list: &mut [T],
        item: impl Fn(Hole, usize) -> T,
        pass: T,
    ) -> usize {
        let count = dispatch!(Kernel::active(), |simd| {
            let mut count = 0;
            for &(origin, mut left) in &self.by_origin(simd)[..self.origins().len()] {
                loop {
                    let first = left.trailing_zeros() % u128::BITS;
                    let window = (left >> first) as u64;
                    let mut unwritten = window;
                    for place in &mut list[count..][..MoveSet::RUN] {
                        *place = item(origin, (first + unwritten.trailing_zeros()) as usize);
                        unwritten &= unwritten.wrapping_sub(1);
                    }
                    count += (window ^ unwritten).count_ones() as usize;
                    left ^= u128::from(window ^ unwritten) << first;
                    if left == 0 {
                        break;
                    }
                }
            }
            count
        });
        list[count] = pass;
        count.max(usize::from(self.size > 0))
    }

    /// The origins by rising number, each with the numbers of its destinations as bits.
    #[inline(always)]
    fn by_origin<S: Simd>(&self, simd: S) -> [(Hole, u128); WIDTH] {
        let numbers = self.origins.map(|origin| origin.number() as u8);
        let mut pieces = [(Hole::NOWHERE, 0); WIDTH];
        for (piece, &origin) in self.origins().iter().enumerate() {
            let rank: u8 = numbers.iter().map(|&other| u8::from(other < numbers[piece])).sum();
            let destinations = simd.numbers(self.destinations(piece), Color::Red);
            pieces[usize::from(rank) % WIDTH] = (origin, destinations);
        }
        pieces
    }
}
