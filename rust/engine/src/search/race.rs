//! A race: the shortest way home for one army, while every other piece stands still.
//!
//! A beam search keeps the positions of each length that the solo network likes best. Once a way
//! is known, wider beams look only for a shorter one, and drop any position with more pieces
//! outside the target than moves left. A beam that never had to drop anything else was
//! exhaustive, so the known way is then the shortest.
//!
//! The network's blind spots hide some short ways from even the widest beam. So each later beam
//! also pays a bonus, never the same one, for the rows that a position has gained.

use sternhalma_core::{Color, Move, Position, Rules, Simd, compiled};

use super::beam::{Beam, Link, trace};
use super::budget::NodeCounter;
use super::move_list::MoveList;
use super::network::{Change, Head};
use super::networks::Networks;
use super::root_moves::{self, RootMove, has_finished};
use super::view::View;
use super::{INFINITE, MOVE};

/// The widest beam, which bounds the memory of a search.
const MAX_WIDTH: usize = 1 << 15;
/// Ways of up to this many moves are ruled out exactly, from [`EXACT_DEPTH`] on.
const EXACT_MOVES: usize = 4;
pub const EXACT_DEPTH: u32 = 2 * (EXACT_MOVES as u32 - 1);
/// The longest way that is looked for.
const MAX_LENGTH: usize = 100;
/// What a move must save to be worth making, when no way home is open.
const EFFORT: i32 = MOVE / 2;

/// The moves of one colour.
#[derive(Clone, Default)]
pub struct Plan {
    pub moves: Vec<Move>,
    /// The cost that is left after them, or `None` if they win.
    pub remainder: Option<i32>,
}

impl Plan {
    /// The moves to the end of the game, in hundredths.
    pub fn cost(&self) -> i32 {
        MOVE * self.moves.len() as i32 + self.remainder.unwrap_or(0)
    }

    /// Orders plans: those that win by length, then the others by what they achieve.
    fn rank(&self) -> i32 {
        let length = self.moves.len() as i32;
        self.remainder.map_or(length - INFINITE, |remainder| remainder + EFFORT * length)
    }
}

/// The search of one position, which keeps its best plan from one beam to the next.
pub struct Race<'a> {
    networks: &'a Networks,
    root: Position,
    candidates: &'a [RootMove],
    horizon: usize,
    plan: Plan,
    /// The width of the last beam.
    width: usize,
    /// What a row was worth in the last beam.
    row_bonus: i32,
    /// Whether no wider beam can find a better plan.
    is_exact: bool,
}

impl<'a> Race<'a> {
    /// Starts from the move that the network likes best.
    #[inline(always)]
    pub fn new(root: &Position, candidates: &'a [RootMove], networks: &'a Networks) -> Race<'a> {
        let (mover, solo) = (root.turn(), &networks.solo);
        let sums = solo.accumulate_alone(root, mover);
        let (mut lowest, mut first) = (i32::MAX, Move::Pass);
        for &RootMove { chosen, bonus } in candidates {
            let cost = solo.cost_after(&sums, Change::own(View::of(mover), chosen), Head::Waiting);
            let wins = has_finished(&root.play_unchecked(chosen), mover);
            let cost = match wins {
                // A rival that fills the target may leave again before the partners are home.
                true if root.rules().has_teams() => cost - INFINITE,
                true => -INFINITE,
                false => cost - bonus,
            };
            if cost < lowest {
                (lowest, first) = (cost, chosen);
            }
        }
        let next = root.play_unchecked(first);
        let remainder = (!has_finished(&next, mover)).then(|| networks.solo_cost(&next, mover));

