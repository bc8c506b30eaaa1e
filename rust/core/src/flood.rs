//! Standard jumps as a flood fill over the parity classes.
//!
//! Within a class, a jump east, south-east or south-west is a shift up by 1, 8 or 7 bits. A
//! support always lies in another class, so the mover never supports itself, and one set of edge
//! masks serves every piece.

use crate::kernel::{Simd, Words};
use crate::position::Army;
use crate::{DIRECTIONS, HOLES, Hole, HoleSet};

/// One word for each piece, rounded up to whole registers.
pub(crate) type Landings = [u64; 12];

/// By axis and class, the holes from which a jump up that axis stays on the board.
pub(crate) const ON_BOARD: [[u64; 4]; 3] = {
    let mut masks = [[0; 4]; 3];
    let mut index = 0;
    while index < 3 * HOLES {
        let (axis, hole) = (index / HOLES, Hole::ALL[index % HOLES]);
        let ((q, r), (dq, dr)) = (hole.axial(), DIRECTIONS[axis]);
        if Hole::at(q + 2 * dq, r + 2 * dr).is_some() {
            masks[axis][hole.class()] |= hole.bit();
        }
        index += 1;
    }
    masks
};

/// The jumps that exist, for four floods side by side.
#[derive(Clone, Copy)]
pub(crate) struct Edges<W> {
    /// The empty holes.
    pub free: W,
    /// By axis, the holes with a support next to them in the upward direction.
    pub supported: [W; 3],
}

impl<W: Words> Edges<W> {
    /// The empty holes one jump from `from`.
    #[inline(always)]
    pub fn hop(&self, from: W) -> W {
        let [east, south_east, south_west] = self.supported;
        (across::<W, 1>(from, east)
            | across::<W, 8>(from, south_east)
            | across::<W, 7>(from, south_west))
            & self.free
    }
}

#[inline(always)]
fn across<W: Words, const SHIFT: i32>(from: W, supported: W) -> W {
    (from & supported).shift_up::<SHIFT>() | (from.shift_down::<SHIFT>() & supported)
}

/// The holes that each piece of `army` reaches by one or more jumps, as a word of its class.
#[inline(always)]
pub(crate) fn landings<S: Simd>(simd: S, occupied: HoleSet, army: &Army) -> Landings {
    let taken = simd.load(occupied.0);
    let by_class = [
        simd.load(HoleSet::BOARD.0).without(taken),
        taken.exchange::<1>().shift_each_down([0, 1, 0, 1]) & simd.load(ON_BOARD[0]),
        taken.exchange::<2>().shift_each_down([0, 0, 8, 8]) & simd.load(ON_BOARD[1]),
        taken.exchange::<3>().shift_each_up([1, 0, 0, 0]).shift_each_down([0, 0, 7, 8])
            & simd.load(ON_BOARD[2]),
    ];
    let (quartets, _) = army.as_chunks::<4>();
    let mut floods = [
        Flood::start(simd, by_class, quartets[0]),
        Flood::start(simd, by_class, quartets[1]),
        Flood::start(simd, by_class, quartets[2]),
    ];
    while !(floods[0].grow() | floods[1].grow() | floods[2].grow()).is_zero() {}
    let mut landings = [0; 12];
    for (words, flood) in landings.as_chunks_mut().0.iter_mut().zip(&floods) {
        *words = flood.reached.to_array();
    }
    landings
}

struct Flood<W> {
    edges: Edges<W>,
    reached: W,
}

impl<W: Words> Flood<W> {
    #[inline(always)]
    fn start<S: Simd<Words = W>>(simd: S, by_class: [W; 4], pieces: [Hole; 4]) -> Self {
        let [free, supported @ ..] = simd.of_classes(by_class, pieces);
        let edges = Edges { free, supported };
        Flood { edges, reached: edges.hop(simd.bits(pieces)) }
    }

    /// Jumps once more, and returns the holes that are new.
    #[inline(always)]
    fn grow(&mut self) -> W {
        let new = self.edges.hop(self.reached).without(self.reached);
        self.reached = self.reached | new;
        new
    }
}
