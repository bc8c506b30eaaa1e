//! Counting each lane's candidate moves, and then finding the one at an index.
//!
//! The candidates are all legal moves, or those that gain the most. They come in the order of
//! [`MoveSet::nth`](crate::MoveSet::nth), in groups: the jumps of each piece, and then the steps in
//! each direction. Only the sizes of the groups are kept, so the chosen piece is solved again.

use super::jumps::{Boards, Solver};
use super::levels::{Cost, Levels};
use super::number::{Constant, MoveCount, Number};
use super::steps::{self, Steps};
use super::{CLASSES, IN_ORDER, Moves, Planes, at, class_of_mut, each_in_order, pass};
use crate::kernel::{Bits, Plane};
use crate::movegen::flood::HouseRules;
use crate::{Color, Hole, Rules, Simd};

/// How one colour steps, and how far each hole is from the tip of its target.
pub(super) struct Mover {
    steps: Steps,
    forward_steps: Steps,
    levels: Levels,
    by_class: [Levels; 4],
}

impl Mover {
    pub fn new(rules: Rules, color: Color) -> Mover {
        let (house_rules, tip) = (HouseRules::new(rules, color), rules.board().target_tip(color));
        let may_step =
            |from, to| rules.holes().contains(from) && house_rules.room_of(from).contains(to);
        let is_forward = |from: Hole, to: Hole| to.distance(tip) < from.distance(tip);
        Mover {
            steps: Steps::new(&may_step),
            forward_steps: Steps::new(&|from, to| may_step(from, to) && is_forward(from, to)),
            by_class: std::array::from_fn(|class| {
                Levels::new(rules.holes().of_class(class), tip, CLASSES[class].start)
            }),
            levels: Levels::new(rules.holes().iter(), tip, 0),
        }
    }
}

/// One ply of one colour.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a, P> {
    pub mover: &'a Mover,
    pub boards: Boards<'a, P>,
    pub pieces: &'a Planes<P>,
    /// The lanes in which every move is a candidate.
    pub random: P,
    /// The lanes in which only the moves that gain the most are, if they gain anything.
    pub greedy: P,
}

#[derive(Clone, Copy)]
enum Kind {
    /// The jumps of the piece that has this index among the jumpers of its class.
    Jumps {
        class: usize,
        piece: usize,
    },
    Steps {
        direction: usize,
    },
    ForwardSteps {
        direction: usize,
    },
}

struct Group<P> {
    kind: Kind,
    size: Number<P, 6>,
    /// The lanes in which this group gains more than all before it.
    is_better: P,
}

/// The working memory, which carries the groups from [`Chooser::count`] to [`Chooser::choose`].
pub(super) struct Chooser<S: Simd> {
    simd: S,
    groups: Vec<Group<S::Plane>>,
    /// One piece of each lane, in one class.
    sources: Planes<S::Plane>,
    jumpers: Planes<S::Plane>,
    /// The pieces whose steps forward gain the most.
    leaders: Planes<S::Plane>,
}

