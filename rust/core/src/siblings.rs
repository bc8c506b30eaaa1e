//! Counting the moves of all the children of a position, eight children at a time.
//!
//! Siblings differ by one move, so a piece's flood takes about as many rounds in each of them.
//! Flooding one piece in eight siblings therefore wastes fewer lanes than flooding eight pieces in
//! one position, and its loop is easier to predict.

use crate::flood::{Edges, Flood, ON_BOARD};
use crate::hole_set::holes_of;
use crate::kernel::{Bits, Simd, Words};
use crate::{HoleMap, HoleSet, MAX_MOVES, Move, MoveSet, Position};

const GROUPS: usize = MAX_MOVES.div_ceil(8);

/// The occupied holes of eight children, by class and child.
type Group = [[u64; 8]; 4];

/// Room for the children of any position, kept between calls so that it is not cleared each time.
#[repr(align(64))]
pub(crate) struct Siblings {
    taken: [Group; GROUPS],
}

impl Siblings {
    pub fn new() -> Siblings {
        Siblings { taken: [Group::default(); GROUPS] }
    }

    /// Perft(2) of `parent`, or `None` where some child might be won or have to pass, or where
    /// the children's movers differ in their pieces or follow house rules.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, parent: &Position, moves: &MoveSet) -> Option<u64> {
        let replier = parent.after(parent.turn());
        let plain = parent.rules().moves_are_standard() && replier != parent.turn();
        if !plain || parent.may_end_next_ply() || moves.is_forced_pass() {
            return None;
        }

        // A move opens one step for each replying piece beside its origin, and closes one for
        // each beside its destination.
        let occupied = parent.occupied();
        let (mut beside, mut steps_before) = (HoleMap::filled(0u8), 0);
        for &piece in parent.pieces(replier) {
            steps_before += (HoleSet::around(piece) - occupied).len() as u64;
            for &neighbor in piece.neighbors_or_self() {
                beside[neighbor] += 1;
            }
        }
        if steps_before <= 6 {
            return None;
        }

        let groups = &mut self.taken[..moves.count().div_ceil(8)];
        groups.fill(occupied.0.map(|word| [word; 8]));
        let (mut child, mut total) = (0, 0);
        moves.for_each(|chosen| {
            let Move::Piece(origin, destination) = chosen else { return };
            total += steps_before + u64::from(beside[origin]) - u64::from(beside[destination]);
            groups[child / 8][origin.class()][child % 8] ^= origin.bit();
            groups[child / 8][destination.class()][child % 8] ^= destination.bit();
            child += 1;
        });
        // A full board has no jump, so it pads the last group.
        for spare in child..8 * groups.len() {
            groups[spare / 8].iter_mut().for_each(|words| words[spare % 8] = u64::MAX);
        }

        let pieces = parent.piece_set(replier).0;
        Some(
            total
                + count_jumps::<S, 0>(simd, groups, pieces[0])
                + count_jumps::<S, 1>(simd, groups, pieces[1])
                + count_jumps::<S, 2>(simd, groups, pieces[2])
                + count_jumps::<S, 3>(simd, groups, pieces[3]),
        )
    }
}

/// The jump moves of `pieces`, a part of the class `CLASS`, summed over all children.
#[inline(always)]
fn count_jumps<S: Simd, const CLASS: usize>(simd: S, groups: &[Group], pieces: u64) -> u64 {
    if pieces == 0 {
        return 0;
    }
    let mut totals = simd.load_wide([0; 8]);
    for group in groups {
        let edges = edges_of_class::<S, CLASS>(simd, group);
        for piece in holes_of(CLASS, pieces) {
            let mut flood = Flood::new(edges, simd.load_wide([piece.bit(); 8]));
            while !flood.grow().is_zero() {}
            totals = totals.add_ones_of(flood.reached());
        }
    }
    totals.to_array().iter().sum()
}

#[inline(always)]
fn edges_of_class<S: Simd, const CLASS: usize>(simd: S, taken: &Group) -> Edges<S::Wide> {
    let (east, south_east) = (simd.load_wide(taken[CLASS ^ 1]), simd.load_wide(taken[CLASS ^ 2]));
    let south_west = simd.load_wide(taken[CLASS ^ 3]);
    let [east, south_east, south_west] = match CLASS {
        0 => [east, south_east, south_west.shift_up::<1>()],
        1 => [east.shift_down::<1>(), south_east, south_west],
        2 => [east, south_east.shift_down::<8>(), south_west.shift_down::<7>()],
        _ => [east.shift_down::<1>(), south_east.shift_down::<8>(), south_west.shift_down::<8>()],
    };
    Edges {
        free: simd.load_wide([HoleSet::BOARD.0[CLASS]; 8]).without(simd.load_wide(taken[CLASS])),
        supported: [
            east & simd.load_wide([ON_BOARD[0][CLASS]; 8]),
            south_east & simd.load_wide([ON_BOARD[1][CLASS]; 8]),
            south_west & simd.load_wide([ON_BOARD[2][CLASS]; 8]),
        ],
    }
}
