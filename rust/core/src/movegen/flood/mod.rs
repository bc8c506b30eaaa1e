//! Standard jumps as a flood fill over the parity classes.
//!
//! Within a class, a jump east, south-east or south-west is a shift up by 1, 8 or 7 bits. A
//! support always lies in another class, so the mover never supports itself, and one set of edge
//! masks serves every piece.

mod house_rules;
mod pieces;
mod pool;
mod sweep;

use crate::kernel::{Bits, Simd, Words};
use crate::{DIRECTIONS, HOLES, Hole, HoleSet};
pub(crate) use house_rules::HouseRules;
pub(crate) use pieces::{connects, landings, landings_under, shortest_chain};
pub(crate) use pool::{Pool, SweepPool};
pub(crate) use sweep::Sweep;

/// By axis and class, the holes from which a jump up that axis stays on the board.
const ON_BOARD: [[u64; 4]; 3] = {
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

/// By axis and class, how far the class that holds the supports is shifted down, to line each
/// support up with the hole before it.
const SUPPORTS_DOWN: [[u64; 4]; 3] = [[0, 1, 0, 1], [0, 0, 8, 8], [0, 0, 7, 8]];
/// For one class, the supports to the south-west have to be shifted up instead.
const SOUTH_WEST_UP: [u64; 4] = [1, 0, 0, 0];

/// The jumps that exist, for one flood in each word of `W`.
#[derive(Clone, Copy)]
pub(crate) struct Edges<W> {
    /// The empty holes.
    pub free: W,
    /// By axis, the holes with a support next to them in the upward direction.
    pub supported: [W; 3],
}

impl<W> Edges<W> {
    #[inline(always)]
    pub fn map<T>(&self, change: impl Fn(&W) -> T) -> Edges<T> {
        let [east, south_east, south_west] = &self.supported;
        let supported = [change(east), change(south_east), change(south_west)];
        Edges { free: change(&self.free), supported }
    }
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
}

#[inline(always)]
fn across<W: Bits, const SHIFT: i32>(from: W, supported: W) -> W {
    (from & supported).shift_up::<SHIFT>() | (from.shift_down::<SHIFT>() & supported)
}

impl<W: Words> Edges<W> {
    /// The jumps of whole boards, one class to a word.
    #[inline(always)]
    pub fn by_class(taken: W) -> Self {
        let east = taken.exchange::<1>().shift_each_down(taken.alike(SUPPORTS_DOWN[0]));
        let south_east = taken.exchange::<2>().shift_each_down(taken.alike(SUPPORTS_DOWN[1]));
        let south_west = taken.exchange::<3>().shift_each_up(taken.alike(SOUTH_WEST_UP));
        Edges {
            free: taken.alike(HoleSet::BOARD.0).without(taken),
            supported: [
                east & taken.alike(ON_BOARD[0]),
                south_east & taken.alike(ON_BOARD[1]),
                south_west.shift_each_down(taken.alike(SUPPORTS_DOWN[2]))
                    & taken.alike(ON_BOARD[2]),
            ],
        }
    }

    /// The same for one class of eight boards, which `taken` holds by class and board.
    #[inline(always)]
    pub fn of_class<S: Simd<Wide = W>>(simd: S, class: usize, taken: &[[u64; 8]; 4]) -> Self {
        macro_rules! own {
            ($by_class:expr) => {
                simd.load_wide([$by_class[class]; 8])
            };
        }
        let east = simd.load_wide(taken[class ^ 1]).shift_each_down(own!(SUPPORTS_DOWN[0]));
        let south_east = simd.load_wide(taken[class ^ 2]).shift_each_down(own!(SUPPORTS_DOWN[1]));
        let south_west = simd.load_wide(taken[class ^ 3]).shift_each_up(own!(SOUTH_WEST_UP));
        Edges {
            free: own!(HoleSet::BOARD.0).without(simd.load_wide(taken[class])),
            supported: [
                east & own!(ON_BOARD[0]),
                south_east & own!(ON_BOARD[1]),
                south_west.shift_each_down(own!(SUPPORTS_DOWN[2])) & own!(ON_BOARD[2]),
            ],
        }
    }
}

/// One flood in each word of `W`.
#[derive(Clone, Copy)]
pub(crate) struct Flood<W> {
    edges: Edges<W>,
    frontier: W,
    unreached: W,
}

impl<W> Flood<W> {
    #[inline(always)]
    pub fn map<T>(&self, change: impl Fn(&W) -> T) -> Flood<T> {
        let (frontier, unreached) = (change(&self.frontier), change(&self.unreached));
        Flood { edges: self.edges.map(change), frontier, unreached }
    }
}

impl<W: Words> Flood<W> {
    #[inline(always)]
    pub fn to_arrays(self) -> Flood<W::Array> {
        self.map(|words| words.to_array())
    }
}

impl<W: Bits> Flood<W> {
    #[inline(always)]
    pub fn new(edges: Edges<W>, origins: W) -> Self {
        Flood { edges, frontier: origins, unreached: edges.free }
    }

    /// The same flood by sweeps, if it has not grown yet.
    #[inline(always)]
    fn into_sweep(self) -> Sweep<W> {
        Sweep::new(&self.edges, self.frontier)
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
    pub fn grown(mut self) -> Self {
        self.grow();
        self
    }

    #[inline(always)]
    pub fn reached(&self) -> W {
        self.edges.free ^ self.unreached
    }
}
