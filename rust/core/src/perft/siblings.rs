//! Counting the moves of all the children of a position, eight children at a time.
//!
//! Siblings differ by one move. So a piece's flood takes about as many rounds in each of them,
//! which wastes few lanes, and it is the parent's flood again wherever the moves are far from it.

use crate::board::hole_set::holes_of;
use crate::kernel::{Bits, Simd, Words};
use crate::movegen::flood::{self, Edges, Flood};
use crate::position::with_lanes;
use crate::{Color, Hole, HoleMap, HoleSet, MAX_MOVES_ANY_CAMP, Move, MoveSet, Position};

/// Eight children. A lane without a child holds the parent.
#[derive(Clone, Copy, Default)]
// A class is then one cache line.
#[repr(C, align(64))]
struct Group {
    /// The occupied holes, by class and child.
    taken: [[u64; 8]; 4],
    /// The origins and destinations of the children's moves.
    changed: HoleSet,
    beside_changed: HoleSet,
    /// The replying pieces whose floods those moves may change.
    disturbed: HoleSet,
}

impl Group {
    #[inline(always)]
    fn toggle(&mut self, child: usize, hole: Hole) {
        self.taken[hole.class()][child] ^= hole.bit();
        self.changed = self.changed | HoleSet::only(hole);
        self.beside_changed = self.beside_changed | HoleSet::around(hole);
    }
}

/// Room for the children of any position, kept between calls so that it is not cleared each time.
pub(super) struct Siblings(Vec<Group>);

impl Siblings {
    pub fn new() -> Siblings {
        Siblings(vec![Group::default(); MAX_MOVES_ANY_CAMP.div_ceil(8)])
    }

    /// Perft(2) of `parent`, or `None` where some child might give a place or have to pass, or where
    /// the children's movers differ in their pieces or follow house rules.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, parent: &Position, moves: &MoveSet) -> Option<u64> {
        let (replier, occupied) = (parent.after(parent.turn()), parent.taken());
        let plain = parent.is_plain_for(replier) && replier != parent.turn();
        if !plain || parent.may_place_next_ply() || moves.is_forced_pass() {
            return None;
        }

        // A move opens one step for each replying piece beside its origin, and closes one for
        // each beside its destination.
        let (mut beside, mut steps_by_class) = (HoleMap::filled(0u8), simd.load([0; 4]));
        for &piece in parent.pieces(replier) {
            let steps = HoleSet::around(piece) - occupied;
            steps_by_class = steps_by_class.add_ones_of(simd.load(steps.0));
            for &neighbor in piece.neighbors_or_self() {
                beside[neighbor] += 1;
            }
        }
        let steps_before: u64 = steps_by_class.to_array().iter().sum();
        // A move closes at most six, and one a piece. With more than that, no child has to pass.
        let size = parent.pieces(replier).len();
        if steps_before <= size.min(6) as u64 {
            return None;
        }

        let groups = &mut self.0[..moves.count().div_ceil(8)];
        groups.fill(Group { taken: occupied.0.map(|word| [word; 8]), ..Group::default() });
        let (mut children, mut steps) = (0, 0);
        moves.for_each(
            #[inline(always)]
            |chosen| {
                let Move::Piece(origin, destination) = chosen else { return };
                steps += steps_before + u64::from(beside[origin]) - u64::from(beside[destination]);
                groups[children / 8].toggle(children % 8, origin);
                groups[children / 8].toggle(children % 8, destination);
                children += 1;
            },
        );
        let jumps = match size {
            ..=3 => count_jumps::<S, 3>(simd, parent, replier, groups, children),
            4..=6 => count_jumps::<S, 6>(simd, parent, replier, groups, children),
            _ => with_lanes!(size, |LANES| {
                count_jumps::<S, LANES>(simd, parent, replier, groups, children)
            }),
        };
        Some(steps + jumps)
    }
}

/// The jump moves of `replier`, summed over the `children` in `groups`.
#[inline(always)]
fn count_jumps<S: Simd, const LANES: usize>(
    simd: S,
    parent: &Position,
    replier: Color,
    groups: &mut [Group],
    children: usize,
) -> u64 {
    let (pieces, edges) =
        (parent.piece_list(replier), Edges::by_class(simd.load(parent.taken().0)));
    let landings = flood::landings::<S, LANES>(simd, parent.taken(), pieces);
    let mut undisturbed = 0;
    for group in groups.iter_mut() {
        // A flood can change only where it is next to a changed hole, or one jump from it.
        let near = edges.hop(simd.load(group.changed.0)) | simd.load(group.beside_changed.0);
        let near = near.to_array();
        for (piece, landings) in pieces.iter().zip(landings) {
            let is_disturbed = (landings | piece.bit()) & near[piece.class()] != 0;
            group.disturbed.0[piece.class()] |= piece.bit() * u64::from(is_disturbed);
            undisturbed += landings.count_ones() * u32::from(!is_disturbed);
        }
    }
    let in_all_lanes = 8 * u64::from(undisturbed)
        + flood_disturbed::<S, 0>(simd, groups)
        + flood_disturbed::<S, 1>(simd, groups)
        + flood_disturbed::<S, 2>(simd, groups)
        + flood_disturbed::<S, 3>(simd, groups);
    let in_parent: u32 = landings.iter().map(|word| word.count_ones()).sum();
    in_all_lanes - (8 * groups.len() - children) as u64 * u64::from(in_parent)
}

/// The jump moves of the disturbed pieces of the class `CLASS`, summed over all lanes.
#[inline(always)]
fn flood_disturbed<S: Simd, const CLASS: usize>(simd: S, groups: &[Group]) -> u64 {
    let mut totals = simd.load_wide([0; 8]);
    for group in groups {
        let edges = Edges::of_class::<S, CLASS>(simd, &group.taken);
        for piece in holes_of(CLASS, group.disturbed.0[CLASS]) {
            let mut flood = Flood::new(edges, simd.load_wide([piece.bit(); 8]));
            while !flood.grow().is_zero() {}
            totals = totals.add_ones_of(flood.reached());
        }
    }
    totals.to_array().iter().sum()
}
