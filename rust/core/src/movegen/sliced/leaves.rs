//! The last two plies of perft. Each lane is one child of a position, and its moves are counted.

use super::jumps::{Boards, ClassRules, LAST, Solver, class_rules};
use super::lanes::{Codes, flip_holes, starting_at};
use super::number::{Constant, MoveCount};
use super::{PLANES, Planes, at, pass, plane_of, steps};
use crate::kernel::{Bits, Plane, Words};
use crate::movegen::flood::{Edges, HouseRules, Sweep};
use crate::movegen::move_set::{MoveList, Origin};
use crate::position::WIDTH;
use crate::{Color, HOLES, Hole, HoleMap, HoleSet, Position, Simd};

/// A move from a base to a parent, with [`Hole::NOWHERE`] twice for the pass.
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    pub moved: [Hole; 2],
    /// Where perft 2 of the parent is added.
    pub account: usize,
}

/// A position from which the parents in the lanes from `first` on differ by one move.
#[derive(Clone, Copy)]
struct Base {
    first: usize,
    taken: HoleSet,
    /// The pieces whose moves are counted.
    pieces: HoleSet,
}

/// A position whose children are in the lanes up to `end`.
#[derive(Clone, Copy)]
struct Parent {
    end: usize,
    branch: Branch,
}

/// A set that seldom changes, with its holes and their planes as a list, which is quicker to go through.
#[derive(Default)]
struct Listed(HoleSet, Vec<(Hole, u8)>);

impl Listed {
    #[inline(always)]
    fn of(&mut self, set: HoleSet) -> &[(Hole, u8)] {
        if std::mem::replace(&mut self.0, set) != set {
            self.1.clear();
            self.1.extend(set.iter().map(|hole| (hole, plane_of(hole) as u8)));
        }
        &self.1
    }
}

/// Positions that wait until their children fill a block of lanes.
pub(crate) struct Leaves<S: Simd> {
    simd: S,
    /// The colours that move in the bases, in the parents, and in the lanes.
    colors: [Color; 3],
    /// The rules in the parents.
    house_rules: HouseRules,
    /// The rules in the lanes.
    class_rules: [ClassRules; 4],
    /// Under house rules, by plane and direction, where a step in the lanes ends, or the wall.
    steps: Option<[[u8; 6]; HOLES]>,
    /// How many pieces reply.
    army: usize,
    bases: Vec<Base>,
    parents: Vec<Parent>,
    moves: MoveList,
    /// Where those moves may start.
    origins: HoleSet,
    listed_origins: Listed,
    /// The pieces of the first base.
    stationary: Listed,
    /// Where some lane may have a piece that replies.
    repliers: HoleSet,
    /// The steps of the parents' mover that end on each hole, as in [`MoveList::append`]. They are
    /// set only while a base's parents are added.
    steps_onto: HoleMap<u128>,
    /// The holes that are taken in a recent base, also as a word of ones or zeros by plane.
    background: (HoleSet, [u64; PLANES]),
    taken: Planes<S::Plane>,
    /// The pieces that reply. They are clear between blocks.
    pieces: Planes<S::Plane>,
    solver: Solver<S::Plane, 1>,
}

impl<S: Simd> Leaves<S> {
    /// For bases with the turn of `base`, in its game.
    pub fn new(simd: S, base: &Position) -> Box<Self> {
        let (rules, mover) = (base.rules(), base.after(base.turn()));
        let colors = [base.turn(), mover, base.after(mover)];
        let [_, house_rules, replying] = colors.map(|color| HouseRules::new(rules, color));
        let may_step = |from, to| replying.room_of(from).contains(to);
        let zero = simd.splat(0);
        Box::new(Leaves {
            simd,
            colors,
            house_rules,
            class_rules: class_rules(rules, &colors[2..]),
            steps: (!rules.moves_are_standard()).then(|| steps::ends(&may_step)),
            army: base.pieces(colors[2]).len(),
            bases: Vec::new(),
            parents: Vec::new(),
            moves: MoveList::EMPTY,
            origins: HoleSet::EMPTY,
            listed_origins: Listed::default(),
            stationary: Listed::default(),
            repliers: HoleSet::EMPTY,
            steps_onto: HoleMap::filled(0),
            background: (HoleSet::EMPTY, [0; _]),
            taken: [simd.splat(!0); _],
            pieces: [zero; _],
            solver: Solver::new(zero),
        })
    }

