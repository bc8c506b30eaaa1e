//! The greedy agent: one ply of lookahead, and games that reach an end.

use std::sync::OnceLock;

use sternhalma_core::{
    Board, Color, Hole, MAX_PIECES_ANY_CAMP, Move, MoveSet, Position, Ranking, Ties,
};

use crate::Random;

/// A ranking for each colour. Boards with corners of one size share them.
fn rankings(board: Board) -> &'static [Ranking] {
    static RANKINGS: [OnceLock<Vec<Ranking>>; 3] = [const { OnceLock::new() }; 3];
    let ranking = |&color: &Color| Ranking::new(board.target_tip(color));
    RANKINGS[4 - board.corner_rows()].get_or_init(|| Color::ALL.iter().map(ranking).collect())
}

/// The probability of a random move, as a bound on the low half of 64 random bits. The high half
/// then picks the move, so one draw serves a ply.
#[derive(Clone, Copy)]
pub struct Noise(u64);

impl Noise {
    /// A probability from 0 to 1.
    pub fn new(probability: f64) -> Noise {
        Noise((probability * (1u64 << 32) as f64).round() as u64)
    }

    /// Whether the move that `bits` draw is a random one.
    #[inline(always)]
    pub fn strikes(self, bits: u64) -> bool {
        u64::from(bits as u32) < self.0
    }
}

/// The greedy agent. Its draws are those of the sliced playouts, so that both play the same games.
pub struct Greedy {
    noise: Noise,
    rankings: &'static [Ranking],
    ties: Ties,
}

impl Greedy {
    /// The agent that moves at random with the probability `noise`.
    pub fn new(noise: f64, board: Board) -> Greedy {
        Greedy { noise: Noise::new(noise), rankings: rankings(board), ties: Ties::default() }
    }

    /// One of `moves`, the moves of `position`, which is not won.
    #[inline(always)]
    pub fn choose(&mut self, position: &Position, moves: &MoveSet, random: &mut Random) -> Move {
        let bits = random.bits();
        if self.noise.strikes(bits) {
            return moves.nth(|count| Random::scale(bits, count));
        }
        moves.best_moves(&self.rankings[position.turn() as usize], &mut self.ties);
        match self.ties.count() {
            0 => self.sidestep(position, moves, random),
            count => self.ties.nth(Random::scale(bits, count)),
        }
    }

    /// When nothing goes forward, brings a piece nearer to a hole that is still to be filled.
    /// Failing that it moves at random, which in time frees a rival that is stuck in the target.
    #[cold]
    pub fn sidestep(&mut self, position: &Position, moves: &MoveSet, random: &mut Random) -> Move {
        if moves.is_forced_pass() {
            return Move::Pass;
        }
        let target = position.rules().target(position.turn());
        let (mut vacant, mut holes) = ([(0, 0); MAX_PIECES_ANY_CAMP], 0);
        (target - position.occupied()).iter().for_each(|hole| {
            vacant[holes] = hole.axial();
            holes += 1;
        });
        let remoteness = |hole: Hole| {
            let (q, r) = hole.axial();
            let offsets = vacant[..holes].iter().map(|goal| (q - goal.0, r - goal.1));
            offsets.map(|(q, r)| q.abs().max(r.abs()).max((q + r).abs())).min().unwrap_or(0)
        };
        let mut best = 1;
        self.ties.clear();
        for (piece, &from) in
            moves.origins().iter().enumerate().filter(|(_, from)| !target.contains(**from))
        {
            let before = remoteness(from);
            moves.destinations(piece).iter().for_each(|to| {
                let gain = before - remoteness(to);
                if gain > best {
                    best = gain;
                    self.ties.clear();
                }
                if gain == best {
                    self.ties.push(from, to);
                }
            });
        }
        match self.ties.count() {
            0 => moves.nth(|count| random.below(count)),
            count => self.ties.nth(random.below(count)),
        }
    }
}