impl<S: Simd> Chooser<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = simd.splat(0);
        Chooser {
            simd,
            groups: Vec::new(),
            sources: [zero; _],
            jumpers: [zero; _],
            leaders: [zero; _],
        }
    }

    /// The number of candidates.
    #[inline(always)]
    pub fn count(
        &mut self,
        solver: &mut Solver<S::Plane>,
        turn: &Turn<S::Plane>,
    ) -> MoveCount<S::Plane> {
        let simd = self.simd;
        self.groups.clear();
        // A move has to gain at least one.
        let mut best = Cost::zero(simd);
        best.0[0] = simd.splat(!0);
        for class in 0..4 {
            pass!(simd, self.count_jumps(solver, turn, class, &mut best));
        }
        pass!(simd, self.count_steps(turn, &mut best));
        let (mut total, mut is_wanted) = (MoveCount::zero(simd), simd.splat(!0));
        for group in self.groups.iter_mut().rev() {
            group.size.keep(is_wanted);
            total.add(&group.size);
            is_wanted = is_wanted.without(group.is_better);
        }
        total
    }

    #[inline(always)]
    fn count_jumps(
        &mut self,
        solver: &mut Solver<S::Plane>,
        turn: &Turn<S::Plane>,
        class: usize,
        best: &mut Cost<S::Plane>,
    ) {
        let Chooser { simd, sources, groups, jumpers, .. } = self;
        let (simd, levels) = (*simd, &turn.mover.by_class[class]);
        let mut chains = solver.factor(simd, turn.boards, class);
        chains.find_jumpers(turn.pieces, jumpers);
        let mut starting = turn.random | turn.greedy;
        for piece in 0.. {
            let found = next_sources(simd, class, jumpers, sources, starting);
            if found.is_zero() {
                break;
            }
            starting = simd.splat(0);
            let sources = class_of_mut(sources, class);
            chains.spread(sources);
            let mut group = Group::new(simd, Kind::Jumps { class, piece });
            chains.finish();
            if turn.greedy.is_zero() {
                group.size = chains.count_finished();
            } else {
                let gain = levels.keep_nearest(simd, sources, chains.reached, turn.greedy);
                let is_best;
                (group.is_better, is_best) = raise(best, &gain, turn.greedy);
                group.size = chains.count_finished();
                group.size.keep(turn.random | is_best);
            }
            // The source was counted too, unless a landing gains on it.
            group.size.count_down(found & turn.random);
            groups.push(group);
        }
    }

    #[inline(always)]
    fn count_steps(&mut self, turn: &Turn<S::Plane>, best: &mut Cost<S::Plane>) {
        let (simd, Turn { mover, boards: Boards { taken, .. }, pieces, .. }) = (self.simd, *turn);
        if !turn.random.is_zero() {
            for direction in 0..6 {
                let mut group = Group::new(simd, Kind::Steps { direction });
                group.size.replace(turn.random, &mover.steps.count(simd, taken, pieces, direction));
                self.groups.push(group);
            }
        }
        if !turn.greedy.is_zero() {
            let leaders = &mut self.leaders;
            *leaders = [simd.splat(0); _];
            mover.forward_steps.add_able(simd, taken, pieces, &[turn.greedy; 6], leaders);
            let gain = mover.levels.keep_farthest(simd, leaders);
            let (mut is_better, is_best) = raise(best, &gain, turn.greedy);
            for direction in 0..6 {
                let mut group = Group::new(simd, Kind::ForwardSteps { direction });
                group
                    .size
                    .replace(is_best, &mover.forward_steps.count(simd, taken, leaders, direction));
                group.is_better = std::mem::replace(&mut is_better, simd.splat(0));
                self.groups.push(group);
            }
        }
    }

    /// Sets the move of each lane to its candidate at `index`, if it has that many.
    #[inline(always)]
    pub fn choose(
        &mut self,
        solver: &mut Solver<S::Plane>,
        turn: &Turn<S::Plane>,
        mut index: MoveCount<S::Plane>,
        moves: &mut Moves<S::Plane>,
    ) {
        let (simd, Turn { mover, boards, pieces, .. }) = (self.simd, *turn);
        let zero = simd.splat(0);
        let (mut classes, mut directions, mut forward) = ([zero; 4], [zero; 6], [zero; 6]);
        let (mut piece, mut landing) = (Number::<_, 4>::zero(simd), Number::<_, 6>::zero(simd));
        let mut found = zero;
        for group in &self.groups {
            // Once it has wrapped, the index is more than all the groups that are left.
            let within = index;
            let lanes = index.subtract(&group.size);
            found = found | lanes;
            match group.kind {
                Kind::Jumps { class, piece: number } => {
                    classes[class] = classes[class] | lanes;
                    piece.set(simd, lanes, &Constant::new(number));
                    landing.replace(lanes, &within);
                    continue;
                }
                Kind::Steps { direction } => directions[direction] = lanes,
                Kind::ForwardSteps { direction } => forward[direction] = lanes,
            }
            piece.replace(lanes, &within);
        }

        moves.lanes = found;
        let origins = &mut moves.origins;
        for (lanes, class) in classes.into_iter().zip(CLASSES) {
            for plane in class {
                origins[plane] = self.jumpers[plane] & lanes;
            }
        }
        if !turn.random.is_zero() {
            mover.steps.add_able(simd, boards.taken, pieces, &directions, origins);
        }
        if !turn.greedy.is_zero() {
            mover.forward_steps.add_able(simd, boards.taken, &self.leaders, &forward, origins);
        }
        pass!(simd, {
            let mut piece = piece;
            for plane in IN_ORDER.iter().copied().map(at) {
                origins[plane] = piece.count_down(origins[plane]);
            }
        });

        solver.land(simd, boards, &classes, landing, moves, |class, sources, reached| {
            mover.by_class[class].keep_nearest(simd, sources, reached, turn.greedy);
        });
        for (lanes, forward) in directions.iter_mut().zip(forward) {
            *lanes = *lanes | forward;
        }
        steps::add_destinations(simd, &moves.origins, &directions, &mut moves.destinations);
    }
}

/// Moves each lane's source on to the next of its `pieces` in a class, and returns the lanes that have one.
/// The lanes of `starting` begin with their first. When none is left, `sources` is clear again.
#[inline(always)]
fn next_sources<S: Simd>(
    simd: S,
    class: usize,
    pieces: &Planes<S::Plane>,
    sources: &mut Planes<S::Plane>,
    starting: S::Plane,
) -> S::Plane {
    let (mut has_passed, mut found) = (starting, simd.splat(0));
    each_in_order!(class, |plane| {
        let next = (pieces[plane] & has_passed).without(found);
        has_passed = has_passed | std::mem::replace(&mut sources[plane], next);
        found = found | next;
    });
    found & has_passed
}

impl<P: Plane> Group<P> {
    #[inline(always)]
    fn new<S: Simd<Plane = P>>(simd: S, kind: Kind) -> Self {
        Group { kind, size: Number::zero(simd), is_better: simd.splat(0) }
    }
}

/// Raises `best` to `gain` in `lanes`. Returns those where it rose, and those where they are equal now.
#[inline(always)]
fn raise<P: Plane>(best: &mut Cost<P>, gain: &Cost<P>, lanes: P) -> (P, P) {
    let (is_better, is_worse) = (best.is_below(gain) & lanes, gain.is_below(best));
    best.replace(is_better, gain);
    (is_better, lanes.without(is_worse))
}
