//! Steps to a neighbouring hole.

use super::number::Number;
use super::{PLANE_HOLES, Planes, WALL, at, generated, pass, plane_of};
use crate::kernel::Bits;
use crate::{HOLES, Hole, Simd};

/// Adds to `destinations` the hole next to each lane's origin, in its one of `directions`.
#[inline(always)]
pub(super) fn add_destinations<S: Simd>(
    simd: S,
    origins: &Planes<S::Plane>,
    directions: &[S::Plane; 6],
    destinations: &mut Planes<S::Plane>,
) {
    pass!(simd, generated::add_destinations(simd.splat(0), origins, *directions, destinations));
}

/// By plane and direction, the plane where a step ends if it is allowed, and otherwise the wall.
pub(super) fn ends(is_allowed: &dyn Fn(Hole, Hole) -> bool) -> [[u8; 6]; HOLES] {
    PLANE_HOLES.map(|from| {
        let end = |to| if to != from && is_allowed(from, to) { plane_of(to) as u8 } else { WALL };
        from.neighbors_or_self().map(end)
    })
}

/// A choice of steps.
pub(super) struct Steps {
    /// By direction, the planes where each starts and ends, in runs of eight.
    runs: [Vec<[[u8; 2]; 8]>; 6],
    ends: [[u8; 6]; HOLES],
}

impl Steps {
    pub fn new(is_allowed: &dyn Fn(Hole, Hole) -> bool) -> Steps {
        let ends = ends(is_allowed);
        let runs = std::array::from_fn(|direction| {
            let steps = (0..).zip(&ends).map(|(from, ends)| [from, ends[direction]]);
            let mut steps = Vec::from_iter(steps.filter(|&[_, to]| to != WALL));
            steps.resize(steps.len().next_multiple_of(8), [WALL; 2]);
            steps.as_chunks().0.to_vec()
        });
        Steps { runs, ends }
    }

    /// How many of `pieces` can step in `direction`.
    #[inline(always)]
    pub fn count<S: Simd>(
        &self,
        simd: S,
        taken: &Planes<S::Plane>,
        pieces: &Planes<S::Plane>,
        direction: usize,
    ) -> Number<S::Plane, 4> {
        pass!(simd, {
            let mut count = Number::zero(simd);
            for run in &self.runs[direction] {
                let mut able = [simd.splat(0); 8];
                for (able, &[from, to]) in able.iter_mut().zip(run) {
                    *able = pieces[at(from)].without(taken[at(to)]);
                }
                count.add_ones(able);
            }
            count
        })
    }

    /// Adds to `able` those of `pieces` that can step in one of their lane's `directions`.
    #[inline(always)]
    pub fn add_able<S: Simd>(
        &self,
        simd: S,
        taken: &Planes<S::Plane>,
        pieces: &Planes<S::Plane>,
        directions: &[S::Plane; 6],
        able: &mut Planes<S::Plane>,
    ) {
        pass!(simd, {
            let directions = *directions;
            for ((able, &piece), ends) in able.iter_mut().zip(pieces).zip(&self.ends) {
                let mut is_free = simd.splat(0);
                for (direction, lanes) in directions.iter().enumerate() {
                    is_free = is_free | lanes.without(taken[at(ends[direction])]);
                }
                *able = *able | (piece & is_free);
            }
        });
    }
}
