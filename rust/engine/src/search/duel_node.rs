//! A position of two armies, with its hash key and the network's sums for both.

use sternhalma_core::{Move, Position, Simd};

use super::MOVE;
use super::network::{Accumulator, Change, Head, Network};
use super::view::{View, scramble};

/// Scores stay within this, whatever the network makes of a strange position.
pub const LARGEST: i32 = 100 * MOVE;

pub struct Node {
    pub position: Position,
    pub key: u64,
    mover: Accumulator,
    waiter: Accumulator,
    pub mover_view: &'static View,
    waiter_view: &'static View,
}

impl Node {
    #[inline(always)]
    pub fn new(position: &Position, network: &Network) -> Node {
        let (mover, waiter) = (position.turn(), position.after(position.turn()));
        let (mover_view, waiter_view) = (View::of(mover), View::of(waiter));
        let armies = mover_view.army_key(position.pieces(mover))
            ^ waiter_view.army_key(position.pieces(waiter));
        Node {
            position: *position,
            key: armies ^ if mover < waiter { 0 } else { Node::TURN_KEY },
            mover: network.accumulate(position, mover),
            waiter: network.accumulate(position, waiter),
            mover_view,
            waiter_view,
        }
    }

    const TURN_KEY: u64 = scramble(u64::MAX);

    #[inline(always)]
    pub fn key_after(&self, chosen: Move) -> u64 {
        self.key ^ self.mover_view.move_key(chosen) ^ Node::TURN_KEY
    }

    #[inline(always)]
    pub fn child(&self, network: &Network, chosen: Move) -> Node {
        Node {
            position: self.position.play_unchecked(chosen),
            key: self.key_after(chosen),
            mover: network.changed(&self.waiter, Change::other(self.waiter_view, chosen)),
            waiter: network.changed(&self.mover, Change::own(self.mover_view, chosen)),
            mover_view: self.waiter_view,
            waiter_view: self.mover_view,
        }
    }

    /// The mover's lead after `chosen`, by the network alone.
    #[inline(always)]
    pub fn evaluate_after<S: Simd>(&self, simd: S, network: &Network, chosen: Move) -> i32 {
        let (own, other) =
            (Change::own(self.mover_view, chosen), Change::other(self.waiter_view, chosen));
        let lead = network.cost_after_with(simd, &self.waiter, other, Head::Moving)
            - network.cost_after_with(simd, &self.mover, own, Head::Waiting);
        lead.clamp(-LARGEST, LARGEST)
    }
}
