//! The order in which a node of the duel searches its moves.

use std::collections::VecDeque;

use sternhalma_core::{HOLES, MAX_MOVES_ANY_CAMP, Move};

/// The low bits of a sort key, which hold the index of its move.
const INDEX_BITS: u32 = 10;
const _: () = assert!(MAX_MOVES_ANY_CAMP <= 1 << INDEX_BITS);

/// By side and move, how much better the move has lately searched than the network rated it.
#[derive(Default)]
pub struct History(Vec<i16>);

impl History {
    /// The parts of a score's unit that are kept.
    const PARTS: i32 = 16;
    const MAX_SURPRISE: i32 = 60;

    /// Comes before the first use. A shallow search has none, and is spared the memory.
    pub fn prepare(&mut self) {
        self.0.resize(2 * HOLES * HOLES, 0);
    }

    #[inline(always)]
    fn slot(ply: usize, chosen: Move) -> usize {
        let Move::Piece(origin, destination) = chosen else { return 0 };
        (ply % 2 * HOLES + origin.number()) * HOLES + destination.number()
    }

    #[inline(always)]
    pub fn bonus(&self, ply: usize, chosen: Move) -> i32 {
        i32::from(self.0[History::slot(ply, chosen)]) / History::PARTS
    }

    /// Moves the bonus an eighth of the way to `surprise`.
    #[inline(always)]
    pub fn learn(&mut self, ply: usize, chosen: Move, surprise: i32) {
        let surprise = surprise.clamp(-History::MAX_SURPRISE, History::MAX_SURPRISE);
        let mean = &mut self.0[History::slot(ply, chosen)];
        *mean += ((surprise * History::PARTS - i32::from(*mean)) >> 3) as i16;
    }
}

/// A move whose turn has come.
#[derive(Clone, Copy)]
pub struct Pick {
    pub chosen: Move,
    /// The mover's lead after it, by the network alone.
    pub lead: i32,
    /// Its place in the order, from 0.
    pub rank: usize,
    pub was_deferred: bool,
}

/// Hands out the most promising moves of a list, and then those that were put off.
pub struct MovePicker {
    keys: [i32; MAX_MOVES_ANY_CAMP],
    leads: [i16; MAX_MOVES_ANY_CAMP],
    rank: usize,
    limit: usize,
    deferred: VecDeque<Pick>,
}

impl MovePicker {
    /// A picker of at most `limit` moves.
    #[inline(always)]
    pub fn new(limit: usize) -> MovePicker {
        let (keys, leads) = ([0; MAX_MOVES_ANY_CAMP], [0; MAX_MOVES_ANY_CAMP]);
        MovePicker { keys, leads, rank: 0, limit, deferred: VecDeque::new() }
    }

    /// Gives the move at `index` of the list its lead, and a bonus that only changes the order.
    #[inline(always)]
    pub fn rate(&mut self, index: usize, lead: i32, bonus: i32) {
        self.leads[index] = lead as i16;
        self.keys[index] = (lead + bonus) << INDEX_BITS | index as i32;
    }

    /// The next move of `list`, all of whose moves are rated.
    #[inline(always)]
    pub fn pick(&mut self, list: &[Move]) -> Option<Pick> {
        let rank = self.rank;
        if rank >= self.limit.min(list.len()) {
            return self.deferred.pop_front();
        }
        let mut best = i32::MIN;
        for &key in &self.keys[..list.len()] {
            best = best.max(key);
        }
        let index = (best & ((1 << INDEX_BITS) - 1)) as usize;
        (self.keys[index], self.rank) = (i32::MIN, rank + 1);
        Some(Pick {
            chosen: list[index],
            lead: self.leads[index].into(),
            rank,
            was_deferred: false,
        })
    }

    /// Drops the moves that have not been picked yet.
    #[inline(always)]
    pub fn skip_rest(&mut self) {
        self.limit = 0;
    }

    /// Has `pick` come up again after the others.
    pub fn defer(&mut self, pick: Pick) {
        self.deferred.push_back(Pick { was_deferred: true, ..pick });
    }
}

#[cfg(test)]
mod tests {
    use sternhalma_core::{Position, Rules};

    use super::*;

    #[test]
    fn a_bonus_changes_the_order_and_a_deferred_move_outlasts_a_skip() {
        let list = &Position::start(2, Rules::STANDARD).unwrap().moves().sorted()[..4];
        let mut picker = MovePicker::new(4);
        for (index, (lead, bonus)) in [(-5, 0), (-30, 40), (7, 0), (-9, 0)].into_iter().enumerate()
        {
            picker.rate(index, lead, bonus);
        }
        let [first, second] = [(); 2].map(|()| picker.pick(list).unwrap());
        assert_eq!((first.chosen, first.lead, second.chosen), (list[1], -30, list[2]));
        picker.defer(second);
        picker.skip_rest();
        let again = picker.pick(list).unwrap();
        assert_eq!((again.chosen, again.rank, again.was_deferred), (list[2], 1, true));
        assert!(picker.pick(list).is_none());
    }
}
