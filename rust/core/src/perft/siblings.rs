//! Counting the moves of all the children of a position, without playing its moves.
//!
//! This serves where the sliced kernel does not: under `long_jumps`, and in WebAssembly.

use super::replies::Replies;
use super::walker::is_sliced;
use crate::kernel::{Bits, Simd, Words};
use crate::movegen::flood::HouseRules;
use crate::movegen::move_set::MoveList;
use crate::position::with_lanes;
use crate::{HoleMap, HoleSet, MoveSet, Position, Rules, compiled};

/// Working memory, kept between calls so that it is not cleared each time.
pub(super) struct Siblings {
    children: MoveList,
    replies: Replies,
}

impl Siblings {
    pub fn new() -> Box<Siblings> {
        Box::new(Siblings { children: MoveList::EMPTY, replies: Replies::NONE })
    }

    /// Perft(2) of `parent`, whose `moves` give no place and are answered by another colour's. It is
    /// `None` where a child might have to pass, or has to finish its chains.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, parent: &Position, moves: &MoveSet) -> Option<u64> {
        let replier = parent.after(parent.turn());
        if !is_sliced(Rules::STANDARD) && parent.is_plain_for(replier) {
            return self.count_under(simd, parent, moves, None);
        }
        if parent.rules().has(Rules::FINISH_CHAINS) {
            return None;
        }
        self.count_irregular(simd, parent, moves, &HouseRules::new(parent.rules(), replier))
    }

    /// This keeps the code for house rules out of the standard game's way.
    #[inline(never)]
    fn count_irregular<S: Simd>(
        &mut self,
        simd: S,
        parent: &Position,
        moves: &MoveSet,
        house_rules: &HouseRules,
    ) -> Option<u64> {
        compiled!(simd, self.count_under(simd, parent, moves, Some(house_rules)))
    }

    #[inline(always)]
    fn count_under<S: Simd>(
        &mut self,
        simd: S,
        parent: &Position,
        moves: &MoveSet,
        house_rules: Option<&HouseRules>,
    ) -> Option<u64> {
        let Siblings { children, replies } = self;
        children.fill(moves);
        let steps = count_steps(simd, parent, children, house_rules)?;
        let jumps = match parent.pieces(parent.after(parent.turn())).len() {
            ..=8 => replies.count_jumps::<S, 8>(simd, parent, children, house_rules),
            size => with_lanes!(size, |LANES| {
                replies.count_jumps::<S, LANES>(simd, parent, children, house_rules)
            }),
        };
        Some(steps + jumps)
    }
}

/// The steps of the replier, summed over the children, or `None` if a child might have no step.
#[inline(always)]
fn count_steps<S: Simd>(
    simd: S,
    parent: &Position,
    children: &mut MoveList,
    house_rules: Option<&HouseRules>,
) -> Option<u64> {
    // A move opens one step for each replying piece beside its origin, and closes one for each
    // beside its destination.
    let pieces = parent.pieces(parent.after(parent.turn()));
    let (mut beside, mut steps_by_class) = (HoleMap::filled(0u8), simd.load([0; 4]));
    for &piece in pieces {
        let room = house_rules.map(|rules| rules.room_of(piece));
        let steps = HoleSet::around(piece) - parent.taken();
        let steps = room.map_or(steps, |&room| steps & room);
        steps_by_class = steps_by_class.add_ones_of(simd.load(steps.0));
        for &neighbor in piece.neighbors_or_self() {
            beside[neighbor] += room.map_or(1, |room| u8::from(room.contains(neighbor)));
        }
    }
    let before: u64 = steps_by_class.to_array().iter().sum();
    // A move closes at most six, and one a piece.
    if before <= pieces.len().min(6) as u64 {
        return None;
    }
    let (mut opened, mut closed) = (0, 0);
    for [origins, destinations] in children.by_eights() {
        for (origin, destination) in origins.into_iter().zip(destinations) {
            opened += u64::from(beside[origin]);
            closed += u64::from(beside[destination]);
        }
    }
    Some(children.len() as u64 * before + opened - closed)
}
