//! Standard jumps as a flood fill over the parity classes.
//!
//! Within a class, a jump east, south-east or south-west is a shift up by 1, 8 or 7 bits. A
//! support always lies in another class, so the mover never supports itself, and one set of edge
//! masks serves every piece.

use crate::kernel::{Bits, Simd, Words};
use crate::position::Army;
use crate::{DIRECTIONS, HOLES, Hole, HoleSet, MAX_PIECES};

/// One word for each piece.
pub(crate) type Landings = [u64; MAX_PIECES];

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

/// The jumps that exist, for one flood in each word of `W`.
#[derive(Clone, Copy)]
pub(crate) struct Edges<W> {
    /// The empty holes.
    pub free: W,
    /// By axis, the holes with a support next to them in the upward direction.
    pub supported: [W; 3],
}

impl<W: Bits> Edges<W> {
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
        let mut flood = Flood::new(self, origins).grown().grown();
        while !flood.grow().is_zero() {}
        flood.reached()
    }
}

#[inline(always)]
fn across<W: Bits, const SHIFT: i32>(from: W, supported: W) -> W {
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

    /// From edges by class, those of the class of `hole`.
    #[inline(always)]
    fn around(&self, hole: Hole) -> Edges<u64> {
        let [east, south_east, south_west] = self.supported;
        let pick = |words: W| words.to_array()[hole.class()];
        Edges { free: pick(self.free), supported: [pick(east), pick(south_east), pick(south_west)] }
    }

    /// From edges by class, those of the class of each of `holes`.
    #[inline(always)]
    fn around_each<S: Simd<Words = W>>(&self, simd: S, holes: [Hole; 4]) -> Self {
        let [east, south_east, south_west] = self.supported;
        let [free, supported @ ..] =
            simd.of_classes([self.free, east, south_east, south_west], holes);
        Edges { free, supported }
    }

    /// From edges by class, whether a chain leads from `origin` to `destination`.
    #[inline(always)]
    pub fn connect(&self, origin: Hole, destination: Hole) -> bool {
        origin.class() == destination.class()
            && self.around(origin).reach(origin.bit()) & destination.bit() != 0
    }
}

/// One flood in each word of `W`.
pub(crate) struct Flood<W> {
    edges: Edges<W>,
    frontier: W,
    unreached: W,
}

impl<W: Bits> Flood<W> {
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

    /// The flood one jump later. An early round is cheaper to make than to test for.
    #[inline(always)]
    fn grown(mut self) -> Self {
        self.grow();
        self
    }

    #[inline(always)]
    pub fn reached(&self) -> W {
        self.edges.free ^ self.unreached
    }
}

/// The holes that each piece of `army` reaches by one or more jumps, as a word of its class.
#[inline(always)]
pub(crate) fn landings<S: Simd>(simd: S, occupied: HoleSet, army: &Army) -> Landings {
    let edges = Edges::by_class(simd, occupied);
    let [a, b, c, d, e, f, g, h, ninth, tenth, ..] = *army;
    let (low, high) = ([a, b, c, d], [e, f, g, h]);
    let mut low = Flood::new(edges.around_each(simd, low), simd.bits(low)).grown();
    let mut high = Flood::new(edges.around_each(simd, high), simd.bits(high)).grown();
    // The last two pieces would leave a register half empty, while the integer units are idle.
    let mut ninth = Flood::new(edges.around(ninth), ninth.bit()).grown();
    let mut tenth = Flood::new(edges.around(tenth), tenth.bit()).grown();
    while !((low.grow() | high.grow()).is_zero() & (ninth.grow() | tenth.grow()).is_zero()) {}
    let ([a, b, c, d], [e, f, g, h]) = (low.reached().to_array(), high.reached().to_array());
    [a, b, c, d, e, f, g, h, ninth.reached(), tenth.reached()]
}
