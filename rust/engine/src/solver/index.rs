//! Numbering the armies of a board, each as its owner sees it.
//!
//! Turning the board swaps the colours, so only positions with red to move are needed.

use sternhalma_core::{Color, Hole, HoleMap, HoleSet, Move, Position, Rules};

use super::choose;

/// Every full army, in colexicographic order.
pub struct Armies {
    /// By hole, its bit in an army's mask.
    bits: HoleMap<u128>,
    /// By a piece's place in its army and by its bit, what it adds to the army's rank.
    binomials: Vec<[usize; 128]>,
    list: Vec<Army>,
}

struct Army {
    mask: u128,
    as_red: Vec<Hole>,
    as_blue: Vec<Hole>,
    /// The holes of `as_red` and of `as_blue`.
    sets: [HoleSet; 2],
}

impl Armies {
    pub fn new(rules: Rules) -> Armies {
        let (holes, size) = (Vec::from_iter(rules.holes().sorted()), rules.camp());
        let mut bits = HoleMap::filled(0);
        holes.iter().enumerate().for_each(|(index, &hole)| bits[hole] = 1 << index);
        let binomials = (1..=size)
            .map(|place| std::array::from_fn(|bit| choose(bit, place) as usize))
            .collect();
        // Gosper's hack: the next larger number with as many bits set.
        let masks = std::iter::successors(Some((1u128 << size) - 1), |&mask| {
            let carried = mask + (mask & mask.wrapping_neg());
            Some(carried | (mask ^ carried) >> (mask.trailing_zeros() + 2))
        });
        let army = |mask: u128| {
            let as_red =
                Vec::from_iter(holes.iter().copied().filter(|&hole| bits[hole] & mask != 0));
            let as_blue = Vec::from_iter(as_red.iter().map(|hole| hole.rotated(3)));
            let sets = [&as_red, &as_blue].map(|army| army.iter().copied().collect());
            Army { mask, as_red, as_blue, sets }
        };
        let list = masks.take_while(|mask| mask >> holes.len() == 0).map(army).collect();
        Armies { bits, binomials, list }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// The position with red, the army `mover`, to move. There is none if the two overlap.
    #[inline(always)]
    pub fn position(&self, mover: usize, waiter: usize, rules: Rules) -> Option<Position> {
        let (red, blue) = (&self.list[mover], &self.list[waiter]);
        if !(red.sets[0] & blue.sets[1]).is_empty() {
            return None;
        }
        let red = red.as_red.iter().map(|&hole| (Color::Red, hole));
        let blue = blue.as_blue.iter().map(|&hole| (Color::Blue, hole));
        Position::from_pieces(red.chain(blue), Color::Red, rules).ok()
    }

    /// The rank of the full army of `color`.
    pub fn rank_of(&self, position: &Position, color: Color) -> usize {
        self.rank(position.pieces(color).iter().map(|hole| self.bits[hole.seen_by(color)]).sum())
    }

    /// The rank of an army after it has made a move as red.
    #[inline(always)]
    pub fn after(&self, army: usize, chosen: Move) -> usize {
        let Move::Piece(origin, destination) = chosen else { return army };
        self.rank(self.list[army].mask ^ self.bits[origin] ^ self.bits[destination])
    }

    #[inline(always)]
    fn rank(&self, mut mask: u128) -> usize {
        debug_assert_eq!(mask.count_ones() as usize, self.binomials.len());
        let term = |binomials: &[usize; 128]| {
            let bit = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            binomials[bit % 128]
        };
        self.binomials.iter().map(term).sum()
    }
}
