//! The legal moves of a position, as a destination set for each piece.

use crate::flood::{self, Edges, Landings};
use crate::hole::hole_table;
use crate::hole_set::{holes_of, numbered_holes};
use crate::jumps::JumpGraph;
use crate::kernel::Portable;
use crate::position::Army;
use crate::sampling::{locate, nth_hole};
use crate::{Color, HOLES, Hole, HoleSet, Kernel, MAX_PIECES, Move, Position, Rules, Simd};
use crate::{dispatch, finished_chains};

/// No position has more moves: each piece has at most 6 steps and 36 other holes in its class.
pub const MAX_MOVES: usize = 42 * MAX_PIECES;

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

static CLASSES: [HoleSet; 4] = [
    HoleSet([!0, 0, 0, 0]),
    HoleSet([0, !0, 0, 0]),
    HoleSet([0, 0, !0, 0]),
    HoleSet([0, 0, 0, !0]),
];

/// The legal moves of a position. Counting and sampling them builds no list.
#[derive(Clone, Copy)]
pub struct MoveSet {
    /// Where a step may end: for a free piece, and for one that is locked in its target.
    room: [HoleSet; 2],
    landings: Landings,
    origins: Army,
    /// The number of pieces, or 0 in a won position.
    size: usize,
    is_locked: [bool; 16],
}

impl Position {
    /// The legal moves, from the active kernel.
    pub fn moves(&self) -> MoveSet {
        dispatch!(Kernel::active(), |simd| self.moves_with(simd))
    }

    /// The legal moves, for use inside [`dispatch!`].
    #[inline(always)]
    pub fn moves_with<S: Simd>(&self, simd: S) -> MoveSet {
        self.moves_among(simd, &HoleSet::BOARD, &HoleSet::BOARD)
    }

    /// Moves that are exact between `from` and `to`. House rules skip the work for any others.
    #[inline(always)]
    fn moves_among<S: Simd>(&self, simd: S, from: &HoleSet, to: &HoleSet) -> MoveSet {
        let origins = self.army(self.turn());
        let mut moves = MoveSet {
            room: [HoleSet::BOARD - self.occupied(), HoleSet::EMPTY],
            landings: flood::landings(simd, self.occupied(), origins),
            origins: *origins,
            size: self.pieces(self.turn()).len(),
            is_locked: [false; 16],
        };
        if self.winner().is_some() || !self.rules().moves_are_standard() {
            moves.apply_special_rules(self, from, to);
        }
        moves
    }

    /// Whether `chosen` is a legal move. This is quicker than generating them all.
    pub fn is_legal(&self, chosen: Move) -> bool {
        let Move::Piece(origin, destination) = chosen else {
            return self.moves().is_forced_pass();
        };
        if !self.rules().moves_are_standard() || self.winner().is_some() {
            let (from, to) = (HoleSet::only(origin), HoleSet::only(destination));
            return self.moves_among(Portable, &from, &to).contains(chosen);
        }
        self.army(self.turn()).contains(&origin)
            && ((HoleSet::around(origin) - self.occupied()).contains(destination)
                || dispatch!(Kernel::active(), |simd| {
                    Edges::by_class(simd, self.occupied()).connect(origin, destination)
                }))
    }

    /// The holes where the mover may end a move.
    pub(crate) fn stops(&self) -> HoleSet {
        if !self.rules().has(Rules::NO_FOREIGN_STOPS) {
            return HoleSet::BOARD;
        }
        let foreign = |color: &Color| ![self.turn(), self.turn().opposite()].contains(color);
        let corners = Color::ALL.into_iter().filter(foreign).map(HoleSet::home);
        corners.fold(HoleSet::BOARD, |stops, corner| stops - corner)
    }
}

impl MoveSet {
    /// Turns the standard moves into those of a won position, or of house rules.
    #[cold]
    fn apply_special_rules(&mut self, position: &Position, from: &HoleSet, to: &HoleSet) {
        if position.winner().is_some() {
            (self.size, self.landings) = (0, Landings::default());
            return;
        }
        let (rules, stops) = (position.rules(), position.stops() & *to);
        let target = HoleSet::target(position.turn());
        let lock = if rules.has(Rules::TARGET_LOCK) { target } else { HoleSet::EMPTY };
        self.room = [self.room[0] & stops, self.room[0] & lock];
        self.is_locked = self.origins.map(|origin| lock.contains(origin));
        for (&origin, landings) in self.origins[..self.size].iter().zip(&mut self.landings) {
            if !from.contains(origin) || stops.0[origin.class()] == 0 {
                *landings = 0;
                continue;
            }
            let meets_lock = (*landings | origin.bit()) & lock.0[origin.class()] != 0;
            let has_choice = rules.has(Rules::FINISH_CHAINS) && landings.count_ones() > 1;
            if rules.has(Rules::LONG_JUMPS) || *landings != 0 && (meets_lock || has_choice) {
                let graph = JumpGraph::new(position, origin);
                *landings = if rules.has(Rules::FINISH_CHAINS) {
                    finished_chains::ends(&graph, stops.0[origin.class()])
                } else {
                    graph.landings()
                };
            }
            *landings &= stops.0[origin.class()];
        }
    }

    /// The mover's pieces, as [`Position::pieces`] lists them; none in a won position.
    #[inline(always)]
    pub fn origins(&self) -> &[Hole] {
        &self.origins[..self.size.min(MAX_PIECES)]
    }

    /// Where the piece at index `piece` of [`MoveSet::origins`] can step.
    #[inline(always)]
    pub fn steps(&self, piece: usize) -> HoleSet {
        HoleSet::around(self.origins[piece]) & self.room[usize::from(self.is_locked[piece])]
    }

    /// Whether the piece at index `piece` can step to `neighbor`, which is next to it.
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
        for &neighbor in self.origins[piece].neighbors_or_self() {
            flags[neighbor.number_seen_by(viewer)] = self.can_step(piece, neighbor);
        }
        self.jumps(piece).for_each(|landing| flags[landing.number_seen_by(viewer)] = true);
    }

    /// Where the piece on `origin` can go; nowhere unless it is the mover's.
    pub fn destinations_from(&self, origin: Hole) -> HoleSet {
        let piece = self.origins().iter().position(|&hole| hole == origin);
        piece.map_or(HoleSet::EMPTY, |piece| self.destinations(piece))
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
            Move::Piece(origin, destination) => {
                self.destinations_from(origin).contains(destination)
            }
            Move::Pass => self.is_forced_pass(),
        }
    }

    #[inline(always)]
    pub(crate) fn count_jumps(&self) -> usize {
        self.landings.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The number of moves. A forced pass is one, and a won position has none.
    #[inline(always)]
    pub fn count(&self) -> usize {
        let steps: usize = (0..self.origins().len()).map(|piece| self.steps(piece).len()).sum();
        (steps + self.count_jumps()).max(usize::from(self.size > 0))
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
        let room = 6 * MAX_PIECES + self.count_jumps() + 1;
        let (mut moves, mut length) = (vec![Move::Pass; room], 0);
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

    /// The jump move at `index`, piece by piece.
    #[inline(always)]
    pub(crate) fn nth_jump(&self, index: usize) -> Move {
        let counts = self.landings.map(|word| word.count_ones() as usize);
        let (piece, index) = locate(&counts, index);
        let origin = self.origins[piece];
        Move::Piece(origin, nth_hole(origin.class(), self.landings[piece], index))
    }
}
