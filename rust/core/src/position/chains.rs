//! Paths: the canonical one of a move, and all the chains of a piece.

use super::finished_chains;
use super::jumps::JumpGraph;
use crate::{Hole, HoleSet, Move, Position, Route, Rules};

impl Position {
    /// Every legal chain of jumps from `origin`, lazily, in the order of their hole numbers.
    ///
    /// There are none unless the mover has a piece there and the game goes on.
    pub fn jump_chains(&self, origin: Hole) -> JumpChains {
        let graph = JumpGraph::new(self, origin);
        let can_move = self.winner().is_none()
            && !self.is_auto_pass()
            && self.pieces(self.turn()).contains(&origin);
        JumpChains {
            stops: self.stops().0[origin.class()],
            must_finish: self.rules().has(Rules::FINISH_CHAINS),
            chain: vec![origin],
            untried: vec![if can_move { graph.hops(origin) } else { 0 }],
            touched: 0,
            graph,
        }
    }

    /// Whether `chosen` is a legal step or single jump, which needs no flood and is its own path.
    /// It is always false under a house rule that changes the moves.
    #[doc(hidden)]
    #[inline]
    pub fn is_direct(&self, chosen: Move) -> bool {
        let Move::Piece(origin, destination) = chosen else { return false };
        self.is_plain()
            && self.piece_on(origin).is_some()
            && !self.taken().contains(destination)
            && HoleSet::around(origin).contains(destination)
                | self.has_short_jump(origin, destination)
    }

    /// The canonical path from `origin`, which holds a piece of the mover, to `destination`.
    /// There is none for a step or a plain single jump, which is its own path.
    pub(crate) fn canonical_path(&self, origin: Hole, destination: Hole) -> Option<Route> {
        let must_finish = self.rules().has(Rules::FINISH_CHAINS);
        if origin.class() != destination.class()
            || !must_finish && self.has_short_jump(origin, destination)
        {
            return None;
        }
        if self.is_plain() {
            return self.plain_chain(origin, destination).map(Route);
        }
        let graph = JumpGraph::new(self, origin);
        if must_finish {
            finished_chains::shortest(&graph, destination).map(Route)
        } else {
            graph.shortest_chain(destination).map(Route)
        }
    }
}

/// A depth-first walk over the chains of one piece, in constant memory.
///
/// ```
/// use sternhalma_core::{Color::*, Position, Rules};
///
/// let pieces = [(Red, "i2".parse()?), (Blue, "i3".parse()?), (Blue, "i5".parse()?)];
/// let position = Position::from_pieces(pieces, Red, Rules::STANDARD)?;
/// let chains = position.jump_chains("i2".parse()?).map(|chain| chain.to_string());
/// assert!(chains.eq(["i2-i4", "i2-i4-i6"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct JumpChains {
    graph: JumpGraph,
    stops: u64,
    must_finish: bool,
    chain: Vec<Hole>,
    /// For each hole of `chain`, the landings from it that are still to be walked.
    untried: Vec<u64>,
    touched: u64,
}

impl JumpChains {
    /// The next chain, without the allocation of [`Iterator::next`].
    pub fn next_chain(&mut self) -> Option<&[Hole]> {
        loop {
            let untried = self.untried.last_mut()?;
            let Some(landing) = self.graph.holes(*untried).next() else {
                self.untried.pop();
                self.touched &= !self.chain.pop()?.bit();
                continue;
            };
            *untried &= !landing.bit();
            self.touched |= landing.bit();
            let onward = self.graph.hops(landing) & !self.touched;
            self.chain.push(landing);
            self.untried.push(onward);
            if self.stops & landing.bit() != 0 && !(self.must_finish && onward != 0) {
                return Some(&self.chain);
            }
        }
    }
}

impl Iterator for JumpChains {
    type Item = Route;

    fn next(&mut self) -> Option<Route> {
        self.next_chain().map(|chain| Route(chain.to_vec()))
    }
}
