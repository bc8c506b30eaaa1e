//! Holes by their distance from a goal, and the cost of that distance in each lane.

use super::number::Number;
use super::{Class, Planes, at, pass, plane_of};
use crate::kernel::{Bits, Plane};
use crate::{Hole, Ranking, Simd};

/// Holds the cost of any distance.
pub(super) type Cost<P> = Number<P, 9>;

/// By distance, the indices of some planes.
pub(super) struct Levels([Vec<u8>; 17]);

/// Runs `body` for each distance, as a constant. Only so are the zero bits of its cost free.
macro_rules! each_distance {
    ($($distance:literal)*, |$name:ident| $body:block) => {$({
        const $name: usize = $distance;
        $body
    })*};
}

impl Levels {
    /// The levels of `holes` around `goal`. Planes count from `first_plane`.
    pub fn new(holes: impl Iterator<Item = Hole>, goal: Hole, first_plane: usize) -> Levels {
        let mut levels = Levels(Default::default());
        for hole in holes {
            levels.0[hole.distance(goal) as usize].push((plane_of(hole) - first_plane) as u8);
        }
        levels
    }

    /// Clears all but the farthest of `pieces`, and returns what their step forward gains.
    #[inline(always)]
    pub fn keep_farthest<S: Simd>(&self, simd: S, pieces: &mut Planes<S::Plane>) -> Cost<S::Plane> {
        pass!(simd, {
            let (mut gain, [mut found, mut here]) = (Number::zero(simd), [simd.splat(0); 2]);
            each_distance!(16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1, |DISTANCE| {
                (found, here) = (found | here, simd.splat(0));
                for &index in &self.0[DISTANCE] {
                    pieces[at(index)] = pieces[at(index)].without(found);
                    here = here | pieces[at(index)];
                }
                set(&mut gain, here, Ranking::cost(DISTANCE as i32) - Ranking::cost(DISTANCE as i32 - 1));
            });
            gain
        })
    }

    /// In each of `lanes`, clears all but the nearest of what is `reached` from the one of `sources`,
    /// which is reached too. Returns what a move there gains.
    #[inline(always)]
    pub fn keep_nearest<S: Simd>(
        &self,
        simd: S,
        sources: &Class<S::Plane>,
        reached: &mut Class<S::Plane>,
        lanes: S::Plane,
    ) -> Cost<S::Plane> {
        pass!(simd, {
            let (mut before, mut after) = (Number::zero(simd), Number::zero(simd));
            let [mut found, mut here] = [simd.splat(0); 2];
            each_distance!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16, |DISTANCE| {
                let mut source = simd.splat(0);
                (found, here) = (found | (here & lanes), simd.splat(0));
                for index in self.0[DISTANCE].iter().copied().map(usize::from) {
                    reached[index] = reached[index].without(found);
                    (source, here) = (source | sources[index], here | reached[index]);
                }
                set(&mut before, source, Ranking::cost(DISTANCE as i32));
                set(&mut after, here, Ranking::cost(DISTANCE as i32));
            });
            before.subtract(&after);
            before
        })
    }
}

/// Sets `lanes`, which are at zero, to `value`.
#[inline(always)]
fn set<P: Plane>(cost: &mut Cost<P>, lanes: P, value: i32) {
    for (index, bit) in cost.0.iter_mut().enumerate() {
        if value >> index & 1 == 1 {
            *bit = *bit | lanes;
        }
    }
}
