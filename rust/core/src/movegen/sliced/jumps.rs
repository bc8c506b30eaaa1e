//! Chains of jumps by Boolean Gaussian elimination.
//!
//! The holes of a class are eliminated in a fixed order. *Factoring* joins the later neighbours of
//! each open hole through it, so that afterwards an edge means "a chain joins these two holes
//! through earlier ones". *Solving* carries the sources along those edges up the order, and then
//! down it. That finds every chain: cut at its latest hole, a chain is a rising path of such edges
//! and then a falling one. One factoring serves all the pieces of a class.

use std::hint::black_box;

use super::generated::*;
use super::number::{MoveCount, Number};
use super::{
    CLASSES, Class, IN_ORDER, LARGE_CLASS, Moves, Planes, SMALL_CLASS, at, class_of, class_of_mut,
    each_in_order, pass, plane_of,
};
use crate::kernel::{Bits, Plane};
use crate::movegen::flood::HouseRules;
use crate::{Color, HOLES, Hole, Rules, Simd};

/// Marks the index of a plane. See [`Chains::count_moves`].
pub(super) const LAST: u8 = 128;

/// A hole where a house rule applies, as an index within its class, and the colour that it binds.
type Bound = (usize, Color);

/// What the house rules mean for the moves in one class.
#[derive(Default)]
pub(super) struct ClassRules {
    /// The holes that no step or jump may leave.
    lock: Vec<Bound>,
    /// The start, the plane of the support, and the landing of each jump that ends in a lock.
    into_lock: Vec<(usize, usize, Bound)>,
    /// Where a chain may pass but not end.
    foreign: Vec<Bound>,
}

/// The house rules of `colors`, by class.
pub(super) fn class_rules(rules: Rules, colors: &[Color]) -> [ClassRules; 4] {
    let mut classes = <[ClassRules; 4]>::default();
    for &color in colors {
        let HouseRules { lock, stops, .. } = HouseRules::new(rules, color);
        for hole in (rules.holes() - stops).iter() {
            classes[hole.class()].foreign.push((index_in_class(hole), color));
        }
        for hole in lock.iter() {
            let (class, bound) = (&mut classes[hole.class()], (index_in_class(hole), color));
            class.lock.push(bound);
            class.into_lock.extend((0..6).filter_map(|direction| {
                let support = hole.neighbor(direction)?;
                Some((index_in_class(support.neighbor(direction)?), plane_of(support), bound))
            }));
        }
    }
    classes
}

#[inline(always)]
fn index_in_class(hole: Hole) -> usize {
    plane_of(hole) - CLASSES[hole.class()].start
}

/// The boards, with the rules of the colours that move.
#[derive(Clone, Copy)]
pub(super) struct Boards<'a, P> {
    pub taken: &'a Planes<P>,
    pub rules: &'a [ClassRules; 4],
    /// By colour, the lanes in which it moves.
    pub turns: &'a [P; 6],
}

impl<P: Plane> Boards<'_, P> {
    /// The lanes whose moves end where they may not, or leave a lock.
    #[inline(always)]
    pub fn forbidden<S: Simd<Plane = P>>(&self, simd: S, moves: &Moves<P>) -> P {
        let [mut is_foreign, mut was_locked, mut is_locked] = [simd.splat(0); 3];
        for (rules, class) in self.rules.iter().zip(CLASSES) {
            let (origins, destinations) =
                (&moves.origins[class.clone()], &moves.destinations[class]);
            for &(index, color) in &rules.foreign {
                is_foreign = is_foreign | (destinations[index] & self.turns[color as usize]);
            }
            for &(index, color) in &rules.lock {
                was_locked = was_locked | (origins[index] & self.turns[color as usize]);
                is_locked = is_locked | (destinations[index] & self.turns[color as usize]);
            }
        }
        is_foreign | was_locked.without(is_locked)
    }
}

/// Runs `body` in a pass of its own, in which `code` is the generated function for the class, and
/// `taken` is the view that it takes.
macro_rules! by_size {
    ($simd:expr, $class:expr, $taken:ident, |$code:ident = $large:ident or $small:ident| $body:expr) => {
        if $class == 0 {
            pass!($simd, {
                let ($code, $taken) = ($large, View::new($taken, 0));
                $body
            })
        } else {
            pass!($simd, {
                let ($code, $taken) = ($small, View::new($taken, $class));
                $body
            })
        }
    };
}

/// The working memory for the chains of one class at a time. It keeps the edges of `KEPT` classes.
pub(super) struct Solver<P, const KEPT: usize = 4> {
    /// The edges that factoring adds or changes.
    filled: [[P; FILLED]; KEPT],
    /// Under a lock, the holes that are taken or locked.
    closed: Planes<P>,
    /// The sources in a lock, which the elimination must not see. It is clear between solves.
    locked: Class<P>,
    reached: Class<P>,
}

