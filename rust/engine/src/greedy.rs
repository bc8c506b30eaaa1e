//! The greedy agent: one ply of lookahead, and games that reach an end.

use std::sync::LazyLock;

use sternhalma_core::{Color, Hole, HoleMap, HoleSet, MAX_MOVES, Move, MoveSet, Position};

use crate::Random;

/// By colour, what it costs to have a piece on each hole.
///
/// The cost grows faster than the distance to the target's tip, so the rear moves first. A piece
/// left at home would be walled in by the arriving rival, and then nobody could win.
static COSTS: LazyLock<[HoleMap<i16>; 6]> = LazyLock::new(|| {
    let tip = Hole::ALL[120];
    Color::ALL.map(|color| {
        HoleMap::from_fn(|hole| {
            let distance = hole.seen_by(color).distance(tip) as i16;
            distance * (distance + 2)
        })
    })
});

pub(crate) struct Greedy {
    noise: f64,
    ties: [Move; MAX_MOVES + 1],
}

impl Greedy {
    pub fn new(noise: f64) -> Greedy {
        Greedy { noise, ties: [Move::Pass; _] }
    }

    #[inline(always)]
    pub fn choose(&mut self, position: &Position, moves: &MoveSet, random: &mut Random) -> Move {
        if self.noise > 0.0 && random.chance(self.noise) {
            return moves.sample(|| random.bits());
        }
        let costs = &COSTS[position.turn() as usize];
        match self.best(moves, random, |from, to| costs[from] - costs[to]) {
            Some(chosen) => chosen,
            None => self.sidestep(position, moves, random),
        }
    }

    /// When nothing goes forward, brings a piece nearer to a hole that is still to be filled.
    /// Failing that it moves at random, which in time frees a rival that is stuck in the target.
    #[cold]
    fn sidestep(&mut self, position: &Position, moves: &MoveSet, random: &mut Random) -> Move {
        let target = HoleSet::target(position.turn());
        let vacant = target - position.occupied();
        let remoteness = |hole: Hole| vacant.iter().map(|goal| hole.distance(goal) as i16).min();
        let gain = |from: Hole, to: Hole| match (remoteness(from), remoteness(to)) {
            (Some(before), Some(after)) if !target.contains(from) => before - after,
            _ => 0,
        };
        self.best(moves, random, gain).unwrap_or_else(|| moves.sample(|| random.bits()))
    }

    /// One of the moves with the greatest gain, if that is positive.
    #[inline(always)]
    fn best(
        &mut self,
        moves: &MoveSet,
        random: &mut Random,
        gain: impl Fn(Hole, Hole) -> i16,
    ) -> Option<Move> {
        let (mut best, mut count) = (1, 0);
        moves.for_each(|candidate| {
            let Move::Piece(from, to) = candidate else { return };
            let gain = gain(from, to);
            count = if gain > best { 0 } else { count };
            best = best.max(gain);
            self.ties[count] = candidate;
            count += usize::from(gain == best);
        });
        (count > 0).then(|| self.ties[random.below(count)])
    }
}