    /// Whether [`Leaves::add`] takes `base`, which is from the same game.
    pub fn suits(&self, base: &Position) -> bool {
        base.turn() == self.colors[0]
    }

    /// Adds perft 2 after each of `branches` to its account, now or by the next [`Leaves::flush`].
    ///
    /// Two colours without a place must move in those plies, and no move before the last may give one.
    pub fn add(&mut self, base: &Position, branches: &[Branch], accounts: &mut [u64]) {
        let (simd, [first_mover, mover, replier]) = (self.simd, self.colors);
        pass!(simd, {
            let (movers, origins) = (base.pieces(mover), base.piece_set(mover));
            let (taken, pieces) = (base.taken(), base.piece_set(replier));
            let (open, mut landings) = (self.mark_steps(movers, &taken), [[0; 8]; WIDTH]);
            let listed = base.piece_list(mover).map(Origin::new);
            let (listed, mut is_noted) = (&listed[..movers.len()], false);
            for (index, &branch @ Branch { moved: [from, to], .. }) in branches.iter().enumerate() {
                if index % 8 == 0 {
                    pass!(simd, self.flood(taken, movers, &branches[index..], &mut landings));
                }
                let steps = (open | self.steps_onto[from]) & !self.steps_onto[to];
                let mut first = self.moves.len();
                self.moves.append(listed, steps.to_le_bytes(), |piece| landings[piece][index % 8]);
                if self.moves.len() == first {
                    self.moves.push_pass();
                }
                // The children of one parent can spread over several blocks.
                while self.moves.len() > first {
                    if !std::mem::replace(&mut is_noted, true) {
                        self.bases.push(Base { first, taken, pieces });
                        (self.origins, self.repliers) =
                            (self.origins | origins, self.repliers | pieces);
                    }
                    if first_mover == replier {
                        self.repliers = self.repliers | HoleSet::only(to);
                    }
                    self.parents
                        .push(Parent { end: self.moves.len().min(S::Plane::LANES), branch });
                    if self.moves.len() < S::Plane::LANES {
                        break;
                    }
                    self.flush(accounts);
                    (is_noted, first) = (false, 0);
                }
            }
            for &neighbor in movers.iter().flat_map(|mover| mover.neighbors_or_self()) {
                self.steps_onto[neighbor] = 0;
            }
        });
    }

    /// Finds the landings of each of `movers` after each of the first eight `branches`. Siblings
    /// differ by one move, so a piece's floods take about as many rounds in all of them.
    #[inline(always)]
    fn flood(
        &self,
        taken: HoleSet,
        movers: &[Hole],
        branches: &[Branch],
        landings: &mut [[u64; 8]; WIDTH],
    ) {
        let (simd, mut boards) = (self.simd, [[0; 8]; 4]);
        let (mut from, mut to) = ([Hole::NOWHERE; 8], [Hole::NOWHERE; 8]);
        for (index, branch) in branches.iter().take(8).enumerate() {
            [from[index], to[index]] = branch.moved;
        }
        simd.move_each(taken, from, to, &mut boards);
        for (mover, landings) in movers.iter().zip(landings) {
            let edges = Edges::of_class(simd, mover.class(), &boards);
            let origins = simd.load_wide([mover.bit(); 8]);
            *landings = if self.steps.is_none() {
                let mut flood = Sweep::new(&edges, origins);
                while !flood.grow().is_zero() {}
                flood.reached.to_array()
            } else {
                let rules = HouseRules { has_long_jumps: false, ..self.house_rules };
                rules
                    .landings(
                        &edges,
                        origins,
                        #[inline(always)]
                        |by_class| simd.load_wide([by_class[mover.class()]; 8]),
                    )
                    .to_array()
            };
        }
    }

    /// Fills `steps_onto`, and returns the steps that end on an empty hole.
    #[inline(always)]
    fn mark_steps(&mut self, movers: &[Hole], taken: &HoleSet) -> u128 {
        let mut open = 0;
        for (piece, &from) in movers.iter().enumerate() {
            let room = self.house_rules.room_of(from);
            for (direction, &to) in from.neighbors_or_self().iter().enumerate() {
                let step = u128::from(room.contains(to)) << (8 * piece + direction);
                self.steps_onto[to] |= step;
                open |= if taken.contains(to) { 0 } else { step };
            }
        }
        open
    }

