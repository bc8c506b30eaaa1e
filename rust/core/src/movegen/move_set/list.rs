//! Moves as flat lists, made with few branches that could be mispredicted.

use super::{MAX_MOVES_ANY_CAMP, MoveSet};
use crate::movegen::sliced::MAX_LANES;
use crate::position::WIDTH;
use crate::{HOLES, Hole};

/// A block of lanes, and the moves of one more position.
const CAPACITY: usize = (MAX_LANES + MAX_MOVES_ANY_CAMP).next_power_of_two();

/// By class and by a bit for each direction, what to add to a hole's code in each of eight bytes
/// to get its neighbours in those directions. The offsets are the same throughout a class.
static STEP_OFFSETS: [[u64; 64]; 4] = {
    let (mut offsets, mut index) = ([[0; 64]; 4], 0);
    while index < HOLES * 64 {
        let (hole, directions) = (Hole::ALL[index / 64], index % 64);
        let (mut sum, mut direction, mut count) = (0i64, 0, 0);
        while direction < 6 {
            if let (1, Some(next)) = (directions >> direction & 1, hole.neighbor(direction)) {
                sum += (next.code() as i64 - hole.code() as i64) << (8 * count);
                count += 1;
            }
            direction += 1;
        }
        if count == directions.count_ones() {
            offsets[hole.class()][directions] = sum as u64;
        }
        index += 1;
    }
    offsets
};

/// A hole, ready for listing the moves from it.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    codes: [u8; 16],
    step_offsets: &'static [u64; 64],
}

impl Origin {
    #[inline(always)]
    pub fn new(hole: Hole) -> Origin {
        Origin { codes: [hole.code() as u8; 16], step_offsets: &STEP_OFFSETS[hole.class()] }
    }
}

/// The code of an origin and of a destination for each move. Writing runs ahead of the count.
#[repr(C, align(64))]
pub(crate) struct MoveList {
    origins: [u8; CAPACITY + 64],
    destinations: [u8; CAPACITY + 64],
    len: usize,
}

impl MoveList {
    pub const EMPTY: MoveList = MoveList { origins: [0; _], destinations: [0; _], len: 0 };

    /// Appends the moves of the pieces on `origins`, to a list of fewer than [`MAX_LANES`]. Each has
    /// its `landings`, and a byte of `steps` with a bit for each direction in which it can step.
    #[inline(always)]
    pub fn append(
        &mut self,
        origins: &[Origin],
        steps: [u8; WIDTH],
        landings: impl Fn(usize) -> u64,
    ) {
        let mut len = self.len;
        for (piece, (origin, &steps)) in origins.iter().zip(&steps).enumerate() {
            let (first, mut landings) = (len % CAPACITY, landings(piece));
            let offsets = origin.step_offsets[usize::from(steps % 64)];
            let (origins, destinations) =
                (&mut self.origins[first..], &mut self.destinations[first..]);
            origins[..16].copy_from_slice(&origin.codes);
            let neighbors = u64::from_le_bytes(origin.codes.as_chunks().0[0]).wrapping_add(offsets);
            destinations[..8].copy_from_slice(&neighbors.to_le_bytes());
            let (steps, class) = (steps.count_ones() as usize, origin.codes[0] & !63);
            len += steps + landings.count_ones() as usize;
            // Few pieces have more landings than one run, so its end is easy to predict.
            for at in (steps..steps + 36).step_by(4) {
                for landing in &mut destinations[at..][..4] {
                    *landing = class | landings.trailing_zeros() as u8;
                    landings &= landings.wrapping_sub(1);
                }
                if landings == 0 {
                    break;
                }
                origins[at + 4..][..4].copy_from_slice(&origin.codes[..4]);
            }
        }
        self.len = len;
    }

    /// Makes the list `moves`, without any pass.
    #[inline(always)]
    pub fn fill(&mut self, moves: &MoveSet) {
        let mut steps = [0; WIDTH];
        for (piece, origin) in moves.origins().iter().enumerate() {
            for (direction, &neighbor) in origin.neighbors_or_self().iter().enumerate() {
                steps[piece] |= u8::from(moves.can_step(piece, neighbor)) << direction;
            }
        }
        self.len = 0;
        self.append(&moves.origins.map(Origin::new)[..moves.origins().len()], steps, |piece| {
            moves.landings[piece]
        });
    }

    /// Appends a move that changes no hole.
    #[inline(always)]
    pub fn push_pass(&mut self) {
        let nowhere = Hole::NOWHERE.code() as u8;
        (self.origins[self.len], self.destinations[self.len]) = (nowhere, nowhere);
        self.len += 1;
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn remove_first(&mut self, count: usize) {
        self.origins.copy_within(count..self.len, 0);
        self.destinations.copy_within(count..self.len, 0);
        self.len -= count;
    }

    /// The codes of the origins, followed by bytes that mean nothing.
    #[inline(always)]
    pub fn origins(&self) -> &[u8] {
        &self.origins
    }

    /// The codes of the destinations, followed by bytes that mean nothing.
    #[inline(always)]
    pub fn destinations(&self) -> &[u8] {
        &self.destinations
    }

    /// The origins and destinations, eight at a time. The last eight are padded with moves from
    /// [`Hole::NOWHERE`] to itself.
    #[inline(always)]
    pub fn by_eights(&mut self) -> impl ExactSizeIterator<Item = [[Hole; 8]; 2]> {
        self.origins[self.len..][..8].fill(Hole::NOWHERE.code() as u8);
        self.destinations[self.len..][..8].fill(Hole::NOWHERE.code() as u8);
        let eights = self.origins.as_chunks().0.iter().zip(self.destinations.as_chunks().0);
        eights
            .take(self.len.div_ceil(8))
            .map(|(from, to)| [from, to].map(|codes| codes.map(Hole::from_code)))
    }
}
