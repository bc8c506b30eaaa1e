//! Counting the moves of all the children of a position, eight children at a time.
//!
//! Siblings differ by one move. So a piece's flood takes about as many rounds in each of them,
//! which wastes few lanes, and it is the parent's flood again wherever the moves are far from it.

use super::children::Children;
use crate::kernel::{Bits, Simd, Words};
use crate::movegen::flood::{self, Edges, Flood, HouseRules};
use crate::position::{PieceList, WIDTH, with_lanes};
use crate::{Color, Hole, HoleMap, HoleSet, MAX_MOVES_ANY_CAMP, MoveSet, Position, Rules, compiled};

const MAX_GROUPS: usize = MAX_MOVES_ANY_CAMP.div_ceil(8).next_power_of_two();

/// The occupied holes of eight children, by class and child. A lane without a child holds the
/// parent.
#[derive(Clone, Copy)]
// A class is then one cache line.
#[repr(align(64))]
struct Group([[u64; 8]; 4]);

/// Room for the children of any position, kept between calls so that it is not cleared each time.
pub(super) struct Siblings {
    children: Children,
    groups: [Group; MAX_GROUPS],
    /// Each replying piece whose flood the moves of a group may change, with that group.
    disturbed: [(Hole, u8); MAX_GROUPS * WIDTH],
}

impl Siblings {
    pub fn new() -> Box<Siblings> {
        Box::new(Siblings {
            children: Children::NONE,
            groups: [Group([[0; 8]; 4]); MAX_GROUPS],
            disturbed: [(Hole::NOWHERE, 0); MAX_GROUPS * WIDTH],
        })
    }

