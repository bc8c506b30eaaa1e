//! The greedy agent: one ply of lookahead, and games that reach an end.

use std::sync::OnceLock;

use sternhalma_core::{
    Board, Color, Hole, HoleMap, HoleSet, MAX_MOVES_ANY_CAMP, Move, MoveSet, Position,
};

use crate::Random;

/// What a hole means to one colour.
#[derive(Clone, Copy)]
struct PieceSquare {
    /// This grows faster than the distance to the target's tip, so the rear moves first. A piece
    /// left at home would be walled in by the arriving rival, and then nobody could win.
    cost: i16,
    /// The holes that are nearer to the tip.
    nearer: HoleSet,
    /// The neighbours among them, padded with the hole itself.
    forward: [Hole; 2],
}

/// A table for each colour.
type Tables = [HoleMap<PieceSquare>; 6];

/// Boards with corners of one size share their tables.
fn piece_square_tables(board: Board) -> &'static Tables {
    static TABLES: [OnceLock<Tables>; 3] = [const { OnceLock::new() }; 3];
    let table = |color| {
        let tip = board.target_tip(color);
        let distance = |hole: Hole| hole.distance(tip) as i16;
        let mut map =
            HoleMap::filled(PieceSquare { cost: 0, nearer: HoleSet::EMPTY, forward: [tip; 2] });
        for hole in Hole::ALL {
            let own = distance(hole);
            let nearer: HoleSet = Hole::ALL.into_iter().filter(|&to| distance(to) < own).collect();
            let mut steps = (nearer & HoleSet::around(hole)).iter();
            let forward = [(); 2].map(|()| steps.next().unwrap_or(hole));
            map[hole] = PieceSquare { cost: own * (own + 2), nearer, forward };
        }
        map
    };
    TABLES[4 - board.corner_rows()].get_or_init(|| Color::ALL.map(table))
}

pub(crate) struct Greedy {
    noise: f64,
    tables: &'static Tables,
    ties: [Move; MAX_MOVES_ANY_CAMP + 1],
}

/// Keeps the moves with the greatest gain, if that is positive.
struct BestMoves<'a> {
    ties: &'a mut [Move; MAX_MOVES_ANY_CAMP + 1],
    count: usize,
    best: i16,
}

impl BestMoves<'_> {
    #[inline(always)]
    fn offer(&mut self, from: Hole, to: Hole, gain: i16) {
        self.count *= usize::from(gain <= self.best);
        self.best = self.best.max(gain);
        self.ties[self.count] = Move::Piece(from, to);
        self.count += usize::from(gain == self.best);
    }

    #[inline(always)]
    fn pick(self, random: &mut Random) -> Option<Move> {
        (self.count > 0).then(|| self.ties[random.below(self.count)])
    }
}

impl Greedy {
    pub fn new(noise: f64, board: Board) -> Greedy {
        Greedy {
            noise,
            tables: piece_square_tables(board),
            ties: [Move::Pass; MAX_MOVES_ANY_CAMP + 1],
        }
    }

    #[inline(always)]
    pub fn choose(&mut self, position: &Position, moves: &MoveSet, random: &mut Random) -> Move {
        if self.noise > 0.0 && random.chance(self.noise) {
            return moves.sample(|| random.bits());
        }
        let table = &self.tables[position.turn() as usize];
        let mut best = self.best_moves();
        for (piece, &from) in moves.origins().iter().enumerate() {
            let PieceSquare { cost, ref nearer, forward } = table[from];
            for to in forward {
                let gain = (cost - table[to].cost) * i16::from(moves.can_step(piece, to));
                best.offer(from, to, gain);
            }
            for to in moves.jumps_into(piece, nearer) {
                best.offer(from, to, cost - table[to].cost);
            }
        }
        best.pick(random).unwrap_or_else(|| self.sidestep(position, moves, random))
    }

    /// When nothing goes forward, brings a piece nearer to a hole that is still to be filled.
    /// Failing that it moves at random, which in time frees a rival that is stuck in the target.
    #[cold]
    fn sidestep(&mut self, position: &Position, moves: &MoveSet, random: &mut Random) -> Move {
        let target = position.rules().target(position.turn());
        let vacant = target - position.occupied();
        let remoteness =
            |hole: Hole| vacant.iter().map(|goal| hole.distance(goal)).min().unwrap_or(0) as i16;
        let mut best = self.best_moves();
        for (piece, &from) in
            moves.origins().iter().enumerate().filter(|(_, from)| !target.contains(**from))
        {
            let before = remoteness(from);
            moves
                .destinations(piece)
                .iter()
                .for_each(|to| best.offer(from, to, before - remoteness(to)));
        }
        best.pick(random).unwrap_or_else(|| moves.sample(|| random.bits()))
    }

    #[inline(always)]
    fn best_moves(&mut self) -> BestMoves<'_> {
        BestMoves { ties: &mut self.ties, count: 0, best: 1 }
    }
}
