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

/// Four floods side by side.
pub(crate) struct Flood<W> {
    edges: Edges<W>,
    frontier: W,
    unreached: W,
}

impl<W: Words> Flood<W> {
    #[inline(always)]
    pub fn new(edges: Edges<W>, origins: W) -> Self {
        Flood { edges, frontier: origins, unreached: edges.free }
    }

    /// Jumps once more, and returns the holes that are new.
    #[inline(always)]
    pub fn grow(&mut self) -> W {
        let hops = self.edges.hop(self.frontier);
        self.frontier = hops & self.unreached;
        self.unreached = self.unreached.without(hops);
        self.frontier
    }

    #[inline(always)]
    pub fn reached(&self) -> W {
        self.edges.free ^ self.unreached
    }
}

#[inline(always)]
fn across<W: Words, const SHIFT: i32>(from: W, supported: W) -> W {
    (from & supported).shift_up::<SHIFT>() | (from.shift_down::<SHIFT>() & supported)
}

impl<W: Words> Edges<W> {
    /// The jumps of a whole board, one class to a word.
    #[inline(always)]
    pub fn by_class<S: Simd<Words = W>>(simd: S, occupied: HoleSet) -> Self {
        let taken = simd.load(occupied.0);
        let south_west = taken.exchange::<3>().shift_each_up([1, 0, 0, 0]);
        Edges {
            free: simd.load(HoleSet::BOARD.0).without(taken),
            supported: [
                taken.exchange::<1>().shift_each_down([0, 1, 0, 1]) & simd.load(ON_BOARD[0]),
                taken.exchange::<2>().shift_each_down([0, 0, 8, 8]) & simd.load(ON_BOARD[1]),
                south_west.shift_each_down([0, 0, 7, 8]) & simd.load(ON_BOARD[2]),
            ],
        }
    }

    /// The holes one jump from `from`, empty or not.
    #[inline(always)]
    pub fn hop(&self, from: W) -> W {
        let [east, south_east, south_west] = self.supported;
        across::<W, 1>(from, east)
            | (from & south_east).row_up()
            | (from.row_down() & south_east)
            | across::<W, 7>(from, south_west)
    }

    /// The empty holes that one or more jumps from `origins` reach.
    #[inline(always)]
    pub fn reach(self, origins: W) -> W {
        let mut flood = Flood::new(self, origins);
        flood.grow();
        flood.grow();
        while !flood.grow().is_zero() {}
        flood.reached()
    }

    /// Whether a chain leads from `origin` to `destination`, with edges that are by class.
    #[inline(always)]
    pub fn connects<S: Simd<Words = W>>(self, simd: S, origin: Hole, destination: Hole) -> bool {
        HoleSet(self.reach(simd.load(HoleSet::only(origin).0)).to_array()).contains(destination)
    }
}

/// The holes that each piece of `army` reaches by one or more jumps, as a word of its class.
#[inline(always)]
pub(crate) fn landings<S: Simd>(simd: S, occupied: HoleSet, army: &Army) -> Landings {
    let Edges { free, supported: [east, south_east, south_west] } = Edges::by_class(simd, occupied);
    let by_class = [free, east, south_east, south_west];
    let (quartets, _) = army.as_chunks::<4>();
    let mut floods = [
        flood_from(simd, by_class, quartets[0]),
        flood_from(simd, by_class, quartets[1]),
        flood_from(simd, by_class, quartets[2]),
    ];
    while !(floods[0].grow() | floods[1].grow() | floods[2].grow()).is_zero() {}
    let mut landings = [0; 12];
    for (words, flood) in landings.as_chunks_mut().0.iter_mut().zip(&floods) {
        *words = flood.reached().to_array();
    }
    landings
}

/// The floods of four pieces after their first jump, which is made without a test.
#[inline(always)]
fn flood_from<S: Simd>(simd: S, by_class: [S::Words; 4], pieces: [Hole; 4]) -> Flood<S::Words> {
    let [free, supported @ ..] = simd.of_classes(by_class, pieces);
    let mut flood = Flood::new(Edges { free, supported }, simd.bits(pieces));
    flood.grow();
    flood
}
