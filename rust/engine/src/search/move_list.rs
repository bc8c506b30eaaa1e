//! Lists of the moves that go forward.

use sternhalma_core::{MAX_MOVES_ANY_CAMP, Move, MoveSet};

use super::view::View;

/// Moves on the stack.
pub struct MoveList {
    moves: [Move; MAX_MOVES_ANY_CAMP + 1],
}

impl MoveList {
    /// A least gain that lets every move through.
    pub const ANY_GAIN: i8 = -16;

    #[inline(always)]
    pub fn new() -> MoveList {
        MoveList { moves: [Move::Pass; MAX_MOVES_ANY_CAMP + 1] }
    }

    /// Lists the moves that gain at least `least_gain` rows, or all of them if none does.
    #[inline(always)]
    pub fn fill(&mut self, moves: &MoveSet, view: &View, least_gain: i8) -> &[Move] {
        let mut len = 0;
        for least_gain in [least_gain, MoveList::ANY_GAIN] {
            moves.for_each(
                #[inline(always)]
                |chosen| {
                    self.moves[len] = chosen;
                    len += usize::from(view.gain(chosen) >= least_gain);
                },
            );
            if len > 0 {
                break;
            }
        }
        &self.moves[..len]
    }
}
