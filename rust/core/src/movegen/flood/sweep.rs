//! A flood that takes the three axes in turn.
//!
//! Each axis goes on from what the last has reached, so a sweep does more than a round of a
//! [`Flood`](super::Flood), in fewer operations. But they depend on each other, so it is quicker
//! only where the processor has other floods to work on meanwhile.

use super::Edges;
use crate::kernel::{Bits, Words};

/// One flood in each word of `W`.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<W> {
    /// By axis, the lower ends of the jumps between two empty holes.
    pub(super) links: [W; 3],
    pub reached: W,
}

impl<W> Sweep<W> {
    #[inline(always)]
    pub fn map<T>(&self, change: impl Fn(&W) -> T) -> Sweep<T> {
        let [east, south_east, south_west] = &self.links;
        let links = [change(east), change(south_east), change(south_west)];
        Sweep { links, reached: change(&self.reached) }
    }

    pub const fn filled(blank: W) -> Self
    where
        W: Copy,
    {
        Sweep { links: [blank; 3], reached: blank }
    }
}

impl<W: Words> Sweep<W> {
    #[inline(always)]
    pub fn to_arrays(self) -> Sweep<W::Array> {
        self.map(|words| words.to_array())
    }
}

impl<W: Bits> Sweep<W> {
    /// The flood after the first jump from `origins`.
    #[inline(always)]
    pub fn new(edges: &Edges<W>, origins: W) -> Self {
        let Edges { free, supported: [east, south_east, south_west] } = *edges;
        let links = [
            east & free & free.shift_down::<1>(),
            south_east & free & free.row_down(),
            south_west & free & free.shift_down::<7>(),
        ];
        Sweep { links, reached: edges.hop(origins) & free }
    }

    /// Jumps along each axis, and returns the holes that are new.
    #[inline(always)]
    pub fn grow(&mut self) -> W {
        let before = self.reached;
        let east = (before | before.shift_down::<1>()) & self.links[0];
        let reached = before | east | east.shift_up::<1>();
        let south_east = (reached | reached.row_down()) & self.links[1];
        let reached = reached | south_east | south_east.row_up();
        let south_west = (reached | reached.shift_down::<7>()) & self.links[2];
        self.reached = reached | south_west | south_west.shift_up::<7>();
        self.reached ^ before
    }
}
