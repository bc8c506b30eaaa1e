//! The legal moves of a position, as a destination set for each piece.

mod generation;
mod list;
mod listing;
mod order;
mod ranking;
mod sampling;

use crate::board::hole_set::holes_of;
use crate::position::{PieceList, WIDTH, with_lanes};
use crate::{Color, HOLES, Hole, HoleSet, MAX_PIECES_ANY_CAMP, Move, Simd};
pub use generation::Generator;
pub(crate) use list::{MoveList, Origin};
pub use listing::MoveIter;
pub use order::Ties;
pub use ranking::Ranking;
pub use sampling::SAMPLED_TOGETHER;

/// A piece has at most 6 steps, and 36 other holes in its class.
const MAX_MOVES_OF_A_PIECE: usize = 42;

/// No position has more moves, under any rules.
pub const MAX_MOVES_ANY_CAMP: usize = MAX_MOVES_OF_A_PIECE * MAX_PIECES_ANY_CAMP;

static CLASSES: [HoleSet; 4] = [
    HoleSet([!0, 0, 0, 0]),
    HoleSet([0, !0, 0, 0]),
    HoleSet([0, 0, !0, 0]),
    HoleSet([0, 0, 0, !0]),
];

/// The legal moves of a position. Counting and sampling them builds no list.
///
/// ```
/// use sternhalma_core::{Move, Position, Rules};
///
/// let moves = Position::start(2, Rules::STANDARD)?.moves();
/// assert_eq!(moves.count(), 14);
/// assert!(moves.contains(Move::Piece("c2".parse()?, "e8".parse()?)));
/// assert_eq!(moves.destinations_from("d1".parse()?).len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
// In this order, the landings that only a large camp uses stay out of the way.
#[repr(C)]
pub struct MoveSet {
    /// Where a step may end: for a free piece, and for one that is locked in its target.
    room: [HoleSet; 2],
    origins: PieceList,
    /// The number of pieces. A won position has none.
    size: usize,
    is_locked: [bool; WIDTH],
    /// By piece, as a word of its class. Those past the lanes of `size` mean nothing.
    landings: [u64; WIDTH],
}

impl MoveSet {
    /// No move, as in a won position.
    pub const NONE: MoveSet = MoveSet {
        room: [HoleSet::EMPTY; 2],
        landings: [0; WIDTH],
        origins: PieceList::EMPTY,
        size: 0,
        is_locked: [false; WIDTH],
    };

    /// The mover's pieces, as [`crate::Position::pieces`] lists them; none in a won position.
    #[inline(always)]
    pub fn origins(&self) -> &[Hole] {
        &self.origins[..self.size.min(MAX_PIECES_ANY_CAMP)]
    }

    /// Where the piece at index `piece` of [`MoveSet::origins`] can step.
    #[inline(always)]
    pub fn steps(&self, piece: usize) -> HoleSet {
        HoleSet::around(self.origins[piece]) & self.room[usize::from(self.is_locked[piece])]
    }

    /// Whether the piece at index `piece` can step to `neighbor`, which is next to it.
    #[doc(hidden)]
    #[inline(always)]
    pub fn can_step(&self, piece: usize, neighbor: Hole) -> bool {
        self.room[usize::from(self.is_locked[piece])].contains(neighbor)
    }

    /// Where the piece at index `piece` can end a chain of jumps, by rising hole number.
    #[inline(always)]
    pub fn jumps(&self, piece: usize) -> impl Iterator<Item = Hole> + use<> {
        holes_of(self.origins[piece].class(), self.landings[piece])
    }

    /// The holes of `wanted` among [`MoveSet::jumps`].
    #[doc(hidden)]
    #[inline(always)]
    pub fn jumps_into(&self, piece: usize, wanted: &HoleSet) -> impl Iterator<Item = Hole> + use<> {
        let class = self.origins[piece].class();
        holes_of(class, self.landings[piece] & wanted.0[class])
    }

    /// Where the piece at index `piece` can go.
    #[inline(always)]
    pub fn destinations(&self, piece: usize) -> HoleSet {
        self.steps(piece)
            | (HoleSet([self.landings[piece]; 4]) & CLASSES[self.origins[piece].class()])
    }

    /// Whether the piece at index `piece` can go to `hole`.
    #[inline(always)]
    pub fn can_reach(&self, piece: usize, hole: Hole) -> bool {
        let origin = self.origins[piece];
        let jumps = (origin.class() == hole.class()) & (self.landings[piece] & hole.bit() != 0);
        jumps | (HoleSet::around(origin).contains(hole) & self.can_step(piece, hole))
    }

    /// [`MoveSet::destinations`] as a flag for each hole, by its number in the view of `viewer`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn flag_destinations<S: Simd>(
        &self,
        simd: S,
        piece: usize,
        viewer: Color,
        flags: &mut [bool; HOLES],
    ) {
        if simd.spread(self.destinations(piece), viewer, flags) {
            return;
        }
        flags.fill(false);
        if piece >= self.size {
            return;
        }
        for &neighbor in self.origins[piece].neighbors_or_self() {
            flags[neighbor.number_seen_by(viewer)] = self.can_step(piece, neighbor);
        }
        self.jumps(piece).for_each(|landing| flags[landing.number_seen_by(viewer)] = true);
    }

    /// Where the piece on `origin` can go; nowhere unless it is the mover's.
    pub fn destinations_from(&self, origin: Hole) -> HoleSet {
        self.origins.place_of(origin).map_or(HoleSet::EMPTY, |piece| self.destinations(piece))
    }

    /// Whether the game goes on and the pass is the only move.
    #[inline(always)]
    pub fn is_forced_pass(&self) -> bool {
        let is_stuck = |piece| self.landings[piece] == 0 && self.steps(piece).is_empty();
        self.size > 0 && (0..self.origins().len()).all(is_stuck)
    }

    /// Whether `chosen` is one of the moves.
    pub fn contains(&self, chosen: Move) -> bool {
        match chosen {
            Move::Piece(origin, destination) => self
                .origins
                .place_of(origin)
                .is_some_and(|piece| self.can_reach(piece, destination)),
            Move::Pass => self.is_forced_pass(),
        }
    }

    #[inline(always)]
    pub(crate) fn count_jumps(&self) -> usize {
        let count = |word: &u64| word.count_ones() as usize;
        with_lanes!(self.size, |LANES| self.landings[..LANES].iter().map(count).sum())
    }

    /// The number of moves. A forced pass is one, and a won position has none.
    #[inline(always)]
    pub fn count(&self) -> usize {
        // Padding has no step, and with a fixed count the compiler emits no slow gather.
        let count = |piece| self.steps(piece).len();
        let steps: usize = with_lanes!(self.size, |LANES| (0..LANES).map(count).sum());
        (steps + self.count_jumps()).max(usize::from(self.size > 0))
    }
}