    /// Counts the lanes that wait, up to a block of them.
    pub fn flush(&mut self, accounts: &mut [u64]) {
        let Some(&Parent { end, .. }) = self.parents.last() else { return };
        let simd = self.simd;
        pass!(simd, self.set_up_boards());
        pass!(simd, {
            let mut counts = self.count_moves();
            // A colour without a move has the pass.
            counts.0[0] = counts.0[0] | simd.splat(!0).without(counts.nonzero());
            let mut rest = simd.splat(!0);
            for run in self.parents.chunk_by(|one, next| one.branch.account == next.branch.account)
            {
                let Parent { end, branch: Branch { account, .. } } = run[run.len() - 1];
                let lanes = rest.without(starting_at(simd, end));
                accounts[account] = accounts[account].saturating_add(counts.total(simd, lanes));
                rest = rest ^ lanes;
            }
            self.bases.clear();
            (self.origins, self.repliers) = (HoleSet::EMPTY, HoleSet::EMPTY);
            self.parents.clear();
            self.moves.remove_first(end);
        });
    }

    /// Makes each lane its base, changed by its parent's move and then by its own.
    #[inline(always)]
    fn set_up_boards(&mut self) {
        let Leaves { simd, taken, pieces, bases, moves, background, .. } = self;
        let simd = *simd;
        if background.0 != bases[0].taken {
            for hole in (background.0 ^ bases[0].taken).iter() {
                background.1[plane_of(hole)] ^= !0;
            }
            background.0 = bases[0].taken;
        }
        let destinations = Codes::new(simd, moves.destinations());
        destinations.flip_into(simd, &background.1, taken);
        let origins = Codes::new(simd, moves.origins());
        for &(hole, plane) in self.listed_origins.of(self.origins) {
            taken[at(plane)] = taken[at(plane)] ^ origins.lanes_with(hole);
        }
        for &(_, plane) in self.stationary.of(bases[0].pieces) {
            pieces[at(plane)] = simd.splat(!0);
        }
        for (before, base) in bases.iter().zip(&bases[1..]) {
            let lanes = starting_at(simd, base.first);
            flip_holes(taken, base.taken ^ before.taken, lanes);
            flip_holes(pieces, base.pieces ^ before.pieces, lanes);
        }
        let mut rest = simd.splat(!0);
        for &Parent { end, branch: Branch { moved, .. } } in &self.parents {
            let lanes = rest.without(starting_at(simd, end));
            rest = rest ^ lanes;
            for plane in moved.map(plane_of) {
                taken[plane] = taken[plane] ^ lanes;
                if self.colors[0] == self.colors[2] {
                    pieces[plane] = pieces[plane] ^ lanes;
                }
            }
        }
    }

    /// The number of moves of the pieces that reply, which are taken away.
    #[inline(always)]
    fn count_moves(&mut self) -> MoveCount<S::Plane> {
        let Leaves { simd, taken, pieces, solver, .. } = self;
        let (simd, stationary) = (*simd, self.bases[0].pieces);
        let boards = Boards { taken, rules: &self.class_rules, turns: &[simd.splat(!0); 6] };
        // Each piece is counted among the holes that it reaches.
        let mut counts = MoveCount::zero(simd);
        counts.set(simd, simd.splat(!0), &Constant::new(self.army.wrapping_neg()));
        let (mut listed, others) = (&self.stationary.1[..], self.repliers - stationary);
        for class in (0..4).filter(|&class| self.repliers.0[class] != 0) {
            let (mut holes, mut count) = ([0; 64], stationary.0[class].count_ones() as usize);
            for (hole, &(_, plane)) in
                holes.iter_mut().zip(listed.split_off(..count).unwrap_or_default())
            {
                *hole = plane | LAST;
            }
            // The other holes share a solve, if no lane has a piece on two of them.
            let mut busy = simd.splat(0);
            for plane in others.of_class(class).map(plane_of) {
                if !(pieces[plane] & busy).is_zero() {
                    (holes[(count - 1) % 64], busy) =
                        (holes[(count - 1) % 64] | LAST, simd.splat(0));
                }
                (holes[count % 64], busy) = (plane as u8, busy | pieces[plane]);
                count += 1;
            }
            holes[(count - 1) % 64] |= LAST;
            let mut chains = solver.factor(simd, boards, class);
            chains.count_moves(&holes[..count], pieces, self.steps.as_ref(), &mut counts);
        }
        counts
    }
}
