//! The moves of a position as flat lists, made with few branches that could be mispredicted.

use crate::{Hole, MAX_MOVES_ANY_CAMP, MoveSet};

/// Writing runs ahead of the count, so the lists have room to spare.
const CAPACITY: usize = (MAX_MOVES_ANY_CAMP + 64).next_power_of_two();

/// An origin and a destination for each move.
pub(super) struct Children {
    origins: [Hole; CAPACITY],
    destinations: [Hole; CAPACITY],
    count: usize,
}

impl Children {
    pub const NONE: Children = Children {
        origins: [Hole::NOWHERE; CAPACITY],
        destinations: [Hole::NOWHERE; CAPACITY],
        count: 0,
    };

    /// Lists `moves`, without any pass.
    #[inline(always)]
    pub fn list(&mut self, moves: &MoveSet) {
        let mut count = 0;
        for (piece, &origin) in moves.origins().iter().enumerate() {
            self.origins[count..][..48].fill(origin);
            let destinations = &mut self.destinations[count..][..64];
            let mut steps = 0;
            for &neighbor in origin.neighbors_or_self() {
                destinations[steps] = neighbor;
                steps += usize::from(moves.can_step(piece, neighbor));
            }
            let mut landings = moves.landings()[piece];
            count += steps + landings.count_ones() as usize;
            for run in destinations[steps..].as_chunks_mut::<6>().0 {
                for destination in run {
                    *destination = Hole::lowest(origin.class(), landings | 1 << 63);
                    landings &= landings.wrapping_sub(1);
                }
                if landings == 0 {
                    break;
                }
            }
        }
        self.origins[count..][..8].fill(Hole::NOWHERE);
        self.destinations[count..][..8].fill(Hole::NOWHERE);
        self.count = count;
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count
    }

    /// The origins and destinations, eight at a time. The last eight are padded with moves from
    /// [`Hole::NOWHERE`] to itself.
    #[inline(always)]
    pub fn by_eights(&self) -> impl ExactSizeIterator<Item = (&[Hole; 8], &[Hole; 8])> {
        let (origins, destinations) = (self.origins.as_chunks().0, self.destinations.as_chunks().0);
        origins.iter().zip(destinations).take(self.count.div_ceil(8))
    }
}