/// One class of some boards, factored. A solve is one or more of the `spread` methods, and then
/// [`Chains::finish`] or [`Chains::count`].
pub(super) struct Chains<'a, S: Simd> {
    simd: S,
    class: usize,
    rules: &'a ClassRules,
    turns: &'a [S::Plane; 6],
    taken: &'a Planes<S::Plane>,
    closed: &'a Class<S::Plane>,
    filled: &'a [S::Plane; FILLED],
    locked: &'a mut Class<S::Plane>,
    /// The sources, and the holes where their chains may end.
    pub reached: &'a mut Class<S::Plane>,
}

impl<P: Plane, const KEPT: usize> Solver<P, KEPT> {
    #[inline(always)]
    pub fn new(zero: P) -> Self {
        Solver { filled: [[zero; _]; _], closed: [zero; _], locked: [zero; _], reached: [zero; _] }
    }

    /// Factors one class of the boards.
    #[inline(always)]
    pub fn factor<'a, S: Simd<Plane = P>>(
        &'a mut self,
        simd: S,
        boards @ Boards { taken, rules, turns }: Boards<'a, P>,
        class: usize,
    ) -> Chains<'a, S> {
        let (mut closed, filled) = (class_of(taken, class), &mut self.filled[class % KEPT]);
        if !rules[class].lock.is_empty() {
            let planes = &mut self.closed[CLASSES[class].clone()];
            planes.copy_from_slice(&taken[CLASSES[class].clone()]);
            for &(index, color) in &rules[class].lock {
                planes[index] = planes[index] | turns[color as usize];
            }
            closed = class_of(&self.closed, class);
        }
        by_size!(simd, class, taken, |code = factor_large or factor_small| code(taken, closed, filled));
        self.chains(simd, boards, class)
    }

    #[inline(always)]
    fn chains<'a, S: Simd<Plane = P>>(
        &'a mut self,
        simd: S,
        Boards { taken, rules, turns }: Boards<'a, P>,
        class: usize,
    ) -> Chains<'a, S> {
        let Solver { filled, closed, locked, reached } = self;
        let (rules, filled) = (&rules[class], &filled[class % KEPT]);
        let closed = class_of(if rules.lock.is_empty() { taken } else { closed }, class);
        Chains { simd, class, rules, turns, taken, closed, filled, locked, reached }
    }
}

impl<P: Plane> Solver<P> {
    /// Sets the destinations of `moves`, once all classes are factored. A lane that is in one of
    /// `classes` gets its origin's landing at `index`, if there is one, and any other gets none.
    /// `narrow` is given each class with its sources, and may take some of what they reach away.
    #[inline(always)]
    pub fn land<S: Simd<Plane = P>>(
        &mut self,
        simd: S,
        boards: Boards<P>,
        classes: &[P; 4],
        index: Number<P, 6>,
        moves: &mut Moves<P>,
        narrow: impl Fn(usize, &Class<P>, &mut Class<P>),
    ) {
        pass!(simd, {
            // A lane jumps in one class only, so the classes can share a row of planes.
            let mut landings = [simd.splat(0); LARGE_CLASS];
            for class in 0..4 {
                let mut chains = self.chains(simd, boards, class);
                chains.spread(class_of_mut(&mut moves.origins, class));
                chains.finish();
                narrow(class, class_of(&moves.origins, class), chains.reached);
                let (reached, mut row) = (&*chains.reached, landings.iter_mut());
                each_in_order!(class, |plane| {
                    let found = reached[plane - CLASSES[class].start].without(boards.taken[plane]);
                    if let Some(landing) = row.next() {
                        *landing = *landing | found;
                    }
                });
            }
            let mut index = index;
            for landing in &mut landings {
                *landing = index.count_down(*landing);
            }
            for (&lanes, class) in classes.iter().zip(CLASSES) {
                for (&plane, &landing) in IN_ORDER[class].iter().zip(&landings) {
                    moves.destinations[at(plane)] = landing & lanes;
                }
            }
        });
    }
}

