//! Finding the moves that gain the most, without a loop over the moves.

use std::hint::select_unpredictable;

use super::MoveSet;
use super::order::{Ties, group};
use crate::board::hole_set::holes_of;
use crate::position::with_lanes;
use crate::{Hole, HoleMap, HoleSet};

/// A cost for each hole, which grows with its distance from a goal.
pub struct Ranking {
    /// By class, the holes that have each bit of the distance, the highest bit first. Four bits are
    /// enough, since a hole that is 16 from the goal cannot jump to one that is 15 from it.
    planes: [[u64; 4]; 4],
    /// By class and bit.
    costs: [[i32; 64]; 4],
    squares: HoleMap<Square>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Square {
    /// The neighbours that are nearer to the goal.
    nearer: HoleSet,
    /// The same as a list, padded with the hole itself, and with the [`group`] of each step.
    forward: [(Hole, u8); 2],
    cost: i32,
    /// Nothing, and what a step forward gains. An index is quicker here than a condition.
    step_gains: [i32; 2],
}

impl Ranking {
    /// This grows faster than the distance to the target's tip, so the rear moves first. A piece
    /// left at home would be walled in by the arriving rival, and then nobody could win.
    #[inline(always)]
    pub const fn cost(distance: i32) -> i32 {
        distance * (distance + 2)
    }

    /// The ranking in which a hole has the [cost](Ranking::cost) of its distance from `goal`.
    pub fn new(goal: Hole) -> Ranking {
        let cost = Ranking::cost;
        let blank =
            Square { nearer: HoleSet::EMPTY, forward: [(goal, 0); 2], cost: 0, step_gains: [0; 2] };
        let (mut planes, mut costs, mut squares) =
            ([[0; 4]; 4], [[0; 64]; 4], HoleMap::filled(blank));
        for hole in Hole::ALL {
            let distance = hole.distance(goal) as i32;
            for (plane, bit) in planes[hole.class()].iter_mut().zip((0..4).rev()) {
                *plane |= hole.bit() * (distance.min(15) >> bit & 1) as u64;
            }
            costs[hole.class()][hole.bit().trailing_zeros() as usize] = cost(distance);
            let is_nearer = |to: &Hole| to.distance(goal) < hole.distance(goal);
            let nearer: HoleSet = HoleSet::around(hole).iter().filter(is_nearer).collect();
            let mut steps = nearer.iter();
            let forward =
                [(); 2].map(|()| steps.next().unwrap_or(hole)).map(|to| (to, group(hole, to)));
            let step_gains = [0, cost(distance) - cost(distance - 1)];
            squares[hole] = Square { nearer, forward, cost: cost(distance), step_gains };
        }
        Ranking { planes, costs, squares }
    }

    /// The cheapest of `origin` and `landings`, as a word of their class, and what they gain.
    #[inline(always)]
    fn best_landings(&self, origin: Hole, landings: u64) -> (u64, i32) {
        let mut best = landings | origin.bit();
        for plane in self.planes[origin.class()] {
            best = select_unpredictable(best & !plane != 0, best & !plane, best);
        }
        let cost = self.costs[origin.class()][best.trailing_zeros() as usize % 64];
        (best, self.squares[origin].cost - cost)
    }
}

impl MoveSet {
    /// Sets `ties` to the moves that lower the cost the most, if any lowers it.
    #[doc(hidden)]
    #[inline(always)]
    pub fn best_moves(&self, ranking: &Ranking, ties: &mut Ties) {
        // First the pieces that can gain the most, which takes no branch, and then their moves.
        let (mut best, mut leaders) = (1, 0u32);
        with_lanes!(self.size, |LANES| for piece in 0..LANES {
            let (origin, room) =
                (self.origins[piece], self.room[usize::from(self.is_locked[piece])]);
            let Square { nearer, step_gains, .. } = &ranking.squares[origin];
            let by_step = step_gains[usize::from(!(room & *nearer).is_empty())];
            let by_jump = ranking.best_landings(origin, self.landings[piece]).1;
            let gain = select_unpredictable(by_step > by_jump, by_step, by_jump);
            leaders = select_unpredictable(gain > best, 0, leaders);
            leaders |= u32::from(gain >= best) << piece;
            best = best.max(gain);
        });
        ties.clear();
        while leaders != 0 {
            let piece = leaders.trailing_zeros() as usize % self.origins.len();
            leaders &= leaders - 1;
            let origin = self.origins[piece];
            let Square { forward, step_gains, .. } = ranking.squares[origin];
            for (to, group) in forward {
                ties.offer_in(
                    group,
                    origin,
                    to,
                    (step_gains[1] == best) & self.can_step(piece, to),
                );
            }
            let (landings, gain) = ranking.best_landings(origin, self.landings[piece]);
            let mut offer = |to| ties.offer_in(0, origin, to, gain == best);
            offer(Hole::lowest(origin.class(), landings));
            holes_of(origin.class(), landings & (landings - 1)).for_each(offer);
        }
    }
}
