//! The greedy agent: one ply of lookahead, and games that reach an end.

use std::sync::OnceLock;

use sternhalma_core::{Board, Color, Hole, MAX_MOVES_ANY_CAMP, Move, MoveSet, Position, Ranking};

use crate::Random;

/// This grows faster than the distance to the target's tip, so the rear moves first. A piece left
/// at home would be walled in by the arriving rival, and then nobody could win.
fn cost(distance: i32) -> i32 {
    distance * (distance + 2)
}

/// A ranking for each colour. Boards with corners of one size share them.
fn rankings(board: Board) -> &'static [Ranking] {
    static RANKINGS: [OnceLock<Vec<Ranking>>; 3] = [const { OnceLock::new() }; 3];
    let ranking = |&color: &Color| Ranking::new(board.target_tip(color), cost);
    RANKINGS[4 - board.corner_rows()].get_or_init(|| Color::ALL.iter().map(ranking).collect())
}

pub(crate) struct Greedy {
    noise: f64,
    rankings: &'static [Ranking],
    ties: [Move; MAX_MOVES_ANY_CAMP + 1],
}

impl Greedy {
    pub fn new(noise: f64, board: Board) -> Greedy {
        Greedy { noise, rankings: rankings(board), ties: [Move::Pass; MAX_MOVES_ANY_CAMP + 1] }
    }

    #[inline(always)]
    pub fn choose(&mut self, position: &Position, moves: &MoveSet, random: &mut Random) -> Move {
        if self.noise > 0.0 && random.chance(self.noise) {
            return moves.sample(|| random.bits());
        }
        match moves.best_moves(&self.rankings[position.turn() as usize], &mut self.ties) {
            [] => self.sidestep(position, moves, random),
            ties => ties[random.below(ties.len())],
        }
    }

    /// When nothing goes forward, brings a piece nearer to a hole that is still to be filled.
    /// Failing that it moves at random, which in time frees a rival that is stuck in the target.
    #[cold]
    fn sidestep(&mut self, position: &Position, moves: &MoveSet, random: &mut Random) -> Move {
        let target = position.rules().target(position.turn());
        let vacant = target - position.occupied();
        let remoteness =
            |hole: Hole| vacant.iter().map(|goal| hole.distance(goal)).min().unwrap_or(0) as i32;
        let (mut best, mut count) = (1, 0);
        for (piece, &from) in
            moves.origins().iter().enumerate().filter(|(_, from)| !target.contains(**from))
        {
            let before = remoteness(from);
            for to in moves.destinations(piece).iter() {
                let gain = before - remoteness(to);
                if gain > best {
                    (best, count) = (gain, 0);
                }
                self.ties[count] = Move::Piece(from, to);
                count += usize::from(gain == best);
            }
        }
        if count == 0 { moves.sample(|| random.bits()) } else { self.ties[random.below(count)] }
    }
}
