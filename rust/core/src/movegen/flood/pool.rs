//! The floods of many games, run together.
//!
//! A flood by itself waits for each round to end before the next, and then mispredicts its last.
//! Here each register gets two rounds at a turn and is queued again if it still grows. The turns
//! are independent, so the processor overlaps them, and no branch depends on a flood.

use super::{Edges, Flood, Sweep};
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
        take_turns(
            lanes,
            #[inline(always)]
            |register| {
                let words = self.0.map(|lanes| lanes.as_chunks().0[register]);
                let mut flood = words.map(|&words| simd.load_wide(words)).grown();
                let is_growing = !flood.grow().is_zero();
                self.0.frontier.as_chunks_mut().0[register] = flood.frontier.to_array();
                self.0.unreached.as_chunks_mut().0[register] = flood.unreached.to_array();
                is_growing
            },
        );
    }

    #[inline(always)]
    pub fn edges(&self, lane: usize) -> Edges<u64> {
        self.0.edges.map(|lanes| lanes[lane])
    }

    #[inline(always)]
    pub fn reached(&self, lane: usize) -> u64 {
        self.0.edges.free[lane] ^ self.0.unreached[lane]
    }
}

/// A [`Pool`] of sweeps. They cost more to start, which the long floods of single pieces repay.
#[repr(align(64))]
pub(crate) struct SweepPool<const LANES: usize>(Sweep<[u64; LANES]>);

impl<const LANES: usize> Default for SweepPool<LANES> {
    fn default() -> Self {
        const { assert!(LANES.is_multiple_of(8) && LANES / 8 <= Queue::CAPACITY) };
        SweepPool(Sweep::filled([0; LANES]))
    }
}

impl<const LANES: usize> SweepPool<LANES> {
    /// Puts `N` floods in the lanes from `first` on.
    #[inline(always)]
    pub fn put<const N: usize>(&mut self, first: usize, flood: Sweep<[u64; N]>) {
        for (lanes, words) in self.0.links.iter_mut().zip(&flood.links) {
            lanes[first..first + N].copy_from_slice(words);
        }
        self.0.reached[first..first + N].copy_from_slice(&flood.reached);
    }

    /// Runs the floods in the first `lanes` to their ends, and returns what each has reached.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, lanes: usize) -> &[u64; LANES] {
        take_turns(
            lanes,
            #[inline(always)]
            |register| {
                let words = self.0.map(|lanes| lanes.as_chunks().0[register]);
                let mut flood = words.map(|&words| simd.load_wide(words));
                flood.grow();
                let is_growing = !flood.grow().is_zero();
                self.0.reached.as_chunks_mut().0[register] = flood.reached.to_array();
                is_growing
            },
        );
        &self.0.reached
    }
}

/// Gives each register of the first `lanes` a turn, and more for as long as `turn` returns true.
#[inline(always)]
fn take_turns(lanes: usize, mut turn: impl FnMut(usize) -> bool) {
    let mut growing = Queue::up_to(lanes.div_ceil(8));
    while growing.len() > 0 {
        let mut still_growing = Queue::EMPTY;
        for register in growing.iter() {
            still_growing.push_if(turn(register), register);
        }
        growing = still_growing;
    }
}
