//! The jumps of one piece under any rules, as a graph on the holes of its class.

use crate::board::hole_set::holes_of;
use crate::{Hole, HoleSet, Position, Rules};

/// Every jump that the piece on `origin` can come to make. Sets of holes are words of its class.
#[derive(Clone)]
pub(crate) struct JumpGraph {
    origin: Hole,
    /// By bit, the landings of one jump from there. The origin is never among them.
    hops: [u64; 64],
    landings: u64,
}

impl JumpGraph {
    pub fn new(position: &Position, origin: Hole) -> JumpGraph {
        let others = position.taken() - HoleSet::only(origin);
        let is_long = position.rules().has(Rules::LONG_JUMPS);
        let target = position.rules().target(position.turn()).0[origin.class()];
        let lock = if position.rules().has(Rules::TARGET_LOCK) { target } else { 0 };

        let mut graph = JumpGraph { origin, hops: [0; 64], landings: 0 };
        let mut pending = origin.bit();
        while pending != 0 {
            let from = Hole::lowest(origin.class(), pending);
            let allowed = if from.bit() & lock != 0 { lock } else { u64::MAX } & !origin.bit();
            let landings = (0..6).filter_map(|way| landing(&others, from, way, is_long));
            let hops = landings.fold(0, |hops, hole| hops | hole.bit()) & allowed;
            graph.hops[from.code() % 64] = hops;
            pending = (pending ^ from.bit()) | (hops & !graph.landings);
            graph.landings |= hops;
        }
        graph
    }

    pub fn origin(&self) -> Hole {
        self.origin
    }

    /// Every hole that some chain lands on.
    pub fn landings(&self) -> u64 {
        self.landings
    }

    /// The landings of one jump from `from`.
    pub fn hops(&self, from: Hole) -> u64 {
        self.hops[from.code() % 64]
    }

    pub fn holes(&self, word: u64) -> impl Iterator<Item = Hole> + use<> {
        holes_of(self.origin.class(), word)
    }

    /// The holes of `room` that chains from `from` reach without leaving it.
    pub fn reach_within(&self, from: Hole, room: u64) -> u64 {
        let mut reached = self.hops(from) & room;
        let mut pending = reached;
        while pending != 0 {
            let new = self.hops[pending.trailing_zeros() as usize] & room & !reached;
            reached |= new;
            pending = (pending & (pending - 1)) | new;
        }
        reached
    }

    /// The chain to `destination` with the fewest jumps, then the lowest hole numbers.
    pub fn shortest_chain(&self, destination: Hole) -> Option<Vec<Hole>> {
        // Breadth first and by rising number, so a hole is first met by its best chain.
        let mut queue = [(self.origin, 0u8); 64];
        let (mut length, mut seen) = (1, 0);
        for index in 0..queue.len() {
            let &(from, _) = queue[..length].get(index)?;
            if from == destination {
                let back = |&at: &usize| (at > 0).then(|| usize::from(queue[at].1));
                let indices = std::iter::successors(Some(index), back);
                let mut chain: Vec<Hole> = indices.map(|at| queue[at].0).collect();
                chain.reverse();
                return Some(chain);
            }
            for hole in self.holes(self.hops(from) & !seen) {
                queue[length] = (hole, index as u8);
                length += 1;
            }
            seen |= self.hops(from);
        }
        None
    }
}

/// Where a jump from `from` in `direction` lands among the pieces `others`.
#[inline]
fn landing(others: &HoleSet, from: Hole, direction: usize, is_long: bool) -> Option<Hole> {
    let (mut hole, mut distance) = (from.neighbor(direction)?, 1);
    while !others.contains(hole) {
        hole = hole.neighbor(direction).filter(|_| is_long)?;
        distance += 1;
    }
    for _ in 0..distance {
        hole = hole.neighbor(direction).filter(|&hole| !others.contains(hole))?;
    }
    Some(hole)
}
