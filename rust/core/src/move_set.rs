//! The legal moves of a position, as a destination set for each piece.

use crate::flood::{self, Landings};
use crate::hole_set::holes_of;
use crate::jumps::JumpGraph;
use crate::position::Army;
use crate::{Color, Hole, HoleSet, Kernel, MAX_PIECES, Move, Position, Rules, Simd};
use crate::{dispatch, finished_chains};

/// No position has more moves: each piece has at most 6 steps and 36 other holes in its class.
pub const MAX_MOVES: usize = 42 * MAX_PIECES;

/// The legal moves of a position. Counting and sampling them builds no list.
#[derive(Clone, Copy)]
pub struct MoveSet {
    /// Where a step may end.
    open: HoleSet,
    landings: Landings,
    origins: Army,
    /// The number of pieces, or 0 in a won position.
    size: usize,
    /// The corner that pieces may not step out of.
    locked: Option<Color>,
}

impl Position {
    /// The legal moves, from the active kernel.
    pub fn moves(&self) -> MoveSet {
        dispatch!(Kernel::active(), |simd| self.moves_with(simd))
    }

    /// The legal moves, for use inside [`dispatch!`].
    #[inline(always)]
    pub fn moves_with<S: Simd>(&self, simd: S) -> MoveSet {
        let origins = self.army(self.turn());
        let mut moves = MoveSet {
            open: HoleSet::BOARD - self.occupied(),
            landings: flood::landings(simd, self.occupied(), origins),
            origins: *origins,
            size: self.pieces(self.turn()).len(),
            locked: None,
        };
        if self.winner().is_some() || !self.rules().moves_are_standard() {
            moves.apply_special_rules(self);
        }
        moves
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
    fn apply_special_rules(&mut self, position: &Position) {
        if position.winner().is_some() {
            (self.size, self.landings, self.open) = (0, Landings::default(), HoleSet::EMPTY);
            return;
        }
        let (rules, stops) = (position.rules(), position.stops());
        self.open = self.open & stops;
        self.locked = rules.has(Rules::TARGET_LOCK).then_some(position.turn().opposite());
        let lock = self.locked.map_or(HoleSet::EMPTY, HoleSet::home);
        for (&origin, landings) in self.origins[..self.size].iter().zip(&mut self.landings) {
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
        let origin = self.origins[piece];
        let steps = HoleSet::around(origin) & self.open;
        match self.locked {
            Some(corner) if origin.corner() == Some(corner) => steps & HoleSet::home(corner),
            _ => steps,
        }
    }

    /// Whether the piece at index `piece` can step to `neighbor`, which is next to it.
    #[inline(always)]
    pub fn can_step(&self, piece: usize, neighbor: Hole) -> bool {
        let is_held = self.locked.is_some()
            && self.origins[piece].corner() == self.locked
            && neighbor.corner() != self.locked;
        self.open.contains(neighbor) & !is_held
    }

    /// Where the piece at index `piece` can end a chain of jumps, by rising hole number.
    #[inline(always)]
    pub fn jumps(&self, piece: usize) -> impl Iterator<Item = Hole> + use<> {
        holes_of(self.origins[piece].class(), self.landings[piece])
    }

    /// Where the piece at index `piece` can go.
    #[inline(always)]
    pub fn destinations(&self, piece: usize) -> HoleSet {
        let class = self.origins[piece].class();
        let jumps = [0, 1, 2, 3].map(|other| if other == class { self.landings[piece] } else { 0 });
        self.steps(piece) | HoleSet(jumps)
    }

    /// Whether the piece at index `piece` can go to `hole`.
    #[inline(always)]
    pub fn can_reach(&self, piece: usize, hole: Hole) -> bool {
        let origin = self.origins[piece];
        let jumps = (origin.class() == hole.class()) & (self.landings[piece] & hole.bit() != 0);
        jumps | (HoleSet::around(origin).contains(hole) & self.can_step(piece, hole))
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
    fn count_jumps(&self) -> usize {
        self.landings[..MAX_PIECES].iter().map(|word| word.count_ones() as usize).sum()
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
            // Gathering the steps first keeps their unpredictable tests out of the branches.
            let (mut steps, mut count) = ([Hole::NOWHERE; 8], 0);
            for direction in 0..6 {
                let neighbor = origin.neighbor(direction).unwrap_or(Hole::NOWHERE);
                steps[count % 8] = neighbor;
                count += usize::from(self.can_step(piece, neighbor));
            }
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

    /// The moves, sorted by origin and then destination.
    pub fn sorted(&self) -> Vec<Move> {
        let mut pieces: [usize; MAX_PIECES] = std::array::from_fn(|piece| piece);
        let pieces = &mut pieces[..self.origins().len()];
        pieces.sort_unstable_by_key(|&piece| self.origins[piece]);
        let mut moves = Vec::with_capacity(128);
        for &mut piece in pieces {
            let origin = self.origins[piece];
            moves.extend(self.destinations(piece).sorted().map(|to| Move::Piece(origin, to)));
        }
        if self.is_forced_pass() {
            moves.push(Move::Pass);
        }
        moves
    }

    /// A move drawn uniformly with the random bits of `random`, or the pass if there is no other.
    #[inline(always)]
    pub fn sample(&self, mut random: impl FnMut() -> u64) -> Move {
        let below = |bits: u32, bound: usize| ((u64::from(bits) * bound as u64) >> 32) as usize;
        // Draw among the jumps and all six directions of each piece, and draw again on a blocked
        // direction. Then steps need no counting, and a step does not wait for the flood.
        let (directions, jumps) = (6 * self.origins().len(), self.count_jumps());
        if jumps == 0 && (self.size == 0 || self.is_forced_pass()) {
            return Move::Pass;
        }
        loop {
            let bits = random();
            let (kind, which) = ((bits >> 32) as u32, bits as u32);
            if below(kind, directions + jumps) >= directions {
                return self.nth_jump(below(which, jumps));
            }
            let step = below(which, directions);
            let (piece, origin) = (step / 6, self.origins[step / 6]);
            let neighbor = origin.neighbor(step % 6).unwrap_or(Hole::NOWHERE);
            if self.can_step(piece, neighbor) {
                return Move::Piece(origin, neighbor);
            }
        }
    }

    #[inline(always)]
    fn nth_jump(&self, index: usize) -> Move {
        let (mut piece, mut skipped, mut total) = (0, 0, 0);
        for word in &self.landings[..MAX_PIECES - 1] {
            total += word.count_ones() as usize;
            piece += usize::from(total <= index);
            skipped = if total <= index { total } else { skipped };
        }
        let word = (skipped..index).fold(self.landings[piece], |word, _| word & (word - 1));
        let origin = self.origins[piece];
        Move::Piece(origin, Hole::lowest(origin.class(), word))
    }
}
