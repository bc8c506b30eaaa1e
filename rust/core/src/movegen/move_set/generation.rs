//! Making the moves of a position: the standard flood, and then any house rules.

use super::MoveSet;
use crate::dispatch;
use crate::movegen::flood::{self, HouseRules, SweepPool};
use crate::position::finished_chains;
use crate::position::jumps::JumpGraph;
use crate::position::{WIDTH, with_lanes};
use crate::{Hole, HoleSet, Kernel, MAX_PIECES, Move, Position, Rules, Simd};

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
        let mut moves = MoveSet::NONE;
        moves.prepare(self);
        if self.is_plain() {
            with_lanes!(moves.size, |LANES| {
                let landings = flood::landings::<S, LANES>(simd, self.taken(), &moves.origins);
                moves.landings[..LANES].copy_from_slice(&landings);
            });
        } else {
            moves.apply_special_rules(simd, self, from, to);
        }
        moves
    }

    /// Whether `chosen` is a legal move. This is quicker than generating them all.
    pub fn is_legal(&self, chosen: Move) -> bool {
        let Move::Piece(origin, destination) = chosen else {
            return self.moves().is_forced_pass();
        };
        if !self.is_plain() {
            let (from, to) = (HoleSet::only(origin), HoleSet::only(destination));
            let moves = dispatch!(Kernel::active(), |simd| self.moves_among(simd, &from, &to));
            return moves.contains(chosen);
        }
        self.piece_on(origin).is_some()
            && ((HoleSet::around(origin) - self.taken()).contains(destination)
                || dispatch!(Kernel::active(), |simd| {
                    flood::connects(simd, self.taken(), origin, destination)
                }))
    }

    /// The canonical chain of a legal move where no house rule applies.
    pub(crate) fn plain_chain(&self, origin: Hole, destination: Hole) -> Option<Vec<Hole>> {
        dispatch!(Kernel::active(), |simd| {
            flood::shortest_chain(simd, self.taken(), origin, destination)
        })
    }
}

/// The floods of this many games fit the first-level cache.
const POOLED_GAMES: usize = 32;
/// The last game needs room for the largest camp.
const POOLED_LANES: usize = ((POOLED_GAMES - 1) * MAX_PIECES + WIDTH).next_multiple_of(8);

/// Generates the moves of many positions, sooner than one at a time.
///
/// It holds only working memory, which is worth keeping between calls.
#[derive(Default)]
pub struct Generator(SweepPool<POOLED_LANES>);

impl Generator {
    /// Makes each set the moves of its position.
    #[inline(always)]
    pub fn renew<'a, S: Simd>(
        &mut self,
        simd: S,
        mut games: impl Iterator<Item = (&'a Position, &'a mut MoveSet)>,
    ) {
        let mut is_last = false;
        while !is_last {
            let (mut pooled, mut count, mut lanes) = ([const { None }; POOLED_GAMES], 0, 0);
            while count < POOLED_GAMES && lanes + WIDTH <= POOLED_LANES {
                let Some((position, moves)) = games.next() else {
                    is_last = true;
                    break;
                };
                if position.is_plain() {
                    moves.prepare(position);
                    with_lanes!(moves.size, |LANES| {
                        self.0.put_pieces::<S, LANES>(
                            simd,
                            lanes,
                            position.taken(),
                            &moves.origins,
                        );
                        lanes += LANES;
                    });
                    pooled[count] = Some(moves);
                    count += 1;
                } else {
                    *moves = position.moves();
                }
            }
            let reached = self.0.run(simd, lanes);
            let mut first = 0;
            for moves in pooled.into_iter().flatten() {
                with_lanes!(moves.size, |LANES| {
                    moves.landings[..LANES].copy_from_slice(&reached[first..][..LANES]);
                    first += LANES;
                });
            }
        }
    }
}

impl MoveSet {
    /// Sets all but the landings.
    #[inline(always)]
    fn prepare(&mut self, position: &Position) {
        self.room[0] = HoleSet::BOARD - position.taken();
        self.origins = *position.piece_list(position.turn());
        self.size = position.pieces(position.turn()).len();
        self.is_locked = [false; WIDTH];
    }

    /// Completes the moves of a won position, a finished colour, or house rules.
    #[cold]
    #[inline(never)]
    fn apply_special_rules<S: Simd>(
        &mut self,
        simd: S,
        position: &Position,
        from: &HoleSet,
        to: &HoleSet,
    ) {
        if position.winner().is_some() {
            *self = MoveSet::NONE;
            return;
        }
        if position.is_auto_pass() {
            (self.room, self.landings) = ([HoleSet::EMPTY; 2], [0; WIDTH]);
            return;
        }
        let rules = HouseRules::new(position.rules(), position.turn());
        self.room = [self.room[0] & rules.stops, self.room[0] & rules.lock];
        self.is_locked = self.origins.map(|origin| rules.lock.contains(origin));
        let must_finish = position.rules().has(Rules::FINISH_CHAINS);
        // Whether a chain is finished also depends on the landings where it may not stop.
        let flooded =
            if must_finish { HouseRules { stops: HoleSet::BOARD, ..rules } } else { rules };
        self.landings = flood::landings_under(simd, position.taken(), &self.origins, &flooded);
        if must_finish {
            self.keep_finished_chains(position, from, &(rules.stops & *to));
        }
    }

    fn keep_finished_chains(&mut self, position: &Position, from: &HoleSet, stops: &HoleSet) {
        for (&origin, landings) in self.origins[..self.size].iter().zip(&mut self.landings) {
            let stops = if from.contains(origin) { stops.0[origin.class()] } else { 0 };
            *landings = if landings.count_ones() > 1 && *landings & stops != 0 {
                finished_chains::ends(&JumpGraph::new(position, origin), stops)
            } else {
                *landings & stops
            };
        }
    }
}