    /// Perft(2) of `parent`, or `None` where some child might give a place or have to pass, or where
    /// the children's movers differ in their pieces or have to finish their chains.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, parent: &Position, moves: &MoveSet) -> Option<u64> {
        let replier = parent.after(parent.turn());
        if replier == parent.turn() || parent.may_place_next_ply() || moves.is_forced_pass() {
            return None;
        }
        if parent.is_plain_for(replier) {
            return self.count_under(simd, parent, moves, None);
        }
        let has_ended = parent.winner().is_some() || parent.is_placed(replier);
        if has_ended || parent.rules().has(Rules::FINISH_CHAINS) {
            return None;
        }
        self.count_irregular(simd, parent, moves, &HouseRules::new(parent.rules(), replier))
    }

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
        let replier = parent.after(parent.turn());
        self.children.list(moves);
        let steps = self.count_steps(simd, parent, replier, house_rules)?;
        let (taken, pieces) = (parent.taken(), parent.piece_list(replier));
        let jumps = match parent.pieces(replier).len() {
            ..=3 => self.count_jumps::<S, 3>(simd, taken, pieces, house_rules),
            4..=6 => self.count_jumps::<S, 6>(simd, taken, pieces, house_rules),
            size => with_lanes!(size, |LANES| {
                self.count_jumps::<S, LANES>(simd, taken, pieces, house_rules)
            }),
        };
        Some(steps + jumps)
    }

    /// The steps of `replier`, summed over the children, or `None` if a child might have no step.
    #[inline(always)]
    fn count_steps<S: Simd>(
        &self,
        simd: S,
        parent: &Position,
        replier: Color,
        house_rules: Option<&HouseRules>,
    ) -> Option<u64> {
        // A move opens one step for each replying piece beside its origin, and closes one for
        // each beside its destination.
        let (mut beside, mut steps_by_class) = (HoleMap::filled(0u8), simd.load([0; 4]));
        for &piece in parent.pieces(replier) {
            let room = house_rules.map(|rules| rules.room_of(piece));
            let steps = room.map_or(HoleSet::around(piece), |room| HoleSet::around(piece) & *room);
            steps_by_class = steps_by_class.add_ones_of(simd.load((steps - parent.taken()).0));
            for &neighbor in piece.neighbors_or_self() {
                beside[neighbor] += room.map_or(1, |room| u8::from(room.contains(neighbor)));
            }
        }
        let before: u64 = steps_by_class.to_array().iter().sum();
        // A move closes at most six, and one a piece.
        if before <= parent.pieces(replier).len().min(6) as u64 {
            return None;
        }
        let (mut opened, mut closed) = (0, 0);
        for (origins, destinations) in self.children.by_eights() {
            for (&origin, &destination) in origins.iter().zip(destinations) {
                opened += u64::from(beside[origin]);
                closed += u64::from(beside[destination]);
            }
        }
        Some(self.children.len() as u64 * before + opened - closed)
    }

    /// The jump moves of `pieces`, summed over the children.
    #[inline(always)]
    fn count_jumps<S: Simd, const LANES: usize>(
        &mut self,
        simd: S,
        taken: HoleSet,
        pieces: &PieceList,
        house_rules: Option<&HouseRules>,
    ) -> u64 {
        // Chains pass through holes where they may not end, so these floods ignore house rules.
        let reached = flood::landings::<S, LANES>(simd, taken, pieces);
        let landings = match house_rules {
            Some(rules) => {
                let landings = flood::landings_under(simd, taken, pieces, rules);
                std::array::from_fn(|piece| landings[piece])
            }
            None => reached,
        };
        let counts = landings.map(|word| u64::from(word.count_ones()));
        let touched: [u64; LANES] = std::array::from_fn(|piece| reached[piece] | pieces[piece].bit());
        let edges = Edges::by_class(simd.load(taken.0));
        let (mut disturbed, mut stale) = (0, 0);
        for (index, (origins, destinations)) in self.children.by_eights().enumerate() {
            let group = &mut self.groups[index % MAX_GROUPS];
            group.0 = taken.0.map(|word| [word; 8]);
            let mut changed = simd.load([0; 4]);
            for child in 0..8 {
                for hole in [origins[child], destinations[child]] {
                    group.0[hole.class()][child] ^= hole.bit();
                    changed = changed | simd.load(HoleSet::only(hole).0);
                }
            }
            // A flood can change only where it could jump to a changed hole, or over one.
            let near = edges.hop(changed) | Edges::by_class(changed).hop(edges.free | changed);
            let is_long = house_rules.is_some_and(|rules| rules.has_long_jumps);
            let near = if is_long { HoleSet::BOARD.0 } else { near.to_array() };
            for piece in 0..LANES {
                let is_disturbed = touched[piece] & near[pieces[piece].class()] != 0;
                self.disturbed[disturbed % (MAX_GROUPS * WIDTH)] = (pieces[piece], index as u8);
                disturbed += usize::from(is_disturbed);
                stale += counts[piece] * u64::from(is_disturbed);
            }
        }
        let fresh = self.flood_disturbed(simd, disturbed, house_rules);
        self.children.len() as u64 * counts.iter().sum::<u64>() + fresh - 8 * stale
    }

    /// The jump moves of the first `count` disturbed pieces, summed over all lanes of their groups.
    #[inline(always)]
    fn flood_disturbed<S: Simd>(
        &self,
        simd: S,
        count: usize,
        house_rules: Option<&HouseRules>,
    ) -> u64 {
        let mut totals = simd.load_wide([0; 8]);
        for &(piece, group) in &self.disturbed[..count] {
            let taken = &self.groups[usize::from(group) % MAX_GROUPS].0;
            let edges = Edges::of_class(simd, piece.class(), taken);
            let origins = simd.load_wide([piece.bit(); 8]);
            let landings = if let Some(rules) = house_rules {
                rules.landings(
                    &edges,
                    origins,
                    #[inline(always)]
                    |words| simd.load_wide([words[piece.class()]; 8]),
                )
            } else {
                let mut flood = Flood::new(edges, origins).grown();
                while !flood.grow().is_zero() {}
                flood.reached()
            };
            totals = totals.add_ones_of(landings);
        }
        totals.to_array().iter().sum()
    }
}
