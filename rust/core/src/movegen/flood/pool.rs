//! The floods of many games, run together.
//!
//! A flood by itself waits for each round to end before the next, and then mispredicts its last.
//! Here each register gets two rounds at a turn and is queued again if it still grows. The turns
//! are independent, so the processor overlaps them, and no branch depends on a flood.

use super::{Edges, Flood};
use crate::kernel::{Bits, Simd, Words};
use crate::movegen::queue::Queue;

/// Room for `LANES` floods, a multiple of 8 up to 512.
#[repr(align(64))]
pub(crate) struct Pool<const LANES: usize>(Flood<[u64; LANES]>);

impl<const LANES: usize> Default for Pool<LANES> {
    fn default() -> Self {
        const { assert!(LANES.is_multiple_of(8) && LANES / 8 <= Queue::CAPACITY) };
        let blank = [0; LANES];
        let edges = Edges { free: blank, supported: [blank; 3] };
        Pool(Flood { edges, frontier: blank, unreached: blank })
    }
}

impl<const LANES: usize> Pool<LANES> {
    /// Puts `N` floods in the lanes from `first` on.
    #[inline(always)]
    pub fn put<const N: usize>(&mut self, first: usize, flood: Flood<[u64; N]>) {
        let Flood { edges, frontier, unreached } = &mut self.0;
        edges.free[first..first + N].copy_from_slice(&flood.edges.free);
        for (lanes, words) in edges.supported.iter_mut().zip(&flood.edges.supported) {
            lanes[first..first + N].copy_from_slice(words);
        }
        frontier[first..first + N].copy_from_slice(&flood.frontier);
        unreached[first..first + N].copy_from_slice(&flood.unreached);
    }

    /// Runs the floods in the first `lanes` to their ends.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, lanes: usize) {
        let mut growing = Queue::up_to(lanes.div_ceil(8));
        while growing.len() > 0 {
            let mut still_growing = Queue::EMPTY;
            for register in growing.iter() {
                let words = self.0.map(|lanes| lanes.as_chunks().0[register]);
                let mut flood = words.map(|&words| simd.load_wide(words)).grown();
                still_growing.push_if(!flood.grow().is_zero(), register);
                self.0.frontier.as_chunks_mut().0[register] = flood.frontier.to_array();
                self.0.unreached.as_chunks_mut().0[register] = flood.unreached.to_array();
            }
            growing = still_growing;
        }
    }

    #[inline(always)]
    pub fn edges(&self, lane: usize) -> Edges<u64> {
        self.0.edges.map(|lanes| lanes[lane])
    }

    /// What `N` floods have reached, from lane `first` on.
    #[inline(always)]
    pub fn reached<const N: usize>(&self, first: usize) -> [u64; N] {
        let mut reached = [0; N];
        reached.copy_from_slice(&self.0.edges.free[first..first + N]);
        for (word, unreached) in reached.iter_mut().zip(&self.0.unreached[first..first + N]) {
            *word ^= unreached;
        }
        reached
    }
}
