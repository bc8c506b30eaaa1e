//! What the duel leaves out, or searches less deeply. The numbers are fitted to timed self-play.

use super::MOVE;

/// Up to this depth, a killer move that looks good enough stands in for a missing hash move.
pub const KILLER_DEPTH: i32 = 3;
/// Up to this depth, moves within a row are left out: they take longer to pay.
pub const FORWARD_DEPTH: i32 = 3;
/// From this depth on, a node that the table does not know gets one ply less.
pub const UNKNOWN_NODE_DEPTH: i32 = 4;

/// How far a search of `depth` plies can be expected to differ from the network.
#[inline(always)]
pub fn futility_margin(depth: i32) -> i32 {
    5 + 10 * depth
}

/// Late move pruning: how many moves of a node are searched at all.
#[inline(always)]
pub fn move_count_limit(depth: i32) -> usize {
    (3 + 5 * depth / 2) as usize
}

/// How many plies less a move gets at first, by its rank and by how far it looks short of alpha.
#[inline(always)]
pub fn late_move_reduction(depth: i32, rank: usize, shortfall: i32) -> i32 {
    /// Binary logarithms, in sixteenths.
    const LOG: [u8; 32] = [
        0, 0, 16, 25, 32, 37, 41, 45, 48, 51, 53, 55, 57, 59, 61, 63, 64, 65, 67, 68, 69, 70, 71,
        72, 73, 74, 75, 76, 77, 78, 79, 79,
    ];
    let log = |number: usize| i32::from(LOG[number.min(LOG.len() - 1)]);
    let lateness = log(depth as usize) * log(rank + 1) / 64;
    let sixteenths = 9 + lateness + shortfall.clamp(-60, MOVE) * 3 / 4;
    (sixteenths / 16).clamp(0, depth - 2)
}
