//! The moves of games that are played in step.

use sternhalma_core::{Move, SetupError};
use sternhalma_engine::reserve;

use crate::encoding::{self, StoredMove};

pub(crate) const KEPT_MOVES: &str = "the moves of these games";

/// Growing a list for each game at each ply is slow, so the plies are gathered in blocks first.
const BLOCK: usize = 128;

pub(crate) struct MoveLog {
    /// By game, its moves before the current block.
    earlier: Vec<Vec<StoredMove>>,
    /// By game and ply of the current block. A game that has ended leaves its row as it is.
    block: Vec<[StoredMove; BLOCK]>,
    plies: usize,
}

impl MoveLog {
    pub fn new(games: usize) -> MoveLog {
        MoveLog { earlier: vec![Vec::new(); games], block: vec![[[0; 2]; BLOCK]; games], plies: 0 }
    }

    /// Adds a ply, with a move for each game that goes on.
    #[inline(always)]
    pub fn push(
        &mut self,
        moves: impl Iterator<Item = (usize, Move)> + Clone,
    ) -> Result<(), SetupError> {
        for (game, chosen) in moves.clone() {
            self.block[game][self.plies % BLOCK] = encoding::store(chosen);
        }
        self.plies += 1;
        if self.plies.is_multiple_of(BLOCK) {
            for (game, _) in moves {
                reserve(&mut self.earlier[game], BLOCK, KEPT_MOVES)?;
                self.earlier[game].extend(&self.block[game]);
            }
        }
        Ok(())
    }

    /// Every move, game by game, given the length of each game.
    pub fn into_moves(self, lengths: &[i32]) -> Result<Vec<StoredMove>, SetupError> {
        // A run that was stopped has not reached its lengths.
        let lengths = lengths.iter().map(|&length| self.plies.min(length as usize));
        let mut moves = Vec::new();
        reserve(&mut moves, lengths.clone().sum(), KEPT_MOVES)?;
        for ((earlier, block), length) in self.earlier.iter().zip(&self.block).zip(lengths) {
            moves.extend(earlier);
            moves.extend(&block[..length - earlier.len()]);
        }
        Ok(moves)
    }
}