impl<S: Simd> Chains<'_, S> {
    /// Sets this class of `jumpers` to the `pieces` that have a first jump, whatever the house rules.
    #[inline(always)]
    pub fn find_jumpers(&self, pieces: &Planes<S::Plane>, jumpers: &mut Planes<S::Plane>) {
        let Chains { simd, class, taken, .. } = *self;
        let (pieces, jumpers) = (class_of(pieces, class), class_of_mut(jumpers, class));
        by_size!(simd, class, taken, |code = find_jumpers_large or find_jumpers_small| code(taken, pieces, jumpers));
    }

    /// Starts a solve from `sources`, which end up as they were.
    #[inline(always)]
    pub fn spread(&mut self, sources: &mut Class<S::Plane>) {
        let Chains { simd, class, taken, closed, filled, .. } = *self;
        for &(index, color) in &self.rules.lock {
            self.locked[index] = sources[index] & self.turns[color as usize];
            sources[index] = sources[index] ^ self.locked[index];
        }
        let reached = &mut *self.reached;
        by_size!(simd, class, taken, |code = forward_large or forward_small| code(taken, closed, filled, reached, sources));
        for &(index, _) in &self.rules.lock {
            sources[index] = sources[index] | self.locked[index];
        }
    }

    /// Adds to `count` the moves of `pieces`, and each piece itself, where one colour moves in all
    /// lanes. They stand on the planes of `holes`, and are taken away. Holes up to one that is
    /// marked with [`LAST`] share a solve, so no lane may have a piece on two of them.
    ///
    /// A source on one hole spreads much quicker than those of [`Chains::spread`]. Under house rules,
    /// `steps` are the [`ends`](super::steps::ends) of the steps.
    #[inline(always)]
    pub fn count_moves(
        &mut self,
        holes: &[u8],
        pieces: &mut Planes<S::Plane>,
        steps: Option<&[[u8; 6]; HOLES]>,
        count: &mut MoveCount<S::Plane>,
    ) {
        let Chains { simd, class, taken, closed, filled, .. } = *self;
        let first = CLASSES[class].start;
        macro_rules! solve_each {
            ($class:expr, $forward_from:ident, $count_back:ident) => {
                pass!(simd, {
                    let (view, mut ones) = (View::new(taken, $class), [simd.splat(0); 6]);
                    for &hole in holes {
                        let lanes = std::mem::replace(&mut pieces[at(hole)], simd.splat(0));
                        // Otherwise the compiler loads the edges once for all solves, and spills them.
                        let (view, closed, filled) = black_box((view, closed, filled));
                        let (index, before) = (at(hole) - first, ones);
                        if steps.is_some() && self.rules.lock.iter().any(|bound| bound.0 == index) {
                            self.locked[index] = lanes;
                        } else {
                            $forward_from(view, closed, filled, self.reached, index, lanes, &mut ones);
                        }
                        if let Some(steps) = steps {
                            for (way, &to) in steps[at(hole)].iter().enumerate() {
                                ones[way] = before[way] | lanes.without(taken[at(to)]);
                            }
                        }
                        if hole & LAST == 0 {
                            continue;
                        }
                        if steps.is_some() {
                            self.count(&{ ones }, count);
                        } else {
                            let (reached, zero) = (&mut *self.reached, simd.splat(0));
                            $count_back(view, closed, filled, reached, zero, &ones, &mut count.0);
                        }
                        ones = [simd.splat(0); 6];
                    }
                })
            };
        }
        match class {
            0 => solve_each!(0, forward_from_large, count_back_large),
            _ => solve_each!(class, forward_from_small, count_back_small),
        }
    }

    /// Completes what is reached.
    #[inline(always)]
    pub fn finish(&mut self) {
        let Chains { simd, class, taken, closed, filled, .. } = *self;
        let reached = &mut *self.reached;
        by_size!(simd, class, taken, |code = back_large or back_small| code(taken, closed, filled, reached));
        if self.has_house_rules() {
            pass!(simd, self.apply_house_rules());
        }
    }

    /// Adds to `count` the holes that are reached, the sources among them, and `ones`. What was
    /// reached is cleared.
    #[inline(always)]
    pub fn count(&mut self, ones: &[S::Plane; 6], count: &mut MoveCount<S::Plane>) {
        let Chains { simd, class, taken, closed, filled, .. } = *self;
        if self.has_house_rules() {
            self.finish();
            let mut found = self.count_finished();
            found.add_ones(*ones);
            return count.add(&found);
        }
        let (reached, count) = (&mut *self.reached, &mut count.0);
        by_size!(simd, class, taken, |code = count_back_large or count_back_small| code(taken, closed, filled, reached, simd.splat(0), ones, count));
    }

    /// How many holes are reached after [`Chains::finish`]. They are cleared.
    #[inline(always)]
    pub fn count_finished(&mut self) -> Number<S::Plane, 6> {
        let (simd, reached) = (self.simd, &mut *self.reached);
        match reached.first_chunk_mut::<SMALL_CLASS>().filter(|_| self.class > 0) {
            Some(reached) => pass!(simd, Number::take_ones(simd, reached)),
            None => pass!(simd, Number::take_ones(simd, reached)),
        }
    }

    #[inline(always)]
    fn has_house_rules(&self) -> bool {
        !self.rules.lock.is_empty() || !self.rules.foreign.is_empty()
    }

    /// A chain that enters the lock stays there. So the elimination covers the holes outside it,
    /// and the few jumps that end in it are then repeated until they find nothing new.
    #[inline(always)]
    fn apply_house_rules(&mut self) {
        let Chains { simd, class, taken, rules, turns, .. } = *self;
        let (reached, own) = (&mut *self.reached, &taken[CLASSES[class].clone()]);
        for &(index, _) in &rules.lock {
            reached[index] =
                reached[index] | std::mem::replace(&mut self.locked[index], simd.splat(0));
        }
        loop {
            let mut found = simd.splat(0);
            for &(from, support, (to, color)) in &rules.into_lock {
                let jumps = reached[from] & taken[support] & turns[color as usize];
                let new = jumps.without(own[to] | reached[to]);
                (reached[to], found) = (reached[to] | new, found | new);
            }
            if found.is_zero() {
                break;
            }
        }
        for &(index, color) in &rules.foreign {
            // A source stays. It alone is both reached and taken.
            reached[index] = reached[index].without(turns[color as usize].without(own[index]));
        }
    }
}
