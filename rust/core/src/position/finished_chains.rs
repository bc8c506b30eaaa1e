//! The `finish_chains` rule: chains that end only where no jump to an untouched hole is left.
//!
//! Where a chain may end depends on its path, and one piece can have millions of paths. But what
//! can still happen depends only on the current hole and on the *room*: the untouched holes that
//! are still within reach. Both searches here remember the states that they have seen.

use rustc_hash::{FxHashMap, FxHashSet};

use super::jumps::JumpGraph;
use crate::Hole;
use crate::interrupt::is_interrupted;

/// The states between two checks for an interruption. A check may read the clock.
const STRIDE: u32 = 128;
/// The memo is cleared at this size, about 7 MB. Little is lost, as most repeats come soon.
const MAX_STATES: usize = 200_000;

/// The holes of `stops` where a finished chain can end. If the thread is
/// [interrupted](crate::interruptible), some may be missing, but never all.
pub(crate) fn ends(graph: &JumpGraph, stops: u64) -> u64 {
    let candidates = graph.landings() & stops;
    let visited = FxHashSet::default();
    let mut search = EndSearch { graph, unproven: candidates, proven: 0, visited, states: 0 };
    search.visit(graph.origin(), graph.landings());
    search.proven
}

struct EndSearch<'a> {
    graph: &'a JumpGraph,
    /// The holes where a finished chain is still looked for.
    unproven: u64,
    proven: u64,
    visited: FxHashSet<(Hole, u64)>,
    states: u32,
}

impl EndSearch<'_> {
    fn visit(&mut self, at: Hole, room: u64) {
        self.states = self.states.wrapping_add(1);
        if self.states.is_multiple_of(STRIDE) && self.proven != 0 && is_interrupted() {
            self.unproven = 0;
        }
        if self.visited.len() >= MAX_STATES {
            self.visited.clear();
        }
        // Small rooms are quicker to walk again than to remember.
        if room.count_ones() > 6 && !self.visited.insert((at, room)) {
            return;
        }
        for next in self.graph.holes(self.graph.hops(at) & room) {
            if room & self.unproven == 0 {
                return;
            }
            match self.graph.reach_within(next, room & !next.bit()) {
                0 => {
                    self.proven |= self.unproven & next.bit();
                    self.unproven &= !next.bit();
                }
                rest if rest & self.unproven != 0 => self.visit(next, rest),
                _ => {}
            }
        }
    }
}

/// The finished chain to `destination` with the fewest jumps, then the lowest hole numbers.
pub(crate) fn shortest(graph: &JumpGraph, destination: Hole) -> Option<Vec<Hole>> {
    let room = graph.landings();
    let mut search =
        PathSearch { graph, destination, chain: Vec::new(), too_few: FxHashMap::default() };
    (1..=room.count_ones()).find(|&jumps| search.extend(graph.origin(), room, jumps))?;
    search.chain.push(graph.origin());
    search.chain.reverse();
    Some(search.chain)
}

struct PathSearch<'a> {
    graph: &'a JumpGraph,
    destination: Hole,
    /// The landings of the chain that was found, last first.
    chain: Vec<Hole>,
    /// For a state, the largest number of jumps known not to be enough.
    too_few: FxHashMap<(Hole, u64), u32>,
}

impl PathSearch<'_> {
    /// Whether at most `jumps` more jumps from `at` can finish on the destination.
    fn extend(&mut self, at: Hole, room: u64, jumps: u32) -> bool {
        // The chain must touch every landing that the destination offers before it ends there.
        let required = (self.graph.hops(self.destination) & room) | self.destination.bit();
        if required.count_ones() > jumps || self.too_few.get(&(at, room)) >= Some(&jumps) {
            return false;
        }
        for next in self.graph.holes(self.graph.hops(at) & room) {
            let rest = self.graph.reach_within(next, room & !next.bit());
            let succeeds = if next == self.destination {
                rest == 0
            } else {
                rest & self.destination.bit() != 0 && self.extend(next, rest, jumps - 1)
            };
            if succeeds {
                self.chain.push(next);
                return true;
            }
        }
        if self.too_few.len() >= MAX_STATES {
            self.too_few.clear();
        }
        self.too_few.insert((at, room), jumps);
        false
    }
}