        let expected = (networks.solo_cost(root, mover) / MOVE) as usize;
        let is_barred = !(root_moves::blockers(root, mover) - root_moves::fillers(root)).is_empty();
        let horizon = if is_barred { expected + 2 } else { 2 * expected + 10 }.min(MAX_LENGTH);
        let plan = Plan { moves: vec![first], remainder };
        Race {
            networks,
            root: *root,
            candidates,
            horizon,
            plan,
            width: 0,
            row_bonus: 0,
            is_exact: remainder.is_none(),
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Runs the beam for `depth`, and returns whether the plan is final.
    pub fn deepen<S: Simd>(&mut self, simd: S, depth: u32, counter: &mut NodeCounter) -> bool {
        if depth == 1 {
            counter.spend(self.candidates.len());
            return self.is_exact;
        }
        if depth <= MAX_WIDTH.ilog2() {
            self.widen(simd, 1 << depth, counter);
        } else {
            self.row_bonus = row_bonus(depth - MAX_WIDTH.ilog2());
            self.run_beam(simd, counter);
        }
        let is_short = self.plan.moves.len() - 1 <= EXACT_MOVES.min(1 + depth as usize / 2);
        let has_way = self.plan.remainder.is_none();
        if is_short && has_way {
            self.widen(simd, MAX_WIDTH, counter);
        }
        let may_shorten = has_way && !is_short;
        self.is_exact || self.width == MAX_WIDTH && !may_shorten
    }

    /// Takes up the rest of an earlier plan, if it still wins.
    pub fn resume(&mut self, moves: &[Move]) {
        let is_allowed = |first| self.candidates.iter().any(|candidate| candidate.chosen == first);
        let end = moves.iter().try_fold(self.root, |position, &chosen| {
            position.moves().contains(chosen).then(|| play_alone(&position, chosen))
        });
        if moves.first().copied().is_some_and(is_allowed)
            && end.is_some_and(|end| has_finished(&end, self.root.turn()))
        {
            self.offer(Plan { moves: moves.to_vec(), remainder: None });
        }
    }

    fn offer(&mut self, plan: Plan) {
        if plan.rank() < self.plan.rank() {
            self.plan = plan;
        }
    }

    /// Runs a beam of `width` positions, unless one as wide has run.
    fn widen<S: Simd>(&mut self, simd: S, width: usize, counter: &mut NodeCounter) {
        if !self.is_exact && width > self.width && !counter.is_spent() {
            self.width = width;
            self.run_beam(simd, counter);
        }
    }

    /// Looks for a better plan.
    fn run_beam<S: Simd>(&mut self, simd: S, counter: &mut NodeCounter) {
        let has_way = self.plan.remainder.is_none();
        let longest = if has_way { self.plan.moves.len() - 1 } else { self.horizon };
        let (mover, view) = (self.root.turn(), View::of(self.root.turn()));
        let mut layer = vec![self.root];
        let mut links: Vec<Vec<Link>> = Vec::new();
        let mut beam = Beam::new(self.width);
        beam.visit(view.army_key(self.root.pieces(mover)));

        for length in 1..=longest {
            // Without a way to beat, the beam may be all there is to choose a move by.
            let moves_left = if has_way { longest - length } else { MAX_LENGTH };
            for (parent, position) in layer.iter().enumerate() {
                let (parent, only) = (parent as u16, (length == 1).then_some(self.candidates));
                if let Some(chosen) =
                    self.expand(simd, position, parent, only, moves_left, &mut beam, counter)
                {
                    self.offer(Plan {
                        moves: trace(&links, Link { parent, chosen }),
                        remainder: None,
                    });
                    self.is_exact = !beam.has_overflowed();
                    return;
                }
                if counter.is_spent() {
                    return;
                }
            }
            let survivors = beam.take();
            let play = |link: &Link| play_alone(&layer[usize::from(link.parent)], link.chosen);
            layer = survivors.iter().map(play).collect();
            let Some(best) = layer.first() else { break };
            if !has_way {
                let remainder = Some(self.networks.solo_cost(best, mover));
                self.offer(Plan { moves: trace(&links, survivors[0]), remainder });
            }
            links.push(survivors);
        }
        self.is_exact = !beam.has_overflowed();
    }

    /// Offers the children of `position` to the beam, or returns a move that wins.
    #[allow(clippy::too_many_arguments)]
    fn expand<S: Simd>(
        &self,
        simd: S,
        position: &Position,
        parent: u16,
        only: Option<&[RootMove]>,
        moves_left: usize,
        beam: &mut Beam,
        counter: &mut NodeCounter,
    ) -> Option<Move> {
        compiled!(simd, {
            let (mover, solo) = (position.turn(), &self.networks.solo);
            let (view, target) = (View::of(mover), position.rules().target(mover));
            let (sums, key) =
                (solo.accumulate_alone(position, mover), view.army_key(position.pieces(mover)));
            let rows: i32 = position.pieces(mover).iter().map(|&at| i32::from(view.row[at])).sum();
            let any_piece_fills = position.rules().has(Rules::ANTI_BLOCK);
            let mut missing = position.outstanding(mover);
            if any_piece_fills {
                missing = missing.min((target - position.occupied()).len());
            }

            // A beam that is no longer exhaustive has no time for long retreats.
            let least_gain = if beam.has_overflowed() { -1 } else { MoveList::ANY_GAIN };
            let (mut list, mut evaluated) = (MoveList::new(), 1);
            for &chosen in list.fill(&position.moves_with(simd), view, least_gain) {
                let Move::Piece(origin, destination) = chosen else { continue };
                let missing = (missing + usize::from(target.contains(origin)))
                    .saturating_sub(usize::from(target.contains(destination)));
                let is_barred = |only: &[RootMove]| only.iter().all(|one| one.chosen != chosen);
                if missing > moves_left || only.is_some_and(is_barred) {
                    continue;
                }
                if missing == 0 || any_piece_fills {
                    let next = position.play_unchecked(chosen);
                    if has_finished(&next, mover) {
                        return Some(chosen);
                    } else if next.winner().is_some() {
                        continue;
                    }
                }
                if beam.visit(key ^ view.move_key(chosen)) {
                    evaluated += 1;
                    let cost = solo.cost_after(&sums, Change::own(view, chosen), Head::Waiting);
                    let bonus = self.row_bonus * (rows + i32::from(view.gain(chosen)));
                    beam.offer(cost - bonus, Link { parent, chosen });
                }
            }
            counter.spend(evaluated);
            None
        })
    }
}

/// What a row is worth in the `round`th beam after the widest: one move, then 1/2, 3/2, 1/4 and
/// so on, each in the middle of the largest gap that is left below two.
fn row_bonus(round: u32) -> i32 {
    2 * MOVE * i32::from((round as u8).reverse_bits()) / 256
}

/// The position after `chosen` if every other colour then stands still.
#[inline(always)]
fn play_alone(position: &Position, chosen: Move) -> Position {
    with_turn(position.play_unchecked(chosen), position.turn())
}

/// The same pieces with `color`, which is on the board, to move.
#[inline(always)]
pub fn with_turn(mut position: Position, color: Color) -> Position {
    while position.turn() != color {
        position.advance(Move::Pass);
    }
    position
}
