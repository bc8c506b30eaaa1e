//! Lists of the moves that go forward.

use sternhalma_core::{Hole, MAX_MOVES_ANY_CAMP, Move, MoveSet};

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
        // Unlike the pass, this has no undefined byte, so the fill is a plain `memset`.
        MoveList { moves: [Move::Piece(Hole::ALL[0], Hole::ALL[0]); MAX_MOVES_ANY_CAMP + 1] }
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

    /// [`MoveList::fill`] for a `MIN_GAIN` of 0 or 1, without a look at the moves that gain less.
    #[inline(always)]
    pub fn fill_forward<const MIN_GAIN: usize>(&mut self, moves: &MoveSet, view: &View) -> &[Move] {
        let mut len = 0;
        for (piece, &from) in moves.origins().iter().enumerate() {
            let mut offer = |to, is_legal: bool| {
                self.moves[len] = Move::Piece(from, to);
                len += usize::from(is_legal);
            };
            for &to in &view.steps[from][..4 - 2 * MIN_GAIN] {
                offer(to, moves.can_step(piece, to));
            }
            let ahead = &view.from_row[view.row[from] as usize + MIN_GAIN];
            for to in moves.jumps_into(piece, ahead) {
                offer(to, true);
            }
        }
        if len > 0 { &self.moves[..len] } else { self.fill(moves, view, MoveList::ANY_GAIN) }
    }

    /// Lists the wanted moves among those that lose no row, or all of those if none is wanted.
    #[inline(always)]
    pub fn fill_wanted(
        &mut self,
        moves: &MoveSet,
        view: &View,
        is_wanted: impl Fn(Move) -> bool,
    ) -> &[Move] {
        let (len, mut kept) = (self.fill_forward::<0>(moves, view).len(), 0);
        for index in 0..len {
            if is_wanted(self.moves[index]) {
                self.moves[kept] = self.moves[index];
                kept += 1;
            }
        }
        &self.moves[..if kept > 0 { kept } else { len }]
    }
}

#[cfg(test)]
mod tests {
    use sternhalma_core::{Position, Rules};

    use super::*;
    use crate::{Agent, Random};

    #[test]
    fn the_quick_lists_have_the_moves_of_the_plain_ones() {
        let sorted = |moves: &[Move]| {
            let mut moves = moves.to_vec();
            moves.sort();
            moves
        };
        let (mut quick, mut plain, mut random) =
            (MoveList::new(), MoveList::new(), Random::new(1, 0, 0));
        for rules in ["standard", "long_jumps,target_lock", "star37,play_on"] {
            let mut position = Position::start(6, rules.parse::<Rules>().unwrap()).unwrap();
            for _ in 0..400 {
                let (moves, view) = (position.moves(), View::of(position.turn()));
                let forward = sorted(quick.fill_forward::<1>(&moves, view));
                assert_eq!(forward, sorted(plain.fill(&moves, view, 1)));
                let level = sorted(quick.fill_forward::<0>(&moves, view));
                assert_eq!(level, sorted(plain.fill(&moves, view, 0)));
                if position.winner().is_some() {
                    break;
                }
                let agent = Agent::Greedy { noise: 0.1 };
                position.advance(agent.choose(&position, None, random.bits(), &Default::default()));
            }
        }
    }
}
